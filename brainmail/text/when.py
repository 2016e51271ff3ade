"""The days and times ahead that a sentence names: "on Friday at 3", "by the end of March".

Patterns pick out the words, and `read_date` reads those that name a date. A stretch of time
becomes the day on which to act: the first of "in March", the last of "this month".
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from dateutil.easter import easter
from dateutil.relativedelta import FR, MO, SA, SU, relativedelta, weekday

from brainmail.text.dates import MONTH, STRETCHES, read_date
from brainmail.text.wording import MONTHS, WEEKDAYS

_DAY = timedelta(days=1)
_JUST_PASSED = timedelta(days=45)  # "5 March", written on 11 March, is not next year's
_WAKING_HOURS = range(7, 23)
_NIGHT_ENDS = 4  # "tonight at 1" is after midnight, and "tonight at 5" before it
_PARTS_OF_DAY = {"morning": 9, "lunchtime": 12, "lunch": 12, "noon": 12, "midday": 12}
_PARTS_OF_DAY |= {"afternoon": 14, "arvo": 14, "evening": 18, "night": 19, "tonight": 19}
_PARTS_OF_DAY |= {"first thing": 8, "after lunch": 14}
_ZONES = {"utc": "UTC", "gmt": "UTC", "ce": "Europe/Paris", "e": "America/New_York"}
_ZONES |= {"c": "America/Chicago", "m": "America/Denver", "p": "America/Los_Angeles"}
CARDINALS = str.split("one two three four five six seven eight nine ten eleven twelve")
_HOURS = "|".join(CARDINALS)
ORDINALS = str.split(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth"
    " fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
ORDINALS += [*(f"twenty.{unit}" for unit in ORDINALS[:9]), "thirtieth", "thirty.first"]
_OFF_THE_HOUR = {"half": 30, "half past": 30, "quarter past": 15, "quarter to": -15}
_VAGUE = {
    "half an hour": "30 minutes",
    "half a year": "6 months",
    "a couple of": "2",
    "a couple": "2",
    "a few": "3",
}
_UNITS = {"h": "hours", "d": "days", "w": "weeks", "m": "months", "mo": "months", "y": "years"}
_SHORT_STRETCHES = {"wk": "week", "wknd": "weekend", "eow": "week", "eom": "month"}
_SHORT_SPAN = re.compile(rf"\b(\d{{1,3}}) ?({'|'.join(_UNITS)})\b")

_WEEKDAY = rf"(?:{'|'.join(WEEKDAYS)}|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)\b"
ORDINAL = rf"(?:\d\d?(?:st|nd|rd|th)|{'|'.join(reversed(ORDINALS))})\b"
_NTH = rf"(?:\d{{1,2}}\b|{ORDINAL})(?![:.]\d| ?[ap]\.?m\b)"
_YEAR = r"(?:,? (?P<year>(?:19|20)\d\d|next year))?"
_COUNTS = {word: number for number, word in enumerate(CARDINALS, 1)}
_COUNTS |= {"fourteen": 14, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40}
_COUNTS |= {"sixty": 60, "ninety": 90}
_COUNT = rf"(?:\d{{1,3}}|an?|{'|'.join(_COUNTS)}|a couple(?: of)?|a few)"
_SPAN = (
    rf"(?P<span>half an hour|half a year|{_COUNT} ?(?:min(?:ute)?|h(?:ou)?r|day|week|fortnight"
    r"|month|year)s?)"
)
_MINUTES = {"min": 1, "minute": 1, "hour": 60}
_STEPS = dict.fromkeys(("day", "night", "evening"), relativedelta(days=1))
_STEPS |= {"week": relativedelta(weeks=1), "fortnight": relativedelta(weeks=2)}
_STEPS |= {"month": relativedelta(months=1)}
_UNITS_OF_SHIFT = "|".join((*_MINUTES, *_STEPS, *WEEKDAYS))
# Words that lean on another day or time: "an hour before", "a week later", "that morning".
SHIFT = re.compile(
    rf"(?<!for )(?<!in )\b(?P<count>the|half an|{_COUNT}) (?P<unit>{_UNITS_OF_SHIFT})s?"
    r" (?:before(?:hand)?|earlier|ahead|prior|in advance"
    r"|(?P<later>after(?! tomorrow| next)|later))\b"
    r"|\b(?:that|the same) (?P<part>morning|afternoon|evening)\b"
)
_PART = (
    r"(?:(?:the )?(?P<part>early|mid|late|(?:start|beginning|middle|end"
    r"|(?:first|second|third|last) week) of)[ -](?:the )?)?"
)
# What may follow a number that ends a date or a time: in "the 3rd chapter" it does not.
_ENDS = (
    r"(?=\s*(?:$|[^\w\s%$€£°/-])|\s+(?:-|at|to|and|or|for|about|re|with|if|so|on|in|by|before|please"
    rf"|today|tonight|tomorrow|this|next|sharp|{_WEEKDAY})(?!\w))"
)
_LEAD = r"(?:(?P<lead>on|in|by|before|after|for|due|until|till|around|during|over|within) )?"
_LED = r"(?(lead)|(?!))"
_CLOCK = re.compile(
    r"(?<![\w:./$€£-])(?:(?P<at>at|by|before|around|from|between|@) ?)?"
    r"(?:(?P<noon>noon|midday|midnight)|"
    rf"(?:(?:a )?(?P<off>{'|'.join(_OFF_THE_HOUR)}) )?(?P<hour>\d{{1,2}}"
    rf"|{_HOURS})(?:(?P<mark>[:.])(?P<minute>[0-5]\d))?"
    r"(?: ?(?:[-–]|to|(?P<range>and)) ?(?P<until>\d{1,2})(?:[:.]\d\d)?"
    rf"(?:(?= ?[ap]\.?m\b)|(?(range){_ENDS}|(?!))))?"
    rf"(?: ?(?P<half>[ap])\.?m\b|(?P<oclock> o'clock)|{_ENDS}"
    r"|(?(minute)(?![:.]?\d)|(?!))))"
    r"(?: (?P<zone>utc|gmt|(?:ce|[ecmp])(?=[sd]?t\b))[sd]?t?)?(?!\w)"
)
_FIGURES = re.compile(
    r"(?<![\d:./-])(?P<a>\d\d?)(?:/|[-. ](?=\d\d?[-. ]\d\d))(?P<b>\d\d?)"
    r"(?:[-/. ](?P<year>(?:20)?\d\d))?(?![\d:]| ?[ap]m)"
)
_DAYTIME = re.compile(
    r"\b(?:in the |at )?(morning|first thing|after lunch|lunchtime|(?<=at )lunch"
    r"|afternoon|arvo|evening|night|tonight)\b"
)
_AFTER_DAY = re.compile(r"\|(?: morning| afternoon| evening| night)?,? $")
_OF_AN_EVENING = re.compile(
    r"^\W*(?:[\w']+ )?(?<!book )(?<!buy )(?:dinner|supper|drinks|pub|concert|gig|theat(?:re|er))\b"
)
# A date after these words says which thing is meant, and not when to act.
_DESCRIBES = re.compile(
    r"\b(?:last|past|previous|since|from|of|about|dated|every|each|black|cyber|good|the|an?|that"
    r"|my|our|your|his|her|their) $"
)
# After these, a closing "sat" or "sun" is no day, and "1/2" or "4/5" is an amount or a score.
_MEASURES = re.compile(
    r"(?:\b(?:i|we|you|he|she|they|it|just|more|some|much|no|full|direct|to|at|in|is|was|ratio"
    r"|scored?|rated?)|'s|[,=]) $"
)
_SOON = timedelta(days=62)

Parts = dict[str, str]


@dataclass(frozen=True)
class When:
    day: date
    at: time | None  # on the wall clock
    phrase: str
    spans: tuple[tuple[int, int], ...]  # where the text has its words
    lead: str = ""  # the preposition before it


def find_whens(text: str, now: datetime) -> list[When]:
    """Return each day from `now` on that the text names, with any time of day, in their order."""
    text = plain(text)
    days = sorted(_days(text, now), key=lambda when: when.spans)
    rest = without(text, [span for when in days for span in when.spans], fill="|")
    clock = next((m for m in _CLOCK.finditer(rest) if _is_clock(m, bool(days))), None)
    if clock and not days:
        # The time belongs to a date that was turned down, as in "last Friday at 3pm".
        is_taken = any(pattern.search(text) for pattern, _ in _PATTERNS)
        days = [] if is_taken else [When(now.date(), None, "", ())]
    timed = []
    for when in days:
        with suppress(OverflowError):  # in another zone, it is past the calendar's end
            timed.append(_with_time(when, text, clock, now))
    return [when for when in timed if when.day >= now.date()]


def read_when(words: str, now: datetime) -> When | None:
    """Return the day and time that the words are, all of them. "2w" and a bare "march" will do."""
    words = _SHORT_SPAN.sub(lambda short: f"{short[1]} {_UNITS[short[2]]}", _unled(words))
    for text in (words, *(f"{lead} {words}" for lead in ("on", "on the", "in", "at"))):
        for when in find_whens(text, now):
            if not re.sub(r"\b(?:on|in|at|the)\b|\W", "", without(text, list(when.spans))):
                return when
    return None


def time_alone(words: str) -> str | None:
    """Return the time of day that the words are, if they name no day: "1pm" of "to 1pm"."""
    said = _unled(words)
    if (part := _DAYTIME.fullmatch(said.removeprefix("the "))) and part[1] != "tonight":
        return f"at {_PARTS_OF_DAY[part[1]]:02}:00"
    led = (said, f"at {said}")[: 1 if said.isdecimal() else 2]  # "7.30" and "half two" need no "at"
    clocks = filter(None, map(_CLOCK.fullmatch, led))
    return next((clock[0] for clock in clocks if _is_clock(clock, has_day=True)), None)


def _unled(words: str) -> str:
    return re.sub(r"^(?:me |to |until |till |for )+", "", plain(words).strip(" ."))


def shifted(when: When, text: str, today: date) -> When:
    """Apply the text's SHIFT, but go back only to today. If none applies, return `when` itself."""
    if not (found := SHIFT.search(plain(text))):
        return when
    # A lead of "before" or "after" has already moved it by a day.
    day = when.day + _DAY * {"before": 1, "after": -1}.get(when.lead, 0)
    unit = found["unit"] or found["part"]
    count = count_in(found["count"] or "0") * (1 if found["later"] else -1)
    at = time(_PARTS_OF_DAY[unit]) if unit in _PARTS_OF_DAY else None
    with suppress(ValueError, OverflowError):
        if unit in _MINUTES:
            if not when.at:
                return when
            moment = datetime.combine(day, when.at) + timedelta(minutes=_MINUTES[unit] * count)
            day, at = moment.date(), moment.time()
        elif unit in WEEKDAYS:
            way = 1 if found["later"] else -1
            day += relativedelta(days=way, weekday=weekday(WEEKDAYS.index(unit), way))
        elif count:
            day += _STEPS[unit] * count
    return replace(when, day=max(day, today), at=at, phrase=f"{found[0]} {when.phrase}")


