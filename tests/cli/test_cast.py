"""`stampede cast`: the levels' rates, a designer's bounds, training on, and what is refused."""

import unittest
from pathlib import Path

from samples import OPENER
from support import ROOT, SMALL, TWIN, TwinCase, full_only, sets, snapshot

LEVELS = ["--levels", "easy=0.2,medium=0.5,hard=0.8"]
PILOT = ["pilot.yaml", "--config", "berth.yaml"]


class Cast(TwinCase):
    def setUp(self):
        super().setUp()
        Path("berth.yaml").write_text(f'task: "{ROOT}/tests/tasks/berth.c"\ncheck: false\n')
        Path("pilot.yaml").write_text("do: {speed_mps: 2 * (gap_m - 0.5)}\n")

    def judged(self, file, *more):
        return self.result("eval", file, "--config", "berth.yaml", *more, *TWIN)

    def test_each_level_is_an_ordinary_file_with_its_rate_on_unseen_episodes(self):
        levels = self.result("cast", *PILOT, *LEVELS, "--out", "cast")["levels"]
        self.assertEqual([level["name"] for level in levels], ["easy", "medium", "hard"])
        for level in levels:
            with self.subTest(level["name"]):
                self.assertEqual(level["file"], f"cast/{level['name']}.h5")
                same = self.judged(level["file"])
                self.assertEqual(same["success_rate"], level["success_rate"])
                self.assertEqual(same["metrics"], level["metrics"])
                other = self.judged(level["file"], "--seed", 99)["success_rate"]
                self.assertAlmostEqual(other, level["wanted"], delta=0.05)
                self.assertGreater(level["limits"]["reaction_s"], 0)
        # It fails by being slow, which costs less than the quay.
        self.assertLess(levels[0]["metrics"]["crashed"], 0.25)
        self.assertLess(levels[0]["limits"]["reach"]["speed_mps"], 1)
        first = snapshot("cast")
        shown = self.call("cast", *PILOT, *LEVELS, "--out", "cast", *TWIN, "--threads", 1)[0]
        self.assertEqual(snapshot("cast"), first)
        self.assertIn("wrote cast/easy.h5, with human limits: reaction_s", shown)

    def test_bounds_hold_in_every_level(self):
        bounds = ["--at-most", "crashed=0.02", "--at-least", "gap_m=0.4"]
        for level in self.result("cast", *PILOT, *LEVELS, *bounds, "--out", "c", *TWIN)["levels"]:
            self.assertAlmostEqual(level["success_rate"], level["wanted"], delta=0.05)
            self.assertLessEqual(level["metrics"]["crashed"], 0.02)
            self.assertGreaterEqual(level["metrics"]["gap_m"], 0.4)

    def test_a_network_that_falls_short_trains_on_unless_that_is_forbidden(self):
        for hidden, iterations in (("4", 30), ("[40, 40]", 12)):  # by evolution, and by ppo
            with self.subTest(hidden):
                novice = sets(f"controller.hidden={hidden}", "learner={population: 2, elites: 1}")
                train = ["berth.yaml", *novice, "--iterations", 1, "--out", "run", "--overwrite"]
                self.call("train", *train, *TWIN)
                cast = ["cast", "run", "--levels", "hard=0.9", "--episodes", 4000, "-o", "c", *TWIN]
                self.refused([*cast, "--iterations", 0], "hard=0.9 cannot be", "better champion")
                (level,) = self.result(*cast, "--iterations", iterations)["levels"]
                self.assertTrue(level["trained_on"])
                self.assertAlmostEqual(level["success_rate"], 0.9, delta=0.05)

    @full_only
    def test_a_kind_whose_genes_vary_in_number_is_cast_as_it_then_plays(self):
        door = ["--config", ROOT / "tests/tasks/door.yaml", "--episodes", 4000, *TWIN]
        (level,) = self.result("cast", OPENER, *door, "--levels", "a=0.5", "-o", "c")["levels"]
        self.assertEqual(self.result("eval", "c/a.h5", *door)["metrics"], level["metrics"])

    def test_a_roles_level_keeps_its_seats(self):
        roles = ROOT / "tests/fixtures/v3/inputs/mlp-ppo.yaml"
        chaser = [ROOT / "tests/fixtures/v3/mlp-ppo/chaser.h5", "--config", roles, *TWIN]
        rate = self.result("eval", *chaser)["success_rate"]
        self.call("cast", *chaser, "--levels", f"same={rate}", "--iterations", 0, "-o", "c")
        self.assertAlmostEqual(
            self.result("eval", "c/same.h5", *chaser[1:])["success_rate"], rate, 1
        )

    def test_a_level_out_of_reach_says_what_can_be_reached_and_writes_nothing(self):
        cast = ["cast", *PILOT, "--out", "cast", "--episodes", 4000, *TWIN]
        strict = ["--at-most", "crashed=0.02,gap_m=0.7"]
        self.refused([*cast, *LEVELS, *strict], "cannot be reached", "to 1.00 were", "loosen")
        self.refused([*cast, *LEVELS, "--at-least", "gap_m=50"], "Even the champion", "gap_m 0.")
        self.refused([*cast, *LEVELS, *sets("parameters.spread_m=0")], "vary the task's starts")
        self.assertFalse(Path("cast").exists())

    def test_mistakes_are_refused_before_any_play(self):
        cast = ["cast", *PILOT, "--out", "cast"]
        self.refused(cast, "--levels easy=0.2")
        self.refused(["cast", *PILOT, *LEVELS], "--out DIR")
        for levels, *words in (
            ("easy=20", "0.2 for 20%"),
            ("easy=0,2", "'2' is not", "decimal point"),
            ("easy", "'easy' is not"),
            ("../up=0.5", "saved under its name"),
            ("easy=0.2,Easy=0.3", "twice"),
            (",".join(f"l{i}=0.5" for i in range(17)), "at most 16"),
        ):
            self.refused([*cast, "--levels", levels], *words)
        self.refused(["cast", *PILOT, *LEVELS, "-o", "pilot.yaml/a/b"], "pilot.yaml: this is not")
        self.call("export", "pilot.yaml", "-o", "bare.h5")
        self.refused(["cast", "bare.h5", *cast[2:], *LEVELS], "'gap_m' has no range", "--config")
        self.refused([*cast, *LEVELS, "--at-most", "crashd=0"], "Did you mean 'crashed'")
        clash = ["--at-most", "gap_m=1", "--at-least", "gap_m=2"]
        self.refused([*cast, *LEVELS, *clash], "already bound to at most 1")

    def test_it_replaces_neither_its_champion_nor_a_run_nor_a_strangers_file(self):
        self.call("train", "berth.yaml", *SMALL, "--iterations", 1, "--out", "run", *TWIN)
        self.call("export", *PILOT, "-o", "hard.h5")
        Path("easy.h5").write_text("mine")
        before = snapshot("run")
        self.refused(["cast", *PILOT, "--levels", "best=0.5", "-o", "run"], "run/best.h5")
        self.refused(["cast", *PILOT, "--levels", "easy=0.5", "-o", "."], "easy.h5", "exists")
        own = ["cast", "hard.h5", *PILOT[1:], "--levels", "hard=0.5", "-o", "."]
        self.refused(own, "made from this file")
        self.assertEqual((snapshot("run"), Path("easy.h5").read_text()), (before, "mine"))


if __name__ == "__main__":
    unittest.main()
