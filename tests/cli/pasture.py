"""Plays the example game without a window, in step with `stampede breed --once`.

As a program it prints the table in docs/project/results.md:

    pasture.py [SEEDS [ROUNDS [KEY=VALUE]...]]
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from support import ROOT, STAMPEDE, sets, stampede

HEADLESS = Path(STAMPEDE).parent / "docs/examples/pasture/pasture-headless"
RULES = ROOT / "docs/examples/pasture/sheep.fll"
ROUND_S = 7.5  # long enough to notice a generation, load it and log one segment of each sheep


class Game(subprocess.Popen):
    def __init__(self, *arguments, **options):
        command = [HEADLESS, *map(str, arguments)]
        pipe = subprocess.PIPE
        super().__init__(command, stdin=pipe, stdout=pipe, text=True, **options)
        self.tell(0)  # it answers once it has loaded

    def tell(self, command):
        print(command, file=self.stdin, flush=True)
        return json.loads(self.stdout.readline())


def compare(folder, seed, generations, settings=()):
    """Gives {season: {flock: [the result of each round]}} for three flocks.

    One learns, one keeps the shipped controller, and one keeps the champion of the summer's end.
    They start from one seed, and so have the same fields.
    """
    shipped, learned, frozen = (Path(folder) / name for name in ("a.h5", f"{seed}", "b.h5"))
    stampede("export", RULES, "-o", shipped)
    shutil.copy(shipped, frozen)
    results = {}
    with Game(seed, shipped, learned) as one, Game(seed, shipped) as two, Game(
        seed, frozen
    ) as three:
        games = {"learning": one, "shipped": two}
        for season in ("summer", "winter"):
            if season == "winter":
                shutil.copy(learned / "champion.h5", frozen)
                three.tell("reload")
                games["frozen"] = three
                for game in games.values():
                    game.tell("winter")
            results[season] = {name: [] for name in games}
            for _ in range(generations):
                stampede("breed", learned, "--once", "--seed", seed, *sets(*settings))
                for name, game in games.items():
                    results[season][name].append(game.tell(ROUND_S))
    return results


def mean(rounds, key="reward_mps"):
    return statistics.mean(each[key] for each in rounds)


def main(seeds=8, generations=80, *settings):
    with tempfile.TemporaryDirectory() as folder:
        runs = [compare(folder, 1 + i, int(generations), settings) for i in range(int(seeds))]
    print("| season | flock | first 5 rounds | last 5 rounds | meals | crashes | catches |")
    for season, flocks in runs[0].items():
        for name in flocks:
            cells = [season, name]
            for part in (slice(5), slice(-5, None)):
                scores = [mean(run[season][name][part]) for run in runs]
                cells.append(f"{statistics.mean(scores):.2f} ({min(scores):.2f}-{max(scores):.2f})")
            last = [each for run in runs for each in run[season][name][-5:]]
            cells += [f"{mean(last, key) / ROUND_S:.1f}" for key in ("meals", "crashes", "catches")]
            print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
