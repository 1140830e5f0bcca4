"""The Q-network: what it converges to, its transition buffer, its populations, and growth."""

import unittest

import h5py
import numpy as np
from corridor import CELLS, CHOICES, NETWORK, learnt, q_values, step
from numpy.testing import assert_allclose
from support import DIAL, FULL, ROOT, TWIN, TwinCase, full_only, metrics, sets


def perceptron_values(genes):
    """A choice's value is the sum of its stride's output and its call's."""
    layer = genes.reshape(CELLS + 1, 5)
    outputs = layer[:CELLS] + layer[CELLS]
    return (outputs[:, :2, None] + outputs[:, None, 2:]).reshape(CELLS, len(CHOICES))


class Network(TwinCase):
    def train(self, *settings):
        return self.result("train", NETWORK, "--out", "run", "--overwrite", *sets(*settings), *TWIN)

    def test_every_optimiser_finds_the_best_values_through_time_outs(self):
        plain = ["learner.random_share=1", "learner.return_steps=1", "max_ticks=2"]
        cooled = ["learner.cooling_iterations=30", "learner.final_rate_share=0.05"]
        for settings in (
            ["learner.learning_rate=0.01"],
            ["learner.learning_rate=0.01", "learner.double_q=false", "learner.target_every=1"],
            ["learner.optimiser=sgd", "learner.learning_rate=0.5"],
            ["learner.optimiser=rprop", "learner.learning_rate=0.01", "learner.batch=250"],
        ):
            with self.subTest(settings=settings):
                self.train(*plain, *cooled, *settings)
                assert_allclose(perceptron_values(learnt("population")), q_values(), atol=0.002)
                errors = [float(row["update_rms"]) for row in metrics("run")]
                self.assertGreater(errors[0], 50 * errors[-1])

    def test_the_target_network_lags_until_it_is_copied(self):
        self.train("iterations=2", "learner.target_every=400")
        second = learnt("population")
        self.train("iterations=3", "learner.target_every=400")
        self.assertTrue((learnt("targets") == second).all())
        self.assertFalse((learnt("population") == second).all())

    def test_the_buffer_holds_returns_over_several_steps(self):
        # The ring wraps, and so do the traces of the episodes that time out.
        small = ["learner.replay=500", "learner.max_decisions=7", "max_ticks=12"]
        self.train(*small, "learner.return_steps=3", "learner.random_share=1", "iterations=4")
        self.assertGreater(learnt("remembered")[0], 500)
        rows = np.roll(learnt("replay"), -learnt("remembered")[0] % 500, axis=0)
        cells, choices = rows[:, :CELLS].argmax(axis=1), rows[:, CELLS].astype(int)
        kinds = set()
        for first in np.flatnonzero(choices >= 0):
            total, ahead, cell = 0, 0, cells[first]
            while ahead < 3 and cell < CELLS and choices[first + ahead] >= 0:
                self.assertEqual(cells[first + ahead], cell)
                cell, reward = step(cell, choices[first + ahead])
                total += 0.9**ahead * reward
                ahead += 1
            wanted = [total, 0, 0] if cell == CELLS else [total, 0.9**ahead, ahead]
            assert_allclose(rows[first, CELLS + 1 :], wanted, atol=1e-6)
            self.assertTrue(cell == CELLS or cells[first + ahead] == cell)
            kinds.add(wanted[2])
        self.assertEqual(kinds, {0, 1, 2, 3})

    def test_a_population_differs_in_size_learning_rate_and_seed(self):
        varied = ["learner.sizes=[2, 5]", "learner.learning_rate=[1e-9, 0.01]", "learner.copies=2"]
        self.train("controller.hidden=5", "controller.activation=sigmoid", *varied, "iterations=1")
        genes = learnt("population")
        units = [np.count_nonzero(each[35:60].reshape(5, 5).any(axis=1)) for each in genes]
        self.assertEqual(units, [2, 2, 2, 2, 5, 5, 5, 5])
        moved = abs(genes - learnt("targets")).max(axis=1) > 1e-4
        self.assertEqual(list(moved), 2 * [False, False, True, True])
        origin = self.result("inspect", "run")["champion_origin"]
        self.assertRegex(
            origin, r"network ([0145], learning rate 1e-0?9|[2367], learning rate 0.01)$"
        )
        self.assertEqual(len({each.tobytes() for each in genes}), 8)

    def test_growth_stops_at_the_first_size_that_passes_and_exports_no_more(self):
        grow = ["controller.hidden=12", "learner.grow_every=15", "learner.copies=2"]
        judge = ["critic.success_rate=0.99", "critic.every=15", "iterations=200"]
        out, err = self.call("train", NETWORK, "--out", "run", *sets(*grow, *judge), *TWIN)
        self.assertIn("critic: passed", out)
        self.assertIn("trying hidden layers of 1", err)
        self.assertNotIn("of 2", err)
        self.assertIn("layers 6-1-5", self.call("inspect", "run/best.h5")[0])
        self.assertEqual(self.result("eval", "run", *TWIN)["success_rate"], 1)

        # With no critic it goes on, and one unit cannot also make all the calls.
        train = ["train", NETWORK, "--out", "run", *sets(*grow), *TWIN]
        _, err = self.call(*train, "--resume", "--iterations", 75)
        self.assertIn("trying hidden layers of 5", err)
        self.assertRegex(self.call("inspect", "run/best.h5")[0], "layers 6-[2-5]-5")
        self.assertAlmostEqual(self.result("eval", "run", *TWIN)["mean_return"], 1)

    def test_every_form_gives_one_digest_over_several_chunks(self):
        wide = ["controller.hidden=[40, 33]", "learner.sizes=[35, 9]", "learner.batch=300"]
        short = ["learner.updates=5", "learner.target_every=3", "iterations=2"]
        train = ["train", NETWORK, "--out", "run", "--overwrite", *sets(*wide, *short)]
        forms = [[*TWIN, "--form", "crew"], [*TWIN, "--form", "spread-16"]]
        if FULL:
            forms.append(["--lanes", 1, "--form", "staged-32x64x16"])
        self.assertEqual(len({self.result(*train, *form)["digest"] for form in forms}), 1)

    def test_experience_that_is_lost_gets_one_note(self):
        for key in ("max_decisions", "replay"):
            train = ["train", NETWORK, *TWIN, "--overwrite", *sets(f"learner.{key}=2")]
            self.assertEqual(self.call(*train)[1].count(f"Raise learner.{key}"), 1)

    def test_a_nan_reward_stops_the_run(self):
        nan = sets("parameters.nan_cell=2")
        self.refused(["train", NETWORK, *nan, *TWIN], "NaN in training episode")

    def test_a_transition_that_points_astray_is_refused(self):
        self.train("iterations=1")
        with h5py.File("run/checkpoint.h5", "r+") as file:
            file["learner/replay"][0, CELLS] = 99
        self.call("export", "run/checkpoint.h5", "-o", "run/checkpoint.h5", "--reseal")
        self.refused(["train", NETWORK, "--out", "run", "--resume", *TWIN], "out of range")

    def test_what_cannot_work_is_refused_with_the_reason(self):
        dial = [f"task={DIAL.with_suffix('.c')}", "controller={hidden: 3}"]
        for settings, words in (
            (dial, "'dial' is a range"),
            (["learner.sizes=3"], "no hidden layer"),
            (["learner.sizes=[2, 9]", "controller.hidden=8"], "Raise controller.hidden"),
            (["learner.learning_rate=[]"], "no learning rate"),
            (["learner.replay=1e9", "learner.copies=1000"], "Make learner.replay smaller"),
            (["learner.episodes=1e6", "learner.copies=1000"], "learner.max_decisions"),
        ):
            with self.subTest(settings=settings):
                self.refused(["train", NETWORK, *sets(*settings)], words)

    @full_only
    def test_the_shipped_config_beats_the_pacesetters(self):
        self.call("train", ROOT / "configs/runner-qnet.yaml", *sets("critic.success_rate=0.92"))
        judged = self.result("eval", "runs/runner-qnet", "--episodes", 20000)
        self.assertGreaterEqual(judged["success_rate"], 0.90)


if __name__ == "__main__":
    unittest.main()
