"""The simple and the extended query protocol. Most cases are compared with PostgreSQL, message by message."""

from contextlib import closing
from urllib.parse import urlsplit

from gateway import POSTGRES, GatewayTest
from protocol import (FLUSH, SYNC, Client, bind, close, describe, execute, int16, int32, message, parse, query,
                      read_columns, read_report, run, startup, string)

SERIES = "SELECT g FROM generate_series(1, 4) g"
SAMPLES = """
    true, '-32768'::int2, '-2147483648'::int4, '-9223372036854775808'::int8, 9223372036854775807, 0, 9, 10, -1,
    1.5::float4, '-0'::float8, 'NaN'::float8, 12345.678900, 1e40, 'NaN'::numeric, 'é'::text, ''::varchar(3),
    'a'::char(3), 'n'::name, 'c'::"char", '\\x00ff'::bytea, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid, B'101',
    B'1'::varbit, date '1999-12-31', date 'infinity', time '23:59:59.5', timetz '01:02+03', timestamp '1970-01-01',
    timestamptz '2024-02-29 12:00+01', interval '1 mon -2 days 3 s', '{"b": 1,  "a": 2}'::json, '{"b": 1}'::jsonb,
    '$.a'::jsonpath, 4294967295::oid, ARRAY[1, NULL], ARRAY[['a'], ['b']], '{}'::date[], ROW(1, 'a'::text, NULL::date),
    NULL, NULL::int"""


def comparable(replies):
    """Reports are compared by their severity, code and position."""
    return [(kind, [read_report(body).get(field) for field in "SCP"] if kind in "EN" else body)
            for kind, body in replies.messages]


