"""Secrets in a short note that names only what they open: "lift needs 7702", "icloud Gr8fulDead".

No word announces them, so the value must stand free: neither named by a noun, nor counting one.
"""

import re
from collections.abc import Iterator

from brainmail.privacy import shapes
from brainmail.privacy.cues import REACH, CueKind
from brainmail.privacy.dictated import DICTATED_NUMBER, digits_of, is_dialled
from brainmail.privacy.shapes import TextSpan, follows, trimmed, word_list

_LONGEST_CODE = 6  # digits
_MAY_HOLD_VALUE = re.compile(r"[\d!@#$*]|-[a-z]+-")
_SIGNING_IN = re.compile(r"\b(?:(?:log|sign)s? (?:in|on)|same (?:e?mail|user)|apple id)\b")
_OPENING = re.compile(
    r"\b(?:gets? (?:you |me )?in(?:to|side)?(?! touch)|let \w+ in|(?:key|punch|tap|type) in)\b"
)
_BREAK = re.compile(r"(?:[\n:,=(→]|\s[-–—/]|\bthen)\s*\Z")
_OPTION = re.compile(r"\s-[pwak] ?['\"]?\Z")
_VERB = re.compile(r"(?:\s(?:is|are)|['’]s|\bits)(?: (?:now|still|just))? \Z")
_OPTION_OR_USER = re.compile(r"(?:-[pP]|[a-z]+:)(?=\w)")
_PAIRED = re.compile(r"(?: key|(?:mail|name|@\S+) and) \Z")
_KEYING = re.compile(r"\b(?:(?:key|punch|tap|type) in|needs|remember|try) \Z")
_PRICE_OR_SIZE = re.compile(r"\d+[49]9|1024|2048|4096|8192|16384|32768|65536|131072")
_COUNTING = re.compile(r"^0?123|^1248")
# Three digits are a whole code only on these.
_SMALL_LOCK = re.compile(r"\b(?:luggage|(?:suit|brief)case|padlock|cable lock|bike lock)\b", re.I)
_THREE_DIGITS = re.compile(r"(?<![^\s:])\d\d[1-8](?![^\s,.]|[.,]\d)")
_HYPHENATED = re.compile(r"[a-z]{3,}(?:-[a-z]{3,}){2,}")


def hinted_secrets(note: str, kinds: set[CueKind]) -> Iterator[TextSpan]:
    """`kinds` are those of the cues in the note, each of which is a hint too."""
    if not _MAY_HOLD_VALUE.search(note):
        return
    words = set(re.findall(r"\w+", lower := note.lower()))
    has_account = (
        any(kind.name == "password" for kind in kinds)
        or words & word_list("logins")
        or _SIGNING_IN.search(lower)
    )
    has_lock = (
        any(kind.is_sure and kind.name in ("code", "pin") for kind in kinds)
        or words & word_list("locks")
        or _OPENING.search(lower)
    )
    if not (has_account or has_lock) or words & word_list("faults"):
        return
    if has_lock:
        yield from _dialled(note)
    for word in shapes.odd_words(note):
        start, end = trimmed(word)
        if prefix := _OPTION_OR_USER.match(note, start, end):
            start = prefix.end()
        is_password = has_account and _is_password(note, start, end)
        if is_password or (has_lock and _is_code(note, start, end)):
            yield start, end


def _dialled(note: str) -> Iterator[TextSpan]:
    """Find what is set on dials or keyed in digit by digit, which no other number is."""
    for number in DICTATED_NUMBER.finditer(note):
        is_code = is_dialled(number[0]) and not _COUNTING.search(digits_of(number[0]))
        if is_code and _is_unnamed(note, *number.span()):
            yield number.span()
    if _SMALL_LOCK.search(note):
        spans = (number.span() for number in _THREE_DIGITS.finditer(note))
        yield from (span for span in spans if _is_small_code(note, *span))


def _is_small_code(note: str, start: int, end: int) -> bool:
    is_amount = follows(note, start, "quantities") or note.endswith("was ", 0, start)
    return not is_amount and _is_unnamed(note, start, end)


def _is_password(note: str, start: int, end: int) -> bool:
    value, before = note[start:end], _before(note, start)
    if _HYPHENATED.fullmatch(value):
        is_networks = not word_list("networks").isdisjoint(re.findall(r"\w+", before))
        has_shape = is_networks and _is_last(note, end) and shapes.are_plain(value.split("-"))
    else:
        has_shape = shapes.is_made_up(value)
    if not has_shape or (follows(note, start, "users") and not before.endswith(" - ")):
        return False
    is_free = (
        _BREAK.search(before)
        or _VERB.search(before)
        or follows(note, start, "logins")
        or follows(note, start, "entering")
        or _PAIRED.search(before)
        or (before.endswith(" to ") and not word_list("changing").isdisjoint(before.split()))
    )
    return bool(_OPTION.search(before) or (is_free and _is_unnamed(note, start, end)))


def _is_code(note: str, start: int, end: int) -> bool:
    value = note[start:end]
    is_usual = shapes.is_year_time_or_round(value) or _PRICE_OR_SIZE.fullmatch(value)
    if not shapes.is_pin(value) or sum(map(str.isdigit, value)) > _LONGEST_CODE or is_usual:
        return False
    return _is_led_as_code(note, start, end) and _is_unnamed(note, start, end)


def _is_led_as_code(note: str, start: int, end: int) -> bool:
    before = _before(note, start)
    if verb := _VERB.search(before):  # "the new one is", but not "the phone bill is"
        subject = before[: verb.start()]
        is_lock = any(follows(subject, len(subject), name) for name in ("locks", "pronouns"))
        return is_lock or subject.endswith((", number", "the number"))
    if not before:
        return note.startswith((" -", " for ", " is "), end)
    is_long = end - start == _LONGEST_CODE and not follows(note, start, "quantities")
    return bool(
        (_BREAK.search(before) and not re.search(r"\d, \Z", before))
        or follows(note, start, "entering")
        or follows(note, start, "locks")
        or _KEYING.search(before)
        or (is_long and _is_last(note, end))
    )


def _before(note: str, position: int) -> str:
    return note[max(0, position - REACH) : position].lower()


def _is_last(note: str, position: int) -> bool:
    return not note[position:].strip(" .\r\n")


def _is_unnamed(note: str, start: int, end: int) -> bool:
    is_subject = start > 0 and note.startswith((" is ", " has ", " was ", " of ", " in "), end)
    return shapes.ends_clause(note, end) and not (is_subject or follows(note, start, "labels"))
