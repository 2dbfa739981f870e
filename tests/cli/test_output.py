"""The three output formats. psql is the reference for two of them."""

import json

from support import CommandTest, psql

QUERIES = [
    "SELECT 1 AS n, 'text' AS t, NULL AS nothing, '' AS empty, true AS b, 1.50 AS price, date '2024-02-29' AS day",
    "SELECT * FROM (VALUES (1000000, 'a'), (NULL, 'longer'), (-2, NULL)) AS v (n, t)",
    "SELECT * FROM (VALUES ('a', 1000000), ('b', NULL)) AS v (t, n)",
    r"""SELECT 'a,b' AS "x,y", 'say "hi"' AS "q""q", '\.' AS dot, ' padded ' AS p""",
    r"SELECT E'one\ntwo\n' AS lines, 7 AS n, E'a\nb' AS last, 8 AS m",
    "SELECT 1 AS \"two\nlines\", E'x\\nyy' AS t",
    r"SELECT E'tab\there' AS t, E'bell\007\r' AS control, 'end' AS e",
    "SELECT '日本語' AS wide, 'e\u0301' AS combined, 'ß' AS \"größe\"",
    "SELECT 1 AS n WHERE false",
    "SELECT FROM generate_series(1, 2)",
    "SET TimeZone = 'UTC'",
]
AWKWARD = r"""(VALUES (1, E'tab\t, line\n, back\\ "q" |', NULL), (2, '', '\.'), (NULL, 'nil', 'é'))"""
COPY_OPTIONS = ["", "(HEADER, DELIMITER '|', NULL 'nil')", "CSV HEADER", "(FORMAT csv, FORCE_QUOTE *)",
                "(FORMAT csv, QUOTE '|', ESCAPE '\\', NULL 'nil', FORCE_QUOTE (column1))"]
MANY_ROWS = "SELECT n FROM generate_series(1, 100000) AS n"


class OutputTest(CommandTest):
    def test_table_is_psqls(self):
        for query in QUERIES:
            with self.subTest(query):
                self.assertEqual(self.output("-c", query), psql("-c", query))

    def test_csv_is_psqls(self):
        for query in QUERIES:
            with self.subTest(query):
                self.assertEqual(self.csv("-c", query), psql("--csv", "-c", query))

    def test_copy_is_postgresqls(self):
        for options in COPY_OPTIONS:
            with self.subTest(options):
                statement = f"COPY {AWKWARD} TO STDOUT {options}"
                self.assertEqual(self.output("-c", statement), psql("-c", statement))

    def test_binary_copy_to_a_file_is_postgresqls(self):
        self.assertEqual(self.output("-c", f"COPY {AWKWARD} TO 'ours' (FORMAT binary)"), "COPY 3\n")
        psql("-o", self.folder / "theirs", "-c", f"COPY {AWKWARD} TO STDOUT (FORMAT binary)")
        self.assertEqual((self.folder / "ours").read_bytes(), (self.folder / "theirs").read_bytes())

    def test_copy_of_a_table(self):
        self.assertEqual(self.output("shop.db", "-c", "COPY orders (remark, id) TO STDOUT"), "gift\t1\n\\N\t2\n")

    def test_json_keeps_kinds(self):
        query = r"""SELECT -1 AS i, 1.5 AS n, 'NaN'::float8 AS f, true AS b, NULL AS nothing, E'"\\\n\001é' AS t,
                           '{"a": [1]}'::jsonb AS j, date '2024-02-29' AS d"""
        self.assertEqual(json.loads(self.output("--format=json", "-c", "SET TimeZone = 'UTC'", "-c", query)), [
            {"i": -1, "n": 1.5, "f": "NaN", "b": True, "nothing": None, "t": '"\\\n\x01é', "j": {"a": [1]},
             "d": "2024-02-29"}])

    def test_json_without_rows(self):
        self.assertEqual(self.output("--format", "json", "-c", "SELECT 1 WHERE false"), "[]\n")

    def test_long_results_are_whole(self):
        numbers = list(range(1, 100001))
        self.assertEqual([int(line) for line in self.csv("-c", MANY_ROWS).split()[1:]], numbers)
        self.assertEqual([row["n"] for row in json.loads(self.output("--format", "json", "-c", MANY_ROWS))], numbers)
        table = self.output("-c", MANY_ROWS).splitlines()
        self.assertEqual(([int(line) for line in table[2:-2]], table[-2]), (numbers, "(100000 rows)"))

    def test_early_failure_prints_no_rows(self):
        for name in ("table", "csv", "json"):
            with self.subTest(name):
                self.failure("22012", "--format", name, "-c", "SELECT 1 / (5000 - n) FROM generate_series(1, 5000) n")

    def test_full_disk_is_an_error(self):
        for arguments in (["-c", "SELECT 1"], ["-c", "RESET ALL"], ["-c", "COPY (SELECT 1) TO STDOUT"], ["--help"]):
            with self.subTest(arguments), open("/dev/full", "wb") as full:
                self.assertIn("standard output", self.failure("53100", *arguments, stdout=full))
