"""Telling the user, once, about a fault that has lasted a day."""

from datetime import timedelta

from brainmail import clock
from brainmail.config import Config
from brainmail.hashing import stable_id
from brainmail.library.sent_mail import SentMail
from brainmail.mail import marks
from brainmail.outgoing.content import MailContent
from brainmail.outgoing.machines import Stamp, machine_id, shortened
from brainmail.outgoing.outbox import SMTP, Outbox
from brainmail.text.wording import short_day
from brainmail.timeline.state import Fault
from brainmail.timeline.store import Timeline

PATIENCE = timedelta(days=1)
_NOTICED_WITHIN = timedelta(days=7)  # a machine that slept meets a fault later than the others

_WHAT_FAILS = {
    "imap": "brainmail cannot read your mailbox",
    "model": "brainmail cannot use the model",
    "disk": "brainmail cannot write to the disk",
    "upgrade": "brainmail cannot start its new version",
    "sync": "brainmail cannot sync its folder",
    "embeddings": "brainmail cannot search by meaning",
    "reranker": "brainmail cannot download the reranker",
    "folder": "brainmail cannot use a file in its sync folder",
}
_MEANWHILE = {
    "imap": "Your notes wait in the mailbox, and none is lost.",
    "disk": "Your notes wait in the mailbox, and none is lost.",
    "upgrade": "Your notes wait in the mailbox, and none is lost.",
    "model": 'Summaries are built-in ones meanwhile. To do without a model, set provider = "none" '
    "under [model] in config.toml.",
    "embeddings": "Search goes by words meanwhile.",
    "reranker": "Answers choose their passages by words meanwhile.",
}
_OPTIONAL = ("model", "embeddings", "reranker")
_CHECK = '"brainmail doctor" checks every part and names each fix.'


def untold(timeline: Timeline) -> list[Fault]:
    """Return the lasting faults that neither this machine nor another has mailed about."""
    return [f for f in _lasting(timeline) if not (f.told or _told_elsewhere(timeline, f))]


def send_alert(config: Config, timeline: Timeline, outbox: Outbox, fault: Fault) -> None:
    text = [f"Since {_since(config, fault)}: {fault.message}", _MEANWHILE.get(fault.area), _CHECK]
    today, headline = clock.today(config.zone), _headline(fault)
    content = MailContent("alert", today, headline, headline, [line for line in text if line])
    stamp = Stamp(marks.new_token(), "alert", clock.to_ns(clock.now()), about=_key(fault))
    outbox.send(content, stamp)
    timeline.faults.mark_told(fault.name)


def _key(fault: Fault) -> str:
    """Name a fault by its words, which two machines with the same fault share."""
    return shortened(stable_id(fault.name, fault.message))


def _told_elsewhere(timeline: Timeline, fault: Fault) -> bool:
    told, since = SentMail(timeline).seen_about(_key(fault)), fault.since - _NOTICED_WITHIN
    return any(by != machine_id(timeline) and at > clock.to_ns(since) for by, at in told.items())


def warnings(config: Config, timeline: Timeline) -> list[str]:
    """Return a line for each lasting fault. What is optional is mentioned once."""
    last = SentMail(timeline).latest("day")
    return [
        f"{_headline(fault)}, since {_since(config, fault)}. {fault.message}"
        for fault in _lasting(timeline)
        if fault.area not in _OPTIONAL
        or not last
        or last.at_ns < clock.to_ns(fault.since + PATIENCE)
    ]


def _lasting(timeline: Timeline) -> list[Fault]:
    # A fault of sending cannot be mailed, and is over if this mail can be.
    faults = (fault for fault in timeline.faults.all() if fault.name != SMTP)
    return [fault for fault in faults if clock.now() - fault.since >= PATIENCE]


def _headline(fault: Fault) -> str:
    return _WHAT_FAILS.get(fault.area, "brainmail needs your attention")


def _since(config: Config, fault: Fault) -> str:
    return short_day(fault.since.astimezone(config.zone).date())