class AgainstPostgres(GatewayTest):
    def setUp(self):
        self.weir = self.client()
        self.postgres = self.enterContext(closing(Client(urlsplit(POSTGRES).port)))
        self.postgres.ask(startup(user="postgres", database="postgres", timezone="UTC"))

    def same(self, *messages, until="Z"):
        expected = self.postgres.ask(*messages, until=until)
        self.assertEqual(comparable(self.weir.ask(*messages, until=until)), comparable(expected), messages)
        return expected

    def same_queries(self, *texts):
        for sql in texts:
            self.same(query(sql))

    def test_simple_queries(self):
        self.same_queries("", " ; -- nothing", "SELECT 1;", "SELECT", "SELECT 1 WHERE false", "SELECT 1; ; VALUES (2)",
                          "SELECT ';' -- ;", "SELECT 1; -- done", "SELECT $1", "SHOW TimeZone")

    def test_error_positions_count_characters(self):
        self.same_queries("SELECT 'éé', nope", "SELECT 'éé';\n SELECT 'é', nope", "SELECT 'é'; SELEC", "SELECT (")
        self.same(parse("SELECT 'éé', nope"), SYNC)

    def test_script_is_one_transaction(self):
        self.same_queries("SET application_name = 'a'; SELECT nope; SELECT 2", "SHOW application_name",
                          "SET application_name = 'b'; COMMIT; SELECT nope", "SHOW application_name",
                          "SELECT 1; BEGIN; SELECT nope", "SELECT 1", "COMMIT", "COMMIT")

    def test_changed_settings_are_reported(self):
        self.same_queries("SET TimeZone = 'Asia/Tokyo'", "SET TimeZone = 'Asia/Tokyo'", "BEGIN",
                          "SET DateStyle = German", "ROLLBACK", "BEGIN; SET LOCAL application_name = 'x'", "COMMIT")

    def test_every_type_in_text_and_binary(self):
        for results in [[], [1]]:
            self.same(parse(f"SELECT {SAMPLES}"), bind(results=results), execute(), SYNC)

    def test_every_type_as_a_parameter(self):
        for code in (0, 1):
            sent = self.postgres.ask(parse(f"SELECT {SAMPLES}"), bind(results=[code]), describe("P"), execute(), SYNC)
            for column, cell in zip(read_columns(sent.bodies("T")[0]), sent.rows[0]):
                if column[0] != "row":
                    self.same(parse("SELECT $1", types=[column[3]]), bind(cell, formats=[code]), describe("P"),
                              execute(), SYNC)

    def test_formats_by_column(self):
        self.same(parse("SELECT $1::int, $2::int, 1.5::numeric(4,2)"),
                  bind(int32(7), b"8", formats=[1, 0], results=[0, 1, 1]), describe("P"), execute(), SYNC)

    def test_parameter_types_are_inferred(self):
        for sql, types in [("SELECT $1 + 1, $2", []), ("SELECT $1 = ANY($2)", [20, 0]), ("SELECT 1 LIMIT $1", [705]),
                           ("SELECT $2::date", []), ("SELECT 1", [23]), ("BEGIN", []), ("", [])]:
            self.same(parse(sql, types=types), describe("S"), SYNC)

    def test_suspended_portals(self):
        self.same(parse(SERIES), bind(portal="a"), bind(portal="b"), execute("a", 3), execute("b", 4), execute("a", 3),
                  execute("b", 1), execute("a"), SYNC)
        self.same(execute("a"), SYNC)

    def test_portals_and_cursors_are_the_same(self):
        self.same_queries("BEGIN", f"DECLARE c CURSOR FOR {SERIES}", f"DECLARE b BINARY CURSOR FOR {SERIES}", "FETCH b")
        self.same(parse(SERIES), bind(portal="p"), execute("p", 1), describe("P", "c"), execute("c", 1), SYNC)
        self.same_queries("MOVE 1 IN p", "FETCH 1 FROM p", "CLOSE p")
        self.same(execute("p"), SYNC)

    def test_named_statements(self):
        self.same(parse(SERIES, "s"), SYNC)
        self.same(parse("SELECT 2", "s"), SYNC)
        self.same_queries("EXECUTE s", "DEALLOCATE s", "PREPARE t AS SELECT 3")
        self.same(bind(name="t"), execute(), close("S", "t"), close("S", "t"), close("P", "none"), bind(name="t"), SYNC)

    def test_query_drops_the_unnamed_statement(self):
        self.same(parse("SELECT 1"), SYNC)
        self.same(bind(), execute(), SYNC)
        self.same_queries("SELECT 2")
        self.same(bind(), SYNC)

    def test_error_skips_to_sync_and_rolls_back(self):
        self.same(run("SET application_name = 'x'"), run("SELECT nope"), run("SELECT 1"), query("SELECT 2"), SYNC)
        self.same_queries("SHOW application_name")

    def test_failed_block(self):
        self.same(parse("SELECT 1", "s"), run("BEGIN"), run("SELECT nope"), SYNC)
        for messages in [parse("SELECT 1"), bind(name="s"), describe("S", "s"), run("ROLLBACK")]:
            self.same(messages, SYNC)

    def test_flush_answers_without_sync(self):
        self.same(parse(SERIES), describe("S"), FLUSH, until="T")
        self.same(parse("SELECT nope"), FLUSH, until="E")

    def test_empty_statement(self):
        self.same(parse(""), bind(), describe("P"), execute(), SYNC)

    def test_copy_out(self):
        self.same_queries("COPY (VALUES (1, 'a'), (2, NULL)) TO STDOUT; SELECT 1",
                          f"COPY ({SERIES}) TO STDOUT (FORMAT csv, HEADER)")
        self.same(parse(f"COPY ({SERIES}) TO STDOUT"), bind(), describe("P"), execute(limit=1), SYNC)

    def test_bad_messages_leave_the_connection_usable(self):
        number = parse("SELECT $1::int")
        for messages in [number + bind(), number + bind(b"x"), number + bind(b"1", formats=[0, 0]),
                         number + bind(b"1", formats=[2]), number + bind(b"1", results=[0, 0]),
                         number + bind(b"12345", formats=[1]), parse("SELECT $1") + bind(b"\xff"),
                         parse("SELECT $1") + bind(b"a\0b"), parse("SELECT $1") + bind(b"\xff", formats=[1]),
                         number + message("B", b"\0\0", int16(0), int16(1), int32(-2)),
                         number + message("B", b"\0\0", int16(0), int16(1), int32(99), b"1"),
                         message("P", b"no end"), message("P", b"\0SELECT 1\0", int16(9)), parse(b"SELECT '\xc3'"),
                         describe("X"), close("X"), message("D"), message("E", string(""), int32(0), b"more"),
                         message("d", b"stray") + message("c")]:
            self.same(messages, SYNC)
        self.same_queries(b"SELECT '\xed\xa0\x80'", b"SELECT 1\0more", "SELECT 1")


