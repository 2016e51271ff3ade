"""Topics as labelled discs, each near those that it shares items with.

Topics with ties are placed first, from the largest, and each takes the free spot nearest to where
it would like to be, or one nearly as near that puts no disc on a line. Unlike a force layout, this
never overlaps two labels, and it is quick.
"""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brainmail.library.library import Topic
from brainmail.library.trends import Counts
from brainmail.text.wording import clipped

Numbers = NDArray[Any]
Pair = tuple[int, int]

_GRID = 6
_MARGIN = 11
_LABEL_HEIGHT = 17
_LETTER_WIDTH = 7  # generous for the style sheet's 12 px
_LONGEST_LABEL = 24
_TIES_A_TOPIC = 2
_WEAKEST_TIE = 0.4  # of a topic's strongest; a weaker one is mostly chance, and clutters the map
_OWN_CLUSTER_PULL = 1.5
_MOST_ZOOM = 1.2
_SPOTS_TRIED = 400
_DETOUR = 130  # that is worth making to keep one line clear
_CLEARANCE = 5


@dataclass(frozen=True)
class Canvas:
    width: int
    height: int
    topics: int
    largest_radius: int


WIDE = Canvas(1040, 500, 40, 32)
NARROW = Canvas(360, 600, 22, 22)


@dataclass(frozen=True)
class Disc:
    topic: Topic
    label: str
    colour: int
    x: int
    y: int
    radius: int

    @cached_property
    def box(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of the disc with its label."""
        letters = sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in self.label)
        half = max(self.radius, letters * _LETTER_WIDTH / 2)
        bottom = self.y + self.radius + _LABEL_HEIGHT
        return self.x - half, self.y - self.radius, self.x + half, bottom


@dataclass(frozen=True)
class TopicMap:
    view: tuple[int, int, int, int]  # left, top, width and height
    discs: list[Disc]
    lines: list[tuple[Disc, Disc, float]]  # with the strength of the tie


def topic_map(
    topics: Sequence[Topic],
    ties: Counts,
    clusters: Sequence[Sequence[int]],
    colours: Mapping[int, int],
    canvas: Canvas,
) -> TopicMap:
    topics = topics[: canvas.topics]
    homes = _homes([[at for at in cluster if at < len(topics)] for cluster in clusters], canvas)
    pairs = _pairs(ties, len(topics))
    placed: dict[int, Disc] = {}
    for at, topic in sorted(enumerate(topics), key=lambda each: not ties[each[0]].any()):
        radius = round(
            max(5, canvas.largest_radius * math.sqrt(topic.count / max(topics[0].count, 6)))
        )
        shape = Disc(topic, clipped(topic.name, _LONGEST_LABEL), colours[at], 0, 0, radius)
        spots = [homes[at], *((disc.x, disc.y) for disc in placed.values())]
        wish = np.average(spots, axis=0, weights=[_OWN_CLUSTER_PULL, *(2 * ties[at, list(placed)])])
        free, costs = _free_spots(shape, wish, list(placed.values()), canvas)
        if len(free):
            costs += _DETOUR**2 * _crossings(at, radius, free, placed, pairs)
            x, y = free[costs.argmin()].tolist()
            placed[at] = Disc(topic, shape.label, shape.colour, x, y, radius)
    discs = list(placed.values())
    lines = [(placed[a], placed[b], float(ties[a, b])) for a, b in pairs if {a, b} <= placed.keys()]
    return TopicMap(_view(discs, canvas), discs, lines)


def _view(discs: Sequence[Disc], canvas: Canvas) -> tuple[int, int, int, int]:
    """Frame the discs, and move in a little if they are few."""
    lefts, tops, rights, bottoms = zip(*(disc.box for disc in discs), strict=True)
    width = round(max(max(rights) - min(lefts) + 2 * _MARGIN, canvas.width / _MOST_ZOOM))
    left, top = round((min(lefts) + max(rights) - width) / 2), round(min(tops)) - _MARGIN
    return left, top, width, round(max(bottoms)) + _MARGIN - top


def _homes(clusters: list[list[int]], canvas: Canvas) -> dict[int, tuple[float, float]]:
    """Give each cluster a slice of an ellipse, by its size. Lone topics fill the middle."""
    clusters = [cluster for cluster in clusters if cluster]
    homes = {at: (canvas.width / 2, canvas.height / 2) for cluster in clusters for at in cluster}
    reach = 0.38 * (len(homes) / canvas.topics) ** 0.3 if len(clusters) > 1 else 0
    ringed = [cluster for cluster in clusters if len(cluster) > 1]
    before = -len(ringed[0]) / 2 if ringed else 0
    for cluster in ringed:
        angle = math.pi + math.tau * (before + len(cluster) / 2) / sum(map(len, ringed))
        x, y = 0.5 + reach * math.cos(angle), 0.5 + 0.85 * reach * math.sin(angle)
        homes |= dict.fromkeys(cluster, (canvas.width * x, canvas.height * y))
        before += len(cluster)
    return homes


def _free_spots(
    shape: Disc, wish: Counts, placed: Sequence[Disc], canvas: Canvas
) -> tuple[Numbers, Numbers]:
    """Return the free spots nearest to the wish, and the square of each one's distance."""
    left, top, right, bottom = shape.box
    xs = np.arange(math.ceil(-left), math.ceil(canvas.width - right), _GRID)
    ys = np.arange(math.ceil(-top), math.ceil(canvas.height - bottom), _GRID)
    cost = (xs[:, None] - wish[0]) ** 2 + (1.3 * (ys - wish[1])) ** 2
    for other in (disc.box for disc in placed):
        x0, x1 = xs.searchsorted([other[0] - right - _MARGIN, other[2] - left + _MARGIN])
        y0, y1 = ys.searchsorted([other[1] - bottom - _MARGIN, other[3] - top + _MARGIN])
        cost[x0:x1, y0:y1] = np.inf
    nearest = np.sort(cost.argpartition(_SPOTS_TRIED, axis=None)[:_SPOTS_TRIED])
    columns, rows = np.unravel_index(nearest[np.isfinite(cost.flat[nearest])], cost.shape)
    return np.column_stack([xs[columns], ys[rows]]), cost[columns, rows]


def _crossings(
    at: int, radius: int, spots: Numbers, placed: Mapping[int, Disc], pairs: Sequence[Pair]
) -> Numbers:
    """Count, for a topic at each spot, the lines behind a disc. Each would seem to end there."""
    centres = {each: complex(disc.x, disc.y) for each, disc in placed.items()}
    points = spots[:, :1] + 1j * spots[:, 1:]
    drawn = [(centres[a], centres[b]) for a, b in pairs if a in placed and b in placed]
    starts, ends = np.array(drawn).reshape(-1, 2).T
    found: Numbers = (_distance(points, starts, ends) < radius + _CLEARANCE).sum(axis=1)
    for tied in placed.keys() & {a + b - at for a, b in pairs if at in (a, b)}:
        others = placed.keys() - {tied}
        distances = _distance(np.array([centres[each] for each in others]), centres[tied], points)
        found += (distances < [placed[each].radius + _CLEARANCE for each in others]).sum(axis=1)
    return found


def _distance(points: Numbers, starts: Numbers | complex, ends: Numbers) -> Numbers:
    """Return how far points are from lines, all as complex numbers."""
    along = ((points - starts) / (ends - starts)).real.clip(0, 1)
    distances: Numbers = abs(points - starts - along * (ends - starts))
    return distances


def _pairs(ties: Counts, count: int) -> list[Pair]:
    """Return the pairs among the first so many topics that a line joins."""
    pairs = {
        (min(at, other), max(at, other))
        for at in range(count)
        for other in np.argsort(-ties[at], kind="stable")[:_TIES_A_TOPIC].tolist()
        if ties[at, other] > _WEAKEST_TIE * ties[at].max() and other < count
    }
    return sorted(pairs)
