"""Ranking: a short walk through the library, on which every step is judged in the same way.

Four things speak for an item: the query's words that it adds to what has been read, its meaning,
being named by the query, and a link from the item before. A step is a softmax over their weighted
sum, and an item's score is the chance of being visited. After each item the walk may end, so a
question that one item answers keeps its plain ranking.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brainmail.analysis.names import mentions, name_key, name_keys, phrases
from brainmail.recall.search.excerpts import Excerpts
from brainmail.recall.search.index import Index
from brainmail.recall.search.meaning import Meaning, Probe
from brainmail.recall.search.names import IN_TITLE, SHORT_FORM, SUBJECT, Holders, rarity
from brainmail.recall.search.word_index import Scores, rarities
from brainmail.recall.search.words import Term, phrase_expressions, words_of

# An item with no vector yet is taken to be this close if it is the best match by words.
_ASSUMED_CLOSENESS = 0.55
# Words whose weights add up to this are specific enough to be a name in full.
_NAME_WEIGHT = 1.4
# Keeps a last common word from counting as the whole rest of the question.
_LEAST_REST = 3
_PASSAGES_READ = 2
_SEEDS = 3
MOST_HOPS = _SEEDS + 1  # from each seed, and on from the likeliest item that one leads to
_MOST_OVERTAKING = 2
_LEAST_SEED = 0.03
_LEAST_CLOSENESS = 0.25  # for an item that has none of the query's words

Path = tuple[int, ...]  # the items read so far, by number
_BESIDE = ThreadPoolExecutor(8)  # for the model, which takes one core while SQLite takes another

Mask = NDArray[np.bool_]


class RankingWeights(NamedTuple):
    """benchmarks/fit_ranking.py chooses these, and tries them on questions that it held out."""

    words: float = 9
    meaning: float = 9
    named: float = 4
    link: float = 6
    enough: float = 10  # what reading on must beat


WEIGHTS = RankingWeights()


class Signals:
    """What is known of every item for one query. Each array has a value for every item number."""

    def __init__(
        self,
        index: Index,
        meaning: Meaning,
        query: str,
        terms: Sequence[Term],
        probing: Callable[[], Probe | None],
        asides: bool,
    ) -> None:
        self.index = index
        self.query = query
        self.size, self.count = index.extent()
        self._phrases = phrase_expressions(query)

        def measure() -> tuple[Probe | None, Scores]:
            return (probe := probing()), meaning.closeness(probe, self.size)

        measuring = _BESIDE.submit(measure)
        self.matches = index.words.matches(terms, self.size, self.count, self._phrases, asides)
        paired = self._paired()
        probe, measured = measuring.result()
        self.excerpts = Excerpts(index, self.matches, probe)
        total = self.matches.scores.sum(axis=0)
        self._best_score = max(float(total.max()), 1e-9)
        self._together = paired / max(self._best_score, paired.max())
        self.bm25: Scores = total / self._best_score
        assumed = _ASSUMED_CLOSENESS * (self.bm25 + self.matches.coverage()) / 2
        self.closeness: Scores = np.where(np.isnan(measured), assumed, measured)
        self.matching: Mask = (total > 0) | (self.closeness >= _LEAST_CLOSENESS)
        self._links: dict[int, Links] = {}
        self._holders: dict[str, Holders | None] = {}

    @cached_property
    def held(self) -> Scores:
        """The share of the query that the item holds, counting words that no item has."""
        weights = self.matches.weights
        return np.asarray(weights @ self.matches.held / max(weights.sum(), 1e-9))

    def lacks_names(self, number: int) -> bool:
        """Whether the query has capitalised words, and the item none of them."""
        names = {w.lower() for w in words_of(self.query)[1:] if w.istitle() and len(w) > 1}
        rows = [at for at, term in enumerate(self.matches.terms) if term.word in names]
        return bool(names) and not self.matches.scores[rows, number].any()

    def words(self, read: Path) -> Scores:
        """What the item adds to those read: the mean of BM25, of terms held and of phrases held."""
        matches = self.matches
        rest = matches.findable * ~matches.scores[:, list(read)].any(axis=1)
        bm25 = np.sign(rest) @ matches.scores / self._best_score
        terms = rest @ matches.held / (rest.sum() + _LEAST_REST)
        return np.asarray((bm25 + terms + (0 if read else self._together)) / 3)

    def named(self, read: Path) -> Scores:
        """How surely the item is about a name in the query: one that none of those read is."""
        scores = np.zeros(self.size)
        for holders, weight in self._names:
            if all(holders.about.get(number, 0) < SUBJECT for number in read):
                for number, about in holders.about.items():
                    if about >= SUBJECT:
                        scores[number] = max(scores[number], about * weight)
        return scores

    def links(self, seed: int) -> "Links":
        if seed not in self._links:
            self._links[seed] = _links(seed, self)
        return self._links[seed]

    def holders(self, keys: Iterable[str]) -> dict[str, Holders]:
        """Look each name up once: the items that match one query have many in common."""
        wanted = [*keys]
        if new := [key for key in wanted if key not in self._holders]:
            found = self.index.names.holders(new, max(60, self.count // 100), self.size)
            self._holders |= dict.fromkeys(new) | found
        return {key: held for key in wanted if (held := self._holders[key])}

    def _paired(self) -> Scores:
        """Return how well the item has the query's words next to each other, as the query does."""
        total = np.zeros(self.size)
        for phrase in self._phrases:
            found = self.index.words.presence(phrase, self.size)
            total += found * rarities(int(found.sum()), self.count)
        return total

    @cached_property
    def _names(self) -> list[tuple[Holders, float]]:
        """The names in the query that some item is about, each with how specific it is."""
        terms = (name_key(term.word) for term in self.matches.terms)
        weights = dict(zip(terms, self.matches.weights, strict=True))
        runs = [(key, at) for key, at in phrases(self.query) if weights.keys() & key.split()]
        holders = self.holders(self.index.names.subjects_among(key for key, _ in runs))
        runs = [(key, at) for key, at in runs if key in holders]
        full = _NAME_WEIGHT * math.log(self.count + 2)

        def fullness(key: str) -> float:
            return min(sum(weights.get(word, 0) for word in key.split()) / full, 1)

        return [
            (holders[key], fullness(key) * rarity(holders[key].count, self.count))
            for key, at in runs
            # "Lothair" is not asked about in a question on Lothair II.
            if not any(_within(at, other) for _, other in runs)
        ]


