#!/usr/bin/python3
"""Checks that Weir's own work costs little next to shipping the rows.

With pushdown off, a filter, a join and an aggregate over a PostgreSQL table must each take at most 1.2 times as long as
COPY ... TO STDOUT of the same columns, and streaming the table out must need under 50 MB. It starts its own server.
"""

import sys
import tempfile
from pathlib import Path

from measure import measure, options, output_of, verdict

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "harness"))
from servers import Servers  # noqa: E402

MAX_RATIO = 1.2
MAX_MEGABYTES = 50

TABLES = """
    CREATE TABLE customers AS SELECT i AS id, 'country ' || i % 25 AS country FROM generate_series(1, 100000) AS i;
    CREATE TABLE orders AS
    SELECT i AS id, (i * 7919 % 100000 + 1)::int AS customer_id, (i * 31 % 100000 / 100.0)::numeric(12, 2) AS total,
           date '2020-01-01' + (i % 1500)::int AS day, (ARRAY['new', 'paid', 'shipped'])[i % 3 + 1] AS status
    FROM generate_series(1, {rows}::bigint) AS i
"""

# Each query, with the columns of `orders` that it reads.
QUERIES = {
    "filter": ("total, day, status",
               "SELECT count(*) FROM orders WHERE total * 1.2 > 600 AND day >= '2021-01-01' AND status <> 'new'"),
    "join": ("customer_id, total",
             "SELECT count(c.country), max(o.total) FROM orders o JOIN customers c ON c.id = o.customer_id"),
    "aggregate": ("total, day, status",
                  "SELECT day, status, count(*), sum(total), avg(total) FROM orders GROUP BY 1, 2 ORDER BY 1, 2"),
    "all three": ("customer_id, total, day, status",
                  "SELECT c.country, o.status, sum(o.total) FROM orders o JOIN customers c ON c.id = o.customer_id"
                  " WHERE o.day >= '2021-01-01' GROUP BY 1, 2 ORDER BY 1, 2"),
}


def compare(psql: list[str], weir: list[str], runs: int) -> bool:
    all_passed = True
    print(f"{'seconds':10} {'COPY':>6} {'Weir':>6} {'CPU':>6}  ratio (at most {MAX_RATIO})")
    for name, (columns, query) in QUERIES.items():
        if output_of([*weir, query]).removeprefix("SET\n") != output_of([*psql, query]):
            raise RuntimeError(f"Weir's answer to the {name} query is not PostgreSQL's")
        copy = measure([*psql, f"COPY orders ({columns}) TO STDOUT"], runs)
        local = measure([*weir, query], runs)
        ratio = local.seconds / copy.seconds
        all_passed &= ratio <= MAX_RATIO
        print(f"{name:10} {copy.seconds:6.2f} {local.seconds:6.2f} {local.cpu_seconds:6.2f} {ratio:6.2f}",
              verdict(ratio <= MAX_RATIO), flush=True)
    stream = measure([*weir, "SELECT * FROM orders"], 1)
    is_small = stream.peak_megabytes < MAX_MEGABYTES
    print(f"streaming: {stream.seconds:.2f} seconds in {stream.peak_megabytes:.0f} MB (under {MAX_MEGABYTES})",
          verdict(is_small))
    return all_passed and is_small


def main() -> int:
    chosen = options(__doc__, 5_000_000)
    servers = Servers(tempfile.mkdtemp(prefix="weir-bench-"))
    try:
        servers.start_postgres()
        uri = servers.environment["WEIR_TEST_POSTGRES"] + "/postgres"
        psql = ["psql", "-X", "-q", "--csv", uri, "-c"]
        output_of([*psql, TABLES.format(rows=chosen.rows), "-c", "VACUUM ANALYZE", "-c", "CHECKPOINT"])
        weir = [chosen.weir, "--format", "csv", f"pg={uri}", "-c", "SET weir.pushdown = off", "-c"]
        return 0 if compare(psql, weir, chosen.runs) else 1
    finally:
        servers.stop()


if __name__ == "__main__":
    sys.exit(main())
