"""What matters in an article: which words a person's summary would use, and which sentence gives
the point.

Each is a weighted sum of a few signals, taken for all the words or sentences at once.
"""

import math
import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from functools import cache, cached_property
from itertools import chain, count, islice
from operator import mul

import numpy as np
from numpy.typing import NDArray

from brainmail.analysis.outline import Sentence
from brainmail.analysis.weights import SentenceSignals, Weights, WordSignals
from brainmail.analysis.wording import QUOTATION_MARK, phrase_lists, plain
from brainmail.text.sentences import HAN, HIRAGANA, KATAKANA, LETTER, stop_words, word_class
from brainmail.text.shape import CODE, LIST_ITEM, QUOTE, TextBlock
from brainmail.text.stems import stems_of

Numbers = NDArray[np.float64]

_SPACED_WORD = re.compile(f"{LETTER}+")
_ASCII_BREAKS = bytes(code if chr(code).isalnum() else 32 for code in range(256))
# In Japanese and Chinese, a few characters stand in for a word.
_UNSPACED_WORD = re.compile(f"[{HAN}]{{1,2}}|[{HIRAGANA}]{{1,3}}|[{KATAKANA}]+")
_PERSONAL = frozenset({"i", "we", "you", "my", "our", "your", "me", "ich", "wir", "je"})
_DEFINITION = re.compile(r"(?:[^ ,]+ ){1,6}(?:\([^)]+\) )?(?:is|are|ist|est|es) (?:an?|the|ein|un)")
_USUAL_WORDS = 800
_CODE_CHARACTERS = 2500
_KEY_TERMS = 5
_STRETCHES = 6  # a word's spread is the number of these equal parts of the text that have it


def all_stems(text: str, language: str) -> list[str]:
    """Return the stems of all the words: a person's summary shares the grammatical ones too."""
    text = plain(text)
    if text.isascii():  # the same words, several times as fast
        return stems_of(text.encode().translate(_ASCII_BREAKS).decode().split(), language)
    return stems_of(_SPACED_WORD.findall(text), language) + _UNSPACED_WORD.findall(text)