def _within(inner: range, outer: range) -> bool:
    return inner != outer and outer.start <= inner.start and inner.stop <= outer.stop


@dataclass(frozen=True)
class Links:
    strength: Scores  # of the best link from one item to each other
    through: dict[int, str]  # the key of the name that leads there


def _links(seed: int, query: Signals) -> Links:
    """Follow the names near where the seed matches.

    A link is the stronger the rarer its name is, the more the other item is about that name, and
    the more of the query stands in one sentence with it.
    """
    links = Links(np.zeros(query.size), {})
    strongest: dict[int, float] = {}
    asked = set(name_key(query.query).split())
    # A name that the query holds has found its items already.
    keys = {k: v for k, v in _keys(seed, query).items() if not asked.issuperset(k.split())}
    said = [(f" {name_key(text)} ", share) for text, share in query.excerpts.sentences(seed)]
    for key, holders in query.holders(keys).items():
        rare, subjects = rarity(holders.count, query.count), holders.subjects
        is_own = holders.about.get(seed, 0) >= IN_TITLE
        near = (
            0 if is_own else max((share for text, share in said if f" {key} " in text), default=0)
        )
        strengths = {}
        for about in set(holders.about.values()):
            shared = rare**2 * (0.7 if about == SHORT_FORM else 1)
            direct = about * rare / math.sqrt(subjects) if about >= SUBJECT and not is_own else 0
            strengths[about] = keys[key] * (shared + direct + max(shared, direct) * near / 2)
        for number, about in holders.about.items():
            if strengths[about] > strongest.get(number, 0):
                strongest[number], links.through[number] = strengths[about], "" if is_own else key
    links.strength[[*strongest]] = [*strongest.values()]
    return links


