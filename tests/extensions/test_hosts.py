"""One extension, built outside the tree against an installation, loads into every kind of host."""

import shlex
import shutil
import sqlite3
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

from shared import BUILD, TOP, Gateway
from test_examples import STRICT, build_flags, output

HOSTS = TOP / "tests/extensions/hosts"
RULE = "year_range.year_to_range"
DATES = "(VALUES (date '2023-12-31'), ('2024-01-01'), ('2024-12-31'), ('2025-01-01')) t (day)"
QUERY = f"SELECT day FROM {DATES} WHERE extract(year FROM day) = 2024"
ANSWER = "2024-01-01\n2024-12-31\n"
EXPLAIN = f"EXPLAIN (VERBOSE) {QUERY}"


class HostsTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="weir-hosts-")))
        first = cls.folder / "first"
        output("make", "-C", BUILD, "install", f"prefix={first}", MAKEFLAGS="")

        def describe(*options):
            return shlex.split(output("pkg-config", *options, "weir", PKG_CONFIG_PATH=str(first / "lib/pkgconfig")))

        cls.extension = cls.folder / "year_range.so"
        output("cc", "-std=c99", *STRICT, "-shared", "-fPIC", *describe("--cflags"), "-o", cls.extension,
               TOP / "docs/examples/year_range.c")
        needed = shlex.split(output("pkg-config", "--libs", *describe("--print-requires-private")))
        program = ["cc", *build_flags(), *describe("--cflags"), HOSTS / "linked.c", "-o"]
        output(*program, first / "bin/static", first / "lib/libweir.a", *needed, "-lm", "-pthread")
        output(*program, cls.folder / "shared", *describe("--libs"))
        output("cc", *build_flags(), HOSTS / "odbc.c", "-o", cls.folder / "odbc", "-lodbc")
        # Nothing may depend on where it was configured, or installed, to be.
        cls.prefix = Path(shutil.move(first, cls.folder / "moved"))
        cls.weir = cls.prefix / "bin/weir"

    def check_host(self, run):
        """`run` loads an extension and gives the text of a statement's rows."""
        self.assertEqual(run(self.extension, QUERY), ANSWER)
        self.assertIn(RULE, run(self.extension, EXPLAIN))
        self.assertEqual(run("guard", "SELECT path FROM weir.extensions WHERE name = 'guard'"),
                         f"{self.prefix.resolve()}/lib/weir/guard.so\n")

    def test_what_is_installed(self):
        self.assertEqual(sorted(path.name for path in (self.prefix / "lib/weir").iterdir()),
                         ["constraints.so", "guard.so", "skipping.so"])
        for path in (self.prefix / "lib/weir").iterdir():
            self.assertNotIn("weir", output("nm", "--dynamic", "--undefined-only", path))

    def test_command(self):
        (self.folder / "link").symlink_to(self.weir)
        self.check_host(lambda name, sql: output(self.folder / "link", "--format", "csv", "--extension", name,
                                                 "-c", sql).partition("\n")[2])

    def test_server(self):
        with Gateway(weir=self.weir) as gateway, gateway.connect() as client:
            def run(name, sql):
                client.execute(f"LOAD '{name}'")
                return "".join(f"{row[0]}\n" for row in client.execute(sql))
            self.check_host(run)

    def test_static_program(self):
        self.check_host(lambda name, sql: output(self.prefix / "bin/static", name, sql))
        self.assertEqual(output(self.prefix / "bin/static", "guard", "SELECT own()"), "linked in\n")
        self.assertEqual(output(self.prefix / "bin/static", "nowhere", "SELECT 1"), "58P01\n")

    def test_shared_library(self):
        self.check_host(lambda name, sql: output(self.folder / "shared", name, sql,
                                                 LD_LIBRARY_PATH=str(self.prefix / "lib")))

    def test_odbc_driver_in_process(self):
        def run(name, sql):
            return output(self.folder / "odbc", f"Driver={self.prefix}/lib/libweirodbc.so;"
                          f"Catalog={self.folder}/odbc.db;Extensions={name}", sql)
        self.check_host(run)
        self.assertIn("could not load extension", run("nowhere", "SELECT 1"))

    def test_the_rule_reaches_a_source(self):
        with closing(sqlite3.connect(self.folder / "log.db")) as log:
            log.executescript("CREATE TABLE t (day date); INSERT INTO t VALUES ('2023-05-05'), ('2024-05-05')")
        sql = "SELECT count(*) FROM t WHERE extract(year FROM day) = 2024 OR day IS NULL"
        shown = output(self.weir, "--format", "csv", self.folder / "log.db", "--extension", "year_range", "-c", sql,
                       "-c", f"EXPLAIN {sql}", WEIR_EXTENSION_PATH=f"/nowhere:{self.folder}")
        self.assertTrue(shown.startswith("count\n1\n"), shown)
        self.assertRegex(shown, r"Remote SQL: .*2025-01-01")

    def test_the_manual_shows_the_example(self):
        self.assertIn((TOP / "docs/examples/year_range.c").read_text().partition("*/\n")[2],
                      (TOP / "docs/extensions.md").read_text())
