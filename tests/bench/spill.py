#!/usr/bin/python3
"""Checks that operations on far more than weir.memory_limit give the right answer, in a process that stays small.

Each reads 2 GB by default, mostly in rows of 200 bytes, under a limit of 128 MB. The process must stay under 256 MB.
TMPDIR needs room for three times the input.
"""

import hashlib
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator

from measure import options, verdict

LIMIT = "128MB"
MAX_MEGABYTES = 256
STEP = 7368787  # a prime, so the keys are a shuffle of 0 to rows - 1


def table(rows: int, name: str) -> str:
    key = f"lpad((i::bigint * {STEP} % {rows})::text, 10, '0')"
    return f"(SELECT i, {key} || repeat('x', 190) AS t FROM generate_series(1, {rows}) AS i OFFSET 0) AS {name}"


def keys_in_order(rows: int) -> Iterator[str]:
    yield "left\n"
    for start in range(0, rows, 10000):
        yield "".join(f"{key:010}\n" for key in range(start, min(start + 10000, rows)))


def cases(rows: int) -> dict[str, tuple[list[str], Iterable[str]]]:
    """The statements, and their output."""
    a, b = table(rows, "a"), table(rows, "b")
    every_row = [f"count,sum\n{rows},{rows * (rows + 1) // 2}\n"]
    return {
        "sort": ([f"SELECT left(t, 10) FROM (SELECT t FROM {a} ORDER BY t) AS sorted"], keys_in_order(rows)),
        "join": ([f"SELECT count(*), sum(b.i) FROM {a} JOIN {b} ON a.t = b.t WHERE a.i <= b.i"], every_row),
        "aggregate": ([f"SELECT count(*), sum(i) FROM (SELECT t, max(i) AS i FROM {a} GROUP BY t) AS g"], every_row),
        "skewed join": ([f"SELECT count(*), sum(a.i) FROM {a} FULL JOIN generate_series(1, {rows}) AS b"
                         " ON a.i * 0 = b - 1 AND a.t <> b::text WHERE a.i > 0 OR b = 0"], every_row),
        "wide rows": ([f"SELECT count(*), sum(length(t)) FROM (SELECT repeat(chr(97 + i % 26), 1000000) AS t"
                       f" FROM generate_series(1, {rows // 5000}) AS i ORDER BY 1 OFFSET 1) AS sorted"],
                      [f"count,sum\n{rows // 5000 - 1},{(rows // 5000 - 1) * 1000000}\n"]),
        "window": ([f"SELECT count(*), sum(i) FROM (SELECT i, t, row_number() OVER (ORDER BY t) AS n FROM {a}) AS w"
                    " WHERE left(t, 10)::bigint = n - 1"], every_row),
        "temporary table": ([f"CREATE TEMP TABLE kept AS SELECT * FROM {a}",
                             "SELECT count(*), sum(i) FROM kept WHERE t LIKE '%x'"],
                            [f"SELECT {rows}\n", *every_row]),
    }


def run(weir: str, name: str, statements: list[str], expected: Iterable[str]) -> bool:
    commands = [part for statement in (f"SET weir.memory_limit = '{LIMIT}'", *statements) for part in ("-c", statement)]
    start = time.monotonic()
    process = subprocess.Popen([weir, "--format", "csv", *commands], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    answer, wanted = hashlib.md5(), hashlib.md5(b"SET\n")
    while process.stdout is not None and (chunk := process.stdout.read(1 << 20)):
        answer.update(chunk)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    seconds, megabytes = time.monotonic() - start, usage.ru_maxrss / 1024
    for text in expected:
        wanted.update(text.encode())
    is_right = process.returncode == 0 and answer.digest() == wanted.digest()
    passed = is_right and megabytes < MAX_MEGABYTES
    print(f"{name:16} {seconds:7.1f} {usage.ru_utime + usage.ru_stime:6.1f} {megabytes:6.0f}",
          "right" if is_right else "WRONG", verdict(passed), flush=True)
    return passed


def main() -> int:
    chosen = options(__doc__, 10_000_000)
    print(f"{'':16} seconds    CPU     MB answer")
    results = [run(chosen.weir, name, *case) for name, case in cases(chosen.rows).items()]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
