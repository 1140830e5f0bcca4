"""The manual's links lead somewhere, the README lists its pages, and its learner compiles."""

import re
import subprocess
import unittest

from support import ROOT

README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").rglob("*.md"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def links(text):
    return re.findall(r"\]\((?![a-z]+:)([^)#\s]*)(?:#([^)]*))?\)", re.sub(r"`[^`]*`", "", text))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(unittest.TestCase):
    def test_every_link_and_anchor_resolves(self):
        found = [(page, *link) for page in (README, *PAGES) for link in links(prose(page))]
        self.assertGreater(len(found), len(PAGES))
        for page, path, anchor in found:
            with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                target = page.parent / path if path else page
                self.assertTrue(target.exists())
                if anchor:
                    self.assertIn(anchor, anchors(target))

    def test_the_readmes_table_has_every_page(self):
        rows = "\n".join(re.findall(r"^\|.*", prose(README), re.M))
        self.assertEqual(sorted({ROOT / path for path, _ in links(rows)}), PAGES)

    def test_the_example_learner_compiles(self):
        (learner,) = re.findall(
            r"```c\n(.*?)```", (ROOT / "docs/project/architecture.md").read_text(), re.S
        )
        command = ["cc", "-fsyntax-only", "-Wall", "-Werror", "-I.", "-Iinclude", "-xc", "-"]
        built = subprocess.run(command, input=learner, cwd=ROOT, text=True, capture_output=True)
        self.assertEqual(built.returncode, 0, built.stderr)


if __name__ == "__main__":
    unittest.main()
