"""An item's words in stretches that can be quoted: whole sentences, and code with its lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from brainmail.text import shape as shapes
from brainmail.text.sentences import language_of, split_paragraph, word_count

_LONGEST_PIECE = 70  # words; longer code, or a sentence that never ends, is cut
_LONGEST_LINE = 600  # characters
_LEANS_BACK = re.compile(r"(?:It|Its|This|That|These|Those|They|He|She|But|So|Instead|However)\b")
_VERBATIM = (shapes.CODE, shapes.TABLE_ROW)


@dataclass(frozen=True)
class Piece:
    """A sentence, a heading or some lines of code, by its place in the text."""

    start: int
    end: int
    mark: str
    words: int

    @property
    def is_verbatim(self) -> bool:
        return self.mark in _VERBATIM

    @property
    def is_heading(self) -> bool:
        return self.mark in shapes.HEADINGS


class CutText:
    def __init__(self, text: str, shape: str = "") -> None:
        self.text = text
        self.language = language_of(text)
        self.pieces = [
            Piece(start, end, mark, word_count(text[start:end]))
            for start, end, mark in _spans(text, shape, self.language)
        ]
        self.words = sum(piece.words for piece in self.pieces)

    def stretches(self, words: int) -> list["Stretch"]:
        """Return stretches of about so many words, each overlapping the one before by half."""
        found: list[Stretch] = []
        first = 0
        while first < len(self.pieces) and not (found and found[-1].stop == len(self.pieces)):
            found.append(self.starting_at(first, words))
            first += (found[-1].stop - first + 1) // 2
        return found

    def opens_section(self, at: int) -> bool:
        return self.pieces[at].is_heading and not self.pieces[at - 1].is_heading

    def opens_paragraph(self, at: int) -> bool:
        """Whether a line ends before this piece. The text's two ends count."""
        if at in (0, len(self.pieces)):
            return True
        return "\n" in self.text[self.pieces[at - 1].end : self.pieces[at].start]

    def following(self, place: int, words: int) -> "Stretch | None":
        """Return about so many words that come after a place in the text."""
        later = (at for at, piece in enumerate(self.pieces) if piece.start >= place)
        return next((self.starting_at(at, words).completed(words + 20) for at in later), None)

    def code_following(self, place: int, words: int) -> "Stretch | None":
        """Return the next block of code after a place in the text, with the line before it."""
        later = (at for at, p in enumerate(self.pieces) if p.start >= place and p.is_verbatim)
        if (first := next(later, None)) is None:
            return None
        run = takewhile(lambda piece: piece.is_verbatim, self.starting_at(first, words).pieces)
        return Stretch(self, first, first + len([*run])).completed(words + 40)

    def starting_at(self, first: int, words: int) -> "Stretch":
        stop, size = first + 1, self.pieces[first].words
        while stop < len(self.pieces) and (size := size + self.pieces[stop].words) <= words:
            stop += 1
        return Stretch(self, first, stop)


