"""One pass over one account, as a stream of raw mail and cursors. This knows no database."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

from imapclient import IMAPClient

from brainmail.accounts.endpoints import Endpoint
from brainmail.accounts.folders import Folder, folders_to_read, has_labels
from brainmail.accounts.imap import Session
from brainmail.config import Imap, Me
from brainmail.hashing import stable_id
from brainmail.mail import senders
from brainmail.mail.headers import Headers
from brainmail.mail.values import Mail, Skipped
from brainmail.sources import large_mail
from brainmail.sources.imap import selected
from brainmail.sources.imap.selected import Extent, MailPreview

BATCH_MAILS = 500  # their UIDs must fit in a command of 8 KB
BATCH_BYTES = 8_000_000
LARGE_BYTES = 1_000_000  # from here on, a few more round trips cost less than a second download
COPY_BYTES = 200_000  # how much of a large mail's copy is read, for its evidence and its question
MAX_FAILURES = 20  # a folder and pass; singling out one bad mail of a batch takes up to ten


@dataclass(frozen=True)
class Cursor:
    """How far one folder has been read. It holds only while `uidvalidity` and `rules` do."""

    uidvalidity: int
    rules: str  # a hash of the settings that decide what is a note
    backlog_end: int  # mail with a lower UID was already there when the folder was first read
    next_uid: int = 1
    missing: tuple[int, ...] = ()  # UIDs passed over because the server did not hand them out
    counted_end: int = 0  # mail with a lower UID is being read again, and counts only if it is new

    @classmethod
    def from_state(cls, stored: dict[str, Any]) -> "Cursor":
        """Return the stored cursor. One of release 0.1 starts again, as it may have passed mail."""
        cursor = replace(cls(**stored), missing=tuple(stored["missing"]))
        if "counted_end" in stored:
            return cursor
        backlog_end = max(cursor.backlog_end, cursor.next_uid)
        return cls(cursor.uidvalidity, cursor.rules, backlog_end, counted_end=cursor.next_uid)


@dataclass(frozen=True)
class PolledMail(Mail):
    live: bool = False  # came after the backlog, so a command or question in it wants an answer
    counted: bool = False  # see Cursor.counted_end
    fingerprint: str = ""  # of a large mail, by which its copy in another folder is known
    is_copy: bool = False  # so `raw` lacks its large parts


@dataclass(frozen=True)
class FetchedMail:
    """Raw mail from one folder, and the cursor that has passed it."""

    folder: str
    cursor: Cursor
    mails: tuple[PolledMail, ...] = ()
    skipped: tuple[str, ...] = ()  # one reason for each mail that was not worth downloading
    left: int = 0  # how many more the folder is known to hold


def scan(
    endpoint: Endpoint,
    account: Imap,
    me: Me,
    cursors: Mapping[str, Cursor],
    downloaded: dict[str, str],
) -> Generator[FetchedMail, None, None]:
    """Yield what the cursors, which are by folder name, have not passed yet.

    `downloaded` has the folder of each large mail that is known, by fingerprint, and is added to.
    """
    with Session(endpoint) as session:
        folders = folders_to_read(session.client, account, me)
        # All of a new folder is backlog, so meet a new reply in a known folder first.
        folders.sort(key=lambda folder: folder.name not in cursors)
        scans = [_FolderScan(session, folder, me, downloaded) for folder in folders]
        for folder, folder_scan in zip(folders, scans, strict=True):
            yield from folder_scan.new_mail(cursors.get(folder.name))
        for folder_scan in scans:
            yield from folder_scan.missing_mail()


@dataclass(frozen=True)
class _Whole:
    """A mail that is to be downloaded as it is."""

    fingerprint: str = ""


class _FolderScan:
    _cursor: Cursor

    def __init__(
        self, session: Session, folder: Folder, me: Me, downloaded: dict[str, str]
    ) -> None:
        self._session = session
        self._downloaded = downloaded
        self._folder = folder
        self._me = me
        # Under require_sent_copy, a From header outside Sent proves nothing.
        secret_only = me.require_sent_copy and folder.role != "sent"
        self._rules = me.model_copy(update={"addresses": ()}) if secret_only else me
        # Notes to self nearly all have the same few address headers.
        self._refusal = lru_cache(1024)(partial(senders.skip_reason, me=self._rules))
        self._to_retry: tuple[int, ...] = ()
        self._left = 0
        self._failures = 0
        self._gave_up = False

    def new_mail(self, stored: Cursor | None) -> Iterator[FetchedMail]:
        extent = selected.select(self._session.client, self._folder.name)
        self._cursor = _resumed(stored, extent, self._me)
        self._to_retry = self._cursor.missing
        reported = stored
        windows = selected.windows(self._session.client, self._cursor.next_uid, extent)
        for number, window in enumerate(windows, 1):
            uids = self._candidates(window)
            self._left = len(uids) + (len(windows) - number) * selected.WINDOW
            for group in _groups(uids):
                yield from self._read(group)
            reported = self._cursor = replace(self._cursor, next_uid=window.stop)
            yield FetchedMail(self._folder.name, self._cursor, left=self._left)
        self._cursor = replace(self._cursor, next_uid=max(self._cursor.next_uid, extent.end))
        if self._cursor != reported:
            yield FetchedMail(self._folder.name, self._cursor)

    def missing_mail(self) -> Iterator[FetchedMail]:
        """Ask again for what earlier passes did not get.

        A mail that fails ends the attempt and goes to the back, so each gets its turn.
        """
        if not (self._to_retry and self._reselect()):
            return
        self._gave_up = False
        for group in _groups(self._to_retry):
            there = selected.still_there(self._session.client, group)
            yield self._past([uid for uid in group if uid not in there])
            for batch in self._read([uid for uid in group if uid in there]):
                yield batch
                if self._gave_up:
                    return

    def _candidates(self, window: range) -> list[int]:
        try:
            return selected.candidates(self._session.client, window, self._rules)
        except IMAPClient.Error as error:  # one damaged mail fails a whole fetch of headers
            self._recover(error)
            return selected.all_in(self._session.client, window)

    def _read(self, uids: Sequence[int]) -> Iterator[FetchedMail]:
        try:
            previews = selected.previews(self._session.client, uids)
            reasons = {uid: self._reason(preview) for uid, preview in previews.items()}
            wanted = {uid: preview for uid, preview in previews.items() if not reasons[uid]}
            for part in _within_budget(uids, wanted):
                yield self._download(part, wanted, reasons)
                uids = uids[len(part) :]
        except IMAPClient.Error as error:
            # One damaged mail can fail a whole fetch. Halve the rest until it stands alone.
            self._recover(error)
            if len(uids) == 1:
                self._gave_up = True
                yield self._past(uids, missing=uids)
            else:
                yield from self._read(uids[: len(uids) // 2])
                yield from self._read(uids[len(uids) // 2 :])

    def _reason(self, preview: MailPreview) -> str | None:
        if b"\\draft" in preview.flags:
            return senders.DRAFT
        if b"\\deleted" in preview.flags:
            return senders.JUNK
        return self._refusal(preview.addresses)

    def _download(
        self, uids: Sequence[int], wanted: dict[int, MailPreview], reasons: dict[int, str | None]
    ) -> FetchedMail:
        mails: dict[int, PolledMail] = {}
        whole: dict[int, str] = {}  # with the fingerprint of each that is large
        for uid in filter(wanted.__contains__, uids):
            match self._plan(uid, wanted[uid]) if wanted[uid].size >= LARGE_BYTES else _Whole():
                case _Whole(fingerprint):
                    whole[uid] = fingerprint
                case Skipped() as refused:
                    reasons[uid] = refused.reason
                case PolledMail() as reduced:
                    mails[uid] = reduced
        for uid, raw in selected.bodies(self._session.client, list(whole)).items():
            mails[uid] = self._mail(uid, wanted[uid], raw, whole[uid])
        for mail in mails.values():
            if mail.fingerprint and not mail.is_copy:
                self._downloaded[mail.fingerprint] = self._folder.name
        uncounted = (uid for uid in uids if uid >= self._cursor.counted_end)
        skipped = tuple(reason for uid in uncounted if (reason := reasons.get(uid)))
        missing = [uid for uid in uids if uid not in mails and not reasons.get(uid)]
        in_order = tuple(mails[uid] for uid in sorted(mails))
        return replace(self._past(uids, missing), mails=in_order, skipped=skipped)

    def _plan(self, uid: int, preview: MailPreview) -> PolledMail | Skipped | _Whole | None:
        """Look at a large mail's parts before downloading it. None leaves it for the next pass."""
        try:
            return self._by_parts(uid, preview)
        except IMAPClient.Error as error:
            self._recover(error)
        except selected.PartWithheld:
            pass
        return _Whole() if preview.size <= large_mail.MAX_MAIL_BYTES else None

    def _by_parts(self, uid: int, preview: MailPreview) -> PolledMail | Skipped | _Whole:
        parts = selected.large_mail_at(self._session.client, uid, preview.size)
        mail = self._mail(uid, preview, parts.head)
        if reason := senders.refusal(Headers(parts.head), self._me, mail.sent_copy):
            return Skipped(reason)
        mail = replace(mail, fingerprint=parts.fingerprint())
        # A folder holds one copy of a mail, so a likeness within it is not relied on.
        if self._downloaded.get(mail.fingerprint, self._folder.name) != self._folder.name:
            return replace(mail, raw=parts.reduced(COPY_BYTES), is_copy=True)
        if preview.size <= large_mail.MAX_MAIL_BYTES:
            return _Whole(mail.fingerprint)
        return replace(mail, id=parts.id_by_ends(), raw=parts.reduced(large_mail.MAX_MAIL_BYTES))

    def _mail(
        self, uid: int, preview: MailPreview, raw: bytes, fingerprint: str = ""
    ) -> PolledMail:
        is_sent = self._folder.role == "sent" or b"\\sent" in preview.flags
        # Gmail can label mail as sent for its From address alone.
        if is_sent and has_labels(self._session.client) and senders.is_forged(Headers(raw)):
            is_sent = False
        return PolledMail(
            raw,
            preview.arrived,
            sent_copy=is_sent,
            live=uid >= self._cursor.backlog_end,
            counted=uid < self._cursor.counted_end,
            fingerprint=fingerprint,
        )

    def _past(self, uids: Sequence[int], missing: Sequence[int] = ()) -> FetchedMail:
        """Move the cursor past the UIDs, and return an empty batch that records it."""
        passed = set(uids)
        self._cursor = replace(
            self._cursor,
            next_uid=max(self._cursor.next_uid, max(uids, default=0) + 1),
            missing=(*(uid for uid in self._cursor.missing if uid not in passed), *missing),
        )
        self._left = max(0, self._left - len(uids))
        return FetchedMail(self._folder.name, self._cursor, left=self._left)

    def _recover(self, error: Exception) -> None:
        self._failures += 1
        if self._failures > MAX_FAILURES:
            raise error
        if isinstance(error, IMAPClient.AbortError):
            self._session.reconnect()
        if not self._reselect():  # which also drops what imaplib kept of the failed reply
            raise error

    def _reselect(self) -> bool:
        """Open the folder again, and tell whether its UIDs still mean the same mail."""
        extent = selected.select(self._session.client, self._folder.name)
        return extent.uidvalidity == self._cursor.uidvalidity


def rules_of(me: Me) -> str:
    """Return a hash of the settings that decide what is a note."""
    addresses = sorted({address.lower() for address in me.addresses})
    return stable_id(*addresses, me.secret_address or "", str(me.require_sent_copy))


def _resumed(stored: Cursor | None, extent: Extent, me: Me) -> Cursor:
    rules = rules_of(me)
    if stored and (stored.uidvalidity, stored.rules) == (extent.uidvalidity, rules):
        return stored
    return Cursor(extent.uidvalidity, rules, backlog_end=extent.end)


def _groups(uids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (uids[start : start + BATCH_MAILS] for start in range(0, len(uids), BATCH_MAILS))


def _within_budget(uids: Sequence[int], wanted: dict[int, MailPreview]) -> Iterator[list[int]]:
    """Split the UIDs so that each part downloads at most BATCH_BYTES, or a single mail."""
    part: list[int] = []
    total = 0
    for uid in uids:
        size = wanted[uid].size if uid in wanted else 0
        if total and size and total + size > BATCH_BYTES:
            yield part
            part, total = [], 0
        part.append(uid)
        total += size
    if part:
        yield part
