"""The command line's contract: its options, its JSON, its exit statuses, and its surroundings."""

import json
import os
import pty
import re
import subprocess
import unittest
from pathlib import Path

from support import (
    DIAL,
    FULL,
    NOT_IN_TIER,
    PACESETTER,
    ROOT,
    RUNNER,
    SANITIZED,
    STAMPEDE,
    TWIN,
    Case,
)


class Commands(Case):
    def test_bad_usage_gets_a_remedy(self):
        cases = [
            (["trian"], "Did you mean 'train'?"),
            (["train"], "needs a CONFIG"),
            (["train", "gone.yaml"], "gone.yaml: no such file"),
            (["train", "."], "this is a folder"),
            (["train", DIAL, "extra"], "one argument too many"),
            (["train", DIAL, "--iteration", 3], "Did you mean '--iterations'?"),
            (["train", DIAL, "--seed"], "needs a value"),
            (["train", DIAL, "--out", "--resume"], "needs a value"),
            (["train", DIAL, "--iterations", 0], "from 1 to"),
            (["train", DIAL, "--lanes", 3], "1, 2, 4, 8 or 16"),
            (["train", DIAL, "--device", 99], "stampede devices"),
            (["train", DIAL, "--backend", "cuda"], "opencl or c"),
            (["train", DIAL, "--resume", "--overwrite"], "Pass one"),
            (["eval", PACESETTER], "--config"),
            (["eval", PACESETTER, "--config", DIAL], "pacesetter.fll:5: the task has no sense"),
            (["eval", "."], "no best.h5"),
            (["inspect", RUNNER], "this is a config"),
            (["inspect", DIAL.with_suffix(".c")], "not a Stampede .h5 file"),
            (["export", PACESETTER], "-o FILE"),
            (["export", PACESETTER, "-o", "a.txt"], "Use .h5"),
            (["bench", "--case", "runer-mlp"], "Did you mean 'runner-mlp'?"),
        ]
        for arguments, words in cases:
            with self.subTest(arguments=arguments):
                err = self.refused(arguments, words)
                self.assertEqual(err.count("\n"), 1)
        self.assertEqual(os.listdir(), [])

    def test_o_and_out_are_the_same(self):
        self.call("train", DIAL, "-o", "run", "--iterations", 1, "--backend", "c")
        self.call("export", "run", "--out", "dial.h5")
        self.assertEqual(self.result("inspect", "dial.h5")["controller"], "mlp")

    def test_json_has_the_promised_keys(self):
        trained = self.result("train", DIAL, "--iterations=3")
        self.assertLessEqual({"iterations", "steps", "seconds", "digest"}, set(trained))
        self.assertEqual(trained["iterations"], 3)
        judged = self.result("eval", PACESETTER, "--config", RUNNER, "--episodes", "1e3")
        keys = {"episodes", "success_rate", "success_ci95", "mean_return", "metrics", "digest"}
        self.assertLessEqual(keys, set(judged))
        low, high = judged["success_ci95"]
        self.assertTrue(low < judged["success_rate"] < high)
        self.assertEqual(judged["episodes"], 1000)
        devices = self.result("devices")
        self.assertEqual(devices["devices"][devices["default"]]["self_test"], "passed")

    def bench(self, *options):
        bench = self.result("bench", *options)
        self.assertTrue(bench["device"])
        for case in bench["cases"]:
            self.assertAlmostEqual(case["ratio"], case["rate"] / case["baseline_rate"], places=5)
            self.assertTrue(case["unit"].endswith("/s"))
        return bench

    @unittest.skipUnless(SANITIZED, NOT_IN_TIER)  # it takes minutes, so CI runs it only once
    def test_bench_compares_each_case_with_its_baseline(self):
        cases = {case["name"]: case for case in self.bench()["cases"]}
        names = ["runner-mlp", "physiology-step", "fuzzy-inference", "mlp-forward", "ga-breeding"]
        self.assertLessEqual(set(names), set(cases))
        self.assertIsNone(cases["ga-breeding"]["multiply_add_share"])

    def test_bench_compares_a_case_with_the_ceiling_and_an_earlier_result(self):
        one = ["--case=wide-network", "--threads=1"]
        earlier = self.bench(*one) if FULL else {"cases": [{"name": "wide-network", "rate": 5e6}]}
        Path("earlier.json").write_text(json.dumps(earlier), encoding="utf-16")
        bench = self.bench(*one, "--compare=earlier.json")
        (wide,) = bench["cases"]
        weights = 6 * 64 + 64 * 64 + 64 * 5
        share = wide["rate"] * weights / bench["ceilings"]["multiply_adds_per_s"]
        self.assertAlmostEqual(wide["multiply_add_share"], share, places=5)
        change = wide["rate"] / earlier["cases"][0]["rate"] - 1
        self.assertAlmostEqual(wide["rate_change"], change, places=5)
        Path("earlier.json").write_text('{"cases":\n[')
        self.refused(["bench", "--compare=earlier.json"], "earlier.json:2")

    def test_a_runs_time_is_split_into_its_parts(self):
        split = self.result("train", DIAL, "--iterations=3")["time_split"]
        parts = ("kernel", "transfer", "breeding", "checkpoint")
        self.assertEqual(set(split), {f"{part}_seconds" for part in parts})
        self.assertGreater(min(split.values()), 0)

    def test_inspect_describes_a_run_and_a_rule_base(self):
        self.call("train", DIAL, "--iterations", 3)
        described = self.call("inspect", "runs/dial")[0]
        for pattern in (
            r"task +dial\.c",
            r"iterations +3",
            "64 x 2",
            "target: -1 to 1",
            "layers 1-1",
        ):
            self.assertRegex(described, pattern)
        self.assertIn("speed_mps is not peak then", self.call("inspect", PACESETTER)[0])

    def test_the_manual_names_every_option(self):
        manual = (ROOT / "docs/reference/commands.md").read_text()
        for command in re.findall(r"^  (\w+)", self.call("--help")[0], re.M):
            for flag in re.findall(r"^  (-\S+)", self.call(command, "--help")[0], re.M):
                self.assertIn(f"`{flag}", manual)

    def test_a_terminal_gets_a_bar(self):
        ours, theirs = pty.openpty()
        subprocess.run(
            [STAMPEDE, "train", DIAL], stderr=theirs, stdout=subprocess.DEVNULL, check=True
        )
        self.assertRegex(os.read(ours, 65536).decode(), r"\r\[#+\] 20/20 .* steps/s +0 s left")
        os.close(ours)
        os.close(theirs)

    def test_no_device_gets_a_remedy(self):
        os.mkdir("vendors")
        bare = {**os.environ, "OCL_ICD_VENDORS": os.path.abspath("vendors")}
        for arguments in (["devices"], ["train", DIAL]):
            self.refused(arguments, "no OpenCL device", "pocl-opencl-icd", status=1, env=bare)
        self.assertFalse(Path("runs").exists())
        self.call("train", DIAL, "--backend", "c", env=bare)

    def test_training_needs_no_c_compiler(self):
        without = {**os.environ, "CC": "no-such-compiler"}
        self.call("train", DIAL, env=without)
        self.refused(
            ["eval", "runs/dial", "--backend", "c"], "no-such-compiler", status=1, env=without
        )

    def test_a_compiler_may_have_arguments_or_a_blank_in_its_path(self):
        Path("my cc").write_text('#!/bin/sh\nexec cc "$@"\n')
        Path("my cc").chmod(0o755)
        train = ["train", DIAL, "--backend", "c", "--overwrite"]
        wanted = self.result(*train)["digest"]
        for compiler in (" env  cc -O1 ", os.path.abspath("my cc")):
            env = {**os.environ, "CC": compiler}
            self.assertEqual(self.result(*train, env=env)["digest"], wanted)

    def test_the_c_backend_compiles_a_source_once_for_each_compiler(self):
        compiler = Path("counting-cc").resolve()
        compiler.write_text('#!/bin/sh\necho "$@" >>calls\nexec cc $MORE "$@"\n')
        compiler.chmod(0o755)
        env = {**os.environ, "CC": str(compiler), "XDG_CACHE_HOME": os.getcwd()}

        def train(*options, **more):
            Path("calls").write_text("")
            options = (*TWIN, "--overwrite", "--set", "check=false", *options)
            run = self.result("train", DIAL, *options, env=env | more)
            return Path("calls").read_text().count("-O3"), run["digest"]

        compiled, digest = train()
        self.assertEqual((compiled, train()), (1, (0, digest)))
        self.assertEqual(train("--set", "max_ticks=3")[0], 1)
        self.assertEqual(train(MORE="-DANOTHER_VERSION"), (1, digest))
        # A full cache drops its oldest.
        kept = Path("stampede/compiled")
        for age in range(1024 - len(os.listdir(kept))):
            (kept / f"old-{age}").touch()
            os.utime(kept / f"old-{age}", (0, 1000 + age))
        self.assertEqual((train("--set", "max_ticks=2")[0], train()), (1, (0, digest)))
        self.assertEqual((len(os.listdir(kept)), (kept / "old-0").exists()), (1024, False))
        # Code is never loaded from a folder that others can reach.
        os.chmod("stampede/compiled", 0o777)
        self.assertEqual(train(), (1, digest))

    def test_a_compilation_clears_only_what_others_left_long_ago(self):
        for name, age_s in (("twin-old", 4000), ("twin-recent", 3000), ("other", 4000)):
            folder = Path("cache/stampede", name)
            folder.mkdir(parents=True)
            (folder / "twin.out").touch()
            os.utime(folder, (folder.stat().st_mtime - age_s,) * 2)
        env = {**os.environ, "XDG_CACHE_HOME": str(Path("cache").resolve())}
        self.call("train", DIAL, "--backend", "c", "--iterations", 1, env=env)
        self.assertEqual(set(os.listdir("cache/stampede")), {"twin-recent", "other", "compiled"})

    def test_a_home_that_cannot_be_written_is_no_obstacle(self):
        Path("file").touch()
        names = ("XDG_CACHE_HOME", "POCL_CACHE_DIR")
        homeless = {name: value for name, value in os.environ.items() if name not in names}
        homeless.update(HOME=os.path.abspath("file/home"), TMPDIR=os.getcwd())
        wanted = self.result("train", DIAL)["digest"]
        self.assertEqual(self.result("train", DIAL, "--overwrite", env=homeless)["digest"], wanted)


if __name__ == "__main__":
    unittest.main()
