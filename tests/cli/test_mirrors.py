"""Trino URIs, ALTER SOURCE and a cluster that is down: what needs no Trino. The rest is in tests/trino."""

import os
import socket
import subprocess
import unittest

from support import WEIR, CommandTest

JOIN = "SELECT count(*) FROM shop.orders a JOIN shop.orders b ON a.id::text = b.id::text"
FORCE = "SET weir.offload_threshold = 0"
HAS_TRINO = b"0A000" not in subprocess.run([WEIR, "-c", "ATTACH 'trino://' AS t"], capture_output=True).stderr


@unittest.skipUnless(HAS_TRINO, "Weir was built without libcurl")
class MirrorTest(CommandTest):
    def setUp(self):
        super().setUp()
        closed = self.enterContext(socket.socket())  # it holds the port, and refuses connections
        closed.bind(("127.0.0.1", 0))
        self.server = f"127.0.0.1:{closed.getsockname()[1]}"
        self.sources = ("shop.db", f"cluster=trino://ann@{self.server}")
        self.mirrored = (*self.sources, "-c", "ALTER SOURCE shop SET (mirror 'cluster.shop')")

    def choice(self, *arguments):
        lines = self.run_weir("--format", "csv", *arguments, "-c", f"EXPLAIN {JOIN}")[1].splitlines()
        return next((line.replace('""', '"') for line in lines if "Offload: " in line), None)

    def test_malformed_uris_do_not_show_their_password(self):
        for uri, problem in (
                ("SERVER/c", "a user and a host"), ("ann:hush@", "a user and a host"), ("ann:hush/x@SERVER", "an @"),
                ("ann:hu@sh@SERVER", "host"), ("ann:hush%zz@SERVER", "hexadecimal"), ("ann:hush%ff@SERVER", "UTF-8"),
                ("a%0D%0AX-Trino-Role%3Aadmin:hush@SERVER", "control character"), ("ann:hush@[::1", "IPv6"),
                ("ann:hush@127.0.0.1:65536", "port"), ("ann:hush@SERVER/a/b/c", "path"),
                ("ann@SERVER?password=hush", "only options"), ("ann:hush@SERVER?sslmode=prefer", "sslmode must"),
                ("ann:hush@SERVER?sslmode=disable", "only over TLS")):
            with self.subTest(uri):
                errors = self.failure("22023", "-c", f"ATTACH 'trino://{uri.replace('SERVER', self.server)}' AS t")
                self.assertIn(problem, errors)
                self.assertNotIn("hush", errors)

    def test_a_password_from_the_environment_needs_tls_too(self):
        attach = f"ATTACH 'trino://ann@{self.server}/c?sslmode=disable' AS t WITH (password_env 'PATH')"
        self.assertIn("only over TLS", self.run_weir("-c", attach, "-c", "TABLE t.x")[2])

    def test_listing_hides_the_password(self):
        listing = self.csv(f"trino://ann:hush@{self.server}/Hive/web?sslmode=require", "-c", "SHOW SOURCES")
        self.assertIn(f"hive,trino,trino,trino://ann@{self.server}/Hive/web\n", listing)
        self.assertNotIn("hush", listing)

    def test_libcurl_is_loaded_only_when_it_is_needed(self):
        def loads(sql):
            result = subprocess.run([WEIR, f"t=trino://ann@{self.server}/c", "-c", sql], capture_output=True,
                                    env=os.environ | {"LD_DEBUG": "files"})
            return b"libcurl" in result.stderr
        self.assertEqual((loads("SELECT 1"), loads("TABLE t.x")), (False, True))

    def test_an_unreachable_cluster_is_an_error_for_its_own_tables(self):
        self.assertIn('could not connect to source "t"',
                      self.failure("08001", f"t=trino://ann@{self.server}/c", "-c", "TABLE t.x"))

    def test_an_unreachable_mirror_is_a_notice(self):
        status, output, errors = self.run_weir("--format", "csv", *self.mirrored, "-c", FORCE, "-c", JOIN)
        self.assertEqual((status, output.split()[-2:]), (0, ["count", "2"]))
        self.assertRegex(errors, r'\ANOTICE: +could not offload to source "cluster", so the statement runs locally')

    def test_what_stays_direct_never_reaches_for_the_cluster(self):
        self.assertIsNone(self.choice(*self.sources))
        for setup, reason in (("SELECT", "within weir.offload_threshold"), ("SET weir.offload_threshold = -1", "is -1"),
                              (f"{FORCE}; BEGIN; DELETE FROM shop.orders", "has written"),
                              (f"{FORCE}; BEGIN ISOLATION LEVEL REPEATABLE READ", "one snapshot"),
                              (f"{FORCE}; DETACH cluster", 'no Trino source "cluster"')):
            with self.subTest(setup):
                self.assertIn(reason, self.choice(*self.mirrored, "-c", setup))

    def test_bad_alterations(self):
        for sqlstate, sql in (("42704", "nope SET (mirror 'cluster.a')"), ("42704", "shop SET (mirror 'nope.a')"),
                              ("42704", "pg_catalog SET (mirror 'cluster.a')"), ("42809", "shop SET (mirror 'shop.a')"),
                              ("22023", "cluster SET (mirror 'cluster.a')"), ("22023", "shop SET (mirror 'cluster')"),
                              ("22023", "shop SET (mirror 'cluster.a.b.c')"), ("42601", "shop SET (mirror)"),
                              ("42601", "shop RESET (mirror 'cluster.a')"), ("0A000", "shop SET (pool_size 2)")):
            with self.subTest(sql):
                self.failure(sqlstate, *self.sources, "-c", f"ALTER SOURCE {sql}")

    def test_a_running_process_sees_anothers_alteration(self):
        stored = ("--catalog", "catalog.db")
        self.output(*stored, "-c", f"ATTACH 'shop.db' AS shop; ATTACH 'trino://ann@{self.server}' AS cluster")
        with subprocess.Popen([WEIR, *stored, "--format", "csv"], cwd=self.folder, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, text=True) as other:
            print("SELECT count(mirror) FROM weir.sources;", file=other.stdin, flush=True)
            self.assertEqual([other.stdout.readline() for _ in range(2)], ["count\n", "0\n"])
            self.output(*stored, "-c", "ALTER SOURCE shop SET (mirror 'cluster.shop')")
            self.assertEqual(other.communicate("SELECT count(mirror) FROM weir.sources;")[0], "count\n1\n")

    def test_the_catalog_file_keeps_a_mirror(self):
        stored = ("--catalog", "catalog.db")
        self.output(*stored, "-c", f"ATTACH 'shop.db' AS shop; ATTACH 'trino://ann@{self.server}' AS cluster",
                    "-c", "ALTER SOURCE shop SET (mirror 'cluster.shop')")
        self.assertIn("within weir.offload_threshold", self.choice(*stored))
        self.assertIn("shop,cluster.shop\n", self.csv(*stored, "-c", "SELECT name, mirror FROM weir.sources"))
        self.output(*stored, "-c", "ALTER SOURCE shop RESET (mirror)")
        self.assertIsNone(self.choice(*stored))
