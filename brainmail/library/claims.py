"""All that has been said of one item's topics, and what it comes to."""

import json
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from brainmail.analysis.vocabulary import product_name, tidy_topic, topic_key
from brainmail.clock import to_ns
from brainmail.library.item import Item
from brainmail.library.item_builder import ItemBuilder
from brainmail.library.topic_edits import TopicEdits, names_meant
from brainmail.timeline import kinds
from brainmail.timeline.database import dump_json
from brainmail.timeline.entry import Entry

_MOST_CHOSEN = 5
_MOST_SUBJECTS = 30
_MENTIONED = 0.4  # the least weight at which an item is filed under one of the library's topics
_JOINING = 0.5  # helps a subject to recur, but makes none do so by itself
_WELL_FILED = 0.6  # with no topic of this weight, an item also shows its own subject
_CLOSE = 0.75  # the same, for a text that has one subject beyond doubt
_DOER = re.compile("(.+)ers?")


class Use(NamedTuple):
    """A topic on an item, as it was spelt there."""

    name: str
    since_ns: int
    by_user: bool


class TopicNames(NamedTuple):
    """The names in a `topics` entry."""

    names: list[str]
    at_ns: int
    by_model: bool

    @property
    def meant_ns(self) -> int:
        """A model is offered the library's names, and the built-in agent has the text's own."""
        return self.at_ns if self.by_model else 0


class Tagging(NamedTuple):
    add: list[str]
    remove: list[str]
    at_ns: int


@dataclass(frozen=True)
class Claims:
    """It is stored, so that the item can be filed again without reading its history."""

    saved_ns: int
    private: bool
    deleted: bool
    subjects: dict[str, float]
    chosen: TopicNames
    is_open: bool  # the library's topics go before those that were chosen
    listings: list[TopicNames]
    taggings: list[Tagging]

    @classmethod
    def of(cls, item: Item, builder: ItemBuilder) -> "Claims":
        chosen, described = builder.best(kinds.TOPICS), builder.description("subjects")
        notes = [history.note for history in reversed(builder.histories)]
        taggings = [Tagging(note.texts("tags"), [], note.timestamp) for note in notes]
        taggings += map(_tagging, builder.of_kind(kinds.TAG))
        return cls(
            saved_ns=to_ns(item.saved_at),
            private=item.private,
            deleted=item.deleted,
            subjects=_weights(described) if described else {},
            chosen=_listing(chosen) if chosen else TopicNames([], 0, False),
            is_open=bool(chosen and "subjects" in chosen.content),
            listings=[_listing(entry) for entry in builder.of_kind(kinds.TOPICS)],
            taggings=[tagging for tagging in taggings if tagging.add or tagging.remove],
        )

    @classmethod
    def load(cls, stored: str) -> "Claims":
        record = json.loads(stored)
        record["chosen"] = TopicNames(*record["chosen"])
        record["listings"] = [TopicNames(*each) for each in record["listings"]]
        record["taggings"] = [Tagging(*each) for each in record["taggings"]]
        return cls(**record)

    def dump(self) -> str:
        return dump_json(vars(self))

    def weights(self) -> dict[str, float]:
        """Return every key that the item may come under. Only a subject has any weight."""
        listed = (name for listing in self.listings for name in listing.names)
        tagged = (name for tagging in self.taggings for name in tagging.add)
        weights = dict.fromkeys(map(topic_key, (*listed, *tagged)), 0.0)
        for name, weight in reversed(self.subjects.items()):
            if (short := product_name(name)) != name:
                weights[topic_key(short)] = min(weight, _JOINING)
        return weights | {topic_key(name): weight for name, weight in self.subjects.items()}

    def topics(self, recurring: Container[str], edits: TopicEdits) -> dict[str, Use]:
        """Return the item's topics by key, the user's own first."""
        found: dict[str, str] = {}
        for name in self._names(recurring, edits):
            found.setdefault(edits.key(name, self.chosen.meant_ns), name)
        kept = {key: name for key, name in self._edited(edits) if key not in found}
        chosen = [*(kept | found).items()][:_MOST_CHOSEN]
        topics = {key: Use(name, self.saved_ns, False) for key, name in chosen}
        for add, remove, at in self.taggings:
            for name in remove:
                topics.pop(edits.key(name, at), None)
            topics = {edits.key(name, at): Use(name, at, True) for name in add} | topics
        topics.pop("", None)
        return topics

    def _names(self, recurring: Container[str], edits: TopicEdits) -> list[str]:
        if not (self.is_open or self.chosen.by_model):
            return self.chosen.names
        subjects: dict[str, float] = {}
        for name, weight in self.subjects.items():
            subjects.setdefault(_as_known(name, recurring, edits), weight)
        known = {n: w for n, w in subjects.items() if w >= _MENTIONED and topic_key(n) in recurring}
        shared = [name for at, name in enumerate(known) if not _is_implied(name, at, known)]
        if not self.is_open:  # A model overlooks the obvious, and cannot know what will recur.
            return [*self.chosen.names, *(name for name in shared if subjects[name] >= _CLOSE)]
        is_well_filed = shared and subjects[shared[0]] >= _WELL_FILED
        if not is_well_filed:
            return [_as_known(name, recurring, edits) for name in self.chosen.names] + shared
        lead, weight = next(iter(subjects.items()))
        # A broad field, such as "Security", does not say what a text is about.
        is_loose = subjects[shared[0]] < _CLOSE or shared[0] in self.chosen.names
        # An untitled line has no subject of its own: its weightiest word is only its first.
        return [lead, *shared] if weight == 1 and is_loose and self.chosen.names else shared

    def _edited(self, edits: TopicEdits) -> Iterator[tuple[str, str]]:
        """Yield the topics that it had when the user edited them. No agent takes those away."""
        for listing in self.listings if edits.times else ():
            for name in listing.names:
                key = edits.key(name, listing.meant_ns)
                times = (*edits.times.get(topic_key(name), ()), *edits.times.get(key, ()))
                if any(self._listing_at(time) == listing for time in times):
                    yield key, name

    def _listing_at(self, time: int) -> TopicNames | None:
        earlier = (listing for listing in self.listings if listing.at_ns <= time)
        return max(earlier, key=lambda listing: (listing.by_model, listing.at_ns), default=None)


