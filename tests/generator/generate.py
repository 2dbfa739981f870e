#!/usr/bin/python3
"""Compares Weir, with pushdown on and off, with a live PostgreSQL on random schemas, rows and queries.

Each seed gives one set of tables, placed at random over PostgreSQL, SQLite and H2, and a run of queries on them.
A difference is shrunk to a small query and few rows, and printed. Without the URIs that tests/harness/servers.py
exports, it starts servers of its own."""

import argparse
import itertools
import sys
from pathlib import Path
from random import Random

sys.path.append(str(Path(__file__).resolve().parents[1] / "harness"))

import servers  # noqa: E402
from choices import Choices, shrink  # noqa: E402
from queries import random_query  # noqa: E402
from schema import random_tables  # noqa: E402
from world import open_world  # noqa: E402


def shrink_rows(world, tables, query):
    for table in tables:
        for row in list(table.rows):
            before = table.rows
            table.rows = [other for other in before if other is not row]
            world.load([table])
            if not world.difference(*query):
                table.rows = before
        world.load([table])


def report(world, tables, numbers):
    def still_fails(candidate):
        choices = Choices(replay=candidate)
        return choices.made if world.difference(*random_query(choices, tables)) else None

    query = random_query(Choices(replay=shrink(numbers, still_fails)), tables)
    used = [table for table in tables if f"{table.source}.{table.name}" in query[0]]
    all_rows = [table.rows for table in used]
    shrink_rows(world, used, query)
    lines = [f"{table.source}: {'; '.join(list(table.statements(False))[1:])}" for table in used]
    lines += [query[0], world.difference(*query) or "It did not happen again."]
    for table, rows in zip(used, all_rows):
        table.rows = rows
    world.load(used)
    return "\n".join(lines)


def trials(world, first_seed, per_seed):
    """For each query that PostgreSQL answers: its seed, and a report or None."""
    for seed in itertools.count(first_seed):
        random = Random(seed)
        tables = random_tables(random)
        world.load(tables)
        for _ in range(per_seed):
            choices = Choices(random)
            difference = world.difference(*random_query(choices, tables))
            if difference is not None:
                yield seed, report(world, tables, choices.made) if difference else None


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("weir", help="the command to test")
    parser.add_argument("--queries", type=int, default=1000, help="how many to compare (default 1000)")
    parser.add_argument("--seed", type=int, default=1, help="the first seed (default 1)")
    parser.add_argument("--per-seed", type=int, default=500, help="queries on each set of tables (default 500)")
    parser.add_argument("--max-failures", type=int, default=1, help="stop after so many (default 1)")
    options = parser.parse_args(arguments)
    passed = failed = 0
    with servers.running(), open_world(options.weir) as world:
        for seed, failure in itertools.islice(trials(world, options.seed, options.per_seed), options.queries):
            passed, failed = passed + (not failure), failed + bool(failure)
            if failure:
                print(f"FAIL seed {seed}\n{failure}\n", flush=True)
            elif passed % 10000 == 0:
                print(f"{passed} so far, at seed {seed}", flush=True)
            if failed == options.max_failures:
                break
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
