"""Large statements give their answer, and those past a limit an error that names it. See docs/limits.md."""

import os
import resource
import sqlite3
import subprocess
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

from shapes import SHAPES, TABLE, listed, nested

WEIR = str(Path(os.environ["WEIR_TEST_BUILD"]) / "weir")
POSTGRES = os.environ["WEIR_TEST_POSTGRES"]
PSQL = ["/usr/lib/postgresql/15/bin/psql", "-Xq"]
SMALL_STACK = 256 * 1024

# Each CTE is written in place twice, so the plan doubles with each.
DOUBLING = "WITH c1 AS (SELECT 1 AS n), " + ", ".join(
    f"c{i + 1} AS NOT MATERIALIZED (SELECT n FROM c{i} UNION ALL SELECT n FROM c{i})"
    for i in range(1, 40)) + " SELECT count(*) FROM c40"


def run(sql, *arguments, stack=None):
    def limit_stack():
        if stack is not None:
            resource.setrlimit(resource.RLIMIT_STACK, (stack, stack))
    return subprocess.run([WEIR, "--format", "csv", *arguments, "-f", "/dev/stdin"], input=sql, text=True,
                          capture_output=True, preexec_fn=limit_stack, timeout=300)


class Limits(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        path = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="weir-limits-"))) / "s.db"
        with closing(sqlite3.connect(path)) as database:
            database.executescript(TABLE)
        cls.sqlite = f"s={path}"
        name = f"limits_{os.getpid()}"
        subprocess.run([*PSQL, f"{POSTGRES}/postgres", "-c", f"CREATE DATABASE {name}"], check=True)
        cls.addClassCleanup(subprocess.run, [*PSQL, f"{POSTGRES}/postgres", "-c", f"DROP DATABASE {name} (FORCE)"])
        subprocess.run([*PSQL, f"{POSTGRES}/{name}", "-c", TABLE], check=True)
        cls.postgres = f"s={POSTGRES}/{name}"

    def assert_answer(self, result, answer):
        self.assertEqual((result.returncode, result.stdout.split()[-1:]), (0, [str(answer)]), result.stderr[:300])

    def assert_refused(self, result, sqlstate, text):
        self.assertEqual(result.returncode, 1, result.stderr[:300])
        self.assertRegex(result.stderr[:300], rf"{text}.*\(SQLSTATE {sqlstate}\)")

    def test_every_shape_at_a_tenth_of_its_size(self):
        for name, shape in SHAPES.items():
            for source in self.sqlite, self.postgres:
                with self.subTest(name, source=source):
                    size = min(shape.size // 10, 2000)
                    self.assert_answer(run(shape.sql(size).replace("{t}", "s.t"), source), shape.answer(size))

    def test_sizes_at_which_the_optimizer_changes_its_way(self):
        for name, size in ("joined tables", 50), ("a chain of joins", 80), ("aggregates", 250), ("sort keys", 450):
            with self.subTest(name):
                shape = SHAPES[name]
                self.assert_answer(run(shape.sql(size).replace("{t}", "s.t"), self.sqlite), shape.answer(size))

    def test_a_long_chain_of_set_operations_across_sources(self):
        links = " ".join(f"EXCEPT SELECT id FROM {'sr'[i % 2]}.t WHERE id = {i}" for i in range(2, 302))
        result = run(f"SELECT count(*) FROM (SELECT id FROM s.t {links}) c", self.sqlite, "r" + self.sqlite[1:])
        self.assert_answer(result, 2)

    def test_a_huge_plan_runs_in_short_batches(self):
        """Every kind of join, on rows that have several matches and none, under 120 joins of 600 columns."""
        sql = f"""
            WITH w AS MATERIALIZED (SELECT DISTINCT n, {listed('n + # AS c#', 600)} FROM generate_series(1, 50) n)
            SELECT md5(string_agg(s::text, '' ORDER BY n, a, b, e)) FROM (
                SELECT *, n IN (SELECT 3 * id FROM t), n NOT IN (SELECT id FROM t) FROM w
                LEFT JOIN (SELECT i AS a FROM generate_series(1, 90) i) a ON a % 9 = n AND a <> 10
                FULL JOIN (SELECT i AS b FROM generate_series(1, 70) i) b ON b / 2 + 30 = n
                LEFT JOIN generate_series(1, n % 7) e ON true
                {listed('LEFT JOIN (SELECT id AS k# FROM t) t# ON k# = c#', 120, ' ')}
                WHERE NOT EXISTS (SELECT FROM t WHERE id + 40 = n)) s"""
        expected = subprocess.check_output([*PSQL, "-At", self.postgres.removeprefix("s="), "-c", sql], text=True)
        self.assert_answer(run(f"SET search_path = s; {sql}", self.sqlite), expected.strip())

    def test_a_small_main_thread_takes_every_depth(self):
        for name, shape in SHAPES.items():
            if shape.is_nested:
                with self.subTest(name):
                    result = run(shape.sql(shape.size).replace("{t}", "s.t"), self.sqlite, stack=SMALL_STACK)
                    self.assert_answer(result, shape.answer(shape.size))

    def test_a_refusal_names_its_limit(self):
        for sql, sqlstate, text in [
            ("SELECT " + nested("(", "1", ")", 100_000), "54001", "10000 levels"),
            ("SELECT " + listed("#", 1665), "54011", "1664"),
            ("SELECT 1 ORDER BY " + listed("random() * #", 1665), "54011", "1664"),
            ("SELECT 1 GROUP BY " + listed("1 + #", 1665), "54011", "1664"),
            (f"SELECT concat({listed('#', 101)})", "54023", "100 arguments"),
            (f"CREATE TEMP TABLE wide ({listed('c# int', 1601)})", "54011", "1600 columns"),
        ]:
            with self.subTest(sql[:30]):
                self.assert_refused(run(sql), sqlstate, text)

    def test_planning_has_a_memory_limit(self):
        self.assert_refused(run(f"SET weir.memory_limit = '1MB'; {DOUBLING}"), "54001", "256 MB to plan")

    def test_planning_obeys_the_timeout(self):
        self.assert_refused(run(f"SET statement_timeout = 20; {DOUBLING}"), "57014", "statement timeout")
