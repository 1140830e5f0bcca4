"""Interruptions, readers, damage and mistakes leave a run whole."""

import os
import resource
import signal
import unittest
from pathlib import Path

import h5py
from support import DIAL, PACESETTER, RUNNER, SMALL, TwinCase, metrics, sets, snapshot, wait_for

ENDLESS = ["--iterations", 10000000]


def rows_written(folder):
    path = Path(folder, "metrics.csv")
    return path.read_text().count("\n") - 1 if path.exists() else 0


class NothingLost(TwinCase):
    def assert_resumes_exactly(self, train, total):
        resumed = self.result(*train, "--iterations", total, "--out", "run", "--resume")
        whole = self.result(*train, "--iterations", total, "--out", "whole", "--overwrite")
        self.assertEqual(resumed["digest"], whole["digest"])
        self.assertEqual([int(row["iteration"]) for row in metrics("run")], [*range(1, total + 1)])
        self.assertEqual(snapshot("run")["best.h5"], snapshot("whole")["best.h5"])

    def test_ctrl_c_saves(self):
        train = ["train", RUNNER, *SMALL]
        for number in (signal.SIGINT, signal.SIGTERM):
            target = rows_written("run") + 5
            process = self.start(*train, *ENDLESS, "--out", "run", "--resume")
            wait_for(lambda target=target: rows_written("run") >= target)
            process.send_signal(number)
            _, err = process.communicate()
            self.assertEqual(process.returncode, 130, err)
            self.assertIn("--resume", err)
            saved = self.result("inspect", "run")["iterations"]
            self.assertEqual(saved, rows_written("run"))
        self.assert_resumes_exactly(train, saved + 3)

    def test_a_run_can_be_read_while_it_trains(self):
        process = self.start("train", DIAL, *ENDLESS, "--out", "run", "--checkpoint-every", 1)
        wait_for(Path("run/best.h5").exists)
        with h5py.File("run/checkpoint.h5") as held:
            seen = held["run/iterations"][()]
            for _ in range(10):
                self.assertGreaterEqual(self.result("inspect", "run")["iterations"], seen)
                self.call("export", "run", "-o", "copy.h5")
            wait_for(lambda: rows_written("run") > seen + 3)
            self.assertEqual(len(held["history/steps"]), seen)
        self.assertIsNone(process.poll())

    def test_a_limit_on_file_size_leaves_the_last_checkpoint(self):
        train = ["train", DIAL, *sets("learner.population=200000", "learner.episodes=1")]
        self.call(*train, "--iterations", 2, "--out", "run")
        before = snapshot("run")

        def limit(size):
            return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        resume = [*train, "--iterations", 4, "--out", "run", "--resume"]
        self.refused(resume, "checkpoint.h5", "Make room", status=1, preexec_fn=limit(2_000_000))
        # With this little, the driver's own files may be the first not to fit.
        self.refused(resume, "Make room", status=1, preexec_fn=limit(500_000))
        self.assertEqual(snapshot("run").keys(), before.keys())
        self.assertEqual(snapshot("run")["checkpoint.h5"], before["checkpoint.h5"])
        self.assert_resumes_exactly(train, 4)

    def test_a_damaged_checkpoint_is_refused_and_left_alone(self):
        self.call("train", DIAL, "--out", "run")
        checkpoint = Path("run/checkpoint.h5")
        whole = checkpoint.read_bytes()
        flipped = whole[:-100] + bytes([whole[-100] ^ 1]) + whole[-99:]
        for content, words in (
            (whole[:5000], "cut short"),
            (b"", "cut short"),
            (flipped, "damaged"),
        ):
            checkpoint.write_bytes(content)
            before = snapshot("run")
            self.refused(["train", DIAL, "--out", "run", "--resume"], "checkpoint.h5", words)
            self.assertEqual(snapshot("run"), before)
        checkpoint.unlink()
        self.refused(["train", DIAL, "--out", "run", "--resume"], "replace best.h5")

    def test_a_run_is_replaced_only_when_asked_and_only_by_a_good_one(self):
        tasks = self.copy_tasks()
        train = ["train", tasks / "dial.yaml", "--out", "run"]
        self.call(*train)
        Path("run/notes.txt").write_text("mine")
        before = snapshot("run")
        self.refused(train, "--resume", "--overwrite")
        self.refused([*train, "--overwrite", *sets("learner.popluation=3")], "population")
        self.refused([*train, "--overwrite", *sets("parameters.nan_above=-2")], "NaN")
        source = (tasks / "dial.c").read_text()
        (tasks / "broken.c").write_text(source.replace("me->miss < ", "me->mis < "))
        line = 1 + source[: source.index("me->miss < ")].count("\n")
        broken = [*train, "--overwrite", *sets(f"task={tasks}/broken.c")]
        err = self.refused(broken, f"{tasks}/broken.c:{line}:", "no member 'mis'")
        self.assertTrue(err.startswith("stampede: "), err)
        self.refused(["export", "run", "-o", "run/checkpoint.h5"], "not an exported controller")
        self.refused(["export", PACESETTER, "-o", "run/best.h5"], "not an exported controller")
        rival = sets("opponents=run")
        self.refused([*train, "--overwrite", *rival], "the file that training will replace")
        rare = source.replace("if (actions->dial > ", "if (me->target > 0.45f || actions->dial > ")
        (tasks / "rare.c").write_text(rare)
        unlucky = sets(f"task={tasks}/rare.c", "learner.episodes=1", "validation.episodes=500")
        self.refused([*train, "--overwrite", *unlucky], "NaN in validation episode")
        self.assertEqual(snapshot("run"), before)
        self.call(*train, "--overwrite", "--iterations", 2)
        self.assertEqual(len(metrics("run")), 2)
        self.assertEqual(Path("run/notes.txt").read_text(), "mine")

    def test_a_run_that_a_behaviour_uses_is_not_replaced(self):
        Path("inner.yaml").write_text("do: {dial: 0.5 (0..2) * target}")
        Path("outer.yaml").write_text("states: {a: {use: run}, b: {do: {dial: 0..1}}}")
        train = ["train", DIAL, "--out", "run", "--overwrite"]
        self.call(*train, *sets("controller={kind: behaviour, file: inner.yaml}"))
        before = snapshot("run")
        for setting in ("controller={kind: behaviour, file: outer.yaml}", "opponents=outer.yaml"):
            self.refused([*train, *sets(setting)], "the file that training will replace")
        self.assertEqual(snapshot("run"), before)

    def test_files_that_are_not_a_runs_are_never_replaced(self):
        os.mkdir("mine")
        Path("mine/config.yaml").write_text("task: runner\n")
        self.refused(
            ["train", "mine/config.yaml", "--out", "mine", "--overwrite"], "not part of a run"
        )
        self.assertEqual(snapshot("mine"), {"config.yaml": b"task: runner\n"})
        self.refused(["train", DIAL, "--out", "mine/config.yaml"], "not a folder")
        self.refused(["train", DIAL, "--out", "mine/config.yaml/run"], "cannot write", status=1)


if __name__ == "__main__":
    unittest.main()
