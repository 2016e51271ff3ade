"""Making an item one's own: remarks, highlights, edits, a star, and deleting it."""

import re
from typing import TYPE_CHECKING

from brainmail.actions.curate import resuming_withheld_work
from brainmail.actions.result import Result
from brainmail.errors import BrainmailError, UsageError
from brainmail.library.corrections import as_one_correction
from brainmail.library.item import Item
from brainmail.text.characters import scrubbed
from brainmail.timeline import kinds

if TYPE_CHECKING:
    from brainmail.library.library import Library

_LONGEST_TITLE = 500
_LONGEST_TEXT = 200_000
_WORD = re.compile(r"[^\W_]+")
_RUN, _WORDS_SOUGHT = 3, 200
_NO_DAY_LEFT = "\nIt no longer has a reminder."
_NOT_ITS_WORDS = (
    "That passage is not in the item's text, so the reader cannot mark it. "
    "It is kept all the same: undo this if it is a slip."
)


def star(library: "Library", item: Item, starred: bool = True) -> Result:
    library.timeline.append(kinds.STAR, {"starred": starred}, [item.id])
    return Result("Starred: {item}" if starred else "No longer starred: {item}")


def delete(library: "Library", item: Item, deleted: bool = True) -> Result:
    """Hide the saves that the item has now, or show them again."""
    with as_one_correction(library.timeline):
        for save in item.saves:
            library.timeline.append(kinds.DELETE, {"deleted": deleted}, [save.id])
    return Result("Deleted: {item}" if deleted else "Restored: {item}")


def annotate(library: "Library", item: Item, text: str, quote: str = "") -> Result:
    """Add a remark, a highlighted passage, or a remark on a passage."""
    text, quote = _checked(text, "remark", _LONGEST_TEXT), _checked(quote, "passage", _LONGEST_TEXT)
    if not (text or quote):
        raise UsageError("Give a remark, or a passage to highlight.")
    library.timeline.append(kinds.ANNOTATION, {"text": text, "quote": quote or None}, [item.id])
    said = "Noted on: {item}" if text else "Highlighted in: {item}"
    if quote and not _is_passage_of(quote, library.text(item), item):
        said += f"\n{_NOT_ITS_WORDS}"
    return _saying(library, item, said)


def _is_passage_of(quote: str, text: str, item: Item) -> bool:
    """Whether most of its runs of words are the item's. A selection may take in a footnote's mark.

    Of an article with no text here, nothing can be told.
    """
    if not (text or item.is_plain_note):
        return True
    whole = "".join(_WORD.findall(f"{item.title} {item.note} {text}".casefold()))
    words = _WORD.findall(quote.casefold())[:_WORDS_SOUGHT]
    runs = ["".join(words[at : at + _RUN]) for at in range(max(1, len(words) - _RUN + 1))]
    return 2 * sum(run in whole for run in runs) >= len(runs)


def keep_aside(library: "Library", item: Item, text: str) -> None:
    """Keep words that came beside an order as a remark that never brings the item back."""
    fields = {"text": _checked(text, "remark", _LONGEST_TEXT), "quote": None, "aside": True}
    library.timeline.append(kinds.ANNOTATION, fields, [item.id])


def remove_annotation(library: "Library", item: Item, id: str) -> Result:
    id = id.strip().lower()
    if all(annotation.id != id for annotation in item.annotations):
        raise BrainmailError(
            f'The item has no remark with the id {id!r}. "brainmail show {item.id[:8]}" lists them.'
        )
    with resuming_withheld_work(library):
        library.timeline.append(kinds.ANNOTATION, {"removes": id}, [item.id])
    return Result("Removed a remark from: {item}")


def edit(
    library: "Library", item: Item, title: str | None = None, note: str | None = None
) -> Result:
    """Correct the title, the note or both. An empty title gives the item its own again.

    The new note takes the place of those of all the saves so far.
    """
    if title is None and note is None:
        raise UsageError("Give a new title or a new note, as with --title or --note.")
    if title is not None and title != item.title:  # a form sends it back, and it may be a long URL
        title = _checked(" ".join(title.split()), "title", _LONGEST_TITLE)
    if note is not None:
        note = _checked(note, "note", _LONGEST_TEXT)
    if note == "" and any(history.is_thought for history in library.whole.histories(item)):
        raise UsageError("The note is all there is of this item. To be rid of it, delete it.")
    if title in (None, item.title) and note in (None, item.note):
        return Result("Unchanged: {item}")
    with as_one_correction(library.timeline), resuming_withheld_work(library):
        if title not in (None, item.title):
            library.timeline.append(kinds.EDIT, {"title": title}, [item.id])
        for save in item.saves if note not in (None, item.note) else ():
            words = note if save.id == item.id else ""
            library.timeline.append(kinds.EDIT, {"note": words}, [save.id])
    is_undated = item.reminders and not library.find(item.id).reminders
    return _saying(library, item, "Edited: {item}" + _NO_DAY_LEFT * bool(is_undated))


def _saying(library: "Library", item: Item, sentence: str) -> Result:
    """Say so too if the new words have made the item private."""
    if item.private or not library.find(item.id).private:
        return Result(sentence)
    said = f"{sentence}\nThat seems to hold a secret, so the item is now private."
    return Result(said, f'{said} "brainmail private {item.id[:8]} --undo" lets it out.')


def _checked(typed: str, name: str, longest: int) -> str:
    if len(typed) > longest:
        raise UsageError(f"A {name} can have {longest:,} characters, and this has {len(typed):,}.")
    return scrubbed(typed).strip()
