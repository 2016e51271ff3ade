"""What an answer is made from: its sources, and what code has to say of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from brainmail.library.item import Item
from brainmail.library.library import Library
from brainmail.recall.answers.answer import Citation
from brainmail.text.passages import passages

NOTHING_FITS = "Nothing that you saved answers that, as far as I can tell."
_OPENING_CHARACTERS = 3000


@dataclass(frozen=True)
class Paragraph:
    text: str
    source: Citation | None = None
    entry: str | None = None  # as a line of a list: what it says beside its item's title and days


@dataclass(frozen=True)
class Evidence:
    sources: Sequence[Citation] = ()  # what a model is to read
    subject: str = ""  # what was looked for
    lead: str = ""  # what code says first
    quoted: Sequence[Paragraph] = ()  # the rest of the answer, if no model writes it
    is_list: bool = False  # every source is to be listed, whatever a model writes
    is_exact: bool = False  # code answers it, and no model
    may_be_misread: bool = False  # it is exact, but the rules guessed what was asked
    scope: str = ""  # the period and subject understood, as a sentence ahead of a model's answer
    is_sure: bool = True  # else a model that finds no answer in the sources is believed
    is_doubted: bool = False  # the quotes are only the closest, and say so
    at_hand: Sequence[str] = ()  # ids of sources that should do, so a model need not plan
    legend: str = ""  # tells a model what the question's numbers stand for
    drawn_on: Sequence[str] = ()  # other entries that it came from
    nearest: Sequence[Item] = ()  # to offer if nothing answers
    closest: Paragraph | None = None  # their best passage, if it only just fails to answer
    listing: Mapping[str, Any] = field(default_factory=dict)  # stored, for the next question


def plainly(sentence: str) -> Evidence:
    return Evidence(lead=sentence, is_exact=True)


def in_brief(library: Library, item: Item) -> Citation:
    if item.summary:
        return Citation(item, item.summary)
    text = (library.text(item) or item.note)[:_OPENING_CHARACTERS]
    return Citation(item, next(iter(passages(text)), item.title))
