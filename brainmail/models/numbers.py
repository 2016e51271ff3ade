"""Whether a text's numbers are its sources': as given, rounded, converted or simply worked out."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain, combinations, pairwise

from brainmail.models.notation import in_plain_notation
from brainmail.models.places import Place, Places
from brainmail.text.sentences import data_file, language_of, stop_words

_TOKEN = re.compile(
    r"\d{1,3}(?:[ '’]\d{3}){1,6}(?![.,]?\d)|\d{1,30}(?:[.,]\d{1,30}){0,6}"
    r"|[kmgt]b(?:it)?/s\b|[a-zß-ÿμ]+|[^\s-]"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[., '’]\d{3})+")
_FRACTION = re.compile(r"(.*)[.,](\d+)")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_KANJI = "〇一二三四五六七八九十"
_RANGE = re.compile(r" ?[-–] ?| to ")
_AFTER_NOON = re.compile(r"(?::\d\d)? ?pm\b")
_OUT_OF = re.compile(r"(?:in|out of) (\w+)")
_CURRENCIES = ("$", "€", "£")
_RELATIVE = ("share", "ratio")  # the dimensions that numbers of any other can give

# How far a rounded number may be from the true one, if it says "about" and if it does not.
_HEDGED_ERROR = 0.15
_PLAIN_ERROR = 0.03
# Who writes "three reasons" has often counted them; who writes "nine" seldom has.
_MOST_COUNTED = 3
# Fits of two places: enough to be on one subject, and to be the same statement.
_LOOSE_FIT = 0.2
_CLOSE_FIT = 0.6
# The tokens between two numbers from which a third may be worked out.
_NEAR = 25
# Up to here, any text has a number by chance.
_SMALL = 12
_OFTEN = 4


@dataclass(frozen=True, eq=False)
class _Number:
    written: str
    values: tuple[float, ...]  # "1,500" is fifteen hundred in English, one and a half in German
    unit: str  # its currency, or the word after it
    hedge: str
    at: int  # among the tokens
    span: tuple[int, int]
    places: Places
    is_claim: bool

    @cached_property
    def place(self) -> Place:
        return self.places.at(*self.span)

    @cached_property
    def is_year(self) -> bool:
        is_measure = is_unit(self.unit) and self.unit != "s"  # 2000 ms, but the 2000s
        return _YEAR.fullmatch(self.written) is not None and not is_measure

    @cached_property
    def step(self) -> float:
        """What it may have been rounded to: 100 for 1,500 and 0.1 for 2.5, but 0 for a year."""
        return _step(self.values[0]) if self.values and not self.is_year else 0

    @cached_property
    def measure(self) -> tuple[str, float]:
        """Its dimension and its unit's size. Any other word is a dimension of its own."""
        # Marked, or a count of "shares" would pass for a percentage.
        word = self.unit and f"count of {self.unit.removesuffix('s')}"
        return _units().get(self.unit, (word, 1))

    @cached_property
    def is_distinctive(self) -> bool:
        """Whether a text is unlikely to have it by chance, as it has 4 or 20."""
        return len(re.sub(r"\D", "", self.written).strip("0")) > 2 or "." in self.written

    def is_alike(self, other: "_Number") -> bool:
        return bool(self.unit) and self.measure[0] == other.measure[0]

    def is_confusable(self, other: "_Number") -> bool:
        """Whether one could be put for the other: two years, two of one unit, or two small ones."""
        if self.is_year or other.is_year:
            return self.is_year == other.is_year
        if self.is_alike(other):
            return True
        if is_unit(self.unit) and is_unit(other.unit):
            return False
        are_small = all(not number.values or number.values[0] < 100 for number in (self, other))
        return are_small and self.is_distinctive == other.is_distinctive

    def fit(self, other: "_Number") -> float:
        return self.place.fit(other.place)

    def stands_for(self, true: float) -> bool:
        """Whether it is a fair way to say `true`."""
        is_exact = any(math.isclose(value, true) for value in self.values)
        return is_exact or any(self._rounds(value, true) for value in self.values[:1])

    def _rounds(self, value: float, true: float) -> bool:
        off = true - value
        if abs(off) > true * (_HEDGED_ERROR if self.hedge else _PLAIN_ERROR):
            return False
        digits = str(round(value / self.step)) if self.step else ""
        step = self.step * (5 if self.hedge and digits[1:].endswith("5") else 1)  # over 85%
        if self.hedge in ("above", "below"):
            return 0 < (off if self.hedge == "above" else -off) < step
        return abs(off) <= step / 2


