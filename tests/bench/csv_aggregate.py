#!/usr/bin/python3
"""Checks that an aggregate over a CSV file of 1 GB is at least as fast as in DuckDB's command line, in under 200 MB.

Both start cold, infer the types themselves and use every core. It runs $DUCKDB, or else `duckdb` from the PATH.
"""

import csv
import math
import os
import random
import sys
import tempfile
from pathlib import Path

from measure import measure, options, output_of, verdict

MAX_MEGABYTES = 200
BLOCK_ROWS = 100_000

QUERIES = {
    "one column": "SELECT count(*), sum(quantity) FROM {table}",
    "few groups": "SELECT region, status, count(*), sum(price * quantity), avg(discount), max(day) FROM {table}"
                  " WHERE day >= '2021-01-01' GROUP BY 1, 2 ORDER BY 1, 2",
    "many groups": "SELECT customer_id, sum(price), count(*) FROM {table} GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT 10",
    "all columns": "SELECT max(id), max(customer_id), min(day), max(shipped_at), min(region), max(status),"
                   " sum(quantity), sum(price), sum(discount), max(remark) FROM {table}",
}


def write_file(path: Path, rows: int) -> None:
    """A tenth of the remarks need quotes, and some of those hold a line end."""
    generator = random.Random(1)
    words = "quick careful final express pending regular special even bold silent".split()
    tails = []
    for _ in range(BLOCK_ROWS):
        day = f"{generator.randint(2020, 2024)}-{generator.randint(1, 12):02}-{generator.randint(1, 28):02}"
        remark = " ".join(generator.choices(words, k=generator.randint(1, 6)))
        if generator.random() < 0.1:
            remark = '"' + remark + generator.choice([", too", ' ""as is""', ",\nsee below"]) + '"'
        tails.append(f"{generator.randint(1, 200_000)},{day},{day} {generator.randint(0, 23):02}:30:00,"
                     f"{generator.choice(['north', 'south', 'east', 'west'])},"
                     f"{generator.choice(['new', 'paid', 'shipped'])},{generator.randint(1, 50)},"
                     f"{generator.randint(100, 99999) / 100:.2f},{generator.randint(0, 10) / 100:.2f},{remark}\n")
    with path.open("w") as file:
        file.write("id,customer_id,day,shipped_at,region,status,quantity,price,discount,remark\n")
        for first in range(0, rows, BLOCK_ROWS):
            file.write("".join(f"{number},{tail}" for number, tail in zip(range(first, rows), tails)))


def agree(ours: str, theirs: str) -> bool:
    """DuckDB reads money as floats."""
    left, right = ([field for row in list(csv.reader(text.splitlines(True)))[1:] for field in row]
                   for text in (ours, theirs))
    return len(left) == len(right) and all(a == b or math.isclose(float(a), float(b)) for a, b in zip(left, right))


def main() -> int:
    arguments = options(__doc__, 11_000_000)
    all_passed = True
    with tempfile.TemporaryDirectory(prefix="weir-bench-") as folder:
        path = Path(folder) / "sales.csv"
        write_file(path, arguments.rows)
        print(f"{path.stat().st_size / 1e6:.0f} MB")
        print(f"{'':12} {'DuckDB s':>8} {'CPU':>5} {'MB':>4} {'Weir s':>8} {'CPU':>5} {'MB':>4}  ratio (at most 1)")
        for name, query in QUERIES.items():
            weir = [arguments.weir, "--format", "csv", str(path), "-c", query.format(table="sales")]
            duckdb = [os.environ.get("DUCKDB", "duckdb"), "-csv", "-c", query.format(table=f"'{path}'")]
            if not agree(output_of(weir), output_of(duckdb)):
                raise RuntimeError(f"the answers to the query on {name} differ")
            theirs, ours = measure(duckdb, arguments.runs), measure(weir, arguments.runs)
            ratio = ours.seconds / theirs.seconds
            passed = ratio <= 1 and ours.peak_megabytes < MAX_MEGABYTES
            all_passed &= passed
            costs = (f"{cost.seconds:8.2f} {cost.cpu_seconds:5.2f} {cost.peak_megabytes:4.0f}"
                     for cost in (theirs, ours))
            print(f"{name:12}", *costs, f"{ratio:6.2f}", verdict(passed), flush=True)
    return 0 if all_passed else 1


if __name__ == "__main__":
    sys.exit(main())