def count_in(words: str) -> float:
    """Return the number of "12", "fifteen", "a few" or "half an". Any article is 1."""
    words = _VAGUE.get(words, words)
    return int(words) if words.isdecimal() else {"half an": 0.5, **_COUNTS}.get(words, 1)


def readings_ahead(words: str, now: datetime) -> list[date]:
    """Return the days from `now` on that a date in figures may be, day first or month first."""
    found = _FIGURES.search(words)
    days = _either_way(found.groupdict(""), now) if found else ()
    return sorted({day for day in days if day >= now.date()})


def plain(text: str) -> str:
    """Return the text in lower case, with each character where it was."""
    return "".join(char.lower()[0] for char in text).replace("’", "'")


def without(text: str, spans: list[tuple[int, int]], fill: str = " ") -> str:
    for start, end in spans:
        text = text[:start] + fill * (end - start) + text[end:]
    return text


def _days(text: str, now: datetime) -> Iterator[When]:
    for pattern, read in _PATTERNS:
        for found in list(pattern.finditer(text)):
            describes = not found["lead"] and _DESCRIBES.search(text[: found.start()])
            parts = {name: value for name, value in found.groupdict().items() if value}
            if "bare" in pattern.groupindex and _MEASURES.search(text[: found.start()]):
                continue
            text = without(text, [found.span()], fill="|")
            # "For Monday's review" sets a day, but "in Monday's review" does not.
            is_owner = found.string.startswith("'s", found.end())
            with suppress(ValueError, OverflowError):  # 30 February
                if not (describes or (is_owner and found["lead"] not in ("for", "before"))):
                    yield _when(read(parts, now), found, now.date())


