"""The learners that move a mean, `es` and `cma`, and the classic control tasks that they solve."""

import unittest
from pathlib import Path

import numpy as np
from corridor import learnt
from numpy.testing import assert_allclose
from support import DIAL, FUZZY, ROOT, TWIN, Case, TwinCase, metrics, sets, tier

BOWL = ROOT / "tests/tasks/bowl.yaml"
BOTTOM = 0.1 * np.arange(6)
KNOBS = """#include <stampede/task.h>
struct stampede_senses { STAMPEDE_SENSE(none, 0, 1); };
struct stampede_actions { STAMPEDE_ACTION_ARRAY(k, 6, 0, 10); };
struct stampede_state { float miss; };
STAMPEDE_MAX_TICKS(1);
static const float best[6] = {3, 10, 9.5f, 0.2f, 0, 9};
static void stampede_reset(const stampede_episode *e, stampede_state *me) {}
static void stampede_observe(const stampede_episode *e, const stampede_state *me,
                             stampede_senses *s) { s->none = 0; }
static float stampede_step(stampede_episode *e, stampede_state *me, const stampede_actions *a) {
    for (int i = 0; i < 6; i++)
        me->miss += (a->k[i] - best[i]) * (a->k[i] - best[i]);
    return -me->miss;
}
static bool stampede_judge(const stampede_episode *e, const stampede_state *me,
                           stampede_metrics *m) { return me->miss < 0.1f; }
"""


