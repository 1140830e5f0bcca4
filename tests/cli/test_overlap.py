"""On a GPU's path, validation overlaps the next iteration. No file or stop shows any difference."""

import signal
import unittest
from pathlib import Path

from corridor import NETWORK
from support import DIAL, TWIN, Case, metrics, sets, tier, wait_for

GPU_PATH = ["--lanes", 1]
FEW = sets("learner.population=8", "validation.candidates=3")
RUNS = {
    "checkpoints": [DIAL, *FEW, "--iterations", 12, "--checkpoint-every", 5],
    "critic": [DIAL, *FEW, *sets("critic={success_rate: 0.95, every: 4}"), "--iterations", 200],
    "fitness": [DIAL, *FEW, *sets("learner.target_fitness=-0.5"), "--iterations", 200],
    "return": [DIAL, *FEW, *sets("validation.target_return=-0.5"), "--iterations", 200],
    "restarts": [DIAL, *sets("learner={kind: cma, population: 4, patience: 1}"), "--seed", 2],
    **tier({}, {"origins": [NETWORK, *sets("learner.copies=5"), "--iterations", 6]}),
}


class Overlap(Case):
    def outcome(self, folder, *arguments):
        digest = self.result("train", *arguments, "--out", folder)["digest"]
        rows = [{**row, "seconds": None} for row in metrics(folder)]
        return digest, rows, Path(folder, "best.h5").read_bytes()

    def test_a_run_is_the_same_as_without(self):
        for name, run in RUNS.items():
            with self.subTest(name):
                plain = self.outcome(name, *run, *TWIN)
                self.assertTrue(3 < len(plain[1]) < 200, len(plain[1]))
                self.assertEqual(self.outcome(f"{name}-wide", *run, *GPU_PATH), plain)

    def test_ctrl_c_saves_the_iteration_that_was_being_validated(self):
        process = self.start("train", DIAL, *FEW, *GPU_PATH, "--iterations", 10**7, "--out", "cut")
        wait_for(lambda: Path("cut/best.h5").exists() and len(metrics("cut")) > 5)
        process.send_signal(signal.SIGINT)
        done = self.assert_saved(process.communicate()[1])
        run = [DIAL, *FEW, *TWIN, "--iterations", done + 2]
        self.assertEqual(self.outcome("cut", *run, "--resume"), self.outcome("whole", *run))

    def assert_saved(self, said):
        done = len(metrics("cut"))
        self.assertIn(f"stopped after iteration {done:,}, and saved", said)
        return done


if __name__ == "__main__":
    unittest.main()