def _when(value: date, found: re.Match[str], today: date) -> When:
    lead = found["lead"] or ""
    if isinstance(value, datetime):
        return When(value.date(), time(value.hour, value.minute), found[0], (found.span(),), lead)
    if lead == "before" and value > today and "end of" not in found[0]:
        value -= _DAY
    return When(value + _DAY * (lead == "after"), None, found[0], (found.span(),), lead)


def _is_clock(found: re.Match[str], has_day: bool) -> bool:
    """Tell "at 3" and "Friday 15:00" from "buy 3" and "John 3:16"."""
    hour = _hour(found)
    if found["half"] or found["oclock"]:
        return 1 <= hour <= 12
    follows_day = _AFTER_DAY.search(found.string, 0, found.start())
    is_bare_hour = not found["minute"] and not found["noon"]
    if is_bare_hour:
        is_range = has_day and found["at"] == "between" and found["until"]
        is_beside_day = follows_day or found.string.startswith(" |", found.end())
        is_deadline = found["at"] in ("by", "before") and is_beside_day
        return bool(found["at"] in ("at", "@") or is_range or is_deadline) and hour < 24
    # "Saturday 7.30" is a time, but "on Saturday pay 7.30" and "Saturday 7.99" are prices.
    is_time = found["mark"] != "." or (follows_day and int(found["minute"]) % 5 == 0)
    return hour < 24 and bool(found["at"] or (has_day and is_time))


