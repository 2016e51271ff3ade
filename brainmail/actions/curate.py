"""What the user says about items and topics. Each is an entry, so it outlives every rerun.

Every command imports this module as it starts, so what is slow to import is imported where used.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from brainmail.actions.result import Result
from brainmail.errors import BrainmailError, UsageError
from brainmail.library.corrections import as_one_correction
from brainmail.library.item import Item
from brainmail.text.wording import count_of, listed
from brainmail.timeline import kinds

if TYPE_CHECKING:
    from brainmail.brain import Brain
    from brainmail.library.library import Library, Topic

_LONGEST_TOPIC = 60
_EXACT = {"exact": True}  # its names stand for no synonyms


def tag(library: "Library", item: Item, typed: Sequence[str]) -> Result:
    """Apply changes such as "+rust" and "+machine learning, -go". An unsigned name is added."""
    changes = [c for text in _with_names_whole(typed) for c in tag_changes(text, item.topics)]
    if not changes:
        raise UsageError("Name the topics to add or remove, such as +rust -crypto.")
    add = [_topic_name(change.removeprefix("+")) for change in changes if change[:1] != "-"]
    remove = [_meant(library, _topic_name(change[1:])) for change in changes if change[:1] == "-"]
    library.timeline.append(kinds.TAG, {"add": add, "remove": remove, **_EXACT}, [item.id])
    if library.hides(item):
        return Result("Tagged: {item}.")
    topics, had = library.find(item.id).topics, {*map(library.topic_key, item.topics)}
    absent = [name for name in remove if library.topic_key(name) not in had]
    return Result(
        f"Tagged: {{item}} is now under {listed(topics) or 'no topic'}.",
        ", ".join(topics) or "No topics.",
        tuple(f"The item had no topic {name!r}." for name in absent),
    )


def _with_names_whole(typed: Sequence[str]) -> list[str]:
    """Join what a shell has split: "+deep sea" names one topic, with or without quotes."""
    texts: list[str] = []
    for text in typed:
        if texts and texts[-1].startswith(("+", "-")) and text[:1].isalnum():
            texts[-1] += f" {text}"
        else:
            texts.append(text)
    return texts


def tag_changes(text: str, topics: Sequence[str] = ()) -> list[str]:
    """Split "+machine learning -crypto" at its signs and commas, and drop the "#" of a hashtag.

    The removal of one of `topics` stays whole, since a name from a mail or a model may hold these.
    """
    if text[:1] == "-" and text[1:] in topics:
        return [text]
    text = re.sub(r"(?<!\S)[–—−](?=\S)", "-", text.strip())  # as mail programs "correct" a minus
    changes = re.split(r"\s*,\s*|\s+(?=[+#-]\S)", text)
    return [re.sub(r"^([+-]?)#", r"\1", change) for change in changes if change]


def rename_topic(brain: "Brain", topic: str, name: str) -> Result:
    """Give a topic another name, and leave it the items that it has."""
    library = brain.library
    renamed, name = _existing(library, topic), _topic_name(name)
    if holder := _other_called(library, name, renamed):
        raise UsageError(
            f'There is already a topic "{holder.name}". Choose another name, or merge the two.'
        )
    library.timeline.append(kinds.TOPIC_RENAME, {"from": renamed.name, "to": name, **_EXACT})
    return Result(f'"{renamed.name}" is now called "{name}".')


@dataclass(frozen=True)
class Merge:
    """What merging one topic into another would do."""

    source: "Topic"
    target: "Topic"
    items: int  # of the two together

    def __str__(self) -> str:
        source, target = self.source, self.target
        return (
            f'"{source.name}" ({count_of(source.count, "item")}) will become part of '
            f'"{target.name}" ({count_of(target.count, "item")}), which will then have '
            f"{count_of(self.items, 'item')}. Later saves will follow."
        )


def plan_merge(brain: "Brain", source: str, target: str) -> Merge | None:
    """Return what the merge would do, or None if no other topic is called `target`."""
    from brainmail.library.library import Selection

    library = brain.library
    merged = _existing(library, source)
    if not (kept := _other_called(library, _topic_name(target), merged)):
        return None
    ids = {id for topic in (merged, kept) for id in library.ids(Selection(topic=topic.name))}
    return Merge(merged, kept, len(ids))


def as_rename(brain: "Brain", source: str, target: str) -> str:
    """Say what a merge that has no plan would do, since its target may be a typo."""
    name, hint = _existing(brain.library, source).name, _nearest(brain.library, target)
    return f'No other topic is called "{target}", so "{name}" will only be renamed.{hint}'


def merge_topics(brain: "Brain", source: str, target: str) -> Result:
    """File everything under `source` as `target`, later saves too. A new name is a rename."""
    if not (merge := plan_merge(brain, source, target)):
        return rename_topic(brain, source, target)
    source, target = merge.source.name, merge.target.name
    brain.timeline.append(kinds.TOPIC_MERGE, {"from": source, "into": target, **_EXACT})
    return Result(f'"{source}" is now filed under "{target}".')


def _existing(library: "Library", name: str) -> "Topic":
    key = library.topic_key(_meant(library, name))
    if topic := next((topic for topic in library.topics() if topic.key == key), None):
        return topic
    hint = _nearest(library, name) or ' "brainmail topics" lists them.'
    raise BrainmailError(f"No item has the topic {name!r}.{hint}")


def _meant(library: "Library", name: str) -> str:
    """Return the name or, if no item has it, a topic that it is a synonym of."""
    from brainmail.analysis.vocabulary import with_heading
    from brainmail.library.library import Selection

    return next((n for n in with_heading(name) if library.ids(Selection(topic=n), limit=1)), name)


def _other_called(library: "Library", name: str, topic: "Topic") -> "Topic | None":
    """Return the other topic that has this name now, in any spelling. A former name is free."""
    from brainmail.analysis.vocabulary import topic_key

    key = topic_key(name)
    return next((t for t in library.topics() if t != topic and topic_key(t.name) == key), None)


def mark_done(library: "Library", item: Item, done: bool = True) -> Result:
    library.timeline.append(kinds.DONE, {"done": done}, [item.id])
    if not done:
        return Result("Open again: {item}")
    return _closed("Done: {item}", item)


def skip(library: "Library", item: Item) -> Result:
    """Mark the item done, but not as a sign of what the user likes to read."""
    library.timeline.append(kinds.DONE, {"done": True, "skipped": True}, [item.id])
    return _closed("Skipped: {item}", item)


def left_to_clear(library: "Library", topic: str) -> tuple[str, list[Item]]:
    """Return a topic's name and open articles, but for those with a star or a day."""
    from brainmail.library.library import Selection

    name = _existing(library, _topic_name(topic)).name
    items = library.items(Selection(topic=name, open=True))
    return name, [i for i in items if i.url and not (i.starred or i.reminders or i.snoozed_until)]


