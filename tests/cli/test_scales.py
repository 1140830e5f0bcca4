"""A game gets the trainer's very actions, whatever the unit of its senses."""

import unittest
from pathlib import Path

from support import DIAL, ROOT, SANITIZED, STAMPEDE, TwinCase, sets

BUILD = ["cc", "-I.", f"-I{ROOT}", f"-I{ROOT}/include", f'-DTASK="{DIAL.with_suffix(".c")}"']
BUILD += [
    ROOT / "tests/runtime/game.c",
    Path(STAMPEDE).parent / "host/runtime/libstampede_runtime.a",
]
BUILD += ["-lm", "-o", "game", *(["-fsanitize=address,undefined"] if SANITIZED else [])]


class Scales(TwinCase):
    def test_senses_scaled_by_0_07_and_by_1000(self):
        for unit in (0.07, 1000):
            self.call("train", DIAL, *sets(f"parameters.unit={unit}"), "--overwrite")
            judged = self.result("eval", "runs/dial", "--episodes", 1000)
            self.assertGreater(judged["success_rate"], 0.95)
            for name, *more in (("dial.h5",), ("brain.h",), ("world.h", "--world")):
                self.call("export", "runs/dial", "-o", name, *more)
            for flags in ([], ["-DFROM_HEADER", '-DBRAIN_SENSE_NAMES="target"']):
                self.shell(*BUILD, *flags)
                self.assertEqual(self.shell("./game", 1000, "dial.h5").strip(), judged["digest"])


if __name__ == "__main__":
    unittest.main()
