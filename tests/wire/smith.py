#!/usr/bin/python3
"""Runs sqlsmith's statements against a `weir serve` of its own, and reports crashes, hangs and internal errors.

The sources are small: SQLite, a CSV folder and, if WEIR_TEST_POSTGRES is set, a new database there. sqlsmith reads
their tables and the functions through the gateway. Each statement is rolled back. A seed repeats its statements.
"""

import argparse
import os
import re
import select
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg

from gateway import POSTGRES, Gateway
from protocol import HOST, PASSWORD

TABLES = """
    CREATE TABLE people (id integer PRIMARY KEY, name text NOT NULL, nick varchar(10), born date, height float8,
                         is_known boolean, age smallint);
    INSERT INTO people VALUES (1, 'Ada', 'a', '1815-12-10', 1.65, true, 36), (2, 'Bo', NULL, NULL, NULL, NULL, NULL),
                              (3, 'Émile', '', '2000-02-29', 0, false, -1);
    CREATE TABLE events (id bigint, person integer, seen timestamptz, took interval, cost numeric, detail jsonb,
                         tags text[], raw bytea, token uuid);
    INSERT INTO events VALUES (1, 1, '2024-01-01 12:00+00', '1 day', 1.50, '{"a": [1]}', '{x,y}', 'ab', NULL),
                              (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)"""
STATEMENTS_PER_SEED = 5000  # for each seed, sqlsmith takes a second to read the catalog
TIMEOUT_SECONDS = 2
LATE_SECONDS = 20  # so long after its timeout, a statement counts as hung


@contextmanager
def sources() -> Iterator[list[str]]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="weir-smith-")))
        (folder / "notes.csv").write_text("id,note,day\n1,first,2024-01-01\n2,,\n")
        found = [f"files={folder}"]
        if "WEIR_TEST_POSTGRES" in os.environ:
            name = f"smith_{os.getpid()}"
            server = stack.enter_context(psycopg.connect(POSTGRES, autocommit=True))
            server.execute(f"CREATE DATABASE {name}")
            stack.callback(server.execute, f"DROP DATABASE {name} WITH (FORCE)")
            uri = f"{os.environ['WEIR_TEST_POSTGRES']}/{name}"
            with psycopg.connect(uri) as database:
                database.execute(TABLES)
            found.append(f"pg={uri}")
        yield found


def as_casts(sql: str, results: dict[str, str]) -> str:
    """pg_proc lists the types' input and output functions, which cannot be called. They would spoil a third of the
    statements, so each call becomes a cast through text."""
    closers = []

    def replace(match: re.Match) -> str:
        if match[0] == ")":
            return closers.pop() if closers else ")"
        result = results.get(match[1])
        closers.append(f" AS text) AS {result})" if result else ")")
        return "CAST(CAST(" if result else match[0]
    return re.sub(r"(?:pg_catalog\.(\w+))?\(|\)", replace, sql)


def generate(gateway: Gateway, seed: int, count: int) -> list[str]:
    """A dry run, since sqlsmith's own report has neither the SQLSTATE nor the statement of a failure."""
    result = subprocess.run(
        ["sqlsmith", f"--target=host={HOST} port={gateway.port} user=weir dbname=weir", "--dry-run", f"--seed={seed}",
         f"--max-queries={count}", *(["--exclude-catalog"] if seed % 4 else [])],
        env={**os.environ, "PGPASSWORD": PASSWORD}, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"sqlsmith failed:\n{result.stderr}")
    with gateway.connect() as connection:
        results = dict(connection.execute("""SELECT proname, prorettype::regtype::text FROM pg_proc p JOIN pg_type
                                             ON p.oid IN (typinput, typoutput, typreceive, typsend)""").fetchall())
    return [as_casts(sql, results) for sql in result.stdout.split(";\n") if sql.strip()]


def outcome(gateway: Gateway, connection: psycopg.Connection, sql: str) -> tuple[str, str]:
    """The SQLSTATE or "lost", and the message."""
    link = connection.pgconn
    link.exec_(b"BEGIN")
    link.send_query(sql.encode())
    state, message = "00000", ""
    while True:
        while link.is_busy():
            wanted = [link.socket] if link.flush() else []
            if not any(select.select([link.socket], wanted, [], TIMEOUT_SECONDS + LATE_SECONDS)):
                gateway.process.kill()
                return "lost", "it ignored its timeout"
            try:
                link.consume_input()
            except psycopg.OperationalError as error:
                return "57P01" if "administrator command" in str(error) else "lost", str(error)
        if (result := link.get_result()) is None:
            break
        if result.status == psycopg.pq.ExecStatus.FATAL_ERROR:
            state = (result.error_field(psycopg.pq.DiagnosticField.SQLSTATE) or b"lost").decode()
            message = result.error_message.decode(errors="replace").partition("\n")[0]
    link.exec_(b"ROLLBACK")
    return state, message


def run_statements(weir: str, attached: list[str], seed: int, count: int) -> Counter:
    """The gateway is started again after a statement that ends it."""
    states: Counter = Counter()
    pending = None
    while pending != []:
        gateway = Gateway("--memory-limit", "256MB", "--temp-file-limit", "1GB", *attached, weir=weir)
        try:
            with gateway, gateway.connect() as connection:
                pending = generate(gateway, seed, count)[::-1] if pending is None else pending
                connection.execute(f"SET statement_timeout = '{TIMEOUT_SECONDS}s'")
                while pending and not connection.closed:
                    sql = pending.pop()
                    state, message = outcome(gateway, connection, sql)
                    states[state] += 1
                    if is_fault(state):
                        print(f"-- seed {seed}, {state}: {message}\n{sql};\n", flush=True)
                    if state in ("lost", "57P01"):  # a statement may call pg_terminate_backend on itself
                        connection.close()
        except AssertionError as error:
            if pending is None:
                raise
            states["crash"] += 1
            print(f"-- seed {seed}: {error}", flush=True)
    return states


def run_seed(weir: str, seed: int, count: int) -> Counter:
    with sources() as attached:
        states = run_statements(weir, attached, seed, count)
    print(f"-- seed {seed}: {count} statements, {states['00000']} succeeded", flush=True)
    return states


def is_fault(state: str) -> bool:
    return state in ("lost", "crash") or state.startswith("XX")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("weir", help="the command to test")
    parser.add_argument("--statements", type=int, default=1000, help="how many to run (default %(default)s)")
    parser.add_argument("--seed", type=int, default=1, help="the first seed (default %(default)s)")
    parser.add_argument("--jobs", type=int, default=1, help="how many seeds to run at once (default %(default)s)")
    chosen = parser.parse_args()
    with ProcessPoolExecutor(chosen.jobs) as pool:
        runs = [pool.submit(run_seed, os.path.abspath(chosen.weir), seed,
                            min(STATEMENTS_PER_SEED, chosen.statements - done))
                for seed, done in enumerate(range(0, chosen.statements, STATEMENTS_PER_SEED), chosen.seed)]
        states: Counter = sum((run.result() for run in runs), Counter())
    faults = sum(count for state, count in states.items() if is_fault(state))
    print("By SQLSTATE:", ", ".join(f"{state} {count}" for state, count in states.most_common()))
    print(f"{states.total() - states['crash']} statements, {states['00000']} succeeded, {faults} faults")
    return 1 if faults or not states["00000"] else 0


if __name__ == "__main__":
    sys.exit(main())
