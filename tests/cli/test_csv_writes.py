"""What writing does to the bytes of a CSV file, and that the rest of it is read as before."""

import gzip
import os

from support import CommandTest

CHANGES = ("UPDATE f.t SET name = 'é;€', total = 0.125 WHERE id = 2; DELETE FROM f.t WHERE id = 3;"
           "INSERT INTO f.t VALUES (5, '', NULL)")


class CsvWritesTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.data = self.folder / "data"
        self.data.mkdir()
        self.file = self.data / "t.csv"

    def change(self, content, sql):
        self.file.write_bytes(content.encode() if isinstance(content, str) else content)
        self.csv("f=data", "-c", sql)
        return self.file.read_bytes()

    def read(self, sql="SELECT * FROM f.t"):
        return self.csv("f=data", "-c", sql)

    def test_a_file_keeps_its_form(self):
        before = 'Sales report\n\nID;Name;Total\n1;"a ""x""" ;1.234,50\n\n"2";b;2\n3;"c\nc";3\n4;Zoë;4'
        after = 'Sales report\n\nID;Name;Total\n1;"a ""x""" ;1.234,50\n\n"2";"é;€";0,125\n4;Zoë;4\n5;"";\n'
        for encoding, line_end in [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\n"),
                                   ("cp1252", "\r")]:
            with self.subTest(encoding):
                self.assertEqual(self.change(before.replace("\n", line_end).encode(encoding), CHANGES),
                                 after.replace("\n", line_end).encode(encoding))
                self.assertEqual(os.listdir(self.data), ["t.csv"])
        self.file.chmod(0o640)
        self.assertEqual(gzip.decompress(self.change(gzip.compress(before.encode()), CHANGES)), after.encode())
        self.assertEqual(self.file.stat().st_mode & 0o777, 0o640)

    def test_an_encoding_that_shows_late(self):
        rows = "id,name\n" + "".join(f"{i},plain\n" for i in range(1, 9000)) + "0,Zoë\n"
        self.assertEqual(self.change(rows.encode("cp1252"), "UPDATE f.t SET name = 'Ã©' WHERE id = 1"),
                         rows.replace("plain", "Ã©", 1).encode("cp1252"))
        self.assertEqual(self.read("SELECT name FROM f.t WHERE id < 2"), "name\nÃ©\nZoë\n")

    def test_only_a_file_with_a_matching_row_is_written(self):
        self.file.write_text("id\n1\n")
        before = self.file.stat()
        self.read("DELETE FROM f.t WHERE id = 2")
        self.assertEqual(self.file.stat().st_ino, before.st_ino)

    def test_the_other_rows_are_read_as_before(self):
        cases = [("id,day\n1,13/02/2024\n2,01/02/2024\n", "id,day\n2,2024-02-01\n"),
                 ("id|n\n1|1,5\n2|1.234\n", "id,n\n2,1234\n"),
                 ("id,code\n1,x\n2,1e+3\n", "id,code\n2,1e+3\n"),
                 ("id,a,\n1,x,y\n2,z,\n", "id,a,column3\n2,z,\n")]
        for content, remaining in cases:
            with self.subTest(content):
                self.change(content, "DELETE FROM f.t WHERE id = 1")
                self.assertEqual(self.read(), remaining)

    def test_types_outlast_the_rows_but_not_another_programs_edit(self):
        self.change("id,total\n1,2.5\n", "TRUNCATE f.t")
        self.assertEqual(self.read("SELECT sum(total) AS s FROM f.t WHERE id = 1"), "s\n\n")
        self.read("INSERT INTO f.t VALUES (2, 'NaN')")
        self.assertEqual(self.read("SELECT total + 1 AS n FROM f.t"), "n\nNaN\n")
        self.file.write_text("id;total\nx;3\n")
        self.assertEqual(self.read(), "id,total\nx,3\n")

    def test_the_first_decimal_mark_follows_the_delimiter(self):
        for delimiter, number in (",", "1.5"), (";", "1,5"):
            self.file.write_text(f"k{delimiter}v\nx{delimiter}1\n")
            self.csv("-c", "ATTACH 'data' AS f WITH (column_types 't.v numeric')", "-c", "UPDATE f.t SET v = 1.5")
            self.assertEqual(self.file.read_text(), f"k{delimiter}v\nx{delimiter}{number}\n")

    def test_damaged_notes(self):
        self.csv("f=data", "-c", "CREATE TABLE f.t (n integer)")
        notes = self.data / ".t.csv.weir"
        notes.write_text(notes.read_text().replace(",23,", ",x,"))
        self.assertIn("damaged in line 2", self.failure("XX001", "f=data", "-c", "TABLE f.t"))

    def test_rows_without_values(self):
        self.change("a,b\nx,y\n", "INSERT INTO f.t VALUES (NULL, NULL), ('', NULL), (' ', '')")
        self.assertEqual(self.read("SELECT quote_nullable(a) || quote_nullable(b) AS r FROM f.t"),
                         "r\n'x''y'\nNULLNULL\n''NULL\n' '''\n")

    def test_copy_from(self):
        self.file.write_text("id;total\n1;0,5\n")
        (self.folder / "more.txt").write_text("2\t1.25\n3\t\\N\n")
        self.read(f"COPY f.t FROM '{self.folder}/more.txt'")
        self.assertEqual(self.file.read_text(), "id;total\n1;0,5\n2;1,25\n3;\n")

    def test_more_changes_than_are_held_in_memory(self):
        self.change("id,text\n0,x\n", "INSERT INTO f.t SELECT i, repeat('x', 99999) FROM generate_series(1, 99) AS i")
        self.read("UPDATE f.t SET text = text || id")
        self.assertEqual(self.read("SELECT count(*) FROM f.t WHERE text = repeat('x', 99999) || id"), "count\n99\n")

    def test_refusals_change_nothing(self):
        cases = [("a,b\nZoë,1\n".encode("cp1252"), "INSERT INTO f.t VALUES ('日本', 2)", "22P05"),
                 (b"a,b\nx,1\n,\n", "INSERT INTO f.t VALUES (NULL, NULL)", "0A000"),
                 (b"a;b\nx;1,234\n", "INSERT INTO f.t VALUES ('y', 1.5)", "22P02"),
                 (b'a,b\nx,1\n"y,2\n', "INSERT INTO f.t VALUES ('z', 3)", "22P04")]
        for content, sql, sqlstate in cases:
            with self.subTest(sqlstate):
                self.file.write_bytes(content)
                self.failure(sqlstate, "f=data", "-c", sql)
                self.assertEqual((os.listdir(self.data), self.file.read_bytes()), (["t.csv"], content))

    def test_links(self):
        self.file.write_text("id\n1\n")
        (self.data / "link.csv").symlink_to("t.csv")
        self.assertIn("symbolic link", self.failure("0A000", "f=data", "-c", "DELETE FROM f.link"))
        self.csv("f=data/link.csv", "-c", "INSERT INTO f.link VALUES (2)")
        self.assertEqual(self.file.read_text(), "id\n1\n2\n")

    def test_the_files_of_a_partition_each_keep_their_form(self):
        folder = self.data / "k=1"
        folder.mkdir()
        files = {"a.csv": "Export of today\n\nNote;GRÖSSE;Extra\nx;1,5;kept\n", "b.csv": 'grösse,note\n1.234,"2,5"\n',
                 "empty.csv": "", "_other.csv": "no,rows\n1\n"}
        for name, content in files.items():
            (folder / name).write_text(content)
        untouched = (folder / "b.csv").stat().st_ino
        output = self.csv("-c", f"CREATE TABLE p (grösse numeric, note text) PARTITIONED BY (k int) "
                          f"LOCATION '{self.data}'; ALTER TABLE p RECOVER PARTITIONS",
                          "-c", "UPDATE p SET grösse = 2.125 WHERE note = 'x'; INSERT INTO p (k) VALUES (1)",
                          "-c", "SELECT * FROM p ORDER BY 1")
        self.assertTrue(output.endswith('\n1.234,"2,5",1\n2.125,x,1\n,,1\n'), output)
        self.assertEqual((folder / "a.csv").read_text(), files["a.csv"].replace("1,5", "2,125"))
        self.assertEqual((folder / "b.csv").stat().st_ino, untouched)
