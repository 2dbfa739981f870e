"""Readers see all of a write to files or none of it: beside it, after a failure, and after kill -9 at any step."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import PATIENCE_SECONDS, WEIR, CommandTest

CATALOG = ("--catalog", "catalog.db")
SALES = "SELECT string_agg(region || id, ' ' ORDER BY region, id) AS rows FROM sales"


class Session:
    """A running command that is given one statement at a time."""

    def __init__(self, test, *arguments):
        self.process = test.enterContext(subprocess.Popen(
            [WEIR, "--format", "csv", *arguments], cwd=test.folder, text=True, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
        test.addCleanup(self.process.kill)

    def send(self, sql):
        self.process.stdin.write(f"{sql};\nSELECT 'end' AS over;\n")
        self.process.stdin.flush()

    def answer(self):
        lines = itertools.takewhile(lambda line: line not in ("end\n", ""), iter(self.process.stdout.readline, None))
        return "".join(lines).removesuffix("over\n")

    def ask(self, sql):
        self.send(sql)
        return self.answer()


class PublishTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.data = self.folder / "data"
        self.data.mkdir()

    def files(self):
        return {str(path.relative_to(self.data)): path.read_text() for path in self.data.rglob("*") if path.is_file()}

    def make_sales(self):
        for name, rows in {"region=eu/a.csv": "1\n2", "region=eu/b.csv": "3", "region=us/a.csv": "4"}.items():
            (self.data / name).parent.mkdir(exist_ok=True)
            (self.data / name).write_text(f"ID\n{rows}\n")
        self.csv(*CATALOG, "-c", f"CREATE TABLE sales (id bigint) PARTITIONED BY (region text) LOCATION '{self.data}'",
                 "-c", "ALTER TABLE sales RECOVER PARTITIONS")

    def make_tables(self):
        for name in "ab":
            (self.data / f"{name}.csv").write_text("n\n1\n")

    def sales(self):
        return self.csv(*CATALOG, "-c", SALES).splitlines()[1]


class InterruptionTest(PublishTest):
    @classmethod
    def setUpClass(cls):
        cls.shim = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="weir-shim-"))) / "interrupt.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", cls.shim, Path(__file__).with_name("interrupt.c")], check=True)

    def start(self, variable, step, *arguments):
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        environment = {**os.environ, "LD_PRELOAD": str(self.shim), variable: str(step), "ASAN_OPTIONS": sanitizer}
        return subprocess.Popen([WEIR, *arguments], cwd=self.folder, env=environment, stdout=subprocess.DEVNULL,
                                stderr=subprocess.PIPE, text=True)

    def kill_at(self, step, *arguments, meanwhile=lambda: None):
        """Returns false if the command ended before that step."""
        with self.start("STOP_AT", step, *arguments) as process:
            if os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT).si_code != os.CLD_STOPPED:
                self.assertEqual((process.stderr.read(), process.wait()), ("", 0))
                return False
            try:
                meanwhile()
            finally:
                process.kill()
        return True

    def steps(self):
        """1, 2, ..., each from the state that the folder has now."""
        saved = self.enterContext(tempfile.TemporaryDirectory(prefix="weir-saved-"))
        shutil.copytree(self.folder, saved, dirs_exist_ok=True)
        for step in itertools.count(1):
            shutil.rmtree(self.data)
            for path in self.folder.glob("catalog.db*"):
                path.unlink()
            shutil.copytree(saved, self.folder, dirs_exist_ok=True)
            yield step

    def test_overwrite_from_itself_killed_at_each_step(self):
        self.make_sales()
        before, old, new = self.files(), "eu1 eu2 eu3 us4", "asia14 eu11 eu12 eu13 us14"
        overwrite = ("INSERT OVERWRITE sales PARTITION (region) SELECT id + 10, region FROM sales "
                     "UNION ALL SELECT id + 10, 'asia' FROM sales WHERE region = 'us'")
        outcomes, torn = [], 0
        for step in self.steps():
            if not self.kill_at(step, *CATALOG, "-c", overwrite, meanwhile=lambda: outcomes.append(self.sales())):
                break
            torn += 0 < sum((self.data / name).exists() for name in before) < len(before)
            self.assertEqual(self.sales(), outcomes[-1], step)
            # That reader has also put the folder in order for other tools.
            self.assertFalse((self.data / ".weir").exists(), step)
            if outcomes[-1] == old:
                self.assertEqual(self.files(), before, step)
            else:
                self.assertEqual(sorted(self.files().values()), ["id\n11\n12\n13\n", "id\n14\n", "id\n14\n"], step)
        self.assertEqual([state for state, _ in itertools.groupby(outcomes)], [old, new])
        self.assertGreater(torn, 0)

    def test_recovery_killed_at_each_step(self):
        self.make_tables()
        before = self.files()
        write = "BEGIN; DROP TABLE f.a; UPDATE f.b SET n = 2; CREATE TABLE f.c (n int); COMMIT"
        for step in self.steps():
            self.assertTrue(self.kill_at(step, "f=data", "-c", write))
            if (self.data / "c.csv").exists():
                break
        for step in self.steps():
            was_killed = self.kill_at(step, "f=data", "-c", "DELETE FROM f.b WHERE n = 2")
            self.assertEqual(self.csv("f=data", "-c", "SELECT * FROM f.a, f.b"), "n,n\n1,1\n")
            self.assertEqual(self.files(), before, step)
            if not was_killed:
                break

    def test_failure_at_each_step(self):
        self.make_tables()
        before = self.files()
        for step in self.steps():
            with self.start("FAIL_AT", step, "f=data", "-c", "BEGIN; TRUNCATE f.a; DROP TABLE f.b; COMMIT") as process:
                errors = process.communicate(timeout=PATIENCE_SECONDS)[1]
            if "08007" in errors:
                break
            if process.returncode != 0:
                self.assertIn("Input/output error", errors)
                self.assertEqual(self.files(), before, step)
        self.assertEqual(self.csv("f=data", "-c", "SELECT * FROM f.a"), "n\n")


class ConcurrencyTest(PublishTest):
    def test_a_reader_under_way_keeps_its_state_and_delays_nobody(self):
        self.make_sales()
        rows = "INSERT INTO sales SELECT 0, 'at' FROM generate_series(1, 50000)"
        self.csv(*CATALOG, "-c", rows)
        reader = Session(self, *CATALOG)
        self.assertRegex(reader.ask("BEGIN; DECLARE c CURSOR FOR SELECT id FROM sales; MOVE 1 IN c"), "MOVE 1\n$")
        for sql in ("UPDATE sales SET id = 7 WHERE id > 0", "INSERT INTO sales VALUES (8, 'us')", "DELETE FROM sales"):
            self.csv(*CATALOG, "-c", sql)
        self.assertEqual(sorted(set(reader.ask("FETCH ALL FROM c").split())), ["0", "1", "2", "3", "4", "id"])
        reader.ask("COMMIT")
        self.assertFalse((self.data / ".weir").exists())

    def test_repeatable_read(self):
        self.make_tables()
        reader = Session(self, "f=data")
        reader.ask("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT * FROM f.a")
        self.csv("f=data", "-c", "UPDATE f.a SET n = 2; UPDATE f.b SET n = 2")
        self.assertEqual(reader.ask("SELECT * FROM f.b"), "n\n1\n")
        reader.process.stdin.write("UPDATE f.b SET n = n + 1;\n")
        self.assertIn("40001", reader.process.communicate(timeout=PATIENCE_SECONDS)[0])

    def test_writers_take_turns(self):
        self.make_tables()
        first, second = Session(self, "f=data"), Session(self, "f=data/a.csv")
        first.ask("BEGIN; UPDATE f.a SET n = n + 10")
        self.assertEqual(second.ask("SELECT * FROM f.a"), "n\n1\n")
        errors = self.run_weir("f=data", "-c", "SET statement_timeout = 50", "-c", "DELETE FROM f.a")[2]
        self.assertIn("57014", errors)
        second.send("UPDATE f.a SET n = n * 2")
        first.ask("COMMIT")
        self.assertEqual(second.answer(), "UPDATE 1\n")
        self.assertEqual(self.files()["a.csv"], "n\n22\n")

    def test_another_programs_edit_is_not_overwritten(self):
        self.make_tables()
        writer = Session(self, "f=data")
        writer.ask("BEGIN; UPDATE f.a SET n = 2; UPDATE f.b SET n = 2")
        (self.data / "b.csv").write_text("n\n100\n")
        self.assertIn("40001", writer.process.communicate("COMMIT;\n", PATIENCE_SECONDS)[0])
        self.assertEqual(self.files(), {"a.csv": "n\n1\n", "b.csv": "n\n100\n"})

    def test_a_journal_from_elsewhere_touches_nothing_outside(self):
        self.make_tables()
        (self.folder / "other.csv").write_text("n\n")
        (self.data / ".weir/1").mkdir(parents=True)
        (self.data / ".weir/1/list").write_bytes(b"weir journal 1 0\0" + b"0 1 2 ../other.csv\0")
        self.failure("XX001", "f=data", "-c", "DELETE FROM f.a")
        self.assertTrue((self.folder / "other.csv").exists())
