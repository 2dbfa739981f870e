"""A short run of the query generator, and its shrinker on a known fault."""

import os
import unittest
from random import Random

import generate
from choices import Choices, shrink
from queries import random_query
from schema import random_tables


class Generated(unittest.TestCase):
    def test_weir_agrees_with_postgresql(self):
        weir = os.path.join(os.environ["WEIR_TEST_BUILD"], "weir")
        self.assertEqual(generate.main([weir, "--queries", "800", "--per-seed", "100"]), 0)

    def test_a_long_query_shrinks_to_its_fault(self):
        random = Random(1)
        tables = random_tables(random)

        def has_fault(choices):
            return "LEFT JOIN" in random_query(choices, tables)[0]

        def still_fails(numbers):
            choices = Choices(replay=numbers)
            return choices.made if has_fault(choices) else None

        runs = (Choices(random) for _ in range(1000))
        long_run = next(run for run in runs if has_fault(run) and len(run.made) > 200)
        sql, _ = random_query(Choices(replay=shrink(long_run.made, still_fails)), tables)
        self.assertIn("LEFT JOIN", sql)
        self.assertLess(len(sql), 150, sql)
