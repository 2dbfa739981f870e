"""Asynchronous execution, through the driver manager."""

import ctypes
import os
import sys
import tempfile
import time
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "harness"))
import host  # noqa: E402

DRIVER = Path(os.environ["WEIR_TEST_BUILD"]) / ".libs/libweirodbc.so"
host.restart_for(DRIVER)
ODBC = ctypes.CDLL("libodbc.so.2")
ENVIRONMENT, CONNECTION, STATEMENT = 1, 2, 3
SUCCESS, STILL_EXECUTING, ERROR, NO_DATA = 0, 2, -1, 100
ATTR_ASYNC_ENABLE, ATTR_ODBC_VERSION, NTS, C_CHAR = 4, 200, -3, 1


def call(name, *arguments):
    return ctypes.c_short(getattr(ODBC, name)(*arguments)).value


class AsyncTest(unittest.TestCase):
    def allocate(self, kind, parent):
        handle = ctypes.c_void_p()
        self.assertEqual(call("SQLAllocHandle", kind, parent, ctypes.byref(handle)), SUCCESS)
        self.addCleanup(lambda: self.assertEqual(call("SQLFreeHandle", kind, handle), SUCCESS))
        return handle

    def setUp(self):
        environment = self.allocate(ENVIRONMENT, None)
        call("SQLSetEnvAttr", environment, ATTR_ODBC_VERSION, ctypes.c_void_p(3), 0)
        connection = self.allocate(CONNECTION, environment)
        keys = f"Driver={DRIVER};Catalog={self.enterContext(tempfile.TemporaryDirectory())}/catalog".encode()
        self.assertEqual(call("SQLDriverConnect", connection, None, keys, NTS, None, 0, None, 0), SUCCESS)
        self.addCleanup(call, "SQLDisconnect", connection)
        self.statement = self.allocate(STATEMENT, connection)
        self.assertEqual(call("SQLSetStmtAttr", self.statement, ATTR_ASYNC_ENABLE, ctypes.c_void_p(1), 0), SUCCESS)

    def poll(self, name, *arguments):
        """The outcome of a call that first says that it is still executing."""
        self.assertEqual(call(name, self.statement, *arguments), STILL_EXECUTING)
        return self.finish(name, *arguments)

    def finish(self, name, *arguments):
        while (outcome := call(name, self.statement, *arguments)) == STILL_EXECUTING:
            time.sleep(0.001)
        return outcome

    def value(self):
        text = ctypes.create_string_buffer(20)
        self.assertEqual(call("SQLFetch", self.statement), SUCCESS)
        self.assertEqual(call("SQLGetData", self.statement, 1, C_CHAR, text, ctypes.c_long(len(text)), None), SUCCESS)
        return text.value

    def sqlstate(self):
        state = ctypes.create_string_buffer(6)
        call("SQLGetDiagRec", STATEMENT, self.statement, 1, state, None, None, 0, None)
        return state.value

    def test_a_batch(self):
        self.assertEqual(self.poll("SQLExecDirect", b"SELECT 6 * 7; SELECT 'next'", NTS), SUCCESS)
        self.assertEqual(self.value(), b"42")
        self.assertEqual(call("SQLMoreResults", self.statement), SUCCESS)
        self.assertEqual(self.value(), b"next")
        self.assertEqual(call("SQLMoreResults", self.statement), NO_DATA)

    def test_an_error(self):
        self.assertEqual(call("SQLPrepare", self.statement, b"SELECT 1 / n FROM generate_series(0, 0) n", NTS), SUCCESS)
        self.assertEqual((self.poll("SQLExecute"), self.sqlstate()), (ERROR, b"22012"))

    def test_cancel(self):
        sql = b"SELECT pg_sleep(600)"
        self.assertEqual(call("SQLExecDirect", self.statement, sql, NTS), STILL_EXECUTING)
        self.assertEqual(call("SQLCancel", self.statement), SUCCESS)
        self.assertEqual((self.finish("SQLExecDirect", sql, NTS), self.sqlstate()), (ERROR, b"HY008"))
        self.assertEqual(self.poll("SQLExecDirect", b"SELECT 1", NTS), SUCCESS)
        self.assertEqual(self.value(), b"1")
