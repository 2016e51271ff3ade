"""Making a note of a file that was dropped into the inbox."""

import re
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath

import webencodings

from brainmail.config import Me
from brainmail.hashing import stable_id
from brainmail.mail.parsing import parse_message, parse_text
from brainmail.mail.parts import address_in_shortcut
from brainmail.mail.senders import FROM_OTHERS, TO_OTHERS
from brainmail.mail.values import MAX_NOTE_CHARACTERS, Attachment, Note, Reply, Skipped, Unreadable
from brainmail.media.types import TEXT_ENDINGS, item_kind, media_type_of
from brainmail.sources.saved_pages import is_page
from brainmail.sources.source import with_senders
from brainmail.text.characters import scrubbed

_FRONT_MATTER = re.compile(r"---\n(?:\w[\w -]*:.*\n)(?:.*\n){0,50}?---\n")
_HEADING = re.compile(r"\s*# +(\S.*)")
# To the mail reader, dropping someone else's mail is the same as forwarding it.
_FORWARDER = "inbox@brainmail.invalid"
_FORWARD = f"From: {_FORWARDER}\nTo: {_FORWARDER}\nContent-Type: message/rfc822\n\n".encode()


class Refused(Exception):
    """The file cannot become a note. The message says why, and what to do."""


def parse_drop(name: str, data: bytes, saved_at: datetime, me: Me) -> Note | Reply | Unreadable:
    """Parse a dropped file. Its id depends only on its bytes, so every machine agrees on it."""
    file = PurePosixPath(scrubbed(name))
    id, ending = stable_id("inbox", data), file.suffix.lower()
    if ending == ".eml":
        return _mail(id, data, saved_at, me)
    if ending in (".url", ".webloc"):
        return replace(_shortcut(file, data, saved_at), id=id)
    if ending in TEXT_ENDINGS:
        return replace(_text(file, data, saved_at), id=id)
    attachment = Attachment(file.name, media_type_of(file.name, data), data)
    subject = "" if item_kind(attachment.media_type) or is_page(attachment) else file.name
    return Note(id, saved_at, "", subject, attachments=(attachment,))


def _text(file: PurePosixPath, data: bytes, saved_at: datetime) -> Note:
    try:
        text = scrubbed(webencodings.decode(data, "utf-8", errors="strict")[0])
    except UnicodeDecodeError:
        raise Refused("it is not UTF-8 text. Save it as UTF-8") from None
    if len(text) > MAX_NOTE_CHARACTERS:
        raise Refused(f"a note holds at most {MAX_NOTE_CHARACTERS:,} characters. Split it")
    if not text.strip():
        raise Refused("it is blank. Write in it, or remove it")
    note = parse_text(text, saved_at)
    if file.suffix.lower() not in (".md", ".markdown"):
        return note
    if front := _FRONT_MATTER.match(text):  # its links count, but it is not what the user wrote
        text = text[front.end() :]
        aside = f"{front[0]}\n{note.aside}".strip()
        note = replace(note, words=parse_text(text, saved_at).words, aside=aside)
    if heading := _HEADING.match(text):
        words = note.words.replace(heading[0].strip(), "", 1).strip()
        return replace(note, subject=heading[1].strip(), words=words)
    return note if note.links else replace(note, subject=file.stem)


def _shortcut(file: PurePosixPath, data: bytes, saved_at: datetime) -> Note:
    note = parse_text(address_in_shortcut(data), saved_at)
    if not note.links:
        raise Refused("it holds no web link that can be saved. Remove it")
    return replace(note, links=(replace(note.links[0], title=file.stem),))


def _mail(id: str, raw: bytes, saved_at: datetime, me: Me) -> Note | Reply | Unreadable:
    """Parse a dropped mail. A note to self keeps its id, so the mailbox's copy is a duplicate."""
    parsed = parse_message(raw, with_senders(me, [raw]), arrived=saved_at)
    if parsed in (Skipped(FROM_OTHERS), Skipped(TO_OTHERS)):
        parsed = parse_message(_FORWARD + raw, Me(addresses=(_FORWARDER,)), arrived=saved_at)
        parsed = parsed if isinstance(parsed, Skipped) else replace(parsed, id=id)
    if isinstance(parsed, Skipped):
        raise Refused(f"the mail is no note ({parsed.reason}). Remove it")
    # Anyone can write any header into a file.
    return parsed if isinstance(parsed, Unreadable) else replace(parsed, evidence="")
