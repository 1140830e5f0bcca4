#!/usr/bin/env python3
"""Trains the duel and the hunt in leagues, and judges them against scripts that they never met, as
Markdown tables. See docs/project/results.md."""

import statistics
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))
from program import seeds_and_jobs, sets, side_by_side, stampede  # noqa: E402

SCRIPTS = ("expert", "novice", "rusher", "turtle", "spacer")
# Each learner, the seeds that it skips since it was tuned on some, and its iterations.
DUELS = (("es", 10, [300]), ("ppo", 0, [300, 900]))
HUNT_SKIPS = 20  # likewise
JUDGING = ("--episodes=1000", "--threads=1", *sets("check=false"))


def train(game: str, run: Path, *settings: str) -> str:
    options = ("--threads=1", "--resume", f"--out={run}", *sets(*settings))
    return f"{stampede('train', HERE / game, *options)['seconds']:.0f}"


def success(controller: Path, setting: str, *more: object) -> float:
    return float(stampede("eval", controller, *JUDGING, *sets(setting), *more)["success_rate"])


def duel(learner: str, seed: int, lengths: list[int]) -> list[list[str]]:
    rows = []
    with tempfile.TemporaryDirectory(prefix="stampede-league-") as folder:
        for length in lengths:
            settings = (f"learner={learner}", f"seed={seed}", f"iterations={length}")
            seconds = train("duel.yaml", Path(folder), *settings)
            rates = [success(Path(folder), f"parameters.rival={script}") for script in SCRIPTS]
            shown = [f"{rate:.2f}" for rate in (*rates, statistics.mean(rates))]
            rows.append([learner, str(seed), str(length), *shown, seconds])
    return rows


def hunt(seed: int) -> list[list[str]]:
    with tempfile.TemporaryDirectory(prefix="stampede-league-") as folder:
        seconds = train("hunt.yaml", Path(folder), f"seed={seed}")
        rates = [
            success(
                Path(folder, f"{role}.h5"),
                f"parameters.script_{other}=true",
                f"--config={HERE}/hunt.yaml",
            )
            for role, other in (("hunter", "prey"), ("prey", "hunters"))
        ]
    return [[str(seed), *(f"{rate:.2f}" for rate in rates), seconds]]


def main() -> None:
    seeds, jobs = seeds_and_jobs(__doc__, 5)
    with side_by_side(jobs) as pool:
        tables = {
            ("learner", "seed", "iterations", *SCRIPTS, "mean", "seconds"): [
                pool.submit(duel, learner, skipped + seed, lengths)
                for learner, skipped, lengths in DUELS
                for seed in seeds
            ],
            ("seed", "hunters", "prey", "seconds"): [
                pool.submit(hunt, HUNT_SKIPS + seed) for seed in seeds
            ],
        }
        for heading, runs in tables.items():
            print(f"\n| {' | '.join(heading)} |\n|{'---|' * len(heading)}")
            for row in (row for run in runs for row in run.result()):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
