#!/usr/bin/env python3
"""Fits three constants of the drone to 20 recorded episodes, clean and with noise, and compares a
task with a wrong equation. Each seed has another truth. See docs/guide/recordings.md."""

import csv
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))
from program import ROOT, program, seeds_and_jobs, sets, stampede  # noqa: E402

DEFAULTS = {"drag": 0.4, "lag": 0.3, "lift": 9.81}
DECLARED = "STAMPEDE_PARAMETER(lag, 0.3f, 0, 1); STAMPEDE_PARAMETER(lift, 9.81f, 1, 30);"
OPENED = {
    "struct stampede_parameters {": f"struct stampede_parameters {{ {DECLARED}",
    "*a, float drag)": "*a, float drag, float lag, float lift)",
    "fly(me, &a, p->drag": "fly(me, &a, p->drag, p->lag, p->lift",
    "0.3f * (a->": "lag * (a->",
    "a->thrust_g * G": "a->thrust_g * lift",
}
SQUARE_DRAG = {"-drag)": "-drag * stampede_vec3_length(me->velocity) / 4)"}


def write_task(folder: Path, name: str, edits: dict[str, str]) -> Path:
    source = (ROOT / "bench/games/drone.c").read_text()
    for old, new in edits.items():
        if old not in source:
            sys.exit(f"drone.c no longer holds '{old}'")
        source = source.replace(old, new)
    (folder / f"{name}.c").write_text(source)
    (folder / f"{name}.yaml").write_text(f"task: {name}.c\nlearner: ppo\n")
    return folder / f"{name}.yaml"


def add_noise(path: Path, senses: list[Any], dice: random.Random) -> None:
    """Its deviation is 1% of each sense's range."""
    rows = list(csv.DictReader(path.read_text().splitlines()))
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        for row in rows:
            for sense in senses:
                noise = dice.gauss(0, 0.01 * (sense["high"] - sense["low"]))
                row[sense["name"]] = str(float(row[sense["name"]]) + noise)
            writer.writerow(row)


def first_to_drift(config: Path, play: Path, settings: list[str]) -> str:
    command = [program(), "compare", str(config), str(play), *settings, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return str(json.loads(done.stdout)["first_sense"]) if done.returncode == 2 else "none"


def measure(folder: Path, seeds: range) -> None:
    right, wrong = (
        write_task(folder, "right", OPENED),
        write_task(folder, "wrong", OPENED | SQUARE_DRAG),
    )
    run, play = folder / "run", folder / "play.csv"
    stampede("train", right, f"--out={run}", *sets("iterations=100", "learner.discount=0.99"))
    senses = stampede("inspect", run)["senses"]
    errors: dict[str, list[float]] = {"clean": [], "noisy": []}
    covered: Counter[str] = Counter()
    firsts: Counter[str] = Counter()
    seconds = []
    for seed in seeds:
        dice = random.Random(seed)
        factors = {
            "drag": 4 ** dice.uniform(-1, 0.5),
            "lag": 2 ** dice.uniform(-1, 1),
            "lift": dice.uniform(0.85, 1.2),
        }
        truth = {name: round(value * factors[name], 4) for name, value in DEFAULTS.items()}
        settings = sets(*(f"parameters.{name}={value}" for name, value in truth.items()))
        stampede("record", run, *settings, "-o", play, "--overwrite")
        for kind in errors:
            if kind == "noisy":
                add_noise(play, senses, dice)
            began = time.monotonic()
            fit = stampede("fit", right, play, "--free", ",".join(truth))
            seconds.append(time.monotonic() - began)
            for name, value in truth.items():
                errors[kind].append(abs(fit["parameters"][name] / value - 1))
                covered[kind] += fit["ranges"][name][0] <= value <= fit["ranges"][name][1]
            firsts[f"{kind} {first_to_drift(wrong, play, settings)}"] += 1
    for kind, each in errors.items():
        print(f"{kind}: worst error {max(each):.3%}; truth in range {covered[kind]} of {len(each)}")
    print(
        f"slowest fit {max(seconds):.1f} s; with a wrong equation, first to drift: {dict(firsts)}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="stampede-fit-") as scratch:
        measure(Path(scratch), seeds_and_jobs(__doc__, 20)[0])
