"""Secrets that a word announces: "PIN 4821", "the wifi password is plum gravel"."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from brainmail.privacy import shapes
from brainmail.privacy.cues import REACH, SENTENCE_END, CueKind, tie_pattern
from brainmail.privacy.dictated import DICTATED_NUMBER, digits_of
from brainmail.privacy.shapes import WORD, TextSpan, follows, grammar_words, trimmed, word_list
from brainmail.text.sentences import UNSPACED

NEAR = 10  # words from a sure cue to its value

_TIE_SIGNS = (":", "=", "\n", "→", "->", "=>", " -", " –", " —", "は", "が")
_STATED_CODE = re.compile(r"\d{3}|[A-Z]{3,4}-[A-Z]{3,4}|[a-z]{3,}(?:-[a-z]{3,}){3,}")
_PRODUCT = re.compile(r"[a-z]?[A-Z]{2,4}\d{2,4}")  # iOS18, RTX4090
_FEWEST_DIGITS = {
    CueKind("code", is_sure=True): 3,
    CueKind("identity", is_sure=True): 7,
    CueKind("identity", is_sure=False): 7,
}
_YEAR = re.compile(r"(?:19[89]|20[0-3])\d")

_PASSPHRASE = CueKind("passphrase", is_sure=True)
_LOGIN = CueKind("password", is_sure=False)
_STRUNG = re.compile(
    r"(?:[\w.@-]+(?:,| /) )?(?P<words>[a-z]{3,}(?: [a-z]{3,}){2,7})\.?[ \r]*$", re.M
)
_QUOTED = re.compile(r"[\"'`“„‘«「] ?([^\"'`“”’»」\n]{4,200}?) ?[\"'`“”’»」](?!\w)")
_CLAUSE = re.compile(
    r"[^\n,;()。]*?(?=\.?\s*(?:[\n,;()。]|\Z)|\. "
    r"| (?:[-–—]|because|since|until|but|with an?|all) |です)"
)
_COMPOUND = re.compile(r"[a-z]{9,}(?<!ed|er|ly|nt|ty|ce|[^s]s)(?<!ing|ion|ble)")
_INFLECTED = re.compile(r"(?:[^sui]s|[^e]ed|...ing|tion)$")
# Dictation puts commas between the words of a seed.
_LISTED_WORDS = re.compile(r"[A-Za-z]{3,8}(?:,? [a-z]{3,8}){3,23}(?=\.?\s*$)", re.M)
_USER_AND_PASSWORD = re.compile(r"[^\n:]{0,40}[:\n]\s*(?:\S+ / |[a-z]+:)(\S{5,})\s*$", re.M)


@dataclass(frozen=True)
class _Place:
    """Where a possible value stands, seen from its cue."""

    text: str
    is_in_short_note: bool
    cue_end: int
    start: int
    end: int

    @property
    def value(self) -> str:
        return self.text[self.start : self.end]

    @property
    def gap(self) -> str:
        gap = self.text[self.cue_end : self.start]
        return f" is {gap[3:]}" if gap.startswith(("'s ", "’s ")) else gap

    @property
    def distance(self) -> int:
        return len(self.gap.split())

    @property
    def is_adjacent(self) -> bool:
        """Whether no word but "is" or the like comes between."""
        return word_list("ties").issuperset(re.findall(r"[^\W_はが]+(?:'\w+)?", self.gap.lower()))

    @property
    def is_tied(self) -> bool:
        """Whether it comes right after a colon, a line break, "is" or the like."""
        gap = self.gap.rstrip(" \t\"'`“„‘«「*").lower()
        return gap.endswith(_TIE_SIGNS) or gap.rpartition(" ")[2] in word_list("ties")

    @property
    def names_owner(self) -> bool:
        """Whether the words between say whose it is: "the code for the cabin"."""
        return self.gap.lower().strip().partition(" ")[0] in word_list("owners")

    @property
    def ends_line(self) -> bool:
        return not self.text[self.end : self.end + 40].partition("\n")[0].strip(" .!\r\"'")

    @property
    def ends_clause(self) -> bool:
        return shapes.ends_clause(self.text, self.end)


_SHAPES: dict[str, Callable[[str], bool]] = {
    "password": lambda value: shapes.is_password(value) or shapes.digit_count(value) >= 4,
    "passphrase": lambda value: shapes.is_password(value) or shapes.digit_count(value) >= 12,
    "pin": shapes.is_pin,
    "code": lambda value: shapes.is_code(value) or shapes.is_key(value),
    "key": shapes.is_token,
    "identity": shapes.is_identity,
}


def announced_secrets(
    text: str, is_short: bool, cues_by_kind: dict[CueKind, list[TextSpan]]
) -> Iterator[TextSpan]:
    """Find the value of each cue. In a short note, the two may be tied more loosely.

    A cue is read only as far as the next of its kind, so no text is read more than a few times.
    """
    for kind, cues in cues_by_kind.items():
        starts = [start for start, _ in cues[1:]] + [len(text)]
        for cue, limit in zip(cues, starts, strict=True):
            found = list(_values_after(text, is_short, kind, cue[1], limit))
            if kind.takes_words:
                found += _worded_secrets(text, is_short, kind, cue)
            if kind.name != "key" and (kind.is_sure or is_short):
                found += _dictated_number(text, kind, cue[1])
            yield from found or _value_before(text, is_short, kind, cue[0])


def _values_after(
    text: str, is_short: bool, kind: CueKind, cue_end: int, limit: int
) -> Iterator[TextSpan]:
    """Find the values of the right shape that belong to the cue, and the rest of their list."""
    last = cue_end
    # A value may hold the next cue ("my-password-77"), so it is read to its end.
    for word in WORD.finditer(text, cue_end, limit + REACH):
        if word.start() > min(limit, last + REACH):
            return
        if word[0].isalpha() and len(word[0]) < 16:
            continue
        start, end = trimmed(word)
        if start == cue_end and word[0][0] in "-_/.#)]":  # "password-reset-2"
            continue
        place = _Place(text, is_short, cue_end, start, end)
        is_next_in_list = last > cue_end and not any(map(str.isalpha, text[last:start]))
        if is_next_in_list:
            is_found = _SHAPES[kind.name](place.value)
        elif start - cue_end > REACH:
            return
        else:
            is_found = _is_stated(kind, place) or (
                _SHAPES[kind.name](place.value) and _belongs(kind, place)
            )
        if is_found:
            last = end
            yield start, end


def _dictated_number(text: str, kind: CueKind, cue_end: int) -> Iterator[TextSpan]:
    """Find a number in words or in pieces. Only its place tells it from a list or an amount."""
    tie = tie_pattern().match(text, cue_end, cue_end + REACH)
    if not (tie and (number := DICTATED_NUMBER.match(text, tie.end()))) or number[0].isdigit():
        return
    digits, rest = digits_of(number[0]), text[number.end() : number.end() + 12]
    is_amount = re.fullmatch(r"\d\d?,\d\d[05]|\D*(?:hundred|thousand)|\D+ty", number[0])
    is_list = re.match(r",? (?:and|or|are) (?!then)", rest) or not (kind.is_sure or tie["verb"])
    if len(digits) < _FEWEST_DIGITS.get(kind, 4) or is_list:
        return
    if shapes.ends_clause(text, number.end()) and (kind.is_sure or not is_amount):
        yield number.span()


def _is_stated(kind: CueKind, place: _Place) -> bool:
    """Tell whether a value's place is so plain that it may have a shape which many things have."""
    value = place.value
    if kind.name == "code":  # a card's check value, a small lock, a code of letters
        has_shape = kind.is_sure and bool(_STATED_CODE.fullmatch(value))
    elif kind.name == "key":
        has_shape = kind.is_sure and len(value) >= 10 and shapes.is_password(value)
    else:
        has_shape = kind.name == "password" and shapes.could_be_password(value)
    if not (has_shape and place.ends_clause):
        return False
    if "-" in value and kind.name == "code":
        return place.is_tied and place.ends_line
    if kind.is_sure:
        is_owned = place.is_tied and place.names_owner and place.is_in_short_note
        return is_owned or (place.is_adjacent and (place.is_tied or place.is_in_short_note))
    return place.is_adjacent and place.is_tied and place.ends_line and place.is_in_short_note


