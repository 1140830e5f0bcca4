"""Tasks in everyday C, each with a config of one line: they compile, vectorise and learn."""

import os
import shutil
import unittest
from pathlib import Path
from unittest import mock

import programs
from samples import build_game
from support import ROOT, TWIN, Case, sets, tier

TASKS = ROOT / "tests/tasks"
HAS_CLANG = any(shutil.which(f"clang-{version}") for version in range(11, 31))


class OrdinaryC(Case):
    def check(self, name, *options):
        report = self.result("check", TASKS / f"{name}.yaml", *options)
        if self.has(HAS_CLANG, "clang"):
            self.assertIn("loops vectorise", report["parts"]["vectors"]["outcome"])
        return report

    def test_the_rewritten_forms_play_as_the_originals_do_in_c(self):
        self.assertIn("the same bits", self.check("idioms")["parts"]["device"]["outcome"])

    def test_plain_c_keeps_the_rounding_of_a_double_to_a_float(self):
        Path("split.yaml").write_text(f'task: "{TASKS}/split.c"\n')
        Path("push.yaml").write_text("do: {push: 1}\n")
        got = self.result("eval", "push.yaml", "--config", "split.yaml", "--episodes", 2, *TWIN)
        self.assertAlmostEqual(got["mean_return"], 19e8 * (0.1 - 0.10000000149011612), 4)

    def test_three_games_pass_the_check(self):
        for name in tier(["lander"], ["lander", "platformer", "football"]):
            self.assertEqual(self.check(name, "--backend", "c")["findings"], [], name)

    @unittest.skipUnless(HAS_CLANG, "it needs clang")
    def test_loops_that_would_take_minutes_to_unroll_stay_loops(self):
        source = (TASKS / "idioms.c").read_text()
        anchor = "    float counts[3] = {1, 2, 3};\n"
        loops = (
            "for (int i = 0; i < (1 << 14); i++) counts[0] = stampede_sin(counts[0]);",
            "float all[8][8] = {{0}};"
            "for (int i = 0; i < 600; i++) all[(i + slot) % 8][slot] = all[i * slot % 8][1] + 1;"
            "counts[0] = all[1][1];",
        )
        self.assertIn(anchor, source)
        for loop in loops:
            Path("long.c").write_text(source.replace(anchor, anchor + loop + "\n"))
            Path("long.yaml").write_text("task: long.c")
            report = self.result("check", "long.yaml", "--backend", "c", "--episodes", 1)
            self.assertIn("stays scalar", report["parts"]["vectors"]["outcome"])

    def test_the_rewritten_forms_take_no_float_where_c_takes_none(self):
        source = (TASKS / "idioms.c").read_text()
        anchor = "    float counts[3] = {1, 2, 3};\n"
        Path("slip.yaml").write_text("task: slip.c")
        for slip in ("switch (counts[0]) { case 1: counts[1] = 0; }", "counts[counts[0]] += 1;"):
            Path("slip.c").write_text(source.replace(anchor, anchor + slip + "\n"))
            self.refused(["train", "slip.yaml", "--lanes", 8], "slip.c:", "integer")
            out, _ = self.call("check", "slip.yaml", "--backend", "c", status=2)
            self.assertIn("Cast it to int", out)

    def test_one_learns_with_every_default(self):
        self.call("train", TASKS / "platformer.yaml", "--iterations", 10)
        self.assertGreater(self.result("eval", "runs/platformer")["success_rate"], 0.95)
        # With the trained controller, a check plays the very episodes of eval.
        played = self.check("platformer", "--backend", "c", "--controller", "runs/platformer")
        judged = self.result("eval", "runs/platformer", "--episodes", played["episodes"])
        self.assertEqual(played["steps"], judged["steps"])
        said = played["parts"]["episodes"]["outcome"]
        self.assertIn(f"success {judged['success_rate']:.2f}, returns from", said)

    def test_generated_programs_agree_with_a_game(self):
        self.assertEqual(programs.disagreements(range(tier(15, 125)), Path.cwd()), [])

    def test_they_agree_on_a_device_that_has_no_doubles(self):
        with mock.patch.dict(os.environ, POCL_EXTRA_BUILD_FLAGS="-DSTAMPEDE_SOFT_DOUBLES"):
            found = programs.disagreements(range(tier(15, 125)), Path.cwd(), (["--lanes", "1"],))
        self.assertEqual(found, [])

    def test_two_games_movement_code_plays_the_same_in_the_game(self):
        few = sets("learner={population: 16, episodes: 2}", "validation.episodes=8")
        for name in ("kart", "climber"):
            self.call(
                "train", TASKS / f"{name}.yaml", *few, *TWIN, "--iterations", 3, "--out", name
            )
            self.call("export", name, "--world", "-o", "world.h")
            build_game(self, TASKS / f"{name}.c")
            wanted = self.shell("./game", 20, f"{name}/best.h5").strip()
            for way in tier([["--lanes", 16]], programs.WAYS):
                self.assertEqual(
                    self.result("eval", name, "--episodes", 20, *way)["digest"], wanted
                )

    def test_only_the_tasks_own_calls_change_in_a_game(self):
        Path("task.c").write_text(
            "#include <stampede/task.h>\n#include <math.h>\n"
            "static float in_task(float x) { return sinf(x); }\n"
        )
        Path("later.h").write_text("static float later(float x) { return sinf(x); }\n")
        # Stampede's sine is NaN this far out.
        Path("game.c").write_text(
            '#include "task.c"\nstatic float own(float x) { return sinf(x); }\n'
            '#include <stampede/task_end.h>\n#include "later.h"\n'
            "int main(void) { return !isnan(in_task(1e9f)) || isnan(own(1e9f) + later(1e9f)); }\n"
        )
        for compiler in (["cc", "-std=c99"], ["c++", "-x", "c++"]):
            self.shell(*compiler, f"-I{ROOT}", f"-I{ROOT}/include", "game.c", "-lm")
            self.shell("./a.out")


if __name__ == "__main__":
    unittest.main()
