"""One Ctrl-C ends any command with status 130, however long what it is doing would take. What is
under way here never ends, or would take hours, so no test needs a clock."""

import os
import signal
import unittest
from pathlib import Path

from support import DIAL, RUNNER, SMALL, TWIN, TwinCase, metrics, sets, wait_for

ENDLESS = ["--iterations", 10**7, "--checkpoint-every", 10**7]


class CtrlC(TwinCase):
    def begin(self, *arguments, **options):
        process = self.start(*arguments, start_new_session=True, **options)
        self.addCleanup(self.signal_group, process, signal.SIGKILL)
        return process

    def signal_group(self, process, number):
        try:
            os.killpg(process.pid, number)
        except ProcessLookupError:
            pass

    def interrupt(self, process, as_a_terminal=False):
        if as_a_terminal:
            self.signal_group(process, signal.SIGINT)
        else:
            process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(60), 130)
        self.signal_group(process, signal.SIGKILL)
        return process.stderr.read()

    def begin_compiling(self, *arguments):
        """Starts a command with a compiler that never ends."""
        Path("cc").write_text('#!/bin/sh\ncase "$*" in *-shared*) : > begun; sleep 9999;; esac\n')
        Path("cc").chmod(0o755)
        Path("begun").unlink(missing_ok=True)
        env = {**os.environ, "CC": os.path.abspath("cc"), "XDG_CACHE_HOME": os.getcwd()}
        process = self.begin(*arguments, *TWIN, env=env)
        wait_for(Path("begun").exists)
        return process

    def test_while_compiling(self):
        self.call("train", DIAL, "--iterations", 1, "--out", "run")
        for as_a_terminal in False, True:
            for command in (
                ["train", DIAL, "--out", "run", "--overwrite"],
                ["sweep", DIAL, "--seeds", 2, "--out", "many"],
                ["eval", "run"],
                ["report", "run"],
                ["check", DIAL],
            ):
                with self.subTest(command[0], as_a_terminal=as_a_terminal):
                    self.interrupt(self.begin_compiling(*command), as_a_terminal)
        self.assertEqual(self.result("inspect", "run")["iterations"], 1)

    def test_a_long_compilation_says_that_it_is_one(self):
        process = self.begin_compiling("train", DIAL)
        self.assertIn("compiling", process.stderr.readline())
        self.interrupt(process)

    def test_in_a_kernel_that_never_ends(self):
        task = self.copy_tasks() / "dial.c"
        loop = "while (actions->dial < 9)\n        me->miss += 1;\n    me->miss = "
        task.write_text(task.read_text().replace("me->miss = ", loop))
        process = self.begin("train", task.with_suffix(".yaml"), *sets("check=false"))
        next(line for line in process.stderr if "using" in line)
        self.interrupt(process)

    def test_while_validating(self):
        most = sets("validation.episodes=1048576", "validation.candidates=150")
        process = self.begin("train", RUNNER, *SMALL, *most)
        next(line for line in process.stderr if "using" in line)
        self.assertIn("nothing to save", self.interrupt(process))

    def test_whole_iterations_are_saved_also_before_long_judging(self):
        critic = sets("critic.success_rate=1", "critic.every=6", "critic.episodes=1048576")
        process = self.begin("train", RUNNER, *SMALL, *ENDLESS, *critic, "--out", "run")
        wait_for(lambda: Path("run/best.h5").exists() and len(metrics("run")) >= 5)
        self.interrupt(process)
        self.assertEqual(self.result("inspect", "run")["iterations"], 5)


if __name__ == "__main__":
    unittest.main()
