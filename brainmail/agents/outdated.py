"""Work that an older version of a built-in agent did, and that is due again for that reason.

Nothing is appended to ask for it. The versions on the timeline say what is left to do, so it goes
on after a crash, and a machine that is not upgraded yet is asked for nothing.
"""

from collections.abc import Sequence

from brainmail.agents.base import LOCAL, SERIAL, Agent, lane_of
from brainmail.library.history import version_of
from brainmail.library.library import Library
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry
from brainmail.timeline.store import Timeline


def is_kept_current(agent: Agent) -> bool:
    """Whether it is one of brainmail's own, and needs neither the network nor a model."""
    return type(agent).__module__.startswith("brainmail.") and lane_of(agent) in (LOCAL, SERIAL)


def outdated_outcome(
    agent: Agent, entry: Entry, children: Sequence[Entry], library: Library
) -> Entry | None:
    """Return the agent's outcome for an input, if only older versions have left one."""
    outcomes = [child for child in children if child.agent == agent.name]
    present = f"{agent.name}@{agent.version}"
    if all(outcome.author == present for outcome in outcomes) or not is_kept_current(agent):
        return None
    newest = max(reversed(outcomes), key=lambda outcome: version_of(outcome.author))
    is_older = version_of(newest.author) < version_of(present)
    return newest if is_older and _still_counts(entry, library) else None


def is_redone(entry: Entry, timeline: Timeline) -> bool:
    """Whether an entry takes the place of an outdated outcome, with which it is associated."""
    causes = timeline.get_many(entry.associated_with[1:])
    return any(c.agent == entry.agent and c.parent == entry.parent for c in causes.values())


def _still_counts(entry: Entry, library: Library) -> bool:
    """Pass over a page that its item does not show, and a response that a later one replaced."""
    if entry.kind == kinds.PAGE:
        item = library.get(entry.id, deleted=True)
        return bool(item and item.page_id == entry.id)
    if entry.kind != kinds.RESPONSE or not entry.parent or "given" in entry.content:
        return True
    children = library.timeline.children
    later = (e for e in children(entry.parent) if e.timestamp > entry.timestamp)
    made = (outcome for e in later if e.kind == kinds.RESPONSE for outcome in children(e.id))
    return not any(outcome.kind == kinds.PAGE for outcome in made)
