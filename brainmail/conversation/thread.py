"""A thread of mail: what its numbers stand for, and the answer that continues it."""

import calendar
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from itertools import islice
from typing import Any, Literal

from brainmail import clock
from brainmail.conversation.turns import numbers_in_play
from brainmail.library.item import Item, origins
from brainmail.library.library import Library, Selection
from brainmail.library.reminders import is_a_task
from brainmail.library.sent_mail import numbered_ids, sent_id
from brainmail.library.todos import open_todos
from brainmail.mail.replies.references import WHICH, Listing
from brainmail.outgoing.content import Line, MailContent, MailSection
from brainmail.privacy.secrets import secrets_in
from brainmail.recall.search.document import note_beside
from brainmail.text.wording import clipped
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry
from brainmail.timeline.store import Timeline

# An item is shown with a fuller summary, with its whole text, as an answer's source, in a list
# that is the answer, to read, or as near to a question that nothing answers.
Showing = Literal["more", "whole", "source", "listed", "next", "near"]

_WITHHELD = (
    "This answer was written from an item that has since become private, so it is left out. "
    "Any commands in your mail were carried out."
)
_NEAR = "Nearest, though I found no answer there"
_PLAIN_SUBJECT = "Re: your mail"
_SHORT_NOTE = 200  # characters
_LATEST_ITEMS = 200
_MOST_UNLISTED = 20
_TITLE_START = 20  # characters; a subject that names an item keeps more of its title than this
_LONGEST_TEXT = 500_000  # characters; five such, as text and as HTML, still make one mail


@dataclass(frozen=True)
class Change:
    """One thing that a reply did to one item."""

    verb: str  # a command's, or "skip" or "aside"
    number: int
    day: str  # of a snooze, as it was typed
    made: Sequence[str]  # the ids of its entries


