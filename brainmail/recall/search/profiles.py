"""The words that each item uses most, and how alike two items are in them: TF-IDF's cosine."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from brainmail.analysis.names import without_section_headings
from brainmail.recall.search.document import Document
from brainmail.recall.search.word_index import Scores
from brainmail.recall.search.words import counted_words
from brainmail.text.sentences import language_of
from brainmail.text.stems import stem
from brainmail.text.wording import MONTHS, WEEKDAYS
from brainmail.timeline.database import Database

SCHEMA = """
DROP TABLE IF EXISTS search_profiles;
-- `uses` has a row of _USE for each of `words`, so that all profiles load as one array.
CREATE TABLE search_profiles (number INTEGER PRIMARY KEY, words TEXT NOT NULL, uses BLOB NOT NULL);
"""

_USE = np.dtype([("key", "<u4"), ("count", "<u2")])
_KEYS = 2**22
_MOST_WORDS = 120
_TITLE_USES = 3
_NAME_USES = 3
_LEAST_WORTH = 0.004  # of a word that is given as a reason
# A small library cannot show which words are rare, so it is taken as part of one of this size.
_LEAST_ITEMS = 30


@dataclass(frozen=True)
class _Table:
    """Every item's words, in three columns. An item's weights make a vector of length 1."""

    numbers: NDArray[np.int64]
    keys: NDArray[np.intp]  # from 0 up with no gap, so that a table by key fits the CPU's cache
    weights: Scores
    distinct: int

    def rows_of(self, number: int) -> slice:
        return slice(*np.searchsorted(self.numbers, [number, number + 1]))


class Profiles:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.writes = 0  # by this process
        # All profiles are read again when this changes, which a tag or a star must not cause.
        self.revision = 0
        self._table = lru_cache(1)(self._load)

    def put(self, number: int, document: Document, names: Iterable[str]) -> None:
        """Keep the item's commonest words. Which are telling depends on what else is saved."""
        titles = [document.title] * _TITLE_USES
        text = "\n".join([*titles, document.note, document.description, document.prose])
        language, uses = language_of(document.prose or text), Counter[int]()
        words: dict[int, str] = {}
        counts = counted_words(without_section_headings(text), language)
        for word in ("introduction", *WEEKDAYS, *MONTHS):
            del counts[word]  # in a title too, these tell a text's kind or day, and not its subject
        # Two texts that have "Ilse Varnek" share more than two that have "Ilse" and "Varnek".
        counts.update({name: _NAME_USES * text.count(name) for name in names if " " in name})
        for word, count in (+counts).most_common(2 * _MOST_WORDS):
            key = crc32(stem(word.lower(), language).encode()) % _KEYS
            uses[key] += count
            words.setdefault(key, word)
        kept = [(key, min(count, 2**16 - 1)) for key, count in uses.most_common(_MOST_WORDS)]
        row = (number, "\n".join(words[key] for key, _ in kept), np.array(kept, _USE).tobytes())
        self._db.execute("INSERT OR REPLACE INTO search_profiles VALUES (?, ?, ?)", *row)
        self.writes += 1

    def remove(self, number: int) -> None:
        self._db.execute("DELETE FROM search_profiles WHERE number = ?", number)
        self.writes += 1

    def likeness(self, number: int, size: int) -> Scores:
        """Return how like this item each is, from 0 to 1."""
        table = self._table(self.revision)
        rows, own = table.rows_of(number), np.zeros(table.distinct)
        own[table.keys[rows]] = table.weights[rows]
        shared = np.flatnonzero(own.astype(bool).take(table.keys))
        products = own[table.keys[shared]] * table.weights[shared]
        return np.bincount(table.numbers[shared], products, size)[:size].astype(float)

    def shared(self, number: int, other: int) -> list[str]:
        """Return the words that both items use, those that make them most alike first."""
        table = self._table(self.revision)
        own, theirs = table.rows_of(number), table.rows_of(other)
        stored = self._db.value("SELECT words FROM search_profiles WHERE number = ?", number) or ""
        weights = dict(zip(table.keys[theirs], table.weights[theirs], strict=True))
        uses = zip(stored.split("\n"), table.keys[own], table.weights[own], strict=False)
        worth = {word: weight * weights[key] for word, key, weight in uses if key in weights}
        return sorted((w for w in worth if worth[w] >= _LEAST_WORTH), key=lambda word: -worth[word])

    def _load(self, _revision: int) -> _Table:
        rows = self._db.rows("SELECT number, uses FROM search_profiles ORDER BY number")
        uses = np.frombuffer(b"".join(data for _, data in rows), _USE)
        sizes = [len(data) // _USE.itemsize for _, data in rows]
        numbers = np.repeat(np.array([number for number, _ in rows], np.int64), sizes)
        holders = np.bincount(uses["key"])
        used = np.flatnonzero(holders)
        rarity = np.log((max(len(rows), _LEAST_ITEMS) + 1) / holders[used])
        places = np.zeros(len(holders), np.intp)
        places[used] = np.arange(len(used))
        keys = places[uses["key"]]
        weights = (1 + np.log(uses["count"])) * rarity[keys]
        lengths = np.sqrt(np.bincount(numbers, weights**2))
        return _Table(numbers, keys, weights / lengths[numbers], len(used))
