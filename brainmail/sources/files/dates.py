"""Dates, as exporters write them and spreadsheets respell them."""

import re
import unicodedata
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from typing import Literal, get_args

from dateutil import parser

from brainmail.clock import EPOCH
from brainmail.errors import UsageError

DateOrder = Literal["dmy", "mdy"]

_LONGEST = 80
_UNREADABLE = (ValueError, OverflowError, parser.UnknownTimezoneWarning)
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?(?:e\+?\d\d?)?", re.I)
_GROUPED = re.compile(r"(\d{1,3}(?:([ ,.'’])\d{3})(?:\2\d{3})+)((?:[.,]\d+)?)")
_ROUNDED = re.compile(r"\d(?:[.,]\d{1,6})?e\+?\d\d?", re.I)
_DAY_AND_MONTH = re.compile(r"(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_SECONDS_FROM_1601 = 11_644_473_600


def read_dates(
    cells: Sequence[tuple[str, str]],
    *,
    label: str,
    zone: tzinfo,
    order: DateOrder | None,
    warn: Callable[[str], None],
    usual_order: DateOrder | None,
    strict: bool,
) -> list[datetime | None]:
    """Read a column of (place, text) at once, as one cell may settle the order for the rest.

    A date that cannot be read stops a `strict` reading, which is for a file that people edit.
    """
    cells = [(place, _plain(text)) for place, text in cells]
    order = order or _order_of(cells, label, usual_order)
    dates, undated = [], []
    for place, text in cells:
        try:
            dates.append(_date(text, order, zone))
        except _UNREADABLE as error:
            if strict:
                raise UsageError(
                    f'{label}, {place}: cannot read the date "{text[:_LONGEST]}".'
                    " Write it as 2024-02-01 or 2024-02-01 09:30, or leave it empty."
                ) from error
            dates.append(None)
        if dates[-1] is None and text.strip("0"):
            undated.append((place, text))
    rounded = [(place, text) for place, text in cells if _ROUNDED.fullmatch(text)]
    for odd, remark in (
        (undated, "is no date, so the link is dated today"),
        (rounded, "was rounded by a spreadsheet, so the date is only near the true one"),
    ):
        if odd:
            place, text = odd[0]
            warn(f'{label}, {place}: "{text[:_LONGEST]}" {remark} ({len(odd):,} in all).')
    return dates


def possible_dates(text: str, zone: tzinfo) -> list[datetime]:
    """Return what one cell means with the day first and with the month first, if anything."""
    dates = []
    for order in get_args(DateOrder):
        with suppress(*_UNREADABLE):
            dates.append(_date(_plain(text), order, zone))
    return list(filter(None, dates))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip(" '")


def _order_of(cells: Sequence[tuple[str, str]], label: str, usual: DateOrder | None) -> DateOrder:
    proofs: dict[DateOrder, str] = {}
    doubt = ""
    for where, text in cells:
        if match := _DAY_AND_MONTH.match(text):
            first, second, place = int(match[1]), int(match[3]), f'{where}: "{match[0]}"'
            if first > 12 or second > 12:
                proofs.setdefault("dmy" if first > 12 else "mdy", place)
            elif first != second and match[2] != ".":  # no country puts dots after a month first
                doubt = doubt or place
    if len(proofs) == 2:
        raise UsageError(
            f"{label}, {proofs['dmy']} has the day first, but {proofs['mdy']} has the month first."
            " Write the dates one way, such as 2024-02-01."
        )
    if doubt and not (proofs or usual):
        raise UsageError(
            f"{label}, {doubt} could have the day or the month first."
            " Add --date-order dmy or --date-order mdy."
        )
    return next(iter(proofs), usual or "dmy")


def _date(text: str, order: DateOrder, zone: tzinfo) -> datetime | None:
    if not re.search(r"\d", text) or text.upper() == "#DIV/0!":
        return None
    if len(text) > _LONGEST:
        raise ValueError(text)
    if match := _GROUPED.fullmatch(text):
        text = text[: match.end(1)].replace(match[2], "") + match[3]
    if _NUMBER.fullmatch(text) and not re.fullmatch(r"(19|20)\d{6}", text):
        date = _from_number(float(text.replace(",", ".")))
    else:
        date = _from_words(text, order)
    if date is None or date.year <= EPOCH.year:
        return None
    return date.replace(microsecond=0, tzinfo=date.tzinfo or zone).astimezone(zone)


def _from_number(number: float) -> datetime | None:
    """Tell the unit by the size: in each of them, the years of the web span a range of its own."""
    if 30_000 < number < 80_000:  # a spreadsheet's days, in local time
        return datetime(1899, 12, 30) + timedelta(seconds=round(number * 86_400))  # noqa: DTZ001
    chromium = number / 1e6 - _SECONDS_FROM_1601
    for seconds in (number, number / 1e3, number / 1e6, number / 1e9, chromium):
        if 1e8 < seconds < 1e10:
            return EPOCH + timedelta(seconds=seconds)
    return None


def _from_words(text: str, order: DateOrder) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if match := _DAY_AND_MONTH.match(text):
        day, month = (match[1], match[3]) if order == "dmy" else (match[3], match[1])
        year = match[4] if len(match[4]) == 4 else ("19" if match[4] > "69" else "20") + match[4]
        return datetime.combine(
            datetime(int(year), int(month), int(day)),  # noqa: DTZ001
            _parse(f"2000-01-01 {text[match.end() :].lstrip('.,')}").timetz(),
        )
    return _parse(text)


def _parse(text: str) -> datetime:
    # dateutil takes "GMT+2" in the POSIX sense, as two hours behind.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", text)
    text = re.sub(r"(?<=/\d{4}):", " ", text)  # as in a web server's log: 04/Mar/2021:10:00:00
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        date = parser.parse(text, default=datetime.min)  # noqa: DTZ901
    if date.year == datetime.min.year:  # noqa: DTZ901
        raise ValueError("no year")
    return date
