"""The one path by which notes enter the timeline, and the entries that they become."""

import json
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, groupby
from typing import Any

from brainmail.hashing import stable_id
from brainmail.library.backlog import ensure_cutoff
from brainmail.library.history import is_backlog_note
from brainmail.library.mentions import follows_erased, lists_erased, subject_names
from brainmail.mail.marks import tokens_in_text
from brainmail.mail.values import Attachment, Link, Note, Parsed, Reply, Skipped, Unreadable
from brainmail.media.types import item_kind
from brainmail.progress import Progress, silent
from brainmail.sources import rewritten
from brainmail.sources.attached import with_files_sorted
from brainmail.sources.replies import as_note, note_and_request, only_saves, without_own_pictures
from brainmail.sources.saved_pages import with_pages_read
from brainmail.sources.source import Batch, Source
from brainmail.sources.tally import Tally, add_to_totals
from brainmail.timeline import kinds
from brainmail.timeline.blobs import Blob
from brainmail.timeline.entry import Entry, new_entry
from brainmail.timeline.store import Timeline

LINK_AGENT_VERSION = "1.0.0"
READER = 2  # raise it when a change to reading text should reach the notes that are stored


def link_id(note_id: str, link: Link) -> str:
    return stable_id(note_id, link.written)


def link_content(link: Link) -> dict[str, Any]:
    return _filled(url=link.url, written=link.written, title=link.title, pasted=link.pasted)


def text_fields(note: Note) -> dict[str, Any]:
    """Return the fields that depend on how the text was read, which a revision may replace."""
    return {
        "content": note.text,
        "subject": note.subject,
        "words": note.words,
        "remarks": {link.written: link.remark for link in note.links if link.remark},
        "article": note.article,
        "aside": note.aside,
        "thread": list(note.thread),
        "notices": list(note.notices),
        "links": len(note.links),
        "links_left_out": note.links_left_out,
        "attachments": sum(map(_is_item, note.attachments)),
    }


def _is_item(file: Attachment) -> bool:
    return file.is_page or bool(item_kind(file.media_type))


def entries_of(
    note: Note, source: str, *, is_backlog: bool = False
) -> Iterator[tuple[Entry, list[Blob]]]:
    """Yield the note's entry, then its links and the attachments that can be read."""
    readable = list(filter(_is_item, note.attachments))
    others = [(file, Blob.of(file.data)) for file in note.attachments if file not in readable]
    raw = [Blob.of(note.raw)] if note.raw else []
    blobs = [*raw, *(blob for _, blob in others)]
    content = {"content": "", "words": "", "links": 0, "reader": READER} | _filled(
        **text_fields(note),
        source=source,
        backlog=is_backlog and not is_backlog_note({"source": source}),  # unless its name says so
        tags=note.tags,
        message_id=note.message_id,
        evidence=note.evidence,
        raw=raw[0].hash if raw else "",
        files=[_described(file) | {"blob": blob.hash} for file, blob in others],
        blobs=[blob.hash for blob in blobs],
    )
    yield new_entry(kinds.NOTE, content, id=note.id, saved_at=note.saved_at), blobs
    for link in note.links:
        yield from _entries_of_link(note, link)
    for file in readable:
        yield _entry_of_file(note, file)


def _entry_of_file(note: Note, file: Attachment) -> tuple[Entry, list[Blob]]:
    blobs, content = [Blob.of(file.data, file.hash)], _described(file)
    if file.clip:
        blobs.append(Blob.of(file.clip.data, file.clip.hash))
        content["clip"] = _described(file.clip) | {"blob": blobs[1].hash}
    content["blobs"] = [blob.hash for blob in blobs]
    id = stable_id(note.id, blobs[0].hash)
    return new_entry(kinds.ATTACHMENT, content, [note.id], id=id), blobs