def _hour(found: re.Match[str]) -> int:
    hour = found["hour"] or "12"
    return int(hour) if hour.isdigit() else CARDINALS.index(hour) + 1


def _with_time(when: When, text: str, clock: re.Match[str] | None, now: datetime) -> When:
    if when.at:
        return when
    daytime = _DAYTIME.search(text)
    if not clock:
        return _with_part_of_day(when, daytime, now)
    off = timedelta(minutes=_OFF_THE_HOUR.get(clock["off"], 0))
    zone = ZoneInfo(_ZONES[clock["zone"]]) if clock["zone"] else now.tzinfo
    times = _readings(clock, daytime[1] if daytime else "")
    if _OF_AN_EVENING.match(text):  # else the earlier counts, which cannot be too late
        times = times[-1:]
    may_be_tomorrow = not when.phrase or ("tonight" in when.phrase and times[0].hour < _NIGHT_ENDS)
    days = [when.day, when.day + _DAY] if may_be_tomorrow else [when.day]
    moments = [datetime.combine(day, at, zone) + off for day in days for at in times]
    moment = next((m for m in moments if m > now), moments[0]).astimezone(now.tzinfo)
    spans = (*when.spans, clock.span(), *([daytime.span()] if daytime else []))
    return When(moment.date(), moment.time(), f"{when.phrase} {clock[0]}".strip(), spans, when.lead)


def _with_part_of_day(when: When, daytime: re.Match[str] | None, now: datetime) -> When:
    if daytime and any(a - 1 <= daytime.end() and daytime.start() <= b + 1 for a, b in when.spans):
        part, when = daytime[1], replace(when, spans=(*when.spans, daytime.span()))
    elif re.search(_CLOSE_OF_DAY, when.phrase):  # the evening's digest would be too late
        part = "morning"
    else:
        return when
    at = time(_PARTS_OF_DAY[part])
    return replace(when, at=at if datetime.combine(when.day, at, now.tzinfo) > now else None)