def _belongs(kind: CueKind, place: _Place) -> bool:
    """Tell whether a value of the right shape is the cue's, given the words between them."""
    is_year = _YEAR.fullmatch(place.value)
    is_label = kind.name in ("pin", "code") and not place.distance  # no amount stands there
    if kind.is_sure and place.is_adjacent and (place.is_in_short_note or place.is_tied or is_label):
        return not is_year or place.is_tied or place.ends_clause
    is_given = (
        kind.is_sure and kind.takes_words and place.is_tied and shapes.is_made_up(place.value)
    )
    if not (place.is_adjacent or is_given) and _is_something_else(place):
        return False
    if place.is_in_short_note and follows(place.text, place.start, "entering"):
        return word_list("faults").isdisjoint(place.gap.lower().split()[-2:])  # "fails with"
    is_long = kind.name == "identity" and kind.is_sure and place.distance <= 1
    if place.value.isdigit() and not (place.ends_clause or is_long):  # "4096 bytes"
        return False
    if is_year and not (place.is_tied and place.distance <= 4 and place.is_in_short_note):
        return False
    return _is_near_sure_cue(place) if kind.is_sure else _is_near_unsure_cue(kind, place)


def _is_near_sure_cue(place: _Place) -> bool:
    if place.gap.rstrip(" ").endswith("\n") and place.ends_line:
        return True
    if place.is_in_short_note:
        return place.distance <= NEAR or place.is_tied
    is_one_sentence = not SENTENCE_END.search(place.gap.strip())
    return is_one_sentence and place.distance <= NEAR and (place.is_adjacent or place.is_tied)


