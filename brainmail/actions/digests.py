"""Digests on demand: printing or mailing one now, and looking at those that went out."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from brainmail import clock
from brainmail.accounts.endpoints import sends_mail
from brainmail.actions.result import Result
from brainmail.brain import Brain
from brainmail.digest import archive
from brainmail.errors import UsageError
from brainmail.library.sent_mail import SentMail, numbered_ids
from brainmail.outgoing import alerts
from brainmail.outgoing.content import MailContent, MailKind
from brainmail.outgoing.outbox import SMTP
from brainmail.outgoing.rendering import Renderer
from brainmail.text.wording import count_of, period_title


@dataclass(frozen=True)
class Listed:
    """A digest or a review that went out, as a list shows it."""

    id: str
    period: str
    title: str
    subject: str
    size: int


def preview(brain: Brain, period: MailKind, day: date | None, *, html: bool = False) -> Result:
    """Return the next digest, or that of a day, as it would be mailed."""
    _check(period, day)
    content = brain.digest_sender.compose(period, day)
    if content.is_empty:
        return _nothing(period, day)
    renderer = Renderer(brain.config, brain.timeline)
    return Result((renderer.html if html else renderer.text)(content).rstrip())


def send(brain: Brain, period: MailKind, day: date | None) -> Result:
    """Mail the next digest, or that of a day, even if one went today."""
    _check(period, day)
    content = brain.digest_sender.send_now(period, day)
    if content.is_empty:
        return _nothing(period, day)
    items = count_of(sum(1 for _ in content.lines()), "item")
    # A fault that is left means that the server took the mail, and did not confirm that.
    doubts = tuple(fault.message for fault in brain.timeline.faults.all() if fault.name == SMTP)
    sentence = f"Sent the {content.name} to {brain.config.me.recipient}, with {items}."
    return Result(sentence, remarks=doubts)


def _check(period: MailKind, day: date | None) -> None:
    if day and day.year == date.max.year and period != "day":
        raise UsageError(f"The calendar ends in {day.year}. Give an earlier date.")


def _nothing(period: MailKind, day: date | None) -> Result:
    why = "Nothing was saved then." if day or period != "day" else "Nothing is due for a digest."
    return Result("", remarks=(why,))


def are_mailed(brain: Brain) -> bool:
    return sends_mail(brain.config)


def upcoming(brain: Brain) -> MailContent:
    """Return the next digest as it would go out now, but for a model's opening lines."""
    warnings = alerts.warnings(brain.config, brain.timeline)
    today = clock.today(brain.config.zone)
    return _draft(brain, SentMail(brain.timeline).revision(), today, *warnings)


@lru_cache(maxsize=1)
def _draft(brain: Brain, *_as_of: object) -> MailContent:
    """Drafting relates each new save to the whole library, so it is kept until `_as_of` changes."""
    return brain.digest_sender.draft()


def past(brain: Brain, limit: int, offset: int) -> list[Listed]:
    """Return what went out, newest first."""
    listed = []
    for sent in SentMail(brain.timeline).recorded()[::-1][offset : offset + limit]:
        size = len(numbered_ids(brain.timeline[sent.id]))
        title = period_title(sent.period, sent.day)
        subject = archive.subject_of(brain.library, sent)
        listed.append(Listed(sent.id, sent.period, title, subject, size))
    return listed


def content_of(brain: Brain, id: str) -> MailContent | None:
    """Return the digest that went out under this id."""
    sent = next((s for s in SentMail(brain.timeline).recorded() if s.id == id), None)
    return archive.as_sent(brain.library, sent) if sent else None
