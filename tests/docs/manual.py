"""Finds the blocks of code and output in the README, the manual, the man page and the public headers."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md")), TOP / "docs/weir.1", *sorted(TOP.glob("src/include/*.h"))]

FENCE_OR_HEADING = re.compile(r"^#+ (?P<heading>.*)|^```(?P<kind>.*)\n(?P<text>(?:.*\n)*?)```$"
                              r"|(?P<stray>^ *(?:```|~~~)|(?<=\n\n)(?: {4}|\t)|<pre)", re.MULTILINE)
MAN_EXAMPLE = re.compile(r"^\.(?:EX|nf)\n(.*?)^\.(?:EE|fi)$", re.MULTILINE | re.DOTALL)
# An indented paragraph of a comment.
COMMENT_EXAMPLE = re.compile(r"^ +\*\n((?: +\* {3,}.*\n(?: +\*\n)?)+)", re.MULTILINE)


@dataclass
class Block:
    page: str
    line: int
    heading: str
    kind: str  # what follows the opening fence
    text: str
    shown: str | None = None  # the output that the page gives for it

    def __str__(self):
        return f"{self.page}:{self.line}"


def line_of(match):
    return match.string.count("\n", 0, match.start()) + 1


def markdown_blocks(name, text):
    """A `text` block is the output of the block before it. One that is first in its section stays, and is refused."""
    found, heading = [], ""
    for match in FENCE_OR_HEADING.finditer(text):
        if match["stray"]:
            raise ValueError(f"{name}:{line_of(match)}: put a block between ``` fences, at the margin")
        if match["heading"]:
            heading = match["heading"]
        elif match["kind"] == "text" and found and found[-1].heading == heading and found[-1].shown is None:
            found[-1].shown = match["text"]
        else:
            found.append(Block(name, line_of(match), heading, match["kind"], match["text"]))
    return found


def blocks(page):
    text = page.read_text(encoding="utf-8")
    if page.suffix == ".md":
        return markdown_blocks(page.name, text)
    if page.suffix == ".h":
        return [Block(page.name, line_of(match) + 1, "", "c", textwrap.dedent(re.sub(r"(?m)^ +\*", "", match[1])))
                for match in COMMENT_EXAMPLE.finditer(text)]
    return [Block(page.name, line_of(match), "", "sh", match[1].replace("\\-", "-"))
            for match in MAN_EXAMPLE.finditer(text)]


def needs_trino(block):
    """tests/trino runs these."""
    return block.page == "trino.md" or (block.page == "scaling.md" and block.heading in ("Offloading", "The choice"))
