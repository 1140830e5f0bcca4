"""`stampede new`, and the tutorial's commands, edits and game, as they are written."""

import os
import re
import unittest
from pathlib import Path

from support import ROOT, STAMPEDE, Case, snapshot

BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/guide/tutorial.md").read_text(), re.S)


def edit_guard(folder, diff):
    old = "".join(line[1:] for line in diff.splitlines(True) if line[0] != "+")
    new = "".join(line[1:] for line in diff.splitlines(True) if line[0] != "-")
    (file,) = (path for path in folder.iterdir() if old in path.read_text())
    file.write_text(file.read_text().replace(old, new))


class Tutorial(Case):
    def test_the_tutorial(self):
        os.mkdir("bin")
        os.symlink(STAMPEDE, "bin/stampede")
        env = {**os.environ, "PATH": f"{Path.cwd() / 'bin'}:{os.environ['PATH']}"}
        printed = []
        for language, block in BLOCKS:
            if language == "sh":
                printed += [self.shell("sh", "-c", line, env=env) for line in block.splitlines()]
            elif language == "diff":
                edit_guard(Path("guard"), block)
            elif language == "c":
                Path("game.c").write_text(block)
            else:
                self.assertIn(block.strip(), printed[-1])
        self.assertIn("0 errors, 0 warnings", printed[1])
        rates = [float(rate) for rate in re.findall(r"success rate  +(\S+)", "".join(printed))]
        self.assertEqual(len(rates), 2)
        self.assertGreater(min(rates), 0.9)
        self.assertRegex(printed[-1], r"caught after \d")

    def test_new_replaces_nothing(self):
        made = self.result("new", "my gâme/guard")
        self.assertEqual(Path(made["task"]).read_bytes(), (ROOT / "configs/chase.c").read_bytes())
        os.remove(made["task"])
        Path(made["config"]).write_text("mine")
        self.refused(["new", "my gâme/guard"], "config.yaml exists")
        self.assertEqual(snapshot("my gâme/guard"), {"config.yaml": b"mine"})
        self.refused(["new", made["config"]], "cannot be a folder")


if __name__ == "__main__":
    unittest.main()
