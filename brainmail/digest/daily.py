"""Choosing what a day's digest holds: the to-dos that are due, the new saves, and old ones."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta, tzinfo
from functools import cached_property
from typing import TYPE_CHECKING

from brainmail import clock
from brainmail.clock import Span
from brainmail.config import Config
from brainmail.digest.briefing import in_context, overview, where_to_start
from brainmail.digest.reminders import due_todos, subject_of_todos, todo_line
from brainmail.digest.resurfacing import Resurfacer
from brainmail.digest.themes import THEMES, best_first, find_themes, subject_for
from brainmail.library.backlog import back_from_snooze
from brainmail.library.item import Item
from brainmail.library.library import Library
from brainmail.library.saves import DatedSave, due_saves, saves_in, saves_of_newest_notes
from brainmail.library.sent_mail import SentMail
from brainmail.library.todos import open_todos
from brainmail.outgoing.content import MOST_IN_FULL, Line, MailContent, MailSection, numbered
from brainmail.text.wording import long_day

if TYPE_CHECKING:
    from brainmail.recall.recall import Recall

FIRST_DIGEST_NOTES = 10
_FEWEST_TO_GROUP = 3
_STAYS_DUE = "These will be in a later digest."
# On a day with no saves, old items that were all seen this lately are not worth a mail.
_REST = timedelta(days=30)
_DAY = timedelta(days=1)
_NOON = 12


def newest_saves(library: Library) -> list[DatedSave]:
    """Return the saves that the first digest holds, oldest first."""
    return saves_of_newest_notes(library, FIRST_DIGEST_NOTES)


class DailyEditor:
    """Composes one daily digest, from the library's public view."""

    def __init__(self, config: Config, library: Library) -> None:
        self._config = config
        self._library = library.public
        self._sent = SentMail(library.timeline)
        self._today = clock.today(config.zone)
        self._older_by_id: dict[str, list[Item]] = {}

    @cached_property
    def _recall(self) -> "Recall":
        from brainmail.recall.recall import Recall  # slow to load, and only articles need it

        return Recall(self._config, self._library.whole)

    def next(self, *, scheduled: bool = False) -> MailContent:
        """Return the digest that would go now. A `scheduled` one is empty unless it has news."""
        saves = [save.id for save in due_saves(self._library)]
        lines = self._lines(saves)
        todos = due_todos(self._library, self._today, self._config.zone)
        resurfacer = Resurfacer(self._library, self._today, self._config.zone)
        taken = {item.id for item in todos} | {line.item.id for line in lines}
        woken = [i for i in back_from_snooze(self._library, self._today) if i.id not in taken]
        wanted = self._config.digest.resurface if lines or self._config.digest.quiet_days else 0
        ties = [(line.item, old) for line in lines[:MOST_IN_FULL] for old in self._older(line.item)]
        taken |= {item.id for item in woken}
        tomorrow = self._tomorrow(taken)
        taken |= {line.item.id for line in tomorrow.lines}
        remarks = resurfacer.recalled(taken) if wanted else []
        old = resurfacer.choose(wanted, taken | {line.item.id for line in remarks}, ties)
        if scheduled and not (todos or woken or remarks or self._has_news(lines, old, resurfacer)):
            lines, old = [], []
        snoozed = [Line(item, item.note) for item in woken]
        returning = [
            tomorrow,
            MailSection("Back from snooze", "full", snoozed, resurfaced=True),
            MailSection("From your notes", "remarks", remarks, resurfaced=True),
            MailSection("From your backlog", "full", old, resurfaced=True),
        ]
        content = self._content(self._today, lines, returning, todos)
        return replace(content, settles=_settled(lines, saves))

    def _tomorrow(self, taken: set[str]) -> MailSection:
        """Give notice of what an evening digest would else bring when its day is over."""
        is_late = self._config.digest.time.hour >= _NOON
        todos = open_todos(self._library, self._config.zone, self._today + _DAY) if is_late else []
        lines = [todo_line(self._library, item) for item in todos if item.id not in taken]
        return MailSection("Tomorrow", "todos", lines, resurfaced=True)

    def _has_news(self, lines: list[Line], old: list[Line], resurfacer: Resurfacer) -> bool:
        shown = resurfacer.last_shown
        if any(line.item.state != "pending" or line.item.id not in shown for line in lines):
            return True
        rested = clock.to_ns(clock.day_end(self._today - _REST, self._config.zone))
        quiet = self._config.digest.quiet_days and not self._sent.of_day(self._today)
        return quiet and any(shown.get(line.item.id, 0) < rested for line in old)

    def of_day(self, day: date) -> MailContent:
        """Return that local day's to-dos and saves, backlog or not. It settles nothing."""
        span = Span.of_days(day, day, self._config.zone)
        saves = [save.id for save in saves_in(self._library, span)]
        todos = due_todos(self._library, day, self._config.zone)
        return self._content(day, self._lines(saves), [], todos)

    def first(self) -> MailContent:
        saves = [save.id for save in newest_saves(self._library)]
        lines = self._lines(saves)
        content = self._content(self._today, lines, [], [])
        return replace(
            content,
            subject=f"Your first digest: {content.subject}",
            opening=["These are your newest notes.", *content.opening],
            settles=_settled(lines, saves),
        )

    def _lines(self, save_ids: Sequence[str]) -> list[Line]:
        wanted = set(save_ids)
        lines = []
        for item in self._library.get_many(save_ids):
            notes = dict.fromkeys(s.note for s in item.saves if s.id in wanted and s.note)
            again = item.saves[0].id not in wanted
            lines.append(Line(item, "\n".join(notes), "Saved again" if again else ""))
        return lines

    def _older(self, item: Item) -> list[Item]:
        """Return the older items that have a strong tie to this one, the closest first."""
        if item.summary and item.id not in self._older_by_id:
            before = item.saves[-1].saved_at - timedelta(days=1)
            tied = self._recall.strongly_tied(item)
            self._older_by_id[item.id] = [i for i in tied if i.saved_at < before and not i.private]
        return self._older_by_id.get(item.id, [])

    def _content(
        self, day: date, lines: list[Line], returning: list[MailSection], todos: list[Item]
    ) -> MailContent:
        new, due = {line.item.id for line in lines}, {item.id for item in todos}
        leading = [todo_line(self._library, item, is_new=item.id in new) for item in todos]
        lines = [line for line in lines if line.item.id not in due]
        ready = [line for line in lines if line.item.state == "ready"]
        articles = [line for line in ready if not line.item.is_plain_note]
        notes = [line for line in ready if line.item.is_plain_note]
        items = [line.item for line in lines]
        old = [line.item for each in returning if each.style != "todos" for line in each.lines]
        sections = [
            MailSection("To do", "todos", leading, resurfaced=True),
            *self._article_sections(articles, {item.id for item in items}),
            MailSection("Notes", "notes", sorted(notes, key=lambda line: line.item.private)),
            MailSection("Could not be read", "problems", _in_state(lines, "failed")),
            MailSection("Not read yet", "problems", _in_state(lines, "pending"), _STAYS_DUE),
            *returning,
        ]
        if not (todos or items or old):
            return MailContent("day", day, long_day(day), "")
        subject, named = _subject(day, todos, items, old, self._config.zone)
        content = MailContent(
            "day", day, long_day(day), subject, sections=numbered(sections), reworded=named
        )
        return replace(content, opening=self._opening(content))

    def _opening(self, content: MailContent) -> list[str]:
        if not (items := content.new_items()):
            return [] if content.leading else ["Nothing new was saved. This is from before."]
        articles = [item for item in items if item.summary]
        context = in_context(self._library, articles, content.day, self._config.zone)
        shown = (s for s in content.sections if s.style == "full" and not s.resurfaced)
        start = where_to_start([line for s in shown for line in s.lines if line.item.summary])
        saved = overview(items, self._library.topics())
        return [*filter(None, [f"{saved} {context}".strip(), start])]

    def _article_sections(self, lines: list[Line], listed_ids: set[str]) -> list[MailSection]:
        best = {item.id for item in best_first(line.item for line in lines)[:MOST_IN_FULL]}
        full = {
            line.item.id: self._with_related(line, listed_ids)
            for line in lines
            if line.item.id in best
        }
        items = [line.item for line in full.values()]
        themes = find_themes(items, THEMES) if len(full) >= _FEWEST_TO_GROUP else []
        sections = [MailSection(t.topic, "full", [full.pop(i.id) for i in t.items]) for t in themes]
        rest = [line for line in lines if line.item.id not in best]
        return [
            *sections,
            MailSection("Other reading" if themes else "", "full", list(full.values())),
            MailSection("Also saved", "titles", rest),
        ]

    def _with_related(self, line: Line, listed_ids: set[str]) -> Line:
        others = (other for other in self._older(line.item) if other.id not in listed_ids)
        return replace(line, related=next(others, None))


def _subject(
    day: date, todos: list[Item], new: list[Item], old: list[Item], zone: tzinfo
) -> tuple[str, Item | None]:
    """Return it with any to-do that it names. One that is left over must not head every digest."""
    is_due = any(each.day == day for item in todos for each in item.reminders)
    if is_due or (todos and not new):
        return subject_of_todos("To do" if is_due else "Still to do", todos, zone), todos[0]
    if new:
        return subject_for(new), None
    snoozed = [item for item in old if item.snoozed_until]
    label = "Back from snooze" if snoozed else "From your backlog"
    return f"{label}: {subject_for(snoozed or old)}", None


def _in_state(lines: list[Line], state: str) -> list[Line]:
    return [line for line in lines if line.item.state == state]


def _settled(lines: list[Line], save_ids: Sequence[str]) -> list[str]:
    over = {s.id for line in lines if line.item.state != "pending" for s in line.item.saves}
    return [id for id in save_ids if id in over]
