"""Whether a text's names and identifiers are its sources', in any form: "Kenyan" for "Kenya"."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from itertools import accumulate

from rapidfuzz.distance import OSA

from brainmail.models.numbers import is_spelled, is_unit
from brainmail.models.places import Place, Places
from brainmail.models.words import is_ordinary
from brainmail.text.sentences import UNSPACED, data_file, stop_words
from brainmail.text.stems import folded

# The parts of StackOverflow, max_idle or x86.
_PART = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*|\d+")
_NEXT = re.compile(r" (\w+)")
_DOTTED = re.compile(r"\b(?:[A-Za-z]\.){2,6}")
# "Calif., where", "Sen." before a name: a full stop that is no sentence's end.
_SHORTENED = re.compile(r"\b(?:[A-Z][a-z]{2,4}(?=\.(?:,| [a-z\d]))|(?:Sen|Rep|Gov|Gen)(?=\.))")
_TWO_NAMES = re.compile(r"\b(?=([A-Z][a-z]{2,}) ([A-Z][a-z]{2,})\b)")
_LONGEST_SHORT_FORM = 5
_ISO_MONTH = re.compile(r"\b\d{4}-(0[1-9]|1[0-2])-\d\d")
_KATAKANA_WORD = re.compile("[\u30a1-\u30fa\u30fc]{4,}")
# snake_case, camelCase, x86, GPT-4, HTTP/2, --flags and os.path.
_IDENTIFIER = re.compile(
    r"\b(?:[A-Za-z]\w*_\w+|[a-z]+[A-Z]\w*|(?!v\d+\.\d)[A-Za-z]+\d\w*|[A-Z]{2,}[-/]\d+)"
    r"|(?<!\S)--[a-z][\w-]+|\b[a-z]{2,}(?:(?:\.|\[\.\])[a-z]{2,})+\b",
    re.ASCII,
)
_ACRONYM_AS_VERB = re.compile(r"([A-Z]{2,})(?:ed|ing)")  # "XORed"
_ENDINGS = "s es n ns an ans ian ians ese ish ain ium i is ic er ern en a e o y ist ists".split()  # noqa: SIM905
_SHORTEST_ROOT = 4
# From this length on, one slip is another spelling, and not another name.
_SHORTEST_MISSPELT = 5
# How much better another name must fit. One thing has many names ("Leicester", "the Foxes"), so
# only a sentence that is all but copied shows a swap. Half of a full name has no such excuse.
_MARGIN = 2
_MARGIN_WITHIN_A_NAME = 1.05
_MARGIN_IF_ABSENT = 0.5

# Any word has a capital at the start of a sentence, a label's text or a quotation.
_OPENS = re.compile(r"(?:^|[.:!?] |\n|[“\"(‘—]|\s['–-])\W*$")
# "Key Benefits: ..." or a heading.
_LABEL = re.compile(r"(?:(?:[A-Z][\w'’-]*|and|of|in|for|the|vs\.?|&)(?: |(?=:|$))){1,6}(?::|$)")
_BYLINE = re.compile(r"(?:^|\. )By ([A-Z][^\n,]{0,60})", re.MULTILINE)
_NO_NAME = re.compile(
    r".{2,}(?:ing|ed|ly|[st]ion|ment|ity|ness|[ae]nce|al|[ai]ble|ful|less|ive|ous|ure|ism)s?"
)

_WORD = re.compile(r"[^\W\d_]+")
_PHRASE = re.compile(r"(?<![^\W\d_])[^\W\d_]++(?:[ -][^\W\d_]+)+")
_LONGEST_ACRONYM = 6


@dataclass(frozen=True)
class _Name:
    word: str
    start: int

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.word)

    @cached_property
    def roots(self) -> set[str]:
        verb = _ACRONYM_AS_VERB.fullmatch(self.word)
        return _roots(folded(verb[1] if verb else self.word))

    def beside(self, text: str, is_wanted: Callable[[str], bool]) -> set[tuple[int, str]]:
        """The wanted words that only a space parts from it, each after its side."""
        start, end = self.span
        sides = re.search(r"(\w+) $", text[max(0, start - 30) : start]), _NEXT.match(text, end)
        return {
            (at, each[1].lower()) for at, each in enumerate(sides) if each and is_wanted(each[1])
        }


class Names:
    """The words of some sources, whatever their case."""

    def __init__(self, sources: Iterable[str], language: str) -> None:
        written = unicodedata.normalize("NFC", "\n".join(sources))
        self._source = _with_months(written)
        self._language = language
        self._text = _spaced(self._source)
        # A source that is all in lower case does not show which words are names.
        self._is_uncased = written.islower()
        self._places = Places(self._text, language)
        self._uses: dict[str, list[_Name]] = {}
        for found in _WORD.finditer(self._text):
            self._uses.setdefault(folded(found[0]), []).append(_Name(found[0], found.start()))
        self._by_root: dict[str, set[str]] = {}
        for word in self._uses:
            for root in self._uses[word][0].roots | self._other_forms(word):
                self._by_root.setdefault(root, set()).add(word)
        self._named = list(self._own_names())
        parts = [folded(part) for part in _PART.findall(self._source)]
        self._joined, self._joints = "".join(parts), {0, *accumulate(map(len, parts))}
        # An author does all that a text says "I" did, so their name has no one place.
        self._authors = set(_WORD.findall(" ".join(_BYLINE.findall(self._source))))
        self._shortened = set(_SHORTENED.findall(self._source))
        self._name_pairs = set(_TWO_NAMES.findall(self._text))

    def lacking(self, sentence: str, language: str) -> list[str]:
        """Return the sentence's names that the sources do not have."""
        found = [each for each in _IDENTIFIER.findall(sentence) if not self._has_identifier(each)]
        text = _spaced(_IDENTIFIER.sub("it", unicodedata.normalize("NFC", sentence)))
        excused = self._rewritten(text)
        for run in _names(text, language):
            if not any(name.word in excused or self._has(name, text) for name in run):
                found.append(" ".join(name.word for name in run))
        # Japanese spells foreign names in katakana, but loanwords too, so one new word is allowed.
        foreign = [word for word in _KATAKANA_WORD.findall(sentence) if word not in self._source]
        return found + (foreign if len(set(foreign)) > 1 else [])

    def had(self, sentence: str) -> list[str]:
        """Return the sentence's names that the sources have, in whatever form."""
        text = _spaced(unicodedata.normalize("NFC", sentence))
        rewritten = self._rewritten(text)
        return [
            name.word
            for name, *_ in _names(text, self._language)
            if name.word in rewritten or self._uses_of(name) or self._is_acronym(name.word, text)
        ]

    def misplaced(self, sentence: str) -> list[str]:
        """Return the sentence's names that stand where the sources have another."""
        text = _spaced(unicodedata.normalize("NFC", sentence))
        places = Places(text, self._language)
        said = {root for word in _WORD.findall(text) for root in _roots(folded(word))}
        rivals = [name for name in self._named if name.roots.isdisjoint(said)]
        return [
            name.word
            for name, *_ in _names(text, self._language)
            if self._is_displacing(name, text, places.at(*name.span), rivals)
            and name.word not in self._authors | self._rewritten(text) | _listed("assumed")
            and not self._is_acronym(name.word, text)
        ]

    def _is_displacing(self, name: _Name, text: str, place: Place, rivals: list[_Name]) -> bool:
        uses = self._uses_of(name)
        own = max((place.fit(self._places.at(*use.span)) for use in uses), default=0)

        def belongs_to(names: Iterable[_Name], margin: float) -> bool:
            # "Crypto" may stand for "Cryptography".
            others = (each for each in names if not each.word.startswith(name.word))
            return place.belongs_to((self._places.at(*each.span) for each in others), own, margin)

        if not uses and _is_common(name.word):
            return belongs_to(rivals, _MARGIN_IF_ABSENT)
        # "President Voss" is as good as "Lena Voss".
        rest = set() if is_ordinary(name.word) else name.beside(text, str.istitle)
        halves = (each for each in rivals if rest and rest & each.beside(self._text, str.isalpha))
        return belongs_to(rivals, _MARGIN) or belongs_to(halves, _MARGIN_WITHIN_A_NAME)

    def _uses_of(self, name: _Name) -> list[_Name]:
        words = {word for root in name.roots for word in self._by_root.get(root, ())}
        return [use for word in words or self._spellings(name) for use in self._uses[word]]

    def _has(self, name: _Name, text: str) -> bool:
        word = name.word
        return bool(
            self._uses_of(name)
            or _is_common(word)
            or word in _listed("assumed")
            or self._is_acronym(word, text)
            or any(_shortens(short, word) for short in self._shortened)
            or self._has_joined(word)
            or self._completes_a_name(word, text)
        )

    def _spellings(self, name: _Name) -> list[str]:
        word = folded(name.word)
        if len(word) < _SHORTEST_MISSPELT or is_ordinary(word):
            return []
        alike = (each for each in self._uses if (each[0], each[-1]) == (word[0], word[-1]))
        return [each for each in alike if OSA.distance(word, each) == 1 and not is_ordinary(each)]

    def _has_identifier(self, identifier: str) -> bool:
        """A letter and a number may stand for words: p99 for "99th percentile"."""
        if short := re.fullmatch(r"([A-Za-z])(\d{2,})", identifier):
            word, number = rf"{short[1]}[a-z]{{3,}}", short[2]
            if re.search(
                rf"(?i)\b(?:{word}-{number}\b|{number}[a-z]{{2}}[ -]{word})", self._source
            ):
                return True
        return self._has_joined(identifier) or bool(self._by_root.get(folded(identifier)))

    def _has_joined(self, name: str) -> bool:
        """Whether the sources have its parts in a row, however they are joined."""
        wanted = "".join(map(folded, _PART.findall(name)))
        found = re.finditer(f"(?={re.escape(wanted)})", self._joined)
        return any({at.start(), at.start() + len(wanted)} <= self._joints for at in found)

    def _rewritten(self, text: str) -> set[str]:
        """The words of names that the sources have as an acronym, as one word or cut short."""
        return self._spelled_out(text) | self._written_as_one(text) | self._cut_short(text)

    def _cut_short(self, text: str) -> set[str]:
        """The words of "Liberal Democrats", if the sources have "Lib Dems"."""
        return {
            word
            for pair in _TWO_NAMES.findall(text)
            for short in self._name_pairs
            if short != pair and all(map(_is_start_of, short, pair))
            for word in pair
        }

    def _written_as_one(self, text: str) -> set[str]:
        pairs = re.findall(r"\b(?=(\w+)[ -](\w+))", text)
        return {word for pair in pairs if folded("".join(pair)) in self._uses for word in pair}

    def _is_acronym(self, word: str, text: str) -> bool:
        """Whether it is short for a phrase of the sources, or for one that the text spells out."""
        letters = word.removesuffix("s").lower()
        return sum(map(str.isupper, word)) > 1 and (
            letters in self._initials
            or any(short == letters and self._has_joined(long) for short, long in _initialled(text))
        )

    @cached_property
    def _initials(self) -> set[str]:
        return _likely_acronyms(self._text)

    def _completes_a_name(self, word: str, text: str) -> bool:
        """Whether it is a first name, before a surname that the sources only ever give alone."""
        full = re.search(rf"\b{word} ([A-Z][a-z]\w*)", text)
        if not full or not word.istitle() or is_ordinary(word) or is_ordinary(full[1]):
            return False
        as_word_or_site = rf"\b(?:{full[1]}\b|{full[1].lower()}\.[a-z])"
        return bool(re.search(as_word_or_site, self._source)) and not re.search(
            rf"[A-Z][\w.'’]*\W{{1,4}}(?<![.!?] ){full[1]}\b|{full[1]} [A-Z]", self._source
        )

    def _spelled_out(self, text: str) -> set[str]:
        """The words that spell out a source's acronym, as "United States" does "US"."""
        named = (
            each for each in _initialled(text) if all(map(str.istitle, _telling_words(each[1])))
        )
        return {
            word
            for initials, phrase in named
            if self._has_acronym(initials)
            or (phrase.startswith("United") and initials in self._by_root)
            for word in _telling_words(phrase)
        }

    def _has_acronym(self, letters: str) -> bool:
        if self._is_uncased:
            return letters in self._uses and len(letters) > 2 and not is_ordinary(letters)
        return any(use.word.isupper() for use in self._uses.get(letters, ()))

    def _own_names(self) -> Iterator[_Name]:
        if not self._is_uncased:
            return (name for name, *_ in _names(self._text, self._language))
        uses = (uses for word, uses in self._uses.items() if len(word) > 2 and _may_be_name(word))
        return (use for each in uses for use in each)

    def _other_forms(self, word: str) -> set[str]:
        is_pronoun = word == "us" and not any(use.word == "US" for use in self._uses[word])
        return set() if is_pronoun else _forms().get(word, set())


