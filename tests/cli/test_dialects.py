"""Dialect files, and that pushed filters keep the source's indexes."""

import json
import sqlite3
import subprocess
import uuid
from contextlib import closing

from support import H2, POSTGRES, CommandTest, psql

PSQL = ["/usr/lib/postgresql/15/bin/psql", "-XAtq", "-v", "ON_ERROR_STOP=1"]
FILTERS = {
    "n": ["n = 7", "n IN (7, 8)", "n BETWEEN 7 AND 9", "9 > n"],
    "price": ["price = 1.5", "price < 0.5"],
    "dated": ["dated = '2024-01-02'", "dated < DATE '2024-01-01' + INTERVAL '1 day'"],
    "stamp": ["stamp = '2024-01-02 10:00'", "stamp >= '2031-01-01'"],
    "code": ["code = 'k7'", "code IN ('k7', 'k8')", "code < 'b'", "code LIKE 'k77%'"],
}


def table_sql(text_type):
    columns = f"n bigint, price numeric(8,2), dated date, stamp timestamp, code {text_type}"
    return [f"CREATE TABLE t ({columns})", *(f"CREATE INDEX by_{name} ON t ({name})" for name in FILTERS)]


class DialectTest(CommandTest):
    def remote_sql(self, query, *arguments):
        output = self.output(*arguments, "--format", "json", "-c", f"EXPLAIN (ANALYZE, FORMAT JSON) {query}")
        plan = json.loads(output)[0]["QUERY PLAN"]
        return (json.loads(plan) if isinstance(plan, str) else plan)[0]["Remote"][0]["SQL"]


class FileTest(DialectTest):
    def attach(self, text):
        (self.folder / "my.dialect").write_text(text)
        return "ATTACH 'shop.db' AS shop WITH (dialect './my.dialect')"

    def test_own_entries_come_first(self):
        attach = self.attach("extends sqlite\n\n# ASCII only.\nexact upper (text)\n  => upper($1)\n"
                             "exact md5 => local\n")
        self.output("--catalog", "catalog", "-c", attach)
        query = "SELECT id FROM shop.orders WHERE upper(remark) = 'GIFT' AND md5(remark) <> ''"
        sql = self.remote_sql(query, "--catalog", "catalog")
        self.assertIn("upper(weir_text(", sql)
        self.assertNotIn("md5", sql)
        self.assertEqual(self.csv("--catalog", "catalog", "-c", query), "id\n1\n")

    def test_a_file_saved_on_windows(self):
        attach = self.attach("\ufeffextends sqlite\r\nexact md5 => local\r\n")
        self.output("--catalog", "catalog", "-c", attach)
        self.assertIn("WHERE", self.remote_sql("SELECT id FROM shop.orders WHERE id = 1", "--catalog", "catalog"))

    def test_a_feature_can_be_taken_away(self):
        self.output("--catalog", "catalog", "-c", self.attach("extends sqlite\nlacks group_by\n"))
        self.assertNotIn("count(", self.remote_sql("SELECT count(*) FROM shop.orders", "--catalog", "catalog"))

    def test_a_form_that_refers_to_itself_is_not_used(self):
        attach = self.attach("extends sqlite\nform order (int8) => ($1.order)\n")
        self.assertRegex(self.csv("-c", attach, "-c", "SELECT id FROM shop.orders ORDER BY id DESC"), r"id\n2\n1\n\Z")

    def test_an_empty_file_sends_only_scans(self):
        query = "SELECT sum(total) FROM shop.orders WHERE id > 0"
        self.assertRegex(self.csv("-c", self.attach(""), "-c", query), r"sum\n128.50\n\Z")

    def test_mistakes_name_their_line(self):
        mistakes = {
            "exakt abs => abs($1)": 'unknown directive "exakt"',
            "exact abs (int9) => abs($1)": '"int9" is neither a type nor a family',
            "exact abs (int4 => abs($1)": "a signature must end",
            "exact abs (int4) => abs($2)": "no argument $2",
            "exact abs (int4) => abs($1": "brackets do not match",
            "exact abs (int4) => abs('$1)": "unclosed quote",
            "exact abs (int4) => {nome}($1)": 'unknown placeholder "{nome}"',
            "exact abs (int4) => abs($1.nice)": 'unknown form "nice"',
            "exact abs (int4) if $1 > 2 => abs($1)": 'invalid guard "$1 > 2"',
            "exact abs (int4)": 'must end with "=>"',
            "split avg => sum": "an operator between two aggregates",
            "exact => abs($1)": "must be followed by a name",
            "exact abs => abs($x)": "must be followed by 1 to 9",
            "marker :n": "the marker must be",
            "family whole int4": "a family looks like",
            "sqlstate 1062": "a mapping looks like",
            "has\0join": "not UTF-8 text",
            "has wings": 'unknown feature "wings"',
            "limit depth -1": "a whole number",
            "extends h2": "must come first",
        }
        for line, cause in mistakes.items():
            with self.subTest(line):
                errors = self.failure("F0000", "-c", self.attach(f"has join\n\n{line}\n"))
                self.assertIn('my.dialect", line 3: ', errors)
                self.assertIn(cause, errors)

    def test_files_that_cannot_be_used(self):
        self.assertIn("too deeply", self.failure("F0000", "-c", self.attach("extends ./my.dialect\n")))
        errors = self.failure("F0000", "-c", self.attach("extends db3\n"))
        self.assertIn('line 1: dialect "db3" does not exist', errors)
        self.assertIn("no.dialect", self.failure("58P01", "-c", "ATTACH 'shop.db' AS s WITH (dialect 'no.dialect')"))


class IndexTest(DialectTest):
    """Asks each source for its own plan of what Weir sent."""

    def check_filters(self, uri, explain, pattern):
        for column, filters in FILTERS.items():
            for condition in filters:
                with self.subTest(condition):
                    sql = self.remote_sql(f"SELECT * FROM s.t WHERE {condition}", f"s={uri}")
                    self.assertRegex(explain(sql), pattern.format(column), sql)

    def test_sqlite(self):
        with closing(sqlite3.connect(self.folder / "indexed.db")) as database:
            database.executescript(";".join(table_sql("text")))
            for name in "int8 numeric date timestamp text numeric_key below above call".split():
                database.create_function(f"weir_{name}", -1, lambda *_: None, deterministic=True)
            self.check_filters("indexed.db", lambda sql: str(database.execute(f"EXPLAIN QUERY PLAN {sql}").fetchall()),
                               r"SEARCH \w+ USING INDEX by_{} ")

    def check_server(self, uri, setup, prelude, pattern):
        def run(*statements):
            commands = [part for statement in statements for part in ("-c", statement)]
            return subprocess.run([*PSQL, *commands, uri.replace("h2:", "postgresql:", 1)], check=True,
                                  capture_output=True, text=True).stdout

        run(*setup)
        self.check_filters(uri, lambda sql: run(*prelude, f"EXPLAIN {sql}"), pattern)

    def test_postgres(self):
        name = f"indexed_{uuid.uuid4().hex}"
        psql("-c", f"CREATE DATABASE {name} TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US' ENCODING 'UTF8'")
        self.addCleanup(psql, "-c", f"DROP DATABASE {name} WITH (FORCE)")
        self.check_server(f"{POSTGRES}/{name}", table_sql('varchar(9) COLLATE "C"'), ["SET enable_seqscan = off"],
                          r"(?s)by_{}\b.*Index Cond")

    def test_h2(self):
        self.check_server(f"{H2}/indexed_{uuid.uuid4().hex}", table_sql("varchar(9)"), [], r"by_{0}: {0} ")
