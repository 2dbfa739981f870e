#!/usr/bin/python3
"""Compares the CPU time of queries that read a whole SQLite table with the same under SET weir.pushdown = off."""

import sqlite3
import sys
import tempfile
from contextlib import closing

from measure import measure, options, output_of

TABLE = """
    CREATE TABLE facts (id integer PRIMARY KEY, k int, total numeric(12, 2), day date, label text);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
    INSERT INTO facts
    SELECT i, i * 7919 % 1000, i % 100000 / 100.0, date('2020-01-01', i % 2000 || ' days'), 'label ' || i % 50 FROM n;
    ANALYZE
"""
QUERIES = {
    "filter on an integer": "SELECT id FROM facts WHERE k = 7",
    "filter on a decimal": "SELECT id FROM facts WHERE total * 1.2 > 1199",
    "filter on a date": "SELECT id FROM facts WHERE day + 30 < DATE '2020-02-03'",
    "sum of an integer": "SELECT sum(k) FROM facts",
    "sum of a decimal": "SELECT sum(total) FROM facts",
    "groups by text": "SELECT label, count(*) FROM facts GROUP BY 1 ORDER BY 1",
    "groups with arithmetic": "SELECT k, sum(total * 1.2) FROM facts GROUP BY 1 ORDER BY 1",
}


def main() -> int:
    chosen = options(__doc__, 1_000_000)
    with tempfile.TemporaryDirectory(prefix="weir-bench-") as folder:
        path = f"{folder}/facts.db"
        with closing(sqlite3.connect(path)) as database:
            database.executescript(TABLE.format(rows=chosen.rows))
        print(f"{'CPU seconds':24} {'off':>5} {'on':>5} ratio")
        for name, query in QUERIES.items():
            commands = [[chosen.weir, f"shop={path}", "-c", f"SET weir.pushdown = {state}; {query}"]
                        for state in ("off", "on")]
            if output_of(commands[0]) != output_of(commands[1]):
                sys.exit(f"{name}: the answers differ")
            off, on = (measure(command, chosen.runs).cpu_seconds for command in commands)
            print(f"{name:24} {off:5.2f} {on:5.2f} {on / off:5.2f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
