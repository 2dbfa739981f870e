"""COPY TO STDOUT gives PostgreSQL's bytes, whichever way each type's text is written."""

import psycopg

from gateway import POSTGRES, GatewayTest

ROWS = r"""
    SELECT -n::int2, n * 3000000000, -1.50 * n, n / 3::float8, date '2020-01-31' + n, n = 1,
           timestamp '2020-01-31 10:00:00.5', t, t::char(6), t::varchar, '\x5c'::bytea, ARRAY[t], 'NaN'::numeric
    FROM (VALUES (1, 'plain'), (2, E'a\tb\\\n'), (3, ''), (4, 'é,"-'), (NULL, NULL)) AS v (n, t)"""


def copied(connection, options):
    with connection.cursor().copy(f"COPY ({ROWS}) TO STDOUT ({options})") as copy:
        return b"".join(map(bytes, copy))


class CopyOut(GatewayTest):
    def test_formats(self):
        gateway, reference = self.connect(), self.enterContext(psycopg.connect(POSTGRES))
        for options in ("FORMAT text", "DELIMITER '-'", "DELIMITER ' ', NULL 'none'", "FORMAT csv",
                        "FORMAT csv, DELIMITER E'\\t', FORCE_QUOTE *", "FORMAT binary"):
            with self.subTest(options):
                self.assertEqual(copied(gateway, options), copied(reference, options))
