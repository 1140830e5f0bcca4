"""A task in three dimensions has the same bits everywhere. test_vec3.c checks the arithmetic."""

import unittest

from samples import build_game
from support import ROOT, TWIN, Case, sets, tier

MOTH = ROOT / "tests/tasks/moth.yaml"
DRONE = ROOT / "bench/games/drone.yaml"


class Space(Case):
    def test_lanes_the_twin_and_a_game_agree(self):
        self.call("train", MOTH, "--out", "run", *TWIN)
        judge = ["eval", "run", "--episodes", 300]
        wanted = self.result(*judge, *TWIN)["digest"]
        for lanes in 1, 16:
            self.assertEqual(self.result(*judge, "--lanes", lanes)["digest"], wanted)
        self.call("export", "run", "--world", "-o", "world.h")
        c99, cpp = ["-std=c99", "-pedantic"], ["-x", "c++", "-std=c++17"]
        for language in tier([c99], [c99, cpp]):
            build_game(self, MOTH.with_suffix(".c"), *language)
            self.assertEqual(self.shell("./game", 300, "run/best.h5").strip(), wanted)

    def test_the_drones_script_flies_its_course(self):
        script = sets("parameters.script=true")
        found = self.result("check", DRONE, *script, "--episodes", 20, *TWIN)
        self.assertEqual(found["findings"], [])
        self.assertIn("success 1.00", found["parts"]["episodes"]["outcome"])


if __name__ == "__main__":
    unittest.main()
