"""What catalog queries load, and how they bear a source that is down."""

import sqlite3
from contextlib import closing

from support import CommandTest

DOWN = "down=postgresql://%2Fnowhere/crm"


class CatalogsTest(CommandTest):
    """Loading the view `broken` gives a warning, so a silent query has not loaded every table."""

    def setUp(self):
        super().setUp()
        with closing(sqlite3.connect(self.folder / "shop.db")) as shop:
            shop.executescript("""
                CREATE TABLE lines (order_id integer REFERENCES orders);
                CREATE VIEW broken AS SELECT * FROM gone;""")

    def rows(self, query):
        return self.csv("shop.db", "-c", query).splitlines()[1:]

    def warned(self, query, *sources):
        status, output, errors = self.run_weir("--format=csv", *sources, "shop.db", "-c", query)
        self.assertEqual((status, errors.count("WARNING")), (0, 1), errors)
        return output.splitlines()[1:], errors

    def test_listing_loads_no_table(self):
        self.assertEqual(self.rows("""
            SELECT relname, description FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
            LEFT JOIN pg_description ON objoid = c.oid AND objsubid = 0
            WHERE nspname = 'shop' AND relkind <> 'i' AND pg_table_is_visible(c.oid) ORDER BY 1"""),
                         ["broken,", "lines,", "orders,"])

    def test_a_condition_narrows_what_is_loaded(self):
        self.assertEqual(self.rows("SELECT column_name FROM information_schema.columns WHERE table_name ~ '^lines$'"),
                         ["order_id"])

    def test_a_join_narrows_what_is_loaded(self):
        self.assertEqual(self.rows("""
            SELECT attname, typname, description FROM pg_namespace n JOIN pg_class c ON relnamespace = n.oid
            JOIN pg_attribute ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid
            LEFT JOIN pg_description ON objoid = c.oid AND objsubid = attnum
            WHERE nspname LIKE 'shop' AND relname LIKE 'lines'"""), ["order_id,int8,"])

    def test_a_table_that_cannot_be_described_is_passed_over(self):
        rows, errors = self.warned("SELECT count(*) FROM information_schema.columns WHERE table_schema = 'shop'")
        self.assertEqual(rows, ["4"])
        self.assertIn('"broken"', errors)

    def test_a_source_that_is_down_is_passed_over(self):
        rows, errors = self.warned("""
            SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
            WHERE nspname IN ('down', 'shop') AND relkind = 'r' ORDER BY 1""", DOWN)
        self.assertEqual(rows, ["lines", "orders"])
        self.assertIn('"down"', errors)

    def test_a_name_that_only_a_source_that_is_down_could_have(self):
        self.assertIn("No other source has", self.failure("08001", DOWN, "shop.db", "-c", "TABLE absent"))

    def test_the_totals_of_statements_are_bounded(self):
        script = "".join(f"SELECT {n};" for n in range(5100))
        script += "SELECT count(*) < 5000, bool_or(query = 'SELECT 5099') FROM weir.statements;"
        self.assertEqual(self.csv(stdin=script.encode()).splitlines()[-1], "t,t")

    def test_show_all_agrees_with_pg_settings(self):
        self.assertEqual([line.split(",")[0] for line in self.rows("SHOW ALL")],
                         self.rows("SELECT name FROM pg_settings"))

    def test_every_system_table_can_be_read(self):
        names = self.rows("SELECT oid::regclass FROM pg_class WHERE oid < 16384")
        self.assertGreater(len(names), 100)
        self.assertEqual(len(set(names)), len(names))
        self.csv("-c", ";".join(f"TABLE {name}" for name in names))

    def test_listed_indexes_lead_to_their_tables(self):
        self.assertEqual(self.rows("""
            SELECT c.relname, indrelid::regclass FROM pg_class c LEFT JOIN pg_index ON indexrelid = c.oid
            WHERE relkind = 'i' ORDER BY 1"""), ["by_total,orders", "orders_pkey,orders"])
