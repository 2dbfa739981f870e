"""The databases that hold the generated tables, a gateway onto them, and the reference, which holds them all."""

import os
import secrets
import sqlite3
import subprocess
import tempfile
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

from psycopg import pq
from schema import POSTGRES_TYPES, SOURCES
from servers import HOST, free_port, is_listening, wait_until

FLOATS = (700, 701)


class Answer(NamedTuple):
    types: tuple = ()
    rows: list = []
    sqlstate: str = ""
    message: str = ""

    def agrees_with(self, other):
        return self[:3] == other[:3]


class Server:
    def __init__(self, uri):
        self.connection = pq.PGconn.connect(uri.encode())
        if self.connection.status != pq.ConnStatus.OK:
            raise RuntimeError(self.connection.error_message.decode())

    def close(self):
        self.connection.finish()

    def ask(self, sql, is_ordered=True):
        result = self.connection.exec_(sql.encode())
        if result.status == pq.ExecStatus.FATAL_ERROR:
            sqlstate = result.error_field(pq.DiagnosticField.SQLSTATE) or b"lost"
            return Answer(sqlstate=sqlstate.decode(), message=result.error_message.decode())
        columns = range(result.nfields)
        types = tuple(map(result.ftype, columns))
        rows = [tuple(cell(result.get_value(row, at), types[at]) for at in columns) for row in range(result.ntuples)]
        return Answer(types, rows if is_ordered else sorted(rows))

    def execute(self, sql):
        answer = self.ask(sql)
        if answer.sqlstate:
            raise RuntimeError(f"{sql}: {answer.message}")


def cell(value, type_oid):
    """0 and -0 are equal, so which of them a group shows is open."""
    return "NULL" if value is None else "'0'" if type_oid in FLOATS and value == b"-0" else f"'{value.decode()}'"


class World:
    def __init__(self, reference, sources, gateways):
        self.reference, self.sources, self.gateways = reference, sources, gateways

    def load(self, tables):
        for table in tables:
            self.reference.execute("; ".join(table.statements(True)) + f"; ANALYZE {table.source}.{table.name}")
            for statement in table.statements(False):
                self.sources[table.source].execute(statement)
        self.gateways["on"].execute("REFRESH")

    def difference(self, sql, is_ordered):
        """What Weir got wrong, as a text; empty if nothing. None if PostgreSQL has no answer to compare with."""
        expected = self.reference.ask(sql, is_ordered)
        if expected.sqlstate:
            return None
        for pushdown, gateway in self.gateways.items():
            answer = gateway.ask(sql, is_ordered)
            if answer.sqlstate == "lost":
                raise RuntimeError(f"the gateway died on: {sql}")
            if not answer.agrees_with(expected):
                return f"PostgreSQL: {expected}\npushdown {pushdown}: {answer}"
        return ""


def start_gateway(stack, weir, uris):
    port, password = free_port(), secrets.token_hex()
    process = stack.enter_context(subprocess.Popen(
        [weir, "serve", "--listen", f"{HOST}:{port}", *(f"{name}={uri}" for name, uri in uris.items())],
        env=os.environ | {"WEIR_PASSWORD": password}, stdout=subprocess.DEVNULL))
    stack.callback(process.terminate)
    wait_until(lambda: process.poll() is not None or is_listening(port))
    return f"postgresql://weir:{password}@{HOST}:{port}/weir"


@contextmanager
def open_world(weir):
    postgres, h2 = os.environ["WEIR_TEST_POSTGRES"], os.environ["WEIR_TEST_H2"]
    name = f"generated_{secrets.token_hex(4)}"
    with ExitStack() as stack:
        def connect(uri):
            return stack.enter_context(closing(Server(uri)))

        administrator = connect(f"{postgres}/postgres")
        for database, locale in ((f"{name}_reference", ""), (name, "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'")):
            administrator.execute(f"CREATE DATABASE {database} TEMPLATE template0 {locale}")
            administrator.execute(f"ALTER DATABASE {database} SET client_min_messages = error")
            stack.callback(administrator.execute, f"DROP DATABASE {database} WITH (FORCE)")
        reference = connect(f"{postgres}/{name}_reference")
        reference.execute("".join(f"CREATE SCHEMA {source};" for source in SOURCES) + "SET statement_timeout = '2s'")
        path = stack.enter_context(tempfile.TemporaryDirectory()) + "/lite.db"
        uris = {"pg": f"{postgres}/{name}", "lite": path, "h2": f"{h2}/{name}"}
        sources = {"pg": connect(uris["pg"]), "h2": connect(uris["h2"].replace("h2:", "postgresql:", 1)),
                   "lite": stack.enter_context(closing(sqlite3.connect(path, isolation_level=None)))}
        sources["pg"].execute(POSTGRES_TYPES)
        sources["lite"].execute("PRAGMA synchronous = off")
        sources["lite"].execute("PRAGMA user_version = 1")  # makes the file a database
        gateway = start_gateway(stack, weir, uris)
        gateways = {pushdown: connect(gateway) for pushdown in ("off", "on")}
        for pushdown, connection in gateways.items():
            connection.execute(f"SET weir.pushdown = {pushdown}; SET statement_timeout = '60s'")
        yield World(reference, sources, gateways)
