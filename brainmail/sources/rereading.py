"""Reading stored mail again, so that what an earlier release left out of a note comes back."""

from dataclasses import replace

from brainmail.config import Me
from brainmail.hashing import stable_id
from brainmail.library.history import CORRECTIONS, as_it_stands
from brainmail.mail.values import Link, Mail, Note, Parsed
from brainmail.privacy.unopened import why_unopened
from brainmail.progress import Progress, silent
from brainmail.sources.attached import with_files_sorted
from brainmail.sources.intake import READER, entries_of, text_fields
from brainmail.sources.source import in_batches, parse_in_worker, with_senders
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry, new_entry, time_of
from brainmail.timeline.store import Timeline
from brainmail.workers import Workers

_AUTHOR = f"mail_reader@{READER}"
_POSITION = f"reread:{READER}"
_BATCH_MAILS = 100
_BATCH_BYTES = 8_000_000
_SHOWN = ("subject", "words", "remarks", "article", "aside", "notices")
_HOLDS_LINKS = "holds_links"
_END_PUNCTUATION = ".,;:!?'"


def reread_old_notes(
    timeline: Timeline, me: Me, workers: Workers, progress: Progress = silent
) -> None:
    """Append a revision of each note that reads otherwise today, and the links that it lacks.

    Ids come from the note, so a second process or machine that does the same adds nothing.
    """
    position, head = timeline.state.get(_POSITION, 0), timeline.head()
    old, is_behind = [], False
    for kind in (kinds.NOTE, kinds.UNREADABLE):
        for _, entry in timeline.after(position, kind):
            is_behind = True
            if _is_outdated(entry, timeline):
                old.append(entry.id)
    stored = ([(entry, _raw_mail(timeline, entry))] for entry in map(timeline.__getitem__, old))
    done = 0
    for batch in in_batches(stored, _BATCH_MAILS, _BATCH_BYTES, lambda pair: len(pair[1])):
        progress("Reading your notes again", done, len(old))
        done += len(batch)
        parsed = _read_again(batch, me, workers)
        with timeline.transaction():
            for (entry, _), note in zip(batch, parsed, strict=True):
                if isinstance(note, Note):
                    (_revise if entry.kind == kinds.NOTE else _recover)(timeline, entry, note)
    if is_behind:
        timeline.state.set(_POSITION, head)


def _read_again(stored: list[tuple[Entry, bytes]], me: Me, workers: Workers) -> list[Parsed]:
    """Read each entry from the raw mail beside it or, if it has none, from its text."""
    from brainmail.mail.parsing import parse_text

    mails = [Mail(raw, time_of(entry), sent_copy=True) for entry, raw in stored if raw]
    read = iter(parse_in_worker(mails, with_senders(me, [mail.raw for mail in mails]), workers))
    return [
        next(read) if raw else parse_text(entry.text(), time_of(entry)) for entry, raw in stored
    ]


def _raw_mail(timeline: Timeline, entry: Entry) -> bytes:
    hash = "".join(entry.blobs[:1]) if entry.kind == kinds.UNREADABLE else entry.text("raw")
    return timeline.blob(hash) if hash and timeline.has_blob(hash) else b""


def _is_outdated(entry: Entry, timeline: Timeline) -> bool:
    if entry.kind == kinds.UNREADABLE:
        # One that hung a worker would only hang another.
        return entry.text("reason").startswith("it is ") and _recovered_id(entry) not in timeline
    # Only intake counts links; and a row of an imported file was never read as text.
    was_read = "links" in entry.content and (entry.text("raw") or entry.text("source") != "file")
    reader = entry.content.get("reader")
    is_current = isinstance(reader, int) and reader >= READER
    return bool(was_read) and not is_current and _revision_id(entry) not in timeline


def free_links(timeline: Timeline, me: Me, workers: Workers, stored: Entry) -> list[Entry]:
    """Make items of the links that stayed within an old note, and return them."""
    if not as_it_stands(stored, timeline.children(stored.id)).content.get(_HOLDS_LINKS):
        return []
    (note,) = _read_again([(stored, _raw_mail(timeline, stored))], me, workers)
    if isinstance(note, Note):
        with timeline.transaction():
            _revise(timeline, stored, note, frees_links=True)
    return [child for child in timeline.children(stored.id) if child.kind == kinds.LINK]


def _revise(timeline: Timeline, stored: Entry, note: Note, *, frees_links: bool = False) -> None:
    if timeline[stored.id].content != stored.content:  # forgotten meanwhile
        return
    known = [child for child in timeline.children(stored.id) if child.kind == kinds.LINK]
    # A stored link keeps its spelling, on which its id and the key of its remark depend.
    spelling = {link.text("url").rstrip(_END_PUNCTUATION): link.text("written") for link in known}
    found = [(link, spelling.get(link.url.rstrip(_END_PUNCTUATION))) for link in note.links]
    new = [link for link, written in found if written is None]
    note = replace(note, links=tuple(replace(a, written=b or a.written) for a, b in found))
    was_item = not known and bool(stored.text("article") or not stored.content.get("attachments"))
    shown = f"{stored.text('subject')} {stored.text('words')}"
    holds_links = was_item and new and not frees_links and all(n.written in shown for n in new)
    if holds_links:
        # Its links were never out of view, so it stays the one item that it was, until `retry`.
        note = replace(note, notices=(*note.notices, _on_unopened(new, stored)), links=())
        note, new = replace(note, subject=stored.text("subject"), words=note.text), []
    if not stored.text("raw"):
        # Its text has been through a reader once, and a second pass would alter what was right.
        if not (new or holds_links or (known and stored.text("article"))):
            return
        note = replace(note, subject=stored.text("subject"))
    fields = text_fields(note) | {
        "links": len(known) + len(new),
        "attachments": stored.content.get("attachments", 0),
        "stands": was_item and bool(new or stored.content.get("attachments")),
        _HOLDS_LINKS: bool(holds_links),
    }
    if frees_links:  # it gives way to them, unless the user's marks hang from it
        fields["stands"] = any(child.kind in CORRECTIONS for child in timeline.children(stored.id))
    if new or any((fields[name] or None) != (stored.content.get(name) or None) for name in _SHOWN):
        id = stable_id(_HOLDS_LINKS, stored.id) if frees_links else _revision_id(stored)
        timeline.insert(new_entry(kinds.REVISION, fields, [stored], author=_AUTHOR, id=id))
        parts = Note(stored.id, note.saved_at, "", links=tuple(new))
        for entry, _ in entries_of(parts, ""):
            timeline.insert(entry)  # the note itself is there already


def _on_unopened(links: list[Link], note: Entry) -> str:
    retry = f'"brainmail retry {note.id[:8]}"'
    if len(links) > 1:
        return f"Its links were not opened. {retry} makes an item of each."
    why = why_unopened(links[0].url)
    return f"Its link was not opened{f', because it could {why}' if why else ''}. {retry} opens it."


def _recover(timeline: Timeline, unreadable: Entry, note: Note) -> None:
    if not timeline[unreadable.id].erased:
        note = replace(with_files_sorted(note), id=_recovered_id(unreadable), evidence="")
        for entry, blobs in entries_of(note, "imap"):
            timeline.insert(entry, blobs)


def _revision_id(note: Entry) -> str:
    return stable_id(kinds.REVISION, note.id, str(READER))


def _recovered_id(unreadable: Entry) -> str:
    return stable_id(kinds.NOTE, unreadable.id)