@dataclass(frozen=True)
class _Result:
    dimension: str
    value: float
    is_evident: bool = False  # "4x" is a ratio, but "60 ms" is a difference only after "by"


class SourceNumbers:
    """The numbers of some sources, each with the words around it."""

    def __init__(self, sources: Iterable[str]) -> None:
        self._read = [_Text(source, language_of(source)).numbers for source in sources]
        self._given = [number for numbers in self._read for number in numbers]

    def lacking(
        self, text: str, language: str, *, in_place: bool = True, beside: Sequence[str] = ()
    ) -> list[str]:
        """Return the text's numbers that the sources do not give. It may stand `beside` others.

        A long source has every small number somewhere, so one counts only `in_place`: among some
        of the same words, and not where the source plainly has another.
        """
        read = _Text(text, language)
        claims = [number for number in read.numbers if number.is_claim]
        if not claims:
            return []
        around = [n for each in beside for n in _Text(each, language).numbers if n.is_claim]
        matches = {each: [n for n in self._given if _gives(n, each)] for each in claims + around}
        # What one of the writer's numbers most likely came from is no rival to the others.
        origins = {each: max(found, key=each.fit) for each, found in matches.items() if found}
        taken = set(origins.values())
        free = [n for n in self._given if n.is_claim and n not in taken]

        def is_given(claim: _Number) -> bool:
            if not in_place or claim not in origins:
                return claim in origins
            is_shared = any(
                origins.get(other) is origins[claim]
                and other.fit(origins[other]) > claim.fit(origins[claim])
                for other in claims
            )
            return _is_in_place(claim, matches[claim], free, is_shared=is_shared)

        given = list(filter(is_given, claims))
        return [
            claim.written
            for claim in claims
            if claim not in given
            and not self._follows(claim, given, free, read.tokens)
            and not _counts(claim, free, read.tokens)
            and not _adds_up(claim, read.numbers, read.tokens)
        ]

    def _follows(
        self, claim: _Number, beside: list[_Number], others: list[_Number], tokens: list[str]
    ) -> bool:
        """Whether it can be worked out from the numbers `beside` it, or from a source's there."""
        dimension, size = claim.measure
        stated = (n.place for n in others if claim.is_alike(n))
        if dimension in _RELATIVE and claim.place.belongs_to(stated, 0, _CLOSE_FIT):
            return False  # Nobody works out what the source says outright.
        around = tokens[max(0, claim.at - 4) : claim.at + 5]
        says_so = not set(around).isdisjoint(data_file("numbers.toml")["derived"]["cues"].split())
        return any(
            dimension == result.dimension
            and (says_so or result.is_evident)
            and claim.stands_for(result.value / size)
            for numbers in chain([beside], self._pairs(claim, says_so))
            for result in _worked_out(numbers)
        )

    def _pairs(self, claim: _Number, says_so: bool) -> Iterator[list[_Number]]:
        """Yield each of the sources' numbers that may give the claim, with a near one."""
        dimension = claim.measure[0]
        for numbers in self._read:
            for at, one in enumerate(numbers):
                may_add_up = says_so and one.measure[0] == dimension
                if (dimension in _RELATIVE or one.is_year or may_add_up) and claim.fit(one):
                    near = numbers[max(0, at - 2) : at + 3]
                    yield from ([one, n] for n in near if 0 < abs(n.at - one.at) <= _NEAR)


