"""A connection's opening: encryption, the startup packet and SCRAM."""

import hashlib
import ssl
import subprocess
import tempfile

import psycopg

from gateway import Gateway, GatewayTest, wait_for
from protocol import GSS_REQUEST, TLS_REQUEST, VERSION_3, int32, message, query, startup


class Startup(GatewayTest):
    def test_reports_what_drivers_read(self):
        settings = self.socket().log_in(application_name="é").settings
        expected = {"application_name": "é", "client_encoding": "UTF8", "DateStyle": "ISO, MDY", "TimeZone": "UTC",
                    "integer_datetimes": "on", "standard_conforming_strings": "on", "session_authorization": "weir",
                    "server_encoding": "UTF8", "server_version": "15.0", "is_superuser": "on"}
        self.assertEqual({name: settings.get(name) for name in expected}, expected)

    def test_declines_encryption_and_goes_on(self):
        client = self.socket()
        self.assertEqual([client.ask_to_encrypt(GSS_REQUEST), client.ask_to_encrypt(TLS_REQUEST)], [b"N", b"N"])
        self.assertEqual(client.log_in().status, "I")

    def test_asking_twice_is_refused(self):
        client = self.socket()
        client.ask_to_encrypt(TLS_REQUEST)
        self.assert_fatal(client.ask(message("", int32(TLS_REQUEST))), "0A000")

    def test_newer_minor_version_is_negotiated_down(self):
        client = self.client(version=VERSION_3 + 2, **{"_pq_.wish": "1"})
        self.assertEqual(client.opening.bodies("v"), [int32(VERSION_3) + int32(1) + b"_pq_.wish\0"])

    def test_parameters_become_the_defaults(self):
        client = self.client(timezone="Asia/Tokyo", options=r"-c application_name=a\ b --statement-timeout=90s")
        replies = client.query("SET TimeZone = 'UTC'; RESET ALL; SHOW TimeZone; SHOW application_name; "
                               "SHOW statement_timeout")
        self.assertEqual(replies.rows, [(b"Asia/Tokyo",), (b"a b",), (b"90s",)])

    def test_encodings(self):
        for given, shown in [("'utf-8'", "UTF8"), ("unicode", "UTF8"), ("SQL_ASCII", "SQL_ASCII")]:
            self.assertEqual(self.socket().log_in(client_encoding=given).settings["client_encoding"], shown)

    def test_refusals_after_the_password(self):
        for parameters, sqlstate in [({"database": "other"}, "3D000"), ({"no_such": "1"}, "42704"),
                                     ({"timezone": "Nowhere/Land"}, "22023"), ({"options": "-x"}, "42601"),
                                     ({"options": "-c"}, "42601")]:
            with self.subTest(parameters):
                self.assert_fatal(self.socket().log_in(**parameters), sqlstate)

    def test_bad_packets(self):
        for packet, sqlstate in [(startup(version=2 << 16), "0A000"), (startup(user=""), "28000"),
                                 (startup(user=b"\xff"), "22021"), (startup(replication="database"), "0A000"),
                                 (b"GET / HTTP/1.1\r\n\r\n", "08P01"), (int32(3), "08P01"), (int32(4), "08P01"),
                                 (message("", int32(VERSION_3), b"user\0weir"), "08P01")]:
            with self.subTest(packet):
                self.assert_fatal(self.socket().ask(packet), sqlstate)

    def test_stalled_client_is_closed_alone(self):
        with Gateway("--login-timeout", "2") as gateway:
            working, silent, halting = self.client(gateway), self.socket(gateway), self.socket(gateway)
            halting.send(startup())
            self.assert_fatal(silent.receive(), "57014", "timeout")
            self.assert_fatal(halting.receive(), "57014", "timeout")
            self.assertEqual(working.query("SELECT 1").rows, [(b"1",)])

    def test_stalled_clients_give_way_to_a_new_one(self):
        with Gateway("--max-connections", "1", "--login-timeout", "3600") as gateway:
            stalled = [self.socket(gateway) for _ in range(256)]
            self.client(gateway)
            self.assert_fatal(stalled[0].receive(), "53300", "logging in")

    def test_max_connections_counts_only_those_logged_in(self):
        with Gateway("--max-connections", "1") as gateway:
            self.socket(gateway)
            first = self.client(gateway)
            self.assert_fatal(self.socket(gateway).log_in(), "53300")
            first.cancel()
            first.close()
            wait_for(lambda: self.socket(gateway).log_in().status == "I")


