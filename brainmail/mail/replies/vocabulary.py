"""The vocabulary of replies, as patterns, and the phrases that name a day to come."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from brainmail.text.dates import MONTH
from brainmail.text.sentences import data_file
from brainmail.text.when import ORDINAL
from brainmail.text.wording import WEEKDAYS

# In a clause, these stand for the items and for the day that were found in it.
ITEMS, DAY = "\ue000", "\ue001"
_MARKS = str.maketrans({"@": ITEMS, "%": DAY})

_COUNT = (
    r"(?:\d{1,3}|(?:a )?(?:couple(?: of)?|few)|an?|another|one|two|three|four|five|six|seven"
    r"|eight|nine|ten|eleven|twelve|fourteen|twenty|thirty|half an?)"
)
_WEEKDAY = rf"(?:{'|'.join(f'{d[:3]}(?:{d[3:]})?' for d in WEEKDAYS)}|tues|thurs?|weds)"
_SEASON = "(?:spring|summer|autumn|fall|winter)"
_LEAD = (
    r"(?:(?:until|till|to|for|on|in|by|(?<!look )at|around|over(?! the weekend)) (?:about |like )?)"
)
_PART = (
    r"(?:(?:early|mid|late|later|sometime|some time|(?:the )?(?:start|beginning|middle"
    r"|end) of)[ -])"
)
HOUR = (
    r"(?:(?:at )?\d\d?(?:[:.]\d\d)? ?[ap]m|\d\d?:\d\d|(?:at )?(?:noon|midday)|at lunchtime"
    r"|(?<!look )(?<!looked )(?<!a go )(?<!crack )at (?:half (?:past )?)?"
    r"(?:\d\d?(?:[:.]\d\d)?|two|three|four|five|six|seven|eight|nine|ten|eleven)(?: ?[ap]m)?)"
)
VAGUE_DAY = (
    r"(?:later(?: on)?|eventually|at some point|a (?:while|rainy day)"
    r"|(?:an|some )other (?:day|time))"
)
# These lean on a day that was told before them, or on the item's own.
LEANING_DAY = re.compile(
    rf"(?:(?:the|fifteen|forty|{_COUNT}) (?:min(?:ute)?|hour|night|evening|\w*day|week)s?"
    r" (?:before(?:hand| it(?:'s| is) due| it| that| the (?:deadline|due date))?"
    r"|in advance|earlier|sooner)|that (?:morning|afternoon|evening)"
    rf"|{_COUNT} (?:min(?:ute)?|hour)s? later"
    r"|the \w*day after(?: it| that)?)"
    r"(?= ?(?:$|[^\w ]|please|instead|thanks))"
)
_DAYS = (
    LEANING_DAY.pattern,
    r"\d{4}-\d\d-\d\d",
    r"\d{1,3} ?(?:d|w|wks?|m|mo|y)",
    rf"(?:another )?{_COUNT} ?(?:more )?(?:hour|day|week|fortnight|month|year)s?(?:'s?)?"
    rf"(?: or (?:two|so))?(?: time| from (?:now|today)| today| (?:on|from) {_WEEKDAY})?",
    r"in \d{1,3} min(?:ute)?s",
    rf"(?:the )?{ORDINAL} of {MONTH}",
    rf"(?:{_WEEKDAY},? )?(?!may ){MONTH} (?:{ORDINAL}|\d\d?)\b(?:,? \d{{4}})?",
    rf"(?:after |next week (?:on )?)?(?:(?:next|this coming|this|coming) )?{_WEEKDAY}"
    rf"(?: (?:next|this) week| after next| (?:the )?{ORDINAL}(?! (?:of )?{MONTH}))?",
    r"(?:next|this|(?:after |later in )?the|(?<=end of )) ?(?:week(?:end)?|month|quarter"
    r"|year)(?: after next)?|weekend|"
    r"(?:the )?new year",
    rf"(?:next|this|the) (?:{MONTH}|{_SEASON})|q[1-4]",
    r"(?:the )?day after tomorrow|tomorrow|tonight|this (?:afternoon|evening)",
    r"(?:(?<=me )in|(?<=again )in|until|till) (?:the )?morning",
    VAGUE_DAY,
)
# These are other things too, unless a word such as "until" or an item's number is before them.
_LED_DAYS = (
    rf"(?:{_WEEKDAY},? )?(?:the )?(?:{ORDINAL}|\d\d?) (?:of )?{MONTH}(?:,? \d{{4}})?",
    rf"(?:{_WEEKDAY} )?{MONTH}(?: (?:the )?(?:{ORDINAL}|\d\d?)\b)?(?:,? \d{{4}})?(?! be)",
    rf"(?:after )?(?:{_SEASON}|christmas|easter)",
    r"\d\d?/\d\d?(?:/\d{2,4})?",
)
# In words, the first ten are more likely places in the list.
_DAY_OF_MONTH = (
    r"(?<!more )(?:(?:until|till) the "
    r"|(?:(?:to|on|after|for|by) |(?<=be ))the (?=\d|\w+teenth|twent|thirt))"
    rf"{ORDINAL}(?! (?:one|item|link|article|floor|page|try|attempt))"
)
WHEN = re.compile(
    rf"\b(?:(?:{_LEAD}|(?<=\d )|(?<=try |say )|(?<=→ )"
    rf"|(?<=-> ))(?:{_PART})?(?:{'|'.join(_LED_DAYS)})"
    rf"|{_DAY_OF_MONTH}"
    rf"|{_LEAD}?(?:{HOUR} (?:on )?)?(?:{_PART})?(?:{'|'.join(f'(?:{d})(?![a-z])' for d in _DAYS)})"
    rf"|{_LEAD}?{HOUR})"
    r"(?: (?:morning|afternoon|evening|night|lunchtime|(?:after|at) lunch(?:time)?))?"
    rf"(?: (?:{HOUR}|\d\d?\.[0-5][05]))?\b(?! ago)"
)


def either(alternatives: Iterable[str]) -> str:
    """Return a pattern for any of these as whole words, the longest first."""
    longest_first = sorted(alternatives, key=len, reverse=True)
    return rf"(?:(?<![\w'])|(?='s))(?:{'|'.join(longest_first)})(?![\w'])"


@cache
def reply_words() -> dict[str, Any]:
    table = data_file("reply_words.toml")
    table["words"]["noun"] = table["words"]["any_item"] + table["words"]["kind_of_item"]
    return table


@cache
def words(*kinds: str) -> re.Pattern[str]:
    """Return the pattern for the words of these kinds."""
    lists = reply_words()["words"]
    return re.compile(either(word for kind in kinds for word in lists[kind]), re.IGNORECASE)


@cache
def _verbs() -> list[tuple[str, re.Pattern[str]]]:
    return [
        (verb, re.compile(either([form.replace(" _", "(?: @)?").translate(_MARKS)])))
        for verb, forms in reply_words()["verbs"].items()
        for form in forms
    ]


@lru_cache(maxsize=256)
def verbs_in(clause: str) -> list[tuple[str, re.Match[str]]]:
    """Return the verbs from left to right. Of two that overlap, the longer counts."""
    found = [(verb, each) for verb, form in _verbs() for each in form.finditer(clause)]
    kept: list[tuple[str, re.Match[str]]] = []
    for verb, each in sorted(found, key=lambda pair: -len(pair[1][0])):
        if all(each.end() <= other.start() or other.end() <= each.start() for _, other in kept):
            kept.append((verb, each))
    return sorted(kept, key=lambda pair: pair[1].start())


def words_beyond(text: str, *kinds: str) -> list[str]:
    """Return the words that are of none of these kinds."""
    return re.findall(r"[^\W_][\w'+#]*", words(*kinds).sub(" ", text))
