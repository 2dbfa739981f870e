"""Each fault gets one clear error and exit status 1, and no error shows a password."""

import os
import socket

from support import H2, POSTGRES, CommandTest, psql

PASSWORD = "hunter2secret"


class BadInputTest(CommandTest):
    def refusing_address(self):
        """A port of our own that accepts no connection."""
        holder = self.enterContext(socket.socket())
        holder.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{holder.getsockname()[1]}"

    def test_syntax_error_has_a_caret(self):
        self.assertEqual(self.failure("42601", "-c", "SELECT 1,\n  '日本' FROM FROM"),
                         'ERROR: syntax error at or near "FROM" (SQLSTATE 42601)\n'
                         "LINE 2:   '日本' FROM FROM\n"
                         "                      ^\n")

    def test_long_line_is_cut_around_the_caret(self):
        _, line, caret = self.failure("42703", "-c", f"SELECT {'1, ' * 200} wrong {', 1' * 200}").splitlines()
        self.assertLess(len(line), 130)
        self.assertEqual(line.index("wrong"), caret.index("^"))

    def test_error_in_a_file_names_its_line(self):
        (self.folder / "report.sql").write_text("-- heading\n\nSELECT 1,\n  wrong;\n")
        errors = self.failure("42703", "-f", "report.sql")
        self.assertIn("LINE 4:   wrong;\n", errors)
        self.assertIn("report.sql:3", errors)

    def test_unknown_names_get_a_hint(self):
        self.assertRegex(self.failure("42P01", "shop.db", "-c", "TABLE shop.ordres"), r"HINT: .*orders")
        self.assertRegex(self.failure("42703", "shop.db", "-c", "SELECT totl FROM orders"), r"HINT: .*total")

    def test_unreachable_source(self):
        for scheme in ("postgresql", "h2"):
            with self.subTest(scheme):
                uri = f"far={scheme}://app:{PASSWORD}@{self.refusing_address()}/db"
                errors = self.failure("08...", uri, "-c", "TABLE far.t")
                self.assertIn('"far"', errors)
                self.assertNotIn(PASSWORD, errors)

    def test_unreachable_source_does_not_hide_the_others(self):
        uri = f"far=postgresql://app@{self.refusing_address()}/db"
        status, output, errors = self.run_weir(uri, "shop.db", "-c", r"\dt")
        self.assertEqual(status, 0)
        self.assertIn("orders", output)
        self.assertIn('WARNING: source "far"', errors)

    def test_wrong_password_for_postgres(self):
        psql("-c", "DROP ROLE IF EXISTS guarded", "-c", "CREATE ROLE guarded LOGIN PASSWORD 'right'")
        uri = POSTGRES.replace("postgres@", "guarded:{}@") + "/postgres"
        self.output(uri.format("right"), "-c", r"\dt postgres")
        errors = self.failure("08001", uri.format(PASSWORD), "-c", "TABLE postgres.t")
        self.assertIn("password", errors)
        self.assertNotIn(PASSWORD, errors)

    def test_wrong_password_for_h2(self):
        uri = f"erp={H2}/login_{os.getpid()}"
        self.output(uri, "-c", r"\dt erp")
        errors = self.failure("08001", uri.replace(":sa@", f":{PASSWORD}@"), "-c", "TABLE erp.t")
        self.assertNotIn(PASSWORD, errors)

    def test_no_error_shows_a_password(self):
        uri = f"postgresql://app:{PASSWORD}@{self.refusing_address()}/db"
        statements = [f"ATTACH '{uri}' crm", f"ATTACH '{uri}", f"ATACH '{uri}' AS crm", f"SELECT '{uri}'::int",
                      f"ATTACH '{uri}' AS crm WITH (nonesuch 1)", f"ATTACH '{uri}' AS crm WITH (dialect (a, b))",
                      f"ATTACH '{uri}' AS public", f"ALTER USER bo PASSWORD '{PASSWORD}'", f"\\x {uri}",
                      f"SELECT wrong, 'host=h password={PASSWORD}', 'odbc:UID=a;PWD={{{PASSWORD}}}'"]
        calls = [("-c", statement) for statement in statements]
        calls += [(uri.replace("postgresql", "nonesuch"),), ("--catalog", uri), ("-f", uri)]
        for arguments in calls:
            with self.subTest(arguments):
                self.assertNotIn(PASSWORD, self.failure(".....", *arguments))

    def test_missing_database_is_not_created(self):
        self.assertIn("absent.db", self.failure(".....", "absent.db", "-c", "SELECT 1"))
        self.assertFalse((self.folder / "absent.db").exists())

    def test_file_that_is_no_database(self):
        (self.folder / "notes.db").write_text("These are notes, and not a database.\n" * 10)
        self.assertRegex(self.failure(".....", "notes.db", "-c", "TABLE notes.t"), "notes.*not a.* database")

    def test_file_that_is_no_catalog_is_left_alone(self):
        before = (self.folder / "shop.db").read_bytes()
        self.assertIn("catalog", self.failure(".....", "--catalog", "shop.db", "-c", "SELECT 1"))
        self.assertEqual((self.folder / "shop.db").read_bytes(), before)

    def test_broken_dialect_file_names_its_line(self):
        (self.folder / "my.dialect").write_text("# mine\n\nthis is not an entry\n")
        errors = self.failure("F0000", "-c", "ATTACH 'shop.db' AS shop WITH (dialect './my.dialect')")
        self.assertRegex(errors, r"my\.dialect\D+3\b")

    def test_unreadable_scripts(self):
        self.assertIn("absent.sql", self.failure("58P01", "-f", "absent.sql"))
        self.assertIn("directory", self.failure("58030", "-f", "."))
        self.failure("22021", stdin=b"SELECT '\xff';")
        self.failure("22021", stdin=b"SELECT 1\0;")
        self.failure("42601", stdin=b"SELECT 'unfinished;\n")
        self.failure("42601", stdin=b"/* unfinished;\n")

    def test_wrong_backslash_commands(self):
        for command in (r"\nonesuch", r"\timing maybe", r"\q now", r"\d orders; SELECT 1"):
            with self.subTest(command):
                self.failure("42601", "shop.db", "-c", command)
