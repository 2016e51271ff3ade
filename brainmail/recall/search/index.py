"""Keeping the word, vector and graph indexes up with the library's log of changes."""

import json
from collections.abc import Iterable
from dataclasses import astuple
from urllib.parse import unquote

from brainmail.analysis.names import is_section_heading
from brainmail.hashing import stable_id
from brainmail.library.item import Item
from brainmail.library.library import Library
from brainmail.progress import Progress, silent
from brainmail.recall.search import names, profiles, spelling, vectors, word_index
from brainmail.recall.search.document import document_of
from brainmail.recall.search.names import Edge, NameIndex, edges_of
from brainmail.recall.search.words import plain_words
from brainmail.text.url_shapes import url_key
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry, in_order

_NUMBERS = """
DROP TABLE IF EXISTS search_items;
-- A number is never used again, so vectors that a process holds in memory stay with their item.
CREATE TABLE search_items (number INTEGER PRIMARY KEY AUTOINCREMENT, item_id TEXT NOT NULL UNIQUE);
"""
_HASHES = """
DROP TABLE IF EXISTS search_hashes;
-- What each index was last given for an item, so that it is not given the same again.
CREATE TABLE search_hashes (
    number INTEGER, name TEXT, hash TEXT NOT NULL, PRIMARY KEY (number, name)
) WITHOUT ROWID;
"""
_TEXT_SCHEMA = _HASHES + word_index.SCHEMA + spelling.SCHEMA + profiles.SCHEMA + names.SCHEMA
_REVISION = "search_text:revision"
_PROFILED = "search_text:profiled"  # the revision at which a profile last changed
_BATCH = 200


