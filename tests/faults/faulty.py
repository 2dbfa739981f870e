"""The base of the tests of faults: a gateway, and a source `db` with the tables `numbers` and `notes`."""

import time
from concurrent.futures import ThreadPoolExecutor

import own_servers  # noqa: F401
from gateway import GatewayTest

ROWS = 4000
ALL_NUMBERS = "SELECT n, label FROM db.numbers"


class FaultTest(GatewayTest):
    def setUp(self):
        self.user = self.client()
        self.background = self.enterContext(ThreadPoolExecutor(8))

    def attach(self, uri, options="pool_size 2"):
        self.rows(f"ATTACH '{uri}' AS db WITH ({options})")
        self.addCleanup(self.client().query, "DETACH db")

    def make_notes(self):
        self.rows("DROP TABLE IF EXISTS db.notes")
        self.rows("CREATE TABLE db.notes (id integer, body varchar(100))")
        self.rows("INSERT INTO db.notes VALUES (1, 'one')")

    def make_numbers(self):
        self.rows(f"""CREATE TABLE IF NOT EXISTS db.numbers AS SELECT n, CAST(repeat('x', 50) AS varchar(50)) AS label
                      FROM generate_series(1, {ROWS}) AS n""")

    def rows(self, sql, client=None):
        replies = (client or self.user).query(sql)
        self.assertFalse(replies.error, sql)
        return [tuple(cell and cell.decode() for cell in row) for row in replies.rows]

    def assert_fails(self, sql, sqlstate, text="", client=None):
        replies = (client or self.user).query(sql)
        self.assertEqual((replies.error.get("C"), replies.tags), (sqlstate, []), replies.error)
        self.assertIn(text, replies.error["M"])
        return replies

    def assert_notes(self, *ids):
        self.assertEqual(self.rows("SELECT id FROM db.notes ORDER BY id"), [(str(each),) for each in ids])

    def let_connections_age(self):
        """Until the pool no longer takes it for granted that they work."""
        time.sleep(self.trusted_seconds)
