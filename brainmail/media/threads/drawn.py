"""Threads on X and Reddit, which are whole only as the bookmarklet or a saved page has them.

Their class names are generated and say nothing, so each site has a row with the marks that it
keeps. The bookmarklet must send every attribute that is named here.
"""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace

from lxml import etree
from lxml.html import HtmlElement
from lxml.html import builder as tags

from brainmail.media.days import day_in
from brainmail.media.html.blocks import blocks_of
from brainmail.media.html.head import Head
from brainmail.media.threads.posts import Post, plain_body
from brainmail.text.characters import one_line

_MOST_POSTS = 2000
_MOST_BESIDE = 1000  # characters of the opening post that may be its byline and buttons


@dataclass(frozen=True)
class _Marks:
    """All but `address` are paths, and all but `posts` start from a post or a quotation."""

    address: str  # a pattern for the page of one post, as feeds have the same marks
    posts: str
    parts: str  # its words, links and pictures
    author: str
    day: str
    quotations: str = "self::nothing"  # of other posts
    has_raw_lines: bool = False  # it breaks lines by style, with no tags


_SITES = (
    _Marks(  # X. Below a heading come strangers' posts that it recommends.
        r"/status/\d",
        "//article[@data-testid='tweet']"
        "[not(ancestor::*[@data-testid='cellInnerDiv']/preceding-sibling::*[.//h2][1])]",
        ".//*[@data-testid[. = 'tweetText' or . = 'tweetPhoto' or . = 'card.wrapper']]",
        "(.//*[@data-testid='User-Name']//span[normalize-space()])[1]",
        "(.//a//time/@datetime)[1]",
        quotations=".//div[@role='link'][.//*[@data-testid='User-Name']]",
        has_raw_lines=True,
    ),
    _Marks(  # Reddit
        r"/comments/\w",
        "(//shreddit-post)[1] | //shreddit-comment",
        ".//*[@slot='text-body' or @slot='comment' or @slot='post-media-container']",
        "@author",
        "@created | @created-timestamp",
    ),
)


def drawn_posts(tree: HtmlElement, head: Head) -> list[Post]:
    """Return the posts, or none if the marks are missing or would leave out much of the first."""
    for site in _SITES:
        is_its = re.search(site.address, f"{head.base} {head.canonical}")
        if is_its and (frames := tree.xpath(site.posts)[:_MOST_POSTS]):
            opening, *replies = _posts(frames, site)
            if _shown(frames[0]) - (said := _shown(opening.body)) > _MOST_BESIDE:
                return []
            if not said:  # the title is all that it says
                opening = replace(opening, body=tags.DIV(plain_body(head.title), opening.body))
            return [opening, *replies]
    return []


def _shown(element: HtmlElement) -> int:
    return sum(len(block.text) for block in blocks_of(element))


def _posts(frames: list[HtmlElement], site: _Marks) -> Iterator[Post]:
    posts = {*frames}
    for frame in frames:
        answered = _nearest(frame, posts)
        yield Post(
            _body(frame, site, posts),
            _value(frame, site.author),
            day_in(_value(frame, site.day)),
            "" if answered is None else _value(answered, site.author),
        )


def _body(frame: HtmlElement, site: _Marks, posts: set[HtmlElement]) -> HtmlElement:
    """Return copies of a post's own parts, and then those of what it quotes."""
    body: HtmlElement = tags.DIV()
    boxes = {
        quoted: tags.BLOCKQUOTE(tags.P(f"{_value(quoted, site.author)}:"))
        for quoted in frame.xpath(site.quotations)
    }
    parts = frame.xpath(site.parts)
    owners = {*boxes, *parts}
    for part in parts:
        if _nearest(part, posts) is frame and (owner := _nearest(part, owners)) in (None, *boxes):
            boxes.get(owner, body).append(_copy(part, site))
    body.extend(boxes.values())
    return body


def _nearest(element: HtmlElement, among: set[HtmlElement]) -> HtmlElement | None:
    return next((each for each in element.iterancestors() if each in among), None)


def _value(frame: HtmlElement, path: str) -> str:
    return one_line(frame.xpath(f"string({path})"))


def _copy(part: HtmlElement, site: _Marks) -> HtmlElement:
    copy = deepcopy(part)
    copy.tail = None
    if site.has_raw_lines:
        etree.strip_tags(copy, "div", "span")  # even a mention in mid-sentence has its <div>
        for element in list(copy):
            element.tail, *lines = (element.tail or "").split("\n")
            for line in reversed(lines):
                element.addnext(_line(line))
        copy.text, *lines = (copy.text or "").split("\n")
        copy[:0] = map(_line, lines)
    return copy


def _line(text: str) -> HtmlElement:
    line: HtmlElement = tags.BR()
    line.tail = text
    return line
