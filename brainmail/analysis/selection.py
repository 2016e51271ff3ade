"""Choosing the few sentences that together say most, and that can be read without the rest.

A summary is made of runs of neighbouring sentences, around one of the two likeliest to give the
point. A sentence is worth its chance of that, plus the words that it adds of those in a person's
summary, less the risk that it puzzles. That risk is highest where a run opens, so a summary rather
goes on than jumps, and stops short when nothing more is worth it.

Wording shows some of the sentences that cannot stand alone: see `wording.leans`. The rest speak of
"the first stage" or of a name from the code, so their risk is a weighted sum of signals, fitted
like the salience.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from heapq import nlargest
from itertools import chain, islice, pairwise
from operator import mul
from typing import NamedTuple

import numpy as np

from brainmail.analysis.outline import Sentence
from brainmail.analysis.salience import Salience
from brainmail.analysis.weights import WEIGHTS, ContextSignals
from brainmail.analysis.wording import has_loose_end, has_verb, is_prose, leans, points_away, untied
from brainmail.text.shape import LIST_ITEM, PARAGRAPH, QUOTE

MOST_CHARACTERS = 600

Picked = tuple[int, ...]  # the indices of some sentences, in order

_SUBJECT_WORDS = 5
_FEWEST_OWN = 3  # sentences; with fewer, what is quoted is the piece
_REFERRING = frozenset(
    {"it", "this", "that", "these", "those", "such", "there", "here", "also", "then", "now"}
    | {"again", "still", "instead", "anoth", "other", "same", "too", "first", "second", "next"}
)  # stems
_WRITER = frozenset({"i", "my", "me"})
_LABEL = re.compile(r"(?:\S+ ){0,2}\S+: ")


class _Stakes(NamedTuple):
    """What counts beside half of the expected ROUGE-1 F1."""

    point: float
    puzzle: float
    jump: float  # to another place in the text, however safe it looks
    shortlist: int  # how many sentences are tried


_IN_ESSAY = _Stakes(point=0.06, puzzle=0.16, jump=0.003, shortlist=7)
# A reporter's paragraphs stand alone.
_IN_REPORT = _Stakes(point=0.005, puzzle=0.003, jump=0, shortlist=12)
_USUAL_SUMMARY_WORDS = 50
_RISK_IN_RUN = 0.07  # the share that is left once the sentence before is there
_BEARABLE_RISK = 0.15
_LONGEST_RUN = 3
_FEWEST_TERMS = 4  # "Today I found a workaround" says nothing
_REPEAT = 0.7  # the share of a sentence's terms that a better one has
_RIVAL = 0.4  # the least chance of a second passage, beside the first, to be built on instead
_DRAFTS_KEPT = 2
_MOST_USES = 6  # of one word; more add nothing


class SentenceChooser:
    """Chooses among one text's sentences."""

    def __init__(self, salience: Salience) -> None:
        self.salience = salience
        self._sentences = salience.sentences
        self._stakes = _IN_REPORT if salience.is_report else _IN_ESSAY
        odds = salience.word_odds(WEIGHTS)
        self._chances: list[float] = salience.chances(odds, WEIGHTS.sentence).tolist()
        # A summary is far less likely to have a word twice than once.
        uses = np.arange(_MOST_USES + 1)[:, None]
        self._overlaps = np.cumsum(odds / (odds + uses**3.0) * (uses > 0), axis=0)
        # These are slow, and are needed for few of the sentences.
        self._risk = cache(partial(_risk, salience))
        self._is_usable = cache(partial(is_usable, salience))
        self._is_statement = cache(partial(is_statement, salience))
        self._can_open = cache(partial(can_open, salience))
        self._terms = cache(salience.content)
        self._uses = cache(salience.uses)

    def best(
        self, words: int, among: Iterable[int] | None = None, *, in_order: bool = False
    ) -> str:
        """Return the best sentences that fit, in the text's order.

        `among` narrows the choice. With `in_order`, its first usable sentence is always taken.
        """
        is_free = among is None
        pool = range(len(self._sentences)) if among is None else among
        ranked = pool if in_order else sorted(pool, key=self._chances.__getitem__, reverse=True)
        passages = list(islice(self._passages(ranked, words, is_free), self._stakes.shortlist))
        starts = passages[:1] if in_order else self._likeliest(passages)
        chosen = self._filled([*chain(*starts)], [*chain(*passages)], words, is_free)
        text = ""
        for index in chosen:
            said = self._sentences[index].text
            space = " " if text and text[-1] not in "。！？」" else ""
            text += space + (said if self._is_led_up_to(index, chosen) else untied(said))
        return text

    def first(self, words: int) -> str:
        """Return the first sentence of prose that fits, whether or not it stands alone."""
        fitting = (s for i, s in enumerate(self._sentences) if self._fits((i,), words))
        return next((each.text for each in fitting if is_prose(each.text)), "")

    def _likeliest(self, passages: list[list[Picked]]) -> list[list[Picked]]:
        """Return the passages to build on. A warm-up seldom has a word of the title."""
        title, chances = self.salience.title, self._chances
        titled = [runs for runs in passages[:3] if title & self._terms(runs[0][-1])]
        best = (titled or passages)[:2]
        return [runs for runs in best if chances[runs[0][-1]] >= _RIVAL * chances[best[0][0][-1]]]

    def _passages(
        self, indices: Iterable[int], words: int, is_free: bool
    ) -> Iterator[list[Picked]]:
        """Yield the runs of each sentence that says something new. This is slow, so it is lazy."""
        said: list[set[str]] = []
        for index in indices:
            terms = self._terms(index)
            if not _says_more(terms, said):
                continue
            if is_free and not self._can_close(index):
                continue
            if runs := list(self._runs(index, words, is_free)):
                said.append(terms)
                yield runs

    def _runs(self, last: int, words: int, is_free: bool) -> Iterator[Picked]:
        """Yield each run that ends in a sentence and fits, back to a safe opening.

        A narrowed choice reaches back only for a sentence that cannot do without.
        """
        for first in range(last, last - _LONGEST_RUN, -1):
            run = tuple(range(first, last + 1))
            if not (self._fits(run, words) and self._is_usable(first)):
                return
            if is_free and not self._is_statement(first):
                return
            if self._can_open(first):
                yield run
                if not is_free or self._risk(first) <= _BEARABLE_RISK:
                    return
            if not self._sentences[first].follows_on:
                return

    def _can_close(self, index: int) -> bool:
        """A question is of use only before its answer."""
        return not self._sentences[index].is_question and self._is_statement(index)

    def _is_led_up_to(self, index: int, chosen: Picked) -> bool:
        return self._sentences[index].follows_on and index - 1 in chosen

    def _fits(self, indices: Iterable[int], words: int) -> bool:
        characters = MOST_CHARACTERS
        for index in indices:
            words -= self._sentences[index].words
            characters -= len(self._sentences[index].text) + 1
        return words >= 0 and characters >= 0

    def _filled(
        self, drafts: list[Picked], runs: list[Picked], words: int, is_free: bool
    ) -> Picked:
        """Search for the best additions to one of the drafts, keeping a few at each step."""
        worth = self._worths(drafts)
        while drafts:
            longer = {tuple(sorted({*draft, *run})) for draft in drafts for run in runs}
            for draft in drafts if is_free else ():
                longer.update(self._continued(draft, words))
            fitting = sorted(each for each in longer.difference(worth) if self._fits(each, words))
            worth |= self._worths(fitting)
            drafts = nlargest(_DRAFTS_KEPT, fitting, worth.__getitem__)
        return max(worth, key=worth.__getitem__, default=())

    def _continued(self, draft: Picked, words: int) -> Iterator[Picked]:
        """Yield the draft with each of its runs taken one sentence further."""
        for after in {index + 1 for index in draft}.difference(draft, [len(self._sentences)]):
            longer = tuple(sorted((*draft, after)))
            fits = self._sentences[after].follows_on and self._fits(longer, words)
            if not (fits and _says_more(self._terms(after), map(self._terms, draft))):
                continue
            if self._is_usable(after) and self._can_close(after):
                yield longer

    def _worths(self, drafts: Sequence[Picked]) -> dict[Picked, float]:
        if not drafts:
            return {}
        uses = np.array([sum(map(self._uses, draft)) for draft in drafts])
        overlaps = self._overlaps[np.minimum(uses, _MOST_USES), np.arange(uses.shape[1])]
        shared = overlaps.sum(axis=1) / (uses.sum(axis=1) + _USUAL_SUMMARY_WORDS)
        return {d: each + self._merit(d) for d, each in zip(drafts, shared.tolist(), strict=True)}

    def _merit(self, chosen: Picked) -> float:
        stakes, merit = self._stakes, 0.0
        for index in chosen:
            merit += stakes.point * self._chances[index]
            if self._is_led_up_to(index, chosen):
                merit -= stakes.puzzle * self._risk(index) * _RISK_IN_RUN
            else:  # squared, as one doubtful opening spoils more than two likely ones
                merit -= stakes.puzzle * self._risk(index) ** 2 + stakes.jump
        return merit


