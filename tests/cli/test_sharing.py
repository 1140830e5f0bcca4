"""A run gives the same bits however many devices and ranks share it, and fails as one."""

import json
import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from corridor import NETWORK, TABLE
from support import (
    DIAL,
    ERRAND,
    GAMBLE,
    QUIZ,
    SANITIZED,
    STAMPEDE,
    Case,
    metrics,
    sets,
    snapshot,
    wait_for,
)

RUNS = {
    "ga": [DIAL, *sets("learner.population=67", "validation.candidates=3")],
    "es": [DIAL, *sets("learner={kind: es, population: 70}", "critic={success_rate: 1, every: 2}")],
    # Its episodes are dealt by individuals until it finds chance, and then by episodes.
    "elites": [
        GAMBLE,
        *sets(
            "parameters={luck: 1, luck_above: 0.5}",
            "controller.start.skill=0",
            "learner.mutation_size=0.2",
        ),
    ],
    "qlearn": [TABLE],
    "qnet": [NETWORK, *sets("learner.copies=5"), "--checkpoint-every", 2],
    "ppo": [ERRAND, *sets("learner.learning_rate=[0.001, 0.01]", "check=false")],
    "league": [QUIZ, *sets("learner.population=20", "league.every=2", "check=false")],
}
TWO_DEVICES = {**os.environ, "POCL_DEVICES": "pthread pthread"}
# On this machine's loopback and shared memory alone.
MPIRUN = "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1".split()
MPIRUN += "--mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1".split()
HAS_MPI = bool(shutil.which("mpirun")) and b"MPI_Init" in Path(STAMPEDE).read_bytes()


def outcome(folder, result):
    rows = [{**row, "seconds": None} for row in metrics(folder)]
    return result["digest"], rows, Path(folder, "best.h5").read_bytes()


def ranks_of(job):
    return list(map(int, Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()))


class Devices(Case):
    def test_two_give_the_same_bits_as_one(self):
        if len(self.result("devices", env=TWO_DEVICES)["devices"]) < 2:
            self.skipTest("it needs two devices, or PoCL")
        for name, run in RUNS.items():
            with self.subTest(name):
                train = ["train", *run, "--iterations", 6, "--out"]
                alone = outcome(name, self.result(*train, name))
                out, said = self.call(
                    *train, "two", "--overwrite", "--device", "0,1", "--json", env=TWO_DEVICES
                )
                self.assertEqual(outcome("two", json.loads(out)), alone)
                self.assertRegex(said, r"(?s)using device 0.*using device 1.*speed: \d+%, \d+%")
        self.assertEqual(
            self.result("eval", "ga", "--device", "1,0", env=TWO_DEVICES), self.result("eval", "ga")
        )

    def test_a_bad_list_is_refused(self):
        train = ["train", DIAL, "--device"]
        self.refused([*train, "0,0"], "listed twice")
        self.refused([*train, "0,"], "not a device's number")
        self.refused([*train, "0,999"], "no such device")
        self.refused([*train, ",".join(map(str, range(17)))], "at most 16")
        self.refused([*train, "0,1", "--backend", "c"], "uses no device")
        self.refused(["bench", "--device", "0,1"], "uses one device")
        self.assertFalse(Path("runs").exists())


