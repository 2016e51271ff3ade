"""The weekly and monthly reviews, the map of the backlog, and a period as entries."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta, tzinfo

from brainmail import clock
from brainmail.clock import Span
from brainmail.digest.briefing import movements, overview
from brainmail.digest.schedule import DayRange, days_of
from brainmail.digest.themes import (
    THEMES,
    Theme,
    best_first,
    find_themes,
    subject_for,
    topic_counts,
)
from brainmail.hashing import stable_id
from brainmail.library.backlog import backlog_counts, backlog_items, open_note_ids
from brainmail.library.item import Item, origins
from brainmail.library.library import Library, Selection
from brainmail.library.reactions import deleted_since, finished_in, left_at
from brainmail.library.saves import new_saves
from brainmail.library.sent_mail import AUTHOR, SentMail
from brainmail.outgoing.content import (
    Line,
    MailContent,
    MailKind,
    MailSection,
    SectionStyle,
    numbered,
    reading_time,
)
from brainmail.text.wording import clipped, count_of, listed, period_title
from brainmail.timeline import kinds
from brainmail.timeline.store import Timeline

MAP_FROM = 100  # items in the backlog
_HIGHLIGHTS = 3
_ALL_IN_FULL = 10  # articles
_COMPARED_WITH = {"week": 4, "month": 3}  # earlier periods
_MAP_THEMES = 12
_TITLES_A_THEME = 4
_OPEN_NOTES = 10
# Failures that mean the page is gone, as against one that is there and will not be read.
_DEAD = ("not found", "unknown host", "unreachable", "parked domain", "redirected to home page")
_MOST_GROUPS = 20


def saved_in(library: Library, days: DayRange, zone: tzinfo) -> list[Item]:
    return library.public.items(Selection(saved=Span.of_days(days.first, days.last, zone)))


def has_news(library: Library, days: DayRange, zone: tzinfo) -> bool:
    """Return whether anything but backlog was saved in these days, or anything was read."""
    span = Span.of_days(days.first, days.last, zone)
    return bool(
        new_saves(library, span) or _read(library.public.get_many(finished_in(library, span)))
    )


def _read(finished: Sequence[Item]) -> list[Item]:
    return [item for item in finished if item.words and not item.is_plain_note]


def review(library: Library, period: MailKind, day: date, zone: tzinfo) -> MailContent:
    """Return the review of the week or month that holds the day; empty if nothing happened."""
    library = library.public
    days = days_of(period, day)
    title = period_title(period, days.last)
    items = saved_in(library, days, zone)
    span = Span(_start(library, period, days, zone), clock.day_end(days.last, zone))
    finished = library.get_many(finished_in(library, span))
    read = _read(finished)
    if not items and not read:
        return MailContent(period, days.last, title, title)
    articles = best_first(item for item in items if item.summary and not item.done)
    themes = find_themes(articles, THEMES)
    highlights = _highlights(articles, themes)
    style: SectionStyle = "full" if len(articles) <= _ALL_IN_FULL else "titles"
    themed = {item.id for theme in themes for item in theme.items}
    loose = [item for item in articles if item.id not in themed and item not in highlights]
    unread = [item for item in items if item.state != "ready" and not item.done]
    others = [
        *(_theme_section(theme, skip=highlights) for theme in themes),
        _titles("Other reading", loose, 2 * _TITLES_A_THEME, count_of(len(loose), "save")),
    ]
    finished_in_order = sorted(best_first(finished), key=lambda item: item not in read)
    sections = [
        MailSection("Highlights", "full", [Line(item, item.note) for item in highlights]),
        *(replace(section, style=style) for section in others),
        _titles("Not read", unread, _TITLES_A_THEME, count_of(len(unread), "save")),
        replace(_titles("Finished", finished_in_order, _OPEN_NOTES, ""), resurfaced=True),
        _open_notes(library, days, zone),
    ]
    opening = [
        overview(items, library.topics()) if items else "You saved nothing.",
        *(_movements(library, period, days, items, zone) if items else ()),
        _progress(library, period, days, finished, zone),
    ]
    subject = f"Your {period} in review: {subject_for(items or read)}"
    return MailContent(period, days.last, title, subject, opening, numbered(sections))


def _start(library: Library, period: MailKind, days: DayRange, zone: tzinfo) -> datetime:
    """Begin at the last review, if that went the evening before: its replies are in no other."""
    midnight = clock.day_start(days.first, zone)
    eve = clock.day_start(days.first - timedelta(days=1), zone)
    since = SentMail(library.timeline).later_than(clock.to_ns(eve))
    sent = (clock.from_ns(each.at_ns) for each in since if each.period == period)
    return max((moment for moment in sent if moment < midnight), default=midnight)


def _progress(
    library: Library, period: MailKind, days: DayRange, finished: Sequence[Item], zone: tzinfo
) -> str:
    """Say what was finished, and what is left beside what there was."""
    read = _read(finished)
    counts = {"article": len(read), "other item": len(finished) - len(read)}
    did = listed([count_of(count, noun) for noun, count in counts.items() if count])
    said = f"You finished {did if read else count_of(len(finished), 'item')}."
    said = said if finished else "You finished nothing."
    start = _start(library, period, days, zone)
    before = len(left_at(library, start)) + deleted_since(library, start)
    if not (left := left_at(library, clock.day_end(days.last, zone))):
        return f"{said} Nothing is left to read."
    change = f"{abs(len(left) - before):,} {'more' if len(left) > before else 'fewer'} than"
    change = "as many as" if len(left) == before else change
    size = f"{count_of(len(left), 'article')}, about {reading_time(left)}"
    return f"{said} Left to read: {size}. That is {change} when the {period} began."


def _highlights(articles: Sequence[Item], themes: Sequence[Theme]) -> list[Item]:
    """Return what the user marked out, then the best of each theme, then the best of the rest."""
    notes = Counter(item.note for item in articles)
    marked = [
        item
        for item in articles
        if item.starred or item.remarks or item.saves[1:] or (item.note and notes[item.note] == 1)
    ]
    ranked = (*marked, *(theme.items[0] for theme in themes), *articles)
    return [*{item.id: item for item in ranked}.values()][:_HIGHLIGHTS]


def _movements(
    library: Library, period: MailKind, days: DayRange, items: Sequence[Item], zone: tzinfo
) -> list[str]:
    periods = _COMPARED_WITH[period]
    first = days.first
    for _ in range(periods):
        first = days_of(period, first - timedelta(days=1)).first
    before = saved_in(library, DayRange(first, days.first - timedelta(days=1)), zone)
    if not before:
        return []  # with nothing to compare, every topic would be new or rising
    ever = Span(end=clock.day_start(days.first, zone))
    known = {t for t in topic_counts(items) if library.count(Selection(topic=t, saved=ever))}
    return movements(items, before, known, period, periods)


def _open_notes(library: Library, days: DayRange, zone: tzinfo) -> MailSection:
    ids = open_note_ids(library, clock.day_end(days.last, zone))
    lines = [Line(item, item.note) for item in library.get_many(ids[:_OPEN_NOTES])]
    remark = f"The newest {len(lines)} of {len(ids):,}." if len(ids) > len(lines) else ""
    return MailSection("Notes still open", "notes", lines, remark)


def _theme_section(theme: Theme, skip: Sequence[Item] = (), years: str = "") -> MailSection:
    rest = [item for item in best_first(theme.items) if item not in skip]
    above = len(theme.items) - len(rest)
    parts = [count_of(len(theme.items), "save"), f"{above} of them above" if above else "", years]
    remark = ", ".join(filter(None, parts))
    return _titles(theme.topic, rest, _TITLES_A_THEME, remark)


def _titles(heading: str, items: Sequence[Item], most: int, remark: str) -> MailSection:
    left_out = f"{len(items) - most:,} not shown" if len(items) > most else ""
    remark = ", ".join(filter(None, (remark, left_out)))
    return MailSection(heading, "titles", [Line(item) for item in items[:most]], remark)


def backlog_is_read(library: Library) -> bool:
    """Return whether there is a backlog worth a map, and each of its items has been tried."""
    size, untried = backlog_counts(library)
    return size >= MAP_FROM and not untried


def backlog_map(library: Library, today: date) -> MailContent:
    """Return the mail that shows the backlog by theme."""
    items = backlog_items(library.public)
    articles = [item for item in items if item.summary]
    themes = find_themes(articles, _MAP_THEMES)
    sections = [_theme_section(theme, years=_years(theme.items)) for theme in themes]
    sections = sections or [_titles("Your saves", best_first(items), _OPEN_NOTES, "")]
    opening = [
        f"Your backlog holds {count_of(len(items), 'item')}, {_years(items)}. "
        f"{len(articles):,} have been fetched and summarised: about {reading_time(articles)} of "
        "reading. Digests will bring them back a few at a time.",
        _losses(items),
    ]
    title = period_title("map", today)
    subject = f"{title}: {count_of(len(items), 'item')}"
    return MailContent("map", today, title, subject, opening, numbered(sections))


def _years(items: Sequence[Item]) -> str:
    years = sorted({item.saved_at.year for item in items})
    return f"{years[0]} to {years[-1]}" if len(years) > 1 else "".join(f"from {y}" for y in years)


def _losses(items: Sequence[Item]) -> str:
    reasons = Counter(item.reason for item in items if item.reason)
    dead = sum(reasons.pop(reason, 0) for reason in _DEAD)
    text = f"{dead:,} links are dead." if dead > 1 else f"{dead or 'No'} link is dead."
    if reasons:
        why = ", ".join(f"{reason} {number:,}" for reason, number in reasons.most_common(4))
        text += f" Another {reasons.total():,} could not be read ({why})."
    return text


def record_period(timeline: Timeline, content: MailContent, items: Sequence[Item]) -> None:
    """Append the period's summary and its groups. Both hang from every item, for erasure."""
    if not items or content.period not in ("day", "week", "month"):
        return
    is_day = content.period == "day"
    days = DayRange(content.day, content.day) if is_day else days_of(content.period, content.day)
    span = {"period": content.period, "start": str(days.first), "end": str(days.last)}
    ids = [item.id for item in items]
    titles = [f"“{clipped(item.title, 80)}”" for item in best_first(items)[:3] if item.summary]
    # A day's opening may name an earlier item, which these entries do not hang from.
    opening = [overview(items)] if is_day else content.opening
    summary = " ".join([*opening, *([f"Among them: {listed(titles)}."] if titles else [])])
    groups = [
        {"topic": theme.topic, "items": [item.id for item in theme.items]}
        for theme in find_themes(items, _MOST_GROUPS)
    ]
    entries: dict[str, dict[str, object]] = {
        kinds.REVIEW: {**span, "summary": summary, "items": ids},
        kinds.CONCEPTS: {**span, "groups": groups},
    }
    parents = [*origins(items), *([] if is_day else _daily_reviews(timeline, days))]
    for kind, fields in entries.items():
        id = stable_id(kind, *span.values(), *sorted(ids))
        timeline.append(kind, fields, parents, author=AUTHOR, id=id)


def _daily_reviews(timeline: Timeline, days: DayRange) -> list[str]:
    return [
        entry.id
        for entry in timeline.entries(kinds.REVIEW)
        if entry.text("period") == "day" and str(days.first) <= entry.text("end") <= str(days.last)
    ]
