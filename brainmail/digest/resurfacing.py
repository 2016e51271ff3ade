"""Choosing what to offer for reading, each with its reason: in a digest, and when asked."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta, tzinfo
from functools import cached_property
from typing import NamedTuple

from brainmail import clock
from brainmail.digest.taste import Taste
from brainmail.hashing import stable_id
from brainmail.library.backlog import back_from_snooze, latest_by_item
from brainmail.library.item import Item
from brainmail.library.library import Library
from brainmail.library.reactions import Offer, annotated_ids, old_articles, unread_articles
from brainmail.library.saves import topics_returned_to
from brainmail.library.sent_mail import SentMail
from brainmail.library.todos import open_todos
from brainmail.outgoing.content import Line
from brainmail.text.wording import clipped, count_of, day_and_month, in_month, near_day

# A save that a digest listed when it was new joins the backlog after this long.
_OLD = timedelta(days=90)
_RECENT = timedelta(days=60)
_FRESH = timedelta(days=7)
_RETURNS = 3  # days with a save on a topic, for it to be one that the user keeps returning to
_FIRST_RECALL = timedelta(days=7)

# These are added to a taste's score, which is in log odds.
_CHANCE = 0.4  # at most, drawn anew each day
_SAME_TOPIC = -2.0  # for each earlier pick that has its leading topic
_SAME_SITE = -0.3
_SAME_REASON = -0.9
_PROMISED = 100.0
_WILD_EVERY = 3  # picks; such a one gains nothing by being liked, so that tastes can be found
_SHORTLIST = 400
_MOST_WEIGHED = 1000  # for what to read now, which the front page waits for


class Cause(NamedTuple):
    """A ground for offering an article today."""

    kind: str
    weight: float
    reason: str


_NO_CAUSE = Cause("", 0, "")


class Resurfacer:
    def __init__(self, library: Library, today: date, zone: tzinfo) -> None:
        self._library = library
        self._today = today
        self._zone = zone
        self.last_shown = latest_by_item(library, SentMail(library.timeline).last_shown())

    @cached_property
    def _taste(self) -> Taste:
        return Taste(self._library, self.last_shown)

    def choose(self, number: int, taken: set[str], ties: Sequence[tuple[Item, Item]]) -> list[Line]:
        """Return old items for a digest: the best never shown, then the longest unseen.

        `ties` pairs new items with close older ones.
        """
        old = old_articles(self._library, clock.now() - _OLD, self._today) if number else []
        pool = [article for article in old if article.id not in taken]
        unseen = [article for article in pool if article.id not in self.last_shown]
        related = {
            old.id: Cause("related", 1.6, f"Related to today’s “{clipped(new.title, 60)}”")
            for new, old in reversed(ties)
        }
        reasons = self._pick(number, unseen, self._causes(unseen) | related)
        seen = sorted((self.last_shown[a.id], a.id) for a in pool if a.id in self.last_shown)
        reasons |= {id: "" for _, id in seen[: number - len(reasons)]}
        return [
            Line(item, item.note, reasons[item.id] or self._when_seen(item))
            for item in self._library.get_many(reasons)
        ]

    def to_read_now(self, number: int, minutes: int | None) -> list[Line]:
        """Return the best of all that is unread, new or old, none longer than `minutes`."""
        since = clock.now() - _FRESH
        pool = unread_articles(self._library, self._today, minutes, since, _MOST_WEIGHED)
        fresh = clock.to_ns(since)
        new = {a.id: Cause("new", 1.0, self._when_saved(a)) for a in pool if a.saved_ns > fresh}
        reasons = self._pick(number, pool, new | self._causes(pool) | dict(self._promised()))
        plain = {a.id: self._when_saved(a) for a in pool if a.id in reasons}
        return [
            Line(item, item.note, reasons[item.id] or plain[item.id])
            for item in self._library.get_many(reasons)
        ]

    def recalled(self, taken: set[str]) -> list[Line]:
        """Return the item whose remarks are longest due. Each wait is as long as all before it."""
        now, due = clock.now(), []
        for item in self._library.get_many(annotated_ids(self._library, self._today)):
            made = item.remarks[-1].at
            shown = max(made, clock.from_ns(self.last_shown.get(item.id, 0)))
            # For a highlight that was imported years after it was made, the wait is not years.
            wait = min(max(_FIRST_RECALL, shown - made), 2 * _OLD)
            is_over = item.done and item.is_plain_note
            if item.id not in taken and not is_over and (shown + wait).date() <= now.date():
                due.append((shown != made, shown + wait, item.id, item))
        if not due:
            return []
        item = min(due)[-1]
        last = item.remarks[-1]
        did = "highlighted this" if last.quote else "made a note on this"
        made_on = in_month(last.at.astimezone(self._zone).date(), self._today)
        return [Line(item, item.note, f"You {did} {made_on}")]

    def _pick(
        self, number: int, pool: Sequence[Offer], causes: Mapping[str, Cause]
    ) -> dict[str, str]:
        """Take the best one after another, each marked down for its likeness to those before."""
        liking = {article.id: self._taste.score(article) for article in pool}
        chance = {id: self._chance(id) + causes.get(id, _NO_CAUSE).weight for id in liking}
        plain = {id: chance[id] + liking[id] for id in liking}
        wild = {id: chance[id] + min(0, liking[id]) for id in liking}
        best = (heapq.nlargest(_SHORTLIST, scores, scores.__getitem__) for scores in (plain, wild))
        shortlist = {id for ids in best for id in ids}
        left = {article.id: article for article in pool if article.id in shortlist}
        used: Counter[tuple[str, str]] = Counter()
        picks: dict[str, str] = {}
        while left and len(picks) < number:
            scores = wild if (len(picks) + 1) % _WILD_EVERY == 0 else plain
            varied = {
                id: scores[id] + _likeness(article, causes.get(id, _NO_CAUSE), used)
                for id, article in left.items()
            }
            article = left.pop(max(varied, key=varied.__getitem__))
            cause = causes.get(article.id, _NO_CAUSE)
            used.update([("site", article.site), ("cause", cause.kind)])
            used.update(("topic", name) for name in article.topics[:2])
            picks[article.id] = cause.reason or self._taste.reason(article)
        return picks

    def _chance(self, id: str) -> float:
        return _CHANCE * int(stable_id(self._today.isoformat(), id)[:8], 16) / 16**8

    def _causes(self, pool: Sequence[Offer]) -> dict[str, Cause]:
        returned = topics_returned_to(self._library, clock.now() - _RECENT, _RETURNS)
        found = (self._cause(article, returned) for article in pool)
        return {article.id: cause for article, cause in zip(pool, found, strict=True) if cause}

    def _cause(self, article: Offer, returned_to: set[str]) -> Cause | None:
        if article.starred:
            return Cause("starred", 1.5, "You starred this")
        if article.saves > 1:
            times = "twice" if article.saves == 2 else f"{article.saves} times"
            return Cause("again", 1.2, f"You saved this {times}")
        day = clock.from_ns(article.saved_ns).astimezone(self._zone).date()
        years = self._today.year - day.year
        if years > 0 and (day.month, day.day) == (self._today.month, self._today.day):
            ago = "a year" if years == 1 else count_of(years, "year")
            return Cause("anniversary", 0.5, f"Saved {ago} ago today")
        if topic := next((name for name in article.topics[:1] if name in returned_to), None):
            return Cause("returned to", 0.5, f"You keep returning to {topic}")
        return None

    def _promised(self) -> Iterator[tuple[str, Cause]]:
        """Yield what the user themselves put down for today, or for a day that has passed."""
        for item in back_from_snooze(self._library, self._today):
            yield item.id, Cause("promised", _PROMISED, "Back from snooze")
        for item in open_todos(self._library, self._zone, self._today):
            day = item.reminders[0].day
            when = "today" if day == self._today else day_and_month(day)
            yield item.id, Cause("promised", _PROMISED, f"You planned this for {when}")

    def _when_saved(self, article: Offer) -> str:
        day = clock.from_ns(article.saved_ns).astimezone(self._zone).date()
        when = near_day(day, self._today)
        return f"Saved {when or in_month(day, self._today)}, and still open"

    def _when_seen(self, item: Item) -> str:
        if item.id not in self.last_shown:
            return "Never seen in a digest"
        shown = clock.from_ns(self.last_shown[item.id]).astimezone(self._zone).date()
        return f"Last seen {in_month(shown, self._today)}"


def _likeness(article: Offer, cause: Cause, used: Counter[tuple[str, str]]) -> float:
    topic = max((used["topic", name] for name in article.topics[:2]), default=0)
    site = used["site", article.site] if article.site else 0
    reason = used["cause", cause.kind] * min(1, cause.weight)
    return _SAME_TOPIC * topic + _SAME_SITE * site + _SAME_REASON * reason
