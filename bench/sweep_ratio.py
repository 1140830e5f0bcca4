#!/usr/bin/env python3
"""Times a sweep of 16 small runs against one run with 16 times the population.

Both train configs/runner-ga.yaml, and each time is that of the whole command, the best of three.
Every small run validates as much as the large one, so the sweep plays more steps. Other arguments,
such as --device 1, go to both commands. Keep the machine idle.
"""

import argparse
import tempfile
import time
from pathlib import Path

from program import ROOT, sets, stampede

RUNS = 16
REPEATS = 3


def timed(*arguments: object) -> tuple[float, int]:
    """Gives a command's seconds and steps."""
    # The cache is on a disk, as a run folder would be; /tmp may be in memory.
    cache = Path.home() / ".cache"
    with tempfile.TemporaryDirectory(dir=cache if cache.is_dir() else None) as folder:
        start = time.monotonic()
        result = stampede(*arguments, "--out", folder)
        seconds = time.monotonic() - start
    return seconds, sum(run["steps"] for run in result.get("runs", [result]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--population", type=int, default=1024, help="of a small run (1024)")
    parser.add_argument("--iterations", type=int, default=100, help="of every run (100)")
    parser.add_argument("--at-once", type=int, help="for the sweep")
    options, others = parser.parse_known_args()
    common = [ROOT / "configs/runner-ga.yaml", *others]
    small = ["sweep", *common, *sets(f"learner.population={options.population}"), "--seeds", RUNS]
    large = ["train", *common, *sets(f"learner.population={RUNS * options.population}")]
    if options.at_once:
        small += ["--at-once", options.at_once]

    for command in (small, large):
        timed(*command, "--iterations", 2)  # compiles and tunes
    pairs = [
        [timed(*command, "--iterations", options.iterations) for command in (small, large)]
        for _ in range(REPEATS)
    ]
    (many, many_steps), (one, one_steps) = map(min, zip(*pairs, strict=True))
    print(f"{RUNS} runs of {options.population:,}: {many:.2f} s, {many_steps:,} steps")
    print(f"1 run of {RUNS * options.population:,}: {one:.2f} s, {one_steps:,} steps")
    print(f"ratio: {many / one:.2f} in time, {many_steps / one_steps:.2f} in steps")


if __name__ == "__main__":
    main()
