"""The trino:// source: types, paging, errors, cancelling, TLS, and proxies in between."""

import secrets
import select
import socket
import unittest
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from urllib.parse import quote

import cluster
import haproxy
from servers import HOST, free_port, is_listening
from support import TrinoTest, texts
from gateway import wait_for

ENDLESS = "SELECT count(*) FROM t.sf100000.orders WHERE comment LIKE '%x%y%z%'"
# A value in Trino; its type and text in Weir.
VALUES = [
    ("TRUE", "boolean", "t"), ("TINYINT '-128'", "smallint", "-128"), ("2147483647", "integer", "2147483647"),
    ("-9223372036854775807", "bigint", "-9223372036854775807"), ("REAL '0.1'", "real", "0.1"),
    ("-infinity()", "double precision", "-Infinity"), ("nan()", "double precision", "NaN"),
    ("CAST(0.0000001 AS decimal(38,10))", "numeric(38,10)", "0.0000001000"),
    ("VARCHAR 'é\"\\😀'", "text", 'é"\\😀'), ("CAST('a' AS varchar(3))", "character varying(3)", "a"),
    ("CAST('a' AS char(3))", "character(3)", "a  "), ("X'00FF10AB'", "bytea", "\\x00ff10ab"),
    ("JSON '{\"a\":[1]}'", "json", '{"a":[1]}'), ("DATE '-0043-03-15'", "date", "0044-03-15 BC"),
    ("DATE '12345-01-02'", "date", "12345-01-02"),
    ("TIME '01:02:03.456789'", "time without time zone", "01:02:03.456789"),
    ("TIMESTAMP '0000-02-29 01:02:03.123456789'", "timestamp without time zone", "0001-02-29 01:02:03.123457 BC"),
    ("TIMESTAMP '2024-10-27 00:30:00.000 UTC' AT TIME ZONE 'Europe/Paris'", "timestamp(3) with time zone",
     "2024-10-27 00:30:00+00"),
    ("UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59'", "uuid", "12151fd2-7586-11e9-8f9e-2a86e4085a59"),
    ("ARRAY[VARCHAR 'a b', NULL]", "text[]", '{"a b",NULL}'), ("ARRAY[ARRAY[1]]", "text", "[[1]]"),
    ("MAP(ARRAY['k'], ARRAY[1])", "text", '{"k":1}'), ("IPADDRESS '10.0.0.1'", "text", "10.0.0.1"),
    ("CAST(NULL AS integer)", "integer", None),
]


