"""Writes that read their own target, through a pool of one connection. WEIR_TEST_ROWS makes the table smaller."""

import os

from writing import OnH2, OnPostgres, OnSqlite, SourceTest

ROWS = int(os.environ.get("WEIR_TEST_ROWS", 1_000_000))
PART = ROWS // 10
OVERWRITE = "INSERT OVERWRITE db.runs PARTITION (fab = 0) SELECT id, yield + 1 FROM {} WHERE fab = 0"


class LargeWrites:
    def assert_table(self, rows, total):
        self.assertEqual(self.row("SELECT count(*), sum(yield) FROM db.runs"), (rows, total))

    def test_writes_that_read_their_target(self):
        self.attach("pool_size 1")
        self.db.execute("CREATE TABLE db.runs (id bigint PRIMARY KEY, fab bigint, yield bigint)")
        self.db.execute(f"INSERT INTO db.runs SELECT n, n % 10, 0 FROM generate_series(1, {ROWS}) n")

        with self.subTest("overwrite, directly"):
            self.assertEqual(self.tag(OVERWRITE.format("db.runs")), f"INSERT 0 {PART}")
            self.assert_table(ROWS, PART)

        with self.subTest("overwrite, through a cached table"):
            self.db.execute("CACHE TABLE kept AS SELECT * FROM db.runs")
            self.db.execute(OVERWRITE.format("kept"))
            self.db.execute("UNCACHE TABLE kept")
            self.assert_table(ROWS, 2 * PART)

        with self.subTest("overwrite, under an open cursor"), self.db.transaction():
            self.db.execute("DECLARE c CURSOR FOR SELECT yield FROM db.runs")
            seen = self.row("FETCH c")[0]
            self.db.execute(OVERWRITE.format("db.runs"))
            self.assertEqual(seen + sum(value for value, in self.db.execute("FETCH ALL c")), 2 * PART)
            self.assert_table(ROWS, 3 * PART)

        for turn, pushdown in enumerate(("on", "off"), 1):
            self.db.execute(f"SET weir.pushdown = {pushdown}")
            with self.subTest("an update that moves its key forward", pushdown=pushdown):
                self.assertEqual(self.tag(f"UPDATE db.runs SET id = id + {ROWS} WHERE id > 0 AND fab = {turn}"),
                                 f"UPDATE {PART}")
                self.assertEqual(self.row(f"SELECT count(*) FROM db.runs WHERE id BETWEEN {ROWS + 1} AND {2 * ROWS}"),
                                 (turn * PART,))

        with self.subTest("an insert of the table into itself"):
            self.assertEqual(self.tag("INSERT INTO db.runs SELECT -id, fab, yield FROM db.runs"), f"INSERT 0 {ROWS}")
            self.db.execute("RESET weir.pushdown")
            self.assert_table(2 * ROWS, 6 * PART)


class Postgres(LargeWrites, OnPostgres, SourceTest):
    pass


class Sqlite(LargeWrites, OnSqlite, SourceTest):
    pass


class H2(LargeWrites, OnH2, SourceTest):
    pass
