"""What the catalog file remembers, who may load, and what a running gateway makes of it."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import psycopg

from shared import BUILD, CommandTest, Gateway

LISTING = "SELECT name, stored, loaded FROM weir.extensions ORDER BY position"
WIPE = "DELETE FROM shop.orders"


class CatalogTest(CommandTest):
    def sql(self, *statements, options=()):
        return ["--catalog", "catalog.db", "shop.db", *options, *(part for sql in statements for part in ("-c", sql))]

    def test_load_is_remembered_in_order_and_an_option_is_not(self):
        self.csv(*self.sql("LOAD 'skipping'", "LOAD 'guard'", options=["--extension", "constraints"]))
        self.assertEqual(self.csv(*self.sql(LISTING, options=["--extension", "probe", "--extension", "guard"])),
                         "name,stored,loaded\nskipping,t,t\nguard,t,t\nprobe,f,t\n")
        self.failure("42501", *self.sql(WIPE))
        self.csv(*self.sql("UNLOAD 'guard'"))
        self.csv(*self.sql(WIPE))

    def test_data_lasts(self):
        self.csv(*self.sql("LOAD 'probe'", "REMEMBER answer AS '42'"))
        self.assertEqual(self.csv(*self.sql("SELECT answer")), "answer\n42\n")

    def test_wrong_options(self):
        self.assertIn('"nowhere"', self.failure("58P01", "--extension", "nowhere", "-c", "SELECT 1"))
        self.assertEqual(self.run_weir("--extension", "")[0], 2)
        self.assertEqual(self.run_weir("serve", "--extension", "nowhere")[0], 1)

    def test_clashes(self):
        for name in ("guard.so", "twin.so"):
            shutil.copy(BUILD / "lib/weir/probe.so", self.folder / name)
        self.failure("42710", "--extension", "guard", "--extension", "./guard.so")
        self.assertIn("twice", self.failure("42723", "--extension", "probe", "--extension", "./twin"))

    def test_hooks_run_in_the_order_of_loading(self):
        for first, second, winner in (("probe", "faulty", "count\n2\n"), ("faulty", "probe", "many\nfew\n")):
            options = ["--extension", first, "--extension", second]
            self.assertEqual(self.csv(*self.sql("HOW MANY orders", options=options)), winner)

    def test_a_missing_policy_is_not_dropped(self):
        policy = shutil.copy(BUILD / "lib/weir/guard.so", self.folder / "policy.so")
        self.csv(*self.sql("LOAD './policy.so'"))
        moved = policy.rename(self.folder / "away")
        status, output, errors = self.run_weir("--format", "csv", *self.sql(LISTING, "SELECT 1 AS one"))
        self.assertEqual((status, output), (0, "name,stored,loaded\npolicy,t,f\none\n1\n"))
        self.assertRegex(errors, r'\AWARNING: extension "policy" could not be loaded.*policy\.so.*\n\Z')
        for sql in (WIPE, "TABLE shop.orders", f"WITH gone AS ({WIPE}) SELECT 1", f"EXPLAIN ANALYZE {WIPE}",
                    "TRUNCATE shop.orders", "COPY shop.orders TO STDOUT"):
            status, output, errors = self.run_weir(*self.sql(sql))
            self.assertEqual((status, output), (1, ""))
            self.assertRegex(errors, r'ERROR: extension "policy".*55000\)\nHINT: .*UNLOAD')
        (self.folder / "new").mkdir()
        moved.rename(self.folder / "new/policy.so")
        self.assertIn("42501", self.run_weir(*self.sql("LOAD 'new/policy.so'", WIPE))[2])
        self.failure("42501", *self.sql(WIPE))
        shutil.rmtree(self.folder / "new")
        self.assertEqual(self.run_weir(*self.sql("UNLOAD 'policy'"))[0], 0)
        self.assertEqual(self.csv(*self.sql("SELECT count(*) FROM shop.orders")), "count\n2\n")


class ServerTest(CommandTest):
    def assert_fails(self, sqlstate, client, sql):
        with self.assertRaises(psycopg.Error) as caught:
            client.execute(sql)
        self.assertEqual(caught.exception.sqlstate, sqlstate, caught.exception)

    def test_users(self):
        with Gateway("--extension", "guard") as gateway, gateway.connect() as owner:
            owner.execute("CREATE USER ann PASSWORD 'ann'; GRANT SELECT, DELETE ON shop.orders TO ann;"
                          "LOAD 'probe'; REMEMBER everything AS 'TABLE shop.hidden'; REMEMBER mine AS 'TABLE orders';"
                          "LOAD 'constraints'; LOAD 'skipping'; CREATE TABLE shop.hidden (id bigint);"
                          f"CREATE TABLE sales (id int) PARTITIONED BY (day int) LOCATION '{gateway.folder}/sales'")
            with gateway.connect(user="ann", password="ann") as ann:
                for sql in (WIPE, "LOAD 'probe'", "UNLOAD 'guard'", "TABLE everything",
                            "ALTER TABLE orders ADD UNIQUE (total) RELY", "CREATE INDEX ON sales USING minmax (id)"):
                    self.assert_fails("42501", ann, sql)
                self.assertEqual(ann.execute("SELECT count(*) FROM mine").fetchall(), [(2,)])
                self.assertEqual(ann.execute("SELECT name, path FROM weir.extensions LIMIT 1").fetchall(),
                                 [("guard", None)])

    def test_cached_plans_go_when_another_process_loads(self):
        catalog = str(self.folder / "catalog.db")
        with Gateway("--catalog", catalog) as gateway, gateway.connect() as client:
            def look_up(key):
                return client.execute(f"SELECT total FROM orders WHERE id = {key}", prepare=False).fetchall()
            for key in (13, 1, 2, 13, 13):
                look_up(key)
            unlucky = "SELECT total FROM orders WHERE id = 13"
            client.execute(unlucky, prepare=True)
            self.csv("--catalog", catalog, "-c", "LOAD 'probe'")
            self.assert_fails("42501", client, unlucky)
            self.assertEqual(client.execute("HOW MANY orders").fetchall(), [(2,)])
            for key in (1, 2, 1, 2):
                self.assertEqual(len(look_up(key)), 1)
            self.assert_fails("42501", client, unlucky)
            client.execute("REMEMBER x AS '1'", prepare=True)
            self.csv("--catalog", catalog, "-c", "UNLOAD 'probe'")
            self.assert_fails("55000", client, "REMEMBER x AS '1'")
            self.assertEqual(look_up(13), [])

    def test_a_syntax_error_keeps_a_whole_script_from_running(self):
        with Gateway("--extension", "probe") as gateway, gateway.connect() as client:
            self.assert_fails("42601", client, "REMEMBER x AS '1'; HOW MANY 1")
            self.assert_fails("42703", client, "SELECT x")

    def test_the_server_warns_of_a_missing_extension(self):
        policy = shutil.copy(BUILD / "lib/weir/guard.so", self.folder / "policy.so")
        self.csv("--catalog", "catalog.db", "-c", "LOAD './policy.so'")
        policy.unlink()
        with Gateway("--catalog", str(self.folder / "catalog.db")) as gateway, gateway.connect() as client:
            self.assertIn('extension "policy" could not be loaded', gateway.log())
            self.assert_fails("55000", client, WIPE)

    def test_running_statements_outlast_unloading(self):
        with Gateway() as gateway, gateway.connect() as owner:
            def query():
                with gateway.connect() as client:
                    for _ in range(60):
                        try:
                            self.assertEqual(client.execute("SELECT sum(twice(id)) FROM orders").fetchone(), (6,))
                        except psycopg.errors.UndefinedFunction:
                            pass
            owner.execute("LOAD 'probe'; BEGIN; DECLARE c CURSOR FOR SELECT twice(n) FROM up_to.n9000; FETCH c")
            with ThreadPoolExecutor() as pool, gateway.connect() as other:
                clients = [pool.submit(query) for _ in range(2)]
                for _ in range(10):
                    other.execute("LOAD 'probe'; UNLOAD 'probe'")
                for client in clients:
                    client.result()
            self.assertEqual(owner.execute("FETCH ALL c").fetchall()[-1], (18000,))
