"""Partitioned tables with several users and sessions."""

import threading

from psycopg import errors

from writing import OnSqlite, SourceTest


class PartitionTest(OnSqlite, SourceTest):
    def setUp(self):
        super().setUp()
        self.attach("pool_size 2")
        folder = self.uri.removeprefix("sqlite:") + ".folder"
        self.db.execute(f"CREATE TABLE t (id int) PARTITIONED BY (k int) LOCATION '{folder}'")
        self.addCleanup(self.db.execute, "DROP TABLE t CASCADE")

    def test_privileges(self):
        self.db.execute("CREATE TABLE db.member AS SELECT 1 AS id; ALTER TABLE t ADD PARTITION (k = 1) TABLE db.member;"
                        "CREATE VIEW positive AS SELECT * FROM t WHERE id > 0; CREATE USER clerk PASSWORD 'secret'")
        self.addCleanup(self.db.execute, "DROP USER clerk")
        clerk = self.connect(user="clerk", password="secret")
        for sql in "TABLE t", "SHOW PARTITIONS t", "INSERT INTO t VALUES (1, 1)", "TRUNCATE t", "TABLE t FOR UPDATE":
            self.assertRaises(errors.InsufficientPrivilege, clerk.execute, sql)
        self.db.execute("GRANT ALL ON t TO clerk; GRANT SELECT ON positive TO clerk")
        for sql in ("DROP TABLE t", "ALTER TABLE t RECOVER PARTITIONS", "ALTER TABLE t DROP PARTITION (k = 1)",
                    "ALTER TABLE t ADD PARTITION (k = 2) LOCATION '.'", "TABLE db.member",
                    "CREATE TABLE u (id int) PARTITIONED BY (k int)"):
            self.assertRaises(errors.InsufficientPrivilege, clerk.execute, sql)
        clerk.execute("INSERT INTO t VALUES (2, 1)")
        clerk.execute("INSERT INTO t VALUES (4, 2)")
        self.assertEqual(clerk.execute("SELECT sum(id) FROM t").fetchall(), [(7,)])
        self.assertEqual(clerk.execute("SHOW PARTITIONS t").fetchall(), [("k=1", None), ("k=2", None)])
        plan = clerk.execute("EXPLAIN SELECT * FROM positive WHERE k = 2").fetchall()
        self.assertIn("Partitions: 1 of 2", str(plan))

    def test_a_cached_plan_sees_other_sessions_partitions(self):
        other = self.connect()
        for k in range(1, 4):
            other.execute("BEGIN; INSERT INTO t VALUES (1, %d)" % k)
            self.assertEqual(len(self.db.execute("SHOW PARTITIONS t WHERE k > %s", [0]).fetchall()), k - 1)
            other.execute("COMMIT")
            self.assertEqual(self.db.execute("SELECT count(*) FROM t WHERE k > %s", [0], prepare=True).fetchone(), (k,))

    def test_a_rollback_leaves_a_folder_that_was_recovered_meanwhile(self):
        other = self.connect()
        other.execute("BEGIN; INSERT INTO t VALUES (1, 1)")
        self.db.execute("ALTER TABLE t RECOVER PARTITIONS")
        other.execute("ROLLBACK")
        self.assertEqual(self.row("SELECT count(*) FROM t"), (0,))

    def test_a_new_partition_meets_a_folder_that_was_dropped(self):
        for write, ids in ("INTO t VALUES (2, 1)", [1, 2]), ("OVERWRITE t PARTITION (k) VALUES (2, 1)", [2]):
            self.db.execute("INSERT OVERWRITE t VALUES (1, 1)")
            self.db.execute("ALTER TABLE t DROP PARTITION (k = 1)")
            self.db.execute(f"INSERT {write}")
            self.assertEqual(self.row("SELECT array_agg(id ORDER BY id) FROM t"), (ids,))

    def test_a_reader_never_sees_half_a_move_to_new_partitions(self):
        self.db.execute("INSERT INTO t SELECT i, i FROM generate_series(0, 2) AS i")
        writer = self.connect()
        moves = threading.Thread(target=lambda: [writer.execute("UPDATE t SET k = k + 3") for _ in range(10)])
        moves.start()
        self.addCleanup(moves.join)
        while moves.is_alive():
            self.assertEqual(self.row("SELECT count(*), count(DISTINCT k / 3) FROM t"), (3, 1))
        self.assertEqual(self.row("SELECT min(k) FROM t"), (30,))
