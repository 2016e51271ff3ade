"""How likely each block is to be the page's own content, by small forests of decision trees.

They are told of its wording, its names, and where it stands. `benchmarks/fit_extraction.py` fits
them, and writes `classifier.json`. It must be run again after any change to the columns, here or in
`outline.py`.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import chain, repeat
from math import nan
from typing import Any

import numpy as np

from brainmail.media.html.outline import Numbers, Outline

FILE_NAME = "classifier.json"

_BATCH = 128  # blocks; the work on so many fits the processor's cache

Columns = Mapping[str, Numbers | float]  # a number alone holds for all the page's blocks

_LANDMARKS = {"<article>": 0, "<main>": 1, "<footer>": 2, "<li>": 3, "<a>": 4}
_LONG = 80  # bytes; a shorter block is more often a label than prose


class Forest:
    """Full binary trees of one depth, each stored level by level."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.columns: list[str] = stored["columns"]
        asks, limits, leaves = map(np.array, zip(*stored["trees"], strict=True))
        # With all the trees' forks of a level in a row, fork n leads to 2n and 2n + 1 of the next.
        levels = [slice(2**at - 1, 2 ** (at + 1) - 1) for at in range(asks.shape[1].bit_length())]
        self._levels = [(asks[:, each].ravel(), limits[:, each].ravel()) for each in levels]
        self._leaves = leaves.ravel()

    def chances(self, columns: Columns, blocks: int) -> Numbers:
        table = table_of([columns[name] for name in self.columns], blocks)
        odds = [self._odds(table[:, at : at + _BATCH]) for at in range(0, blocks, _BATCH)]
        return np.asarray(1 / (1 + np.exp(-np.concatenate(odds))))

    def _odds(self, table: Numbers) -> Numbers:
        """Take every block down every tree at once."""
        (asks, limits), *lower = self._levels
        cells, places = table.ravel(), np.arange(table.shape[1])
        fork = 2 * np.arange(len(asks))[:, None] + (table[asks] > limits[:, None])
        for asks, limits in lower:
            cell = (asks * len(places)).take(fork)
            cell += places
            is_over = cells.take(cell) > limits.take(fork)
            fork += fork
            fork += is_over
        return np.asarray(self._leaves.take(fork).sum(axis=0))


@dataclass(frozen=True)
class Classifier:
    names: Mapping[str, float]
    words: Mapping[str, float]
    first: Forest  # judges each block
    second: Forest  # judges again, knowing what the first made of those around it

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Classifier":
        forests = Forest(stored["first"]), Forest(stored["second"])
        return cls(stored["names"], stored["words"], *forests)

    def chances(self, outline: Outline) -> Numbers:
        columns, blocks = features(outline, self.names, self.words), len(outline.node)
        first = self.first.chances(columns, blocks)
        return self.second.chances({**columns, **context(outline, first)}, blocks)


@cache
def fitted() -> Classifier:
    return Classifier.of(json.loads(files(__package__).joinpath(FILE_NAME).read_bytes()))


def features(outline: Outline, names: Mapping[str, float], words: Mapping[str, float]) -> Columns:
    """Return the columns for the first pass.

    `names` and `words` say how much each speaks for (above 0) or against a block's being kept.
    """
    own = outline.own
    prose = own["size"] * (1 - own["linked"]) * np.where(own["size"] > _LONG, 1, 0.1) + 1e-3
    part = prose / prose.sum()  # each block's part of the page's prose
    share = outline.totals(part)  # and each node's
    return {
        **own,
        **_neighbours("size", own["size"], (-1, 1)),
        **_neighbours("kind", own["kind"], (-1, 1)),
        **_neighbours("linked", own["linked"], (-1, 1)),
        **outline.claims,
        "page_prose": prose.sum(),
        "page_linked": own["linked"] @ own["size"] / own["size"].sum(),
        "page_prices": own["price"].sum() / len(prose),
        "page_paragraphs": prose @ own["is_p"] / own["size"].sum(),
        **_wording(outline, words),
        **_naming(outline, names, part, share),
        **_position(outline, part, share),
        **_surroundings(outline, part, share),
    }


def table_of(columns: Sequence[Numbers | float], blocks: int) -> Numbers:
    """Return a row for each column."""
    table = np.empty((len(columns), blocks))
    for number, column in enumerate(columns):
        table[number] = column
    return table


def _rated(groups: Sequence[Sequence[str]], rates: Mapping[str, float]) -> Numbers:
    """Return the least, mean and greatest rate in each group of words, or 0 if none has one."""
    # Each group ends with a word that has no rate, so that none is empty.
    words = chain.from_iterable(chain.from_iterable(zip(groups, repeat(("",)))))
    values = np.fromiter(map(rates.get, words, repeat(nan)), float)
    sizes = np.fromiter(map(len, groups), np.intp) + 1
    starts, is_known = sizes.cumsum() - sizes, ~np.isnan(values)
    counts = np.add.reduceat(is_known, starts, dtype=float)
    sums = np.add.reduceat(np.where(is_known, values, 0), starts)
    least, most = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
    return np.where(counts, (least, sums / np.maximum(counts, 1), most), 0)


def _wording(outline: Outline, words: Mapping[str, float]) -> Columns:
    least, mean, _ = _rated(outline.words, words)
    places = np.arange(len(mean))
    heading = np.maximum.accumulate(places * outline.is_heading)
    return {
        "word_least": least,
        "word_mean": mean,
        "heading_least": least[heading],
        "heading_mean": mean[heading],
        "heading_kind": outline.own["kind"][heading],
        "since_heading": (places - heading).astype(float),
        **_neighbours("word_mean", mean, (-1, 1)),
    }


