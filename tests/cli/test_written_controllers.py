"""Rule bases, trees and behaviours as people save them, and with whatever they write in them."""

import csv
import io
import json
import re
import unittest
from pathlib import Path

from support import Case

SAMPLES = {
    "a.fll": """\
# Größe
InputVariable: x
    range: 0 1000
    term: near Ramp 1000 0.5
OutputVariable: z
    term: go Constant 1000
RuleBlock: main
    rule: if x is near then z is go
""",
    "a.fcl": """\
// Größe
FUNCTION_BLOCK main
FUZZIFY x
    TERM near := (0.5, 1) (1000, 0);
END_FUZZIFY
DEFUZZIFY z
    TERM go := 1000;
END_DEFUZZIFY
RULEBLOCK main
    RULE 1 : IF x IS near THEN z IS go;
END_RULEBLOCK
""",
    "a.tree": """\
# Größe
if x < 0.5
    z = 1000
""",
    "a.yaml": """\
# Größe
states:
    near:
        do:
            z: 1000 * x + 0.5
""",
}
FORMS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", " \n\n")).encode(),
    "1e3": lambda text: text.replace("1000", "1e3").encode(),
    "1_000": lambda text: text.replace("1000", "1_000").encode(),
    "other case": lambda text: text.swapcase().encode(),
}
AWKWARD = '=é "a", b\\ *?? <b>&lt; %s\\'


class Written(Case):
    def compiled(self, path):
        """The exported header, which holds all that decides how it acts."""
        self.call("export", path, "-o", "same.h")
        return Path("same.h").read_text()

    def test_each_form_gives_the_clean_files_controller(self):
        Path("my fïles").mkdir()
        for name, text in SAMPLES.items():
            Path(name).write_text(text)
            wanted = self.compiled(name).lower()
            other = Path("my fïles", name.upper())
            for form, save in FORMS.items():
                with self.subTest(f"{name}, {form}"):
                    other.write_bytes(save(text))
                    self.assertEqual(self.compiled(other).lower(), wanted)

    def test_a_decimal_comma_or_a_title_is_refused_with_its_line(self):
        for name, text in SAMPLES.items():
            line = text[: text.index("0.5")].count("\n") + 1
            Path(name).write_text(text.replace("0.5", "0,5"))
            message = self.refused(["inspect", name], f"{name}:{line}:")
            self.assertRegex(message, r"a point|\d\.5")
            Path(name).write_text("Guard rules\n" + text.split("\n", 1)[1])
            self.assertRegex(self.refused(["inspect", name]), f"{name}:[12]:")

    def test_a_states_name_stays_text(self):
        Path("a.yaml").write_text(f"states:\n  '{AWKWARD}': {{do: {{z: x}}}} # */ ??/\n")
        for ending in ("h", "dot", "h5"):
            self.call("export", "a.yaml", "-o", f"b.{ending}")
        self.call("export", "b.h5", "-o", "b.yaml")
        written = Path("a.yaml").read_text().replace(" # */ ??/", "")
        self.assertIn(written, self.result("inspect", "b.yaml")["description"])
        Path("game.c").write_text(
            '#include <stdio.h>\n#include "b.h"\nint main(void) {\n'
            "float x = 0, memory[B_MEMORY] = {0}, z;\n"
            "b_act(&x, memory, &z);\nputs(b_state_name(memory));\n}\n"
        )
        self.shell("cc", "-std=c99", "game.c", "-o", "game", "-lm")
        self.assertEqual(self.shell("./game"), AWKWARD + "\n")
        drawn = json.loads(self.shell("dot", "-Tjson", "b.dot"))["objects"][1]["_ldraw_"]
        self.assertEqual(drawn[-1]["text"], AWKWARD)

    def test_a_variables_name_stays_text(self):
        name = '=é,"z"\\*??/'
        Path("a.fll").write_text(re.sub(r"\bz\b", lambda _: name, SAMPLES["a.fll"]))
        self.assertEqual(self.result("inspect", "a.fll")["actions"][0]["name"], name)
        Path("in.csv").write_text("x\n1\n")
        out, _ = self.call("infer", "a.fll", "in.csv", "--backend", "c")
        self.assertEqual(list(csv.reader(io.StringIO(out))), [["'" + name], ["1000"]])


if __name__ == "__main__":
    unittest.main()
