"""Having a model write an answer, and citing or marking each sentence as it arrives."""

import re
from collections.abc import Iterator
from contextlib import closing
from functools import cache

from brainmail.library.item import Item
from brainmail.models.client import ModelClient
from brainmail.models.grounds import Ground, Grounds, Verdict, is_admission
from brainmail.recall.answers.answer import AnswerText, Citation
from brainmail.recall.answers.prompting import Reading
from brainmail.recall.answers.statements import Statement, statements

_NO_ANSWER = re.compile(r"\W*no answer\b", re.IGNORECASE)
_BASIS = "That goes beyond your saves. The closest that they come:"
_SHORTEST_REPEAT = 40  # characters; a shorter line may well stand twice
_MOST_REPEATS = 3


class Writer:
    """Writes one answer.

    Sentences are held back while most so far have no grounds, so a model that invents from the
    start shows nothing. One that applies the items to the user's own case is marked too, since the
    user may be wrong, but is no sign of invention.
    """

    def __init__(self, draft: AnswerText) -> None:
        self._draft = draft
        self._items: list[Item] = []
        self._held: list[tuple[Statement, Verdict]] = []
        self._cited_last: tuple[Ground, ...] = ()
        self._bases: list[Ground] = []  # the passages behind its sentences, marked or not
        self._supported = 0
        self._unsupported = 0
        self.declined = False  # it said that the items do not hold the answer
        self.ran_out = False  # it reached the limit on an answer's length

    @property
    def is_sound(self) -> bool:
        """Whether it has said something that the items bear out, and no more that they do not."""
        return bool(self._cited_last or self._bases) and self._supported >= self._unsupported

    def write(self, model: ModelClient, reading: Reading, opening: str) -> None:
        """Add the model's sentences to the draft, after code's own `opening`.

        Raises ModelUnavailable or AnswerRejected.
        """
        grounds = Grounds(reading.sources, reading.language)
        for_case = cache(lambda: Grounds(reading.sources, reading.language, reading.said))
        self._items = reading.items
        self._held += [(Statement("", opening), Verdict())] if opening else []
        said: set[str] = set()
        repeats = 0
        with closing(model.stream(reading.messages, reading.answer_tokens)) as stream:

            def pieces() -> Iterator[str]:
                self.ran_out = not (yield from stream)

            for statement in statements(pieces(), reading.messages[0].content):
                if statement.text not in said or len(statement.text) < _SHORTEST_REPEAT:
                    said.add(statement.text)
                    verdict = in_case = self._judged(statement, grounds)
                    if verdict.objection and not model.is_small:  # which only echoes a question
                        in_case = self._judged(statement, for_case())
                    self._take(statement, verdict, in_case)
                elif (repeats := repeats + 1) == _MOST_REPEATS:
                    break  # A small model can go round for as long as it is let.
        if self.is_sound and not self._cited_last:
            basis = self._cited(self._bases[0])
            self._draft.add(f"{_BASIS} “{basis.passage.strip()}”", [basis])

    def _judged(self, statement: Statement, grounds: Grounds) -> Verdict:
        """A heading only leads on, and must not vouch for the answer."""
        if statement.is_heading:
            return Verdict(grounds.judge(f"{statement.text.rstrip(':')}:").objection)
        return grounds.judge(statement.text, self._cited_last)

    def _take(self, statement: Statement, verdict: Verdict, in_case: Verdict) -> None:
        if _NO_ANSWER.match(statement.text):
            self.declined = True
            return
        self.declined |= is_admission(statement.text)
        self._cited_last = verdict.passages or self._cited_last
        self._bases += in_case.passages
        self._supported += in_case.is_borne_out
        self._unsupported += bool(in_case.objection)
        self._held.append((statement, verdict))
        while self.is_sound and self._held:
            self._show(*self._held.pop(0))

    def _show(self, statement: Statement, verdict: Verdict) -> None:
        if verdict.objection:
            self._draft.add_unsupported(statement.text, statement.gap)
        else:
            self._draft.add(statement.text, [*map(self._cited, verdict.passages)], statement.gap)

    def _cited(self, passage: Ground) -> Citation:
        item = self._items[passage.source]
        return Citation(item, item.title if passage.part == "about" else passage.text)
