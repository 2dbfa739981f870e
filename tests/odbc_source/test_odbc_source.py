"""The odbc: source, on the real drivers of PostgreSQL, SQLite and MariaDB."""

import json
import os
import re
import sqlite3
import subprocess
import tempfile
import unittest
from contextlib import closing
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

import mariadb

WEIR = str(Path(os.environ["WEIR_TEST_BUILD"], "weir"))
POSTGRES = os.environ["WEIR_TEST_POSTGRES"]
PATIENCE_SECONDS = 600
LONG_TEXT = "é😀x" * 3000
TABLES = ["CREATE TABLE people (id integer PRIMARY KEY, name varchar(20), born date, note text)",
          "CREATE TABLE pets (id integer PRIMARY KEY, owner integer, FOREIGN KEY (owner) REFERENCES people (id))"]
ROWS = f"""INSERT INTO db.people VALUES (1, 'ann', '2001-02-03', '{LONG_TEXT}'), (2, 'Ann', NULL, ''),
           (3, 'ann ', NULL, NULL), (4, NULL, NULL, 'x'), (5, 'a\\''b', NULL, '{LONG_TEXT}!');
           INSERT INTO db.pets SELECT n, n % 5 + 1 FROM generate_series(1, 2500) AS n"""


def weir(*arguments):
    return subprocess.run([WEIR, *arguments], capture_output=True, text=True, timeout=PATIENCE_SECONDS)


class Common:
    """What holds through every driver. A subclass sets `uri` and `dialect`, and makes TABLES."""

    @classmethod
    def run_sql(cls, sql):
        return weir("--format", "csv", "-c", sql, f"db={cls.uri}")

    @classmethod
    def rows(cls, sql):
        result = cls.run_sql(sql)
        if result.returncode != 0:
            raise AssertionError(result.stderr)
        return result.stdout.splitlines()

    def answer(self, sql):
        """The rows without their header, which pushdown must not change."""
        rows = self.rows(sql)[1:]
        self.assertEqual(self.rows(f"SET weir.pushdown = off; {sql}")[-len(rows):], rows)
        return rows

    def fetched(self, sql):
        result = weir("--format", "csv", "-c", f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}", f"db={self.uri}")
        plan = json.loads(result.stdout.split("\n", 1)[1].strip()[1:-1].replace('""', '"'))
        return sum(remote["Rows"] for remote in plan[0]["Remote"])

    def test_the_database_chooses_the_dialect(self):
        self.assertIn(f"db,odbc,{self.dialect},", self.rows("SELECT count(*) FROM db.people; SHOW SOURCES")[-1])

    def test_long_values_arrive_whole(self):
        self.assertEqual(self.answer("SELECT note, born FROM db.people ORDER BY id"),
                         [f"{LONG_TEXT},2001-02-03", ",", ",", "x,", f"{LONG_TEXT}!,"])

    def test_every_block_arrives(self):
        self.assertEqual(self.answer("SELECT count(*), sum(id), sum(owner) FROM db.pets"), ["2500,3126250,7500"])

    def test_text_compares_by_code_point(self):
        self.assertEqual(self.answer("SELECT id FROM db.people WHERE name = 'ann'"), ["1"])
        self.assertEqual(self.answer("SELECT id FROM db.people WHERE name = 'a\\''b'"), ["5"])
        self.assertEqual(self.answer("SELECT id FROM db.people ORDER BY name LIMIT 5"), ["2", "5", "1", "3", "4"])
        self.assertEqual(self.answer("SELECT count(DISTINCT name) FROM db.people"), ["4"])

    def test_a_subquery_tells_apart_rows_that_differ_in_case(self):
        sql = """SELECT id FROM db.people p WHERE id < 4 AND NOT EXISTS
                 (SELECT FROM db.people q WHERE q.id > 4 AND (p.name = 'Ann' OR q.name = 'x')) ORDER BY id"""
        self.assertEqual(self.answer(sql), ["1", "3"])

    def test_null_sorts_last(self):
        self.assertEqual(self.answer("SELECT id FROM db.people ORDER BY born, id LIMIT 2"), ["1", "2"])

    def test_division_is_postgresqls(self):
        self.assertEqual(self.answer("SELECT id FROM db.people WHERE id / 2 = 1 ORDER BY id"), ["2", "3"])
        self.assertIn("22012", self.run_sql("SELECT id / (id - 1) FROM db.people").stderr)

    def test_filters_and_counts_are_pushed(self):
        self.assertEqual(self.fetched("SELECT owner, count(*) FROM db.pets WHERE id > 10 GROUP BY owner"), 5)

    def test_parameters(self):
        self.assertEqual(self.rows("PREPARE p AS SELECT id FROM db.people WHERE id > $1 AND name = $2;"
                                   "EXECUTE p (1, 'Ann')")[-2:], ["id", "2"])

    def test_keys_and_indexes_show(self):
        self.rows("CREATE INDEX by_owner ON db.pets (owner)")
        self.assertTrue(any(row.startswith("by_owner,") for row in self.rows("SHOW INDEXES FROM db.pets")))
        self.assertEqual(self.rows("SELECT contype FROM pg_constraint WHERE conrelid = 'db.pets'::regclass"
                                   " ORDER BY 1")[1:], ["f", "p"])

    def test_writes_roll_back(self):
        rows = self.rows("BEGIN; UPDATE db.people SET name = upper(name) || '!' WHERE id = 1;"
                         "DELETE FROM db.pets WHERE id > 1; SELECT name, (SELECT count(*) FROM db.pets)"
                         " FROM db.people WHERE id = 1; ROLLBACK; SELECT name FROM db.people WHERE id = 1")
        self.assertIn("ANN!,1", rows)
        self.assertEqual(rows[-1], "ann")

    def test_a_duplicate_key_fails(self):
        self.assertRegex(self.run_sql("INSERT INTO db.people (id) VALUES (1)").stderr, self.duplicate)

    def test_the_dialect_verifies(self):
        result = weir("verify", self.uri)
        self.assertEqual(result.returncode, 0, result.stdout[-4000:] + result.stderr)
        self.assertRegex(result.stdout, rf"Dialect {self.dialect}: [1-9]\d+ ok, 0 wrong")


