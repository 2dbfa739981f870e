"""Rows that are handed on from a PostgreSQL source without decoding must be the bytes that decoding gives."""

import random
import select
import socket
import ssl
import subprocess
import threading
from urllib.parse import urlsplit

import psycopg
from psycopg import errors

from gateway import wait_for
from protocol import HOST, SYNC, bind, describe, execute, parse, query
from writing import OnPostgres, SourceTest

ALL_ROWS = 2 ** 31 - 1  # an Execute with a limit may be suspended, so its rows are always decoded
TEXT, BINARY = 0, 1

VALUES = {
    "bool": ["t", "f"],
    "int2": ["0", "-32768"],
    "int4": ["2147483647", "-1"],
    "int8": ["-9223372036854775808", "10"],
    "oid": ["4294967295"],
    "float4": ["1.1", "-0", "NaN", "1e-40", "16777216"],
    "float8": ["0.30000000000000004", "-Infinity", "1e15", "5e-324"],
    "numeric": ["0", "0.000", "-0.05", "NaN", "Infinity", "-Infinity", "1e40", "1e-30", "10000", "9223372036854775807",
                "-9223372036854775808", "9.223372036854775807", "0.9223372036854775807"],
    "numeric(6,-2)": ["12345"],
    "text": ["", "tab\there\nand \\ \"quotes\", 'too'", "\\.", "\\N", "née 水", "x" * 33, "y" * 40000],
    "varchar(5)": ["ab "],
    "char(4)": ["ab"],
    "name": ["n"],
    '"char"': ["a", "\\303"],
    "bytea": ["", "\\x005c41ff"],
    "uuid": ["a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"],
    "bit(3)": ["101"],
    "varbit": ["", "101010101"],
    "date": ["2024-02-29", "0044-03-15 BC", "0099-01-01", "12345-06-07", "infinity"],
    "time": ["00:00", "24:00", "01:02:03.04"],
    "timetz": ["01:02:03-09:30", "23:00+01:02:03"],
    "timestamp": ["2024-02-29 01:02:03.000004", "0001-01-01 BC", "-infinity"],
    "timestamptz": ["2024-07-01 12:00+02", "1800-01-01 00:00+00", "infinity"],
    "interval": ["0", "1 year -2 days 03:04:05.6", "-100 hours", "-1 mon +1 sec"],
    "json": ['{"b": 1,  "a": [1.50]}'],
    "jsonb": ['{"bb": 1e2, "a": [1.50, null, "\\u0001\\n水"]}'],
    "int4[]": ["{}", "{{1,NULL},{3,4}}", "[0:1]={1,2}"],
    "text[]": ['{"a b","","NULL",NULL,"\\\\"}'],
    "timestamptz[]": ['{"2024-07-01 12:00+02"}'],
    "float8[]": ["{0.30000000000000004}"],
    "inet": ["10.0.0.1/8"],
    "mood": ["glad"],
    "positive": ["7"],
}
SETTINGS = ["TimeZone = 'UTC'", "TimeZone = 'Asia/Kolkata'", "DateStyle = 'SQL, DMY'", "DateStyle = 'ISO, DMY'",
            "IntervalStyle = 'iso_8601'", "extra_float_digits = 0", "bytea_output = 'escape'",
            "client_encoding = 'SQL_ASCII'"]
COPY_OPTIONS = ["FORMAT text", "FORMAT binary", "DELIMITER '-', NULL 'none'", "FORMAT csv, HEADER",
                "FORMAT csv, DELIMITER '.', NULL '0', FORCE_QUOTE (id)"]


def relayed(client, sql, results=()):
    return client.ask(parse(sql), bind(results=results), describe("P"), execute(), SYNC)


def decoded(client, sql, results=()):
    return client.ask(parse(sql), bind(results=results), describe("P"), execute(limit=ALL_ROWS), SYNC)


class RelayTest(OnPostgres, SourceTest):
    def setUp(self):
        super().setUp()
        self.source = self.enterContext(psycopg.connect(self.uri, autocommit=True))
        self.source.execute("CREATE VIEW numbers AS SELECT n, 'row ' || n AS name FROM generate_series(1, 30000) n")

    def assert_same(self, client, sql, results=()):
        replies = relayed(client, sql, results)
        self.assertEqual(replies.messages, decoded(client, sql, results).messages, sql)
        return replies


