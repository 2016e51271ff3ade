"""Where a page's prose is, and the runs of like elements that may be the bodies of its posts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from brainmail.media.html.blocks import Block

_SHORTEST_SENTENCE = 40
# Unlike //, the axis by name spares libxml2 a set of nodes for each element.
_SENTENCES = etree.XPath(
    f"/html/body/descendant::text()[string-length(normalize-space()) >= {_SHORTEST_SENTENCE}]"
    " | /descendant::h1"
)
_NOT_PROSE = {"a", "script", "style", "nav", "footer", "select", "button", "label", "svg"}
_NOT_PROSE |= {"h1", "h2", "title", "textarea", "template", "dialog"}
_OVERLAY = re.compile(r"cookie|consent", re.I)
CONTAINERS = {"div", "article", "section", "td", "blockquote", "dd", "pre"}
_RUNS_WEIGHED, _RUNS_TRIED = 40, 12
POST = re.compile(r"post|comment|message|msg|answer|question|reply|e?mail", re.I)
_POST_NAME = re.compile(POST.pattern)  # for lower case, in which a search is faster
_LEAST_IN_POSTS = 0.1
BODY = re.compile(
    r"^(?!text-|.*(?:quot|code|spoil)).*(?:body|text|content|msg|message|prose)", re.I
)
TRAPPINGS = re.compile(
    r"signature|\bsig\b|(?:last|post)-?_?edit(?!or)|edit(?:ed)?-?_?(?:by|note|reason)|reactions"
    r"|edited$|(?:expand|shrink)link|quoteexpand|post-?_?(?:menu|actions|controls|footer)|^(?:reply|d-none)$",
    re.I,
)

Signature = tuple[str, str]  # a tag, and one of its class names or the like
Siblings = tuple[HtmlElement, ...]


class Prose:
    """Where a page's sentences are, in characters. One that recurs, as a signature, counts once."""

    def __init__(self, tree: HtmlElement) -> None:
        self.within: Counter[HtmlElement] = Counter()
        self.before: dict[HtmlElement, int] = {}  # each element comes after its parent
        self.total = 0
        self.before_title: int | None = None
        title, seen = letters(tree.findtext(".//title") or ""), set()
        for found in _SENTENCES(tree):
            if not isinstance(found, str):
                heading = letters(found.text_content())
                if self.before_title is None and heading and heading[:20] in title:
                    self.before_title = self.total
            elif (holder := _holder_of(found)) is not None and self._admits(holder):
                sentence = " ".join(found.split())
                if sentence not in seen and len(sentence) >= _SHORTEST_SENTENCE:
                    seen.add(sentence)
                    self._add(holder, len(sentence))
        for element in reversed(self.before):
            if (parent := element.getparent()) is not None:
                self.within[parent] += self.within[element]

    def _admits(self, holder: HtmlElement) -> bool:
        """Whether text in this element is prose. Ancestors that hold some need no test."""
        if holder.tag in _NOT_PROSE:
            return False
        for element in self._new(holder):
            is_overlay = _OVERLAY.search(element.get("id", "")) and _depth(element) in (2, 3)
            if is_overlay or element.tag in _NOT_PROSE:
                return False
        return True

    def _new(self, element: HtmlElement | None) -> Iterator[HtmlElement]:
        while element is not None and element not in self.before:
            yield element
            element = element.getparent()

    def _add(self, holder: HtmlElement, length: int) -> None:
        for element in reversed(list(self._new(holder))):
            self.before[element] = self.total
        self.within[holder] += length
        self.total += length

    def held_by(self, run: Iterable[HtmlElement]) -> int:
        return sum(map(self.within.__getitem__, run))


def _holder_of(text: Any) -> HtmlElement | None:
    """Return the element that holds a text which XPath found, in one or after one."""
    element: HtmlElement = text.getparent()
    return element.getparent() if text.is_tail else element


def _depth(element: HtmlElement) -> int:
    return sum(1 for _ in element.iterancestors())


def _kinds(element: HtmlElement) -> list[Signature]:
    if not element.keys() and element.tag not in ("pre", "article"):
        return []
    labels = element.get("class", "").split()[:8]
    if (name := element.get("id", ""))[-1:].isdigit():
        labels.append("#" + name.rstrip("0123456789"))
    tag = str(element.tag)
    if tag in CONTAINERS:
        return [(tag, label) for label in labels or [""] * (tag in ("pre", "article"))]
    return [(tag, label) for label in labels if POST.search(label)]


