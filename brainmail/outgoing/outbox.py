"""Sending a mail, with its record before and its receipt after."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from brainmail.config import Config
from brainmail.errors import BrainmailError
from brainmail.library.sent_mail import AUTHOR, sent_id, was_delivered
from brainmail.mail import marks
from brainmail.outgoing.content import MailContent
from brainmail.outgoing.machines import HEADER, Stamp, machine_id
from brainmail.outgoing.rendering import Renderer
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry
from brainmail.timeline.store import Timeline

SMTP = "smtp"  # the fault's name


class Outbox:
    """The one way out for mail."""

    def __init__(self, config: Config, timeline: Timeline) -> None:
        self._config = config
        self._timeline = timeline
        # A receipt that a full disk refuses must not have its mail sent at every try.
        self._owed_receipts: dict[str, bool] = {}

    def record(self, kind: str, content: Mapping[str, Any], parents: list[str]) -> Entry:
        """Append the entry for a mail that is about to go, under a new token."""
        token = marks.new_token()
        named = {**content, **self._names(token)}
        return self._timeline.append(kind, named, parents, author=AUTHOR, id=sent_id(token))

    def _names(self, token: str) -> dict[str, str]:
        machine = machine_id(self._timeline)
        return {"token": token, "message_id": marks.message_id_for(token), "machine": machine}

    def record_digest(self, content: MailContent, **more: object) -> Entry:
        """Record a digest. A try that failed is taken up again, under the same Message-ID."""
        # What each number stands for. It holds ids only, so that erasure need not reach it.
        items = [
            {"number": line.number, "id": line.item.id, "style": section.style}
            | ({"resurfaced": True} if section.resurfaced else {})
            for section in content.sections
            for line in section.lines
        ]
        fields = {
            "period": content.period,
            "day": content.day.isoformat(),
            "items": items,
            "in_subject": [item.id for item in content.items_in_subject()],
            "saves": list(content.settles),
            **more,
        }
        last = self._timeline.latest(kinds.DIGEST)
        is_same = last and last.content == fields | self._names(last.text("token"))
        if last and is_same and not was_delivered(self._timeline, last):
            return last
        return self.record(kinds.DIGEST, fields, [])

    @contextmanager
    def delivery(
        self, mail: Entry, content: MailContent, thread: tuple[str, ...] = ()
    ) -> Iterator[bool]:
        """Send a recorded mail, and yield whether it surely arrived.

        Its receipt is committed together with what the block appends.
        """
        if mail.id not in self._owed_receipts:
            self._owed_receipts[mail.id] = self.send(content, Stamp.of(mail), thread)
        certain = self._owed_receipts[mail.id]
        with self._timeline.transaction():
            self._timeline.append(kinds.DELIVERED, {"certain": certain}, [mail], author=AUTHOR)
            yield certain
        del self._owed_receipts[mail.id]

    def prepare(self, content: MailContent) -> None:
        """Load what writing the mail takes, which leaves another machine less time to send too."""
        Renderer(self._config, self._timeline).message(content)

    def send(self, content: MailContent, stamp: Stamp, thread: tuple[str, ...] = ()) -> bool:
        """Send without a record. A BrainmailError means that it surely did not go."""
        from brainmail.outgoing.smtp import DeliveryUnknown, send

        try:
            message = Renderer(self._config, self._timeline, stamp.token).message(content, thread)
            message[HEADER] = stamp.signed(self._timeline).text()
            send(self._config, message)
        except BrainmailError as error:
            self._timeline.faults.report(SMTP, str(error))
            if isinstance(error, DeliveryUnknown):
                return False
            raise
        self._timeline.faults.clear(SMTP)
        return True
