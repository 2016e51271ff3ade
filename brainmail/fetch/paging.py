"""An article or thread that runs over several pages.

`rel="next"` as often leads to the next post, so it is not trusted. The next page is a link to this
very address with a page number or an offset added or raised, and it has the first's title and new
text.
"""

import html
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING
from urllib.parse import unquote

from brainmail.fetch.failures import if_possible
from brainmail.media.markup import parse
from brainmail.media.types import label_in, read
from brainmail.media.values import Page, ReadError, Resource
from brainmail.media.walls import lists_stories
from brainmail.text.markdown import as_paragraphs
from brainmail.text.shape import PARAGRAPH
from brainmail.text.url_shapes import is_index_address, url_key
from brainmail.text.urls import web_address
from brainmail.text.wording import count_of

if TYPE_CHECKING:  # a worker only reads, and is spared loading the HTTP client
    from brainmail.fetch.download import Downloader

MOST_PAGES = 10
_MOST_BYTES = 20_000_000
# An address, and its label if that is a pager's.
_LINK = re.compile(
    rb"""href=["']([^"'<>#]{1,500}+)"""
    rb"(?:[^<>]{0,500}+>\s*+(?:<\w[^<>]*+>\s*+)?(\d{1,3}(?=\s*<)|Next\b))?"
)
_WORD = r"(?:page|paged|pg|pagina|seite|pagenum|page_no)"
_NAMED_NUMBER = re.compile(
    rf"(?:(?<!comment)[/_-]{_WORD}[/_-]?|[?&]{_WORD}=)(\d{{1,3}})(?![\w-])", re.I
)
# Alone, a number may as well count posts, so it is only ever added to an address. And "-2" at the
# very end is what a blog gives its second post of the same title.
_BARE_NUMBER = re.compile(r"(?:/|[?&]p=|[_,-](?=\d+\.))(\d\d?)(?=(?:\.\w{3,5})?$)")
# How many posts come before a page: start=25, -s25.html, topic=7.25.
_OFFSET = re.compile(r"(?:[?&](?:start|offset|st)=|-s(?=\d+\.html)|(?<=\d)\.(?=\d+$))(\d{1,6})")
_OF_THE_VISITOR = re.compile(r"[?&](?:sid|lang|phpsessid)=[^&]*", re.I)
_PAGE_IN_TITLE = re.compile(
    rf"\b{_WORD}\.? ?\d+(?: ?(?:of|von|de|sur|/) ?\d+)?|\(\d+(?:/\d+)?\)", re.I
)


def following_pages(downloader: "Downloader", first: Resource) -> list[Resource]:
    """Fetch the pages that seem to continue this one, for as long as they answer."""
    pages, title = [first], cache(partial(_title, first))
    while len(pages) < MOST_PAGES and sum(len(page.body) for page in pages) < _MOST_BYTES:
        address = _next_page_address(pages)
        if not (page := address and if_possible(downloader.get, address)):
            break
        pages.append(page)
        if title() not in _title(page):
            break
    return pages[1:]


def read_pages(responses: Sequence[Resource]) -> Page:
    """Return the first page, continued by those of the others that do continue it."""
    pages = [read(responses[0])]
    title = cache(partial(_title, responses[0]))
    seen = set(pages[0].text.split("\n") if responses[1:] else ())
    for response in responses[1:]:
        try:
            page = read(response)
        except ReadError:
            break
        lines = page.text.split("\n")
        # Where only the comments have pages, each repeats the article.
        is_new = 2 * sum(len(line) for line in lines if line not in seen) > len(page.text)
        if not is_new or title() not in _title(response):
            return continued(*pages)
        pages.append(page)
        seen.update(lines)
    whole = continued(*pages)
    if _next_page_address(responses[: len(pages)]):
        notice = f"It goes on past the {count_of(len(pages), 'page')} that could be read."
        return replace(whole, notices=(*whole.notices, notice))
    return whole


