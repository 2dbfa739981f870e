"""An overwrite of a table that has members waits for a writer, and then must read what that has committed."""

import tempfile
from concurrent.futures import ThreadPoolExecutor

import psycopg

from gateway import wait_for
from writing import OnPostgres, SourceTest

DYNAMIC = "INSERT OVERWRITE t PARTITION (k) SELECT id, n + 1, k FROM t"
WAITERS = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"


class Overwrite(OnPostgres, SourceTest):
    def setUp(self):
        super().setUp()
        self.attach("pool_size 3")
        self.other, self.native = self.connect(), self.enterContext(psycopg.connect(self.uri, autocommit=True))
        folder = self.enterContext(tempfile.TemporaryDirectory(prefix="weir-overwrite-"))
        self.db.execute(f"CREATE TABLE t (id int, n int) PARTITIONED BY (k int) LOCATION '{folder}'")
        self.addCleanup(self.db.execute, "DROP TABLE t")
        for k in 1, 2:
            self.db.execute(f"CREATE TABLE db.m{k} AS SELECT {k} AS id, 0 AS n")
            self.db.execute(f"ALTER TABLE t ADD PARTITION (k = {k}) TABLE db.m{k}")

    def has_waiter(self):
        return self.native.execute(WAITERS).fetchone()

    def race(self, write, overwrite, is_waiting=None):
        with ThreadPoolExecutor(1) as pool:
            with self.other.transaction():
                self.other.execute(write)
                outcome = pool.submit(self.db.execute, overwrite)
                wait_for(lambda: outcome.done() or (is_waiting or self.has_waiter)())
            outcome.result()
        return self.db.execute("TABLE t ORDER BY id").fetchall()

    def test_keys_from_the_query(self):
        self.assertEqual(self.race("UPDATE t SET n = 10 WHERE k = 2", DYNAMIC), [(1, 1, 1), (2, 11, 2)])
        self.assertEqual(self.race("INSERT INTO db.m1 VALUES (3, 20)", DYNAMIC), [(1, 2, 1), (2, 12, 2), (3, 21, 1)])

    def test_the_write_changes_which_partitions_are_replaced(self):
        overwrite = "INSERT OVERWRITE t PARTITION (k) SELECT 9, n, n + 1 FROM db.m1"
        self.assertEqual(self.race("UPDATE db.m1 SET n = 1", overwrite), [(1, 1, 1), (9, 1, 2)])

    def test_columns_that_are_not_keys(self):
        dynamic = "INSERT OVERWRITE t PARTITION (id) SELECT id, n + 1, k FROM t"
        self.assertEqual(self.race("UPDATE t SET n = 10 WHERE k = 2", dynamic), [(1, 1, 1), (2, 11, 2)])
        fixed = "INSERT OVERWRITE t PARTITION (id = 2) SELECT n + 1, k FROM t WHERE id = 2"
        self.assertEqual(self.race("UPDATE t SET n = 20 WHERE k = 2", fixed), [(1, 1, 1), (2, 21, 2)])

    def test_columns_that_are_not_keys_in_several_sources(self):
        self.db.execute("INSERT INTO t VALUES (3, 0, 3)")
        dynamic = "INSERT OVERWRITE t PARTITION (id) SELECT id, n + 1, k FROM t WHERE id = 2"
        self.assertEqual(self.race("UPDATE t SET n = 10 WHERE k = 2", dynamic), [(1, 0, 1), (2, 11, 2), (3, 0, 3)])
        fixed = "INSERT OVERWRITE t PARTITION (id = {0}) SELECT n + 1, k FROM t WHERE id = {0}"
        self.assertEqual(self.race("INSERT INTO db.m1 VALUES (2, 20)", fixed.format(2) + " AND n = 20"),
                         [(1, 0, 1), (2, 21, 1), (3, 0, 3)])
        self.db.execute(fixed.format(3))
        self.db.execute("INSERT OVERWRITE t PARTITION (id = 4) SELECT sum(n), 3 FROM t")
        self.assertEqual(self.db.execute("TABLE t ORDER BY id").fetchall()[2:], [(3, 1, 3), (4, 22, 3)])

    def test_other_members_stay_free(self):
        self.db.execute("SET lock_timeout = 50")
        with self.other.transaction():
            self.other.execute("UPDATE t SET n = 10 WHERE k = 2")
            self.db.execute(f"{DYNAMIC} WHERE id = 1")
        self.assertEqual(self.db.execute("SELECT n FROM t ORDER BY id").fetchall(), [(1,), (10,)])

    def test_folders_beside_the_members(self):
        self.db.execute("INSERT INTO t VALUES (3, 0, 3)")
        watcher = self.connect()

        def is_waiting():
            """Its first read takes far less time than this."""
            return watcher.execute("""SELECT FROM pg_stat_activity WHERE state = 'active' AND query LIKE 'INSERT OVER%'
                                      AND query_start < now() - interval '0.2 s'""").rowcount
        self.assertEqual(self.race("UPDATE t SET n = 10 WHERE k = 3", f"{DYNAMIC} WHERE k > 2", is_waiting)[2:],
                         [(3, 11, 3)])
        fixed = "INSERT OVERWRITE t PARTITION (k = 4) SELECT 5, count(*) FROM t WHERE k = 4"
        self.assertEqual(self.race("INSERT INTO t VALUES (4, 0, 4)", fixed, is_waiting)[3:], [(5, 1, 4)])
