"""The `vector` controller, whose genes are the task's actions."""

import unittest
from pathlib import Path

import h5py
import numpy as np
from support import TwinCase, sets

# A reward of 0 at 5, 2500, -3 and the choice 4.
KNOBS = """#include <stampede/task.h>
STAMPEDE_MAX_TICKS(1);
struct stampede_senses { STAMPEDE_SENSE(nothing, 0, 1); };
struct stampede_actions {
    STAMPEDE_ACTION(small, 4.5f, 6);
    STAMPEDE_ACTION(large, 1000, 9000);
    STAMPEDE_ACTION(signed_one, -10, 10);
    STAMPEDE_CHOICE(gear, -1, 2, 4, 8);
};
struct stampede_state { float miss; };
STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *e, stampede_state *me) {}
STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *e, const stampede_state *me,
                                        stampede_senses *senses) {}
STAMPEDE_FUNCTION float stampede_step(stampede_episode *e, stampede_state *me,
                                      const stampede_actions *a) {
    me->miss = stampede_abs(a->small - 5) + stampede_abs(a->large - 2500) / 5000 +
               stampede_abs(a->signed_one + 3) / 10 + stampede_abs(a->gear - 4) / 10;
    return -me->miss;
}
STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *e, const stampede_state *me,
                                      stampede_metrics *metrics) { return me->miss < 0.05f; }
"""
CONFIG = """task: knobs.c
controller:
  kind: vector
learner: {population: 32, episodes: 1}
validation: {episodes: 1}
iterations: 60
"""
TRAIN = ["train", "knobs.yaml"]


def write_knobs():
    Path("knobs.c").write_text(KNOBS)
    Path("knobs.yaml").write_text(CONFIG)


def dataset(name, file="runs/knobs/checkpoint.h5"):
    with h5py.File(file) as opened:
        return opened[name][()]


class Vector(TwinCase):
    def setUp(self):
        super().setUp()
        write_knobs()

    def test_each_learner_finds_the_values_whatever_their_units(self):
        for kind in ("ga", "es", "cma"):
            with self.subTest(kind=kind):
                self.call(*TRAIN, "--overwrite", *sets(f"learner.kind={kind}", "iterations=150"))
                np.testing.assert_allclose(dataset("controller/values"), [5, 2500, -3, 4], 0.05)

    def test_a_random_start_fills_the_ranges_and_keeps_the_locks(self):
        keys = [
            "ranges={large: [7000, 8000], gear: [1, 5]}",
            "start.small=5.5",
            "lock_actions=small",
        ]
        keys = sets(*[f"controller.{key}" for key in keys], "learner.population=500")
        self.call(*TRAIN, "--iterations", 1, *keys)
        genes = dataset("learner/population")
        np.testing.assert_allclose(genes.min(0), [5.5, 7000, -10, 1], 0.02)
        np.testing.assert_allclose(genes.max(0), [5.5, 8000, 10, 2], 0.02)
        # The resolved config gives the same run.
        self.call(
            "train", "runs/knobs/config.yaml", "--out", "runs/knobs", "--resume", "--iterations", 30
        )
        self.assertEqual(list(dataset("controller/values")[[0, 1, 3]]), [5.5, 7000, 4])
        shown = self.call("inspect", "runs/knobs")[0]
        self.assertIn("small: 5.5  # locked\n  large: 7000  # of 7000 to 8000\n", shown)
        wider = sets("controller.ranges.large=[7000, 8500]")
        self.refused([*TRAIN, "--resume", *wider], "large was [7000, 8000] and is now [7000, 8500]")

    def test_learning_starts_from_the_values_given(self):
        self.call(*TRAIN, "--iterations", 1, *sets("controller.start={large: 1234, gear: 8}"))
        self.assertEqual(list(dataset("learner/population")[0]), [5.25, 1234, 0, 3])

    def test_values_carry_over_by_name_into_other_ranges_and_locks(self):
        start = sets("controller.start={small: 5, large: 1234, signed_one: -3, gear: 8}")
        self.call(
            *TRAIN, "--iterations", 1, "--out", "old", *start, *sets("learner.mutation_rate=0")
        )
        keys = ["ranges={large: [2000, 3000], gear: [2, 4]}", "start.small=6", "lock_actions=small"]
        keys = sets(*[f"controller.{key}" for key in keys])
        said = self.call(*TRAIN, "--iterations", 1, "--from", "old", *keys)[1]
        self.assertIn("'large' was 1234 and starts as 2000", said)
        self.assertEqual(list(dataset("learner/population")[0]), [6, 2000, -3, 2])

    def test_mistakes_are_refused(self):
        for setting, words in {
            "start.smal=5": "Did you mean 'small'?",
            "ranges.larg=[1000, 2000]": "Did you mean 'large'?",
            "lock_actions=gaer": "no action 'gaer'",
            "lock_actions=gear": "Give it one under controller.start",
            "start.small=7": "from 4.5 to 6",
            "start.gear=3": "choices -1, 2, 4, 8",
            "start=5": "holds keys",
            "ranges.large=[0, 2000]": "from 1000 to 9000",
            "ranges.large=[3000, 2000]": "[low, high]",
            "ranges.large=3000": "[low, high]",
            "ranges.gear=[5, 7]": "holds a value",
        }.items():
            with self.subTest(setting=setting):
                self.refused([*TRAIN, *sets(f"controller.{setting}")], words)

    def test_edited_values_are_checked_and_used(self):
        self.call(*TRAIN, "--iterations", 1, *sets("controller.ranges.large=[7000, 8000]"))
        self.call("export", "runs/knobs", "-o", "v.h5")
        reseal = ["export", "v.h5", "-o", "v.h5", "--reseal"]
        for values in ([5, 2500, -3, 3], [5, 9001, -3, 4], [np.nan, 2500, -3, 4], [5, 2500, -3, 4]):
            with h5py.File("v.h5", "r+") as file:
                file["controller/values"][...] = values
            if values != [5, 2500, -3, 4]:
                self.refused(reseal, "a legal value of each action")
        self.call(*reseal)
        Path("rows.csv").write_text("nothing\n0\n1\n")
        rows = self.call("infer", "v.h5", "rows.csv", "--backend", "c")[0].splitlines()
        self.assertEqual(rows, ["small,large,signed_one,gear", *["5,2500,-3,4"] * 2])


if __name__ == "__main__":
    unittest.main()
