"""Having a model say what a question asks of the library, where the rules may misread it.

It sees only the user's questions, and fills in an inquiry. Code answers that, and says how it was
understood.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from brainmail.models.cleaning import visible
from brainmail.models.client import AnswerRejected, ModelClient, Schema
from brainmail.models.tasks import object_schema
from brainmail.recall.answers.answer import Answer
from brainmail.recall.answers.inquiry import CHOICES, Inquiry
from brainmail.templating import render
from brainmail.text.wording import clipped

_TOKENS = 250
_MOST_TURNS = 3
_LONGEST = 200  # characters, of an earlier question or a subject
_YEARS = range(1900, 3000)  # a model writes "9999-12-31" for no end
_MOST_MINUTES = 10_000
_PERIODS = ("", "saving", "publishing", "finishing")


def interpret(
    model: ModelClient, question: str, history: Sequence[Answer], today: date
) -> Inquiry | None:
    """Return the inquiry, or None if it asks for something else.

    Raises AnswerRejected or ModelUnavailable.
    """
    earlier = [
        (clipped(each.question, _LONGEST), _as_lookup(each.listing.get("inquiry")))
        for each in history[-_MOST_TURNS:]
    ]
    prompt = render("prompts/inquiry.j2", question=question, earlier=earlier, today=today)
    lookup = model.complete_once(prompt, _schema(), _TOKENS)
    if lookup.get("wants") == "other":
        return None
    with suppress(KeyError, TypeError, ValueError):
        return _as_inquiry(lookup)
    raise AnswerRejected("it is no lookup")


def _schema() -> Schema:
    def one_of(choices: Sequence[str]) -> Schema:
        return {"type": "string", "enum": [*choices]}

    text, number = {"type": "string"}, {"type": "integer"}
    return object_schema(
        wants=one_of([*CHOICES["wants"], "other"]),
        kind=one_of(["", *CHOICES["kind"]]),
        states={"type": "array", "items": one_of(CHOICES["states"])},
        about={"type": "array", "items": text},
        not_about={"type": "array", "items": text},
        source=text,
        since=text,
        until=text,
        period_of=one_of(_PERIODS),
        order=one_of(["", *CHOICES["end"]]),
        limit=number,
        max_minutes=number,
    )


def _as_inquiry(lookup: Mapping[str, Any]) -> Inquiry:
    def chosen(name: str, value: str) -> str:
        return CHOICES[name][CHOICES[name].index(value)] if value else ""

    def words(text: object) -> str:
        return clipped(" ".join(visible(str(text)).split()), _LONGEST)

    def day(written: str) -> str:
        found = written and date.fromisoformat(written)
        return str(found) if found and found.year in _YEARS else ""

    about, excluded = ((*filter(None, map(words, lookup[k])),) for k in ("about", "not_about"))
    states = tuple(chosen("states", each) for each in lookup["states"] if each)
    return Inquiry(
        wants=chosen("wants", lookup["wants"]),
        kind=chosen("kind", lookup["kind"]),
        states=states,
        subjects=about + excluded,
        labels=about,
        excluded=excluded,
        source=words(lookup["source"]),
        first=day(lookup["since"]),
        last=day(lookup["until"]),
        by_publication=lookup["period_of"] == "publishing",
        by_finishing=lookup["period_of"] == "finishing" and "done" in states,
        end=chosen("end", lookup["order"]),
        limit=max(0, int(lookup["limit"])),
        max_minutes=min(max(0, int(lookup["max_minutes"])), _MOST_MINUTES),
    )


def _as_lookup(stored: Mapping[str, Any] | None) -> str:
    if stored is None:
        return ""
    asked = Inquiry.load(stored)
    lookup = {
        "wants": asked.wants or "list",
        "kind": asked.kind,
        "states": asked.states,
        "about": [each for each in asked.subjects if each not in asked.excluded],
        "not_about": asked.excluded,
        "source": asked.source,
        "since": asked.first,
        "until": asked.last,
        "period_of": "publishing" * asked.by_publication or "finishing" * asked.by_finishing,
        "order": asked.end,
        "limit": asked.limit,
        "max_minutes": asked.max_minutes,
    }
    return json.dumps({name: value for name, value in lookup.items() if value}, ensure_ascii=False)
