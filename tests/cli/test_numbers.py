"""A number is never split at a comma, or rounded, in silence."""

import unittest
from pathlib import Path

from support import PACESETTER, ROOT, RUNNER, TwinCase, sets

QNET = ROOT / "configs/runner-qnet.yaml"


class Numbers(TwinCase):
    def test_a_comma_that_may_be_within_a_number_is_refused(self):
        for setting in (
            "controller.hidden=[1,024]",
            "controller.hidden=[1,536]",
            "controller.hidden=[64, 2,048]",
            "controller.hidden=[16,384, 64]",
            "learner.learning_rate=[0,001]",
            "learner.learning_rate=[0,5, 0,25]",
        ):
            self.refused(["train", QNET, *sets(setting)], "one number or two")
        self.refused(["train", QNET, *sets("learner={kind: qnet, batch: 1,024}")], "'1,024'")
        Path("a.yaml").write_text("task: runner\ncontroller:\n  hidden: [1,024]\n")
        self.refused(["train", "a.yaml"], "a.yaml:3:", "'1,024'")
        Path("b.yaml").write_text("do: {effort: 0,5}\n")
        self.refused(["inspect", "b.yaml"], "b.yaml:1:", "'0,5'")

    def test_plain_lists_need_no_spaces(self):
        small = ["learner.population=8", "learner.episodes=1", "validation.episodes=1"]
        self.call("train", RUNNER, *sets(*small, "controller.hidden=[16,128,4]", "iterations=1"))
        self.assertIn("[16, 128, 4]", Path("runs/runner-ga/config.yaml").read_text())

    def test_a_whole_number_that_a_float_would_round_is_refused(self):
        target = sets("validation.target_return=16777217")
        self.refused(["eval", PACESETTER, "--config", RUNNER, *target], "rounded to 16777216")
        Path("a.yaml").write_text("do: {z: id - 123456789}\n")
        self.refused(["inspect", "a.yaml"], "a.yaml:1:", "rounded to 123456792")
        Path("a.tree").write_text("if id < 16777217\n  z = 1\n")
        self.refused(["inspect", "a.tree"], "a.tree:1:", "rounded")


if __name__ == "__main__":
    unittest.main()
