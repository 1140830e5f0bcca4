#!/usr/bin/env python3
"""Trains configs/athlete.yaml, and sets its athletes against the records: docs/project/results.md.

Usage: bench/studies/records.py [SEED...]    (default 1 to 10)
"""

import sys
import tempfile
from collections.abc import Collection, Iterable
from typing import Any

from program import ROOT, sets, stampede

# Men's outdoor world records at the end of 2023, in metres and seconds. The config's own file has
# the first five, and nothing here reaches the fit.
FITTED: dict[float, float] = {100: 9.58, 400: 43.03, 1500: 206.0, 5000: 755.36, 42195: 7235}
UNSEEN: dict[float, float] = {
    200: 19.19,
    800: 100.91,
    1000: 131.96,
    1609.344: 223.13,
    3000: 440.7,
    10000: 1571,
    21097.5: 3451,
}
# At each 10 m of the 100 m record (Berlin, 2009), as timed by Graubner and Nixdorf.
SPLITS = [1.88, 2.88, 3.78, 4.64, 5.47, 6.29, 7.10, 7.92, 8.74, 9.58]


def race(run: str, distance: float, *conditions: str) -> Any:
    """The metrics of one race. Nothing in it is random, and C compiles soonest."""
    settings = sets(*(f"parameters.{one}" for one in (f"distance_m={distance}", *conditions)))
    return stampede("eval", run, "--episodes", 1, "--backend", "c", *settings)["metrics"]


def trial(
    run: str, seed: int, distances: Collection[float], *options: object
) -> tuple[dict[float, float], list[float]]:
    """Gives a new athlete's time at each distance, and its splits over 100 m."""
    config = ROOT / "configs/athlete.yaml"
    stampede("train", config, "--seed", seed, "--out", run, "--overwrite", *options)
    races = {distance: race(run, distance) for distance in {100, *distances}}
    times = {distance: races[distance]["time_s"] for distance in distances}
    return times, [races[100][f"split_{n}_s"] for n in range(1, 11)]


def span(values: list[float], form: str) -> str:
    low, high = format(min(values), form), format(max(values), form)
    return low if low == high else f"{low} to {high}"


def main(seeds: Iterable[int]) -> None:
    records = dict(sorted((FITTED | UNSEEN).items()))
    with tempfile.TemporaryDirectory() as run:
        trials = [trial(run, seed, records) for seed in seeds]
    print("| metres | in the fit | record, s | athletes, s | error, % |\n|---|---|---|---|---|")
    for distance, record in records.items():
        times = [times[distance] for times, _ in trials]
        errors = span([100 * (time / record - 1) for time in times], "+.1f")
        fitted = "yes" if distance in FITTED else ""
        shown = span(times, ".2f" if record < 1000 else ".0f")
        print(f"| {distance:,} | {fitted} | {record:g} | {shown} | {errors} |")
    print("\n| at, m | real, s | athletes, s | error, s |\n|---|---|---|---|")
    for n, real in enumerate(SPLITS):
        times = [splits[n] for _, splits in trials]
        errors = span([time - real for time in times], "+.2f")
        print(f"| {10 * n + 10} | {real:.2f} | {span(times, '.2f')} | {errors} |")


if __name__ == "__main__":
    if not all(word.isdigit() for word in sys.argv[1:]):
        sys.exit(__doc__)
    main([int(word) for word in sys.argv[1:]] or range(1, 11))