def _entries_of_link(note: Note, link: Link) -> Iterator[tuple[Entry, list[Blob]]]:
    """Yield the link. A page that the user gave is its response, and a spare copy its blob."""
    id, author = link_id(note.id, link), f"{kinds.LINK_AGENT}@{LINK_AGENT_VERSION}"
    copy = link.copy
    spare = [Blob.of(copy.body)] if copy and copy.is_spare else []
    content = link_content(link) | _filled(blobs=[blob.hash for blob in spare])
    yield new_entry(kinds.LINK, content, [note.id], author=author, id=id), spare
    if copy and not copy.is_spare:
        blob = Blob.of(copy.body)
        part = {"url": link.url, "status": 200, "type": copy.content_type}
        content = {"responses": [part], "given": True, "blobs": [blob.hash]}
        yield new_entry(kinds.RESPONSE, content, [id], id=stable_id(id, blob.hash)), [blob]


def _described(file: Attachment) -> dict[str, Any]:
    return {"name": file.name, "media_type": file.media_type, "size": len(file.data)}


def _filled(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


class Intake:
    """Stores what sources yield, and keeps the count of one poll, import or sync in `tally`."""

    def __init__(self, timeline: Timeline, *, dry_run: bool = False) -> None:
        self.tally = Tally()
        self._timeline = timeline
        self._dry_run = dry_run
        self._seen: set[str] = set()  # what a dry run would have stored

    def take(
        self, source: Source, progress: Progress = silent, stop: threading.Event | None = None
    ) -> Tally:
        """Store the source's batches, a transaction each, until it ends or `stop` is set."""
        stop = stop or threading.Event()
        with closing(source.batches(self._timeline.state, progress, stop)) as batches:
            while not stop.is_set() and (batch := next(batches, None)):
                (self._take_batch if self._dry_run else self._commit)(batch, source)
                del batch  # or one large file is held while the next is read
        return self.tally

    def _commit(self, batch: Batch, source: Source) -> None:
        with self._timeline.transaction():
            before = self.tally.counts()
            if not source.is_backlog:
                ensure_cutoff(self._timeline)
            self._take_batch(batch, source)
            add_to_totals(self._timeline.state, before, self.tally)
            for key, value in batch.state.items():
                self._timeline.state.set(key, value)

    def _take_batch(self, batch: Batch, source: Source) -> None:
        backlog = [*filter(self._was_missed, batch.again), *batch.parsed]
        new = self._surely_new(backlog)
        for are_new, run in groupby(backlog, lambda it: isinstance(it, Note) and it.id in new):
            if are_new:
                self._store_notes([it for it in run if isinstance(it, Note)], source)
            else:
                for parsed in run:
                    self._take(parsed, source, live=False)
        for parsed in batch.live:
            self._take(parsed, source, live=True)

    def _surely_new(self, backlog: list[Parsed]) -> set[str]:
        """Return the ids of the notes that can be no copy of anything, stored or beside them."""
        counts = Counter(it.id for it in backlog if not isinstance(it, Skipped))
        notes = (it for it in backlog if isinstance(it, Note) and not rewritten.is_wrapped(it))
        markers = {it.id: rewritten.marker_id(it.id) for it in notes if counts[it.id] == 1}
        stored = self._timeline.get_many([*markers, *markers.values()])
        unknown = (id for id, marker in markers.items() if not (id in stored or marker in stored))
        return {id for id in unknown if id not in self._seen}

    def _take(self, parsed: Parsed, source: Source, *, live: bool) -> None:
        match parsed:
            case Note() | Reply() if self._is_rewritten_copy(parsed, live):
                self.tally.duplicates += 1
            case Note():
                self._take_note(parsed, source)
            case Reply():
                self._take_reply(parsed, source, live)
            case Unreadable():
                self._take_unreadable(parsed)
            case Skipped(reason):
                self.tally.skipped[reason] += 1

    def _is_rewritten_copy(self, mail: Note | Reply, live: bool) -> bool:
        if not mail.message_id:
            return False
        if rewritten.marker_id(mail.id) in self._timeline:
            return self._was_missed(mail)
        original = rewritten.original_of(self._timeline, mail, live=live)
        if not (original and self._was_missed(mail)):
            return False
        if not self._dry_run:
            self._timeline.insert(rewritten.marker(mail, original))
        return True

    def _was_missed(self, parsed: Parsed) -> bool:
        if isinstance(parsed, Skipped):
            return False
        return parsed.id not in self._timeline and reply_id(parsed.id) not in self._timeline

    def _is_new(self, id: str) -> bool:
        if id in self._seen or id in self._timeline:
            self.tally.duplicates += 1
            return False
        if self._dry_run:
            self._seen.add(id)
        return True

    def _take_note(self, note: Note, source: Source) -> None:
        if self._is_new(note.id):
            self._store_notes([note], source)
        else:
            self._add_evidence(note)
            self._add_marks(note)

    def _store_notes(self, notes: list[Note], source: Source) -> None:
        """Store new notes a step at a time, which is quicker, as in `parse_messages`."""
        notes = [with_pages_read(with_files_sorted(self._without_erased(note))) for note in notes]
        for note in notes:
            self.tally.count_note(note)
        if self._dry_run:
            self._seen.update(note.id for note in notes)
            return
        made = (entries_of(note, source.name, is_backlog=source.is_backlog) for note in notes)
        for entry, blobs in list(chain.from_iterable(made)):
            self._timeline.insert(entry, blobs)
        for note in notes:
            self._add_marks(note)

    def _without_erased(self, note: Note) -> Note:
        """A reply repeats the subject and quotes the rest. A forward saves it anew, on purpose."""
        quotes_erased = lists_erased(self._timeline, tokens_in_text(note.aside))
        if quotes_erased or (not note.article and follows_erased(self._timeline, note.thread)):
            return replace(note, subject="", aside="", raw=None)
        return note

    def _add_marks(self, note: Note) -> None:
        """Store each mark once. A later export of the same save may have more."""
        for mark in () if self._dry_run else note.marks:
            save = link_id(note.id, note.links[0]) if note.links else note.id
            id = stable_id(save, mark.kind, json.dumps(mark.content, sort_keys=True))
            at = mark.at or self._timeline[note.id].saved_at
            self._timeline.insert(new_entry(mark.kind, mark.content, [save], id=id, saved_at=at))

    def _add_evidence(self, copy: Note) -> None:
        """Store a duplicate's evidence: the copy in Sent may be found after the inbox's."""
        if copy.evidence and not self._dry_run and not self._timeline[copy.id].text("evidence"):
            id = stable_id(kinds.EVIDENCE, copy.id)
            content = {"evidence": copy.evidence}
            self._timeline.insert(new_entry(kinds.EVIDENCE, content, [copy.id], id=id))

    def _take_reply(self, reply: Reply, source: Source, live: bool) -> None:
        id, reply = reply_id(reply.id), without_own_pictures(self._timeline, reply)
        # A "?" note that will not be answered is still a note, and is not lost.
        unanswerable = not reply.tokens and not (live and reply.evidence)
        if id not in self._timeline and (unanswerable or only_saves(reply)):
            self._take_note(as_note(reply), source)
        elif self._is_new(id):
            if reply.id not in self._timeline and (parts := note_and_request(reply)):
                note, reply = parts
                self._take_note(note, source)
            else:
                self.tally.skipped["a reply or question to brainmail"] += 1
            if not self._dry_run:
                self._store_reply(id, reply, live)

    def _store_reply(self, id: str, reply: Reply, live: bool) -> None:
        content = {
            "content": reply.text,
            # It repeats the subject of brainmail's mail, which may name a forgotten item.
            "subject": "" if subject_names(self._timeline, reply.tokens) else reply.subject,
            "message_id": reply.message_id,
            "tokens": reply.tokens,
            "evidence": reply.evidence,
            "live": live,
        }
        # It is a note too if it saved something, or if its copy without evidence came first.
        parents = [reply.id] if reply.id in self._timeline else []
        entry = new_entry(kinds.REPLY, content, parents, id=id, saved_at=reply.saved_at)
        self._timeline.insert(entry)

    def _take_unreadable(self, mail: Unreadable) -> None:
        if not self._is_new(mail.id):
            return
        self.tally.skipped["unreadable, kept raw"] += 1
        if not self._dry_run:
            blob = Blob.of(mail.raw)
            content = {"reason": mail.reason, "blobs": [blob.hash]}
            entry = new_entry(kinds.UNREADABLE, content, id=mail.id, saved_at=mail.saved_at)
            self._timeline.insert(entry, [blob])


def reply_id(mail_id: str) -> str:
    return stable_id(kinds.REPLY, mail_id)
