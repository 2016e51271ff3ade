"""Asking for work to be done again. A request is an entry, so it survives a crash."""

import difflib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from brainmail.actions.read import Filters
from brainmail.actions.result import Result
from brainmail.actions.status import status_of
from brainmail.agents.base import Agent, accepts
from brainmail.agents.outdated import is_kept_current, is_redone
from brainmail.agents.pictures import has_pictures
from brainmail.brain import Brain
from brainmail.errors import UsageError
from brainmail.fetch.failures import UNOPENED
from brainmail.library.due_table import DueTable
from brainmail.library.history import PAGE_AGENTS, History, agent_concerned
from brainmail.library.item import Item
from brainmail.library.library import Library
from brainmail.privacy.unopened import why_unopened
from brainmail.progress import Progress
from brainmail.sources.rereading import free_links
from brainmail.text.url_shapes import is_short_link, speaks_of, url_key
from brainmail.text.wording import count_of
from brainmail.timeline import kinds
from brainmail.timeline.entry import new_entry

_MERGED_ON_TRUST = "@1.0.0"  # the version of the download and extraction agents that did
_ONLINE = {kinds.DOWNLOAD_AGENT, kinds.PICTURE_AGENT}


class _Ask(NamedTuple):
    agent: str
    input: str
    opens: bool = False  # even a link that could act or be used up


def retry_one(brain: Brain, item: Item) -> Result:
    """Have an item read anew, and say what will come of that."""
    library, root = brain.library, brain.timeline[item.id]
    if links := free_links(brain.timeline, brain.config.me, brain.workers, root):
        if len(links) > 1:
            return Result(f"Each of its {len(links):,} links is now an item.")
        _append(library, [_Ask(kinds.DOWNLOAD_AGENT, links[0].id, opens=True)])
        return Result("Trying again: {item}", '1 item due again. "brainmail process" opens it now.')
    if not retry(library, item):
        return Result("That item has no link or text to read again.")
    if item.reason == UNOPENED:
        outlook = "opens its link now."
    elif item.state == "ready":
        outlook = "reads it anew; if that fails, it keeps the text that it has."
    else:
        outlook = "reads it now."
    return Result("Trying again: {item}", f'1 item due again. "brainmail process" {outlook}')


def retry_all(library: Library) -> Result:
    """Have all that failed tried again, and say how much that is and what it leaves out."""
    lines = {}  # each with what comes next at a prompt
    if number := retry(library):
        lines[f"{count_of(number, 'item')} due again."] = '"brainmail process" reads them now.'
    if unopened := library.states()["failed", UNOPENED]:
        lines[f"{count_of(unopened, 'link')} left unopened."] = '"brainmail retry ID" opens one.'
    at_a_prompt = "\n".join(map(" ".join, lines.items()))
    return Result("\n".join(lines) or "Nothing has failed.", at_a_prompt)


def retry(library: Library, item: Item | None = None) -> int:
    """Make work due now, and return the number of items that this concerns.

    One item is read anew whatever its state, and opened even if it was left unopened. With no
    item, all that has failed is tried again, and nothing that was left unopened is opened.
    """
    if item:
        wanted = [_asks_for_one(library, item)]
    else:
        wanted = [_asks_for_failed(library, each) for each in _troubled_items(library)]
    _append(library, [ask for asks in wanted for ask in asks])
    return sum(map(bool, wanted))


def _troubled_items(library: Library) -> list[Item]:
    """Return the items that have a failure, or several saves and so perhaps a wrong merge."""
    failures = [entry.id for entry in library.timeline.entries(kinds.FAILURE)]
    others = [item.id for item in library.items() if item.error or len(item.saves) > 1]
    return library.get_many(failures + others)


def _asks_for_one(library: Library, item: Item) -> set[_Ask]:
    histories = library.histories(item)
    asks = _asks_after_failures(histories)
    if histories and histories[0].file:
        page = library.timeline[item.page_id] if item.page_id else None
        seen = (entry for history in histories for entry in history.of_kind(kinds.DESCRIPTION))
        return asks | {_Ask(e.agent, e.parent) for e in (page, *seen) if e and e.parent}
    if item.page_id and has_pictures(library.timeline[item.page_id]):
        asks.add(_Ask(kinds.PICTURE_AGENT, item.page_id))
    links = _one_for_each_address(histories)
    return asks | {_Ask(kinds.DOWNLOAD_AGENT, h.root.id, _was_left_unopened(h)) for h in links}


def _asks_for_failed(library: Library, item: Item) -> set[_Ask]:
    histories = library.histories(item)
    addresses = _one_for_each_address(histories)
    links = [link for link in addresses if not _was_left_unopened(link)]
    was_read = item.page_id and library.timeline[item.page_id].text("source") == "web"
    if was_read:
        is_merged = len(addresses) > 1
        links = [link for link in links if is_merged and _was_merged_on_trust(link, item)]
    elif not item.error and not any(map(_has_failed, histories)):
        links = []
    return _asks_after_failures(histories) | {_Ask(kinds.DOWNLOAD_AGENT, h.root.id) for h in links}


def _asks_after_failures(histories: list[History]) -> set[_Ask]:
    """Ask again for each failure that nothing has followed, but for those of reading a link."""
    last = {
        (agent_concerned(entry), entry.parent): entry
        for history in histories
        for entry in history.derived
        if not (history.url and agent_concerned(entry) in PAGE_AGENTS)
    }
    failures = (entry for entry in last.values() if entry.kind == kinds.FAILURE)
    return {_Ask(failure.agent, failure.associated_with[0]) for failure in failures}


