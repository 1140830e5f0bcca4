"""`stampede route`."""

import csv
import os
import unittest
from pathlib import Path

from support import ROOT, TWIN, Case, sets

TOWN = ROOT / "configs/town.map"
CORPUS = os.environ.get("STAMPEDE_CORPUS")


class Route(Case):
    def check_lengths(self, level, tolerance):
        scenarios = Path(f"{level}.scen")
        wanted = [line.split()[4:] for line in scenarios.read_text().splitlines()[1:]]
        rows = list(csv.DictReader(self.call("route", level, scenarios)[0].splitlines()))
        self.assertEqual(len(rows), len(wanted))
        for row, (*ends, length) in zip(rows, wanted):
            self.assertEqual([row[key] for key in ("start_x", "start_y", "goal_x", "goal_y")], ends)
            self.assertAlmostEqual(float(row["length"]), float(length), delta=tolerance)
            self.assertEqual(float(row["listed_length"]), float(length))

    def test_the_shipped_scenarios(self):
        self.check_lengths(TOWN, 1e-7)

    @unittest.skipUnless(CORPUS, "skipped: STAMPEDE_CORPUS is not set")
    def test_the_moving_ai_benchmarks(self):
        levels = sorted(Path(CORPUS, "maps").glob("*.map"))
        self.assertTrue(levels)
        for level in levels:
            self.check_lengths(level, 0.006)

    def test_a_goal_out_of_reach_has_no_length(self):
        Path("a.map").write_text("type octile\nheight 2\nwidth 3\nmap\n..@\n.@.\n")
        Path("a.scen").write_text("0 a.map 3 2 1 0 0 1\n0 a.map 3 2 1 0 2 1\n")
        out, err = self.call("route", "a.map", "a.scen")
        self.assertEqual(out.splitlines()[1:], ["1,0,0,1,2.00000000,", "1,0,2,1,inf,"])
        self.assertIn("a.scen:2: no way", err)
        found, lost = self.result("route", "a.map", "a.scen")["routes"]
        self.assertEqual((found["length"], found["cells"]), (2, [[1, 0], [0, 0], [0, 1]]))
        self.assertEqual((lost["length"], lost["cells"]), (None, []))

    def test_water_is_entered_only_from_water(self):
        Path("a.map").write_text("type octile\nheight 3\nwidth 3\nmap\n.W.\n.WW\n...\n")
        trips = ("1 0 2 1", "1 0 0 2", "0 0 1 0", "0 1 2 2")
        Path("a.scen").write_text("".join(f"0 a.map 3 3 {trip}\n" for trip in trips))
        lengths = [each["length"] for each in self.result("route", "a.map", "a.scen")["routes"]]
        self.assertEqual(lengths, [2, 2.414213562, None, 3])

    def test_a_level_from_tiled_is_the_same_level(self):
        """Its empty cells are -1, and its walls the first tile, some of them flipped."""
        rows = TOWN.read_text().split("map\n")[1].split()
        walls = ["0", "2147483648", "-1610612733", "7"]
        cells = [["-1" if c in ".GS" else walls[x % 4] for x, c in enumerate(row)] for row in rows]
        Path("town.csv").write_text("".join(",".join(row) + "\n" for row in cells))
        self.assertEqual(*(self.call("route", at, f"{TOWN}.scen") for at in (TOWN, "town.csv")))
        play = [ROOT / "configs/steering-start.fll", "--config", ROOT / "configs/steering-gfs.yaml"]
        play += ["--episodes", 1, *TWIN, *sets("max_ticks=30", "seats=2")]
        digests = {
            self.result("eval", *play, *sets(f"parameters.level={at}"))["digest"]
            for at in (TOWN, "town.csv")
        }
        self.assertEqual(len(digests), 1)

    def test_the_wrong_files_are_refused(self):
        self.refused(["route", f"{TOWN}.scen", TOWN], "the map comes first")
        self.refused(["route", ROOT / "configs/keep.map", f"{TOWN}.scen"], ".scen:2:", "64 x 48")
        self.refused(["route", TOWN], "SCEN")


if __name__ == "__main__":
    unittest.main()
