"""The docs must not drift from the product."""

import os
import re
import unittest

import functions

TOP = functions.PAGE.parents[1]


class Docs(unittest.TestCase):
    def test_the_function_list_is_the_registry(self):
        page = functions.current_page(os.path.join(os.environ["WEIR_TEST_BUILD"], "weir"))
        self.assertIn(" date_trunc", page.replace("\n", " "))
        self.assertTrue(page == functions.PAGE.read_text(encoding="utf-8"), "run tests/docs/functions.py")

    def test_links_lead_somewhere(self):
        for page in [TOP / "README.md", TOP / "tests/README.md", *TOP.glob("docs/*.md")]:
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")
