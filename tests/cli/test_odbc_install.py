"""`weir odbc-install` for one user, and its failures. tests/odbc has the system's files."""

import os
from unittest import mock

from support import CommandTest


class InstallTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, HOME=str(self.folder)))
        os.environ.pop("ODBCINI", None)
        self.driver = self.folder.resolve() / "driver.so"
        self.driver.touch()

    def test_a_users_files_are_private(self):
        self.output("odbc-install", "--driver", "driver.so", "--dsn", "shop", "PWD=secret")
        self.assertEqual((self.folder / ".odbcinst.ini").read_text(), f"[Weir]\nDriver={self.driver}\n")
        self.assertEqual((self.folder / ".odbc.ini").read_text(), f"[shop]\nDriver={self.driver}\nPWD=secret\n")
        self.assertEqual((self.folder / ".odbc.ini").stat().st_mode & 0o777, 0o600)

    def test_wrong_calls(self):
        for arguments in [["--nope"], ["A=b"], ["--dsn", "shop"], ["--dsn", "[shop]", "A=b"]]:
            status, _, errors = self.run_weir("odbc-install", *arguments)
            self.assertEqual(status, 2)
            self.assertIn('Try "weir odbc-install --help".', errors)

    def test_failures(self):
        self.assertIn("could not find the driver", self.failure("58030", "odbc-install", "--driver", "absent.so"))
        os.environ["HOME"] = str(self.folder / "absent")
        self.assertIn("could not write", self.failure("58030", "odbc-install", "--driver", "driver.so"))
        del os.environ["HOME"]
        self.assertIn("HOME is not set", self.failure("58030", "odbc-install", "--driver", "driver.so"))
