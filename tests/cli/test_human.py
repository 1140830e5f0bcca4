"""Human limits: what each does, that every learner meets them, and that a game has their bits."""

import json
import unittest
from pathlib import Path

import h5py
import numpy as np
from samples import HUMAN, build_game, train_limited
from support import DIAL, FULL, HERD, PACESETTER, RUNNER, SMALL, TWIN, Case, sets

ROWS = 4000
ECHO = """
#include <stampede/task.h>
STAMPEDE_TICK_SECONDS(0.1f);
STAMPEDE_MAX_TICKS(40);
struct stampede_senses {
    STAMPEDE_SENSE(wave, -4, 4);
    STAMPEDE_SENSE(count, 0, 3);
};
struct stampede_actions {
    STAMPEDE_ACTION(echo, -4, 4);
    STAMPEDE_CHOICE(button, 0, 1, 2, 3);
    STAMPEDE_ACTION(counted, 0, 3);
};
struct stampede_state {
    float count;
};
STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {}
STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    senses->wave = 0.5f;
    senses->count = me->count;
}
STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const bool is_right = actions->button == me->count;
    me->count = stampede_floor(stampede_random(episode, 0, 0, 4));
    return is_right ? 1.0f / 40 : 0.0f;
}
STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    return true;
}
"""


def limits(*keys):
    return sets(*(f"controller.{key}" for key in keys))


class Limits(Case):
    def setUp(self):
        super().setUp()
        Path("echo.c").write_text(ECHO)
        Path("echo.yaml").write_text("task: echo.c\ncheck: false\n")
        Path("parrot.yaml").write_text("do: {echo: wave, button: count, counted: count}\n")
        generator = np.random.default_rng(1)
        self.wave = generator.uniform(-2, 2, ROWS).astype("f")
        self.count = generator.integers(0, 4, ROWS)
        table = np.column_stack([self.wave, self.count])
        np.savetxt("rows.csv", table, "%.9g", ",", header="wave,count", comments="")

    def parrot(self, *keys):
        """Gives what a controller that repeats its senses does under these limits."""
        self.call("export", "parrot.yaml", "--config", "echo.yaml", *limits(*keys), "-o", "it.h5")
        actions = self.result("infer", "it.h5", "rows.csv", *TWIN)["actions"]
        return {name: np.array(values, "f") for name, values in actions.items()}

    def test_reaction_delays_every_action_by_whole_decisions_rounded_up(self):
        acted = self.parrot("reaction_s=0.25")
        np.testing.assert_array_equal(acted["echo"], [*self.wave[[0, 0, 0]], *self.wave[:-3]])
        np.testing.assert_array_equal(acted["button"][3:], self.count[:-3])
        self.assertIn("human limits: reaction_s 0.3\n", self.call("inspect", "it.h5")[0])
        self.assertEqual(self.result("inspect", "it.h5")["format_version"], 4)

    def test_hold_travel_and_reach_bound_how_often_how_fast_and_how_far(self):
        acted = self.parrot("hold_s=0.4", "travel_s=4", "reach=0.25", "reach_of=echo")
        self.assertEqual(np.diff(np.flatnonzero(np.diff(acted["button"]))).min(), 4)
        self.assertAlmostEqual(np.abs(np.diff(acted["echo"])).max(), 8 * 0.1 / 4, places=5)
        self.assertEqual((acted["echo"].min(), acted["echo"].max()), (-1, 1))
        self.assertEqual(acted["counted"].max(), 3)

    def test_noise_has_its_deviation_drifts_and_keeps_whole_numbers_whole(self):
        for key, is_whole in (("sense_noise", True), ("action_noise", False)):
            with self.subTest(key):
                acted = self.parrot(f"{key}=0.1")
                error = acted["echo"] - self.wave
                self.assertAlmostEqual(error.std(), 0.8, delta=0.06)
                self.assertAlmostEqual(error.mean(), 0, delta=0.08)
                self.assertGreater(np.corrcoef(error[1:], error[:-1])[0, 1], 0.8)
                self.assertLess(abs(np.corrcoef(error[12:], error[:-12])[0, 1]), 0.1)
                self.assertEqual(set(acted["counted"]) == {0, 1, 2, 3}, is_whole)
                self.assertEqual((acted["button"] != self.count).any(), is_whole)

    def test_a_setting_changes_one_limit_of_a_stored_controller(self):
        self.parrot("reaction_s=0.2", "hold_s=0.3")
        again = ["export", "it.h5", "--config", "echo.yaml", "-o", "other.h5"]
        self.call(*again, *limits("hold_s=0"))
        self.assertIn("human limits: reaction_s 0.2\n", self.call("inspect", "other.h5")[0])
        self.call(*again, *limits("hold_s=0", "reaction_s=0"))
        self.assertEqual(self.result("inspect", "other.h5")["format_version"], 1)
        self.assertIn("cannot hold human limits", self.call("export", "it.h5", "-o", "it.yaml")[1])

    def test_text_has_its_configs_limits_and_a_shown_delay_reads_back(self):
        Path("echo.c").write_text(ECHO.replace("0.1f", "1.0f / 60"))
        Path("echo.yaml").write_text("task: echo.c\ncontroller: {reaction_s: 0.16}\n")
        said = self.call("export", "parrot.yaml", "--config", "echo.yaml", "-o", "it.h5")[1]
        self.assertIn("has the config's human limits: reaction_s 0.166667", said)
        first = Path("it.h5").read_bytes()
        again = ["--config", "echo.yaml", *limits("reaction_s=0.166667"), "-o", "it.h5"]
        self.call("export", "parrot.yaml", *again)
        self.assertEqual(Path("it.h5").read_bytes(), first)
        Path("boss.yaml").write_text("use: it.h5\n")
        self.refused(["inspect", "boss.yaml"], "boss.yaml:1", "human limits", "outermost")

    def test_eval_applies_a_setting_and_a_reports_baseline_has_the_champions_limits(self):
        judge = ["eval", "parrot.yaml", "--config", "echo.yaml", "--episodes", 50, *TWIN]
        out, err = self.call(*judge, *limits("reaction_s=0.1"), "--json")
        self.assertLess(json.loads(out)["mean_return"], 0.3)
        self.assertNotIn("changes nothing", err)
        rules = [f"controller={{kind: fuzzy, file: '{PACESETTER}', tune: sets, reaction_s: 2}}"]
        self.call("train", RUNNER, *SMALL, *sets(*rules), "--iterations", 1, "-o", "run", *TWIN)
        few = ["--episodes", 20, *TWIN]
        (run,) = self.result("report", "run", *few, "-o", "page.html")["runs"]
        start = self.result("eval", PACESETTER, "--config", RUNNER, *limits("reaction_s=2"), *few)
        self.assertEqual(run["baseline"]["digest"], start["digest"])
        self.assertIn("human limits: reaction_s", Path("page.html").read_text())

    def test_learners_that_decide_for_themselves_train_under_the_limits(self):
        """The count is new in each tick, so a late answer can only be a guess."""
        learners = {
            "ppo": ["learner={kind: ppo, discount: 0, worlds: 32, batch: 256}"],
            "qnet": ["learner={kind: qnet, discount: 0, reward_scale: 400}"],
        }
        for name, settings in learners.items():
            train = ["train", "echo.yaml", *sets(*settings), *limits("actions=button", "hidden=16")]
            for late, low, high in ((0, 0.4, 1), (0.1, 0.2, 0.3))[not FULL :]:
                with self.subTest(name, late=late):
                    run = [*limits(f"reaction_s={late}"), "--iterations", 12, "--out", name]
                    self.call(*train, *run, "--overwrite", *TWIN)
                    with h5py.File(f"{name}/checkpoint.h5") as file:
                        self.assertTrue(low < file["history/mean_return"][-1] <= high)

    def test_mistakes_are_refused_with_their_cause(self):
        give = ["export", "parrot.yaml", "--config", "echo.yaml", "-o", "it.h5"]
        self.refused([*give, *limits("reaction=1")], "reaction_s")
        self.refused([*give, *limits("reaction_s=-1")], "reaction_s", "0 to 60")
        self.refused([*give, *limits("reach=0.5", "reach_of=eco")], "Did you mean", "echo")
        self.refused([*give, *limits("reach=0.5", "reach_of=button")], "is a choice")
        self.refused([*give, *limits("reach_of=echo")], "reach is not set")
        only_choices = ["train", "echo.yaml", *limits("actions=button", "action_noise=0.1")]
        self.refused(only_choices, "action_noise", "only choices")
        self.refused(["train", DIAL, *limits("hold_s=1")], "STAMPEDE_TICK_SECONDS")
        Path("echo.c").write_text(ECHO.replace("0.1f", "0.001f"))
        self.refused([*give, *limits("reaction_s=2")], "4096 words", "Shorten reaction_s")


