"""Statements that come again reuse their plans and remote statements, and must answer as if they did not."""

import time

import psycopg
from psycopg import errors

from gateway import wait_for
from protocol import SYNC, bind, describe, execute, int16, parse, query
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

    def test_literals_in_any_comparison(self):
        items = range(1, 21)
        for n in range(1, OFTEN):
            for condition, wanted in (
                    (f"id < {n} AND size = {n % 2}", [i for i in items if i < n and i % 2 == n % 2]),
                    (f"id BETWEEN {n} AND {2 * n}.5", [i for i in items if n <= i <= 2 * n]),
                    (f"id IN ({n}, {n + 3}, 99) AND 1 = 1", [n, n + 3]),
                    (f"id NOT IN ({n}, 0 + 1) AND id<={n + 1}", [i for i in items if i not in (n, 1) and i <= n + 1]),
                    (f"name >= 'item {n}'", [i for i in items if str(i) >= str(n)])):
                sql = f"SELECT id FROM db.items WHERE {condition} ORDER BY 1"
                self.assertEqual([i for i, in self.db.execute(sql)], wanted, sql)
            joined = f"SELECT name, total FROM shop.orders o JOIN db.items i USING (id) WHERE o.id = {n % 2 + 1}"
            self.assertEqual(self.row(joined), [("item 1", 120.5), ("item 2", 8)][n % 2])

    def test_writes_that_differ_in_literals(self):
        for n in range(21, 21 + OFTEN):
            self.assertEqual(self.row(f"INSERT INTO db.items VALUES ({n}, 'new {n}', {n}.6) RETURNING size"), (n + 1,))
            self.assertEqual(self.tag(f"UPDATE db.items SET name = 'changed {n}', size = {n} WHERE id = {n}"),
                             "UPDATE 1")
            self.assertEqual(self.tag(f"DELETE FROM db.items WHERE id = {n - 20}"), "DELETE 1")
        self.assertRaises(errors.UniqueViolation, self.row, "INSERT INTO db.items VALUES (21, 'x', 1.5) RETURNING size")
        self.assertRaises(errors.NotNullViolation, self.row, "INSERT INTO db.items VALUES (99, NULL, 1.5)")
        self.assertEqual(self.db.execute("SELECT * FROM db.items WHERE id > 20 ORDER BY id").fetchall(),
                         [(n, f"changed {n}", n) for n in range(21, 21 + OFTEN)])
        self.assertEqual(self.row("SELECT count(*) FROM db.items"), (20,))

    def test_more_statements_than_are_kept(self):
        for number in range(70):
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

    def test_other_literals_are_parameters_but_planned_for_each_value(self):
        self.source().execute("CREATE VIEW asked AS SELECT id, current_query() AS sql FROM items;"
                              "CREATE VIEW kept AS SELECT statement FROM pg_prepared_statements")
        self.db.execute("CREATE VIEW own AS SELECT * FROM db.asked")
        self.addCleanup(self.db.execute, "DROP VIEW own")
        for table in ("db.asked", "own"):
            sent = [self.row(f"SELECT sql FROM {table} WHERE id > {n} LIMIT 1")[0] for n in range(OFTEN)]
            self.assertEqual(["$1" in sql for sql in sent], [False] * 2 + [True] * (OFTEN - 2))
        self.assertEqual([sql for sql, in self.db.execute("TABLE db.kept") if "asked" in sql], [])

    def test_a_lookup_is_prepared_again_in_a_transaction(self):
        self.source().execute("CREATE FUNCTION forget() RETURNS int LANGUAGE plpgsql"
                              " AS 'BEGIN DEALLOCATE ALL; RETURN 1; END'; CREATE VIEW forgetting AS SELECT forget()")
        self.db.execute("BEGIN; DELETE FROM db.items WHERE id = 20")
        for _ in range(2):
            self.look_up_often()
            self.row("TABLE db.forgetting")
        self.db.execute("COMMIT")
        self.assertEqual(self.row("SELECT count(*) FROM db.items"), (19,))

    def test_a_prepared_lookup_that_waits_can_be_stopped(self):
        client = self.client()
        for key in range(OFTEN):
            client.query(LOOKUP.format(key))
        source = self.source()
        source.execute("BEGIN; LOCK items")
        client.send(query(LOOKUP.format(1)))
        waiting = "SELECT 1 FROM pg_locks WHERE relation = 'items'::regclass AND NOT granted"
        wait_for(lambda: source.execute(waiting).fetchone())
        client.cancel()
        self.assertEqual(client.receive().error["C"], "57014")
        source.execute("ROLLBACK")
        self.assertEqual(self.tag("UPDATE db.items SET size = 0"), "UPDATE 20")
        self.look_up_often()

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

    def test_a_statement_that_has_gone_stale_reads_its_literals_again(self):
        client = self.client()
        for key in range(1, OFTEN):
            replies = client.ask(parse(f"SELECT name FROM db.items WHERE id = '0{key}'"), describe("S"), SYNC)
            self.assertEqual(replies.bodies("t"), [int16(0)])
            self.assertEqual(client.ask(bind(), execute(), SYNC).rows, [(b"item %d" % key,)])
        self.db.execute("DROP TABLE db.items")
        self.db.execute(f"CREATE TABLE db.items AS SELECT '0{OFTEN - 1}' AS id, 'text' AS name")
        self.assertEqual(client.ask(bind(), execute(), SYNC).rows, [(b"text",)])

    def test_now_moves_on(self):
        moments = set()
        for _ in range(OFTEN):
            moments.add(self.row("SELECT 'NOW'::timestamptz FROM db.items WHERE id = 1"))
            time.sleep(0.001)
        self.assertEqual(len(moments), OFTEN)
        self.db.execute("CREATE VIEW timed AS SELECT 'now'::timestamptz AS moment, id FROM db.items")
        self.addCleanup(self.db.execute, "DROP VIEW timed")
        self.assertEqual(len({self.row("SELECT moment FROM timed WHERE id = 1") for _ in range(OFTEN)}), OFTEN)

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
