"""Fitting an athlete to race times, training it, and running it against the records."""

import csv
import os
import re
import sys
import unittest
from pathlib import Path

from support import ROOT, RUNNER, STAMPEDE, Case, TwinCase, full_only, sets

os.environ["STAMPEDE"] = STAMPEDE
sys.path.append(str(ROOT / "bench/studies"))
import records  # noqa: E402

CORPUS = os.environ.get("STAMPEDE_CORPUS")
CONFIG = """task: athlete
race_times: times.csv
learner: {kind: ga, population: 16, episodes: 4}
validation: {episodes: 4}
iterations: 2
"""


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(line for line in file if not line.startswith("#")))


def parameter(folder, name):
    return float(re.search(rf"^  {name}: (.*)", Path(folder, "config.yaml").read_text(), re.M)[1])


class Records(Case):
    @full_only
    def test_five_records_give_the_other_seven_and_the_splits(self):
        given = [row["distance"] for row in rows(ROOT / "configs/athlete-records.csv")]
        self.assertEqual(given, ["100 m", "400 m", "1500 m", "5000 m", "marathon"])
        times, splits = records.trial("run", 1, records.UNSEEN, "--iterations", 120)
        self.assertEqual(len(times), 7)
        for distance, record in records.UNSEEN.items():
            self.assertLess(abs(times[distance] / record - 1), 0.03, distance)
        for split, real in zip(splits, records.SPLITS, strict=True):
            self.assertLess(abs(split - real), 0.15)

        # The same network needs no training for a game's ticks, or for other conditions.
        ticks = ("tick_s=0.02", "max_tick_s=0.02")
        self.assertLess(abs(records.race("run", 42195, *ticks)["time_s"] / 7235 - 1), 0.02)
        high = records.race("run", 42195, "altitude_m=2250")["time_s"]
        self.assertTrue(1.05 < high / 7235 < 1.1, high)

    @unittest.skipUnless(CORPUS, "STAMPEDE_CORPUS is not set")
    def test_the_records_are_the_published_ones(self):
        listed = rows(Path(CORPUS, "athletics/records.csv"))
        listed = {float(row["distance_m"]): float(row["seconds"]) for row in listed}
        self.assertEqual(records.FITTED | records.UNSEEN, listed)
        splits = rows(Path(CORPUS, "athletics/splits.csv"))
        splits = [float(row["cumulative_s"]) for row in splits if row["race_distance_m"] == "100"]
        self.assertEqual(records.SPLITS, splits)


class OwnTimes(TwinCase):
    def setUp(self):
        super().setUp()
        Path("me.yaml").write_text(CONFIG)
        Path("times.csv").write_text("distance,time\n400,1:20\n5 km,25:00\n")

    def test_the_run_keeps_its_profile(self):
        whole = self.result("train", "me.yaml", "--out", "whole", "--iterations", 4)
        _, said = self.call("train", "me.yaml", "--out", "run")
        self.assertRegex(said, r"(?s)5000 m +25:00\.00 .* aerobic_w_kg +1")
        self.assertRegex(Path("run/config.yaml").read_text(), r"# +5000 m +25:00\.00 +2[45]:")
        self.assertLess(parameter("run", "aerobic_w_kg"), 20)
        self.call("train", "run/config.yaml", "--resume", "--iterations", 3)
        parts = self.result("train", "me.yaml", "--out", "run", "--resume", "--iterations", 4)
        self.assertEqual(parts["digest"], whole["digest"])

        race = ["--episodes", 1, *sets("parameters.distance_m=5000")]
        fitted_again = self.result("eval", "run", "--config", "me.yaml", *race, "--backend", "c")
        Path("times.csv").write_text("distance,time\n5 km,20:00\n")
        self.refused(["train", "me.yaml", "--out", "run", "--resume"], "aerobic_w_kg was")
        Path("times.csv").unlink()
        self.assertEqual(self.result("eval", "run/best.h5", *race), fitted_again)
        self.assertGreater(fitted_again["metrics"]["time_s"], 0.98 * 1500)

    def test_only_the_athlete_is_fitted(self):
        self.refused(["train", RUNNER, *sets("race_times=times.csv")], "task: athlete")


if __name__ == "__main__":
    unittest.main()
