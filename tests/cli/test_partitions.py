"""Partitioned tables from the outside: their folders, the catalog file, and which partitions a condition selects."""

import gzip
import random
import shutil

from support import CommandTest

CATALOG = ("--catalog", "weir.catalog")
CREATE = "CREATE TABLE sales (id int, note text) PARTITIONED BY (day date, n int) LOCATION 'sales'"
RECOVER = "ALTER TABLE sales RECOVER PARTITIONS"


class FolderTest(CommandTest):
    def run_sql(self, sql):
        return self.csv(*CATALOG, "-c", sql)

    def refusal(self, sqlstate, sql):
        return self.failure(sqlstate, *CATALOG, "-c", sql)

    def write(self, name, content):
        path = self.folder / "sales" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    def files(self):
        """Those that a reader of the folders would take for data."""
        return {path: (path.stat().st_ino, path.read_bytes()) for path in (self.folder / "sales").glob("day=*/*/*.csv")}

    def test_recovers_folders_that_others_wrote(self):
        self.write("day=2024-01-31/n=007/a.csv", b"NOTE,Id,spare\nx,1,?\n")
        self.write("day=2024-01-31/n=007/b.csv.gz", gzip.compress(b"id;note\r\n2;y\r\n"))
        self.write("day=2024-01-31/n=007/_SUCCESS", b"")
        self.write("DAY=__HIVE_DEFAULT_PARTITION__/n=-1/a.csv", b"id,note\n3,\n")
        self.write("_temporary/day=soon/n=1/a.csv", b"?")
        self.run_sql(f"{CREATE}; {RECOVER}")
        self.write("day=2024-01-31/n=007/later.csv", b"id,note\n4,z\n")
        self.folder /= "sales"
        self.assertEqual(self.csv("--catalog", "../weir.catalog", "-c", "SELECT * FROM sales ORDER BY id"),
                         "id,note,day,n\n1,x,2024-01-31,7\n2,y,2024-01-31,7\n3,,,-1\n4,z,2024-01-31,7\n")

    def test_big_files_are_read_whole_between_small_ones(self):
        big = b"id,note\n" + b"".join(b"%d,%s\n" % (i, b"x" * 1000) for i in range(6000))
        self.write("day=2024-01-31/n=1/a.csv", b"id,note\n1,y\n")
        self.write("day=2024-01-31/n=2/a.csv", big)
        self.write("day=2024-01-31/n=3/a.csv.gz", gzip.compress(big, 1))
        (self.folder / "sales/day=2024-01-31/n=4").symlink_to("n=1")
        self.run_sql(f"{CREATE}; {RECOVER}")
        self.assertEqual(self.run_sql("SELECT n, sum(id), sum(length(note)) FROM sales GROUP BY n ORDER BY n"),
                         "n,sum,sum\n1,1,1\n2,17997000,6000000\n3,17997000,6000000\n4,1,1\n")

    def test_recovery_needs_its_folder(self):
        self.run_sql(CREATE)
        shutil.rmtree(self.folder / "sales")
        self.assertIn("could not read folder", self.refusal("58P01", RECOVER))

    def test_recovery_names_the_folder_at_fault(self):
        self.run_sql(CREATE)
        self.write("day=2024-01-31/n=1/a.csv", b"id,note\n")
        for folder, sqlstate in ("day=soon", "22007"), ("n=1", "42602"), ("day=2024-01-31/n=01", "42710"):
            (self.folder / "sales" / folder).mkdir()
            self.assertIn(f"sales/{folder}", self.refusal(sqlstate, RECOVER))
            (self.folder / "sales" / folder).rmdir()
        self.assertEqual(self.run_sql("SHOW PARTITIONS sales"), "partition,location\n")

    def test_only_a_partition_that_is_read_can_be_at_fault(self):
        for n, content in enumerate((b"id,note\n1,x\n", b"id,note\n1,x\nten,y\n", b"id,note\n")):
            self.write(f"day=2024-01-31/n={n}/a.csv", content)
        self.run_sql(f"{CREATE}; {RECOVER}")
        shutil.rmtree(self.folder / "sales/day=2024-01-31/n=2")
        self.assertEqual(self.run_sql("SELECT id FROM sales WHERE n = 0"), "id\n1\n")
        self.assertRegex(self.refusal("22P02", "SELECT sum(id) FROM sales WHERE n = 1"),
                         r"(?s)n=1/a\.csv.*line 3|line 3.*n=1/a\.csv")
        for sql in ("SELECT count(*) FROM sales", "TRUNCATE sales",
                    "INSERT INTO sales VALUES (1, '', '2024-01-31', 2)"):
            self.assertIn("partition day=2024-01-31/n=2", self.refusal("58P01", sql))

    def test_a_change_rewrites_only_the_files_with_its_rows(self):
        self.run_sql(CREATE)
        for first in 0, 10:
            self.run_sql(f"INSERT INTO sales SELECT {first} + i, '', '2024-01-31', i % 2 FROM generate_series(0, 3) i")
        before = self.files()
        self.run_sql("UPDATE sales SET note = 'changed' WHERE id = 11")
        after = self.files()
        self.assertEqual((len(before), len(after)), (4, 4))
        self.assertEqual([content for path, (node, content) in after.items() if before.get(path) != (node, content)],
                         [b'id,note\n11,changed\n13,""\n'])

    def test_values_stay_in_the_folder(self):
        self.run_sql("CREATE TABLE t (id int) PARTITIONED BY (a text, b text) LOCATION 'deep/t';"
                     "INSERT INTO t SELECT 1, a, a FROM unnest(ARRAY['..', '.', '../..', '/tmp', '', NULL, '\\']) a")
        self.assertEqual([path.name for path in (self.folder / "deep").iterdir()], ["t"])
        self.assertEqual(len(list(self.folder.glob("deep/t/a=*/b=*/*.csv"))), 7)

    def test_a_failed_write_leaves_no_folder(self):
        self.run_sql(CREATE)
        self.refusal("22012",
                     "INSERT INTO sales SELECT 1 / (3000 - i), '', '2024-01-31', i % 3 FROM generate_series(1, 3000) i")
        self.run_sql("BEGIN; INSERT INTO sales VALUES (1, '', '2024-01-31', 1)")
        self.assertEqual(list(self.folder.glob("sales/day=*")), [])

    def test_more_members_than_are_planned_at_a_time(self):
        script = ["CREATE TABLE t (id int) PARTITIONED BY (k int);"]
        script += [f"ALTER TABLE t ADD PARTITION (k = {k}) TABLE shop.orders;" for k in range(130)]
        script += ["SELECT count(*), sum(k) FROM t; SELECT * FROM t ORDER BY k DESC, id LIMIT 1;",
                   "EXPLAIN (ANALYZE, FORMAT JSON) SELECT * FROM t; EXPLAIN (FORMAT JSON) SELECT * FROM t"]
        output = self.csv("shop.db", "-c", "".join(script))
        self.assertIn("count,sum\n260,16770\nid,k\n1,129\n", output)
        self.assertEqual(output.count('""SQL""'), 260)

    def test_explain_counts_partitions(self):
        self.run_sql(f"{CREATE}; INSERT INTO sales SELECT i, '', '2024-01-31', i FROM generate_series(1, 5) i")
        self.assertIn("Partitions: 2 of 5", self.run_sql("EXPLAIN SELECT * FROM sales WHERE n > 3"))


