"""The interactive shell, on a pseudo-terminal."""

import os

import pexpect

from support import PATIENCE_SECONDS, WEIR, CommandTest

PROMPT = "weir=> "
UP = "\x1b[A"


class ShellTest(CommandTest):
    def start(self):
        environment = {**os.environ, "HOME": str(self.folder), "TERM": "xterm"}
        environment.pop("WEIR_HISTORY", None)
        self.shell = pexpect.spawn(WEIR, ["shop.db"], cwd=self.folder, env=environment, encoding="utf-8",
                                   timeout=PATIENCE_SECONDS, dimensions=(40, 200))
        self.addCleanup(self.shell.close)
        self.shell.expect_exact(PROMPT)

    def type(self, keys, *expected):
        self.shell.send(keys)
        for text in expected:
            self.shell.expect_exact(text)

    def quit(self, keys="\\q\n"):
        self.shell.send(keys)
        self.shell.expect(pexpect.EOF)
        self.assertEqual(self.shell.wait(), 0)

    def test_statement_over_lines_and_after_a_failure(self):
        self.start()
        self.type("SELECT 1 / 0;\n", "(SQLSTATE 22012)", PROMPT)
        self.type("SELECT upper('é')\n", "weir-> ")
        self.type("|| 6 * 7;\n", "É42", "(1 row)", PROMPT)
        self.quit("\x04")

    def test_help_and_timing(self):
        self.start()
        self.type("\\?\n", "list indexes", PROMPT)
        self.type("\\timing\n", "Timing is on.", PROMPT)
        self.type("SELECT 1;\n", "Time: ", " ms", PROMPT)
        self.quit()

    def test_interrupt_cancels_a_statement_that_shows_progress(self):
        self.start()
        self.type("SELECT pg_sleep(600);\n", "Running for")
        self.type("\x03", "(SQLSTATE 57014)", PROMPT)
        self.type("SELECT 6 * 7;\n", "42", PROMPT)
        self.quit()

    def test_interrupt_drops_an_unfinished_statement(self):
        self.start()
        self.type("SELECT 'unfinished\n", "weir-> ")
        self.type("more", "more")
        self.type("\x03", PROMPT)
        self.type("SELECT 6 * 7;\n", "42", PROMPT)
        self.quit()

    def test_completion(self):
        self.start()
        self.type("SELE\tcount(*) + 40 FROM shop.or\tWHERE rema\tIS NULL;\n", "41", PROMPT)
        self.type("\\tim\ton\n", "Timing is on.", PROMPT)
        self.type("SELECT 1 FROM orders o WHERE o.\t", "id", "remark", "total")
        self.type("to\t> 100;\n", "(1 row)", PROMPT)
        self.quit()

    def test_history_outlasts_the_shell_but_keeps_no_password(self):
        self.start()
        self.type("SELECT 6 *\n", "weir-> ")
        self.type("7;\n", "42", PROMPT)
        self.type("SELECT length('postgresql://app:hunter2@db1/crm');\n", "(1 row)", PROMPT)
        self.quit("\x04")
        history = self.folder / ".weir_history"
        self.assertNotIn("hunter2", history.read_text())
        self.assertEqual(history.stat().st_mode & 0o077, 0)
        self.start()
        self.type(UP + "\n", "42", PROMPT)
        self.quit()
