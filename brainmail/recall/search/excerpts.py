"""The parts of an item that bear on a query: passages to answer from, and a snippet to show."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import takewhile
from operator import or_
from statistics import fmean

import numpy as np

from brainmail.recall.search.index import Index
from brainmail.recall.search.meaning import Probe
from brainmail.recall.search.word_index import Marked, Matches
from brainmail.text.passages import passage_spans
from brainmail.text.sentences import sentences
from brainmail.text.stems import folded

_SNIPPET_CHARACTERS = 220
_LEAD_IN = 50
_OTHER_SPACE = re.compile(r"[^\S ]")

Terms = int  # some of a query's terms, a bit for each


@dataclass(frozen=True)
class Snippet:
    text: str
    spans: tuple[tuple[int, int], ...] = ()  # where in `text` the query's words are

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """Yield the text in order, each piece with whether it is a match."""
        at = 0
        for start, end in self.spans:
            yield self.text[at:start], False
            yield self.text[start:end], True
            at = end
        yield self.text[at:], False


@dataclass(frozen=True)
class Passage(Marked):
    field: str = "text"  # or "note", "summary", "title", or "part" for the rest of a long text
    start: int = 0  # within the field
    coverage: float = 0  # the share of the query's words that it and the title hold, by rarity
    closeness: float | None = None  # for a passage with no vector, the mean of its item's

    @property
    def fit(self) -> float:
        return self.coverage + (self.closeness or 0)


def part(marked: Marked, start: int, end: int) -> Marked:
    first, last = (bisect_left(marked.spans, (edge, 0)) for edge in (start, end))
    spans = [(a - start, min(b, end) - start) for a, b in marked.spans[first:last]]
    return Marked(marked.text[start:end], spans)


class Excerpts:
    """Reads items with one query in mind."""

    def __init__(self, index: Index, matches: Matches, probe: Probe | None) -> None:
        self._index = index
        self._probe = probe
        self._words = [[folded(w).lstrip("-") for w in (t.word, *t.others)] for t in matches.terms]
        shares: list[float] = (matches.weights / (matches.weights.sum() or 1)).tolist()
        self._share = cache(lambda terms: sum(s for at, s in enumerate(shares) if terms >> at & 1))
        self._terms_in = cache(self._terms_in_match)
        self._matches = matches
        self._marked: dict[int, dict[str, Marked]] = {}
        self.by_words = cache(self._by_words)
        self.passages = cache(self._passages)

    def load(self, numbers: Sequence[int]) -> None:
        """Read these items now, which takes much less time than reading each when it is wanted."""
        if new := [number for number in numbers if number not in self._marked]:
            self._marked |= self._index.words.marked(new, self._matches)

    def coverage(self, *texts: Marked) -> float:
        """Return the share of the query that is marked in the texts."""
        terms = 0
        for marked in texts:
            for start, end in marked.spans:
                terms |= self._terms_in(marked.text[start:end])
        return self._share(terms)

    def sentences(self, number: int) -> list[tuple[str, float]]:
        """Return the best passage's sentences, each with its share of the query beside the best."""
        shares, end = {}, 0
        for passage in self.by_words(number)[:1]:
            for text in sentences(passage.text):
                if (start := passage.text.find(text, end)) >= 0:
                    end = start + len(text)
                    shares[text] = self.coverage(part(passage, start, end))
        most = max(shares.values(), default=0) or 1
        return [(text, share / most) for text, share in shares.items()]

    def snippet(self, number: int) -> Snippet:
        """Return the stretch with most of the query's words or, with none, the closest passage."""
        fields = self._fields(number)
        texts = (fields[name] for name in ("text", "part", "note", "summary"))
        windows = [(marked, *self._window(marked)) for marked in texts if marked.spans]
        if not windows:
            return next((_snippet(passage, 0) for passage in self.passages(number)), Snippet(""))
        marked, _, start = max(windows, key=lambda window: window[1])
        return _snippet(marked, start)

    def _window(self, marked: Marked) -> tuple[float, int]:
        """Return the most of the query that a snippet can hold, and where the first such starts."""
        starts = [start for start, _ in marked.spans]
        terms = [self._terms_in(marked.text[start:end]) for start, end in marked.spans]
        places: dict[Terms, int] = {}
        for at in starts:
            start = at - _LEAD_IN if at > _LEAD_IN else 0
            end = start + _SNIPPET_CHARACTERS - 20
            within = terms[bisect_left(starts, start) : bisect_left(starts, end)]
            places.setdefault(reduce(or_, within), start)
        most = max(places, key=self._share)
        return self._share(most), places[most]

    def _fields(self, number: int) -> dict[str, Marked]:
        self.load([number])
        return self._marked[number]

    def _passages(self, number: int) -> list[Passage]:
        """Return the item's passages, the best fitting first, going by the vectors that it has."""
        measured, usual = self._closeness(number)
        found = (
            replace(passage, closeness=measured.get((passage.field, passage.start), usual))
            for passage in self.by_words(number)
        )
        return sorted(found, key=lambda passage: -passage.fit)

    def _by_words(self, number: int) -> list[Passage]:
        """Return the item's passages, those with most of the query's words first."""
        fields = self._fields(number)
        names = ["text", "part", "note"]
        # A model's summary may hold a word that the text does not.
        if fields["summary"].spans and not fields["text"].spans:
            names.append("summary")
        if not any(fields[name].text.strip() for name in names):
            names = ["summary" if fields["summary"].text else "title"]
        found = []
        for name in names:
            for start, end in passage_spans(fields[name].text):
                marked = part(fields[name], start, end)
                coverage = self.coverage(marked, fields["title"])
                found.append(Passage(marked.text, marked.spans, name, start, coverage))
        return sorted(found, key=lambda passage: -passage.fit)

    def _closeness(self, number: int) -> tuple[dict[tuple[str, int], float], float | None]:
        """Return the closeness of each embedded passage, by field and start, and their mean."""
        vectors = self._index.vectors.of(number) if self._probe else {}
        rows = np.array(list(vectors.values()))
        if not self._probe or rows.shape[1:] != self._probe.vector.shape:
            return {}, None
        scaled = self._probe.scaled(rows @ self._probe.vector).tolist()
        by_key = dict(zip(vectors, scaled, strict=True))
        keys = self._index.words.document(number).passage_keys()
        return {at: by_key[key] for at, key in keys.items() if key in by_key}, fmean(scaled)

    def _terms_in_match(self, match: str) -> Terms:
        """Return which of the query's terms a matched stretch holds.

        FTS5 says where a query matches and not which term did, so go by the spelling.
        """
        match = folded(match)
        within, by_shared_start = 0, defaultdict[int, Terms](int)
        for at, words in enumerate(self._words):
            first = words[0]
            if match in words[1:] or (first in match and not (first.isascii() and match.isalnum())):
                within |= 1 << at
            for word in words:
                if word and word[0] == match[:1]:
                    by_shared_start[_shared_start(match, word)] |= 1 << at
        return within or by_shared_start[max(by_shared_start, default=0)]


def _shared_start(one: str, other: str) -> int:
    return len(list(takewhile(bool, map(str.__eq__, one, other))))


def _snippet(passage: Marked, start: int) -> Snippet:
    text = passage.text
    if start:
        start = text.find(" ", start, start + 20) + 1 or start
    end = start + _SNIPPET_CHARACTERS
    if end < len(text):
        end = max(text.rfind(" ", end - 20, end), end - 20)
    shown = part(passage, start, end)
    before, after = "…" * (start > 0), "…" * (end < len(text))
    spans = tuple((a + len(before), b + len(before)) for a, b in shown.spans)
    return Snippet(before + _OTHER_SPACE.sub(" ", shown.text) + after, spans)