def _names(text: str, language: str) -> Iterator[list[_Name]]:
    """Each run of words that is surely a name."""
    stops, is_english = stop_words(language), language in ("en", "")
    label = _LABEL.match(text)
    for match in _WORD.finditer(text):
        word, name = match[0], _Name(match[0], match.start())
        if len(word) < 2 or not word[0].isupper():
            continue
        before = text[max(0, name.start - 8) : name.start]
        opens = _OPENS.search(before) or (label and name.start < label.end())
        if re.search(r"\d ?$", before) and is_unit(word):
            continue
        if not word[1:].islower():
            yield [name]
        elif word.lower() in stops:
            continue
        elif opens and language not in ("ja", "zh"):
            if is_english and _may_be_name(word.lower()):
                yield [name]
        elif language != "de":
            yield [name]
        elif (following := _WORD.match(text, match.end() + 1)) and following[0][0].isupper():
            # German capitalises every noun, but seldom two in a row.
            yield [name, _Name(following[0], following.start())]


def _is_start_of(short: str, word: str) -> bool:
    return word.startswith(short.removesuffix("s"))


def _shortens(short: str, word: str) -> bool:
    """Whether it is the word, or its first letter and a few more in order: "Fla" for "Florida"."""
    letters = iter(word)
    is_short = len(short) <= _LONGEST_SHORT_FORM and len(short) + 1 < len(word)
    return short == word or (is_short and short[0] == word[0] and all(c in letters for c in short))


