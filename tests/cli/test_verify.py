"""weir verify, and the list of what is pushed where."""

import subprocess
import sys
from pathlib import Path

from support import H2, POSTGRES, WEIR, CommandTest

ROOT = Path(__file__).resolve().parents[2]
BASE = """form literal (int8|text) if $1 null => NULL
form literal (int8) => $1.digits
form literal (text) => $1.text
form read select (int8|int4|text|bool) => $1
"""


class VerifyTest(CommandTest):
    def assert_verifies(self, uri):
        result = subprocess.run([WEIR, "verify", uri], capture_output=True, text=True, cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stdout[-4000:] + result.stderr)
        self.assertRegex(result.stdout, r": [1-9]\d+ ok, 0 wrong, \d+ untested")

    def counterexample(self, entry):
        (self.folder / "my.dialect").write_text(f"{BASE}exact length (text) => length($1)\n{entry}\n")
        status, output, errors = self.run_weir("verify", "--dialect", "my.dialect", "shop.db")
        self.assertEqual((status, errors), (1, ""))
        self.assertRegex(output, r"my.dialect:5 +ok ")
        self.assertIn(" 1 wrong,", output)
        return output.split(f"my.dialect:6: {entry}\n")[1]

    def test_sqlite_passes_and_is_unchanged(self):
        before = (self.folder / "shop.db").read_bytes()
        self.assert_verifies("shop.db")
        self.assertEqual((self.folder / "shop.db").read_bytes(), before)

    def test_postgres_passes(self):
        self.assert_verifies(f"{POSTGRES}/postgres")

    def test_h2_passes(self):
        self.assert_verifies(f"{H2}/verify")

    def test_a_wrong_value(self):
        self.assertIn("values: 'é'::text\n  Weir:   'É'\n  source: 'é'",
                      self.counterexample("exact upper (text) => upper($1)"))

    def test_a_missing_error(self):
        self.assertIn("Weir:   error 22012", self.counterexample("exact % (int8, int8) => $1 % $2"))

    def test_a_superset_that_drops_a_row(self):
        self.assertIn("drops the row", self.counterexample("superset <= (int8, int8) => $1 < $2"))

    def test_a_wrong_aggregate(self):
        self.assertIn("source:", self.counterexample("exact count (int8) => count(DISTINCT $1 % 2)"))

    def test_wrong_calls(self):
        for arguments in [[], ["--dialect"], ["--nope", "shop.db"], ["shop.db", "shop.db"]]:
            self.assertEqual(self.run_weir("verify", *arguments)[0], 2)
        self.failure("58P01", "verify", "--dialect", "absent.dialect", "shop.db")

    def test_the_documented_list_is_current(self):
        before = (ROOT / "docs/pushdown.md").read_text()
        after = subprocess.run([sys.executable, ROOT / "dialects/document.py"],
                               capture_output=True, text=True, check=True)
        self.assertTrue(after.stdout in before, "run dialects/document.py --write")