def _keys(seed: int, query: Signals) -> dict[str, float]:
    """Return the names near where the seed matches the query. A short form counts for half."""
    text = "\n".join(passage.text for passage in query.excerpts.by_words(seed)[:_PASSAGES_READ])
    keys: dict[str, float] = {}
    for mention in mentions(text):
        for position, key in enumerate(name_keys(mention.name)):
            keys[key] = max(keys.get(key, 0), 0.5 if position else 1)
    # Capitals do not show where a title such as "True to the Navy" ends; the library's titles do.
    capitalised = set(name_key(" ".join(w for w in text.split() if not w.islower())).split())
    runs = (key for key, at in phrases(text, capitalised) if len(at) > 1)
    return keys | dict.fromkeys(query.index.names.subjects_among(runs), 1.0)


@dataclass(frozen=True)
class Ranked:
    number: int
    score: float
    seed: int | None = None  # the hit that led here, if that counted for more than the query
    through: str = ""  # the key of the name that the two share


@dataclass(frozen=True)
class _Step:
    path: Path
    arrivals: Scores  # the chance of walking the path and then on to each item


def rank(
    query: Signals,
    allowed: Mask,
    limit: int,
    *,
    graph: bool,
    hops: int,
    weights: RankingWeights = WEIGHTS,
) -> list[Ranked]:
    """Return the best of the allowed items, having followed the names in at most `hops` of them."""

    def step(path: Path, chance: float) -> _Step:
        link = query.links(path[-1]).strength if path else np.zeros(query.size)
        logits = (
            weights.words * query.words(path)
            + weights.meaning * query.closeness
            + weights.named * (query.named(path) if graph else 0)
            + weights.link * link
        )
        odds = np.exp(logits) * (allowed & (query.matching | (link > 0)))
        odds[list(path)] = 0
        ending = math.exp(weights.enough) if path else 1e-9
        return _Step(path, chance * odds / (odds.sum() + ending))

    direct = step((), 1).arrivals
    firsts = best(direct, _SEEDS)
    seeds = [seed for seed in firsts[:hops] if direct[seed] >= _LEAST_SEED]
    if not (graph and seeds):
        return [Ranked(number, float(direct[number])) for number in best(direct, limit)]

    query.excerpts.load(seeds)
    steps = [step((seed,), direct[seed]) for seed in seeds]
    likeliest = max(steps, key=lambda each: each.arrivals.max())
    for number in best(likeliest.arrivals, 1):
        if len(steps) < hops and likeliest.arrivals[number] >= _LEAST_SEED:
            steps.append(step((*likeliest.path, number), likeliest.arrivals[number]))
    total = direct + np.sum([each.arrivals for each in steps], axis=0)
    # The walk may be wrong, so few items overtake the best matches for the query itself, and none
    # the very best.
    bar = np.sort(np.delete(total, firsts))[:-_MOST_OVERTAKING].max(initial=0)
    total[firsts] = np.maximum(total[firsts], bar + direct[firsts] * 1e-6)
    total[seeds[0]] = np.nextafter(total.max(), np.inf)
    whole = total.sum()

    def ranked(number: int) -> Ranked:
        way = max(steps, key=lambda each: each.arrivals[number])
        score = float(total[number] / whole)
        if way.arrivals[number] <= direct[number] or number == seeds[0]:
            return Ranked(number, score)
        return Ranked(
            number, score, way.path[-1], query.links(way.path[-1]).through.get(number, "")
        )

    return [ranked(number) for number in best(total, limit)]


def best(scores: Scores, limit: int) -> list[int]:
    """Return the places of the highest scores above 0; of equals, the later indexed first."""
    above = np.flatnonzero(scores > 0)[::-1]
    if 0 < limit < len(above):
        above = above[scores[above] >= np.partition(scores[above], -limit)[-limit]]
    return [int(at) for at in above[np.argsort(-scores[above], kind="stable")[:limit]]]
