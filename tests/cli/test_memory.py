"""A network with memory solves what one without cannot."""

import unittest
from pathlib import Path

from support import ROOT, TWIN, Case, sets

RECALL = ROOT / "tests/tasks/recall.yaml"


class Memory(Case):
    def test_it_answers_what_it_saw_long_before(self):
        self.call("train", RECALL, "--out", "mindful")
        judged = self.result("eval", "mindful")
        self.assertGreater(judged["success_rate"], 0.99)
        self.assertEqual(self.result("eval", "mindful", *TWIN)["digest"], judged["digest"])
        self.assertIn("a memory of 4", self.call("inspect", "mindful")[0])

        # Rows are decisions in turn.
        for lamp in (-1, 1):
            rows = [f"{lamp},0,0", "0,0,0", "0,0,0", f"0,{-lamp},0", *["0,0,0"] * 15, "0,0,-1"]
            Path("rows.csv").write_text("\n".join(["first_lamp,second_lamp,question", *rows]))
            answers = self.result("infer", "mindful", "rows.csv", *TWIN)["actions"]["answer"]
            self.assertEqual(answers[-1], lamp)

    def test_without_it_the_answer_is_a_guess(self):
        self.call("train", RECALL, *sets("controller.memory=0"), "--iterations", 20, *TWIN)
        self.assertLess(self.result("eval", "runs/recall", *TWIN)["success_rate"], 0.52)

    def test_qnet_says_why_it_cannot_train_one(self):
        self.refused(["train", RECALL, *sets("learner=qnet")], "recall.yaml:2", "with memory")


if __name__ == "__main__":
    unittest.main()