def _next_page_address(pages: Sequence[Resource]) -> str | None:
    first, last = pages[0], pages[-1]
    if "html" not in label_in(last.content_type) or not first.url:
        return None
    links = _LINK.findall(last.body)
    url = _by_label(pages, links) or _by_number(pages, [link for link, _ in links])
    return url if url and not _is_listing(first) else None


def _by_label(pages: Sequence[Resource], links: list[tuple[bytes, bytes]]) -> str | None:
    """Go by a pager's "2", "3" or "Next", whose addresses may count posts, or pages from 0."""
    first, last = pages[0], pages[-1]
    labelled = {
        _address(last, link): int(label) if label.isdigit() else len(pages) + 1
        for link, label in links
        if label
    }
    for pattern in (_OFFSET, _NAMED_NUMBER) if labelled else ():
        stem, at = _numbered(url_key(last.url), pattern)
        places = {url: _numbered(url_key(url), pattern) for url in labelled}
        later = [url for url, (its, n) in places.items() if its == stem and (n or 0) > (at or 0)]
        if not _numbered(url_key(first.url), pattern)[1]:
            later = [url for url in later if labelled[url] == len(pages) + 1]
        elif pattern is _NAMED_NUMBER:
            continue  # the saved page's own label is not known, and its number will do
        if later:
            return min(later, key=labelled.__getitem__)
    return None


def _by_number(pages: Sequence[Resource], links: list[bytes]) -> str | None:
    first, last = pages[0], pages[-1]
    stem, start = _numbered(url_key(first.url), _NAMED_NUMBER)
    wanted = (1 if start is None else start) + len(pages)
    # It begins with the number, to be quick, and leaves out the month in /2024/02/a-post.
    number = re.compile(
        rb"%d(?![\w-])(?:(?<=[\W_epg]%d)|(?<=[\W_epg]0%d)(?!/\w))" % (wanted, wanted, wanted)
    )
    for link in filter(number.search, _links_like(stem, links)):
        url = _address(last, link)
        places = (_numbered(url_key(url), each) for each in (_NAMED_NUMBER, _BARE_NUMBER))
        if (stem, wanted) in places:
            return url
    return None


def _address(page: Resource, link: bytes) -> str:
    return web_address(page.url, html.unescape(link.decode(errors="replace"))) or ""


def _links_like(stem: str, links: list[bytes]) -> list[bytes]:
    """Return the links that may share the stem: they are relative, or have its longest word."""
    path = unquote(stem.partition("&")[0].partition("/")[2]).lower()
    word = max(re.findall("[a-z]+", path), key=len, default="").encode()
    return [
        each
        for each in dict.fromkeys(links)
        if word in each.lower() or not each.startswith((b"/", b"http"))
    ]


def _numbered(key: str, pattern: re.Pattern[str]) -> tuple[str, int | None]:
    """Return an address's key without its page number, and that number."""
    key = _OF_THE_VISITOR.sub("", key)
    match = pattern.search(key)
    stem = key[: match.start()] + key[match.end() :] if match else key
    return stem.replace("?", "&").replace("/&", "&"), int(match[1]) if match else None


def _is_listing(page: Resource) -> bool:
    stem, _ = _numbered(url_key(page.url), _NAMED_NUMBER)
    address = "https://" + stem.replace("&", "?", 1)
    return is_index_address(address) or lists_stories(parse(page.body, page.content_type), page.url)


def _title(page: Resource) -> str:
    title = parse(page.body, page.content_type).findtext(".//title") or ""
    return re.sub(r"\W", "", _PAGE_IN_TITLE.sub("", title[:500]))


def continued(first: Page, *others: Page) -> Page:
    """Return the first page, continued by the others, with text, shape and Markdown in step."""
    if not others:
        return first
    pages = (first, *others)
    worded = [page for page in pages if page.text]
    return replace(
        first,
        text="\n".join(page.text for page in worded),
        shape="".join(page.shape.ljust(page.text.count("\n") + 1, PARAGRAPH) for page in worded),
        markdown="\n\n".join(filter(None, (p.markdown or as_paragraphs(p.text) for p in pages))),
        links=tuple(link for page in pages for link in page.links),
        notices=tuple(notice for page in pages for notice in page.notices),
    )
