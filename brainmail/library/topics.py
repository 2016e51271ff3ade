"""How the library's topics stand to each other, and to an item."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence

from brainmail.library.item import Item
from brainmail.library.library import Library, Topic

_LARGE = 6  # items; a smaller topic is taken in at a glance
_WITHIN = 0.6  # the share of a narrower topic's items that the broader one has too
_MOST_NARROWER = 8
_ITEMS_A_SUBJECT = 20

_OVERLAPS = """
SELECT broad.key, other.key, count(*) FROM item_topics AS broad
JOIN item_topics AS other ON other.item_id = broad.item_id
WHERE broad.key IN (SELECT value FROM json_each(?)) AND broad.hidden <= ?
GROUP BY 1, 2 HAVING count(*) > 1 ORDER BY 3 DESC, 2
"""
_SHARING = """
SELECT item_id, weight FROM subjects WHERE key = ? AND private = 0 AND weight > 0 AND item_id != ?
ORDER BY weight DESC, item_id DESC LIMIT ?
"""


def narrower_topics(
    library: Library, broad: Sequence[Topic], every: Sequence[Topic]
) -> dict[str, list[Topic]]:
    """Return, by the key of each large topic, the smaller ones that lie mostly within it."""
    topics = {topic.key: topic for topic in every}
    large = json.dumps([topic.key for topic in broad if topic.count >= _LARGE])
    found = defaultdict(list)
    for key, other, shared in library.tables.rows(_OVERLAPS, large, not library.is_public):
        size = topics[other].count if other in topics else 0  # it may be newer than `every`
        if size and shared >= _WITHIN * size and size <= _WITHIN * topics[key].count:
            found[key].append(topics[other])
    return {key: within[:_MOST_NARROWER] for key, within in found.items()}


def topics_near(library: Library, item: Item, limit: int) -> list[str]:
    """Return the topics of the items most like this one, likeliest first, but for its own.

    Items are alike if they dwell on the same subjects, and the rarer those are, the more so.
    Private items have no say, in any view.
    """
    tables = library.tables
    likeness: dict[str, float] = defaultdict(float)
    sql = "SELECT key, weight FROM subjects WHERE item_id = ? AND weight > 0"
    for key, weight in tables.rows(sql, item.id):
        others = tables.rows(_SHARING, key, item.id, _ITEMS_A_SUBJECT)
        for other, theirs in others:
            likeness[other] += weight * theirs / len(others) ** 0.5
    votes: dict[str, float] = defaultdict(float)
    for other, like in Counter(likeness).most_common(limit):
        for name in tables.column("SELECT name FROM item_topics WHERE item_id = ?", other):
            votes[name] += like
    ranked = sorted(votes, key=lambda name: (-votes[name], name))
    return [name for name in ranked if name not in item.topics][:limit]
