"""What a file is, told by how it starts, and which reader takes it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import webencodings

from brainmail.mail.headers import Headers, without_lead_in
from brainmail.media.types import item_kind, media_type_of
from brainmail.sources.files import mbox, messages
from brainmail.sources.files.bookmarks import read_bookmarks
from brainmail.sources.files.companions import is_companion
from brainmail.sources.files.dates import DateOrder
from brainmail.sources.files.messages import StoredMessage
from brainmail.sources.files.passwords import is_password_file
from brainmail.sources.files.records import is_records, read_records
from brainmail.sources.files.rows import LinkRow
from brainmail.sources.files.tables import find_layout, read_table
from brainmail.sources.files.url_lists import is_url_list, read_url_list
from brainmail.sources.files.walk import SourceFile
from brainmail.sources.saved_pages import ENDINGS, is_bookmarks

_TEXT_SAMPLE_BYTES = 32 * 1024
_EMLX = re.compile(rb"\d{1,10} *\r?\n(?=[!-9;-~]+:)")
_STARTS_WITH_HEADER = re.compile(rb"[A-Za-z][\w-]*[ \t]*:(?!//)")
# These may be full of links, but are no list of them: markup, JSON, RTF, PDF, and binary data.
_NOT_PLAIN_TEXT = re.compile(
    r"""\s*(?:<(?!(?i:https?):)|\{|\[\s*[{"]|%PDF)|[^\0]{0,1000}\0[^\0]*\0"""
)
_PAGE_STARTS = ("<", "bplist")
_CONTENTS_PAGES = ("index.html", "archive_browser.html")
_MAIL_HEADERS = ("to", "date", "subject", "message-id", "received", "mime-version", "return-path")


@dataclass(frozen=True)
class MailFormat:
    read: Callable[[SourceFile, Iterator[bytes]], Iterator[StoredMessage]]


@dataclass(frozen=True)
class LinkFormat:
    read: Callable[[str], list[LinkRow]]
    is_typed: bool = False  # people edit it, so a date that cannot be read is theirs to correct
    usual_order: DateOrder | None = None
    is_json: bool = False


class PageFormat:
    """One web page, as a browser saved it."""


class ItemFormat:
    """A file that is an item by itself, such as a PDF, a picture or a recording."""


class PasswordFormat:
    """Passwords or payment cards, which are never read."""


ImportFormat = MailFormat | LinkFormat | PageFormat | ItemFormat | PasswordFormat


def recognise(file: SourceFile, head: bytes) -> ImportFormat | None:
    if _is_attachment(file.parts) or is_companion(file):
        return None
    if mail := _mail_format(head):
        return mail
    if head and item_kind(media_type_of(file.parts[-1], head)):
        is_hidden = any(part.startswith((".", "__MACOSX")) for part in file.parts[1:])
        return None if is_hidden else ItemFormat()
    text, _ = webencodings.decode(head[:_TEXT_SAMPLE_BYTES], "utf-8")
    if is_bookmarks(text):
        return LinkFormat(read_bookmarks)
    if _is_page(file, text):
        return PageFormat()
    if is_password_file(text):
        return PasswordFormat()
    # What is filed as mail but does not look like it is still kept, as unreadable.
    name = file.parts[-1].lower()
    if (name.endswith(".eml") or messages.delivery_time(file)) and not name.startswith("."):
        return MailFormat(messages.in_eml)
    return _link_format(file, text)


def _is_attachment(parts: Sequence[str]) -> bool:
    """Apple Mail unpacks attachments beside the mail, and they may be anybody's files."""
    return "Attachments" in parts[:-1] and any(part.endswith(".mbox") for part in parts[:-1])


def _is_page(file: SourceFile, text: str) -> bool:
    """Browsers put a page's frames and advertisements beside it, in a folder named "…_files"."""
    is_named_so = file.parts[-1].lower().endswith(ENDINGS) and text.lstrip().startswith(
        _PAGE_STARTS
    )
    return is_named_so and not any(part.endswith("_files") for part in file.parts[1:-1])


def is_users_own(file: SourceFile, page: bytes) -> bool:
    """Tell a page with no address that the user saved from those that come with an export."""
    is_zipped, is_contents = file.modified is None, file.parts[-1] in _CONTENTS_PAGES
    return file.named or not (is_zipped or is_contents or b"<title" not in page.lower())


def _mail_format(head: bytes) -> MailFormat | None:
    start = without_lead_in(head)
    if mbox.SEPARATOR.match(b"\n" + start):
        return MailFormat(messages.in_mbox)
    if _EMLX.match(head) and _has_mail_headers(head):
        return MailFormat(messages.in_emlx)
    if _STARTS_WITH_HEADER.match(start) and _has_mail_headers(start):
        return MailFormat(messages.in_eml)
    return None


def _has_mail_headers(head: bytes) -> bool:
    headers = Headers(head)
    return sum(name in headers for name in _MAIL_HEADERS) >= (1 if "from" in headers else 3)


def _link_format(file: SourceFile, text: str) -> LinkFormat | None:
    if is_records(text, named=file.named):
        return LinkFormat(partial(read_records, label=file.label), is_json=True)
    if _NOT_PLAIN_TEXT.match(text):
        return None
    called_csv = file.parts[-1].lower().endswith((".csv", ".tsv"))
    if layout := find_layout(text, called_csv=called_csv):
        read = partial(read_table, layout=layout, label=file.label)
        return LinkFormat(read, is_typed=True, usual_order=layout.usual_order)
    return LinkFormat(read_url_list) if is_url_list(text, named=file.named) else None
