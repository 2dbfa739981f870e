#!/usr/bin/python3
"""Compares each way of sharing a statement's work with the same statement under SET weir.threads = 1.

It starts its own PostgreSQL. A statement's time is the best that EXPLAIN ANALYZE reports, in one process.
"""

import re
import sys
import tempfile
from pathlib import Path

from measure import options, output_of

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "harness"))
from servers import Servers  # noqa: E402

TABLES = """
    CREATE UNLOGGED TABLE facts AS
    SELECT i::int AS id, (i * 7919 % 100000)::int AS k, (i % 100000 / 100.0)::numeric(12, 2) AS total
    FROM generate_series(1, {rows}::bigint) AS i;
    ALTER TABLE facts ADD PRIMARY KEY (id);
    ALTER DATABASE postgres SET random_page_cost = 1.1
"""
LOCAL = """
    CREATE TEMP TABLE copied AS SELECT * FROM facts;
    CREATE TEMP TABLE wanted AS SELECT id FROM copied WHERE id % 20 = 0
"""
QUERIES = {
    "local aggregate": "SELECT k % 1000, count(*), sum(total * 1.2), avg(total * total) FROM copied GROUP BY 1",
    "local join": "SELECT count(*), sum(b.total) FROM copied a JOIN copied b USING (id)",
    "list of keys": "SELECT sum(total * w.id) FROM wanted w JOIN facts USING (id)",
    "whole table": "SELECT max(f.total + f.id + w.id) FROM facts f LEFT JOIN wanted w ON w.id = f.k",
}


def main() -> int:
    chosen = options(__doc__, 2_000_000)
    servers = Servers(tempfile.mkdtemp(prefix="weir-bench-"))
    try:
        servers.start_postgres()
        uri = servers.environment["WEIR_TEST_POSTGRES"] + "/postgres"
        output_of(["psql", "-X", "-q", uri, "-c", TABLES.format(rows=chosen.rows), "-c", "VACUUM ANALYZE"])
        script = [LOCAL] + [f"SET weir.threads = {threads}; EXPLAIN ANALYZE {query}"
                            for query in QUERIES.values() for _ in range(chosen.runs) for threads in (1, 0)]
        output = output_of([chosen.weir, "--format", "csv", f"pg={uri}", "-c", ";".join(script)])
    finally:
        servers.stop()
    times = [float(time) for time in re.findall(r"Execution Time: ([\d.]+) ms", output)]
    plans = output.split("Execution Time")
    print(f"{'milliseconds':16} {'alone':>6} {'shared':>6}  gain")
    for at, name in enumerate(QUERIES):
        own = times[at * 2 * chosen.runs:(at + 1) * 2 * chosen.runs]
        alone, shared = min(own[0::2]), min(own[1::2])
        used = re.findall(r"(?:Threads|Connections): \d+", plans[(at + 1) * 2 * chosen.runs - 1])
        print(f"{name:16} {alone:6.0f} {shared:6.0f} {alone / shared:5.2f}", *used)
    return 0


if __name__ == "__main__":
    sys.exit(main())
