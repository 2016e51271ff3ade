"""Saving a page as the user's browser shows it, which reaches what lies behind a login."""

from dataclasses import replace
from datetime import datetime

from brainmail.errors import UsageError
from brainmail.hashing import stable_id
from brainmail.mail.links import MAX_URL_LENGTH, as_address
from brainmail.mail.values import MAX_NOTE_CHARACTERS, Note, PageCopy
from brainmail.sources.intake import Intake
from brainmail.sources.saved_pages import link_with_page
from brainmail.sources.source import Given
from brainmail.text.characters import one_line, scrubbed
from brainmail.timeline.entry import Entry
from brainmail.timeline.store import Timeline


def save_page(
    timeline: Timeline, url: str, html: str, saved_at: datetime, *, words: str = "", title: str = ""
) -> Entry:
    """Save a link with `html` as its response, and return the note's entry.

    The link is not fetched, and an earlier save of it that failed is repaired. `words` are the
    note as they stand: a link in them is part of a selected passage, and becomes no item.
    """
    address = as_address(url) if len(url) <= MAX_URL_LENGTH else None
    if not address:
        raise UsageError("Only a page whose address starts with http:// or https:// can be saved.")
    if len(words) > MAX_NOTE_CHARACTERS:
        raise UsageError(f"A note holds at most {MAX_NOTE_CHARACTERS:,} characters. Select less.")
    words, body = scrubbed(words).strip(), html.encode(errors="replace")
    link = link_with_page(address, PageCopy(body), one_line(title))
    link = link if html.strip() else replace(link, copy=None)
    id = stable_id("page", address, words, body, saved_at.isoformat())
    note = Note(id, saved_at, f"{address}\n\n{words}".strip(), words=words, links=(link,))
    Intake(timeline).take(Given("add", [note]))
    return timeline[id]
