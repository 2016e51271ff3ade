"""Counting a text's tokens, and fitting a text into a model's context."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise, zip_longest

from brainmail.models.words import is_ordinary
from brainmail.text.layout import fenced_code
from brainmail.text.sentences import UNSPACED, language_of, sentences
from brainmail.text.stems import content_stems

# Each match counts as one token: up to three letters, a digit, a mark, a space that joins no word.
_ASCII_TOKEN = re.compile(r"[A-Za-z][a-z]{0,2}|[!-~]|[\x00-\x1f]| (?![A-Za-z])")
_WORD = re.compile(r"(?<= )[A-Za-z][a-z]{3,19}\b")
_LETTERS_A_KNOWN_TOKEN = 8
# Keys, hashes and base64 split into far smaller pieces than words do.
_GIBBERISH = re.compile(r"[A-Za-z0-9+/=]{24,}")
_ACCENTED = re.compile("[\u00c0-\u024f]")
_GREEK_OR_CYRILLIC = re.compile("[\u0370-\u052f]")

_CUT = "\n…\n```\n```\n…\n"  # between two runs of one listing

_LONGEST_SENTENCE = 400
_FOCUS_SHARE = 0.4
_FOCUS_SHARE_OF_BLOCKS = 0.7
_OPENING_SHARE = 0.15
_OPENING_SENTENCES = 12
_TOKENS_A_STRETCH = 120
_TOKENS_A_JOINT = 2


def estimate_tokens(text: str) -> int:
    """An estimate that errs high, as a prompt that is too long loses its start without a word."""
    tokens = len(_ASCII_TOKEN.findall(text)) + sum(map(len, _GIBBERISH.findall(text))) // 4
    tokens -= sum(map(_saved_if_known, _WORD.findall(text)))
    if text.isascii():
        return tokens
    # No tokenizer spends more than a token on a byte, and all know the commonest scripts better.
    other_bytes = len(text.encode(errors="replace")) - len(text.encode("ascii", "ignore"))
    saved = sum(map(len, UNSPACED.findall(text))) + len(_GREEK_OR_CYRILLIC.findall(text))
    # An accented letter also breaks its word in two.
    return tokens + other_bytes - saved * 3 // 4 + len(_ACCENTED.findall(text))


@lru_cache(maxsize=20_000)
def _saved_if_known(word: str) -> int:
    """Every tokenizer has the ordinary English words whole, or nearly so."""
    fewer = math.ceil(len(word) / 3) - math.ceil(len(word) / _LETTERS_A_KNOWN_TOKEN)
    return fewer if is_ordinary(word) else 0


def fit(text: str, tokens: int, focus: str = "") -> str:
    """Return the text if it fits in `tokens`, or else as many of its sentences as do, in order.

    Sentences on `focus` are chosen first, then the opening, then the most typical ones of every
    stretch down to the last. A line break stands where something was left out.
    """
    if estimate_tokens(text) <= tokens:
        return text
    parts = list(dict.fromkeys(_parts(text, min(_LONGEST_SENTENCE, max(1, tokens // 2)))))
    chosen = _choose(parts, tokens, [focus], _FOCUS_SHARE)
    joined = (parts[at] + (" " if at + 1 in chosen else "\n") for at in sorted(chosen))
    return "".join(joined).rstrip()


def fit_blocks(blocks: Sequence[str], tokens: int, focuses: Sequence[str]) -> str:
    """Fit a text as `fit` does, but by whole paragraphs and listings, which keep their form.

    Each of the focuses has an equal share. An empty line stands where something was left out.
    """
    if estimate_tokens(whole := "\n".join(blocks)) <= tokens:
        return whole
    longest = max(1, tokens // 4)
    parts = [part for block in blocks for part in _within(block, longest)]
    chosen = _choose(parts, tokens, focuses, _FOCUS_SHARE_OF_BLOCKS)
    text = "".join(parts[at] + ("\n" if at + 1 in chosen else "\n\n") for at in sorted(chosen))
    return text.replace(_CUT, "\n")


def _within(block: str, tokens: int) -> Iterator[str]:
    """The block, or else its lines or their sentences. A listing comes in runs that show a cut."""
    if estimate_tokens(block) <= tokens:
        yield block
    elif code := fenced_code(block):
        runs = [""]
        for line in _within(code, tokens):
            runs += [""] * bool(runs[-1] and estimate_tokens(runs[-1] + line) > tokens)
            runs[-1] += f"{line}\n"
        for at, run in enumerate(runs):
            yield "```\n" + "…\n" * (at > 0) + run + "…\n" * (at < len(runs) - 1) + "```"
    else:
        for line in block.split("\n"):
            yield from [line] if estimate_tokens(line) <= tokens else _parts(line, tokens)


def _choose(parts: Sequence[str], tokens: int, focuses: Sequence[str], share: float) -> set[int]:
    costs = [estimate_tokens(part) + _TOKENS_A_JOINT for part in parts]
    language = language_of(" ".join(parts[:_OPENING_SENTENCES]))
    stems = [set(content_stems(part, language)) for part in parts]
    spread = Counter(chain.from_iterable(stems))
    chosen: set[int] = set()

    def take(candidates: Iterable[int], budget: float) -> int:
        spent = 0
        for index in candidates:
            if index not in chosen and spent + costs[index] <= budget:
                chosen.add(index)
                spent += costs[index]
        return spent

    left = tokens
    for focus in focuses:
        wanted = set(content_stems(focus, language))
        left -= take(_on_focus(stems, spread, wanted), tokens * share / len(focuses))
    left -= take(range(len(parts))[:1], left)
    left -= take(range(len(parts))[:_OPENING_SENTENCES], min(left, tokens * _OPENING_SHARE))
    take(_across(stems, spread, max(1, left // _TOKENS_A_STRETCH)), left)
    return chosen


def _parts(text: str, most_tokens: int) -> Iterator[str]:
    """The sentences, with any that is longer than `most_tokens` cut into pieces."""
    for sentence in sentences(text):
        cost = estimate_tokens(sentence)
        if cost <= most_tokens:
            yield sentence
        else:
            width = max(1, len(sentence) * most_tokens // cost)
            pieces = re.findall(rf".{{1,{width}}}(?= |$)|.{{1,{width}}}", sentence)
            yield from filter(None, map(str.strip, pieces))


def _on_focus(stems: list[set[str]], spread: Counter[str], wanted: set[str]) -> Iterator[int]:
    """Sentences with the wanted words, rare words first, each followed by the next sentence."""
    weights = {
        index: sum(math.log(1 + len(stems) / spread[word]) for word in words & wanted)
        for index, words in enumerate(stems)
        if words & wanted
    }
    for index in sorted(weights, key=weights.__getitem__, reverse=True):
        yield from range(index, min(index + 2, len(stems)))


def _across(stems: list[set[str]], spread: Counter[str], stretches: int) -> Iterator[int]:
    """The most typical sentence of each stretch of the text, then the second of each, and so on."""

    def typicality(index: int) -> float:
        return sum(math.log(spread[word]) for word in stems[index]) / (len(stems[index]) + 5)

    edges = [len(stems) * step // stretches for step in range(stretches + 1)]
    ranked = [sorted(range(*edge), key=typicality, reverse=True) for edge in pairwise(edges)]
    # From the end backwards: if the room runs out, the opening has had its share already.
    for row in zip_longest(*reversed(ranked)):
        yield from (index for index in row if index is not None)
