"""All that a face may read: items, days, topics, files, search and answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, tzinfo
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from brainmail import clock
from brainmail.brain import Brain
from brainmail.clock import Span
from brainmail.library.item import Item, Save, State, item_json
from brainmail.library.library import Library, Selection, Topic
from brainmail.library.media import Picture, pictures_of, recording_of
from brainmail.media.types import item_kind, usual_label
from brainmail.progress import Progress
from brainmail.text.shape import PARAGRAPH, SPEAKER, blocks
from brainmail.timeline.entry import Entry, to_json

if TYPE_CHECKING:
    from reactivex import Observable

    from brainmail.actions.attempts import Attempt
    from brainmail.actions.undo import Correction
    from brainmail.library.trends import Trends
    from brainmail.recall.answers.answer import Answer, Chat, OnText
    from brainmail.recall.graph import Neighbour
    from brainmail.recall.recall import Recall
    from brainmail.recall.search.searcher import Hit

_PHOTO_PIXELS = 1600


@dataclass(frozen=True)
class Filters:
    """Which items the user asks for. Both days count, in the user's time zone."""

    state: State | None = None
    topic: str | None = None
    site: str | None = None
    since: date | None = None
    until: date | None = None
    author: str | None = None
    open: bool = False
    starred: bool = False
    deleted: bool = False
    max_minutes: int | None = None
    awake_on: date | None = None
    snoozed_on: date | None = None

    def within(self, zone: tzinfo) -> Selection:
        saved = Span.of_days(self.since, self.until, zone) if self.since or self.until else None
        same = {name: value for name, value in vars(self).items() if name not in ("since", "until")}
        return Selection(saved=saved, **same)


_ALL = Filters()


