"""Letting a model choose what to read, in a few steps that only look things up."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from string import ascii_uppercase
from typing import Any

from dateutil.parser import parse

from brainmail.clock import Span
from brainmail.library.item import Item
from brainmail.library.library import Library, Selection
from brainmail.models.cleaning import visible
from brainmail.models.client import (
    AnswerRejected,
    Message,
    ModelClient,
    RequestFailed,
    Schema,
    TimedOut,
)
from brainmail.models.context import fit_blocks
from brainmail.models.tasks import object_schema
from brainmail.recall.answers.answer import Citation, OnText
from brainmail.recall.answers.prompting import Asked, body, heading, notes_on
from brainmail.recall.graph import Neighbour
from brainmail.recall.search.searcher import Searcher
from brainmail.templating import render
from brainmail.text.dates import DatePhrase
from brainmail.text.wording import clipped

MOST_STEPS = 4
MOST_CHOSEN = 12

_STEP_TOKENS = 160
_HISTORY_TOKENS = 700
_OPENED_TOKENS = 600
_MOST_OPENED = 2
_MOST_RESULTS = 10
_MOST_KEPT = 5  # of the items that earlier answers cited
_MOST_TOPICS = 25
_FIRST_DAY, _LAST_DAY = datetime(1, 1, 1, tzinfo=UTC), datetime(1, 12, 31, tzinfo=UTC)
_WORDS = ("query", "since", "until", "topic", "author")
# What a model puts in a field that it was told to leave out.
_BLANK = re.compile(r"\W*|none|null|n/a|YYYY-MM-DD", re.IGNORECASE)
_LABEL = re.compile(r"\W*([A-Za-z]+)(?:[.:)\]]|\s*$)")  # "A", or "A. Its title"
_AFTER_TITLE = re.compile(r" \([^()]*saved \d{4}-.*")  # in an item's line, if all of it is copied
# A small model fills in every field that it is shown, so filters have a step of their own.
_ACTIONS = ("search", "filter", "open", "related", "library", "answer")


def step_schema(actions: Sequence[str] = _ACTIONS) -> Schema:
    fields = object_schema(
        action={"type": "string", "enum": [*actions]},
        **{name: {"type": "string"} for name in _WORDS},
        items={"type": "array", "items": {"type": "string"}, "maxItems": MOST_CHOSEN},
    )
    return {**fields, "required": ["action"]}


@dataclass(frozen=True)
class View:
    """As much of the library as the model may see, and the ways to look things up in it."""

    library: Library
    searcher: Searcher
    related: Callable[[Item, int], Sequence[Neighbour]]


class Planner:
    """Plans for one question. Items go by letters, since the user's numbers mean other things."""

    def __init__(self, model: ModelClient, view: View, asked: Asked, progress: OnText) -> None:
        self.is_on_the_library = False  # the model found the question to be for code
        self._model = model
        self._view = view
        self._asked = asked
        self._progress = progress
        self._seen: dict[str, Citation] = {}  # by label
        self._filters: dict[str, Selection] = {}  # of its searches, by how they are said

    def choose(self, found: Sequence[Citation]) -> list[Citation]:
        """Return what the model wants to read, starting from what plain retrieval found.

        Returns nothing if it gives no usable plan. Raises ModelUnavailable if it cannot be asked.
        """
        self._progress("Choosing what to read")
        messages = [*self._asked.turns(_HISTORY_TOKENS), self._opening(found)]
        steps: list[dict[str, Any]] = []
        latest: list[Citation] = []
        for left in reversed(range(MOST_STEPS)):
            step = self._next(messages, _ACTIONS if left else ["answer"])
            if not step or step in steps:
                break
            steps.append(step)
            self.is_on_the_library = step.get("action") == "library"
            if step.get("action") == "answer":
                return self._named(step)[:MOST_CHOSEN]
            if (done := self._do(step)) is None:
                break
            results, texts = done
            latest = [*results, *latest]
            shown = self._results(results, texts, is_last=left == 1)
            messages += [Message("assistant", json.dumps(step)), Message("user", shown)]
        # It never chose, so its searches count only as a second opinion.
        return [*found, *latest[: MOST_CHOSEN // 4]] if latest else []

    def scope_of(self, chosen: Sequence[Citation]) -> str:
        """Name the filters that it searched with last, of those that every chosen item passes."""
        ids = {each.item.id for each in chosen}
        for said, selection in reversed(self._filters.items()):
            if ids <= set(self._view.library.ids(selection)):
                return f"From what you saved {said}:"
        return ""

    def _opening(self, found: Sequence[Citation]) -> Message:
        library, history = self._view.library, self._asked.history
        cited = library.get_many(item.id for answer in history[-1:] for item in answer.sources)
        lines = self._listed([Citation(item, "") for item in cited[:_MOST_RESULTS]])
        ids = (item.id for answer in reversed(history[:-1]) for item in answer.sources[:_MOST_KEPT])
        before = [item for item in library.get_many(dict.fromkeys(ids)) if item not in cited]
        others = [*self._asked.numbered, *before[:_MOST_KEPT]]
        if earlier := self._listed([Citation(item, "") for item in others]):
            lines += [*["Nothing."] * (not lines), "", "Earlier in this conversation:", *earlier]
        text = render(
            "prompts/plan.j2",
            asked=self._asked,
            topics=[topic.name for topic in library.topics()[:_MOST_TOPICS]],
            cited=lines,
            found=self._listed(found),
            steps=MOST_STEPS,
            most=MOST_CHOSEN,
        )
        return Message("user", text)

    def _next(self, messages: Sequence[Message], actions: Sequence[str]) -> dict[str, Any]:
        try:
            return self._model.complete_once(messages, step_schema(actions), _STEP_TOKENS)
        except TimedOut:
            raise
        except (AnswerRejected, RequestFailed):  # which a server with no schemas also gives
            return {}

    def _do(self, step: dict[str, Any]) -> tuple[list[Citation], list[str]] | None:
        """Return the items that a step gives and the texts that it opens, or None if it is none."""
        action, named = step.get("action"), self._named(step)
        if action in ("search", "filter"):
            return self._search(*(_words(step.get(name)) for name in _WORDS))
        if action == "open" and named:
            return named[:_MOST_OPENED], [self._open(each) for each in named[:_MOST_OPENED]]
        if action == "related" and named:
            self._progress(f"Looking at what is related to “{named[0].item.title}”")
            related = self._view.related(named[0].item, _MOST_RESULTS)
            return [Citation(each.item, "") for each in related], []
        return None

    def _search(
        self, query: str, since: str, until: str, topic: str, author: str
    ) -> tuple[list[Citation], list[str]] | None:
        try:
            first, last = _day(since, _FIRST_DAY), _day(until, _LAST_DAY)
            saved = Span.of_days(first, last, self._asked.zone) if first or last else None
        except (ValueError, OverflowError):
            return None
        period = str(DatePhrase(first, last, "")) if saved else ""
        parts = (period, topic and f"under {topic}", author and f"by {author}")
        filters = " ".join(filter(None, parts))
        if not (query or filters):
            return None
        self._progress(" ".join(filter(None, ("Searching", query and f"for “{query}”", filters))))
        selection = Selection(topic=topic or None, saved=saved, author=author or None)
        searcher = self._view.searcher
        hits = searcher.hits(searcher.find(query, _MOST_RESULTS, selection, lambda remark: None))
        self._filters |= {filters: selection} if filters else {}
        return [Citation(hit.item, hit.snippet.text) for hit in hits], []

    def _open(self, source: Citation) -> str:
        self._progress(f"Opening “{source.item.title}”")
        text = body(self._view.library, source.item)
        return fit_blocks(text, _OPENED_TOKENS, [self._asked.question]).strip()

    def _named(self, step: dict[str, Any]) -> list[Citation]:
        labels = step.get("items")
        named = map(str, labels) if isinstance(labels, list) else ()
        by_title = {each.item.title: label for label, each in self._seen.items()}
        titles = (_AFTER_TITLE.sub("", name) for name in named)
        found = (_LABEL.match(by_title.get(name, name)) for name in titles)
        given = (label[1].upper() for label in found if label)
        return [self._seen[label] for label in dict.fromkeys(given) if label in self._seen]

    def _results(self, results: Sequence[Citation], texts: Sequence[str], is_last: bool) -> str:
        lines = [*self._listed(results), *texts] or ["Nothing was found."]
        return render("prompts/plan_step.j2", lines=lines, is_last=is_last)

    def _listed(self, sources: Sequence[Citation]) -> list[str]:
        library = self._view.library
        return [self._line(source) for source in sources if not library.hides(source.item)]

    def _line(self, source: Citation) -> str:
        item, head = source.item, heading(source.item, self._asked.zone)
        known = (label for label, each in self._seen.items() if each.item.id == item.id)
        label = next(known, _label(len(self._seen)))
        self._seen[label] = source if source.passage else self._seen.get(label, source)
        state = (f"{head.minutes} min read" * bool(head.minutes), "done" * item.done)
        facts = ", ".join(filter(None, (head.author, head.site, *state, f"saved {head.dates[0]}")))
        note = clipped(notes_on(self._view.library, item), 160)
        gist = clipped(source.passage or item.summary or item.note, 200)
        line = f"{label}. {head.title} ({facts}) {gist}" + (f" My note: {note}" if note else "")
        return " ".join(line.split())


def _label(number: int) -> str:
    """Return A to Z, then AA to ZZ and so on."""
    rounds, letter = divmod(number, len(ascii_uppercase))
    return ascii_uppercase[letter] * (rounds + 1)


def _day(written: str, rest: datetime) -> date | None:
    """Read "2025-03-04", or "2025-03" or "2025" with the `rest` of another day."""
    if written and not re.match(r"\d{4}\b", written):
        raise ValueError(written)
    return parse(written, default=rest, ignoretz=True).date() if written else None


def _words(value: object) -> str:
    words = " ".join(visible(value).split()) if isinstance(value, str) else ""
    return "" if _BLANK.fullmatch(words) else clipped(words, 200)