def _is_near_unsure_cue(kind: CueKind, place: _Place) -> bool:
    if _PRODUCT.fullmatch(place.value) or (kind.name == "code" and len(place.value) > 24):
        return False
    if kind.name == "passphrase":  # "seed" and "wallet" announce words or nothing.
        return False
    if not place.is_in_short_note:  # Long texts say "code" and "key" all the time.
        return place.is_adjacent and place.is_tied and place.ends_clause
    if place.is_tied:
        return place.distance <= 6
    if kind.name == "code" and not shapes.is_pin(place.value):
        return False
    return place.is_adjacent or (
        place.ends_line and place.distance <= (4 if place.names_owner else 2)
    )


def _is_something_else(place: _Place) -> bool:
    """Tell "order 4821" and "at 1500" from "the code for the order desk is 4821"."""
    if place.is_tied and place.gap.lstrip().startswith(("for ", "to ", "für ", "pour ", "para ")):
        return False
    is_number = shapes.digit_count(place.value) > 0 and not place.is_tied
    is_quantity = is_number and follows(place.text, place.start, "quantities")
    return is_quantity or follows(place.text, place.start, "labels")


def _value_before(text: str, is_short: bool, kind: CueKind, cue_start: int) -> Iterator[TextSpan]:
    """Find the value in "482913 is your code", or in a short "4821 front door"."""
    begin = max(0, cue_start - 80)
    if not (kind.is_sure or is_short) or not any(map(str.isdigit, text[begin:cue_start])):
        return
    for word in reversed(list(WORD.finditer(text, begin, cue_start))[-7:]):
        start, end = trimmed(word)
        value, gap = text[start:end], text[end:cue_start].lower()
        if (
            not (gap and _SHAPES[kind.name](value))
            or _YEAR.fullmatch(value)
            or follows(text, start, "labels")
        ):
            continue
        is_said = re.match(r" (?:is|ist|est|es|as|=) (?:\w+ )", gap) and "." not in gap
        opens_note = start == 0 and len(text) <= 60 and len(gap.split()) <= 3
        is_entered = follows(text, start, "entering") or (gap, text[cue_start : cue_start + 3]) == (
            " ",
            "to ",
        )
        if is_said or (opens_note and kind.is_sure) or (is_entered and shapes.is_pin(value)):
            yield start, end


