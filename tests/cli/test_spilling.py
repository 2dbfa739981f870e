"""Answers under a tiny weir.memory_limit, or on several threads, against those of one thread with no limit."""

import os
import resource
import subprocess
import unittest

from support import PATIENCE_SECONDS, WEIR, CommandTest

TINY = "SET weir.memory_limit = '64kB'"

# `k` has duplicates and NULLs. Nearly every `hot` is 7.
TABLE = """
    CREATE TEMP TABLE {name} AS
    SELECT i AS id, nullif(i * {step} % {keys}, 11) AS k, CASE WHEN i % 9 = 0 THEN i ELSE 7 END AS hot, i % 5 AS few,
           CASE WHEN i % 13 > 0 THEN 'text ' || i * 31 % 4001 END AS s,
           CASE WHEN i % 100 = 0 THEN 1e30 + i ELSE i / 8.0 END AS n, i * interval '1 minute' AS span
    FROM generate_series(1, {rows}) AS i"""
TABLES = [TABLE.format(name="a", rows=7000, step=7919, keys=5003),
          TABLE.format(name="b", rows=6000, step=613, keys=9001)]
LITTLE = "(SELECT * FROM a WHERE id % 500 IN (0, 1, 2) OR k IS NULL) a"


def digest(query, ordered=False):
    """One row that changes with any of the query's, and with their order if that counts."""
    if ordered:
        return f"SELECT count(*), md5(string_agg(q::text, '')) FROM ({query}) q"
    return f"SELECT count(*), sum(('x' || left(md5(q::text), 12))::bit(48)::bigint) FROM ({query}) q"


def commands(statements):
    return [part for statement in statements for part in ("-c", statement)]


class SpillTest(CommandTest):
    def run_all(self, *statements):
        return self.csv(*commands(statements))

    def error_of(self, *statements):
        status, _, errors = self.run_weir(*commands(statements))
        self.assertEqual(status, 1, errors)
        return errors

    def check(self, queries, ordered=False, setup=TABLES, setting=TINY, shows="Disk Usage"):
        """Each query must give the same rows under the setting, and its plan must show that the setting worked."""
        marked = [part for query in queries for part in ("SELECT 1 AS next", digest(query, ordered))]
        plans = [part for query in queries for part in ("SELECT 1 AS next", f"EXPLAIN ANALYZE {query}")]
        output = self.run_all(*setup, "SET weir.threads = 1", *marked, "SELECT 1 AS next", setting, *marked, *plans)
        answers, count = output.split("next\n1\n")[1:], len(queries)
        self.assertEqual(len(answers), 3 * count + 1)
        for at, query in enumerate(queries):
            with self.subTest(query):
                self.assertNotRegex(answers[at], r"\n0,")
                self.assertEqual(answers[count + 1 + at], answers[at])
                self.assertIn(shows, answers[2 * count + 1 + at])


