#!/usr/bin/env python3
"""Trains `ppo` untuned on the games here and in bench/tasks, as a Markdown table. The critic ends a
run early, which changes nothing before that. See docs/project/results.md."""

import json
import statistics
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))
from program import ROOT, seeds_and_jobs, sets, side_by_side, stampede  # noqa: E402

CONFIGS = {
    "dungeon": "dungeon.yaml",
    "drone in 3-D": "drone.yaml",
    "cue, with `memory: 4`": "cue.yaml",
}
CRITIC = "critic={success_rate: 0.98, every: 8, episodes: 1000, tries: 1000}"


def train(game: Path, seed: int) -> tuple[float, int, float]:
    """Gives the success in unseen episodes, the steps, and the seconds on one thread."""
    with tempfile.TemporaryDirectory(prefix="stampede-solve-") as name:
        config, run = game, Path(name, "run")
        if game.suffix == ".c":
            config = Path(name, "task.yaml")
            config.write_text(json.dumps({"task": str(game), "learner": "ppo"}))
        trained = stampede(
            "train", config, "--threads=1", f"--out={run}", *sets(CRITIC, f"seed={seed}")
        )
        success = stampede("eval", run, "--threads=1")["success_rate"]
        return success, trained["steps"], trained["seconds"]


def spread(values: list[float], digits: int) -> str:
    return f"{statistics.median(values):.{digits}f} ({max(values):.{digits}f})"


def main() -> None:
    seeds, jobs = seeds_and_jobs(__doc__, 5)
    games = {name: HERE / file for name, file in CONFIGS.items()}
    games |= {task.stem: task for task in sorted((ROOT / "bench/tasks").glob("*.c"))}
    print("| task | success of each seed | M steps | seconds |\n|---|---|---|---|")
    with side_by_side(jobs) as pool:
        rows = {name: [pool.submit(train, games[name], seed) for seed in seeds] for name in games}
        for name, runs in rows.items():
            rates, steps, seconds = zip(*(run.result() for run in runs))
            cells = [
                ", ".join(f"{rate:.2f}" for rate in sorted(rates)),
                spread([count / 1e6 for count in steps], 1),
                spread(list(seconds), 0),
            ]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
