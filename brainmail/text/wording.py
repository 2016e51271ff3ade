"""Phrases that code writes about items: lists, dates and reading times."""

from collections.abc import Sequence
from datetime import date, time

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)


def listed(words: Sequence[str]) -> str:
    """Return "a", "a and b" or "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def clipped(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    cut = text[: length - 1]
    return (cut.rpartition(" ")[0] if " " in cut[length // 2 :] else cut).rstrip(" ,;:") + "…"


def minutes_or_hours(minutes: int) -> str:
    return count_of(minutes, "minute") if minutes < 120 else f"{round(minutes / 60):,} hours"


def long_day(day: date) -> str:
    return f"{day:%A} {short_day(day)}"


def at_time(at: time | None) -> str:
    """Return " at 09:30" to follow a day, or "" if there is no time."""
    return f" at {at:%H:%M}" if at else ""


def short_day(day: date) -> str:
    return f"{day.day} {month_of(day)}"


def day_and_month(day: date) -> str:
    return f"{day.day} {day:%B}"


def month_of(day: date) -> str:
    return f"{day:%B %Y}"


def tiny_day(day: date, *, year: bool = True) -> str:
    """Return "3 Mar 2024" or "3 Mar"."""
    return f"{day.day} {tiny_month(day)}" if year else f"{day.day} {day:%b}"


def tiny_month(day: date) -> str:
    return f"{day:%b %Y}"


def near_day(day: date, today: date) -> str:
    """Return "today" or "yesterday", or "" for any other day."""
    return {0: "today", 1: "yesterday"}.get((today - day).days, "")


def period_title(period: str, last_day: date) -> str:
    titles = {
        "week": f"The week to {short_day(last_day)}",
        "month": month_of(last_day),
        "map": "A map of your backlog",
    }
    return titles.get(period, long_day(last_day))


def in_month(day: date, today: date) -> str:
    """Return "on 3 March", "in March" or "in March 2024", as near as suits the distance."""
    if day.year != today.year:
        return f"in {month_of(day)}"
    return f"on {day_and_month(day)}" if day.month == today.month else f"in {day:%B}"


def count_of(number: int, noun: str, plural: str = "") -> str:
    """Return "1 link" or "1,200 links"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def clock_time(seconds: float) -> str:
    """Return "0:07", "12:30" or "1:02:03"."""
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
