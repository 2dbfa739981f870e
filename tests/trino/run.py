#!/usr/bin/python3
"""Runs this folder's tests in one process, so that they share one cluster: run.py BUILD-FOLDER"""

import os
import signal
import sys
import unittest
from pathlib import Path

import cluster
import servers


def main() -> int:
    if len(sys.argv) != 2 or cluster.HOME is None:
        print(f"{__doc__}\nWEIR_TEST_TRINO_HOME must be set.", file=sys.stderr)
        return 2
    os.environ["WEIR_TEST_BUILD"] = str(Path(sys.argv[1]).resolve())
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers stop too
    with servers.running():
        tests = unittest.defaultTestLoader.discover(str(Path(__file__).parent))
        result = unittest.TextTestRunner(sys.stdout, descriptions=False, verbosity=2).run(tests)
    failed, skipped = len(result.failures) + len(result.errors), len(result.skipped)
    print(f"{max(result.testsRun - failed - skipped, 0)} passed, {failed} failed, {skipped} skipped")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
