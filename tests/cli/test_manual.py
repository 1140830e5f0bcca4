"""The manual is short, its links resolve, the README lists its pages, and its learner compiles."""

import re
import subprocess
import unittest

from support import ROOT

README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").rglob("*.md"))
MOST_WORDS_A_PAGE = 757  # on average: 25,000 for 33 pages
NOT_COUNTED = ("config.md",)  # the program writes it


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

    def test_the_manual_stays_short(self):
        written = [page for page in (README, *PAGES) if page.name not in NOT_COUNTED]
        words = sum(len(page.read_text().split()) for page in written)
        self.assertLess(words, MOST_WORDS_A_PAGE * len(written))

    def test_the_pages_that_the_source_names_exist(self):
        folders = ("bench", "configs", "host", "include", "kernels")
        files = [path for name in folders for path in (ROOT / name).rglob("*") if path.is_file()]
        named = {
            page for path in files for page in re.findall(rb"docs/[\w/-]+\.md", path.read_bytes())
        }
        self.assertTrue(named)
        self.assertEqual([page for page in named if not (ROOT / page.decode()).exists()], [])

    def test_the_example_learner_compiles(self):
        flags = ["-fsyntax-only", "-Wall", "-Werror", "-I.", "-Iinclude"]
        command = ["cc", *flags, "docs/examples/climb.c"]
        built = subprocess.run(command, cwd=ROOT, text=True, capture_output=True)
        self.assertEqual(built.returncode, 0, built.stderr)


if __name__ == "__main__":
    unittest.main()