class GatewayOnly(GatewayTest):
    def test_columns_name_their_table(self):
        client = self.client()
        oid = int(client.query("SELECT 'shop.orders'::regclass::oid").rows[0][0])
        self.assertEqual(read_columns(client.query("SELECT total, id + 1 AS n FROM shop.orders").bodies("T")[0]),
                         [("total", oid, 2, 1700, -1, (10 << 16 | 2) + 4, 0), ("n", 0, 0, 20, 8, -1, 0)])

    def test_lost_framing_ends_only_that_connection(self):
        bystander = self.client()
        for bad in [b"Q" + int32(3), b"Q" + int32(-1), b"Q" + int32(1 << 30), b"S" + int32(20000), message("?"),
                    message("p", b"again\0")]:
            with self.subTest(bad):
                self.assert_fatal(self.client().ask(bad), "08P01")
        self.assertEqual(bystander.query("SELECT 1").rows, [(b"1",)])

    def test_unsupported_requests(self):
        client = self.client()
        self.assert_replies(client.ask(message("F", int32(1), int16(0), int16(0), int16(0))), "EZ", "0A000")
        self.assert_replies(client.ask(parse("SELECT $1", types=[869]), SYNC), "EZ", "0A000")

    def test_message_may_come_a_byte_at_a_time(self):
        client = self.client()
        for byte in run("SELECT 1") + SYNC:
            client.send(bytes([byte]))
        self.assert_replies(client.receive(), "12DCZ")

    def test_client_may_send_all_before_it_reads(self):
        cell = b"x" * 100_000
        replies = self.client().ask(parse("SELECT $1"), (bind(cell) + execute()) * 300, SYNC)
        self.assertTrue(replies.rows == [(cell,)] * 300)

    def test_error_does_not_repeat_a_password(self):
        error = self.client().query("SELECT 'postgresql://app:hunter2@db/crm'::int").error
        self.assertEqual(error["C"], "22P02")
        self.assertNotIn("hunter2", str(error))

    def test_driver_with_parameters_and_pipeline(self):
        connection = self.connect()
        with connection.pipeline():
            cursors = [connection.execute("SELECT remark FROM shop.orders WHERE id = %s", [key], prepare=True)
                       for key in (1, 2, 3)]
        self.assertEqual([cursor.fetchall() for cursor in cursors], [[("gift",)], [(None,)], []])


class Writes(GatewayTest):
    COPY = "COPY shop.orders FROM STDIN"

    def count(self, client, key):
        return int(client.query(f"SELECT count(*) FROM shop.orders WHERE id = {key}").rows[0][0])

    def test_pipeline_commits_or_fails_as_one(self):
        client, insert = self.client(), "INSERT INTO shop.orders VALUES (40, 1)"
        self.assert_replies(client.ask(run(insert), run(insert), SYNC), "12C12EZ", "23505")
        self.assertEqual(self.count(client, 40), 0)
        self.assertEqual(client.ask(run(insert), FLUSH, until="CE").tags, ["INSERT 0 1"])
        client.cancel()
        self.assert_replies(client.ask(SYNC), "Z")
        self.assertEqual(self.count(self.client(), 40), 1)

    def test_chunks_break_anywhere(self):
        client = self.client()
        self.assertEqual(client.ask(run(self.COPY), SYNC, until="GZ").bodies("G"), [b"\0" + int16(3) + int16(0) * 3])
        chunks = [message("d", bytes([byte])) for byte in "10\t1\té\n11\t2\t\\N\n".encode()]
        self.assertEqual(client.ask(*chunks, message("d"), message("c"), SYNC).tags, ["COPY 2"])
        self.assertEqual(client.query("SELECT remark FROM shop.orders WHERE id = 10").rows, [("é".encode(),)])

    def test_client_gives_up(self):
        client = self.client()
        replies = client.ask(query(self.COPY), message("d", b"20\t1\ta\n"), message("f", string("never mind")))
        self.assert_replies(replies, "GEZ", "57014")
        self.assertEqual(self.count(client, 20), 0)

    def test_data_after_a_bad_row_is_dropped(self):
        client = self.client()
        replies = client.ask(query(self.COPY), message("d", b"x\t1\ta\n"), message("d", b"30\t1\ta\n"), message("c"))
        self.assert_replies(replies, "GEZ", "22P02")
        self.assertEqual(self.count(client, 30), 0)

    def test_cancel_reaches_a_copy_that_waits(self):
        client = self.client()
        self.assertEqual(client.ask(query(self.COPY), until="GZ").kinds, "G")
        client.cancel()
        self.assert_replies(client.receive(), "EZ", "57014")
