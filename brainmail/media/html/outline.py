"""A page as arrays: its blocks, what is measured of each, and the tree of elements above them."""

import re
import string
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from lxml.html import HtmlElement
from numpy.typing import NDArray

from brainmail.media.html.blocks import Block
from brainmail.media.html.head import Head
from brainmail.media.html.names import words_in
from brainmail.text import shape

Numbers = NDArray[np.float64]
Indices = NDArray[np.intp]

_NO_LETTERS = (string.digits + string.punctuation).encode()
_AS_SPACES = bytes.maketrans(_NO_LETTERS, b" " * len(_NO_LETTERS))
_NAMING = frozenset(("id", "role", "itemprop", "hidden", "aria-hidden", "style"))  # beside "class"
_PRICE = re.compile(r"[$€£] ?\d")
KINDS = {mark: number for number, mark in enumerate("123456plqtcfs")}
_SENTENCE_ENDS = tuple('.!?。"”“)')
_FIRST_WORDS = 60  # characters; they say most about what a block is for
_LEVELS = 3


@dataclass
class Outline:
    """The blocks that have text, and the nodes above them. A parent comes before its children."""

    parent: Indices  # of each node; the root is its own
    start: Indices  # a node's blocks run from `start` to just before `end`
    end: Indices
    names: list[tuple[str, ...]]  # a node's tag, and the words of its class, id and role
    node: Indices  # of each block
    words: list[list[str]]  # with which each block begins
    own: dict[str, Numbers]  # what is measured of each block alone
    claims: dict[str, float]  # what the page says that it is

    def __post_init__(self) -> None:
        numbers: dict[tuple[str, ...], int] = {}
        namings = [numbers.setdefault(each, len(numbers)) for each in self.names]
        # Most nodes are named like another, so each set of names is looked at once.
        self.namings, self.naming = list(numbers), np.array(namings)
        sizes = (self.end - self.start).tolist()
        wider, paths = [0], [0]
        known: dict[tuple[int, int], int] = {}
        for node, parent in enumerate(self.parent.tolist()[1:], 1):
            wider.append(parent if sizes[parent] > sizes[node] else wider[parent])
            paths.append(known.setdefault((paths[parent], namings[node]), len(known) + 1))
        # For each block, the nearest nodes that hold more than it does, in widening circles.
        step = np.array(wider)
        self.circles = [np.where(np.array(sizes)[self.node] > 1, self.node, step[self.node])]
        for _ in range(_LEVELS - 1):
            self.circles.append(step[self.circles[-1]])
        self.path = np.array(paths)[self.node]  # equal for blocks that one template made
        self._leaps = []  # each node's ancestor 1, 2, 4... levels up
        above = self.parent
        while above.any():
            self._leaps.append(above)
            above = above[above]

    @cached_property
    def is_heading(self) -> NDArray[np.bool_]:
        return self.own["kind"] < len(shape.HEADINGS)

    @cached_property
    def is_list(self) -> NDArray[np.bool_]:
        """For each node."""
        return self.is_named({"<ul>", "<ol>"})

    @cached_property
    def title(self) -> int:
        """The place of the block that is most like the page's title."""
        kind = self.own["kind"]
        return int(np.argmax(self.own["like_title"] + 0.6 * (kind == 0) + 0.2 * (kind < 3)))

    def holds(self, place: int) -> NDArray[np.bool_]:
        return (self.start <= place) & (place < self.end)

    def is_named(self, names: Set[str]) -> NDArray[np.bool_]:
        return ~np.fromiter(map(names.isdisjoint, self.namings), bool).take(self.naming)

    def within(self, nodes: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Return for each block whether it is in one of these nodes."""
        marked = np.zeros(len(self.node), dtype=bool)
        for node in np.flatnonzero(nodes).tolist():
            marked[self.start[node] : self.end[node]] = True
        return marked

    def totals(self, values: Numbers) -> Numbers:
        """Return for each node the sum of its blocks' values."""
        sums = np.zeros(len(values) + 1)
        np.add.accumulate(values, out=sums[1:])
        return sums[self.end] - sums[self.start]

    def greatest_above(self, columns: Mapping[str, Numbers]) -> dict[str, Numbers]:
        """Return for each block the greatest value of each column among all the nodes above it."""
        values = np.array(list(columns.values())).T.copy()
        for above in self._leaps:
            np.maximum(values, values.take(above, axis=0), out=values)
        return dict(zip(columns, values.take(self.node, axis=0).T, strict=True))

    def least_above(self, columns: Mapping[str, Numbers]) -> dict[str, Numbers]:
        greatest = self.greatest_above({name: -values for name, values in columns.items()})
        return {name: -values for name, values in greatest.items()}


def outline_of(shown: Sequence[Block], head: Head) -> Outline:
    """Measure the blocks that have text, of which there must be one."""
    blocks = [block for block in shown if block.text]
    numbers: dict[HtmlElement, int] = {}
    parent, start, end = [0], [0], [0]
    names: list[tuple[str, ...]] = [()]
    for place, block in enumerate(blocks):
        new = []
        element: HtmlElement | None = block.element
        while element is not None and element not in numbers:
            new.append(element)
            element = element.getparent()
        above = 0 if element is None else numbers[element]
        for element in reversed(new):
            parent.append(above)
            start.append(place)
            end.append(place)
            names.append(_names_of(element, block))
            above = numbers[element] = len(names) - 1
        end[above] = place + 1
    for node in range(len(parent) - 1, 0, -1):
        end[parent[node]] = max(end[parent[node]], end[node])
    return Outline(
        np.array(parent),
        np.array(start),
        np.array(end),
        names,
        np.array([numbers[block.element] for block in blocks]),
        [_words(block.text[:_FIRST_WORDS]) for block in blocks],
        _measured(blocks, head) | _beside_pictures(shown),
        _claims(head),
    )


def _names_of(element: HtmlElement, first: Block) -> tuple[str, ...]:
    tag, get = str(element.tag), element.get
    if _NAMING.isdisjoint(keys := element.keys()):
        return _split_names(tag, get("class", "") if keys else "")
    label = get("id", "")
    if label and _is_anchor(element, label, first):
        label = ""
    hidden = "hidden" in keys or get("aria-hidden") == "true" or "none" in get("style", "")
    others = f"{label[:50]} {get('role', '')} {get('itemprop', '')}{' hidden' * hidden}"
    return tuple(dict.fromkeys(_split_names(tag, get("class", "")) + words_in(others)))


def _is_anchor(element: HtmlElement, label: str, first: Block) -> bool:
    """Whether an id, such as "related-work", is made from the author's heading for a section."""
    if first.mark not in shape.HEADINGS or _slug(label) != _slug(first.text):
        return False
    beside = (element.getprevious(), element.getnext())
    return element is first.element or any(
        each is not None
        and each.get("id")
        and each.tag == element.tag
        and each.get("class") == element.get("class")
        for each in beside
    )


def _slug(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text.lower())


def _words(text: str) -> list[str]:
    """Split at ASCII's digits and signs too. A pattern for letters is slower."""
    return text.lower().encode().translate(_AS_SPACES).decode().split()


@lru_cache(maxsize=8192)
def _split_names(tag: str, names: str) -> tuple[str, ...]:
    return (f"<{tag}>", *words_in(names))


def _beside_pictures(shown: Sequence[Block]) -> dict[str, Numbers]:
    shown = [block for block in shown if block.text or not block.runs[0][0].strip()]  # no tab names
    follows = [not shown[place - 1].text for place, block in enumerate(shown) if block.text]
    return {"after_picture": np.array(follows, dtype=float)}


def _claims(head: Head) -> dict[str, float]:
    kind = head.labels.get("og:type", "").lower()
    return {
        "says_article": kind == "article",
        "says_product": "product" in kind or '"Product"' in head.data,
        "says_story": 'Article"' in head.data or 'BlogPosting"' in head.data,
        "says_date": "article:published_time" in head.labels or "datePublished" in head.data,
    }


def _measured(blocks: Sequence[Block], head: Head) -> dict[str, Numbers]:
    repeats = Counter([block.text for block in blocks])
    title_words = set(head.title.lower().split())
    rows: list[float] = []
    for block in blocks:
        text = block.text
        linked = inward = outward = pictures = total = 0
        for words, (link, _, picture) in block.runs:
            size = len(words.strip())
            total += size
            if picture is not None:
                pictures += 1
            elif link:
                linked += size
                inward += size * (link[0] == "#")
                outward += size * ("//" in link and head.site not in link)
        total = total or 1
        rows += (
            len(text.encode()), KINDS[block.mark], linked / total, inward / total,
            (linked - inward - outward) / total, total - linked, pictures, repeats[text],
            text.endswith(_SENTENCE_ENDS), ":" in text[:25], bool(_PRICE.search(text, 0, 60)),
            block.element.tag == "p", text.count(". ", 0, 300) + text.count(", ", 0, 300),
            _likeness(text, title_words) if len(text) < len(head.title) * 2 + 20 else 0,
        )  # fmt: skip
    names = (
        "size kind linked inward onward unlinked pictures repeats ends labelled price is_p"
        " stops like_title"
    )
    table = np.array(rows, dtype=float).reshape(len(blocks), -1).T.copy()
    return dict(zip(names.split(), table, strict=True))


def _likeness(text: str, title_words: set[str]) -> float:
    words = set(text.lower().split())
    return len(title_words & words) / max(len(title_words), len(words), 1)
