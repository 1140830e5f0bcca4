"""Rule bases give what the current releases of their libraries do: the values are pyfuzzylite 8's,
and each can be worked out by hand. A stored one acts as it did."""

import math
import shutil
import unittest
from pathlib import Path

from support import ROOT, TwinCase

PEAKS = ["p Trapezoid 0 1 3 4", "q Trapezoid 6 7 9 10"]
ENDS = ["p Constant 0", "q Constant 10"]
BOTH = ["if a is s0 then {} is p", "if a is s1 then {} is q"]


def output(terms, rules=BOTH, method="WeightedAverage", joined="Maximum", activation="General"):
    return {"terms": terms, "rules": rules, "how": (method, joined, activation)}


def engine(sets, outputs):
    lines = ["Engine: e", "InputVariable: a", "range: 0 10"]
    lines += [f"term: s{i} {shape}" for i, shape in enumerate(sets)]
    for i, each in enumerate(outputs):
        method, joined, activation = each["how"]
        lines += [f"OutputVariable: z{i}", "range: 0 10", "default: -1"]
        lines += [f"defuzzifier: {method}", f"aggregation: {joined}"]
        lines += [f"term: {term}" for term in each["terms"]]
        lines += ["RuleBlock: rules", f"activation: {activation}"]
        lines += [f"rule: {rule.format(f'z{i}')}" for rule in each["rules"]]
    return "\n".join(lines) + "\n"


