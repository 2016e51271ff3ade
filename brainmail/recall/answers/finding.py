"""Finding the stretch that answers a question, in a few likely items, or finding that none does."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from brainmail.analysis.names import name_key
from brainmail.library.item import Item
from brainmail.library.library import Library
from brainmail.models.reranker import Pick, Reranker, Titled
from brainmail.recall.answers.defining import (
    ONLY_INTRODUCED,
    definitions,
    is_a_name,
    opens_with,
    term_in,
)
from brainmail.recall.answers.stretches import CutText, Stretch
from brainmail.recall.answers.wanted import wanted_by
from brainmail.recall.search.document import note_beside
from brainmail.recall.search.ranking import Signals
from brainmail.recall.search.words import content_words, respelt, terms_of, words_of
from brainmail.text.stems import english_stems, stem

_STRETCH_WORDS = 70
_STRETCHES_READ = (20, 8, 4, 2, 2)  # of the likeliest item, of the next, and so on
_MOST_PICKED = 6
_ITEMS_DEFINING = 3  # further down, "X is a" is mostly an opinion in passing
_LONGEST_TEXT = 100_000  # characters; of a longer one, the best passages are read
OPENING = 40  # characters, in which a text names what it is about
_SHORTEST_REMARK = 2  # content words. "Interesting" and "must read" answer nothing
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_OPINION = frozenset(
    "interesting great good nice cool useful neat must read later check look worth really wow love"  # noqa: SIM905
    " awesome important try todo post article piece fascinating excellent".split()
)

# A score of 0 is the least that answers. benchmarks/quotes.py shows what these give.
_LEAST_ODDS = 3.4
_PICK_WEIGHT = 0.17
_ODDS_A_TERM = 0.5  # a long question has words that no one passage has
_ODDS_A_TERM_BY_WORDS = 0.3
_USUAL_TERMS = 6
_MANY_TERMS = 15
_EXACT_BY_WORDS = 3.0
_DOUBT_BESIDE_MODELS = 0.4  # they know a paraphrase, which words take for a lack
_LEAST_FIT = 0.3
_ODDS_A_FIT = 12  # puts a share of the question's words on the scale of the models' odds
_CLEAR = 8.0  # a pick's margin that leaves little doubt
_NO_PICK = -25.0  # the margin of a stretch that was too unlikely to be read for one
_OWN_WORDS = 2.0
_WRONG_KIND = 3.0  # of answer: no number for "how many", or no name for "who"
_NEVER_NAMED = 6.0
_PLAIN_PICK = 5.0  # a margin at which the model has seen for itself that Iceland is a country
# Every stretch of an article is on its subject, so matching the title shows nothing of the fact.
_ARTICLE_WORDS = 3 * _STRETCH_WORDS
_BEYOND_TITLE = 2  # so many of the question's other words are looked for
_ODDS_A_LACK = 2.5
_NOTHING_BESIDE = 8.0  # no sentence with such a word has the kind of answer that is wanted
_TITLE_WEIGHT = 0.5
_USUAL_TITLE = -3.0  # the relevance of a title by itself
# Most of the odds are for being on the subject, which a conversation has settled already.
_SETTLED = 5.0
_SETTLED_PICK_WEIGHT = 0.3
_MOST_SETTLED = 3  # items; a longer list settles nothing
_SURE = 3.0
_SURE_BY_MODELS = 3.7  # over it, about nine quotes in ten from articles hold the answer
_USUAL_WORDS = 1000
_DISSENT_OF_ODDS = 0.3
_DISSENT_OF_PICK = 0.2


@dataclass(frozen=True)
class Finding:
    item: Item
    stretch: Stretch
    label: str  # says whose words these are, unless they are the article's
    score: float
    words: str = ""  # those that answer, if they are known
    margin: float | None = None  # how sure the reranker is of those, if it read the stretch
    odds: float = 0  # its relevance to the question, likewise
    introduces: bool = False  # the thing that is to be defined
    defines: bool = False

    @property
    def titled(self) -> Titled:
        by = f", by {self.item.author}" if self.item.author else ""
        return self.item.title + by, self.stretch.text

    @property
    def core(self) -> Stretch:
        """The stretch within the section of its answer, if the reranker has seen where that is."""
        is_seen = self.margin is not None and self.margin > 0
        return self.stretch.in_one_section(self.words) if is_seen else self.stretch

    @property
    def is_of_article(self) -> bool:
        """Whether its text is long enough to say much on the subject and still lack the fact."""
        return not self.label and self.stretch.of.words > _ARTICLE_WORDS

    @property
    def is_sure(self) -> bool:
        """One model alone is often wrong, and of a long text's stretches one matches by chance."""
        if self.margin is None or not self.is_of_article:
            return self.score >= _SURE
        dissent = _DISSENT_OF_ODDS * min(self.odds, 0) + _DISSENT_OF_PICK * min(self.margin, 0)
        chance = math.log2(self.stretch.of.words / _USUAL_WORDS)
        return self.score + dissent - chance >= _SURE_BY_MODELS


