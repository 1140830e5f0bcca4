"""PPO: what it learns, its race, its bits on every backend and after a resume, and its errors."""

import unittest
from pathlib import Path

import h5py
from faulty import FaultyCase
from support import ERRAND, ROOT, TWIN, TwinCase, full_only, metrics, sets

RECALL = ROOT / "tests/tasks/recall.yaml"
# With memory, held actions, an opponent, and batches that do not divide a segment.
AWKWARD = sets(
    "controller={hidden: [33, 34], memory: 2, decision_ticks: 3}",
    "seats=3",
    "learner_seats=[0, 2]",
    "opponents=rival/best.h5",
    "parameters.pay=[1, 2]",
)


def train(case, *more, out="run", **options):
    return case.result("train", ERRAND, "--out", out, "--set", "check=false", *more, **options)


class Learning(TwinCase):
    def test_each_seat_learns_its_choices_and_its_range(self):
        faster = sets("learner.learning_rate=0.01", "learner.cooling_iterations=60")
        train(self, "--iterations", 60, *faster)
        self.assertLess(float(metrics("run")[0]["validation_success_rate"]), 0.3)
        self.assertGreater(self.result("eval", "run", "--episodes", 500)["success_rate"], 0.95)

    def test_the_race_goes_to_the_setting_that_validates_best(self):
        rates = sets("learner.discount=0.9", "learner.learning_rate=[1e-9, 0.01, 1e-8]")
        said = self.call("train", ERRAND, "--out", "run", "--iterations", 8, *rates)[1]
        self.assertRegex(said, r"(?s)leading the race.*won the race: [^\n]*learning rate 0.01,")
        with h5py.File("run/checkpoint.h5") as file:
            self.assertEqual((file["learner/racing"][0], file["learner/settings"][0]), (1, 1))
        steps = [int(row["steps"]) for row in metrics("run")]
        self.assertLessEqual(steps[6] - steps[5], 21 * 6 * 2 + 20 * 11)

    def test_validation_keeps_to_its_share(self):
        train(self, "--iterations", 100, *sets("learner.race_every=0", "validation.share=0.05"))
        rows = metrics("run")
        judged = [int(row["iteration"]) for row in rows if row["validation_return"]]
        self.assertLessEqual({1, 2, 4, 8, 16, 32, 64}, set(judged))
        with h5py.File("run/checkpoint.h5") as file:
            share = file["run/validation_steps"][()] / int(rows[-1]["steps"])
        self.assertTrue(0.04 < share < 0.06, share)
        self.assertEqual(self.call("report", "run", "-o", "report.html")[1].count("nan"), 0)

    def test_it_goes_on_from_an_earlier_controller(self):
        train(self, "--iterations", 8, *sets("learner.learning_rate=0.01"), out="first")
        train(self, "--iterations", 1, "--from", "first", *sets("learner.learning_rate=1e-9"))
        earlier = float(metrics("first")[-1]["champion_return"])
        self.assertAlmostEqual(float(metrics("run")[0]["validation_return"]), earlier, places=3)

    def test_a_run_resumes_exactly(self):
        whole = train(self, "--iterations", 7, out="whole")["digest"]
        for iterations in (2, 3, 7):
            resumed = train(self, "--iterations", iterations, "--resume")["digest"]
        self.assertEqual(resumed, whole)

    @full_only
    def test_it_learns_to_remember(self):
        self.call("train", RECALL, "--out", "run", "--iterations", 40, *sets("learner=ppo"))
        self.assertGreater(self.result("eval", "run")["success_rate"], 0.95)

    def test_bad_input_is_explained(self):
        def refused(setting, *words):
            command = [
                "train",
                ERRAND,
                "--out",
                "run",
                "--overwrite",
                *sets("check=false", setting),
            ]
            return self.refused(command, *words)

        refused("learner.discount=[]", "learner.discount lists nothing")
        refused("controller=vector", "cannot train")
        refused(
            "learner={kind: ppo, worlds: 4000000, horizon: 4096}", "too much for", "learner.worlds"
        )
        refused("parameters.pay=1e25", "too large to square")
        exploding = sets("learner.learning_rate=100", "controller.activation=relu")
        self.refused(["train", ERRAND, "--out", "new", *exploding], "exploded", "learning_rate")
        said = refused("parameters.spoilt=0.0003", "a reward was NaN", "last good checkpoint")
        self.assertIn(f"that of iteration {len(metrics('run'))}.", said)
        self.assertTrue(Path("run/best.h5").exists())


class Bits(FaultyCase):
    def test_the_device_gives_the_twins_bits(self):
        wanted = train(self, "--iterations", 4, *TWIN)["digest"]
        self.assertEqual(train(self, "--iterations", 4, "--overwrite")["digest"], wanted)

    @full_only
    def test_a_run_may_move_between_lanes_forms_and_threads(self):
        train(self, "--iterations", 1, *TWIN, out="rival")
        wanted = train(self, "--iterations", 4, *AWKWARD, *TWIN, out="whole")["digest"]
        places = (
            [*TWIN, "--threads", 1],
            ["--lanes", 4, "--form", "spread-16", "--launch-ticks", 1],
            ["--lanes", 1, "--form", "staged-32x64x16"],
            TWIN,
        )
        for done, place in enumerate(places):
            got = train(self, "--iterations", done + 1, "--resume", *AWKWARD, *place)["digest"]
        self.assertEqual(got, wanted)


if __name__ == "__main__":
    unittest.main()
