"""A model's stream of text as clean statements: sentences, list items and blocks of code."""

import re
import textwrap
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from brainmail.models.cleaning import prose_with_code, visible
from brainmail.recall.answers.answer import UNSUPPORTED, without_marks
from brainmail.text.layout import FENCED
from brainmail.text.sentences import language_of, split_paragraph

_FENCE = re.compile(r"\s*(?:```|~~~)(?P<language>[^`]*)")
_LISTING = re.compile(FENCED, re.MULTILINE)
_ITEM_HEAD = re.compile(r"^<item>\nTitle: .*(?:\nBy: .*)?\n.*", re.MULTILINE)
_SHORTEST_CODE = 8  # characters; a shorter line, such as "Yes", is in a listing by chance
_LINE_START = re.compile(r"(?P<indent> *)(?:(?P<bullet>[-*+•])|(?P<number>\d{1,2}[.)])|#+|>) +")
# A line in bold with a number or a full stop is more often the answer itself.
_HEADING = re.compile(r" *(?:#+ .*[^.!?\s]|\*\*[^*\d]*[^*\d.!?]\*\*:?) *")
_ROW = re.compile(r"\s*\|(.*\|)\s*")
_CELL = re.compile(r"((?:`[^`]*`|\\\||[^|`\\]|[`\\])*+)\|")
_UNFINISHED_WORD = re.compile(r"\S*$")
_PAIRS = (("(", ")"), ("[", "]"), ("“", "”"), ("<", ">"))


@dataclass(frozen=True)
class Statement:
    gap: str  # what stands between it and the one before: white space, and a list's mark
    text: str
    is_heading: bool = False


def statements(pieces: Iterable[str], prompt: str = "") -> Iterator[Statement]:
    """Yield each statement as soon as it is known to be over.

    Code that is copied from the prompt is a block even with no fence: as prose, it would lose its
    indentation, comments and closing brackets. An item's copied heading is left out.
    """
    listed = {each.strip() for code in _LISTING.findall(prompt) for each in code.split("\n")}
    heads = {each for head in _ITEM_HEAD.findall(prompt) for each in head.split("\n")}
    splitter, line = _Splitter(listed, heads), ""
    for piece in _after_thinking(pieces):
        *whole, line = (line + piece).split("\n")
        for each in whole:
            yield from splitter.end_line(each)
        yield from splitter.so_far(line)
    yield from splitter.end_line(line)
    yield from splitter.end_code()


def _after_thinking(pieces: Iterable[str]) -> Iterator[str]:
    rest, opening = iter(pieces), ""
    for piece in rest:
        opening = (opening + piece).lstrip()
        if not "<think>".startswith(opening[:7]):
            break
        if "</think>" in opening:
            opening = opening.partition("</think>")[2]
            break
    else:
        return
    yield opening
    yield from rest


class _Splitter:
    def __init__(self, listed: Container[str], heads: Container[str]) -> None:
        self._listed = listed
        self._heads = heads
        self._is_unfenced = False
        self._gap = "\n\n"
        self._done = 0  # how much of the current line has been yielded
        self._code: list[str] | None = None  # the lines of an open block, after its fence
        self._language = ""
        self._columns: list[str] = []  # of the table that is open

    def so_far(self, line: str) -> Iterator[Statement]:
        """Yield the sentences of an unfinished line that another has begun to follow."""
        if self._code is not None or _FENCE.match(line) or line.lstrip().startswith("|"):
            return
        # The last word may be incomplete, and it decides whether a full stop ends a sentence.
        rest = _UNFINISHED_WORD.sub("", line[self._done :])
        if len(parts := _sentences(rest)) > 1:
            yield from self._prose(line, self._done + rest.rindex(parts[-1]))

    def end_line(self, line: str) -> Iterator[Statement]:
        fence = _FENCE.fullmatch(line)
        is_listed = line.strip() in self._listed
        if self._is_unfenced and (fence or not (is_listed or not line[:1].strip())):
            yield from self.end_code()
        elif self._code is None and is_listed and len(line) >= _SHORTEST_CODE and not self._done:
            self._code, self._language, self._is_unfenced = [], "", True
        if self._code is None and (row := _ROW.fullmatch(line)):
            yield from self._row([cell.strip() for cell in _CELL.findall(row[1])])
            return
        self._columns = []
        if self._code is not None:
            if fence:
                yield from self.end_code()
            else:
                self._code.append(visible(line))
        elif fence:
            self._code, self._language = [], re.sub(r"\W", "", fence["language"])[:20]
        elif line.strip() and (self._done or line.strip() not in self._heads):
            yield from self._line(line)
        else:
            self._gap = "\n\n"

    def end_code(self) -> Iterator[Statement]:
        if code := textwrap.dedent("\n".join(self._code or ())).strip("\n"):
            yield Statement("\n\n", f"```{self._language}\n{code}\n```")
            self._gap = "\n\n"
        self._code, self._is_unfenced = None, False

    def _row(self, cells: list[str]) -> Iterator[Statement]:
        """A table becomes a list, which has room for marks and fits a phone."""
        if not self._columns:
            self._columns = cells
        elif any(map(str.isalnum, "".join(cells))):
            yield from self._line(f"- {cells[0]}")
            for column, cell in zip_longest(self._columns[1:], cells[1:]):
                if cell:
                    yield from self._line(f"  - {column}: {cell}" if column else f"  - {cell}")

    def _line(self, line: str) -> Iterator[Statement]:
        yield from self._prose(line, len(line))
        self._gap, self._done = "\n\n" if self._gap.startswith("\n\n") else "\n", 0

    def _prose(self, line: str, end: int) -> Iterator[Statement]:
        is_heading = not self._done and end == len(line) and bool(_HEADING.fullmatch(line))
        if not self._done and (start := _LINE_START.match(line)):
            self._done = start.end()
            if mark := "-" if start["bullet"] else start["number"]:
                self._gap += f"{start['indent'][:8]}{mark} "
        elif not self._done and self._gap == "\n" and (indent := re.match(" {2,8}", line)):
            self._gap += indent[0]  # it goes on with a list's item
        written, self._done = line[self._done : end].replace(f" {UNSUPPORTED}", ""), end
        # Cleaning can join the halves of a mark, and a mark can keep the halves of a link apart.
        clean = without_marks(prose_with_code(without_marks(written)))
        for sentence in _sentences(clean):
            if any(map(str.isalnum, sentence)):
                yield Statement(self._gap, sentence, is_heading)
                self._gap = "" if sentence.endswith(("。", "！", "？")) else " "


def _sentences(text: str) -> list[str]:
    """Split a line, but not within code, brackets, a quotation or emphasis."""
    found, start, end = [], 0, 0
    for part in split_paragraph(text, language_of(text)):
        end = text.index(part, end) + len(part)
        if _is_closed(text[start:end]):
            found.append(text[start:end].strip())
            start = end
    return [*found, rest] if (rest := text[start:].strip()) else found


def _is_closed(text: str) -> bool:
    if text.count("`") % 2:
        return False
    words = re.sub(r"`[^`]*`|\S\*\*\d|\s[<>]=?\s|[<>]=?\d", "", text)
    is_open = any(words.count(left) > words.count(right) for left, right in _PAIRS)
    return not (is_open or words.count("**") % 2)
