"""Offloading, with PostgreSQL sources and PostgreSQL's answers."""

import unittest

import cluster
import haproxy
from servers import HOST, free_port, is_listening
from support import PATIENT, POSTGRES, TrinoTest, texts

# As in real databases, so that it shows if the connector has the source compare text.
ENGLISH = "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"
CRM = """
    CREATE TABLE customers (id int PRIMARY KEY, name text, code char(3), secret int);
    INSERT INTO customers SELECT i, (ARRAY['Ada', 'ada', 'Émile', NULL])[i % 4 + 1], 'c' || i % 3, i
        FROM generate_series(1, 200) i;
    CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
    CREATE TABLE odd (id int, free numeric, name text COLLATE loose, document json, "Total" int, total int);
    INSERT INTO odd VALUES (1, 1.234567890123, 'Ada', '{"b": 1, "a": 2}', 1, 2);
    CREATE TABLE edges (id int, n numeric(5,2), day date, moment timestamp, instant timestamptz);
    INSERT INTO edges VALUES (1, 'NaN', 'infinity', 'infinity', 'infinity'),
        (2, 1, '0044-03-15 BC', '0044-03-15 BC', '0044-03-15 BC'), (3, 2, '1582-10-10', '1582-10-10', '1582-10-10');
    CREATE TABLE guarded (id int);
    ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
    ANALYZE"""
SHOP = """
    CREATE TABLE orders (id bigint PRIMARY KEY, customer int, total numeric(10,2), day date);
    INSERT INTO orders SELECT i, i % 250, i * 1.25, date '2023-12-01' + i % 90 FROM generate_series(1, 2000) i;
    ANALYZE"""
JOINED = "FROM crm.customers c JOIN shop.orders o ON o.customer = c.id"
REPORT = f"SELECT c.name, sum(o.total * 1.1), avg(o.total) {JOINED} GROUP BY 1 ORDER BY 1"


