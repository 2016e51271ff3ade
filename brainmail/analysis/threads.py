"""A thread's posts, and which of its replies is likeliest to be the answer."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from brainmail.analysis.wording import cue, plain
from brainmail.text.sentences import language_of
from brainmail.text.shape import COMMENT_BY, QUOTE, SPEAKER, TextBlock
from brainmail.text.stems import content_stems

_REPLIES_WEIGHED = 12
_READ_CHARACTERS = 2000
_IN_TITLE = 2  # what a term of the title counts for, beside one of the opening post
_USUAL_TERMS = 25  # a longer reply has more of the question's terms by chance
# Sites put the most voted first, and a forum's later replies drift.
_PLACES_TO_HALVE = 4
_TO_ANOTHER = 0.3  # what is left to a reply that answers another reply
_OF_ONESELF = 0.6  # and to one that tells of its writer, as "I have that problem too" does
_WRITER = re.compile(r"\b(?:i|my|me|im|ive)\b")
_READER = re.compile(r"\byour?\b")


class ThreadPost(NamedTuple):
    writer: str
    answers: str  # another writer, if the site says so
    is_accepted: bool
    parts: list[TextBlock]

    @property
    def opening(self) -> str:
        return " ".join(part.text for part in self.parts if part.is_prose)[:_READ_CHARACTERS]


def posts_of(parts: Sequence[TextBlock]) -> list[ThreadPost]:
    """Return at least one post, without others' words: comments, and a reply's quotations."""
    posts: list[ThreadPost] = []
    for part in parts:
        if part.mark == SPEAKER:
            who, *details = part.text.split(" · ")
            writer, _, answers = who.partition(" → ")
            posts.append(ThreadPost(writer, answers, "accepted answer" in details, []))
        elif part.mark == QUOTE and (len(posts) > 1 or part.text.startswith(COMMENT_BY)):
            continue
        elif posts:
            posts[-1].parts.append(part)
    return posts or [ThreadPost("", "", False, [*parts])]


def best_replies(
    title: str, question: ThreadPost, replies: Sequence[ThreadPost]
) -> list[ThreadPost]:
    """Return the accepted answer, and then others' replies by how much they keep to the subject."""
    language = language_of(f"{title} {question.opening}")
    subject = dict.fromkeys(content_stems(question.opening, language), 1)
    subject |= dict.fromkeys(content_stems(title, language), _IN_TITLE)

    def merit(place: int, reply: ThreadPost) -> tuple[bool, float]:
        terms = set(content_stems(reply.opening, language))
        shared = sum(subject.get(term, 0) for term in terms) / math.sqrt(len(terms) + _USUAL_TERMS)
        share = 1 if reply.answers in ("", question.writer) else _TO_ANOTHER
        share *= _OF_ONESELF if _is_of_oneself(reply.opening) else 1
        return reply.is_accepted, shared * share / (_PLACES_TO_HALVE + place)

    others = [r for r in replies if r.is_accepted or r.writer != question.writer]
    answers = [
        r for r in others[:_REPLIES_WEIGHED] if not cue("moderation").search(plain(r.opening))
    ]
    ranked = sorted(enumerate(answers), key=lambda pair: merit(*pair), reverse=True)
    return [reply for _, reply in ranked]


def _is_of_oneself(text: str) -> bool:
    lowered = text.lower()
    return len(_WRITER.findall(lowered)) > 2 * len(_READER.findall(lowered))
