"""The shape of a text: which of its lines are headings, prose, code and so on.

A page's `shape` has one mark for each line of its `text`, so whatever ranks, summarises or quotes
can tell prose from code without parsing the Markdown. A text with no shape is all paragraphs.
"""

from dataclasses import dataclass
from itertools import groupby
from typing import Literal

Genre = Literal["article", "thread", "repository", "paper", "transcript"]

PARAGRAPH = "p"
LIST_ITEM = "l"
QUOTE = "q"
CODE = "c"  # also a displayed formula
TABLE_ROW = "t"
CAPTION = "f"
SPEAKER = "s"  # names who wrote the lines that follow, up to the next such line
HEADINGS = "123456"
COMMENT_BY = "Comment by "  # opens a QUOTE that is a remark on the post above it


@dataclass(frozen=True)
class TextBlock:
    """One line of a text, or a whole run of code or table rows."""

    mark: str
    text: str
    line: int  # the number of its first line, from 0

    @property
    def is_heading(self) -> bool:
        return self.mark in HEADINGS

    @property
    def is_prose(self) -> bool:
        return self.mark in (PARAGRAPH, LIST_ITEM, QUOTE)


def blocks(text: str, shape: str) -> list[TextBlock]:
    """Return the blocks that hold any text, in order."""
    lines, start = text.split("\n"), 0
    found: list[TextBlock] = []
    for mark, run in groupby(shape[: len(lines)].ljust(len(lines), PARAGRAPH)):
        end = start + len([*run])
        texts = ["\n".join(lines[start:end])] if mark in (CODE, TABLE_ROW) else lines[start:end]
        found += [TextBlock(mark, each, at) for at, each in enumerate(texts, start) if each.strip()]
        start = end
    return found


def prose(text: str, shape: str) -> str:
    """Return the headings and the prose, without code, tables, captions or speakers' names."""
    return "\n".join(b.text for b in blocks(text, shape) if b.is_prose or b.is_heading)
