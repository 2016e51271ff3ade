"""The FTS5 index: how well, and where, each item matches a query's terms."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, pairwise

import numpy as np
from numpy.typing import NDArray

from brainmail.recall.search.document import Document, without_reserved
from brainmail.recall.search.words import Term, any_of, indexable, joined_words, readable
from brainmail.text.shape import CODE
from brainmail.timeline.database import Database, dump_json

Scores = NDArray[np.float64]  # the last axis is indexed by item number

# What a word counts for in each column. A name that a listing repeats is not what a post is about.
_WEIGHTS = {
    "title": 2,
    "note": 2,
    "summary": 0.3,
    "text": 1,
    "code": 0.3,
    "description": 1,
    "author": 2,
    "labels": 0.5,
}
_SHOWN = ("title", "note", "summary", "text", "code", "description")

_TOKENIZE = "tokenize = \"porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'\""
SCHEMA = f"""
DROP TABLE IF EXISTS search_words;
DROP TABLE IF EXISTS search_parts;
DROP TABLE IF EXISTS search_asides;
-- Each line is in `text` or in `code`, and is empty in the other.
CREATE VIRTUAL TABLE search_words USING fts5 ({", ".join(_WEIGHTS)}, shape UNINDEXED, {_TOKENIZE});
-- What follows the opening of a long text. An item's rows start at its number * _MOST_PARTS.
CREATE VIRTUAL TABLE search_parts USING fts5 (text, labels, {_TOKENIZE});
-- Signatures and quotes. They are apart so that nothing which shows text can come upon them.
CREATE VIRTUAL TABLE search_asides USING fts5 (text, {_TOKENIZE});
"""

_BM25 = f"bm25(search_words, {', '.join(map(str, _WEIGHTS.values()))})"
_OPEN, _CLOSE = "\x02", "\x03"
_MOST_PARTS = 2**16
_MOST_SEGMENTS = 8
# BM25 takes time for each item that has the word. Past so many, the commoner words of a query,
# which weigh least, count as one mention.
_MOST_SCORED = 1000
# On BM25's scale, where one mention in an article of the usual length is 1.
_IN_PART = 0.5
_IN_ASIDE = 0.1
_SATURATED = 2.2


@dataclass(frozen=True)
class Matches:
    """A query's terms against every item."""

    terms: Sequence[Term]
    weights: Scores  # each term's inverse document frequency
    scores: Scores  # BM25, a row for each term
    parts: Mapping[int, int]  # for a long item, the row of the later part that matches best

    @cached_property
    def held(self) -> Scores:
        """Like `scores`, with 1 wherever an item has a term."""
        return np.sign(self.scores)

    @cached_property
    def findable(self) -> Scores:
        """The weights, with 0 for a term that no item has."""
        return np.asarray(self.weights * self.scores.any(axis=1))

    def coverage(self) -> Scores:
        """Return the share of the query that each item holds, among terms that any item does."""
        return np.asarray(self.weights @ self.held / max(self.findable.sum(), 1e-9))


@dataclass(frozen=True)
class Marked:
    text: str
    spans: Sequence[tuple[int, int]] = ()


def rarities(holders: NDArray[np.intp] | int, count: int) -> Scores:
    """Return the inverse document frequency of words that so many of `count` items have."""
    return np.asarray(np.log((count + 1) / (holders + 0.5)))


