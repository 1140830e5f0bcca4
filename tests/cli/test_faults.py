"""When the machine fails, there is one clear message and the run resumes exactly. The full tier
has the long forms: 100 kills, and device errors in every learner."""

import ctypes
import os
import random
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from faulty import FaultyCase
from support import (
    DIAL,
    FULL,
    PACESETTER,
    ROOT,
    STAMPEDE,
    TWIN,
    full_only,
    metrics,
    sets,
    snapshot,
    wait_for,
)

TABLE = ROOT / "tests/tasks/corridor-qtable.yaml"
LEARNERS = {
    "ga": [DIAL],
    "qnet": [ROOT / "tests/tasks/corridor-qnet.yaml"],
    "cma": [DIAL, *sets("learner.kind=cma")],
    "qlearn": [TABLE],
    "es": [DIAL, *sets("learner.kind=es")],
    "gp": [TABLE, *sets("controller=tree", "learner={kind: gp, population: 16}")],
}


def without_root_powers():
    """For preexec_fn. Root then obeys permissions like anyone else."""
    drop_from_bounding_set, override_permissions = 24, 1
    ctypes.CDLL(None).prctl(drop_from_bounding_set, override_permissions, 0, 0, 0)


class Faults(FaultyCase):
    def train_whole(self, train):
        self.whole = self.result(*train, "--out", "whole", "--overwrite")

    def assert_resumes_exactly(self, train):
        resumed = self.result(*train, "--out", "run", "--resume")
        self.assertEqual(resumed["digest"], self.whole["digest"])
        rows = [[row | {"seconds": 0} for row in metrics(run)] for run in ("run", "whole")]
        self.assertEqual(*rows)
        self.assertEqual(len(rows[0]), self.whole["iterations"])
        self.assertEqual(snapshot("run").keys(), snapshot("whole").keys())
        self.assertEqual(snapshot("run")["best.h5"], snapshot("whole")["best.h5"])
        shutil.rmtree("run")

    def kill(self, train, moments):
        """Gives whether the run was still going. One kill in ten counts from the very start."""
        process = self.start(*train, "--out", "run")
        if moments.random() > 0.1:
            wait_for(Path("run").exists)
        time.sleep(moments.uniform(0, self.whole["seconds"]))
        process.kill()
        process.communicate()
        return process.returncode == -signal.SIGKILL

    def test_kills_at_random_moments(self):
        moments = random.Random(1)
        turns = [list(LEARNERS)[turn % len(LEARNERS)] for turn in range(100 if FULL else 4)]
        while_writing = 0
        for learner in dict.fromkeys(turns):
            train = ["train", *LEARNERS[learner], "--iterations", 8, *([] if FULL else TWIN)]
            self.train_whole(train)  # which compiles, and so takes too long to go by
            self.train_whole([*train, "--checkpoint-every", 1])
            for kill in range(turns.count(learner)):
                with self.subTest(learner=learner, kill=kill):
                    while not self.kill([*train, "--checkpoint-every", 1 + kill % 3], moments):
                        shutil.rmtree("run")
                    while_writing += any(Path().glob("run/.*.partial"))
                    self.assert_resumes_exactly(train)
        print(f"{len(turns)} kills, {while_writing} of them while a file was being written")

    def test_a_kill_between_any_two_files_of_an_overwrite(self):
        train = ["train", DIAL, "--iterations", 2, *TWIN]
        self.train_whole(train)
        older = self.result(*train, "--seed", 2, "--out", "older")
        for renames in range(6):
            shutil.copytree("older", "run")
            killer = self.failing(KILL=1, AFTER=renames)
            self.call(*train, "--out", "run", "--overwrite", status=-signal.SIGKILL, env=killer)
            if renames > 0:
                self.assert_resumes_exactly(train)
                continue
            again = self.result("train", "run/config.yaml", "--resume", *TWIN)
            self.assertEqual(again["digest"], older["digest"])
            self.assertEqual(snapshot("run"), snapshot("older"))
            shutil.rmtree("run")

    def test_a_full_disk_at_each_file_of_a_run(self):
        train = ["train", DIAL, "--iterations", 4, "--checkpoint-every", 1, *TWIN]
        self.train_whole(train)
        # An .h5 file takes two writes.
        for name, writes, saved in (
            ("config.yaml", 0, 1),
            ("metrics.csv", 0, 1),
            ("metrics.csv", 2, 2),
            ("checkpoint.h5", 5, 2),
            ("best.h5", 5, 3),
        ):
            with self.subTest(name=name, writes=writes):
                full = self.failing(FULL_FILE=name, AFTER=writes)
                words = f"run/{name}: cannot write it (No space left on device). Make room"
                self.refused([*train, "--out", "run"], words, "--resume", status=1, env=full)
                self.assertEqual(self.result("inspect", "run")["iterations"], saved)
                self.assertLessEqual(snapshot("run").keys(), snapshot("whole").keys())
                self.assertTrue(snapshot("run").get("metrics.csv", b"\n").endswith(b"\n"))
                self.assert_resumes_exactly(train)

        before = snapshot("whole")
        overwrite = [*train, "--out", "whole", "--overwrite", "--seed", 2]
        self.refused(overwrite, "Make room", status=1, env=self.failing(FULL_FILE="whole/"))
        self.assertEqual(snapshot("whole"), before)

    def test_a_full_disk_at_the_experience_file_is_mended_by_a_resume(self):
        train = ["train", DIAL, "--iterations", 2, *TWIN, *sets("learner.experience=kept.h5")]
        self.train_whole([*train, *sets("learner.experience=whole.h5")])
        full = self.failing(FULL_FILE="kept.h5")
        self.refused([*train, "--out", "run"], "kept.h5: cannot", "--resume", status=1, env=full)
        self.assert_resumes_exactly(train)
        self.assertEqual(Path("kept.h5").read_bytes(), Path("whole.h5").read_bytes())

    def test_a_full_cache_is_not_blamed_on_the_task(self):
        private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
        mount = "mkdir -p small && mount -t tmpfs -o size=8k none small"
        if subprocess.run([*private, mount], capture_output=True).returncode != 0:
            self.skipTest("a process may not mount a small disk of its own here")
        train = [f'{mount} && exec "$@"', "sh", STAMPEDE, "train", DIAL]
        env = {name: value for name, value in os.environ.items() if name != "POCL_CACHE_DIR"}
        env["XDG_CACHE_HOME"] = os.path.abspath("small")
        done = subprocess.run([*private, *train], capture_output=True, text=True, env=env)
        self.assertEqual(done.returncode, 1)
        self.assertIn("Make room", done.stderr)

    def test_a_full_disk_keeps_an_earlier_export(self):
        self.call("train", DIAL, "--iterations", 1, "--out", "run", *TWIN)
        Path("states.yaml").write_text("do: {dial: target}")
        Path("guard.tree").write_text(Path(ROOT, "configs/door.tree").read_text())
        os.mkdir("kept")
        for command, name in (
            (["export", "run"], "dial.h5"),
            (["export", "run"], "dial.h"),
            (["export", "run", "--world"], "world.h"),
            (["export", "run"], "dial.onnx"),
            (["export", PACESETTER], "pace.fll"),
            (["export", ROOT / "tests/behaviours/moods.fll"], "moods.fcl"),
            (["export", "states.yaml"], "states.yaml"),
            (["export", "guard.tree"], "guard.tree"),
            (["export", "guard.tree"], "guard.dot"),
            (["mine", "guard.tree"], "guard.paths"),
            (["report", "run", "--episodes", 4, *TWIN], "report.html"),
        ):
            with self.subTest(name=name):
                write = [*command, "-o", f"kept/{name}"]
                self.call(*write)
                before = snapshot("kept")
                full = self.failing(FULL_FILE="kept/")
                self.refused(write, f"kept/{name}: cannot write", "Make room", status=1, env=full)
                self.assertEqual(snapshot("kept"), before)

    def test_a_full_stdout_is_an_error_that_loses_no_training(self):
        train = ["train", DIAL, "--iterations", 2, "--out", "run", *TWIN]
        for command in (train, ["inspect", "run", "--json"], ["help", "config"]):
            with open("/dev/full", "w") as full:
                arguments = [STAMPEDE, *map(str, command)]
                done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
            self.assertEqual(done.returncode, 1)
            self.assertIn("stampede: cannot write the result to stdout", done.stderr)
        self.assertEqual(self.result("inspect", "run")["iterations"], 2)

    def test_a_folder_that_cannot_be_written_can_still_be_read(self):
        self.call("train", DIAL, "--iterations", 1, "--out", "run", *TWIN)
        before = snapshot("run")
        os.chmod("run", 0o555)
        self.addCleanup(os.chmod, os.path.abspath("run"), 0o755)
        for command, words in (
            (["train", DIAL, "--out", "run", "--resume", *TWIN], "run: cannot write in this"),
            (["train", DIAL, "--out", "run", "--overwrite", *TWIN], "run: cannot write in this"),
            (["train", DIAL, "--out", "run/inner", *TWIN], "run/inner: cannot write"),
            (["export", "run", "-o", "run/dial.h5"], "run/dial.h5: cannot write"),
        ):
            self.refused(
                command, words, "Permission denied", status=1, preexec_fn=without_root_powers
            )
        self.call("eval", "run", *TWIN, preexec_fn=without_root_powers)
        self.assertEqual(snapshot("run"), before)

    @full_only  # it compiles with an empty cache
    def test_a_read_only_home_is_no_obstacle(self):
        os.mkdir("home", 0o555)
        names = ("XDG_CACHE_HOME", "POCL_CACHE_DIR")
        env = {name: value for name, value in os.environ.items() if name not in names}
        env.update(HOME=os.path.abspath("home"), TMPDIR=os.getcwd())
        self.train_whole(["train", DIAL])
        for backend in ("opencl", "c"):
            train = ["train", DIAL, "--overwrite", "--backend", backend]
            trained = self.result(*train, env=env, preexec_fn=without_root_powers)
            self.assertEqual(trained["digest"], self.whole["digest"])
        self.assertEqual(os.listdir("home"), [])

    def test_of_two_trainers_that_start_together_one_trains(self):
        endless = ["train", DIAL, "--out", "run", "--iterations", 10**7, *TWIN]
        rivals = [self.start(*endless, "--resume") for _ in range(2)]
        wait_for(lambda: any(rival.poll() is not None for rival in rivals))
        loser, winner = sorted(rivals, key=lambda rival: rival.poll() is None)
        self.assertIn("run: another trainer is using this folder", loser.communicate()[1])
        self.assertEqual(loser.returncode, 2)
        wait_for(Path("run/best.h5").exists)
        for start in ([], ["--overwrite"]):
            self.refused([*endless, *start], "another trainer")
        winner.terminate()
        winner.communicate()
        self.assertEqual(winner.returncode, 130)
        train = ["train", DIAL, "--iterations", len(metrics("run")) + 1, *TWIN]
        self.train_whole(train)
        self.assert_resumes_exactly(train)

    def test_a_device_error_in_mid_run(self):
        """The error comes ever later, until the run ends before it."""
        for learner in LEARNERS if FULL else ["ga"]:
            train = ["train", *LEARNERS[learner], "--iterations", 4, "--checkpoint-every", 3]
            self.train_whole(train)
            resumed = 0
            for turn in range(1000):
                calls = turn * (5 if FULL else 7)
                broken = self.failing(DEVICE_ERROR=1 + turn % 3 // 2, AFTER=calls)
                process = self.start(*train, "--out", "run", env=broken)
                out, err = process.communicate()
                if process.returncode == 0:
                    break
                with self.subTest(learner=learner, calls=calls):
                    self.assertEqual((process.returncode, out), (1, ""), err)
                    self.assertEqual(err.count("stampede: "), 1, err)
                    self.assertIn("OpenCL error -5", err)
                    self.assertEqual("--resume" in err, Path("run/checkpoint.h5").exists(), err)
                    if "--resume" in err:
                        resumed += 1
                        self.assert_resumes_exactly(train)
                shutil.rmtree("run", ignore_errors=True)
            self.assertIn(self.whole["digest"], out)
            self.assertGreater(resumed, 1)
            shutil.rmtree("run")


if __name__ == "__main__":
    unittest.main()
