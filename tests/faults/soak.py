#!/usr/bin/python3
"""Reads, writes, cancels and disconnects through one gateway, while its PostgreSQL and H2 sources are restarted.

Fails on a wrong answer, an error that no restart explains, a hang, a crash, a confirmed write that is lost or a refused
one that is there, and on memory or descriptors that grow. Everything runs on loopback, on servers of its own.
"""

import argparse
import random
import select
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from math import inf
from pathlib import Path

from own_servers import OwnH2, OwnPostgres, odbc_postgres_uri
from gateway import Gateway
from protocol import PATIENCE_SECONDS, SYNC, Client, bind, execute, parse, query

ROWS = 3000
POOL_SIZE = 4
OUTAGE_CODES = ("08001", "08006", "08007")
CONFLICT_CODES = ("40001", "55P03")
CANCELED, UNCONFIRMED = "57014", "08007"
LEAST_SECONDS_FOR_TRENDS = 120


class Wrong(Exception):
    pass


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error)
        self.sqlstate = error["C"]
        # H2 stops its statements as it shuts down.
        self.is_outage = self.sqlstate in OUTAGE_CODES or "stopped the statement by itself" in error["M"]


def expect(found, wanted, what):
    if found != wanted:
        raise Wrong(f"{what}: wanted {str(wanted)[:200]}, found {str(found)[:200]}")


def numbers(low, high):
    return [(b"%d" % n, b"label %d" % n) for n in range(low, high + 1)]


@dataclass
class Source:
    """An entry of the ledger is two rows, whose amounts cancel out."""

    name: str
    uri: str
    outages: list = field(default_factory=list)  # each [start, end]
    committed: set = field(default_factory=set)
    doubtful: set = field(default_factory=set)

    def was_down_since(self, moment):
        return any(end >= moment for _, end in self.outages)


