"""What the tests of extensions share. They borrow the helpers of the command's and the server's tests."""

import sys
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
sys.path += [str(TOP / "tests/cli"), str(TOP / "tests/wire")]

from gateway import Gateway  # noqa: E402
from support import BUILD, CommandTest  # noqa: E402

__all__ = ["BUILD", "TOP", "CommandTest", "Gateway"]
