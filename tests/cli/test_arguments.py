"""Options, sources and scripts."""

import os
import signal
import subprocess
import time

from support import PATIENCE_SECONDS, POSTGRES, WEIR, CommandTest, psql

COUNT = "SELECT count(*) FROM shop.orders"


class ArgumentsTest(CommandTest):
    def test_help_and_version(self):
        self.assertIn("--format", self.output("--help"))
        self.assertRegex(self.output("--version"), r"\Aweir \d+\.\d+\.\d+\n\Z")

    def test_wrong_calls(self):
        calls = {("--nonesuch=1",): '"--nonesuch"', ("-x",): '"-x"', ("-c",): "needs a value", ("=shop.db",): "no name",
                 ("shop=",): "no URI", ("--format", "xml"): '"xml"', ("--catalog=",): "needs a file name"}
        for arguments, cause in calls.items():
            with self.subTest(arguments):
                status, output, errors = self.run_weir(*arguments)
                self.assertEqual((status, output), (2, ""))
                self.assertIn(cause, errors)

    def test_sources_and_options_in_any_order(self):
        self.assertEqual(self.csv("shop=shop.db", "-c", COUNT), "count\n2\n")
        self.assertEqual(self.csv("-c", COUNT, "--", "shop=sqlite:shop.db"), "count\n2\n")

    def test_source_is_named_after_its_file(self):
        (self.folder / "a=b").mkdir()
        (self.folder / "shop.db").rename(self.folder / "a=b/shop.db")
        self.assertEqual(self.csv("./a=b/shop.db", "-c", COUNT), "count\n2\n")

    def test_inputs_run_in_order_on_one_connection(self):
        (self.folder / "middle.sql").write_text("SET app.step = 'file'; SHOW app.step")
        output = self.csv("-c", "SET app.step = 'first'", "-f", "middle.sql", "-f", "-", stdin=b"SHOW app.step")
        self.assertEqual(output, "SET\nSET\napp.step\nfile\napp.step\nfile\n")

    def test_script_splits_only_at_real_semicolons(self):
        script = ("\ufeff-- a; comment\r\nSELECT ';' AS \"a;\";;\r\n/* b;\n/* c; */ */ SELECT $x$;\n\\q\n$x$ AS b,\n"
                  "E'\\';' AS c; -- the end;\n/* or not */\n\\q\nSELECT 'unreached';")
        self.assertEqual(self.csv(stdin=script.encode()), "a;\n;\nb,c\n\";\n\\q\n\",';\n")

    def test_empty_input(self):
        self.assertEqual(self.output("-c", "", "-c", " ; -- nothing", "-f", "-"), "")

    def test_stops_at_the_first_failure(self):
        status, output, _ = self.run_weir("--format=csv", "-c", "SELECT 1 AS a; SELECT 1/0; SELECT 2", "-c", "SELECT 3")
        self.assertEqual((status, output), (1, "a\n1\n"))

    def test_notices_go_to_standard_error(self):
        self.assertEqual(self.run_weir("-c", "DROP VIEW IF EXISTS v"),
                         (0, "DROP VIEW\n", 'NOTICE: view "v" does not exist, skipping\n'))
        self.assertEqual(self.output("-c", "SET client_min_messages = warning; DROP VIEW IF EXISTS v"),
                         "SET\nDROP VIEW\n")

    def test_catalog_keeps_only_what_sql_attached(self):
        self.output("--catalog", "kept", "passing=shop.db",
                    "-c", "ATTACH 'shop.db' AS shop; CREATE VIEW big AS SELECT id FROM shop.orders WHERE total > 10")
        self.assertEqual(self.csv("--catalog", "kept", "-c", "TABLE big"), "id\n1\n")
        self.failure("42P01", "--catalog", "kept", "-c", "TABLE passing.orders")

    def test_describing(self):
        self.assertEqual(self.csv("shop.db", "-c", r"\dt"), "schema,name,type\nshop,orders,table\n")
        self.assertIn("by_total,shop,orders\n", self.csv("shop.db", "-c", r"\di"))
        self.assertIn("shop,sqlite,sqlite,", self.csv("shop.db", "-c", r"\dn"))
        description = self.csv("shop.db", "-c", r"\d shop.orders")
        self.assertIn('total,"numeric(10,2)",not null,', description)
        self.assertIn("by_total,total,index,", description)

    def wait_for_sleepers(self, view, count):
        query = f"SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND query LIKE '%{view}%'"
        deadline = time.monotonic() + PATIENCE_SECONDS
        while psql("-Atc", query) != f"{count}\n":
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)

    def test_interrupt_stops_the_source_too(self):
        view = f"slow_{os.getpid()}"
        psql("-c", f"CREATE VIEW {view} AS SELECT 1 AS n FROM pg_sleep(600)")
        self.addCleanup(psql, "-c", f"DROP VIEW {view}")
        with subprocess.Popen([WEIR, f"pg={POSTGRES}/postgres", "-c", f"TABLE {view}"], stderr=subprocess.PIPE) as weir:
            self.addCleanup(weir.kill)
            self.wait_for_sleepers(view, 1)
            weir.send_signal(signal.SIGINT)
            self.assertIn(b"(SQLSTATE 57014)", weir.communicate(timeout=PATIENCE_SECONDS)[1])
        self.assertEqual(weir.returncode, 1)
        self.wait_for_sleepers(view, 0)