@unittest.skipUnless(HAS_MPI, "it needs Open MPI")
class Ranks(Case):
    def launch(self, *groups):
        """Each group is a number of ranks, then their arguments."""
        command = list(MPIRUN)
        for count, *arguments in groups:
            command += [":"] * (len(command) > len(MPIRUN)) + ["-n", count, STAMPEDE, *arguments]
        env = dict(TWO_DEVICES)
        if SANITIZED:  # Open MPI does not free all that it takes
            env["ASAN_OPTIONS"] = env.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
        pipe = subprocess.PIPE
        job = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
            text=True,
            env=env,
        )
        self.addCleanup(job.__exit__, None, None, None)
        self.addCleanup(job.terminate)
        return job

    def together(self, *groups, status=0):
        job = self.launch(*groups)
        out, err = job.communicate(timeout=300)
        self.assertEqual(job.returncode, status, err)
        return out, err

    def fail_as_one(self, *groups, saying, status=2):
        out, err = self.together(*groups, status=status)
        self.assertEqual((out, err.count("stampede: ")), ("", 1), err)
        self.assertIn(saying, err)

    def test_any_number_gives_the_same_bits_and_resumes_with_any_other(self):
        for name, run in RUNS.items():
            with self.subTest(name):
                train = ["train", *run, "--iterations", 6, "--json", "--out"]
                alone = outcome(name, json.loads(self.call(*train, name)[0]))
                train += [f"{name}-shared", "--resume"]
                self.together([2, *train, "--iterations", 3])
                out, said = self.together([2, *train], [1, *train, "--device", "0,1"])
                self.assertEqual(outcome(f"{name}-shared", json.loads(out)), alone)
                self.assertIn("rank 0 of 3, which have 4 devices", said)
                self.assertEqual(said.count("resuming after iteration 3"), 1)
                self.assertNotIn("warning", said)

    def test_a_fault_on_any_rank_gives_one_message(self):
        train = ["train", DIAL]
        self.fail_as_one([3, *train, "--sed", 1], saying="no option '--sed'")
        self.fail_as_one([1, *train], [1, *train, "--sed", 1], saying="rank 1: train has no option")
        self.fail_as_one([3, *train, *sets("learner.populaton=3")], saying="populaton")
        self.fail_as_one([2, *train], [1, *train, "--device", 99], saying="rank 2: --device 99")
        self.fail_as_one([1, *train], [1, *train, "--seed", 2], saying="rank 1 has read other")
        self.fail_as_one([2, *train, *sets("parameters.nan_above=-2")], saying="was NaN")
        self.assertEqual(snapshot("runs/dial"), {})

    def test_a_write_that_fails_on_the_first_rank_stops_them_all(self):
        job = self.launch([2, "train", DIAL, "--out", "run", "--iterations", 1000000])
        wait_for(Path("run/best.h5").exists)
        os.rename("run", "moved")
        _, said = job.communicate(timeout=300)
        self.assertEqual((job.returncode, said.count("stampede: run/")), (1, 1), said)

    def test_processes_that_mpi_does_not_join_are_refused_or_kept_apart(self):
        env = {**os.environ, "SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "2"}
        env.update(OMPI_MCA_ess_singleton_isolated="1", OMPI_MCA_btl="self", OMPI_MCA_pml="ob1")
        env.update(OMPI_MCA_oob_tcp_if_include="lo", ASAN_OPTIONS="detect_leaks=0")
        self.refused(["train", DIAL], "2 processes", "joins 1", status=1, env=env)
        self.assertEqual(self.result("train", DIAL, env={**env, "STAMPEDE_MPI": "0"})["ranks"], 1)

    def test_a_rank_that_is_dealt_no_training_can_stop_the_job(self):
        one = sets("learner.copies=1")
        job = self.launch([2, "train", NETWORK, *one, "--out", "run", "--iterations", 1000000])
        wait_for(Path("run/best.h5").exists)
        os.kill(ranks_of(job)[1], signal.SIGTERM)
        _, said = job.communicate(timeout=100)
        self.assertEqual((job.returncode, said.count("stopped after iteration")), (130, 1), said)

    def test_a_job_that_is_stopped_or_loses_a_rank_resumes_exactly(self):
        train = ["train", *RUNS["qnet"], "--resume", "--json", "--out"]
        done = 0
        for victim, number in ((1, signal.SIGKILL), (1, signal.SIGTERM), (None, signal.SIGINT)):
            job = self.launch([2, *train, "shared", "--iterations", 1000000])
            wait_for(
                lambda n=done: Path("shared/best.h5").exists() and len(metrics("shared")) > n + 4
            )
            ranks = ranks_of(job)
            os.kill(job.pid if victim is None else ranks[victim], number)
            _, said = job.communicate(timeout=300)
            self.assertNotEqual(job.returncode, 0)
            self.assertEqual([rank for rank in ranks if Path(f"/proc/{rank}/exe").exists()], [])
            if number == signal.SIGTERM:
                self.assertEqual(job.returncode, 130)
            if number != signal.SIGKILL:
                self.assertEqual(said.count("stampede: stopped after iteration"), 1, said)
            done = len(metrics("shared"))
        total = ["--iterations", done + 2]
        resumed, whole = (
            json.loads(self.call(*train, out, *total)[0]) for out in ("shared", "whole")
        )
        self.assertEqual(outcome("shared", resumed), outcome("whole", whole))


if __name__ == "__main__":
    unittest.main()
