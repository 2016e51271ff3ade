"""Looking up items. Every call first takes in what was appended since the last, by any process."""

import copy
import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo
from functools import cached_property

from brainmail.clock import Span, to_ns
from brainmail.errors import BrainmailError
from brainmail.library.history import History
from brainmail.library.item import Item, Save, State
from brainmail.library.item_builder import ItemBuilder
from brainmail.library.projector import Projector, from_record
from brainmail.library.sent_mail import SentMail
from brainmail.progress import Progress, silent
from brainmail.text.markdown import as_paragraphs
from brainmail.text.stems import folded
from brainmail.timeline import kinds
from brainmail.timeline.database import Database
from brainmail.timeline.entry import Entry, in_order
from brainmail.timeline.store import Timeline

PRIVATE_TITLE = "Private note"

_RECORDS = "record, (SELECT json_group_array(name) FROM item_topics WHERE item_id = items.id)"
_MANY_ENTRIES = 1000
_DELETED = "deleted_items AS items"
_NEWEST_FIRST = "ORDER BY saved_ns DESC, id DESC"


@dataclass(frozen=True)
class Selection:
    """Which items to take. An item is within `saved` if any of its saves is."""

    state: State | None = None
    topic: str | None = None
    site: str | None = None
    saved: Span | None = None
    author: str | None = None  # the start of a name, or of any word in it
    open: bool = False  # only those that are not done
    awake_on: date | None = None  # only those that are not snoozed past this day
    snoozed_on: date | None = None  # only those that are
    starred: bool = False
    deleted: bool = False  # those alone, in place of all the others
    max_minutes: int | None = None  # of reading; an item with no text has no such time


@dataclass(frozen=True)
class Topic:
    key: str
    name: str
    count: int


