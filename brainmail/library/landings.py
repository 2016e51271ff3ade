"""Where each saved link ended: which saves that makes one thing, and which pages were no articles.

A page is judged by all the links that gave it, so the first of them is put right when a second
arrives. The timeline keeps the page; only the item is built without it.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from brainmail.fetch.failures import stand_in
from brainmail.fetch.sameness import Landing, Witness, is_stand_in, spans_sites
from brainmail.library.history import History, is_recheck
from brainmail.media.values import INDEX_PAGE, ReadError, gone_to_index
from brainmail.text.url_shapes import authority_of, is_home_page, lost_its_article, url_key
from brainmail.timeline import kinds
from brainmail.timeline.database import Database, dump_json
from brainmail.timeline.entry import USER, Entry

ALREADY_FETCHED = "already fetched"
_FIRST_DOWNLOADER = f"{kinds.DOWNLOAD_AGENT}@1.0.0"
_UNANSWERED = ("unknown host", "unreachable", "timed out", "broken response")
_REMEMBERED_PAGES = 4096  # an item is rebuilt at each step from link to summary


class _Facts(NamedTuple):
    """What is needed of a page, without its text."""

    answer: str
    witness: Witness
    keys: set[str]
    stands_alone: bool
    is_portal: bool
    may_be_portal: bool
    is_plain_http: bool
    is_index: bool


@dataclass(frozen=True)
class StandIn:
    """What is known of an answer that stands in for several links' pages."""

    spans_sites: bool

    def blames_network(self, may_be_portal: bool) -> bool:
        return self.spans_sites or may_be_portal


