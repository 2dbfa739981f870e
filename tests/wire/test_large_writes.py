"""Writes that read their own target, through a pool of one connection.

WEIR_TEST_ROWS sets the size of the table. A million rows take H2 several minutes, so by default it gets fewer."""

import os

from writing import OnH2, OnPostgres, OnSqlite, SourceTest

OVERWRITE = "INSERT OVERWRITE db.runs PARTITION (fab = 0) SELECT id, yield + 1 FROM {} WHERE fab = 0"


class LargeWrites:
    default_rows = 1_000_000

    def assert_table(self, rows, total):
        self.assertEqual(self.row("SELECT count(*), sum(yield) FROM db.runs"), (rows, total))

    def test_writes_that_read_their_target(self):
        rows = int(os.environ.get("WEIR_TEST_ROWS", self.default_rows))
        part = rows // 10
        self.attach("pool_size 1")
        self.db.execute("CREATE TABLE db.runs (id bigint PRIMARY KEY, fab bigint, yield bigint)")
        self.db.execute(f"INSERT INTO db.runs SELECT n, n % 10, 0 FROM generate_series(1, {rows}) n")

        with self.subTest("overwrite, directly"):
            self.assertEqual(self.tag(OVERWRITE.format("db.runs")), f"INSERT 0 {part}")
            self.assert_table(rows, part)

        with self.subTest("overwrite, through a cached table"):
            self.db.execute("CACHE TABLE kept AS SELECT * FROM db.runs")
            self.db.execute(OVERWRITE.format("kept"))
            self.db.execute("UNCACHE TABLE kept")
            self.assert_table(rows, 2 * part)

        with self.subTest("overwrite, under an open cursor"), self.db.transaction():
            self.db.execute("DECLARE c CURSOR FOR SELECT yield FROM db.runs")
            seen = self.row("FETCH c")[0]
            self.db.execute(OVERWRITE.format("db.runs"))
            self.assertEqual(seen + sum(value for value, in self.db.execute("FETCH ALL c")), 2 * part)
            self.assert_table(rows, 3 * part)

        for turn, pushdown in enumerate(("on", "off"), 1):
            self.db.execute(f"SET weir.pushdown = {pushdown}")
            with self.subTest("an update that moves its key forward", pushdown=pushdown):
                self.assertEqual(self.tag(f"UPDATE db.runs SET id = id + {rows} WHERE id > 0 AND fab = {turn}"),
                                 f"UPDATE {part}")
                self.assertEqual(self.row(f"SELECT count(*) FROM db.runs WHERE id BETWEEN {rows + 1} AND {2 * rows}"),
                                 (turn * part,))

        with self.subTest("an insert of the table into itself"):
            self.assertEqual(self.tag("INSERT INTO db.runs SELECT -id, fab, yield FROM db.runs"), f"INSERT 0 {rows}")
            self.db.execute("RESET weir.pushdown")
            self.assert_table(2 * rows, 6 * part)


class Postgres(LargeWrites, OnPostgres, SourceTest):
    pass


class Sqlite(LargeWrites, OnSqlite, SourceTest):
    pass


class H2(LargeWrites, OnH2, SourceTest):
    default_rows = 50_000