class Salience:
    """The signals of one text's words and sentences. Words are in the order of `counts`."""

    def __init__(
        self, title: str, parts: Sequence[TextBlock], sentences: Sequence[Sentence], language: str
    ) -> None:
        self.sentences = sentences
        self.stems = [all_stems(sentence.text, language) for sentence in sentences]
        self.language = language
        self.grammar = _stems_of(stop_words(language), language)
        self.title = set(all_stems(title, language)) - self.grammar
        self.counts = Counter(chain.from_iterable(self.stems))
        self.headings = [part for part in parts if part.is_heading]
        headings = " ".join(part.text for part in self.headings)
        self._heading_terms = set(all_stems(headings, language)) - self.grammar
        code = " ".join(part.text for part in parts if part.mark == CODE)
        self.code = set(all_stems(code[:_CODE_CHARACTERS], language))
        self.cues = [
            _cues(all_stems(each.preamble, language) + stems if each.preamble else stems, language)
            for each, stems in zip(sentences, self.stems, strict=True)
        ]
        self._quoted = np.array([*map(_is_quoted, sentences)], bool)
        self.is_report = not code and self._reads_as_news()

        self._numbers = dict(zip(self.counts, count()))
        uses = self._numbered(chain.from_iterable(self.stems))
        self._sizes = np.fromiter(map(len, self.stems), int)
        cells = np.repeat(np.arange(len(sentences)), self._sizes) * len(self.counts) + uses
        # Each sentence, beside each word that it has.
        self._rows, self._words = np.divmod(_distinct(cells), len(self.counts) or 1)

    def _reads_as_news(self) -> bool:
        """Tell whether it cites what people said, or opens without "I", "we" or "you"."""
        opening = zip(self.stems[:4], self._quoted, strict=False)
        cites = self.counts["said"] + self.counts["told"] > max(1, len(self.stems) / 20)
        return cites or all(quoted or _PERSONAL.isdisjoint(stems) for stems, quoted in opening)

    @cached_property
    def first_use(self) -> dict[str, int]:
        first = np.searchsorted(np.maximum.accumulate(self._words), np.arange(len(self.counts)))
        return dict(zip(self.counts, self._rows[first].tolist(), strict=True))

    @cached_property
    def key_terms(self) -> set[str]:
        """Return the few words that the text uses most, grammar aside."""
        terms = (word for word, _ in self.counts.most_common() if word not in self.grammar)
        return {*islice(terms, _KEY_TERMS)}

    def content(self, index: int) -> set[str]:
        """Return the stems of a sentence's words that are not grammar."""
        return set(self.stems[index]) - self.grammar

    def uses(self, index: int) -> NDArray[np.int64]:
        """Return how often a sentence has each of the text's words."""
        return np.bincount(self._numbered(self.stems[index]), minlength=len(self.counts))

    def word_odds(self, weights: Weights) -> Numbers:
        """Return the odds that a person's summary has each word."""
        fitting = weights.word_in_report if self.is_report else weights.word
        odds: Numbers = np.exp(sum(map(mul, self.word_signals(), fitting)))
        return odds

    def chances(self, odds: Numbers, weights: SentenceSignals[float]) -> Numbers:
        """Return each sentence's chance of being the one that gives the point."""
        scores: Numbers = np.exp(sum(map(mul, self.sentence_signals(odds), weights)))
        scores /= scores.sum()
        return scores

    def word_signals(self) -> WordSignals[Numbers]:
        nearness = np.where(self._quoted, 4, 8) / (np.arange(len(self.sentences)) + 3)
        early, ones = np.log1p(self._by_word(nearness)), np.ones(len(self.counts))
        grammar = self._among(self.grammar)
        return WordSignals(
            constant=ones,
            frequency=np.log(np.fromiter(self.counts.values(), float)),
            text_length=ones * math.log((self._sizes.sum() + 1) / _USUAL_WORDS),
            early=early,
            early_grammar=early * grammar,
            in_title=self._among(self.title),
            in_heading=self._among(self._heading_terms),
            opens_paragraph=np.sign(self._by_word(_row(not s.place for s in self.sentences))),
            personal=self._among(_PERSONAL),
            vague=self._of_class("vague"),
            number=_row(map(str.isdigit, self.counts)),
            grammar=grammar,
            glue=self._of_class("glue"),
            talk=self._of_class("talk"),
        )

    def sentence_signals(self, odds: Numbers) -> SentenceSignals[Numbers]:
        sentences, content = self.sentences, 1 - self._among(self.grammar)
        terms, title = self._by_sentence(content), self._by_sentence(self._among(self.title))
        early, size = -np.log1p(np.arange(len(sentences))), terms + 4
        return SentenceSignals(
            early=early,
            early_in_report=early * self.is_report,
            in_lead=_row(s.role == "lead" for s in sentences),
            in_recap=_row(s.role == "recap" for s in sentences),
            central=self._by_sentence(content * odds / (1 + odds)) / size,
            spread=self._by_sentence(content * self._spread) / size,
            headings=self._by_sentence(self._among(self._heading_terms)) / size,
            dense=terms / (self._sizes + 1),
            title=title / (len(self.title) + 1),
            on_subject=np.sign(title),
            length=np.log(_row(min(s.words, 30) for s in sentences)),
            listed=_row(s.mark == LIST_ITEM for s in sentences),
            quoted=self._quoted.astype(float),
            question=_row(s.is_question for s in sentences),
            leads_in=_row(s.leads_in for s in sentences),
            definition=_row(_DEFINITION.match(s.text) is not None for s in sentences),
            **{name: _row(name in cues for cues in self.cues) for name in phrase_lists()},
        )

    @cached_property
    def _spread(self) -> Numbers:
        stretches = self._rows * _STRETCHES // (len(self.sentences) or 1)
        words = _distinct(self._words * _STRETCHES + stretches) // _STRETCHES
        return np.bincount(words) / _STRETCHES

    def _numbered(self, words: Iterable[str]) -> NDArray[np.int64]:
        return np.fromiter(map(self._numbers.__getitem__, words), int)

    def _among(self, words: Iterable[str]) -> Numbers:
        found = np.zeros(len(self.counts))
        found[self._numbered(self._numbers.keys() & words)] = 1
        return found

    def _of_class(self, name: str) -> Numbers:
        return self._among(_stems_of(word_class(self.language, name), self.language))

    def _by_word(self, of_sentences: Numbers) -> Numbers:
        """Sum, for each word, over the sentences that have it."""
        return np.bincount(self._words, of_sentences[self._rows]).astype(float)

    def _by_sentence(self, of_words: Numbers) -> Numbers:
        return np.bincount(self._rows, of_words[self._words], len(self.sentences)).astype(float)


def _row(values: Iterable[float]) -> Numbers:
    return np.fromiter(values, float)


def _distinct(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return them in order, once each. `np.unique` is slower, and imports masked arrays."""
    ordered = np.sort(numbers)
    return np.concatenate((ordered[:1], ordered[1:][ordered[1:] > ordered[:-1]]))


def _is_quoted(sentence: Sentence) -> bool:
    text = sentence.text
    return sentence.mark == QUOTE or text[0] in "'‘" or QUOTATION_MARK.search(text) is not None


def _cues(stems: list[str], language: str) -> Container[str]:
    """Return which lists of phrases in data/summary_cues.toml a sentence draws on."""
    phrases = _phrases(language)
    if not (possible := phrases.keys() & stems):
        return ()
    text = f" {' '.join(stems)} "
    return {name for word in possible for phrase, name in phrases[word] if phrase in text}


@cache
def _stems_of(words: frozenset[str], language: str) -> frozenset[str]:
    return frozenset(all_stems(" ".join(words), language))


@cache
def _phrases(language: str) -> dict[str, list[tuple[str, str]]]:
    """Return each cue's stems and the name of its list, under its longest stem."""
    phrases: dict[str, list[tuple[str, str]]] = {}
    for name, listed in phrase_lists().items():
        for stems in (all_stems(phrase, language) for phrase in listed.split(",")):
            phrases.setdefault(max(stems, key=len), []).append((f" {' '.join(stems)} ", name))
    return phrases
