"""For the tests that load a library of Weir's into Python itself."""

import os
import re
import subprocess
import sys
from pathlib import Path

RESTARTED = "WEIR_TEST_RESTARTED"


def restart_for(library: Path, python: str | None = None) -> None:
    """Runs this command again, if it must be under another Python or if the library has AddressSanitizer.

    That runtime has to be the first library of its process. Python frees little at exit, so leaks are not looked for.
    """
    if RESTARTED in os.environ:
        return
    needed = subprocess.run(["ldd", library], check=True, capture_output=True, text=True).stdout
    runtime = re.search(r"libasan\S* => (\S+)", needed)
    environment = os.environ | {RESTARTED: "1"}
    if runtime:
        environment |= {"LD_PRELOAD": runtime[1], "ASAN_OPTIONS": "detect_leaks=0", "PYTHONMALLOC": "malloc"}
    elif not python:
        return
    python = python or sys.executable
    os.execve(python, [python, *sys.orig_argv[1:]], environment)
