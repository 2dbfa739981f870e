"""Statements that come again reuse their plans and remote statements, and must answer as if they did not."""

import time

import psycopg
from psycopg import errors

from gateway import wait_for
from writing import OnH2, OnPostgres, OnSqlite, SourceTest

OFTEN = 8  # enough for a statement to be kept by the gateway and prepared in its source
LOOKUP = "SELECT name FROM db.items WHERE id = {}"


class Repeats:
    def setUp(self):
        super().setUp()
        self.db.prepare_threshold = None
        self.attach()
        self.db.execute("CREATE TABLE db.items (id bigint PRIMARY KEY, name text NOT NULL UNIQUE, size int)")
        self.db.execute("INSERT INTO db.items SELECT n, 'item ' || n, n % 2 FROM generate_series(1, 20) n")

    def look_up_often(self, db=None):
        for key in range(1, OFTEN):
            self.assertEqual((db or self.db).execute(LOOKUP.format(key)).fetchall(), [(f"item {key}",)])

    def test_each_key_gets_its_own_row(self):
        self.look_up_often()
        for key in ("0", "-1", "2.5", "3000000000", "99999999999999999999", "NULL", "'77'"):
            self.assertIsNone(self.row(LOOKUP.format(key)), key)
        for key in ("2.0", "002", "'2'", "' 2 '", "1 + 1", "2;", "2 -- = 3"):
            self.assertEqual(self.row(LOOKUP.format(key)), ("item 2",), key)
        for key in range(1, OFTEN):
            by_name = f"SELECT id FROM db.items WHERE name = 'item {key}' AND size = {key % 2}"
            self.assertEqual(self.row(by_name), (key,))
            self.assertIsNone(self.row(f"SELECT id FROM db.items WHERE name = 'item ''{key}'"))
            self.assertEqual(self.db.execute(LOOKUP.format("%s"), [key]).fetchone(), (f"item {key}",))
            self.assertEqual(self.db.execute(LOOKUP.format("%s"), [str(key)]).fetchone(), (f"item {key}",))

    def test_changes_show_at_once(self):
        self.look_up_often()
        self.db.execute("UPDATE db.items SET name = 'new' WHERE id = 1")
        self.assertEqual(self.row(LOOKUP.format(1)), ("new",))
        self.db.execute("DROP TABLE db.items")
        self.assertRaises(errors.UndefinedTable, self.row, LOOKUP.format(1))
        self.db.execute("CREATE TABLE db.items AS SELECT 1 AS id, 5 AS name")
        self.assertEqual(self.row(LOOKUP.format(1)), (5,))

    def test_more_statements_than_are_kept(self):
        for number in range(40):
            for key in range(1, 6):
                sql = f"SELECT name, size + {number} FROM db.items WHERE id = {key}"
                self.assertEqual(self.row(sql), (f"item {key}", key % 2 + number))


class PostgresRepeats(Repeats, OnPostgres, SourceTest):
    def source(self):
        return self.enterContext(psycopg.connect(self.uri, autocommit=True))

    def test_a_lookup_is_prepared_in_the_source_with_a_parameter(self):
        self.source().execute("CREATE VIEW kept AS SELECT statement FROM pg_prepared_statements")
        self.look_up_often()
        kept = self.db.execute("SELECT statement FROM db.kept").fetchall()
        self.assertEqual(len([sql for sql, in kept if "items" in sql and "$1" in sql]), 1, kept)

    def test_a_column_changes_under_a_prepared_statement(self):
        self.look_up_often()
        self.source().execute("ALTER TABLE items ALTER name TYPE varchar(30)")
        self.look_up_often()

    def test_kept_plans_do_not_keep_a_detached_source_connected(self):
        self.look_up_often(self.connect())
        source = self.source()
        self.db.execute("DETACH db")
        others = ("SELECT count(*) FROM pg_stat_activity"
                  " WHERE datname = current_database() AND application_name = 'weir'")
        wait_for(lambda: source.execute(others).fetchone() == (0,))
        self.db.execute(f"ATTACH '{self.uri}' AS db")


