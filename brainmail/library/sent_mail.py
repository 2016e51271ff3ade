"""The view of brainmail's own mail: which digests went out, and which replies still wait.

`run` asks these things every few seconds, so each is read from an index and never from the whole
log. The tables hold ids and dates, and no word of any item.
"""

import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from brainmail.clock import LATEST_NS, Span, stored_day, to_ns
from brainmail.hashing import stable_id
from brainmail.timeline import kinds
from brainmail.timeline.entry import TOMBSTONE, Entry, in_order
from brainmail.timeline.store import Timeline

AUTHOR = "digest_job@1.0.0"

_VERSION = 1
_SCHEMA = """
DROP TABLE IF EXISTS sent_digests;
DROP TABLE IF EXISTS seen_mail;
DROP TABLE IF EXISTS waiting_mail;

CREATE TABLE sent_digests (
    id TEXT PRIMARY KEY, period TEXT NOT NULL, day TEXT NOT NULL, slot TEXT, machine TEXT NOT NULL,
    composed_ns INTEGER NOT NULL, at_ns INTEGER NOT NULL, certain INTEGER NOT NULL,
    recorded INTEGER NOT NULL, map_follows INTEGER NOT NULL
);
CREATE INDEX sent_by_time ON sent_digests (at_ns);
CREATE INDEX sent_by_period ON sent_digests (period, at_ns);
CREATE INDEX sent_by_day ON sent_digests (period, day, at_ns);
CREATE INDEX sent_by_slot ON sent_digests (period, slot, at_ns);
CREATE INDEX sent_by_rank ON sent_digests (period, slot IS NOT NULL, composed_ns, id);
CREATE INDEX sent_before_map ON sent_digests (at_ns) WHERE map_follows;

-- Answers and alerts that the mailbox held, by the reply or the fault that each is about.
CREATE TABLE seen_mail (
    about TEXT, machine TEXT, at_ns INTEGER, PRIMARY KEY (about, machine, at_ns)
) WITHOUT ROWID;

-- Replies with no answer and answers with no receipt, as they were when last looked at.
CREATE TABLE waiting_mail (
    position INTEGER PRIMARY KEY, id TEXT NOT NULL, kind TEXT NOT NULL, appended_ns INTEGER NOT NULL
);
CREATE INDEX waiting_by_time ON waiting_mail (kind, appended_ns);
"""
_FOLLOWED = (kinds.DELIVERED, TOMBSTONE, kinds.REPLY, kinds.OUTGOING)
_POSITION = "sent_mail:position"
_CORRECTIONS = "sent_mail:corrections"
# Both are local state. As entries, they would clash with the sender's own if homes were merged.
_SEEN = "mail_seen:"
_REDATED = "mail_redated:"

# The fields of the header that a mail carries, as `outgoing.machines.Stamp` has them.
StampFields = Mapping[str, Any]


@dataclass(frozen=True)
class SentDigest:
    """A digest, review or map that went out, whichever machine sent it."""

    id: str  # of its entry, which this timeline may lack
    period: str
    day: date
    slot: date | None  # None unless it stands for a scheduled one
    machine: str  # empty where the sender did not say
    at_ns: int
    certain: bool  # False if the server took it and dropped the line without a word


def sent_id(token: str) -> str:
    """Return the id of the entry for the mail that carries this token."""
    return stable_id("mail", token)


def numbered_ids(mail: Entry) -> dict[int, str]:
    """Return the item that each number stands for in a digest or an answer."""
    return {line["number"]: line["id"] for line in mail.content.get("items", ())}


def ids_in_subject(mail: Entry) -> list[str]:
    """Return the items that a mail's subject may name: all of them, if its record does not say."""
    return (
        mail.texts("in_subject") if "in_subject" in mail.content else [*numbered_ids(mail).values()]
    )


def was_delivered(timeline: Timeline, mail: Entry) -> bool:
    return any(child.kind == kinds.DELIVERED for child in timeline.children(mail.id))


def whole_ids(timeline: Timeline, short_ids: Iterable[str]) -> list[str]:
    """Return the ids that the short ones stand for, where this timeline has them."""
    return [id for short in short_ids for id in timeline.ids_starting(short, 1)]


