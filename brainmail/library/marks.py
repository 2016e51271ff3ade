"""What the user has made of an item: its star, remarks and edits, and whether it is deleted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from brainmail.library.history import History
from brainmail.library.item import Annotation
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry, time_of


def is_starred(stars: Sequence[Entry]) -> bool:
    """An imported star has the time of its row, so it does not outrank what was said here."""
    last = max(reversed(stars), key=time_of, default=None)
    return bool(last and last.content.get("starred"))


def is_deleted(histories: Iterable[History]) -> bool:
    """Each save has its own mark, so one that comes later, of any date, brings the item back."""
    marks = (history.of_kind(kinds.DELETE) for history in histories)
    return all(each and each[-1].content.get("deleted") for each in marks)


def annotations_in(entries: Iterable[Entry]) -> dict[Annotation, Entry]:
    """Return the remarks and highlights that stand, each once with its entry, oldest first."""
    found: dict[str, tuple[Annotation, Entry]] = {}
    for entry in entries:
        words = entry.text("text"), entry.text("quote") or None
        annotation = Annotation(*words, time_of(entry), bool(entry.content.get("aside")))
        if annotation.text or annotation.quote:
            found.setdefault(annotation.id, (annotation, entry))
        found.pop(entry.text("removes"), None)
    return dict(sorted(found.values(), key=lambda pair: pair[0].at))


def title_edit(entries: Sequence[Entry]) -> Entry | None:
    """Return the last edit of the title. An empty title gives the item its own again."""
    return next(
        (e for e in reversed(entries) if e.kind == kinds.EDIT and "title" in e.content), None
    )


def words_added(histories: Sequence[History], entries: Sequence[Entry]) -> Iterator[Entry]:
    """Yield the remarks and edits whose words the item shows."""
    yield from annotations_in(e for e in entries if e.kind == kinds.ANNOTATION).values()
    yield from filter(None, (title_edit(entries), *(history.edit for history in histories)))


def without_outdated_text(history: History) -> History:
    """Leave out the pages and summaries that were made of another wording of a thought."""
    if not history.is_thought:
        return history
    edit, pages = history.edit, history.of_kind(kinds.PAGE)
    stale = {p.id for p in pages if (p.parent != edit.id if edit else "edit" in p.content)}
    kept = (e for e in history.derived if not _is_text_of(e, stale))
    return replace(history, derived=tuple(kept)) if stale else history


def _is_text_of(entry: Entry, pages: set[str]) -> bool:
    return entry.id in pages or (entry.kind == kinds.SUMMARY and entry.parent in pages)
