"""A discussion's posts, wherever they came from, and the page that they make."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import pairwise

from lxml import etree
from lxml.html import HtmlElement
from lxml.html import builder as tags

from brainmail.media.html.blocks import PLAIN, Block, blocks_of
from brainmail.media.html.writing import write
from brainmail.media.markup import parse_string
from brainmail.media.values import Page
from brainmail.text import shape
from brainmail.text.characters import one_line, scrubbed
from brainmail.text.wording import clipped, count_of

_LONGEST_REQUOTE = 200  # characters of an earlier post, enough to show what is being answered
_SAID = re.compile(r".{1,100}(?::|\d\d [AP]M)|.{1,40} wrote:.{0,40}")
# What a site calls everyone who has no account, or no longer has one.
_NO_ONE = re.compile(
    r"guest|ghost|anon(?:ymous)?(?: \w+)?|\[?(?:deleted|former|unregistered)(?: user| member)?\]?",
    re.I,
)
_LINK_CARDS = etree.XPath(
    ".//*[self::aside or self::div][contains(@class, 'onebox') or contains(@class, 'link-preview')"
    " or contains(@class, 'unfurl')][not(.//pre)]"
)
# Older forums set a quotation in a plain box, where it would pass for the writer's own words.
_QUOTE_BOXES = etree.XPath(
    "descendant::div[@class='quote' or @class='quotecontent' or string-length() > 20"
    " and contains(concat(translate(@class, '_', '-'), ' '), '-quote ')]"
    "[not(descendant::blockquote or ancestor::blockquote)]"
)
_EMBEDDED_POSTS = etree.XPath("descendant::iframe[@data-embedcontent][starts-with(@src, 'http')]")
_HEADLINE = etree.XPath("((.//h3 | .//h4 | .//h5)//a[@href][normalize-space()])[1]")
_WRAPPED_LINE = 55
_LIKE_CODE = re.compile(r"^(?:\t| {2,}|[$#] |@@ |diff |\+\+\+ )|[{};]$")


@dataclass(frozen=True)
class Post:
    body: HtmlElement
    author: str = ""
    published: str = ""  # YYYY-MM-DD
    replies_to: str = ""  # an author, where it answers another reply
    is_accepted: bool = False
    votes: int | None = None  # only where the site ranks its answers by them
    comments: Sequence["Post"] = ()  # the short remarks under a question or an answer


def thread_page(posts: Sequence[Post], base: str, title: str = "") -> Page:
    """Return the opening post, then the best answer, then the rest, each under its speaker."""
    opening, *replies = posts
    replies.sort(key=lambda post: (_is_notice(post), not post.is_accepted, -(post.votes or 0)))
    is_ranked = any(post.votes is not None or post.is_accepted for post in replies)
    said: set[str] = set()
    blocks: list[Block] = []
    for place, post in enumerate((opening, *replies)):
        if body := list(_without_requotes(_blocks_of(post), said)):
            blocks += [_speaker(post, _name_at(place, post, is_ranked)), *body, *_comments_on(post)]
            said.update(block.text for block in body)
    return replace(
        write(blocks, base),
        title=one_line(title),
        genre="thread",
        author="" if _NO_ONE.fullmatch(opening.author) else one_line(opening.author),
        published=opening.published,
    )


def _is_notice(post: Post) -> bool:
    """Whether it is the house rules that Reddit pins above the discussion, or a reply to them."""
    return "AutoModerator" in (post.author, post.replies_to)


def _name_at(place: int, post: Post, is_ranked: bool) -> str:
    """Return a name for the writer that no stranger to them shares."""
    if _NO_ONE.fullmatch(post.author):
        return f"{post.author} (post {place + 1})"
    role = ("Answer" if place else "Question") if is_ranked else f"Post {place + 1}"
    return post.author or role


def _speaker(post: Post, name: str) -> Block:
    who = " → ".join(filter(None, (name, post.replies_to)))
    votes = count_of(post.votes, "vote") if post.votes else ""
    parts = (who, post.published, votes, "accepted answer" * post.is_accepted)
    return Block(post.body, shape.SPEAKER, one_line(" · ".join(filter(None, parts))), ())


def _comments_on(post: Post) -> list[Block]:
    """Set them as one quotation, since they are neither the writer's words nor posts."""
    box: HtmlElement = tags.BLOCKQUOTE()
    for comment in post.comments:
        words = deepcopy(comment.body)
        etree.strip_tags(words, "body", "div", "p")  # so that it stays in its writer's line
        words.tag, words.tail = "span", None
        who = tags.EM(f"{shape.COMMENT_BY}{one_line(comment.author) or 'a reader'}:")
        box.append(tags.P(who, " ", words))
    return blocks_of(tags.DIV(box)) if post.comments else []


