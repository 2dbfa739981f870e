"""Random tables and rows, and the SQL that makes them in each kind of database."""

from dataclasses import dataclass
from string import ascii_lowercase

SOURCES = ("pg", "lite", "h2")

# Few values, so that joins and groups meet. Floats are exact in binary, so that the order of a sum cannot show.
VALUES = {
    "int": ["0", "1", "2", "3", "-1", "-7", "5", "10", "100"],
    "big": ["0", "1", "2", "-3", "9007199254740993", "9223372036854775807", "-9223372036854775807"],
    "num": ["0.00", "1.00", "2.50", "-2.50", "0.10", "0.07", "3.00", "99999.99"],
    "float": ["0", "1", "2.5", "-0.5", "3", "1.5", "1024.25"],
    "text": ["'a'", "''", "'A'", "'b'", "'B'", "'ab'", "'a '", "' a'", "'é'", "'ß'", "'😀'", "'～'", "'10'", "'2'",
             "'a%'", "'a_b'", "'it''s'", "'a\\b'", "'--'"],
    "bool": ["TRUE", "FALSE"],
    "date": ["'2024-01-31'", "'2024-02-29'", "'2023-12-31'", "'2021-01-03'", "'1999-06-15'"],
    "stamp": ["'2024-01-31 00:00:00'", "'2024-02-29 12:30:45.5'", "'2023-12-31 23:59:59.999999'",
              "'1999-06-15 08:00:00'"],
    "small": ["0", "1", "2", "-3", "100"],
    "real": ["0", "1", "2.5", "0.1", "-0.5"],
    "char": ["'a'", "''", "'A'", "'ab'", "' a'", "'é'", "'10'", "'a%'"],
    "zoned": ["'2024-01-31 00:00:00+00'", "'2024-01-31 02:00:00+02'", "'2024-01-01 00:30:00+01'",
              "'2024-02-29 12:30:45.5+00'", "'2023-12-31 20:00:00-05'"],
    "time": ["'00:00:00'", "'08:00:00'", "'12:30:45.5'", "'23:59:59.999999'"],
    "uuid": [f"'{first}0000000-0000-0000-{second}000-000000000001'" for first in "0f" for second in "08"],
    "varchar": ["'a'", "''", "'A'", "'b'", "'a '", "'é'", "'E'", "'10'", "'😀'", "'～'"],
}
TYPE_NAMES = {"int": "BIGINT", "big": "BIGINT", "num": "NUMERIC(12,2)", "float": "DOUBLE PRECISION", "text": "TEXT",
              "bool": "BOOLEAN", "date": "DATE", "stamp": "TIMESTAMP", "small": "SMALLINT", "real": "REAL",
              "char": "CHAR(3)", "zoned": "TIMESTAMP WITH TIME ZONE", "time": "TIME(6)", "uuid": "UUID",
              "varchar": "VARCHAR(8)"}
KINDS = ["int", "int", "int", "text", "text", "num", "float", "bool", "date", "stamp", "big"]
SERVER_KINDS = ["small", "real", "char", "zoned", "time", "uuid", "varchar"]  # SQLite has none of these

POSTGRES_TYPES = f"""CREATE EXTENSION citext; CREATE DOMAIN count AS BIGINT;
    CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
    CREATE TYPE word AS ENUM ({', '.join(VALUES['text'])})"""
H2_LABELS = ["'b'", "'a'", "'é'", "'2'", "'10'"]  # it trims them, and ignores their case
H2_ENUM = f"ENUM({', '.join(H2_LABELS)})"
# Declarations that Weir reads as the kind, and that a source stores or compares in its own way.
# H2 fails to reopen a database that has a collation.
DECLARATIONS = {
    ("pg", "text"): ["TEXT"] * 4 + ['TEXT COLLATE "C"', 'TEXT COLLATE "de-x-icu"', "TEXT COLLATE blind", "citext",
                                    "word"],
    ("pg", "varchar"): ["VARCHAR(8)", 'VARCHAR(8) COLLATE "de-x-icu"', "VARCHAR(8) COLLATE blind"],
    ("pg", "char"): ["CHAR(3)", 'CHAR(3) COLLATE "de-x-icu"', "CHAR(3) COLLATE blind"],
    ("pg", "int"): ["BIGINT"] * 5 + ["count"],
    ("lite", "text"): ["TEXT"] * 3 + ["TEXT COLLATE NOCASE", "TEXT COLLATE RTRIM"],
    ("h2", "text"): ["CHARACTER VARYING"] * 3 + ["CHARACTER LARGE OBJECT", H2_ENUM],
}


@dataclass
class Column:
    name: str
    kind: str
    declaration: str  # in its source
    constraint: str

    def random_value(self, random):
        if not self.constraint and random.random() < 0.2:
            return "NULL"
        return random.choice(H2_LABELS if self.declaration == H2_ENUM else VALUES[self.kind])


@dataclass
class Table:
    name: str
    source: str
    columns: list[Column]
    rows: list[list[str]]
    indexed: list[str]

    def statements(self, is_reference):
        name = f"{self.source}.{self.name}" if is_reference else self.name
        columns = ", ".join(f"{c.name} {TYPE_NAMES[c.kind] if is_reference else c.declaration}{c.constraint}"
                            for c in self.columns)
        yield f"DROP TABLE IF EXISTS {name}"
        yield f"CREATE TABLE {name} ({columns})"
        for column in [] if is_reference else self.indexed:
            yield f"CREATE INDEX {name}_{column} ON {name} ({column})"
        if self.rows:
            yield f"INSERT INTO {name} VALUES " + ", ".join(f"({', '.join(row)})" for row in self.rows)


def random_column(random, name, kind, source):
    declaration = random.choice(DECLARATIONS.get((source, kind), [TYPE_NAMES[kind]]))
    return Column(name, kind, declaration, " NOT NULL" if random.random() < 0.2 else "")


def random_table(random, name, source):
    columns = [Column("id", "int", "BIGINT", random.choice([" NOT NULL PRIMARY KEY", " NOT NULL"]))]
    kinds = random.sample(KINDS, random.randint(7, len(KINDS)))
    kinds += [] if source == "lite" else random.sample(SERVER_KINDS, random.randint(3, len(SERVER_KINDS)))
    columns += [random_column(random, letter, kind, source) for letter, kind in zip(ascii_lowercase, kinds)]
    rows = [[str(number)] + [column.random_value(random) for column in columns[1:]]
            for number in range(random.choice([0, 1, *range(5, 16)]))]
    indexed = [c.name for c in columns[1:] if "LARGE" not in c.declaration and random.random() < 0.15]
    return Table(name, source, columns, rows, indexed)


def random_tables(random):
    """Often all in one source, as that is where the most is pushed."""
    sources = random.sample(SOURCES, random.choice([1, 1, 2, 3]))
    return [random_table(random, f"t{number}", random.choice(sources)) for number in range(4)]