def _naming(outline: Outline, names: Mapping[str, float], part: Numbers, share: Numbers) -> Columns:
    kinds, kind = outline.namings, outline.naming
    least, mean, most = _rated(kinds, names).take(kind, axis=1)
    # A wrapper of the whole page may be named after anything in it, such as "has-sidebar".
    telling = (outline.end - outline.start < 0.8 * len(part)) & (share < 0.98)
    lows = outline.least_above(
        {
            "name_least": least * telling,
            "name_least_minor": least * (share < 0.3),
            "name_mean_least": mean * telling,
        }
    )
    tag = np.array([_LANDMARKS.get(each[0], -1) if each else -1 for each in kinds])[kind]
    weight = share + 0.01
    within = {f"in_{name[1:-1]}": (tag == number) * weight for name, number in _LANDMARKS.items()}
    highs = outline.greatest_above({"name_mean_most": mean, "name_most": most, **within})
    return {
        **lows,
        **highs,
        "name_own": least[outline.node],
        "name_parent": least[outline.parent[outline.node]],
        "name_circle": mean[outline.circles[0]],
        "name_lead": lows["name_least"] - lows["name_least"] @ part,
        "any_article": within["in_article"].max(),
        "any_main": within["in_main"].max(),
    }


def _position(outline: Outline, part: Numbers, share: Numbers) -> Columns:
    places, before, title = np.arange(len(part), dtype=float), part.cumsum(), outline.title
    # The core is the node that has the most prose close beneath it.
    votes = np.zeros(len(share))
    for level, circle in enumerate(outline.circles):
        votes += np.bincount(circle, part, len(share)) / (1 + level) ** 2
    core = int(votes.argmax())
    votes /= votes[core]
    holds_title = outline.holds(title)
    holds_core = (outline.start <= outline.start[core]) & (outline.end[core] <= outline.end)
    count = (outline.end - outline.start) / len(part)
    around = {
        "with_title": np.where(holds_title, share, 1),
        "with_title_blocks": np.where(holds_title, count, 1),
        "with_core": np.where(holds_core, count, 1) / count[core],
    }
    return {
        "place": places / len(part),
        "prose_before": before,
        "after_title": places - title,
        "prose_since_title": before - before[title],
        **outline.least_above(around),
        "from_core": _distances(outline, core),
        "core_share": share[core],
        "core_after_title": before[outline.start[core]] - before[title],
        "votes": votes[outline.circles[0]],
        **outline.greatest_above({"votes_above": votes}),
    }


def _surroundings(outline: Outline, part: Numbers, share: Numbers) -> Columns:
    own, path = outline.own, outline.path
    size, count = outline.totals(own["size"]), (outline.end - outline.start).astype(float)
    of_nodes = {
        "count": count,
        "size": size / count,
        "share": share,
        "linked": outline.totals(own["size"] * own["linked"]) / size,
    }
    columns = {
        f"{name}_{level}": values[circle]
        for level, circle in enumerate(outline.circles)
        for name, values in of_nodes.items()
    }
    first = outline.circles[0]
    return columns | {
        "in_circle": (np.arange(len(path)) - outline.start[first]) / count[first],
        "alike_count": np.bincount(path)[path].astype(float),
        "alike_share": np.bincount(path, part)[path],
        "near_size": _smoothed(np.log(own["size"]), 3),
        "near_linked": _smoothed(own["linked"], 3),
    }


def context(outline: Outline, chances: Numbers) -> Columns:
    """Return columns for the second pass: what the first made of each block and those about it."""
    size, path = outline.own["size"], outline.path
    mass = chances * size + 1e-6
    held, part = outline.totals(mass), mass / mass.sum()
    mean, share = held / outline.totals(size), held / held[0]
    running, sureness = part.cumsum(), chances @ part
    body = int((share > 0.85).nonzero()[0][-1])
    columns: dict[str, Numbers | float] = {
        "first": chances,
        "first_alike": np.bincount(path, mass)[path] / np.bincount(path, size)[path],
        "first_near": _smoothed(mass, 4) / _smoothed(size, 4),
        "first_before": running - part,
        "first_page": held[0],
        "first_lead": chances - sureness,
        "first_from_body": _distances(outline, body),
        "first_sure": sureness,
        "first_body": mean[body],
    }
    for level, circle in enumerate(outline.circles):
        columns |= {f"first_mean_{level}": mean[circle], f"first_share_{level}": share[circle]}
    return columns | _neighbours("first", chances, (-2, -1, 1, 2))


def _distances(outline: Outline, node: int) -> Numbers:
    """Return by how many blocks each stands after the node, or (below 0) before it."""
    places = np.arange(len(outline.node), dtype=float)
    inside = np.minimum(np.maximum(places, outline.start[node]), outline.end[node] - 1)
    return np.asarray(places - inside)


def _neighbours(name: str, values: Numbers, steps: Sequence[int]) -> dict[str, Numbers]:
    padded = np.concatenate(([-1, -1], values, [-1, -1]))
    return {f"{name}{step:+}": padded[2 + step : 2 + step + len(values)] for step in steps}


def _smoothed(values: Numbers, reach: int) -> Numbers:
    width = 2 * reach + 1
    return np.correlate(values, np.ones(width), "full")[reach:-reach] / width
