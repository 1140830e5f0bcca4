"""Bytes that are not UTF-8 do no harm where nothing reads them, and are named where it matters."""

import unittest
from pathlib import Path

from support import ROOT, TWIN, TwinCase

RULES = """\
Engine: fan # {comment}
description: {comment}
InputVariable: {name}
    term: near Ramp 1 0
OutputVariable: z
    term: go Constant 1
RuleBlock: main
    rule: if {name} is near then z is go
"""
FILES = {
    "a.fll": (3, RULES),
    "a.tree": (2, "# {comment}\nif {name} < 0.5\n    z = 1\n"),
    "a.yaml": (2, "# {comment}\ndo: {{z: {name}}}\n"),
}
# The last byte of 表 in Shift-JIS, and of 功 in Big5, is a backslash.
WORDS = {"cp1252": "Größe", "shift_jis": "速度表", "big5": "成功"}
REMEDY = "Save the file as UTF-8"


class Encodings(TwinCase):
    def test_a_comment_may_hold_them_and_a_name_may_not(self):
        for file, (line, text) in FILES.items():
            for encoding, word in WORDS.items():
                with self.subTest(f"{file}, {encoding}"):
                    Path(file).write_bytes(text.format(comment=word, name="x").encode(encoding))
                    self.assertEqual(self.result("inspect", file)["senses"][0]["name"], "x")
                    Path(file).write_bytes(text.format(comment="", name=word).encode(encoding))
                    self.refused(["inspect", file], f"{file}:{line}:", REMEDY)

    def test_a_real_replacement_character_is_a_letter_like_another(self):
        Path("a.fll").write_text(RULES.format(comment="", name="x\ufffd"))
        self.assertEqual(self.result("inspect", "a.fll")["senses"][0]["name"], "x\ufffd")

    def test_utf_16_needs_its_mark(self):
        text = RULES.format(comment="", name="x")
        for encoding in ("utf-16-le", "utf-16-be"):
            Path("a.fll").write_bytes(("\ufeff" + text).encode(encoding))
            self.call("inspect", "a.fll")
            Path("a.fll").write_bytes(text.encode(encoding))
            self.refused(["inspect", "a.fll"], "a.fll", "UTF-8")

    def test_a_table_may_hold_them_in_what_is_not_used(self):
        Path("a.tree").write_text("if größe < 0.5\n    z = 1\n")
        Path("rows.csv").write_bytes("größe,".encode() + b"dur\xe9e\n0,caf\xe9\n\xa01,\x95\\\n")
        self.assertEqual(self.call("infer", "a.tree", "rows.csv")[0], "z\n1\n0\n")
        Path("rows.csv").write_bytes("größe\n0\n".encode("cp1252"))
        self.refused(["infer", "a.tree", "rows.csv"], "rows.csv:1:", REMEDY)
        Path("rows.csv").write_bytes("größe\n".encode() + b"\x960.5\n")
        self.refused(["infer", "a.tree", "rows.csv"], "rows.csv:2:", REMEDY)

    def test_a_comment_in_shift_jis_swallows_no_line_of_a_task(self):
        source = (ROOT / "configs/chase.c").read_text()
        Path("a.yaml").write_text("task: a.c\nlearner: {population: 4, episodes: 2}")
        train = ["train", "a.yaml", "--overwrite", "--iterations", 1, *TWIN]
        digests = set()
        for text in (source, source.replace(";\n", "; // 表\n")):
            Path("a.c").write_bytes(text.encode("shift_jis"))
            digests.add(self.result(*train)["digest"])
        self.assertEqual(len(digests), 1)


if __name__ == "__main__":
    unittest.main()
