"""The GA's hall of fame and its trial, as a run's files show them."""

import unittest

import h5py
import numpy as np
from support import DIAL, TwinCase, metrics, sets

HALL = sets("learner.population=4", "learner.elites=0", "learner.hall_of_fame=2")


def learner(folder):
    with h5py.File(f"{folder}/checkpoint.h5") as file:
        return file["learner/population"][:], file["learner/fitness"][:]


class Ga(TwinCase):
    def test_the_hall_holds_the_best_of_all_earlier_generations(self):
        seen = []
        for total in range(1, 9):
            resumed = self.result("train", DIAL, *HALL, "--iterations", total, "--resume")
            genes, fitness = learner("runs/dial")
            best = sorted(seen, reverse=True)[:2]
            self.assertEqual([(f, list(g)) for f, g in zip(fitness[4:], genes[4:]) if seen], best)
            seen += [(f, list(g)) for f, g in zip(fitness[:4], genes[:4])]
        whole = self.result("train", DIAL, *HALL, "--iterations", 8, "--out", "whole")
        self.assertEqual(whole["digest"], resumed["digest"])
        self.assertEqual(whole["steps"], 8 * (4 * 16 + 64) * 4)  # the hall does not play

    def test_the_hall_gives_the_parents_when_the_children_are_worse(self):
        wild = sets("learner.selection=truncation", "learner.parents=1", "learner.mutation_rate=1")
        self.call("train", DIAL, *HALL, *wild, *sets("learner.mutation_size=0.3", "iterations=150"))
        self.assertGreater(self.result("eval", "runs/dial")["mean_return"], -0.2)

    def test_a_trial_drops_only_the_poor(self):
        self.call("train", DIAL, "--iterations", 1, "--out", "all")
        self.call("train", DIAL, "--iterations", 1, "--out", "few", *sets("learner.episodes=4"))
        full, trial = learner("all")[1], learner("few")[1]
        for bar in (float(np.median(trial)), 1):
            keys = sets("learner.trial_episodes=4", f"learner.drop_below={bar}")
            self.call("train", DIAL, "--iterations", 1, *keys, "--overwrite")
            kept = trial >= bar
            self.assertEqual(kept.sum(), 32 if bar < 0 else 0)
            np.testing.assert_allclose(learner("runs/dial")[1], np.where(kept, full, trial), 1e-5)
            steps = (64 * 4 + kept.sum() * 12 + 64) * 4
            self.assertEqual(int(metrics("runs/dial")[0]["steps"]), steps)

    def test_a_trial_must_leave_episodes_to_spare(self):
        self.refused(["train", DIAL, *sets("learner.trial_episodes=16")], "trial_episodes", "16")


if __name__ == "__main__":
    unittest.main()
