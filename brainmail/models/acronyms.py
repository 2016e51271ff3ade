"""The acronyms that a text's phrases could be shortened to."""

import re
from collections import Counter
from collections.abc import Iterator

from brainmail.text.sentences import stop_words

WORD = re.compile(r"[^\W\d_]+")
_PHRASE = re.compile(r"(?<![^\W\d_])[^\W\d_]++(?:[ -][^\W\d_]+)+")
_LONGEST_ACRONYM = 6


def likely_acronyms(text: str) -> set[str]:
    """Any three letters open some phrase by chance, so theirs must look like a term."""
    return {
        initials
        for (initials, phrase), count in Counter(initialled(text)).items()
        if len(initials) != 3
        or count > 1
        or "-" in phrase
        or all(word[0].isupper() for word in telling_words(phrase))
    }


def initialled(text: str) -> Iterator[tuple[str, str]]:
    """Each few words in a row that an acronym could stand for, after their initials."""
    stops = stop_words("en")
    for run in _PHRASE.findall(text):
        words = [word for word in WORD.finditer(run) if word[0].lower() not in stops]
        for at, first in enumerate(words):
            for last in words[at + 1 : at + _LONGEST_ACRONYM]:
                phrase = run[first.start() : last.end()]
                if not phrase[0].isupper() and not stops.isdisjoint(phrase.split()):
                    break
                yield _initials(telling_words(phrase)), phrase
                if " " not in phrase and not stops.isdisjoint(phrase.split("-")):
                    yield _initials(phrase.split("-")), phrase  # just-in-time


def _initials(words: list[str]) -> str:
    return "".join(word[0] for word in words).lower()


def telling_words(phrase: str) -> list[str]:
    return [word for word in WORD.findall(phrase) if word.lower() not in stop_words("en")]
