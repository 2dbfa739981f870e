"""COPY FROM STDIN in a script: its data follows the statement."""

from support import CommandTest

START = "CREATE TEMP TABLE t (a int);\nCOPY t FROM STDIN;\n"
STARTED = "CREATE TABLE\nCOPY 2\n"


class CopyTest(CommandTest):
    def test_the_script_goes_on_after_the_data(self):
        script = START + "1\n2\n\\.\nSELECT sum(a) FROM t;"
        (self.folder / "script.sql").write_text(script)
        self.assertEqual(self.csv(stdin=script.encode()), STARTED + "sum\n3\n")
        self.assertEqual(self.csv("-f", "script.sql"), STARTED + "sum\n3\n")

    def test_the_end_of_the_input_ends_the_data(self):
        self.assertEqual(self.csv(stdin=(START + "1\n2").encode()), STARTED)

    def test_a_command_reads_standard_input(self):
        self.assertEqual(self.csv("-c", START, stdin=b"1\r\n2\r\n\\.\r\n"), STARTED)

    def test_the_data_counts_among_the_lines(self):
        (self.folder / "script.sql").write_text(START + "1\n2\n\\.\nSELECT nope;")
        status, _, errors = self.run_weir("-f", "script.sql")
        self.assertEqual(status, 1)
        self.assertIn("statement at script.sql:6", errors)
