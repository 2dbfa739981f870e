"""CSV files as tables: what is detected, what is inferred, and how faults are reported."""

import gzip

from support import CommandTest

CLEAN = 'id,name,total,day\n1,Zoë €,1234.50,2024-01-31\n2,"a ""b""\nc",-0.25,2024-02-01\n3,,,\n'
TYPES = "SELECT string_agg(data_type, ',' ORDER BY ordinal_position) AS t FROM information_schema.columns " \
        "WHERE table_schema = 'f'"
ALL = "SELECT * FROM f.t"


def respelled(delimiter=",", totals=("1234.50", "-0.25"), days=("2024-01-31", "2024-02-01")):
    rows = [("id", "name", "total", "day"), ("1", "Zoë €", totals[0], days[0]),
            ("2", '"a ""b""\nc"', totals[1], days[1]), ("3", "", "", "")]
    return "".join(delimiter.join(row) + "\n" for row in rows)


class CsvFilesTest(CommandTest):
    def arguments(self, content, sql, options):
        (self.folder / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        if not options:
            return "f=t.csv", "-c", sql
        return "-c", f"ATTACH 'csv:t.csv' AS f WITH ({options})", "-c", sql

    def read(self, content, sql=ALL, options=""):
        return self.csv(*self.arguments(content, sql, options)).removeprefix("ATTACH\n")

    def refused(self, content, sqlstate, *causes, sql=ALL, options=""):
        status, _, errors = self.run_weir(*self.arguments(content, sql, options))
        self.assertEqual(status, 1)
        for cause in (f"(SQLSTATE {sqlstate})", *causes):
            self.assertIn(cause, errors)

    def test_saved_forms_read_as_the_clean_one(self):
        forms = {
            "clean": CLEAN, "tab": respelled("\t"), "pipe": respelled("|"), "spaced": respelled(", "),
            "decimal comma": respelled(";", ("1.234,50", "-0,25")),
            "thousands": respelled(",", ('"1,234.50"', "-.25")),
            "day first": respelled(days=("31/01/2024", "01/02/2024")),
            "month first": respelled(days=("1/31/24", "2/1/24")),
            "dots": respelled(days=("31.01.2024", "1.2.2024")),
            "month names": respelled(days=("31-JAN-2024", '"February 1, 2024"')),
            "bom": CLEAN.encode("utf-8-sig"), "utf-16": CLEAN.encode("utf-16"), "utf-16be": CLEAN.encode("utf-16-be"),
            "windows-1252": CLEAN.encode("cp1252"), "gzip": gzip.compress(CLEAN.encode()),
            "crlf": CLEAN.replace("\n", "\r\n").replace("\r\nc", "\nc"),
            "cr": CLEAN.replace("\n", "\r").replace("\rc", "\nc"), "no last line end": CLEAN[:-1],
            "title": "Sales, by day\n\n" + CLEAN, "padded title": "Sales,,,\nAs of,2024-03-01,,\n" + CLEAN,
            "separator line": "sep=;\n" + respelled(";"),
            "blank rows": "\n" + CLEAN.replace("\n2", "\n\n,,,\n \n2") + "\n\n",
            "header": CLEAN.replace("id,name,total", ' ID ,"Name",Total\u00a0'),
            "last delimiter": CLEAN.replace("\n", ",\n").replace(",\nc", "\nc"),
        }
        for name, content in forms.items():
            with self.subTest(name):
                self.assertEqual(self.read(content), CLEAN)

    def test_inference_loses_nothing(self):
        content = ("a,b,c,d,e,f,g,h,i,j\n"
                   "007,12345678901234567890,19.90,9223372036854775807,+49301,12E3,TRUE,2024-01-31,"
                   "2024-01-31T10:00+01,\n"
                   "8,1,2,-1,1,1,false,2024-01-31 2:30:01.5 PM,2024-01-31 10:00Z,\n")
        self.assertEqual(self.read(content, TYPES), 't\n"text,numeric,numeric,bigint,text,text,boolean,'
                         'timestamp without time zone,timestamp with time zone,text"\n')
        self.assertEqual(self.read(content).splitlines()[1:], [
            "007,12345678901234567890,19.90,9223372036854775807,+49301,12E3,t,2024-01-31 00:00:00,"
            "2024-01-31 09:00:00+00,",
            "8,1,2,-1,1,1,f,2024-01-31 14:30:01.5,2024-01-31 10:00:00+00,"])

    def test_grouped_digits(self):
        self.assertEqual(self.read("a;b;c;d\n192.168.100.200;555 123 456;1.234.567.890;1 234 567\n"),
                         "a,b,c,d\n192.168.100.200,555 123 456,1234567890,1234567\n")

    def test_rows_are_not_taken_for_a_title(self):
        self.refused("name\nAl\nSmith, J\n", "22P04", "line 3", "skip")
        self.refused('"Sales" in May\na,b\n1,2\n', "22P04", "line 1", "skip")
        self.assertEqual(self.read("name,\nAnn,x\nBo,y\n"), "name,column2\nAnn,x\nBo,y\n")
        self.assertEqual(self.read("tags\na|b\nc|d\n"), "tags\na|b\nc|d\n")
        self.assertEqual(self.read("Our people\nname;city\nAl;Oslo\n"), "name,city\nAl,Oslo\n")

    def test_files_that_give_little_to_go_by(self):
        self.assertEqual(self.read("sep=,\nname,land\nAnn,France\n"), "name,land\nAnn,France\n")
        self.assertEqual(self.read("sep=:\nname:land\nA,B:France\n"), 'name,land\n"A,B",France\n')
        self.assertEqual(self.read("total\n1,5\n2\n1.000,25\n"), "total\n1.5\n2\n1000.25\n")

    def test_a_row_of_totals_is_warned_of(self):
        for rows, footer in [(2, ""), (2, "Made today,\n"), (12000, "")]:
            content = "item,n\n" + "thing,1\n" * rows + f"Grand Total:,{rows}\n" + footer
            status, output, errors = self.run_weir(*self.arguments(content, "SELECT sum(n) FROM f.t", ""))
            self.assertEqual(status, 0)
            self.assertIn(str(2 * rows), output)
            self.assertRegex(errors, r'\AWARNING: .*t.csv" starts with "Grand Total:"')
        self.read("item,n\nTotal,1\na,1\nb,1\nc,1\n")

    def warning(self, content, sql=ALL, options=""):
        errors = self.run_weir(*self.arguments(content, sql, options))[2]
        self.assertEqual(errors.count("WARNING"), 1, errors)
        return errors

    def test_a_row_of_units_is_warned_of(self):
        content = "Parts in stock\n\npart,weight,day\n,kg,\nbolt,1.5,2024-01-31\nnut,2,2024-02-01\n"
        for sql in [ALL, "SELECT sum(weight) FROM f.t"]:
            self.assertRegex(self.warning(content, sql),
                             r'line 4 of file ".*t.csv".*"kg" makes column "weight" text.*skip_after_header 1\)')
        self.assertEqual(self.run_weir(*self.arguments(content, f"{ALL}; {ALL}", ""))[2].count("WARNING"), 2)
        self.assertEqual(self.read(content, "SELECT sum(weight) FROM f.t", "skip_after_header 1"), "sum\n3.5\n")
        self.assertIn("\n,kg,\n", self.read(content, options="column_types 't.weight text'"))

    def test_a_header_of_several_rows_is_warned_of(self):
        rows = "bolt,1,2\nnut,3,4\n"
        content = "item,size,size\nname,width,height\n" + rows
        self.assertIn("(skip 1)", self.warning(content))
        self.assertEqual(self.read(content, options="skip 1"), "name,width,height\n" + rows)
        content = "item,w,h\nname,width,height\n-,mm,mm\n" + rows
        for options in ["", "skip_after_header 1"]:
            self.assertRegex(self.warning(content, options=options), r"line 3 .*skip_after_header 2\)")
        self.assertIn("(skip_after_header 1)", self.warning("item,w,h\n-,mm,mm\nwasher,,\n" + rows))

    def test_first_rows_that_are_data_are_not_warned_of(self):
        for content in ["a,b\nx,\ny,1\nz,2\n", "a,b\n1,n/a\n2,1\n3,2\n", "a,b\nx,p\ny,1\nz,2\nw,q\n",
                        "a,b\nx,p\ny,q\n", "a,b\nx,p\ny,1\n"]:
            self.assertEqual(self.read(content), content)
        self.assertEqual(self.read("a,b\nx,NA\ny,1\nz,2\n", options="null 'NA'"), "a,b\nx,\ny,1\nz,2\n")

    def test_writes_keep_the_lines_after_the_header(self):
        insert = "INSERT INTO f.t VALUES ('x', '2')"
        for before, after in [("a,b\n,kg\ny,1\n", "a,b\n,kg\ny,1\nx,2\n"), ("a,b", "a,b\n\nx,2\n")]:
            self.read(before, insert, "skip_after_header 1")
            self.assertEqual((self.folder / "t.csv").read_text(), after)
        output = self.csv("-c", "ATTACH 'csv:.' AS f WITH (skip_after_header 1)",
                          "-c", "CREATE TABLE f.u AS SELECT 7 AS n", "-c", "SELECT * FROM f.u")
        self.assertTrue(output.endswith("n\n7\n"), output)
        self.assertEqual((self.folder / "u.csv").read_text(), "n\n\n7\n")

    def test_late_value_that_breaks_a_guess(self):
        for early, late, sqlstate in [("1", "007", "22P02"), ("1", "1.5", "22P02"), ("1.5", "n/a", "22P02"),
                                      ("true", "1", "22P02"), ("2024-01-31", "2024-01-31 10:00", "22007")]:
            with self.subTest(late):
                self.refused(f"k,v\nx,{early}\ny,{late}\n", sqlstate, 't.csv", line 3, column 2 (v)', late,
                             "column_types", options="sample_rows 1")
        content = "k,v\n" + "x,1\n" * 20000 + "y,1.5\n"
        self.refused(content, "22P02", "line 20002", "sample_rows", sql="SELECT sum(v) FROM t")
        self.assertEqual(self.read(content, "SELECT count(k) FROM t"), "count\n20001\n")
        self.assertEqual(self.read(content, "SELECT sum(v) FROM t", "sample_rows 'all'"), "sum\n20001.5\n")

    def test_ambiguous_values(self):
        dates, numbers = "k,v\nx,01/02/2024\n", "k;v\nx;1.234\n"
        self.refused(dates, "22007", "line 2, column 2", "ambiguous", "date_order")
        self.assertEqual(self.read(dates, options="date_order 'dmy'"), "k,v\nx,2024-02-01\n")
        self.assertEqual(self.read(dates, options="date_order 'mdy'"), "k,v\nx,2024-01-02\n")
        self.assertEqual(self.read("k,v\n13/02/2024,01/02/2024\n"), "k,v\n2024-02-13,2024-02-01\n")
        self.refused(numbers, "22P02", "ambiguous", "decimal ','")
        self.refused('k,v\nx,"1,234"\n', "22P02", "ambiguous")
        self.assertEqual(self.read(numbers, options="decimal ','"), "k,v\nx,1234\n")
        self.assertEqual(self.read(numbers, options="decimal '.'"), "k,v\nx,1.234\n")
        self.assertEqual(self.read("k;v\n0,5;1.234\n"), "k,v\n0.5,1234\n")

    def test_declared_types(self):
        options = "column_types 't.a integer, t.B numeric(5,1), t.c timestamptz, t.d boolean'"
        sql = f"SET TimeZone = 'Asia/Tokyo'; {ALL}"
        self.assertEqual(self.read("a;b;c;d\n007;1,25;31.01.2024 10:00;yes\n", sql, options),
                         "SET\na,b,c,d\n7,1.3,2024-01-31 10:00:00+09,t\n")
        self.refused("a\n1\n", "42703", '"b"', options=options.lower())

    def test_plain_timestamps(self):
        content = "at\n2024-02-29 23:59:58\n1999-12-31T00:00:01\n"
        self.assertEqual(self.read(content), content.replace("T", " "))
        self.refused(content + "2024-02-29 25:00:00\n", "22008", "line 4", options="column_types 't.at timestamp'")

    def test_what_is_no_table(self):
        self.refused(b"PK\3\4rest", "22P04", "Save it as CSV")
        self.refused(",".join(f"c{n}" for n in range(1601)), "54011", "more than 1600 columns")
        self.refused("a\n" + "1," * 70000, "54011", "too many fields")
        self.refused('a\n"' + "x" * (33 << 20), "54000", "line 2", "never closed")

    def test_options(self):
        self.refused("1,x\n2,y\n", "22P04", "header false")
        self.assertEqual(self.read("1,x\n2,y\n", options="header false"), "column1,column2\n1,x\n2,y\n")
        self.assertEqual(self.read('x:"y\na:b\n1:NA\n2\n', options="skip 1, delimiter ':', null 'NA', pad_rows true"),
                         "a,b\n1,\n2,\n")
        self.assertEqual(self.read("a\né\n", options="encoding 'windows-1252'"), "a\nÃ©\n")
        self.refused(CLEAN, "22023", "'dmy'", options="date_order 'soon'")
        self.refused(CLEAN, "22023", '"delimiter"', options="delimeter ';'")

    def test_names_and_nulls(self):
        self.assertEqual(self.read(",a,A\n1,2,3\n"), "column1,a,a_3\n1,2,3\n")
        self.assertEqual(self.read('k,v\n1,\n2,""\n', "SELECT v IS NULL AS n FROM t"), "n\nt\nf\n")
        self.assertEqual(self.read("a,b\n"), "a,b\n")

    def test_malformed_files(self):
        start = b'a,b\r\n1,"x\r\ny"\r\n'
        for row, sqlstate, cause in [(b"2", "22P04", "column 2 (b): the row has 1 field"),
                                     (b"2,x,y,z", "22P04", "column 3: the row has 4 fields"),
                                     (b'2,"x\n', "22P04", "column 2: a quote is never closed"),
                                     (b'"2"x,y', "22P04", "column 1: text follows"),
                                     (b"2,x\0", "22021", "column 2: byte 0x00"),
                                     (b"\xc3\xa9,\xe9", "22021", "column 2: byte 0xe9")]:
            with self.subTest(row):
                self.refused(start + row, sqlstate, f't.csv", line 4, {cause}')
        self.refused("", "22P04", "empty")
        self.refused(gzip.compress(CLEAN.encode())[:-9], "22P04", "gzip")

    def test_rows_that_cross_blocks(self):
        # The row's length is odd, so block ends fall on its different bytes.
        content = "k,v\r\n" + '1,"😀""\r\né"\r\n' * 70000 + f'1,{"x" * 200000}\r\n'
        sql = "SELECT count(*), count(DISTINCT v) AS kinds, sum(length(v)) FROM t"
        for encoding in ("utf-8", "utf-16"):
            with self.subTest(encoding):
                self.assertEqual(self.read(content.encode(encoding), sql), "count,kinds,sum\n70001,2,550000\n")
        self.refused(content + "2\r\n", "22P04", "line 140003,", sql="SELECT count(*) FROM t")

    def test_folder(self):
        data = self.folder / "data"
        data.mkdir()
        (self.folder / "outside.csv").write_text(CLEAN)
        (data / "link.csv").symlink_to("../outside.csv")
        (data / "Notes.TSV.gz").write_bytes(gzip.compress(b"id\tnote\n1\tlate, again\n"))
        for name in ("a.csv", "a.tsv", ".hidden.csv", "readme.txt"):
            (data / name).write_text("x\n1\n")
        tables = "SELECT table_name FROM information_schema.tables WHERE table_schema = 'data' ORDER BY 1"
        self.assertEqual(self.csv("data/", "-c", tables), "table_name\nNotes\na.csv\na.tsv\n")
        self.assertEqual(self.csv("data", "shop.db", "-c", "SELECT note, remark FROM notes JOIN orders USING (id)"),
                         'note,remark\n"late, again",gift\n')
        for name in ("link", "../outside", self.folder / "outside"):
            self.failure("42P01", "data", "-c", f'SELECT * FROM data."{name}"')
        self.failure("58P01", "missing.csv", "-c", "SELECT 1")
