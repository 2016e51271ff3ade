"""What a set of saves amounts to: its themes, its best items and a subject line."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from brainmail.library.item import Item
from brainmail.outgoing.content import short_title
from brainmail.text.wording import count_of

THEMES = 6  # head the sections of one mail, at most
_BUSY_DAY = 6  # from this many items on, themes say more than two titles do
_WEIGHT_BY_PLACE = (1, 0.5, 0.25)  # of an item's topics; it only touches on the later ones
_SUBJECT_CHARACTERS = 90


@dataclass(frozen=True)
class Theme:
    topic: str
    items: Sequence[Item]


def topic_counts(items: Iterable[Item]) -> Counter[str]:
    return Counter(topic for item in items for topic in item.topics)


def names_topic(text: str, topic: str) -> bool:
    return bool(re.search(rf"(?i)(?<!\w){re.escape(topic.removesuffix('s'))}s?(?!\w)", text))


def find_themes(items: Sequence[Item], most: int) -> list[Theme]:
    """Group items, each under one topic at most, the largest group first. No group is of one.

    A topic that leads two items makes a better theme than one that three only mention.
    """
    themes: list[Theme] = []
    while len(themes) < most:
        weights: dict[str, list[float]] = {}
        for item in items:
            for topic, weight in zip(item.topics, _WEIGHT_BY_PLACE, strict=False):
                weights.setdefault(topic, []).append(weight)
        shared = {t: sum(w) for t, w in sorted(weights.items()) if len(w) > 1 and sum(w) >= 1}
        if not shared:
            break
        topic = max(shared, key=shared.__getitem__)
        own = {item.id for item in items if topic in item.topics[: len(_WEIGHT_BY_PLACE)]}
        themes.append(Theme(topic, [item for item in items if item.id in own]))
        items = [item for item in items if item.id not in own]
    return sorted(themes, key=lambda theme: -len(theme.items))


def best_first(items: Iterable[Item]) -> list[Item]:
    """Rank by the signs that the user cared, then by how much there is to read."""
    items = list(items)
    sharing = Counter(item.note for item in items)  # "Open tabs" says little for any one of them

    def rank(item: Item) -> tuple[bool, int, bool, int, bool, int, str]:
        noted = (not (item.note or item.remarks), sharing[item.note] * (not item.remarks))
        return (not item.starred, -len(item.saves), *noted, not item.summary, -item.words, item.id)

    return sorted(items, key=rank)


def subject_for(items: Sequence[Item]) -> str:
    if items and all(item.private for item in items):
        return count_of(len(items), "private note")
    themes = find_themes(items, 3) if len(items) >= _BUSY_DAY else []
    if len(themes) > 1:
        return f"{', '.join(theme.topic for theme in themes)}: {count_of(len(items), 'save')}"
    public = best_first(item for item in items if not item.private)
    named = sorted(public, key=lambda item: item.state != "ready")[:2]
    more = f" and {len(items) - len(named)} more" if len(items) > len(named) else ""
    return " · ".join(short_title(item, _SUBJECT_CHARACTERS // len(named)) for item in named) + more
