"""What the benchmarks share: their options, and the cost of running one command."""

import argparse
import os
import subprocess
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def options(description: str | None, rows: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("weir", help="an optimized build of the weir command")
    parser.add_argument("--rows", type=int, default=rows, help="rows of the largest input (default %(default)s)")
    parser.add_argument("--runs", type=int, default=3, help="each figure is the best of so many (default %(default)s)")
    return parser.parse_args()


def run_once(command: list[str]) -> Cost:
    start = time.monotonic()
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(command: list[str], runs: int) -> Cost:
    """The best times and the worst memory. The command's output is discarded."""
    costs = [run_once(command) for _ in range(runs)]
    return Cost(min(cost.seconds for cost in costs), min(cost.cpu_seconds for cost in costs),
                max(cost.peak_megabytes for cost in costs))


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True).stdout


def verdict(passed: bool) -> str:
    return "ok" if passed else "MISSED"
