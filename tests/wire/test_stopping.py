"""Whatever stops a statement stops it in its source too; and how the gateway itself stops."""

import signal
from contextlib import closing

import psycopg

from gateway import POSTGRES, Gateway, GatewayTest, wait_for
from protocol import SYNC, bind, execute, parse, query

SCHEMA = "wire_stopping"
ENDLESS_ROWS = f"SELECT * FROM pg.{SCHEMA}.endless"
NO_ROWS_FOR_AN_HOUR = f"SELECT * FROM pg.{SCHEMA}.asleep"


class Stopping(GatewayTest):
    arguments = (f"pg={POSTGRES}",)

    @classmethod
    def setUpClass(cls):
        cls.source = cls.enterClassContext(closing(psycopg.connect(POSTGRES, autocommit=True)))
        cls.source.execute(f"""
            CREATE SCHEMA {SCHEMA};
            CREATE VIEW {SCHEMA}.asleep AS SELECT 1 AS n FROM pg_sleep(3600);
            CREATE VIEW {SCHEMA}.endless AS SELECT generate_series(1, 10000000000) AS n, repeat('x', 500) AS filler""")
        cls.addClassCleanup(cls.source.execute, f"DROP SCHEMA {SCHEMA} CASCADE")
        super().setUpClass()

    def source_waits(self):
        """What each of the gateway's running statements waits for in the source."""
        return [event for event, in self.source.execute(f"""
            SELECT wait_event FROM pg_stat_activity
            WHERE state = 'active' AND query LIKE '%{SCHEMA}%' AND pid <> pg_backend_pid()""")]

    def start(self, sql, gateway=None):
        client = self.client(gateway)
        client.send(query(sql))
        wait_for(lambda: self.source_waits() in (["PgSleep"], ["ClientWrite"]))
        return client

    def assert_source_stops(self):
        self.assertTrue(wait_for(lambda: not self.source_waits()))

    def test_cancel_needs_the_key(self):
        client = self.start(NO_ROWS_FOR_AN_HOUR)
        client.cancel(client.key[:-1] + bytes([client.key[-1] ^ 1]))
        self.assertEqual(self.source_waits(), ["PgSleep"])
        client.cancel()
        self.assertEqual(client.receive().error["C"], "57014")
        self.assert_source_stops()
        self.assert_replies(client.query("SELECT 1"), "TDCZ")

    def test_cancel_of_an_idle_client_is_forgotten(self):
        client = self.client()
        client.cancel()
        self.assert_replies(client.query("SELECT count(*) FROM shop.orders"), "TDCZ")

    def test_cancel_of_a_client_that_does_not_read(self):
        client = self.start(ENDLESS_ROWS)
        client.cancel()
        self.assert_source_stops()
        self.assertEqual(client.receive().error["C"], "57014")

    def test_statement_timeout(self):
        error = self.client(statement_timeout="300").query(NO_ROWS_FOR_AN_HOUR).error
        self.assertEqual((error["C"], error["M"]), ("57014", "canceling statement due to statement timeout"))
        self.assert_source_stops()

    def test_disconnect(self):
        for sql in (NO_ROWS_FOR_AN_HOUR, ENDLESS_ROWS):
            self.start(sql).close()
            self.assert_source_stops()

    def test_disconnect_with_a_suspended_portal(self):
        client = self.client()
        client.query("BEGIN")
        self.assert_replies(client.ask(parse(ENDLESS_ROWS), bind(), execute(limit=1), SYNC), "12DsZ", status="T")
        client.close()
        self.assert_source_stops()

    def test_terminate_backend(self):
        client = self.start(NO_ROWS_FOR_AN_HOUR)
        self.connect().execute("SELECT pg_terminate_backend(%s)", [int.from_bytes(client.key[:4], "big")])
        self.assert_fatal(client.receive(), "57P01")
        self.assert_source_stops()

    def test_drain_lets_a_transaction_finish(self):
        with Gateway("--drain-timeout", "3600") as gateway:
            idle, working = self.client(gateway), self.client(gateway)
            working.query("BEGIN")
            gateway.process.terminate()
            self.assert_fatal(idle.receive(), "57P01")
            self.assertRaises(ConnectionRefusedError, self.socket, gateway)
            self.assertEqual(working.query("SELECT count(*) FROM shop.orders; COMMIT").tags, ["SELECT 1", "COMMIT"])
            self.assert_fatal(working.receive(), "57P01")
            self.assertEqual(gateway.process.wait(), 0)

    def test_drain_ends_at_its_timeout_or_a_second_signal(self):
        for timeout, signals in [("0", [signal.SIGTERM]), ("3600", [signal.SIGTERM, signal.SIGINT])]:
            with Gateway("--drain-timeout", timeout, *self.arguments) as gateway:
                client = self.start(NO_ROWS_FOR_AN_HOUR, gateway)
                for number in signals:
                    gateway.process.send_signal(number)
                self.assert_fatal(client.receive(), "57P01")
                self.assertEqual(gateway.process.wait(), 0)
            self.assert_source_stops()