class Operators(SpillTest):
    def test_sorts_keep_their_order_and_are_stable(self):
        self.check(["SELECT * FROM a ORDER BY s DESC NULLS LAST, n",
                    "SELECT id FROM a, generate_series(1, 3) ORDER BY few",
                    "SELECT span, s FROM a ORDER BY k NULLS FIRST, span DESC LIMIT 3000 OFFSET 10",
                    "SELECT DISTINCT ON (k) k, id, s FROM a ORDER BY k DESC, s"], ordered=True)

    def test_aggregates(self):
        self.check(["SELECT k, count(*), sum(n), min(s), avg(id) FILTER (WHERE few > 1) FROM a GROUP BY k",
                    "SELECT k, s, few, grouping(k, s), sum(id), count(DISTINCT hot) FROM a"
                    " GROUP BY GROUPING SETS ((k), (s, few), ())",
                    "SELECT few, count(DISTINCT s), sum(DISTINCT k), array_agg(DISTINCT k) FROM a GROUP BY few",
                    "SELECT hot, string_agg(s, ','), array_agg(id ORDER BY s, k) FROM a GROUP BY hot",
                    "SELECT percentile_cont(0.3) WITHIN GROUP (ORDER BY k), mode() WITHIN GROUP (ORDER BY s) FROM a",
                    "SELECT DISTINCT k, few FROM a"])

    def test_set_operations(self):
        self.check([f"SELECT k, few FROM a {operation} SELECT k, few FROM b"
                    for operation in ("UNION", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL")])

    def test_joins(self):
        self.check(["SELECT a.id, b.id, a.s, b.n FROM a JOIN b ON a.k = b.k",
                    "SELECT a.id, b.s FROM a LEFT JOIN b ON a.s = b.s AND a.few <> b.few",
                    "SELECT a.id, b.s FROM a RIGHT JOIN b ON a.k = b.k",
                    "SELECT a.id, b.span FROM a FULL JOIN b ON a.k = b.k AND a.id < b.id",
                    "SELECT id FROM a WHERE k IN (SELECT k FROM b)",
                    "SELECT id FROM b WHERE NOT EXISTS (SELECT FROM a WHERE a.k = b.k AND a.id > b.id)",
                    "SELECT id, k IN (SELECT k FROM b) FROM a",
                    "SELECT id, (k, few) IN (SELECT k, few FROM b WHERE b.s = a.s) FROM a"])

    def test_joins_where_one_key_has_most_rows(self):
        # Its estimate makes the optimizer take the few rows for the many, so the skewed side is the one in memory.
        few = "(SELECT * FROM a, generate_series(1, 2) g WHERE id % 9 = 0 OR id % 1000 = 1 OR k IS NULL) a"
        many = "(SELECT * FROM b WHERE id + 0 = id AND few + 0 = few AND hot + 0 = hot) b"
        self.check([f"SELECT a.id, b.id FROM {few} JOIN {many} ON a.hot = b.hot",
                    f"SELECT a.id, b.s FROM {few} LEFT JOIN {many} ON a.hot = b.hot AND b.id < a.id - 2000",
                    f"SELECT a.id, b.s FROM {few} FULL JOIN {many} ON a.hot = b.hot AND b.k = a.k + b.few",
                    f"SELECT id FROM {few} WHERE EXISTS (SELECT FROM {many} WHERE a.hot = b.hot AND b.k > a.id * 2)",
                    f"SELECT id FROM {many} WHERE NOT EXISTS (SELECT FROM {few} WHERE a.hot = b.hot AND b.k > a.id)",
                    f"SELECT id, k > ALL (SELECT k - 5000 FROM b) FROM {LITTLE}"])

    def test_windows(self):
        self.check(["SELECT id, rank() OVER w, lag(s, 3000) OVER w, sum(n) OVER w FROM a WINDOW w AS (ORDER BY k, id)",
                    "SELECT id, max(s) OVER (PARTITION BY hot ORDER BY id ROWS BETWEEN 900 PRECEDING AND 5 FOLLOWING)"
                    " FROM a",
                    "SELECT s, count(k) OVER () FROM a"])

    def test_with_queries(self):
        self.check(["WITH c AS MATERIALIZED (SELECT * FROM a) SELECT s, n FROM c UNION ALL SELECT s, id FROM c",
                    "WITH RECURSIVE r(x) AS (SELECT id FROM a UNION SELECT x + 3000 FROM r WHERE x < 9000) TABLE r",
                    "WITH RECURSIVE r(x, depth) AS (SELECT id, 0 FROM a WHERE id < 500 UNION ALL"
                    " SELECT k, depth + 1 FROM r JOIN b ON b.id = x WHERE depth < 3) TABLE r"])


class Threads(SpillTest):
    SETUP = [*TABLES, "CREATE TEMP TABLE big AS SELECT i AS id, i % 4000 AS k, 't' || i % 7 AS s"
             " FROM generate_series(1, 70000) AS i"]

    def test_aggregates_over_filters_and_joins(self):
        self.check(["SELECT s, count(*), sum(id * 1.5), max(upper(s)) FROM big WHERE k % 3 > 0 GROUP BY ROLLUP (s)",
                    "SELECT a.few, count(*), sum(a.n), min(a.s) FROM big LEFT JOIN a ON a.id = big.k GROUP BY 1",
                    "SELECT count(*) FILTER (WHERE k IN (SELECT k FROM b)) FROM big"],
                   setup=self.SETUP, setting="SET weir.threads = 3", shows="Threads")

    def test_threads_that_run_out_of_memory(self):
        self.check(["SELECT greatest(id, 40000), count(*), max(s) FROM big GROUP BY 1"],
                   setup=self.SETUP, setting="SET weir.threads = 3; SET weir.memory_limit = '2MB'", shows="Threads")

    def test_a_table_that_several_threads_index(self):
        join = digest("SELECT a.id, b.id FROM big a FULL JOIN big b ON a.id / 2 = b.id / 2 * 5", ordered=True)
        lines = self.run_all(self.SETUP[-1], "SET weir.threads = 1", join, "SET weir.threads = 2", join).splitlines()
        self.assertEqual(lines[-1], lines[-4])

    def test_an_error_on_any_thread_fails_the_statement(self):
        self.assertIn("22012", self.error_of("SET weir.threads = 3",
                                             "SELECT sum(1 / (i - 36000)) FROM generate_series(1, 90000) AS i"))

    def test_a_timeout_stops_every_thread(self):
        self.assertIn("statement timeout", self.error_of(
            "SET weir.threads = 3", "SET statement_timeout = 200",
            "SELECT count(*) FROM generate_series(1, 1000000000000) AS i WHERE i % 7 = 3"))


class Storage(SpillTest):
    SORT = "SELECT count(*) FROM (SELECT md5(i::text) FROM generate_series(1, 20000) AS i ORDER BY 1 OFFSET 1) q"

    def test_tables_cursors_and_writes(self):
        script = [*TABLES, "CREATE TEMP TABLE u (id int PRIMARY KEY, s text)", "INSERT INTO u SELECT id, s FROM a",
                  "UPDATE u SET s = s || id WHERE id % 2 = 0 RETURNING *", "DELETE FROM u WHERE id % 3 > 0",
                  "WITH gone AS (DELETE FROM b RETURNING *) SELECT count(*), sum(n), max(s) FROM gone",
                  "BEGIN", "DECLARE c SCROLL CURSOR WITH HOLD FOR SELECT * FROM a", "COMMIT",
                  "FETCH LAST FROM c", "FETCH BACKWARD 3000 FROM c", "FETCH ABSOLUTE 17 FROM c", "TABLE u"]
        self.assertEqual(self.run_all(TINY, *script), self.run_all("SET weir.memory_limit = 0", *script))
        self.assertIn("23505", self.error_of(TINY, *script[:4], "INSERT INTO u VALUES (6543)"))

    def test_temp_file_limit(self):
        for statement in (self.SORT, TABLES[0]):
            self.assertIn("temporary file size exceeds temp_file_limit (100kB) (SQLSTATE 53400)",
                          self.error_of(TINY, "SET temp_file_limit = '100kB'", statement))

    def test_space_is_given_back(self):
        self.assertEqual(self.run_all(TINY, "SET temp_file_limit = '2MB'", *[self.SORT] * 4).count("19999"), 4)

    def run_in(self, folder, statement, file_size=resource.RLIM_INFINITY):
        return subprocess.run([WEIR, *commands([TINY, statement])], capture_output=True, text=True,
                              env={**os.environ, "TMPDIR": str(folder)}, timeout=PATIENCE_SECONDS,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size)))

    def test_a_full_disk(self):
        for statement in (self.SORT, TABLES[0]):
            result = self.run_in(self.folder, statement, 100_000)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, "could not write to a temporary file: .* \\(SQLSTATE 53100\\)")

    def test_a_missing_folder(self):
        self.assertIn("could not create a temporary file", self.run_in(self.folder / "missing", self.SORT).stderr)

    def test_files_are_private_and_have_no_name(self):
        folder = self.folder / "temporary"
        folder.mkdir()
        arguments = commands([TINY, TABLES[0], "SELECT 'filled'", "SELECT pg_sleep(60)"])
        with subprocess.Popen([WEIR, "--format", "csv", *arguments], stdout=subprocess.PIPE, text=True,
                              env={**os.environ, "TMPDIR": str(folder)}) as process:
            try:
                self.assertIn("filled\n", iter(process.stdout.readline, ""))
                files = [entry.path for entry in os.scandir(f"/proc/{process.pid}/fd")
                         if os.readlink(entry).startswith(str(folder))]
                self.assertEqual([os.stat(file).st_mode & 0o777 for file in files], [0o600])
            finally:
                process.kill()
        self.assertEqual(os.listdir(folder), [])

    def test_sizes_that_are_refused(self):
        for size in ("1kB", "-1", "lots"):
            self.failure("22023", "-c", f"SET weir.memory_limit = '{size}'")
        status, _, errors = self.run_weir("serve", "--memory-limit", "12")
        self.assertEqual(status, 2)
        self.assertIn("--memory-limit", errors)


if __name__ == "__main__":
    unittest.main()
