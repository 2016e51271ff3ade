"""A text's noun phrases, found without a parser."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from brainmail.text.sentences import (
    HAN,
    HIRAGANA,
    KATAKANA,
    LETTER,
    language_of,
    stop_words,
    word_class,
)
from brainmail.text.stems import Memo, base_form

Tokens = tuple[str, ...]

_TOKEN = re.compile(
    r" ?([a-z]++(?= )|"  # most words and their spaces, at a fraction of the cost
    rf"(?:[A-Z]\.){{2,}}|{LETTER}+(?:[-'_.&@]{LETTER}+)*(?:\+\+|#|://\S*)?"
    rf"|[{KATAKANA}{HAN}]+|[{HIRAGANA}]+|[^ ])"
)
_ELISION = re.compile(r"\b(l|d|n|s|j|c|m|qu|jusqu|lorsqu|dell|all|nell|un)'(?=\w)", re.IGNORECASE)
_NOT_A_WORD = re.compile(
    rf"[_@/]|\.(?:com|org|net|de|html)$|\.\w{{2,}}\."  # Addresses and names from code.
    rf"|^[\d\W]*$|^\d+[^\d-]{{1,2}}$"  # Numbers, with or without a unit.
    rf"|^[{HIRAGANA}]|[{HAN}]{{9}}"  # Japanese grammar, and whole Chinese clauses.
)
_SPACE_BY_UNSPACED = re.compile(f"(?<=[{KATAKANA}{HAN}]) | (?=[{KATAKANA}{HAN}])")
_LONGEST_WORD = 40
_LONGEST_PHRASE = 4
# Romance languages build their compounds with these: "base de datos".
_LINKS = {"es": "de", "fr": "de", "it": "di", "pt": "de"}
_VERB = re.compile("(?:ó|á|an|aron|ieron|aba|ndo|ait|aient|ent|ez|[aei]r)$")
# Words that a noun phrase follows, and a verb does not.
_OPENERS = {
    language: frozenset(words.split())
    for language, words in {
        "en": "a an the of in on for with from by about against its their his her our your my",
        "de": "der die das den dem des ein eine einen einem einer im am zum zur von mit für",
        "fr": "le la les l un une des du de d au aux en ce cette ces son sa ses leur leurs sur",
        "es": "el la los las un una del de al en su sus este esta con por sobre",
    }.items()
}

# Whom a text cites, and where it was found, are not what it is about.
_CREDITS = re.compile(
    r"\b[A-Z][\w-]{1,30},? et\.? al\b"
    r"|(?:^|(?<=[(\[|–—,.-])) ?(?i:(?:found |sent |shared )?via|h/t)(?: @?[A-Z][\w.]*){1,3}"
    r"|\bvia(?: @?[A-Z][\w.]*){1,3}$"
)
_CREDIT_MARKS = ("via ", " et al", " et. al", "h/t")
_READ_CHARACTERS = 9_000

# Each token is given a letter, and phrases are found among those: "w" for a word of one, "s" for a
# plural, "e" for a past tense, "V" for a verb with a capital, and " " for what parts them.
_RUN = re.compile("[wse]+")
# An English one ends at a past tense, unless it opens with that, and after a plural.
_ENGLISH_PHRASE = re.compile("(ww*s?|s|e(?:w+s?|s))(?:(?<!s)e)?")


class Candidate(NamedTuple):
    """One occurrence of a possible phrase."""

    words: tuple[str, ...]
    key: tuple[str, ...]
    position: int
    introduced: bool
    """It follows an article, a preposition or a possessive."""
    opens: bool
    """It starts a sentence or a line, so its first capital says nothing."""


class Phrases(NamedTuple):
    """The title and the opening of a text, as they were read, and the phrases of each."""

    title: str
    text: str
    language: str
    in_title: list[Candidate]
    in_text: list[Candidate]


@lru_cache(maxsize=1)  # A page's keyphrases are asked for straight after its subjects.
def phrases_of(title: str, text: str) -> Phrases:
    title = title[:300].strip()
    text = text[:_READ_CHARACTERS].lstrip().removeprefix(f"{title}\n")
    title, text = _uncredited(title), _uncredited(text)
    language = language_of(text) or language_of(f"{title} {text}")
    return Phrases(title, text, language, _candidates(title, language), _candidates(text, language))


def _uncredited(text: str) -> str:
    if not _may_credit(text):
        return text
    lines = text.split("\n")
    return "\n".join(_CREDITS.sub(",", line) if _may_credit(line) else line for line in lines)


def _may_credit(text: str) -> bool:
    return any(map(text.lower().__contains__, _CREDIT_MARKS))


@cache
def vague_words(language: str) -> frozenset[str]:
    """The keys of words like "year" and "thing", which say little about any subject."""
    return frozenset(base_form(word, language) for word in word_class(language or "en", "vague"))


def _candidates(text: str, language: str) -> list[Candidate]:
    """The text's runs of up to four words between punctuation, verbs and grammatical words."""
    tokens = tuple(_tokens(text, language))
    keys, letters = _keys_and_letters(tokens, language)
    openers, found = _OPENERS.get(language, ()), []
    for first, end in _spans(tokens, letters, language):
        start = first if end - first <= _LONGEST_PHRASE else end - _LONGEST_PHRASE
        before = tokens[start - 1] if start else "."
        is_owned = before == "'" and start > 1 and letters[start - 2] != " "  # not "it's"
        introduced = is_owned or before.lower() in openers
        opens = not (before[0].isalnum() or before == ",")
        found.append(Candidate(tokens[start:end], keys[start:end], start, introduced, opens))
    return [*_with_linked(found, tokens, _LINKS[language])] if language in _LINKS else found


