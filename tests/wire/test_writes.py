"""Writes as a client sees them: counts, COPY's formats, privileges, other clients, and faults half way."""

import datetime
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import psycopg
from psycopg import errors

from gateway import WEIR, wait_for
from writing import OnH2, OnPostgres, OnSqlite, SourceTest

ACCOUNTS = 6
ENDLESS = "SELECT n, 0 FROM generate_series(100, 1000000000) n"


class Writes:
    def setUp(self):
        super().setUp()
        self.attach("pool_size 4")
        self.db.execute("CREATE TABLE db.accounts (id bigint PRIMARY KEY, balance bigint NOT NULL)")
        self.db.execute(f"INSERT INTO db.accounts SELECT n, 100 FROM generate_series(1, {ACCOUNTS}) n")

    def assert_untouched(self):
        self.assertEqual(self.row("SELECT count(*), sum(balance) FROM db.accounts"), (ACCOUNTS, 100 * ACCOUNTS))

    def plan(self, sql):
        return self.row(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}")[0][0]

    def test_tags(self):
        for pushdown in ("on", "off"):
            self.db.execute(f"SET weir.pushdown = {pushdown}")
            for sql, tag in [
                ("CREATE TABLE db.t AS SELECT * FROM db.accounts", f"SELECT {ACCOUNTS}"),
                ("UPDATE db.t SET balance = 0 WHERE id < 3", "UPDATE 2"),
                ("DELETE FROM db.t WHERE id > 4 RETURNING id", "DELETE 2"),
                ("MERGE INTO db.t USING db.accounts a ON a.id = t.id WHEN MATCHED AND t.balance = 0 THEN DELETE"
                 " WHEN NOT MATCHED THEN INSERT VALUES (a.id)", "MERGE 4"),
                ("INSERT INTO db.accounts VALUES (1, 0) ON CONFLICT DO NOTHING", "INSERT 0 0"),
                ("INSERT OVERWRITE db.t VALUES (1, 1)", "INSERT 0 1"),
                ("TRUNCATE db.t", "TRUNCATE TABLE"),
                ("DROP TABLE db.t", "DROP TABLE"),
            ]:
                self.assertEqual(self.tag(sql), tag, sql)

    def test_a_write_that_the_dialect_can_say_is_one_statement(self):
        for sql, changed in [
            ("INSERT INTO db.accounts VALUES (10, 1), (11, 1)", 2),
            ("INSERT INTO db.accounts SELECT id + 100, balance FROM db.accounts WHERE id < 3", 2),
            ("UPDATE db.accounts SET balance = balance + 1 WHERE id > 9", 4),
            ("DELETE FROM db.accounts WHERE id > 9", 4),
        ]:
            plan = self.plan(sql)
            self.assertEqual([(remote["SQL"][:6], remote["Rows"]) for remote in plan["Remote"]], [(sql[:6], 0)])
            self.assertEqual(plan["Plan"]["Rows Changed"], changed)
        self.db.execute("EXPLAIN DELETE FROM db.accounts")
        self.assert_untouched()

    def test_concurrent_transfers_keep_the_total(self):
        move = "UPDATE db.accounts SET balance = balance + n FROM generate_series({1}, {1}) n WHERE id = {0}"
        self.assertIn("Plans", self.plan(move.format(1, 0))["Plan"])

        def transfer(seed):
            chance, moved = random.Random(seed), dict.fromkeys(range(1, ACCOUNTS + 1), 0)
            with self.gateway.connect() as connection:
                for _ in range(40):
                    amount = chance.randint(-9, 9)
                    with connection.transaction():
                        for account, change in zip(sorted(chance.sample(list(moved), 2)), (amount, -amount)):
                            connection.execute(move.format(account, change))
                            moved[account] += change
            return moved

        with ThreadPoolExecutor(4) as pool:
            moves = list(pool.map(transfer, range(4)))
        self.assertEqual(dict(self.db.execute("SELECT id, balance - 100 FROM db.accounts")),
                         {account: sum(moved[account] for moved in moves) for account in moves[0]})

    def test_a_cancelled_write_leaves_nothing(self):
        self.db.execute("SET statement_timeout = 300")
        for sql in ("INSERT INTO db.accounts", "INSERT OVERWRITE db.accounts", "CREATE TABLE db.made (a, b) AS"):
            self.assertRaises(errors.QueryCanceled, self.db.execute, f"{sql} {ENDLESS}")
        self.db.execute("RESET statement_timeout")
        self.assert_untouched()
        self.assertRaises(errors.UndefinedTable, self.db.execute, "TABLE db.made")

    def test_a_killed_gateway_leaves_nothing(self):
        command = [WEIR, f"db={self.uri}", "-c", "BEGIN", "-c", "INSERT OVERWRITE db.accounts VALUES (0, 0)",
                   "-c", "COPY db.accounts FROM STDIN"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
            # Far more than a pipe holds, so most of it has gone to the source when this returns.
            process.stdin.write("".join(f"{n}\t0\n" for n in range(1, 60000)).encode())
            process.stdin.flush()
            process.kill()
        self.assertEqual(self.tag("UPDATE db.accounts SET balance = balance"), f"UPDATE {ACCOUNTS}")
        self.assert_untouched()

    def test_a_second_source_is_refused(self):
        with self.assertRaises(errors.FeatureNotSupported), self.db.transaction():
            self.db.execute("CREATE TEMP TABLE gone AS SELECT * FROM db.accounts")
            self.db.execute("DELETE FROM db.accounts")
            self.db.execute("DELETE FROM shop.orders")
        self.assert_untouched()
        self.assertEqual(self.row("SELECT count(*) FROM shop.orders"), (2,))

    def copy(self, options, data, columns=""):
        with self.db.cursor() as cursor:
            with cursor.copy(f"COPY db.notes {columns} FROM STDIN {options}") as copy:
                copy.write(data)
        rows = self.db.execute("DELETE FROM db.notes RETURNING *").fetchall()
        return sorted(rows, key=lambda row: row[0])

    def test_copy(self):
        self.db.execute("CREATE TABLE db.notes (id bigint PRIMARY KEY, body text DEFAULT 'none', price numeric(4,1))")
        self.assertEqual(self.copy("", b"1\ta\\tb\\\\\\x41\\101\\\nc\t1.25\r\n2\t\\N\t\\N\r\n\\.\r\nignored"),
                         [(1, "a\tb\\AA\nc", Decimal("1.3")), (2, None, None)])
        self.assertEqual(self.copy("(FORMAT csv, HEADER match)", 'id,body,price\n1,"a,""é""\nb",\n2,"",2\n3,,3'),
                         [(1, 'a,"é"\nb', None), (2, "", 2), (3, None, 3)])
        self.assertEqual(self.copy("(FORMAT csv, ESCAPE '\\', FORCE_NOT_NULL (body), FORCE_NULL (price))",
                                   '1,,""\n2,"\\"\\\\",1\n'), [(1, "", None), (2, '"\\', 1)])
        self.assertEqual(self.copy("WHERE id > 1", "1\n2\n", "(id)"), [(2, "none", None)])
        whole = "".join(f"{n}\tx\t1\n" for n in range(5000))
        for sqlstate, options, data in [
            ("22P04", "", whole + "5000\tx\n"), ("22P04", "", "1\tx\t1\textra\n"), ("22P04", "CSV", '1,"open,1\n'),
            ("22P02", "", whole + "x\tx\t1\n"), ("22003", "", "1\tx\t999.95\n"), ("22021", "", b"1\t\\xff\t1\n"),
            ("23505", "", whole + "0\tx\t1\n"), ("22P04", "(FORMAT csv, HEADER match)", "id,price,body\n"),
            ("22P04", "BINARY", b"PGCOPY"), ("22P04", "BINARY", b"PGCOPY\n\xff\r\n" + bytes(9) + b"\0\3\0\0\0\10"),
        ]:
            with self.assertRaises(psycopg.Error) as raised:
                self.copy(options, data)
            self.assertEqual(raised.exception.sqlstate, sqlstate, raised.exception)
        self.assertEqual(self.row("SELECT count(*) FROM db.notes"), (0,))

    def test_binary_copy(self):
        self.db.execute("CREATE TABLE db.kinds (n bigint, d date, b bytea, x numeric(15,3))")
        rows = [(n, datetime.date(2024, 2, 29), bytes([n % 256, 0]), Decimal(n) / 8) for n in range(3000)]
        rows.append((3000, None, None, None))
        with self.db.cursor().copy("COPY db.kinds FROM STDIN (FORMAT binary)") as copy:
            copy.set_types(["int8", "date", "bytea", "numeric"])
            for row in rows:
                copy.write_row(row)
        self.assertEqual(self.db.execute("SELECT * FROM db.kinds ORDER BY n").fetchall(), rows)

    def test_privileges(self):
        self.db.execute("CREATE USER clerk PASSWORD 'secret'; GRANT INSERT, UPDATE ON db.accounts TO clerk")
        self.addCleanup(self.db.execute, "DROP USER clerk")
        clerk = self.connect(user="clerk", password="secret")
        for sql in ("DELETE FROM db.accounts", "TRUNCATE db.accounts", "INSERT OVERWRITE db.accounts VALUES (1, 1)",
                    "UPDATE db.accounts SET balance = 0 WHERE id = 1", "UPDATE db.accounts SET balance = 0 RETURNING *",
                    "INSERT INTO db.accounts TABLE db.accounts", "DROP TABLE db.accounts", "CACHE TABLE db.accounts",
                    "CREATE TABLE db.mine (a int)", "CREATE TEMP TABLE mine AS TABLE db.accounts",
                    f"COPY db.accounts FROM '{self.gateway.folder}/log'"):
            self.assertRaises(errors.InsufficientPrivilege, clerk.execute, sql)
        self.assert_untouched()
        clerk.execute("CREATE TEMP TABLE mine AS SELECT 7 AS id")
        clerk.execute("INSERT INTO db.accounts SELECT id, 0 FROM mine; UPDATE db.accounts SET balance = 1")
        self.assertEqual(self.row("SELECT sum(balance) FROM db.accounts"), (ACCOUNTS + 1,))
        self.assertRaises(errors.UndefinedTable, self.db.execute, "TABLE mine")


class ServerWrites(Writes):
    """A subclass gives WAITERS, a query with a row for each session that waits on a lock."""

    def test_an_overwrite_loses_no_concurrent_update(self):
        other = self.connect()
        native = ["psql", "-XAtc", self.WAITERS, self.uri.replace("h2:", "postgresql:")]
        with ThreadPoolExecutor(1) as pool:
            with other.transaction():
                other.execute("UPDATE db.accounts SET balance = 0 WHERE id = 1")
                overwrite = pool.submit(self.db.execute,
                                        "INSERT OVERWRITE db.accounts SELECT id, balance + 1 FROM db.accounts")
                wait_for(lambda: subprocess.run(native, check=True, capture_output=True).stdout)
            overwrite.result()
        self.assertEqual(self.row("SELECT min(balance), max(balance) FROM db.accounts"), (1, 101))


class Postgres(ServerWrites, OnPostgres, SourceTest):
    WAITERS = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"


class Sqlite(Writes, OnSqlite, SourceTest):
    pass


class H2(ServerWrites, OnH2, SourceTest):
    WAITERS = "SELECT 1 FROM information_schema.sessions WHERE blocker_id IS NOT NULL"
