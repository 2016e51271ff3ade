"""The one place that runs agents. It refuses a set that could feed itself for ever."""

import graphlib
import re
import threading
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import pairwise
from typing import Any

from brainmail.agents.base import (
    LOCAL,
    MODEL,
    NETWORK,
    PICTURES,
    SERIAL,
    SPEECH,
    Agent,
    Context,
    Lane,
    LanePaused,
    lane_of,
)
from brainmail.agents.dispatch_run import DispatchRun
from brainmail.agents.due import DueQueue
from brainmail.agents.network import Network
from brainmail.agents.outdated import is_kept_current
from brainmail.errors import UsageError
from brainmail.library.due_table import EVERYTHING, OUTDATED
from brainmail.library.library import Library
from brainmail.progress import Progress, silent
from brainmail.timeline import kinds
from brainmail.timeline.entry import TOMBSTONE, USER
from brainmail.workers import Workers

_PROGRESS_SECONDS = 0.25
_NO_MORE = -EVERYTHING  # a floor that no work reaches
_OBSTACLE = "obstacle:"
_LABELS = {MODEL: "Asking the model", SPEECH: "Transcribing"}
_WORKER_MODULES = (
    "brainmail.fetch.extract",
    "brainmail.media.webpage",
    "brainmail.analysis.summary",
    "brainmail.analysis.topics",
    "trafilatura",
)


OUTCOME_KINDS = frozenset({kinds.NOTHING, kinds.REJECTED, kinds.FAILURE})


class Dispatcher:
    def __init__(
        self, library: Library, workers: Workers, lanes: Mapping[str, Lane], agents: Sequence[Agent]
    ) -> None:
        _refuse_unsound(agents)
        self.agents = list(agents)
        self._library = library
        self._timeline = library.timeline
        self._workers = workers
        self._lanes = lanes
        self._due = DueQueue(library, lanes)
        self._downloads = [agent for agent in agents if agent.name == kinds.DOWNLOAD_AGENT]
        self._network = Network(
            self._timeline, self._due, self._downloads, lanes[NETWORK].mail_hosts
        )

    def register(self, agent: Agent) -> None:
        _refuse_unsound([*self.agents, agent])
        self.agents = [*self.agents, agent]

    def waiting(self, *, model_lane: bool, floor: int = EVERYTHING, now_only: bool = True) -> int:
        """Return how many inputs wait for the model's lane, or for the other lanes."""
        agents = self._agents_of(model_lane) + ([] if model_lane else self._in_lane(SPEECH))
        return self._count([a for a in agents if not self._known_obstacle(a)], floor, now_only)

    def held_up(self) -> dict[str, int]:
        """Return how many inputs wait for something that the user must do, by what that is."""
        stopped: dict[str, list[Agent]] = {}
        for agent in self.agents:
            if why := self._known_obstacle(agent):
                stopped.setdefault(why, []).append(agent)
        counts = {why: self._count(agents, EVERYTHING, False) for why, agents in stopped.items()}
        return {why: count for why, count in counts.items() if count}

    def consumed(self, *, model_lane: bool) -> set[str]:
        """Return the kinds of entry that give work to the model's lane, or to the other lanes."""
        return {kind for agent in self._agents_of(model_lane) for kind in agent.consumes}

    def waiting_for_network(self) -> int:
        """Return how many pending items wait for a sign that the network works."""
        self._due.catch_up(self._downloads)
        return self._due.count_held()

    def look_for_network(self) -> None:
        """Have the next `work` try some of the links that wait, however lately they were tried."""
        self._network.look_now()

    def work(
        self,
        *,
        model_lane: bool,
        floor: int = EVERYTHING,
        stop: threading.Event | None = None,
        progress: Progress = silent,
    ) -> int:
        """Work until nothing at or above the priority `floor` is due now; return the inputs done.

        One process at a time does each sort of work, so another waits its turn here.
        """
        agents = self._agents_of(model_lane)
        stop = stop or threading.Event()
        if model_lane:
            if not agents:
                self._timeline.faults.clear(MODEL)  # the user has chosen to do without one
            return self._work(agents, floor, stop, progress)
        self._network.begin()
        done = self._work(agents, floor, stop, progress)
        while not stop.is_set() and self._network.review():
            done += self._work(agents, floor, stop, progress)
        return done

    def transcribe(
        self, stop: threading.Event, progress: Progress = silent, floor: int = EVERYTHING
    ) -> int:
        """Transcribe the recordings that are due, and return their number."""
        return self._work(self._in_lane(SPEECH), floor, stop, progress)

    def fetch_pictures(self, stop: threading.Event, progress: Progress = silent) -> None:
        """Fetch the pictures that are due now. Once a page is due for download, begin no more."""
        agents = self._in_lane(PICTURES)
        if not (most := self._count(agents, EVERYTHING)):
            return
        run = self._new_run(agents)
        with self._timeline.locks.hold(PICTURES, stop), closing(run):
            while not stop.is_set() and run.step(
                _NO_MORE if self._count(self._downloads, EVERYTHING) else EVERYTHING
            ):
                progress("Fetching pictures", min(run.finished, most), most)

    def replay(self, agent: Agent, progress: Progress = silent) -> int:
        """Do an agent's due work and the offline work that follows; return what it left undone."""
        for agents in ([agent], self._offline_agents()):
            self._work(agents, EVERYTHING, threading.Event(), progress)
        return self._count([agent], EVERYTHING)

    def redo_outdated(self, agent: Agent | None, progress: Progress = silent) -> None:
        """Redo what older versions of one built-in agent, or of all, did, and what follows."""
        current = list(filter(is_kept_current, self.agents))
        self._work([agent] if agent else current, OUTDATED, threading.Event(), progress)
        self._work(self._offline_agents(), EVERYTHING, threading.Event(), progress)

    def _in_lane(self, lane: str) -> list[Agent]:
        return [agent for agent in self.agents if lane_of(agent) == lane]

    def _offline_agents(self) -> list[Agent]:
        return [agent for agent in self.agents if lane_of(agent) in (LOCAL, SERIAL)]

    def _known_obstacle(self, agent: Agent) -> str:
        """Return why an agent cannot work at all, as far as is known. Its inputs stay due."""
        state = self._timeline.state
        stored = state.get(_OBSTACLE + agent.name, "") if hasattr(agent, "obstacle") else ""
        return _missing(agent) or str(stored)

    def _ask_obstacle(self, agent: Any) -> str:
        """Asking may take a server or a download, so the answer is kept for `status`."""
        why, key = str(agent.obstacle()), _OBSTACLE + agent.name
        if why != self._timeline.state.get(key, ""):
            self._timeline.state.set(key, why)
        return why

    def _count(self, agents: list[Agent], floor: int, now_only: bool = True) -> int:
        self._due.catch_up(agents)
        return self._due.count(agents, floor, now_only)

    def _work(
        self, agents: list[Agent], floor: int, stop: threading.Event, progress: Progress
    ) -> int:
        agents = [agent for agent in agents if not _missing(agent)]
        if not self._count(agents, floor):
            return 0
        lane = lane_of(agents[0])
        with (
            self._timeline.locks.hold(lane if lane in _LABELS else "work", stop),
            ExitStack() as end,
        ):
            for agent in agents:
                end.callback(getattr(agent, "rest", lambda: None))
            due = (a for a in agents if hasattr(a, "obstacle") and self._count([a], floor))
            stopped = [agent for agent in due if not stop.is_set() and self._ask_obstacle(agent)]
            able = [agent for agent in agents if agent not in stopped]
            return self._run(able, lane, floor, stop, progress)

    def _new_run(self, agents: list[Agent]) -> DispatchRun:
        context = partial(Context, self._library, self._workers, self._network)
        return DispatchRun(self._timeline, self._due, agents, self._lanes, context)

    def _run(
        self, agents: list[Agent], lane: str, floor: int, stop: threading.Event, progress: Progress
    ) -> int:
        run = self._new_run(agents)
        most, reported = 0, 0.0
        with closing(run):
            downloads = [agent for agent in agents if lane_of(agent) == NETWORK]
            if self._due.count(downloads, floor) > self._workers.size:
                self._workers.warm(_WORKER_MODULES)  # while the first pages are on their way
            while not stop.is_set() and self._step(run, lane == MODEL, floor):
                if progress is not silent and time.monotonic() - reported > _PROGRESS_SECONDS:
                    reported, left = time.monotonic(), self._count(agents, floor)
                    most = max(most, left)
                    progress(_LABELS.get(lane, "Reading"), most - left, most)
        return run.finished

    def _step(self, run: DispatchRun, model_lane: bool, floor: int) -> bool:
        faults = self._timeline.faults
        answers = run.model_answers
        try:
            more = run.step(floor)
        except LanePaused as pause:
            faults.report(MODEL, str(pause))
            return False
        if model_lane and run.model_answers > answers:
            faults.clear(MODEL)
        return more

    def _agents_of(self, model_lane: bool) -> list[Agent]:
        awaited = (agent for agent in self.agents if lane_of(agent) not in (PICTURES, SPEECH))
        return [agent for agent in awaited if (lane_of(agent) == MODEL) == model_lane]


