"""A catalog file of each released format still works. Each is a SQL dump in tests/fixtures, which is never edited."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import psycopg

from gateway import Gateway, GatewayTest

FIXTURES = Path(__file__).parent.parent / "fixtures"

FILES = {
    "regions/regions.csv": "code,title\neu,Europe\nus,America\n",
    "sales/day=2024-01-31/region=eu/a.csv": "id,amount,doubled\n1,10.50,21.00\n2,3.00,6.00\n",
    "sales/day=2024-01-31/region=a%2Fb/a.csv": "id,amount,doubled\n3,1.00,2.00\n",
    "sales/day=2024-02-01/REGION=us/a.csv": "id,amount,doubled\n4,2.00,4.00\n",
    "sales/day=2024-02-01/region=__HIVE_DEFAULT_PARTITION__/a.csv": "id,amount,doubled\n5,4.00,8.00\n",
    "elsewhere/a.csv": "id,amount,doubled\n6,8.00,16.00\n",
}


def make_sources(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    with closing(sqlite3.connect(folder / "crm.db")) as crm:
        crm.executescript("""
            CREATE TABLE customers (id integer PRIMARY KEY, name text, region text);
            INSERT INTO customers VALUES (1, 'Ada', 'eu'), (2, 'Bo', 'us');
            CREATE TABLE old_sales (id integer, amount numeric(12,2), doubled numeric);
            INSERT INTO old_sales VALUES (7, 16, 32);""")


class Format1(GatewayTest):
    """The head of the dump has the statements that made it."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="weir-format-"))).resolve()
        make_sources(cls.folder)
        cls.dump = (FIXTURES / "catalog_format_1.sql").read_text().replace("${folder}", str(cls.folder))
        with closing(sqlite3.connect(cls.folder / "catalog")) as catalog:
            catalog.executescript(cls.dump)
        cls.gateway = cls.enterClassContext(Gateway("--catalog", cls.folder / "catalog"))

    def rows(self, query, **options):
        return self.connect(**options).execute(query).fetchall()

    def refusal(self, sql, **options):
        with self.assertRaises(psycopg.Error) as caught:
            self.connect(**options).execute(sql)
        return caught.exception.sqlstate

    def test_the_dump_has_a_row_in_every_table(self):
        with closing(sqlite3.connect(":memory:")) as catalog:
            catalog.executescript(self.dump)
            tables = [name for name, in catalog.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
            self.assertEqual(len(tables), 17)
            self.assertEqual([name for name in tables if not catalog.execute(f"SELECT 1 FROM {name}").fetchone()], [])

    def test_sources_and_their_options(self):
        self.assertEqual(self.rows("SELECT name, read_only, mirror FROM weir.sources WHERE name <> 'shop'"),
                         [("crm", True, None), ("files", False, None), ("lake", False, None),
                          ("far", False, "lake.far")])
        self.assertEqual(self.rows("SELECT pool_size FROM weir.sources WHERE name = 'crm'"), [(3,)])
        query = "SELECT name, title FROM crm.customers JOIN files.regions ON code = region ORDER BY 1"
        self.assertEqual(self.rows(query), [("Ada", "Europe"), ("Bo", "America")])

    def test_views(self):
        self.assertEqual(self.rows("SELECT number, who FROM names ORDER BY 1"), [(1, "Ada"), (2, "Bo")])
        self.assertEqual(self.rows("TABLE first_name"), [("Ada",)])
        self.assertEqual(self.refusal("DROP VIEW names"), "2BP01")
        self.assertEqual(self.refusal("DROP USER boss"), "2BP01")

    def test_users_and_grants(self):
        ann = dict(user="ann", password="sesame")
        self.assertEqual(self.rows("SELECT count(*) FROM crm.customers, files.regions, first_name", **ann), [(4,)])
        self.assertEqual(self.refusal("TABLE crm.old_sales", **ann), "42501")
        self.assertEqual(self.rows("""
            SELECT array_agg(word) FROM unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) word
            WHERE has_table_privilege('sales', word)""", **ann), [(["INSERT", "DELETE"],)])
        self.assertEqual(self.rows("SELECT has_schema_privilege('files', 'CREATE')", **ann), [(True,)])
        self.assertEqual(self.rows("SHOW is_superuser", user="boss", password="secret"), [("on",)])
        with self.assertRaisesRegex(psycopg.OperationalError, "authentication failed"):
            self.connect(user="locked", password="sesame")

    def test_partitions_are_found_by_each_key(self):
        for condition, ids in [("id < 100", [1, 2, 3, 4, 5, 6, 7]), ("day = '2024-02-01'", [4, 5]),
                               ("day < '2024-01-01'", [6, 7]), ("region = 'eu'", [1, 2, 7]), ("region = 'a/b'", [3]),
                               ("region IS NULL", [5]), ("day = '2024-01-31' AND region = 'eu'", [1, 2])]:
            with self.subTest(condition):
                self.assertEqual(self.rows(f"SELECT array_agg(id ORDER BY id) FROM sales WHERE {condition}"), [(ids,)])

    def test_the_index_has_the_order_of_every_kind_of_key(self):
        keys = dict(b="true", i="-5", f="-1.5", n="-12.50", c="'ab'", u="'00000000-0000-0000-0000-00000000000a'",
                    t="'12:30'", s="'2024-01-31 12:30+00'")
        for key, value in keys.items():
            with self.subTest(key):
                self.assertEqual(self.rows(f"SELECT i FROM keyed WHERE {key} = {value}"), [(-5,)])
        self.assertEqual(self.rows("SELECT i FROM keyed WHERE n > 1"), [(5,)])

    def test_a_write_follows_the_table_s_rules(self):
        connection = self.connect()
        connection.execute("INSERT INTO sales (id, day, region) VALUES (100, '2030-01-01', 'xx')")
        self.assertEqual(self.rows("SELECT amount::text, doubled::text FROM sales WHERE id = 100"), [("1.00", "2.00")])
        connection.execute("ALTER TABLE sales DROP PARTITION (region = 'xx')")
        self.assertEqual(self.refusal("INSERT INTO sales (id, day) VALUES (0, '2024-02-01')"), "23514")
        self.assertEqual(self.refusal("INSERT INTO sales (day) VALUES ('2024-02-01')"), "23502")

    def test_extensions_and_their_data(self):
        self.assertEqual(self.rows("SELECT name FROM weir.extensions WHERE loaded ORDER BY position"),
                         [("guard",), ("constraints",), ("skipping",)])
        self.assertEqual(self.refusal("DELETE FROM sales"), "42501")
        plan = self.rows("EXPLAIN SELECT name FROM crm.customers JOIN files.regions ON code = region")
        self.assertNotIn("regions", str(plan))
        self.assertEqual(self.rows("SHOW INDEXES FROM files.regions")[0][0], "by_code")
        self.assertEqual(self.rows("SELECT title FROM files.regions WHERE code = 'us'"), [("America",)])
