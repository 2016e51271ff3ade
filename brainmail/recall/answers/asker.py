"""From a question to an answer: one that a model writes and code checks, or one in quotes."""

import re
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo

from brainmail.library.item import Item, origins
from brainmail.library.library import Library
from brainmail.models.client import AnswerRejected, ModelClient, ModelUnavailable
from brainmail.privacy.secrets import secrets_in
from brainmail.recall.answers.answer import Answer, AnswerText, Citation, OnText
from brainmail.recall.answers.evidence import Evidence, Paragraph
from brainmail.recall.answers.gatherer import Gatherer
from brainmail.recall.answers.interpreting import interpret
from brainmail.recall.answers.planner import MOST_CHOSEN, Planner, View
from brainmail.recall.answers.prompting import Asked, reading_for
from brainmail.recall.answers.quoting import answer_in_quotes, decline, quote
from brainmail.recall.answers.writer import Writer
from brainmail.recall.search.searcher import Searcher
from brainmail.text.wording import clipped

_RETRACTED = "Disregard the above: your saves do not bear out most of the model's answer."
_RAN_OUT = "The model reached its limit on an answer's length here. Ask for one part at a time."
_BROKE_OFF = "The model broke off here."


@dataclass(frozen=True)
class Listener:
    on_text: OnText  # the answer, in pieces
    remark: OnText  # what limited it
    progress: OnText  # what the model is doing, while there is no text yet


class Asker:
    """Answers one question."""

    def __init__(
        self,
        library: Library,
        searcher: Searcher,
        gatherer: Gatherer,
        model: ModelClient | None,
        view: View,
        zone: tzinfo,
        listener: Listener,
    ) -> None:
        """`view` is all that the model may look things up in."""
        self._library = library
        self._timeline = library.timeline
        self._gatherer = gatherer
        self._searcher = searcher
        self._model = model
        self._view = view
        self._zone = zone
        self._listener = listener
        self._draft = AnswerText(listener.on_text)
        self.drawn_on: list[str] = []  # the entries that the answer's words may come from

    def ask(
        self, question: str, history: Sequence[Answer], context_items: Sequence[Item | None]
    ) -> Answer:
        id, draft = uuid.uuid4().hex, self._draft
        chat = next((answer.chat for answer in reversed(history) if answer.chat), id)
        history = [answer for answer in history if self._is_kept(answer.id)]
        evidence = self._gatherer.gather(question, self._to_search_with(history), context_items)
        if evidence.may_be_misread and evidence.is_exact:
            evidence = self._read_again(question, history) or evidence
        self._take_in(evidence)
        writer = self._model if self._is_for_the_model(question, evidence) else None
        written_from = None
        if writer:
            asked = self._asked(question, self._sendable(writer, history), evidence, context_items)
            choices = self._choices(writer, asked, evidence)
            written_from = self._write(writer, asked, evidence, choices)
        if written_from and written_from.is_exact:
            evidence, written_from = written_from, None
        if not draft.text:
            answer_in_quotes(draft, evidence)
        return Answer(
            id,
            question,
            draft.text,
            tuple(draft.citations),
            writer.name if writer and written_from else None,
            evidence.subject,
            marks=tuple(draft.marks),
            unsupported=tuple(draft.unsupported),
            chat=chat,
            question_id=uuid.uuid4().hex,
            listing=(written_from or evidence).listing,
            nearest=draft.nearest,
            entries=tuple(draft.entries),
        )

    def _take_in(self, evidence: Evidence) -> None:
        self._draw_on([source.item for source in evidence.sources])
        self.drawn_on += evidence.drawn_on

    def _read_again(self, question: str, history: Sequence[Answer]) -> Evidence | None:
        """Return the evidence for the question as a large model reads it, if one can be asked."""
        model = self._model
        if not model or secrets_in(question) or self._searcher.seems_private(question):
            return None
        try:
            if not model.can_plan:
                return None
            self._listener.progress("Reading the question")
            history = self._sendable(model, history)
            asked = interpret(model, question, history, self._searcher.today())
        except (ModelUnavailable, AnswerRejected):
            return None
        self.drawn_on += (answer.id for answer in history)  # whose subject it may have kept
        gatherer = self._gatherer
        return gatherer.answer(asked) if asked else gatherer.from_the_texts(question)

    def _to_search_with(self, history: Sequence[Answer]) -> Sequence[Answer]:
        """A subject is embedded with the next question, which may be done on another machine."""
        if not self._searcher.is_remote:
            return history
        return [replace(a, subject="", listing={}) if self._is_private(a) else a for a in history]

    def _is_for_the_model(self, question: str, evidence: Evidence) -> bool:
        if not self._model or evidence.is_exact:
            return False
        if not self._model.is_remote:
            # A model may repeat its question, and this answer is for mail or another assistant.
            return not (self._library.is_public and secrets_in(question))
        private = [source.item.private for source in evidence.sources]
        # A legend names every source, and a question about them needs them all.
        needs_private = any(private) and (all(private) or bool(evidence.legend))
        stays_here = needs_private or self._searcher.seems_private(question)
        if (stays_here or self._unsent(evidence)) and not self._library.is_public:
            self._listener.remark("Quoting what is private, as the model is on another machine.")
        return not stays_here

    def _asked(
        self, question: str, history: list[Answer], found: Evidence, listed: Sequence[Item | None]
    ) -> Asked:
        """A model can tell whether a number means an item of a mail, where code could not."""
        said, hides = re.findall(r"\d+(?:\.\d+)*", question), self._view.library.hides
        items = {
            number: item
            for number, item in enumerate(listed, 1)
            if item and str(number) in said and not (hides(item) or item.title in found.legend)
        }
        hints = (f"If {n} means an item, it is “{item.title}”." for n, item in items.items())
        legend = " ".join([found.legend, *hints]).strip()
        return Asked(question, history, legend, self._zone, [*items.values()])

    def _write(
        self, model: ModelClient, asked: Asked, evidence: Evidence, choices: Iterator[Evidence]
    ) -> Evidence | None:
        """Have the model answer, and return what from, if its words stand in the draft.

        If it leaves the question to code, return that exact answer.
        """
        draft = self._draft
        writer, reading, failure = Writer(draft), None, None
        try:
            for planned in choices:
                if planned.is_exact:
                    return planned
                writer = Writer(draft)
                reading = reading_for(model, self._view.library, asked, planned.sources)
                self._listener.progress(f"Reading {_named(reading.items)}")
                if planned.is_list:  # which is numbered in its own order, whatever is cited first
                    draft.citations += evidence.sources
                writer.write(model, reading, planned.lead)
                if draft.text or not writer.declined:
                    break
        except (ModelUnavailable, AnswerRejected) as error:
            failure = error
            self._listener.remark(f"Quoting, as the model cannot answer: {error}")
        if not (reading and writer.is_sound):
            self._give_up(evidence, declined=writer.declined, wrote=bool(reading and not failure))
            return None
        # It has read every item, cited or not, and the conversation.
        self._draw_on([*reading.items, *asked.numbered])
        self.drawn_on += (answer.id for answer in asked.history)
        if failure or writer.ran_out:
            draft.add(_BROKE_OFF if failure else _RAN_OUT)
        if rest := evidence.quoted if failure else self._unsent(evidence):
            quote(draft, replace(evidence, quoted=rest))
        return planned

    def _give_up(self, evidence: Evidence, *, declined: bool, wrote: bool) -> None:
        """Drop the model's words. Quotes follow, unless it is believed that nothing answers."""
        self._draft.start_again(_RETRACTED)
        if declined and not (self._unsent(evidence) or evidence.is_list or evidence.is_sure):
            decline(self._draft, evidence)
        elif wrote and not declined:
            self._listener.remark("Quoting, as your saves do not bear out the model's answer.")

    def _choices(self, model: ModelClient, asked: Asked, evidence: Evidence) -> Iterator[Evidence]:
        """Yield what the model is to read, and then what else it may if that has no answer.

        The server still holds a follow-up's items from the last turn, unless a plan comes between.
        """
        found = [source for source in evidence.sources if not self._view.library.hides(source.item)]
        at_hand = [each for each in found if each.item.id in evidence.at_hand]
        if at_hand:
            yield _as_prose(evidence, at_hand)
        planner = Planner(model, self._view, asked, self._listener.progress)
        chosen = planner.choose(found) if model.can_plan else []
        again = planner.is_on_the_library and self._read_again(asked.question, asked.history)
        if again and again.is_exact:
            self._take_in(again)
            yield again
        planned = _as_planned(evidence, found, chosen, planner.scope_of(chosen))
        if {each.item.id for each in planned.sources} - {each.item.id for each in at_hand}:
            yield planned

    def _unsent(self, evidence: Evidence) -> list[Paragraph]:
        """Return the quotes from items that the model may not see."""
        hides = self._view.library.hides
        return [each for each in evidence.quoted if each.source and hides(each.source.item)]

    def _sendable(self, model: ModelClient, history: Sequence[Answer]) -> list[Answer]:
        if model.is_remote:
            return [answer for answer in history if not self._is_private(answer)]
        if self._library.is_public:
            return [answer for answer in history if not secrets_in(answer.question)]
        return list(history)

    def _is_kept(self, id: str) -> bool:
        entry = self._timeline.get(id)
        return bool(entry and not entry.erased and not self._library.withholds(entry))

    def _is_private(self, answer: Answer) -> bool:
        return (
            self._library.public.withholds(self._timeline[answer.id])
            or self._searcher.seems_private(answer.question)
            or bool(secrets_in(answer.text))
        )

    def _draw_on(self, items: Sequence[Item]) -> None:
        self.drawn_on += origins([item for item in items if not self._library.hides(item)])


