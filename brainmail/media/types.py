"""The table of content types, which all other code asks what a file is and what to do with it.

To read a new type, write its reader and add a row to TYPES.
"""

import re
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Literal
from urllib.parse import urlsplit

from brainmail.media.values import Page, ReadError, Resource
from brainmail.text.wording import listed

ItemKind = Literal["file", "picture", "recording", "video"]

SNIFFED_BYTES = 1024
MAX_MEDIA_MB = 500  # of a file that is dropped, imported or uploaded: it is stored in one piece

_UNTYPED = "application/octet-stream"
_UNLABELLED = {
    "",
    _UNTYPED,
    "binary/octet-stream",
    "application/download",
    "application/force-download",
    "application/x-download",
}


@dataclass(frozen=True)
class ContentType:
    """One row. It names functions as "module:function", so that each is imported when needed."""

    name: str  # in the plural, for messages
    labels: tuple[str, ...]  # every media type in use, the usual one first
    endings: tuple[str, ...]  # these decide only for a file labelled as plain text, or not at all
    magic: bytes = b""  # a pattern that the first bytes match
    reader: str = ""  # takes a Resource, and returns a Page or raises ReadError
    reads_links: bool = False  # if not, a link to one is refused
    # The kind of item that an attached or dropped one is. With none it is only kept and listed.
    # Pictures, recordings and videos have no reader here: each has agents of its own.
    item_kind: ItemKind | None = None
    cut_short: str = ""  # takes bytes that begin with `magic`, and says if their end is missing
    shown_inline: bool = False  # Markdown viewers can show it

    def begins(self, data: bytes) -> bool:
        """Whether the data starts as this type does."""
        return bool(self.magic and re.match(self.magic, data, re.DOTALL))


def _picture(name: str, label: str, magic: bytes, *endings: str) -> ContentType:
    return ContentType(
        f"{name} pictures",
        (label,),
        endings,
        magic,
        item_kind="picture",
        cut_short="brainmail.media.pictures:is_cut_short",
        shown_inline=True,
    )


def _recording(subtypes: str, magic: bytes, *endings: str) -> ContentType:
    labels = tuple(f"audio/{subtype}" for subtype in subtypes.split())
    return ContentType(
        "recordings", labels, endings, magic, reads_links=True, item_kind="recording"
    )


def _video(subtypes: str, magic: bytes, *endings: str) -> ContentType:
    labels = tuple(f"video/{subtype}" for subtype in subtypes.split())
    return ContentType("videos", labels, endings, magic, item_kind="video", cut_short=_MP4_CUT)


_MP4_CUT = "brainmail.media.containers:is_mp4_cut_short"
_M4A = replace(
    _recording("mp4 x-m4a m4a x-m4b", rb"....ftypM4[AB] ", ".m4a", ".m4b"), cut_short=_MP4_CUT
)
_MP4 = _video("mp4 x-m4v", rb"....ftyp(?:iso[m2-9]|mp4[12]|avc1|M4V |dash|3gp)", ".mp4", ".m4v")
_HTML = ContentType(
    "web pages",
    labels=("text/html", "application/xhtml+xml"),
    endings=(".html", ".htm", ".xhtml"),
    magic=rb"(?i)<!doctype html|<html",
    reader="brainmail.media.webpage:read_html",
    reads_links=True,
)
_TEXT = ContentType(
    "text",
    labels=("text/plain",),
    endings=(".txt", ".text"),
    reader="brainmail.media.plain:read_text",
    reads_links=True,
)
_MARKDOWN = ContentType(
    "text",
    labels=("text/markdown", "text/x-markdown"),
    endings=(".md", ".markdown"),
    reader="brainmail.media.plain:read_markdown",
    reads_links=True,
)
TYPES = (
    _HTML,
    ContentType(
        "PDFs",
        labels=("application/pdf", "application/x-pdf"),
        endings=(".pdf",),
        magic=rb"%PDF-",
        reader="brainmail.media.pdf:read_pdf",
        reads_links=True,
        item_kind="file",
        cut_short="brainmail.media.pdf:is_cut_short",
    ),
    _TEXT,
    _MARKDOWN,
    _picture("JPEG", "image/jpeg", rb"\xff\xd8\xff", ".jpg", ".jpeg"),
    _picture("PNG", "image/png", rb"\x89PNG\r\n", ".png"),
    replace(
        _picture("HEIC", "image/heic", rb"....ftyp(?:hei[cxms]|hev[cx]|m[is]f1)", ".heic", ".heif"),
        labels=("image/heic", "image/heif"),
        shown_inline=False,
    ),
    _picture("GIF", "image/gif", rb"GIF8[79]a", ".gif"),
    _picture("WebP", "image/webp", rb"RIFF....WEBP", ".webp"),
    _M4A,
    _recording(
        "mpeg mp3 x-mp3 mpeg3 x-mpeg", rb"ID3[\x02-\x04]|\xff[\xe3\xf2\xf3\xfa\xfb]", ".mp3"
    ),
    replace(
        _recording("wav x-wav wave vnd.wave", rb"RIFF....WAVE", ".wav"),
        cut_short="brainmail.media.containers:is_wav_cut_short",
    ),
    _recording("ogg opus vorbis", rb"OggS\0", ".ogg", ".oga", ".opus"),
    _recording("flac x-flac", rb"fLaC[\0\x80]", ".flac"),
    _recording("aac x-aac", rb"\xff[\xf1\xf9]", ".aac"),
    _recording("x-caf", rb"caff\x00\x01", ".caf"),
    _video("quicktime", rb"....ftypqt  ", ".mov"),
    _MP4,
)
PAGE_ENDINGS = _HTML.endings
TEXT_ENDINGS = _TEXT.endings + _MARKDOWN.endings


