#!/usr/bin/env python3
"""Trains each task in bench/tasks with each learner's defaults, as a Markdown table.

A cell has the lowest and the highest success over the seeds, in unseen episodes. See
docs/project/results.md.
"""

import json
import statistics
import tempfile
from pathlib import Path

from program import ROOT, seeds_and_jobs, side_by_side, stampede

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
    seeds, jobs = seeds_and_jobs(__doc__, 3)

    print(f"| task | {' | '.join(f'`{name}`' for name in LEARNERS)} |")
    print("|---" * (1 + len(LEARNERS)) + "|")
    with side_by_side(jobs) as pool:
        rows = {
            task.stem: [[pool.submit(train, task, how, seed) for seed in seeds] for how in LEARNERS]
            for task in sorted((ROOT / "bench/tasks").glob("*.c"))
        }
        for name, row in rows.items():
            cells = (cell([run.result() for run in runs]) for runs in row)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