def has_like_posts(shown: Sequence[Block]) -> bool:
    """Whether much of the prose is within like elements that are called posts.

    It rules out most articles by the blocks that they are cut into in any case.
    """
    sizes: Counter[HtmlElement] = Counter()
    nearest: dict[HtmlElement | None, HtmlElement | None] = {None: None}
    prose = [block for block in shown if len(block.text) >= _SHORTEST_SENTENCE]
    for block in prose:
        if (post := _post_around(block.element, nearest)) is not None:
            sizes[post] += len(block.text)
    like = defaultdict(list)
    for post, size in sizes.items():
        like[_POST_NAME.findall(names_of([post]).lower())[0]].append(size)
    held = sum(sum(run) for run in like.values() if len(run) > 1)
    held += sum(len(block.text) for block in prose if block.rows)  # its rows may be posts
    return held > _LEAST_IN_POSTS * sum(len(block.text) for block in prose)


def _post_around(
    element: HtmlElement | None, nearest: dict[HtmlElement | None, HtmlElement | None]
) -> HtmlElement | None:
    """Return the nearest element that is called a post, and note it for those on the way there."""
    passed = []
    while element is not None and element not in nearest:
        if element.keys() and _POST_NAME.search(names_of([element]).lower()):
            nearest[element] = element
        else:
            passed.append(element)
            element = element.getparent()
    nearest.update(dict.fromkeys(passed, nearest[element]))
    return nearest[element]


def likely_bodies(tree: HtmlElement, prose: Prose, is_declared: bool) -> Iterator[Siblings]:
    """Yield runs of like elements that hold much of the prose, the likeliest first."""
    holders: dict[Signature, list[HtmlElement]] = defaultdict(list)
    for element in prose.before:
        for kind in _kinds(element):
            holders[kind].append(element)
    runs = {
        kind: _innermost(members)
        for kind, members in holders.items()
        if is_declared or (len(members) > 1 and _may_be_posts(members, prose))
    }
    held = {kind: prose.held_by(run) for kind, run in runs.items()}
    most = max((held[kind] for kind in runs if len(runs[kind]) > 1), default=0)
    # An opening post in a form of its own may hold nearly all the prose.
    kinds = [kind for kind in runs if held[kind] > (0 if is_declared else prose.total / 4)]
    kinds = sorted(kinds, key=lambda kind: -held[kind] * min(len(runs[kind]), 3))[:_RUNS_WEIGHED]
    named = [kind for kind in kinds if BODY.search(kind[1]) and 2 * held[kind] > most]
    count = max((len(runs[kind]) for kind in named), default=0)

    def rank(kind: Signature) -> tuple[bool, float]:
        shown = sum(len(" ".join(each.text_content().split())) for each in runs[kind])
        # Of the layers around each post's words, the outer ones add signatures and side remarks.
        if kind in named and len(runs[kind]) >= max(2, 0.8 * count):
            return False, shown / len(runs[kind])
        return True, (shown - held[kind]) / 4 - held[kind]

    for tag, label in sorted(kinds, key=rank)[: _RUNS_TRIED if is_declared else 3]:
        # A post of a few words holds no sentence, and is known by being of the same kind.
        is_class = not label.startswith("#")
        near = (each for each in tree.iter(tag) if not is_class or label in each.get("class", ""))
        like = (each for each in near if (tag, label) in _kinds(each))
        yield _innermost([each for each in like if not TRAPPINGS.search(each.get("class", ""))])


def _may_be_posts(like: Sequence[HtmlElement], prose: Prose) -> bool:
    around = (like[1], *islice(like[1].iterancestors(), 3))
    return prose.held_by(like) > prose.total / 4 and bool(POST.search(names_of(around)))


def names_of(elements: Iterable[HtmlElement]) -> str:
    return " ".join(
        [
            f"{each.get('class', '')} {each.get('id', '')} {each.get('itemprop', '')}"
            for each in elements
        ]
    )


def _innermost(elements: Sequence[HtmlElement]) -> Siblings:
    outer = {ancestor for each in elements for ancestor in each.iterancestors(str(each.tag))}
    return tuple(each for each in elements if each not in outer)


def letters(text: str) -> str:
    return re.sub(r"\W", "", text[:2000].lower())