class SqliteTest(Common, unittest.TestCase):
    dialect, duplicate = "ansi", "UNIQUE constraint failed"

    @classmethod
    def setUpClass(cls):
        path = Path(cls.enterClassContext(tempfile.TemporaryDirectory()), "shop.db")
        with closing(sqlite3.connect(path)) as database:
            database.executescript(";".join([*TABLES, 'CREATE TABLE odd (n integer, "in stock" integer)',
                                             "INSERT INTO odd VALUES ('n/a', 'some')"]))
        cls.uri = f"odbc:Driver=SQLite3;Database={path}"
        cls.rows(ROWS)

    def test_a_misfit_is_an_error(self):
        self.assertRegex(self.run_sql("SELECT n FROM db.odd").stderr, '"n/a" in column "n" of table "odd".*22P02')

    def test_the_hint_for_a_misfit_can_be_followed(self):
        query = 'SELECT "in stock" FROM db.odd'
        options = self.run_sql(query).stderr.split("ATTACH the source ")[1].strip().removesuffix(".")
        result = weir("--format", "csv", "-c", f"ATTACH '{self.uri}' AS db {options}", "-c", query)
        self.assertEqual(result.stdout.splitlines()[-1], "some", result.stderr)

    def test_bad_connection_strings_show_no_password(self):
        for string, sqlstate in [("Driver=None;PWD=hush", "08001"), ("PWD={hush", "22023"), ("PWD=x;hush", "22023")]:
            errors = weir("-c", "TABLE db.t", f"db=odbc:{string}").stderr
            self.assertIn(sqlstate, errors)
            self.assertNotIn("hush", errors)


class PostgresTest(Common, unittest.TestCase):
    dialect, duplicate = "postgres_odbc", "23505"

    @classmethod
    def setUpClass(cls):
        def psql(database, sql):
            subprocess.run(["/usr/lib/postgresql/15/bin/psql", "-Xq", f"{POSTGRES}/{database}", "-c", sql], check=True)

        name, server = f"odbc_source_{os.getpid()}", urlsplit(POSTGRES)
        psql("postgres", f"CREATE DATABASE {name} TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'")
        cls.addClassCleanup(psql, "postgres", f"DROP DATABASE {name} (FORCE)")
        psql(name, ";".join([*TABLES, "CREATE VIEW slow AS SELECT 1 AS n FROM pg_sleep(3600)",
                             "CREATE FUNCTION concat(varchar, text) RETURNS text RETURN $1 || $2",
                             """CREATE TABLE tags (name varchar PRIMARY KEY, n int);
                                INSERT INTO tags VALUES ('a', 1), ('A', 2);
                                CREATE FUNCTION alike(varchar, varchar) RETURNS boolean RETURN lower($1) = lower($2);
                                CREATE OPERATOR = (LEFTARG = varchar, RIGHTARG = varchar, FUNCTION = alike)""",
                             """CREATE SCHEMA other; CREATE TABLE other.kinds AS SELECT true AS b, '{1,2}'::int[] AS a,
                                'infinity'::date AS d, '2024-01-01 00:00+02'::timestamptz AS z, '\\x00ff'::bytea AS y,
                                1.50 AS n, '::1'::inet AS i"""]))
        cls.uri = f"odbc:Driver=PostgreSQL Unicode;Server={server.hostname};Port={server.port};Database={name};" \
                  f"UID={server.username}"
        cls.rows(ROWS)

    def test_types_in_another_schema(self):
        self.assertEqual(self.answer("TABLE db.other.kinds"),
                         ['t,"{1,2}",infinity,2023-12-31 22:00:00+00,\\x00ff,1.50,::1/128'])

    def test_the_databases_own_function_is_not_taken_for_the_built_in(self):
        sql = "SELECT id FROM db.people WHERE concat(name, note) = 'x'"
        self.assertEqual((self.answer(sql), self.fetched(sql)), (["4"], 1))

    def test_the_databases_own_equality_does_not_choose_the_rows_to_change(self):
        self.rows("SET weir.pushdown = off; UPDATE db.tags SET n = 3 WHERE n = 1")
        self.assertEqual(self.answer("SELECT name, n FROM db.tags ORDER BY n"), ["A,2", "a,3"])

    def test_returning(self):
        rows = self.rows("BEGIN; UPDATE db.people SET note = 'y' WHERE id = 2 RETURNING name, note; ROLLBACK")
        self.assertIn("Ann,y", rows)

    def test_a_timeout_interrupts_the_driver(self):
        result = weir("-c", "SET statement_timeout = 500", "-c", "TABLE db.slow", f"db={self.uri}")
        self.assertIn("57014", result.stderr)


