"""A source on a server restarts, stalls, drops connections, changes its tables, is locked or is full."""

import itertools
import os
import re
import socket
import subprocess
import time
import unittest
from contextlib import closing

import psycopg

from faulty import ALL_NUMBERS, ROWS, FaultTest
from gateway import wait_for
from own_servers import HOST, OwnH2, OwnPostgres, odbc_postgres_uri
from proxy import Proxy


def setUpModule():
    global postgres, h2
    postgres, h2 = unittest.enterModuleContext(OwnPostgres()), unittest.enterModuleContext(OwnH2())


class OnAnyServer:
    """A subclass gives `server`, `uri` and `native`."""

    trusted_seconds = 1.1
    commit = b"COMMIT"

    def start(self, options="pool_size 2"):
        self.proxy = self.enterContext(Proxy(self.server().port))
        self.attach(self.uri(self.proxy.port), options)
        self.until_quick_enough(self.make_notes)

    def until_quick_enough(self, action):
        """On a busy machine, a sound server too can outlast a short timeout."""
        def attempt():
            try:
                return action() or True
            except AssertionError as failure:
                if not re.search("no answer in|did not answer in", str(failure)):
                    raise
        wait_for(attempt)

    def test_restart(self):
        self.start("pool_size 3")
        writer, reader = self.client(), self.client()
        self.rows("BEGIN; INSERT INTO db.notes VALUES (2, 'undone')", writer)
        self.rows("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT * FROM db.notes", reader)
        self.rows("INSERT INTO db.notes VALUES (3, 'kept')")
        self.server().stop(crash=True)
        time.sleep(Odbc.trusted_seconds)
        try:
            self.assert_fails("SELECT * FROM db.notes", "08001", 'source "db"')
            self.assertEqual(self.rows("SELECT count(*) FROM shop.orders"), [("2",)])
        finally:
            self.server().start()
        self.assert_fails("SELECT * FROM db.notes", "08006", 'source "db"', reader)
        self.assert_fails("COMMIT", "08007", 'source "db"', writer)
        self.assert_notes(1, 3)

    def test_result_that_is_cut_short(self):
        self.start()
        self.make_numbers()
        queries = [ALL_NUMBERS, f"SELECT count(*) FROM ({ALL_NUMBERS}) AS t WHERE random() < n + length(label)",
                   f"COPY ({ALL_NUMBERS}) TO STDOUT", "INSERT INTO shop.orders SELECT n + 9, 0, label FROM db.numbers"]
        for sql in queries:
            for self.proxy.cuts_politely, size in [(True, 1), (True, 30_000), (False, 150_001)]:
                with self.subTest(sql=sql, size=size):
                    self.assertEqual(len(self.rows(ALL_NUMBERS)), ROWS)
                    self.proxy.cut_after = size + 100  # past the answer to a test of the connection
                    self.assert_fails(sql, "08006", 'source "db"')
        self.assertEqual(self.rows("SELECT count(*) FROM shop.orders"), [("2",)])

    def test_connection_that_is_lost_in_silence(self):
        self.start()
        self.proxy.forget_connections()
        self.let_connections_age()
        self.rows("INSERT INTO db.notes VALUES (2, 'once')")
        self.assert_notes(1, 2)

    def test_commit_whose_answer_is_lost(self):
        self.start()
        self.rows("BEGIN; INSERT INTO db.notes VALUES (2, 'once')")
        self.proxy.cut_answer_to = self.commit
        self.assert_fails("COMMIT", "08007", "not confirmed")
        wait_for(lambda: len(self.rows("SELECT id FROM db.notes")) == 2)

    def test_savepoint_does_not_hide_a_lost_transaction(self):
        self.start()
        self.rows("BEGIN; INSERT INTO db.notes VALUES (2, 'undone'); SAVEPOINT s")
        self.proxy.forget_connections()
        self.assert_fails("SELECT * FROM db.notes", "08006")
        self.user.query("ROLLBACK TO s")
        self.assertNotIn("COMMIT", self.user.query("COMMIT").tags)
        self.assert_notes(1)

    def test_lock_timeout(self):
        self.start()
        self.rows("BEGIN; UPDATE db.notes SET body = 'held'", self.client())
        self.rows("SET lock_timeout = 50")
        self.assert_fails("UPDATE db.notes SET body = 'late'", "55P03", 'source "db"')
        self.assert_notes(1)

    def test_columns_that_change(self):
        self.start()
        lookup = "SELECT * FROM db.notes WHERE id = 1"
        for change, wanted in [("ALTER COLUMN id SET DATA TYPE bigint", ("1", "one")),
                               ("RENAME COLUMN body TO title", ("1", "one")), ("DROP COLUMN title", ("1",))]:
            for _ in range(6):  # until it is prepared in the source
                self.rows(lookup)
            self.native(f"ALTER TABLE notes {change}")
            first = self.user.query(lookup)
            self.assertTrue(first.error.get("C", "").startswith("42") or len(first.rows) == 1, first.error)
            self.assertEqual(self.rows(lookup), [wanted])

    def test_column_that_no_longer_fits(self):
        self.start()
        self.assert_notes(1)
        self.native("ALTER TABLE notes ALTER COLUMN id SET DATA TYPE varchar(9)")
        self.native("UPDATE notes SET id = 'first'")
        self.assertIn(self.user.query("SELECT id FROM db.notes").error["C"], ("42804", "22P02"))
        self.assert_notes("first")