def _blocks_of(post: Post) -> list[Block]:
    """Cut a post into blocks, without what a reader would take for a speaker or a section."""
    body = post.body
    if _LINK_CARDS(body) or _QUOTE_BOXES(body) or _EMBEDDED_POSTS(body):
        body = deepcopy(body)
        for box in _QUOTE_BOXES(body):
            box.tag = "blockquote"
        for card in _LINK_CARDS(body):
            _reduce_to_link(card)
        for frame in _EMBEDDED_POSTS(body):
            frame.tag, frame.text = "a", frame.get("src", "").partition("?")[0]
            frame.set("href", frame.text)
    blocks = blocks_of(body)
    for block, following in pairwise(blocks):
        if following.nest and _names_quoted(block.element, following.nest[-1]):
            block.mark, block.nest = shape.QUOTE, following.nest
    return blocks


def _reduce_to_link(card: HtmlElement) -> None:
    """Put back the link that the forum blew up into a picture, a heading and a blurb."""
    for link in _HEADLINE(card):
        card[:], card.text = [tags.P(tags.A(link.text_content(), href=link.get("href")))], None


def _names_quoted(line: HtmlElement, quotation: HtmlElement) -> bool:
    """Whether the line stands with the quotation in a box that is called one."""
    box = quotation.getparent()
    is_box = box is not None and len(box) == 2 and "quote" in box.get("class", "")
    return is_box and quotation.tag == "blockquote" and line.getnext() is quotation


def _without_requotes(blocks: Sequence[Block], said: set[str]) -> Iterator[Block]:
    """Cut short each quotation of what stands above, which would count again in every reply."""
    used: Counter[HtmlElement] = Counter()  # apart, or an inner one would crowd out the outer
    for block in blocks:
        quotations = [each for each in block.nest if each.tag == "blockquote"]
        # A line such as "Ada said:" recurs too, and must not use up the room for what she said.
        if block.text not in said or not quotations or _SAID.fullmatch(block.text):
            used.clear()
            yield block
            continue
        room = _LONGEST_REQUOTE - used[quotations[-1]]
        if len(block.text) <= room:
            yield block
        elif room > 0:
            start = clipped(one_line(block.text), room) if room == _LONGEST_REQUOTE else "…"
            yield Block(block.element, shape.QUOTE, start, block.nest, [(start, PLAIN)])
        used[quotations[-1]] += len(block.text)


def html_body(source: str) -> HtmlElement:
    return parse_string(f"<div>{source}")


def plain_body(text: str) -> HtmlElement:
    """Return the paragraphs, quotations and code of a post in plain text, as a mail is."""
    body: HtmlElement = tags.DIV()
    parts = re.split(r"\n\s*\n|((?:^>.*\n?)+)", scrubbed(text), flags=re.MULTILINE)
    for part in filter(None, parts):
        lines = part.strip("\n").split("\n")
        if part.startswith(">"):
            quoted = re.sub(r"(?m)^[> ]+", "", part)
            body.append(tags.BLOCKQUOTE(*plain_body(quoted)))
        elif 2 * sum(bool(_LIKE_CODE.search(line)) for line in lines) > len(lines):
            body.append(tags.PRE("\n".join(lines)))
        else:
            ends = (" " if len(line) > _WRAPPED_LINE else tags.BR() for line in lines)
            body.append(tags.P(*(each for pair in zip(lines, ends, strict=True) for each in pair)))
    return body
