"""Fuzzy inference against the program of fuzzylite 6, which works in float64. What later releases
have corrected is in test_fuzzy_results.py."""

import math
import random
import shutil
import subprocess
import unittest
from pathlib import Path

from support import PACESETTER, TwinCase

SETS = [
    "Ramp 7 2",
    "Rectangle 3 6.5 0.8",
    "Triangle 1 4 9",
    "Trapezoid -inf 0 2 5",
    "Binary 6 inf",
    "Discrete 1 0.2 3 1 3 0.5 8 0",
    "SShape 2 8",
    "ZShape 1 6 0.5",
    "PiShape 1 3 4 9",
    "Concave 3 5",
    "Concave 6 4",
    "Cosine 6 5",
    "Spike 4 8",
    "Bell 5 2 1.5",
    "Gaussian 7 0.6",
    "GaussianProduct 3 1 5 2",
    "Sigmoid 5 -2",
    "SigmoidDifference 3 1 4 6",
    "SigmoidProduct 3 2 -1 7",
    "Function 1 / (1 + x ^ 2)",
]
ANDS = """Minimum AlgebraicProduct BoundedDifference DrasticProduct NilpotentMinimum
    HamacherProduct EinsteinProduct""".split()
ORS = """Maximum AlgebraicSum BoundedSum DrasticSum NilpotentMaximum HamacherSum EinsteinSum
    NormalizedSum UnboundedSum""".split()
DEFUZZIFIERS = "Centroid Bisector SmallestOfMaximum LargestOfMaximum MeanOfMaximum".split()
FORMULAS = [
    "a - b - 2 * a / (b + 20) + 2 ^ 2 ^ 0.5",
    "pow(a + 2, b / 5) + (~a) ^ 3 / 100 + a % 3 + fmod(b - 5, 2)",
    "sin(a) + cos(b) * tan(a / 10) + atan2(a - 5, b - 5) + atan(a)",
    "asin(a / 12) + acos(b / 12) + sqrt(fabs(a)) + exp(b / 10)",
    "log(a + 2) + log10(b + 2) + log1p(a + 1) + floor(a) + ceil(b) + round(a - 5)",
    "sinh(a / 5) + cosh(b / 5) + tanh(a - 5) + asinh(b - 5) + acosh(a + 3) + atanh(b / 12)",
    "min(a, b) + max(a, 4) + gt(a, b) + le(a, 3) + (ge(a, 5) and lt(b, 5) or eq(a, a + 1))",
]

INPUTS = "".join(
    f"InputVariable: {name}\n range: 0 10\n term: low Ramp 7 1\n term: mid Triangle 1 4.5 9\n"
    " term: high Ramp 3 9.5\n"
    for name in "ab"
)
SINGLETONS = " term: p Constant 1\n term: q Constant 4\n term: r Constant 9\n"
TRIANGLES = " term: p Triangle -1 1 4\n term: q Trapezoid 2 4 5 8\n term: r Ramp 6 9\n"
RULES = [
    "if a is low and b is not high then {} is p",
    "if a is mid or b is low and a is high then {} is q with 0.7",
    "if (a is high or b is mid) and b is high then {} is r with 0.9",
    "if b is mid then {} is p with 0.4",
]


def output(name, terms, defuzzifier="WeightedAverage", aggregation=None):
    aggregation = aggregation or ("Maximum" if defuzzifier in DEFUZZIFIERS else "UnboundedSum")
    resolution = " 20000" if defuzzifier in DEFUZZIFIERS else ""
    return (
        f"OutputVariable: {name}\n range: 0 10\n aggregation: {aggregation}\n"
        f" defuzzifier: {defuzzifier}{resolution}\n default: 3\n{terms}"
    )


def block(name, rules=RULES, **settings):
    plain = {"conjunction": "Minimum", "disjunction": "Maximum", "implication": "Minimum"}
    lines = {**plain, "activation": "General", **settings}.items()
    return "".join(
        ["RuleBlock:\n"]
        + [f" {key}: {value}\n" for key, value in lines]
        + [f" rule: {rule.format(name)}\n" for rule in rules]
    )


