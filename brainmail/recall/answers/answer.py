"""An answer, its citations, and the entries that hold it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from brainmail.clock import from_ns
from brainmail.library.item import Item
from brainmail.library.library import Library
from brainmail.library.mentions import erase_mentions
from brainmail.text.layout import CODE_SPAN, FENCED
from brainmail.timeline import kinds
from brainmail.timeline.store import Timeline

OnText = Callable[[str], None]

UNSUPPORTED = "[not in your saves]"
_CODE_OR_MARK = re.compile(
    rf"{FENCED}|{CODE_SPAN}|(?P<mark> ?\[\d+(?:[,–-] ?\d+)*\])", re.MULTILINE
)
_AUTHOR = "answer_agent@1.0.0"


@dataclass(frozen=True)
class Citation:
    item: Item
    passage: str  # stored text: part of the item's page, note, summary or title


@dataclass(frozen=True)
class CitationMark:
    """One "[2]" in an answer's text, and the passage of that source which it points to."""

    at: int
    number: int
    passage: str


@dataclass(frozen=True)
class Answer:
    id: str
    question: str
    text: str  # "[1]" in it cites the first of `citations`
    citations: tuple[Citation, ...] = ()  # one for each item
    model: str | None = None  # None if the text only quotes
    subject: str = ""  # what was looked for, which a follow-up question may leave unsaid
    marks: tuple[CitationMark, ...] = ()
    unsupported: tuple[str, ...] = ()  # the sentences that UNSUPPORTED follows
    chat: str = ""  # the id of the conversation's first answer
    question_id: str = ""
    listing: Mapping[str, Any] = field(default_factory=dict)  # JSON: the list it showed, if any
    nearest: tuple[Item, ...] = ()  # those that a refusal ends by naming
    # If the text is a `lead` and then a line for each source: what each says beside its title and
    # days. A face that lists the sources shows these with them, and so names each item once.
    entries: tuple[str, ...] = ()

    @property
    def lead(self) -> str:
        """The text without the lines that `entries` stand for."""
        return self.text[: self.marks[0].at].rpartition("\n\n")[0] if self.entries else self.text

    @property
    def sources(self) -> list[Item]:
        return [source.item for source in self.citations]

    def stretches(
        self, start: int = 0, end: int | None = None
    ) -> Iterator[tuple[str, CitationMark | None]]:
        """Yield the text up to each mark with that mark, and then the rest."""
        for mark in self.marks:
            if start <= mark.at and (end is None or mark.at < end):
                yield self.text[start : mark.at], mark
                start = mark.at + len(f"[{mark.number}]")
        yield self.text[start:end], None

    def renumbered(self, numbers: Mapping[int, int]) -> str:
        """Return the lead with other numbers in its marks."""
        stretches = self.stretches(0, len(self.lead))
        return "".join(
            text + (f"[{numbers[mark.number]}]" if mark else "") for text, mark in stretches
        )


@dataclass(frozen=True)
class Chat:
    question: str  # the first
    answers: tuple[str, ...]  # their ids, oldest first
    at: datetime  # of the last


class AnswerText:
    """The text so far. Items are numbered in the order in which they are first cited."""

    def __init__(self, on_text: OnText) -> None:
        self.text = ""
        self.citations: list[Citation] = []
        self.marks: list[CitationMark] = []
        self.unsupported: list[str] = []
        self.nearest: tuple[Item, ...] = ()
        self.entries: list[str] = []
        self._on_text = on_text

    def add(self, text: str, sources: Sequence[Citation] = (), gap: str = "\n\n") -> None:
        # A saved text's own footnote marks must not pass for citations.
        text = _outside_code(text, lambda mark: mark.replace("[", "［").replace("]", "］"))
        piece = (gap if self.text else gap.rpartition("\n")[2].lstrip()) + text.rstrip()
        piece += _space_after(text) if sources else ""
        for source in sources:
            mark = CitationMark(len(self.text) + len(piece), self.number_of(source), source.passage)
            self.marks.append(mark)
            piece += f"[{mark.number}]"
        self.text += piece
        if not self.entries:
            self._on_text(piece)

    def add_entry(self, line: str, source: Citation, entry: str) -> None:
        if self.number_of(source) > len(self.entries):
            self.entries.append(entry)
            self.add(line, [source])

    def add_unsupported(self, sentence: str, gap: str) -> None:
        self.unsupported.append(sentence)
        self.add(f"{sentence}{_space_after(sentence)}{UNSUPPORTED}", gap=gap)

    def number_of(self, source: Citation) -> int:
        """Return the item's number, giving it the next if it has none."""
        ids = [cited.item.id for cited in self.citations]
        if source.item.id in ids:
            return ids.index(source.item.id) + 1
        self.citations.append(source)
        return len(self.citations)

    def start_again(self, notice: str) -> None:
        """Drop the text. Whoever has been shown some of it is given the notice."""
        if self.text:
            self._on_text(f"\n\n{notice}\n\n")
        self.text, self.citations, self.marks, self.unsupported = "", [], [], []


