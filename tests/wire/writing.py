"""What the tests of writes share: an empty database of each kind, attached as `db`."""

import sqlite3
import tempfile
import uuid
from contextlib import closing
from os import environ
from pathlib import Path

import psycopg

from gateway import POSTGRES, GatewayTest


class SourceTest(GatewayTest):
    """A subclass gives `make_database`, which returns a URI."""

    def setUp(self):
        self.uri = self.make_database(f"writes_{uuid.uuid4().hex}")
        self.db = self.connect()

    def attach(self, options="pool_size 1"):
        self.db.execute(f"ATTACH '{self.uri}' AS db WITH ({options})")
        self.addCleanup(self.db.execute, "DETACH db")
        self.addCleanup(self.db.execute, "ROLLBACK")

    def row(self, sql):
        return self.db.execute(sql).fetchone()

    def tag(self, sql):
        return self.db.execute(sql).statusmessage


class OnPostgres:
    def make_database(self, name):
        server = self.enterContext(psycopg.connect(POSTGRES, autocommit=True))
        server.execute(f"CREATE DATABASE {name}")
        self.addCleanup(server.execute, f"DROP DATABASE {name} WITH (FORCE)")
        return f"{environ['WEIR_TEST_POSTGRES']}/{name}"


class OnSqlite:
    def make_database(self, name):
        path = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="weir-writes-")), f"{name}.db")
        with closing(sqlite3.connect(path)) as database:
            database.execute("VACUUM")
        return f"sqlite:{path}"


class OnH2:
    def make_database(self, name):
        return f"{environ['WEIR_TEST_H2']}/{name}"
