"""What a reply to brainmail saves: its links and its files, beside whatever it asks for."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from brainmail.mail.values import Attachment, Note, Reply
from brainmail.timeline import kinds
from brainmail.timeline.store import Timeline

if TYPE_CHECKING:
    from brainmail.mail.replies.commands import ReplyCommands


def without_own_pictures(timeline: Timeline, reply: Reply) -> Reply:
    """Leave out the digest's thumbnails, which a mail program may attach to a reply."""
    if not (reply.tokens and reply.attachments):
        return reply
    erased = timeline.erased_blobs()

    def is_thumbnail(file: Attachment) -> bool:
        holders = timeline.get_many(timeline.holders(file.hash)).values()
        return any(e.kind == kinds.THUMBNAIL for e in holders) or file.hash in erased

    files = (file for file in reply.attachments if not is_thumbnail(file))
    return replace(reply, attachments=tuple(files))


def only_saves(reply: Reply) -> bool:
    """Whether a reply holds links or files and asks for nothing. Any words are a note on them."""
    if not (reply.tokens and (reply.links or reply.attachments)):
        return False
    request = _request_in(_without_links(reply))
    return not (request.commands or request.question)


def note_and_request(reply: Reply) -> tuple[Note, Reply] | None:
    """Part the links and files to save from the question or the commands that came with them."""
    if not (reply.links or reply.attachments):
        return None
    request = _request_in(text := _without_links(reply))
    # With all the words, a question would be quoted as its own answer.
    note = replace(as_note(reply), words=request.note if reply.tokens else "")
    if request.question or not reply.tokens:
        return note, reply
    # Other words may be a signature or a remark, and the link theirs. The answer deals with those.
    has_words = any(command.verb in ("note", "edit") for command in request.commands)
    if request.commands and not (has_words or request.has_prose or request.note or request.doubts):
        return note, replace(reply, text=text)
    if not reply.attachments:
        return None
    noted = _request_in(reply.text).note
    links = tuple(link for link in reply.links if link.written in noted)
    return as_note(replace(reply, text=noted, links=links)), reply


def as_note(reply: Reply) -> Note:
    words = _without_links(reply)
    return Note(
        id=reply.id,
        saved_at=reply.saved_at,
        text=reply.text,
        words=words if re.search(r"\w", words) else "",
        links=reply.links,
        attachments=reply.attachments,
        aside=reply.aside,
        message_id=reply.message_id,
        evidence=reply.evidence,
    )


def _without_links(reply: Reply) -> str:
    text = reply.text
    for link in sorted(reply.links, key=lambda link: -len(link.written)):
        text = text.replace(link.written, "")
    return text.strip()


def _request_in(text: str) -> "ReplyCommands":
    from brainmail.mail.replies.commands import parse_commands  # whose patterns are slow to compile

    return parse_commands(text)
