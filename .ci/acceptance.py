"""Runs the checks that acceptance.txt lists, from the folder given as the argument.

A failure that exceptions.txt lists counts as skipped. An exception that no longer fails is itself a failure, so that
the list cannot go stale.
"""

import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
COUNTS = re.compile(r"^(\d+) passed, (\d+) failed", re.MULTILINE)


def entries(name: str) -> list[str]:
    lines = (HERE / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def read_exceptions() -> dict[str, str]:
    exceptions = {}
    for line in entries("exceptions.txt"):
        name, _, reason = line.partition(" -- ")
        if not reason.strip():
            sys.exit(f"exceptions.txt gives no reason for {name}")
        exceptions[name.strip()] = reason.strip()
    return exceptions


def run_check(folder: Path, command: str) -> tuple[int, int, list[str]]:
    """The numbers passed and failed, and the lines that name the failures."""
    script, *arguments = shlex.split(command)
    started = time.monotonic()
    result = subprocess.run([sys.executable, "-B", str(folder / script), *arguments], stdout=subprocess.PIPE,
                            text=True, errors="replace")
    print(f"$ {command}  ({time.monotonic() - started:.0f} s)\n{result.stdout}", end="", flush=True)
    counts = COUNTS.findall(result.stdout)
    passed, failed = map(int, counts[-1]) if counts else (0, 1)
    return passed, max(failed, result.returncode != 0), re.findall(r"^FAIL (.*)", result.stdout, re.MULTILINE)


def main() -> int:
    exceptions = read_exceptions()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda command: run_check(Path(sys.argv[1]), command), entries("acceptance.txt")))
    failures = [line for _, _, lines in results for line in lines]
    excused = stale = 0
    for name, reason in exceptions.items():
        count = sum(line.startswith(f"{name}:") for line in failures)
        print(f"known: {name}: {reason}" if count else f"FAIL {name} passes now: remove it from exceptions.txt")
        excused += count
        stale += count == 0
    passed, failed = sum(result[0] for result in results), sum(result[1] for result in results) - excused + stale
    print(f"{passed} passed, {failed} failed, {excused} skipped")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
