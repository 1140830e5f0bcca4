"""The whole way of docs/guide/fitting.md in headless Godot, for `.ci/run godot`. With --bench, it
also tries guesses that are each off by a random factor of up to 2."""

import random
import statistics
import sys
import unittest
from pathlib import Path

from check_godot import GodotCase
from support import ROOT, TWIN, sets

CONFIG = "project/rocket.yaml"
# What the project's settings come to, with Godot's own defaults added, at 64 pixels a metre.
KNOWN = {"gravity_mps2": 980 / 64, "engine_mps2": 5200 / 3 / 64, "drag": 0.5, "spin_drag": 2.5}
FREE = ["--free", ",".join([*KNOWN, "turn_radps2"])]


class Rocket(GodotCase):
    def prepare(self):
        self.copy_project(ROOT / "docs/examples/rocket")
        self.fly("record=res://play.csv", "episodes=20")

    def fly(self, *words):
        said, _ = self.godot(self.editor, "--path", "project", "--fixed-fps", 30, "--", *words)
        return int(said["docked"].split()[0])

    def docked(self, config, *settings):
        """Of 200 rockets in Godot, with a controller that was trained on the config."""
        self.call("train", config, "--out", "run", "--overwrite", *settings)
        self.call("export", "run", "-o", "project/pilot.h5")
        return self.fly("controller=res://pilot.h5")

    def test_a_fitted_task_trains_a_controller_that_docks_in_godot(self):
        self.call("compare", CONFIG, "project/play.csv", *TWIN, status=2)
        fit = self.result("fit", CONFIG, "project/play.csv", *FREE, "-o", "fitted.yaml", *TWIN)
        for name, value in KNOWN.items():
            self.assertAlmostEqual(fit["parameters"][name], value, delta=value / 1000)
        self.assertGreaterEqual(self.docked("fitted.yaml"), 180)
        self.fly("controller=res://pilot.h5", "record=res://flown.csv", "episodes=20")
        self.call("compare", "fitted.yaml", "project/flown.csv", *TWIN)

    def test_a_mistake_gives_one_error_and_loses_no_play(self):
        before = Path("project/play.csv").read_bytes()
        script = ["--script", ROOT / "tests/plugins/record.gd"]
        said, errors = self.godot(self.editor, "--path", "project", *script, errors=3)
        self.assertEqual(said, {"over": "false", "closed": "false"})
        self.assertRegex(errors, "no file is open.*play.csv: this file exists.*add has 2 senses")
        self.assertEqual(Path("project/play.csv").read_bytes(), before)
        self.assertEqual(
            Path("project/freed.csv").read_text(), "episode,tick,seat,a,b\n7,8,1,0.5,-2\n"
        )

    def bench(self):
        print("the task's own guesses:", self.docked(CONFIG))
        truth = self.result("fit", CONFIG, "project/play.csv", *FREE)["parameters"]
        dice, counts = random.Random(1), {"guessed": [], "fitted": []}
        for seed in range(1, 21):
            guesses = [
                f"parameters.{name}={value * 2 ** dice.uniform(-1, 1):.4g}"
                for name, value in truth.items()
            ]
            self.call(
                "fit",
                CONFIG,
                "project/play.csv",
                *FREE,
                *sets(*guesses),
                "-o",
                "fitted.yaml",
                *TWIN,
            )
            counts["guessed"].append(self.docked(CONFIG, *sets(*guesses), "--seed", seed))
            counts["fitted"].append(self.docked("fitted.yaml", "--seed", seed))
        for name, each in counts.items():
            print(f"{name}: mean {statistics.mean(each):.0f} of 200, from {sorted(each)}")


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], "Rocket.bench"] if sys.argv[1:] == ["--bench"] else None)