def _counts(claim: _Number, others: list[_Number], tokens: list[str]) -> bool:
    """Whether it may be the writer's own count of things that no source puts a number on."""
    if not (claim.written.isalpha() and claim.values) or is_unit(claim.unit):
        return False
    listed = _most_listed(tokens[claim.at :])
    rivals = (n for n in others if claim.is_confusable(n))
    if claim.values[0] == 2:  # "Two" mostly just stands for "both".
        rivals = (n for n in rivals if n.is_alike(claim) or n.written.isalpha())
    is_countable = claim.values[0] <= (listed if listed > 1 else _MOST_COUNTED)
    return is_countable and all(claim.fit(given) < _CLOSE_FIT for given in rivals)


def _most_listed(tokens: list[str]) -> int:
    """How many things may be listed after a colon. Only a list's last "and" parts two of them."""
    listing = " ".join(tokens).partition(":")[2]
    if ";" in listing:
        return listing.count(";") + 1
    return listing.count(",") + 1 + bool(re.search(r" (?:and|or) ", listing.rpartition(", ")[2]))


def _adds_up(claim: _Number, numbers: list[_Number], tokens: list[str]) -> bool:
    """Whether it is the sum of the counts that follow: "six: three red, two blue and one green"."""
    parts = [n for n in numbers if n.at > claim.at and n.values and not is_unit(n.unit)]
    if len(parts) < 2 or is_unit(claim.unit) or ":" not in tokens[claim.at : parts[0].at]:
        return False
    return sum(part.values[0] for part in parts) in claim.values


def _is_in_place(
    claim: _Number, matches: list[_Number], others: list[_Number], *, is_shared: bool
) -> bool:
    """Whether a match stands where the claim does, and none of the `others` stands there better.

    A match `is_shared` if it fits another of the text's numbers better. Then any rival may beat it.
    """
    fit = max(map(claim.fit, matches))
    is_rare = claim.is_distinctive or max(claim.values, default=0) > _SMALL
    if fit < _LOOSE_FIT and claim.place and not (is_rare or any(map(claim.is_alike, matches))):
        return False
    if claim.is_distinctive and len(matches) >= _OFTEN and not claim.is_year:
        return True  # the version that the text is about
    own = set(matches)
    rivals = [n.place for n in others if n not in own and claim.is_confusable(n)]
    enough = fit if is_shared else 2 * fit + _CLOSE_FIT  # for a rival with no neighbour in common
    may_be_chance = claim.is_year or not claim.is_distinctive
    if may_be_chance and any(claim.place.fit(rival) > enough for rival in rivals):
        return False
    return not claim.place.belongs_to(rivals, fit, _CLOSE_FIT)


def _gives(given: _Number, claim: _Number) -> bool:
    """Whether the two are one number, but for rounding and units."""
    if f"{given.written}.".startswith(f"{claim.written}.") and given.written.count(".") > 1:
        return True  # Version 1.21.3 is a 1.21.
    if given.is_year and claim.is_year and claim.unit == "s":
        return given.written[:3] + "0" == claim.written  # the 1980s
    if claim.is_alike(given):
        scale = given.measure[1] / claim.measure[1]
        is_same = scale == 1 and given.written == claim.written
        return is_same or any(claim.stands_for(value * scale) for value in given.values)
    if is_unit(claim.unit) and is_unit(given.unit):
        return False
    if claim.unit and given.unit and "share" in (claim.measure[0], given.measure[0]):
        return False  # 70% of people are not 70 zones
    is_rounded = claim.step >= (10 if claim.hedge else 1000) or _is_cut_short(claim)
    if is_rounded and not given.is_year:
        return given.written == claim.written or any(map(claim.stands_for, given.values))
    return given.written == claim.written or not set(given.values).isdisjoint(claim.values)


def _is_cut_short(claim: _Number) -> bool:
    """Whether it has too many digits to be a version, as 1.2 may be, and no 1.21."""
    return 0 < claim.step < 1 and claim.values[0] / claim.step >= 100