def _says_more(terms: set[str], said: Iterable[set[str]]) -> bool:
    repeats = (len(terms & other) >= _REPEAT * len(terms) for other in said)
    return len(terms) >= _FEWEST_TERMS and not any(repeats)


def is_usable(salience: Salience, index: int) -> bool:
    """Tell whether a sentence could be in a summary at all."""
    sentence = salience.sentences[index]
    if sentence.mark == QUOTE and not _may_quote(salience, sentence):
        return False
    return is_prose(sentence.text) and not points_away(untied(sentence.text))


def is_statement(salience: Salience, index: int) -> bool:
    """Tell a whole clause from a caption, or from a list's item that goes on from its lead-in."""
    sentence = salience.sentences[index]
    if sentence.mark == LIST_ITEM and not sentence.place and sentence.text[0].islower():
        return False
    is_subtitle = index == 0 and not salience.title.isdisjoint(salience.stems[0])
    return salience.language != "en" or is_subtitle or has_verb(sentence.text)


def _may_quote(salience: Salience, quoted: Sentence) -> bool:
    """A quotation would pass for the writer's words. A TL;DR is often set as one, though."""
    own = sum(each.mark != QUOTE for each in salience.sentences)
    return own < _FEWEST_OWN or quoted.role == "recap" or not quoted.paragraph


