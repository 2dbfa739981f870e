"""The ODBC driver under pyodbc, with the engine in this process, and `weir odbc-install`."""

import ctypes
import json
import os
import sqlite3
import struct
import subprocess
import sys
import tempfile
import unittest
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from urllib.parse import urlsplit
from uuid import UUID

sys.path.append(str(Path(__file__).resolve().parents[1] / "harness"))
import host  # noqa: E402

try:
    import pyodbc
except ImportError:
    pyodbc = None

BUILD = Path(os.environ["WEIR_TEST_BUILD"])
DRIVER = BUILD / ".libs/libweirodbc.so"
host.restart_for(DRIVER)
DAY = "{ts '2024-02-29 13:14:15.5'}"

# The types of the SQL_CONVERT_* masks, from the lowest bit up. The two kinds of interval are not claimed.
CONVERSION_BITS = [*"CHAR NUMERIC DECIMAL INTEGER SMALLINT FLOAT REAL DOUBLE VARCHAR LONGVARCHAR BINARY VARBINARY BIT "
                   "TINYINT BIGINT DATE TIME TIMESTAMP LONGVARBINARY".split(), None, None,
                   "WCHAR", "WLONGVARCHAR", "WVARCHAR", "GUID"]

# For each mask, a call and its answer for every bit from the lowest up. None is a function that must not be claimed.
CLAIMS = pyodbc and {
    pyodbc.SQL_STRING_FUNCTIONS: [
        ("CONCAT('a', 'b')", "ab"), ("INSERT('abc', 2, 1, 'xy')", "axyc"), ("LEFT('abc', 2)", "ab"),
        ("LTRIM(' a ')", "a "), ("LENGTH('ab ')", 2), ("LOCATE('a', 'aba', 2)", 3), ("LCASE('É')", "é"),
        ("REPEAT('a', 2)", "aa"), ("REPLACE('ab', 'a', 'c')", "cb"), ("RIGHT('abc', 1)", "c"), ("RTRIM(' a ')", " a"),
        ("SUBSTRING('abc', 2, 1)", "b"), ("UCASE('é')", "É"), ("ASCII('A')", 65), ("CHAR(66)", "B"), None,
        ("LOCATE('b', 'ab')", 2), None, ("SPACE(2)", "  "), ("BIT_LENGTH('a')", 8), ("CHAR_LENGTH('é')", 1),
        ("CHARACTER_LENGTH('é')", 1), ("OCTET_LENGTH('é')", 2), ("POSITION('b' IN 'ab')", 2)],
    pyodbc.SQL_NUMERIC_FUNCTIONS: [
        ("ABS(-2)", 2), ("ACOS(1)", 0), ("ASIN(0)", 0), ("ATAN(0)", 0), ("ATAN2(0, 1)", 0), ("CEILING(1.5)", 2),
        ("COS(0)", 1), ("FLOOR({fn COT(0.5)})", 1), ("EXP(0)", 1), ("FLOOR(1.5)", 1), ("LOG(1)", 0), ("MOD(7, 4)", 3),
        ("SIGN(-2)", -1), ("SIN(0)", 0), ("SQRT(9)", 3), ("TAN(0)", 0), ("FLOOR({fn PI()})", 3), None,
        ("FLOOR({fn DEGREES(1)})", 57), ("LOG10(100)", 2), ("POWER(2, 3)", 8), ("FLOOR({fn RADIANS(180)})", 3),
        ("ROUND(1.26, 1)", Decimal("1.3")), ("TRUNCATE(1.26, 1)", Decimal("1.2"))],
    pyodbc.SQL_TIMEDATE_FUNCTIONS: [
        ("NOW()} = {fn CURRENT_TIMESTAMP()", True), ("CURDATE()} > {d '2024-01-01'", True), (f"DAYOFMONTH({DAY})", 29),
        (f"DAYOFWEEK({DAY})", 5), (f"DAYOFYEAR({DAY})", 60), (f"MONTH({DAY})", 2), (f"QUARTER({DAY})", 1),
        (f"WEEK({DAY})", 9), (f"YEAR({DAY})", 2024), ("CURTIME()} >= {t '00:00:00'", True), (f"HOUR({DAY})", 13),
        (f"MINUTE({DAY})", 14), (f"SECOND({DAY})", 15),
        ("TIMESTAMPADD(SQL_TSI_QUARTER, 1, {d '2024-01-31'})", datetime(2024, 4, 30)),
        (f"TIMESTAMPDIFF(SQL_TSI_MONTH, {{d '2023-01-01'}}, {DAY})", 13), (f"DAYNAME({DAY})", "Thursday"),
        (f"MONTHNAME({DAY})", "February"), ("CURRENT_DATE()} = {fn CURDATE()", True),
        ("CURRENT_TIME()} >= {t '00:00:00'", True), ("CURRENT_TIMESTAMP(0)} > {d '2024-01-01'", True),
        (f"EXTRACT(DAY FROM {DAY})", 29)],
    pyodbc.SQL_SYSTEM_FUNCTIONS: [("USER()", "weir"), ("DATABASE()", "weir"), ("IFNULL(NULL, 1)", 1)],
}


