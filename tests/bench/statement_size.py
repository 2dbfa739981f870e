#!/usr/bin/python3
"""Checks that time and memory grow in step with the size of a statement.

Each shape of tests/limits/shapes.py runs on SQLite at a tenth of its stated size and at all of it. The cost of starting
the command is subtracted. Growth in step is 10, and quadratic growth 100.
"""

import argparse
import sqlite3
import sys
import tempfile
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

from measure import Cost, measure, output_of, verdict

sys.path.append(str(Path(__file__).resolve().parents[1] / "limits"))
from shapes import SHAPES, TABLE  # noqa: E402

ALLOWED_GROWTH = 25
LEAST_SECONDS, LEAST_MEGABYTES = 0.005, 1  # less than these is noise


def cost_of(launcher: Executor, weir: str, folder: Path, sql: str, answer: object, runs: int) -> Cost:
    (folder / "query.sql").write_text(sql.replace("{t}", "s.t"))
    command = [weir, "--format", "csv", f"s={folder}/s.db", "-f", f"{folder}/query.sql"]
    if output_of(command).split()[-1] != str(answer):
        sys.exit(f"wrong answer to {sql[:100]}")
    return launcher.submit(measure, command, runs).result()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("weir", help="an optimized build of the weir command")
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), help="their names (default: all)")
    parser.add_argument("--runs", type=int, default=3, help="each figure is the best of so many (default %(default)s)")
    chosen = parser.parse_args()
    all_passed = True
    # A command's peak memory starts at its parent's, so the parent must not be the process that builds the SQL.
    with tempfile.TemporaryDirectory(prefix="weir-bench-") as scratch, ProcessPoolExecutor(1) as launcher:
        folder = Path(scratch)
        with closing(sqlite3.connect(folder / "s.db")) as database:
            database.executescript(TABLE)
        start = cost_of(launcher, chosen.weir, folder, "SELECT count(*) FROM {t}", 11, chosen.runs)
        print(f"{'':26} {'size':>10} {'CPU s':>6} {'growth':>6} {'MB':>6} {'growth':>6}  (at most {ALLOWED_GROWTH})")
        for name in chosen.shapes:
            shape = SHAPES[name]
            small, large = (cost_of(launcher, chosen.weir, folder, shape.sql(size), shape.answer(size), chosen.runs)
                            for size in (shape.size // 10, shape.size))
            time = (large.cpu_seconds - start.cpu_seconds) / max(small.cpu_seconds - start.cpu_seconds, LEAST_SECONDS)
            memory = (large.peak_megabytes - start.peak_megabytes) / max(
                small.peak_megabytes - start.peak_megabytes, LEAST_MEGABYTES)
            passed = max(time, memory) <= ALLOWED_GROWTH
            all_passed &= passed
            print(f"{name:26} {shape.size:10,} {large.cpu_seconds:6.2f} {time:6.1f} {large.peak_megabytes:6.0f}",
                  f"{memory:6.1f} ", verdict(passed), flush=True)
    return 0 if all_passed else 1


if __name__ == "__main__":
    sys.exit(main())
