"""Short articles for tests, and mails that link to them."""

import itertools
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from html import escape

from brainmail.mail.values import Note
from brainmail.sources.source import Batch, Given

_TEXTS = {
    "Why tides lag the moon": [
        "High tide reaches most coasts some hours after the moon has passed overhead.",
        "The ocean is too shallow for a wave to keep pace with the moon, and continents stand in "
        "its way, so each sea sloshes in its own basin.",
        "Harbours publish the delay, which sailors have long used to predict the tide.",
    ],
    "Keeping a sourdough starter": [
        "A sourdough starter is flour and water in which wild yeast has settled.",
        "Feed it equal weights of flour and water each day, and bake bread when it has doubled.",
        "A baker who wants a milder loaf keeps the dough warm and feeds the starter more often.",
    ],
    "How a database index works": [
        "A database index is a sorted copy of some columns, which spares a query the whole table.",
        "SQLite keeps each index in a B-tree, so an SQL query reads only a few pages of the "
        "database file.",
        "Every index slows writes, because each transaction must update it too.",
    ],
}
TIDES, SOURDOUGH, INDEXES = _TEXTS
_message_numbers = itertools.count()


def page(title, paragraphs=None, head=""):
    """Return an article's HTML. A title that has no text here gets some that names it."""
    paragraphs = paragraphs or _TEXTS.get(title) or [f"{title} is the subject.", *_TEXTS[TIDES]]
    body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    return (
        f"<html><head><title>{escape(title)}</title>{head}</head>"
        f"<body><article><h1>{escape(title)}</h1>{body}</article></body></html>"
    )


def note_mail(body, subject="", date=None, **headers):
    """Return a mail from me@example.com to the same. `In_Reply_To=` sets In-Reply-To."""
    mail = EmailMessage()
    usual = {
        "From": "me@example.com",
        "To": "me@example.com",
        "Subject": subject,
        "Date": format_datetime(date or datetime.now(UTC)),
        "Message-ID": f"<{'note' if date else 'now'}-{next(_message_numbers)}@example.com>",
    }
    for name, value in (usual | {k.replace("_", "-"): v for k, v in headers.items()}).items():
        if value:
            mail[name] = value
    mail.set_content(body)
    return mail.as_bytes()


class Live(Given):
    """Mail that came after the first pass, so that a question in it is answered."""

    def batches(self, state, progress, stop):
        yield Batch(live=self.parsed)


def receive(brain, raw, source="imap", live=True):
    """Store a mail as a poll would, and return what it was read as."""
    from brainmail.mail.parsing import parse_message
    from brainmail.sources.intake import Intake

    parsed = parse_message(raw, brain.config.me, arrived=datetime.now(UTC))
    # Date has whole seconds, and saves of one moment go by id. Mails of a test come in their order.
    if isinstance(parsed, Note) and (number := re.match(r"<now-(\d+)@", parsed.message_id)):
        parsed = replace(parsed, saved_at=parsed.saved_at + timedelta(microseconds=int(number[1])))
    Intake(brain.timeline).take((Live if live else Given)(source, [parsed]))
    return parsed


def shelve(
    brain,
    title,
    date=None,
    topics=(),
    note="",
    url=None,
    summary="It says a thing.",
    text=None,
    **page,
):
    """Put a read article in the library, and return its item."""
    url = url or f"https://site.example/{title.replace(' ', '-')}"
    parsed = receive(brain, note_mail(f"{note}\n\n\n{url}", date=date))
    (link,) = brain.timeline.children(parsed.id)
    content = {"content": text or f"{summary} " * 40, "title": title, "source": "web", **page}
    with brain.timeline.transaction():
        read = brain.timeline.append("page", content, [link], author="download_agent@1")
        brain.timeline.append("summary", {"summary": summary}, [read], author="summary_agent@1")
        brain.timeline.append("topics", {"topics": topics}, [read], author="topics_agent@1")
    return brain.library.get(link.id)