@unittest.skipUnless(pyodbc, "python3-pyodbc is not installed")
class DriverTest(unittest.TestCase):
    def setUp(self):
        self.shop = Path(self.enterContext(tempfile.TemporaryDirectory())) / "the shop.db"
        with closing(sqlite3.connect(self.shop)) as shop:
            shop.execute("CREATE TABLE items (id integer PRIMARY KEY, title text NOT NULL)")
        self.cursor = self.connect(f"Sources={{shop='sqlite:{self.shop}'}};Settings=TimeZone=Asia/Tokyo").cursor()

    def connect(self, keys):
        return self.enterContext(closing(pyodbc.connect(f"Driver={DRIVER};{keys}", autocommit=True)))

    def value(self, sql, *parameters):
        return self.cursor.execute(sql, *parameters).fetchall()[0][0]

    def test_claimed_functions_work(self):
        for mask, calls in CLAIMS.items():
            self.assertEqual(self.cursor.connection.getinfo(mask), sum(1 << i for i, call in enumerate(calls) if call))
            for call, answer in filter(None, calls):
                with self.subTest(call):
                    self.assertEqual(self.value(f"SELECT {{fn {call}}}"), answer)

    def test_claimed_conversions_work(self):
        binary, text = "'\\x31'::bytea", ("CHAR", "VARCHAR", "LONGVARCHAR", "WCHAR", "WVARCHAR", "WLONGVARCHAR")
        samples = {"DATE": "2024-02-29", "TIME": "01:02:03", "TIMESTAMP": "2024-02-29 01:02:03", "GUID": UUID(int=1)}
        for origin in filter(None, CONVERSION_BITS):
            mask = self.cursor.connection.getinfo(getattr(pyodbc, f"SQL_CONVERT_{origin}"))
            self.assertNotEqual(mask, 0)
            for target in (name for bit, name in enumerate(CONVERSION_BITS) if mask >> bit & 1):
                with self.subTest(origin=origin, target=target):
                    sample = samples.get(target if origin in text else origin, 1)
                    value = f"{{fn CONVERT({binary if 'BINARY' in origin else repr(str(sample))}, SQL_{origin})}}"
                    self.assertTrue(self.value(f"SELECT {{fn CONVERT({value}, SQL_{target})}} IS NOT NULL"))

    def test_claimed_intervals_work(self):
        units = "FRAC_SECOND SECOND MINUTE HOUR DAY WEEK MONTH QUARTER YEAR".split()
        for mask in pyodbc.SQL_TIMEDATE_ADD_INTERVALS, pyodbc.SQL_TIMEDATE_DIFF_INTERVALS:
            self.assertEqual(self.cursor.connection.getinfo(mask), 2 ** len(units) - 1)
        for unit in units:
            later = f"{{fn TIMESTAMPADD(SQL_TSI_{unit}, 2000, {DAY})}}"
            self.assertEqual(self.value(f"SELECT {{fn TIMESTAMPDIFF(SQL_TSI_{unit}, {DAY}, {later})}}"), 2000, unit)

    def test_escapes_are_pushed_down(self):
        self.cursor.execute("INSERT INTO shop.items SELECT n, 'item ' || n FROM generate_series(1, 100) n")
        plan = self.value("EXPLAIN (ANALYZE, FORMAT JSON) SELECT id FROM shop.items WHERE {fn MOD(id, 10)} = 0 "
                          "AND {fn LENGTH({fn UCASE(title)})} = 7 AND title LIKE 'item_%' {escape '!'}")
        self.assertEqual([remote["Rows"] for remote in json.loads(plan)[0]["Remote"]], [9])

    def test_parameters_come_back(self):
        for value in (True, -2**63, 0.1, Decimal("-0.050"), "é🚀" * 9000, b"\0\xff", date(2024, 2, 29),
                      datetime(2024, 2, 29, 1, 2, 3, 456789), None):
            self.assertEqual(self.value("SELECT ?", value), value)
        self.assertEqual(self.value("SELECT ?::text", UUID(int=2**100 + 1)), str(UUID(int=2**100 + 1)))

    def test_an_integer_serves_as_a_boolean(self):
        self.cursor.execute("CREATE TEMP TABLE flags (id integer, ok boolean)")
        for row in (1, 1), (2, 0):
            self.cursor.execute("INSERT INTO flags VALUES (?, ?)", row)
        self.assertEqual(self.value("SELECT id FROM flags WHERE ok = ?", 0), 2)
        with self.assertRaisesRegex(pyodbc.Error, 'boolean: "7"'):
            self.cursor.execute("INSERT INTO flags VALUES (3, ?)", 7)
        with self.assertRaisesRegex(pyodbc.Error, r"nope\(integer\)"):
            self.cursor.execute("SELECT nope(?)", 1)
        self.assertEqual(self.value("SELECT ?", 1), 1)

    def test_settings(self):
        self.assertEqual(self.value("SELECT timestamptz '2024-01-01 00:00+00'"), datetime(2024, 1, 1, 9))

    def test_failed_array_changes_nothing(self):
        self.cursor.fast_executemany = True
        with self.assertRaises(pyodbc.IntegrityError):
            self.cursor.executemany("INSERT INTO shop.items VALUES (?, ?)", [(1, "a"), (2, "b"), (1, "c")])
        self.assertEqual(self.value("SELECT count(*) FROM shop.items"), 0)

    def test_catalog(self):
        self.assertEqual([row.table_name for row in self.cursor.tables()], ["items"])
        self.assertEqual([row.type_name for row in self.cursor.columns("items")], ["bigint", "text"])
        self.assertEqual([row.column_name for row in self.cursor.primaryKeys("items")], ["id"])

    def test_nullability(self):
        self.cursor.execute("SELECT a.title, b.title FROM shop.items a LEFT JOIN shop.items b ON a.id = b.id + 1")
        self.assertEqual([column[6] for column in self.cursor.description], [False, True])

    def test_conformance(self):
        entry, full, conformance = 1, 8, 118
        self.assertEqual(self.cursor.connection.getinfo(conformance), entry)
        self.assertEqual(self.connect(f"Sources='sqlite:{self.shop}';Conformance=full").getinfo(conformance), full)

    def test_odbc_sources(self):
        """The driver manager calls this driver, which calls the driver manager."""
        server, database = urlsplit(os.environ["WEIR_TEST_POSTGRES"]), f"driver_{os.getpid()}"
        postgres = (f"Driver=PostgreSQL Unicode;Server={server.hostname};Port={server.port};UID={server.username};"
                    f"PWD={server.password or ''};Database=")
        administrator = self.enterContext(closing(pyodbc.connect(f"{postgres}postgres", autocommit=True)))
        administrator.execute(f"CREATE DATABASE {database}")
        self.addCleanup(administrator.execute, f"DROP DATABASE {database} (FORCE)")
        with closing(pyodbc.connect(postgres + database, autocommit=True)) as crm:
            crm.execute("CREATE TABLE sales AS SELECT n % 2 + 1 AS id FROM generate_series(1, 3000) n")
        self.cursor.execute("INSERT INTO shop.items VALUES (1, 'é'), (2, 'b')")
        for _ in range(2):
            connection = self.connect(f"Sources={{lite='odbc:Driver=SQLite3;Database={self.shop}' "
                                      f"crm='odbc:{postgres}{database}'}}")
            rows = connection.execute("SELECT {fn UCASE(title)}, count(*) FROM lite.items JOIN crm.sales USING (id) "
                                      "WHERE id < ? GROUP BY title", 2)
            self.assertEqual(list(map(tuple, rows)), [("É", 1500)])
            self.assertEqual([row.column_name for row in connection.cursor().columns("items")], ["id", "title"])
            with self.assertRaisesRegex(pyodbc.Error, "UNIQUE constraint failed"):
                connection.execute("INSERT INTO lite.items VALUES (1, 'again')")

    def test_a_dsn_supplies_the_keys(self):
        settings = self.shop.with_name("odbc.ini")
        settings.write_text(f"[shop]\nDriver={DRIVER}\nSources=lite='sqlite:{self.shop}'\nTextSize=77\n")
        script = "import pyodbc; print(pyodbc.connect('DSN=shop').execute('SELECT title FROM lite.items').description)"
        output = subprocess.run([sys.executable, "-c", script], env={**os.environ, "ODBCINI": str(settings)},
                                check=True, capture_output=True, text=True).stdout
        self.assertIn(", 77, 77, ", output)

    def test_bad_input(self):
        for sql, state in (("SELECT {fn UCASE('a')", "42000"), ("SELECT " + "{oj " * 1000, "42000"),
                           ("{call p}", "HYC00"), ("SELECT * FROM nope", "42S02")):
            with self.assertRaisesRegex(pyodbc.Error, state):
                self.cursor.execute(sql)
        for keys in "", "Server=127.0.0.1;Sources=a.db", "Sources='open", "Catalog=a.db;Conformance=some":
            with self.assertRaisesRegex(pyodbc.Error, "08001"):
                self.connect(keys)


