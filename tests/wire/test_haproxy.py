"""Gateways that are set up from one SQL file, behind the HAProxy configuration of docs/examples."""

import signal
import sys
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

import psycopg

from gateway import Gateway
from protocol import HOST

sys.path.append(str(Path(__file__).resolve().parents[1] / "harness"))
import haproxy  # noqa: E402
from servers import free_port, is_listening  # noqa: E402

EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples"
SETUP = """
    CREATE VIEW totals AS SELECT sum(total) FROM shop.orders;
    CREATE USER ann PASSWORD 'secret';
    GRANT SELECT ON totals TO ann;"""


class MortalGateway(Gateway):
    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        self.scratch.cleanup()


@unittest.skipUnless(haproxy.PROGRAM, "HAProxy is not installed")
class HAProxyTest(unittest.TestCase):
    def setUp(self):
        setup = Path(self.enterContext(tempfile.TemporaryDirectory()), "gateway.sql")
        setup.write_text(SETUP)
        self.gateways = {name: self.enterContext(MortalGateway("-f", setup, "-c", f"""
            CREATE VIEW gateway AS SELECT '{name}' AS name; GRANT SELECT ON gateway TO ann"""))
                         for name in ("first", "second")}
        self.port = free_port()
        self.proxy = self.enterContext(haproxy.HAProxy(
            (EXAMPLES / "haproxy.cfg").read_text(), WEIR_ADDRESS=f"{HOST}:{self.port}",
            WEIR_CHECK=str(EXAMPLES / "gateway-ready.sh"),
            **{f"WEIR_{name.upper()}": f"{HOST}:{gateway.port}" for name, gateway in self.gateways.items()}))
        self.proxy.wait_for(lambda: is_listening(self.port))

    def connect(self):
        """A new connection, and the gateway that has answered on it."""
        connection = self.enterContext(closing(self.gateways["first"].connect(port=self.port, user="ann",
                                                                              password="secret")))
        name, total = connection.execute("SELECT name, sum::text FROM gateway, totals").fetchone()
        self.assertEqual(total, "128.50")
        return name, connection

    def test_new_connections_survive_the_loss_of_a_gateway(self):
        connections = {}
        self.proxy.wait_for(lambda: connections.update([self.connect()]) or len(connections) == 2)
        self.gateways["first"].process.kill()
        self.gateways["first"].process.wait()
        self.assertEqual([self.connect()[0] for _ in range(4)], ["second"] * 4)
        self.assertEqual(connections["second"].execute("SELECT 1").fetchone(), (1,))
        self.assertRaises(psycopg.OperationalError, connections["first"].execute, "SELECT 1")
        self.proxy.wait_for_log("weir/first is DOWN")

    def test_a_gateway_that_hangs_is_taken_out_and_comes_back(self):
        """Its port still accepts connections, so only pg_isready can tell."""
        self.gateways["second"].process.send_signal(signal.SIGSTOP)
        self.proxy.wait_for_log("weir/second is DOWN")
        self.assertEqual([self.connect()[0] for _ in range(2)], ["first"] * 2)
        self.gateways["second"].process.send_signal(signal.SIGCONT)
        self.proxy.wait_for_log("weir/second is UP")
        self.assertEqual(self.connect()[0], "second")