class Landings:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._known: dict[str, _Facts] = {}

    def verdict_on(self, answer: str, *, is_portal: bool = False) -> StandIn | None:
        """Return what is known of an answer, if it stands in for pages or is a portal's."""
        spans = self._db.value("SELECT spans_sites FROM stand_ins WHERE answer = ?", answer)
        return StandIn(bool(spans)) if is_portal or spans is not None else None

    def any_stand_in(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM stand_ins LIMIT 1"))

    def take_in(self, histories: Iterable[History]) -> set[str]:
        """Record what these saves were given. Return the saves whose answer is judged anew."""
        changed = {answer for history in histories for answer in self._record(history)}
        sql = "SELECT save_id FROM answers WHERE answer = ?"
        rejudged = filter(self._judge, changed)
        return {save for answer in rejudged for save in self._db.column(sql, answer)}

    def judged(self, history: History) -> History:
        """Return the history with a failure in place of each page that was no article."""
        if not history.url:
            return history
        failures = {e.id: f for e in history.derived if (f := self._as_failure(history, e))}
        void, derived = set(failures), []
        for entry in history.derived:
            if entry.parent in void:
                void.add(entry.id)
            else:
                derived.append(failures.get(entry.id, entry))
        return replace(history, derived=tuple(derived))

    def keys(self, history: History) -> set[str]:
        """Return what a judged history is a save of. Saves that share a key are one item."""
        if history.root.kind == kinds.ATTACHMENT:
            return {f"blob:{blob}" for blob in history.root.blobs[:1]}  # not a Live Photo's clip
        if not history.url:
            return set()
        keys = {url_key(history.url)}
        if pages := list(filter(_is_fetched, history.derived)):
            # Every reading of the response counts, or saves would part as they are read again.
            readings = (page for page in pages if page.parent == pages[-1].parent)
            return keys.union(*(self._facts(history.url, page).keys for page in readings))
        step = history.last_attempt()
        if step and step.kind == kinds.FAILURE and not step.content.get("next_try"):
            return keys
        skips = filter(_is_skip, history.derived)
        return keys | {_claim(skip.associated_with[-1], history.url) for skip in skips}

    def _record(self, history: History) -> set[str]:
        """Return the answers that this save has begun or ceased to have."""
        if history.root.kind != kinds.LINK:
            return set()
        save = history.root.id
        old = set(self._db.column("SELECT answer FROM answers WHERE save_id = ?", save))
        new = dict(self._answers(history))
        if old != new.keys():
            self._db.execute("DELETE FROM answers WHERE save_id = ?", save)
            rows = [(answer, save, dump_json(witness)) for answer, witness in new.items()]
            self._db.execute_many("INSERT INTO answers VALUES (?, ?, ?)", rows)
        return old ^ new.keys()

    def _answers(self, history: History) -> Iterable[tuple[str, Witness]]:
        if not (url := history.url):
            return
        for entry in history.derived:
            if _is_fetched(entry) and (facts := self._facts(url, entry)).answer:
                yield facts.answer, facts.witness
            elif entry.kind == kinds.FAILURE and entry.text("answer"):
                # One site may put its wall before all its pages; only a network does so for two.
                site = authority_of(url)
                yield entry.text("answer"), Witness(site, site, for_doubt=1)

    def _judge(self, answer: str) -> bool:
        """Return whether the verdict has changed."""
        stored = self._db.column("SELECT witness FROM answers WHERE answer = ?", answer)
        witnesses = [Witness(*json.loads(each)) for each in stored]
        verdict = StandIn(spans_sites(witnesses)) if is_stand_in(witnesses) else None
        if verdict == self.verdict_on(answer):
            return False
        self._db.execute("DELETE FROM stand_ins WHERE answer = ?", answer)
        if verdict:
            self._db.execute("INSERT INTO stand_ins VALUES (?, ?)", answer, verdict.spans_sites)
        return True

    def _as_failure(self, history: History, entry: Entry) -> Entry | None:
        """Return what a step comes to, if it is not what it says."""
        if entry.kind == kinds.FAILURE and entry.text("answer"):
            if self.verdict_on(entry.text("answer")):
                return _failed(entry, stand_in(by_network=True), provisional=True, is_over=False)
            return None
        if not history.url or not _is_fetched(entry):
            return None
        facts, final = self._facts(history.url, entry), entry.texts("addresses")[0]
        if facts.is_index or url_key(final) in _indexes_met(history):
            return _failed(entry, gone_to_index(is_home=is_home_page(final)))
        if facts.stands_alone:
            return None
        if not (verdict := self.verdict_on(facts.answer, is_portal=facts.is_portal)):
            return None
        waits = facts.is_plain_http and verdict.blames_network(facts.may_be_portal)
        error = stand_in(by_network=waits)
        return _failed(entry, error, provisional=facts.is_plain_http, is_over=not waits)

    def _facts(self, url: str, page: Entry) -> _Facts:
        if page.id not in self._known:
            if len(self._known) >= _REMEMBERED_PAGES:
                self._known.clear()
            self._known[page.id] = _facts_of(url, page)
        return self._known[page.id]


def to_recheck(histories: Sequence[History]) -> list[str | None]:
    """Return for each of an item's judged saves the id of an outcome that is in doubt, if any.

    One is if the network may have caused it, or if all were passed over for the page of a save
    that has turned out to be of something else.
    """
    steps = [history.last_attempt() for history in histories]
    is_unread = all(step and _is_skip(step) for step in steps)
    doubted = [step.id if step and _is_in_doubt(step) else None for step in steps]
    if is_unread and steps[0]:
        doubted[0] = steps[0].id
    asked = {e.text("doubts") for history in histories for e in history.derived if is_recheck(e)}
    return [None if id in asked else id for id in doubted]


def _is_in_doubt(step: Entry) -> bool:
    """Whether another try may end otherwise: the network may have caused the outcome.

    Release 1 used up attempts while offline, and refused every link to a recording.
    """
    is_given_up = step.author == _FIRST_DOWNLOADER and not step.content.get("next_try")
    was_unanswered = is_given_up and step.text("reason") in _UNANSWERED
    was_recording = is_given_up and "of type audio/" in step.text("message")
    return was_unanswered or was_recording or bool(step.content.get("provisional"))


def _is_skip(entry: Entry) -> bool:
    """Whether it says that a link was not fetched, on the word of another save's page."""
    return entry.kind == kinds.NOTHING and entry.text("reason") == ALREADY_FETCHED


def _facts_of(url: str, page: Entry) -> _Facts:
    addresses = tuple(page.texts("addresses"))
    title = page.text("title")
    landing = Landing(url, addresses, title, page.text(), bool(page.content.get("moved")))
    others = (
        each for each in addresses if url_key(each) != url_key(url) and landing.could_be(each)
    )
    claims = {_claim(id, other) for other in others for id in (page.id, page.parent) if id}
    return _Facts(
        landing.answer,
        landing.witness(),
        landing.keys() | claims,
        landing.stands_alone(),
        landing.is_portal,
        landing.may_be_portal,
        landing.is_plain_http,
        landing.redirected and lost_its_article(url, landing.final, title),
    )


def _claim(page_id: str, url: str) -> str:
    return f"{page_id} {url_key(url)}"


def _is_fetched(entry: Entry) -> bool:
    return entry.kind == kinds.PAGE and entry.author != USER and bool(entry.texts("addresses"))


def _indexes_met(history: History) -> set[str]:
    """Return where the link ended whenever that was found to be an index page."""
    found = {e.parent for e in history.of_kind(kinds.FAILURE) if e.text("reason") == INDEX_PAGE}
    responses = (entry for entry in history.derived if entry.id in found)
    return {url_key(str(p.get("url"))) for e in responses for p in e.content.get("responses", ())}


def _failed(
    step: Entry, error: ReadError, *, provisional: bool = False, is_over: bool = True
) -> Entry:
    content = {"reason": error.reason, "message": str(error), "provisional": provisional}
    next_try = None if is_over else "when the network works"
    return replace(step, kind=kinds.FAILURE, content=content | {"next_try": next_try})
