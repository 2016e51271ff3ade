"""What a model that sees is asked about a picture, and what is kept of its answer."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile

from brainmail.models.checks import checked_description, checked_headings
from brainmail.models.cleaning import plain_prose
from brainmail.models.client import AnswerRejected, Message, ModelClient
from brainmail.models.tasks import language_wanted, object_schema
from brainmail.templating import render
from brainmail.text.sentences import sentences
from brainmail.text.wording import clipped, clock_time

_WORDS = 60
_FRAME_WORDS = 30
_ANSWER_TOKENS = 400
_TITLE_CHARACTERS = 80
_MOST_TOPICS = 3
_RUN_WORDS = 4
_DESCRIPTION_CHARACTERS = 600
# The schema leaves a model that will not or cannot look no other place to say so.
_REFUSAL = re.compile(
    r"(?:(?:I['’]m |I am )?sorry|unfortunately|as an AI|please|could you|if you)\b"
    r"|I(?:['’]m| am)? (?:can ?not|can['’]t|do(?: not|n['’]t)|won['’]t|unable|not able)\b",
    re.IGNORECASE,
)
# A model that runs on is stopped by these lengths, and can still close its JSON.
_SCHEMA = object_schema(
    description={"type": "string", "maxLength": _DESCRIPTION_CHARACTERS},
    title={"type": "string", "maxLength": 2 * _TITLE_CHARACTERS},
    topics={
        "type": "array",
        "items": {"type": "string", "maxLength": _TITLE_CHARACTERS},
        "maxItems": _MOST_TOPICS,
    },
)


@dataclass(frozen=True)
class Sight:
    description: str
    title: str
    topics: list[str]


def look_at(client: ModelClient, jpeg: bytes, *, is_frame: bool = False) -> Sight:
    """Raise AnswerRejected or ModelUnavailable. Nothing can check an answer against the pixels."""
    words, language = _FRAME_WORDS if is_frame else _WORDS, language_wanted(client)
    prompt = render("prompts/sight.j2", is_frame=is_frame, words=words, language=language)
    answer = client.complete([Message("user", prompt, (jpeg,))], _SCHEMA, _ANSWER_TOKENS)
    description = checked_description(_said_of_picture(answer.get("description")), 2 * words)
    if _repeats(description, prompt):
        raise AnswerRejected("it repeats the question")
    only_asked = set(_words(prompt)) - set(_words(description))  # "People", "Place", "Activity"
    topics = checked_headings(answer.get("topics"), description)
    topics = [topic for topic in topics if not only_asked.issuperset(_words(topic))]
    return Sight(description, _title(answer.get("title"), prompt), topics[:_MOST_TOPICS])


def _said_of_picture(description: object) -> object:
    """Leave out the sentence in which the model was stopped, and those in which it declines."""
    if not isinstance(description, str):
        return description
    parts = sentences(description)
    whole = parts[:-1] or parts if len(description) >= _DESCRIPTION_CHARACTERS else parts
    kept = list(dropwhile(_REFUSAL.match, whole))
    return description if kept == parts else " ".join(kept)


def _title(answer: object, prompt: str) -> str:
    if not isinstance(answer, str) or _repeats(answer, prompt):
        return ""
    title = "".join(sentences(" ".join(plain_prose(answer).split()))[:1]).rstrip(".")
    if not re.search('["“”]', bare := title.strip('"“” .')):  # else the marks are part of it
        title = bare
    return clipped(title.capitalize() if title.islower() else title, _TITLE_CHARACTERS)


def _repeats(answer: str, prompt: str) -> bool:
    """A small model may copy its instructions, which are well-formed and describe nothing."""
    runs = _runs(answer)
    return len(runs & _runs(prompt)) > len(runs) / 3


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _runs(text: str) -> set[tuple[str, ...]]:
    words = _words(text)
    return {tuple(words[at : at + _RUN_WORDS]) for at in range(len(words) - _RUN_WORDS + 1)}


def look_at_frames(client: ModelClient, frames: Sequence[tuple[float, bytes]]) -> Sight:
    """Describe a video by its frames, a line for each that shows something new."""
    seen: dict[str, tuple[float, Sight]] = {}
    for second, jpeg in frames:
        with suppress(AnswerRejected):
            sight = look_at(client, jpeg, is_frame=True)
            seen.setdefault(sight.description, (second, sight))
    if not seen:
        raise AnswerRejected("it described no frame")
    sights = [sight for _, sight in seen.values()]
    lines = (f"At {clock_time(second)}: {sight.description}" for second, sight in seen.values())
    middle = sights[len(sights) // 2]
    topics = dict.fromkeys(topic for sight in (middle, *sights) for topic in sight.topics)
    return Sight("\n".join(lines), middle.title, [*topics][:_MOST_TOPICS])
