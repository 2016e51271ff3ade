"""A query as it was typed, taken apart: its subject, its filters and its period."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from brainmail.recall.search.words import content_words
from brainmail.text.dates import DatePhrase, find_period

MOST_CHARACTERS = 1000

_UNBINDABLE = re.compile("[\x00-\x1f\ud800-\udfff\ue000-\ue003]")
_FILTER = re.compile(r'(?<!\S)(topic|site|author): ?(?:["“]([^"“”]+)["”]?|(\S+))', re.IGNORECASE)
_LONGEST_NAME = 5  # in words
_SAVING = (
    "save|saved|read|send|sent|mail|mailed|email|emailed|bookmark|bookmarked|add|added|note|noted"
)
_SAVES = "saves|articles?|notes?|links?|items|bookmarks|reading|library|things|stuff"
# The user speaks of their own saving, so a date in the query is the date of a save.
_OWN = re.compile(
    rf"\b(?:I|we)(?:['’]ve| have| had)?(?: been| just)? (?:{_SAVING}|saving|reading)\b"
    rf"|\bdo I (?:have|know)\b|\bmy (?:saved )?(?:{_SAVES})\b"
    rf"|\b(?:day|yesterday|today|week|month|year)['’]s (?:{_SAVES})\b"
    rf"|^(?:(?:any|the|all) )?(?:{_SAVES}|anything|everything) (?:saved|from|about|on)\b"
    r"|^(?:what was )?saved\b",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"^(?:(?:please|can you|could you) )*(?P<verb>summari[sz]e|sum up|recap|tell me|show me"
    r"|remind me|give me an? (?:summary|overview|recap) of|catch me up on)\b"
    r"|,? (?:and )?let['’]?s (?:talk|chat|discuss)\b.*",
    re.IGNORECASE,
)
_FRAME = re.compile(
    rf"\b(?:{_SAVING}|{_SAVES}|saving|know|anything|everything|something|find|list|show|say)\b",
    re.IGNORECASE,
)
_ABOUT = re.compile(r"\b(?:about|on|regarding|concerning)\b", re.IGNORECASE)
_QUESTION = re.compile(r"^(?:who|whom|whose|what|which|when|where|why|how)\b|[?？]", re.IGNORECASE)


Exists = Callable[[str, str], bool]  # whether a filter with this value selects anything


@dataclass(frozen=True)
class Query:
    text: str  # all of it but the filters and the framing
    subject: str  # the same without the period
    period: DatePhrase | None
    about_saves: bool  # it asks what the user saved, rather than for a fact
    topic: str | None = None
    site: str | None = None
    author: str | None = None

    @property
    def is_question(self) -> bool:
        return not self.about_saves and bool(_QUESTION.search(self.text))

    @property
    def phrase(self) -> str | None:
        """The words between the quotes, if the whole query is in quotes."""
        found = re.fullmatch('["“]([^"“”]+)["”]', self.text)
        return found[1] if found else None


def parse(typed: str, today: date, exists: Exists) -> Query:
    text = " ".join(_UNBINDABLE.sub(" ", typed[:MOST_CHARACTERS]).split())
    filters, text = _filters(text, exists)
    if text.startswith(('"', "“")) and text.endswith(('"', "”")):
        return Query(text, text, None, False, **filters)
    period = find_period(text, today)
    request = _REQUEST.search(text)
    wants_overview = request and not (request["verb"] or "").lower().endswith(" me")
    text = _REQUEST.sub("", text).strip()
    about_saves = bool(wants_overview or _OWN.search(text))
    subject = text.replace(period.phrase, " ", 1) if period else text
    if about_saves:
        text, subject = _unframed(text), _unframed(subject)
    if (about_saves or period) and not content_words(subject):
        subject = ""
    return Query(text, " ".join(subject.split()), period, about_saves, **filters)


def _filters(text: str, exists: Exists) -> tuple[dict[str, str], str]:
    """Return the filters and the rest. An unquoted name is the most words that name something."""
    filters: dict[str, str] = {}
    rest: list[str] = []
    while found := _FILTER.search(text):
        name, after = found[1].lower(), text[found.end() :].split()
        runs = [" ".join([found[3], *after[:n]]) for n in range(_LONGEST_NAME)] if found[3] else []
        runs = [run.rstrip(",;?") for run in runs[: len(after) + 1]]
        taken = next((n for n in range(len(runs) - 1, 0, -1) if exists(name, runs[n])), 0)
        value = found[2] or runs[taken]
        rest += text[: found.start()].split()
        # In "a question for the author: why Rust?", the colon is only punctuation.
        if rest and after and ": " in found[0] and found[3] and not exists(name, value):
            rest += found[0].split()
        else:
            filters[name] = value
        text = " ".join(after[taken:])
    return filters, " ".join([*rest, *text.split()])


def _unframed(text: str) -> str:
    """Turn "what did I save about bees?" into "bees"."""
    frame, *rest = _ABOUT.split(text, maxsplit=1)
    frame = _FRAME.sub("", frame)
    kept = [frame] if content_words(frame) else []
    return " ".join([*kept, *rest]).strip(" ?.,")
