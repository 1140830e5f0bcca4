"""Paths, option words and labels stay as they were typed, in all that the program writes."""

import json
import unittest
from pathlib import Path

from support import ROOT, TWIN, Case

FOLDER = '=é "q" *\\ ??! <!--<script>,#: %s\xa0\nx*'
TASK = 't "é" ??! \\%n.c'
LABEL = '</script>é??! ="a",\\*/\n%s'
MORE = f"""
struct stampede_parameters {{
    STAMPEDE_OPTION(mode, yes, null);
    STAMPEDE_SWITCH(null, 0);
    STAMPEDE_GRID(level);
}};
void stampede_draw(const stampede_episode *e, const stampede_state *me, stampede_canvas *canvas) {{
    // why??/
    stampede_plot(canvas, {json.dumps(LABEL, ensure_ascii=False)}, 1);
}}
"""


class UsersText(Case):
    def test_it_passes_through_a_run_its_headers_and_its_report(self):
        folder = Path(FOLDER)
        folder.mkdir()
        source = (ROOT / "configs/cartpole.c").read_text().replace("stampede_draw(", "unused(")
        (folder / TASK).write_text(source + MORE, encoding="utf-16")
        (folder / "l é.csv").write_text("0;0,5\n1;0")
        (folder / "c.yaml").write_text(
            f"task: '{TASK}'\nparameters: {{mode: 'Null', 'null': on, level: .\\l é.csv}}\n"
            "iterations: 1\nmax_ticks: 5\nlearner:\n\tpopulation:\t4\n",
            encoding="utf-8",
        )
        self.call("train", folder / "c.yaml", "--out", "run", *TWIN)
        self.assertEqual(self.result("inspect", "run")["task"], TASK)

        # The first reads the stored config, and the second the resolved one.
        for world in ([], ["--config", "run/config.yaml"]):
            self.call("export", "run", "--world", "-o", "world.h", *world)
            for line in ("p.mode = 1;", "p.null = true;", "0x0p+0f, 0x1p-1f, 0x1p+0f, 0x0p+0f,"):
                self.assertIn(line, Path("world.h").read_text())
        self.call("export", "run", "-o", "brain.h")
        Path("game.c").write_text('#include "brain.h"\n')
        self.shell("cc", "-std=c99", "-Wall", "-Werror", "-fsyntax-only", "game.c")

        self.call("report", "run", "-o", "page.html", "--episodes", 2, *TWIN)
        page = Path("page.html").read_text()
        self.assertEqual(page.count("</script>"), page.count("<script"))
        self.assertIn(json.dumps(LABEL).replace("<", "\\u003c").replace("e9", "E9"), page)


if __name__ == "__main__":
    unittest.main()
