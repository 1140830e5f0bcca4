#!/usr/bin/env python3
"""Repeats Lach's experiment on configs/door-paper.yaml, and prints its results beside the paper's.

Ten plain runs give the guiding paths. Twenty other seeds are then run without them and with them.
Runs are kept, so the same command goes on where it was stopped. See docs/project/results.md.
"""

import argparse
import json
import os
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from program import ROOT, sets, side_by_side, stampede

CONFIG = ROOT / "configs/door-paper.yaml"
FIRST_SOURCE_SEED = 1001
# The paper advises pruning evolved trees by equation 3.2 or 3.3, and gives no thresholds.
PRUNING = sets("min_first=0.005", "min_next=0.05", "min_next_formula=first")


@dataclass
class Run:
    folder: Path
    generations: int
    hits: float  # the largest share of its cases that one tree solved
    unseen: float  # the champion's share of 1,000 other starts


def run(folder: Path, seed: int, settings: list[str]) -> Run:
    # Resuming a finished run only reports it, and one that was made with other settings is refused.
    flags = [*sets(*settings), f"--out={folder}", f"--seed={seed}", "--resume", "--threads=1"]
    generations = stampede("train", CONFIG, *flags)["iterations"]
    trees = stampede("mine", folder, "--set=choose=most_successful")["trees"]
    hits = max((tree["success_rate"] for tree in trees if tree["name"] == "main"), default=0.0)
    unseen = stampede("eval", folder, "--episodes=1000", "--threads=1")["success_rate"]
    print(f"{folder}: {hits:.0%} after {generations} generations", file=sys.stderr, flush=True)
    return Run(folder, generations, round(hits, 6), unseen)


def first_solutions(runs: list[Run]) -> str:
    found = [each.generations for each in runs if each.hits == 1]
    return f"{min(found)}, {statistics.mean(found):.0f}" if found else "none"


# A title, the paper's figures without and with Guide-Paths, and ours.
ROWS: list[tuple[str, str, str, Callable[[list[Run]], object]]] = [
    ("solve all cases", "6", "12", lambda runs: sum(each.hits == 1 for each in runs)),
    ("solve 90% or more", "7", "18", lambda runs: sum(each.hits >= 0.9 for each in runs)),
    ("worst run", "30%", "70%", lambda runs: f"{min(each.hits for each in runs):.0%}"),
    (
        "generation of the first full solution: earliest, mean",
        "183, 970",
        "74, 448",
        first_solutions,
    ),
    (
        "champion's success from unseen starts: mean",
        "",
        "",
        lambda runs: f"{statistics.mean(each.unseen for each in runs):.0%}",
    ),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20, help="of each kind (20)")
    parser.add_argument("--sources", type=int, default=10, help="runs that are mined (10)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="runs at a time")
    parser.add_argument("--out", type=Path, default=Path("runs/guide-paths"), help="their folder")
    parser.add_argument("--set", action="append", default=[], help="a config key for all runs")
    options = parser.parse_args()
    if not 1 <= options.runs < FIRST_SOURCE_SEED or min(options.sources, options.jobs) < 1:
        parser.error(f"give 1 to {FIRST_SOURCE_SEED - 1} runs, and at least 1 source and 1 job")

    def run_all(name: str, first_seed: int, count: int, *settings: str) -> list[Run]:
        def run_one(seed: int) -> Run:
            return run(options.out / f"{name}-{seed}", seed, [*options.set, *settings])

        with side_by_side(options.jobs) as pool:
            return list(pool.map(run_one, range(first_seed, first_seed + count)))

    sources = run_all("source", FIRST_SOURCE_SEED, options.sources)
    paths = options.out / "door.paths"
    stampede("mine", *(each.folder for each in sources), *PRUNING, "-o", paths)
    plain = run_all("plain", 1, options.runs)
    guided = run_all("guided", 1, options.runs, f"learner.guide_paths={json.dumps(str(paths))}")

    print(f"| of {options.runs} runs | plain | Guide-Paths | paper, plain | paper, Guide-Paths |")
    print("|---" * 5 + "|")
    for title, paper_plain, paper_guided, ours in ROWS:
        print(f"| {title} | {ours(plain)} | {ours(guided)} | {paper_plain} | {paper_guided} |")


if __name__ == "__main__":
    main()
