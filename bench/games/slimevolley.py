#!/usr/bin/env python3
"""Takes configs/slime.c to the real slimevolleygym.

    python3 -m venv build-peers/slime
    build-peers/slime/bin/pip install -r bench/peers/requirements-slime.txt --no-deps
    build-peers/slime/bin/python bench/games/slimevolley.py opponent runs/built-in.h5
    build-peers/slime/bin/python bench/games/slimevolley.py score runs/slime

`opponent` writes the package's own opponent as a controller, for bench/games/slime-rival.yaml.
`score` exports a run's champion, and plays it against that opponent inside the package.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
from slimevolleygym.slimevolley import BaselinePolicy, SlimeVolleyEnv

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from program import ROOT, sets, stampede  # noqa: E402
from shipped import Controller  # noqa: E402

SENSE_UNIT = 10  # the package divides its observations by this
READ, UNITS, BUTTONS = 8, 7, 3  # the opponent's senses, its recurrent units, and those that act
THRESHOLD = 0.75  # above which a unit presses its button
VALUE_GAIN = 8  # of a word of memory (docs/kinds/controllers.md)


def write_opponent(path: Path, scratch: Path) -> None:
    """Its units are a hidden layer, which a memory with open gates feeds back."""
    shape = f"controller={{kind: mlp, hidden: {UNITS}, activation: tanh, memory: {UNITS}}}"
    settings = sets(shape, "league=false", "opponents=", "learner=ga", "check=false")
    config = ROOT / "configs/slime.yaml"
    stampede("train", config, *settings, "--iterations=1", "--backend=c", f"--out={scratch}/run")
    policy = BaselinePolicy()
    with h5py.File(scratch / "run/best.h5", "r+") as file:
        network = file["controller"]
        low, high = network["senses/ranges"][:READ].T / SENSE_UNIT
        senses, recurrent = policy.weight[:, :READ], policy.weight[:, READ:]
        first = np.zeros(network["layer_0/weights"].shape)
        first[:READ], first[-UNITS:] = (senses * (high - low) / 2).T, recurrent.T
        network["layer_0/weights"][:] = first
        network["layer_0/bias"][:] = policy.bias + senses @ ((high + low) / 2)
        last = np.zeros(network["layer_1/weights"].shape)
        last[:BUTTONS, 1 : 2 * BUTTONS : 2] = np.eye(BUTTONS)
        last[:, 2 * BUTTONS : -UNITS] = np.eye(UNITS) / VALUE_GAIN
        network["layer_1/weights"][:] = last
        network["layer_1/bias"][:] = [THRESHOLD, 0] * BUTTONS + [0] * UNITS + [1] * UNITS
    stampede("export", scratch / "run/best.h5", "--reseal", "-o", path)


def scores(controller: Controller, count: int) -> list[int]:
    """Plays all of the games side by side, so that the controller decides for them in one call."""
    games = [SlimeVolleyEnv() for _ in range(count)]
    for number, game in enumerate(games):
        game.seed(number)
    senses = np.array([game.reset() for game in games], np.float32)
    memory = np.zeros((count, controller.memory_count), np.float32)
    totals, playing, tick = [0] * count, list(range(count)), 0
    while playing:
        if tick % controller.decision_ticks == 0:
            actions = controller.act(senses * SENSE_UNIT, memory).tolist()
        for number in list(playing):
            senses[number], point, is_over, _ = games[number].step(actions[number])
            totals[number] += point
            if is_over:
                playing.remove(number)
        tick += 1
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("command", choices=("opponent", "score"))
    parser.add_argument("path", type=Path)
    parser.add_argument("--games", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.command == "opponent":
            write_opponent(options.path, Path(folder))
            return
        totals = scores(Controller(options.path, Path(folder)), options.games)
    error = statistics.stdev(totals) / len(totals) ** 0.5
    print(f"{options.path}: {statistics.mean(totals):.3f} ± {error:.3f} over {len(totals)} games")


if __name__ == "__main__":
    main()