class Reader:
    """One face's view of a home.

    A `public` one, for whatever leaves this machine, holds no word of a private item. With `as_of`,
    the items are as they stood at the end of that day.
    """

    def __init__(self, brain: Brain, *, public: bool = False, as_of: date | None = None) -> None:
        self._brain = brain
        library = brain.library
        if as_of:
            end = clock.day_end(as_of, self.zone)
            library = Library(brain.timeline, zone=library.zone, as_of=end)
        self._library = library.public if public else library

    @property
    def _recall(self) -> "Recall":
        return self._brain.recall.public if self._library.is_public else self._brain.recall

    @property
    def zone(self) -> tzinfo:
        return self._brain.config.zone

    def today(self) -> date:
        return clock.today(self.zone)

    def position(self) -> int:
        """Return a number that changes whenever anything is appended, to key a cache by."""
        return self._brain.timeline.head()

    def changes(self) -> "Observable[object]":
        """Return a stream that emits whenever the position changes, in any process."""
        from reactivex import operators

        return self._brain.timeline.events.pipe(operators.map(lambda _: None))

    def items(
        self, filters: Filters = _ALL, limit: int | None = None, offset: int = 0
    ) -> list[Item]:
        """Return items, newest first."""
        return self._library.items(filters.within(self.zone), limit, offset)

    def count(self, filters: Filters = _ALL) -> int:
        return self._library.count(filters.within(self.zone))

    def todos(self) -> list[Item]:
        """Return the open items that have a reminder, the earliest first."""
        from brainmail.library.todos import open_todos

        return open_todos(self._library, self.zone)

    def find(self, id: str) -> Item:
        """Return the item with this id, or the only one whose id starts so.

        On this machine a deleted one is found too, so that it can be looked at and restored.
        """
        return self._library.find(id, deleted=not self._library.is_public)

    def get(self, entry_id: str) -> Item | None:
        """Return the item that an entry is about, unless it is gone."""
        return self._library.get(entry_id)

    def attempt(self, item: Item) -> "Attempt | None":
        from brainmail.actions.attempts import attempt_at

        return attempt_at(self._library, item)

    def next_to_undo(self) -> "Correction | None":
        from brainmail.actions.undo import next_to_undo

        return next_to_undo(self._library)

    def text(self, item: Item) -> str:
        return self._library.text(item)

    def markdown(self, item: Item) -> str:
        return self._library.markdown(item)

    def speakers(self, item: Item) -> set[str]:
        """Return the lines of the text that name who wrote what follows."""
        shape = self._library.shape(item)
        found = blocks(self.text(item), shape) if SPEAKER in shape else ()
        return {block.text for block in found if block.mark == SPEAKER}

    def pictures(self, item: Item) -> dict[str, Picture]:
        """Return the article's pictures that this home holds, by their address in its Markdown."""
        return pictures_of(self._library, item)

    def picture(self, item: Item, blob: str) -> tuple[bytes, str] | None:
        """Return one of those pictures, and its media type."""
        types = {picture.blob: picture.media_type for picture in self.pictures(item).values()}
        return (self._brain.timeline.blob(blob), types[blob]) if blob in types else None

    def has_form(self, item: Item) -> bool:
        """Whether the article is more than paragraphs, so that its Markdown says more."""
        return bool(self._library.shape(item).strip(PARAGRAPH))

    def aside(self, item: Item) -> str:
        return self._library.aside(item)

    def note_and_text(self, item: Item) -> tuple[str, str]:
        """Return an item's note and remarks, and its text. A plain note counts as the text."""
        from brainmail.recall.search.document import own_words

        text = self.text(item) or item.note
        return own_words(item, text), text

    def entries(self, item: Item) -> list[Entry]:
        """Return every entry behind an item, oldest first."""
        return self._library.entries(item)

    def full_json(self, item: Item, *, history: bool = False) -> dict[str, Any]:
        """Return an item with its text and, if asked, the entries behind it."""
        past = {"history": list(map(to_json, self.entries(item)))} if history else {}
        return item_json(item, self.text(item), self.aside(item), self.markdown(item)) | past

    def file(self, item: Item, blob: str | None) -> bytes | None:
        """Return the item's thumbnail or one of its attachments, if this home holds it."""
        timeline, own = self._brain.timeline, [item.thumbnail, *(f.blob for f in item.files)]
        return timeline.blob(blob) if blob and blob in own and timeline.has_blob(blob) else None

    def photo(self, item: Item) -> bytes | None:
        """Return a picture item as a JPEG that fills the reader: few browsers show HEIC."""
        from brainmail.media.pictures import scaled_copy

        blobs = (file.blob for file in item.files if item_kind(file.media_type) == "picture")
        is_decodable = item.kind == "picture" and item.thumbnail
        data = self.file(item, next(blobs, None)) if is_decodable else None
        return self._brain.workers.call(scaled_copy, data, _PHOTO_PIXELS) if data else None

    def recording_label(self, item: Item) -> str:
        """Return the media type of what the item can play, or "" if there is nothing."""
        entry = recording_of(self._library, item)
        return usual_label(entry.text("media_type")) if entry else ""

    def recording(self, item: Item) -> tuple[Callable[[int, int], bytes], int, str] | None:
        """Return what reads a range of the item's recording or video, its size and media type."""
        if not (entry := recording_of(self._library, item)):
            return None
        read, size = partial(self._brain.timeline.blob, entry.blobs[0]), entry.content.get("size")
        size = size if isinstance(size, int) else _size(self._brain, entry.blobs[0])
        return read, size, usual_label(entry.text("media_type"))

    def saves(self, until: date | None, limit: int, offset: int) -> list[tuple[Item, Save]]:
        """Return the saves up to the end of a day with their items, newest first."""
        from brainmail.library.saves import saves_within

        return saves_within(self._library, Span.of_days(None, until, self.zone), limit, offset)

    def saves_by_month(self) -> dict[date, int]:
        from brainmail.library.saves import saves_by_month

        return saves_by_month(self._library, self.zone)

    def topics(self) -> list[Topic]:
        """Return all topics, the most used first."""
        return [*_topics(self._library, self.position())]

    def narrower_topics(self, broad: Sequence[Topic]) -> dict[str, list[Topic]]:
        """Return, by the key of each large topic, the smaller ones that lie mostly within it."""
        from brainmail.library.topics import narrower_topics

        return narrower_topics(self._library, broad, self.topics())

    def topic_named(self, name: str, topics: Sequence[Topic]) -> Topic | None:
        """Return the one of `topics` that a name means, whatever its spelling or merges."""
        key = self._library.topic_key(name)
        return next((topic for topic in topics if topic.key == key), None)

    def trends(self, topics: Sequence[Topic]) -> "Trends":
        from brainmail.library.trends import Trends

        return Trends(self._library, topics, self.zone)

    def index(self, progress: Progress) -> None:
        """Index what has changed now, so that the next search need not."""
        self._recall.catch_up(progress)

    def search(
        self, query: str, limit: int, remark: "OnText", filters: Filters = _ALL
    ) -> list["Hit"]:
        """Return the best matches first. `remark` is told what limited the search, if anything."""
        return self._recall.search(query, limit, filters.within(self.zone), remark)

    def related(self, item: Item, limit: int) -> list["Neighbour"]:
        return self._recall.related(item, limit)

    def ask(
        self,
        question: str,
        remark: "OnText" = lambda text: None,
        history: Sequence["Answer"] = (),
        on_text: "OnText | None" = None,
        *,
        numbered: Sequence[str] = (),
        parents: Sequence[str] = (),
        progress: "OnText" = lambda text: None,
        keep: bool = True,
    ) -> "Answer":
        """Answer a question, and `keep` both. It may refer to `history` or to `numbered` items."""
        return self._recall.ask(
            question,
            history=history,
            context_items=[*map(self.get, numbered)],
            on_text=on_text,
            parents=parents,
            remark=remark,
            progress=progress,
            keep=keep,
        )

    def answers(self, ids: Sequence[str]) -> list["Answer"]:
        """Return stored answers, leaving out any that has been erased."""
        return list(filter(None, map(self._recall.answer, ids)))

    def chats(self, limit: int, offset: int) -> list["Chat"]:
        """Return earlier conversations, the latest first."""
        from brainmail.recall.answers.answer import load_chats

        return load_chats(self._library, limit, offset)


@lru_cache(maxsize=1)
def _topics(library: Library, _position: int) -> list[Topic]:
    """Most pages show some, and counting them reads a row for every topic of every item."""
    return library.topics()


@lru_cache(maxsize=8)
def _size(brain: Brain, blob: str) -> int:
    """A download's entry does not give it, and a player asks for many ranges."""
    lengths: list[int] = []
    brain.timeline.copy_blob(blob, lambda piece: lengths.append(len(piece)))
    return sum(lengths)