def _worked_out(numbers: list[_Number]) -> Iterator[_Result]:
    """Yield what follows from one of the numbers, or from two."""
    amounts = [number for number in numbers if number.values and number.values[0]]
    for number in amounts:
        value = number.values[0]
        if number.measure[0] == "share" and value < 100:  # 50% faster is 1.5x, or twice as fast
            yield _Result("ratio", 1 + value / 100)
            yield _Result("ratio", 100 / (100 - value))
        elif number.measure[0] == "ratio" and value > 1:
            yield _Result("share", 100 * (value - 1))
            yield _Result("share", 100 - 100 / value)
    for one, other in combinations((n for n in amounts if n.is_claim), 2):
        if one.is_year and other.is_year:
            span = abs(one.values[0] - other.values[0]) * _units()["years"][1]
            yield _Result("time", span, is_evident=True)
        elif not (one.is_year or other.is_year or is_unit(one.unit) or is_unit(other.unit)):
            low, high = sorted((one.values[0], other.values[0]))  # 140 of 170 people
            yield _Result("share", 100 * low / high, is_evident=True)
            yield _Result("ratio", high / low, is_evident=True)
        if one.is_alike(other) and not one.is_year:
            dimension = one.measure[0]
            low, high = sorted(n.values[0] * n.measure[1] for n in (one, other))
            yield _Result(dimension, high - low)
            yield _Result(dimension, high + low)
            yield _Result("ratio", high / low, is_evident=True)
            if dimension != "share":
                yield _Result("share", 100 * low / high, is_evident=True)
                yield _Result("share", 100 * (1 - low / high))
                yield _Result("share", 100 * (high / low - 1))


class _Text:
    """A text's tokens and numbers."""

    def __init__(self, text: str, language: str) -> None:
        self._text = in_plain_notation(unicodedata.normalize("NFKC", text).lower())
        self._language = language
        self._found = list(_TOKEN.finditer(self._text))
        self._places = Places(self._text, language)
        self.tokens = [each[0] for each in self._found]
        self.numbers = list(self._numbers())
        for at, (one, other) in enumerate(pairwise(self.numbers[:])):
            is_range = _RANGE.fullmatch(self._text[one.span[1] : other.span[0]])
            if is_range and not (one.unit or one.is_year):  # from 80 to 20 ms
                self.numbers[at] = replace(one, unit=other.unit)

    def _numbers(self) -> Iterator[_Number]:
        end = 0
        while end < len(self.tokens):
            start, token = end, self.tokens[end]
            values, end, is_claim = _read(self.tokens, start, self._language)
            if token in _amounts():
                unit, value = _amounts()[token]
                yield replace(self._number(start, end, [value], False), unit=unit, hedge="")
            if values or is_claim:
                yield self._number(start, end, values, is_claim and not self._is_in_a_name(start))

    def _number(self, start: int, end: int, values: list[float], is_claim: bool) -> _Number:
        unit, written = self._unit(start, end), " ".join(self.tokens[start:end])
        is_after_noon = _AFTER_NOON.match(self._text, self._found[end - 1].end())
        meanings = (*values, *(value + 12 for value in values if is_after_noon and value < 12))
        # Its unit is no part of its place, or any two lengths would seem to be one.
        last = end if is_unit(unit) and self.tokens[end : end + 1] == [unit] else end - 1
        span = self._found[start].start(), self._found[last].end()
        hedge = self._hedge(start, end)
        return _Number(written, meanings, unit, hedge, start, span, self._places, is_claim)

    def _is_in_a_name(self, at: int) -> bool:
        """Whether the digits are those of V8 or ES2015, and not of v6.6."""
        offset = self._found[at].start()
        return "." not in self.tokens[at] and "a" <= self._text[offset - 1 : offset] <= "z"

    def _unit(self, start: int, end: int) -> str:
        if start and self.tokens[start - 1] in _CURRENCIES:
            return self.tokens[start - 1]
        after = "".join(self.tokens[end : end + 1])
        is_word = after.isalpha() and after not in stop_words(self._language)
        return after if is_word or is_unit(after) else ""

    def _hedge(self, start: int, end: int) -> str:
        if self.tokens[end : end + 1] == ["+"]:
            return "above"
        before = [t for t in self.tokens[max(0, start - 3) : start] if t not in _CURRENCIES]
        return next(filter(None, map(_hedges().get, before[-2:])), "")


