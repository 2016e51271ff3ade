"""The items that an inquiry is about, and the words that say how they were chosen."""

import re
from calendar import SATURDAY
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta, tzinfo
from typing import NamedTuple

import numpy as np

from brainmail.clock import Span
from brainmail.library.item import Item, origins
from brainmail.library.library import Selection
from brainmail.library.reactions import finished_in
from brainmail.library.todos import open_todos
from brainmail.recall.answers.inquiry import Inquiry
from brainmail.recall.search.index import Index
from brainmail.recall.search.searcher import Remark, Searcher
from brainmail.recall.search.words import content_words
from brainmail.text.dates import DatePhrase
from brainmail.text.stems import base_form, folded

_DWELLS_ON = 0.7  # of the best BM25 score
_CLOSE = 0.4
_LONGEST_TOPIC = 6  # words
_GENRES = ("paper", "thread", "repository")
_MADE = {"picture": " taken", "video": " made", "recording": " made"}
_KINDS: dict[str, Callable[[Item], bool]] = {
    "post": lambda item: not item.is_plain_note and item.kind != "picture",
    "link": lambda item: item.kind == "link",
    "note": lambda item: item.kind == "note",
    "picture": lambda item: item.kind == "picture",
    "recording": lambda item: (
        item.kind != "video" and (item.kind == "recording" or item.seconds > 0)
    ),
    "todo": lambda item: item.is_plain_note or bool(item.reminders),
    "PDF": lambda item: (
        any(file.media_type == "application/pdf" for file in item.files)
        or bool(re.search(r"\.pdf\b|/pdf/", item.url or "", re.IGNORECASE))
    ),
}
_STATES: dict[str, Callable[[Item], bool]] = {
    "unread": lambda item: not item.done,
    "open": lambda item: not item.done,
    "done": lambda item: item.done,
    "starred": lambda item: item.starred,
    "snoozed": lambda item: bool(item.snoozed_until) and not item.done,
    "failed": lambda item: item.state == "failed",
}


def is_written_on(item: Item) -> bool:
    return bool(item.note or item.annotations)


# By what is wanted: the verb for it, and which items have any.
_WRITTEN: dict[str, tuple[str, Callable[[Item], bool]]] = {
    "remarks": ("wrote on", is_written_on),
    "highlights": ("highlighted passages in", lambda item: any(a.quote for a in item.annotations)),
}


@dataclass
class Selected:
    items: list[Item]  # the newest first; to-dos by their day
    verb: str = "saved"  # what the user did with them
    about: str = ""  # such as " about “bees” from “example.com”"
    period: str = ""  # such as " since 1 May 2025"
    span: Span | None = None  # of saving
    other_kinds: list[Item] = field(default_factory=list)  # they fit all but the kind
    in_passing: int = 0  # how many more mention the subject
    best: set[str] = field(default_factory=set)  # the ids of search's first hits for the subjects
    notices: list[str] = field(default_factory=list)
    drawn_on: list[str] = field(default_factory=list)
    alternatives: dict[str, set[str]] = field(default_factory=dict)  # for "Go or Rust", their ids

    def by_subject(self) -> dict[str, int]:
        ids = {item.id for item in self.items}
        return {name: len(about & ids) for name, about in self.alternatives.items() if ids}


class _Fit(NamedTuple):
    """The ids of the items that fit a subject, by how they do."""

    told: set[str]  # by a topic, the title, the summary or the user
    dwelling: set[str]  # the text says much on it
    naming: set[str]  # the text has its words
    first: set[str]  # search puts it first, and not only for being the least far