class MariadbTest(Common, unittest.TestCase):
    dialect, duplicate = "mariadb", "23505"

    @classmethod
    def setUpClass(cls):
        string = cls.enterClassContext(mariadb.running())
        cls.uri = f"odbc:{string}"
        script = [f"{table} CHARSET utf8mb4" for table in TABLES] + [
            "CREATE TABLE kinds (u bigint unsigned, f float, e enum('z', 'a'), c char(3), l varchar(5) CHARSET latin1)",
            "INSERT INTO kinds VALUES (18446744073709551615, 16777216, 'z', 'x', 'a')"]
        subprocess.run(["isql", "-b", "-k", string], input="\n".join(script), text=True, check=True,
                       stdout=subprocess.DEVNULL)
        cls.rows(ROWS)

    def test_types(self):
        self.assertEqual(self.answer("SELECT * FROM db.kinds WHERE e > 'b' AND l NOT IN ('😀', 'A')"),
                         ["18446744073709551615,1.6777216e+07,z,x,a"])

    def test_each_type_that_can_be_declared_reads_back(self):
        values = {"boolean": "t", "bool": "f", "smallint": "-2", "integer": "3", "bigint": "4", "real": "0.1",
                  "float8": "0.1", "numeric(5,2)": "1.50", "date": "2024-02-29", "timestamp": "2024-02-29 01:02:03.5",
                  "varchar(3)": "é ", "text": "😀", "bytea": "\\x0001"}
        columns = ", ".join(f"c{at} {name}" for at, name in enumerate(values))
        row = ", ".join(f"'{value}'" for value in values.values())
        self.rows(f"CREATE TABLE db.made ({columns})")
        self.rows(f"INSERT INTO db.made VALUES ({row})")
        self.assertEqual(self.answer("SELECT * FROM db.made WHERE c0 AND NOT c1"), [",".join(values.values())])

    def test_a_password_from_the_environment(self):
        uri = re.sub(";PWD=[^;]*", "", self.uri)
        arguments = ("-c", f"ATTACH '{uri}' AS db WITH (password_env 'DB_WORD')", "-c", "SELECT count(*) FROM db.pets")
        self.assertIn('"DB_WORD", the password of source "db", is not set', weir(*arguments).stderr)
        with patch.dict(os.environ, DB_WORD=mariadb.PASSWORD):
            self.assertIn("2500", weir(*arguments).stdout)

    def test_lock_timeout(self):
        command = [WEIR, "-c", "BEGIN", "-c", "DELETE FROM db.pets WHERE id = 1", "-f", "-", f"db={self.uri}"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
            self.assertIn("DELETE 1\n", holder.stdout)
            result = self.run_sql("SET statement_timeout = '40s'; SET lock_timeout = 1;"
                                  "DELETE FROM db.pets WHERE id = 1")
        self.assertIn("55P03", result.stderr)

    def test_no_message_shows_the_password(self):
        self.assertNotIn(mariadb.PASSWORD, self.run_sql("SHOW SOURCES").stdout)
        errors = weir("-c", "TABLE db.people", f"db={self.uri}-wrong").stderr
        self.assertIn("(SQLSTATE 28", errors)
        self.assertNotIn(mariadb.PASSWORD, errors)
