"""The subjects that one text dwells on, named as it names them.

Which of them become topics depends on what else is saved: `library/filing.py` decides that.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from brainmail.analysis.phrases import phrases_of, vague_words
from brainmail.analysis.terms import Key, KeyTerm, key_of, key_parts, key_terms_of
from brainmail.analysis.vocabulary import tidy_topic, topic_data, topic_key
from brainmail.text.sentences import UNSPACED, word_count
from brainmail.text.stems import base_form

Terms = Mapping[Key, KeyTerm]

_MOST_SUBJECTS = 24
_NOTE_WORDS = 60
_HEADING_WORDS = 2  # which stand for the title of a note that has none
_OPENING_WORDS = 100
_SHORTEST_WORD = 4
_WORD = re.compile(r"\w+(?:[-.]\w+)*(?:\+\+|#)?")
_CODE_LABEL = re.compile(r"```([a-z+#]+)\n")
# A year up to 1949, and not the "in 1500" of "in 1500 words".
_LONG_AGO = re.compile(
    r"\b(?:[Ii]n|[Aa]fter) 1(?:[0-8]\d|9[0-4])\d(?=[.,;]?$|[.,;] | (?:after|and|by|the|when) )"
    r"|\b\d+ BCE?\b"
)
# "A podcast about bees" is about bees. In a note, one such word would weigh as much as the subject.
_FRAME = re.compile(r"(?:^[A-Z]|\b[a-z])[a-z]+(?= about (?!\d|to ))")
_MAY_QUALIFY = re.compile("(?:ing|al|ive|ous|ble|less|ful|ic|[^m]ent)$")

# A term scores the logarithm of its uses, and these beside.
_IN_TITLE = 0.6
_IN_OPENING = 1.0
_AS_PHRASE = 1.0
_ONCE = 0.5  # of that, for a phrase that is used once
_AS_NAME = 0.6
_AS_PLAIN_WORDS = -0.2
# A weight is a score over the text's best, which is drawn towards a usual article's best.
_USUAL_BEST = 4.2
_DRAW = 0.4
_LEAST_FOR_NAME = 0.65  # a text names many tools, firms and people that it is not about
_LEADING = 0.75
_TOUCHED_WEIGHT = 0.5  # enough to join a topic, and too little for any number of texts to make one

_NOUN_SHARE = 0.15  # of a word's uses; with fewer, it is a verb or an adjective
_THEME_USES = 5  # make a noun of a title's "Fuzzing"
_OWN_SHARE = 0.35  # of a word's uses; with all the rest in one phrase, that is the subject
_FIELD_WEIGHT = 0.8
_WORDS_A_CUE = 250
_LONG_WORDS = 600


class Subjects(NamedTuple):
    weights: dict[str, float]
    """By name, from 1 for what the text is about down to a passing mention. Best first."""
    alone: list[str]
    """What to file the text under while none of its subjects has recurred."""


def subjects_of(title: str, text: str, markdown: str = "") -> Subjects:
    """Weigh what a text names. Give it prose: the words of code are nobody's subject."""
    title, text, language, _, _ = phrases = phrases_of(title, text)
    terms, words = key_terms_of(phrases), word_count(text)
    is_note = words < _NOTE_WORDS
    heading = title or (" ".join(text.split()[:_HEADING_WORDS]) if is_note else "")
    in_title = _runs_in(heading, language)
    frames = {base_form(word.lower(), language) for word in _FRAME.findall(text if is_note else "")}
    scores = _scores(terms, in_title, language, is_note)
    weights = _weights({k: s for k, s in scores.items() if k[-1] not in frames}, terms, is_note)
    names = {key: name for key in weights if (name := tidy_topic(terms[key].spelling()))}
    titled = [key for key in names if key in in_title and weights[key] >= _LEADING]
    # An untitled line or two, such as a to-do, need not be filed anywhere.
    leading = [names[key] for key in [*titled, *names][:1] if title or not is_note]
    fields = _fields(_note_words(text, terms, language) if is_note else _uses(terms), words)
    if is_note and not fields and _LONG_AGO.search(text):
        fields = ["History"]
    # A field gathers texts, but one that is plainly about fuzzing is not first about "Security".
    plain = [names[key] for key in titled[:1] if weights[key] == 1 and not is_note]
    touched = [] if is_note else _touched_on(terms, weights, in_title, language)
    found = [
        *((name, _FIELD_WEIGHT) for name in fields),
        *((name, weights[key]) for key, name in names.items()),
        *((name, _TOUCHED_WEIGHT) for name in (*touched, *_code_languages(markdown))),
    ]
    return Subjects(
        _once_each(found), [*_once_each((name, 1) for name in plain + fields)] or leading
    )


