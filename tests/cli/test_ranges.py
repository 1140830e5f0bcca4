"""Parameters that have ranges: in runs, controller files, lanes and the Q-learners."""

import unittest
from pathlib import Path

import h5py
from corridor import NETWORK, TABLE, learnt, q_values
from numpy.testing import assert_allclose
from support import ROOT, SCOUT, TWIN, Case, sets

PRIZES = sets("parameters.prize=[1, 5]")


class Ranges(Case):
    def test_lanes_give_the_twins_bits_with_rays_and_neighbours_too(self):
        ways = (["--launch-ticks", 7], TWIN)
        digests = {self.result("train", SCOUT, "--overwrite", *way)["digest"] for way in ways}
        self.assertEqual(len(digests), 1)

    def test_a_range_stays_with_its_run_and_its_controller(self):
        whole = self.result("train", TABLE, *PRIZES, "--out", "whole", *TWIN)
        self.call("train", TABLE, *PRIZES, "--out", "run", "--iterations", 2, *TWIN)
        resume = ["train", "run/config.yaml", "--out", "run", "--resume", "--iterations", 30, *TWIN]
        self.refused([*resume, *sets("parameters.prize=[2, 4]")], "parameters.prize")
        self.assertEqual(self.result(*resume)["digest"], whole["digest"])
        with h5py.File("run/best.h5") as file:
            self.assertIn(b"prize: [1, 5]", bytes(file["scenario/config"][()]))

        judged = self.result("eval", "run", *TWIN)
        self.assertEqual(judged, self.result("eval", "run", "--config", TABLE, *PRIZES, *TWIN))
        self.assertAlmostEqual(judged["mean_return"], 3, delta=0.05)
        fixed = self.result("eval", "run", *sets("parameters.prize=2"), *TWIN)
        self.assertEqual(fixed["mean_return"], 2)

    def test_a_table_learns_the_mean_over_a_range(self):
        blind = sets("learner.random_share=1", "learner.hold=false", "learner.lambda=0")
        short = sets("learner.min_step=1", "learner.episodes=30000", "max_ticks=2")
        self.call("train", TABLE, *PRIZES, *blind, *short, "--out", "run", *TWIN)
        assert_allclose(learnt("values"), 3 * q_values(), atol=0.1)
        self.assertGreater(abs(learnt("values") - 3 * q_values()).max(), 1e-3)

    def test_a_q_network_learns_over_a_range(self):
        self.call("train", NETWORK, *PRIZES, "--out", "run", *TWIN)
        self.assertGreater(self.result("eval", "run", *TWIN)["mean_return"], 2.5)

    def test_a_fit_to_race_times_keeps_a_range(self):
        small = sets("learner.population=4", "learner.episodes=1", "validation.episodes=1")
        ranged = sets("parameters.leg_speed_mps=[9, 10]")
        club = ROOT / "configs/athlete-club.yaml"
        self.call("train", club, *small, *ranged, "--iterations", 1, "--out", "run", *TWIN)
        self.assertIn("leg_speed_mps: [9, 10]", Path("run/config.yaml").read_text())


if __name__ == "__main__":
    unittest.main()
