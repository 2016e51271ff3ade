"""An article or thread that runs over several pages.

`rel="next"` as often leads to the next post, so it is not trusted. The next page is a link to this
very address with a page number added or raised, and it has the first's title and new text.
"""

import html
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING
from urllib.parse import unquote

from brainmail.fetch.failures import if_possible
from brainmail.fetch.joining import continued
from brainmail.media.markup import parse
from brainmail.media.types import label_in, read
from brainmail.media.values import Page, ReadError, Resource
from brainmail.media.walls import lists_stories
from brainmail.text.url_shapes import is_index_address, url_key
from brainmail.text.urls import web_address
from brainmail.text.wording import count_of

if TYPE_CHECKING:  # a worker only reads, and is spared loading the HTTP client
    from brainmail.fetch.download import Downloader

MOST_PAGES = 10
_MOST_BYTES = 20_000_000
_LINK = re.compile(rb"""href=["']([^"'<>#]{1,500})""")
_WORD = r"(?:page|paged|pg|pagina|seite|pagenum|page_no)"
_NAMED_NUMBER = re.compile(
    rf"(?:(?<!comment)[/_-]{_WORD}[/_-]?|[?&]{_WORD}=)(\d{{1,3}})(?![\w-])", re.I
)
# Alone, a number may as well count posts, so it is only ever added to an address. And "-2" at the
# very end is what a blog gives its second post of the same title.
_BARE_NUMBER = re.compile(r"(?:/|[?&]p=|[_,-](?=\d+\.))(\d\d?)(?=(?:\.\w{3,5})?$)")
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
    stem, start = _numbered(url_key(first.url), _NAMED_NUMBER)
    wanted = start + len(pages)
    # It begins with the number, to be quick, and leaves out the month in /2024/02/a-post.
    number = re.compile(
        rb"%d(?![\w-])(?:(?<=[\W_epg]%d)|(?<=[\W_epg]0%d)(?!/\w))" % (wanted, wanted, wanted)
    )
    for link in filter(number.search, _links_like(stem, last.body)):
        url = web_address(last.url, html.unescape(link.decode(errors="replace"))) or ""
        places = (_numbered(url_key(url), each) for each in (_NAMED_NUMBER, _BARE_NUMBER))
        if (stem, wanted) in places:
            return None if _is_listing(first, stem) else url
    return None


def _links_like(stem: str, body: bytes) -> list[bytes]:
    """Return the links that may share the stem: they are relative, or have its longest word."""
    path = unquote(stem.partition("&")[0].partition("/")[2]).lower()
    word = max(re.findall("[a-z]+", path), key=len, default="").encode()
    links = dict.fromkeys(_LINK.findall(body))
    return [each for each in links if word in each.lower() or not each.startswith((b"/", b"http"))]


def _numbered(key: str, pattern: re.Pattern[str]) -> tuple[str, int]:
    """Return an address's key without its page number, and that number."""
    match = pattern.search(key)
    stem = key[: match.start()] + key[match.end() :] if match else key
    return stem.replace("?", "&").replace("/&", "&"), int(match[1]) if match else 1


def _is_listing(page: Resource, stem: str) -> bool:
    address = "https://" + stem.replace("&", "?", 1)
    return is_index_address(address) or lists_stories(parse(page.body, page.content_type), page.url)


def _title(page: Resource) -> str:
    title = parse(page.body, page.content_type).findtext(".//title") or ""
    return re.sub(r"\W", "", _PAGE_IN_TITLE.sub("", title[:500]))