def clear(library: "Library", topic: str) -> Result:
    """Skip a topic's unread articles."""
    name, items = left_to_clear(library, topic)
    if not items:
        return Result(f"Nothing is left to clear under {name}.")
    with as_one_correction(library.timeline):
        for item in items:
            skip(library, item)
    said = f"Skipped: {count_of(len(items), 'unread article')} under {name}."
    return Result(f"{said} None is deleted, and any with a star or a day stays open.", said)


def _closed(said: str, item: Item) -> Result:
    """Of a note or a to-do, that goes without saying."""
    if item.is_plain_note:
        return Result(said)
    return Result(f"{said}. It will not come back, and search still finds it.", said)


def mark_private(library: "Library", item: Item, private: bool = True) -> Result:
    """Mark the item, and any words that it shares with others of its mail.

    Each save is marked, so that the mark holds if the item ever comes apart.
    """
    before = {*library.private_ids()}
    with as_one_correction(library.timeline), resuming_withheld_work(library):
        for history in library.histories(item):
            note = history.note
            library.timeline.append(kinds.PRIVATE, {"private": private}, [history.root])
            is_shared = len(library.of_note(note.id, deleted=True)) > 1
            if is_shared and (note.text("subject") or note.text("words")):
                library.timeline.append(kinds.PRIVATE, {"private": private, "shared": True}, [note])
    changed = before ^ {*library.private_ids()}
    lines = ["Private: {item}" if private else "Not private: {item}"]
    if others := len(changed - {item.id}):
        lines += [f"Likewise {count_of(others, 'other item')} of its mail, with the same words."]
    return Result("\n".join(lines))


@contextmanager
def resuming_withheld_work(library: "Library") -> Iterator[None]:
    """Have a model on another machine asked about the items that the block lets out of privacy."""
    before = {*library.private_ids()}
    yield
    items = library.get_many(before.difference(library.private_ids()), deleted=True)
    passed = (e for item in items for e in library.entries(item) if e.kind == kinds.NOTHING)
    for agent, page in {(e.agent, e.parent) for e in passed if e.text("reason") == kinds.PRIVATE}:
        library.timeline.append(kinds.REQUEST, {"agent": agent}, filter(None, [page]))


def mute(library: "Library", topic: str, muted: bool = True) -> Result:
    """Keep a topic out of resurfacing, or let it back in."""
    from brainmail.library.library import Selection

    meant, before = _meant(library, _topic_name(topic)), library.muted_keys()
    # Unmuting by a synonym also ends a mute that an older library holds under it.
    library.timeline.append(kinds.MUTE, {"topic": meant, "muted": muted, "exact": muted})
    number = library.count(Selection(topic=meant))
    items, head = count_of(number, "item"), f"{'Muted' if muted else 'Unmuted'}: {topic}"
    hint = "" if number else _nearest(library, topic)
    if muted and not number:
        return Result(f"{head}. No item has that topic, so nothing stays away yet.{hint}")
    if not muted and library.muted_keys() == before:
        return Result(f"{topic} was not muted.{hint}")
    effect = f"stays out of resurfacing until “unmute {topic}”" if muted else "can come back again"
    return Result(f"{head} ({items}) {effect}.", head)


def _nearest(library: "Library", name: str) -> str:
    from difflib import get_close_matches

    topics = {topic.name.lower(): topic.name for topic in library.topics()}
    near = [f"“{topics[each]}”" for each in get_close_matches(name.lower(), topics)]
    return f" Nearest: {listed(near)}." if near else ""


def _topic_name(typed: str) -> str:
    from brainmail.analysis.vocabulary import topic_key

    name = " ".join(typed.split())
    if not topic_key(name) or len(name) > _LONGEST_TOPIC:
        raise UsageError(
            f"{name[:80]!r} is not a topic. Give a name of 1 to {_LONGEST_TOPIC} letters."
        )
    return name