def _may_be_name(word: str) -> bool:
    """Whether an English word is a name, where capitals do not tell."""
    return not (is_ordinary(word) or is_spelled(word) or _NO_NAME.fullmatch(word))


def _with_months(text: str) -> str:
    """The text with "March" before 2025-03-10."""
    return _ISO_MONTH.sub(lambda day: f"{date(2000, int(day[1]), 1):%B} {day[0]}", text)


def _spaced(text: str) -> str:
    """The text with "U.S." as "US", and a space for the scripts that have no capitals."""
    return UNSPACED.sub(" ", _DOTTED.sub(lambda match: match[0].replace(".", ""), text))


def _roots(word: str) -> set[str]:
    roots = (word.removesuffix(ending) for ending in _ENDINGS)
    return {word, word.removesuffix("s"), *(root for root in roots if len(root) >= _SHORTEST_ROOT)}


def _is_common(word: str) -> bool:
    return not _listed("common").isdisjoint((word, word.removesuffix("s")))


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(data_file("claims.toml")[name].split())


@cache
def _forms() -> dict[str, set[str]]:
    lines = (line.split() for line in data_file("claims.toml")["forms"].splitlines())
    return {word: set(forms) for forms in lines for word in forms}


def _likely_acronyms(text: str) -> set[str]:
    """Return the acronyms that a text's phrases could be shortened to.

    Any three letters open some phrase by chance, so theirs must look like a term.
    """
    return {
        initials
        for (initials, phrase), count in Counter(_initialled(text)).items()
        if len(initials) != 3
        or count > 1
        or "-" in phrase
        or all(word[0].isupper() for word in _telling_words(phrase))
    }


def _initialled(text: str) -> Iterator[tuple[str, str]]:
    """Each few words in a row that an acronym could stand for, after their initials."""
    stops = stop_words("en")
    for run in _PHRASE.findall(text):
        words = [word for word in _WORD.finditer(run) if word[0].lower() not in stops]
        for at, first in enumerate(words):
            for last in words[at + 1 : at + _LONGEST_ACRONYM]:
                phrase = run[first.start() : last.end()]
                if not phrase[0].isupper() and not stops.isdisjoint(phrase.split()):
                    break
                yield _initials(_telling_words(phrase)), phrase
                if " " not in phrase and not stops.isdisjoint(phrase.split("-")):
                    yield _initials(phrase.split("-")), phrase  # just-in-time


def _initials(words: list[str]) -> str:
    return "".join(word[0] for word in words).lower()


def _telling_words(phrase: str) -> list[str]:
    return [word for word in _WORD.findall(phrase) if word.lower() not in stop_words("en")]
