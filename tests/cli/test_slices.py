"""Statements that read one PostgreSQL over several connections at once."""

import os
import subprocess
import time
import unittest

import psycopg
from support import PATIENCE_SECONDS, POSTGRES, WEIR, CommandTest, psql

DATABASE = f"weir_slices_{os.getpid()}"
URI = f"{POSTGRES}/{DATABASE}"

# The row counts that the statistics claim make the scans look long.
TABLES = """
    CREATE TABLE facts AS SELECT i AS id, i % 10 AS digit FROM generate_series(1, 20000) AS i;
    ALTER TABLE facts ADD PRIMARY KEY (id);
    CREATE TABLE one AS SELECT 1 AS n;
    CREATE TABLE two AS SELECT 2 AS n;
    ANALYZE;
    UPDATE pg_class SET reltuples = 1e7 WHERE relname IN ('facts', 'one', 'two')"""
KEYS = "CREATE TEMP TABLE wanted AS SELECT i * 3 AS id FROM generate_series(1, 6000) AS i"
JOIN = "SELECT count(*), sum(digit + w.id) FROM wanted w JOIN facts USING (id)"
JOINED = f"6000,{sum(i * 3 + i * 3 % 10 for i in range(1, 6001))}"
# md5(random()) keeps the union in Weir.
UNION = ("SELECT n FROM one WHERE md5(random()::text) > '' UNION ALL"
         " SELECT n FROM two WHERE md5(random()::text) > ''")


class Slices(CommandTest):
    @classmethod
    def setUpClass(cls):
        psql("-c", f"CREATE DATABASE {DATABASE}")
        cls.addClassCleanup(psql, "-c", f"DROP DATABASE {DATABASE} WITH (FORCE)")
        cls.admin = cls.enterClassContext(psycopg.connect(URI, autocommit=True))
        cls.admin.execute(TABLES)

    def arguments(self, *statements, options=""):
        setup = [f"ATTACH '{URI}' AS pg {options}", "SET weir.threads = 2"]
        return [part for statement in (*setup, *statements) for part in ("-c", statement)]

    def check_join(self, is_sliced, *before, options=""):
        output = self.csv(*self.arguments(KEYS, *before, JOIN, f"EXPLAIN ANALYZE {JOIN}", options=options))
        self.assertIn(f"\n{JOINED}\n", output)
        self.assertEqual("Connections: 2" in output, is_sliced, output)

    def test_a_long_list_of_keys_is_sliced(self):
        self.check_join(True)
        self.check_join(True, "BEGIN")

    def test_but_not_where_another_connection_would_see_other_rows(self):
        self.check_join(False, "BEGIN ISOLATION LEVEL REPEATABLE READ")
        self.check_join(False, "BEGIN", "UPDATE facts SET digit = digit WHERE id = 3")

    def test_nor_where_each_slice_would_read_the_whole_table(self):
        self.admin.execute("UPDATE pg_class SET reltuples = 5e5 WHERE relname = 'facts'")
        self.addCleanup(self.admin.execute, "UPDATE pg_class SET reltuples = 1e7 WHERE relname = 'facts'")
        self.check_join(False)
        self.admin.execute(f"ALTER DATABASE {DATABASE} SET random_page_cost = 1.1")
        self.addCleanup(self.admin.execute, f"ALTER DATABASE {DATABASE} RESET random_page_cost")
        self.check_join(True)

    def test_nor_without_room(self):
        self.check_join(False, options="WITH (pool_size = 2)")
        self.check_join(False, "SET weir.threads = 1")

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.admin.execute(f"SELECT {condition}").fetchone()[0]:
            self.assertLess(time.monotonic(), deadline, condition)
            time.sleep(0.01)

    def test_branches_of_a_union_run_at_once(self):
        output = self.csv(*self.arguments(UNION, f"EXPLAIN ANALYZE {UNION}"))
        self.assertIn("\nn\n1\n2\n", output)
        self.assertIn("Connections: 2", output)

    def test_a_branch_that_meets_a_lock_goes_back_to_the_first_connection_and_its_snapshot(self):
        count = "(SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND {})"
        with psycopg.connect(URI) as other:
            command = [WEIR, "--format", "csv", *self.arguments(UNION, "SELECT 'described'"), "-f", "-"]
            process = self.enterContext(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                                         text=True))
            self.assertIn("described\n", iter(process.stdout.readline, ""))
            other.execute("LOCK two")
            other.execute("INSERT INTO two VALUES (3)")
            process.stdin.write(UNION)
            process.stdin.close()
            self.wait_for(count.format("wait_event = 'relation' AND query_start < now() - interval '300 ms'") + " = 1")
        self.addCleanup(self.admin.execute, "DELETE FROM two WHERE n = 3")
        self.assertEqual(process.stdout.read(), "n\n1\n2\n")


if __name__ == "__main__":
    unittest.main()
