"""An item's neighbours in the graph, each with why it is one."""

from dataclasses import dataclass

import numpy as np

from brainmail.library.item import Item
from brainmail.recall.search.index import Index
from brainmail.recall.search.meaning import Meaning
from brainmail.recall.search.names import IN_TITLE, RECURRING, TITLE
from brainmail.recall.search.ranking import best

# Similarity runs from 0 to 1. benchmarks/related.py shows what each of these lets through.
_NEAR = 0.13
_STRONG = 0.27
_LINK = 0.14  # what a link from one item to the other adds
# With vectors, words and meaning are mixed so that the sum keeps the scale of words alone.
_WORDS = 0.45
_MEANING = 0.32
_WORDS_AT_LEAST = 0.9  # the model is blind to names that it has not met
_UNRELATED = 0.2  # any two long texts are about this close in meaning
# Pages that many others link to are front pages and standard references.
_MOST_LINKERS = 4
_WORDS_SHOWN = 3
_FEW = 5  # names


@dataclass(frozen=True)
class Neighbour:
    item: Item
    why: str
    strong: bool  # one continues the other, which is worth pointing out unasked
    similarity: float


@dataclass(frozen=True)
class _Tie:
    numbers: tuple[int, int]  # of the item, and of its neighbour
    similarity: float
    link: str  # says which links to which, if either does

    @property
    def is_strong(self) -> bool:
        return bool(self.link) or self.similarity >= _STRONG


def neighbours(index: Index, meaning: Meaning, item: Item, limit: int) -> list[Neighbour]:
    """Return the items that are near this one, the most similar first."""
    return [
        Neighbour(
            other,
            why=tie.link or _in_common(index, *tie.numbers) or "close in meaning",
            strong=tie.is_strong,
            similarity=min(tie.similarity, 1),
        )
        for other, tie in _with_items(index, _ties(index, meaning, item, limit))
    ]


def strongly_tied(index: Index, meaning: Meaning, item: Item, limit: int) -> list[Item]:
    """Return those of the neighbours that are `strong`, without the cost of saying why."""
    strong = [tie for tie in _ties(index, meaning, item, limit) if tie.is_strong]
    return [other for other, _ in _with_items(index, strong)]


def _with_items(index: Index, ties: list[_Tie]) -> list[tuple[Item, _Tie]]:
    by_number = {tie.numbers[1]: tie for tie in ties}
    return [(other, by_number[number]) for number, other in index.items(by_number).items()]


def _ties(index: Index, meaning: Meaning, item: Item, limit: int) -> list[_Tie]:
    number = index.numbers([item.id]).get(item.id)
    if number is None or index.library.hides(item):
        return []
    size, _ = index.extent()
    by_words = index.profiles.likeness(number, size)
    by_meaning = _MEANING * np.maximum(meaning.likeness(number, size) - _UNRELATED, 0)
    mixed = np.maximum(_WORDS * by_words + by_meaning, _WORDS_AT_LEAST * by_words)
    similarity = np.where(np.isnan(by_meaning), by_words, mixed)
    links = _links(index, number, size)
    similarity[list(links)] += _LINK
    similarity[[number, *index.hidden(size)]] = 0
    nearest = best(similarity * (similarity >= _NEAR), limit)
    return [_Tie((number, n), float(similarity[n]), links.get(n, "")) for n in nearest]


def _links(index: Index, number: int, size: int) -> dict[int, str]:
    """Return the items that this one links to or that link to it, each with which it is."""
    edges = {k: e for k, e in index.names.edges(number).items() if e.kind in ("address", "link")}
    return {
        other: "linked from this item" if about == TITLE else "links to this item"
        for key, holders in index.names.holders(edges, _MOST_LINKERS + 1, size).items()
        for other, about in holders.about.items()
        if holders.count <= _MOST_LINKERS + 1 and (edges[key].kind == "address" or about == TITLE)
    }


def _in_common(index: Index, number: int, other: int) -> str:
    """Name the words that make two items alike, each as the longest name in both that has it."""
    names, shown = _shared_names(index, number, other), list[str]()
    words = (
        word for word in index.profiles.shared(number, other) if " " not in word or word in names
    )
    for word in words:
        if len(shown) < _WORDS_SHOWN and not any(word.lower() in name.lower() for name in shown):
            having = (name for name in names if word in name.lower().split())
            shown.append(max(having, key=len, default=word))
    return f"both mention {', '.join(shown)}" if shown else ""


def _shared_names(index: Index, number: int, other: int) -> list[str]:
    """Return the names in both. In a long text, capitals that occur once are often no name."""
    own, theirs = index.names.edges(number), index.names.edges(other)
    is_short = min(sum(e.kind == "name" for e in each.values()) for each in (own, theirs)) <= _FEW
    return [
        edge.label
        for key, edge in own.items()
        if edge.label and key in theirs
        if is_short or {edge.about, theirs[key].about} & {RECURRING, IN_TITLE, TITLE}
    ]
