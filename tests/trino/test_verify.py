"""weir verify against Trino."""

import os
import subprocess
import unittest

from support import TrinoTest
from gateway import WEIR

SMALL_DIALECT = """has values
form literal (int4) if $1 null => CAST(NULL AS INTEGER)
form literal (int4) if $1 >= -7 => $1.digits
form read select (int4) => $1
exact abs (int4) => ABS($1)
exact - (int4) => $1
"""


class VerifyTest(TrinoTest):
    def verify(self, *arguments):
        result = subprocess.run([WEIR, "verify", *arguments, self.trino.uri("system/runtime")], capture_output=True,
                                text=True, cwd=self.gateway.folder)
        return result.returncode, result.stdout + result.stderr

    def test_a_wrong_entry_is_found(self):
        (self.gateway.folder / "small.dialect").write_text(SMALL_DIALECT)
        status, report = self.verify("--dialect", "small.dialect")
        self.assertEqual(status, 1, report)
        self.assertRegex(report, r"(?s)small.dialect:5 +ok .* 1 wrong,")
        self.assertIn("small.dialect:6: exact - (int4) => $1\n", report)

    @unittest.skipUnless("WEIR_TEST_TRINO_VERIFY" in os.environ, "it takes minutes; set WEIR_TEST_TRINO_VERIFY")
    def test_the_dialect_passes(self):
        status, report = self.verify()
        self.assertEqual(status, 0, report)
        self.assertRegex(report, r": [1-9]\d+ ok, 0 wrong, \d+ untested")
