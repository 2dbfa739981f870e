#!/usr/bin/python3
"""Rewrites the list of functions in docs/sql.md from what a built Weir has: functions.py PATH-TO-WEIR"""

import csv
import re
import subprocess
import sys
import textwrap
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs/sql.md"
SECTION = re.compile(r"(?<=<!-- functions -->\n).*(?=<!-- end of functions -->)", re.DOTALL)
# pg_proc shows the function registry.
NAMES = """
SELECT CASE WHEN prokind = 'a' THEN 'Aggregate' WHEN prokind = 'w' THEN 'Window'
            WHEN proretset THEN 'Set-returning' ELSE 'Scalar' END,
       string_agg(DISTINCT proname::text, ' ' ORDER BY proname::text)
FROM pg_proc WHERE proname ~ '^[a-z]'
  AND NOT EXISTS (SELECT FROM pg_type WHERE pg_proc.oid IN (typinput, typoutput, typreceive, typsend))
GROUP BY 1 ORDER BY 1"""


def current_page(weir):
    output = subprocess.run([weir, "--format", "csv", "-c", NAMES], check=True, capture_output=True, text=True).stdout
    section = "".join(f"\n### {kind}\n\n```list\n{textwrap.fill(names, 120)}\n```\n"
                      for kind, names in list(csv.reader(output.splitlines()))[1:])
    return SECTION.sub(lambda _: section + "\n", PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    PAGE.write_text(current_page(sys.argv[1]), encoding="utf-8")
