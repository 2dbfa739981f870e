#!/usr/bin/python3
"""Checks that sorts, windows and recursive queries grow no faster than n log n.

Each query runs on a tenth of the rows and on all of them, and needs no server. It passes if its CPU time grows by at
most 1.5 times what n log n predicts, which allows for an input that no longer fits the cache. A quadratic one would
take 100 times as long.
"""

import math
import sys

from measure import measure, options, verdict

CACHE_ALLOWANCE = 1.5
ROWS = "(SELECT i, i * 2654435761 % 1000000007 AS k FROM generate_series(1, {rows}::bigint) AS i) AS t"


def sort(keys: str) -> str:
    return f"SELECT i FROM {ROWS} ORDER BY {keys} OFFSET {{rows}} - 1"


def window(call: str) -> str:
    return f"SELECT max(w) FROM (SELECT {call} AS w FROM {ROWS}) AS windowed"


def recursion(step: str) -> str:
    return f"WITH RECURSIVE r(n) AS (SELECT 1 {step}) SELECT count(*) FROM r"


QUERIES = {
    "sort by an integer": sort("k"),
    "sort by text": sort("'customer-' || k"),
    "sort by two keys": sort("k % 100 DESC, k * 0.01"),
    "rank in partitions": window("rank() OVER (PARTITION BY i % 1000 ORDER BY k)"),
    "running sum": window("sum(k) OVER (ORDER BY k)"),
    "min over a tenth of the rows": window("min(i) OVER (ORDER BY k ROWS {rows} / 10 PRECEDING)"),
    "RANGE with an exclusion": window("sum(i) OVER (ORDER BY k RANGE 100000000 PRECEDING EXCLUDE GROUP)"),
    "recursion, a row a round": recursion("UNION ALL SELECT n + 1 FROM r WHERE n < {rows}"),
    "recursion with UNION": recursion("UNION SELECT n % {rows} + 1 FROM r"),
    "recursion with a join": recursion("UNION ALL SELECT i FROM r JOIN generate_series(2, {rows}) AS i ON i / 2 = n"),
}


def main() -> int:
    chosen = options(__doc__, 10_000_000)
    sizes = [chosen.rows // 10, chosen.rows]
    allowed = CACHE_ALLOWANCE * 10 * math.log(sizes[1]) / math.log(sizes[0])
    print(f"{'CPU seconds for':30} {sizes[0]:>10,} {sizes[1]:>10,}  growth (at most {allowed:.1f})")
    all_passed = True
    for name, query in QUERIES.items():
        small, large = (measure([chosen.weir, "-c", query.format(rows=rows)], chosen.runs) for rows in sizes)
        growth = large.cpu_seconds / small.cpu_seconds
        all_passed &= growth <= allowed
        print(f"{name:30} {small.cpu_seconds:10.2f} {large.cpu_seconds:10.2f} {growth:7.1f}",
              verdict(growth <= allowed), flush=True)
    return 0 if all_passed else 1


if __name__ == "__main__":
    sys.exit(main())