VALUES = {
    "bigint": ["-9223372036854775808", "-300", "-1", "0", "1", "2", "255", "9223372036854775807"],
    "numeric": ["-Infinity", "-100", "-10.5", "-10", "-0.05", "0", "0.00", "0.5", "1.0", "1.00", "9.99", "10",
                "1e30", "NaN"],
    "float8": ["-Infinity", "-1.5", "-0", "0", "1e-300", "2", "NaN"],
    "text": ["", "\x01", "\x01z", "\x02a", "a", "a b", "a%", "a/b", "ab", "b", "é"],
    "char(3)": ["", "a", "a!", "ab", "a\t"],
    "date": ["-infinity", "0001-01-01 BC", "1999-12-31", "2000-01-01", "2024-02-29", "2024-03-31", "infinity"],
    "timestamp": ["1999-12-31 23:59:59.5", "2024-03-31 01:59", "2024-03-31 02:30", "2024-03-31 03:10", "infinity"],
    "boolean": ["false", "true"],
}
FUNCTIONS = {
    "bigint": ["{} / 7", "{}::numeric - 1.5", "{} % 2", "{}::float8"],
    "numeric": ["{}::text", "{}::float8"],
    "float8": ["{}::text", "-{}"],
    "text": ["upper({})", "length({})", "{}::varchar"],
    "char(3)": ["{}::text"],
    "date": ["extract(year FROM {})", "date_trunc('month', {})", "{}::timestamp", "{} + interval '1 month'"],
    "timestamp": ["{}::date", "{}::timestamptz", "date_trunc('day', {})"],
    "boolean": ["(NOT {})"],
}


