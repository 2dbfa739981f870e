"""EXPLAIN's two formats."""

import json
import re

from support import CommandTest

# The connection is not known to any source, so the first condition stays local.
QUERY = "SELECT id FROM shop.orders WHERE current_setting(remark, true) IS NULL AND id < 2 ORDER BY remark DESC"
ESTIMATES = r"  \(cost=\d+\.\d\d\.\.\d+\.\d\d rows=\d+ width=\d+\)"


def nodes(plan):
    yield plan
    for child in plan.get("Plans", []):
        yield from nodes(child)


class ExplainTest(CommandTest):
    def explain(self, options, query=QUERY):
        rows = json.loads(self.output("--format=json", "shop.db", "-c", f"EXPLAIN {options} {query}"))
        return [row["QUERY PLAN"] for row in rows]

    def test_text_has_estimates_remote_sql_and_reasons(self):
        lines = self.explain("")
        headings = [lines[0], *(line for line in lines if line.lstrip().startswith("->  "))]
        for heading in headings:
            self.assertRegex(heading, ESTIMATES + "$")
        text = "\n".join(lines)
        self.assertRegex(text, r"->  Remote Scan on shop .*\n +Remote SQL: SELECT .* WHERE ")
        self.assertRegex(text, r"Sort Key: .* DESC")
        self.assertRegex(text, r"Kept Local: .*current_setting")

    def test_analyze_adds_what_happened(self):
        lines = self.explain("ANALYZE")
        self.assertRegex(lines[0], ESTIMATES + r" \(actual time=[\d.]+ rows=1 loops=1\)$")
        self.assertRegex(lines[-1], r"^Execution Time: [\d.]+ ms$")

    def test_figures_can_be_left_out(self):
        text = "\n".join(self.explain("(ANALYZE, COSTS off, TIMING off, SUMMARY off)"))
        self.assertIsNone(re.search("cost=|time=|Time:", text))
        self.assertIn("(actual rows=1 loops=1)", text)

    def test_json_counts_the_rows_of_each_remote_scan(self):
        [[report]] = self.explain("(ANALYZE, VERBOSE, FORMAT JSON)")
        [remote] = report["Remote"]
        self.assertEqual((remote["Source"], remote["Rows"]), ("shop", 1))
        [scan] = [node for node in nodes(report["Plan"]) if node["Node Type"] == "Remote Scan"]
        self.assertEqual((scan["Remote SQL"], scan["Actual Rows"]), (remote["SQL"], 1))

    def test_json_without_a_source(self):
        [[report]] = self.explain("(FORMAT JSON)", "SELECT '\"'")
        self.assertEqual(report["Remote"], [])

    def test_only_analyze_runs_the_query(self):
        query = "SELECT 1 / (id - 1) FROM shop.orders"
        self.assertTrue(self.explain("", query))
        self.failure("22012", "shop.db", "-c", f"EXPLAIN ANALYZE {query}")

    def test_bad_options(self):
        for options, sqlstate in {"nonesuch": "42601", "COSTS maybe": "42601", "TIMING": "22023",
                                  "FORMAT xml": "0A000", "FORMAT nonesuch": "22023"}.items():
            with self.subTest(options):
                self.failure(sqlstate, "-c", f"EXPLAIN ({options}) SELECT 1")
