#!/usr/bin/env python3
"""The duel's steps a second against a pool of 64, beside those against one fixed opponent of the
same size. Run it with nothing else running. See docs/project/performance.md."""

import csv
import statistics
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))
from program import sets, stampede  # noqa: E402

# Entries come this often, so that the pool is full after FILLING iterations.
EVERY, FILLING, TIMED = 3, 66, 30
SAME = {"es": [], "ppo": ["learner.discount=0.99", "controller.temperature=1"]}


def rate(run: Path, iterations: int, *options: str) -> float:
    """The median of the last iterations, leaving out those with a round robin."""
    stampede("train", HERE / "duel.yaml", f"--out={run}", f"--iterations={iterations}", *options)
    with (run / "metrics.csv").open() as file:
        rows = list(csv.DictReader(file))[-TIMED:]
    return statistics.median(
        (float(new["steps"]) - float(old["steps"]))
        / (float(new["seconds"]) - float(old["seconds"]))
        for old, new in zip(rows, rows[1:])
        if not new["validation_return"]
    )


def main() -> None:
    for learner, same in SAME.items():
        with tempfile.TemporaryDirectory(prefix="stampede-league-") as folder:
            pooled, fixed = Path(folder, "pooled"), Path(folder, "fixed")
            both = sets(f"learner={learner}", "check=false", *same)
            ours = rate(pooled, FILLING + TIMED, *both, *sets(f"league.every={EVERY}"))
            alone = sets("league=false", f"opponents={pooled}", "validation.share=0.001")
            theirs = rate(fixed, TIMED, *both, *alone, f"--from={pooled}")
        print(f"{learner}: {ours:.3g} against {theirs:.3g} steps/s, or {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
