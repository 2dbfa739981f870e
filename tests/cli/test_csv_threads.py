"""A file that several threads read gives the rows and the errors that one thread would."""

import csv
import gzip
import hashlib
import io
import random

from support import CommandTest

DIGEST = "SELECT count(*), md5(string_agg(id || ':' || text, '|')) FROM f.t"
FILLER = "x" * 150


def written(rows, line_end="\n"):
    text = io.StringIO()
    csv.writer(text, lineterminator=line_end).writerows([("id", "text"), *rows])
    return text.getvalue()


class CsvThreadsTest(CommandTest):
    def arguments(self, content):
        (self.folder / "t.csv").write_bytes(content)
        return "-c", "ATTACH 'csv:t.csv' AS f WITH (sample_rows 10)", "-c", "SET weir.threads = 3", "-c", DIGEST

    def check(self, rows, content):
        digest = hashlib.md5("|".join(f"{number}:{text}" for number, text in rows).encode()).hexdigest()
        self.assertEqual(self.csv(*self.arguments(content)).splitlines()[-1], f"{len(rows)},{digest}")

    def test_quoted_text_that_looks_like_rows(self):
        generator = random.Random(10)
        for line_end in ("\n", "\r\n", "\r"):
            decoy = f"7,{FILLER}{line_end}"
            texts = [FILLER, 'a "b"', f'"{line_end}",', decoy, decoy * 60]
            rows = [(i, generator.choice(texts)) for i in range(1000)]
            rows.insert(generator.randrange(1000), (0, decoy * 8000))
            with self.subTest(line_end):
                self.check(rows, written(rows, line_end).encode())

    def test_encodings(self):
        generator = random.Random(11)
        rows = [(i, generator.randbytes(75).hex()) for i in range(12000)]
        rows[5000], rows[11000] = (1, "Zoë"), (2, "Ã©")
        content = written(rows)
        self.check(rows, content.encode("cp1252"))
        self.check(rows, content.encode("utf-16"))
        self.check(rows, gzip.compress(content[:99].encode()) + gzip.compress(content[99:].encode(), 1))

    def test_the_first_fault_is_reported_with_its_line(self):
        good = written([(i, f"é\n{FILLER}") for i in range(8000)]).encode()
        more = good.partition(b"\n")[2].replace(b'"', b"").replace(b"\nx", b"x")
        faults = [(b"007,a\n", "22P02", 1), (b"1,a,b\n", "22P04", 3),
                  (b'1,"a\n', "22P04", 2), (b"1,\xe9 \n", "22021", 2)]
        for fault, sqlstate, column in faults:
            with self.subTest(fault):
                errors = self.run_weir(*self.arguments(good + fault + more + b"late,row,too\n"))[2]
                self.assertRegex(errors, rf"line 16002, column {column}\b.*{sqlstate}")
