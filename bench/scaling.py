#!/usr/bin/env python3
"""Sets ranks of one thread each against one alone, on this machine: docs/reference/scaling.md.

Usage: bench/scaling.py speed [RANKS]      times each case (default 2 ranks); keep the machine idle
       bench/scaling.py messages [RANKS]   counts what an iteration exchanges

The program must have been built with Open MPI.
"""

import statistics
import sys
import tempfile
import time
from typing import Any

from program import ROOT, sets, stampede

MPIRUN = "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1".split()
MPIRUN += "--mca btl self,vader --mca oob_tcp_if_include lo".split()
REPEATS = 3
# A config, its settings, and iterations.
CASES: dict[str, tuple[str, list[str], int]] = {
    "ga": ("runner-ga", [], 100),
    "es": ("runner-ga", ["learner={kind: es, population: 1024}"], 100),
    "qlearn": ("runner-qtable", [], 40),
    "qnet": ("runner-qnet", [], 100),
}


def train(case: str, ranks: int, iterations: int) -> dict[str, Any]:
    """Gives the command's result, and its whole time as `wall`."""
    config, settings, _ = CASES[case]
    launcher = [*MPIRUN, "-n", ranks] if ranks > 1 else []
    flags = ["--threads=1", f"--iterations={iterations}", "--checkpoint-every=1000"]
    with tempfile.TemporaryDirectory() as folder:
        flags += [f"--out={folder}", *sets(*settings)]
        start = time.monotonic()
        result = stampede("train", ROOT / f"configs/{config}.yaml", *flags, launcher=launcher)
        return {**result, "wall": time.monotonic() - start}


def speed(ranks: int) -> None:
    print(f"| learner | 1 rank | {ranks} ranks | ratio | with start-up | not shared |")
    print("|---|---|---|---|---|---|")
    for case, (_, _, iterations) in CASES.items():
        train(case, 1, 1)  # fills the driver's cache
        runs = [[train(case, count, iterations) for count in (1, ranks)] for _ in range(REPEATS)]
        if len({run["digest"] for pair in runs for run in pair}) != 1:
            sys.exit(f"{case}: the digests differ")
        alone, shared, whole_alone, whole_shared = (
            statistics.median(pair[side][key] for pair in runs)
            for key in ("seconds", "wall")
            for side in (0, 1)
        )
        # Amdahl's law, solved for the part that every rank repeats or waits through.
        serial = (ranks * shared - alone) / (ranks - 1) / alone
        print(
            f"| `{case}` | {alone:.1f} s | {shared:.1f} s | {alone / shared:.2f} "
            f"| {whole_alone / whole_shared:.2f} | {serial:.0%} |",
            flush=True,
        )


def messages(ranks: int) -> None:
    """Iterations 21 to 30. Starting and saving are in both runs, and so drop out."""
    print("| learner | exchanges | bytes |\n|---|---|---|")
    for case in CASES:
        short, long = (train(case, ranks, iterations) for iterations in (20, 30))
        count, size = ((long[key] - short[key]) / 10 for key in ("exchanges", "exchanged_bytes"))
        print(f"| `{case}` | {count:.0f} | {size:,.0f} |", flush=True)


if __name__ == "__main__":
    MODES = {"speed": speed, "messages": messages}
    mode, wanted = [*sys.argv[1:], "2"][:2] if len(sys.argv) in (2, 3) else ("", "")
    if mode not in MODES or not wanted.isdecimal() or int(wanted) < 2:
        sys.exit(__doc__)
    MODES[mode](int(wanted))
