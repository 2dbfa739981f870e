"""Arrow streams go through libweir and come back equal, as a real Arrow implementation sees them."""

import ctypes
import json
import os
import sys
import unittest
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "harness"))
import host  # noqa: E402

LIBRARY = Path(os.environ["WEIR_TEST_BUILD"]) / ".libs/libweir.so.0"
host.restart_for(LIBRARY, os.environ.get("WEIR_TEST_PYARROW"))
Stream = ctypes.c_void_p * 5

try:
    import pyarrow as pa
except ImportError:
    if os.environ.get("WEIR_TEST_PYARROW"):
        raise
    pa = None


@unittest.skipIf(pa is None, "pyarrow is not installed, and WEIR_TEST_PYARROW names no Python that has it")
class RoundTripTest(unittest.TestCase):
    def setUp(self):
        self.weir, self.conn = ctypes.CDLL(str(LIBRARY)), ctypes.c_void_p()
        self.weir.weir_errmsg.restype = ctypes.c_char_p
        self.check(self.weir.weir_open(None, ctypes.byref(self.conn)))
        self.addCleanup(self.weir.weir_close, self.conn)

    def check(self, status):
        if status != 0:
            raise ValueError(self.weir.weir_errmsg(self.conn).decode())

    def round_trip(self, table):
        stream = Stream()
        table.to_reader(max_chunksize=1000)._export_to_c(ctypes.addressof(stream))
        self.check(self.weir.weir_register_arrow(self.conn, b"t", stream))
        self.check(self.weir.weir_query_arrow(self.conn, b"TABLE t", stream))
        result = pa.RecordBatchReader._import_from_c(ctypes.addressof(stream)).read_all()
        result.validate(full=True)
        return result

    def test_types_that_come_back_the_same(self):
        samples = [
            (pa.bool_(), True), (pa.int16(), -2 ** 15), (pa.int32(), -2 ** 31), (pa.int64(), -2 ** 63),
            (pa.float32(), 0.1), (pa.float64(), 1e-300), (pa.decimal128(38, 2), Decimal("-" + "9" * 36 + ".05")),
            (pa.string(), "é\t\\"), (pa.string(), ""), (pa.binary(), b"\0\xff"), (pa.date32(), date(1900, 2, 28)),
            (pa.time64("us"), time(23, 59, 59, 999999)), (pa.timestamp("us"), datetime(1969, 12, 31, 1, 2, 3, 4)),
            (pa.timestamp("us", "UTC"), datetime(2024, 2, 29, tzinfo=timezone.utc)),
            (pa.month_day_nano_interval(), (1, -2, 3000)), (pa.list_(pa.int32()), [1, None, -3]),
            (pa.list_(pa.string()), ["a", "", None, '{"']), (pa.list_(pa.bool_()), [True, None, False]),
            (pa.list_(pa.decimal128(5, 2)), [Decimal("1.50")]), (pa.list_(pa.date32()), [])]
        table = pa.table({f"Column {i}": pa.array([value, None, value] * 3000, kind)
                          for i, (kind, value) in enumerate(samples)}).slice(1)
        self.assertTrue(self.round_trip(table).equals(table))

    def test_types_that_widen(self):
        for kind, value, expected in [
                (pa.int8(), -128, -128), (pa.uint8(), 255, 255), (pa.uint32(), 2 ** 32 - 1, 2 ** 32 - 1),
                (pa.uint64(), 2 ** 64 - 1, str(2 ** 64 - 1)), (pa.large_string(), "a", "a"), (pa.null(), None, None),
                (pa.string_view(), "short", "short"), (pa.string_view(), "long " * 9, "long " * 9),
                (pa.binary(2), b"ab", b"ab"), (pa.dictionary(pa.int8(), pa.string()), "word", "word"),
                (pa.date64(), date(1960, 1, 2), date(1960, 1, 2)), (pa.time32("s"), time(1, 2), time(1, 2)),
                (pa.timestamp("ns"), -1, datetime(1969, 12, 31, 23, 59, 59, 999999)),
                (pa.duration("ms"), timedelta(seconds=2), (0, 0, 2 * 10 ** 9)),
                (pa.decimal32(4, 1), Decimal("-1.5"), Decimal("-1.5")), (pa.decimal64(9, 0), 7, 7),
                (pa.large_list(pa.uint8()), [1, 2], [1, 2]), (pa.list_(pa.float64(), 2), [0.5, None], [0.5, None]),
                (pa.list_view(pa.int64()), [3], [3]), (pa.large_list_view(pa.binary()), [b"a"], [b"a"]),
                (pa.list_(pa.dictionary(pa.uint64(), pa.string())), ["a", "b", "a"], ["a", "b", "a"])]:
            with self.subTest(kind=kind):
                result = self.round_trip(pa.table({"a": pa.array([None, value], kind)}))
                self.assertEqual(result["a"].to_pylist(), [None, expected])

    def test_other_nesting_becomes_jsonb(self):
        point = pa.struct([("x", pa.int32()), ('the "tags"', pa.list_(pa.string())), ("day", pa.date32())])
        for kind, value, expected in [
                (pa.list_(pa.list_(pa.int8())), [[1], None, [2, None]], [[1], None, [2, None]]),
                (point, (1, ["é\n"], date(2024, 2, 29)), {"x": 1, 'the "tags"': ["é\n"], "day": "2024-02-29"}),
                (pa.list_(point), [None, (None, [], None)], [None, {"x": None, 'the "tags"': [], "day": None}]),
                (pa.map_(pa.int64(), pa.float64()), {1: 0.5, 2: None}, {"1": 0.5, "2": None}), (pa.struct([]), (), {})]:
            with self.subTest(kind=kind):
                result = self.round_trip(pa.table({"a": pa.array([value, None, value], kind)}).slice(1))
                self.assertEqual([text and json.loads(text) for text in result["a"].to_pylist()], [None, expected])

    def test_an_unsupported_type_is_named(self):
        for kind in pa.float16(), pa.list_(pa.float16()):
            with self.assertRaisesRegex(ValueError, 'column "a" has the unsupported Arrow type "e"'):
                self.round_trip(pa.table({"a": pa.array([None], kind)}))
