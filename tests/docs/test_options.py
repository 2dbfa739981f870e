"""The man page and bash completion know every option that the command's help names."""

import os
import re
import subprocess
import unittest
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
WEIR = os.path.join(os.environ["WEIR_TEST_BUILD"], "weir")
SUBCOMMANDS = ([], ["serve"], ["verify"], ["odbc-install"])


def options(subcommand):
    text = subprocess.run([WEIR, *subcommand, "--help"], check=True, capture_output=True, text=True).stdout
    return set(re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", text, re.MULTILINE))


def completions(*words):
    script = '''. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _weir "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"'''
    return set(subprocess.run(["bash", "-c", script, TOP / "build-aux/completion/weir", WEIR, *words], check=True,
                              capture_output=True, text=True).stdout.split())


class Options(unittest.TestCase):
    def test_the_man_page_has_them_all_and_no_others(self):
        page = (TOP / "docs/weir.1").read_text().replace("\\-", "-")
        self.assertEqual(set(re.findall(r"--[a-z-]+", page)), set().union(*map(options, SUBCOMMANDS)))

    def test_completion(self):
        for subcommand in SUBCOMMANDS:
            self.assertEqual(completions(*subcommand, "--"), options(subcommand))
        self.assertEqual(completions("se"), {"serve"})
        self.assertEqual(completions("serve", "--tls"), {"--tls-cert", "--tls-key"})
        self.assertEqual(completions("--format", "j"), {"json"})
        self.assertEqual(completions("-f", "se"), set())