class SqliteRepeats(Repeats, OnSqlite, SourceTest):
    """Also what does not depend on the kind of source."""

    def test_other_literals_stay_in_the_text(self):
        for key in range(1, OFTEN):
            self.assertEqual(self.row(f"SELECT {key}, id = 3 FROM db.items WHERE id = {key}"), (key, key == 3))
            self.assertEqual(self.row(f"SELECT size = {key} FROM db.items WHERE id = 1 GROUP BY size = {key}"),
                             (key == 1,))

    def test_errors_are_those_of_the_text(self):
        for key in range(1, OFTEN):
            self.assertEqual(self.row(LOOKUP.format(f"'{key}'")), (f"item {key}",))
        with self.assertRaises(errors.InvalidTextRepresentation) as caught:
            self.row(LOOKUP.format("'x'"))
        self.assertEqual(int(caught.exception.diag.statement_position), LOOKUP.index("{") + 1)
        self.look_up_often()
        self.assertRaises(errors.UndefinedParameter, self.row, LOOKUP.format("$1 "))
        self.db.execute("BEGIN")
        self.assertRaises(errors.DivisionByZero, self.row, "SELECT 1 / 0")
        self.assertRaises(errors.InFailedSqlTransaction, self.row, LOOKUP.format(1))

    def test_names_follow_the_session(self):
        sql = "SELECT name FROM items WHERE id = 1"
        self.db.execute("SET search_path = db")
        for _ in range(OFTEN):
            self.assertEqual(self.row(sql), ("item 1",))
        self.db.execute("CREATE TEMP TABLE items AS SELECT 1 AS id, 'mine' AS name")
        self.assertEqual(self.row(sql), ("mine",))

    def test_now_moves_on(self):
        moments = set()
        for _ in range(OFTEN):
            moments.add(self.row("SELECT 'NOW'::timestamptz FROM db.items WHERE id = 1"))
            time.sleep(0.001)
        self.assertEqual(len(moments), OFTEN)

    def test_execute(self):
        self.db.execute(f"PREPARE find (bigint) AS {LOOKUP.format('$1')}")
        for key in range(1, OFTEN):
            for argument in (key, f"'{key}'", f"{key} + 0"):
                self.assertEqual(self.row(f"EXECUTE find ({argument})"), (f"item {key}",))
        self.db.execute("DEALLOCATE find")
        self.assertRaises(errors.InvalidSqlStatementName, self.row, "EXECUTE find (1)")
        self.db.execute("PREPARE find (bigint) AS SELECT size FROM db.items WHERE id = $1")
        self.assertEqual(self.row("EXECUTE find (1)"), (1,))

    def test_privileges_are_checked_every_time(self):
        self.db.execute("CREATE USER reader PASSWORD 'reads a lot'")
        self.addCleanup(self.db.execute, "DROP USER reader")
        self.db.execute("GRANT SELECT ON db.items TO reader")
        self.db.execute("CREATE TABLE db.hidden (id int)")
        reader = self.connect(user="reader", password="reads a lot")
        self.look_up_often(reader)
        self.assertEqual(reader.execute("SELECT count(*) FROM pg_class WHERE relname = 'items'").fetchone(), (1,))
        tables = reader.execute("SELECT table_name FROM information_schema.tables WHERE table_schema = 'db'")
        self.assertEqual(tables.fetchall(), [("items",)])
        self.db.execute("REVOKE SELECT ON db.items FROM reader")
        for key in range(OFTEN):
            self.assertRaises(errors.InsufficientPrivilege, reader.execute, LOOKUP.format(key))

    def test_activity_shows_the_text_as_sent(self):
        self.look_up_often()
        sql = f"SELECT query FROM pg_stat_activity WHERE pid = {self.db.info.backend_pid}"
        self.assertEqual(self.connect().execute(sql).fetchone(), (LOOKUP.format(OFTEN - 1),))


class H2Repeats(Repeats, OnH2, SourceTest):
    pass