def _read(tokens: list[str], start: int, language: str) -> tuple[list[float], int, bool]:
    """Return what the number at `start` may mean, where it ends, and whether it claims anything."""
    token, at, spelled = tokens[start], start + 1, _spelled(language)
    before, after = tokens[start - 1] if start else "", tokens[at] if at < len(tokens) else ""
    if token[0].isdecimal():
        # Other languages name the month that Japanese and Chinese number.
        values, is_claim = _meanings(token), after != "月" and token != "00"
        if len(token) == 2 and _YEAR.fullmatch(before):
            values.append(float(before[:2] + token))  # 2016-17
    elif token in spelled:
        value = spelled[token]
        if value >= 20 and (ones := spelled.get(after) or _ordinals().get(after, 10)) < 10:
            value, at = value + ones, at + 1
        # "One" is also a pronoun, but not in "one in five".
        whole = _OUT_OF.match(" ".join(tokens[at : at + 3]))
        is_a_share = bool(whole and (whole[1].isdecimal() or whole[1] in spelled))
        values, is_claim = [value], (value > 1 or is_a_share) and token not in _KANJI
    elif token in _ordinals():
        # "Third, ..." and "the second post" number the writer's own points.
        return [_ordinals()[token]], at, _ordinals()[token] > 3 and before not in ("", "one")
    elif token in _scales() and len(token) > 3:
        values, is_claim = [_scales()[token]], False
    else:
        return [], at, False
    if tokens[at : at + 3] == ["and", "a", "half"]:
        values, at, is_claim = [value + 0.5 for value in values], at + 3, True
    while at < min(len(tokens), start + 6) and tokens[at] in _scales():
        unscaled = values if tokens[at] == "m" else []  # It may be metres or minutes.
        values = [round(value * _scales()[tokens[at]], 6) for value in values] + unscaled
        at, is_claim = at + 1, token not in _KANJI
    return values, at, is_claim


def _meanings(digits: str) -> list[float]:
    """What the digits may mean. A version or a date has no value, and is compared as written."""
    meanings = []
    if digits.isdecimal() or _GROUPED.fullmatch(digits):
        meanings.append(float(re.sub(r"\D", "", digits)))
    if parts := _FRACTION.fullmatch(digits):
        whole, mark = parts[1], digits[parts.end(1)]
        if whole.isdecimal() or (_GROUPED.fullmatch(whole) and mark not in whole):
            meanings.append(float(re.sub(r"\D", "", whole) + "." + parts[2]))
    return meanings


def _step(value: float) -> float:
    """The place of the last digit that is not zero: 100 for 1,500 and 0.1 for 2.5."""
    digits, _, exponent = f"{value:.12e}".partition("e")
    return 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2].rstrip("0")))


def is_spelled(word: str) -> bool:
    return word in _spelled("en")


def is_unit(word: str) -> bool:
    return word.lower() in _units()


@cache
def _spelled(language: str) -> dict[str, int]:
    words = data_file("numbers.toml")
    language = language if language in words["counting"] else "en"
    return (
        {word: value for value, word in enumerate(_KANJI)}
        | {word: value for value, word in enumerate(words["counting"][language].split())}
        | {word: 10 * value for value, word in enumerate(words["tens"][language].split(), 3)}
    )


@cache
def _scales() -> dict[str, int]:
    return {
        word: int(size)
        for size, words in data_file("numbers.toml")["scales"].items()
        for word in words.split()
    }


@cache
def _ordinals() -> dict[str, int]:
    lists = data_file("numbers.toml")["ordinals"].values()
    return {word: value for words in lists for value, word in enumerate(words.split(), 1)}


@cache
def _amounts() -> dict[str, tuple[str, float]]:
    amounts = data_file("numbers.toml")["amounts"].items()
    return {word: (unit, value) for unit, words in amounts for word, value in words.items()}


@cache
def _hedges() -> dict[str, str]:
    return {
        word: side
        for side, words in data_file("numbers.toml")["hedges"].items()
        for word in words.split()
    }


@cache
def _units() -> dict[str, tuple[str, float]]:
    return {
        word: (dimension, float(size))
        for dimension, sizes in data_file("numbers.toml")["units"].items()
        for size, words in sizes.items()
        for word in words.split()
    }
