#!/usr/bin/env python3
"""Trains champions for the duel and the drone, casts each at three levels, and judges those on
episodes of another seed, as Markdown tables. See docs/project/results.md."""

import itertools
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))
from program import seeds_and_jobs, sets, stampede  # noqa: E402

LEVELS = {"hard": 0.8, "medium": 0.5, "easy": 0.2}
DUEL, DRONE = f"--config={HERE}/duel.yaml", f"--config={HERE}/drone.yaml"
UNSEEN = ("--seed=1000", "--episodes=4000")


def cast(run: Path, world: list[str], *bounds: str) -> tuple[list[Any], str]:
    """Gives how each level does, and the seconds that casting took."""
    wanted = ",".join(f"{name}={rate}" for name, rate in LEVELS.items())
    began = time.monotonic()
    stampede("cast", run, *world, f"--levels={wanted}", *bounds, f"--out={run}")
    seconds = f"{time.monotonic() - began:.0f}"
    return [stampede("eval", run / f"{name}.h5", *world, *UNSEEN) for name in LEVELS], seconds


def show(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def rates(results: list[Any]) -> list[str]:
    return [f"{result['success_rate']:.3f}" for result in results]


def duel(run: Path, seed: int) -> None:
    stampede("train", HERE / "duel.yaml", f"--seed={seed}", f"--out={run}")
    results, seconds = cast(run, [DUEL, *sets("parameters.rival=expert", f"opponents={run}")])
    meetings = []
    for pair in itertools.combinations(LEVELS, 2):
        harder = stampede("eval", *(run / f"{name}.h5" for name in pair), DUEL, *UNSEEN)["seats"][0]
        meetings.append(f"{' v '.join(pair)} {harder['wins']}-{harder['losses']}")
    show("duel", seed, *rates(results), seconds, ", ".join(meetings))


def drone(run: Path, seed: int) -> None:
    stampede("train", HERE / "drone.yaml", f"--seed={seed}", f"--out={run}")
    for name, bounds in (("drone", []), ("drone, bound", ["--at-most=crashed=0.05"])):
        results, seconds = cast(run, [DRONE], *bounds)
        crashes = ", ".join(f"{result['metrics']['crashed']:.3f}" for result in results)
        show(name, seed, *rates(results), seconds, f"crashed {crashes}")


def main() -> None:
    seeds, _ = seeds_and_jobs(__doc__, 1)  # each cast is timed, so they run one at a time
    show("game", "seed", *LEVELS, "seconds", "besides")
    print("|---" * 7 + "|")
    for game, seed in itertools.product((duel, drone), seeds):
        with tempfile.TemporaryDirectory(prefix="stampede-cast-") as folder:
            game(Path(folder), 100 + seed)


if __name__ == "__main__":
    main()
