"""What an agent is, what it may read, the lane that it runs in, and how it can end."""

import copy
import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import IO, TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar

from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry

if TYPE_CHECKING:
    from brainmail.agents.network import Network
    from brainmail.library.item import Item
    from brainmail.library.library import Library
    from brainmail.workers import Workers


P = ParamSpec("P")
R = TypeVar("R")

log = logging.getLogger(__name__)


NETWORK = "network"  # downloads
LOCAL = "local"  # built-in work, in worker processes
SERIAL = "serial"  # agents that name no lane: one call at a time, so they need no locks
PICTURES = "pictures"  # articles' pictures: it runs apart from the others, and nothing waits for it
SPEECH = "speech"  # transcribing: it runs apart from the others, which go on meanwhile
MODEL = "model"  # the model's lane: it runs apart from the others and may pause

FILE_KINDS = (kinds.ATTACHMENT, kinds.KEPT_FILE)


@dataclass(frozen=True)
class Draft:
    """An entry that an agent proposes. The dispatcher adds the author and the input."""

    kind: str
    content: Mapping[str, Any]
    associated_with: Sequence[str] = ()  # what it drew on besides the input
    blobs: Sequence[bytes] = ()  # their hashes become content["blobs"], in order
    id: str | None = None  # a fixed id makes a second append do nothing


# The outcome for a private item whose work would leave this machine. Letting it out asks again.
WITHHELD = Draft(kinds.NOTHING, {"reason": kinds.PRIVATE})


@dataclass(frozen=True)
class Work:
    """What an agent still owes for one input."""

    request: Entry | None
    attempts: int
    not_before_ns: int
    tried_ns: int = 0  # when it last failed, or last waited for the network
    replaces: Entry | None = None  # the outcome of an older version, if that is why it is due


class Context:
    """What an agent may read while it runs."""

    def __init__(
        self, library: "Library", workers: "Workers", network: "Network", entry: Entry, work: Work
    ):
        self.library = library
        self._workers = workers
        self._entry = entry
        self.network = network
        self.work = work
        self._ancestor = cache(library.timeline.get)  # each agent in turn walks the same chain

    def at(self, entry: Entry, work: Work) -> "Context":
        """Return the context of other work, which shares what this one has looked up."""
        other = copy.copy(self)
        other._entry, other.work = entry, work
        return other

    @property
    def requested(self) -> bool:
        """Whether "retry" or "replay" asked for this work."""
        return self.work.request is not None

    def item(self) -> "Item | None":
        """Return the item that the input is about, even if deleted: it may be restored."""
        return self.library.get(self._entry.id, deleted=True)

    def ancestors(self) -> Iterator[Entry]:
        """Yield the input's parent, that one's parent, and so on."""
        entry: Entry | None = self._entry
        while entry and entry.parent and (entry := self._ancestor(entry.parent)):
            yield entry

    def ancestor(self, kind: str) -> Entry | None:
        return next((entry for entry in self.ancestors() if entry.kind == kind), None)

    def blob(self, hash: str) -> bytes:
        return self.library.timeline.blob(hash)

    def compute(self, function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Call a module-level function in a worker process, where a crash or hang is contained."""
        return self._workers.call(function, *args, **kwargs)

    def compute_on_file(
        self, function: Callable[Concatenate[IO[bytes], P], R], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """The same, with the input's file, of any size, as the function's first argument."""
        return self._workers.call_on_file(function, self.copy_file, *args, **kwargs)

    def copy_file(self, write: Callable[[bytes], object]) -> None:
        self.library.timeline.copy_blob(self._entry.blobs[0], write)


class Agent(Protocol):
    """Reads entries of the kinds that it consumes, and yields drafts of those that it produces.

    It may also have a `lane`, and `accepts(entry)` to pass over inputs without leaving an outcome.
    Its work stays due while `missing()`, which is quick, or `obstacle()`, which is asked before a
    stretch of work, returns a sentence. `rest()` is called when a stretch ends. One that
    `needs_only_input` takes a new entry of its own lane at once, and is committed with it.
    """

    @property
    def name(self) -> str: ...
    @property
    def version(self) -> str: ...
    @property
    def consumes(self) -> Collection[str]: ...
    @property
    def produces(self) -> Collection[str]: ...

    def run(self, entry: Entry, context: Context) -> Iterable[Draft]: ...


class Failure(Exception):
    """The agent could not do its work. A passing failure is tried again, with back-off."""

    def __init__(
        self, reason: str, message: str = "", *, passing: bool = False, retry_after: float = 0
    ) -> None:
        super().__init__(message or reason)
        self.reason = reason
        self.passing = passing
        self.retry_after = retry_after
        self.details: dict[str, object] = {}  # more fields for its entry


class NoNetwork(Exception):
    """The network may be at fault: wait for it. A `failure` is recorded, but uses no attempt."""

    def __init__(self, *, tried: bool, failure: Failure | None = None) -> None:
        super().__init__()
        self.tried = tried
        self.failure = failure


class Postponed(Exception):
    """Nothing was tried: ask again after `seconds`. It leaves no entry and costs no attempt."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self.seconds = seconds


class LanePaused(Exception):
    """Nothing in this lane can work now, as the message says. It costs no item an attempt."""


def accepts(agent: Agent, entry: Entry) -> bool:
    if entry.erased or entry.kind not in agent.consumes:
        return False
    try:
        return bool(agent.accepts(entry)) if hasattr(agent, "accepts") else True
    except Exception:
        # Running it leaves a failure where the user will look; passing over it would hide one.
        log.exception("%s could not say whether it accepts entry %s", agent.name, entry.id)
        return True


@dataclass(frozen=True)
class Lane:
    """Runs `width` inputs at once, and at most `per_host` of those that go to one host."""

    width: int
    queued: int = 0  # inputs lined up beyond that, so that it does not run dry during a commit
    per_host: int = 0
    host_of: Callable[[Entry], str] = lambda entry: ""
    busy_hosts: Callable[[], set[str]] = set
    # Inputs that give the same answer here never run at the same time.
    twin_key: Callable[[Entry], str] = lambda entry: entry.id
    mail_hosts: Collection[str] = ()  # a poll that reaches these shows that the network works


def lane_of(agent: Agent) -> str:
    lane = getattr(agent, "lane", SERIAL)
    return lane if lane in (NETWORK, LOCAL, PICTURES, SPEECH, MODEL) else SERIAL