@unittest.skipUnless(shutil.which("fuzzylite"), "skipped: the fuzzylite program is not installed")
class Fuzzylite(TwinCase):
    def setUp(self):
        super().setUp()
        draw = random.Random(4)
        self.rows = [[round(draw.uniform(-1, 11), 3) for _ in "ab"] for _ in range(40)]

    def fuzzylite(self, *arguments):
        command = ["fuzzylite", *arguments, "-decimals", "9"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def agree(self, ours, theirs, tolerance, names="a,b"):
        Path("rows.csv").write_text("\n".join([names] + [f"{a},{b}" for a, b in self.rows]))
        Path("rows.fld").write_text("".join(f"{a} {b}\n" for a, b in self.rows))
        got = self.result("infer", ours, "rows.csv")["actions"]
        table = self.fuzzylite("-i", theirs, "-of", "fld", "-d", "rows.fld").split("\n")
        header, *rows = (line.split() for line in table if line)
        self.assertEqual(len(rows), len(self.rows), table)
        for name, column in got.items():
            for value, row in zip(column, rows):
                wanted = float(row[header.index(name)])
                with self.subTest(name, row=row[:2]):
                    if math.isnan(wanted):
                        self.assertIsNone(value)
                    else:
                        self.assertAlmostEqual(value, wanted, delta=tolerance)

    def check(self, parts, tolerance, inputs=INPUTS):
        """Each part is an output and its rules."""
        outputs, blocks = zip(*parts)
        Path("a.fll").write_text("Engine: a\n" + inputs + "".join(outputs + blocks))
        self.agree("a.fll", "a.fll", tolerance)

    def test_every_set_and_hedge_gives_its_degree(self):
        terms = "".join(f" term: t{i} {shape}\n" for i, shape in enumerate(SETS))
        hedges = ["very", "somewhat", "extremely", "seldom", "not very", "very not"]
        conditions = [f"b is t{i}" for i in range(len(SETS))] + [f"a is {h} mid" for h in hedges]
        parts = [
            (
                output(f"z{i}", SINGLETONS, "WeightedSum").replace("default: 3", "default: 0"),
                block(f"z{i}", [f"if {condition} then {{}} is p"]),
            )
            for i, condition in enumerate([*conditions, "a is any"])
        ]
        self.check(parts, 2e-6, INPUTS + terms)

    def test_every_operator_activation_and_kind_of_term(self):
        settings = [{"conjunction": norm} for norm in ANDS] + [{"disjunction": n} for n in ORS]
        settings += [
            {"activation": activation}
            for activation in "First 2 0.3,Last 1 0.1,Highest 2,Lowest 2,Proportional,"
            "Threshold >= 0.45,Threshold < 0.33".split(",")
        ]
        parts = [
            (output(f"z{i}", SINGLETONS, "WeightedSum"), block(f"z{i}", **each))
            for i, each in enumerate(settings)
        ]
        terms = [f"Function {formula}" for formula in FORMULAS] + ["Linear 0.5 -2 1", "Ramp 8 2"]
        terms += ["Sigmoid 5 -2", "Function z0 + x"]
        parts += [
            (
                output(f"f{i}", f" term: p {term}\n"),
                block(f"f{i}", ["if a is mid then {} is p with 0.99"]),
            )
            for i, term in enumerate(terms)
        ]
        hedged = ["if a is mid then {0} is very p and {0} is r", "if z0 is q then {} is somewhat q"]
        parts += [(output("hedged", SINGLETONS), block("hedged", hedged))]
        held = SINGLETONS + " lock-previous: true\n lock-range: true\n term: s Constant 30\n"
        parts += [(output("held", held), block("held", [RULES[0], "if a is mid then {} is s"]))]
        self.check(parts, 1e-4)

    def test_every_way_to_infer_with_sets(self):
        parts = [
            (output(f"d{i}", TRIANGLES, d), block(f"d{i}")) for i, d in enumerate(DEFUZZIFIERS)
        ]
        parts += [
            (output(f"o{i}", TRIANGLES, "Centroid", norm), block(f"o{i}"))
            for i, norm in enumerate(ORS)
            if norm not in ("DrasticSum", "NilpotentMaximum")
        ]
        parts += [
            (output(f"i{i}", TRIANGLES, "Centroid"), block(f"i{i}", implication=norm))
            for i, norm in enumerate(ANDS)
            if norm.endswith("Product") and norm != "DrasticProduct"
        ]
        for i in range(0, len(SETS) - 1, 3):
            terms = "".join(f" term: {n} {shape}\n" for n, shape in zip("pqr", (SETS * 2)[i:]))
            parts += [(output(f"s{i}", terms, "Centroid"), block(f"s{i}"))]
        self.check(parts, 0.01)

    def test_fuzzylite_reads_what_is_exported(self):
        Path("a.fcl").write_text("""FUNCTION_BLOCK
            VAR_INPUT a : REAL; b : REAL; END_VAR
            VAR_OUTPUT y : REAL; z : REAL; END_VAR
            FUZZIFY a TERM min := (1, 1) (7, 0); TERM max := GBELL 3 2 8; END_FUZZIFY
            FUZZIFY b TERM low := TRAPE -2 0 2 8; TERM high := SIGM 1 5; END_FUZZIFY
            DEFUZZIFY y TERM p := TRIAN 0 1 2; TERM q := COSINE 3 7; METHOD : COA; END_DEFUZZIFY
            DEFUZZIFY z TERM p := 1; TERM q := FUNCTION LOG(a + 12) * -2 + 0.00001 * b;
                METHOD : COGF; END_DEFUZZIFY
            RULEBLOCK one AND : PROD; ACCU : MAX;
                RULE 1 : IF a IS min OR a IS max AND b IS low THEN y IS p, z IS p;
                RULE 2 : IF NOT (a IS min AND b IS NOT high) THEN y IS q, z IS q WITH 0.6;
                RULE 3 : IF b IS high THEN z IS p WITH 0.8;
            END_RULEBLOCK END_FUNCTION_BLOCK""")
        self.assertIn("z_degrees", self.call("export", "a.fcl", "-o", "b.fll")[1])
        self.agree("a.fcl", "b.fll", 0.01)
        self.call("export", "a.fcl", "-o", "c.fcl", "--dialect", "fuzzylite")
        converted = self.fuzzylite("-i", "c.fcl", "-of", "fll")
        Path("c.fll").write_text(converted.replace("Bisector 100", "Bisector 20000"))
        self.agree("a.fcl", "c.fll", 0.01)

        self.rows = [[1300 * a, b] for a, b in self.rows]
        self.call("export", PACESETTER, "-o", "pace.fll")
        self.agree(PACESETTER, "pace.fll", 0, "energy_j,speed_mps")


if __name__ == "__main__":
    unittest.main()