def _as_planned(
    evidence: Evidence, found: list[Citation], chosen: list[Citation], scope: str
) -> Evidence:
    """Return what the model is to read, with what code says ahead of its answer as `lead`."""
    ids, found_ids = ({each.item.id for each in part} for part in (chosen, found))
    takes_all = len(ids & found_ids) >= min(len(found), MOST_CHOSEN)
    if evidence.is_list and (takes_all or not chosen):
        return replace(evidence, sources=found)
    plain = _as_prose(evidence, found)
    if not chosen:
        return plain
    if evidence.legend:  # a plan adds to what the user pointed at
        return replace(plain, sources=[*chosen, *found])
    scope = scope or (evidence.scope if ids <= found_ids else "")
    is_beyond_doubt = evidence.is_sure and not (scope or evidence.is_list)
    return replace(plain, sources=[*chosen, *found[:is_beyond_doubt]], lead=scope)


def _as_prose(evidence: Evidence, sources: Sequence[Citation]) -> Evidence:
    """No list and no nearest items are shown, so the user's numbers cannot mean them."""
    listing = {k: v for k, v in evidence.listing.items() if k not in ("items", "nearest")}
    return replace(evidence, sources=sources, lead=evidence.scope, is_list=False, listing=listing)


def _named(items: Sequence[Item]) -> str:
    others = f" and {len(items) - 1} more" if items[1:] else ""
    return f"“{clipped(items[0].title, 80)}”{others}"
