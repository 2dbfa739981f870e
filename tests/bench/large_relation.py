#!/usr/bin/python3
"""Checks that a gateway takes a client-side relation of 1 GB in little memory, and takes it only once.

The relation is registered as an Arrow stream in remote mode, joined with a SQLite table, and registered again. The
gateway must stay under 200 MB, and the second registration must send next to nothing. WEIR is an installed command,
so that libweir is in ../lib.
"""

import ctypes
import os
import re
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

from measure import options, verdict

MAX_MEGABYTES = 200
MAX_REPEAT_BYTES = 4096
HOST, PASSWORD, CUSTOMERS = "127.0.0.1", "benchmark", 100_000
OK, ROW = 0, 100

ROWS = "SELECT n AS id, n % {customers} AS customer, lpad(n::text, 200, 'x') AS note FROM generate_series(1, {rows}) n"
JOIN = """SELECT sum(bytes) FROM (SELECT region, sum(length(note)) AS bytes
          FROM big JOIN shop.customers c ON c.id = customer GROUP BY region) regions"""


class Meter:
    """Relays one connection, and counts the bytes that go to the gateway."""

    def __init__(self, port: int):
        self.sent, self.listener = 0, socket.create_server((HOST, 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.relay, args=(port,), daemon=True).start()

    def relay(self, port: int) -> None:
        client, gateway = self.listener.accept()[0], socket.create_connection((HOST, port))

        def answer() -> None:
            while data := gateway.recv(1 << 20):
                client.sendall(data)

        threading.Thread(target=answer, daemon=True).start()
        while data := client.recv(1 << 20):
            self.sent += len(data)
            gateway.sendall(data)


class Connection:
    def __init__(self, library: Path, target: bytes | None):
        self.weir, self.handle = ctypes.CDLL(str(library)), ctypes.c_void_p()
        self.weir.weir_errmsg.restype = self.weir.weir_column_text.restype = ctypes.c_char_p
        self.check(self.weir.weir_open(target, ctypes.byref(self.handle)))

    def check(self, status: int, expected: int = OK) -> None:
        if status != expected:
            raise RuntimeError(self.weir.weir_errmsg(self.handle).decode())

    def register(self, name: bytes, maker: "Connection", sql: str) -> None:
        stream = (ctypes.c_void_p * 5)()
        maker.check(self.weir.weir_query_arrow(maker.handle, sql.encode(), stream))
        self.check(self.weir.weir_register_arrow(self.handle, name, stream))

    def number(self, sql: str) -> int:
        statement = ctypes.c_void_p()
        self.check(self.weir.weir_prepare(self.handle, sql.encode(), ctypes.byref(statement)))
        self.check(self.weir.weir_step(statement), ROW)
        answer = int(self.weir.weir_column_text(statement, 0))
        self.weir.weir_finalize(statement)
        return answer


def peak_megabytes(process: int) -> float:
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1024


def compare(library: Path, gateway: subprocess.Popen, rows: int) -> bool:
    ports = (re.search(r"listening on [\d.]+:(\d+)", line) for line in gateway.stdout)
    meter = Meter(int(next(filter(None, ports))[1]))
    remote = Connection(library, f"postgresql://weir:{PASSWORD}@{HOST}:{meter.port}/weir".encode())
    maker = Connection(library, None)
    for name in b"big", b"again":
        start, before = time.monotonic(), meter.sent
        remote.register(name, maker, ROWS.format(customers=CUSTOMERS, rows=rows))
        sent = meter.sent - before
        print(f"registering {name.decode()}: {time.monotonic() - start:.1f} s, {sent:,} bytes sent", flush=True)
    start = time.monotonic()
    if remote.number(JOIN) != 200 * rows:
        raise RuntimeError("the join lost rows")
    megabytes = peak_megabytes(gateway.pid)
    passed = megabytes < MAX_MEGABYTES and sent <= MAX_REPEAT_BYTES
    print(f"join: {time.monotonic() - start:.1f} s\npeak memory: client {peak_megabytes(os.getpid()):.0f} MB,",
          f"gateway {megabytes:.0f} MB (under {MAX_MEGABYTES})", verdict(passed))
    return passed


def main() -> int:
    chosen = options(__doc__, rows=5_000_000)
    with tempfile.TemporaryDirectory(prefix="weir-relation-") as folder:
        with closing(sqlite3.connect(f"{folder}/shop.db")) as shop, shop:
            shop.execute("CREATE TABLE customers (id integer PRIMARY KEY, region integer)")
            shop.executemany("INSERT INTO customers VALUES (?, ?)", ((n, n % 50) for n in range(CUSTOMERS)))
        with subprocess.Popen([chosen.weir, "serve", "--listen", f"{HOST}:0", f"{folder}/shop.db"], text=True,
                              env=os.environ | {"WEIR_PASSWORD": PASSWORD}, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT) as gateway:
            try:
                return not compare(Path(chosen.weir).resolve().parents[1] / "lib/libweir.so.0", gateway, chosen.rows)
            finally:
                gateway.terminate()


if __name__ == "__main__":
    sys.exit(main())
