"""What the tests against Trino share: one cluster for the whole process, and a gateway for each class."""

import atexit
import functools
import os
import secrets
import sys
import unittest
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg

import cluster

sys.path.append(str(Path(__file__).resolve().parents[1] / "wire"))
from gateway import Gateway  # noqa: E402

POSTGRES = os.environ["WEIR_TEST_POSTGRES"]
PATIENT = f"connect_timeout {cluster.PATIENCE_SECONDS}"


@functools.cache
def shared_cluster():
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(cluster.running())


def texts(connection, sql, parameters=None):
    """The rows as the server spells them, after the columns' types."""
    result = connection.execute(sql, parameters).pgresult
    columns = range(result.nfields)
    return [[result.ftype(at) for at in columns],
            *([result.get_value(row, at) for at in columns] for row in range(result.ntuples))]


@unittest.skipUnless(cluster.HOME, "WEIR_TEST_TRINO_HOME names no Trino")
class TrinoTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.trino = shared_cluster()
        cls.gateway = cls.enterClassContext(Gateway())
        cls.administrator = cls.enterClassContext(closing(cls.gateway.connect()))

    @classmethod
    def create_database(cls, options=""):
        """Its name, which is also that of a catalog in Trino, and a connection to it."""
        name = f"mirrored_{secrets.token_hex(4)}"
        server = cls.enterClassContext(psycopg.connect(f"{POSTGRES}/postgres", autocommit=True))
        server.execute(f"CREATE DATABASE {name} {options}")
        cls.addClassCleanup(server.execute, f"DROP DATABASE {name} WITH (FORCE)")
        cls.enterClassContext(cls.trino.postgres_catalog(name, f"{POSTGRES}/{name}"))
        return name, cls.enterClassContext(psycopg.connect(f"{POSTGRES}/{name}", autocommit=True))

    def setUp(self):
        self.notices = []
        self.weir = self.connect()

    def connect(self, **options):
        connection = self.enterContext(closing(self.gateway.connect(**options)))
        connection.add_notice_handler(lambda notice: self.notices.append(notice.message_primary))
        return connection

    def attach(self, name, uri, options=PATIENT):
        self.weir.execute(f"ATTACH '{uri}' AS {name} WITH ({options})")
        self.addCleanup(self.administrator.execute, f"DETACH {name}")

    def explain(self, sql, connection=None):
        return (connection or self.weir).execute(f"EXPLAIN (FORMAT JSON) {sql}").fetchone()[0][0]

    def failure(self, sqlstate, sql, connection=None):
        with self.assertRaises(psycopg.Error) as caught:
            (connection or self.weir).execute(sql)
        self.assertEqual(caught.exception.sqlstate, sqlstate, caught.exception)
        return str(caught.exception)

    def running_queries(self, catalog):
        return [row[0] for row in self.trino.query(f"""SELECT query_id FROM system.runtime.queries
            WHERE source = 'weir' AND strpos(query, '{catalog}') > 0 AND state NOT IN ('FINISHED', 'FAILED')""")]
