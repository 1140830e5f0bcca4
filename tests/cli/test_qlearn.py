"""The Q-table: what it converges to, how it explores, what it stores, and what it refuses."""

import os
import unittest

import h5py
import numpy as np
from corridor import TABLE, learnt, q_values
from numpy.testing import assert_allclose
from support import DIAL, ROOT, TWIN, TwinCase, full_only, full_or_sanitized, metrics, sets, tier

RUNNER_TABLE = ROOT / "configs/runner-qtable.yaml"
AT_RANDOM = ("learner.random_share=1", "learner.hold=false")
# With these the corridor's targets hold no chance, and a value becomes its target at once.
EXACT = ("learner.lambda=0", "learner.min_step=1")


class Table(TwinCase):
    def train(self, *settings, start="--overwrite"):
        return self.result("train", TABLE, "--out", "run", start, *sets(*settings), *TWIN)

    def test_values_are_the_best_ones_at_any_scale_and_through_time_outs(self):
        for prize in (1, 5000):
            self.train(*AT_RANDOM, *EXACT, "max_ticks=2", f"parameters.prize={prize}")
            assert_allclose(learnt("values") / prize, q_values(), atol=1e-5)
        changes = [float(row["update_rms"]) for row in metrics("run")]
        self.assertGreater(changes[0], 1000 * changes[-1])

    def test_the_first_change_is_the_rms_of_the_values(self):
        self.train("iterations=1", "learner.reward_scale=3")
        values = learnt("values")
        self.assertAlmostEqual(values.max(), 3, places=5)
        rms = float(metrics("run")[0]["update_rms"])
        self.assertAlmostEqual(rms, np.sqrt(np.mean(values**2)), places=5)

    def test_backward_replay_gives_the_lambda_return(self):
        for lambda_ in tier([0.5], [0.5, 1]):
            long = ["max_ticks=5000", "learner.episodes=30000", "learner.min_step=1"]
            self.train(*AT_RANDOM, *long, f"learner.lambda={lambda_}", "iterations=20")
            assert_allclose(learnt("values"), q_values(lambda_=lambda_), atol=0.01)

    def test_a_choice_is_held_until_the_state_changes_and_discounted_by_the_tick(self):
        slow = ["parameters.stride_ticks=3", "max_ticks=3", *EXACT]
        self.train(*slow, "learner.random_share=1")
        self.assertEqual(learnt("visits").sum(), 30 * 4096)
        assert_allclose(learnt("values"), 0.9**2 * q_values(0.9**3), atol=1e-5)

    def test_an_episode_may_outlast_its_trace(self):
        self.train(*AT_RANDOM, "parameters.stride_ticks=1000", "max_ticks=700", "iterations=1")
        self.assertEqual(learnt("visits").sum(), 700 * 4096)

    def test_choices_are_drawn_as_boltzmann_says(self):
        steady = ["learner.temperature=0.25", "learner.final_temperature=0.25", "max_ticks=1"]
        wanted = np.exp(q_values() / 0.25)
        wanted /= wanted.sum(axis=1, keepdims=True)
        self.train(*steady, *EXACT, "iterations=40")
        before = learnt("visits")
        self.train(*steady, *EXACT, "iterations=140", start="--resume")
        visits = learnt("visits") - before
        assert_allclose(visits / visits.sum(axis=1, keepdims=True), wanted, atol=0.008)

        # The thesis's rule steers the whole count there, and leaves far less to chance.
        counted = ["learner.count_visits=true", "learner.episodes=64", "validation.episodes=1"]
        self.train(*steady, *counted, *EXACT, "iterations=1000")
        visits = learnt("visits")
        assert_allclose(visits / visits.sum(axis=1, keepdims=True), wanted, atol=0.002)

    def test_the_temperature_cools_or_alternates(self):
        ends = ["learner.temperature=2", "learner.final_temperature=0.01"]
        self.train(*ends, "learner.schedule=alternating")
        returns = [float(row["mean_return"]) for row in metrics("run")[-6:]]
        self.assertLess(max(returns[0::2]), 0.5)
        self.assertGreater(min(returns[1::2]), 0.99)
        self.train(*ends, "learner.cooling_iterations=28")
        returns = [float(row["mean_return"]) for row in metrics("run")[4::8]]
        self.assertEqual(returns, sorted(returns))
        self.assertGreater(returns[-1], 0.99)

    def test_only_visited_states_are_stored_and_the_others_fall_back(self):
        late = ["parameters.first_cell=3", "parameters.wall=3"]
        for fallback, success in (("[]", 0.5), ("[1, 0]", 1)):
            self.train(*late, f"controller.fallback={fallback}")
            self.call("export", "run", "-o", "table.h5")
            with h5py.File("table.h5") as file:
                self.assertEqual(list(file["controller/states"]), [3, 4, 5])
                self.assertEqual(file["controller/values"].shape, (3, 6))
            judged = self.result("eval", "table.h5", "--config", TABLE)
            self.assertAlmostEqual(judged["success_rate"], success, delta=0.02)
        self.assertIn("3 of 6 states", self.call("inspect", "table.h5")[0])

    def test_self_play_takes_every_seat_and_a_table_can_be_an_opponent(self):
        self.train()
        self.call("export", "run", "-o", "rival.h5")
        seated = ["seats=6", "opponents=rival.h5", "controller.senses=seat", "controller.bins=6"]
        for share, seats in ((0, [4096]), (0.25, [4096] + 5 * [1024])):
            self.train(*seated, f"learner.self_play={share}", "max_ticks=1", "iterations=1")
            self.assertEqual(list(learnt("visits").sum(axis=1)), seats)

    def test_bins_merge_the_tasks_own_or_divide_the_range(self):
        self.train("controller.senses=[cell, seat]", "controller.bins=[3, 2]", "iterations=1")
        edges = [sense["edges"] for sense in self.result("inspect", "run")["senses"]]
        self.assertEqual(edges, [[2, 4], [2.5]])
        self.assertEqual(list(learnt("states")), [0, 2, 4])

    def test_more_episodes_than_one_request_holds_are_all_played(self):
        many = ["seats=6", "max_ticks=300", "learner.episodes=40000", "iterations=1"]
        quick = ["parameters.first_cell=5", "parameters.wall=5", "learner.random_share=1"]
        self.train(*many, *quick)
        self.assertEqual(learnt("visits").sum(), 6 * 40000)
        # A choice is held, so half of the seats walk out at once, and the rest never do.
        self.assertAlmostEqual(float(metrics("run")[0]["success_rate"]), 0.5, delta=0.005)

    def test_large_rewards_get_a_note(self):
        train = ["train", TABLE, *TWIN, "--overwrite", "--iterations", 1]
        _, err = self.call(*train, *sets("parameters.prize=1e6"))
        self.assertIn("set learner.reward_scale", err)
        self.assertIn("does not read the 1 senses that have no bins, such as 'seat'", err)

    @full_or_sanitized
    def test_large_rewards_never_overflow_unseen(self):
        train = ["train", TABLE, *TWIN, "--iterations", 1]
        crowded = ["controller.senses=seat", "learner.episodes=1e6", "max_ticks=100", *AT_RANDOM]
        crowded += ["parameters.prize=1e6", "parameters.stride_ticks=3"]
        self.refused([*train, *sets(*crowded)], "Lower learner.reward_scale")

    def test_a_nan_reward_stops_the_run(self):
        nan = sets("parameters.nan_cell=2")
        self.refused(["train", TABLE, *nan, *TWIN], "NaN in training episode")

    def test_a_table_that_is_too_large_is_refused_with_bins_that_fit(self):
        fine = ["train", RUNNER_TABLE, *sets("controller.bins=[1000, 500, 0, 0, 0, 0]")]
        err = self.refused(fine, "9,680,000,000 states x 5", "GB", "distance_left_m (1000 bins)")
        self.assertNotIn("gap_m", err)
        small = {**os.environ, "POCL_MEMORY_LIMIT": "1"}
        fine = ["train", RUNNER_TABLE, *sets("controller.bins=[100, 0, 0, 0, 0, 0]")]
        if "Portable" in self.result("devices")["devices"][0]["platform"]:
            err = self.refused([*fine, "--device", 0], "4.228 GB", "holds 1.07 GB", env=small)
            self.assertIn("controller.bins of [25, 21, 10, 11, 11, 16] would fit", err)
        self.assertEqual(os.listdir(), [])

    def test_what_cannot_work_is_refused_with_the_reason(self):
        for config, settings, words in (
            (TABLE, ["learner={kind: ga}"], "Use the learner qlearn"),
            (TABLE, ["controller=mlp"], "trains only the kind qtable"),
            (TABLE, [f"task={DIAL.with_suffix('.c')}"], "'dial' is a range"),
            (TABLE, ["controller.bins=[2, 3]"], "has 2 numbers"),
            (TABLE, ["controller.fallback=[1, 5]"], "not a choice of 'call'"),
            (TABLE, ["controller.fallback=1"], "1 values, for 2 actions"),
        ):
            with self.subTest(settings=settings):
                self.refused(["train", config, *sets(*settings)], words)

    def test_a_table_with_states_out_of_order_is_refused(self):
        self.train("iterations=1")
        self.call("export", "run", "-o", "table.h5")
        with h5py.File("table.h5", "r+") as file:
            file["controller/states"][2] = 0
        self.refused(["export", "table.h5", "-o", "table.h5", "--reseal"], "needs rising numbers")

    @full_only
    def test_the_shipped_config_learns_to_win(self):
        self.call("train", RUNNER_TABLE, "--iterations", 60)
        self.assertGreater(self.result("eval", "runs/runner-qtable")["success_rate"], 0.6)


if __name__ == "__main__":
    unittest.main()
