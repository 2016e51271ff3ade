"""What the user takes up, learnt from what they star, remark on, finish, snooze and pass over.

Each topic, site and length has a rate at which its articles were taken up, drawn towards the
user's overall rate while there is little to go on. An article's score adds up their log odds.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from datetime import timedelta

from brainmail import clock
from brainmail.digest.themes import names_topic
from brainmail.library.library import Library
from brainmail.library.reactions import Offer, articles_among, reactions
from brainmail.text.wording import count_of
from brainmail.timeline import kinds

_IGNORED = "ignored"
# How much each reaction counts for an article, and how much against. The first that it has stands.
_VOTES = {
    kinds.STAR: (2.0, 0.0),
    kinds.ANNOTATION: (1.5, 0.0),
    kinds.DONE: (1.0, 0.0),
    kinds.SNOOZE: (0.5, 0.5),
    _IGNORED: (0.0, 1.0),
}
_VERBS = {kinds.STAR: "starred", kinds.ANNOTATION: "made notes on", kinds.DONE: "finished"}
_WEIGHTS = {"site": 0.5, "length": 0.7}  # beside 1 for a sole topic
_PRIOR_VOTES = 4
_HALF_LIFE = timedelta(days=60)
_TIME_TO_REACT = timedelta(hours=20)
_STILL_NEW = timedelta(days=14)  # a digest that lists a new save is not offering it
_TOPICS = 3
_LENGTHS = (5, 15, 30)  # minutes

Feature = tuple[str, str]


def _features(article: Offer) -> list[Feature]:
    length = sum(article.minutes > limit for limit in _LENGTHS)
    site = [("site", article.site)] if article.site else []
    return [*(("topic", name) for name in article.topics[:_TOPICS]), *site, ("length", str(length))]


class Taste:
    def __init__(self, library: Library, last_shown: Mapping[str, int]) -> None:
        self._library = library
        now = clock.now()
        waited = clock.to_ns(now - _TIME_TO_REACT)
        times = reactions(library)
        times[_IGNORED] = {id: at for id, at in last_shown.items() if at < waited}
        self._for: dict[Feature | None, float] = defaultdict(float)  # None stands for all
        self._against: dict[Feature | None, float] = defaultdict(float)
        self._marked: dict[tuple[str, str], set[str]] = defaultdict(set)  # by kind and topic
        for article in articles_among(library, {id for ids in times.values() for id in ids}):
            kind = next(kind for kind in _VOTES if article.id in times[kind])
            at = clock.from_ns(times[kind][article.id])
            if kind != _IGNORED or at - clock.from_ns(article.saved_ns) > _STILL_NEW:
                self._learn(article, kind, 0.5 ** max(0, (now - at) / _HALF_LIFE))
            for marked in (each for each in _VERBS if article.id in times[each]):
                for topic in article.topics:
                    self._marked[marked, topic].add(article.id)
        self._rate = (self._for[None] + 1) / (self._for[None] + self._against[None] + 3)
        # Someone who never answers has said nothing about any one subject.
        known = filter(None, list(self._for)) if self._for[None] else ()
        self._lifts = {feature: self._lift(feature) for feature in known}

    def score(self, article: Offer) -> float:
        """Return how much likelier than usual the user is to take it up, in log odds."""
        shares = _WEIGHTS | {"topic": 1 / math.sqrt(len(article.topics[:_TOPICS]) or 1)}
        return sum(shares[f[0]] * self._lifts.get(f, 0) for f in _features(article))

    def reason(self, article: Offer) -> str:
        """Say what the user did with others on the best liked of its topics, if any is liked."""
        lifts = {topic: self._lifts.get(("topic", topic), 0) for topic in self._evident(article)}
        for topic in sorted(lifts, key=lifts.__getitem__, reverse=True):
            counts = {kind: len(self._marked[kind, topic] - {article.id}) for kind in _VERBS}
            kind = max(counts, key=lambda kind: counts[kind] * _VOTES[kind][0])
            if lifts[topic] > 0 and counts[kind]:
                return f"You {_VERBS[kind]} {count_of(counts[kind], 'article')} on {topic}"
        return ""

    def _evident(self, article: Offer) -> list[str]:
        """Return the topics that a reader can see it is on. It may only touch on the others."""
        shown = " ".join(f"{i.title} {i.summary}" for i in self._library.get_many([article.id]))
        return [
            *article.topics[:1],
            *(t for t in article.topics[1:_TOPICS] if names_topic(shown, t)),
        ]

    def _learn(self, article: Offer, kind: str, weight: float) -> None:
        for feature in (None, *_features(article)):
            self._for[feature] += weight * _VOTES[kind][0]
            self._against[feature] += weight * _VOTES[kind][1]

    def _lift(self, feature: Feature) -> float:
        taken = self._for[feature] + _PRIOR_VOTES * self._rate
        passed = self._against[feature] + _PRIOR_VOTES * (1 - self._rate)
        return math.log(taken / passed) - math.log(self._rate / (1 - self._rate))
