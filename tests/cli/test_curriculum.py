"""Integers, options, switches and levels that vary, and curricula. tests/task/test_ranges.c has the
distributions."""

import re
import unittest
from pathlib import Path

import h5py
from corridor import TABLE, learnt
from samples import build_game
from support import ROOT, TWIN, Case, full_only, full_or_sanitized, metrics, sets

PUTT = ROOT / "tests/tasks/putt.yaml"
VARIED = sets(
    "parameters={spectators: [-2, 5], grass: [wet, dry], windy: [false, true]}",
    "parameters.green=[narrow.csv, wide.csv, walled.csv]",
)
EASED = sets("curriculum.start={hole_m: 2, spectators: 9, grass: wet, green: narrow.csv}")


class Curriculum(Case):
    def setUp(self):
        super().setUp()
        Path("narrow.csv").write_text("0,0\n0,0\n")
        Path("wide.csv").write_text("0,0,0,0,1\n")
        Path("walled.csv").write_text("0,0,0,1,1\n")

    def train(self, *more):
        return self.result("train", PUTT, "--out", "run", "--overwrite", *more)

    def test_it_teaches_what_the_final_world_cannot_and_resumes_exactly(self):
        whole = self.train(*VARIED, *EASED, *TWIN)
        self.assertEqual(self.result("inspect", "run")["stages_passed"], 10)
        rates = [float(row["validation_success_rate"]) for row in metrics("run")]
        self.assertEqual(rates[0], 0)  # in the final world, though the first stage is easy
        self.assertGreater(max(rates), 0.9)
        judged = self.result("eval", "run", "--episodes", 200, *TWIN)
        self.assertAlmostEqual(judged["metrics"]["hole_m"], 0.1)

        self.call("export", "run", "--world", "-o", "world.h")
        build_game(self, PUTT.with_suffix(".c"), "-std=c99", "-pedantic")
        self.assertEqual(self.shell("./game", 200, "run/best.h5").strip(), judged["digest"])

        self.train(*VARIED, *EASED, *TWIN, "--iterations", 7)
        self.assertIn(self.result("inspect", "run")["stages_passed"], range(1, 8))
        resume = ["train", "run/config.yaml", "--resume", "--iterations", 150, *TWIN]
        self.refused([*resume, *sets("curriculum.start.hole_m=3")], "curriculum.start.hole_m was")
        swapped = sets("parameters.green=[narrow.csv, wide.csv, wide.csv]")
        self.refused([*resume, *swapped], "the grid 'green' has changed")
        self.assertEqual(self.result(*resume)["digest"], whole["digest"])

    def test_a_search_does_not_start_again_in_a_hard_stage(self):
        coarse = sets("learner.step_size=0.6", "learner.learning_rate=0.3")
        self.train(*VARIED, *EASED, *coarse, *TWIN)
        with h5py.File("run/checkpoint.h5") as file:
            self.assertEqual(file["learner/restarts"][0], 0)

    @full_or_sanitized
    def test_the_final_world_alone_teaches_nothing(self):
        self.train(*VARIED, *TWIN)
        self.assertEqual(max(float(row["validation_success_rate"]) for row in metrics("run")), 0)
        senses = self.result("inspect", "run")["senses"]
        self.assertEqual((senses[0]["low"], senses[0]["high"]), (-14, 10))

    @full_only
    def test_lanes_and_a_gpus_form_give_the_twins_bits(self):
        ways = (TWIN, [], ["--form", "seat"])
        digests = {self.train(*VARIED, *EASED, "--iterations", 12, *way)["digest"] for way in ways}
        self.assertEqual(len(digests), 1)

    @full_or_sanitized
    def test_a_q_learner_explores_the_easier_world(self):
        eased = sets("curriculum={start: {first_cell: 5, wall: 5}, stages: 5, success_rate: 0.5}")
        self.call("train", TABLE, *eased, "--iterations", 1, "--out", "run", *TWIN)
        self.assertEqual(list(learnt("states")), [5])
        _, err = self.call("train", "run/config.yaml", "--resume", "--iterations", 30, *TWIN)
        self.assertEqual(re.findall(r"passed stage (\d) of 5", err), list("2345"))
        self.assertEqual(list(learnt("states")), list(range(6)))

    def test_slips_are_refused(self):
        for setting, words in (
            ("curriculum.stages=3", "the curriculum has nothing to change"),
            ("curriculum.stage=3", "unknown key 'curriculum.stage'"),
            ("curriculum.start.hole=1", "unknown key 'curriculum.start.hole'"),
            ("curriculum.start.hole_m=5", "from 0.01 to 4"),
            ("curriculum.start.grass=damp", "'damp', which is not listed in parameters.grass"),
            ("curriculum.start.green=other.csv", "not listed in parameters.green"),
            ("parameters.grass=[dry, soggy]", "'soggy'"),
            ("parameters.windy=[]", "list of 0"),
            ("parameters.spectators=[0.5, 2]", "'0.5'"),
        ):
            self.refused(["train", PUTT, *VARIED, *sets(setting)], words)


if __name__ == "__main__":
    unittest.main()