class CallTest(unittest.TestCase):
    """Calls the driver itself, since a driver manager would catch some of these faults first."""

    ENV, DBC, STMT = 1, 2, 3
    CHAR, LONG, DOUBLE, DATE, DAY_TO_SECOND, WCHAR, UTINYINT = 1, 4, 8, 91, 110, -8, -28
    NTS = -3

    def setUp(self):
        self.driver = ctypes.CDLL(str(DRIVER))
        self.connection = self.allocate(self.DBC, self.allocate(self.ENV, None))
        folder = self.enterContext(tempfile.TemporaryDirectory())
        keys = f"Catalog={folder}/catalog.db".encode()
        self.assertEqual(self.call("SQLDriverConnect", self.connection, None, keys, self.NTS, None, 0, None, 0), 0)
        self.addCleanup(self.call, "SQLDisconnect", self.connection)
        self.statement = self.allocate(self.STMT, self.connection)

    def call(self, name, *arguments):
        return ctypes.c_short(getattr(self.driver, name)(*arguments)).value

    def allocate(self, kind, parent):
        handle = ctypes.c_void_p()
        self.assertEqual(self.call("SQLAllocHandle", kind, parent, ctypes.byref(handle)), 0)
        self.addCleanup(self.call, "SQLFreeHandle", kind, handle)
        return handle

    def state(self):
        state = ctypes.create_string_buffer(6)
        self.call("SQLGetDiagRec", self.STMT, self.statement, 1, state, None, None, 0, None)
        return state.value.decode()

    def test_conversions(self):
        for value, c_type, size, state, expected in (
                ("255", self.UTINYINT, 1, "", b"\xff"), ("256", self.UTINYINT, 1, "22003", b""),
                ("-2.5", self.LONG, 4, "01S07", struct.pack("i", -2)), ("'x'", self.LONG, 4, "22018", b""),
                ("'NaN'::float8", self.LONG, 4, "22003", b""), ("0.1", self.DOUBLE, 8, "", struct.pack("d", 0.1)),
                ("12.345", self.CHAR, 5, "01004", b"12.3\0"), ("12345", self.CHAR, 5, "22003", b""),
                ("'abc'", self.WCHAR, 5, "01004", "a\0".encode("utf-16-le")), ("1", self.DATE, 6, "07006", b""),
                ("timestamp '2024-02-29 01:00'", self.DATE, 6, "01S07", struct.pack("3h", 2024, 2, 29)),
                ("date 'infinity'", self.DATE, 6, "22008", b""), ("NULL", self.LONG, 4, "22002", b""),
                ("date '0001-01-01 BC'", self.DATE, 6, "22008", b""), ("1e400", self.DOUBLE, 8, "22003", b""),
                ("date '2024-02-29'", self.DATE, 6, "", struct.pack("3h", 2024, 2, 29)),
                ("9007199254740.993", self.DOUBLE, 8, "", struct.pack("d", 9007199254740.993)),
                ("-1e-30", self.DOUBLE, 8, "", struct.pack("d", -1e-30)),
                ("interval '-1 day -02:03:04.5'", self.DAY_TO_SECOND, 28, "",
                 struct.pack("7i", 10, 1, 1, 2, 3, 4, 500000))):
            with self.subTest(value):
                buffer = ctypes.create_string_buffer(b"#" * 32, 32)
                self.call("SQLFreeStmt", self.statement, 0)
                self.assertEqual(self.call("SQLExecDirect", self.statement, f"SELECT {value}".encode(), self.NTS), 0)
                self.assertEqual(self.call("SQLFetch", self.statement), 0)
                self.call("SQLGetData", self.statement, 1, c_type, buffer, ctypes.c_long(size), None)
                got = buffer.raw
                if c_type == self.DAY_TO_SECOND:
                    got = got[:6] + bytes(2) + got[8:]  # the structure's padding
                self.assertEqual((self.state(), got), (state, expected.ljust(32, b"#")))

    def test_browsing_asks_for_what_is_missing(self):
        connection, out = self.allocate(self.DBC, self.allocate(self.ENV, None)), ctypes.create_string_buffer(200)

        def browse(keys):
            return self.call("SQLBrowseConnect", connection, keys.encode(), self.NTS, out, len(out), None)

        need_data = 99
        self.assertEqual((browse("Server=127.0.0.1"), out.value), (need_data, b"*UID:User=?;PWD:Password=?"))
        self.assertEqual(self.call("SQLDisconnect", connection), 0)
        self.assertEqual((browse("TextSize=9"), out.value[:8]), (need_data, b"*Server:"))
        catalog = f"Catalog={self.enterContext(tempfile.TemporaryDirectory())}/catalog.db"
        self.assertEqual((browse(catalog), out.value.decode()), (0, f"TextSize=9;{catalog}"))
        self.assertEqual(browse(catalog), -1)
        self.assertEqual(self.call("SQLDisconnect", connection), 0)

    def test_refreshing_fills_the_buffers_again(self):
        cursor_type, static, array_size, refresh = 6, 3, 27, 1
        for attribute, value in (cursor_type, static), (array_size, 3):
            self.assertEqual(self.call("SQLSetStmtAttr", self.statement, attribute, ctypes.c_long(value), 0), 0)
        self.call("SQLExecDirect", self.statement, b"SELECT generate_series(1, 5)", self.NTS)
        self.assertEqual([self.call("SQLFetch", self.statement) for _ in range(2)], [0, 0])
        numbers = (ctypes.c_int * 3)()
        self.call("SQLBindCol", self.statement, 1, self.LONG, numbers, ctypes.c_long(0), None)
        for row, status, expected in (3, -1, [0, 0, 0]), (2, 0, [0, 5, 0]), (0, 0, [4, 5, 0]):
            self.assertEqual((self.call("SQLSetPos", self.statement, ctypes.c_long(row), refresh, 0), list(numbers)),
                             (status, expected))

    def test_misuse(self):
        for handle in None, self.connection:
            self.assertEqual(self.call("SQLFetch", handle), -2)
        for name, state in ("SQLExecute", "HY010"), ("SQLFetch", "HY010"), ("SQLCloseCursor", "24000"):
            self.assertEqual((self.call(name, self.statement), self.state()), (-1, state))


class InstallTest(unittest.TestCase):
    def test_other_entries_stay(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "odbc.ini").write_text("[shop]\nServer=old\n# Mine\n[other]\nDriver = x\n")
        subprocess.run([BUILD / "weir", "odbc-install", "--system", "--driver", DRIVER, "--dsn", "shop", "Server=new"],
                       env={**os.environ, "ODBCSYSINI": str(folder)}, check=True, capture_output=True)
        driver = f"Driver={DRIVER.resolve()}\n"
        self.assertEqual((folder / "odbcinst.ini").read_text(), f"[Weir]\n{driver}")
        self.assertEqual((folder / "odbc.ini").read_text(),
                         f"# Mine\n[other]\nDriver = x\n[shop]\n{driver}Server=new\n")
