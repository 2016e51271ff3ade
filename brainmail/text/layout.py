"""An answer's plain text as paragraphs, lists and code. No other markup is read, so no links."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

LIST_MARK = r"(?P<indent> *)(?:[-•]|(?P<number>\d{1,2})[.)]) "
FENCED = r"^ *```.*\n(?P<code>(?s:.*?))\n?^ *```"  # with re.MULTILINE
CODE_SPAN = r"`([^`\n]+)`"
# An item goes on over indented lines, and a paragraph over any, until a list or code begins.
_GOES_ON = r"(?! *(?:```|[-•] |\d{1,2}[.)] ))"
_PART = re.compile(
    rf"{FENCED}|^{LIST_MARK}(?P<item>.+(?:\n{_GOES_ON} +\S.*)*)"
    rf"|(?P<paragraph>\S.*(?:\n{_GOES_ON} *\S.*)*)",
    re.MULTILINE,
)


@dataclass
class AnswerPart:
    kind: Literal["paragraph", "code", "bullets", "numbers", "item"]
    text: str = ""
    at: int = 0  # where its text starts in the whole
    number: int = 0  # of a numbered item
    # A list's items, or what is under an item.
    parts: list["AnswerPart"] = field(default_factory=list)


def laid_out(text: str) -> list[AnswerPart]:
    parts: list[AnswerPart] = []
    open_items: list[tuple[int, AnswerPart]] = []  # each with its indent, the outermost first
    for found in _PART.finditer(text):
        if found["item"]:
            depth = len(found["indent"])
            open_items = [(indent, item) for indent, item in open_items if indent < depth]
        elif found["paragraph"] and not found["paragraph"].startswith("["):
            open_items = []  # code, and the citation under it, stay with their step
        siblings = open_items[-1][1].parts if open_items else parts
        if found["item"]:
            item = AnswerPart("item", found["item"], found.start("item"), int(found["number"] or 0))
            _add(item, siblings)
            open_items.append((depth, item))
        else:
            kind: Literal["paragraph", "code"] = "paragraph" if found["paragraph"] else "code"
            siblings.append(AnswerPart(kind, found[kind], found.start(kind)))
    return parts


def _add(item: AnswerPart, siblings: list[AnswerPart]) -> None:
    new = AnswerPart("numbers" if item.number else "bullets")
    if not siblings or siblings[-1].kind != new.kind:
        siblings.append(new)
    siblings[-1].parts.append(item)


def fenced_code(block: str) -> str | None:
    """Return what stands between the fences, if the block is one listing and nothing else."""
    found = re.fullmatch(FENCED, block.strip(), re.MULTILINE)
    return found["code"] if found else None


def code_spans(text: str) -> Iterator[tuple[str, bool]]:
    """Yield the pieces of a paragraph, each with whether it stood in backticks."""
    return ((piece, bool(at % 2)) for at, piece in enumerate(re.split(CODE_SPAN, text)))