class Shipped(Case):
    def plays_as_trained(self, run, task, *world):
        wanted = self.result("eval", run, *world, "--episodes", 500)["digest"]
        self.call("export", run, *world, "--world", "-o", "world.h")
        self.call("export", run, "-o", "brain.h")
        senses = ",".join(f'"{each["name"]}"' for each in self.result("inspect", run)["senses"])
        self.call("export", run, "-o", "brain.h5")
        for flags in ([], ["-DFROM_HEADER", f"-DBRAIN_SENSE_NAMES={senses}"]):
            build_game(self, task, *flags)
            self.assertEqual(self.shell("./game", 500, "brain.h5").strip(), wanted)

    def test_a_game_has_the_trainers_bits_and_a_late_choice_is_never_a_forbidden_one(self):
        ((run, task),) = train_limited(self)  # a forbidden choice pays NaN there
        self.plays_as_trained(run, task)
        self.refused(["export", run, "-o", "brain.onnx"], "human limits", ".h5")
        with h5py.File("brain.h5", "r+") as file:
            file["controller/human_limits"][0] = 0.5
        self.refused(["export", "brain.h5", "-o", "brain.h5", "--reseal"], "human_limits")

    def test_a_behaviour_and_the_controller_that_it_uses_each_keep_their_own(self):
        herd = [HERD, *sets("seats=5"), "--iterations", 1, *TWIN]
        self.call("train", *herd, *HUMAN, *limits("memory=2"), "--out", "part")
        Path("boss.yaml").write_text("use: part/best.h5\n")
        boss = ["boss.yaml", "--config", HERD, *sets("seats=5"), *limits("sense_noise=0.02")]
        self.call("export", *boss, *limits("reaction_s=0.25"), "-o", "boss.h5")
        self.plays_as_trained("boss.h5", HERD.with_suffix(".c"), "--config", HERD, *sets("seats=5"))


if __name__ == "__main__":
    unittest.main()
