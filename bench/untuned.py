#!/usr/bin/env python3
"""Trains each task in bench/tasks with each learner's defaults, as a Markdown table.

A cell has the lowest and the highest success over the seeds, in unseen episodes. See
docs/results.md.
"""

import argparse
import json
import os
import statistics
import tempfile
from pathlib import Path

from program import ROOT, side_by_side, stampede

LEARNERS = ("ga", "es", "cma")


def train(task: Path, learner: str, seed: int) -> tuple[float, float]:
    """Gives the success rate, and the seconds of training on one thread."""
    with tempfile.TemporaryDirectory(prefix="stampede-untuned-") as name:
        config, run = Path(name, "task.yaml"), Path(name, "run")
        config.write_text(json.dumps({"task": str(task), "learner": learner, "seed": seed}))
        trained = stampede("train", config, "--threads=1", f"--out={run}")
        return stampede("eval", run, "--threads=1")["success_rate"], trained["seconds"]


def cell(runs: list[tuple[float, float]]) -> str:
    rates, seconds = zip(*runs)
    return f"{min(rates):.2f} to {max(rates):.2f}, {statistics.median(seconds):.0f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3, help="runs for each cell (3)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="runs at a time")
    options = parser.parse_args()
    if options.seeds < 1 or options.jobs < 1:
        parser.error("give at least 1 seed and 1 job")
    seeds = range(1, options.seeds + 1)

    print(f"| task | {' | '.join(f'`{name}`' for name in LEARNERS)} |")
    print("|---" * (1 + len(LEARNERS)) + "|")
    with side_by_side(options.jobs) as pool:
        rows = {
            task.stem: [[pool.submit(train, task, how, seed) for seed in seeds] for how in LEARNERS]
            for task in sorted((ROOT / "bench/tasks").glob("*.c"))
        }
        for name, row in rows.items():
            cells = (cell([run.result() for run in runs]) for runs in row)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