class OffloadTest(TrinoTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.administrator.execute(f"DETACH shop; ATTACH '{cls.trino.uri()}' AS cluster WITH ({PATIENT})")
        cls.catalogs = {}
        for source, definition in (("shop", SHOP), ("crm", CRM)):
            cls.catalogs[source], database = cls.create_database(ENGLISH)
            database.execute(definition)
            cls.administrator.execute(f"""ATTACH '{POSTGRES}/{cls.catalogs[source]}' AS {source};
                ALTER SOURCE {source} SET (mirror 'cluster.{cls.catalogs[source]}')""")
        _, cls.reference = cls.create_database()
        cls.reference.execute(f"CREATE SCHEMA crm; SET search_path = crm; {CRM};"
                              f"CREATE SCHEMA shop; SET search_path = shop; {SHOP}")

    def connect(self, **options):
        connection = super().connect(**options)
        connection.execute("SET weir.offload_threshold = 0")
        return connection

    def assert_right(self, sql, connection=None):
        self.assertEqual(texts(connection or self.weir, sql), texts(self.reference, sql))

    def sources(self, sql, connection=None):
        return sorted(remote["Source"] for remote in self.explain(sql, connection)["Remote"])

    def test_joins_run_in_trino(self):
        for sql in (
                REPORT,
                f"SELECT count(DISTINCT 1), count(DISTINCT c.code) {JOINED}",
                "SELECT min(name), max(name), count(*) FROM crm.customers WHERE name > 'B'",
                f"""SELECT o.id {JOINED} ORDER BY CASE o.id % 3 WHEN 0 THEN 'NaN' ELSE - (0 * o.id)::float8 END
                    NULLS FIRST, 1 LIMIT 5""",
                f"SELECT c.code, extract(year FROM day), count(*) {JOINED} GROUP BY ROLLUP (1, 2) ORDER BY 1, 2",
                "SELECT count(*) FROM shop.orders WHERE customer NOT IN (SELECT id FROM crm.customers)",
                """SELECT c.id, o.id FROM crm.customers c LEFT JOIN shop.orders o ON o.customer = c.id
                   AND EXISTS (SELECT FROM crm.customers WHERE id = o.id + 1) ORDER BY 2 DESC, 1 LIMIT 5"""):
            with self.subTest(sql):
                self.assert_right(sql)
                self.assertEqual(self.sources(sql), ["cluster"])
        self.assertEqual(self.notices, [])

    def test_a_sum_keeps_the_scale_of_the_branches_taken(self):
        sql = f"""SELECT c.code, sum(o.total) / 7,
            sum(CASE WHEN c.code = 'c1' THEN o.total WHEN c.code = 'c2' THEN 0.5 ELSE 0 END) FILTER (WHERE o.id > 9)
            {JOINED} GROUP BY 1 ORDER BY 1"""
        self.assert_right(sql)
        self.assertEqual([remote["SQL"].count("SUM(") for remote in self.explain(sql)["Remote"]], [4])

    def test_the_threshold(self):
        self.weir.execute("SET weir.offload_threshold = 500")
        for sql, choice in ((f"SELECT max(c.secret + o.id) {JOINED}", 'to source "cluster"'),
                            (f"SELECT * {JOINED} WHERE c.id = 7", "within weir.offload_threshold"),
                            ("TABLE shop.orders", "would leave"),
                            (f"SELECT o.id {JOINED} FOR UPDATE OF o", "locks rows")):
            self.assertIn(choice, self.explain(sql)["Offload"])

    def test_a_prepared_statement_sees_its_transactions_writes(self):
        self.weir.execute(f"PREPARE counted AS SELECT count(*) {JOINED} WHERE o.id > $1")
        self.assertEqual(self.sources("EXECUTE counted(0)"), ["cluster"])
        before = self.weir.execute("EXECUTE counted(0)").fetchone()[0]
        with self.weir.transaction(force_rollback=True):
            self.weir.execute("INSERT INTO shop.orders VALUES (9999, 1)")
            self.assertEqual(self.weir.execute("EXECUTE counted(0)").fetchone()[0], before + 1)
        self.assertEqual(self.sources("EXECUTE counted(0)"), ["cluster"])

    def test_what_the_mirror_would_change_is_read_directly(self):
        for sql in ("SELECT free FROM crm.odd", "SELECT id FROM crm.odd WHERE name COLLATE \"C\" = 'ada'",
                    "SELECT document FROM crm.odd", 'SELECT "Total" FROM crm.odd', "TABLE crm.guarded"):
            with self.subTest(sql):
                self.assert_right(sql)
                self.assertEqual(self.sources(sql), ["crm"])

    def test_values_that_trino_cannot_hold(self):
        for column in ("n", "day", "moment", "instant"):
            for rows in ("id = 1", "id > 1"):
                with self.subTest(column=column, rows=rows):
                    self.assert_right(f"SELECT {column} FROM crm.edges WHERE {rows} ORDER BY id")

    def test_a_source_without_a_mirror_keeps_the_statement_direct(self):
        self.attach("plain", f"{POSTGRES}/{self.catalogs['shop']}")
        self.assertEqual(self.sources("SELECT FROM crm.customers JOIN plain.orders USING (id)"), ["crm", "plain"])

    def test_an_error_of_the_query_is_not_tried_again(self):
        self.failure("22012", f"SELECT 1 / (o.id - c.id) {JOINED}")
        self.assertEqual((self.notices, self.running_queries(self.catalogs["crm"])), ([], []))

    def test_grants_are_those_on_the_tables_named(self):
        self.weir.execute("""CREATE USER bo PASSWORD 'bo'; GRANT SELECT ON crm.customers TO bo;
            CREATE VIEW few AS SELECT id, secret FROM crm.customers WHERE code = 'c0'; GRANT SELECT ON few TO bo""")
        bo = self.connect(user="bo", password="bo")
        self.failure("42501", REPORT, bo)
        self.failure("42501", "ALTER SOURCE crm RESET (mirror)", bo)
        self.weir.execute("GRANT SELECT ON SOURCE cluster TO bo")
        self.failure("42501", REPORT, bo)
        self.failure("42P01", f'TABLE cluster."{self.catalogs["shop"]}.public".orders', bo)
        self.weir.execute("REVOKE ALL ON SOURCE cluster FROM bo; GRANT SELECT ON shop.orders TO bo")
        self.assert_right(REPORT, bo)
        self.assertEqual(self.sources(REPORT, bo), ["cluster"])
        probing = "SELECT count(*) FROM few WHERE 1 / (secret - 1) = 0"
        self.assertEqual(bo.execute(probing).fetchone(), (66,))
        self.assertNotIn("/", self.explain(probing, bo)["Remote"][0]["SQL"])

    @unittest.skipUnless(haproxy.PROGRAM, "HAProxy is not installed")
    def test_a_cluster_that_goes_down_and_comes_back(self):
        port = free_port()
        relay = f"listen trino\n  bind {HOST}:{port}\n  server trino {HOST}:{self.trino.port}\n"
        self.attach("far", f"trino://{cluster.USER}@{HOST}:{port}", f"{PATIENT}, metadata_ttl '1h'")
        for source, catalog in self.catalogs.items():
            self.weir.execute(f"ALTER SOURCE {source} SET (mirror 'far.{catalog}')")
            self.addCleanup(self.weir.execute, f"ALTER SOURCE {source} SET (mirror 'cluster.{catalog}')")
        for _ in range(2):
            with haproxy.HAProxy(relay) as proxy:
                proxy.wait_for(lambda: is_listening(port))
                self.assertEqual(self.sources(REPORT), ["far"])
            self.assert_right(REPORT)
            with self.weir.cursor().copy(f"COPY (SELECT count(*) {JOINED}) TO STDOUT") as copy:
                self.assertEqual(list(copy.rows()), [("1600",)])
            plan = self.weir.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {REPORT}").fetchone()[0][0]
            self.assertEqual((plan["Offload"], len(plan["Remote"])), ('no: source "far" failed', 2))
        self.assertEqual([notice.count("runs locally") for notice in self.notices], [1] * 6)