def can_open(salience: Salience, index: int) -> bool:
    text = untied(salience.sentences[index].text)
    if index and has_loose_end(text, " ".join(salience.title)):
        return False
    return not leans(text, opens_text=index == 0)


def context_signals(salience: Salience, index: int) -> ContextSignals:
    sentence, stems, title = salience.sentences[index], salience.stems[index], salience.title
    content, text = salience.content(index), untied(sentence.text)
    definite = {word for article, word in pairwise(stems) if article == "the"} - title
    names_subject = not title.isdisjoint(stems[:_SUBJECT_WORDS])
    is_cued = "purpose" in salience.cues[index] or "verdict" in salience.cues[index]
    return ContextSignals(
        constant=1,
        opens_text=index == 0,
        opens_section=not (sentence.place or sentence.paragraph_in_section),
        depth=math.log1p(sentence.paragraph),
        depth_in_section=math.log1p(sentence.paragraph_in_section),
        depth_in_paragraph=math.log1p(sentence.place),
        text_length=math.log(len(salience.sentences)),
        length=math.log(min(sentence.words, 30)),
        title=len(content & title) / (len(title) + 1),
        key_terms=len(content & salience.key_terms),
        announces=is_cued and not title.isdisjoint(content),
        subject_in_title=names_subject,
        opens_definite=stems[:1] == ["the"] and not names_subject,
        definite=math.log1p(sum(salience.first_use[word] < index for word in definite)),
        referring=math.log1p(sum(map(_REFERRING.__contains__, stems))),
        anecdote=not _WRITER.isdisjoint(stems),
        from_code=len(content & salience.code - title) / (len(content) + 2),
        leads_in=sentence.leads_in,
        set_off=sentence.mark != PARAGRAPH,
        alone=sentence.is_alone and not salience.is_report,
        labelled=_LABEL.match(text) is not None,
        opens_small=text[0].islower() or not text[0].isalpha(),
    )


def _risk(salience: Salience, index: int) -> float:
    """Return the chance that a sentence puzzles someone who has read only the title."""
    return 1 / (1 + math.exp(-sum(map(mul, context_signals(salience, index), WEIGHTS.context))))
