"""A forwarded article, read as one: with its form, and without the frame that it was mailed in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from email.message import Message
from typing import NamedTuple

from lxml.html import HtmlElement

from brainmail.mail import quotes
from brainmail.mail.notes import is_footer_line
from brainmail.mail.parts import MAX_TEXT_BYTES, parse_mime, payload
from brainmail.media.html.blocks import Block, blocks_of
from brainmail.media.html.writing import write
from brainmail.media.markup import parse_string
from brainmail.media.values import Page
from brainmail.text import shape
from brainmail.text.characters import decoded
from brainmail.text.sentences import rejoined

_ADDRESS = re.compile(r"https?://\S+|www\.\S+")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_NUMBERING = re.compile(r"^\s*\w{1,4}[.)] ", re.M)
_KEY_LETTERS = 60
_LEAST_SHARE = 0.7  # of the article, which the HTML must have to stand for it

_MASTHEAD = re.compile(
    r"\b(?:view|read|open)\b.{0,30}\b(?:browser|online|on the web|app)\b|web version"
    r"|forwarded (?:this|to you)|subscribe here",
    re.I,
)
_MASTHEAD_PARAGRAPHS = 12
_MASTHEAD_WORDS = 15
_SMALL_PRINT = re.compile(
    r"(?i:©|\(c\) ?20|^copyright\b|all rights reserved|mail was sent to\b|mailing address"
    r"|^powered by|forwarded (?:this|to you)|(?:free|paid|paying) subscri|subscribe (?:for|to|now))"
    r"|\b(?:[A-Z]{2},? \d{5}|[A-Z]{1,2}\d\w? \d[A-Z]{2})\b"  # a postal address
)
_FOOTER_CHARACTERS = 1500
_SMALL_PRINT_WORDS = 60
_BUTTON_WORDS = 4
_LISTED = re.compile(r"\s|[-*•>|]|\w{1,3}[.)] ")


class MailedArticle(NamedTuple):
    page: Page
    aside: str  # the lines of the mail's text that the page lacks


def read_article(article: str, subject: str, headers: str, raw: bytes) -> MailedArticle:
    """Read a note's `article` from the HTML of its raw mail, if it has any, or else as it stands.

    `headers` is a text that holds those of the forwarded mail, which give the author and date.
    """
    if blocks := _blocks_of_article(article, raw):
        paragraphs = [block.text if block.mark != shape.CODE else "" for block in blocks]
        is_plain = [block.mark not in (shape.CODE, shape.LIST_ITEM) for block in blocks]
        page = write([blocks[n] for n in _within_frame(paragraphs, is_plain, subject)], "")
    else:
        paragraphs = re.split(r"\n\s*\n", article)
        is_plain = [not _LISTED.match(paragraph) for paragraph in paragraphs]
        kept = (paragraphs[n] for n in _within_frame(paragraphs, is_plain, subject))
        page = Page("", "\n\n".join(map(_unwrapped, kept)))
    if not page.text:
        page = Page("", article)
    author, published = quotes.sender_and_day(headers)
    lacking = _lines_lacking(article, f"{subject}\n{page.text}")
    page = replace(page, title=subject, author=author, published=published)
    return MailedArticle(page, "\n".join(lacking))


def _lines_lacking(text: str, rendering: str) -> Iterator[str]:
    """Each line is first looked for after the last, or the time would grow with the square."""
    shown, reached = _letters(rendering), 0
    for line in text.split("\n"):
        key = _letters(line)
        if (at := shown.find(key, reached)) >= 0 or (at := shown.find(key)) >= 0:
            reached = at + len(key)
        else:
            yield line


def _letters(text: str) -> str:
    """Return what is the same in two renderings of a text, which differ in marks and addresses."""
    return _NOT_A_LETTER.sub("", _ADDRESS.sub("", _NUMBERING.sub("", text))).casefold()


def _blocks_of_article(article: str, raw: bytes) -> list[Block]:
    """Return the HTML from where the article begins, below the user's words, to where it ends."""
    trees = [parse_string(html) for html in _html_in(parse_mime(raw))]
    blocks = _blocks_within(trees, article)
    # Apple Mail sets all that it forwards as one quotation, which is none of the writer's.
    around = set(blocks[0].nest).intersection(blocks[-1].nest) if blocks else ()
    wrappers = [each for each in around if each.tag == "blockquote"]
    for wrapper in wrappers:
        wrapper.tag = "div"
    return _blocks_within(trees, article) if wrappers else blocks


def _blocks_within(trees: Sequence[HtmlElement], article: str) -> list[Block]:
    blocks = [block for tree in trees for block in blocks_of(tree)]
    whole, keys = _letters(article), [_letters(block.text) for block in blocks]
    places = {n: whole.find(key[:_KEY_LETTERS]) for n, key in enumerate(keys) if key}
    if not (found := [n for n, place in places.items() if place >= 0]):
        return []
    start, end = min(found, key=places.__getitem__), found[-1] + 1
    is_whole = sum(len(keys[n]) for n in found if n >= start) >= _LEAST_SHARE * len(whole)
    return blocks[start:end] if is_whole else []


def _html_in(message: Message) -> Iterator[str]:
    for part in message.walk():
        if part.get_content_type() == "text/html" and not part.get_filename():
            yield decoded(payload(part)[:MAX_TEXT_BYTES], part.get_content_charset())
        elif not part.is_multipart() and (part.get_filename() or "").lower().endswith(".eml"):
            yield from _html_in(parse_mime(payload(part)))


def _within_frame(paragraphs: Sequence[str], is_plain: Sequence[bool], subject: str) -> list[int]:
    """Return the places of the paragraphs that are neither masthead nor footer."""
    end = _start_of_footer(paragraphs, is_plain)
    top = enumerate(paragraphs[:_MASTHEAD_PARAGRAPHS])
    masthead = {
        n
        for n, text in top
        if (text and _letters(text) == _letters(subject))
        or (end < len(paragraphs) and _is_masthead(text))
    }
    return [n for n in range(end) if n not in masthead]


def _is_masthead(text: str) -> bool:
    return len(text.split()) <= _MASTHEAD_WORDS and bool(_MASTHEAD.search(text))


def _start_of_footer(paragraphs: Sequence[str], is_plain: Sequence[bool]) -> int:
    """A footer says how to leave the list, and takes in the buttons and small print above that."""
    start, below = len(paragraphs), 0
    for n in reversed(range(len(paragraphs))):
        below += len(paragraphs[n])
        if below > _FOOTER_CHARACTERS or len(paragraphs[n].split()) > _SMALL_PRINT_WORDS:
            break
        if is_footer_line(paragraphs[n]):
            start = n
    while 0 < start < len(paragraphs) and is_plain[start - 1]:
        if not _is_small_print(paragraphs[start - 1]):
            break
        start -= 1
    return start


def _is_small_print(text: str) -> bool:
    words = re.findall(r"\w+", text)
    if len(words) <= _BUTTON_WORDS:
        return not re.search(r"[.!?。,\n]", text)  # which a closing has, and a button has not
    return len(words) <= _SMALL_PRINT_WORDS // 2 and bool(_SMALL_PRINT.search(text))


def _unwrapped(paragraph: str) -> str:
    """Join the lines that a mail program broke."""
    return "\n".join(rejoined(paragraph.split("\n"), lambda _, line: not _LISTED.match(line)))