class Selector:
    def __init__(self, index: Index, searcher: Searcher, zone: tzinfo, remark: Remark) -> None:
        self._index = index
        self._library = index.library
        self._searcher = searcher
        self._zone = zone
        self._remark = remark

    def select(self, asked: Inquiry) -> Selected:
        first, last = asked.days
        period = DatePhrase(first, last, "") if first or last else None
        is_finished_then = asked.by_finishing and "done" in asked.states
        is_saved_then = period and not (
            asked.by_publication or is_finished_then or asked.kind == "todo"
        )
        span = Span.of_days(first, last, self._zone) if is_saved_then else None
        items = self._library.items(Selection(saved=span, max_minutes=asked.max_minutes or None))
        # Nothing may be learnt of a hidden item but when it was saved, and whether it is done.
        if asked.source or asked.subjects or asked.max_minutes or asked.kind not in ("", "item"):
            items = [item for item in items if not self._library.hides(item)]
        if is_finished_then:
            days = Span.of_days(first, last, self._zone)
            finished = {*finished_in(self._library, days, or_skipped=True)}
            items = [item for item in items if item.id in finished]
        elif asked.kind == "todo":
            period = period and _looking_ahead(period, self._searcher.today())
            items = self._todos(items, asked, period)
        elif period and asked.by_publication:
            items = [item for item in items if _is_in(self._made_on(item, asked), period)]
        for state in asked.states:
            items = list(filter(_STATES[state], items))
        selected = Selected(items, span=span)
        if asked.wants in _WRITTEN:
            selected.verb, has_any = _WRITTEN[asked.wants]
            selected.items = list(filter(has_any, items))
        for subject in asked.subjects:
            self._keep_about(selected, subject, asked)
        if asked.source:
            selected.items = [item for item in selected.items if _is_from(item, asked.source)]
            selected.about += f" from “{asked.source}”"
        selected.about += f" of at most {asked.max_minutes} minutes" * bool(asked.max_minutes)
        if period:
            selected.period = f"{_what_happened(asked)} {period}"
        fitting = {item.id for item in selected.items if self._is_a(asked.kind, item)}
        selected.other_kinds = [item for item in selected.items if item.id not in fitting]
        selected.items = [item for item in selected.items if item.id in fitting]
        return selected

    def _made_on(self, item: Item, asked: Inquiry) -> date | None:
        """A photo or a memo that gives no day was probably made when it was sent."""
        is_own = asked.kind in _MADE and not item.url
        return item.published or (item.saved_at.astimezone(self._zone).date() if is_own else None)

    def _todos(self, items: list[Item], asked: Inquiry, period: DatePhrase | None) -> list[Item]:
        """Return the open to-dos that have a day, and then the open notes, which have none."""
        if "done" in asked.states:
            return items
        shown = {item.id for item in items}
        dated = [item for item in open_todos(self._library, self._zone) if item.id in shown]
        if period:
            return [i for i in dated if any(_is_in(each.day, period) for each in i.reminders)]
        return dated + [i for i in items if i.is_plain_note and not (i.done or i.reminders)]

    def _is_a(self, kind: str, item: Item) -> bool:
        if kind == "video":  # a file, or a site's captions, which have no sound here
            return item.kind == kind or (not item.seconds and self._genre(item) == "transcript")
        if kind in _GENRES:
            return self._genre(item) == kind
        return kind not in _KINDS or _KINDS[kind](item)

    def _genre(self, item: Item) -> str:
        page = self._library.timeline.get(item.page_id) if item.page_id else None
        return page.text("genre") if page else ""

    def _keep_about(self, selected: Selected, subject: str, asked: Inquiry) -> None:
        mentions = subject in asked.mentions
        subject = self._as_alternatives(subject, selected.items)
        about, naming = set[str](), set[str]()
        for each in subject.split(" or "):
            dwelling, named = self._about(each, selected, mentions)
            about |= named if mentions else dwelling
            naming |= named
            if each != subject:
                selected.alternatives[each] = named if mentions else dwelling
        word = "mentioning" if mentions else "about"
        # In "Go posts about TLS", any from the Go blog will do.
        may_be_source = subject in asked.labels or asked.subjects[1:] or not about
        if may_be_source and not self._parts(subject)[1:]:
            theirs = _those_from(selected.items, subject)
            if theirs and subject in asked.labels and not self._searcher.exists("topic", subject):
                # A post that cites Karpathy is no "Karpathy post".
                about &= {i.id for i in selected.items if folded(subject) in folded(i.title)}
                word, naming = word if about - theirs else "from", set()
            word += " or from" * bool(theirs - about and word != "from")
            about |= theirs
        if subject in asked.excluded:
            word, about, naming = f"not {word}", {i.id for i in selected.items} - about, set()
        selected.in_passing = len(naming - about)
        selected.items = [item for item in selected.items if item.id in about]
        shown = subject.strip('"“”')
        selected.about += f" {'and' if selected.about.startswith(f' {word}') else word} “{shown}”"

    def _as_alternatives(self, subject: str, items: list[Item]) -> str:
        """Read "retries and backoff" as either, unless it is one name or both are asked for."""
        if " and " not in subject or re.match('both |["“]', subject):
            return subject
        is_title = any(folded(subject) in folded(item.title) for item in items)
        is_name = is_title or self._library.count(Selection(topic=subject))
        return subject if is_name else re.sub(",? and |, ", " or ", subject)

    def _about(self, subject: str, selected: Selected, mentions: bool) -> tuple[set[str], set[str]]:
        """Return the ids of the items that are about a subject, and of those that name it."""
        whole = self._fit(subject, selected, mentions)
        selected.best |= whole.first
        if not (parts := self._parts(subject))[1:]:
            about = whole.told | whole.dwelling
            # Search's first hit is no worse than any of these, but alone it may be a mere mention.
            return about | whole.first if about else about, whole.naming
        # Any post on Rust scores well for "Rust security", so each part must hold by itself.
        fits = ((part, self._fit(part, selected, mentions)) for part in parts)
        each = (fit.told | fit.dwelling | _those_from(selected.items, part) for part, fit in fits)
        return whole.told | set.intersection(*each), whole.naming

    def _parts(self, subject: str) -> list[str]:
        """Split a subject at "both … and", or else after or before its longest topic."""
        if subject.startswith("both "):
            return subject.removeprefix("both ").split(" and ")
        words = [] if subject.startswith(('"', "“")) else subject.split()
        for size in range(min(len(words), _LONGEST_TOPIC), 0, -1):
            for topic, rest in ((words[:size], words[size:]), (words[-size:], words[:-size])):
                if self._library.count(Selection(topic=" ".join(topic))):
                    return [
                        " ".join(topic),
                        *[" ".join(rest)] * bool(content_words(" ".join(rest))),
                    ]
        return [subject]

    def _fit(self, subject: str, selected: Selected, mentions: bool) -> _Fit:
        filed = set(self._library.ids(Selection(topic=subject)))
        found = self._searcher.find(subject, 1000, Selection(), self._remark)
        signals = found.signals
        if not filed:
            selected.notices += [each for each in found.notices if each not in selected.notices]
            selected.drawn_on += origins(found.spelt_from)
            filed = set(self._library.ids(Selection(topic=signals.query)))
        numbers = self._index.numbers(item.id for item in selected.items)
        ranked = np.isin(np.arange(signals.size), [each.number for each in found.ranked])
        holds = ranked & (signals.held > 0.99)
        dwells = holds & (signals.bm25 >= _DWELLS_ON)
        close = ranked & (signals.closeness >= max(_CLOSE, 0.8 * signals.closeness.max(initial=0)))
        wanted = _singulars(signals.query)
        fit = _Fit(set(filed), set(), set(), set())
        for item in selected.items:
            if (number := numbers.get(item.id, signals.size)) >= signals.size:
                continue
            # Where the subject is a topic, filing has weighed the text already.
            told = [item.title] if filed else [item.title, item.summary or "", *_remarks(item)]
            if holds[number] and wanted <= _singulars(" ".join(told)):
                fit.told.add(item.id)
            is_first = any(each.number == number for each in found.ranked[:1])
            is_read = holds[number] and (mentions or is_first or not filed)
            if is_read and wanted <= self._words_in(item):
                fit.naming.add(item.id)
            if is_first and (close[number] or item.id in fit.naming | filed):
                fit.first.add(item.id)
            if not filed and (close[number] or (dwells[number] and item.id in fit.naming)):
                fit.dwelling.add(item.id)
        return fit

    def _words_in(self, item: Item) -> set[str]:
        texts = (item.title, item.description or "", *_remarks(item), self._library.text(item))
        return _singulars(" ".join(set(" ".join(texts).split())))


