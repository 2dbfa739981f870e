"""The command line and the log of `weir serve`."""

import subprocess
from contextlib import closing

import psycopg

from gateway import WEIR, Gateway, GatewayTest
from protocol import HOST, PASSWORD, PATIENCE_SECONDS


class Serve(GatewayTest):
    arguments = ("--log-slow", "0", "-c", "CREATE VIEW gifts AS SELECT id FROM shop.orders WHERE remark = 'gift'")

    def serve(self, *arguments):
        return subprocess.run([WEIR, "serve", "--listen", f"{HOST}:0", *arguments], cwd=self.gateway.folder,
                              capture_output=True, text=True, timeout=PATIENCE_SECONDS)

    def test_help(self):
        result = self.serve("--help")
        self.assertEqual(result.returncode, 0)
        self.assertIn("--tls-cert", result.stdout)

    def test_its_limits_on_memory_and_files_hold_whatever_a_client_sets(self):
        sort = "EXPLAIN ANALYZE SELECT repeat('x', {}) || i FROM generate_series(1, 4000) AS i ORDER BY 1"
        with Gateway("--memory-limit", "256kB", "--temp-file-limit", "2MB") as gateway, gateway.connect() as client:
            client.execute("SET weir.memory_limit = '1GB'; SET temp_file_limit = '1GB'")
            with self.assertRaisesRegex(psycopg.errors.ConfigurationLimitExceeded, "--temp-file-limit"):
                client.execute(sort.format(1000))
            self.assertIn("Disk Usage", str(client.execute(sort.format(100)).fetchall()))

    def test_refuses_to_start(self):
        for arguments, status, text in [
                (["--listen", "0.0.0.0:0"], 2, "--insecure"), (["--listen", "5439"], 2, "HOST:PORT"),
                (["--listen", f"{HOST}:65536"], 2, "HOST:PORT"), (["--max-connections", "0"], 2, "at least 1"),
                (["--max-connections", "many"], 2, '"many"'), (["--tls-cert", "a.pem"], 2, "--tls-key"),
                (["--format", "csv"], 2, "unknown option"), (["--listen"], 2, "needs a value"),
                (["--tls-cert", "a.pem", "--tls-key", "b.pem"], 1, '"a.pem": No such file'),
                (["--listen", f"{HOST}:{self.gateway.port}"], 1, "already in use"),
                (["-c", "SELECT nope"], 1, "42703"), (["-f", "missing.sql"], 1, "missing.sql")]:
            with self.subTest(arguments):
                result = self.serve(*arguments)
                self.assertEqual(result.returncode, status)
                self.assertIn(text, result.stderr)

    def test_sql_runs_before_serving(self):
        self.assertEqual(self.connect().execute("SELECT * FROM gifts").fetchall(), [(1,)])

    def test_setup_leaves_no_connection_behind(self):
        with Gateway("-c", "BEGIN") as gateway:
            self.assertEqual(self.client(gateway).query("SELECT count(*) FROM weir.activity").rows, [(b"1",)])

    def test_makes_up_a_password(self):
        with Gateway(password="") as gateway:
            with closing(psycopg.connect(gateway.wait_for_log(r"postgresql://\S+/weir")[0])) as connection:
                self.assertEqual(connection.execute("SELECT user").fetchall(), [("weir",)])
            self.assert_fatal(self.socket(gateway).log_in(password=""), "28P01")

    def test_log_has_slow_statements_on_one_line_without_passwords(self):
        client = self.client()
        client.query("SELECT id\nFROM shop.orders")
        client.query("CREATE USER bo PASSWORD 'hunter2'")
        self.socket().log_in(user="two\nlines")
        log = self.gateway.log()
        self.assertRegex(log, r"slow statement: user=weir ms=\d+ rows=2 source_rows=2 .*: SELECT id FROM shop.orders\n")
        self.assertIn("CREATE ROLE", log)
        self.assertIn('password authentication failed for user "two lines"', log)
        self.assertNotIn("hunter2", log)
        self.assertNotIn(PASSWORD, log)