def _keys_and_letters(tokens: Tokens, language: str) -> tuple[Tokens, str]:
    known = [*map(_known(language).__getitem__, tokens)]
    keys, letters = map(itemgetter(0), known), [*map(itemgetter(1), known)]
    for verb in re.finditer("V", "".join(letters)):
        # It is a name in "written in Go", and not in "Go home".
        if (at := verb.start()) and tokens[at - 1].islower():
            letters[at] = "w"
    return tuple(keys), "".join(letters)


def _spans(tokens: Tokens, letters: str, language: str) -> list[tuple[int, int]]:
    if language in ("en", ""):
        return [phrase.span(1) for phrase in _ENGLISH_PHRASE.finditer(letters)]
    runs, cut = [run.span() for run in _RUN.finditer(letters)], _GRAMMARS.get(language)
    return [span for run in runs for span in cut(tokens, *run)] if cut else runs


def _with_linked(found: list[Candidate], tokens: Tokens, link: str) -> Iterator[Candidate]:
    yield from found[:1]
    for first, second in pairwise(found):
        yield second
        if second.position == first.position + 2 and tokens[first.position + 1] == link:
            words = tokens[first.position : second.position + len(second.words)]
            yield first._replace(words=words, key=first.key + second.key)


def spelling(occurrences: list[Candidate]) -> str:
    """The commonest spelling; of equals, one whose capital is not just a sentence's first."""
    words = [found.words for found in occurrences]
    best, *others = forms = dict.fromkeys(words)
    if others:
        best = max(forms, key=lambda each: (words.count(each), each[0][0].islower()))
    joined = " ".join(best)
    return joined if joined.isascii() else _SPACE_BY_UNSPACED.sub("", joined)


def _tokens(text: str, language: str) -> list[str]:
    text = text.replace("’", "'").replace("\xa0", " ")
    if language in ("fr", "it"):
        text = _ELISION.sub(r"\1 ", text)
    elif language == "zh":
        text = re.sub("|".join(sorted(stop_words("zh"), key=len, reverse=True)), ",", text)
    return _TOKEN.findall(text.replace("'s ", " ' "))


@cache
def _known(language: str) -> Memo[tuple[str, str]]:
    return Memo(partial(_key_and_letter, language=language))


def _key_and_letter(token: str, language: str) -> tuple[str, str]:
    if not (key := _key(token, language)):
        is_verb = token.istitle() and token.lower() in word_class("en", "verbs")
        return token.lower(), "V" if is_verb else " "
    if not token.islower():
        return key, "w"
    if token.endswith("ed") and "-" not in token and not token.endswith("eed"):
        return key, "e"
    return key, "s" if token[-1] == "s" and token[-2] not in "sui" else "w"


def _key(token: str, language: str) -> str:
    """The form under which a word is counted, or "" if it cannot be in a phrase."""
    word = token.lower()
    if (
        len(word) > _LONGEST_WORD
        or (len(word) < 2 and token not in ("C", "R"))
        or (not (word.isascii() and word.isalpha()) and _NOT_A_WORD.search(word))
    ):
        return ""
    if word in stop_words(language) or (language in ("en", "") and _is_english_break(token)):
        return ""
    return base_form(word, language)


def _is_english_break(token: str) -> bool:
    word = token.lower()
    if word in word_class("en", "breaks") or word in _verb_forms():
        return True
    return token.endswith("ly") and token.islower() and word not in word_class("en", "nouns")


@cache
def _verb_forms() -> frozenset[str]:
    forms: set[str] = set()
    for verb in word_class("en", "verbs"):
        stems = {verb.removesuffix("e"), verb + verb[-1], re.sub("y$", "i", verb)}
        forms.update(stem + ending for stem in stems for ending in ("ed", "es", "ing"))
        forms.update((verb, f"{verb}s", f"{verb}ing"))
    return frozenset(forms)


def _german_phrases(tokens: Tokens, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Find nouns by their capitals, each with an adjective that stands after its article."""
    first = start
    for at in range(start, end + 1):
        if at == end or tokens[at].islower():
            if first < at:
                has_adjective = (
                    first == start + 1 and start and tokens[start - 1].lower() in _OPENERS["de"]
                )
                yield start if has_adjective else first, at
            first = at + 1


def _romance_phrases(tokens: Tokens, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The noun comes first, then perhaps an adjective; a name is taken whole."""
    stop = start + 1
    while stop < end and tokens[stop][0].isupper() and tokens[stop - 1][0].isupper():
        stop += 1
    if stop == start + 1 < end and tokens[stop].islower() and not _VERB.search(tokens[stop]):
        stop += 1
    yield start, stop
    if stop < end and tokens[stop][0].isupper():
        yield from _romance_phrases(tokens, stop, min(end, stop + _LONGEST_PHRASE))


_GRAMMARS = {"de": _german_phrases, **dict.fromkeys(("es", "fr", "it", "pt"), _romance_phrases)}
