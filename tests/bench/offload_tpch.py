#!/usr/bin/python3
"""Runs TPC-H's queries over two PostgreSQL sources with offloading forced, and compares the answers with PostgreSQL's.

    offload_tpch.py WEIR FOLDER [SCALE]

FOLDER holds the queries, as q*.sql files that name each table as a.TABLE or b.TABLE. The tables are defined in the
schema.sql beside that folder, and Trino generates their rows. It needs WEIR_TEST_TRINO_HOME. The exit status is 1 if
an answer differs, a statement reaches a source directly, or Trino is sent no join of a query's two sources."""

import json
import os
import re
import secrets
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psycopg

sys.path.append(str(Path(__file__).resolve().parents[1] / "trino"))
import cluster  # noqa: E402
import servers  # noqa: E402

PSQL = [servers.POSTGRES_BIN / "psql", "-X", "-v", "ON_ERROR_STOP=1"]
GENERATOR = {"tpch.column-naming": "STANDARD", "tpch.double-type-mapping": "DECIMAL"}


def output(*command, stdin=None):
    """What a command prints. It must not warn, as that is how a statement says that it ran locally after all."""
    result = subprocess.run(command, input=stdin, capture_output=True, text=True)
    if result.returncode != 0 or result.stderr:
        raise RuntimeError(result.stderr)
    return result.stdout


def create_databases(stack, names):
    server, suffix = os.environ["WEIR_TEST_POSTGRES"], secrets.token_hex(4)
    administrator = stack.enter_context(psycopg.connect(f"{server}/postgres", autocommit=True))
    for name in names:
        administrator.execute(f"CREATE DATABASE {name}_{suffix}")
        stack.callback(administrator.execute, f"DROP DATABASE {name}_{suffix} WITH (FORCE)")
    return {name: f"{server}/{name}_{suffix}" for name in names}


def load(weir, generator, uris, schema, queries):
    """Each table goes to the source that the queries expect it in, and to the reference."""
    for definition in re.finditer(r"CREATE TABLE (\w+)[^;]+", schema):
        table = definition[1]
        source = re.search(rf"\b([ab])\.{table}\b", "".join(queries))[1]
        rows = output(weir, f"g={generator}", "--format", "csv", "-c", f"SELECT * FROM g.{table}")
        for uri, name in ((uris[source], table), (uris["reference"], f"{source}.{table}")):
            create = definition[0].replace(table, name, 1)
            if "." in name:
                create = f"SET client_min_messages = error; CREATE SCHEMA IF NOT EXISTS {source}; {create}"
            index = f"CREATE INDEX ON {name} ({rows.split(',')[0]})"
            output(*PSQL, "-c", create, "-c", f"COPY {name} FROM STDIN (FORMAT csv, HEADER)", "-c", index,
                   "-c", f"ANALYZE {name}", uri, stdin=rows)


def local_joins(node):
    return ("Join Type" in node) + sum(map(local_joins, node.get("Plans", [])))


def check(gateway, catalogs, reference, name, sql):
    printed = output(*gateway, "--format", "csv", "-c", f"EXPLAIN (FORMAT JSON) {sql}", "-c", sql)
    report, answer = printed.split('QUERY PLAN\n"')[1].split('\n]"\n')
    plan = json.loads(report.replace('""', '"') + "]")[0]
    is_right = answer == output(*PSQL, "--csv", "-c", sql, reference)
    is_offloaded = all(remote["Source"] == "cluster" for remote in plan["Remote"])
    spans = all(re.search(rf"\b{source}\.", sql) for source in catalogs)
    joins = any(all(f'"{catalog}".' in remote["SQL"] for catalog in catalogs.values()) for remote in plan["Remote"])
    where = "-" if not spans else "Trino" if joins else "WEIR"
    print(f"{name:6} {'right' if is_right else 'WRONG':7} {'yes' if is_offloaded else 'NO':10} {where:18} "
          f"{len(plan['Remote']):10} {local_joins(plan['Plan']):12} {answer.count(os.linesep) - 1:5}", flush=True)
    return is_right and is_offloaded and where != "WEIR"


def main():
    if len(sys.argv) not in (3, 4) or cluster.HOME is None:
        print(__doc__, file=sys.stderr)
        return 2
    weir, folder, scale = sys.argv[1], Path(sys.argv[2]).resolve(), (*sys.argv, "0.01")[3]
    queries = {path.stem: path.read_text() for path in sorted(folder.glob("q*.sql"))}
    with servers.running(), cluster.running() as trino, ExitStack() as stack:
        uris = create_databases(stack, ("a", "b", "reference"))
        catalogs = {source: uris[source].rsplit("/", 1)[1] for source in "ab"}
        with trino.catalog("generator", "tpch", GENERATOR):
            load(weir, trino.uri(f"generator/sf{scale}"), uris, (folder.parent / "schema.sql").read_text(),
                 queries.values())
        setup = f"SET weir.offload_threshold = 0; ATTACH '{trino.uri()}' AS cluster WITH (connect_timeout 60);"
        for source, catalog in catalogs.items():
            stack.enter_context(trino.postgres_catalog(catalog, uris[source]))
            setup += f"ATTACH '{uris[source]}' AS {source}; ALTER SOURCE {source} SET (mirror 'cluster.{catalog}');"
        print("query  answer  offloaded  cross-source join  statements  local joins  rows")
        passed = sum(check([weir, "-c", setup], catalogs, uris["reference"], *query) for query in queries.items())
    print(f"{passed} passed, {len(queries) - passed} failed")
    return 0 if queries and passed == len(queries) else 1


if __name__ == "__main__":
    sys.exit(main())
