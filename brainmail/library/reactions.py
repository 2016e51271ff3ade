"""The articles that can be offered for reading, and what the user did with others."""

import json
import sys
from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple

from brainmail.analysis.vocabulary import topic_key
from brainmail.clock import Span, to_ns
from brainmail.hashing import stable_id
from brainmail.library.backlog import NOT_SAVED_SINCE, cutoff, latest_by_item
from brainmail.library.library import Library
from brainmail.timeline import kinds
from brainmail.timeline.entry import time_of

_BULK = 10  # items finished at one stroke, past which they were cleared away and not read

_IS_ARTICLE = "state = 'ready' AND words > 0 AND NOT plain_note"
_LISTED = "IN (SELECT value FROM json_each(?))"
_NOT_MUTED = f"id NOT IN (SELECT item_id FROM item_topics WHERE key {_LISTED})"
_AWAKE = "ifnull(snoozed_until, '') <= ?"
_ARTICLES = """
SELECT id, saved_ns, saves, site, minutes, starred,
(SELECT json_group_array(name) FROM item_topics WHERE item_id = items.id) FROM items
"""


class Offer(NamedTuple):
    """As much of an item as choosing among thousands needs."""

    id: str
    saved_ns: int  # of its first save
    saves: int
    site: str
    minutes: int
    starred: bool
    topics: list[str]


def old_articles(library: Library, before: datetime, today: date) -> list[Offer]:
    """Return those of the backlog, or saved only `before`, that are not put away or put off."""
    newest = to_ns(max(cutoff(library.timeline), before))
    where = f"""
        NOT done AND NOT private AND snoozed_until IS NULL AND ifnull(remind_on, '') < ?
        AND {NOT_SAVED_SINCE} AND {_NOT_MUTED}
    """
    return _articles(library, where, str(today), newest, _muted(library))


def unread_articles(
    library: Library, today: date, minutes: int | None, new_since: datetime, most: int
) -> list[Offer]:
    """Return those that are open and take at most `minutes`, but for any muted or put off.

    Of more than `most`, the promised, starred, repeated and new stay, and the day draws the rest.
    """
    where = f"NOT done AND {_AWAKE} AND ifnull(remind_on, '') <= ? AND {_NOT_MUTED}"
    where += " AND minutes <= ifnull(?, minutes)" + " AND NOT private" * library.is_public
    order = """
        coalesce(remind_on, snoozed_until) IS NULL, NOT (starred OR saves > 1), saved_ns <= ?,
        id < ?, id
    """
    taken = f"id IN (SELECT id FROM items WHERE {_IS_ARTICLE} AND {where} ORDER BY {order} LIMIT ?)"
    day, longest = str(today), minutes and min(minutes, sys.maxsize)
    values = (day, day, _muted(library), longest, to_ns(new_since), stable_id(day), most)
    return _articles(library, taken, *values)


def articles_among(library: Library, ids: Iterable[str]) -> list[Offer]:
    """Return those that are articles. A private one's topics must not show in any reason."""
    return _articles(library, f"NOT private AND id {_LISTED}", json.dumps(list(ids)))


def annotated_ids(library: Library, today: date) -> list[str]:
    """Return the items whose remarks and highlights may come back."""
    where = f"annotated AND NOT private AND {_AWAKE} AND {_NOT_MUTED}"
    return library.tables.column(f"SELECT id FROM items WHERE {where}", str(today), _muted(library))


def reactions(library: Library) -> dict[str, dict[str, int]]:
    """Return, by kind of mark, the items that bear one, and when each was last given it."""
    groups = (group.texts("entries") for group in library.timeline.entries(kinds.GROUP))
    in_bulk = {id for ids in groups if len(ids) > _BULK for id in ids}
    bearers = {kinds.STAR: "starred", kinds.ANNOTATION: "annotated", kinds.DONE: "done"}
    found = {kind: _marked(library, kind, where, in_bulk) for kind, where in bearers.items()}
    return found | {kinds.SNOOZE: _marked(library, kinds.SNOOZE, "1", in_bulk)}


def finished_in(library: Library, span: Span, *, or_skipped: bool = False) -> list[str]:
    """Return the items that were finished in a span, and are still done, the latest first."""
    (start, end), times = span.ns, _marked(library, kinds.DONE, "done", set(), or_skipped)
    return sorted((id for id in times if start <= times[id] < end), key=lambda id: -times[id])


def left_at(library: Library, moment: datetime) -> list[Offer]:
    """Return the articles that had been saved by then, and were not done."""
    since = json.dumps(finished_in(library, Span(moment), or_skipped=True))
    where = f"NOT private AND saved_ns < ? AND (NOT done OR id {_LISTED})"
    return _articles(library, where, to_ns(moment), since)


def deleted_since(library: Library, moment: datetime) -> int:
    """Count the articles that were left to read then, and have been deleted since."""
    marks = (mark for mark in library.timeline.entries(kinds.DELETE) if time_of(mark) >= moment)
    ids = json.dumps([mark.parent for mark in marks])
    where = f"{_IS_ARTICLE} AND NOT private AND NOT done AND saved_ns < ? AND id {_LISTED}"
    sql = f"SELECT count(*) FROM deleted_items WHERE {where}"
    return int(library.tables.value(sql, to_ns(moment), ids))


def _marked(
    library: Library, kind: str, where: str, left_out: set[str], or_skipped: bool = False
) -> dict[str, int]:
    left_out = left_out.union(library.tables.column("SELECT entry_id FROM undone"))
    times: dict[str, int] = {}
    for mark in library.timeline.entries(kind):
        counts = mark.id not in left_out and (or_skipped or not mark.content.get("skipped"))
        if counts and mark.parent and not mark.erased and not mark.text("ends"):
            times[mark.parent] = max(times.get(mark.parent, 0), to_ns(time_of(mark)))
    latest = latest_by_item(library, times)
    sql = f"SELECT id FROM items WHERE {where} AND id {_LISTED}"
    return {id: latest[id] for id in library.tables.column(sql, json.dumps(list(latest)))}


def _muted(library: Library) -> str:
    """An item under "Federal government" is not under "Government" too, yet is muted with it."""
    muted = library.muted_keys()
    topics = library.topics() if muted else ()
    kinds_of = (t.key for t in topics if topic_key(t.name.partition(" ")[2]) in muted)
    return json.dumps([*muted, *kinds_of])


def _articles(library: Library, where: str, *values: object) -> list[Offer]:
    rows = library.tables.rows(f"{_ARTICLES} WHERE {_IS_ARTICLE} AND {where}", *values)
    return [Offer._make((*row, json.loads(topics))) for *row, topics in rows]
