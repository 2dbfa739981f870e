"""A disk that is really full: a small file system, which only the gateway's own mount namespace has."""

import os
import resource
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from faulty import FaultTest
from gateway import Gateway

UNSHARE = ["unshare", "--map-root-user", "--mount"]
MANY = "SELECT n, repeat(md5(n::text), 30) AS body FROM generate_series(2, 9001) AS n"
IS_INTACT = "body = repeat(md5(n::text), 30)"


class OnSmallDisk:
    """A subclass gives `mount`, shell commands that mount $0/disk."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="weir-disk-")))
        for name in "disk", "below":
            (cls.folder / name).mkdir()
        launcher = [*UNSHARE, "sh", "-ec", f'{cls.mount}; TMPDIR="$0/disk" exec "$@"', cls.folder]
        trial = subprocess.run([*launcher, "true"], capture_output=True, text=True)
        cls.refusal = trial.returncode != 0 and f"cannot mount a small disk here: {trial.stderr.strip()}"
        if not cls.refusal:
            cls.gateway = cls.enterClassContext(Gateway(launcher=launcher))
            cls.disk = Path(f"/proc/{cls.gateway.process.pid}/root{cls.folder}/disk")

    def setUp(self):
        if self.refusal:
            self.skipTest(self.refusal)
        super().setUp()
        self.rows("SET weir.memory_limit = '1MB'")

    @contextmanager
    def full_disk(self, spare=1 << 20):
        filler = self.disk / "filler"
        with filler.open("wb", buffering=0) as file, suppress(OSError):
            while True:
                file.write(bytes(1 << 20))
        os.truncate(filler, filler.stat().st_size - spare)
        try:
            yield
        finally:
            filler.unlink()

    def test_spilling(self):
        for rows in [f"SELECT * FROM ({MANY}) AS t ORDER BY body OFFSET 0",
                     f"SELECT *, count(*) OVER () AS total FROM ({MANY}) AS t"]:
            sql = f"SELECT count(*) FILTER (WHERE {IS_INTACT}), max(length(t::text)) > 0 FROM ({rows}) AS t"
            with self.full_disk():
                self.assert_fails(sql, "53100", "No space left")
            self.assertEqual(self.rows(sql), [("9000", "t")])

    def test_temporary_table_outlives_a_full_disk(self):
        self.rows(f"CREATE TEMP TABLE kept AS {MANY}")
        with self.full_disk():
            self.assert_fails(f"INSERT INTO kept {MANY}", "53100")
            self.assertEqual(self.rows(f"SELECT count(*) FROM kept WHERE {IS_INTACT}"), [("9000",)])
        self.rows("DROP TABLE kept")


class Tmpfs(OnSmallDisk, FaultTest):
    mount = 'mount -t tmpfs -o size=48m tmpfs "$0/disk"'

    def check_source(self, uri):
        self.attach(uri, "read_only false")
        self.rows("CREATE TABLE db.notes (id integer, body text); INSERT INTO db.notes VALUES (1, 'one')")
        self.rows("RESET ALL")
        with self.full_disk():
            self.assert_fails(f"INSERT INTO db.notes {MANY}", "53100")
            self.assert_notes(1)
        self.rows("INSERT INTO db.notes VALUES (2, 'fits')")
        self.assert_notes(1, 2)

    def test_sqlite(self):
        (self.disk / "db.db").touch()
        self.check_source(self.folder / "disk/db.db")

    def test_csv(self):
        (self.disk / "files").mkdir()
        self.check_source(f"csv:{self.folder}/disk/files")


class Overlay(OnSmallDisk, FaultTest):
    """Weir cannot tell what is under it, so it takes it for one that copies on write."""

    mount = """mount -t tmpfs -o size=48m tmpfs "$0/below"; (cd "$0/below"; mkdir lower upper work
               mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay "$0/disk")"""

    def test_pages_that_cannot_be_written_back(self):
        """The limit refuses a write to space that was set aside, as a full Btrfs does."""
        pid = self.gateway.process.pid
        self.rows(f"CREATE TEMP TABLE kept AS {MANY}")
        self.assertRegex(Path(f"/proc/{pid}/maps").read_text(), r"rw-p .*\(deleted\)")
        usual = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        self.rows("BEGIN; DELETE FROM kept WHERE n % 2 = 0")
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (4096, usual[1]))
        try:
            self.rows("ROLLBACK; DELETE FROM kept WHERE n % 3 = 0")
            self.assertEqual(self.rows(f"SELECT count(*) FROM kept WHERE {IS_INTACT}"), [("6000",)])
            self.assert_fails(f"INSERT INTO kept {MANY}", "53100")
        finally:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)
        self.rows(f"INSERT INTO kept {MANY}")
        self.assertEqual(self.rows(f"SELECT count(*) FROM kept WHERE {IS_INTACT}"), [("15000",)])
        self.rows("DROP TABLE kept")