class WordIndex:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.hidden: frozenset[int] = frozenset()  # items that match nothing

    def put(self, number: int, document: Document, author: str, labels: str) -> None:
        """Index an item's document.

        `labels` are words that find an item and are never quoted: its link, its topics.
        """
        labels += " " + joined_words(f"{document.title} {document.note} {document.text}")
        values = (
            document.title,
            document.note,
            document.summary,
            *_apart(document),
            document.description,
            author,
            labels,
        )
        self._db.execute(
            f"INSERT OR REPLACE INTO search_words (rowid, shape, {', '.join(_WEIGHTS)}) "
            f"VALUES (?, ?{', ?' * len(values)})",
            number,
            document.shape,
            *map(indexable, values),
        )

    def put_parts(self, number: int, parts: Sequence[str]) -> None:
        first = number * _MOST_PARTS
        sql = "DELETE FROM search_parts WHERE rowid >= ? AND rowid < ?"
        self._db.execute(sql, first, first + _MOST_PARTS)
        self._db.execute_many(
            "INSERT INTO search_parts (rowid, text, labels) VALUES (?, ?, ?)",
            [
                (row, indexable(part), indexable(joined_words(part)))
                for row, part in enumerate(parts, first)
            ],
        )

    def put_aside(self, number: int, aside: str) -> None:
        self._db.execute("DELETE FROM search_asides WHERE rowid = ?", number)
        if aside:
            sql = "INSERT INTO search_asides (rowid, text) VALUES (?, ?)"
            self._db.execute(sql, number, indexable(without_reserved(aside)))

    def remove(self, number: int) -> None:
        self._db.execute("DELETE FROM search_words WHERE rowid = ?", number)
        self.put_parts(number, ())
        self.put_aside(number, "")

    def scrub(self) -> None:
        """Write the index afresh: a deleted row's words stay in its segments until then."""
        for table in ("search_words", "search_parts", "search_asides"):
            self._db.execute(f"INSERT INTO {table} ({table}) VALUES ('rebuild')")

    def compact(self) -> None:
        """Merge the index's segments once they are many, as each term costs a seek in each."""
        if self._db.value("SELECT count(DISTINCT segid) FROM search_words_idx") > _MOST_SEGMENTS:
            self._db.execute("INSERT INTO search_words (search_words) VALUES ('optimize')")

    def document(self, number: int) -> Document:
        sql = f"SELECT shape, {', '.join(_SHOWN)} FROM search_words WHERE rowid = ?"
        for shape, *columns in [] if number in self.hidden else self._db.rows(sql, number):
            title, note, summary, text, code, description = map(readable, columns)
            return Document(title, note, summary, _together(text, code), shape, description)
        return Document("", "", "", "")

    def matches(
        self,
        terms: Sequence[Term],
        size: int,
        count: int,
        phrases: Sequence[str] = (),
        asides: bool = False,
        *,
        bm25: bool = True,
    ) -> Matches:
        """Score `count` items, numbered below `size`, on each term by itself.

        Of a long text's later parts only the best counts, or a book would match every query.
        Without `bm25`, the scores only show who has a term.
        """
        expressions = [_expression(term) for term in terms]
        scores = np.array([self.presence(each, size) for each in expressions]).reshape(-1, size)
        holders, scored = np.count_nonzero(scores, axis=1), 0
        for at in np.argsort(holders, kind="stable"):
            if bm25 and holders[at] and (not scored or scored + holders[at] <= _MOST_SCORED):
                scores[at] *= self._saturation(terms[at], size, count)
                scored += holders[at]
        in_parts = [set(self._parts_with(each)) for each in expressions]
        parts = self._best_parts(in_parts, rarities(holders, count), phrases)
        for row, rows in zip(scores, in_parts, strict=True):
            _raise(row, [number for number, part in parts.items() if part in rows], _IN_PART)
        # A word in every mail's signature must not lose its weight in the articles.
        holders = np.count_nonzero(scores, axis=1)
        for row, expression in zip(scores, expressions if asides else (), strict=False):
            _raise(row, self._numbers_with("search_asides", expression), _IN_ASIDE)
        weights = rarities(np.where(holders, holders, np.count_nonzero(scores, axis=1)), count)
        return Matches(terms, weights, scores * weights[:, None], parts)

    def holders(self, expression: str, asides: bool = False) -> set[int]:
        """Return the items that match anywhere."""
        numbers = {row // _MOST_PARTS for row in self._parts_with(expression)}
        numbers.update(self._numbers_with("search_words", expression))
        return numbers.union(self._numbers_with("search_asides", expression) if asides else ())

    def occurs(self, term: Term, asides: bool) -> bool:
        expression = _expression(term)
        sql = "SELECT rowid FROM search_words(?) LIMIT ?"
        firsts = self._db.column(sql, expression, len(self.hidden) + 1)
        return not self.hidden.issuperset(firsts) or bool(self.holders(expression, asides))

    def presence(self, expression: str, size: int) -> Scores:
        """Return 1 for each item whose opening matches, and 0 for the others."""
        numbers = self._rows_with("search_words", expression)
        scores = np.zeros(size)
        scores[numbers[numbers < size]] = 1  # another process may have added more
        scores[[number for number in self.hidden if number < size]] = 0
        return scores

    def _saturation(self, term: Term, size: int, count: int) -> Scores:
        """Return the term's BM25 without its weight, in the spelling that suits each item best."""
        sql = f"SELECT rowid, -{_BM25} FROM search_words WHERE search_words MATCH ?"
        scores = np.zeros(size)
        for word in (term.word, *term.others):
            rows = self._db.rows(sql, any_of([word]))
            found = np.fromiter(chain.from_iterable(rows), np.float64, 2 * len(rows)).reshape(-1, 2)
            # FTS5's weight is next to nothing for a word in half of the items, which in a small
            # library is any word.
            weight = max(math.log(max(count - len(rows) + 0.5, 0.5) / (len(rows) + 0.5)), 0) or 1e-6
            known = found[found[:, 0] < size]
            np.maximum.at(scores, known[:, 0].astype(int), known[:, 1] / weight)
        return np.minimum(scores, _SATURATED)

    def marked(self, numbers: Sequence[int], matches: Matches) -> dict[int, dict[str, Marked]]:
        """Return each item's fields, and its best later "part", with the places that match."""
        shown = [number for number in numbers if number not in self.hidden]
        # Each term costs a seek in every segment of the index, even if no item has it.
        scored = [number for number in shown if number < matches.scores.shape[1]]
        held = np.flatnonzero(matches.scores[:, scored].any(axis=1)).tolist()
        wanted = " OR ".join(_expression(matches.terms[at]) for at in held)
        openings = self._highlighted("search_words", len(_SHOWN), shown, wanted)
        rows = [matches.parts[number] for number in shown if number in matches.parts]
        parts = self._highlighted("search_parts", 1, rows, wanted)
        found = {}
        for number in numbers:
            if number in openings:
                title, note, summary, text, code, seen = openings[number]
                whole = Document(title, note, summary, _together(text, code), description=seen)
            else:
                whole = self.document(number)
            found[number] = {
                "title": _marked(whole.title),
                "note": _marked(whole.note),
                "text": _marked(whole.text),
                "part": _marked("".join(parts.get(matches.parts.get(number, -1), ()))),
                # Neither is the author's.
                "summary": _marked(f"{whole.summary}\n{whole.description}".strip()),
            }
        return found

    def _highlighted(
        self, table: str, columns: int, rows: Sequence[int], expression: str
    ) -> dict[int, list[str]]:
        if not (rows and expression):
            return {}
        wanted = ", ".join(f"highlight({table}, {at}, ?1, ?2)" for at in range(columns))
        # The plus makes it one pass over the matches. Without it, each row is a search of its own.
        sql = f"""
            SELECT rowid, {wanted} FROM {table}(?3)
            WHERE rowid BETWEEN ?4 AND ?5 AND +rowid IN (SELECT value FROM json_each(?6))
        """
        values = (_OPEN, _CLOSE, expression, min(rows), max(rows), dump_json(rows))
        return {row: [*map(readable, texts)] for row, *texts in self._db.rows(sql, *values)}

    def _best_parts(
        self, in_parts: Sequence[set[int]], weights: Scores, phrases: Sequence[str]
    ) -> dict[int, int]:
        """Return each item's part with most of the query. Words side by side settle a tie."""
        worth: dict[int, float] = {}
        for rows, weight in zip(in_parts, weights, strict=True):
            for row in rows:
                worth[row] = worth.get(row, 0) + weight
        paired = Counter(row for each in phrases if worth for row in self._parts_with(each))
        best_last = sorted(worth, key=lambda row: (worth[row], paired[row], -row))
        return {row // _MOST_PARTS: row for row in best_last}

    def _parts_with(self, expression: str) -> list[int]:
        rows = self._db.column("SELECT rowid FROM search_parts(?)", expression)
        return [row for row in rows if row // _MOST_PARTS not in self.hidden]

    def _numbers_with(self, table: str, expression: str) -> set[int]:
        return set(self._rows_with(table, expression).tolist()) - self.hidden

    def _rows_with(self, table: str, expression: str) -> NDArray[np.int64]:
        # One string is read several times faster than a row for each item.
        listed = self._db.value(f"SELECT group_concat(rowid) FROM {table}(?)", expression)
        return np.fromstring(listed or "", np.int64, sep=",")


def _expression(term: Term) -> str:
    return any_of((term.word, *term.others))


def _apart(document: Document) -> tuple[str, str]:
    """Return the text without its code, and the code by itself, each with all of the lines."""
    if CODE not in document.shape:
        return document.text, ""
    lines = document.text.split("\n")
    marked = list(zip(lines, document.shape.ljust(len(lines)), strict=False))
    return (
        "\n".join("" if mark == CODE else line for line, mark in marked),
        "\n".join(line if mark == CODE else "" for line, mark in marked),
    )


def _together(text: str, code: str) -> str:
    return "\n".join(map(str.__add__, text.split("\n"), code.split("\n"))) if code else text


def _raise(scores: Scores, numbers: Iterable[int], least: float) -> None:
    known = [number for number in numbers if number < len(scores)]
    scores[known] = np.maximum(scores[known], least)


def _marked(highlighted: str) -> Marked:
    if _OPEN not in highlighted:
        return Marked(highlighted, [])
    pieces = highlighted.replace(_CLOSE, _OPEN).split(_OPEN)
    edges = [*accumulate(map(len, pieces[:-1]))]
    marks = "".join([highlighted[edge + before] for before, edge in enumerate(edges)])
    if _OPEN * 2 in marks:
        # A phrase of the text may run on across lines of code, which puts one match in another.
        depths = pairwise(accumulate((1 if mark == _OPEN else -1 for mark in marks), initial=0))
        edges = [edge for edge, around in zip(edges, depths, strict=True) if 0 in around]
    return Marked("".join(pieces), list(zip(edges[::2], edges[1::2], strict=False)))
