"""The flock, in short runs of the shipped config."""

import unittest

from support import ROOT, Case, full_only, sets

FLOCK = ROOT / "configs/flock-ga.yaml"
SMALL = sets("learner.episodes=4", "validation.episodes=16")


class Flock(Case):
    @full_only
    def test_evolution_beats_the_starting_weights_on_unseen_episodes(self):
        unchanged = [*sets("learner.mutation_rate=0"), "--iterations", 1]
        self.call("train", FLOCK, *SMALL, *unchanged, "--out", "start")
        self.assertIn("separation_weight: 1.5\n", self.call("inspect", "start")[0])
        start = self.result("eval", "start", "--episodes", 100)
        for seed in (1, 2):
            self.call("train", FLOCK, *SMALL, "--seed", seed, "--iterations", 10, "--overwrite")
            tuned = self.result("eval", "runs/flock-ga", "--episodes", 100)
            self.assertGreater(tuned["metrics"]["alignment"], 0.9)
            self.assertGreater(tuned["metrics"]["alignment"], start["metrics"]["alignment"])
            self.assertLess(tuned["metrics"]["collisions"], 0.8 * start["metrics"]["collisions"])
        twin = self.result("eval", "runs/flock-ga", "--episodes", 100, "--backend", "c")
        self.assertEqual(twin, tuned)


if __name__ == "__main__":
    unittest.main()