class User:
    """One client, which takes random steps. Each step checks its own answers."""

    def __init__(self, soak, number):
        self.soak, self.random = soak, random.Random(f"{soak.options.seed} {number}")
        self.next_entry, self.client = number * 10_000_000, None

    def hang_up(self):
        if self.client:
            self.client.close()
        self.client = None

    def receive(self):
        replies = self.client.receive()
        if replies.status is None:
            raise Wrong(f"the gateway hung up: {replies.error}")
        if replies.error:
            raise Refused(replies.error)
        return replies

    def ask(self, sql, *values):
        self.client.send(parse(sql) + bind(*(b"%d" % n for n in values)) + execute() + SYNC if values else query(sql))
        return self.receive()

    def look_up(self, source, other):
        n = self.random.randint(1, ROWS)
        expect(self.ask(f"SELECT * FROM {source.name}.numbers WHERE n = $1", n).rows, numbers(n, n), "lookup")

    def scan(self, source, other):
        low = self.random.randint(1, ROWS)
        high = min(ROWS, low + self.random.choice([10, 100, ROWS]))
        rows = self.ask(f"SELECT * FROM {source.name}.numbers WHERE n BETWEEN {low} AND {high} ORDER BY n").rows
        expect(rows, numbers(low, high), "scan")

    def join(self, source, other):
        n = self.random.randint(1, ROWS)
        rows = self.ask(f"""SELECT count(*), sum(b.n) FROM {source.name}.numbers a
                            JOIN {other.name}.numbers b ON a.label = b.label WHERE a.n <= {n}""").rows
        expect(rows, [(b"%d" % n, b"%d" % (n * (n + 1) // 2))], "join")

    def audit(self, source, other):
        least = 2 * len(source.committed)
        (count, total), = self.ask(f"SELECT count(*), coalesce(sum(amount), 0) FROM {source.name}.ledger").rows
        expect((int(count) >= least, int(count) % 2, int(total)), (True, 0, 0), "ledger")

    def read_by_cursor(self, source, other):
        self.ask(f"BEGIN; DECLARE c CURSOR FOR SELECT * FROM {source.name}.numbers ORDER BY n")
        expect(self.ask("FETCH 5 FROM c").rows, numbers(1, 5), "first fetch")
        self.look_up(source, other)
        expect(self.ask("FETCH 5 FROM c; COMMIT").rows, numbers(6, 10), "second fetch")

    def begin_entry(self, source):
        self.next_entry += 1
        self.ask(f"BEGIN; INSERT INTO {source.name}.ledger VALUES ({self.next_entry}, 1, 7)")
        self.ask(f"INSERT INTO {source.name}.ledger VALUES ($1, 2, 0)", self.next_entry)
        update = f"UPDATE {source.name}.ledger SET amount = -7 WHERE entry = {self.next_entry} AND half = 2"
        expect(self.ask(update).tags, ["UPDATE 1"], "update")

    def settle(self, source, receive):
        try:
            receive()
            source.committed.add(self.next_entry)
        except Refused as refusal:
            if refusal.sqlstate == UNCONFIRMED:
                source.doubtful.add(self.next_entry)
            raise

    def commit(self, source, other):
        self.begin_entry(source)
        self.settle(source, lambda: expect(self.ask("COMMIT").tags, ["COMMIT"], "commit"))

    def roll_back(self, source, other):
        self.begin_entry(source)
        self.ask("ROLLBACK")

    def send_entry(self, source):
        entry = self.next_entry = self.next_entry + 1
        self.client.send(query(f"INSERT INTO {source.name}.ledger VALUES ({entry}, 1, 3), ({entry}, 2, -3)"))

    def insert(self, source, other):
        self.send_entry(source)
        self.settle(source, self.receive)

    def cancel_insert(self, source, other):
        self.send_entry(source)
        self.client.cancel()
        self.settle(source, self.receive)

    def send_endless_query(self, source):
        table = f"{source.name}.numbers"
        self.client.send(query(f"SELECT count(*) FROM {table} a, {table} b, {table} c WHERE a.n + b.n + c.n = 0"))
        time.sleep(self.random.uniform(0, 0.01))

    def cancel_query(self, source, other):
        self.send_endless_query(source)
        deadline = time.monotonic() + PATIENCE_SECONDS
        self.client.cancel()
        while not select.select([self.client.socket], [], [], 0.1)[0]:
            self.client.cancel()  # again, as one that comes before its statement is forgotten
            if time.monotonic() > deadline:
                raise Wrong("a cancel had no effect")
        self.receive()
        raise Wrong("the endless query ended")

    def vanish_in_query(self, source, other):
        self.send_endless_query(source)
        self.hang_up()

    def vanish_in_result(self, source, other):
        self.client.ask(query(f"SELECT a.* FROM {source.name}.numbers a, {other.name}.numbers b WHERE b.n < 9"),
                        until="DZ")
        self.hang_up()

    def vanish_in_transaction(self, source, other):
        self.begin_entry(source)
        self.hang_up()

    def vanish_in_insert(self, source, other):
        self.send_entry(source)
        source.doubtful.add(self.next_entry)
        self.hang_up()

    WEIGHTS = {look_up: 60, scan: 15, join: 10, audit: 10, read_by_cursor: 8, commit: 20, roll_back: 5, insert: 20,
               cancel_insert: 6, cancel_query: 3, vanish_in_query: 1, vanish_in_result: 3, vanish_in_transaction: 3,
               vanish_in_insert: 3}

    def take_step(self):
        step, = self.random.choices(list(self.WEIGHTS), self.WEIGHTS.values())
        sources, started = self.random.choices(self.soak.sources, k=2), time.monotonic()
        try:
            if self.client is None:
                self.client = self.soak.connect()
            step(self, *sources)
            return "done"
        except Refused as refusal:
            self.ask("ROLLBACK")
            code = refusal.sqlstate
            if (code in CONFLICT_CODES or (step.__name__.startswith("cancel") and code in (CANCELED, UNCONFIRMED))
                    or (refusal.is_outage and any(source.was_down_since(started) for source in sources))):
                return code
            problem = refusal
        except (Wrong, OSError) as error:
            self.hang_up()
            problem = error
        self.soak.complain(f"{step.__name__} on {sources[0].name} and {sources[1].name}: {problem!r}")
        return "wrong"

    def run(self):
        interval = self.soak.options.clients / self.soak.options.rate
        try:
            while not self.soak.over.wait(self.random.uniform(0, 2 * interval)):
                self.soak.outcomes.append(self.take_step())
        finally:
            self.hang_up()


class Soak:
    def __init__(self, options, stack):
        self.options, self.over = options, threading.Event()
        self.problems, self.outcomes, self.samples = [], [], []
        postgres, h2 = stack.enter_context(OwnPostgres()), stack.enter_context(OwnH2())
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="weir-soak-")))
        (folder / "files").mkdir()
        (folder / "files/numbers.csv").write_text("n,label\n" + "".join(f"{n},label {n}\n" for n in range(1, ROWS + 1)))
        (folder / "files/ledger.csv").write_text("entry,half,amount\n0,1,1\n0,2,-1\n")
        (folder / "lite.db").touch()
        self.outages = {postgres: [], h2: []}
        self.sources = [Source("files", f"csv:{folder}/files", committed={0}), Source("lite", f"{folder}/lite.db"),
                        Source("pg", postgres.uri(), self.outages[postgres]), Source("h2", h2.uri(), self.outages[h2]),
                        Source("odbc", odbc_postgres_uri(postgres.port, "template1"), self.outages[postgres])]
        self.gateway = stack.enter_context(Gateway("--log-slow", "-1", weir=Path(options.weir).resolve()))
        with closing(self.gateway.connect()) as db:
            for source in self.sources:
                self.make_tables(db, source)

    def make_tables(self, db, source):
        if source.name == "files":
            db.execute(f"ATTACH '{source.uri}' AS files")
            return
        db.execute(f"ATTACH '{source.uri}' AS {source.name} WITH (pool_size {POOL_SIZE})")
        db.execute(f"CREATE TABLE {source.name}.numbers (n integer PRIMARY KEY, label varchar(20))")
        db.execute(f"CREATE TABLE {source.name}.ledger (entry bigint, half int, amount int, PRIMARY KEY (entry, half))")
        db.execute(f"INSERT INTO {source.name}.numbers SELECT * FROM files.numbers")

    def connect(self):
        client = Client(self.gateway.port)
        expect(client.log_in().status, "I", "login")
        return client

    def complain(self, problem):
        self.problems.append(problem)
        print(f"WRONG {problem}", flush=True)

    def restart_servers(self):
        choices = random.Random(self.options.seed)
        while True:
            for server, outages in self.outages.items():
                if self.over.wait(choices.uniform(0.5, 1.5) * min(20, self.options.seconds / 5)):
                    return
                outages.append([time.monotonic(), inf])
                server.stop(crash=choices.random() < 0.5)
                server.start()
                outages[-1][1] = time.monotonic()

    def run(self):
        threading.excepthook = lambda crash: self.complain(repr(crash.exc_value))
        users = [User(self, number + 1) for number in range(self.options.clients)]
        threads = [threading.Thread(target=work) for work in [self.restart_servers, *(user.run for user in users)]]
        for thread in threads:
            thread.start()
        try:
            end = time.monotonic() + self.options.seconds
            while time.monotonic() < end and self.gateway.process.poll() is None:
                self.samples.append((self.gateway.kilobytes(), self.gateway.descriptors()))
                time.sleep(0.5)
        finally:
            self.over.set()
            for thread in threads:
                thread.join()

    def check_ledgers(self):
        with closing(self.gateway.connect()) as db:
            for source in self.sources:
                entries = list(db.execute(f"SELECT entry, count(*), sum(amount) FROM {source.name}.ledger GROUP BY 1"))
                found = {entry for entry, _, _ in entries}
                faults = {"lost": source.committed - found, "not committed": found - source.committed - source.doubtful,
                          "half written": {entry for entry, count, total in entries if (count, total) != (2, 0)}}
                print(f"{source.name}: {len(source.committed)} commits confirmed, {len(source.doubtful)} in doubt")
                for fault, culprits in faults.items():
                    if culprits:
                        self.complain(f"entries of {source.name} {fault}: {sorted(culprits)}")

    def check_trends(self):
        """The first quarter fills the pools and caches."""
        size = len(self.samples) // 4
        for at, (what, slack) in enumerate([("resident kB", 4096), ("descriptors", 8)]):
            quarters = [statistics.median_low(sample[at] for sample in self.samples[i * size:(i + 1) * size])
                        for i in range(4)]
            print(f"{what}, the median of each quarter: {quarters}")
            if self.options.seconds >= LEAST_SECONDS_FOR_TRENDS and quarters[3] > quarters[1] + slack:
                self.complain(f"{what} grew")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("weir", help="the weir command")
    parser.add_argument("--seconds", type=int, default=900, help="default %(default)s")
    parser.add_argument("--clients", type=int, default=12, help="default %(default)s")
    parser.add_argument("--rate", type=int, default=25, help="steps a second, of all clients (default %(default)s)")
    parser.add_argument("--seed", type=int, default=1)
    with ExitStack() as stack:
        soak = Soak(parser.parse_args(), stack)
        soak.run()
        soak.check_ledgers()
        soak.check_trends()
    print(f"{sum(map(len, soak.outages.values()))} restarts; steps: {dict(Counter(soak.outcomes).most_common())}")
    print(f"{len(soak.problems)} problems")
    return 1 if soak.problems else 0


if __name__ == "__main__":
    sys.exit(main())