def _readings(clock: re.Match[str], daytime: str) -> list[time]:
    """Return the times that it may mean, the earliest first."""
    if clock["noon"]:
        return [time(23, 59) if clock["noon"] == "midnight" else time(12)]
    hour, minute = _hour(clock), int(clock["minute"] or 0)
    if clock["half"] or (daytime and 1 <= hour <= 12):
        is_early = _PARTS_OF_DAY.get(daytime, 12) < 12
        is_early |= daytime == "tonight" and hour % 12 < _NIGHT_ENDS
        is_late = clock["half"] == "p" if clock["half"] else not is_early
        is_late ^= bool(clock["half"] and clock["until"]) and hour % 12 > int(clock["until"]) % 12
        return [time(hour % 12 + 12 * is_late, minute)]  # "11-1pm" begins in the morning
    if hour > 12 or clock["hour"].startswith("0"):
        return [time(hour, minute)]
    return [time(h, minute) for h in (hour, hour + 12) if h in _WAKING_HOURS]


def _read(words: str, today: date) -> date:
    if not (found := read_date(words, today, ahead=True)):
        raise ValueError(words)
    return found[0]


def _nth(word: str) -> int:
    if digits := re.match(r"\d+", word):
        return int(digits[0])
    return next(n for n, ordinal in enumerate(ORDINALS, 1) if re.fullmatch(ordinal, word))


def _on_date(parts: Parts, now: datetime) -> date:
    today, day = now.date(), _nth(parts["nth"])
    if year := parts.get("year", "").replace("next year", str(today.year + 1)):
        return _read(f"{day} {parts['month']} {year}", today)
    return _read(f"{day} {parts['month']}", today - _JUST_PASSED)


def _on_numbers(parts: Parts, now: datetime) -> date:
    """Read 3/4 as the sooner of its meanings, since a reminder had better be early than late."""
    return min(_either_way(parts, now), key=lambda day: (day < now.date(), day))


def _on_bare_numbers(parts: Parts, now: datetime) -> date:
    """With nothing else to show that 4/1 is a date, it is one only if that day is near."""
    if not now.date() < (day := _on_numbers(parts, now)) <= now.date() + _SOON:
        raise ValueError(day)
    return day


def _either_way(parts: Parts, now: datetime) -> Iterator[date]:
    year = f"20{year}" if len(year := parts.get("year", "")) == 2 else year
    for day, month in ((parts["a"], parts["b"]), (parts["b"], parts["a"])):
        with suppress(ValueError, KeyError):
            name = dict(enumerate(MONTHS, 1))[int(month)]
            yield _on_date({"nth": day, "month": name, "year": year}, now)


def _on_nth(parts: Parts, now: datetime) -> date:
    today, day = now.date(), _nth(parts["nth"])
    first = 1 if parts.get("which") == "next" else 0
    days = (today + relativedelta(months=ahead, day=day) for ahead in range(first, 3))
    return min(each for each in days if each.day == day and each >= today)


def _on_weekday(parts: Parts, now: datetime) -> date:
    today, index = now.date(), [name[:3] for name in WEEKDAYS].index(parts["weekday"][:3])
    if "later" in parts:  # "a week on Friday"
        return _read(f"in {parts['later']}", _read(WEEKDAYS[index], today))
    if "next" in (parts.get("which"), parts.get("week")):
        return today + relativedelta(days=1, weekday=MO) + index * _DAY
    counts_today = "this" in (parts.get("which"), parts.get("week"))
    return _read(WEEKDAYS[index], today - _DAY * counts_today)


def _in_month(parts: Parts, now: datetime) -> date:
    today = now.date()
    base = today if parts.get("which") == "next" else today.replace(day=1) - _DAY
    year = parts.get("year", "").replace("next year", str(today.year + 1))
    first = _read(f"1 {parts['month']} {year}".strip(), base)
    return _within(first, first + relativedelta(day=31), parts, today)


