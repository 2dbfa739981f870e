"""What the tests of the command share. `make check` sets the environment that they need."""

import os
import sqlite3
import subprocess
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

BUILD = Path(os.environ["WEIR_TEST_BUILD"])
WEIR = str(BUILD / "weir")
POSTGRES = os.environ["WEIR_TEST_POSTGRES"]
H2 = os.environ["WEIR_TEST_H2"]
PATIENCE_SECONDS = 60


def psql(*arguments):
    return subprocess.run(["/usr/lib/postgresql/15/bin/psql", "-X", *arguments, f"{POSTGRES}/postgres"], check=True,
                          capture_output=True, env={**os.environ, "LC_ALL": "C.UTF-8"}).stdout.decode()


class CommandTest(unittest.TestCase):
    """Each test runs in a folder of its own, which has the SQLite database shop.db."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="weir-cli-")))
        with closing(sqlite3.connect(self.folder / "shop.db")) as shop:
            shop.executescript("""
                CREATE TABLE orders (id integer PRIMARY KEY, total numeric(10,2) NOT NULL, remark text);
                CREATE INDEX by_total ON orders (total);
                INSERT INTO orders VALUES (1, 120.5, 'gift'), (2, 8, NULL);""")

    def run_weir(self, *arguments, stdin=b"", stdout=subprocess.PIPE):
        result = subprocess.run([WEIR, *arguments], input=stdin, stdout=stdout, stderr=subprocess.PIPE,
                                cwd=self.folder, timeout=PATIENCE_SECONDS)
        return result.returncode, (result.stdout or b"").decode(), result.stderr.decode()

    def output(self, *arguments, **options):
        """Standard output, of a run that must succeed in silence."""
        status, output, errors = self.run_weir(*arguments, **options)
        self.assertEqual((status, errors), (0, ""))
        return output

    def csv(self, *arguments, **options):
        return self.output("--format", "csv", *arguments, **options)

    def failure(self, sqlstate, *arguments, **options):
        """Standard error, of a run that must print nothing but one error. `sqlstate` is a pattern."""
        status, output, errors = self.run_weir(*arguments, **options)
        self.assertEqual((status, output), (1, ""), errors)
        self.assertRegex(errors, rf"\AERROR: .* \(SQLSTATE {sqlstate}\)\n")
        self.assertEqual(errors.count("ERROR:"), 1, errors)
        return errors
