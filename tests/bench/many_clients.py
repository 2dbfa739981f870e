#!/usr/bin/python3
"""Many clients share each source's pool. Counts the connections that the sources saw, and what an idle client costs."""

import argparse
import resource
import sys
import time
from contextlib import closing
from pathlib import Path

from measure import verdict

sys.path.append(str(Path(__file__).resolve().parents[1] / "faults"))

from own_servers import OwnH2, OwnPostgres  # noqa: E402
from gateway import Gateway  # noqa: E402
from protocol import Client, query  # noqa: E402
from proxy import Proxy  # noqa: E402

POOL_SIZE, MOST_KILOBYTES, IDLE_SECONDS = 8, 200, 17


def ask_all(clients, sql, wanted):
    """All at once. Both arguments are functions of the client's number."""
    for n, client in enumerate(clients):
        client.send(query(sql(n)))
    for n, client in enumerate(clients):
        replies = client.receive()
        assert (replies.error, replies.rows) == ({}, [(b"%d" % wanted(n),)]), (sql(n), replies.error, replies.rows)


def measure(gateway, count):
    with closing(gateway.connect()) as db:
        for source in ("pg", "h2", "shop"):
            db.execute(f"CREATE TABLE {source}.t (id integer PRIMARY KEY, twice integer)")
            db.execute(f"INSERT INTO {source}.t SELECT n, 2 * n FROM generate_series(0, {count + 99}) AS n")
    before = gateway.kilobytes()
    clients = []
    for _ in range(count):
        clients.append(Client(gateway.port))
        assert clients[-1].log_in().status == "I"
    costs = {"logged in": (gateway.kilobytes() - before) / count}
    for source in ("pg", "h2", "shop"):
        ask_all(clients, lambda n: f"SELECT twice FROM {source}.t WHERE id = {n}", lambda n: 2 * n)
    costs["after a lookup in each source"] = (gateway.kilobytes() - before) / count
    ask_all(clients, lambda n: f"""SELECT sum(a.twice + b.twice + c.twice) FROM pg.t a JOIN h2.t b USING (id)
                                   JOIN shop.t c USING (id) WHERE id BETWEEN {n} AND {n + 99}""",
            lambda n: 600 * n + 29700)
    print(f"a client, straight after a join of the three: {(gateway.kilobytes() - before) / count:.0f} KB")
    time.sleep(IDLE_SECONDS)
    costs[f"{IDLE_SECONDS} s after that join"] = (gateway.kilobytes() - before) / count
    for client in clients:
        client.close()
    return costs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weir", help="an optimized build of the weir command")
    parser.add_argument("--clients", type=int, default=1000, help="default %(default)s")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with (OwnPostgres() as postgres, OwnH2() as h2, Proxy(postgres.port) as to_postgres, Proxy(h2.port) as to_h2,
          Gateway(f"pg={postgres.uri(to_postgres.port)}", f"h2={h2.uri(to_h2.port)}", "--log-slow", "-1",
                  "--max-connections", str(options.clients + 1), weir=Path(options.weir).resolve()) as gateway):
        costs = measure(gateway, options.clients)
    passed = True
    for name, proxy in [("PostgreSQL", to_postgres), ("H2", to_h2)]:
        print(f"{name}: {proxy.accepted} connections in all  {verdict(proxy.accepted <= POOL_SIZE)}")
        passed &= proxy.accepted <= POOL_SIZE
    for when, kilobytes in costs.items():
        print(f"an idle client, {when}: {kilobytes:.0f} KB  {verdict(kilobytes < MOST_KILOBYTES)}")
    return 0 if passed and max(costs.values()) < MOST_KILOBYTES else 1


if __name__ == "__main__":
    sys.exit(main())