def _in_stretch(parts: Parts, now: datetime) -> date:
    today, unit = now.date(), _SHORT_STRETCHES.get(parts["unit"], parts["unit"])
    ahead = 2 if "after_next" in parts else int(parts.get("which") == "next")
    if unit.startswith("week"):
        first = today + relativedelta(weeks=ahead, weekday=MO(-1))
        if unit == "weekend":
            return max(
                today, first + relativedelta(weekday=SU if parts.get("lead") == "after" else SA)
            )
        if today > first + relativedelta(weekday=FR):  # at a weekend, "this week" is yet to come
            first += 7 * _DAY
        last = first + relativedelta(weekday=FR)
    else:
        months = {"month": 1, "quarter": 3, "year": 12}[unit]
        first = today + relativedelta(months=ahead * months - (today.month - 1) % months, day=1)
        last = first + relativedelta(months=months) - _DAY
    return _within(first, last, parts if ahead else {"part": "end"} | parts, today)


def _in_season(parts: Parts, now: datetime) -> date:
    """Read the first whose day is ahead. "This" one may have begun, and the "next" has not."""
    today, (month, months) = now.date(), STRETCHES[parts["season"]]
    firsts = [date(today.year + ahead, month, 1) for ahead in (-1, 0, 1)]
    spans = [(first, first + relativedelta(months=months) - _DAY) for first in firsts]
    if parts.get("which") == "this":
        first, last = next((first, last) for first, last in spans if last >= today)
        return _within(first, last, {"part": "end"} | parts if first < today else parts, today)
    earliest = today if parts.get("which") == "next" else date.min
    days = (_within(first, last, parts, first) for first, last in spans if first >= earliest)
    return next(day for day in days if day >= today)


def _within(first: date, last: date, parts: Parts, today: date) -> date:
    shares = {"sec": 0.25, "mid": 0.49, "thi": 0.49, "lat": 0.75, "las": 0.8, "end": 1}
    day = first + (last - first) * shares.get(parts.get("part", "")[:3], 0)
    return max(day, today) if last >= today else day


def _after_span(parts: Parts, now: datetime) -> date:
    span = re.sub("|".join(_VAGUE), lambda vague: _VAGUE[vague[0]], parts["span"])
    if not re.search(r"(?:min(?:ute)?|h(?:ou)?r)s?$", span):
        return _read(f"in {span}", now.date())
    from dateparser import parse  # which is slow to import

    moment: date | None = parse(f"in {span}", languages=["en"], settings={"RELATIVE_BASE": now})
    if not moment:
        raise ValueError(span)
    return moment


def _on_holiday(parts: Parts, now: datetime) -> date:
    years = (now.year, now.year + 1)
    days = (easter(y) if "easter" in parts else date(y, 12, 25 - ("eve" in parts)) for y in years)
    return next(day for day in days if day >= now.date())


def _ahead(days: int) -> Callable[[Parts, datetime], date]:
    return lambda _, now: now.date() + days * _DAY


