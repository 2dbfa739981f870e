"""The programs in docs/examples compile against the installed library, and print what they should."""

import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from gateway import GatewayTest
from protocol import HOST, PASSWORD

BUILD = Path(os.environ["WEIR_TEST_BUILD"])
EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples"
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


def output(*command, **environment):
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert result.returncode == 0, f"{command}: {result.stdout}{result.stderr}"
    return result.stdout


def build_flags():
    """A library that was built with a sanitizer needs the same of its programs."""
    lines = (BUILD / "Makefile").read_text().splitlines()
    return shlex.split(next(line for line in lines if line.startswith("LDFLAGS =")).partition("=")[2])


class ExamplesTest(GatewayTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="weir-examples-")))
        output("make", "-C", BUILD, f"DESTDIR={cls.folder}", "install-libLTLIBRARIES", "install-includeHEADERS",
               "install-pkgconfigDATA", "install-archiveDATA", MAKEFLAGS="")
        description = next(cls.folder.rglob("weir.pc"))
        cls.flags = output("pkg-config", "--cflags", "--libs", description, PKG_CONFIG_SYSROOT_DIR=str(cls.folder))
        cls.libraries = str(next(cls.folder.rglob("libweir.so")).parent)

    def run_example(self, name, *arguments, compiler=("cc", "-std=c99")):
        program = self.folder / name
        output(*compiler, *STRICT, *build_flags(), "-o", program, EXAMPLES / f"{name}.c", *shlex.split(self.flags))
        return output(program, *arguments, LD_LIBRARY_PATH=self.libraries, PGPASSWORD=PASSWORD)

    def test_in_process(self):
        self.assertEqual(self.run_example("query", self.gateway.folder / "shop.db"), "order 1: 120.50\n")

    def test_linked_statically(self):
        description, program = next(self.folder.rglob("weir.pc")), self.folder / "static"
        needed = output("pkg-config", "--print-requires-private", description).split()
        output("cc", *build_flags(), "-o", program, EXAMPLES / "arrow.c",
               *shlex.split(self.flags.replace("-lweir", "-l:libweir.a")),
               *shlex.split(output("pkg-config", "--libs", *needed)), "-lm", "-pthread")
        self.assertEqual(output(program), "sum of squares: 338350\n")

    def test_remote(self):
        self.assertEqual(self.run_example("remote", f"postgresql://weir@{HOST}:{self.gateway.port}/weir"),
                         "Ada carries 120.50\nBo carries 8.00\n")

    def test_arrow(self):
        self.assertEqual(self.run_example("arrow"), "sum of squares: 338350\n")

    @unittest.skipUnless(shutil.which("c++"), "there is no C++ compiler")
    def test_from_cplusplus(self):
        self.assertEqual(self.run_example("arrow", compiler=("c++", "-x", "c++")), "sum of squares: 338350\n")

    @unittest.skipUnless(shutil.which("ecpg"), "ecpg is not installed")
    def test_embedded_sql(self):
        source, program = self.folder / "embedded.c", self.folder / "embedded"
        output("ecpg", "-o", source, EXAMPLES / "embedded.pgc")
        output("cc", "-o", program, source, *shlex.split(output("pkg-config", "--cflags", "--libs", "libecpg")))
        self.assertEqual(output(program, f"tcp:postgresql://{HOST}:{self.gateway.port}/weir", PGPASSWORD=PASSWORD),
                         "order 1: gift\norder 2: no remark\n")