class Passwords(GatewayTest):
    def attempt(self, user, gateway=None):
        client = self.socket(gateway)
        error = client.log_in(user=user, password="guess").error
        _, salt, iterations = client.challenge.split(b",")
        return salt, iterations, error | {"M": error["M"].replace(user, "?")}

    def test_wrong_user_looks_like_wrong_password(self):
        real, unknown = self.attempt("weir"), self.attempt("nobody")
        self.assertEqual(real[2]["C"], "28P01")
        self.assertEqual((len(real[0]), real[1:]), (len(unknown[0]), unknown[1:]))
        self.assertEqual(unknown, self.attempt("nobody"))
        self.assertNotEqual(unknown[0], self.attempt("somebody")[0])

    def test_salt_of_an_unknown_user_lasts_as_long_as_the_catalog(self):
        salts = []
        for name in ("one", "one", "two"):
            with Gateway("--catalog", self.gateway.folder / name) as gateway:
                salts.append(self.attempt("nobody", gateway)[0])
        self.assertEqual([salt == salts[0] for salt in salts], [True, True, False])

    def test_created_user_logs_in_with_that_password_only(self):
        self.connect().execute("CREATE USER ann PASSWORD 'pässword'")
        self.assertEqual(self.connect(user="ann", password="pässword").execute("SELECT user").fetchall(), [("ann",)])
        self.assert_fatal(self.socket().log_in(user="ann"), "28P01")

    def opened(self):
        client = self.socket()
        client.ask(startup(), until="R")
        return client

    def test_no_query_before_the_password(self):
        self.assert_fatal(self.opened().ask(query("SELECT 1")), "08P01")

    def test_bad_first_messages(self):
        for first in [b"", b"n", b"x,,n=,r=a", b"n,,r=a", b"n,,n=", b"n,,n=,r=a\0b", b"n,,n=,r=\xff",
                      b"p=tls-server-end-point,,n=,r=a"]:
            with self.subTest(first):
                self.assert_fatal(self.opened().start_scram(first), "08P01")
        self.assert_fatal(self.opened().start_scram(mechanism="SCRAM-SHA-256-PLUS"), "08P01")

    def test_bad_last_messages(self):
        for last in [b"", b"c=biws", b"c=biws,r=other,p=", b"c=biws,NONCE", b"c=biws,NONCE,p=short",
                     b"c=biws,NONCE,p=" + b"!" * 44]:
            with self.subTest(last):
                client = self.opened()
                nonce = client.start_scram().bodies("R")[0][4:].split(b",")[0]
                self.assert_fatal(client.ask(message("p", last.replace(b"NONCE", nonce))), "08P01")


class Tls(GatewayTest):
    @classmethod
    def setUpClass(cls):
        folder = cls.enterClassContext(tempfile.TemporaryDirectory(prefix="weir-tls-"))
        cls.certificate, key = f"{folder}/certificate.pem", f"{folder}/key.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-sha384",
                        "-nodes", "-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1",
                        "-keyout", key, "-out", cls.certificate], check=True, capture_output=True)
        cls.arguments = ("--tls-cert", cls.certificate, "--tls-key", key)
        super().setUpClass()

    def encrypted(self):
        client = self.socket()
        client.start_tls(ssl.create_default_context(cafile=self.certificate))
        return client

    def test_verified_and_bound_with_large_messages_both_ways(self):
        connection = self.connect(sslmode="verify-full", sslrootcert=self.certificate, channel_binding="require")
        text = "é" * 2_000_000
        self.assertTrue(connection.execute("SELECT %s::text", [text]).fetchone()[0] == text)

    def test_wrong_password(self):
        with self.assertRaisesRegex(psycopg.OperationalError, "password authentication failed"):
            self.connect(sslmode="require", password="guess")

    def test_binding_and_on_loopback_tls_are_optional(self):
        self.assertEqual(self.encrypted().log_in().status, "I")
        self.assertEqual(self.socket().log_in().status, "I")

    def test_binding_must_name_this_certificate(self):
        header = b"p=tls-server-end-point,,"
        for certificate, sqlstate in [(None, None), (b"another", "28000")]:
            client = self.encrypted()
            client.ask(startup(), until="R")
            challenge = client.start_scram(header + b"n=,r=nonce", "SCRAM-SHA-256-PLUS").bodies("R")[0][4:]
            end_point = hashlib.sha384(certificate or client.socket.getpeercert(binary_form=True)).digest()
            self.assertEqual(client.finish_scram(challenge, binding=header + end_point).error.get("C"), sqlstate)

    def test_client_that_saw_no_offer_to_bind_is_refused(self):
        client = self.encrypted()
        client.ask(startup(), until="R")
        self.assert_fatal(client.start_scram(b"y,,n=,r=nonce"), "28000")

    def test_plain_bytes_behind_the_request_are_refused(self):
        self.assert_fatal(self.socket().ask(message("", int32(TLS_REQUEST)), startup()), "08P01", "unencrypted")

    def test_failed_handshake_is_logged(self):
        client = self.socket()
        client.ask_to_encrypt(TLS_REQUEST)
        client.send(startup())
        self.gateway.wait_for_log("TLS failed")
        self.assertEqual(self.encrypted().log_in().status, "I")
