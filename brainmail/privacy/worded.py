"""Passwords of ordinary words, which only their place in the sentence gives away."""

import re
from collections.abc import Iterator

from brainmail.privacy import shapes
from brainmail.privacy.cues import REACH, SENTENCE_END, CueKind, tie_pattern
from brainmail.privacy.shapes import TextSpan, follows, grammar_words, word_list
from brainmail.text.sentences import UNSPACED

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


def worded_secrets(text: str, is_short: bool, kind: CueKind, cue: TextSpan) -> Iterator[TextSpan]:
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