@dataclass
class Thread:
    """The mail that a reply answers, and its numbers, which mean the same in every later mail."""

    mail: Entry | None = None  # None unless the reply proves that it answers one of ours
    numbers: dict[int, str] = field(default_factory=dict)

    @classmethod
    def of(cls, timeline: Timeline, reply: Entry) -> "Thread":
        # Only the nearest token counts: an earlier mail's numbers may mean other things.
        mail = next((timeline.get(sent_id(token)) for token in reply.texts("tokens")), None)
        return cls(mail, numbered_ids(mail)) if mail else cls()

    @property
    def length(self) -> int:
        """How many answers the thread has had."""
        return int(self.mail.content.get("turn", 0)) if self.mail else 0

    @property
    def is_reminder(self) -> bool:
        """Whether the mail is a timed reminder itself, and not an answer under one."""
        return bool(self.mail and self.mail.text("period") == "reminder")

    @property
    def answers(self) -> list[str]:
        """The ids of its answers to questions and its mails that brought up items, oldest first."""
        if not self.mail:
            return []
        return [*self.mail.texts("answers"), *[self.mail.id] * bool(numbers_in_play(self.mail))]

    @property
    def latest_list(self) -> list[int]:
        """The numbers of the last list among its answers, whose places hold until the next."""
        return [*self.mail.content.get("list", ())] if self.mail else []

    @property
    def repeatable(self) -> dict[str, str]:
        """The verb and the words of the one command that its last answer confirmed."""
        return dict(self.mail.content.get("did", {})) if self.mail else {}

    @property
    def changes(self) -> list[Change]:
        """What its last answer confirmed, item by item."""
        stored = self.mail.content.get("changes", ()) if self.mail else ()
        return [Change(**each) for each in stored]

    @property
    def made(self) -> list[str]:
        """The ids of the corrections and saves that its last answer confirmed."""
        return self.mail.texts("made") if self.mail else []

    @property
    def asked(self) -> list[str]:
        """The user's words of which its last answer asked which item they meant."""
        return self.mail.texts("asked") if self.mail else []

    def listing(self, library: Library) -> Listing:
        """Return what a reply can go by to name an item. Nothing of a private one is in it."""
        library, content = library.public, self.mail.content if self.mail else {}
        found = ((number, library.get(id, deleted=True)) for number, id in self.numbers.items())
        items = {number: item for number, item in found if item}
        shown = [*dict.fromkeys(each["number"] for each in content.get("shown", ()))]
        returned = (line for line in content.get("items", ()) if line.get("resurfaced"))
        order = shown or self.latest_list or [*self.numbers]
        # If some words were unclear, "it" may as well be their item as one that was confirmed.
        about = self.undated if self.unclear else (shown or content.get("about"))
        today = clock.today(library.zone())
        return Listing(
            names={number: _name(item) for number, item in items.items()},
            order=order,
            places=self._earlier_places() if len(shown) == 1 else (),
            todos=[n for n, item in items.items() if _is_to_do(item)],
            focus=tuple(about or (order if len(order) == 1 else ())),
            done={number for number, item in items.items() if item.done},
            deleted={number for number, item in items.items() if item.deleted},
            topics={topic.name.lower() for topic in library.topics()},
            old=[line["number"] for line in returned if line["style"] != "todos"],
            reminded={number for number, item in items.items() if item.reminders},
            overdue={n for n, item in items.items() if (item.remind_on or today) < today},
            sections=self._sections(library.timeline),
            is_sunday=today.weekday() == calendar.SUNDAY,
            subjects={
                number: " ".join((*item.topics, *item.keyphrases))
                for number, item in items.items()
                if not item.deleted
            },
        )

    def unlisted_to_dos(self, library: Library, *, thoughts: bool) -> dict[str, Callable[[], int]]:
        """Return the latest open notes that it lacks by name, each with the way to number it."""
        library, listed = library.public, {*self.numbers.values()}
        latest = library.items(Selection(open=True), _LATEST_ITEMS)
        saves = {
            _name(item): [save.id for save in item.saves]
            for item in (*open_todos(library, library.zone()), *latest)
            if _is_to_do(item) and not item.private
            if thoughts or item.reminders or is_a_task(item)
        }
        others = ((name, ids) for name, ids in saves.items() if listed.isdisjoint(ids))
        return {name: partial(self.number_for, ids) for name, ids in islice(others, _MOST_UNLISTED)}

    def _sections(self, timeline: Timeline) -> dict[str, tuple[int, ...]]:
        children = timeline.children(self.mail.id) if self.mail else ()
        return {
            section["heading"].lower(): tuple(line["number"] for line in section["lines"])
            for wording in children
            if wording.kind == kinds.WORDING
            for section in wording.content.get("sections", ())
            if section["heading"] and section["lines"]
        }

    def _earlier_places(self) -> list[int]:
        """After an answer to a question, "the first one" is too far from the digest to mean its."""
        follows_command = self.mail and numbers_in_play(self.mail)
        return self.latest_list or ([*self.numbers] if follows_command else [])

    @property
    def unclear(self) -> list[str]:
        """All the user's words that its last answer could not act on."""
        return self.mail.texts("unclear") if self.mail else []

    @property
    def undated(self) -> list[int]:
        """The items for which its last answer asked for a day."""
        return [*self.mail.content.get("undated", ())] if self.mail else []

    @property
    def to_delete(self) -> list[int]:
        """The items that its last answer named, asking whether to delete them."""
        return [*self.mail.content.get("to_delete", ())] if self.mail else []

    @property
    def to_clear(self) -> str:
        """The topic that its last answer offered to clear."""
        return self.mail.text("to_clear") if self.mail else ""

    @property
    def message_ids(self) -> list[str]:
        if not self.mail:
            return []
        return [*self.mail.texts("thread")[:1], self.mail.text("message_id")]

    def number_for(self, save_ids: list[str]) -> int:
        """Return the number of the item with these saves, giving it the next if it has none."""
        known = (number for number, id in self.numbers.items() if id in save_ids)
        number = next(known, max(self.numbers, default=0) + 1)
        self.numbers.setdefault(number, save_ids[0])
        return number


def _name(item: Item) -> str:
    """A short note goes by all of its words, since its subject may not say what is to be done."""
    if item.is_plain_note and len(item.note) <= _SHORT_NOTE:
        lines = (line for line in item.note.splitlines() if line not in item.title)
        return "; ".join(dict.fromkeys((item.title, *lines)))
    return f"{item.title} {item.site} {item.author or ''}"


def _is_to_do(item: Item) -> bool:
    return item.is_plain_note and not (item.done or item.deleted)