def _once_each(found: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Return each subject under its first name and with its highest weight, best first."""
    best: dict[str, tuple[str, float]] = {}
    for name, weight in found:
        first, highest = best.get(key := topic_key(name), (name, weight))
        best[key] = first, max(highest, weight)
    return dict(sorted(best.values(), key=lambda each: -each[1]))


def _weights(scores: Mapping[Key, float], terms: Terms, is_note: bool) -> dict[Key, float]:
    """Return the best terms' weights in order, without the names that are only passed."""
    best = max(scores.values(), default=0.0)
    best += 0 if is_note else _DRAW * (_USUAL_BEST - best)
    ranked = sorted(scores, key=lambda key: -scores[key])[:_MOST_SUBJECTS]
    weights = {key: round(min(1.0, scores[key] / best), 2) for key in ranked}
    return {
        key: weight
        for key, weight in weights.items()
        if weight >= _LEAST_FOR_NAME or len(key) > 1 or not terms[key].is_name
    }


def _touched_on(
    terms: Terms, weights: Mapping[Key, float], in_title: set[Key], language: str
) -> list[str]:
    """Return what the text can be filed under, though it is not about that alone.

    These are the terms of its title and of its leading phrases: "Go", for "Go Cloud's Wire".
    """
    wholes = {part: key for key in weights if weights[key] >= _LEADING for part in key_parts(key)}
    keys = sorted(key for key in in_title.union(wholes) if key in terms)
    # But not the "stack" of "Stack Overflow", in a text that has no other.
    own = (key for key in keys if key not in wholes or terms[key].count > terms[wholes[key]].count)
    low = (key for key in own if weights.get(key, 0) < _TOUCHED_WEIGHT)
    fit = (key for key in low if _is_fit(key, terms, language, is_note=False))
    return [*filter(None, (tidy_topic(terms[key].spelling()) for key in fit))]


def _code_languages(markdown: str) -> list[str]:
    """Return the language of most of the code, which a post for its users need never name."""
    names = map(_by_label().get, _CODE_LABEL.findall(markdown))
    return [name for name, _ in Counter(filter(None, names)).most_common(1)]


def _scores(terms: Terms, in_title: set[Key], language: str, is_note: bool) -> dict[Key, float]:
    counts = {
        key: term.count
        for key, term in terms.items()
        if (term.count > 1 or is_note or _is_notable(key, term, in_title))
        and _is_fit(key, terms, language, is_note)
    }
    # The "garbage" of "garbage collection" is no subject, but the "SQLite" of "SQLite index" is.
    for key in [key for key, count in counts.items() if count > 1]:
        for part in key_parts(key):
            if part in counts and not _stands_out(terms[part], terms[key]):
                counts[part] = min(counts[part], terms[part].count - terms[key].count)
    # Nor are the "learning models" of "machine learning models".
    for key, term in terms.items():
        if len(key) == 3 and key[1:] in counts and key[:2] in terms and terms[key[:2]].as_noun:
            counts[key[1:]] -= term.count * (key not in counts)
    # In a line or two, a capital does not lift the "Dutch" of "Dutch oven" above the whole.
    inner = {part for key in counts if is_note for part in key_parts(key) if counts.get(part) == 1}
    return {
        key: _score(key, terms[key], count, language)
        + _IN_TITLE * (key in in_title)
        + _AS_NAME * (len(key) == 1 and terms[key].is_name and key not in inner)
        for key, count in counts.items()
        if count > _OWN_SHARE * terms[key].count
    }


def _stands_out(part: KeyTerm, whole: KeyTerm) -> bool:
    """Return whether a part is a name in its own right, as the "Act" of "DATA Act" is not."""
    return part.is_name and not (whole.is_name and part.uses[-1].words[-1].istitle())


def _score(key: Key, term: KeyTerm, count: int, language: str) -> float:
    return (
        math.log1p(count)
        + _IN_OPENING * (term.uses[0].position < _OPENING_WORDS)
        + _AS_PHRASE * (len(key) > 1) * (1 if count > 1 else _ONCE)
        + _AS_PLAIN_WORDS * _general_words(language).issuperset(key)
    )


def _is_notable(key: Key, term: KeyTerm, in_title: set[Key]) -> bool:
    """Return whether one use is enough: of a word of the title, or of a name near the start."""
    if term.uses[0].position >= 3 * _OPENING_WORDS:
        return False
    return (key in in_title and not key[1:]) or term.is_name


def _is_fit(key: Key, terms: Terms, language: str, is_note: bool) -> bool:
    """Return whether a term could be a topic. A note is too short to show which are nouns."""
    term = terms[key]
    if len(key) == 1:
        return _is_word(key[0], term, language)
    is_noun = is_note or term.count > 2 or _is_noun(term)
    return term.is_name or (is_noun and _says_enough(key, terms, language))


def _is_word(key: str, term: KeyTerm, language: str) -> bool:
    if key in _general_words(language):
        return False
    if len(key) == 1:  # "written in C", and not an initial or a variable
        return sum(use.introduced for use in term.uses) >= max(2, term.count / 4)
    if term.is_name:
        return True
    if key.endswith("ed") or not (
        len(term.uses[0].words[0]) >= _SHORTEST_WORD or UNSPACED.match(key)
    ):
        return False
    if _MAY_QUALIFY.search(term.spelling().lower()):
        is_theme = key.endswith("ing") and term.uses[0].position == 0 and term.count >= _THEME_USES
        return is_theme or 2 * term.as_noun >= len(term.uses)
    return term.uses[0].position == 0 or _is_noun(term)


def _says_enough(key: Key, terms: Terms, language: str) -> bool:
    term, vague = terms[key], vague_words(language)
    if key in _general_phrases() or key[0] in vague or (key[-1] in vague and term.count < 3):
        return False
    if key[0].endswith("ing") and all(use.opens for use in term.uses):
        return False  # "Installing Python"
    # "Python code" and "tail latency problems" say no more than they do without the last word.
    # Nor does "heap size", in a text that mostly speaks of the heap in other ways.
    start = terms.get(key[:-1])
    if not (start and _is_padding(key[-1], language)):
        return True
    if start.is_name or key[2:] or term.count < _OWN_SHARE * start.count:
        is_theme = len(key) == 2 and term.uses[0].position == 0 and term.count > 2  # "Hash tables"
        return is_theme and not start.is_name
    return True


def _is_padding(word: str, language: str) -> bool:
    return word in _general_words(language) or (word,) in _field_keys()


def _is_noun(term: KeyTerm) -> bool:
    return term.as_noun >= max(1, _NOUN_SHARE * len(term.uses))


def _uses(terms: Terms) -> dict[Key, int]:
    return {key: term.count for key, term in terms.items()}


def _note_words(text: str, terms: Terms, language: str) -> dict[Key, int]:
    """A note has too few words to spare its verbs, or the parts of "Ottoman Empire"."""
    words: Counter[Key] = Counter(
        (base_form(word, language),) for word in _WORD.findall(text.lower())
    )
    parts = {part: term.count for key, term in terms.items() for part in key_parts(key)}
    return {**words, **parts, **_uses(terms)}


def _fields(uses: Mapping[Key, int], words: int) -> list[str]:
    """Return the broad fields that the text has the words of. A long one needs more of them."""
    found = {}
    for name, cues in _field_cues().items():
        counts = [uses[cue] for cue in cues & uses.keys()]
        if len(counts) >= 2 + (words > _LONG_WORDS) and sum(counts) >= words / _WORDS_A_CUE:
            found[name] = sum(counts)
    most = max(found.values(), default=0)
    return [name for name, count in found.items() if 2 * count > most]


def _runs_in(title: str, language: str) -> set[Key]:
    """Return every run of the title's words, for a headline hides where its phrases end."""
    key = tuple(base_form(word, language) for word in _WORD.findall(title.lower()))
    return {key, *key_parts(key[:30])}


@cache
def _general_words(language: str) -> frozenset[str]:
    return vague_words(language).union(key_of(topic_data()["general"]))


@cache
def _general_phrases() -> frozenset[Key]:
    return frozenset(map(key_of, topic_data()["general_phrases"].split(",")))


@cache
def _by_label() -> dict[str, str]:
    listed = topic_data()["code_labels"].items()
    return {label: name for name, labels in listed for label in (name.lower(), *labels.split())}


@cache
def _field_keys() -> frozenset[Key]:
    return frozenset(map(key_of, _field_cues()))


@cache
def _field_cues() -> dict[str, set[Key]]:
    fields = topic_data()["fields"].items()
    return {name: {*map(key_of, f"{name}, {cues}".split(","))} for name, cues in fields}
