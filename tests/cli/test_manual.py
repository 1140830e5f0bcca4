"""The manual's links lead somewhere, and the README lists all of its pages."""

import re
import unittest

from support import ROOT

README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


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


if __name__ == "__main__":
    unittest.main()