class Index:
    """The indexes of words, spellings, profiles, vectors and names.

    The indexes know an item by a small number, which is also its place in arrays of scores.

    Over a library's public view it reads the same tables, and finds no private item in them.
    """

    def __init__(self, library: Library) -> None:
        self.library = library
        self._state = library.timeline.state
        # Two views, so that the vectors, which are slow to make, outlive a change to the rest.
        library.timeline.view("search", 1, _NUMBERS + vectors.SCHEMA)
        self._db = library.timeline.view("search_text", 6, _TEXT_SCHEMA)
        self.words = word_index.WordIndex(self._db)
        self.dictionary = spelling.Dictionary(self._db, public=library.is_public)
        self.profiles = profiles.Profiles(self._db)
        self.vectors = vectors.VectorIndex(self._db)
        self.names = NameIndex(self._db)

    def catch_up(self, progress: Progress = silent) -> None:
        done = 0
        while self.library.changes_since(self._state.get(_REVISION, 0), 1)[0]:
            with self._db.transaction():
                changed, revision = self.library.changes_since(
                    self._state.get(_REVISION, 0), _BATCH
                )
                items = {item.id: item for item in self.library.whole.get_many(changed)}
                writes = self.profiles.writes
                for item_id in changed:
                    if item_id in items:
                        self._put(items[item_id])
                    else:
                        self._remove(item_id)
                self._state.set(_REVISION, revision)
                if self.profiles.writes != writes:
                    self._state.set(_PROFILED, revision)
            done += len(changed)
            progress("Indexing", done, None)
        self.profiles.revision = self._state.get(_PROFILED, 0)
        self.words.hidden = self.private_numbers() if self.library.is_public else frozenset()

    def private_numbers(self) -> frozenset[int]:
        return frozenset(self._numbers(self.library.private_ids()).values())

    def hidden(self, size: int) -> list[int]:
        """Return the numbers below `size` of the items that must not be found."""
        return [number for number in self.words.hidden if number < size]

    def clear(self) -> None:
        """Empty the indexes, so that the next `catch_up` reads every item."""
        with self._db.transaction():
            self._db.script(_TEXT_SCHEMA)
            self._db.execute("DELETE FROM search_items")
            self.vectors.remove_all()
            self._state.delete(_REVISION)

    def extent(self) -> tuple[int, int]:
        """Return a bound on the items' numbers, and how many items there are."""
        last = self._db.value("SELECT max(number) FROM search_items") or 0
        return last + 1, self._db.value("SELECT count(*) FROM search_items")

    def numbers(self, item_ids: Iterable[str]) -> dict[str, int]:
        """Return the items' numbers by id, leaving out any that is hidden."""
        found = self._numbers(item_ids).items()
        return {id: number for id, number in found if number not in self.words.hidden}

    def _numbers(self, item_ids: Iterable[str]) -> dict[str, int]:
        """Return the items' numbers by id, hidden or not."""
        sql = "SELECT item_id, number FROM json_each(?) CROSS JOIN search_items ON item_id = value"
        return dict(self._db.rows(sql, json.dumps(list(item_ids))))

    def items(self, numbers: Iterable[int]) -> dict[int, Item]:
        """Return the items in the order given, leaving out any that is hidden or has just gone."""
        sql = "SELECT item_id, number FROM json_each(?) CROSS JOIN search_items ON number = value"
        found: dict[str, int] = dict(self._db.rows(sql, json.dumps(list(numbers))))
        shown = (item for item in self.library.get_many(found) if not self.library.hides(item))
        return {found[item.id]: item for item in shown if item.id in found}

    def _put(self, item: Item) -> None:
        page = self.library.timeline.get(item.page_id) if item.page_id else None
        document, parts = document_of(
            item, *(page.text(f) if page else "" for f in ("content", "shape"))
        )
        address = unquote(item.url or "").partition("://")[2].removeprefix("www.")
        files = [file.name for file in item.files]
        labels = " ".join([address, *item.topics, *files])
        mentioned = self._names(page)
        edges = edges_of(document, mentioned, item.keyphrases) | _links(item, page)
        self._db.execute("INSERT OR IGNORE INTO search_items (item_id) VALUES (?)", item.id)
        number = self._numbers([item.id])[item.id]
        author, aside = item.author or "", self.library.whole.aside(item)
        texts = (document.title, document.note, document.text, document.description)
        if self._changes(number, "words", *astuple(document), author, labels):
            self.words.put(number, document, author, labels)
        if self._changes(number, "text", *texts, document.shape):
            self.vectors.want(number, list(document.embedded_texts()))
        if self._changes(number, "profile", *texts, document.shape, *mentioned):
            self.profiles.put(number, document, mentioned)
        if self._changes(number, "parts", *parts):
            self.words.put_parts(number, parts)
        if self._changes(number, "aside", aside):
            self.words.put_aside(number, aside)
        # Not the topics: the name of one may come from a private item.
        shown = "\n".join([*texts, document.summary, *parts, author, address, *files])
        shown, withheld = ("", f"{shown} {aside}") if item.private else (shown, aside)
        if self._changes(number, "spellings", shown, withheld):
            self.dictionary.put(number, plain_words(shown), plain_words(withheld))
        if self._changes(number, "edges", *(f"{k}{e.about}{e.label}" for k, e in edges.items())):
            self.names.put(number, edges)

    def _changes(self, number: int, name: str, *parts: str) -> bool:
        sql = """
            INSERT INTO search_hashes VALUES (?1, ?2, ?3)
            ON CONFLICT (number, name) DO UPDATE SET hash = ?3 WHERE hash != ?3
        """
        return bool(self._db.execute(sql, number, name, stable_id("\0".join(parts))))

    def _remove(self, item_id: str) -> None:
        if number := self._numbers([item_id]).get(item_id):
            self.words.remove(number)
            self.dictionary.put(number, (), ())
            self.profiles.remove(number)
            self.vectors.put(number, {})
            self.names.remove(number)
            for table in ("search_items", "search_hashes"):
                self._db.execute(f"DELETE FROM {table} WHERE number = ?", number)

    def _names(self, page: Entry | None) -> dict[str, int]:
        children = self.library.timeline.children(page.id) if page else []
        found = in_order(e for e in children if e.kind == kinds.ENTITIES and not e.erased)
        if not found:
            return {}
        recurring = set(found[-1].texts("recurring"))
        named = (name for name in found[-1].texts("entities") if not is_section_heading(name))
        return {name: 1 + (name in recurring) for name in named}


def _links(item: Item, page: Entry | None) -> dict[str, Edge]:
    links = page.texts("links") if page else []
    edges = {f"@{url_key(url)}": Edge(names.MENTIONED, "link") for url in links}
    if item.url:
        edges[f"@{url_key(item.url)}"] = Edge(names.TITLE, "address")
    return edges
