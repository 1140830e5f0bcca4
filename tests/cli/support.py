"""What the command-line tests share. Each test works in a scratch folder of its own.

`./run test` runs a quick tier, with a case of every behaviour. `./run test --full` adds the other
cases, and the long runs.
"""

import csv
import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STAMPEDE = os.environ.get("STAMPEDE", str(ROOT / "build/stampede"))
SANITIZED = os.environ.get("STAMPEDE_SANITIZED") == "1"
FULL = os.environ.get("STAMPEDE_FULL_TESTS") == "1"
TWIN = ["--backend", "c"]
COMPUTING = ("train", "sweep", "eval", "cast", "infer", "report", "record", "compare", "fit")
RUNNER = ROOT / "configs/runner-ga.yaml"
FUZZY = ROOT / "configs/runner-fuzzy.yaml"
PACESETTER = ROOT / "configs/pacesetter.fll"
DIAL = ROOT / "tests/tasks/dial.yaml"
ERRAND = ROOT / "tests/tasks/errand.yaml"
GAMBLE = ROOT / "tests/tasks/gamble.yaml"
HERD = ROOT / "tests/tasks/herd.yaml"
QUIZ = ROOT / "tests/tasks/quiz.yaml"
SCOUT = ROOT / "tests/tasks/scout.yaml"

NOT_IN_TIER = "it is in the full tier"
full_only = unittest.skipUnless(FULL, NOT_IN_TIER)
# For a long test that alone reaches some of the host's code.
full_or_sanitized = unittest.skipUnless(FULL or SANITIZED, NOT_IN_TIER)


def tier(quick, full):
    return full if FULL else quick


def sets(*settings):
    return [word for setting in settings for word in ("--set", setting)]


SMALL = sets("learner.population=150", "learner.episodes=9", "validation.episodes=50")


def stampede(*arguments):
    """Gives a command's JSON, where there is no test case."""
    done = subprocess.run([STAMPEDE, *map(str, arguments), "--json"], capture_output=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def snapshot(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def metrics(folder):
    with open(Path(folder) / "metrics.csv", newline="") as file:
        return list(csv.DictReader(file))


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.005)


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.mkdtemp(prefix="stampede-test-")
        self.addCleanup(shutil.rmtree, folder)
        self.addCleanup(os.chdir, ROOT)
        os.chdir(folder)

    def program(self):
        return [STAMPEDE]

    def start(self, *arguments, **options):
        pipe = subprocess.PIPE
        command = [*self.program(), *map(str, arguments)]
        process = subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def call(self, *arguments, status=0, **options):
        """Gives stdout and stderr, once the exit status is as expected."""
        process = self.start(*arguments, **options)
        out, err = process.communicate()
        self.assertEqual(process.returncode, status, err)
        return out, err

    def shell(self, *command, **options):
        """Runs another program, which must succeed, and gives its stdout."""
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def result(self, *arguments, **options):
        return json.loads(self.call(*arguments, "--json", **options)[0])

    def refused(self, arguments, *words, status=2, **options):
        """The command gives one message, which holds each of the words, and no result."""
        out, err = self.call(*arguments, status=status, **options)
        self.assertEqual(out, "")
        self.assertEqual(err.count("stampede: "), 1, err)
        for word in words:
            self.assertIn(word, err)
        return err

    def has(self, present, what):
        """Gives `present`. If that is false the case goes on, but is reported as skipped."""
        if not present:
            with self.subTest(what):
                self.skipTest(f"it needs {what}")
        return present

    def copy_tasks(self):
        shutil.copytree(ROOT / "tests/tasks", "my tâsks")
        return Path("my tâsks")


class TwinCase(Case):
    """For what is the same on every backend. The full tier uses the device, and the quick one the
    plain-C twin, which compiles several times sooner."""

    def start(self, *arguments, **options):
        chosen = {"--backend", "--lanes", "--device"} & set(arguments)
        if not FULL and not chosen and arguments[0] in COMPUTING:
            arguments = (arguments[0], *TWIN, *arguments[1:])
        return super().start(*arguments, **options)
