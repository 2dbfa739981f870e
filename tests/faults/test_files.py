"""A SQLite file or a folder of CSV files is locked, changes its columns, or has no room to grow."""

import resource
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from faulty import FaultTest
from gateway import Gateway

MANY_NOTES = "SELECT n, repeat('x', 90) FROM generate_series(2, 40000) AS n"


class FileTest(FaultTest):
    def setUp(self):
        super().setUp()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="weir-faults-")))

    @contextmanager
    def no_room(self, gateway=None, size=200_000):
        """A limit on the size of files needs no right to mount a disk, as test_full_disk.py does."""
        pid = (gateway or self.gateway).process.pid
        usual = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, usual[1]))
        try:
            yield
        finally:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)

    def assert_no_room(self, sql, client=None):
        error = (client or self.user).query(sql).error
        self.assertIn(error.get("C", "")[:2], ("53", "58"), error)


class OnAnyFiles:
    def test_lock_timeout(self):
        holder = self.client()
        self.rows("BEGIN; INSERT INTO db.notes VALUES (2, 'held')", holder)
        self.rows("SET lock_timeout = 50; SET statement_timeout = '4s'")
        self.assert_fails("INSERT INTO db.notes VALUES (3, 'late')", "55P03")
        self.rows("RESET ALL")
        self.assert_notes(1)
        self.rows("COMMIT", holder)
        self.rows("INSERT INTO db.notes VALUES (4, 'free')")
        self.assert_notes(1, 2, 4)

    def test_no_room(self):
        with self.no_room():
            self.assert_no_room(f"INSERT INTO db.notes {MANY_NOTES}")
            self.assert_notes(1)
        self.rows("INSERT INTO db.notes VALUES (2, 'fits')")
        self.assert_notes(1, 2)

    def test_commit_after_no_room_is_whole_or_fails(self):
        self.rows("BEGIN; INSERT INTO db.notes VALUES (2, 'before'); SAVEPOINT s")
        with self.no_room():
            self.assert_no_room(f"INSERT INTO db.notes {MANY_NOTES}")
        self.user.query("ROLLBACK TO s")
        self.user.query("INSERT INTO db.notes VALUES (3, 'after')")
        self.assert_notes(*([1, 2, 3] if self.user.query("COMMIT").tags == ["COMMIT"] else [1]))


class Sqlite(OnAnyFiles, FileTest):
    def setUp(self):
        super().setUp()
        self.native = self.enterContext(closing(sqlite3.connect(self.folder / "db.db", isolation_level=None)))
        self.native.execute("VACUUM")
        self.attach(self.folder / "db.db")
        self.make_notes()

    def test_locked_by_another_program(self):
        self.rows("SET lock_timeout = 50")
        self.native.execute("BEGIN EXCLUSIVE")
        self.assert_fails("SELECT * FROM db.notes", "55P03", 'source "db"')
        self.native.execute("COMMIT")
        self.assert_notes(1)

    def test_columns_that_change(self):
        self.rows("SELECT * FROM db.notes")
        self.native.execute("ALTER TABLE notes DROP COLUMN body")
        self.assert_fails("SELECT * FROM db.notes", "42703", "body")
        self.assertEqual(self.rows("SELECT * FROM db.notes"), [("1",)])
        self.native.executescript("DROP TABLE notes; CREATE TABLE notes (id text); INSERT INTO notes VALUES ('first')")
        self.assert_fails("SELECT * FROM db.notes", "22P02", "first")
        self.assert_notes("first")

    def test_transaction_that_sqlite_rolls_back_by_itself(self):
        self.native.execute("CREATE TRIGGER t BEFORE DELETE ON notes BEGIN SELECT RAISE(ROLLBACK, 'no'); END")
        self.rows("BEGIN; INSERT INTO db.notes VALUES (2, 'undone'); SAVEPOINT s")
        self.assert_fails("DELETE FROM db.notes", "23000")
        self.assert_fails("ROLLBACK TO s", "08006", "the transaction has lost")
        self.assertEqual(self.user.query("COMMIT").tags, ["ROLLBACK"])
        self.assert_notes(1)


class Csv(OnAnyFiles, FileTest):
    def setUp(self):
        super().setUp()
        self.attach(f"csv:{self.folder}", "read_only false")
        self.make_notes()

    def test_columns_that_change(self):
        (self.folder / "other.csv").write_text("a,b\n1,x\n")
        self.assertEqual(self.rows("SELECT a, b FROM db.other"), [("1", "x")])
        (self.folder / "other.csv").write_text("b,c,a\ny,z,2\n")
        self.assertEqual(self.rows("SELECT a, b FROM db.other"), [("2", "y")])

    def test_file_that_shrinks_while_it_is_read(self):
        path = self.folder / "long.csv"
        path.write_text("n,label\n" + f"1,{'x' * 200}\n" * 100_000)
        self.rows("SET weir.threads = 1; BEGIN; DECLARE c CURSOR FOR SELECT * FROM db.long; FETCH 1 FROM c")
        with path.open("r+") as file:
            file.truncate(8 + 203 * 90_000)
        replies = self.user.query("MOVE ALL IN c")
        self.assertEqual(replies.tags, [])
        self.assertIn("long.csv", replies.error["M"])


class OwnFiles(FileTest):
    def test_no_room_to_spill(self):
        sort = f"SELECT count(*) FROM (SELECT * FROM ({MANY_NOTES}) AS t ORDER BY -n OFFSET 1) AS sorted"
        self.rows("SET weir.memory_limit = '1MB'")
        with self.no_room():
            self.assert_no_room(sort)
        self.assertEqual(self.rows(sort), [("39998",)])

    def test_no_room_for_the_catalog(self):
        with Gateway("--catalog", self.folder / "catalog") as gateway:
            client = self.client(gateway)
            view = f"CREATE VIEW long AS SELECT '{'x' * 500_000}' AS text"
            with self.no_room(gateway):
                self.assert_no_room(view, client)
            self.assert_fails("SELECT * FROM long", "42P01", client=client)
            self.rows(view, client)