def without_marks(text: str) -> str:
    return _outside_code(text, lambda mark: "")


def _outside_code(text: str, change: Callable[[str], str]) -> str:
    return _CODE_OR_MARK.sub(lambda found: change(found[0]) if found["mark"] else found[0], text)


def _space_after(text: str) -> str:
    """A closing fence keeps its line to itself."""
    return "\n" if text.rstrip().endswith("```") else " "


def store_answer(
    timeline: Timeline, answer: Answer, parents: Sequence[str], drawn_on: Sequence[str]
) -> None:
    """Append the question, which hangs from `parents`, and the answer.

    The answer hangs from all that it draws on, so erasing any of that erases both.
    """
    content = {
        "content": answer.text,
        "citations": [{"item": s.item.id, "passage": s.passage} for s in answer.citations],
        "model": answer.model,
        "subject": answer.subject,
        "marks": list(map(asdict, answer.marks)),
        "unsupported": list(answer.unsupported),
        "chat": answer.chat,
        "listing": dict(answer.listing),
        **({"entries": list(answer.entries)} if answer.entries else {}),
    }
    with timeline.transaction():
        asked = {"content": answer.question}
        question = timeline.append(kinds.QUESTION, asked, parents, id=answer.question_id)
        sources = [question.id, *dict.fromkeys(drawn_on)]
        timeline.append(kinds.ANSWER, content, sources, author=_AUTHOR, id=answer.id)
        if timeline[answer.id].erased:  # a source was forgotten while the model wrote
            erase_mentions(timeline)


def load_answer(library: Library, id: str) -> Answer | None:
    entry = library.timeline.get(id)
    if not entry or entry.kind != kinds.ANSWER or entry.erased or not entry.parent:
        return None
    if library.withholds(entry):
        return None
    citations = []
    for cited in entry.content.get("citations", ()):
        if not (item := library.get(cited["item"])):
            return None
        citations.append(Citation(item, cited["passage"]))
    stored, listing = entry.content.get("marks"), entry.content.get("listing", {})
    nearest = library.get_many(() if citations else listing.get("nearest", ()))
    marks = (
        _marks_in(entry.text(), citations)
        if stored is None
        else (CitationMark(**m) for m in stored)
    )
    return Answer(
        id,
        library.timeline[entry.parent].text(),
        entry.text(),
        tuple(citations),
        entry.text("model") or None,
        entry.text("subject"),
        marks=tuple(marks),
        unsupported=tuple(entry.texts("unsupported")),
        chat=entry.text("chat") or id,
        question_id=entry.parent,
        listing=listing,
        nearest=tuple(nearest),
        entries=tuple(entry.texts("entries")),
    )


def _marks_in(text: str, citations: Sequence[Citation]) -> Iterator[CitationMark]:
    """Find the marks of an answer in format 1, which has one passage for each source."""
    for found in re.finditer(r"\[([1-9]\d{0,2})\]", text):
        if (number := int(found[1])) <= len(citations):
            yield CitationMark(found.start(), number, citations[number - 1].passage)


def load_chats(library: Library, limit: int, offset: int) -> list[Chat]:
    """Return what is left of each conversation, the one that went on last first."""
    timeline = library.timeline
    turns: dict[str, list[tuple[str, str, int]]] = {}
    for entry in timeline.entries(kinds.ANSWER):
        if entry.parent and not entry.erased and not library.withholds(entry):
            turn = (entry.id, entry.parent, entry.timestamp)
            turns.setdefault(entry.text("chat") or entry.id, []).append(turn)
    latest_first = sorted(turns.values(), key=lambda chat: -chat[-1][2])
    return [
        Chat(timeline[chat[0][1]].text(), tuple(id for id, _, _ in chat), from_ns(chat[-1][2]))
        for chat in latest_first[offset : offset + limit]
    ]