class SentMail:
    """What the timeline records as sent, joined with what other machines left in the mailbox.

    Every call first takes in what was appended since the last, by any process.
    """

    def __init__(self, timeline: Timeline, *, afresh: bool = False) -> None:
        self._timeline = timeline
        self._state = timeline.state
        self._db = timeline.view("sent_mail", _VERSION, _SCHEMA, afresh=afresh)

    def revision(self) -> tuple[int, int]:
        """Return a value that changes with every new entry, sighting and redating."""
        return self._timeline.head(), self._state.get(_CORRECTIONS, 0)

    def recorded(self) -> list[SentDigest]:
        """Return those whose entries this timeline has, oldest first."""
        return self._digests("recorded ORDER BY at_ns")

    def latest(self, period: str) -> SentDigest | None:
        self._try_to_catch_up()
        return next(iter(self._select("period = ? ORDER BY at_ns DESC LIMIT 1", period)), None)

    def later_than(self, at_ns: int) -> list[SentDigest]:
        return self._digests("at_ns > ? ORDER BY at_ns", at_ns)

    def of_day(self, day: date) -> list[SentDigest]:
        """Return the daily digests that bear this date."""
        return self._digests("period = 'day' AND day = ?", str(day))

    def has_served(self, period: str, slot: date) -> bool:
        return bool(self._digests("period = ? AND slot = ? LIMIT 1", period, str(slot)))

    def owes_map(self) -> bool:
        """Tell whether a digest promised the map of the backlog, and none has gone."""
        return not self.latest("map") and bool(self._digests("map_follows LIMIT 1"))

    def leading_digest(self) -> SentDigest | None:
        """Return the last daily digest, as every machine picks it, also if two sent at once."""
        self._try_to_catch_up()
        rank = "slot IS NOT NULL DESC, composed_ns DESC, id DESC"
        return next(iter(self._select(f"period = 'day' ORDER BY {rank} LIMIT 1")), None)

    def settled(self) -> set[str]:
        """Return the saves that a digest has surely brought to the user."""
        entries, stamps = self._sources(self._digests("certain"))
        own = {id for entry in entries.values() for id in entry.texts("saves")}
        short_ids = (id for stamp in stamps.values() for id in stamp["saves"])
        return own.union(whole_ids(self._timeline, short_ids))

    def settled_by_first_release(self) -> dict[str, int]:
        """Return, by save, when a digest of 0.1.0 held it. Those digests name no machine."""
        digests = self._digests("recorded AND certain AND machine = '' ORDER BY at_ns")
        entries, _ = self._sources(digests)
        return {id: mail.timestamp for mail in entries.values() for id in mail.texts("saves")}

    def last_shown(self) -> dict[str, int]:
        """Return, by item id as it was then, when a daily digest last listed it."""
        digests = self._digests("period = 'day' AND certain ORDER BY at_ns")
        entries, stamps = self._sources(digests)
        listed = {id: [*numbered_ids(entry).values()] for id, entry in entries.items()}
        listed |= {id: whole_ids(self._timeline, stamp["shown"]) for id, stamp in stamps.items()}
        return {id: digest.at_ns for digest in digests for id in listed.get(digest.id, ())}

    def reminded(self, since_ns: int) -> dict[str, int]:
        """Return, by a reminder's key, when any machine last mailed it."""
        mails = self._digests("period = 'reminder' AND at_ns > ? ORDER BY at_ns", since_ns)
        entries, stamps = self._sources(mails)
        keys = {id: entry.texts("reminders") for id, entry in entries.items()}
        keys |= {id: stamp.get("reminders", ()) for id, stamp in stamps.items()}
        return {key: mail.at_ns for mail in mails for key in keys.get(mail.id, ())}

    def unanswered_replies(self) -> list[Entry]:
        """Return the replies that call for an answer and have none, in the order written."""
        replies = self._waiting(kinds.REPLY, Span())
        return sorted(replies, key=lambda reply: to_ns(reply.saved_at) if reply.saved_at else 0)

    def undelivered_answers(self, composed: Span) -> list[Entry]:
        """Return one answer for each reply whose answers have no receipt."""
        return [*{mail.parent: mail for mail in self._waiting(kinds.OUTGOING, composed)}.values()]

    def seen_from(self, token: str) -> str | None:
        """Return the machine that sent this mail, if it is known only from the mailbox."""
        machine: str | None = self._state.get(_SEEN + token, {}).get("machine")
        return machine

    def seen_about(self, about: str) -> dict[str, int]:
        """Return when each machine last mailed about a reply or a fault, as the mailbox showed."""
        sql = "SELECT machine, max(at_ns) FROM seen_mail WHERE about = ? GROUP BY machine"
        self._try_to_catch_up()
        return dict(self._db.rows(sql, about))

    def note_seen(self, stamp: StampFields) -> bool:
        """Remember a mail that the mailbox holds. Return whether that is news."""
        if self._state.get(key := _SEEN + stamp["token"]):
            return False
        with self._db.transaction():
            self._correct(key, stamp)
            self._add_seen(stamp)
        return True

    def redate(self, digest: SentDigest, at_ns: int, day: date, slot: date | None) -> None:
        """Correct the record of a mail that went while a clock was wrong."""
        with self._db.transaction():
            self._correct(_REDATED + digest.id, [at_ns, str(day), str(slot or "")])
            self._apply_redating(digest.id)

    def _correct(self, key: str, value: object) -> None:
        self._state.set(key, value)
        self._state.set(_CORRECTIONS, self._state.get(_CORRECTIONS, 0) + 1)

    def _digests(self, clauses: str, *values: object) -> list[SentDigest]:
        self._catch_up()
        return self._select(clauses, *values)

    def _select(self, clauses: str, *values: object) -> list[SentDigest]:
        rows = self._db.rows(f"SELECT * FROM sent_digests WHERE {clauses}", *values)
        return [
            SentDigest(
                id, period, stored_day(day) or date.min, stored_day(slot), by, at, bool(certain)
            )
            for id, period, day, slot, by, _, at, certain, *_ in rows
        ]

    def _sources(
        self, digests: list[SentDigest]
    ) -> tuple[dict[str, Entry], dict[str, StampFields]]:
        """Return, by id, the entries of those that are recorded and the stamps of the others."""
        ids = {digest.id for digest in digests}
        seen = ids.intersection(self._db.column("SELECT id FROM sent_digests WHERE NOT recorded"))
        stamps = {sent_id(token): stamp for token, stamp in self._state.under(_SEEN).items()}
        return self._timeline.get_many(ids - seen), {id: stamps[id] for id in seen}

    def _waiting(self, kind: str, appended: Span) -> list[Entry]:
        """Return the entries that still wait, and drop the rest, which never wait again."""
        self._catch_up()
        sql = """
            SELECT position, id FROM waiting_mail
            WHERE kind = ? AND appended_ns >= ? AND appended_ns < ?
        """
        waiting = []
        for position, id in sorted(self._db.rows(sql, kind, *appended.ns)):
            if self._waits(entry := self._timeline[id]):
                waiting.append(entry)
            else:
                self._db.execute("DELETE FROM waiting_mail WHERE position = ?", position)
        return waiting

    def _waits(self, entry: Entry) -> bool:
        if entry.kind == kinds.REPLY:
            return bool(entry.content.get("live")) and not any(
                child.kind in (kinds.OUTGOING, kinds.NOTHING)
                and child.agent == AUTHOR.partition("@")[0]
                for child in self._timeline.children(entry.id)
            )
        if entry.erased or not entry.parent:
            return False
        answers = (e for e in self._timeline.children(entry.parent) if e.kind == kinds.OUTGOING)
        return not any(was_delivered(self._timeline, answer) for answer in answers)

    def _try_to_catch_up(self) -> None:
        """Catch up if anything can be written: `status` and alerts must work on a full disk."""
        with suppress(sqlite3.OperationalError):
            self._catch_up()

    def _catch_up(self) -> None:
        if self._state.get(_POSITION, -1) >= self._timeline.head(*_FOLLOWED):
            return
        with self._db.transaction():
            position = self._state.get(_POSITION)
            changed = self._take_in(position or 0)
            lost = [id for id in changed if not self._write_recorded(id)]
            if lost or position is None:  # the mailbox may have shown what has no record now
                for stamp in self._state.under(_SEEN).values():
                    self._add_seen(stamp)
            self._state.set(_POSITION, self._timeline.head())

    def _take_in(self, start: int) -> list[str]:
        """Queue the new replies and answers, and return the digests that may have changed."""
        touched: list[Entry] = []
        for kind in _FOLLOWED:
            for position, entry in self._timeline.after(start, kind):
                if kind == kinds.DELIVERED:
                    touched += self._timeline.parents(entry.id)
                elif kind == TOMBSTONE:
                    touched += self._timeline.with_descendants(entry.associated_with)
                elif self._waits(entry):
                    row = (position, entry.id, kind, entry.timestamp)
                    self._db.execute("INSERT INTO waiting_mail VALUES (?, ?, ?, ?)", *row)
        return [*dict.fromkeys(entry.id for entry in touched if entry.kind == kinds.DIGEST)]

    def _write_recorded(self, id: str) -> bool:
        """Write a digest's row from all that the log has on it. Return whether it has one."""
        self._db.execute("DELETE FROM sent_digests WHERE id = ?", id)
        digest = self._timeline[id]
        receipts = in_order(e for e in self._timeline.children(id) if e.kind == kinds.DELIVERED)
        if digest.erased or not receipts:
            return False
        said = {key: digest.text(key) for key in ("period", "day", "slot", "machine")}
        certain = any(receipt.content.get("certain", True) for receipt in receipts)
        map_follows = bool(digest.content.get("map_follows"))
        self._add(id, said, digest.timestamp, receipts[-1].timestamp, certain, True, map_follows)
        return True

    def _add_seen(self, stamp: StampFields) -> None:
        at_ns = min(stamp["at_ns"], LATEST_NS)
        if stamp["day"]:
            self._add(sent_id(stamp["token"]), stamp, at_ns, at_ns, True, False, False)
        if stamp["about"]:
            row = (stamp["about"], stamp["machine"], at_ns)
            self._db.execute("INSERT OR IGNORE INTO seen_mail VALUES (?, ?, ?)", *row)

    def _add(self, id: str, said: Mapping[str, str], *rest: int) -> None:
        """Add a row, unless there is one: the timeline's record counts before the mailbox's."""
        day, slot = stored_day(said["day"]) or date.min, stored_day(said["slot"])
        row = (id, said["period"], str(day), slot and str(slot), said["machine"], *rest)
        sql = "INSERT OR IGNORE INTO sent_digests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        if self._db.execute(sql, *row):
            self._apply_redating(id)

    def _apply_redating(self, id: str) -> None:
        if redated := self._state.get(_REDATED + id):
            changes = "composed_ns = ?1, at_ns = ?1, day = ?2, slot = nullif(?3, '')"
            self._db.execute(f"UPDATE sent_digests SET {changes} WHERE id = ?4", *redated, id)
