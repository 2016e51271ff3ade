"""One home, opened: the parts put together, for the faces and for other programs."""

import threading
from datetime import UTC, tzinfo
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from brainmail import clock
from brainmail.agents.base import Agent
from brainmail.agents.download import DownloadAgent
from brainmail.config import Config, load_config
from brainmail.errors import UsageError
from brainmail.home import DATABASE_NAME
from brainmail.library.item import Item
from brainmail.library.library import Library
from brainmail.mail.values import MAX_NOTE_CHARACTERS
from brainmail.progress import Progress, silent
from brainmail.sources.intake import Intake
from brainmail.sources.rereading import reread_old_notes
from brainmail.sources.source import Given
from brainmail.timeline.entry import Entry
from brainmail.timeline.store import Timeline
from brainmail.workers import Workers

if TYPE_CHECKING:
    from brainmail.agents.dispatcher import Dispatcher
    from brainmail.digest.sender import DigestSender
    from brainmail.fetch.download import Downloader
    from brainmail.recall.recall import Recall


class Brain:
    """Holds the parts of one home, each made when first used. What a user does is in actions/."""

    def __init__(
        self,
        home: Path | None,
        config: Config | None = None,
        *,
        downloader: "type[Downloader] | None" = None,
        throwaway: bool = False,
        progress: Progress = silent,
    ) -> None:
        self.home = home
        self.config = config or (load_config(home) if home else Config())
        self.timeline = Timeline(home / DATABASE_NAME if home else None, throwaway=throwaway)
        self.workers = Workers()
        self._download = DownloadAgent(self.config.fetch, downloader)
        try:
            self.library = Library(self.timeline, zone=self._zone)
            reread_old_notes(self.timeline, self.config.me, self.workers, progress)
        except BaseException:
            self.close()
            raise

    def _zone(self) -> tzinfo:
        """A zone with no name must not keep a note from becoming an item."""
        try:
            return self.config.zone
        except UsageError:
            return clock.now().astimezone().tzinfo or UTC

    @cached_property
    def dispatcher(self) -> "Dispatcher":
        from brainmail.agents import registry
        from brainmail.agents.dispatcher import Dispatcher

        agents = registry.built_in_agents(self.config, self._download)
        lanes = registry.lanes(self.config, self._download, self.workers.size)
        return Dispatcher(self.library, self.workers, lanes, agents + registry.plugged_in_agents())

    @cached_property
    def recall(self) -> "Recall":
        from brainmail.recall.recall import Recall

        return Recall(self.config, self.library)

    @cached_property
    def digest_sender(self) -> "DigestSender":
        from brainmail.digest.sender import DigestSender

        return DigestSender(self.config, self.library)

    def add(self, text: str) -> Entry:
        """Save a note or a link, and return the note's entry. No page is fetched."""
        from brainmail.mail.parsing import parse_text

        if not text.strip():
            raise UsageError("There is nothing to save. Give a link or a few words.")
        if len(text) > MAX_NOTE_CHARACTERS:
            raise UsageError(f"A note holds at most {MAX_NOTE_CHARACTERS:,} characters. Split it.")
        note = parse_text(text, clock.now().astimezone(self.config.zone))
        Intake(self.timeline).take(Given("add", [note]))
        return self.timeline[note.id]

    def process(self, *, model: bool = True, progress: Progress = silent) -> None:
        """Run the agents until nothing is due now. Without `model`, skip the model's lane."""
        stop = threading.Event()
        self.dispatcher.look_for_network()
        self.dispatcher.work(model_lane=False, stop=stop, progress=progress)
        if self.dispatcher.transcribe(stop, progress):
            self.dispatcher.work(model_lane=False, stop=stop, progress=progress)
        if model:
            # A large model may need hours for a backlog, and nothing that it writes is embedded.
            self.recall.embed_due(stop, progress)
            self.dispatcher.work(model_lane=True, stop=stop, progress=progress)
            # Another package's agent may consume what the model wrote.
            self.dispatcher.work(model_lane=False, stop=stop, progress=progress)
            self.recall.embed_due(stop, progress)
        self.dispatcher.fetch_pictures(stop, progress)

    def items(self) -> list[Item]:
        """Return every item, newest first."""
        return self.library.items()

    def register(self, agent: Agent) -> None:
        """Add an agent. It is given every entry that it consumes, past ones too."""
        self.dispatcher.register(agent)

    def close(self) -> None:
        self._download.close()
        self.workers.close()
        self.timeline.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
