"""The shipped configs learn, judged on unseen episodes; and training keeps what it learned."""

import os
import unittest

import h5py
import numpy as np
from support import DIAL, FUZZY, RUNNER, Case, TwinCase, full_only, metrics, sets


class Learning(TwinCase):
    def test_every_selection_learns(self):
        for selection in ("tournament", "roulette", "truncation"):
            for seed in (1, 2, 3):
                settings = sets(f"learner.selection={selection}", "iterations=40")
                self.call("train", DIAL, *settings, "--seed", seed, "--overwrite")
                self.assertGreater(self.result("eval", "runs/dial")["success_rate"], 0.95)

    def test_the_three_streams_of_episodes_differ(self):
        settings = sets("learner.episodes=64", "learner.mutation_rate=0", "iterations=30")
        trained = self.result("train", DIAL, *settings, *sets("learner.crossover_rate=0"))
        judged = self.result("eval", "runs/dial", "--episodes", 64)
        # By now all individuals are one, so only the episodes can make these differ.
        before, last = metrics("runs/dial")[-2:]
        self.assertEqual(last["best_return"], last["mean_return"])
        self.assertNotEqual(before["best_return"], last["best_return"])
        self.assertEqual(before["validation_return"], last["validation_return"])
        returns = (float(last["best_return"]), trained["validation_return"], judged["mean_return"])
        self.assertEqual(len({round(value, 5) for value in returns}), 3)

    def test_the_champion_outlives_a_collapse(self):
        wild = sets("learner.elites=0", "learner.mutation_rate=1", "learner.mutation_size=1000")
        self.call("train", DIAL, *wild)
        returns = [float(row["validation_return"]) for row in metrics("runs/dial")]
        self.assertLess(returns[-1], 2 * max(returns))
        champion = self.result("inspect", "runs/dial/best.h5")
        self.assertEqual(champion["champion_iteration"], 1 + returns.index(max(returns)))
        judged = self.result("eval", "runs/dial")
        self.assertAlmostEqual(judged["mean_return"], max(returns), delta=0.1)

    def test_nan_and_infinity_never_rank_best(self):
        for setting, value in (("nan_above=0.8", "NaN"), ("infinity_below=-0.8", "infinity")):
            _, err = self.call("train", DIAL, *sets(f"parameters.{setting}"), "--overwrite")
            self.assertRegex(err, f"warning: .*dial.c: the return was {value} in training episode")
            judged = self.result("eval", "runs/dial")
            self.assertGreater(judged["success_rate"], 0.9)

    def test_all_nan_stops(self):
        always = sets("parameters.nan_above=-2")
        self.refused(["train", DIAL, *always], "NaN in training episode 0", "64 of 64")
        self.assertEqual(os.listdir("runs/dial"), [])
        self.call("train", DIAL)
        self.refused(["eval", "runs/dial", *always], "NaN in episode 0")

    def test_an_exported_controller_acts_as_in_training_at_any_scale(self):
        for unit in (0.07, 1000):
            scale = sets(f"parameters.unit={unit}")
            self.call("train", DIAL, *scale, "--overwrite")
            self.call("export", "runs/dial/checkpoint.h5", "-o", "dial.h5")
            exported = self.result("eval", "dial.h5", "--config", DIAL, *scale)
            self.assertEqual(exported, self.result("eval", "runs/dial"))
            self.assertGreater(exported["success_rate"], 0.95)

    def test_counters_pass_two_to_the_32(self):
        first = self.result("train", DIAL, "--iterations", 1)["steps"]
        self.assertEqual(first, (64 * 16 + 64) * 4)
        with h5py.File("runs/dial/checkpoint.h5", "r+") as file:
            file["run/steps"][()] = 2**32 - 5
        self.call("export", "runs/dial/checkpoint.h5", "-o", "runs/dial/checkpoint.h5", "--reseal")
        resumed = self.result("train", DIAL, "--iterations", 2, "--resume")
        self.assertEqual(resumed["steps"], 2**32 - 5 + first)
        self.assertEqual(metrics("runs/dial")[-1]["steps"], str(resumed["steps"]))


class OnTheDevice(Case):
    @full_only
    def test_the_network_beats_the_pacesetters(self):
        self.call("train", RUNNER)
        judged = self.result("eval", "runs/runner-ga", "--episodes", 20000)
        self.assertGreaterEqual(judged["success_rate"], 0.95)

    def test_the_rule_grid_beats_the_pacesetters(self):
        self.call("train", FUZZY, "--iterations", 40)
        judged = self.result("eval", "runs/runner-fuzzy", "--episodes", 20000)
        self.assertGreaterEqual(judged["success_rate"], 0.80)

    @full_only
    def test_a_population_of_100_000_fits_in_1_gb(self):
        large = sets("learner.population=100_000", "learner.episodes=4")
        for total in (2, 3):
            process = self.start("train", RUNNER, *large, "--iterations", total, "--resume")
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = status
            self.assertEqual(status, 0)
            self.assertLess(usage.ru_maxrss * 1024, 1e9)
        with h5py.File("runs/runner-ga/checkpoint.h5") as file:
            self.assertEqual(file["learner/population"].shape, (100000, 197))
            self.assertTrue(np.isfinite(file["learner/fitness"][:]).all())


if __name__ == "__main__":
    unittest.main()
