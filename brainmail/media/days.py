"""The day on which a page or a post says that it was written."""

import re
from contextlib import suppress
from datetime import date

from brainmail.text.wording import MONTHS

_MONTHS = [month[:3] for month in MONTHS]
# With the endings of English, German and French names, so that "10 novels 2023" is no date.
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:[a-z]|r?uary?|vier|ch|il|ust|(?:t?em|o)b(?:er|re))?\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)(?!\d)"
# 03/04/2024 is left unread, as which number is the month depends on the site. 28/04/2024 is read.
_NO_MONTH, _SLASHED = r"(?P<day>1[3-9]|2\d|3[01])", r"(?P<month>0?[1-9]|1[012])"
DATES = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"\b{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)",
        rf"\b{_MONTH} {_DAY},? {_YEAR}",
        rf"\b{_DAY}\.? {_MONTH},? {_YEAR}",
        rf"\b{_MONTH} +{_DAY} \d\d:\d\d:\d\d(?: [a-z]{{3,4}})? {_YEAR}",  # as `date` prints it
        rf"(?<![\w./-]){_NO_MONTH}[/.]{_SLASHED}[/.]{_YEAR}",
        rf"(?<![\w./-]){_SLASHED}/{_NO_MONTH}/{_YEAR}",
    )
]


def day_in(text: str) -> str:
    """Return a date in the text as YYYY-MM-DD, or nothing. One that is written so comes first."""
    for pattern in DATES:
        if match := pattern.search(text):
            month = match["month"].casefold()
            with suppress(ValueError):
                number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
                return date(int(match["year"]), number, int(match["day"])).isoformat()
    return ""
