"""Days as people write them: "from March to May" in a question, and "2w" or "friday" in a snooze.

dateparser reads a date, but its own search finds one in "may we" and "the sun sat". So patterns
here pick out the words, and widen the date to the period that they mean.
"""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from dateutil.parser import parse
from dateutil.relativedelta import relativedelta

from brainmail.errors import UsageError
from brainmail.text.wording import MONTHS, WEEKDAYS, short_day

_Days = tuple[date, date]  # the first and the last

_DAY = timedelta(days=1)
_LENGTHS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}
# Parts of the year that dateparser has no word for: the first month, and how many there are.
STRETCHES = {"spring": (3, 3), "summer": (6, 3), "autumn": (9, 3), "fall": (9, 3)}
STRETCHES |= {"winter": (12, 3), "first half": (1, 6), "second half": (7, 6)}
STRETCHES |= {f"q{n + 1}": (3 * n + 1, 3) for n in range(4)}

MONTH = rf"(?:{'|'.join(f'{m[:3]}(?:{m[3:]})?' for m in MONTHS)}|sept)\b"
_YEAR = r"(?:19|20)\d\d"
_OF_YEAR = rf"(?:,? (?:of |in )?(?P<year>{_YEAR}|(?:last|this|the) year))?"
_NTH = r"\d{1,2}(?:st|nd|rd|th)?"
_UNIT = rf"(?P<unit>{'|'.join(_LENGTHS)})"
_COUNT = (
    r"(?:\d{1,3}|(?:a )?(?:couple(?: of)?|few)|an?|one|two|three|four|five|six|seven|eight|nine"
    r"|ten|eleven|twelve|fourteen|fifteen|twenty|thirty|sixty|ninety)"
)
_WHICH = r"(?:(?P<which>last|this past|this|previous|current) )"
_LEAD = (
    r"(?:(?:back|earlier|so far) )?"
    r"(?:(?P<lead>in|on|from|during|over|within|of|for|between|since|before|after|until|up to) )?"
    r"(?:the )?(?:(?P<part>early|mid|late|(?:start|beginning|middle|end"
    r"|(?:first|second|third|last) week) of)[ -](?:the )?)?"
)
_TRAIL = re.compile(
    r"(?:['’]s\b)?(?: (?:so far|to date)\b)?(?P<on> onwards?\b| (?:to|until|till) now\b)?",
    re.IGNORECASE,
)
_JOINT = re.compile(r" (?:to|until|till|through|thru|and|or) (?:in )?| ?[-–] ?", re.IGNORECASE)
_THE_SAME = re.compile(r"\b(?:(?:in|on) )?(?:that|th(?:at|e) same) (day|week|month|year)\b", re.I)
_QUOTED = re.compile(r'["“`][^"“”`]*["”`]')
_BESIDE = re.compile(
    rf"\b(?:(?:in )?the (?:{_UNIT} (?P<side>before|after)(?: that\b|(?=\W*$)))"
    r"|(?P<lead>before|after|since) (?:that|then)(?=\W*$))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class DatePhrase:
    first: date | None  # None is open
    last: date | None
    phrase: str  # as it was typed

    def __str__(self) -> str:
        first, last = (day and short_day(day) for day in (self.first, self.last))
        if first and last:
            return f"on {first}" if first == last else f"from {first} to {last}"
        return f"since {first}" if first else f"up to {last}"


def read_date(words: str, today: date, *, ahead: bool = False) -> tuple[date, str] | None:
    """Return the date that the words are, and whether they name a day, week, month or year."""
    from dateparser.date import DateDataParser  # half a second, so only once there is a date

    parser = DateDataParser(
        languages=["en"],
        settings={
            "RELATIVE_BASE": datetime.combine(today, time(12)),
            "PREFER_DATES_FROM": "future" if ahead else "past",
        },
    )
    found = parser.get_date_data(words)
    return (found.date_obj.date(), found.period or "day") if found.date_obj else None


def find_period(text: str, today: date) -> DatePhrase | None:
    """Return the period that the text names. One that is named without a year is the latest.

    Words in quotation marks are a subject.
    """
    try:
        return _find_period(_QUOTED.sub(lambda quoted: "|" * len(quoted[0]), text), today)
    except (ValueError, OverflowError):  # 31 February
        return None


def with_days(text: str, first: date | None, last: date | None) -> str:
    """Put days in place of "before that" or "that month", which lean on an earlier period."""
    same = _THE_SAME.search(text)
    if same and first and last and last <= (whole := _whole(same[1].lower(), first))[1]:
        return text.replace(same[0], "from {} to {}".format(*whole))
    if not (found := _BESIDE.search(text)):
        return text
    side = (found["side"] or found["lead"]).lower()
    if not (edge := first if side == "before" else last) or not 1 < edge.year < date.max.year:
        return text
    words = f"{'before' if side == 'before' else 'after'} {edge}"
    if found["unit"]:
        beside = edge - _DAY if side == "before" else edge + _DAY
        words = "from {} to {}".format(*_whole(found["unit"].lower(), beside))
    return text.replace(found[0], words)


def future_day(when: str, today: date) -> date:
    """Return the day that "3d", "next week", "tomorrow", "friday" or "15 Jan" means."""
    when = re.sub(r"^(?:until|till|to|on|for) ", "", " ".join(when.lower().split()))
    if span := re.fullmatch(rf"(?:in )?({_COUNT}) ?(?=[dwmy])(d|w|wk|m|mo|y|{_UNIT})s?", when):
        unit = next(name for name in _LENGTHS if name[0] == span[2][0])
        return today + _LENGTHS[unit] * _number(span[1], today)
    if not when.isdigit() and (found := read_date(when, today, ahead=True)):
        return found[0].replace(day=1) if re.fullmatch(MONTH, when) else found[0]
    raise UsageError(
        f"{when[:40]!r} is not a day. Write 3d, 1w, 2m, tomorrow, friday or YYYY-MM-DD."
    )


@dataclass(frozen=True)
class _Mention:
    """Words that name some days."""

    found: re.Match[str]
    read: Callable[[dict[str, str], date], _Days]

    def days(self, today: date) -> _Days:
        parts = {name: value.lower() for name, value in self.found.groupdict().items() if value}
        first, last = self.read(parts, today)
        if not (part := parts.get("part")):
            return first, last
        if "week" in part:
            nth = ("first", "second", "third", "last").index(part.split()[0])
            start = first + 7 * nth * _DAY if nth < 3 else last - 6 * _DAY
            return start, start + 6 * _DAY
        third = (last - first) // 3
        if part.startswith(("early", "start", "beginning")):
            return first, first + third
        return (first + third, last - third) if part.startswith("mid") else (last - third, last)


def _find_period(text: str, today: date) -> DatePhrase | None:
    mentions = _mentions(text)
    start, end = next(
        (
            (mention, other)
            for mention in mentions
            if (other := _range_end(mention, mentions)) or _stands_alone(mention.found)
        ),
        (None, None),
    )
    if not start:
        return None
    trail = _TRAIL.match(text, (end or start).found.end())
    assert trail
    phrase = text[start.found.start() : trail.end()]
    if end:
        return DatePhrase(*_joined(start, end, today), phrase)
    first, last = start.days(today)
    opened: dict[str, tuple[date | None, date | None]] = {
        "since": (first, None),
        "after": (last + _DAY, None),
        "before": (None, first - _DAY),
        "until": (None, last),
        "up to": (None, last),
    }
    lead = "since" if trail["on"] else (start.found["lead"] or "").lower()
    return DatePhrase(*opened.get(lead, (first, last)), phrase)


def _mentions(text: str) -> list[_Mention]:
    """Return all that may name days: the leftmost first, and of those the longest."""
    found = (_Mention(each, read) for form, read in _FORMS for each in form.finditer(text))
    return sorted(found, key=lambda each: (each.found.start(), -each.found.end()))


def _stands_alone(found: re.Match[str]) -> bool:
    """A word such as "May", "fall" or "2020" is a period only beside one such as "in"."""
    parts = found.groupdict()
    if parts.get("number"):
        return False
    is_led = parts["lead"] and parts["lead"].lower() != "for"
    return not parts.get("word") or bool(is_led or any(map(parts.get, ("part", "which", "year"))))


def _range_end(start: _Mention, mentions: list[_Mention]) -> _Mention | None:
    if not (joint := _JOINT.match(start.found.string, start.found.end())):
        return None
    end = next((each for each in mentions if each.found.start() == joint.end()), None)
    if not end or end.found.groupdict().get("number"):
        return None
    is_day_of_it = not start.found.groupdict().get("number") or end.read is _day_of_month
    return end if is_day_of_it else None


def _joined(start: _Mention, end: _Mention, today: date) -> _Days:
    """Return both and all between. The start takes from the end the month or year that it lacks."""
    ending = end.days(today)
    if number := start.found.groupdict().get("number"):  # "3 to 10 March"
        return ending[0].replace(day=int(number)), ending[1]
    opening = start.days(today)
    if opening[0] > ending[1] and start.read in (_day_of_month, _month, _stretch, _weekday):
        opening = start.days(ending[1])
    return min(opening[0], ending[0]), max(opening[1], ending[1])


def _date(words: str, today: date) -> tuple[date, str]:
    if not (found := read_date(words, today)):
        raise ValueError(words)
    return found


def _in_a_leap_year(day_and_month: str) -> date:
    """Such a year has every day. dateutil reads these at once, where dateparser takes a second."""
    return parse(f"2000 {day_and_month.replace('the ', '')}", dayfirst=True).date()


def _whole(unit: str, day: date) -> _Days:
    """Return the calendar day, week, month, quarter or year that holds a day."""
    first = {
        "day": day,
        "month": day.replace(day=1),
        "quarter": day.replace(month=day.month - (day.month - 1) % 3, day=1),
        "year": day.replace(month=1, day=1),
    }.get(unit, day - timedelta(days=day.weekday()))
    return first, first + _LENGTHS["week" if unit == "fortnight" else unit] - _DAY


def _number(count: str, today: date) -> int:
    if count.isdigit():
        return int(count)
    if vague := re.search("couple|few", count):
        return 2 if vague[0] == "couple" else 3
    return (today - _date(f"{count} days ago", today)[0]).days


def _yearly(parts: dict[str, str], today: date, start: date, length: relativedelta) -> _Days:
    """Return something that comes each year: in the year named, else the latest one."""
    year = parts.get("year", "")
    first = start.replace(year=int(year) if year.isdigit() else today.year - ("last" in year))
    # "Last winter" is over, while "this winter" and "in winter" need only have begun.
    reached = length if parts.get("which") in ("last", "previous") else relativedelta()
    while not year and first + reached > today:
        first -= _LENGTHS["year"]
    return first, first + length - _DAY


def _as_written(parts: dict[str, str], today: date) -> _Days:
    day, unit = _date(parts["date"], today)
    return _whole(unit, day)


def _day_of_month(parts: dict[str, str], today: date) -> _Days:
    day = _in_a_leap_year(parts["date"])
    if (day.month, day.day) == (2, 29) and not parts.get("year"):
        leap_days = (day.replace(year=y) for y in range(today.year, 0, -1) if calendar.isleap(y))
        return _whole("day", next(each for each in leap_days if each <= today))
    days = int(parts.get("to", day.day)) - day.day + 1
    return _yearly(parts, today, day, relativedelta(days=max(days, 1)))


def _nth(parts: dict[str, str], today: date) -> _Days:
    day = int(parts["nth"])
    return _whole("day", (today - _LENGTHS["month"] * (day > today.day)).replace(day=day))


def _month(parts: dict[str, str], today: date) -> _Days:
    return _yearly(parts, today, _in_a_leap_year(f"1 {parts['word']}"), _LENGTHS["month"])


def _stretch(parts: dict[str, str], today: date) -> _Days:
    month, months = STRETCHES[parts["word"]]
    return _yearly(parts, today, date(2000, month, 1), relativedelta(months=months))


def _weekday(parts: dict[str, str], today: date) -> _Days:
    is_weekend = parts["word"] == "weekend"
    weekday = WEEKDAYS.index("saturday" if is_weekend else parts["word"])
    back = (today.weekday() - weekday) % 7
    if "week" in parts:
        back = today.weekday() - weekday + 7 * (parts["week"] == "last")
    elif parts.get("which") in ("last", "previous") and back <= is_weekend:
        back += 7
    first = today - timedelta(days=back)
    return first, first + timedelta(days=is_weekend)


def _up_to_today(parts: dict[str, str], today: date) -> _Days:
    length = _LENGTHS[parts.get("unit", "month")]
    return today - length * _number(parts.get("count", "1"), today), today


def _calendar(parts: dict[str, str], today: date) -> _Days:
    """Read "this week", "last month", "the year before last" or "two weeks ago"."""
    back = {"this": 0, "current": 0, "last": 1, "previous": 1}.get(parts.get("which", ""), 2)
    back = _number(parts["count"], today) if "count" in parts else back
    return _whole(parts["unit"], today - _LENGTHS[parts["unit"]] * back)


_FORMS = [
    (re.compile(rf"\b{_LEAD}(?:{pattern})\b(?![./]\d)", re.IGNORECASE), read)
    for pattern, read in (
        (rf"(?P<date>{_YEAR}-\d\d-\d\d|(?(lead){_YEAR}-(?:0\d|1[012])|(?!)))", _as_written),
        (rf"(?P<date>\d\d?/\d\d?/{_YEAR}|(?:day before )?yesterday|today)", _as_written),
        (rf"(?P<date>{_NTH} (?:of )?{MONTH}){_OF_YEAR}", _day_of_month),
        (
            rf"(?P<date>{MONTH}\.? (?:the )?{_NTH})"
            rf"(?:(?: to | ?[-–] ?)(?P<to>\d\d?)(?:st|nd|rd|th)?\b(?! {MONTH}))?{_OF_YEAR}",
            _day_of_month,
        ),
        (r"(?<=\bon the )(?P<nth>\d\d?)(?:st|nd|rd|th)(?=\W*$| about)", _nth),
        (r"(?P<number>\d\d?)(?:st|nd|rd|th)?", _day_of_month),  # only ever a range's start
        (rf"{_WHICH}?(?P<word>{MONTH}){_OF_YEAR}", _month),
        (rf"{_WHICH}?(?P<word>{'|'.join(STRETCHES)}){_OF_YEAR}(?! of\b)", _stretch),
        (
            rf"{_WHICH}?(?P<word>{'|'.join(WEEKDAYS)}|weekend)"
            r"(?: (?:of )?(?P<week>last|this) week| morning| afternoon| evening| night)?",
            _weekday,
        ),
        ("last night", lambda _, today: _whole("day", today - _DAY)),
        ("tonight|this (?:morning|afternoon|evening)", lambda _, today: (today, today)),
        (
            rf"(?:(?:this )?past|(?<=the )last|last(?! (?:day|week|month|quarter|year)\b))"
            rf" (?:(?P<count>{_COUNT}) )?{_UNIT}s?(?! of\b)|(?<!most )recently|lately",
            _up_to_today,
        ),
        (r"(?:past|last) (?:24|twenty.four) hours", lambda _, today: (today - _DAY, today)),
        (rf"(?P<which>this|current|(?<!the )last|previous) {_UNIT}", _calendar),
        (rf"{_UNIT} before last", _calendar),
        (rf"(?P<count>{_COUNT}) {_UNIT}s? (?:ago|back)", _calendar),
        (
            r"(?(part)(?P<unit>week|month|year)|(?!))",
            lambda parts, today: _whole(parts["unit"], today),
        ),
        (rf"(?P<word>{_YEAR})", lambda parts, _: _whole("year", date(int(parts["word"]), 1, 1))),
    )
]
