"""The docs must not drift from the product."""

import os
import re
import subprocess
import unittest

import functions

TOP = functions.PAGE.parents[1]
WEIR = os.path.join(os.environ["WEIR_TEST_BUILD"], "weir")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Docs(unittest.TestCase):
    def test_the_function_list_is_the_registry(self):
        page = functions.current_page(WEIR)
        self.assertIn(" date_trunc", page.replace("\n", " "))
        self.assertTrue(page == functions.PAGE.read_text(encoding="utf-8"), "run tests/docs/functions.py")

    def test_links_lead_somewhere(self):
        for page in [TOP / "README.md", TOP / "tests/README.md", *TOP.glob("docs/*.md")]:
            for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8")):
                target = page.parent / name if name else page
                self.assertTrue(target.exists(), f"{page.name} links to {name}")
                self.assertTrue(not anchor or anchor in anchors(target), f"{page.name} links to {name}#{anchor}")

    def test_the_readme_lists_every_page(self):
        readme = (TOP / "README.md").read_text(encoding="utf-8")
        self.assertEqual([page.name for page in TOP.glob("docs/*.md") if f"| [docs/{page.name}]" not in readme], [])

    def test_every_setting_of_weirs_own_is_listed(self):
        shown = subprocess.run([WEIR, "--format", "csv", "-c", "SHOW ALL"], check=True, capture_output=True, text=True)
        page = (TOP / "docs/settings.md").read_text(encoding="utf-8")
        self.assertEqual(dict(re.findall(r"^\| `(weir\.\w+)` \| `(.*?)`", page, re.MULTILINE)),
                         dict(re.findall(r"^(weir\.\w+),(.*?),", shown.stdout, re.MULTILINE)))
