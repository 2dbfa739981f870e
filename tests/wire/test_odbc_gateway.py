"""The ODBC driver through a gateway with TLS."""

import os
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pyodbc

from gateway import GatewayTest
from protocol import HOST, PASSWORD

sys.path.append(str(Path(__file__).resolve().parents[1] / "harness"))
import host  # noqa: E402

DRIVER = Path(os.environ["WEIR_TEST_BUILD"]) / ".libs/libweirodbc.so"
host.restart_for(DRIVER)


def make_certificate(stem):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", f"/CN={HOST}", "-keyout", f"{stem}.key", "-out", f"{stem}.pem"],
                   check=True, capture_output=True)
    return f"{stem}.pem", f"{stem}.key"


class DriverTest(GatewayTest):
    @classmethod
    def setUpClass(cls):
        folder = cls.enterClassContext(tempfile.TemporaryDirectory(prefix="weir-tls-"))
        cls.certificate, key = make_certificate(f"{folder}/the gateway")
        cls.other_certificate, _ = make_certificate(f"{folder}/other")
        cls.arguments = ("--tls-cert", cls.certificate, "--tls-key", key)
        super().setUpClass()

    def open(self, certificate=None, password=PASSWORD):
        keys = (f"Driver={DRIVER};Server={HOST};Port={self.gateway.port};PWD={password};SSLMode=verify-full;"
                f"SSLRootCert={certificate or self.certificate}")
        return self.enterContext(closing(pyodbc.connect(keys, autocommit=True)))

    def test_only_the_right_certificate_and_password_connect(self):
        with self.assertRaisesRegex(pyodbc.Error, "08001.*certificate"):
            self.open(self.other_certificate)
        with self.assertRaisesRegex(pyodbc.Error, "28000"):
            self.open(password="wrong")

    def test_nullability_comes_without_a_warning(self):
        cursor = self.open().execute("SELECT total, remark FROM shop.orders WHERE id = ?", 2)
        self.assertEqual(([column[6] for column in cursor.description], cursor.messages), ([False, True], []))
        self.assertEqual(tuple(cursor.fetchone()), (8, None))

    def test_results_are_read_in_turn(self):
        connection = self.open()
        first, second = (connection.execute("SELECT n, nullif('', '') FROM generate_series(1, 5000) n") for _ in "12")
        self.assertEqual([(*a, *b) for a, b in zip(first, second)], [(n, None, n, None) for n in range(1, 5001)])