def _missing(agent: Agent) -> str:
    return str(agent.missing()) if hasattr(agent, "missing") else ""


def _refuse_unsound(agents: Sequence[Agent]) -> None:
    """Raise an error for what is no agent, a name that is used twice, or a cycle."""
    names: set[str] = set()
    for agent in agents:
        _check_shape(agent)
        if agent.name in names:
            raise UsageError(f"Two agents are named {agent.name}. Rename or remove one.")
        names.add(agent.name)
    feeders = {
        agent.name: [other.name for other in agents if _feeds(other, agent)] for agent in agents
    }
    try:
        graphlib.TopologicalSorter(feeders).prepare()
    except graphlib.CycleError as error:
        by_name = {agent.name: agent for agent in agents}
        cycle = [by_name[name] for name in error.args[1]]
        steps = "".join(f" -> {min(_feeds(a, b))} -> {b.name}" for a, b in pairwise(cycle))
        raise UsageError(
            f"These agents form a cycle: {cycle[0].name}{steps}. "
            "Change what one of them consumes or produces."
        ) from None


def _feeds(producer: Agent, consumer: Agent) -> set[str]:
    """Return the kinds that pass between them. Outcomes count, but for an agent's own."""
    produced = set(producer.produces) | (OUTCOME_KINDS if producer is not consumer else set())
    return produced & set(consumer.consumes)


def _check_shape(agent: Agent) -> None:
    needed = ("name", "version", "consumes", "produces", "run")
    if missing := [name for name in needed if not hasattr(agent, name)]:
        raise UsageError(f"{agent!r} is not an agent: give it {', '.join(missing)}.")
    if not re.fullmatch(r"[^\s@]+", str(agent.name)) or agent.name == USER:
        raise UsageError(f'{agent.name!r} cannot name an agent. Use one word, such as "my_agent".')
    for listed in (agent.consumes, agent.produces):
        if isinstance(listed, str) or not isinstance(listed, Collection):
            raise UsageError(f'{agent.name} must list its kinds, such as consumes = ["page"].')
    if reserved := {TOMBSTONE, kinds.REQUEST} & set(agent.produces):
        raise UsageError(
            f"{agent.name} may not produce {min(reserved)} entries: only the user may."
        )
