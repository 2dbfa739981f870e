"""A client idles or stops reading, perhaps with a connection that others need."""

import os
import uuid
from contextlib import closing

import psycopg

from faulty import FaultTest
from gateway import POSTGRES
from protocol import SYNC, bind, execute, query, run


class Clients(FaultTest):
    def start(self, options="pool_size 1, hold_timeout '100ms'"):
        schema = f"faults_{uuid.uuid4().hex}"
        source = self.enterContext(closing(psycopg.connect(POSTGRES, autocommit=True)))
        source.execute(f"""CREATE SCHEMA {schema}; CREATE TABLE {schema}.notes AS SELECT 1 AS id;
                           CREATE VIEW {schema}.endless AS SELECT generate_series(1, 1e10), repeat('x', 5000)""")
        self.addCleanup(source.execute, f"DROP SCHEMA {schema} CASCADE")
        self.attach(f"{os.environ['WEIR_TEST_POSTGRES']}/postgres?options=-csearch_path%3D{schema}", options)
        return self.client()

    def test_idle_in_transaction_session_timeout(self):
        idler = self.start("pool_size 1, hold_timeout 0")
        self.rows("SET idle_in_transaction_session_timeout = 100; BEGIN; DELETE FROM db.notes", idler)
        self.assert_notes(1)
        self.assert_fatal(idler.receive(), "25P03", "idle-in-transaction timeout")

    def test_idle_session_timeout(self):
        busy = self.client()
        self.rows("BEGIN; SET idle_session_timeout = 1", busy)
        self.assert_fatal(self.client(idle_session_timeout="200").receive(), "57P05", "idle-session timeout")
        self.rows("ROLLBACK", busy)

    def test_client_goes_on_after_it_has_given_up_its_plans(self):
        in_transaction = self.start()
        self.rows("BEGIN; INSERT INTO db.notes VALUES (2)", in_transaction)
        lookup = "SELECT remark FROM shop.orders WHERE id = 1"
        for _ in range(3):
            self.user.ask(run(lookup), SYNC)
        self.assert_fatal(self.client(idle_session_timeout="11s").receive(), "57P05")  # to pass the time
        self.assertEqual(self.user.ask(bind(), execute(), SYNC).rows, [(b"gift",)])
        self.assertEqual(self.rows(lookup), [("gift",)])
        self.rows("COMMIT", in_transaction)
        self.assert_notes(1, 2)

    def test_idle_holder_stays_while_nobody_waits(self):
        idler = self.start()
        self.rows("BEGIN; INSERT INTO db.notes VALUES (2)", idler)
        self.assert_fatal(self.client(idle_session_timeout="400").receive(), "57P05")  # to pass the time
        self.rows("COMMIT", idler)
        self.assert_notes(1, 2)

    def test_idle_holder_gives_way(self):
        self.start()
        for sql in ["BEGIN; DELETE FROM db.notes", "BEGIN; DECLARE c CURSOR FOR SELECT * FROM db.endless; FETCH c"]:
            idler = self.client()
            self.rows(sql, idler)
            self.assert_notes(1)
            self.assert_fatal(idler.receive(), "25P03", 'source "db" idle while others waited')

    def test_client_that_stops_reading_gives_way(self):
        idler = self.start()
        idler.ask(query("SELECT * FROM db.endless"), until="D")
        self.assert_notes(1)
        self.gateway.wait_for_log("idle while others waited")

    def test_client_that_stops_sending_rows_gives_way(self):
        idler = self.start()
        self.rows("BEGIN; DELETE FROM db.notes", idler)
        idler.ask(query("COPY db.notes FROM STDIN"), until="G")
        self.assert_notes(1)
        self.assert_fatal(idler.receive(), "25P03")