def _worded_secrets(text: str, is_short: bool, kind: CueKind, cue: TextSpan) -> Iterator[TextSpan]:
    """Find passwords of ordinary words, which only their place in the sentence gives away."""
    after = text[cue[1] : cue[1] + REACH]
    before = SENTENCE_END.split(text[max(0, cue[0] - 60) : cue[0]])[-1].lower().split()
    tie = tie_pattern().match(after)
    if is_short and (pair := _USER_AND_PASSWORD.match(after)) and shapes.are_plain([pair[1]]):
        yield cue[1] + pair.start(1), cue[1] + pair.end(1)
    if is_short and kind == _LOGIN and tie and tie["tie"] and not tie["to"]:
        yield from _strung_words(text, cue[1] + tie.end())
    if not tie or (tie["to"] and word_list("changing").isdisjoint(before)):
        return
    start = cue[1] + tie.end()
    if kind.is_sure and (quoted := _QUOTED.match(text, start, start + REACH)):
        if not shapes.is_placeholder(quoted[1]) and (tie["tie"] or is_short):
            yield quoted.span(1)
    elif kind == _PASSPHRASE and (seed := _LISTED_WORDS.match(text, start)) and "," in seed[0]:
        if shapes.are_plain(seed[0].replace(",", "").split()):
            yield seed.span()
    elif (clause := _CLAUSE.match(after, tie.end())) and (words := clause[0].split()):
        is_networks = is_short and follows(text, cue[1], "networks") and not tie["verb"]
        is_stated = _may_be_plain(kind, before, tie, words, is_short) or (
            is_networks and bool(tie["tie"] and _COMPOUND.fullmatch(clause[0]))
        )
        if is_stated and len(clause[0]) >= 4 and _is_plain_secret(kind, tie, words):
            yield start, start + len(clause[0])


def _strung_words(text: str, start: int) -> Iterator[TextSpan]:
    """After a mere "login is", find three or more words that say nothing together."""
    if found := _STRUNG.match(text, start):
        words = found["words"].split()
        if shapes.are_plain(words) and not any(map(_INFLECTED.search, words)):
            yield found.span("words")


def _may_be_plain(
    kind: CueKind, before: list[str], tie: re.Match[str], words: list[str], is_short: bool
) -> bool:
    """Tell whether the sentence states a password, and is no task, heading or passing mention."""
    if not (tie["to"] or tie["verb"] or word_list("tasks").isdisjoint(before)):
        return False
    if not kind.is_sure and kind.name == "passphrase":
        return bool(tie["tie"]) and _is_drawn(words)
    if not kind.is_sure:  # "wifi: strawberryfields"
        return is_short and tie[0].strip() in (":", "=") and len(words) == 1 and len(before) <= 1
    if not tie["tie"]:  # "wifi password sunflower"
        is_whole = len(words) == 1 or (kind.name == "passphrase" and _is_drawn(words))
        return is_short and is_whole and grammar_words().isdisjoint(before)
    return is_short or len(before) <= 3


def _is_drawn(words: list[str]) -> bool:
    """Tell words from a list, which are bare and in lower case, from a terse sentence."""
    are_bare = all(word.islower() and not _INFLECTED.search(word) for word in words)
    is_enough = len(words) >= (4 if are_bare else 8)
    return is_enough and words[0] not in word_list("tasks") and shapes.are_plain(words)


def _is_plain_secret(kind: CueKind, tie: re.Match[str], words: list[str]) -> bool:
    if kind.name == "passphrase" and _may_be_sentence(tie, words):
        return shapes.are_plain(words[1:2] if words[0].lower() in ("the", "my", "a") else words[:1])
    if len(words) > 1 and words[-1].isdigit() and tie["tie"]:  # "blue heron 42"
        words = words[:-1]
    return len(words) <= 8 and shapes.are_plain(words) and not _is_remark(words, tie)


def _may_be_sentence(tie: re.Match[str], words: list[str]) -> bool:
    """A passphrase may have grammar, but so have "passphrase idea: ..." and "is needed for ..."."""
    if not tie["verb"]:
        return len(words) >= 3 and word_list("remarks").isdisjoint(tie[0].lower().split())
    has_remark = not word_list("remarks").isdisjoint(map(str.lower, words))
    return len(words) >= 5 and not (has_remark or _is_describing(words[0]))


def _is_describing(word: str) -> bool:
    return bool(re.search(r"^[a-z]{2,}(?:ed|ing|ly|ble|ion|ity|ment)$", word))


def _is_remark(words: list[str], tie: re.Match[str]) -> bool:
    """Tell "is expired", a heading and a name in code from a password."""
    first = words[0]
    if UNSPACED.search(first):
        return bool(re.search("[\u4e00-\u9fff]|[るいたすんてだ]$", first))
    if (tie["verb"] or not tie["tie"]) and _is_describing(first):
        return True
    is_heading = len(words) > 1 and first.istitle()
    is_variable = tie[0].endswith(("=", "= ")) and not first.isalpha()
    return is_heading or is_variable or first.lower() in word_list("tasks")