def _one_for_each_address(histories: list[History]) -> list[History]:
    """Return a save for each address: the one that was asked for last, else the first."""
    chosen: dict[str, History] = {}
    for history in sorted(histories, key=_last_fetch_ns, reverse=True):
        if history.url:
            chosen.setdefault(url_key(history.url), history)
    return list(chosen.values())


def _last_fetch_ns(history: History) -> int:
    step = history.last_attempt()
    return step.timestamp if step and step.kind != kinds.NOTHING else 0


def _has_failed(history: History) -> bool:
    step = history.last_attempt()
    return bool(step and step.kind == kinds.FAILURE)


def _was_left_unopened(history: History) -> bool:
    """Whether it, or a link that it leads to, is one that only the user's word opens."""
    if history.url and why_unopened(history.url):
        return True
    return any(entry.text("reason") == UNOPENED for entry in history.of_kind(kinds.FAILURE))


def _was_merged_on_trust(history: History, item: Item) -> bool:
    """Whether it was read by a version that merged on addresses, and its own does not fit."""
    step, url = history.last_attempt(), history.url or ""
    is_old = step and step.author.endswith(_MERGED_ON_TRUST)
    return bool(is_old) and not is_short_link(url) and not speaks_of(url, item.title)


def reindex(brain: Brain, progress: Progress) -> Result:
    """Rebuild the items, the search indexes and the graph from the timeline."""
    brain.recall.reindex(progress)
    remarks = tuple(filter(None, [brain.recall.shortfall()]))
    return Result(f"Indexed {count_of(brain.library.count(), 'item')}.", remarks=remarks)


def replay_now(
    brain: Brain, name: str, filters: Filters, limit: int | None, progress: Progress
) -> Result:
    """Rerun the named agent on some items or on all. Remarks, if any, say why work is left."""
    agent, selection = replayable(brain.dispatcher.agents, name), filters.within(brain.config.zone)
    is_part = limit or any(vars(filters).values())
    items = brain.library.items(selection, limit) if is_part else None
    number = replay(brain.library, agent, items)
    left = brain.dispatcher.replay(agent, progress)
    done = f"Replayed {agent.name} on {max(0, number - left):,} of {count_of(number, 'input')}."
    if not left:
        return Result(done)
    faults = (fault.message for fault in status_of(brain).faults)
    return Result(done, remarks=(*faults, "The rest stay due."))


def replay_outdated(brain: Brain, name: str | None, progress: Progress) -> Result:
    """Rerun the built-in agents, or the one named, on what their older versions made."""
    agent = replayable(brain.dispatcher.agents, name) if name else None
    if agent and not is_kept_current(agent):
        raise UsageError(f'--outdated is for built-in agents. Run "brainmail replay {name}".')
    timeline, start = brain.timeline, brain.timeline.head()
    brain.dispatcher.redo_outdated(agent, progress)
    redone = {(e.agent, e.parent) for _, e in timeline.after(start) if is_redone(e, timeline)}
    counts = sorted(Counter(agent for agent, _ in redone).items())
    lines = [f"Replayed {agent} on {count_of(number, 'input')}." for agent, number in counts]
    if lines and brain.dispatcher.waiting(model_lane=True):
        lines.append('"brainmail process" or "run" asks the model about the new texts.')
    return Result("\n".join(lines) or "Nothing is outdated.")


def replay(library: Library, agent: Agent, items: Sequence[Item] | None = None) -> int:
    """Ask an agent to go over some items again, or over everything. Return its inputs' number."""
    if items is None:
        entries = (e for kind in agent.consumes for e in library.timeline.entries(kind))
    else:
        entries = (e for item in items for e in library.entries(item))
    inputs = dict.fromkeys(entry.id for entry in entries if accepts(agent, entry))
    _append(library, [_Ask(agent.name, id) for id in inputs])
    return len(inputs)


def replayable(agents: Sequence[Agent], name: str) -> Agent:
    """Return the agent of that name, with or without its "_agent"."""
    by_name = {agent.name: agent for agent in agents if agent.name not in _ONLINE}
    if agent := by_name.get(name) or by_name.get(f"{name}_agent"):
        return agent
    if {name, f"{name}_agent"} & _ONLINE:
        raise UsageError('A replay uses no network. To fetch failed links, run "brainmail retry".')
    if name.removesuffix("_agent") in ("model_summary", "model_topics"):
        raise UsageError(
            f'{name} needs a model, and provider is "none" under [model] in config.toml.'
        )
    (nearest,) = difflib.get_close_matches(name, by_name, n=1, cutoff=0)
    raise UsageError(
        f"No agent is named {name!r}; the nearest is {nearest}. This home has {', '.join(by_name)}."
    )


def _append(library: Library, asks: Iterable[_Ask]) -> None:
    due = DueTable(library)
    with library.timeline.transaction():
        for ask in asks:
            content = {"agent": ask.agent} | ({"open": True} if ask.opens else {})
            library.timeline.insert(new_entry(kinds.REQUEST, content, [ask.input]))
            if ask.agent == kinds.DOWNLOAD_AGENT:  # or it would seem to wait for its old time
                due.release([ask.input])
