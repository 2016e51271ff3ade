"""The tables of the items view, and keeping them up with the timeline."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date, datetime, time, tzinfo
from itertools import chain
from typing import Any

from brainmail.analysis.vocabulary import topic_key, with_heading
from brainmail.clock import to_ns
from brainmail.library import filing
from brainmail.library.claims import Claims
from brainmail.library.corrections import UNDOABLE, undone_by
from brainmail.library.filing import Filing
from brainmail.library.history import REWRITES, History, as_it_stands, is_item_beside_its_links
from brainmail.library.item import Annotation, File, Item, Reminder, Save
from brainmail.library.item_builder import ItemBuilder
from brainmail.library.landings import Landings, to_recheck
from brainmail.library.reminders import reminders_of
from brainmail.library.topic_edits import EDITS, TopicEdits, names_in
from brainmail.progress import Progress, silent
from brainmail.text.stems import folded
from brainmail.timeline import kinds
from brainmail.timeline.database import dump_json
from brainmail.timeline.entry import REDACTED, Entry, in_order
from brainmail.timeline.store import Timeline

VERSION = 21

_TABLES = """
-- The change log outlives a rebuild, so that indexes fed from it stay right.
CREATE TABLE IF NOT EXISTS item_changes (
    revision INTEGER PRIMARY KEY AUTOINCREMENT, item_id TEXT NOT NULL UNIQUE
);
INSERT OR REPLACE INTO item_changes (item_id) SELECT item_id FROM item_changes;  -- any may be gone
DROP TABLE IF EXISTS lineage;
DROP TABLE IF EXISTS undone;
DROP TABLE IF EXISTS saves;
DROP TABLE IF EXISTS save_keys;
DROP TABLE IF EXISTS answers;
DROP TABLE IF EXISTS stand_ins;
DROP TABLE IF EXISTS items;
DROP TABLE IF EXISTS deleted_items;