def _as_known(name: str, recurring: Container[str], edits: TopicEdits) -> str:
    """Use the product's plain name if the library has that, unless the user edited this one."""
    if (short := product_name(name)) == name or topic_key(name) in edits.times:
        return name
    return short if topic_key(short) in recurring else name


def _is_implied(name: str, place: int, subjects: dict[str, float]) -> bool:
    """Tell "Filters" after "Bloom filters", "S3 bucket" by "S3", and "Parser" by "Parsing"."""
    words, key = name.split(), topic_key(name)
    if len(words) == 2 and words[0].isupper() and words[0] in subjects:
        return words[1].islower() or subjects[name] < _WELL_FILED
    if (doer := _DOER.fullmatch(name)) and f"{doer[1]}ing" in subjects:
        return True
    earlier = islice(subjects, place)
    return any(topic_key(" ".join(other.split()[-len(words) :])) == key for other in earlier)


def _listing(entry: Entry) -> TopicNames:
    names = filter(None, map(tidy_topic, entry.texts("topics")[:_MOST_CHOSEN]))
    return TopicNames([*names], entry.timestamp, bool(entry.text("model")))


def _tagging(tag: Entry) -> Tagging:
    removed = [meant for name in tag.texts("remove") for meant in names_meant(tag, name)]
    return Tagging(tag.texts("add"), removed, tag.timestamp)


def _weights(entry: Entry) -> dict[str, float]:
    """Return an entry's subjects, best first, without what another program wrote amiss."""
    given = entry.content["subjects"]
    pairs = given.items() if isinstance(given, dict) else ()
    sound = [(n, w) for n, w in pairs if type(w) in (int, float) and 0 < w <= 1 and topic_key(n)]
    return dict(sorted(sound, key=lambda pair: (-pair[1], pair[0]))[:_MOST_SUBJECTS])