class OnLibpq(OnAnyServer):
    def test_stall(self):
        self.start("response_timeout 1, connect_timeout 1")
        self.proxy.is_frozen = True
        stalled = self.background.submit(self.client().query, "SELECT * FROM db.notes")
        self.assertEqual(self.rows("SELECT count(*) FROM shop.orders"), [("2",)])
        self.assertIn(stalled.result().error["C"], ("08006", "08001"))
        self.proxy.thaw()
        self.until_quick_enough(lambda: self.assert_notes(1))


class OnPostgresServer:
    def server(self):
        return postgres

    def native(self, sql):
        with psycopg.connect(postgres.uri(), autocommit=True) as connection:
            connection.execute(sql)

    def test_slow_statement_is_stopped_in_the_source(self):
        self.start("response_timeout 1")
        self.native("CREATE OR REPLACE VIEW asleep AS SELECT 1 AS n FROM pg_sleep(3600)")
        self.assert_fails("SELECT * FROM db.asleep", "08006", "did not answer in 1000 ms")
        self.native("DROP VIEW asleep")  # which would wait for it
        self.until_quick_enough(lambda: self.assert_notes(1))

    def test_lock_timeout_outlives_a_rollback_in_the_source(self):
        self.start()
        self.native("CREATE OR REPLACE VIEW locks AS SELECT current_setting('lock_timeout') AS wait")
        self.rows("BEGIN; DELETE FROM db.notes; SET lock_timeout = '7s'; SAVEPOINT s; DELETE FROM db.notes")
        self.assertEqual(self.rows("ROLLBACK TO s; SELECT * FROM db.locks"), [("7s",)])
        self.assertEqual(self.rows("ROLLBACK; SELECT * FROM db.locks"), [("0",)])

    def test_cancel_by_the_source_is_not_the_clients(self):
        self.start()
        self.native("""CREATE OR REPLACE VIEW stopped AS
                       SELECT pg_cancel_backend(pg_backend_pid()) AS done FROM generate_series(1, 100)""")
        replies = self.assert_fails("SELECT * FROM db.stopped", "57014", 'source "db" stopped the statement')
        self.assertIn("user request", replies.error["D"])
        self.assert_notes(1)

    def test_no_connection_slots(self):
        user = f"few_{type(self).__name__.lower()}"
        self.native(f"""CREATE USER {user} CONNECTION LIMIT 0; GRANT pg_read_all_data TO {user};
                        CREATE OR REPLACE VIEW slow AS SELECT 1 AS n FROM pg_sleep(0.02)""")
        self.attach(self.uri(postgres.port, user), "pool_size 8")
        self.assert_fails("SELECT * FROM db.slow", "53300", "too many connections for role")
        self.native(f"ALTER USER {user} CONNECTION LIMIT 2")
        clients = [self.client() for _ in range(8)]
        answers = self.background.map(lambda client: self.rows("SELECT * FROM db.slow;" * 3, client), clients)
        self.assertEqual(list(answers), [[("1",)] * 3] * 8)

    def test_next_client_finds_the_connection_as_it_was(self):
        self.native("""CREATE OR REPLACE VIEW state AS SELECT pg_backend_pid() AS pid,
                       current_setting('lock_timeout') AS locks, current_setting('transaction_isolation') AS level,
                       current_setting('transaction_read_only') AS reads, current_setting('TimeZone') AS zone,
                       pg_current_xact_id_if_assigned()::text AS transaction""")
        self.start("pool_size 1")
        before = self.rows("SELECT * FROM db.state")
        for sql in ["SET lock_timeout = 7000; SET TimeZone = 'Asia/Tokyo'; SELECT * FROM db.notes",
                    "BEGIN ISOLATION LEVEL SERIALIZABLE READ ONLY; SELECT * FROM db.notes; COMMIT",
                    "BEGIN; DELETE FROM db.notes WHERE id = 0; SET lock_timeout = 7000; SELECT * FROM db.notes; COMMIT",
                    "BEGIN; DELETE FROM db.notes; SAVEPOINT s; SELECT 1 / (id - id) FROM db.notes"]:
            with closing(self.client()) as client:
                self.rows(sql, client)
            self.assertEqual(self.rows("SELECT * FROM db.state"), before, sql)
        self.assert_notes(1)


