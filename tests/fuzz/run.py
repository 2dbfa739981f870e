#!/usr/bin/python3
"""Runs the libFuzzer targets of a build. A target's corpus and finds are kept in BUILD/fuzz/TARGET."""

import argparse
import os
import re
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import seeds

TARGETS = sorted(path.stem for path in Path(__file__).parent.glob("*.c"))
FINDS = ("crash", "leak", "timeout", "oom")  # how libFuzzer's names for them begin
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


def run(program, folder, *flags):
    """Temporary files stay in the target's folder too."""
    return subprocess.run([program, *flags, "-max_len=2048", "-timeout=60", "corpus"], cwd=folder, text=True,
                          env=os.environ | SANITIZER | {"TMPDIR": str(folder)}, stderr=subprocess.PIPE,
                          errors="replace")


def run_briefly(program, folder):
    """Whether it passed, and what to show."""
    result = run(program, folder, "-seed=1", "-runs=3000")
    lines = [line for line in result.stderr.splitlines() if not line.startswith(("#", "\tNEW_FUNC"))]
    return result.returncode == 0, "\n".join(lines[-80 if result.returncode else -1:])


def run_long(program, folder, seconds):
    """Carries on past a find. To see one's report, give its file to the program, in the target's folder."""
    start = time.time()
    result = run(program, folder, f"-max_total_time={seconds}", "-fork=1", "-ignore_crashes=1")
    finds = sorted(path.name for kind in FINDS for path in folder.glob(f"{kind}-*") if path.stat().st_mtime >= start)
    progress = re.findall(r"^#(\d+): cov: (\d+) .* time: (\d+)s", result.stderr, re.MULTILINE)
    if not progress:
        return False, result.stderr
    runs, edges, taken = progress[-1]
    summary = f"{runs} runs in {taken} s, {edges} edges, {len(finds)} finds"
    return result.returncode == 0 and not finds, "\n".join([summary, *finds])


def fuzz(target, options):
    program, folder = options.build.resolve() / "tests/fuzz" / target, options.build.resolve() / "fuzz" / target
    prepare(folder, target)
    passed, report = run_long(program, folder, options.seconds) if options.seconds else run_briefly(program, folder)
    print(f"ok   {target}: {report}" if passed else f"FAIL {target}, in {folder}\n{report}", flush=True)
    return passed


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
