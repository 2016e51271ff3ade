"""A transcript as a text: paragraphs, each with the second at which it begins."""

from collections.abc import Sequence
from dataclasses import dataclass

from brainmail.text.markdown import as_paragraphs
from brainmail.text.wording import clock_time

_PARAGRAPH_CHARACTERS = 400
_PAUSE_SECONDS = 3
_SENTENCE_ENDS = (".", "?", "!", "。", "？", "！")


@dataclass(frozen=True)
class Phrase:
    start: float
    end: float
    text: str


def in_paragraphs(phrases: Sequence[Phrase]) -> list[Phrase]:
    """Join phrases up to a long pause, or to the end of a sentence once there is enough to read."""
    joined: list[Phrase] = []
    for phrase in phrases:
        if joined and not _ends_before(last := joined[-1], phrase):
            joined[-1] = Phrase(last.start, phrase.end, f"{last.text} {phrase.text}")
        else:
            joined.append(phrase)
    return joined


def _ends_before(paragraph: Phrase, phrase: Phrase) -> bool:
    if not paragraph.text.endswith(_SENTENCE_ENDS):  # a machine may write no full stop
        return len(paragraph.text) > 2 * _PARAGRAPH_CHARACTERS
    is_pause = phrase.start - paragraph.end > _PAUSE_SECONDS
    return is_pause or len(paragraph.text) > _PARAGRAPH_CHARACTERS


def with_timestamps(paragraphs: Sequence[Phrase]) -> str:
    """Return Markdown in which each paragraph opens with a link to its second, as "#t=83"."""
    return "\n\n".join(
        f"[{clock_time(each.start)}](#t={int(each.start)}) {as_paragraphs(each.text)}"
        for each in paragraphs
    )
