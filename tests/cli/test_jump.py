"""The jump's two configs, from training to the game."""

import unittest

from samples import build_game
from support import FULL, ROOT, Case, full_only, metrics, sets

GA = ROOT / "configs/jump-ga.yaml"
PAPER = ROOT / "configs/jump-paper.yaml"


class Jump(Case):
    def test_the_ga_learns_a_human_jump_that_a_finer_tick_and_a_game_repeat(self):
        self.call("train", GA, "--iterations", 20, "--out", "run")
        played = self.result("eval", "run", "--episodes", 40)
        self.assertTrue(0.4 < played["metrics"]["rise_m"] < 1.2, played)
        self.assertGreaterEqual(played["metrics"]["balanced"], 0.9)
        if not FULL:
            return
        fine = ["--backend", "c", *sets("parameters.tick_s=0.0005")]
        fine = self.result("eval", "run", "--episodes", 40, *fine)["metrics"]["rise_m"]
        self.assertAlmostEqual(fine / played["metrics"]["rise_m"], 1, delta=0.02)
        self.call("export", "run", "--world", "-o", "world.h")
        build_game(self, ROOT / "kernels/tasks/jump.c")
        self.assertEqual(self.shell("./game", 40, "run/best.h5").strip(), played["digest"])

    @full_only
    def test_the_papers_run_stops_at_the_target_resumes_and_gains_by_memory(self):
        without = remembering = 0
        for seed in (1, 2, 3):
            memory = sets(f"learner.experience={seed}.h5")
            whole = self.result("train", PAPER, *memory, "--seed", seed, "--overwrite")
            self.assertGreaterEqual(float(metrics("runs/jump-paper")[-1]["best_return"]), 1)
            without += whole["iterations"]
            later = self.result("train", PAPER, *memory, "--seed", 10 + seed, "--overwrite")
            remembering += later["iterations"]
        self.assertLess(remembering, without / 2)
        parts = ["train", PAPER, "--seed", 3, "--out", "parts", "--resume"]
        self.call(*parts, "--iterations", whole["iterations"] // 2)
        self.assertEqual(self.result(*parts)["digest"], whole["digest"])


if __name__ == "__main__":
    unittest.main()
