#!/usr/bin/env python3
"""Repeats the three sweeps of Gerdelan's paper on configs/steering-paper.yaml, as Markdown tables.

Each sweep varies one of the mutation rate r, the mutation range m and the population n. Every run
evaluates 180 individuals, which is the paper's 45 generations of 4. See docs/project/results.md.
"""

import argparse
import csv
import os
import statistics
import tempfile
from pathlib import Path

from program import ROOT, sets, side_by_side, stampede

CONFIG = ROOT / "configs/steering-paper.yaml"
INDIVIDUALS = 180
STAGES = (60, 120, 180)
PAPER = {"r": 0.2, "m": 3, "n": 4}
Result = tuple[float, ...]
SWEEPS: dict[str, tuple[float, ...]] = {
    "r": (0, 0.1, 0.2, 0.4, 0.6, 0.8),
    "m": (1, 2, 3, 4, 5, 6),
    "n": (4, 6, 12, 20, 30),
}


def run(seed: int, r: float, m: float, n: float) -> Result:
    """Gives paper_fitness at each stage and over all children, then the last success rate."""
    keys = {"mutation_rate": r, "mutation_levels": m, "population": n}
    with tempfile.TemporaryDirectory(prefix="stampede-sweep-") as folder:
        # Nothing that varies here is part of the kernel, so the driver compiles it once.
        flags = [f"--out={folder}", f"--seed={seed}", f"--iterations={INDIVIDUALS // n}"]
        flags += sets(*(f"learner.{key}={value}" for key, value in keys.items()))
        stampede("train", CONFIG, "--threads=1", *flags)
        with open(Path(folder) / "metrics.csv", newline="") as file:
            rows = list(csv.DictReader(file))
    stages = [1 - float(rows[int(stage // n) - 1]["validation_return"]) for stage in STAGES]
    children = 1 - statistics.mean(float(row["mean_return"]) for row in rows)
    return (*stages, children, float(rows[-1]["validation_success_rate"]))


def table_row(label: str, results: list[Result]) -> str:
    *early, last, children, success = zip(*results)
    error = statistics.stdev(last) / len(last) ** 0.5
    cells = [f"{statistics.mean(stage):.3f}" for stage in early]
    cells += [f"{statistics.mean(last):.3f} ± {error:.3f}", f"{statistics.mean(children):.3f}"]
    return f"| {label} | {' | '.join(cells)} | {statistics.mean(success):.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20, help="runs for each setting (20)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="runs at a time")
    parser.add_argument("--sweep", choices=SWEEPS, help="only this one")
    options = parser.parse_args()
    if options.seeds < 2 or options.jobs < 1:
        parser.error("give at least 2 seeds and 1 job")

    stages = " | ".join(f"after {stage}" for stage in STAGES)
    print(f"| setting | {stages} | all children | success |\n{'|---' * (len(STAGES) + 3)}|")
    known: dict[tuple[float, ...], list[Result]] = {}
    with side_by_side(options.jobs) as pool:
        for name in [options.sweep] if options.sweep else SWEEPS:
            for value in SWEEPS[name]:
                setting = tuple({**PAPER, name: value}.values())
                if setting not in known:
                    seeds = range(1, options.seeds + 1)
                    runs = [pool.submit(run, seed, *setting) for seed in seeds]
                    known[setting] = [each.result() for each in runs]
                label = f"r = {value:.0%}" if name == "r" else f"{name} = {value}"
                print(table_row(label, known[setting]), flush=True)


if __name__ == "__main__":
    main()
