"""The libraries show nothing but the calls of weir.h."""

import re
import subprocess
import unittest
from pathlib import Path

from support import BUILD

HEADER = Path(__file__).resolve().parents[2] / "src/include/weir.h"


def symbols(*arguments):
    listing = subprocess.run(["nm", "--defined-only", "--extern-only", *arguments], check=True, capture_output=True,
                             text=True).stdout
    return set(re.findall(r"^\w+ \w (\S+)$", listing, re.MULTILINE))


class LibrariesTest(unittest.TestCase):
    declared = set(re.findall(r"^\w[\w ]* \*?(weir_\w+)\(", HEADER.read_text(), re.MULTILINE))

    def test_shared_library(self):
        self.assertEqual(symbols("--dynamic", BUILD / ".libs/libweir.so.0"), self.declared)

    def test_shared_library_names_what_it_needs(self):
        listing = subprocess.run(["readelf", "--dynamic", BUILD / ".libs/libweir.so.0"], check=True,
                                 capture_output=True, text=True).stdout
        self.assertRegex(listing, r"NEEDED.*libpq")
        self.assertRegex(listing, r"SONAME.*libweir\.so\.0")

    def test_static_library(self):
        self.assertEqual(symbols(BUILD / "libweir.a"), self.declared)