def _what_happened(asked: Inquiry) -> str:
    """Return the words before a period that is not that of saving."""
    if asked.by_finishing and "done" in asked.states:
        return ", marked done"
    if asked.by_publication:
        return _MADE.get(asked.kind, " published")
    return " due" * (asked.kind == "todo")


def _remarks(item: Item) -> list[str]:
    return [item.note[:2000], *(f"{each.text} {each.quote or ''}" for each in item.annotations)]


def _singulars(text: str) -> set[str]:
    """Stems would not do: to the index, "generics" is "general"."""
    return {base_form(folded(word), "en") for word in set(content_words(text))}


def _is_in(day: date | None, period: DatePhrase) -> bool:
    return day is not None and (period.first or day) <= day <= (period.last or day)


def _those_from(items: list[Item], source: str) -> set[str]:
    return {item.id for item in items if _is_from(item, source)}


def _is_from(item: Item, source: str) -> bool:
    """Whether a name is the item's author's or its site's: "Marc Brooker" for brooker.co.za."""
    name = folded(source).removeprefix("www.")
    if f".{item.site}".endswith(f".{name}"):
        return True
    words = re.findall(r"\w+", re.sub(r"['’]s\b|\b(?:the|blog|site|website|team)\b", "", name))
    if not words:
        return False
    author = re.findall(r"\w+", folded(item.author or ""))
    labels = item.site.replace("-", "").split(".")[:-1]
    is_site = "." not in name and any(
        label in ("".join(words), words[-1]) or (len(words[-1]) > 5 and label.endswith(words[-1]))
        for label in labels
    )
    return set(words) <= set(author) or (
        is_site and not (author and words[1:] and words[-1] in author)
    )


def _looking_ahead(period: DatePhrase, today: date) -> DatePhrase:
    """Asked at a weekend, what is due "this week" takes in the week to come."""
    monday = today - timedelta(days=today.weekday())
    is_this_week = (period.first, period.last) == (monday, monday + timedelta(days=6))
    if is_this_week and today.weekday() >= SATURDAY:
        return replace(period, last=monday + timedelta(days=13))
    return period