_BEFORE_DATE = rf"(?:(?:next |this )?{_WEEKDAY},? )?(?:the )?"
_CLOSE_OF_DAY = r"(?:eod|(?:the )?(?:end of (?:the )?day|close of (?:business|play)))"
_A_TIME = r",? (?:at \d|@|\d\d?(?:[:.]\d\d| ?[ap]m\b))"
_WHICH = r"(?P<which>next|this)(?: coming)? "
_READERS: tuple[tuple[str, Callable[[Parts, datetime], date]], ...] = (
    (r"(?P<iso>\d{4}-\d\d-\d\d)", lambda parts, _: date.fromisoformat(parts["iso"])),
    (rf"{_BEFORE_DATE}(?P<nth>{_NTH}) (?:of )?(?P<month>{MONTH}){_YEAR}", _on_date),
    (rf"{_BEFORE_DATE}(?P<month>{MONTH})\.? (?:the )?(?P<nth>{_NTH}){_YEAR}", _on_date),
    (r"(?P<a>\d\d?)(?:/|\.(?=\d+\.20\d\d))(?P<b>\d\d?)[/.](?P<year>(?:20)?\d\d)", _on_numbers),
    (rf"(?:{_WEEKDAY},? |{_LED})(?P<a>\d\d?)/(?P<b>\d\d?)(?:{_ENDS}|(?= \d))", _on_numbers),
    (rf"(?P<a>\d\d?)/(?P<b>\d\d?)(?={_A_TIME})", _on_numbers),
    (r"(?<=\S )(?P<bare>)(?P<a>\d\d?)/(?P<b>\d\d?)(?=[.!]*$)", _on_bare_numbers),
    (
        rf"(?:{_WEEKDAY},? (?:the )?|{_LED}the )(?P<nth>{ORDINAL})"
        rf"(?: of (?:the|(?P<which>next|this)) month|{_ENDS})",
        _on_nth,
    ),
    (rf"(?:the )?(?P<nth>\d\d?)(?:st|nd|rd|th)(?={_A_TIME})", _on_nth),
    # "Do this 1st" and "ask Kim 2nd" give an order, and no day.
    (r"(?<=\S )(?P<bare>)(?P<nth>[4-9]|\d\d)(?:st|nd|rd|th)(?=[.!]*$)", _on_nth),
    (r"(?<=^on )the (?P<nth>\d\d?)(?:st|nd|rd|th)(?! floor)", _on_nth),
    (rf"(?P<later>(?:a|one|two|2) weeks?) (?:on|from) (?P<weekday>{_WEEKDAY})", _on_weekday),
    (rf"(?P<week>next|this) week,? (?:on )?(?P<weekday>{_WEEKDAY})", _on_weekday),
    (
        # Amid other words, "sat" and "sun" are no days.
        rf"(?:{_WHICH}|(?!(?:sat|sun|wed|mon)\b(?! (?:(?:at|by|before|after|around) )?\d"
        rf"| (?:{'|'.join(_PARTS_OF_DAY)})))"
        r"|(?<=on )|(?<=by )|(?<=due ))"
        rf"(?P<weekday>{_WEEKDAY})(?: (?:of )?(?P<week>next|this) week)?",
        _on_weekday,
    ),
    (rf"(?P<bare>)(?:(?<=\S )(?=\w+[.!]*$)|^(?=\w+ ?[:,–—-]))(?P<weekday>{_WEEKDAY})", _on_weekday),
    (r"(?:the )?day after tomorrow", _ahead(2)),
    (
        rf"{_LED}(?<!for )(?:(?P<easter>easter)|(?:christ|x)mas(?P<eve> eve)?(?: day)?){_ENDS}",
        _on_holiday,
    ),
    (rf"{_SPAN} (?:from now|from today|(?<=week )today)", _after_span),
    (r"tomm?orr?ow|tmrw?|tmw", _ahead(1)),
    (rf"today|tonight|this (?:morning|afternoon|evening)|{_CLOSE_OF_DAY}", _ahead(0)),
    (r"(?:the )?(?P<unit>weekend|week|month) (?P<after_next>after next)", _in_stretch),
    (r"(?:later (?:in the|this) |(?=eo))(?P<unit>week|month|eow|eom)", _in_stretch),
    (
        # "For May" and "by April" may be people, but "in May" is not.
        rf"{_PART}(?:{_WHICH}|(?(part)|{_LED}(?<!for )(?<!on )))"
        rf"(?P<month>{MONTH}){_YEAR}",
        _in_month,
    ),
    (
        rf"{_PART}(?:{_WHICH}|(?(part)|(?:at |{_LED})the (?=weekend|wknd)))"
        r"(?P<unit>weekend|wknd|week|wk|month|quarter|year)",
        _in_stretch,
    ),
    (
        rf"{_PART}(?:{_WHICH}|(?(part)|{_LED}(?<!for )(?<!on )(?:the )?))"
        rf"(?P<season>spring|summer|autumn|fall|winter|q[1-4]){_ENDS}",
        _in_season,
    ),
    (rf"(?<=in )(?:about |the next )?{_SPAN}(?:'?s? time)?", _after_span),
)
_PATTERNS = [
    (
        re.compile(
            rf"(?<![\w/.#-]){_LEAD}(?:{_CLOSE_OF_DAY},? (?:on )?)?(?:{pattern})"
            rf"(?:,? (?:by |at )?{_CLOSE_OF_DAY})?(?![\w/]|(?(lead)(?!)|'s)|[-.]\w)"
        ),
        read,
    )
    for pattern, read in _READERS
]