@dataclass(frozen=True)
class Stretch:
    """A run of a text's pieces."""

    of: CutText
    first: int
    stop: int

    @property
    def pieces(self) -> Sequence[Piece]:
        return self.of.pieces[self.first : self.stop]

    @cached_property
    def text(self) -> str:
        return self.of.text[self.pieces[0].start : self.pieces[-1].end]

    @property
    def sentences(self) -> list[str]:
        return [self.of.text[piece.start : piece.end] for piece in self.pieces]

    @property
    def words(self) -> int:
        return sum(piece.words for piece in self.pieces)

    @property
    def is_only_headings(self) -> bool:
        return all(piece.is_heading for piece in self.pieces)

    def completed(self, most: int) -> "Stretch":
        """Return it with what it announces or asks, and the sentence that it needs, if they fit."""
        pieces, first, stop = self.of.pieces, self.first, self.stop

        def fits(start: int, end: int) -> bool:
            return start >= 0 and end <= len(pieces) and Stretch(self.of, start, end).words <= most

        while stop - first > 1 and pieces[stop - 1].is_heading:
            stop -= 1
        ending = Stretch(self.of, stop - 1, stop).text
        if fits(first, stop + 1) and (ending.endswith((":", "?")) or pieces[stop - 1].is_heading):
            stop += 1
        leans_back = pieces[first].is_verbatim or _LEANS_BACK.match(self.text)
        if leans_back and fits(first - 1, stop) and not pieces[first - 1].is_verbatim:
            first -= 1
        if first == 0 and stop > 1 and pieces[0].is_heading:  # the title, which is cited anyway
            first = 1
        return Stretch(self.of, first, stop)

    def in_one_section(self, keeping: str) -> "Stretch":
        """Return the part under one heading that has these words, or else all of it."""
        starts = [at for at in range(self.first + 1, self.stop) if self.of.opens_section(at)]
        parts = (Stretch(self.of, *ends) for ends in pairwise([self.first, *starts, self.stop]))
        telling = (part for part in parts if not part.is_only_headings)
        return next((part for part in telling if keeping and keeping in part.text), self)

    def to_paragraph_end(self, most: int) -> "Stretch":
        """Go on for as long as the paragraph does, within so many words."""
        longer = Stretch(self.of, self.first, self.stop + 1)
        goes_on = not self.of.opens_paragraph(self.stop) and longer.words <= most
        return longer.to_paragraph_end(most) if goes_on else self

    def from_paragraph_start(self, most: int) -> "Stretch":
        longer = Stretch(self.of, self.first - 1, self.stop)
        goes_back = not self.of.opens_paragraph(self.first) and longer.words <= most
        return longer.from_paragraph_start(most) if goes_back else self

    def without_lead_in(self) -> "Stretch | None":
        """Drop a last sentence that announces more: the next quote would pass for that."""
        last = self.pieces[-1]
        is_lead_in = self.of.text[last.end - 1] == ":" and not last.is_verbatim
        if not is_lead_in or self.stop == len(self.of.pieces):
            return self
        said = [at for at in range(self.first, self.stop - 1) if not self.of.pieces[at].is_heading]
        return Stretch(self.of, self.first, said[-1] + 1) if said else None

    def without(self, others: Sequence["Stretch"], keeping: str) -> "Stretch | None":
        """Return the part that none of the others has, unless that lacks the words to keep."""
        taken = {at for o in others if o.of is self.of for at in range(o.first, o.stop)}
        free = [at for at in range(self.first, self.stop) if at not in taken]
        if not free or free[-1] - free[0] >= len(free):
            return None
        rest = Stretch(self.of, free[0], free[-1] + 1)
        return rest if keeping in rest.text or keeping not in self.text else None

    def within(self, most: int, keeping: str) -> "Stretch | None":
        """Return it cut down to so many words from its ends, if the words to keep can stay."""
        if self.words <= most:
            return self
        if keeping and self.stop - self.first > 1:
            for first, stop in ((self.first, self.stop - 1), (self.first + 1, self.stop)):
                if keeping in (shorter := Stretch(self.of, first, stop)).text:
                    return shorter.within(most, keeping)
        return None


def _spans(text: str, shape: str, language: str) -> Iterator[tuple[int, int, str]]:
    at = 0
    for block in shapes.blocks(text, shape):
        is_verbatim = block.mark in _VERBATIM
        parts = _runs_of_lines(block.text) if is_verbatim else split_paragraph(block.text, language)
        for part in (cut for whole in parts for cut in _cut(whole, block.mark)):
            if part.strip() and (start := text.find(part, at)) >= 0:
                at = start + len(part)
                yield start, at, block.mark


def _runs_of_lines(code: str) -> Iterator[str]:
    run: list[str] = []
    size = 0
    for line in code.split("\n"):
        words = word_count(line)
        if run and size + words > _LONGEST_PIECE:
            yield "\n".join(run).strip("\n")
            run, size = [], 0
        run.append(line)
        size += words
    yield "\n".join(run).strip("\n")


def _cut(part: str, mark: str) -> Iterator[str]:
    size = _LONGEST_LINE * (2 if mark in _VERBATIM else 1)
    while len(part) > size:
        end = max(part.rfind("\n", size // 2, size), 0) or max(part.rfind(" ", 1, size), 0) or size
        yield part[:end]
        part = part[end:].lstrip(" \n")
    yield part
