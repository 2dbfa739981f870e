"""Which files skipping opens, and that it and constraints change no answer, on seeded random queries."""

import ctypes
import os
import random
import sqlite3
import struct
from contextlib import closing, contextmanager

from shared import CommandTest, Gateway

IN_OPEN = 0x20
EVENT = struct.Struct("iIII")


@contextmanager
def opened_files(folders):
    """Gives a set that afterwards holds the names of the CSV files that any process opened in the folders."""
    libc, names = ctypes.CDLL(None), set()
    with os.fdopen(libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC), "rb", buffering=0) as events:
        for folder in folders:
            assert libc.inotify_add_watch(events.fileno(), bytes(folder), IN_OPEN) >= 0
        yield names
        data = events.read(1 << 20) or b""
    while data:
        length = EVENT.unpack_from(data)[3]
        names.add(data[EVENT.size:EVENT.size + length].rstrip(b"\0").decode())
        data = data[EVENT.size + length:]
    names -= {name for name in names if not name.endswith(".csv")}


class SkippingTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.folders = [self.folder / f"sales/part={part}" for part in range(2)] + [self.folder / "plain"]
        for folder in self.folders:
            folder.mkdir(parents=True)
        for number in range(4):
            self.write(number, *range(10 * number, 10 * number + 5))
        (self.folder / "plain/one.csv").write_text("id\n1\n5\n")
        self.gateway = self.enterContext(Gateway(f"plain={self.folder}/plain", "--extension", "skipping"))
        self.client = self.enterContext(self.gateway.connect())
        self.client.execute(f"CREATE TABLE sales (id bigint) PARTITIONED BY (part int) LOCATION '{self.folder}/sales';"
                            "ALTER TABLE sales RECOVER PARTITIONS")
        self.client.execute("CREATE INDEX by_id ON sales USING minmax (id); CREATE INDEX ON one USING minmax (id)")

    def write(self, number, *ids):
        path = self.folders[number % 2] / f"{number}.csv"
        path.write_text("id\n" + "".join(f"{id}\n" for id in ids))
        return path

    def check(self, sql, count, files, parameters=None):
        with opened_files(self.folders) as names:
            self.assertEqual(self.client.execute(sql, parameters, prepare=True).fetchall(), [(count,)], sql)
        self.assertEqual(names, {f"{name}.csv" for name in files}, sql)

    def test_only_files_that_may_match_are_opened(self):
        for condition, count, files in [
                ("id = 12", 1, [1]), ("id = 7", 0, []), ("id > 24", 5, [3]), ("14 >= id", 10, [0, 1]),
                ("id IN (34, NULL, 17, 0)", 2, [0, 3]), ("id < 1 OR id BETWEEN 21 AND 22", 3, [0, 2]),
                ("id IS NULL", 0, []), ("id > 33.5", 1, [3]), ("id < 20 AND part = 1", 5, [1]),
                ("id % 10 = 1", 4, range(4)), ("id IN (SELECT id + 20 FROM shop.orders)", 2, [2])]:
            self.check(f"SELECT count(*) FROM sales WHERE {condition}", count, files)
        self.check("SELECT count(*) FROM one WHERE id > 5", 0, [])
        self.check("SELECT count(*) FROM one WHERE id >= 5", 1, ["one"])

        for key, files in [(1, [0]), (33, [3]), (99, []), (None, []), (20, [2])]:
            self.check("SELECT count(*) FROM sales WHERE id = %s", len(files), files, [key])
        self.check("SELECT count(*) FROM sales WHERE id IN (%s, 7, 31)", 2, [0, 3], [2])
        self.check("SELECT count(*) FROM sales WHERE id = ANY (%s)", 2, [1, 2], [[14, 20]])

    def test_a_file_that_changed_is_read(self):
        sql = "SELECT count(*) FROM sales WHERE id = 77"
        self.check(sql, 0, [])
        before = (self.folders[1] / "1.csv").stat()
        disguised = self.write(1, 10, 11, 77, 13, 14)
        os.utime(disguised, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(disguised.stat().st_size, before.st_size)
        self.write(4, 50)
        self.check(sql, 1, [1, 4])
        with opened_files(self.folders) as names:
            self.client.execute("REINDEX INDEX by_id")
        self.assertEqual(names, {"1.csv", "4.csv"})
        self.check(sql, 1, [1])


class SameAnswersTest(CommandTest):
    def compare(self, extension, setup, declarations, queries, least_fired):
        def run(*statements):
            (self.folder / "script.sql").write_text("".join(f"{sql};\n" for sql in statements))
            return self.csv("shop.db", "other.db", "-f", "script.sql").partition("query,")[2]
        (self.folder / "other.db").touch()
        numbered = [f"SELECT {number} AS query, * FROM ({sql}) q" for number, sql in enumerate(queries)]
        loading = [*setup, f"LOAD '{extension}'", *declarations]
        explained = [f"EXPLAIN (VERBOSE) {sql}" for sql in queries]
        answers, _, plans = run(*loading, *numbered, *explained).partition("QUERY PLAN")
        self.assertEqual(answers.splitlines(), run(*setup, *numbered).splitlines())
        self.assertGreaterEqual(plans.count(f"{extension}."), least_fired)

    def test_skipping(self):
        choice = random.Random(11).choice
        values = {"n int": ["-1", "0", "3", "7"], "x float8": ["-0.5", "0", "2.5", "NaN", "Infinity"],
                  "d numeric": ["1.50", "1.5", "2", "30"], "s varchar(3)": ["B", "a", "a'b", "é"],
                  "c char(2)": ["a", "ab", "b"], "day date": ["2024-01-31", "2024-02-01", "infinity"],
                  "at timestamptz": ["2024-01-31 23:00+00", "2024-02-01 01:00+03"]}
        values = {column.split()[0]: (column, texts) for column, texts in values.items()}
        (self.folder / "t/k=0").mkdir(parents=True)
        for number in range(12):
            rows = [",".join(choice([*texts, ""]) for _, texts in values.values()) for _ in range(choice([0, 1, 2, 2]))]
            (self.folder / f"t/k=0/{number}.csv").write_text("\n".join([",".join(values), *rows, ""]))

        def condition(depth):
            name = choice(list(values))
            a, b = ("'" + choice(values[name][1]).replace("'", "''") + "'" for _ in range(2))
            operator = choice(["=", "<>", "<", "<=", ">", ">="])
            if depth > 0 and choice([True, False]):
                terms = choice([" AND ", " OR "]).join(condition(depth - 1) for _ in range(2))
                return f"{choice(['', '', 'NOT '])}({terms})"
            return choice([f"{name} {operator} {a}", f"{a} {operator} {name}", f"{name} IN ({a}, {b}, NULL)",
                           f"{name} NOT IN ({a}, {b})", f"{name} IS {choice(['', 'NOT '])}NULL",
                           f"n {operator} 2.5", f"x {operator} 0", f"day {operator} timestamp '2024-01-31 12:00'",
                           f"n {operator} d", f"n = ANY (ARRAY[0, NULL, {choice([1, 7])}])",
                           f"n::text {operator} '10'",
                           f"n {operator} (now() BETWEEN SYMMETRIC 'infinity' AND '-infinity')::int"])

        columns = ", ".join(column for column, _ in values.values())
        self.compare("skipping", [f"CREATE TABLE t ({columns}) PARTITIONED BY (k int) LOCATION 't'",
                                  "ALTER TABLE t RECOVER PARTITIONS", "SET DateStyle = 'SQL, DMY'",
                                  "SET TimeZone = 'Asia/Tokyo'"],
                     [f"CREATE INDEX ON t USING minmax ({', '.join(values)})"],
                     [f"SELECT count(*) FROM t WHERE {condition(2)}" for _ in range(150)], 120)

    def test_constraints(self):
        choice = random.Random(11).choice
        with closing(sqlite3.connect(self.folder / "shop.db")) as shop:
            shop.executescript("""CREATE TABLE a (id int, up int, v int); CREATE TABLE c (id int, up int, v int);
                INSERT INTO a VALUES (1, 1, 1), (2, 1, 2), (3, NULL, 3), (4, 2, NULL), (5, 3, 1);
                INSERT INTO c VALUES (1, NULL, 2), (2, 1, 1), (NULL, 1, 3), (7, 7, 7)""")
        with closing(sqlite3.connect(self.folder / "other.db")) as other:
            other.executescript("""CREATE TABLE b (id int, up int, v int);
                INSERT INTO b VALUES (1, 2, 1), (2, NULL, 2), (3, 2, NULL), (4, 1, 4), (NULL, 7, 1)""")

        def query():
            def link(child, parent):
                extra = choice(["", "", "", f" AND {parent}.id > 1", f" AND {parent}.v = 1", f" AND {child}.v < 3"])
                return f"{child}.{choice(['up'] * 5 + ['v'])} = {parent}.id{extra}"
            joins = ["JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]
            tables = choice([f"a {choice(joins)} b ON {link('a', 'b')}", f"b {choice(joins)} a ON {link('a', 'b')}"])
            child = choice(["b", "b", "c2"])
            if child == "c2":
                tables += f" {choice(joins[:5])} c c2 ON c2.id = a.v"
            rest = choice([f"{choice(joins)} c ON {link(child, 'c')}", "",
                           f"WHERE {choice(['', 'NOT '])}EXISTS (SELECT FROM c WHERE {link(child, 'c')})"])
            shown = choice(["a.id", "a.id, b.id AS b", "a.v, b.up", "b.id + 1", "a.id, b.v"])
            return f"SELECT array_agg(r::text ORDER BY r::text) FROM (SELECT {shown} FROM {tables} {rest}) r"

        self.compare("constraints", [],
                     [f"ALTER TABLE {child} ADD FOREIGN KEY (up) REFERENCES {parent} (id) RELY"
                      for child, parent in ("ab", "bc", "cc")], [query() for _ in range(150)], 30)
