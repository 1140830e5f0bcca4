"""A network with a temperature draws its choices from the softmax of its outputs."""

import math
import unittest
from collections import Counter
from pathlib import Path

import h5py
from support import DIAL, RUNNER, SMALL, TWIN, TwinCase, sets

SCORES = {-2: 0.0, -1: 1.0, 0: -1.0, 1: 0.5, 2: -9.0}
ROWS = 20_000


class Temperature(TwinCase):
    def make(self, temperature):
        """A network whose outputs are SCORES, whatever it senses."""
        network = sets("controller={hidden: [], senses: speed_mps, temperature: 1}")
        self.call("train", RUNNER, *SMALL, *network, "--iterations", 1, "--out", "run", *TWIN)
        with h5py.File("run/best.h5", "r+") as file:
            file["controller/layer_0/weights"][:] = 0
            file["controller/layer_0/bias"][:] = list(SCORES.values())
            file["controller/temperature"][:] = temperature
        return ["export", "run/best.h5", "-o", "net.h5", "--reseal"]

    def draws(self, speeds):
        Path("rows.csv").write_text("\n".join(["speed_mps", *map(str, speeds)]))
        return self.result("infer", "net.h5", "rows.csv")["actions"]["acceleration_mps2"]

    def test_draws_follow_the_softmax_and_not_each_other(self):
        self.call(*self.make(2))
        drawn = self.draws([1] * ROWS)
        total = sum(math.exp(score / 2) for score in SCORES.values())
        shares = {choice: math.exp(score / 2) / total for choice, score in SCORES.items()}
        pairs = Counter(zip(drawn[::2], drawn[1::2]))
        for first, second in [(a, b) for a in shares for b in shares]:
            wanted = shares[first] * shares[second] * ROWS / 2
            self.assertAlmostEqual(pairs[first, second], wanted, delta=4 * math.sqrt(wanted) + 2)
        # One sense that differs, once, changes all that follows.
        other = self.draws([2] + [1] * (ROWS - 1))
        same = sum(a == b for a, b in zip(drawn, other)) / ROWS
        self.assertAlmostEqual(same, sum(share**2 for share in shares.values()), delta=0.02)

    def test_a_stored_temperature_out_of_range_is_refused(self):
        self.refused(self.make(-1), "temperature", "above 0")

    def test_with_nothing_to_choose_it_stores_none(self):
        self.call("train", DIAL, *sets("controller={temperature: 1}"), "--iterations", 1, *TWIN)
        self.assertEqual(self.result("inspect", "runs/dial")["format_version"], 1)


if __name__ == "__main__":
    unittest.main()
