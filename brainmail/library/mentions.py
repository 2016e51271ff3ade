"""Questions and replies that may repeat an erased item's words, though they do not descend from it.

Associations alone find them, so any machine can find its own after the words are gone.
"""

from collections.abc import Collection, Iterable

from brainmail.hashing import stable_id
from brainmail.library.history import PARTS
from brainmail.library.sent_mail import ids_in_subject, numbered_ids, sent_id
from brainmail.timeline import kinds
from brainmail.timeline.entry import TOMBSTONE, Entry, new_entry
from brainmail.timeline.store import Timeline

# Each of these answers or repeats its first parent.
_FOLLOW_UPS = (kinds.ANSWER, kinds.QUESTION, kinds.OUTGOING, kinds.REPLY)


def with_mentions(timeline: Timeline, erased: Iterable[Entry]) -> list[Entry]:
    """Return these entries, which include their descendants, and all that must go with them."""
    gone = {entry.id: entry for entry in erased}
    if not gone:
        return []
    # A reply repeats the subject of the mail that it answers, and a subject names items.
    replies = [reply for reply in timeline.entries(kinds.REPLY) if reply.text("subject")]
    # A reply holds the words of the remarks and notes that were made of it.
    answers = [mail for mail in timeline.entries(kinds.OUTGOING) if mail.texts("made")]
    while True:
        more = {
            entry.parent for entry in gone.values() if entry.kind in _FOLLOW_UPS and entry.parent
        }
        more = {id for id in more if all(c.kind not in PARTS for c in timeline.children(id))}
        more.update(r.id for r in replies if subject_names(timeline, r.texts("tokens"), gone))
        more.update(mail.id for mail in answers if any(id in gone for id in mail.texts("made")))
        if not (found := [e for e in timeline.with_descendants(more) if e.id not in gone]):
            return list(gone.values())
        gone.update((entry.id, entry) for entry in found)


def erase_mentions(timeline: Timeline) -> None:
    """Add a tombstone for each entry that may still repeat what was erased.

    The ids of these tombstones are fixed, so two machines that find one mention add it once.
    """
    # Another machine may have read a note again before it heard of the redaction.
    children = (child for note in timeline.redacted() for child in timeline.children(note.id))
    stale = (child.id for child in children if child.kind in (kinds.REVISION, kinds.PAGE))
    for entry in with_mentions(timeline, [*timeline.erased(), *timeline.with_descendants(stale)]):
        if not timeline[entry.id].erased:
            id = stable_id(TOMBSTONE, entry.id)
            timeline.insert(new_entry(TOMBSTONE, {}, [entry.id], id=id))


def mail_key(message_id: str) -> str:
    """Return what a tombstone keeps of a Message-ID."""
    return stable_id("message-id", message_id.strip("<> "))


def follows_erased(timeline: Timeline, message_ids: Collection[str]) -> bool:
    """Return whether something was forgotten of a mail with one of these Message-IDs."""
    tombstones = timeline.entries(TOMBSTONE) if message_ids else ()
    forgotten = {key for tombstone in tombstones for key in tombstone.texts("mails")}
    return not forgotten.isdisjoint(map(mail_key, message_ids))


def forgotten_files(timeline: Timeline) -> set[str]:
    """Return their hashes. A machine that never held a file knows it only from the tombstone."""
    named = (hash for tombstone in timeline.entries(TOMBSTONE) for hash in tombstone.texts("files"))
    return timeline.erased_blobs() | {hash for hash in named if not timeline.has_blob(hash)}


def lists_erased(timeline: Timeline, tokens: Iterable[str]) -> bool:
    """Return whether a mail with one of these tokens, or an item in it, is erased."""
    mails = _mails(timeline, tokens)
    ids = (id for mail in mails for id in (mail.id, *numbered_ids(mail).values()))
    return any(entry.erased for entry in timeline.get_many(ids).values())


def subject_names(timeline: Timeline, tokens: Iterable[str], gone: Collection[str] = ()) -> bool:
    """Return whether a mail with one of these tokens has in its subject what is erased."""
    ids = (id for mail in _mails(timeline, tokens) for id in (mail.id, *ids_in_subject(mail)))
    return any(entry.erased or entry.id in gone for entry in timeline.get_many(ids).values())


def _mails(timeline: Timeline, tokens: Iterable[str]) -> Iterable[Entry]:
    return timeline.get_many(map(sent_id, tokens)).values()
