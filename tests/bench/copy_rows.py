#!/usr/bin/python3
"""Checks that copying a table between sources is as fast as a pipe between two psqls.

INSERT ... SELECT from one PostgreSQL to another must take at most 1.2 times as long as COPY TO piped into COPY FROM,
in under 100 MB. It also reports the rate into SQLite and H2, for a tenth of the rows. It starts its own servers.
"""

import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from measure import Cost, options, output_of, run_once, verdict

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "harness"))
from servers import Servers  # noqa: E402

MAX_RATIO = 1.2
MAX_MEGABYTES = 100

COLUMNS = "(id bigint, customer_id integer, total numeric(12, 2), placed date, status text)"
ROWS = """
    INSERT INTO orders SELECT i, i * 7919 % 100000, i * 31 % 100000 / 100.0, date '2020-01-01' + (i % 1500)::int,
        (ARRAY['new', 'paid', 'shipped'])[i % 3 + 1] FROM generate_series(1, {rows}::bigint) AS i
"""
DIGEST = "SELECT count(*), sum(total), max(placed), sum(length(status)) FROM orders"


def psql(uri: str, *statements: str) -> str:
    return output_of(["psql", "-X", "-q", "--csv", uri, *(word for sql in statements for word in ("-c", sql))])


def copy_once(command: list[str], origin: str, target: str) -> Cost:
    psql(target, "TRUNCATE orders", "CHECKPOINT")
    cost = run_once(command)
    if psql(target, DIGEST) != psql(origin, DIGEST):
        raise RuntimeError(f"{command[0]} did not copy the table")
    return cost


def compare(weir: str, origin: str, target: str, runs: int) -> bool:
    pipe = ["sh", "-c", f"psql -X {origin} -c 'COPY orders TO STDOUT' | psql -X {target} -c 'COPY orders FROM STDIN'"]
    insert = [weir, f"a={origin}", f"b={target}", "-c", "INSERT INTO b.orders SELECT * FROM a.orders"]
    costs = [(copy_once(pipe, origin, target), copy_once(insert, origin, target)) for _ in range(runs)]
    piped, own = (min(pair[side].seconds for pair in costs) for side in (0, 1))
    megabytes = max(cost.peak_megabytes for _, cost in costs)
    passed = own <= MAX_RATIO * piped and megabytes < MAX_MEGABYTES
    print(f"PostgreSQL: pipe {piped:.2f} s, Weir {own:.2f} s, ratio {own / piped:.2f} (at most {MAX_RATIO}),",
          f"{megabytes:.0f} MB (under {MAX_MEGABYTES})", verdict(passed), flush=True)
    return passed


def report_rate(weir: str, origin: str, name: str, target: str, rows: int) -> None:
    cost = run_once([weir, f"a={origin}", f"b={target}", "-c", f"CREATE TABLE b.orders {COLUMNS}",
                     "-c", f"INSERT INTO b.orders SELECT * FROM a.orders LIMIT {rows}"])
    print(f"{name}: {rows / cost.seconds:,.0f} rows a second in {cost.peak_megabytes:.0f} MB", flush=True)


def main() -> int:
    chosen = options(__doc__, 5_000_000)
    both = [Servers(tempfile.mkdtemp(prefix="weir-bench-")) for _ in range(2)]
    try:
        for servers in both:
            servers.start_postgres()
        origin, target = (servers.environment["WEIR_TEST_POSTGRES"] + "/postgres" for servers in both)
        psql(origin, f"CREATE TABLE orders {COLUMNS}", ROWS.format(rows=chosen.rows), "VACUUM ANALYZE", "CHECKPOINT")
        psql(target, f"CREATE TABLE orders {COLUMNS}")
        passed = compare(chosen.weir, origin, target, chosen.runs)
        path = Path(both[1].folder, "orders.db")
        with closing(sqlite3.connect(path)) as database:
            database.execute("VACUUM")
        report_rate(chosen.weir, origin, "SQLite", f"sqlite:{path}", chosen.rows // 10)
        both[1].start_h2()
        report_rate(chosen.weir, origin, "H2", both[1].environment["WEIR_TEST_H2"] + "/orders", chosen.rows // 10)
        return 0 if passed else 1
    finally:
        for servers in both:
            servers.stop()


if __name__ == "__main__":
    sys.exit(main())
