"""A brief run of smith.py."""

import unittest

import smith
from gateway import WEIR


class Sqlsmith(unittest.TestCase):
    def test_no_statement_is_a_fault(self):
        states = smith.run_seed(WEIR, seed=1, count=300)
        self.assertEqual(list(filter(smith.is_fault, states)), [])
        self.assertGreater(states["00000"], 200)
