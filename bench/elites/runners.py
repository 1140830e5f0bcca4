#!/usr/bin/env python3
"""Trains configs/runner-styles.yaml, and judges three of its cells in unseen races. Their speeds
and leads come from recordings, so they do not rest on the metric. See docs/project/results.md."""

import argparse
import csv
import itertools
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from program import ROOT, stampede  # noqa: E402

STYLES = {"front-runner": "@0-0", "even pacer": "@3-2", "late kicker": "@5-3"}
MARKS = (0.25, 0.5, 0.75, 1.0)  # shares of the distance


def splits(recording: Path) -> list[list[dict[str, str]]]:
    """For each race, the learner's last row before each mark."""
    with recording.open() as file:
        lines = (line for line in file if not line.startswith("#"))
        rows = [row for row in csv.DictReader(lines) if row["seat"] == "0"]
    races = []
    for _, ticks in itertools.groupby(rows, lambda row: row["episode"]):
        race = [(float(row["distance_left_m"]), row) for row in ticks]
        ends = [race[0][0] * (1 - mark) for mark in MARKS]
        races.append([[row for left, row in race if left > end][-1] for end in ends])
    return races


def describe(cell: str, recording: Path) -> str:
    judged = stampede("eval", cell, "--episodes=20000")
    stampede("record", cell, "--episodes=500", "-o", recording, "--overwrite")
    marks = list(zip(*splits(recording)))
    speeds = [round(statistics.mean(float(row["speed_mps"]) for row in rows), 1) for rows in marks]
    leads = statistics.mean(float(row["gap_m"]) > 0 for row in marks[MARKS.index(0.5)])
    return (
        f"wins {judged['success_rate']:.3f}, first half {judged['metrics']['first_half']:.3f}, "
        f"kick {judged['metrics']['kick']:.2f}, "
        f"leads at halfway {leads:.2f}, m/s at each quarter {speeds}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(21, 26), help="(21 to 25)")
    for seed in parser.parse_args().seeds:
        with tempfile.TemporaryDirectory(prefix="stampede-styles-") as folder:
            run = f"{folder}/run"
            stampede("train", ROOT / "configs/runner-styles.yaml", f"--out={run}", f"--seed={seed}")
            for style, cell in STYLES.items():
                figures = describe(run + cell, Path(folder, "races.csv"))
                print(f"seed {seed}, {style}: {figures}", flush=True)


if __name__ == "__main__":
    main()
