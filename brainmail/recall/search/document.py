"""An item as the indexes see it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from brainmail.hashing import stable_id
from brainmail.library.item import Item
from brainmail.text.passages import PASSAGE_CHARACTERS, passage_spans, passages
from brainmail.text.shape import HEADINGS, PARAGRAPH, blocks, prose

# Showing a hit reads all of its row in the word index, so a longer text goes on in further rows.
OPENING_CHARACTERS = 100_000
_PART_CHARACTERS = 20_000
_MOST_NOTE_PASSAGES = 20
# Beside the gist, one passage is embedded for so many characters of prose.
_PROSE_A_PASSAGE = 6000
_OUTLINE_CHARACTERS = 300
_LONG_WORD = re.compile(r"\w{5,}")
# The word index uses these characters as marks of its own.
_RESERVED = re.compile("[\x00-\x08\x1f\ue000-\ue003]")


@dataclass(frozen=True)
class Document:
    """The opening of each of an item's texts, which for most items is all of it."""

    title: str
    note: str  # with the remarks and highlights
    summary: str
    text: str
    shape: str = ""  # a mark for each line of the text, as in `text.shape`
    description: str = ""  # what a model says that a picture or a video shows

    @cached_property
    def prose(self) -> str:
        return prose(self.text, self.shape) if self.shape else self.text

    def embedded_texts(self) -> dict[str, str]:
        """Return what to embed, by key: the gist first, then the passages that earn it.

        Those are a description, the user's own words, and the parts of the text that add most to
        the gist. A summary is left out, so a better one costs nothing.
        """
        gist, *rest = [*filter(None, self._readings().values())] or [self.text[:PASSAGE_CHARACTERS]]
        own = passages(self.note)[:_MOST_NOTE_PASSAGES]
        chosen = _most_novel(rest, gist, -(-sum(map(len, rest)) // _PROSE_A_PASSAGE))
        parts = [*filter(None, [gist, *passages(self.description), *own, *chosen])] or [self.title]
        return {self._key(part): self._titled(part) for part in parts if part}

    def passage_keys(self) -> dict[tuple[str, int], str]:
        """Return the key that each passage has if it is embedded, by its field and its start."""
        keys = {("text", start): self._key(text) for (start, _), text in self._readings().items()}
        return keys | {("note", a): self._key(self.note[a:b]) for a, b in passage_spans(self.note)}

    def _key(self, passage: str) -> str:
        return stable_id(self._titled(passage))[:16]

    def _readings(self) -> dict[tuple[int, int], str]:
        """Return each passage as the model reads it: without code, and the first as the gist."""
        readings, line, passed = {}, 0, 0
        for start, end in passage_spans(self.text):
            line, passed = line + self.text.count("\n", passed, start), start
            passage = self.text[start:end]
            readings[start, end] = prose(passage, self.shape[line:]) if self.shape else passage
        if first := next((span for span, reading in readings.items() if reading), None):
            readings[first] = "\n".join(filter(None, [self._outline(), readings[first]]))
        return readings

    def _outline(self) -> str:
        """Return the headings, which say what the opening does not: where the text goes."""
        if not set(self.shape) & set(HEADINGS):
            return ""
        headings = (block for block in blocks(self.text, self.shape) if block.is_heading)
        highest_first = sorted(headings, key=lambda block: block.mark)
        return "; ".join(block.text for block in highest_first)[:_OUTLINE_CHARACTERS]

    def _titled(self, passage: str) -> str:
        return f"{self.title}\n{passage}" if self.title not in ("", passage) else passage


def document_of(item: Item, text: str, shape: str) -> tuple[Document, list[str]]:
    """Return the item's document, and in parts whatever is too long for it."""
    # An item with no title of its own is shown under its link or its opening words.
    is_opening = item.kind == "note" and text.lstrip().startswith(item.title.rstrip("…"))
    stands_in = item.title == item.url or (is_opening and item.title.endswith("…"))
    own = own_words(item, text)
    summary = "" if item.is_only_described else item.summary or ""
    fields = ("" if stands_in else item.title, own, summary, text, item.description or "")
    cut = [list(_parts(without_reserved(field))) for field in fields]
    title, note, summary, opening, described = (parts[0] for parts in cut)
    shape = shape[: opening.count("\n") + 1].rstrip(PARAGRAPH)
    rest = [part for parts in cut for part in parts[1:]]
    return Document(title, note, summary, opening, shape, described), rest


def note_beside(item: Item, text: str) -> str:
    """Return the item's note, unless it is the text: a plain note is its own page."""
    words = item.note.split()
    same = (text.split(maxsplit=len(words)), f"{item.title} {text}".split(maxsplit=len(words)))
    return "" if words in same else item.note


def own_words(item: Item, text: str) -> str:
    """Return the note beside the text, then a line for each remark. A highlight is in quotes."""
    marked = (f"“{a.quote}” {a.text}".strip() if a.quote else a.text for a in item.annotations)
    return "\n".join(filter(None, [note_beside(item, text), *marked]))


def without_reserved(text: str) -> str:
    return _RESERVED.sub(" ", text)


def _most_novel(candidates: list[str], gist: str, limit: int) -> list[str]:
    """Choose in turn the passage with most of the text's recurring words that none has yet."""
    words = {passage: set(_LONG_WORD.findall(passage.lower())) for passage in candidates}
    uses = Counter(word for each in words.values() for word in each)
    said, chosen = set(_LONG_WORD.findall(gist.lower())), []
    for _ in range(min(limit, len(words))):
        chosen.append(max(words, key=lambda each: sum(min(uses[w], 3) for w in words[each] - said)))
        said |= words.pop(chosen[-1])
    return chosen


def _parts(text: str) -> Iterator[str]:
    """Yield the opening and then the rest, cut where no phrase is likely to run across."""
    start, size = 0, OPENING_CHARACTERS
    while len(text) - start > size:
        limit = start + size
        breaks = (text.rfind(mark, limit - size // 10, limit) for mark in ("\n", ". ", "。", " "))
        end = next((at + 1 for at in breaks if at >= 0), limit)
        yield text[start:end]
        start, size = end, _PART_CHARACTERS
    yield text[start:]
