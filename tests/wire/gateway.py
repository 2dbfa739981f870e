"""A gateway for the tests to talk to, and their common base. `make check` sets the environment that they need."""

import os
import re
import sqlite3
import subprocess
import tempfile
import time
import unittest
from contextlib import closing
from pathlib import Path

import psycopg

from protocol import HOST, PASSWORD, PATIENCE_SECONDS, Client

WEIR = str(Path(os.environ.get("WEIR_TEST_BUILD", "_build")) / "weir")
POSTGRES = f"{os.environ.get('WEIR_TEST_POSTGRES')}/postgres"


def wait_for(condition):
    """The first true value that the condition gives."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never came true")
        time.sleep(0.02)
    return value


class Gateway:
    """`weir serve` on a free port, over the SQLite database `shop`."""

    def __init__(self, *arguments, password=PASSWORD, weir=WEIR, launcher=()):
        self.arguments, self.password, self.command = arguments, password, [*launcher, weir]

    def __enter__(self):
        self.scratch = tempfile.TemporaryDirectory(prefix="weir-wire-")
        self.folder = Path(self.scratch.name)
        with closing(sqlite3.connect(self.folder / "shop.db")) as shop:
            shop.executescript("""
                CREATE TABLE orders (id integer PRIMARY KEY, total numeric(10,2) NOT NULL, remark text);
                INSERT INTO orders VALUES (1, 120.5, 'gift'), (2, 8, NULL);""")
        with open(self.folder / "log", "wb") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", "--listen", f"{HOST}:0", "shop.db", *self.arguments], cwd=self.folder,
                env={**os.environ, "WEIR_PASSWORD": self.password}, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.port = int(self.wait_for_log(r"listening on [\d.]+:(\d+)")[1])
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        try:
            status = self.process.wait(PATIENCE_SECONDS)
            assert status == 0, f"the gateway ended with status {status}:\n{self.log()}"
        finally:
            self.process.kill()
            self.scratch.cleanup()

    def log(self):
        return (self.folder / "log").read_text()

    def kilobytes(self):
        """Of resident memory."""
        return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1])

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def wait_for_log(self, pattern):
        def search():
            has_ended = self.process.poll() is not None
            found = re.search(pattern, self.log())
            assert found or not has_ended, self.log()
            return found
        return wait_for(search)

    def connect(self, **options):
        defaults = dict(host=HOST, port=self.port, user="weir", password=PASSWORD, dbname="weir", autocommit=True)
        return psycopg.connect(**defaults | options)


class GatewayTest(unittest.TestCase):
    """The tests of a class share one gateway, which must end in good order."""

    arguments = ()

    @classmethod
    def setUpClass(cls):
        cls.gateway = cls.enterClassContext(Gateway(*cls.arguments))

    def socket(self, gateway=None):
        return self.enterContext(closing(Client((gateway or self.gateway).port)))

    def client(self, gateway=None, **parameters):
        client = self.socket(gateway)
        self.assertEqual(client.log_in(**parameters).status, "I")
        return client

    def connect(self, **options):
        return self.enterContext(closing(self.gateway.connect(**options)))

    def assert_replies(self, replies, kinds, sqlstate=None, status="I"):
        self.assertEqual((replies.kinds, replies.error.get("C"), replies.status), (kinds, sqlstate, status),
                         replies.error)

    def assert_fatal(self, replies, sqlstate, text=""):
        """The connection ended in this error."""
        self.assertEqual((replies.error.get("S"), replies.error.get("C"), replies.status), ("FATAL", sqlstate, None))
        self.assertIn(text, replies.error["M"])
