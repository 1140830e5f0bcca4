"""Other people's controllers, against the outputs of the libraries that they were written for."""

import csv
import math
import os
import re
import unittest
from pathlib import Path

from support import TwinCase

CORPUS = Path(os.environ.get("STAMPEDE_CORPUS", "")) / "fuzzy"

# The corpus has these from fuzzylite 6, whose results later releases have corrected.
OUTDATED = {
    "fl_mamdani_Laundry.fcl": ["Detergent"],
    "fl_tsukamoto.fll": ["Sigmoids", "ZSShapes", "Concaves"],
}


def table(path, **options):
    with open(path, newline="") as file:
        return list(csv.DictReader(file, **options))


@unittest.skipUnless(os.environ.get("STAMPEDE_CORPUS"), "skipped: STAMPEDE_CORPUS is not set")
class Corpus(TwinCase):
    def check(self, entry):
        path = CORPUS / entry["file"]
        result = self.result("infer", path, path.with_suffix(".in.csv"))
        if path.suffix == ".fcl":
            self.assertEqual(result["dialect"], entry["reference"].split()[0].lower())
        expected = table(path.with_suffix(".expected.csv"))
        ranges = re.findall(r"(\w+)=\[(.*?),(.*?)\]", entry["output_ranges"])
        self.assertEqual([name for name, _, _ in ranges], list(result["actions"]))
        self.assertEqual(result["rows"], len(expected))
        for name, low, high in ranges:
            if name in OUTDATED.get(path.name, []):
                continue
            for got, row in zip(result["actions"][name], expected):
                wanted = float(row[name])
                if math.isnan(wanted):
                    self.assertIsNone(got)
                else:
                    self.assertAlmostEqual(got, wanted, delta=(float(high) - float(low)) / 1000)

    def test_each_is_within_a_thousandth_of_its_range(self):
        entries = table(CORPUS / "INDEX.tsv", delimiter="\t")
        self.assertTrue(entries)
        for entry in entries:
            with self.subTest(entry["file"]):
                self.check(entry)


if __name__ == "__main__":
    unittest.main()
