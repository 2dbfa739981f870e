"""Servers that belong to one test, which may stop and restart them. Importing this finds the other helpers."""

import os
import signal
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("harness", "wire")]

from servers import HOST, Servers, free_port  # noqa: E402


def odbc_postgres_uri(port, database="postgres", user="postgres"):
    return f"odbc:Driver={{PostgreSQL Unicode}};Server={HOST};Port={port};Database={database};UID={user}"


class OwnServer:
    def __init__(self, *options):
        self.options, self.port = options, free_port()

    def __enter__(self):
        self.servers = Servers(tempfile.mkdtemp(prefix="weir-faults-"))
        warnings.filterwarnings("ignore", "subprocess .* is still running")  # as it should be
        try:
            self.start()
        except BaseException:
            self.servers.stop()
            raise
        return self

    def __exit__(self, *exception):
        self.servers.stop()

    def halt(self, number):
        pid = self.servers.pids.pop()
        os.kill(pid, number)
        with suppress(ChildProcessError):  # subprocess may collect it first
            os.waitpid(pid, 0)


class OwnPostgres(OwnServer):
    def start(self):
        self.servers.start_postgres(*self.options, port=self.port)

    def stop(self, crash=False):
        self.halt(signal.SIGQUIT if crash else signal.SIGINT)

    def uri(self, port=None, user="postgres"):
        return f"postgresql://{user}@{HOST}:{port or self.port}/postgres"


class OwnH2(OwnServer):
    def start(self):
        self.servers.start_h2(self.port)

    def stop(self, crash=False):
        """Never a crash, in which H2 itself loses its latest commits."""
        self.halt(signal.SIGTERM)

    def uri(self, port=None):
        return f"h2://sa:sa@{HOST}:{port or self.port}/faults"
