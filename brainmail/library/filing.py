"""Filing items under the subjects that recur in this library.

Whether a subject recurs depends only on its few highest weights. So the order of arrival does not
matter, a save costs the same in a library of any size, and no new save can take a topic's standing
away. A private item is filed under the library's topics, and has no say in them. A deleted
one still has a say in how they are spelt, or deleting it could rename them.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator

from brainmail.library.claims import Claims
from brainmail.library.topic_edits import TopicEdits
from brainmail.timeline.database import Database

SCHEMA = """
DROP TABLE IF EXISTS topic_claims;
DROP TABLE IF EXISTS subjects;
DROP TABLE IF EXISTS recurring;
DROP TABLE IF EXISTS item_topics;
DROP TABLE IF EXISTS deleted_topics;

CREATE TABLE topic_claims (item_id TEXT PRIMARY KEY, record TEXT NOT NULL);

CREATE TABLE subjects (
    item_id TEXT, key TEXT, weight REAL NOT NULL, private INTEGER NOT NULL,
    PRIMARY KEY (item_id, key)
) WITHOUT ROWID;
CREATE INDEX subjects_by_key ON subjects (key, private, weight);

CREATE TABLE recurring (key TEXT PRIMARY KEY) WITHOUT ROWID;

-- The rows of a topic all have one name. The spelling is the one that came with the item.
CREATE TABLE item_topics (
    item_id TEXT, position INTEGER, key TEXT NOT NULL, name TEXT NOT NULL, spelling TEXT NOT NULL,
    since_ns INTEGER NOT NULL, by_user INTEGER NOT NULL, hidden INTEGER NOT NULL,
    PRIMARY KEY (item_id, position)
) WITHOUT ROWID;
CREATE INDEX item_topics_by_key ON item_topics (key, name);
CREATE INDEX item_topics_by_age ON item_topics (key, hidden, since_ns);

