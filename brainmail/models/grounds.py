"""Whether sources bear out a sentence that a model wrote, and which of their passages do.

Wording is free. What is checked is numbers, names, quotations, the subject and a plain denial.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain, pairwise
from typing import Literal

from brainmail.models.names import Names
from brainmail.models.numbers import SourceNumbers
from brainmail.models.words import discourse_stems, general_stems
from brainmail.text.layout import fenced_code
from brainmail.text.sentences import (
    is_finished,
    language_of,
    split_paragraph,
    stop_words,
    word_count,
)
from brainmail.text.stems import content_stems, folded
from brainmail.text.wording import long_day

# An everyday word counts for this much of a telling one.
_GENERAL_WEIGHT = 0.4
# The share of a sentence's words that its passages must hold. A summary's sentences sum up more,
# and vouch for one another.
_LEAST_SHARE = 0.34
_LEAST_SHARE_IN_SUMMARY = 0.15
_MOST_PASSAGES = 3
# What is cited is a run of sentences, since one of a model's often sums up several. Its merit is
# the share of that sentence which it holds, with these added and taken off.
_LONGEST_RUN = 4
_LONGEST_PASSAGE = 600  # characters
_WORTH_OF_WORDING = 0.5  # beside that, if it has all of the words in their order too
_WORTH_OF_A_TITLE = 0.5  # of the share that only its source's title holds
_WORTH_OF_BEING_LIKELY = 0.05  # for a source in which the sentence found its grounds
_COST_OF_A_TERM = 0.006
_COST_OF_A_HEADING = 0.1  # or of any other line that is no sentence, or of ending in a colon
_FURTHER_SOURCE = 0.25  # the share that another source must add, to be cited too
_SAME_SOURCE = 1.6  # the odds that an answer stays with a source
_USUAL_TERMS = 10  # a longer passage has more of any sentence's by chance
_LEAST_SHARED = 1.4  # with a passage that is cited: a telling word and one more
# A sentence with less to it than this only leads on: "Both take a different route."
_LEAST_CLAIM = 1.5
_LONGEST_BARE_ANSWER = 4  # "Nine days." has only everyday words, and is an answer
_NEARLY_ALL = 0.8

_BREAK = re.compile(r"\n\n|^(?:```|…$)", re.MULTILINE)
_COMMENT = re.compile(r"(?<!\S)(?:#|//|--) .*")
_MARKS = re.compile(
    r"\A\s*(?:[-*•#>]+|\d{1,2}[.)])(?:\s+|\Z)|\s?\[\d+(?:[,–-] ?\d+)*\]|(?<!\w)\*\*|\*\*(?!\w)|`"
)
_TERM = re.compile(r"\b(?:\d+(?:\.\d+)+|\w*\d\w*|[A-Z]\w)\b", re.ASCII)
_QUOTED = re.compile(r"[“„«]([^“”„«»]+)[”“»]|(?<!\w)\"(\w[^\"]*)\"|「([^「」]+)」")
_SHORTEST_QUOTATION = 4
_DENIAL = re.compile(r"\b(?:not|never|cannot|nicht|nie|jamais|nunca)\b(?! only| just)|n['’]t\b")
_ANY_NEGATIVE = re.compile(
    rf"{_DENIAL.pattern}|\b(?:no|no\w+|neither|without|un\w+|im\w+|\w+less|lack\w*|fail\w*|rather"
    r"|instead|avoid\w*|den[iy]\w+|refus\w+|only|yet|kein\w*|pas)\b"
)
# "The library" and "the source" are more often code.
_SOURCES = (
    r"(?:saves|saved \w+|items?|sources|articles?|posts?|texts?|passages?|notes?|your library|I)"
)
_TELLING = (
    r"(?:say|said|mention|specif|provid|giv|contain|cover|discuss|explain|stat|address|includ"
    r"|answer|find|found|see|tell|know|offer|information|detail|anything)"
)
# "Your saves don't say who wrote it", up to anything that it goes on to claim.
_ADMISSION = re.compile(
    rf"^(?:[^,;]{{0,40}}, )?(?:\w+ ){{0,4}}(?:{_SOURCES} (?:\w+ ){{0,3}}\w*(?:not|n['’]t|no)"
    rf"|(?:none|neither|nothing|no) (?:\w+ ){{0,3}}{_SOURCES}|there is no) (?:\w+ to |\w+ )?"
    rf"{_TELLING}.*?(?=;|\b(?:but|though|although|however)\b|$)"
    rf"|^[^,;]{{0,80}}(?:not|n['’]t) (?:{_TELLING}\w* )?in (?:\w+ ){{0,2}}{_SOURCES}\b",
    re.IGNORECASE,
)
# "All three posts" counts what the model was given, and claims no number.
_COUNT_OF_SOURCES = re.compile(
    r"\b(?:the|these|all) (?:three|four|five|six) (?=(?:post|article|item|note|paper|source)s\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ShownItem:
    """All that a model was shown of one item."""

    title: str = ""
    text: str = ""
    note: str = ""  # the user's own words
    author: str = ""
    dates: tuple[date, ...] = ()  # when it was published and saved
    site: str = ""
    minutes: int = 0  # that it takes to read

    @property
    def about(self) -> str:
        days = (f"{long_day(day)}, {day}" for day in self.dates)
        byline = self.author and f"By {self.author}"
        title = f"{self.title} ({self.minutes} min read)" if self.minutes else self.title
        return ". ".join(filter(None, (title, self.site, *days, byline)))


@dataclass(frozen=True)
class Ground:
    """A sentence or line of a source. It stands at `start` in the attribute that `part` names."""

    source: int  # its place among the sources
    part: Literal["text", "note", "about"]
    start: int
    text: str


@dataclass(frozen=True)
class Verdict:
    """A sentence that is neither objected to nor borne out claims nothing."""

    objection: str = ""  # why the sources do not bear it out
    passages: tuple[Ground, ...] = ()  # the best of each source that it rests on, best first
    is_borne_out: bool = False  # which it may be with no passage that is worth a click


class Grounds:
    """Sources, read once so that each sentence of an answer can be judged as it arrives."""

    def __init__(self, sources: Sequence[ShownItem], asked_in: str = "", case: str = "") -> None:
        """`asked_in` is the language of the question, if known, and so that of the answer.

        The names of the user's `case` are let pass. So is any number if it has one of its own,
        since that may be worked out from it.
        """
        texts = [text for each in sources for text in (each.about, each.note, each.text)]
        openings = [each.text[:600] or each.note for each in sources]
        self._language = language_of(" ".join(openings))
        is_translated = self._language and asked_in not in map(language_of, openings)
        self._translated_into = asked_in if is_translated else ""
        self._numbers = SourceNumbers(f"{each.about}\n{each.note}\n{each.text}" for each in sources)
        self._any_number = bool(self._numbers.lacking(case, self._language, in_place=False))
        self._names = Names([*texts, case] if case else texts, self._language)
        self._pairs = set(pairwise(_words(" ".join(texts))))
        self._sources = sources
        self._titles = [self._terms(each.about) for each in sources]
        self._passages = [p for at, each in enumerate(sources) for p in self._split(at, each)]
        self._held = [self._terms(passage.text) for passage in self._passages]
        self._spread = Counter(term for terms in self._held for term in terms)

    def judge(self, sentence: str, after: Sequence[Ground] = ()) -> Verdict:
        """Judge one sentence or list item, or a whole code block with its fences.

        It more likely goes on with the sources of the passages cited last, `after`, than not.
        """
        if (code := fenced_code(sentence)) is not None:
            return self._judge_code(code, after)
        claim = _claim(sentence)
        terms = self._claimed(claim)
        chosen = self._closest(terms, after)
        if self._translated_into and language_of(claim) != self._language:
            return self._judge_translation(claim, terms, chosen)
        if objection := self._false_detail(claim, terms, chosen):
            return Verdict(objection)
        leads_on = self._only_leads_on(claim, terms)
        if self._share(terms, chosen) < _LEAST_SHARE:
            return Verdict() if leads_on else Verdict("it is about something else")
        is_empty = self._weight(terms) < 1 and word_count(claim) > _LONGEST_BARE_ANSWER
        if (is_empty or (leads_on and claim.endswith(":"))) and not re.search(r"\d", claim):
            return Verdict()
        shown = [at for at in chosen if self._bears_on(terms, at)]
        return Verdict(passages=self._to_cite(claim, terms, shown), is_borne_out=True)

    def objection_to_summary(self, sentences: Sequence[str], least_share: float) -> str:
        """Return why these sentences are no summary of the sources, or "" if they may be one.

        More than `least_share` of their words must be the sources'.
        """
        claims = [(claim, self._claimed(claim)) for claim in map(_claim, sentences)]
        whole = {term for _, terms in claims for term in terms}
        if self._weight(whole & self._spread.keys()) <= self._weight(whole) * least_share:
            return "it is about something else"
        for claim, terms in claims:
            chosen = self._closest(terms)
            beside = [other for other, _ in claims if other != claim]
            if objection := self._false_detail(claim, terms, chosen, beside):
                return objection
            is_foreign = self._share(terms, chosen) < _LEAST_SHARE_IN_SUMMARY
            if is_foreign and not self._only_leads_on(claim, terms):
                return "one of its sentences is about something else"
        return ""

    def _false_detail(
        self, claim: str, terms: set[str], chosen: list[int], beside: Sequence[str] = ()
    ) -> str:
        language = language_of(claim) or self._language
        numbers = self._numbers.lacking(claim, language, beside=beside)
        if numbers and not self._any_number:
            return f"it has a number that is not in the text: {numbers[0]}"
        if names := self._names.lacking(claim, self._language):
            return f"it has a name that is not in the text: {names[0]}"
        if names := self._names.misplaced(claim):
            return f"it has a name where the text has another: {names[0]}"
        for quoted in map("".join, _QUOTED.findall(claim)):
            if not self._has_quotation(quoted):
                return f"it has a quotation that is not in the text: {quoted}"
        if self._turns_round(claim, terms, chosen):
            return "it says the opposite of the text"
        return ""

    def _has_quotation(self, quoted: str) -> bool:
        """A few words in quotation marks are a term. More must be there, but for an elision."""
        words = _words(quoted)
        found = [pair in self._pairs for pair in pairwise(words)]
        return len(words) < _SHORTEST_QUOTATION or sum(found) >= len(found) * 2 / 3

    def _turns_round(self, claim: str, terms: set[str], chosen: list[int]) -> bool:
        """Whether it repeats a passage but for a "not", and no passage like it agrees."""
        if not (denied := chosen and self._denied(claim, terms, chosen[0])):
            return False
        denies = bool(_DENIAL.search(claim))
        alike = (p for p, held in zip(self._passages, self._held, strict=True) if denied <= held)
        return not (denies and any(_DENIAL.search(passage.text) for passage in alike))

    def _denied(self, claim: str, terms: set[str], at: int) -> set[str]:
        """The stems after a "not" that it adds to a passage or drops from it."""
        if len(terms) < 3 or len(terms & self._held[at]) < len(terms) * _NEARLY_ALL:
            return set()
        texts = claim.lower(), self._passages[at].text.lower()
        for denying, other in (texts, texts[::-1]):
            own = set(_ANY_NEGATIVE.findall(other)) - set(_ANY_NEGATIVE.findall(denying))
            if own or _DENIAL.search(other):
                continue  # The other says no in its own way.
            for denial in _DENIAL.finditer(denying):
                denied = content_stems(denying[denial.end() :], self._language)[:2]
                if denied and set(denied) <= terms & self._held[at]:
                    return set(denied)
        return set()

    def _judge_translation(self, claim: str, terms: set[str], chosen: list[int]) -> Verdict:
        """Only numbers, names and terms of art come through a translation."""
        language = self._translated_into
        numbers = self._numbers.lacking(claim, language, in_place=False)
        if lacking := numbers or self._names.lacking(claim, language):
            return Verdict(f"it has a number or name that is not in the text: {lacking[0]}")
        if not chosen:
            return Verdict("it has no word of the text")
        return Verdict(passages=self._to_cite(claim, terms, chosen), is_borne_out=True)

    def _judge_code(self, code: str, after: Sequence[Ground]) -> Verdict:
        """Code may be cut, commented or pieced together, but its words must follow as there."""
        code = _COMMENT.sub("", code).strip() or code
        lines = (_words(line) for line in code.splitlines())
        joints = [[pair in self._pairs for pair in pairwise(line)] for line in lines]
        found = [*chain(*joints)]
        is_pieced = all(any(two) for line in joints if line for two in pairwise([0, *line, 0]))
        chosen = self._closest(self._terms(code), after)
        if not chosen or (sum(found) < len(found) * _NEARLY_ALL and not is_pieced):
            return Verdict("its code is not in the text")
        return Verdict(passages=(self._passages[chosen[0]],), is_borne_out=True)

    def _closest(self, terms: set[str], after: Sequence[Ground] = ()) -> list[int]:
        """Choose passages one by one, each for the rarest of the terms that are still wanted."""
        chosen: list[int] = []
        worth = self._worths(terms)
        wanted = {*worth}
        likely = {passage.source for passage in after}

        def gain(at: int) -> float:
            found = math.fsum(worth[term] for term in self._held[at] & wanted)
            odds = _SAME_SOURCE if self._source(at) in likely else 1
            return found * odds / math.log(_USUAL_TERMS + len(self._held[at]))

        candidates = [at for at, held in enumerate(self._held) if not held.isdisjoint(wanted)]
        while wanted and len(chosen) < _MOST_PASSAGES:
            best = max(candidates, key=gain)
            # One word in common with a further source is chance.
            is_further = chosen and self._source(best) not in map(self._source, chosen)
            if not is_further or len(self._held[best] & wanted) > 1:
                chosen.append(best)
                likely.add(self._source(best))
            wanted -= self._held[best]
        return chosen

    def _bears_on(self, terms: set[str], at: int) -> bool:
        shared = terms & self._held[at]
        return self._weight(shared) >= min(_LEAST_SHARED, self._weight(terms) / 2)

    def _share(self, terms: set[str], chosen: list[int]) -> float:
        """How much of a sentence is in its passages or their sources' titles."""
        held = (self._held[at] | self._titles[self._source(at)] for at in chosen)
        return self._weight(terms & set().union(*held)) / self._weight(terms) if terms else 0

    def _only_leads_on(self, claim: str, terms: set[str]) -> bool:
        return self._weight(terms) < _LEAST_CLAIM * (3 if claim.endswith(":") else 1)

    def _to_cite(self, claim: str, terms: set[str], chosen: list[int]) -> tuple[Ground, ...]:
        """Return the best run of sentences, and any of another source that adds enough to it."""
        # An everyday word is no reason to take in one more sentence.
        worth = {term: each * self._weight({term}) for term, each in self._worths(terms).items()}
        whole, pairs = math.fsum(worth.values()), {*pairwise(_words(claim))}
        likely = {*map(self._source, chosen)}

        def share(held: set[str]) -> float:
            return math.fsum(worth[term] for term in held & worth.keys()) / whole

        def merit(run: range) -> float:
            held, source = self._held_by(run), self._source(run[0])
            texts = [self._passages[at].text for at in run]
            in_order = pairs.intersection(pairwise(_words(" ".join(texts))))
            loose = sum(not is_finished(text) for text in texts if not text.endswith(":"))
            return (
                share(held)
                + _WORTH_OF_A_TITLE * share(self._titles[source] - held)
                + _WORTH_OF_WORDING * len(in_order) / max(len(pairs), 1)
                + _WORTH_OF_BEING_LIKELY * (source in likely)
                - _COST_OF_A_TERM * len(held)
                - _COST_OF_A_HEADING * (loose + texts[-1].endswith(":"))
            )

        # A title is cited only for a sentence that rests on nothing else.
        is_on_text = any(self._passages[at].part != "about" for at in chosen)
        starts = [at for at, each in enumerate(self._passages) if each.part != "about"]
        starts = starts if is_on_text else chosen
        cited: list[Ground] = []
        while starts := [at for at in starts if not self._held[at].isdisjoint(worth)]:
            best = max((run for at in starts for run in self._runs_from(at)), key=merit)
            taken = self._held_by(best)
            if cited and share(taken) < _FURTHER_SOURCE:
                break
            cited.append(self._joined(best))
            worth = {term: each for term, each in worth.items() if term not in taken}
            starts = [at for at in starts if self._source(at) in likely - {cited[-1].source}]
        return tuple(cited)

    def _runs_from(self, start: int) -> Iterator[range]:
        """Yield ever longer runs, which end at a cut or a fence: the item has no such text."""
        first = self._passages[start]
        for at in range(start, min(start + _LONGEST_RUN, len(self._passages))):
            passage, run = self._passages[at], range(start, at + 1)
            if (passage.source, passage.part) != (first.source, first.part):
                return
            text = self._joined(run).text
            is_cut = _BREAK.search(text) or (first.part == "note" and "\n" in text)
            if at > start and (len(text) > _LONGEST_PASSAGE or is_cut):
                return
            yield run

    def _joined(self, run: range) -> Ground:
        first, last = self._passages[run[0]], self._passages[run[-1]]
        whole = getattr(self._sources[first.source], first.part)
        return replace(first, text=whole[first.start : last.start + len(last.text)])

    def _held_by(self, run: range) -> set[str]:
        return set().union(*self._held[run.start : run.stop])

    def _worths(self, terms: set[str]) -> dict[str, float]:
        """Weigh those that the sources have, the rarest most."""
        return {
            term: self._weight({term}) * math.log(1 + len(self._held) / self._spread[term])
            for term in terms & self._spread.keys()
        }

    def _source(self, at: int) -> int:
        return self._passages[at].source

    def _claimed(self, claim: str) -> set[str]:
        """Its terms, but for numbers and names in other forms, which have checks of their own."""
        terms = self._terms(claim)
        names = self._terms(" ".join(self._names.had(claim)))
        return terms - ({*names, *(t for t in terms if t[0].isdigit())} - self._spread.keys())

    def _terms(self, text: str) -> set[str]:
        """The stems that say what a text is about, and its numbers and short names, such as Go."""
        short = {term.lower() for term in _TERM.findall(text)} - stop_words(self._language)
        return {*content_stems(text, self._language), *short} - discourse_stems()

    def _weight(self, terms: set[str]) -> float:
        general = len(terms & general_stems(self._language))
        return len(terms) - general * (1 - _GENERAL_WEIGHT)

    def _split(self, at: int, source: ShownItem) -> Iterator[Ground]:
        for part in ("text", "note", "about"):
            for line in re.finditer(r".+", getattr(source, part)):
                start = 0
                for text in split_paragraph(line[0], self._language):
                    start = line[0].find(text, start)
                    yield Ground(at, part, line.start() + start, text)


def is_admission(sentence: str) -> bool:
    """Whether it says that the sources do not hold the answer."""
    return bool(_ADMISSION.match(_MARKS.sub("", sentence).strip()))


def _claim(sentence: str) -> str:
    """What a sentence claims: not its list or citation marks, nor that the sources are silent."""
    claim = _ADMISSION.sub("", _MARKS.sub("", sentence).strip())
    return _COUNT_OF_SOURCES.sub("the ", claim).strip()


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(text))
