"""Putting what was thumbed or dictated into the spelling that the rules know."""

import re
import unicodedata
from functools import cache, lru_cache

from brainmail.mail.replies.vocabulary import ITEMS, WHEN, either, reply_words, verbs_in, words
from brainmail.text.when import CARDINALS

_SHORTEST_FORGIVEN = 6  # letters; with fewer, one more or less is another word
_KEYBOARD = " qwertyuiop asdfghjkl zxcvbnm "
_OTHER_NUMBER = re.compile(
    rf"(?<!first )(?<!last )(?<!top )(?<!for )(?<!in )\b(?:{'|'.join(CARDINALS[1:])})\b"
)
_MINDING = re.compile(r"\b(?:(?:would|do) you mind|^mind) (\w+)ing\b")
_ONE = re.compile(r"(?:^|(?<=[,;] )|\b(?P<before>[a-z]+) )one\b(?! (?:of|more|day|week|month))")


@lru_cache(maxsize=64)
def respelt(sentence: str) -> str:
    """Return it in lower case. Only orders are read from this: a note keeps the words as typed."""
    text = re.sub(r"(?<=[a-z] )IT\b", "helpdesk", unicodedata.normalize("NFKC", sentence))
    text = text.lower().replace("’", "'").strip()
    for pattern, spelling in _respellings():
        text = pattern.sub(spelling, text)
    text = re.sub(r"\b[a-z]{4,}\b", lambda word: _slips().get(word[0], word[0]), text)
    text = _MINDING.sub(_as_order, text)
    # "Not this or that" is neither, and so no doubt.
    text = re.sub(r"((?:\bnot (?!sure)|n't |\bnever )[^,;.]*?) n?or (?!so\b)", r"\1 and ", text)
    text = re.sub(
        rf"((?:\bnot |n't )[^,;.]*?)\bbefore(?= (?:the \d|{WHEN.pattern}))", r"\1until", text
    )
    return _ONE.sub(_as_number, text)


@cache
def _respellings() -> list[tuple[re.Pattern[str], str]]:
    table = reply_words()["spelling"]["respelt"]
    return [(re.compile(either([typed])), spelling) for typed, spelling in table]


@cache
def _slips() -> dict[str, str]:
    """Return the word for each slip: two letters swapped, or one doubled, dropped or missed."""
    table, slips = reply_words()["spelling"], {}
    for word in table["often_mistyped"].split():
        for at in range(len(word)):
            head, letter, tail = word[:at], word[at], word[at + 1 :]
            slips[head + tail[:1] + letter + tail[1:]] = word
            slips[head + letter * 2 + tail] = word
            if len(word) >= _SHORTEST_FORGIVEN and head and (tail or letter == "e"):
                key = _KEYBOARD.index(letter)
                for typed in ("", _KEYBOARD[key - 1].strip(), _KEYBOARD[key + 1].strip()):
                    slips[head + typed + tail] = word
    return {slip: word for slip, word in slips.items() if slip not in table["real_words"].split()}


def _as_order(found: re.Match[str]) -> str:
    """Turn "would you mind snoozing" into "could you snooze"."""
    forms = (found[1], f"{found[1]}e", found[1][:-1])
    verb = next((form for form in forms if verbs_in(f"{form} {ITEMS}")), None)
    return f"could you {verb}" if verb else found[0]


def _as_number(found: re.Match[str]) -> str:
    """Tell the "one" of "done with one, star two" from that of "finished one" or "a good one"."""
    before, after = found["before"], found.string[found.end() :]
    can_lead = not before or before in ("with", "and", "about") or _is_order(before)
    is_subject = not before and re.match(r" (?:is|can) ", after)
    is_number = is_subject or (can_lead and _OTHER_NUMBER.search(found.string))
    return f"{found[0][:-3]}1" if is_number and not words("noun").match(after[1:]) else found[0]


def _is_order(word: str) -> bool:
    return any(verb not in ("praise", "full") for verb, _ in verbs_in(word))
