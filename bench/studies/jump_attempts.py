#!/usr/bin/env python3
"""Repeats Wan and Tang's experiment on configs/jump-paper.yaml, as two Markdown tables.

The first has the attempts that runs need to reach the target, without and with the experience that
one earlier run left. The second is the paper's curve: the mean of each generation's best 6
attempts, in runs that do not stop at the target. See docs/project/results.md.
"""

import json
import statistics
import tempfile
from pathlib import Path

import h5py
from program import ROOT, seeds_and_jobs, sets, side_by_side, stampede

CONFIG = ROOT / "configs/jump-paper.yaml"
POPULATION = 9
BEST = 6
GENERATIONS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50)
# The fitness at which the earlier run stopped, if there was one.
MEMORIES: dict[str, float | None] = {
    "none": None,
    "of a run that stopped at 80% of the target": 0.8,
    "of a run that reached the target": 1,
}


def train(out: Path, seed: int, *settings: str) -> list[float]:
    """Trains on in `out`, and gives the last generation's fitness, best first."""
    flags = ["--threads=1", "--resume", f"--out={out}", f"--seed={seed}", *sets(*settings)]
    stampede("train", CONFIG, *flags)
    with h5py.File(out / "checkpoint.h5") as file:
        return sorted(map(float, file["learner/fitness"][:POPULATION]), reverse=True)


def attempts(seed: int, earlier_fitness: float | None) -> float:
    """Counts whole generations, and gives infinity for a run that never reaches the target."""
    with tempfile.TemporaryDirectory(prefix="stampede-jump-") as name:
        folder = Path(name)
        memory = [f"learner.experience={json.dumps(str(folder / 'memory.h5'))}"]
        if earlier_fitness is not None:
            stop = f"learner.target_fitness={earlier_fitness}"
            train(folder / "earlier", 1000 + seed, *memory, stop)
        if train(folder / "run", seed, *memory)[0] < 1:
            return float("inf")
        with h5py.File(folder / "run/checkpoint.h5") as file:
            return POPULATION * int(file["run/iterations"][()])


def curve(seed: int) -> list[float]:
    with tempfile.TemporaryDirectory(prefix="stampede-jump-") as name:
        stages = [(f"iterations={total}", "learner.target_fitness=") for total in GENERATIONS]
        return [statistics.mean(train(Path(name), seed, *at)[:BEST]) for at in stages]


def row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    seeds, jobs = seeds_and_jobs(__doc__, 20)

    with side_by_side(jobs) as pool:
        print(
            row("experience", "median", "mean", "fewest", "most", "within 90"),
            row(*["---"] * 6),
            sep="\n",
        )
        for label, fitness in MEMORIES.items():
            runs = [pool.submit(attempts, seed, fitness) for seed in seeds]
            needed = [each.result() for each in runs]
            figures = [f"{how(needed):.0f}" for how in (statistics.median, statistics.fmean)]
            quick = sum(count <= 90 for count in needed)
            print(
                row(label, *figures, min(needed), max(needed), f"{quick} of {len(needed)}"),
                flush=True,
            )
        curves = [each.result() for each in [pool.submit(curve, seed) for seed in seeds]]
    print("", row("attempts", *(POPULATION * total for total in GENERATIONS)), sep="\n")
    print(row(*["---"] * (1 + len(GENERATIONS))))
    print(row("mean of the best 6", *(f"{statistics.mean(stage):.2f}" for stage in zip(*curves))))


if __name__ == "__main__":
    main()
