"""`stampede route`."""

import csv
import os
import unittest
from pathlib import Path

from support import ROOT, Case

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

    def test_the_wrong_files_are_refused(self):
        self.refused(["route", f"{TOWN}.scen", TOWN], "the map comes first")
        self.refused(["route", ROOT / "configs/keep.map", f"{TOWN}.scen"], ".scen:2:", "64 x 48")
        self.refused(["route", TOWN], "SCEN")


if __name__ == "__main__":
    unittest.main()
