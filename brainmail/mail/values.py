"""What a mail holds, and what it, a typed line or a row of a file turns out to be."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

from brainmail.hashing import file_hash

if TYPE_CHECKING:
    from email.message import Message

MAX_NOTE_CHARACTERS = 5_000_000


class Owner(Protocol):
    """Whose mail counts, as [me] in the config says."""

    @property
    def addresses(self) -> tuple[str, ...]: ...
    @property
    def secret_address(self) -> str | None: ...


class OwnAddresses(NamedTuple):
    """An `Owner` for a worker, which starts twice as fast if it need not load the config."""

    addresses: tuple[str, ...]
    secret_address: str | None


@dataclass(frozen=True)
class Mail:
    """A mail, with what its source knows that its bytes do not tell."""

    raw: bytes
    arrived: datetime
    sent_copy: bool
    id: str = ""  # of the whole mail, if `raw` lacks some of its parts

    def under_own_id(self, parsed: "Parsed") -> "Parsed":
        if self.id and not isinstance(parsed, Skipped):
            return replace(parsed, id=self.id)
        return parsed


@dataclass(frozen=True)
class PageCopy:
    """A link's page, which came with the link."""

    body: bytes
    content_type: str = "text/html; charset=utf-8"
    is_spare: bool = False  # it is shown only if the link cannot be read; else it is not fetched


@dataclass(frozen=True)
class Link:
    written: str  # as it stands in the source; part of the link's id
    url: str  # unwrapped, and without tracking parameters
    title: str = ""
    remark: str = ""  # the user's words on this link alone
    pasted: bool = False  # the note's words are long enough to be a copy of its page
    copy: PageCopy | None = None


@dataclass(frozen=True)
class Attachment:
    name: str
    media_type: str
    data: bytes
    is_page: bool = False  # a saved web page with no address, which is an item as a PDF is
    clip: "Attachment | None" = None  # the moving half of a Live Photo

    @cached_property
    def hash(self) -> str:
        return file_hash(self.data)


@dataclass(frozen=True)
class Placement:
    """Where HTML shows an attached picture."""

    content_id: str
    line_above: str
    is_in_blockquote: bool


@dataclass
class Content:
    text: str = ""  # with anchors, as brainmail.mail.links writes them
    aside: list[str] = field(default_factory=list)  # text that was sent, but is not shown
    files: list["Message"] = field(default_factory=list)
    mails: list["Message"] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    decorations: set[str] = field(default_factory=set)  # Content-IDs of logos and link previews
    placements: list[Placement] = field(default_factory=list)
    is_html: bool = False
    is_cut: bool = False
    is_encrypted: bool = False  # its body is, and not only a file attached to it


@dataclass(frozen=True)
class Mark:
    """What the user did to a save in another program, as the entry that it becomes."""

    kind: str
    content: Mapping[str, object]
    at: datetime | None = None  # if not when it was saved


@dataclass(frozen=True)
class Note:
    """Something that the user saved."""

    id: str
    saved_at: datetime  # has an offset
    text: str  # the body with its links and any forwarded mail, without signatures
    subject: str = ""  # empty when it is only a link or says nothing ("Note to self")
    words: str = ""  # the user's own words in the body that all of its items share
    links: tuple[Link, ...] = ()
    links_left_out: int = 0  # how many were past the cap
    article: str = ""  # a text to summarise, which makes the note an item beside its links
    aside: str = ""  # what was taken for a signature or a quote
    notices: tuple[str, ...] = ()  # a sentence for each limit that was reached
    thread: tuple[str, ...] = ()  # the Message-IDs of the mails that it follows
    attachments: tuple[Attachment, ...] = ()
    tags: tuple[str, ...] = ()
    marks: tuple[Mark, ...] = ()  # on its first link or, if it has none, on itself
    message_id: str = ""
    evidence: str = ""  # "authenticated", "sent", or nothing
    raw: bytes | None = None


@dataclass(frozen=True)
class Reply:
    """A reply to a mail of brainmail's, or a note whose subject starts with "?"."""

    id: str
    saved_at: datetime
    text: str  # only the new text, without the quoted mail
    subject: str
    message_id: str
    tokens: tuple[str, ...]  # of brainmail's mails that it refers to, nearest first; unverified
    links: tuple[Link, ...] = ()  # in the new text
    evidence: str = ""
    attachments: tuple[Attachment, ...] = ()  # of a "?" note; a reply's may be the quote's
    aside: str = ""  # what was taken for a signature


@dataclass(frozen=True)
class Skipped:
    reason: str  # one of a few fixed phrases, so that they can be counted


@dataclass(frozen=True)
class Unreadable:
    id: str
    saved_at: datetime
    reason: str
    raw: bytes


Parsed = Note | Reply | Skipped | Unreadable
