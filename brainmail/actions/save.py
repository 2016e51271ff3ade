"""Saving a note that the user types, dictates in a reply, uploads or sends from a browser."""

from collections.abc import Sequence
from dataclasses import replace

from brainmail import clock
from brainmail.actions.curate import mark_private
from brainmail.brain import Brain
from brainmail.errors import UsageError
from brainmail.hashing import stable_id
from brainmail.library.item import Item
from brainmail.mail.values import MAX_NOTE_CHARACTERS, Attachment
from brainmail.media.types import MAX_MEDIA_MB, item_kind, media_type_of
from brainmail.privacy.secrets import secrets_in
from brainmail.sources.intake import Intake
from brainmail.sources.source import Given
from brainmail.text.characters import one_line
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry, time_of

MOST_TYPED_BYTES = 4 * MAX_NOTE_CHARACTERS

_NAME_CHARACTERS = 200


def add(brain: Brain, text: str, *, link: str = "", public: bool = False) -> list[Item]:
    """Save a note or a link, and return the items that it makes. No page is fetched.

    `link` is for a face that asks for the address apart from the words, and `public` for one that
    must not show what is private.
    """
    if link:  # alone in its paragraph, an address is taken exactly
        text = f"{_completed(link)}\n\n{text}".strip()
    note = brain.add(text)
    return (brain.library.public if public else brain.library).of_note(note.id)


def add_from_reply(
    brain: Brain, text: str, reply: Entry, place: int = 0, after: Item | None = None
) -> list[tuple[Item, list[str]]]:
    """Save words of a reply as a note of its time, once, and as the next step `after` a to-do.

    `place` counts the reply's notes. Two machines agree on that, if not on a model's words.
    Return each item as mail may see it, with the ids of those of its saves that are the note's.
    """
    from brainmail.mail.parsing import parse_text

    note = replace(
        parse_text(text, time_of(reply)), id=stable_id(kinds.NOTE, reply.id + "+" * place)
    )
    Intake(brain.timeline).take(Given("imap", [note]))
    if any(secret in text for secret in secrets_in(reply.text())):  # its cue may be elsewhere
        for item in brain.library.of_note(note.id):
            if not item.private:
                mark_private(brain.library, item)
    if after:  # a tie and none of its words, so forgetting it takes nothing else
        brain.timeline.append(kinds.SEQUEL, {}, [note.id, after.id])
    own = {note.id, *(child.id for child in brain.timeline.children(note.id))}
    items = brain.library.public.of_note(note.id)
    return [(item, [save.id for save in item.saves if save.id in own]) for item in items]


def add_page(brain: Brain, url: str, html: str, words: str, title: str) -> list[Item]:
    """Save a link with its page as the browser shows it, or with no `html`, to be fetched."""
    from brainmail.sources.browser import save_page

    most = brain.config.fetch.max_megabytes
    if len(html) > most * 1_000_000:
        raise UsageError(
            f"The page is over {most:g} MB (max_megabytes under [fetch]). "
            "Save again to keep its address and your note."
        )
    now = clock.now().astimezone(brain.config.zone)
    note = save_page(brain.timeline, url, html, now, words=words, title=title)
    return brain.library.of_note(note.id)


def _completed(link: str) -> str:
    """Complete "a.example/page", which a note beside it could otherwise turn into mere words."""
    from brainmail.mail.links import as_address

    return link if len(link.split()) > 1 else as_address(link) or link


def why_too_large(upload_bytes: int) -> str:
    """Return the refusal of an upload, which a face can give before it has read any, or ""."""
    refusal = f"That is over {MAX_MEDIA_MB} MB, so nothing was saved. Send less at a time."
    return refusal if upload_bytes > MAX_MEDIA_MB * 10**6 else ""


def add_files(brain: Brain, files: Sequence[tuple[str, bytes]], text: str) -> list[Item]:
    """Save files, each given with its name, and return their items. The text is their note."""
    from brainmail.mail.parsing import parse_text

    if len(text) > MAX_NOTE_CHARACTERS:
        raise UsageError(f"A note holds at most {MAX_NOTE_CHARACTERS:,} characters. Split it.")
    attached = tuple(_attachment(name, data) for name, data in dict.fromkeys(files))
    note = parse_text(text, clock.now().astimezone(brain.config.zone))
    if not text and not any(item_kind(file.media_type) for file in attached):
        note = replace(note, subject=attached[0].name)
    id = stable_id(note.id, *(file.data for file in attached))
    Intake(brain.timeline).take(Given("add", [replace(note, id=id, attachments=attached)]))
    return brain.library.of_note(id)


def _attachment(path: str, data: bytes) -> Attachment:
    name = one_line(path).replace("\\", "/").rpartition("/")[2][-_NAME_CHARACTERS:] or "file"
    if not data:
        raise UsageError(f"{name} is empty, so nothing was saved. Choose the files again.")
    return Attachment(name, media_type_of(name, data), data)
