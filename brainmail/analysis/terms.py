"""The names, nouns and phrases of a text, each with all its uses."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations

from brainmail.analysis.phrases import Candidate, Phrases, spelling
from brainmail.analysis.vocabulary import topic_data
from brainmail.text.stems import base_form

Key = tuple[str, ...]

_LONGEST_TERM = 3
_WITH_OBJECT = re.compile(r"ing (?:the|an?|it|this|them|my|your|our)\b")
_LONGEST_WORD = 30
_VERB_SHARE = 0.2  # of the uses of a word such as "running"
_DEFINED = re.compile(r"\(([A-Z]{2,3})s?\)")


class KeyTerm:
    """A word or phrase, wherever it stands alone or inside a longer one."""

    __slots__ = ("_is_name", "as_noun", "count", "uses")

    def __init__(self) -> None:
        self.uses: list[Candidate] = []
        self.count = 0  # with the uses of its initials, and the like
        self.as_noun = 0  # the uses that end a noun phrase
        self._is_name: bool | None = None

    @property
    def is_name(self) -> bool:
        """Whether it has its capitals where grammar would give it none."""
        if self._is_name is None:
            uses = self._telling_uses()
            named = [use for use in uses if not any(map(str.islower, use.words))]
            self._is_name = 3 * len(named) > 2 * len(uses)
        return self._is_name

    def spelling(self) -> str:
        """Return it as a heading: in the plural, if the text uses that at all often."""
        uses = self._telling_uses() or self.uses
        if not self.is_name:
            uses = [use for use in uses if use.words[-1].islower()] or uses
        plural = [use for use in uses if use.words[-1].endswith("s")]
        return spelling(plural if 5 * len(plural) >= len(uses) else uses)

    def _telling_uses(self) -> list[Candidate]:
        return [use for use in self.uses if not (use.opens and use.words[0].istitle())]


def key_terms_of(phrases: Phrases) -> dict[Key, KeyTerm]:
    """Return the terms by key. A use in the title is at position 0."""
    terms: dict[Key, KeyTerm] = defaultdict(KeyTerm)
    # A headline may give any word a capital.
    heading = [phrase._replace(position=0, opens=True) for phrase in phrases.in_title]
    for phrase in heading + phrases.in_text:
        key = phrase.key
        is_noun = phrase.introduced or len(key) > 1
        for use in _within(phrase) if len(key) > 1 else (phrase,):
            term = terms[use.key]
            term.uses.append(use)
            term.count += 1
            term.as_noun += is_noun and use.key[-1] == key[-1]
    terms = dict(terms)
    _count_in_longer_names(terms)
    for word, count in Counter(_verbs_with_objects(phrases.text.lower())).items():
        if (word,) in terms and count > 1 and count >= _VERB_SHARE * terms[word,].count:
            del terms[word,]
    for keys in (*_defined_initials(terms, phrases.text), *_short_forms()):
        _join(terms, keys)
    return terms


def _count_in_longer_names(terms: dict[Key, KeyTerm]) -> None:
    """Count "Rust Project" for "Rust" too, if that is a name by itself, as "New" is not."""
    for key, term in terms.items():
        if len(key) > 1 and all(map(str.istitle, term.uses[-1].words[:2])):
            first = terms.get(key[:1])
            if first and first.is_name:
                first.count += sum(not use.opens for use in term.uses)


def _verbs_with_objects(text: str) -> Iterator[str]:
    for ending in _WITH_OBJECT.finditer(text):
        yield f"{text[max(0, ending.start() - _LONGEST_WORD) : ending.start()]}ing".split()[-1]


def key_of(english: str) -> Key:
    return tuple(base_form(word, "en") for word in english.lower().split())


def key_parts(key: Key) -> list[Key]:
    """Return the shorter runs of a key's words."""
    sizes = range(1, len(key))
    return [key[start : start + size] for size in sizes for start in range(len(key) - size + 1)]


def _within(phrase: Candidate) -> Iterator[Candidate]:
    """Yield the phrase and its parts: a "stone bridge" is also about "stone" and a "bridge"."""
    words, key, position, introduced, opens = phrase
    if len(key) != len(words):  # the parts beside a linking word come on their own
        yield phrase
        return
    cuts = [0, *(at for at in range(1, len(key)) if not _is_inside_name(phrase, at)), len(key)]
    for start, end in combinations(cuts, 2):
        is_opening = opens and not (start and position)
        if end - start <= _LONGEST_TERM or words[start].istitle():
            yield Candidate(words[start:end], key[start:end], position, introduced, is_opening)


def _is_inside_name(phrase: Candidate, at: int) -> bool:
    """Return whether a cut before this word would make "York" of "New York"."""
    if phrase.opens and (at == 1 or not phrase.position):
        return False
    return phrase.words[at - 1].istitle() and phrase.words[at].istitle()


def _defined_initials(terms: dict[Key, KeyTerm], text: str) -> Iterator[list[Key]]:
    """Yield the two keys of each phrase such as "reinforcement learning (RL)"."""
    for initials in sorted({*map(str.lower, _DEFINED.findall(text))}):
        alike = (key for key in terms if len(key) == len(initials) and key[0][0] == initials[0])
        if meant := [key for key in alike if "".join(word[0] for word in key) == initials]:
            yield [max(meant, key=lambda key: terms[key].count), (initials,)]


@cache
def _short_forms() -> list[list[Key]]:
    listed = topic_data()["short_forms"].items()
    return [[*dict.fromkeys(map(key_of, f"{n}, {forms}".split(",")))] for n, forms in listed]


def _join(terms: dict[Key, KeyTerm], keys: list[Key]) -> None:
    """Count the uses of several forms as those of the first that the text has."""
    used = [*filter(terms.__contains__, keys)]
    for key in used[1:]:
        other = terms.pop(key)
        terms[used[0]].count += other.count
        # Its words go with it, or "garbage collector" would leave a "collector" behind.
        places = {use.position for use in other.uses}
        for part in (terms.keys() & key_parts(key)).difference(used):
            term = terms[part]
            left = [use for use in term.uses if use.position not in places]
            term.count, term.uses = term.count - len(term.uses) + len(left), left
            if not left:
                del terms[part]