@dataclass
class AnswerMail:
    """An answer as it is being written."""

    paragraphs: list[str] = field(default_factory=list)
    shown: list[dict[str, Any]] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)  # what its words came from, for erasure
    answer: str | None = None
    answers_secret: bool = False  # one part of the reply may say what another is the code for
    about: list[int] = field(default_factory=list)  # the items that it confirms a change to
    made: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    unclear: list[str] = field(default_factory=list)
    undated: list[int] = field(default_factory=list)
    to_delete: list[int] = field(default_factory=list)
    to_clear: str = ""
    listed: list[int] = field(default_factory=list)  # the items of a new list, in its order
    did: dict[str, str] = field(default_factory=dict)
    is_read_by_a_model: bool = False

    def say(self, text: str, *about: Item) -> None:
        self.paragraphs.append(text)
        for item in about:
            self._draw_on(item)

    def may_repeat(self, typed: str) -> bool:
        """Whether the user's words can be mailed back with no secret in them."""
        return not (self.answers_secret or secrets_in(typed))

    def say_unclear(self, typed: str, question: str = "", *, partly: bool = False) -> None:
        """Name what was not understood, without mailing a secret back."""
        named = "the part that seems to hold a secret"
        if self.may_repeat(typed):
            named = f"“{clipped(' '.join(typed.split()).rstrip('.'), 80)}”"
            self.unclear.append(typed)
            self.asked += [typed] if question.startswith(WHICH) else []
        outcome = f"Only part of {named} was done" if partly else f"Nothing was done about {named}"
        self.say(f"{outcome}. {question}".strip())

    def show(self, number: int, item: Item, showing: Showing, text: str = "") -> None:
        self.shown.append({"number": number, "as": showing, "text": text})
        self._draw_on(item)

    def _draw_on(self, item: Item) -> None:
        if not item.private:  # else it came masked, and gave no words
            self.inputs += origins([item])


def content_of(library: Library, mail: Entry, today: date) -> MailContent:
    """Return a stored answer as it may be sent now: an item may have become private since."""
    library = library.public
    paragraphs = [_WITHHELD] if library.withholds(mail) else mail.texts("paragraphs")
    subject = _PLAIN_SUBJECT if _gives_away(library, mail) else mail.text("subject")
    lines = list(_lines(library, mail))
    sections = [
        MailSection("", "texts", [line for showing, line in lines if showing in ("more", "whole")]),
        MailSection("To read", "full", [line for showing, line in lines if showing == "next"]),
        MailSection(_NEAR, "sources", [line for showing, line in lines if showing == "near"]),
        MailSection("", "sources", [line for showing, line in lines if showing == "listed"]),
        MailSection("Sources", "sources", [line for showing, line in lines if showing == "source"]),
    ]
    filled = [section for section in sections if section.lines]
    return MailContent("reply", today, "", subject, paragraphs, filled)


def _gives_away(library: Library, mail: Entry) -> bool:
    """Whether the subject, which the user typed or an earlier mail gave, must not be repeated."""
    subject = mail.text("subject")
    # Subject and text are read together too: one may say what the other is the code for.
    typed = f"{subject}\n{library.timeline[mail.associated_with[0]].text()}"
    if secrets_in(subject) or any(secret in subject for secret in secrets_in(typed)):
        return True
    items = library.whole.get_many(library.private_ids(), deleted=True)
    topics = {topic for item in items for topic in item.topics}
    names = topics - {topic.name for topic in library.topics()}
    for item in items:
        # Before its page was read, an item went under its site or its mail's subject.
        titles = (item.title, *(save.note.partition("\n")[0] for save in item.saves))
        names.update([item.site, *(" ".join(title.split())[:_TITLE_START] for title in titles)])
    starts = (rf"(?<![a-z]){re.escape(name.casefold())}" for name in names if name)
    return any(re.search(start, subject.casefold()) for start in starts)


def _lines(library: Library, mail: Entry) -> Iterator[tuple[Showing, Line]]:
    ids = numbered_ids(mail)
    for shown in mail.content["shown"]:
        number, showing = shown["number"], shown["as"]
        if not (item := library.get(ids[number])):
            continue
        if showing == "whole":
            yield showing, replace(_whole(item, library.text(item)), number=number)
        else:
            is_withheld = item.private or (showing == "listed" and library.withholds(mail))
            said = "" if is_withheld else shown["text"]
            if showing == "next":
                yield showing, Line(item, item.note, reason=said, number=number)
            else:
                yield showing, Line(item, number=number, text=said)


def _whole(item: Item, text: str) -> Line:
    """Return an item with its text. The user's own words go as they are, and are never cut."""
    if item.is_plain_note:
        return Line(item, item.note)
    if item.note and not note_beside(item, text):
        return Line(replace(item, summary=None), item.note)
    if len(text) > _LONGEST_TEXT:
        rest = f'The rest is too long for a mail. "brainmail show {item.id[:8]}" has all of it.'
        text = f"{clipped(text, _LONGEST_TEXT)}\n{rest}"
    return Line(item, item.note, text=text)