def label_in(content_type: str) -> str:
    """Return the media type in a Content-Type header."""
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def media_type_of(name: str, data: bytes, declared: str = _UNTYPED) -> str:
    """Return the label to store with a file. Trust the bytes, then the label, then the name."""
    import mimetypes

    # Text of any type may begin with markup.
    if sniffed := next((row for row in TYPES if row is not _HTML and row.begins(data)), None):
        # Only Apple marks an MP4 that holds nothing but sound.
        is_sound = sniffed is _MP4 and _M4A in (_named(name), _labelled(declared))
        return (_M4A if is_sound else sniffed).labels[0]
    is_labelled = declared != _UNTYPED and re.fullmatch(r"[\w.+-]+/[\w.+-]+", declared, re.A)
    named = _named(name)
    if named and (not is_labelled or (named.item_kind and _name_decides(named, declared))):
        return named.labels[0]
    return declared if is_labelled else mimetypes.guess_type(name)[0] or _UNTYPED


def item_kind(label: str) -> ItemKind | None:
    """Return the kind of item that an attached or dropped file is, or None if it is only kept."""
    row = _labelled(label)
    return row.item_kind if row else None


def is_media(label: str) -> bool:
    """Whether it is a picture, a recording or a video."""
    return item_kind(label) in ("picture", "recording", "video")


def is_playable(label: str) -> bool:
    return item_kind(label) in ("recording", "video")


def usual_label(label: str) -> str:
    """Return the label by which browsers know a type."""
    row = _labelled(label)
    return row.labels[0] if row else _UNTYPED


def recording_at(url: str, content_type: str, body: bytes) -> str:
    """Return the label of what a link served if it is a recording, and else ""."""
    start = body[:SNIFFED_BYTES]
    label = media_type_of(urlsplit(url).path, start, label_in(content_type) or _UNTYPED)
    is_page = _HTML.begins(start.lstrip(b"\xef\xbb\xbf \t\r\n"))  # a wall, under the file's label
    return label if item_kind(label) == "recording" and not is_page else ""


def is_shown_inline(label: str) -> bool:
    """Whether an exported note can show the file, rather than link to it."""
    row = _labelled(label)
    return bool(row and row.shown_inline)


def is_cut_short(data: bytes) -> bool:
    """Whether this is only the start of a file. Some types, such as text, have no end to find."""
    return any(_function(r.cut_short)(data) for r in TYPES if r.cut_short and r.begins(data))


def check_label(content_type: str) -> None:
    """Refuse a link whose label alone shows that it is not read."""
    label = label_in(content_type)
    row = _labelled(label)
    if label not in _UNLABELLED and not (row and row.reads_links):
        raise _unsupported(label)


def type_to_read(content_type: str, body: bytes, url: str) -> ContentType:
    """Tell how to read what `url` served, or an attached file if there is no URL, or refuse it."""
    if url:
        check_label(content_type)
        if recording := _labelled(recording_at(url, content_type, body)):
            return recording
    label = label_in(content_type)
    row = _likeliest(label, body[:SNIFFED_BYTES].lstrip(b"\xef\xbb\xbf \t\r\n"), urlsplit(url).path)
    if not row or not row.reader or (url and not row.reads_links):
        raise _unsupported(label)
    return row


def read(resource: Resource) -> Page:
    """Read a page or file with its type's reader, or raise ReadError."""
    row = type_to_read(resource.content_type, resource.body, resource.url)
    if not row.reader:
        raise ReadError("unsupported type", "A recording is read only if its own link is saved.")
    page: Page = _function(row.reader)(resource)
    return replace(page, addresses=page.addresses or (resource.url,))


def _likeliest(label: str, start: bytes, path: str) -> ContentType | None:
    """The bytes come first: a publisher's sign-in page often has the label of the PDF."""
    labelled, named = _labelled(label), _named(path)
    sniffed = next((row for row in TYPES if row.reader and row.begins(start)), None)
    if sniffed and not (sniffed is _HTML and labelled is _MARKDOWN):
        return sniffed
    is_bare_text = not label and b"\0" not in start
    if is_bare_text and start.startswith(b"<"):
        return _HTML
    if named and _name_decides(named, label):
        return named
    return _TEXT if is_bare_text else labelled


def _name_decides(named: ContentType, label: str) -> bool:
    """A type without magic bytes is known by its ending, under a label that says nothing more."""
    return not named.magic and (label in _UNLABELLED or label in _TEXT.labels)


def _labelled(label: str) -> ContentType | None:
    return next((row for row in TYPES if label in row.labels), None)


def _named(name: str) -> ContentType | None:
    return next((row for row in TYPES if name.lower().endswith(row.endings)), None)


def _function(name: str) -> Any:
    module, _, function = name.partition(":")
    return getattr(import_module(module), function)


def _unsupported(label: str) -> ReadError:
    names = list(dict.fromkeys(row.name for row in TYPES if row.reads_links))
    return ReadError(
        "unsupported type",
        f"This is a file of type {label[:80] or 'unknown'}; only {listed(names)} are read.",
    )
