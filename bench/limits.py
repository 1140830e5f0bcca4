#!/usr/bin/env python3
"""Runs the program on oversized input, and prints its CPU time and peak memory: docs/limits.md.

Usage: bench/limits.py refusals [WORD]   past each limit, under a 1 GB cap; fails unless refused
       bench/limits.py growth [WORD]     at a usual size and at ten times that

WORD picks the cases that have it in their name. It runs build/stampede, or $STAMPEDE.
"""

import multiprocessing
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
CONFIGS = ROOT / "configs"
STAMPEDE = os.environ.get("STAMPEDE", str(ROOT / "build/stampede"))
CAP_BYTES = 10**9
REPEATS = 3


class Case(NamedTuple):
    name: str
    size: int
    command: str  # run among the files, with `{n}` for the size and `{configs}` for configs/
    files: Callable[[int], dict[str, str]] = lambda n: {}  # from the size: names and contents
    words: str = ""  # that a refusal must hold


class Usage(NamedTuple):
    status: int
    cpu_s: float
    peak_mb: float
    said: str


def lines(pattern: str, count: int) -> str:
    """Repeats a line, with `{i}` for its number and `{j}` for the next one's."""
    return "".join(pattern.format(i=i, j=i + 1) + "\n" for i in range(count))


def config(text: str) -> dict[str, str]:
    return {"c.yaml": "task: runner\n" + text}


TRAIN = "train c.yaml --out run --overwrite"

REFUSALS = [
    Case("config size", 1 << 20, TRAIN, lambda n: config("#" * n), "1 MiB"),
    Case("config nesting", 10**5, TRAIN, lambda n: config("a: " + "{a: " * n), "nest"),
]

GROWTH = [
    Case(
        "population",
        1024,
        "train {configs}/runner-ga.yaml --out run --overwrite --iterations 10"
        " --set learner.population={n}",
    ),
]


def write_files(case: Case, size: int, folder: Path) -> None:
    for name, content in case.files(size).items():
        (folder / name).write_text(content)


def run(command: str, folder: Path, capped: bool) -> Usage:
    def restrict() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20) if capped else (300, 300))
        if capped:
            resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))

    with open(folder / "said", "w+", errors="replace") as said:
        child = subprocess.Popen(
            [STAMPEDE, *shlex.split(command)],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=said,
            preexec_fn=restrict,
        )
        _, status, used = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        said.seek(0)
        cpu_s = used.ru_utime + used.ru_stime
        return Usage(child.returncode, cpu_s, used.ru_maxrss * 1024 / 1e6, said.read().strip())


def measure(case: Case, size: int, capped: bool) -> Usage:
    """Gives the quickest run, which leaves out the compilation of kernels."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child inherits its parent's peak, so another process makes the large texts.
        writer = multiprocessing.get_context("fork").Process(
            target=write_files, args=(case, size, folder)
        )
        writer.start()
        writer.join()
        command = case.command.replace("{n}", str(size))
        command = command.replace("{configs}", shlex.quote(str(CONFIGS)))
        return min(run(command, folder, capped) for _ in range(1 if capped else REPEATS))


def refusals(word: str) -> bool:
    print("| case | CPU s | peak MB | message |\n|---|---|---|---|")
    sound = True
    for case in (case for case in REFUSALS if word in case.name):
        used = measure(case, case.size, capped=True)
        refused = used.status == 2 and case.words in used.said
        sound &= refused
        verdict = "" if refused else f"NOT REFUSED AS EXPECTED (status {used.status}): "
        print(f"| {case.name} | {used.cpu_s:.2f} | {used.peak_mb:.0f} | {verdict}{used.said} |")
    return sound


def growth(word: str) -> bool:
    print("| case | usual size | CPU s | at ten times | peak MB | at ten times |")
    print("|---|---|---|---|---|---|")
    for case in (case for case in GROWTH if word in case.name):
        usual, large = (measure(case, times * case.size, capped=False) for times in (1, 10))
        if usual.status != 0 or large.status != 0:
            print(f"{case.name} failed: {usual.said if usual.status != 0 else large.said}")
            return False
        print(
            f"| {case.name} | {case.size:,} | {usual.cpu_s:.2f} | {large.cpu_s / usual.cpu_s:.1f}x"
            f" | {usual.peak_mb:.0f} | {large.peak_mb / usual.peak_mb:.1f}x |",
            flush=True,
        )
    return True


if __name__ == "__main__":
    modes = {"refusals": refusals, "growth": growth}
    if len(sys.argv) not in (2, 3) or sys.argv[1] not in modes:
        sys.exit(__doc__)
    sys.exit(0 if modes[sys.argv[1]]("".join(sys.argv[2:])) else 1)
