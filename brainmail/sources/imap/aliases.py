"""Finding the other addresses from which the user writes to themselves. Only headers are read."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from brainmail.accounts.credentials import Secret
from brainmail.accounts.endpoints import imap_endpoint
from brainmail.accounts.folders import folders_to_read
from brainmail.accounts.imap import Session
from brainmail.config import Config, Imap, Me
from brainmail.mail.headers import Headers, NamedAddress
from brainmail.mail.senders import account_of
from brainmail.sources.imap import selected
from brainmail.text.wording import count_of, listed

NEWEST_MAILS = 5_000  # of each folder

_MOST_OFFERED = 6
_MOST_NAMED = 3
_IN_BULK = ("list-id", "list-unsubscribe", "precedence", "auto-submitted", "x-brainmail")


@dataclass(frozen=True)
class Survey:
    """What the newest mails show. `others` has the notes that each likely address would add."""

    notes: int
    others: dict[str, int]
    addresses: tuple[str, ...]
    senders: dict[str, int]  # who writes to the user alone most often, and is never written to

    def sentence(self) -> str:
        between = f"from and to {' or '.join(self.addresses)}"
        if self.notes:
            return f"The newest mails hold about {count_of(self.notes, 'note')} {between}."
        said = f"None of the newest mails is {between}, so the library may stay empty."
        if self.others:
            return said
        said += " If you write from another address, add it to addresses under [me]."
        senders = [f"{sender} ({number:,})" for sender, number in self.senders.items()]
        return f"{said} The commonest senders are {listed(senders)}." if senders else said


class _PersonalMail(NamedTuple):
    sender: NamedAddress
    recipients: tuple[NamedAddress, ...]
    was_sent: bool  # by this account

    @property
    def people(self) -> tuple[NamedAddress, ...]:
        return (self.sender, *self.recipients)


def survey(config: Config, account: Imap, secret: Secret | None = None) -> Survey:
    with Session(imap_endpoint(config, account), secret) as session:
        headers = [
            (Headers(raw), folder.role == "sent")
            for folder in folders_to_read(session.client, account, config.me)
            for raw in selected.newest_headers(
                session.client,
                folder.name,
                NEWEST_MAILS,
                ("message-id", "from", "to", "cc", *_IN_BULK),
            )
        ]
    return survey_of(headers, config.me)


def survey_of(headers: list[tuple[Headers, bool]], me: Me) -> Survey:
    """Count the mails that are between the user's addresses and at most one other."""
    mails, mine = list(_personal(headers)), {account_of(address) for address in me.addresses}
    names = {
        _plain(person.name)
        for mail in mails
        for person in mail.people
        if account_of(person.address) in mine
    } - {""}
    counts: Counter[str] = Counter()
    likely: dict[str, str] = {}
    for mail in mails:
        others: dict[str, NamedAddress] = {}
        for person in mail.people:
            if (key := account_of(person.address)) not in mine:
                others.setdefault(key, person)  # as the sender, if it is that too
        if len(others) <= 1:
            counts[next(iter(others), "")] += 1
        for key, other in others.items():
            if _is_the_user(other, mail, names, mine):
                likely.setdefault(key, re.sub(r"\+[^@]*", "", other.address))
    ranked = [(likely[key], count) for key, count in counts.most_common() if key in likely]
    return Survey(counts[""], dict(ranked[:_MOST_OFFERED]), me.addresses, _senders(mails, mine))


def _senders(mails: list[_PersonalMail], mine: set[str]) -> dict[str, int]:
    """People write back to other people, and seldom to their own other address."""
    known = mine | {account_of(person.address) for mail in mails for person in mail.recipients}
    counts = Counter(
        mail.sender.address
        for mail in mails
        if account_of(mail.sender.address) not in known
        and all(account_of(person.address) in mine for person in mail.recipients)
    )
    return dict(counts.most_common(_MOST_NAMED))


def _personal(headers: list[tuple[Headers, bool]]) -> Iterator[_PersonalMail]:
    """Yield each mail that one person wrote, once. Sent comes first, so its copy is the one."""
    seen = set()
    for mail, was_sent in headers:
        senders, recipients, id = (
            mail.mailboxes("from"),
            mail.mailboxes("to", "cc"),
            mail.raw("message-id"),
        )
        is_personal = len(senders) == 1 and recipients and not any(h in mail for h in _IN_BULK)
        if is_personal and not (id and id in seen):
            seen.add(id)
            yield _PersonalMail(senders[0], tuple(recipients), was_sent)


def _is_the_user(other: NamedAddress, mail: _PersonalMail, names: set[str], mine: set[str]) -> bool:
    """It sends from this account, has the user's name, or writes to itself under no other name."""
    key, name = account_of(other.address), _plain(other.name)
    if mail.was_sent and other == mail.sender:
        return True
    if (name or _name_in(other.address)) in names or name in set(map(_name_in, mine)) - {""}:
        return True
    writes_to_itself = all(account_of(person.address) == key for person in mail.people)
    shares_a_user_name = key.partition("@")[0] in {own.partition("@")[0] for own in mine}
    return (writes_to_itself or shares_a_user_name) and not (name and names)


def _name_in(address: str) -> str:
    """Return the name that "kim.lee@" spells out, if the address has one."""
    words = re.findall(r"[^\W\d_]+", re.split("[+@]", address)[0])
    return _plain(" ".join(words)) if len(words) > 1 else ""


def _plain(name: str) -> str:
    """Make "Lee, Kim J. (Sales)", as an employer writes it, the same as "Kim Lee"."""
    words = re.sub(r"\(.*?\)|\[.*?\]|,", " ", name.casefold()).split()
    full = [word for word in words if not re.fullmatch(r"[a-z]\.?", word)]
    return "" if "@" in name else " ".join(sorted(full if len(full) > 1 else words))