class SelectionTest(CommandTest):
    """Whatever the index is searched for, the partitions are those that a filter of all of them keeps."""

    def condition(self, draw, types, depth):
        if depth > 0 and draw.random() < 0.6:
            terms = [self.condition(draw, types, depth - 1) for _ in range(2)]
            return draw.choice(["({} AND {})", "({} AND {})", "({} OR {})", "NOT ({} AND {})"]).format(*terms)
        key = draw.randrange(len(types))
        kind = types[key]
        shape = draw.choice(["{}"] * 4 + FUNCTIONS[kind])
        a, b = (shape.format("NULL::" + kind if draw.random() < 0.05 else f"'{draw.choice(VALUES[kind])}'::{kind}")
                for _ in range(2))
        subject, sign = shape.format(f"k{key}"), draw.choice(["<", "<=", "=", "=", ">=", ">", "<>"])
        forms = [f"{subject} {sign} {a}", f"{a} {sign} {subject}", f"{subject} IN ({a}, {b})", f"{subject} IS NULL",
                 f"{subject} = ANY (ARRAY[{a}, {b}])", f"{subject} BETWEEN {a} AND {b}",
                 f"{subject} IS NOT DISTINCT FROM {a}"]
        if kind == "text":
            forms.append(f"k{key} LIKE '{draw.choice(VALUES[kind])}%'")
        if kind in ("date", "timestamp"):
            forms.append(f"k{key} {sign} timestamptz '{draw.choice(VALUES['timestamp'])}'")
        return f"({draw.choice(forms)})"

    def test_random_conditions(self):
        draw = random.Random(1)
        script = ["SET TimeZone = 'Europe/Zurich'; CREATE TEMP TABLE wrong (condition text);"]
        for first in VALUES:
            types = [first, *draw.sample(sorted(VALUES), draw.randrange(3))]
            keys = ", ".join(f"k{i} {kind}" for i, kind in enumerate(types))
            rows = [[draw.choice([f"'{value}'" for value in VALUES[kind]] + ["NULL"]) for kind in types]
                    for _ in range(25)]
            script.append(f"CREATE TABLE t (id int) PARTITIONED BY ({keys}); CREATE TEMP TABLE plain ({keys});")
            for row in sorted(set(map(tuple, rows))):
                given = ", ".join(f"k{i} = {value}" for i, value in enumerate(row))
                script.append(f"ALTER TABLE t ADD PARTITION ({given}) LOCATION 'one';"
                              f"INSERT INTO plain VALUES ({', '.join(row)});")
            for _ in range(40):
                condition = self.condition(draw, types, 2)
                script.append(f"INSERT INTO wrong SELECT $${first}: {condition}$$ WHERE "
                              f"(SELECT count(*) FROM t WHERE {condition}) <> "
                              f"(SELECT count(*) FROM plain WHERE {condition});")
            script.append("DROP TABLE t, plain;")
        (self.folder / "one").mkdir()
        (self.folder / "one/row.csv").write_text("id\n1\n")
        output = self.csv(stdin="".join([*script, "TABLE wrong;"]).encode())
        self.assertEqual(output[output.index("condition\n"):], "condition\n")
