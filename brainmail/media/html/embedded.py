"""An article that a page carries as data, for its scripts to show."""

import html
import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from brainmail.media.html.blocks import Block, blocks_of
from brainmail.media.html.head import loaded
from brainmail.media.markup import parse_string
from brainmail.media.plain import markdown_tree
from brainmail.text.characters import one_line

_STATE = re.compile(r"\s*(?:(?:window\.|var )[\w.$]{1,40}\s*=\s*)?(?=[{\[])")
_BODY_KEY = re.compile(r"body|content|html|markdown|text", re.I)
_TITLE_KEYS = ("title", "headline", "name")
_PARAGRAPH = re.compile(r"<(?:p|br|div|h2)[ />]")
_SHORTEST = 500
_LONGEST_TEASER = 2500
_GAIN = 1.5
_OPENING = 40  # letters


def embedded_body(tree: HtmlElement, title: str, shown: str) -> list[Block]:
    """Return the page's own article from its JSON, if the text that is `shown` is much less."""
    if len(shown) > _LONGEST_TEASER:
        return []
    best: list[Block] = []
    least = max(len(shown) * _GAIN, _SHORTEST)
    for owner, body in _bodies(tree):
        if len(body) < least:
            continue
        blocks = blocks_of(_tree_of(body))
        text = "".join(block.text for block in blocks)
        # Other stories are carried in the same way, so this one must be known for the page's.
        is_own = owner and _letters(owner) in _letters(title)
        if len(text) >= least and (is_own or _letters(text[:200])[:_OPENING] in _letters(shown)):
            best, least = blocks, len(text)
    return best


def _bodies(tree: HtmlElement) -> Iterator[tuple[str, str]]:
    """Yield each long text that is named like a body, after the nearest title above it."""
    for script in tree.iter("script"):
        source = script.text or ""
        if len(source) < _SHORTEST or not (start := _STATE.match(source)):
            continue
        waiting = [("", "", loaded(source[start.end() :]))]
        while waiting:
            owner, key, value = waiting.pop()
            if isinstance(value, dict):
                titles = (value.get(name) for name in _TITLE_KEYS)
                owner = next((each for each in titles if isinstance(each, str)), owner)
                waiting += ((owner, name, each) for name, each in value.items())
            elif isinstance(value, list):
                waiting += ((owner, key, each) for each in value)
            elif isinstance(value, str) and _BODY_KEY.search(key) and _is_writing(value):
                yield owner, value


def _is_writing(text: str) -> bool:
    """Whether a text is long, and has the spaces and lacks the braces that tell it from data."""
    return len(text) >= _SHORTEST and text.count(" ") * 50 > len(text) > text.count("{") * 100


def _tree_of(body: str) -> HtmlElement:
    if "&lt;p" in body and not _PARAGRAPH.search(body):
        body = html.unescape(body)
    if _PARAGRAPH.search(body):
        return parse_string(body)
    return markdown_tree(body if "\n\n" in body else body.replace("\n", "\n\n"))


def _letters(text: str) -> str:
    return re.sub(r"\W", "", one_line(html.unescape(text)).lower())
