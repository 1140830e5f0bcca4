#!/usr/bin/env python3
"""Imitates the duel's scripts from 50 episodes, and lets `ppo` go on from the turtle, as a Markdown
table. Every rival is one of the five scripts. See docs/kinds/imitation.md."""

import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))
from program import ROOT, program, seeds_and_jobs, sets, side_by_side, stampede  # noqa: E402

EPISODES = 50
ACTIONS = ("advance", "strafe", "button")
CONFIG = HERE / "duel.yaml"
PPO = ["learner=ppo", "iterations=100", "learner.cooling_iterations=100", "learner.discount=0.97"]

Rows = list[dict[str, str]]


def read(lines: str) -> Rows:
    return list(csv.DictReader(lines.splitlines()))


def imitate(folder: Path, script: str, seed: int) -> Rows:
    """Records the script, trains the run of its name on that, and gives the recording."""
    game, play = folder / "game", folder / f"{script}.csv"
    world = ["--config", CONFIG, *sets(f"parameters.script={script}"), "--world"]
    stampede("export", HERE / "idle.yaml", *world, "-o", folder / "world.h")
    sources = [HERE / "game.c", *(ROOT / "host/runtime").glob("*.c")]
    includes = [f"-I{path}" for path in (folder, ROOT, ROOT / "include")]
    subprocess.run(
        [os.environ.get("CC", "cc"), "-O1", *includes, *sources, "-lm", "-o", game], check=True
    )
    subprocess.run([game, str(1000 + seed), str(EPISODES), play], check=True)
    learner = f"learner={{kind: imitate, recordings: [{json.dumps(str(play))}]}}"
    stampede(
        "train", CONFIG, "--threads=1", f"--out={folder / script}", *sets(learner, f"seed={seed}")
    )
    return read(play.read_text())


def agreement(folder: Path, script: str, rows: Rows) -> float:
    """Of the shipped controller, in the held-out ticks whose action is not random."""
    command = [program(), "infer", str(folder / script), str(folder / f"{script}.csv")]
    chosen = read(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    hits = [
        all(float(row[action]) == float(own[action]) for action in ACTIONS)
        for row, own in zip(rows, chosen, strict=True)
        if row["seat"] == "0" and int(row["episode"]) % 5 == 4 and row["is_random"] == "0"
    ]
    return sum(hits) / len(hits)


def blocking(rows: Rows) -> float:
    """The share of ticks in which the rival sees seat 0 block."""
    seen = [float(row["its_move_3"]) for row in rows if row["seat"] == "1"]
    return sum(seen) / len(seen)


def judge(run: Path, *settings: str) -> str:
    stampede("record", run, *settings, "--episodes=200", "-o", run / "play.csv")
    wins = stampede("eval", run, *settings, "--threads=1")["success_rate"]
    return f"{wins:.2f}, {blocking(read((run / 'play.csv').read_text())):.2f}"


def row_of(seed: int) -> list[str]:
    with tempfile.TemporaryDirectory(prefix="stampede-styles-") as name:
        folder = Path(name)
        cells = [str(seed), f"{agreement(folder, 'expert', imitate(folder, 'expert', seed)):.3f}"]
        imitate(folder, "turtle", seed)
        cells += [
            judge(folder / "expert", *sets("parameters.script=turtle")),
            judge(folder / "turtle"),
        ]
        for style in (0.3, 0):
            run = folder / f"ppo-{style}"
            start = [f"--from={folder / 'turtle'}", f"--out={run}", "--threads=1"]
            stampede(
                "train",
                CONFIG,
                *start,
                *sets(*PPO, f"learner.style={style}", f"seed={seed}"),
            )
            cells.append(judge(run))
        return cells


def main() -> None:
    seeds, jobs = seeds_and_jobs(__doc__, 3)
    print("| seed | agreement | turtle: wins, blocking | imitated | `style: 0.3` | `style: 0` |")
    print("|---|---|---|---|---|---|")
    with side_by_side(jobs) as pool:
        for cells in pool.map(row_of, seeds):
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
