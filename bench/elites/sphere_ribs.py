"""The sphere benchmark in pyribs. sphere.py runs this in the environment that has it, and reads
the JSON that it prints. Times leave out imports and compilation."""

import argparse
import json
import time
from typing import Any

import h5py
import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import IsoLineEmitter
from ribs.schedulers import Scheduler

DIMENSIONS, CELLS, EDGE = 100, 100, 5.12
OPTIMUM = 0.4 * EDGE


def evaluate(points: Any) -> tuple[Any, Any]:
    """As sphere.c. pyribs' own example also works out gradients, which this method does not use."""
    offsets = points - OPTIMUM
    squares = np.einsum("ij,ij->i", offsets, offsets)
    clipped = np.divide(EDGE, points, out=points.copy(), where=np.abs(points) > EDGE)
    halves = clipped.reshape(len(points), 2, -1).sum(axis=2)
    return 100 * (1 - squares / (DIMENSIONS * (EDGE + OPTIMUM) ** 2)), halves


def empty_archive(seed: int) -> Any:
    reach = DIMENSIONS / 2 * EDGE
    return GridArchive(
        solution_dim=DIMENSIONS, dims=[CELLS] * 2, ranges=[(-reach, reach)] * 2, seed=seed
    )


def figures_of(archive: Any) -> dict[str, float]:
    return {"qd_score": float(archive.stats.qd_score), "coverage": float(archive.stats.coverage)}


def search(options: argparse.Namespace, evaluations: int) -> Any:
    """MAP-Elites with line variation, from 0."""
    archive = empty_archive(options.seed)
    emitter = IsoLineEmitter(
        archive,
        x0=np.zeros(DIMENSIONS),
        iso_sigma=options.noise,
        line_sigma=options.line,
        batch_size=options.batch,
        seed=options.seed + 1000,
    )
    scheduler = Scheduler(archive, [emitter])
    for _ in range(evaluations // options.batch):
        scheduler.tell(*evaluate(scheduler.ask()))
    return archive


def time_search(options: argparse.Namespace) -> dict[str, float]:
    search(options, 3 * options.batch)
    began, began_cpu = time.perf_counter(), time.process_time()
    archive = search(options, options.evaluations)
    seconds, cpu_seconds = time.perf_counter() - began, time.process_time() - began_cpu
    return {**figures_of(archive), "seconds": seconds, "cpu_seconds": cpu_seconds}


def judge(options: argparse.Namespace) -> dict[str, float]:
    """Takes only the genes from Stampede's checkpoint, and lets pyribs place and score them."""
    with h5py.File(options.checkpoint) as file:
        points = file["learner/genes"][()][file["learner/episodes"][()] > 0].astype(float)
    archive = empty_archive(0)
    archive.add(points, *evaluate(points))
    return {**figures_of(archive), "furthest": float(np.abs(points).max())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    searching, judging = commands.add_parser("search"), commands.add_parser("judge")
    for name in ("evaluations", "seed", "batch"):
        searching.add_argument(name, type=int)
    for name in ("noise", "line"):
        searching.add_argument(name, type=float)
    searching.set_defaults(run=time_search)
    judging.add_argument("checkpoint")
    judging.set_defaults(run=judge)
    options = parser.parse_args()
    print(json.dumps(options.run(options)))


if __name__ == "__main__":
    main()