class Results(TwinCase):
    def infer(self, controller, *values):
        Path("rows.csv").write_text("a\n" + "".join(f"{value}\n" for value in values))
        return self.result("infer", controller, "rows.csv")["actions"]

    def check(self, sets, at, *cases):
        Path("a.fll").write_text(engine(sets, [each for each, _ in cases]))
        got = self.infer("a.fll", at)
        for i, (each, wanted) in enumerate(cases):
            with self.subTest(each):
                self.assertAlmostEqual(got[f"z{i}"][0], wanted, delta=0.003)

    def test_rules_too_faint_for_a_float_keep_their_ratio(self):
        # At 30 these are 4e-196, 1e-195, 2e-89, 1e-26 and 0 in a double.
        sets = ["Gaussian 0 1", "Gaussian 0.04 1", "Bell 0 1 30", "Sigmoid 0 -2", "Gaussian -20 1"]
        ratio = math.exp((30**2 - 29.96**2) / 2)
        doubled = [BOTH[0], "if a is s0 or a is s1 then {} is q"]
        rooted = ["if a is somewhat s0 then {} is p", "if a is somewhat s1 then {} is q"]
        self.check(
            sets,
            30,
            (output(ENDS), 10 * ratio / (1 + ratio)),
            (output(ENDS, doubled, activation="Proportional"), 10 * ratio / (1 + ratio)),
            (output(ENDS, rooted), 10 * ratio**0.5 / (1 + ratio**0.5)),
            (output(ENDS, activation="Highest 1"), 10),
            (output(ENDS, activation="First 1 0"), 0),
            (output(PEAKS, method="Centroid"), (2 + 8 * ratio) / (1 + ratio)),
            (output(PEAKS, method="MeanOfMaximum"), 8),
            (output(ENDS, [BOTH[1], "if a is s2 and a is s3 then {} is p"]), 0),
            (output(ENDS, ["if a is s4 then {} is p"]), -1),
            (output(ENDS, ["if a is s4 then {} is not q"]), 10),
        )

    def test_sets_and_defuzzifiers(self):
        sets = ["Triangle 0 10 20", "Triangle -10 0 10", "Arc 0 10", "Arc 6 2", "SemiEllipse 8 4"]
        degrees = [(2, 0.75**0.5), (3, (7 / 16) ** 0.5), (4, 0.75**0.5)]
        twice = [*BOTH, BOTH[1]]
        self.check(
            sets,
            5,
            *(
                (output(["p Constant 1"], [f"if a is s{i} then {{}} is p"], "WeightedSum"), degree)
                for i, degree in degrees
            ),
            (output(PEAKS, method="MeanOfMaximum"), 5),
            (output(PEAKS, method="Bisector"), 5),
            (output(["p Triangle 3 3 3", "q SemiEllipse 6 8"], method="Centroid"), 7),
            (output(["p Triangle 3 3 3", "q Arc 6 8"], BOTH[:1], "Centroid"), -1),
            (output(ENDS, twice), 5),
            (output(ENDS, twice, joined="none"), 20 / 3),
            (output(["p Function pi * 2 ** 2"], BOTH[:1]), 4 * math.pi),
        )

    def test_tsukamoto_takes_the_value_at_which_a_set_has_the_degree(self):
        inverses = {
            "Ramp 2 8 1.6": 5,
            "SShape 2 8": 8 - 6 * 0.1**0.5,
            "ZShape 2 8": 2 + 6 * 0.1**0.5,
            "SShape 2 8 2": 2 + 6 * 0.2**0.5,
            "Concave 3 5": 4.5,
            "Concave 6 4": 4.5,
            "Arc 2 8": 4.4,
            "Arc 8 2": 5.6,
            "Sigmoid 5 2": 5 + math.log(4) / 2,
        }
        cases = [(output([f"p {term}"], BOTH[:1]), value) for term, value in inverses.items()]
        # This degree is 1 - 1e-12, which is 1 in a float.
        nearly_full = output(["p Sigmoid 0 4"], ["if a is s1 then {} is p"])
        self.check(["Ramp 0 10", "Bell 7 100 3"], 8, *cases, (nearly_full, math.log(1e12) / 4))

    def test_harmless_untidiness_is_read(self):
        tidy = engine(["Ramp 0 10", "Rectangle 2 9"], [output(ENDS), output(ENDS)])
        Path("a.fll").write_text(
            tidy.replace("range: 0 10", "range: 0 0")
            .replace("Rectangle 2 9", "Rectangle 9 2")
            .replace("term: p Constant 0", "term: p Constant 0\nterm: p Constant 0.0")
            .replace("default: -1", "default: -1\ndefault: -1")
        )
        self.assertEqual(self.infer("a.fll", 2.5), {"z0": [8], "z1": [8]})
        Path("a.fcl").write_text("""FUNCTION_BLOCK
            FUZZIFY a TERM up = (0, 0) (10, 1); TERM up : (0, 0) (10, 1); END_FUZZIFY
            DEFUZZIFY z TERM p := TRIAN 0 0 0; TERM q := TRIAN 6 7 8; METHOD = COG; DEFAULT 1
                RANGE = (0 .. 10); END_DEFUZZIFY
            RULEBLOCK r AND = MIN; AND = MIN; RULE 1 : IF a IS up THEN z IS q; END_RULEBLOCK
            RULEBLOCK r RULE 1 : IF a IS up THEN z IS p; END_RULEBLOCK""")
        for got, wanted in zip(self.infer("a.fcl", 5, 0)["z"], (7, 1)):
            self.assertAlmostEqual(got, wanted, delta=1e-4)

    def test_a_stored_rule_base_runs_the_program_that_it_was_stored_with(self):
        """Release 1.0.0 exported the file from these rules, and took the first maximum alone."""
        sets = ["Trapezoid -1 0 1 2"] * 2
        rules = engine(sets, [output(PEAKS, method="MeanOfMaximum")]).replace("-1\n", "nan\n")
        Path("a.fll").write_text(rules)
        shutil.copy(ROOT / "tests/fixtures/first-maximum.h5", "old.h5")
        self.call("export", "old.h5", "-o", "again.h5")
        self.call("export", "old.h5", "-o", "resealed.h5", "--reseal")
        self.assertIn("release", self.call("export", "old.h5", "-o", "back.fll")[1])
        Path("b.yaml").write_text("use: old.h5\n")
        self.call("export", "b.yaml", "-o", "part.h5")
        files = {"old.h5": 2, "again.h5": 2, "part.h5": 2, "a.fll": 5, "resealed.h5": 5}
        for name, wanted in files.items():
            with self.subTest(name):
                fired, unfired = self.infer(name, 0.5, 7)["z0"]
                self.assertAlmostEqual(fired, wanted, delta=0.003)
                self.assertEqual(unfired, 5 if name == "part.h5" else None)


if __name__ == "__main__":
    unittest.main()
