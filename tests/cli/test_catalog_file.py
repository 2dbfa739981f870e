"""--catalog FILE: what it keeps, who may read it, and what it refuses."""

import shutil
import sqlite3
import stat
import subprocess
from contextlib import closing

from support import PATIENCE_SECONDS, WEIR, CommandTest

CATALOG = ("--catalog", "weir.catalog")
ATTACH = "ATTACH 'shop.db' AS shop"
COUNT = "SELECT count(*) FROM shop.orders"


class CatalogFileTest(CommandTest):
    def run_sql(self, sql):
        return self.csv(*CATALOG, "-c", sql)

    def start(self, *arguments, **options):
        process = subprocess.Popen([WEIR, "--format", "csv", *CATALOG, *arguments], cwd=self.folder, text=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def test_is_private(self):
        self.run_sql(ATTACH)
        self.assertEqual(stat.S_IMODE((self.folder / "weir.catalog").stat().st_mode), 0o600)

    def test_keeps_options_and_views_for_any_working_folder(self):
        self.run_sql(f"{ATTACH} WITH (column_types 'orders.id text'); SET search_path = shop;"
                     "CREATE VIEW public.firsts (first) AS SELECT min(id) || '!' FROM orders")
        self.folder /= "elsewhere"
        self.folder.mkdir()
        self.assertEqual(self.csv("--catalog", "../weir.catalog", "-c", "SELECT * FROM firsts"), "first\n1!\n")

    def test_failed_change_stores_nothing(self):
        self.run_sql("CREATE VIEW a AS SELECT 1 AS n; CREATE VIEW b AS SELECT * FROM a; CREATE VIEW c AS SELECT 2")
        self.failure("2BP01", *CATALOG, "-c", "DROP VIEW c, a")
        self.failure("58P01", *CATALOG, "-c", "ATTACH 'missing.db' AS shop")
        self.run_sql(f"DROP VIEW c; DROP VIEW a CASCADE; {ATTACH}")
        self.failure("42P01", *CATALOG, "-c", "SELECT * FROM b")

    def test_grant_on_a_temporary_table_is_not_stored(self):
        self.run_sql("CREATE TEMP TABLE t (id int); GRANT SELECT ON t TO PUBLIC")
        self.assertNotIn(b"pg_temp", self.files()["weir.catalog"])

    def test_detach_erases_the_password(self):
        self.run_sql("ATTACH 'postgresql://ann:sesame@127.0.0.1/crm' AS crm")
        self.assertIn(b"sesame", self.files()["weir.catalog"])
        self.run_sql("DETACH crm")
        self.assertNotIn(b"sesame", self.files()["weir.catalog"])

    def test_lost_source_does_not_stop_the_others(self):
        shutil.copy(self.folder / "shop.db", self.folder / "lost.db")
        (self.folder / "own.dialect").write_text("extends sqlite\n")
        self.run_sql(f"ATTACH 'lost.db' AS lost; ATTACH 'shop.db' AS odd WITH (dialect 'own.dialect'); {ATTACH}")
        (self.folder / "lost.db").unlink()
        (self.folder / "own.dialect").unlink()
        self.assertEqual(self.run_sql("SELECT count(*) FROM orders"), "count\n2\n")
        self.assertIn("lost.db", self.failure("58P01", *CATALOG, "-c", "SELECT * FROM lost.orders"))
        self.assertIn("own.dialect", self.failure("08001", *CATALOG, "-c", "SELECT * FROM odd.orders"))
        self.assertIn("own.dialect", self.failure("08001", *CATALOG, "-c", "CREATE TABLE odd.made (id int)"))
        self.run_sql("DETACH lost")
        self.assertIn("own.dialect", self.failure("08001", *CATALOG, "-c", "CREATE TABLE made (id int)"))
        self.run_sql("DETACH odd")
        self.assertNotIn("lost.db", self.files())

    def test_newer_version_is_refused_and_left_alone(self):
        self.run_sql(ATTACH)
        with closing(sqlite3.connect(self.folder / "weir.catalog")) as catalog:
            catalog.execute("PRAGMA user_version = 1000")
        before = self.files()
        self.assertIn("format version 1000", self.failure("F0000", *CATALOG, "-c", COUNT))
        self.assertEqual(self.files(), before)

    def test_other_database_is_refused_and_left_alone(self):
        with closing(sqlite3.connect(self.folder / "shop.db")) as shop:
            shop.execute("PRAGMA journal_mode = WAL")
        before = self.files()
        self.assertIn("not a Weir catalog", self.failure("F0000", "--catalog", "shop.db", "-c", "SELECT 1"))
        self.assertEqual(self.files(), before)

    def test_processes_make_and_change_it_at_once(self):
        processes = [self.start("-c", f"ATTACH 'shop.db' AS s{n}; CREATE VIEW v{n} AS SELECT id FROM s{n}.orders")
                     for n in range(6)]
        for process in processes:
            output, _ = process.communicate(timeout=PATIENCE_SECONDS)
            self.assertEqual(process.returncode, 0, output)
        everything = " UNION ALL ".join(f"TABLE v{n}" for n in range(6))
        self.assertEqual(self.run_sql(f"SELECT count(*) FROM ({everything}) s"), "count\n12\n")

    def test_running_process_sees_the_changes_of_another(self):
        process = self.start(stdin=subprocess.PIPE)

        def ask(sql):
            process.stdin.write(f"{sql};\n")
            process.stdin.flush()
            return process.stdout.readline(), process.stdout.readline()

        self.assertEqual(ask("SELECT 1 AS n"), ("n\n", "1\n"))
        self.run_sql(f"{ATTACH}; CREATE VIEW v AS SELECT max(id) AS n FROM shop.orders")
        self.assertEqual(ask("TABLE v"), ("n\n", "2\n"))
        self.run_sql("CREATE OR REPLACE VIEW v AS SELECT min(id) AS n FROM shop.orders")
        self.assertEqual(ask("TABLE v"), ("n\n", "1\n"))
        self.run_sql("DROP VIEW v; DETACH shop")
        self.assertIn("42P01", ask(COUNT)[0])
