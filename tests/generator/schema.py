"""Random tables and rows, and the SQL that makes them in each kind of database."""

from dataclasses import dataclass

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
}
TYPE_NAMES = {"int": "BIGINT", "big": "BIGINT", "num": "NUMERIC(12,2)", "float": "DOUBLE PRECISION", "text": "TEXT",
              "bool": "BOOLEAN", "date": "DATE", "stamp": "TIMESTAMP"}
# Declarations under which a source would compare text in its own way. H2 fails to reopen a database with its kind.
ODD_TEXT = {"pg": ['TEXT COLLATE "C"', 'TEXT COLLATE "de-x-icu"'],
            "lite": ["TEXT COLLATE NOCASE", "TEXT COLLATE RTRIM"], "h2": ["CHARACTER VARYING"]}
KINDS = ["int", "int", "int", "text", "text", "num", "float", "bool", "date", "stamp", "big"]


@dataclass
class Column:
    name: str
    kind: str
    declaration: str  # in its source
    constraint: str


@dataclass
class Table:
    name: str
    source: str
    columns: list[Column]
    rows: list[list[str]]

    def statements(self, is_reference):
        name = f"{self.source}.{self.name}" if is_reference else self.name
        columns = ", ".join(f"{c.name} {TYPE_NAMES[c.kind] if is_reference else c.declaration}{c.constraint}"
                            for c in self.columns)
        yield f"DROP TABLE IF EXISTS {name}"
        yield f"CREATE TABLE {name} ({columns})"
        if self.rows:
            yield f"INSERT INTO {name} VALUES " + ", ".join(f"({', '.join(row)})" for row in self.rows)


def random_column(random, name, kind, source):
    declaration = TYPE_NAMES[kind]
    if kind == "text" and (source == "h2" or random.random() < 0.4):
        declaration = random.choice(ODD_TEXT[source])
    return Column(name, kind, declaration, " NOT NULL" if random.random() < 0.2 else "")


def random_table(random, name, source):
    columns = [Column("id", "int", "BIGINT", random.choice([" NOT NULL PRIMARY KEY", " NOT NULL"]))]
    kinds = random.sample(KINDS, random.randint(7, len(KINDS)))
    columns += [random_column(random, letter, kind, source) for letter, kind in zip("abcdefghijk", kinds)]
    rows = [[str(number)] + ["NULL" if not c.constraint and random.random() < 0.2 else random.choice(VALUES[c.kind])
                             for c in columns[1:]]
            for number in range(random.choice([0, 1, *range(5, 16)]))]
    return Table(name, source, columns, rows)


def random_tables(random):
    """Often all in one source, as that is where the most is pushed."""
    sources = random.sample(SOURCES, random.choice([1, 1, 2, 3]))
    return [random_table(random, f"t{number}", random.choice(sources)) for number in range(4)]
