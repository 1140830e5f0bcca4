"""Task files as users write them, starting from the one in the manual."""

import re
import unittest
from pathlib import Path

from support import ROOT, SANITIZED, Case, TwinCase, sets, tier

MANUAL = re.search(r"```c\n(.*?)```", (ROOT / "docs/guide/tasks.md").read_text(), re.S)[1]
PUSH = "    me->speed_mps += "
BRIEF = ["--iterations", 2, "--overwrite", *sets("learner.population=8", "validation.episodes=8")]


def write_task(*changes):
    source = MANUAL
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    Path("park.c").write_text(source)
    Path("park.yaml").write_text("task: park.c")


class UsersTasks(Case):
    def test_the_manuals_task_learns_with_every_default(self):
        write_task()
        for seed in tier([1], [1, 2, 3]):
            self.call("train", "park.yaml", "--seed", seed, "--overwrite")
            self.assertGreater(self.result("eval", "runs/park")["success_rate"], 0.9)

    def test_a_large_state_gives_the_same_bits_in_lanes(self):
        visit = (
            "    uint8_t *seen = &me->seen[episode->tick % 64][me->offset_m > 0];\n"
            "    me->speed_mps += 0.01f * (float)++*seen;\n"
        )
        write_task(
            ("speed_mps;\n};", "speed_mps;\n uint8_t seen[64][64];\n};"), (PUSH, visit + PUSH)
        )
        ways = (["--lanes", 16, "--launch-ticks", 50], ["--lanes", 1], ["--backend", "c"])
        digests = {self.result("train", "park.yaml", *BRIEF, *way)["digest"] for way in ways}
        self.assertEqual(len(digests), 1)

    @unittest.skipIf(SANITIZED, "the sanitizer reports the fault itself")
    def test_a_crash_is_explained(self):
        fault = "    me->speed_mps += STAMPEDE_PI * table[(episode->tick + 1) * 9999991];\n"
        table = "STAMPEDE_TABLE float table[] = {1, 2, 3};\nSTAMPEDE_MAX_TICKS"
        write_task((PUSH, fault + PUSH), ("STAMPEDE_MAX_TICKS", table))
        unchecked = ["train", "park.yaml", *BRIEF, *sets("check=false")]
        self.refused(unchecked, "bad memory access", "indices", status=1)


class Metrics(TwinCase):
    def test_a_nan_metric_is_named_and_not_averaged_away(self):
        write_task(("miss_m = stampede_abs", "miss_m = stampede_sqrt"))
        self.call("train", "park.yaml", *BRIEF)
        self.assertRegex(self.call("eval", "runs/park")[1], r"'miss_m' was NaN in episode \d")
        self.assertIsNone(self.result("eval", "runs/park")["metrics"]["miss_m"])


if __name__ == "__main__":
    unittest.main()