class SourceTest(TrinoTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.memory, cls.tpch = (f"{kind}_{secrets.token_hex(4)}" for kind in ("memory", "tpch"))
        cls.enterClassContext(cls.trino.catalog(cls.memory, "memory", {}))
        cls.enterClassContext(cls.trino.catalog(cls.tpch, "tpch", {"tpch.splits-per-node": "1"}))

    def setUp(self):
        super().setUp()
        self.attach("t", self.trino.uri(f"{self.tpch}/tiny"))
        self.attach("m", self.trino.uri(self.memory))

    def test_types(self):
        columns = ", ".join(f"{value} AS c{at}" for at, (value, _, _) in enumerate(VALUES))
        self.trino.query(f'CREATE TABLE {self.memory}.default."it\'s ""$1""" AS SELECT {columns}')
        table = 'm."it\'s ""$1"""'
        types = [row[1] for row in self.weir.execute(f"SHOW COLUMNS FROM {table}")]
        row = texts(self.weir, f"SELECT * FROM {table} WHERE c2 > %s", [1])[1]
        self.assertEqual(list(zip(types, (cell and cell.decode() for cell in row))), [value[1:] for value in VALUES])

    def test_names_and_statistics(self):
        self.assertEqual(self.explain("TABLE t.orders")["Plan"]["Plan Rows"], 15000)
        self.assertIn(("t", "region", "table"), self.weir.execute("SHOW TABLES FROM t").fetchall())
        self.failure("42P01", "TABLE m.nope")
        self.failure("0A000", "DELETE FROM t.orders")
        self.failure("0A000", "CREATE TABLE m.fresh (a int)")

    def test_pages_and_two_results_at_once(self):
        self.weir.execute("SET weir.pushdown = off")
        self.assertEqual(self.weir.execute("""
            SELECT count(*), count(DISTINCT (l.orderkey, l.linenumber)), max(l.comment) > ''
            FROM t.lineitem l JOIN t.orders USING (orderkey)""").fetchone(), (60175, 60175, True))

    def test_parameters(self):
        self.trino.query(f"""CREATE TABLE {self.memory}.default.p (s, n, d) AS
            VALUES (VARCHAR 'a'' OR ''$2', 1.50, DATE '2024-01-01'), ('b', 2.50, DATE '2024-01-02')""")
        for condition, value, count in (("s = %s", "a' OR '$2", 1), ("s = %s", None, 0), ("n > %s", Decimal("1.5"), 1),
                                        ("n = %s", Decimal("2.5"), 1), ("n < %s", Decimal("NaN"), 2),
                                        ("d < %s", "infinity", 2), ("d > %s::timestamptz", "-infinity", 2)):
            with self.subTest(condition=condition, value=value):
                sql = f"SELECT s FROM m.p WHERE {condition}"
                plan = self.weir.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}", [value]).fetchone()[0][0]
                self.assertIn("WHERE", plan["Remote"][0]["SQL"])
                self.assertEqual(plan["Plan"]["Actual Rows"], count)

    def test_arithmetic_beyond_38_digits_is_local(self):
        self.trino.query(f"CREATE TABLE {self.memory}.default.wide AS SELECT CAST(1e3 AS decimal(38,18)) AS n")
        self.assertEqual(texts(self.weir, "SELECT n * n FROM m.wide")[1], [b"1000000." + b"0" * 36])

    def test_errors_have_postgresql_codes(self):
        self.assertIn("DIVISION_BY_ZERO", self.failure("22012", "SELECT 1 / regionkey FROM t.region"))
        self.assertIn("square root", self.failure("2201F", "SELECT sqrt(-totalprice) FROM t.orders LIMIT 1"))
        self.assertEqual(self.running_queries(self.tpch), [])

    def start_endless_query(self, sqlstate):
        self.explain(ENDLESS)
        outcome = self.enterContext(ThreadPoolExecutor()).submit(self.failure, sqlstate, ENDLESS)
        self.addCleanup(self.weir.cancel)
        return outcome, wait_for(lambda: self.running_queries(self.tpch))[0]

    def test_cancelling_stops_the_query_in_trino(self):
        outcome, _ = self.start_endless_query("57014")
        self.weir.cancel()
        self.assertIn("canceling statement", outcome.result())
        wait_for(lambda: not self.running_queries(self.tpch))

    def test_a_query_that_is_killed_in_trino_says_so(self):
        outcome, query = self.start_endless_query("57014")
        self.trino.query(f"CALL system.runtime.kill_query('{query}', 'enough')")
        self.assertIn("enough", outcome.result())

    def test_closing_a_cursor_stops_its_query(self):
        with self.weir.transaction():
            self.weir.execute("DECLARE c CURSOR FOR SELECT comment FROM t.sf100000.orders; FETCH c")
            self.assertEqual(len(self.running_queries(self.tpch)), 1)
        wait_for(lambda: not self.running_queries(self.tpch))

    def test_tls_and_passwords(self):
        def uri(password, options=f"?sslrootcert={self.trino.certificate}"):
            login = f"{cluster.USER}:{quote(password, '')}"
            return f"trino://{login}@{HOST}:{self.trino.tls_port}/{self.tpch}/tiny{options}"
        self.attach("good", uri(cluster.PASSWORD))
        self.attach("wrong", uri("hush"))
        self.attach("untrusted", uri("hush", ""))
        plan = str(self.weir.execute("EXPLAIN ANALYZE TABLE good.region").fetchall())
        self.assertIn("rows=5 loops=1", plan)
        errors = self.failure("28P01", "TABLE wrong.region") + self.failure("08001", "TABLE untrusted.region")
        self.assertIn("certificate", errors)
        self.assertNotRegex(plan + errors + self.gateway.log(), "s3cret|hush")

    def proxy(self, rules, options):
        """Attaches the cluster as p, through HAProxy."""
        port = free_port()
        proxy = self.enterContext(haproxy.HAProxy(f"""
            listen trino
                mode http
                bind {HOST}:{port}
                http-request set-var(proc.count) var(proc.count,0),add(1)
                {rules}
                server trino {HOST}:{self.trino.port}\n"""))
        proxy.wait_for(lambda: is_listening(port))
        self.attach("p", f"trino://{cluster.USER}@{HOST}:{port}/{self.tpch}/tiny", options)
        return proxy

    @unittest.skipUnless(haproxy.PROGRAM, "HAProxy is not installed")
    def test_retries_and_a_next_uri_that_points_elsewhere(self):
        elsewhere = self.enterContext(socket.create_server((HOST, 0)))
        self.proxy(f"""
            http-request return status 429 hdr Retry-After 1 if {{ var(proc.count) -m int 2 }}
            http-request return status 503 if {{ var(proc.count),mod(4) eq 1 }}
            http-request reject if {{ var(proc.count),mod(8) eq 7 }} METH_GET
            http-request set-header Host {HOST}:{elsewhere.getsockname()[1]}""", "connect_timeout 600")
        self.assertEqual(self.weir.execute("SELECT count(*) FROM p.region").fetchone(), (5,))
        self.assertEqual(select.select([elsewhere], [], [], 0)[0], [])

    @unittest.skipUnless(haproxy.PROGRAM, "HAProxy is not installed")
    def test_retries_end(self):
        self.proxy("http-request return status 503", "connect_timeout 2")
        self.assertIn("HTTP status 503", self.failure("08001", "TABLE p.region"))

    @unittest.skipUnless(haproxy.PROGRAM, "HAProxy is not installed")
    def test_a_server_that_is_not_trino(self):
        self.proxy("http-request return status 200 content-type text/html string <html>", "connect_timeout 600")
        self.failure("08P01", "TABLE p.region")
