#!/usr/bin/python3
"""Runs the libFuzzer targets of a build. A target's corpus and finds are kept in BUILD/fuzz/TARGET."""

import argparse
import os
import re
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import seeds

TARGETS = sorted(path.stem for path in Path(__file__).parent.glob("*.c"))
# A statement may ask for a gigabyte, and must then cope with not getting it.
SANITIZER = {"ASAN_OPTIONS": "allocator_may_return_null=1:max_allocation_size_mb=64:quarantine_size_mb=32",
             "UBSAN_OPTIONS": "print_stacktrace=1"}


def prepare(folder, target):
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(getattr(seeds, target)()):
        (folder / f"corpus/seed-{number}").write_bytes(seed)
    if not (folder / "shop.db").exists():
        fixture = (seeds.TOP / "tests/fixtures/shop.test").read_text(encoding="utf-8")
        with closing(sqlite3.connect(folder / "shop.db")) as shop:
            for statements in re.findall(r"^native .*\n((?:.+\n)+)", fixture, re.MULTILINE):
                shop.executescript(statements)


def fuzz(target, options):
    folder = options.build.resolve() / "fuzz" / target
    prepare(folder, target)
    length = [f"-max_total_time={options.seconds}"] if options.seconds else ["-seed=1", "-runs=3000"]
    result = subprocess.run([options.build.resolve() / "tests/fuzz" / target, *length, "-max_len=2048", "-timeout=60",
                             "corpus"], cwd=folder, env=os.environ | SANITIZER, stderr=subprocess.PIPE, text=True,
                            errors="replace")
    lines = [line for line in result.stderr.splitlines() if not line.startswith(("#", "\tNEW_FUNC"))]
    print(f"ok   {target}: {lines[-1]}" if result.returncode == 0 else f"FAIL {target}, in {folder}\n" +
          "\n".join(lines[-80:]), flush=True)
    return result.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("targets", nargs="*", default=TARGETS, metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, help="for each target; without it, a brief run from a fixed seed")
    options = parser.parse_args()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda target: fuzz(target, options), options.targets))
    print(f"{sum(outcomes)} passed, {outcomes.count(False)} failed")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