CREATE TABLE deleted_topics AS SELECT * FROM item_topics;
CREATE INDEX deleted_topics_by_item ON deleted_topics (item_id);
CREATE INDEX deleted_topics_by_age ON deleted_topics (key, hidden, since_ns, item_id);
"""

# A subject recurs once the weights that so many items give it add up to this.
_RECURS = {2: 1.4, 3: 1.85}
_SPELLERS = 7  # the first uses of a topic settle its name

_STANDINGS = f"""
SELECT value, value IN recurring, (
    SELECT json_group_array(weight) FROM (
        SELECT weight FROM subjects WHERE subjects.key = listed.value AND private = 0
        ORDER BY weight DESC LIMIT {max(_RECURS)}
    )
) FROM json_each(?) AS listed
"""
_PROMOTE = "INSERT INTO recurring VALUES (?)"
_DEMOTE = "DELETE FROM recurring WHERE key = ?"
_FIRST_USES = """
SELECT spelling, by_user, hidden, since_ns, item_id FROM item_topics WHERE key = ?1 UNION ALL
SELECT spelling, by_user, hidden, since_ns, item_id FROM deleted_topics WHERE key = ?1
ORDER BY hidden, since_ns, item_id LIMIT ?2
"""
_LISTED = "IN (SELECT value FROM json_each(?))"


class Filing:
    """One round of changes to the topic tables, within the projector's transaction."""

    def __init__(self, tables: Database, edits: TopicEdits) -> None:
        self._tables = tables
        self._edits = edits
        self._before: dict[str, dict[str, float]] = {}
        self._claims: dict[str, Claims] = {}
        self._topics: set[str] = set()  # whose names are to be settled
        self._others: set[str] = set()  # items to file again, though their claims stand

    def remove(self, item_id: str) -> None:
        self._before.setdefault(item_id, self._public_weights(item_id))
        self._claims.pop(item_id, None)
        self._unfile(item_id)
        self._tables.execute("DELETE FROM subjects WHERE item_id = ?", item_id)
        self._tables.execute("DELETE FROM topic_claims WHERE item_id = ?", item_id)

    def add(self, item_id: str, claims: Claims) -> None:
        self._before.setdefault(item_id, {})
        self._claims[item_id] = claims
        self._tables.execute("INSERT INTO topic_claims VALUES (?, ?)", item_id, claims.dump())
        unheard = claims.private or claims.deleted
        rows = [(item_id, key, weight, unheard) for key, weight in claims.weights().items()]
        self._tables.execute_many("INSERT INTO subjects VALUES (?, ?, ?, ?)", rows)

    def reconsider(self, keys: Iterable[str]) -> None:
        """Have every item that may come under one of these keys filed again."""
        sql = f"SELECT item_id FROM subjects WHERE key {_LISTED}"
        self._others.update(self._tables.column(sql, json.dumps([*keys])))

    def finish(self) -> set[str]:
        """File the items, and return those that were not added and may show other topics now."""
        changed = {
            key
            for item_id, before in self._before.items()
            for key, _ in before.items() ^ self._public_weights(item_id).items()
        }
        self.reconsider(self._changed_in_standing(changed))
        others = self._others - self._claims.keys()
        sql = f"SELECT item_id, record FROM topic_claims WHERE item_id {_LISTED}"
        stored = self._tables.rows(sql, json.dumps([*others]))
        for item_id, claims in (*self._claims.items(), *((id, Claims.load(r)) for id, r in stored)):
            self._file(item_id, claims)
        renamed = {item_id for key in self._topics for item_id in self._name(key)}
        return (others | renamed) - self._claims.keys()

    def _public_weights(self, item_id: str) -> dict[str, float]:
        sql = "SELECT key, weight FROM subjects WHERE item_id = ? AND weight > 0 AND NOT private"
        return dict(self._tables.rows(sql, item_id))

    def _changed_in_standing(self, keys: Iterable[str]) -> Iterator[str]:
        """Record which of these subjects recur, and yield those of which that is news."""
        for key, recurred, highest in self._tables.rows(_STANDINGS, json.dumps([*keys])):
            if _recurs(json.loads(highest)) != recurred:
                self._tables.execute(_DEMOTE if recurred else _PROMOTE, key)
                yield key

    def _unfile(self, item_id: str) -> None:
        for table in ("item_topics", "deleted_topics"):
            rows = f"FROM {table} WHERE item_id = ?"
            if keys := self._tables.column(f"SELECT key {rows}", item_id):
                self._topics.update(keys)
                self._tables.execute(f"DELETE {rows}", item_id)
                return

    def _file(self, item_id: str, claims: Claims) -> None:
        sql = "SELECT key FROM subjects JOIN recurring USING (key) WHERE item_id = ?"
        topics = claims.topics({*self._tables.column(sql, item_id)}, self._edits)
        if item_id not in self._claims:  # or it is new, or was removed
            self._unfile(item_id)
        self._topics.update(topics)
        table = "deleted_topics" if claims.deleted else "item_topics"
        self._tables.execute_many(
            f"INSERT INTO {table} VALUES (?, ?, ?, '', ?, ?, ?, ?)",
            [
                (item_id, at, key, *use, claims.private)
                for at, (key, use) in enumerate(topics.items())
            ],
        )

    def _name(self, key: str) -> list[str]:
        """Give a topic's rows its name, and return the items of those that lacked it."""
        name = self._edits.labels.get(key) or self._spelling(key)
        found = []
        for sign in "<>":  # two ranges of the index, where "!=" would read every row of the topic
            rows = f"WHERE key = ?1 AND name {sign} ?2"
            if items := self._tables.column(f"SELECT item_id FROM item_topics {rows}", key, name):
                found += items
                self._tables.execute(f"UPDATE item_topics SET name = ?2 {rows}", key, name)
        return found

    def _spelling(self, key: str) -> str:
        """Return how the topic's first authors spell it. A tag names only a topic that it began."""
        if not (uses := self._tables.rows(_FIRST_USES, key, _SPELLERS)):
            return ""
        first, is_tag, is_private, *_ = uses[0]
        written = [name for name, tag, private, *_ in uses if not tag and private == is_private]
        if is_tag:
            written = [name for name in written if name.casefold() == first.casefold()]
        usual = Counter(written or [first]).most_common(1)[0][0]
        # A vote mends "Sqlite", but would swing between "Browser" and "Browsers".
        return str(first if (first[1:] + usual[1:]).islower() and not is_tag else usual)


def _recurs(weights: list[float]) -> bool:
    highest = sorted(weights, reverse=True)
    return any(sum(highest[:items]) >= least for items, least in _RECURS.items())
