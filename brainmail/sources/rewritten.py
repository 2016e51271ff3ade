"""Knowing a mail again after a server has rewritten it.

Outlook wraps each link of the delivered copy and leaves the one in Sent alone, so the two get
different ids. They still share their Message-ID, their date and all that the user wrote.
"""

from collections.abc import Iterator
from datetime import timedelta

from brainmail.clock import Span
from brainmail.hashing import stable_id
from brainmail.mail.values import Note, Reply
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry, new_entry
from brainmail.timeline.store import Timeline


def original_of(timeline: Timeline, mail: Note | Reply, *, live: bool) -> Entry | None:
    """Return the stored note or reply of which this mail is another copy, if there is one."""
    if isinstance(mail, Reply):
        replies = _same_message(timeline, mail, kinds.REPLY)
        return next((e for e in replies if e.texts("tokens") == list(mail.tokens)), None)
    # A pass reads Sent first, so in a backlog only a copy with wrapped links can be the second.
    if not (live or is_wrapped(mail)):
        return None
    notes = _same_message(timeline, mail, kinds.NOTE)
    return next((stored for stored in notes if _says_the_same(timeline, stored, mail)), None)


def is_wrapped(note: Note) -> bool:
    return any("safelinks." in link.written for link in note.links)


def marker_id(mail_id: str) -> str:
    return stable_id("rewritten", mail_id)


def marker(mail: Note | Reply, original: Entry) -> Entry:
    """Return an entry by whose id the copy stays known, even once the original is erased."""
    content = {"evidence": mail.evidence}
    return new_entry(kinds.EVIDENCE, content, [original], id=marker_id(mail.id))


def _same_message(timeline: Timeline, mail: Note | Reply, kind: str) -> Iterator[Entry]:
    instant = Span(mail.saved_at, mail.saved_at + timedelta(microseconds=1))
    for entry in timeline.entries(saved=instant):
        if entry.kind == kind and entry.text("message_id") == mail.message_id:
            yield entry


def _says_the_same(timeline: Timeline, stored: Entry, note: Note) -> bool:
    links = (part for part in timeline.children(stored.id) if part.kind == kinds.LINK)
    remarks = stored.content.get("remarks", {})
    said = [(link.text("url"), remarks.get(link.text("written"), "")) for link in links]
    files = len(stored.content.get("files", ())) + stored.content.get("attachments", 0)
    return (
        bool(said)
        and said == [(link.url, link.remark) for link in note.links]
        and (stored.text("subject"), stored.text("words")) == (note.subject, note.words)
        and files == len(note.attachments)
    )
