"""Taking back the user's last correction."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from brainmail.actions.curate import resuming_withheld_work
from brainmail.actions.personal import delete
from brainmail.actions.result import Result
from brainmail.brain import Brain
from brainmail.errors import BrainmailError
from brainmail.library.corrections import as_one_correction, last_correction, still_counting
from brainmail.library.item import Item
from brainmail.library.library import Library
from brainmail.library.topic_edits import EDITS, names_in
from brainmail.outgoing.content import short_title
from brainmail.text.wording import clipped, count_of, listed
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry

_MOST_NAMED = 3
_TITLE_CHARACTERS = 60
# Each kind of mark's telling field, and what the mark is called with that set and without.
_MARKS = {
    kinds.DONE: ("done", "marking {} done", "reopening {}"),
    kinds.PRIVATE: ("private", "making {} private", "making {} not private"),
    kinds.SNOOZE: ("until", "snoozing {}", "snoozing {}"),
    kinds.REMINDER: ("on", "setting a reminder for {}", "clearing the reminder of {}"),
    kinds.TAG: ("add", "tagging {}", "tagging {}"),
    kinds.STAR: ("starred", "starring {}", "unstarring {}"),
    kinds.DELETE: ("deleted", "deleting {}", "restoring {}"),
    kinds.ANNOTATION: ("removes", "removing a remark from {}", "a remark on {}"),
    kinds.EDIT: ("title", "editing {}", "editing {}"),
}
_EDITS = {kinds.TOPIC_RENAME: "renaming {} to {}", kinds.TOPIC_MERGE: "merging {} into {}"}


@dataclass(frozen=True)
class Correction:
    id: str  # of its last entry
    wording: str  # such as "merging “Baking” into “Cooking”"
    topics: frozenset[str]  # the keys of those that it edited


def next_to_undo(library: Library) -> Correction | None:
    if not (entries := last_correction(library.timeline)):
        return None
    names = (name for entry in entries if entry.kind in EDITS for name in names_in(entry))
    topics = frozenset(map(library.topic_key, names))
    return Correction(entries[-1].id, _described(library, entries), topics)


def undo(library: Library, shown: str = "") -> Result:
    """Take back the last correction that still counts, which must be the one `shown`, if any."""
    with library.timeline.transaction():
        entries = last_correction(library.timeline)
        if not entries:
            raise BrainmailError("There is no correction to undo.")
        if shown and shown != entries[-1].id:
            raise BrainmailError("That is no longer the last correction, so nothing was undone.")
        return _take_back(library, entries)


def undo_shown(brain: Brain, id: str) -> Result:
    """Take back the correction that a page showed, unless another has been made since."""
    return undo(brain.library, id)


def as_one_change(brain: Brain) -> AbstractContextManager[list[str]]:
    """Have one `undo` take back all that the block does. The list then holds the ids of that."""
    return as_one_correction(brain.timeline)


def undo_reply(library: Library, made: Sequence[str]) -> list[tuple[str, list[Item]]]:
    """Take back what one reply made or, if it made nothing, the last correction.

    Return each sentence on that, with the items that it names.
    """
    timeline, said = library.timeline, []
    corrections = still_counting(timeline, made) if made else last_correction(timeline)
    saves = (e.id for e in timeline.get_many(made).values() if e.kind in (kinds.NOTE, kinds.LINK))
    saved = [item for item in library.get_many(saves) if len(item.saves) == 1]
    if corrections or not made:
        items = library.get_many((entry.id for entry in corrections), deleted=True)
        said.append(((_take_back(library, corrections) if made else undo(library)).sentence, items))
    for item in saved:
        said.append((delete(library, item).naming(f"“{short_title(item, 80)}”").sentence, [item]))
    return said or [("Nothing of that reply is left to undo.", [])]


def _take_back(library: Library, entries: Sequence[Entry]) -> Result:
    """Take back these corrections, whatever has been done since."""
    if library.is_public and any(entry.kind == kinds.PRIVATE for entry in entries):
        raise BrainmailError(
            'The last correction is to what is private. Run "brainmail undo" on your machine.'
        )
    wording = _described(library, entries)
    with library.timeline.transaction(), resuming_withheld_work(library):
        library.timeline.append(kinds.UNDO, {"entries": [entry.id for entry in entries]})
    return Result(f"Undone: {wording}.")


def _described(library: Library, entries: Sequence[Entry]) -> str:
    phrases = [*dict.fromkeys(_phrase(library, entry) for entry in entries)]
    if len(phrases) > _MOST_NAMED:
        phrases[_MOST_NAMED - 1 :] = [count_of(len(phrases) - _MOST_NAMED + 1, "other change")]
    return listed(phrases)


def _phrase(library: Library, entry: Entry) -> str:
    if entry.kind in EDITS:
        # The names may be those of a private item's topics.
        shown = {topic.key for topic in library.topics()}
        may_name = not library.is_public or library.topic_key(names_in(entry)[-1]) in shown
        names = [f"“{name}”" if may_name else "a topic" for name in names_in(entry)]
        muting = "muting {}" if entry.content.get("muted") else "unmuting {}"
        return _EDITS.get(entry.kind, muting).format(*names)
    item = library.get(entry.id, deleted=True)
    title = f"“{clipped(item.title, _TITLE_CHARACTERS)}”" if item else "an item"
    field, if_set, if_not = _MARKS[entry.kind]
    if_set = "skipping {}" if entry.content.get("skipped") else if_set
    return (if_set if entry.content.get(field) else if_not).format(title)