class Library:
    def __init__(
        self,
        timeline: Timeline,
        *,
        zone: Callable[[], tzinfo] = lambda: UTC,
        as_of: datetime | None = None,
    ) -> None:
        """With `as_of`, a throw-away view of only what had been appended before then."""
        self.timeline = timeline
        self.zone = zone  # the user's, in which a to-do's "tomorrow" is counted
        holder = Timeline(None) if as_of else timeline
        self._projector = Projector(timeline, holder, zone, to_ns(as_of) if as_of else None)
        self._db = self._projector.tables
        self.landings = self._projector.landings
        self.whole = self  # which a public view keeps, for the indexes that both share

    @cached_property
    def public(self) -> "Library":
        """The library as mail, MCP and other machines may see it.

        A private item is there with its id and dates and none of its words, and no topic, site
        or state selects it. Whatever leaves this machine is written from this view alone.
        """
        return self if self.is_public else copy.copy(self)

    @property
    def tables(self) -> Database:
        """The view's tables, up to date. Only the modules of this package run SQL on them."""
        self.refresh()
        return self._db

    @property
    def is_public(self) -> bool:
        return self is not self.whole

    def hides(self, item: Item) -> bool:
        return self.is_public and item.private

    def withholds(self, entry: Entry) -> bool:
        """Return whether a review, an answer or a mail was written from an item that is hidden."""
        waiting, seen, sources = [entry], set(), []
        while waiting and self.is_public:
            for parent in self.timeline.parents(waiting.pop().id):
                if parent.kind in (kinds.ANSWER, kinds.REVIEW) and parent.id not in seen:
                    waiting.append(parent)
                elif parent.kind != kinds.REPLY:
                    sources.append(parent.id)
                seen.add(parent.id)
        return any(map(self.hides, self.get_many(sources, deleted=True)))

    @property
    def is_far_behind(self) -> bool:
        """Whether the next look-up would take seconds, as after an upgrade or a restore."""
        return self._projector.lag() > _MANY_ENTRIES

    def refresh(self, progress: Progress = silent) -> None:
        self._projector.catch_up(progress)

    def rebuild(self) -> None:
        self._projector.rebuild()
        SentMail(self.timeline, afresh=True)

    def items(
        self, selection: Selection | None = None, limit: int | None = None, offset: int = 0
    ) -> list[Item]:
        """Return items, newest first."""
        self.refresh()
        table, (where, values) = _table(selection), self._where(selection)
        page = f"SELECT id FROM {table} WHERE {where} {_NEWEST_FIRST} LIMIT ? OFFSET ?"
        rows = f"{table} WHERE id IN ({page}) {_NEWEST_FIRST}"
        return self._select(rows, *values, _bound(limit), offset)

    def ids(self, selection: Selection | None = None, limit: int | None = None) -> list[str]:
        where, values = self._where(selection)
        sql = f"SELECT id FROM {_table(selection)} WHERE {where} {_NEWEST_FIRST} LIMIT ?"
        return self.tables.column(sql, *values, _bound(limit))

    def count(self, selection: Selection | None = None) -> int:
        where, values = self._where(selection)
        sql = f"SELECT count(*) FROM {_table(selection)} WHERE {where}"
        return int(self.tables.value(sql, *values))

    def get(self, entry_id: str, *, deleted: bool = False) -> Item | None:
        """Return the item that an entry is about: any of its saves, pages or summaries.

        Here and below, a deleted item counts as gone unless `deleted` asks for it too.
        """
        return next(iter(self.get_many([entry_id], deleted=deleted)), None)

    def get_many(self, entry_ids: Iterable[str], *, deleted: bool = False) -> list[Item]:
        """Return the entries' items in the order given, each once, leaving out any that is gone."""
        self.refresh()
        ids = list(dict.fromkeys(filter(None, map(self._item_id, entry_ids))))
        listed = "WHERE id IN (SELECT value FROM json_each(?))"
        tables = ("items", _DELETED) if deleted else ("items",)
        items = (item for t in tables for item in self._select(f"{t} {listed}", json.dumps(ids)))
        found = {item.id: item for item in items}
        return [found[id] for id in ids if id in found]

    def of_note(self, note_id: str, *, deleted: bool = False) -> list[Item]:
        """Return a note's items in order: one for each link or file, or else the note itself."""
        saves = self.tables.column("SELECT id FROM saves WHERE note_id = ?", note_id)
        return self.get_many(reversed(self.timeline.newest_first(saves)), deleted=deleted)

    def find(self, prefix: str, *, deleted: bool = False) -> Item:
        """Return the item with this id, or the only one whose id starts so."""
        prefix = prefix.strip().lower()
        ids: list[str] = []
        if re.fullmatch(r"[0-9a-f]{1,32}", prefix):
            sql = "SELECT DISTINCT item_id FROM saves WHERE id BETWEEN ? AND ? LIMIT 2"
            ids = self.tables.column(sql, prefix, prefix + "g") or [prefix]
        if len(ids) > 1:
            raise BrainmailError(
                f'More than one item\'s id starts with "{prefix}". Give more of it.'
            )
        if ids and (item := self.get(ids[0], deleted=True)):
            if item.deleted and not deleted:
                restore = f"brainmail delete {item.id[:8]} --undo"
                raise BrainmailError(f'That item is deleted. "{restore}" restores it.')
            return item
        raise BrainmailError(f'No item has the id {prefix!r}. "brainmail list" shows the ids.')

    def text(self, item: Item) -> str:
        """Return the article's body, or "" if there is none yet."""
        return self._of_page(item, "content")

    def shape(self, item: Item) -> str:
        """Return a mark for each line of the text, or "" if it is all paragraphs."""
        return self._of_page(item, "shape")

    def markdown(self, item: Item) -> str:
        """Return the article as Markdown. A text that has no form is given as paragraphs."""
        return self._of_page(item, "markdown") or as_paragraphs(self.text(item))

    def _of_page(self, item: Item, field: str) -> str:
        page = self.timeline.get(item.page_id) if item.page_id and not self.hides(item) else None
        return page.text(field) if page else ""

    def aside(self, item: Item) -> str:
        """Return what was sent with the item and set aside: signatures, quotes, a pasted copy."""
        is_shown = item.has_aside and not self.is_public
        return ItemBuilder(self.histories(item)).aside() if is_shown else ""

    def histories(self, item: Item) -> list[History]:
        saves = () if self.hides(item) else item.saves
        return [self._projector.history(save.id) for save in saves]

    def entries(self, item: Item) -> list[Entry]:
        """Return every entry behind an item, oldest first."""
        found = {e.id: e for h in self.histories(item) for e in (h.note, h.root, *h.derived)}
        return in_order(found.values())

    def topics(self) -> list[Topic]:
        """Return all topics, the most used first."""
        shown = "WHERE NOT hidden" if self.is_public else ""
        sql = f"SELECT key, name, count(*) FROM item_topics {shown} GROUP BY key ORDER BY 3 DESC, 2"
        return [Topic(*row) for row in self.tables.rows(sql)]

    def topic_key(self, name: str) -> str:
        """Return the key that a topic's items are under, whatever its spelling, name or merges."""
        return self._projector.topic_edits().key(name)

    def muted_keys(self) -> set[str]:
        """Return the keys of the topics whose items are not to come back."""
        return self._projector.topic_edits().muted()

    def private_ids(self) -> list[str]:
        """Return the ids of the private items, deleted ones too."""
        sql = "SELECT id FROM {} WHERE private"
        return [id for table in ("items", _DELETED) for id in self.tables.column(sql.format(table))]

    def states(self) -> Counter[tuple[State, str | None]]:
        """Count the items by state and reason."""
        sql = "SELECT state, reason, count(*) FROM items GROUP BY state, reason"
        return Counter({(state, reason): n for state, reason, n in self.tables.rows(sql)})

    def changes_since(self, revision: int, limit: int = 500) -> tuple[list[str], int]:
        """Return the next ids of items that changed or are gone, and the revision to go on from."""
        sql = "SELECT revision, item_id FROM item_changes WHERE revision > ? ORDER BY 1 LIMIT ?"
        changes = self.tables.rows(sql, revision, limit)
        return [item_id for _, item_id in changes], changes[-1][0] if changes else revision

    def _item_id(self, entry_id: str) -> str | None:
        root = self._db.value("SELECT root FROM lineage WHERE entry_id = ?", entry_id)
        sql = "SELECT item_id FROM saves WHERE id = ?1 OR note_id = ?1 ORDER BY id != ?1, id"
        item_id: str | None = self._db.value(sql, root)
        return item_id

    def _select(self, rows: str, *values: object) -> list[Item]:
        """Return the items of these rows. The caller has refreshed the tables."""
        found = self._db.rows(f"SELECT {_RECORDS} FROM {rows}", *values)
        items = (from_record(record, tuple(json.loads(topics))) for record, topics in found)
        return [masked(item) if self.hides(item) else item for item in items]

    def _where(self, selection: Selection | None) -> tuple[str, list[object]]:
        selection = selection or Selection()
        terms = ["1"]
        values: list[object] = []
        if self.is_public and selection != Selection(saved=selection.saved, open=selection.open):
            terms.append("NOT private")
        terms += ["NOT done"] * selection.open + ["starred"] * selection.starred
        for sign, day in (("<=", selection.awake_on), (">", selection.snoozed_on)):
            terms += [f"ifnull(snoozed_until, '') {sign} ?"] * bool(day)
            values += [str(day)] * bool(day)
        if selection.max_minutes is not None:
            terms.append("minutes BETWEEN 1 AND ?")
            values.append(_bound(selection.max_minutes))
        if selection.state:
            terms.append("state = ?")
            values.append(selection.state)
        if selection.topic:
            terms.append("id IN (SELECT item_id FROM item_topics WHERE key = ?)")
            values.append(self.topic_key(selection.topic))
        if selection.site:
            site = selection.site.strip().lower().removeprefix("www.")
            # A name with no dot may stand anywhere in it: "brooker" for brooker.co.za.
            terms.append("instr('.' || site || ?, ?)")
            values += ["/", f".{site}/"] if "." in site else [".", f".{site}."]
        if selection.author:
            terms.append("instr(' ' || author, ?)")
            values.append(" " + folded(" ".join(selection.author.split())))
        if selection.saved:
            terms.append("id IN (SELECT item_id FROM saves WHERE saved_ns >= ? AND saved_ns < ?)")
            values += selection.saved.ns
        return " AND ".join(terms), values


def masked(item: Item) -> Item:
    """Return what may be said of a private item. It is built afresh, so no new field gets out."""
    return Item(
        id=item.id,
        kind="note",
        url=None,
        site="",
        title=PRIVATE_TITLE,
        note="",
        saved_at=item.saved_at,
        saves=tuple(Save(save.id, save.saved_at, "") for save in item.saves),
        state="ready",
        done=item.done,
        snoozed_until=item.snoozed_until,
        private=True,
        deleted=item.deleted,
        reminders=item.reminders,
    )


def _table(selection: Selection | None) -> str:
    return _DELETED if selection and selection.deleted else "items"


def _bound(limit: int | None) -> int:
    """Return a LIMIT that SQLite takes."""
    return -1 if limit is None else min(limit, sys.maxsize)