class Forms(RelayTest):
    def make_samples(self):
        self.source.execute("CREATE TYPE mood AS ENUM ('glad'); CREATE DOMAIN positive AS int CHECK (VALUE > 0)")
        columns = ", ".join(f"c{i} {kind}" for i, kind in enumerate(VALUES))
        self.source.execute(f"CREATE TABLE samples (id int, {columns})")
        with self.source.cursor().copy("COPY samples FROM STDIN") as copy:
            for row in range(max(map(len, VALUES.values())) + 1):
                copy.write_row([row, *(values[row] if row < len(values) else None for values in VALUES.values())])
        self.attach()

    def test_every_type_under_every_setting(self):
        self.make_samples()
        client = self.client()
        for setting in SETTINGS:
            self.assertEqual(client.query(f"RESET ALL; SET {setting}").error, {})
            for i, kind in enumerate(VALUES):
                for formats in ([TEXT], [TEXT, BINARY]):
                    with self.subTest(setting=setting, type=kind, formats=formats):
                        replies = self.assert_same(client, f"SELECT id, c{i} FROM db.samples", formats)
                        self.assertEqual(replies.tags, ["SELECT 14"])

    def test_copy_in_every_format(self):
        self.make_samples()
        client, local = self.client(), self.client()
        local.query("SET weir.pushdown = off")
        for options in COPY_OPTIONS:
            for i, kind in enumerate(VALUES):
                with self.subTest(options=options, type=kind):
                    sql = f"COPY (SELECT id, c{i} FROM db.samples WHERE id >= 0) TO STDOUT ({options})"
                    replies = client.query(sql)
                    self.assertEqual(replies.tags, ["COPY 14"])
                    self.assertEqual(replies.messages, local.query(sql).messages)

    def test_random_numbers_and_moments(self):
        chance = random.Random(7)
        self.source.execute("CREATE TABLE samples (amount numeric, day date, moment timestamp)")
        rows = [(f"{chance.choice('+-')}{chance.randrange(10 ** chance.randint(1, 21))}e{chance.randint(-22, 6)}",
                 chance.randrange(-10 ** 6, 10 ** 7), chance.uniform(-1, 1) * 10 ** chance.randint(1, 11))
                for _ in range(3000)]
        self.source.execute("INSERT INTO samples SELECT a, date '2000-01-01' + d, to_timestamp(m)"
                            " FROM unnest(%s::numeric[], %s::int[], %s::float8[]) AS t (a, d, m)",
                            [list(column) for column in zip(*rows)])
        self.attach()
        client = self.client()
        for form in (TEXT, BINARY):
            self.assertEqual(len(self.assert_same(client, "SELECT * FROM db.samples", [form]).rows), len(rows))

    def test_select_lists_of_any_shape(self):
        self.attach()
        client = self.client()
        for targets, first in (("name, n", (b"row 2", b"2")), ("n, n", (b"2", b"2")), ("name", (b"row 2",)), ("", ()),
                               ("n + 1, 'x', NULL", (b"3", b"x", None))):
            replies = self.assert_same(client, f"SELECT {targets} FROM db.numbers WHERE n < 3 ORDER BY numbers.n DESC")
            self.assertEqual(replies.rows[0], first)
        self.assertEqual(self.assert_same(client, "SELECT 7 FROM db.numbers HAVING min(n) = 1").rows, [(b"7",)])


