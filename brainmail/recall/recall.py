"""Search, related items and answers, behind one object that threads may share."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from brainmail.config import Config
from brainmail.errors import UsageError
from brainmail.library.item import Item
from brainmail.library.library import Library, Selection
from brainmail.models.embeddings import embedder_for
from brainmail.progress import Progress, silent
from brainmail.recall.answers.answer import Answer, OnText, load_answer, store_answer
from brainmail.recall.answers.reranking import Reranking
from brainmail.recall.graph import Neighbour, neighbours, strongly_tied
from brainmail.recall.graphml import write_graphml
from brainmail.recall.search.index import Index
from brainmail.recall.search.meaning import Meaning
from brainmail.recall.search.query import MOST_CHARACTERS
from brainmail.recall.search.searcher import Hit, Remark, Searcher

if TYPE_CHECKING:
    from brainmail.models.client import ModelClient
    from brainmail.recall.answers.asker import Asker


def _ignore(text: str) -> None:
    """Show nothing."""


class Recall:
    """Search, related items and answers over one library.

    Every call first takes in what has changed. Only `embed_due` and `reindex` download.
    """

    def __init__(self, config: Config, library: Library) -> None:
        self._config = config
        self._library = library
        self._index = Index(library)
        self._meaning = Meaning(self._index, embedder_for(config))
        self._reranking = Reranking(config, library)
        # What is set aside may quote anything, so not even a hit on it leaves the machine.
        asides = not library.is_public
        self._searcher = Searcher(self._index, self._meaning, config, asides=asides)

    @cached_property
    def public(self) -> "Recall":
        """The same over the library's public view, for whatever leaves this machine."""
        if self._library.is_public:
            return self
        public = Recall(self._config, self._library.public)
        # The model and the vectors in memory are large, and one of each serves both.
        public._meaning.embedder = self._meaning.embedder
        public._reranking = self._reranking
        public._index.vectors = self._index.vectors
        public._index.profiles = self._index.profiles
        return public

    @cached_property
    def _model(self) -> "ModelClient | None":
        from brainmail.models.servers import connect

        return connect(self._config.model)

    def _asker(self, on_text: OnText, remark: Remark, progress: OnText) -> "Asker":
        from brainmail.recall.answers.asker import Asker, Listener
        from brainmail.recall.answers.gatherer import Gatherer
        from brainmail.recall.answers.planner import View

        def searcher(recall: Recall) -> Searcher:
            """One that finds nothing by what was set aside, which no answer may draw on."""
            return Searcher(recall._index, recall._meaning, self._config)

        seen = self.public if self._model and self._model.is_remote else self
        view = View(seen._library, searcher(seen), seen.related)
        listener = Listener(on_text, remark, progress)
        own, zone = searcher(self), self._config.zone
        reranker = self._reranking.reranker()
        gatherer = Gatherer(self._index, own, reranker, self.related, zone, remark)
        return Asker(self._library, own, gatherer, self._model, view, zone, listener)

    def search(
        self,
        query: str,
        limit: int = 10,
        filters: Selection | None = None,
        remark: Remark = _ignore,
        *,
        graph: bool = True,
    ) -> list[Hit]:
        """Return the best items first. `remark` is told how the search was changed or limited."""
        _require_short(query, "query")
        found = self._searcher.find(query, limit, filters or Selection(), remark, graph)
        for notice in found.notices:
            remark(notice)
        return self._searcher.hits(found)

    def related(self, item: Item, limit: int = 10) -> list[Neighbour]:
        """Return the item's neighbours, the closest first. No model is loaded."""
        self._index.catch_up()
        return neighbours(self._index, self._meaning, item, limit)

    def strongly_tied(self, item: Item, limit: int = 10) -> list[Item]:
        """Return those of the related items that have a strong tie to it, the closest first."""
        self._index.catch_up()
        return strongly_tied(self._index, self._meaning, item, limit)

    def ask(
        self,
        question: str,
        *,
        history: Sequence[Answer] = (),
        context_items: Sequence[Item | None] = (),
        on_text: OnText | None = None,
        parents: Sequence[str] = (),
        remark: Remark = _ignore,
        progress: OnText = _ignore,
        keep: bool = True,
    ) -> Answer:
        """Answer from the library, and `keep` the question and the answer on the timeline.

        `history` is the conversation so far, oldest first. "2" and "the second one" mean one of
        `context_items` or, without any, of the last answer's sources. `on_text` is given the
        answer's `lead` in pieces as it is written, and `progress` what a model does before that.
        The question's entry is associated with `parents`.
        """
        if not question.strip():
            raise UsageError('There is no question. Try "what did I save this week?"')
        _require_short(question, "question")
        asker = self._asker(on_text or _ignore, remark, progress)
        answer = asker.ask(question.strip(), history, context_items)
        if keep:
            store_answer(self._library.timeline, answer, parents, asker.drawn_on)
        return answer

    def answer(self, id: str) -> Answer | None:
        """Return a stored answer, unless it has been erased or the library withholds it."""
        return load_answer(self._library, id)

    def export_graph(self, path: Path) -> tuple[int, int]:
        """Write the graph as GraphML, and return how many nodes and edges it has."""
        self._index.catch_up()
        return write_graphml(self._index, path)

    def shortfall(self) -> str | None:
        """Return why some items cannot be found by meaning, if that is so."""
        self._index.catch_up()
        return self._meaning.shortfall()

    def catch_up(self, progress: Progress = silent) -> None:
        """Index what has changed now, so that the next search need not."""
        self._index.catch_up(progress)

    def embed_due(self, stop: threading.Event | None = None, progress: Progress = silent) -> None:
        """Catch up, then embed what is new. A missing model is recorded as a fault."""
        self._index.catch_up(progress)
        self._index.words.compact()
        self._meaning.embed_due(stop or threading.Event(), progress)
        if not (stop and stop.is_set()):
            self._reranking.fetch_if_needed(progress)

    def reindex(self, progress: Progress = silent) -> None:
        """Rebuild the items and every index from the timeline."""
        self._library.rebuild()
        self._index.clear()
        self.embed_due(progress=progress)

    def scrub(self) -> None:
        """Leave nothing of an erased item in any index. The caller empties the WAL."""
        self._index.catch_up()
        self._index.words.scrub()


def _require_short(text: str, name: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"A {name} holds at most {MOST_CHARACTERS:,} characters. Shorten it.")