class Postgres(OnLibpq, OnPostgresServer, FaultTest):
    def uri(self, port, user="postgres"):
        return f"{postgres.uri(port, user)}?sslmode=disable"

    def test_answer_that_is_cut_anywhere(self):
        self.start()
        self.proxy.cuts_politely = True
        for size in itertools.count(0, 5):
            self.assert_notes(1)
            self.proxy.cut_after = size
            replies = self.user.query("SELECT * FROM db.notes")
            if not replies.error:
                break
            self.assertEqual(replies.error["C"], "08006")
        self.assertEqual((replies.rows, size > 0), ([(b"1", b"one")], True))

    def test_result_that_is_cut_short_under_tls(self):
        key, certificate = (f"{postgres.servers.folder}/postgres/server.{kind}" for kind in ("key", "crt"))
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-subj", "/CN=localhost", "-keyout", key, "-out", certificate], check=True, capture_output=True)
        os.chown(key, os.stat(postgres.servers.folder).st_uid, -1)
        self.native("ALTER SYSTEM SET ssl = on")
        self.native("SELECT pg_reload_conf()")
        self.uri = lambda port: f"{postgres.uri(port)}?sslmode=require"
        wait_for(lambda: psycopg.pq.PGconn.connect(self.uri(postgres.port).encode()).ssl_in_use)
        self.test_result_that_is_cut_short()

    def test_backend_that_is_terminated_in_a_result(self):
        self.start()
        self.native("""CREATE VIEW doomed AS SELECT n, CASE n WHEN 5000 THEN pg_terminate_backend(pg_backend_pid()) END
                       FROM generate_series(1, 9000) AS n""")
        self.assert_fails("SELECT * FROM db.doomed", "08006", "administrator command")
        self.assert_notes(1)

    def test_server_that_says_nothing_gives_way_to_the_next(self):
        with socket.create_server((HOST, 0)) as silent:
            self.attach(f"postgresql://postgres@{HOST}:{silent.getsockname()[1]},{HOST}:{postgres.port}/postgres"
                        "?connect_timeout=1")
            self.until_quick_enough(self.make_notes)

    def test_connect_timeout_in_the_uri(self):
        with socket.create_server((HOST, 0)) as silent:
            self.attach(f"{self.uri(silent.getsockname()[1])}&connect_timeout=1")
            self.assert_fails("SELECT * FROM db.notes", "08001", "no answer in 1000 ms")


class Odbc(OnAnyServer, OnPostgresServer, FaultTest):
    trusted_seconds = 0.1

    def uri(self, port, user="postgres"):
        return odbc_postgres_uri(port, user=user)


class H2(OnLibpq, FaultTest):
    def server(self):
        return h2

    def uri(self, port):
        return h2.uri(port)

    def native(self, sql):
        connection = psycopg.pq.PGconn.connect(h2.uri().replace("h2:", "postgresql:").encode())
        result = connection.exec_(sql.encode())
        connection.finish()
        self.assertEqual(result.error_message, b"")
        return result.ntuples

    def test_shutdown_in_a_statement_is_not_a_cancel(self):
        self.start()
        self.make_numbers()
        outcome = self.background.submit(self.client().query, """
            SELECT count(*) FROM db.numbers a, db.numbers b, db.numbers c WHERE a.n + b.n + c.n = 0""")
        wait_for(lambda: self.native("SELECT 1 FROM information_schema.sessions WHERE session_id <> session_id() "
                                     "AND UPPER(executing_statement) LIKE '%COUNT(*)%NUMBERS%'"))
        h2.stop()
        h2.start()
        self.assertIn(outcome.result().error["C"], ("57014", "08006"))  # whether it has time to say so
