"""Tasks in everyday C, each with a config of one line: they compile, vectorise and learn."""

import shutil
import unittest

from support import ROOT, Case

TASKS = ROOT / "tests/tasks"
HAS_CLANG = any(shutil.which(f"clang-{version}") for version in range(11, 31))


class OrdinaryC(Case):
    def check(self, name):
        """The device, which gets the rewritten task, must play as the task itself does in C."""
        report = self.result("check", TASKS / f"{name}.yaml")
        self.assertIn("the same bits", report["parts"]["device"]["outcome"])
        if HAS_CLANG:
            self.assertIn("loops vectorise", report["parts"]["vectors"]["outcome"])
        return report

    def test_every_rewritten_form_keeps_its_meaning(self):
        self.check("idioms")

    def test_a_game_with_several_seats(self):
        self.assertEqual(self.check("football")["findings"], [])

    def test_a_game_in_whole_numbers(self):
        config = TASKS / "platformer.yaml"
        self.assertEqual(self.result("check", config, "--backend", "c")["findings"], [])
        self.call("train", config, "--iterations", 10)
        self.assertGreater(self.result("eval", "runs/platformer")["success_rate"], 0.95)

    def test_a_game_with_names_that_opencl_reserves(self):
        config = TASKS / "lander.yaml"
        self.assertEqual(self.result("check", config, "--backend", "c")["findings"], [])


if __name__ == "__main__":
    unittest.main()