class Search(TwinCase):
    def train(self, kind, *settings):
        train = ["train", BOWL, "--out", "run", "--overwrite"]
        return self.result(*train, *sets(f"learner.kind={kind}", *settings))

    def test_both_find_the_bottom_of_a_bowl(self):
        for kind, setting in (
            ("es", "half_life=10"),
            ("cma", "population=32"),
            ("cma", "separable_above=0"),
        ):
            for seed in (1, 2, 3):
                self.train(kind, f"learner.{setting}", "iterations=300", f"seed={seed}")
                assert_allclose(learnt("mean")[6:], BOTTOM, atol=0.01)

    def test_cma_learns_the_shape_of_a_narrow_slanted_valley(self):
        narrow = ["parameters.steepening=6", "iterations=120"]
        whole = self.train("cma", *narrow)["validation_return"]
        covariance = learnt("covariance")[6:, 6:].astype(float)
        separable = self.train("cma", *narrow, "learner.separable_above=0")["validation_return"]
        self.assertEqual(learnt("covariance").shape, (1, 12))
        self.assertGreater(whole, -1e-5)
        self.assertLess(separable, 100 * whole)
        # The covariance undoes the bowl's curvature, which is very uneven.
        sums = np.tril(np.ones((6, 6)))
        curvature = sums.T @ np.diag(6.0 ** np.arange(6)) @ sums
        left = np.linalg.eigvals(covariance @ curvature).real
        self.assertGreater(np.linalg.cond(curvature), 30000)
        self.assertLess(left.max() / left.min(), 10)

    def test_both_find_best_values_on_and_near_bounds(self):
        Path("knobs.c").write_text(KNOBS)
        Path("knobs.yaml").write_text(
            "task: knobs.c\ncontroller: vector\nlearner: {episodes: 1}\nvalidation: {episodes: 1}\n"
        )
        # One knob starts on a bound, where both of a pair could score alike.
        Path("one.yaml").write_text(
            "do: {k_0: 0 (0..10), k_1: 10, k_2: 9.5, k_3: 0.2, k_4: 0, k_5: 9}"
        )
        behaviour = "controller={kind: behaviour, file: one.yaml}"
        for kind in ("es", "cma"):
            for setting in ("seed=1", *tier([], ["learner.step_size=5"]), behaviour):
                with self.subTest(kind=kind, setting=setting):
                    settings = sets(
                        f"learner.kind={kind}", setting, "validation.target_return=-1e-3"
                    )
                    done = self.result("train", "knobs.yaml", *settings, "--overwrite")
                    self.assertGreater(done["validation_return"], -1e-3)
            train = ["train", "knobs.yaml", *sets(f"learner.kind={kind}"), "--iterations"]
            self.call(*train, 3, "--out", f"parts-{kind}")
            parts = self.result(*train, 6, "--out", f"parts-{kind}", "--resume")
            whole = self.result(*train, 6, "--overwrite", *TWIN)
            self.assertEqual(parts["digest"], whole["digest"])

    def test_es_estimates_the_gradient(self):
        many = ["learner.population=200000", "learner.step_size=0.01", "learner.learning_rate=1e-9"]
        self.train("es", *many, "iterations=1", "seed=3")
        place = learnt("mean")[6:]
        sums = np.tril(np.ones((6, 6)))
        uphill = -sums.T @ sums @ (place.clip(-1, 1) - BOTTOM) * (abs(place) < 1)
        estimate = learnt("momentum")
        estimate /= np.linalg.norm(estimate)
        assert_allclose(estimate, [0] * 6 + list(uphill / np.linalg.norm(uphill)), atol=0.015)

    def test_on_flat_ground_es_stays_and_cma_looks_further(self):
        self.train("es", "parameters.rim=0", "iterations=3")
        self.assertFalse(learnt("momentum").any())
        self.train("cma", "parameters.rim=0", "iterations=3")
        assert_allclose(learnt("step_size"), 0.7 * 1.3**3, rtol=1e-6)

    def test_a_stuck_search_starts_again_after_ever_longer_stretches(self):
        for kind in ("es", "cma"):
            flat = ["parameters.rim=0", "learner.patience=2"]
            self.train(kind, *flat, "iterations=3")
            before = learnt("mean")
            self.train(kind, *flat, "iterations=4")
            self.assertEqual((learnt("start"), learnt("restarts")), (4, 1))
            self.assertTrue((learnt("mean") != before).all())
            whole = self.train(kind, *flat, "iterations=13")
            self.assertEqual((learnt("start"), learnt("restarts")), (12, 2))
            train = ["train", BOWL, "--out", f"parts-{kind}", *sets(f"learner.kind={kind}", *flat)]
            said = [self.call(*train, "--resume", "--iterations", end)[1] for end in (3, 4, 9)]
            self.assertEqual(["starts again" in each for each in said], [False, True, False])
            self.assertIn("If it does not learn", said[0])
            resumed = self.result(*train, "--resume", "--iterations", 13)
            self.assertEqual(resumed["digest"], whole["digest"])
            self.train(kind, *flat, "iterations=13", "learner.patience=0")
            self.assertEqual(learnt("restarts"), 0)

    def test_a_search_goes_on_if_it_succeeds_or_was_given_its_start(self):
        self.call("train", DIAL, *sets("learner={kind: cma, patience: 10}"), "--out", "run")
        self.assertEqual(learnt("restarts"), 0)
        flat = sets("learner.kind=es", "parameters.rim=0", "learner.patience=2", "iterations=9")
        self.call("train", BOWL, *flat, "--out", "first")
        given = ["--from", "first", "--overwrite", "--iterations", 1]
        self.call("train", BOWL, *flat, *given, "--out", "run")
        self.call("train", BOWL, *flat, "--resume", "--out", "run")
        self.assertEqual(learnt("start"), 0)

    def test_faulty_individuals_rank_last(self):
        for kind in ("es", "cma"):
            settings = sets(f"learner.kind={kind}", "parameters.nan_above=0.8", "iterations=150")
            _, err = self.call("train", DIAL, *settings, "--overwrite")
            self.assertIn("Such individuals rank last", err)
            self.assertGreater(self.result("eval", "runs/dial")["success_rate"], 0.9)

    def test_both_move_a_rule_bases_sets(self):
        for kind in ("es", "cma"):
            settings = sets(
                f"learner={kind}", "controller.tune=[conclusions, sets]", "iterations=2"
            )
            self.call("train", FUZZY, *settings, "--out", "run", "--overwrite")
            self.assertRegex(self.call("inspect", "run")[0], r"changed [1-9]\d* of the \d+ sets")

    def test_an_odd_population_is_refused(self):
        self.refused(["train", BOWL, *sets("learner={kind: es, population: 7}")], "Give 8")


class OnTheDevice(Case):
    def test_both_tune_a_rule_bases_whole_numbers(self):
        for kind in tier(["cma"], ["es", "cma"]):
            self.call("train", FUZZY, *sets(f"learner={kind}", "iterations=40"), "--overwrite")
            rows = metrics("runs/runner-fuzzy")
            self.assertLess(float(rows[0]["champion_success_rate"]), 0.5)
            self.assertGreater(self.result("eval", "runs/runner-fuzzy")["success_rate"], 0.8)

    def test_the_classic_tasks_pass_gymnasiums_thresholds(self):
        for name, least in (
            ("cartpole-es", 475),
            ("mountaincar-cma", -110),
            *tier([], [("cartpole-qnet", 475)]),
        ):
            for seed in tier([1], [1, 2, 3]):
                self.call("train", ROOT / f"configs/{name}.yaml", "--seed", seed, "--overwrite")
                judged = self.result("eval", f"runs/{name}", "--episodes", 2000)
                self.assertGreater(judged["mean_return"], least, name)


if __name__ == "__main__":
    unittest.main()