class Finder:
    """Reads items with one question in mind."""

    def __init__(
        self, library: Library, question: str, signals: Signals, reranker: Reranker | None
    ) -> None:
        self._library = library
        self._question = question
        self._signals = signals
        self._reranker = reranker
        terms = zip(signals.matches.terms, signals.matches.weights.tolist(), strict=True)
        self._wanted = wanted_by(question)
        self._cut: dict[int, list[tuple[str, CutText]]] = {}
        self._vocabularies: dict[str, set[str]] = {}
        self._weights = {stem(term.word, "en"): weight for term, weight in terms}

    def read(self, items: dict[int, Item], discussed: Collection[str]) -> list[Finding]:
        """Return the items' likeliest stretches, the best first. Earlier items are preferred.

        `discussed` has the ids of those that a follow-up is about.
        """
        most = _STRETCHES_READ if len(items) > 1 else (sum(_STRETCHES_READ),)
        found = [
            (place, finding)
            for place, (number, item) in enumerate(list(items.items())[: len(most)])
            for finding in self._by_words(number, item)[: most[place]]
        ]
        if self._reranker and all(each.stretch.of.language == "en" for _, each in found[:1]):
            findings = self._by_models(self._reranker, found)
        else:
            findings = [
                replace(each, score=each.score - min(place, 2), words=self._key_sentence(each))
                for place, each in found
            ]
        settled = discussed if len(discussed) <= _MOST_SETTLED else ()
        adjusted = (replace(f, score=f.score + self._merit(f, settled)) for f in findings)
        findings = sorted(adjusted, key=lambda each: -each.score)
        if findings and (discussed or findings[0].is_of_article):
            unearned = self._owed_to_title(findings[0])
            findings = [replace(each, score=each.score - unearned) for each in findings]
        least = max([0, *(each.score for each in findings)])
        return [*self._definition(items, least), *findings]

    def _owed_to_title(self, best: Finding) -> float:
        """Return what the reranker's score gained from a title that the question echoes.

        It is negative for a follow-up or a question in other words, which scores low against all
        of the article.
        """
        if not self._reranker or best.margin is None:
            return 0
        (odds,) = self._reranker.relevance(self._question, [(best.titled[0], "")])
        return _TITLE_WEIGHT * (odds - _USUAL_TITLE)

    def _definition(self, items: dict[int, Item], score: float) -> list[Finding]:
        """Return the stretch that defines what is asked about. A count of words cannot tell it."""
        if not (term := term_in(self._question)):
            return []
        found = [
            (doubt, item, label, text, place)
            for number, item in list(items.items())[:_ITEMS_DEFINING]
            for label, text in self._texts(number, item)
            for doubt, place in definitions(term, item.title, text)
            if doubt < ONLY_INTRODUCED or (is_a_name(term, self._question) and not label)
        ]
        if not found:
            return []
        doubt, item, label, text, place = min(found, key=lambda each: each[0])
        sentence = Stretch(text, place, place + 1).text
        # What is "called X" has been described just before.
        first = place - (place > 0 and not opens_with(term, sentence))
        stretch = Stretch(text, first, text.starting_at(place, _STRETCH_WORDS // 2).stop)
        stretch, defines = stretch.in_one_section(sentence), doubt < ONLY_INTRODUCED
        return [Finding(item, stretch, label, score, sentence, introduces=True, defines=defines)]

    def is_step(self, first: Finding, second: Finding, name: str, least: float) -> bool:
        """Whether the second answers, with this score or more, after the first has led to it."""
        if not self._reranker:
            adds = self._terms(second.stretch.text) - self._terms(" ".join(first.titled))
            opening = f"{second.item.title} {second.stretch.of.text[:OPENING]}"
            is_about = all(f" {name} " in f" {name_key(t)} " for t in (opening, first.stretch.text))
            return first.score >= least and bool(adds) and is_about
        both = [(first.titled[0], f"{first.stretch.text} {'. '.join(second.titled)}")]
        (odds,) = self._reranker.relevance(self._question, both)
        (pick,) = self._reranker.picks(self._question, both)
        is_second = pick.words in second.stretch.text and pick.words not in first.stretch.text
        return is_second and pick.margin > _CLEAR and self._score(odds, pick.margin) >= least

    def _by_words(self, number: int, item: Item) -> list[Finding]:
        """Score each stretch by the question's words, the more for those that are rare here."""
        findings = [
            Finding(item, stretch, label, 0)
            for label, text in self._texts(number, item)
            for stretch in text.stretches(_STRETCH_WORDS)
        ]
        held = [self._terms(each.stretch.text) for each in findings]
        uses = Counter(term for terms in held for term in terms)
        titled = self._terms(item.title)
        rarity = {
            term: math.sqrt(max(self._weights[term], 0)) * math.log((len(held) + 1) / (count + 0.5))
            for term, count in uses.items()
        }
        telling = [sum(rarity[term] for term in terms) for terms in held]
        most = max(telling, default=0) + 1e-9
        near = next((p.closeness for p in self._signals.excerpts.passages(number)), None)
        scored = [
            replace(
                each,
                score=self._fit(number, terms | titled, near) + 2 * (share / most - 1) * any(held),
            )
            for each, terms, share in zip(findings, held, telling, strict=True)
            if terms or not each.label
        ]
        return sorted(scored, key=lambda each: -each.score - _OWN_WORDS * bool(each.label))

    def _key_sentence(self, finding: Finding) -> str:
        texts, titled = finding.stretch.sentences, self._terms(finding.item.title)
        return max(
            texts, key=lambda text: sum(map(self._weights.__getitem__, self._terms(text) - titled))
        )

    def _texts(self, number: int, item: Item) -> list[tuple[str, CutText]]:
        """Cut each text once, as only stretches of the same cut can be seen to overlap."""
        if number not in self._cut:
            self._cut[number] = [*self._cut_texts(number, item)]
        return self._cut[number]

    def _cut_texts(self, number: int, item: Item) -> Iterator[tuple[str, CutText]]:
        text = self._library.text(item)
        own = [("You noted:", note_beside(item, text) if text else item.note)]
        for annotation in item.annotations:
            own += [("You noted:", annotation.text), ("You highlighted:", annotation.quote or "")]
        own += [(f"As {item.described_by} sees it:", item.description)] if item.description else []
        for label, words in own:
            if not text or len(set(content_words(words)) - _OPINION) >= _SHORTEST_REMARK:
                yield label, CutText(words[:_LONGEST_TEXT])
        if len(text) <= _LONGEST_TEXT:
            yield "", CutText(text, self._library.shape(item))
        else:
            yield from (("", CutText(p.text)) for p in self._signals.excerpts.by_words(number)[:10])

    def _terms(self, text: str) -> set[str]:
        words = words_of(text) if text.isascii() else content_words(text)
        names = (term.word for term in terms_of(text)) if re.search("_|::|--", text) else ()
        return self._weights.keys() & english_stems((*words, *names))

    def _fit(self, number: int, terms: set[str], closeness: float | None) -> float:
        """Score by words and meaning alone. In a large library, more match by chance."""
        signals = self._signals
        share = sum(self._weights[term] for term in terms) / (sum(self._weights.values()) or 1)
        words = (share + float(signals.held[number])) / 2
        size = math.log10(min(max(signals.count, 20), 2000))
        fit = words - 0.055 * size
        if closeness is None and len(self._weights) <= 2 and not signals.matches.findable.all():
            # No item has the one word, so the other is enough only in a follow-up.
            fit = min(fit, _LEAST_FIT - 0.01)
        elif closeness is not None:
            # Meaning alone finds a paraphrase, but takes one country or person for another.
            alone = 0 if signals.lacks_names(number) else 0.9 * closeness
            fit = max((words + closeness) / 2, alone) - 0.07 * (size - 1.5)
        return float(fit - _LEAST_FIT) * _ODDS_A_FIT

    def _by_models(self, reranker: Reranker, found: Sequence[tuple[int, Finding]]) -> list[Finding]:
        odds = reranker.relevance(self._question, [each.titled for _, each in found])
        ranked = sorted(
            (
                replace(each, odds=score - min(place, 2))
                for (place, each), score in zip(found, odds, strict=True)
            ),
            key=lambda each: -each.odds - _OWN_WORDS * bool(each.label),
        )
        likeliest, rest = ranked[:_MOST_PICKED], ranked[_MOST_PICKED:]
        picks = reranker.picks(self._question, [each.titled for each in likeliest])
        unread = [Pick("", _NO_PICK)] * len(rest)
        return [
            replace(each, score=self._score(each.odds, p.margin), words=p.words, margin=p.margin)
            for each, p in zip(ranked, [*picks, *unread], strict=True)
        ]

    def _score(self, odds: float, margin: float) -> float:
        allowance = _ODDS_A_TERM * min(len(self._weights), _MANY_TERMS)
        return odds + _PICK_WEIGHT * margin + allowance - _LEAST_ODDS

    def _merit(self, finding: Finding, settled: Collection[str]) -> float:
        """Favour the user's own words, and mark down what cannot be the answer that is wanted."""
        merit, wanted = _OWN_WORDS * bool(finding.label), self._wanted
        if finding.stretch.of.language != "en":
            return merit
        doubt, lacks_a_name = self._doubt_by_words(finding), self.lacks_a_name(finding.item)
        lacks_noun = self._lacks(finding.item, wanted.noun)
        if finding.margin is None:
            # Words alone have counted the lack once already, and cannot see that Tartu is a city.
            merit -= (lacks_noun + lacks_a_name) * _NEVER_NAMED / 2
            return merit - doubt + self._benefit_of_doubt() * finding.is_of_article
        lacks_noun &= finding.margin < _PLAIN_PICK
        merit -= (lacks_noun + lacks_a_name) * _NEVER_NAMED
        if finding.item.id in settled and finding.is_of_article:
            merit += _SETTLED + _SETTLED_PICK_WEIGHT * max(finding.margin, 0)
        else:
            merit -= doubt * _DOUBT_BESIDE_MODELS
        return merit - _WRONG_KIND * wanted.is_missed_by(finding.words or finding.stretch.text)

    def _benefit_of_doubt(self) -> float:
        """Words show little if they are few, or if the answer is one number or name among many."""
        length = min(len(self._weights), _MANY_TERMS) - _USUAL_TERMS
        return _ODDS_A_TERM_BY_WORDS * length - _EXACT_BY_WORDS * self._wanted.is_exact

    def _doubt_by_words(self, finding: Finding) -> float:
        """In an article, look for what is asked beyond the title, and for the answer beside it."""
        stretch, wanted = finding.stretch, self._wanted
        if not finding.is_of_article:
            return _WRONG_KIND * wanted.is_missed_by(stretch.text)
        unsaid = f"{finding.titled[0]} {finding.item.site} {wanted.comparative}"
        asked = self._weights.keys() - self._terms(unsaid)
        lacking = min(len(asked), _BEYOND_TITLE) - len(asked & self._terms(stretch.text))
        beside = "\n".join(s for s in stretch.sentences if not asked or asked & self._terms(s))
        # The numbers and names that the question or the title has are not what is asked for.
        given = set(words_of(f"{self._question} {finding.item.title}".lower()))
        beside = respelt(beside, dict.fromkeys(given, "_"))
        is_wrong_kind = wanted.is_missed_by(beside) or wanted.has_no_one_in(beside)
        return max(_ODDS_A_LACK * lacking, _NOTHING_BESIDE * is_wrong_kind)

    def lacks_a_name(self, item: Item) -> bool:
        return any(self._lacks(item, name) for name in self._wanted.names)

    def _lacks(self, item: Item, words: str) -> bool:
        """Whether none of the words is anywhere in the item. "macOS" has "Mac"."""
        stems = english_stems(words_of(words))
        if stems and item.id not in self._vocabularies:
            labels = (item.title, item.author, item.site, item.note, item.description, *item.topics)
            own = (f"{each.text} {each.quote or ''}" for each in item.annotations)
            text = " ".join(filter(None, (*labels, *own, self._library.text(item))))
            held = {part for word in set(words_of(text)) for part in (word, *_HUMP.split(word))}
            self._vocabularies[item.id] = english_stems(held)
        return bool(stems) and stems.isdisjoint(self._vocabularies[item.id])
