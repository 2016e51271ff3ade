"""Pages that a browser saved to a file, which are read as the pages that they are copies of."""

import plistlib
import re
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from brainmail.errors import PLIST_ERRORS
from brainmail.mail.links import MAX_LINKS, MAX_URL_LENGTH
from brainmail.mail.values import Attachment, Link, Note, PageCopy
from brainmail.media.types import PAGE_ENDINGS
from brainmail.text.url_shapes import is_home_page, paper_id, url_key, video_id
from brainmail.text.urls import clean_url, web_address

HTML = "text/html"
ENDINGS = (*PAGE_ENDINGS, ".webarchive")

_BOOKMARKS = re.compile(
    r"<!doctype\s+netscape-bookmark-file|<title>\s*(?:pocket|instapaper:) export|<dt>\s*<a\s+href"
    r"""[^<>]{1,2000}\sadd_date=|\stime_added=["']\d""",
    re.I,
)
# What Chrome and Edge write at the top of the file, and what SingleFile does.
_SAVED_FROM = re.compile(
    rb"<!--\s*(?:saved from url=\(\d+\)|(?:Page saved with|Archive processed by) SingleFile\s+url:)"
    rb"\s*(\S+?)(?:\s|-->)"
)
_WORD = re.compile(r"[^\W\d_]{4,}")
_TOP_BYTES = 32 * 1024
_BODY_PIECE = re.compile(r"ATT\d+\.html?|attachment\.html", re.I)  # a server cut it off the body


def is_bookmarks(head: str) -> bool:
    return head.lstrip().startswith("<") and _BOOKMARKS.search(head) is not None


def link_with_page(url: str, copy: PageCopy, title: str = "") -> Link:
    """Return a link that needs no download, unless its transcript or PDF is not in the page."""
    is_partial = bool(video_id(url) or paper_id(url))
    return Link(url, clean_url(url), title, copy=replace(copy, is_spare=is_partial))


def with_pages_read(note: Note) -> Note:
    """Turn each attached page into a link with that page or, if it has no address, into an item."""
    if not note.attachments:
        return note
    links, files = {link.written: link for link in note.links}, []
    for file in note.attachments:
        if not (saved := _saved_page(file)):
            files.append(file)
            continue
        url, copy = saved
        url = url or _address_beside(copy, note)
        same = next((it for it in links.values() if url and url_key(it.url) == url_key(url)), None)
        if url and len(links) < MAX_LINKS and not (same and same.copy):
            link = link_with_page(url, copy)
            link = replace(same, copy=link.copy) if same else link
            links[link.written] = link
        else:
            files.append(Attachment(file.name, HTML, copy.body, is_page=True))
    return replace(note, links=tuple(links.values()), attachments=tuple(files))


def _address_beside(copy: PageCopy, note: Note) -> str:
    """Return the note's only link, if the page's title has most words of that link's last part."""
    if len(note.links) != 1 or sum(map(is_page, note.attachments)) != 1:
        return ""
    url, top = note.links[0].url, copy.body[:_TOP_BYTES].decode(errors="replace").lower()
    title = _WORD.findall(top.partition("<title")[2].partition("<")[0])
    slug = set(_WORD.findall(PurePosixPath(urlsplit(url).path).stem.lower()))
    return url if 2 * len(slug.intersection(title)) > len(slug) else ""


def is_page(file: Attachment) -> bool:
    """Whether the file is a web page, and no list of bookmarks or stray piece of a mail."""
    if file.media_type != HTML and not file.name.lower().endswith(ENDINGS):
        return False
    head = file.data[:_TOP_BYTES].decode("utf-8-sig", "replace")
    return not (_BODY_PIECE.fullmatch(file.name) or is_bookmarks(head))


def _saved_page(file: Attachment) -> tuple[str, PageCopy] | None:
    """Return the page in a file with its address, which is "" if the file does not say."""
    if file.is_page or not is_page(file):
        return None
    if file.name.lower().endswith(".webarchive"):
        return _in_web_archive(file.data)
    stamp = _SAVED_FROM.search(file.data, 0, _TOP_BYTES)
    url = _checked(stamp[1].decode(errors="replace")) if stamp else ""
    return url or _claimed_address(file.data), PageCopy(file.data, HTML)


def _in_web_archive(data: bytes) -> tuple[str, PageCopy] | None:
    """Read what Safari saves unless it is asked for the page's source."""
    try:
        main = plistlib.loads(data)["WebMainResource"]
        body, charset = main["WebResourceData"], main.get("WebResourceTextEncodingName", "utf-8")
        if main["WebResourceMIMEType"] != HTML or not isinstance(body, bytes):
            return None
        return _checked(main["WebResourceURL"]), PageCopy(body, f"{HTML}; charset={charset}")
    except PLIST_ERRORS:
        return None


def _claimed_address(data: bytes) -> str:
    """Return the page's own word. Many name their site's home page, which would merge them all."""
    from brainmail.media.markup import meta, parse

    tree = parse(data, HTML)
    canonical = (
        e.get("href") for e in tree.iter("link") if e.get("rel", "").lower() == "canonical"
    )
    claims = (_checked(claim or "") for claim in (*canonical, meta(tree).get("og:url")))
    return next((url for url in claims if url and not is_home_page(url)), "")


def _checked(url: str) -> str:
    is_plain = len(url) <= MAX_URL_LENGTH and url.strip().isprintable()
    return (is_plain and web_address("", url)) or ""