-- The note, link or attachment that each entry is about.
CREATE TABLE lineage (entry_id TEXT PRIMARY KEY, root TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX lineage_by_root ON lineage (root);

CREATE TABLE undone (entry_id TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE saves (
    id TEXT PRIMARY KEY, note_id TEXT NOT NULL, saved_ns INTEGER NOT NULL,
    imported INTEGER NOT NULL, item_id TEXT, doubted_outcome TEXT
) WITHOUT ROWID;
CREATE INDEX saves_by_note ON saves (note_id);
CREATE INDEX saves_by_item ON saves (item_id);
CREATE INDEX saves_by_time ON saves (saved_ns, id, item_id);
CREATE INDEX doubted_saves ON saves (doubted_outcome) WHERE doubted_outcome IS NOT NULL;

CREATE TABLE save_keys (key TEXT, save_id TEXT, PRIMARY KEY (save_id, key)) WITHOUT ROWID;
CREATE INDEX save_keys_by_key ON save_keys (key);

-- What each link was given, and those answers that stand in for the pages of several.
CREATE TABLE answers (
    answer TEXT, save_id TEXT, witness TEXT NOT NULL, PRIMARY KEY (save_id, answer)
) WITHOUT ROWID;
CREATE INDEX answers_by_answer ON answers (answer);
CREATE TABLE stand_ins (answer TEXT PRIMARY KEY, spans_sites INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE items (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, url TEXT, site TEXT NOT NULL, title TEXT NOT NULL,
    saved_ns INTEGER NOT NULL, state TEXT NOT NULL, reason TEXT, page_id TEXT,
    done INTEGER NOT NULL, snoozed_until TEXT, saves INTEGER NOT NULL, words INTEGER NOT NULL,
    plain_note INTEGER NOT NULL, private INTEGER NOT NULL, author TEXT NOT NULL,
    starred INTEGER NOT NULL, minutes INTEGER NOT NULL, annotated INTEGER NOT NULL,
    remind_on TEXT, record TEXT NOT NULL
);
CREATE INDEX items_by_time ON items (saved_ns, id);
CREATE INDEX items_by_state ON items (state, reason);
CREATE INDEX private_items ON items (id) WHERE private;
CREATE INDEX open_todos ON items (remind_on) WHERE remind_on IS NOT NULL AND NOT done;

-- These are kept apart, so that no query of the items has to remember to leave them out.
CREATE TABLE deleted_items AS SELECT * FROM items;
CREATE UNIQUE INDEX deleted_by_id ON deleted_items (id);
"""

SCHEMA = _TABLES + filing.SCHEMA

_POSITION = "items:position"
_ROOTS = (kinds.NOTE, kinds.LINK, kinds.ATTACHMENT)
# These come from many items, and belong to none.
_ABOUT_MANY = (kinds.REVIEW, kinds.CONCEPTS, kinds.QUESTION, kinds.ANSWER, kinds.OUTGOING)

_DERIVED = """
SELECT root, entry_id FROM lineage
WHERE root IN (SELECT value FROM json_each(?)) AND entry_id != root AND entry_id NOT IN undone
"""
_SAME_THING = """
WITH RECURSIVE same (id) AS (
    VALUES (?)
    UNION
    SELECT other.save_id FROM same
    CROSS JOIN save_keys AS own ON own.save_id = same.id
    CROSS JOIN save_keys AS other ON other.key = own.key
)
SELECT id FROM same
"""

# An entry, and what came of it and is not erased or undone, oldest first.
_Family = tuple[Entry, list[Entry]]


def to_row(item: Item) -> tuple[object, ...]:
    snoozed_until = item.snoozed_until and item.snoozed_until.isoformat()
    record = vars(item) | {
        "saved_at": item.saved_at.isoformat(),
        "saves": [(s.id, s.saved_at.isoformat(), s.note, s.url) for s in item.saves],
        "snoozed_until": snoozed_until,
        "published": item.published and item.published.isoformat(),
        "files": [vars(file) for file in item.files],
        "annotations": [(a.text, a.quote, a.at.isoformat(), a.is_aside) for a in item.annotations],
        "reminders": [(str(r.day), r.at and str(r.at), r.was_over) for r in item.reminders],
    }
    return (
        *(item.id, item.kind, item.url, item.site, item.title, to_ns(item.saved_at)),
        *(item.state, item.reason, item.page_id, item.done, snoozed_until),
        *(len(item.saves), item.words, item.is_plain_note, item.private),
        *(folded(item.author or ""), item.starred, item.minutes, bool(item.remarks)),
        *(item.remind_on and str(item.remind_on), dump_json(record)),
    )


def from_record(stored: str, topics: tuple[str, ...]) -> Item:
    record: dict[str, Any] = json.loads(stored)
    saves = (Save(id, datetime.fromisoformat(at), *rest) for id, at, *rest in record["saves"])
    remarks = (
        Annotation(text, quote, datetime.fromisoformat(at), is_aside)
        for text, quote, at, is_aside in record["annotations"]
    )
    record |= {
        "annotations": tuple(remarks),
        "reminders": tuple(
            Reminder(date.fromisoformat(day), at and time.fromisoformat(at), was_over)
            for day, at, was_over in record["reminders"]
        ),
        "saved_at": datetime.fromisoformat(record["saved_at"]),
        "saves": tuple(saves),
        "snoozed_until": record["snoozed_until"] and date.fromisoformat(record["snoozed_until"]),
        "published": record["published"] and date.fromisoformat(record["published"]),
        "files": tuple(File(**file) for file in record["files"]),
        "keyphrases": tuple(record["keyphrases"]),
        "notices": tuple(record["notices"]),
        "topics": topics,
    }
    return Item(**record)


class Projector:
    """Reads `source` and writes the view in `target`'s database, which is usually the same."""

    def __init__(
        self, source: Timeline, target: Timeline, zone: Callable[[], tzinfo], until_ns: int | None
    ) -> None:
        self._zone = zone
        self._source = source
        self._target = target
        self.tables = target.view("items", VERSION, SCHEMA)
        self._state = target.state
        self._until_ns = until_ns
        self.landings = Landings(self.tables)

    def lag(self) -> int:
        """Return about how many entries the view has yet to take in."""
        return self._source.head() - int(self._state.get(_POSITION, 0))

    def catch_up(self, progress: Progress = silent) -> None:
        total = 0
        while (left := self.lag()) > 0:
            total = max(total, left)
            progress("Building your items", total - left, total)
            with self.tables.transaction():
                changed, position = self._source.changes(self._state.get(_POSITION, 0))
                self._apply([entry for entry in changed if self._counts(entry)])
                self._state.set(_POSITION, position)

    def rebuild(self) -> None:
        with self.tables.transaction():
            self._target.view("items", VERSION, SCHEMA, afresh=True)
            self.catch_up()

    def topic_edits(self) -> TopicEdits:
        undone = undone_by(filter(self._counts, self._source.entries(kinds.UNDO)))
        edits = (edit for kind in EDITS for edit in self._source.entries(kind))
        return TopicEdits(e for e in edits if self._counts(e) and e.id not in undone)

    def history(self, root_id: str) -> History:
        return self._histories([root_id], {})[root_id]

    def _histories(self, root_ids: Iterable[str], known: dict[str, Entry]) -> dict[str, History]:
        families = self._families(root_ids, known)
        parts = (root for root, _ in families.values() if root.kind != kinds.NOTE)
        notes = self._families({r.parent for r in parts if r.parent} - families.keys(), known)
        notes |= families
        return {id: _history_of(family, notes) for id, family in families.items()}

    def _families(self, root_ids: Iterable[str], known: dict[str, Entry]) -> dict[str, _Family]:
        members: dict[str, list[str]] = {root: [] for root in root_ids}
        for root, id in self.tables.rows(_DERIVED, json.dumps([*members])) if members else ():
            members[root].append(id)
        entries = self._source.get_many(chain(members, *members.values()), known)
        return {
            root: (entries[root], in_order(entries[id] for id in ids if not entries[id].erased))
            for root, ids in members.items()
        }

    def _counts(self, entry: Entry) -> bool:
        return self._until_ns is None or entry.timestamp < self._until_ns

    def _apply(self, entries: list[Entry]) -> None:
        entries = [*entries, *self._take_back(entries)]
        topics = Filing(self.tables, self.topic_edits())
        if any(entry.kind in EDITS for entry in entries):
            topics.reconsider(self._edited_keys())
        touched = self._file_under_roots(entries)
        changed = (e.parent for e in entries if e.parent and e.kind in (*REWRITES, kinds.PRIVATE))
        touched.update(self._in("SELECT id FROM saves WHERE note_id", changed))
        histories = self._judged_histories(touched, {entry.id: entry for entry in entries})
        old_items = self._in("SELECT DISTINCT item_id FROM saves WHERE id", histories)
        notes = (h.note.id for h in histories.values() if h.root.kind != kinds.NOTE)
        old_items += self._in("SELECT id FROM saves WHERE id = item_id AND id", notes)
        # Links go first: whether a note is a save of its own depends on them.
        for history in sorted(histories.values(), key=lambda h: h.root.kind == kinds.NOTE):
            self._write_save(history)
        stale = set(self._in("SELECT id FROM saves WHERE item_id", old_items))
        stale.update(self._in("SELECT id FROM saves WHERE id", histories))
        for item_id in old_items:
            self._remove_item(item_id, topics)
        while stale:
            same = self.tables.column(_SAME_THING, stale.pop())
            stale.difference_update(same)
            saves = [histories.get(id) or self.landings.judged(self.history(id)) for id in same]
            self._write_item(ItemBuilder(saves), topics)
        for item_id in topics.finish():
            self._log_change(item_id)

    def _take_back(self, entries: list[Entry]) -> list[Entry]:
        """Record what these entries undo, and return as much of that as has arrived."""
        ids = undone_by(entry for entry in entries if entry.kind == kinds.UNDO)
        found = [e for e in self._source.get_many(ids).values() if e.kind in UNDOABLE]
        self.tables.execute_many("INSERT OR IGNORE INTO undone VALUES (?)", zip(ids))
        return [entry for entry in found if self._counts(entry)]

    def _edited_keys(self) -> set[str]:
        """Return the keys of all that was ever edited, since an edit may have been undone."""
        edits = (edit for kind in EDITS for edit in self._source.entries(kind))
        names = {name for edit in edits for name in names_in(edit)}
        return {topic_key(each) for name in names for each in with_heading(name)}

    def _judged_histories(self, touched: set[str], known: dict[str, Entry]) -> dict[str, History]:
        """Return those of the touched roots, and of the saves that these shed a new light on."""
        found = self._histories(touched, known)
        others = self.landings.take_in(found.values()) - touched
        found |= self._histories(others, known)
        return {root: self.landings.judged(history) for root, history in found.items()}

    def _file_under_roots(self, entries: list[Entry]) -> set[str]:
        """Record what each entry is about, and return the roots whose items may have changed."""
        sql = "SELECT * FROM lineage WHERE entry_id IN (SELECT value FROM json_each(?))"
        parents = json.dumps([entry.parent for entry in entries])
        roots: dict[str | None, str] = dict(self.tables.rows(sql, parents))
        for entry in (entry for entry in entries if entry.kind not in _ABOUT_MANY):
            if root := entry.id if entry.kind in _ROOTS else roots.get(entry.parent):
                roots[entry.id] = root
        filed = [(entry, roots[entry.id]) for entry in entries if entry.id in roots]
        rows = [(entry.id, root) for entry, root in filed]
        self.tables.execute_many("INSERT OR IGNORE INTO lineage VALUES (?, ?)", rows)
        return {root for entry, root in filed if not self._is_first_response(entry, root)}

    def _is_first_response(self, entry: Entry, root: str) -> bool:
        """Whether it is a response and all that has come of its link, which is pending still."""
        sql = "SELECT count(*) = 2 FROM lineage WHERE root = ?"
        return entry.kind == kinds.RESPONSE and bool(self.tables.value(sql, root))

    def _in(self, sql: str, values: Iterable[str]) -> list[str]:
        listed = json.dumps(list(values))
        return self.tables.column(f"{sql} IN (SELECT value FROM json_each(?))", listed)

    def _write_save(self, history: History) -> None:
        root, note = history.root, history.note
        self.tables.execute("DELETE FROM save_keys WHERE save_id = ?", root.id)
        self.tables.execute("DELETE FROM saves WHERE id = ?", root.id)
        if not self._is_save(history):
            return
        if not is_item_beside_its_links(note):
            self.tables.execute("DELETE FROM saves WHERE id = ?", note.id)
        row = (root.id, note.id, to_ns(history.saved_at), history.imported)
        self.tables.execute("INSERT INTO saves VALUES (?, ?, ?, ?, NULL, NULL)", *row)
        keys = [(key, root.id) for key in self.landings.keys(history)]
        self.tables.execute_many("INSERT INTO save_keys VALUES (?, ?)", keys)

    def _is_save(self, history: History) -> bool:
        """Return whether a history counts as a save.

        A note gives way to its links and files, as a rule.
        """
        is_only_a_reply = history.of_kind(kinds.REPLY) and not history.note.content.get("files")
        if history.root.erased or is_only_a_reply:
            return False
        if history.root.kind != kinds.NOTE:
            return True
        if history.note.content == REDACTED:  # what stays of it has not arrived, or is gone too
            return False
        has_parts = self.tables.value(
            "SELECT 1 FROM saves WHERE note_id = ? LIMIT 1", history.note.id
        )
        return is_item_beside_its_links(history.note) or not has_parts

    def _remove_item(self, item_id: str, topics: Filing) -> None:
        if self.tables.execute("DELETE FROM deleted_items WHERE id = ?", item_id):
            topics.remove(item_id)
        if self.tables.execute("DELETE FROM items WHERE id = ?", item_id):
            topics.remove(item_id)
            self._log_change(item_id)

    def _write_item(self, builder: ItemBuilder, topics: Filing) -> None:
        item = builder.item()
        if reminders := reminders_of(item, builder.histories, self._zone):
            item = replace(item, reminders=reminders)
        sql = "UPDATE saves SET item_id = ?, doubted_outcome = ? WHERE id = ?"
        for history, doubted in zip(builder.histories, to_recheck(builder.histories), strict=True):
            self._remove_item(history.root.id, topics)  # it may have been an item of its own
            self.tables.execute(sql, item.id, doubted, history.root.id)
        table, row = "deleted_items" if item.deleted else "items", to_row(item)
        self.tables.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", *row)
        topics.add(item.id, Claims.of(item, builder))
        self._log_change(item.id)

    def _log_change(self, item_id: str) -> None:
        self.tables.execute("INSERT OR REPLACE INTO item_changes (item_id) VALUES (?)", item_id)


def _history_of(family: _Family, notes: dict[str, _Family]) -> History:
    root, derived = family
    if root.kind == kinds.NOTE or not root.parent:
        note = as_it_stands(root, derived)
        return History(note, note, tuple(derived))
    note, of_note = notes[root.parent]
    shared = (e for e in of_note if e.kind == kinds.PRIVATE and e.content.get("shared"))
    return History(root, as_it_stands(note, of_note), tuple(in_order([*derived, *shared])))
