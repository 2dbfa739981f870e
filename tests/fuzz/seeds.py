"""The inputs that each fuzz target starts from. Those of SQL and dialects are the project's own files."""

import re
import struct
import sys
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
sys.path.append(str(TOP / "tests/wire"))
import protocol  # noqa: E402

BINARY, ARRAY = 0x80, 0x40


def sql():
    """Each kind of statement in the SQL tests, a few from each file."""
    for path in sorted(TOP.glob("tests/sql/**/*.test")):
        text = re.sub(r"\$\{source\}|\b(?:pg|lite|h2)(?=\.)", "shop", path.read_text(encoding="utf-8"))
        found = re.findall(r"^(?:query|statement).*\n(?:(?:remote|plan)_.*\n)*((?:(?!----).+\n)+)", text, re.MULTILINE)
        found += [f"SELECT {expression}" for expression in re.findall(r"^(.+) --> ", text, re.MULTILINE)]
        yield from (statement.encode() for statement in found[::len(found) // 12 + 1])


def dialect():
    for path in sorted(TOP.glob("dialects/*.dialect")):
        lines = path.read_bytes().splitlines(keepends=True)
        yield from (b"".join(lines[start:start + 12]) for start in range(0, len(lines), 12))
    yield b"extends ansi\n"


def wire():
    login = protocol.startup(user="guest", options="-c TimeZone=Asia/Tokyo")
    proof = b"c=biws,r=abc,p=" + b"A" * 43 + b"="
    yield login + protocol.query("SELECT * FROM shop.orders; BEGIN; DECLARE c CURSOR FOR SELECT 1; FETCH c")
    yield login + b"".join([
        protocol.parse("SELECT $1::int, $2::numeric[] FROM shop.orders", "s", [23]), protocol.describe("S", "s"),
        protocol.bind(struct.pack("!i", 7), b"{1.5}", portal="p", name="s", formats=[1, 0], results=[1]),
        protocol.describe("P", "p"), protocol.execute("p", 1), protocol.message("H"), protocol.execute("p"),
        protocol.close("S", "s"), protocol.message("S"), protocol.message("X")])
    for options, rows in (("text", b"1\ta\\n\n2\t\\N\n"), ("csv, HEADER", b'a,b\n1,"x""y"\n'),
                          ("binary", b"PGCOPY\n\xff\r\n\0" + struct.pack("!iihiiih", 0, 0, 2, 4, 1, -1, -1))):
        yield login + b"".join([
            protocol.query(f"CREATE TEMP TABLE t (a int, b text); COPY t FROM STDIN (FORMAT {options})"),
            protocol.message("d", rows), protocol.message("c"), protocol.query("COPY t TO STDOUT")])
    yield b"".join([
        struct.pack("!ii", 8, 80877103), protocol.startup(user="ann"),
        protocol.message("p", protocol.string("SCRAM-SHA-256"), protocol.value(b"n,,n=,r=abc")),
        protocol.message("p", proof)])
    yield struct.pack("!iiii", 16, 80877102, 1, 2)


def json():
    document = r'{"a": [1, -2.50e+3, true, null], "\u00e9\ud83d\ude00": {"b": "\n"}}'.encode()
    return [b"\0" + document, b"\1" + document, bytes([BINARY + 1, 1]) + document,
            b'\2strict $.a[0 to last].**{1 to 2} ? (@.b like_regex "^x" flag "i" &&'
            b' !(exists(@.c)) || -@ * 2 > $v).size()']


def values():
    """In the order of the target's types."""
    texts = ["January 8, 1999 BC", "04:05:06.789 PM", "04:05:06-08:30", "2004-W10-3 J2451187 10:23:54",
             "2024-03-31T02:30:00.5 Europe/Paris", "@ 1 year 2-3 4 days -05:06:07.8 ago", "-123.4500e-7", "-32768",
             " +2147483647", "9223372036854775807", "-Infinity", "1.5e308", "yes", r"a\\\001",
             "{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}", "x1F", "é"]
    for index, text in enumerate(texts):
        yield bytes([index]) + text.encode()
        yield bytes([index + ARRAY]) + f'[0:0][1:2]={{{{"{text}",NULL}}}}'.encode()
        yield from (bytes([index + BINARY]) + bytes(size) for size in (4, 8, 12, 16))
    yield b"\5P1Y2M3DT4H5M6.5S"
    yield bytes([8 + BINARY + ARRAY]) + struct.pack("!7i", 1, 0, 23, 1, 1, 4, 5)


def csv():
    text = 'Report\n\nId;Total;Day;Note\r\n007;1.234,50;31.01.2024;"a\n""b"""\r\n8;2,5;01.02.2024;é\r\n'
    plain = "a,b,c,d\n" + "1,2.5,2024-01-31 10:00:00,true\n" * 5 + "x,,01/02/2024,\n"
    return [text.encode(), text.encode("utf-16"), text.encode("cp1252"), plain.encode("utf-8-sig"),
            plain.replace(",", "\t").encode()]


def escapes():
    return [b"SELECT {fn CONVERT({fn UCASE(a)}, SQL_VARCHAR)}, {d '2024-01-31'}, {ts '2024-01-31 10:00:00'}",
            b"SELECT ?, j ?? 'k'; /* ? */ {call f($$?$$)}",
            b"SELECT {fn TIMESTAMPADD(SQL_TSI_DAY, ?, d)}, {fn LOCATE('a', b, 2)} FROM {oj a LEFT OUTER JOIN b ON x}",
            b"UPDATE t SET a = {interval -'1 2' DAY TO HOUR} WHERE b LIKE E'\\'?' {escape '!'}"]


def connection_strings():
    return [b"Driver={a}};b}; Server = h;PWD=x;Sources={a=sqlite:x 'b=it''s.db'};Settings=a=1",
            b"postgresql://u:p%40@[::1]:5432,h/db?sslmode=require&password=x", b"h2://u:p@h:1/a/b;MODE=x",
            b"odbc:DSN=a;PWD={x}};y};Database=d",
            b"trino://u:p%40@[::1]:8443/c/s?sslmode=verify-full&sslrootcert=a%26.pem"]