class Streams(RelayTest):
    def test_an_error_follows_the_rows_before_it_and_both_are_counted(self):
        self.attach()
        client = self.client()
        for rows in (0, 3, 5000):
            sql = f"SELECT 1 / ({rows + 1} - n) FROM db.numbers"
            replies = self.assert_same(client, sql)
            self.assertEqual((len(replies.rows), replies.error["C"]), (rows, "22012"))
            totals = f"SELECT calls, errors, rows, source_rows FROM weir.statements WHERE query = '{sql}'"
            self.assertEqual(self.row(totals), (2, 2, 2 * rows, 2 * rows))
        self.assertEqual(self.assert_same(client, "SELECT * FROM db.numbers").tags, ["SELECT 30000"])

    def test_a_failed_query_leaves_a_transaction_its_writes(self):
        self.source.execute("CREATE TABLE kept (id int)")
        self.attach()
        self.db.execute("BEGIN; INSERT INTO db.kept VALUES (1); SAVEPOINT here")
        self.assertRaises(errors.DivisionByZero, self.row, "SELECT 1 / (5000 - n) FROM db.numbers")
        self.db.execute("ROLLBACK TO here; COMMIT")
        self.assertEqual(self.source.execute("TABLE kept").fetchall(), [(1,)])

    def test_a_suspended_portal_outlasts_another_query(self):
        self.attach()
        client = self.client()
        client.query("BEGIN")
        first = client.ask(parse("SELECT n FROM db.numbers"), bind(portal="p"), execute("p", 2), SYNC)
        self.assertEqual(client.query("SELECT count(*) FROM db.numbers").rows, [(b"30000",)])
        rest = client.ask(execute("p"), SYNC)
        self.assertEqual(first.rows + rest.rows, [(b"%d" % n,) for n in range(1, 30001)])
        client.query("COMMIT")

    def test_notices_between_rows_are_left_out(self):
        self.source.execute("CREATE FUNCTION noisy(n int) RETURNS int LANGUAGE plpgsql"
                            " AS 'BEGIN RAISE NOTICE ''row''; RETURN n; END';"
                            "CREATE VIEW noise AS SELECT noisy(n) FROM generate_series(1, 3) n")
        self.attach()
        self.assert_replies(self.assert_same(self.client(), "TABLE db.noise"), "12TDDDCZ")

    def test_a_column_of_another_type_is_never_passed_on(self):
        self.source.execute("CREATE TABLE changing AS SELECT 1 AS id")
        self.attach()
        self.assertEqual(self.row("TABLE db.changing"), (1,))
        self.source.execute("ALTER TABLE changing ALTER id TYPE real")
        self.assert_replies(self.client().query("TABLE db.changing"), "TEZ", "42804")

    def start_endless(self, sql):
        self.source.execute("CREATE OR REPLACE VIEW endless AS"
                            " SELECT generate_series(1, 2000000000) n, repeat('x', 500)")
        client = self.client()
        client.send(query(sql))
        client.receive(until="Dd")
        return client

    def test_a_cancel_stops_the_source(self):
        self.attach()
        for sql in ("TABLE db.endless", "COPY db.endless TO STDOUT"):
            client = self.start_endless(sql)
            client.cancel()
            self.assertEqual(client.receive().error["C"], "57014")
            self.assertEqual(client.query("SELECT min(n) FROM db.numbers").rows, [(b"1",)])

    def test_a_source_that_goes_away_is_reported(self):
        self.attach()
        client = self.start_endless("TABLE db.endless")
        self.source.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                            " WHERE datname = current_database() AND application_name = 'weir'")
        self.assertEqual(client.receive().error["C"], "08006")
        self.assertEqual(client.query("SELECT min(n) FROM db.numbers").rows, [(b"1",)])


class Tunnel(threading.Thread):
    """Takes one connection under TLS, passes it on to a server in the clear, and keeps what that server sends."""

    def __init__(self, folder, server):
        super().__init__(daemon=True)
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-subj", "/CN=localhost", "-keyout", "key", "-out", "certificate"],
                       cwd=folder, check=True, capture_output=True)
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.load_cert_chain(folder / "certificate", folder / "key")
        self.listener, self.server, self.received = socket.create_server((HOST, 0)), server, bytearray()
        self.port = self.listener.getsockname()[1]

    def run(self):
        with self.listener:
            plain, _ = self.listener.accept()
        plain.recv(8)
        plain.sendall(b"S")
        with self.context.wrap_socket(plain, server_side=True) as near, socket.create_connection(self.server) as far:
            while True:
                sender = select.select([near, far], [], [])[0][0]
                if not (data := sender.recv(1 << 16)):
                    return
                if sender is far:
                    self.received += data
                (far if sender is near else near).sendall(data)


class Encrypted(RelayTest):
    def test_rows_are_relayed_from_a_source_under_tls(self):
        address = urlsplit(self.uri)
        tunnel = Tunnel(self.gateway.folder, (address.hostname, address.port))
        tunnel.start()
        self.addCleanup(wait_for, lambda: not tunnel.is_alive())
        self.uri = self.uri.replace(f":{address.port}/", f":{tunnel.port}/") + "?sslmode=require"
        self.attach()
        client = self.client()
        last = relayed(client, "TABLE db.numbers").bodies("D")[-1]
        self.assertEqual(tunnel.received.count(last), 1)
        self.assertEqual(decoded(client, "TABLE db.numbers").bodies("D")[-1], last)
        self.assertEqual(tunnel.received.count(last), 1)
        self.assertEqual(self.assert_same(client, "SELECT 1 / (9 - n) FROM db.numbers").error["C"], "22012")
        long = "z" * 3000000
        self.assertEqual(self.db.execute("SELECT name || %s FROM db.numbers LIMIT 1", [long]).fetchone(),
                         (f"row 1{long}",))
