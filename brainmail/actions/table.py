"""The table of actions that the faces share. Commands, routes, buttons and tools are made from it.

A reply offers those that `text/data/reply_words.toml` has words for.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Literal

from brainmail.actions import curate, personal, remind
from brainmail.actions.result import Result
from brainmail.errors import UsageError
from brainmail.library.corrections import as_one_correction
from brainmail.library.item import Item
from brainmail.text.wording import count_of

if TYPE_CHECKING:
    from brainmail.brain import Brain
    from brainmail.library.library import Library

Face = Literal["cli", "web", "mcp"]


@dataclass(frozen=True)
class Call:
    """One use of an action. For mail and MCP, `library` is the public view."""

    brain: "Brain"
    library: "Library"
    found: Item | None = None
    words: Sequence[str] = ()  # the argument as typed: a shell's words, a field, a line's rest
    undo: bool = False
    options: Mapping[str, str] = field(default_factory=dict)  # those that were given, by name

    @property
    def item(self) -> Item:
        if not self.found:
            raise UsageError('Name an item. "brainmail list" shows the ids.')
        return self.found

    @property
    def text(self) -> str:
        return " ".join(self.words)


@dataclass(frozen=True)
class Argument:
    name: str
    help: str
    required: bool = True
    signed: bool = False  # a word may start with "-", and is no option for that


@dataclass(frozen=True)
class Action:
    name: str
    help: str
    run: Callable[[Call], Result]
    faces: tuple[Face, ...]
    argument: Argument | None = None
    undoable: bool = False
    items: Literal["one", "several", "one or all", "none"] = "one"  # what a command line names
    options: tuple[Argument, ...] = ()
    past: tuple[str, str] = ("Changed:", "Changed:")  # sums up a use on many items, and its reverse
    takes_deleted: bool = False


def _retry(call: Call) -> Result:
    from brainmail.actions import rerun  # which is slow to import

    return rerun.retry_one(call.brain, call.item) if call.found else rerun.retry_all(call.library)


def _note(call: Call) -> Result:
    quote, remove = call.options.get("quote", ""), call.options.get("remove")
    annotate = partial(personal.annotate, call.library, call.item, call.text, quote)
    if not remove:
        return annotate()
    with as_one_correction(call.library.timeline):
        removed = personal.remove_annotation(call.library, call.item, remove)
        return annotate() if call.text or quote else removed


def _undo(call: Call) -> Result:
    from brainmail.actions.undo import undo

    return undo(call.library)


ACTIONS = [
    Action(
        "tag",
        "Add topics to an item, or remove them.",
        lambda call: curate.tag(call.library, call.item, call.words),
        faces=("cli", "web"),
        argument=Argument("changes", "Such as +rust -crypto.", signed=True),
    ),
    Action(
        "done",
        "Stop an item coming back. It stays searchable.",
        lambda call: curate.mark_done(call.library, call.item, not call.undo),
        faces=("cli", "web"),
        undoable=True,
        items="several",
        past=("Done:", "Open again:"),
    ),
    Action(
        "skip",
        "Mark an item done without counting it as read.",
        lambda call: curate.skip(call.library, call.item),
        faces=("cli", "web"),
        items="several",
        past=("Skipped:", "Skipped:"),
    ),
    Action(
        "star",
        "Mark an item as one of the best.",
        lambda call: personal.star(call.library, call.item, not call.undo),
        faces=("cli", "web"),
        undoable=True,
        items="several",
        past=("Starred:", "No longer starred:"),
    ),
    Action(
        "delete",
        'Hide an item from every view. "forget" erases it.',
        lambda call: personal.delete(call.library, call.item, not call.undo),
        faces=("cli", "web"),
        undoable=True,
        items="several",
        past=("Deleted:", "Restored:"),
        takes_deleted=True,
    ),
    Action(
        "note",
        "Add a remark to an item, or highlight a passage.",
        _note,
        faces=("cli", "web"),
        argument=Argument("text", "Your remark.", required=False),
        options=(
            Argument("quote", "The passage that it is about."),
            Argument("remove", 'The id of a remark to remove or replace, from "show".'),
        ),
    ),
    Action(
        "edit",
        "Correct an item's title or note.",
        lambda call: personal.edit(call.library, call.item, **call.options),
        faces=("cli", "web"),
        options=(
            Argument("title", "The new title. An empty one gives the item its own again."),
            Argument("note", "The new note, in place of all of the old one."),
        ),
    ),
    Action(
        "private",
        "Keep an item out of mail, MCP and other machines' models.",
        lambda call: curate.mark_private(call.library, call.item, not call.undo),
        faces=("cli", "web"),
        undoable=True,
    ),
    Action(
        "snooze",
        "Bring an item back in the digest of a later day.",
        lambda call: remind.snooze(call.library, call.item, call.text or "1w"),
        faces=("cli", "web"),
        argument=Argument("when", "Such as 3d, 1w, 2m, friday or a date."),
        past=("Snoozed:", "Snoozed:"),
    ),
    Action(
        "remind",
        "Set or move the day, and any time, of an item's reminder. --undo clears it.",
        lambda call: remind.remind(call.library, call.item, "none" if call.undo else call.text),
        faces=("cli", "web"),
        argument=Argument("when", 'Such as friday, "tomorrow 9am", 2w or a date.', required=False),
        undoable=True,
    ),
    Action(
        "mute",
        "Keep a topic out of resurfacing.",
        lambda call: curate.mute(call.library, call.text, not call.undo),
        faces=("cli",),
        argument=Argument("topic", "A topic's name."),
        undoable=True,
        items="none",
    ),
    Action(
        "clear",
        "Skip a topic's unread articles, but for any with a star or a day.",
        lambda call: curate.clear(call.library, call.text),
        faces=("cli",),
        argument=Argument("topic", "A topic's name."),
        items="none",
    ),
    Action(
        "undo",
        "Take back the last correction. Run it again for the one before.",
        _undo,
        faces=("cli",),
        items="none",
    ),
    Action(
        "retry",
        "Make failed items due again. With an ID, read that item anew, or open its link.",
        _retry,
        faces=("cli", "web"),
        items="one or all",
    ),
]


def offered_by(face: Face) -> list[Action]:
    return [action for action in ACTIONS if face in action.faces]


def action_named(name: str) -> Action:
    return {action.name: action for action in ACTIONS}[name]


def perform(
    brain: "Brain",
    action: Action,
    id: str | None = None,
    words: Sequence[str] = (),
    *,
    undo: bool = False,
    public: bool = False,
    name: str = "",
    options: Mapping[str, str] | None = None,
) -> Result:
    """Do an action, and return its result with the item called `name`, or by its title now."""
    library = brain.library.public if public else brain.library
    item = library.find(id, deleted=action.takes_deleted) if id else None
    result = action.run(Call(brain, library, item, words, undo, options or {}))
    if not item:
        return result
    return result.naming(name or (library.get(item.id, deleted=True) or item).title)


def perform_all(
    brain: "Brain",
    action: Action,
    ids: Sequence[str],
    words: Sequence[str] = (),
    *,
    undo: bool = False,
) -> Result:
    """Do an action to each item, or to none if any is refused. One `undo` takes all of it back."""
    library = brain.library
    found = (library.find(id, deleted=action.takes_deleted) for id in ids)
    items = {item.id: item for item in found}.values()
    if not items:
        raise UsageError("Name at least one item.")
    with as_one_correction(brain.timeline):
        results = [action.run(Call(brain, library, i, words, undo)).naming(i.title) for i in items]
    if len(results) == 1:
        return results[0]
    each = "\n".join(result.brief or result.sentence for result in results)
    return Result(f"{action.past[undo]} {count_of(len(items), 'item')}.", each)
