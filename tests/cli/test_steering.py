"""Genetic-fuzzy steering, in short runs of the shipped configs."""

import shutil
import unittest
from pathlib import Path

import h5py
from support import ROOT, Case, full_only, metrics, sets

GFS = ROOT / "configs/steering-gfs.yaml"
PAPER = ROOT / "configs/steering-paper.yaml"
START = ROOT / "configs/steering-start.fll"
SHORT = sets("learner.population=32", "learner.episodes=1", "validation.episodes=8")


class Steering(Case):
    def judge(self, *arguments):
        # Each rule base is compiled in, which the C compiler does sooner than a driver.
        judged = self.result("eval", *arguments, "--episodes", 16, "--backend", "c")
        return {**judged["metrics"], "return": judged["mean_return"]}

    def check_better(self, tuned, start, share):
        self.assertGreater(start["arrived_share"], 0.5)
        self.assertLess(tuned["paper_fitness"], share * start["paper_fitness"])
        self.assertGreater(tuned["arrivals"], 1.15 * start["arrivals"])

    def test_tuning_improves_the_start_on_unseen_worlds(self):
        self.call("train", GFS, *SHORT, "--iterations", 60, "--out", "run")
        self.check_better(self.judge("run"), self.judge(START, "--config", GFS), 0.65)

    @full_only
    def test_what_is_learned_in_one_level_works_in_another(self):
        shutil.copy(ROOT / "configs/town.map", "town.map")
        town = sets("parameters.level=town.map")
        self.call("train", GFS, *SHORT, *town, "--iterations", 40, "--out", "run")
        named = self.judge("run/best.h5", "--config", GFS, *town)
        Path("town.map").unlink()
        self.assertEqual(self.judge("run/best.h5"), named)
        keep = sets(f"parameters.level={ROOT}/configs/keep.map")
        start = self.judge(START, "--config", GFS, *keep)
        self.check_better(self.judge("run/best.h5", *keep), start, 0.65)

    @full_only
    def test_the_papers_settings_minimise_its_fitness(self):
        self.call("train", PAPER, "--threads", 1, "--out", "run")
        self.assertEqual(len(metrics("run")), 45)
        with h5py.File("run/checkpoint.h5") as file:
            genes = file["learner/population"][:]
        self.assertEqual(genes.shape, (4 + 2, 36))
        self.assertEqual(set(genes.flat), set(range(6)))
        tuned, start = self.judge("run"), self.judge(START, "--config", PAPER)
        self.assertEqual(tuned, self.judge("run", "--config", PAPER))
        self.assertAlmostEqual(tuned["return"], 1 - tuned["paper_fitness"], delta=1e-3)
        self.assertLess(tuned["paper_fitness"], 0.7 * start["paper_fitness"])


if __name__ == "__main__":
    unittest.main()
