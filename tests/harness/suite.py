#!/usr/bin/python3
"""Runs every test against a build, for `make check`, or the files named: suite.py BUILD-FOLDER [FILE]..."""

import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import servers

TESTS = Path(__file__).resolve().parents[1]
HANG_SECONDS = 900
# How sqltest, cmocka and unittest each say how many tests passed.
PASSED = re.compile(r"^(\d+) passed|^\[  PASSED  \] (\d+) test|^Ran (\d+) tests? in", re.MULTILINE)
SKIPPED = re.compile(r"^OK \(skipped=(\d+)\)", re.MULTILINE)  # unittest counts these among those that it ran
FAILED = re.compile(r"^FAIL[ :]|^ERROR: test|^\[  ERROR   \] ---", re.MULTILINE)


@dataclass(frozen=True)
class Outcome:
    passed: int
    failed: int
    skipped: int = 0


def commands(build: Path) -> dict[Path, list[str]]:
    """Each test file and the command that runs it. The slow kinds come first."""
    found = {path: [sys.executable, "-B", "-m", "unittest", "discover", "-s", str(path.parent), "-p", path.name]
             for path in sorted(TESTS.glob("*/test_*.py"))}
    found |= {path: [f"{build}/tests/unit/{path.stem}"] for path in sorted(TESTS.glob("unit/*.c"))}
    return found | {path: [f"{build}/sqltest", str(path)] for path in sorted(TESTS.glob("sql/**/*.test"))}


def run(path: Path, command: list[str]) -> Outcome:
    started = time.monotonic()
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                text=True, errors="replace", timeout=HANG_SECONDS)
        ok, output = result.returncode == 0, result.stdout
    except (OSError, subprocess.TimeoutExpired) as error:
        ok, output = False, f"{error}\n"
    passed = sum(int("".join(groups)) for groups in PASSED.findall(output))
    name = path.relative_to(TESTS)
    skipped = sum(map(int, SKIPPED.findall(output)))
    if ok and skipped > 0:
        print(f"SKIP {name} ({skipped} skipped, {max(0, passed - skipped)} passed)", flush=True)
        return Outcome(max(0, passed - skipped), 0, skipped)
    if ok and passed > 0:
        print(f"ok   {name} ({passed} in {time.monotonic() - started:.0f} s)", flush=True)
        return Outcome(passed, 0)
    print(f"FAIL {name}\n{output}", flush=True)
    failed = max(1, len(FAILED.findall(output)))
    return Outcome(max(0, passed - failed) if path.suffix == ".py" else passed, failed)


def main() -> int:
    if len(sys.argv) < 2:
        print(__doc__, file=sys.stderr)
        return 2
    build = Path(sys.argv[1]).resolve()
    os.environ["WEIR_TEST_BUILD"] = str(build)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the servers stop too
    chosen = {Path(name).resolve() for name in sys.argv[2:]}
    tests = {path: command for path, command in commands(build).items() if path in chosen or not chosen}
    with servers.running(), ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(run, tests, tests.values()))
    passed, failed = sum(o.passed for o in outcomes), sum(o.failed for o in outcomes)
    skipped = sum(o.skipped for o in outcomes)
    print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
