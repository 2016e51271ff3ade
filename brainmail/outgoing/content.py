"""What one digest, review or answer says, before it is given a form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, tzinfo
from itertools import count, takewhile
from typing import TYPE_CHECKING, Literal

from brainmail.library.item import Item
from brainmail.text.wording import clipped, minutes_or_hours

if TYPE_CHECKING:
    from brainmail.library.reactions import Offer

MOST_IN_FULL = 20

MailKind = Literal["day", "week", "month", "map", "reply", "alert", "reminder"]
# How a section shows its items: with summaries, as titles, by what went wrong, as asked for, or
# by their remarks and highlights alone.
SectionStyle = Literal[
    "full", "titles", "notes", "todos", "problems", "texts", "sources", "remarks"
]


@dataclass(frozen=True)
class Line:
    item: Item
    note: str = ""  # the user's words at the save that this line is for
    reason: str = ""  # why it is here
    related: Item | None = None
    number: int = 0
    text: str = ""  # shown in place of the summary, and never cut
    is_new: bool = False  # a new save, in a section of old ones


@dataclass(frozen=True)
class MailSection:
    heading: str
    style: SectionStyle
    lines: Sequence[Line]
    remark: str = ""
    resurfaced: bool = False


@dataclass(frozen=True)
class MailContent:
    """All that one mail says. `Renderer` gives it a form, and `Outbox` sends it."""

    period: MailKind
    day: date  # the last day that it covers
    title: str
    subject: str
    opening: Sequence[str] = ()  # paragraphs
    sections: Sequence[MailSection] = ()
    settles: Sequence[str] = ()  # saves that are no longer due once it is delivered
    warnings: Sequence[str] = ()
    reworded: Item | None = None  # a to-do that the subject names, perhaps not by its title

    def lines(self) -> Iterator[Line]:
        return (line for section in self.sections for line in section.lines)

    def new_items(self) -> list[Item]:
        lines = ((section, line) for section in self.sections for line in section.lines)
        return [line.item for section, line in lines if line.is_new or not section.resurfaced]

    def items_in_subject(self) -> list[Item]:
        subject = self.subject.casefold()
        public = (line.item for line in self.lines() if not line.item.private)
        return [i for i in public if i == self.reworded or any(n in subject for n in _names(i))]

    @property
    def name(self) -> str:
        names = {"day": "digest", "week": "weekly review", "month": "monthly review"}
        return names.get(self.period, self.period)

    @property
    def leading(self) -> int:
        """How many sections come before the opening, which is not about to-dos."""
        return len([*takewhile(lambda section: section.style == "todos", self.sections)])

    @property
    def is_empty(self) -> bool:
        return not self.sections


def _names(item: Item) -> list[str]:
    """Return what a subject may call an item. A title is cut short there."""
    return [name.casefold() for name in (item.title[:12], item.site, *item.topics) if name]


def numbered(sections: Sequence[MailSection]) -> list[MailSection]:
    """Drop the empty sections, and number the lines from 1 across the rest."""
    numbers = count(1)
    return [
        replace(section, lines=[replace(line, number=next(numbers)) for line in section.lines])
        for section in sections
        if section.lines
    ]


def reading_time(items: "Sequence[Item | Offer]") -> str:
    return minutes_or_hours(sum(item.minutes for item in items))


def to_do_name(item: Item, day: date, zone: tzinfo) -> str:
    """Return what is to be done, in the user's words, less any date that is wrong by that day."""
    from brainmail.text.todos import as_true_at

    if item.page_id and not item.is_plain_note:  # an article's title is left as it is
        return item.site if item.title == item.url else item.title
    name = item.note if item.title == item.url else item.title
    written, now = item.saved_at.astimezone(zone), datetime.combine(day, time(), zone)
    return as_true_at(" ".join(name.split()), written, now) or item.site


def short_title(item: Item, length: int) -> str:
    """Return the title, clipped, or the site of an unread link whose title is its address."""
    return clipped(item.site if item.title == item.url else item.title, length)
