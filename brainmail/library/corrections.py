"""Taking back what the user said.

An `undo` entry lists the entries that no longer count. It names them in its content and does not
descend from them, so it may reach a machine before they do, and outlives any that is forgotten.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from brainmail.library.history import CORRECTIONS
from brainmail.library.topic_edits import EDITS
from brainmail.timeline import kinds
from brainmail.timeline.entry import USER, Entry, in_order
from brainmail.timeline.store import Timeline

UNDOABLE = (*CORRECTIONS, *EDITS)


@contextmanager
def as_one_correction(timeline: Timeline) -> Iterator[list[str]]:
    """Commit all of the block or none, and have one `undo` take back all that it corrects.

    The list that it yields then holds the ids of those corrections.
    """
    made: list[str] = []
    with timeline.transaction():
        start = timeline.head()
        yield made
        made += (entry.id for _, entry in timeline.after(start) if _is_correction(entry))
        if len(made) > 1:
            timeline.append(kinds.GROUP, {"entries": made})


def undone_by(undos: Iterable[Entry]) -> set[str]:
    return {id for undo in undos for id in undo.texts("entries")}


def still_counting(timeline: Timeline, ids: Iterable[str]) -> list[Entry]:
    """Return those of these entries that are corrections and are not undone, oldest first."""
    undone = undone_by(timeline.entries(kinds.UNDO))
    found = timeline.get_many(ids).values()
    return in_order(entry for entry in found if _is_correction(entry) and entry.id not in undone)


def last_correction(timeline: Timeline) -> list[Entry]:
    """Return the entries of the latest correction that still counts, oldest first."""
    undone = undone_by(timeline.entries(kinds.UNDO))
    made = (entry for kind in UNDOABLE for entry in timeline.entries(kind))
    standing = {e.id: e for e in in_order(made) if _is_correction(e) and e.id not in undone}
    if not standing:
        return []
    last = next(reversed(standing))
    groups = (group.texts("entries") for group in timeline.entries(kinds.GROUP))
    together = {last}.union(*(ids for ids in groups if last in ids))
    return [entry for id, entry in standing.items() if id in together]


def _is_correction(entry: Entry) -> bool:
    is_imported = entry.saved_at is not None
    return entry.kind in UNDOABLE and entry.author == USER and not (entry.erased or is_imported)
