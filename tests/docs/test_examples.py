"""Every example in the README, the manual, the man page and the headers works, and prints what the page shows.

Each page's blocks run in order, on fresh samples. A block's kind, after its opening fence, says how: see runners.py.
"""

import re
import shutil
import unittest

import manual
import runners
from stage import HOST, Desk, Stage, refuse_strangers

# tests/release/fresh_debian.sh runs these three, and CI the last, which runs this test.
QUICKSTART = ["./quickstart", "sudo make -C _build-release install", "./quickstart test"]
WITH_GATEWAY = ("clients.md", "c-api.md", "odbc.md")
# What a page takes for granted.
SETUP = {
    "extensions.md": """weir --catalog page.db -c "
        CREATE TABLE sales (id bigint, amount numeric) PARTITIONED BY (day date, region text) LOCATION 'data/sales';
        ALTER TABLE sales RECOVER PARTITIONS" """,
    "scaling.md": "openssl req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=gateway",
    "security.md": "weir --catalog page.db -c 'CREATE VIEW monthly_totals AS SELECT 1'",
    "server.md": "mkdir -p etc/systemd/system var/lib/weir"}
# What each example of a page or section must print, where the page does not show it. The last order is 102.
PRINTS = {"clients.md": r"\b102\b|processed: 400/400", "weir.h": r"\Alamp\n\Z", "weir.1": r"GB +\| 148.49",
          ("odbc.md", "The ODBC driver"): r"(?s)\| 102 .*\| 102 |\| 5 ", ("odbc.md", "Recipes"): r"\| 5 |\A2\n",
          ("c-api.md", "Client-side relations"): r"(?s)COPY 2.* 2 \| Bo", ("c-api.md", "Embedded SQL"): "order 1: gift",
          ("scaling.md", "Several gateways"): r"(?m)^ +5$|^GRANT$"}


def is_quickstart(block):
    return [line.partition("#")[0].strip() for line in block.text.splitlines()] == QUICKSTART


class Examples(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.stage = cls.enterClassContext(Stage())

    def run_page(self, name, blocks):
        desk = self.enterContext(Desk(self.stage, name))
        if name in WITH_GATEWAY:
            desk.start_gateway()
        if name in SETUP:
            runners.output_of(desk, SETUP[name])
        for block in blocks:
            with self.subTest(str(block)):
                output = runners.run(desk, block, status=1 if block.text.startswith("weir verify") else 0)
                if wanted := PRINTS.get((name, block.heading), PRINTS.get(name)):
                    self.assertRegex(output, wanted)
                if name == "weir_extension.h":
                    self.check_refuses_truncate(desk)
                if block.heading == "Running under systemd":
                    self.check_unit(desk)

    def check_refuses_truncate(self, desk):
        self.assertEqual(desk.shell("weir --extension ./example.so shop.db -c 'TRUNCATE shop.items'"),
                         (1, "ERROR: no TRUNCATE here (SQLSTATE 42501)\n"))

    def check_unit(self, desk):
        """As much of `systemctl enable --now` as needs no systemd running."""
        unit = desk.localize((desk.folder / "etc/systemd/system/weir.service").read_text())
        keys = dict(re.findall(r"^(\w+)=(.*)", unit, re.MULTILINE))
        self.assertIn("42", runners.output_of(desk, f"""
            set -a; . {keys['EnvironmentFile']}; STATE_DIRECTORY={keys['WorkingDirectory']}
            start_server {HOST}:{desk.port} {keys['ExecStart']}
            PGPASSWORD=$WEIR_PASSWORD psql -U weir weir -c 'SELECT 6 * 7 AS answer'""").split())
        if not shutil.which("systemd-analyze"):
            self.skipTest("systemd is not installed")
        desk.write("weir.service", unit)
        self.assertNotIn("weir.service", runners.output_of(desk, "systemd-analyze verify ./weir.service"))


def add_test(page):
    blocks = [block for block in manual.blocks(page)
              if block.kind not in runners.NOT_EXAMPLES and not manual.needs_trino(block) and not is_quickstart(block)]
    if blocks:
        setattr(Examples, "test_" + re.sub(r"\W", "_", page.name), lambda self: self.run_page(page.name, blocks))


for each in manual.PAGES:
    add_test(each)


class NothingSlipsThrough(unittest.TestCase):
    def test_the_man_page_and_each_header_have_an_example(self):
        for page in manual.PAGES:
            self.assertTrue(page.suffix == ".md" or manual.blocks(page), page)

    def test_a_block_that_would_not_run(self):
        for text in ("```\nSELECT 1\n```\n", "```ruby\nputs 1\n```\n", "# Output of nothing\n```text\n1\n```\n",
                     "Indented:\n\n    SELECT 1\n", "- In a list\n  ```sql\n  SELECT 1\n  ```\n", "~~~sql\n~~~\n"):
            with self.subTest(text), self.assertRaises(ValueError):
                runners.run(None, *manual.markdown_blocks("page.md", text))

    def test_an_example_that_would_reach_outside(self):
        refuse_strangers(f"psql -h {HOST} -p 7; weir h2://sa@{HOST}:7/erp /scratch/a.db", {7}, "/scratch")
        for text in ("weir postgresql://app@db9/crm", f"weir postgresql://{HOST}/crm", "weir postgresql:///crm",
                     f"weir h2://{HOST}:7,{HOST}:8/erp", "psql -h db9 -p 7", f"Server={HOST};UID=weir", "psql -p 8",
                     "weir serve --listen [::]:7", "cp a /opt/a"):
            with self.subTest(text), self.assertRaises(ValueError):
                refuse_strangers(text, {7}, "/scratch")

    def test_output_that_differs(self):
        self.assertTrue(runners.is_as_shown("a\nb\nc 12 d  \n\n", "...\nc ... d\n"))
        for output in ("a\n", "a\nb\nc\n", "a\nb!\n", "z\na\nb\n"):
            self.assertFalse(runners.is_as_shown(output, "a\nb\n"), output)
