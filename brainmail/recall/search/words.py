"""Words as the full-text index has them: a text's, and the terms and phrases of a query."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from brainmail.text.sentences import HAN, HIRAGANA, KATAKANA, language_of, stop_words

_MOST_TERMS = 32

# Scripts whose words are not set apart by spaces, or (Korean) have particles attached. Each
# character is indexed as a word, and a query looks for pairs of them.
_UNSPACED = f"{HIRAGANA}{KATAKANA}{HAN}\u0e01-\u0eff\uac00-\ud7a3"
_GAP = "\x1f"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_ONLY_GRAMMAR = re.compile(f"[{HIRAGANA}]+")
# FTS5 takes private-use characters for letters, which keeps C, C++ and C# apart.
_SIGNS = {"++": "\ue000", "#": "\ue001"}
_SIGN = re.compile(r"(?:\+\+|#)(?!\w)")
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0970-\u0dff])"
_WORD = re.compile(rf"[{_UNSPACED}]+|{_LETTER}+(?:(?:\+\+|#)(?!\w))?")
_CLITIC = re.compile(r"(?<=\w)['’](?:s|ll|ve|re|d|m)\b", re.IGNORECASE)
_HYPHENATED = re.compile(r"\b([^\W\d_]{1,20})-([^\W\d_]{2,20})\b")
_FLAG = "\ue002"
# FTS5's stemmer makes one word of "generics", "general" and "generation". A mark after these
# beginnings keeps it from cutting them, and their plurals still go.
_OVERSTEMMED = re.compile(
    r"\b(?:generic|general|generous|communit|emergenc|experiment|international|organic|universit"
    r"|(?:news|ones?)\b)",
    re.IGNORECASE,
)
_UNCUT = "\ue003"
_IDENTIFIER = re.compile(r"(?<![\w-])--[a-z][\w-]{1,40}|\b[^\W_]{1,30}(?:(?:_+|::)[^\W_]{1,30})+")
_PLAIN_WORD = re.compile(rf"(?<!\w)[^\W\d_{_UNSPACED}]{{3,30}}(?!\w)")
_TEX_COMMAND = re.compile(r"\\[A-Za-z]+")
_NEAR = 2  # so many words may stand between two that belong together


@dataclass(frozen=True)
class Term:
    word: str
    others: tuple[str, ...] = ()  # what counts as the same: "neurosymbolic" for "neuro-symbolic"


def indexable(text: str) -> str:
    """Return the text as it is stored in the word index. `readable` undoes it."""
    is_ascii = text.isascii()
    text = _OVERSTEMMED.sub(rf"\g<0>{_UNCUT}", _SIGN.sub(_sign_after_letter, text))
    if is_ascii:
        return text
    return _UNSPACED_RUN.sub(lambda run: _GAP + _GAP.join(run[0]) + _GAP, text)


def readable(stored: str) -> str:
    for sign, letter in _SIGNS.items():
        stored = stored.replace(letter, sign)
    return stored.replace(_GAP, "").replace(_UNCUT, "")


def joined_words(text: str) -> str:
    """Return the text's hyphenated words and identifiers, each as one word."""
    compounds = " ".join({w: 0 for w in text.split() if "-" in w or "_" in w or "::" in w})
    hyphenated = map("".join, _HYPHENATED.findall(compounds))
    return " ".join(dict.fromkeys([*hyphenated, *map(_whole, _IDENTIFIER.findall(compounds))]))


def plain_words(text: str) -> Counter[str]:
    """Count the words that are all letters, in lower case: those that can be misspelt."""
    return Counter(_PLAIN_WORD.findall(text.lower().replace("_", " ")))


def quoted(words: str) -> str:
    """Return an FTS5 phrase, in which nothing is syntax."""
    return '"' + indexable(words).replace('"', '""') + '"'


def words_of(text: str) -> list[str]:
    return _WORD.findall(_CLITIC.sub("", text))


def content_words(text: str) -> list[str]:
    """Return the words that carry meaning, in lower case."""
    stops = stop_words(language_of(text))
    shouted = text.isupper() and " " in text.strip()
    return [
        part
        for word in words_of(text)
        # "US" and "WHO" are not "us" and "who".
        if word.lower() not in stops or (word.isupper() and len(word) > 1 and not shouted)
        for part in _parts(word.lower())
    ]


def counted_words(text: str, language: str) -> Counter[str]:
    """Count the words that say what a text is about, in any script."""
    counts = plain_words(_TEX_COMMAND.sub(" ", text))
    stops = stop_words(language) | stop_words("en")
    if not text.isascii():
        counts.update(part for run in _UNSPACED_RUN.findall(text) for part in _parts(run))
    return Counter({word: count for word, count in counts.items() if word not in stops})


def terms_of(query: str) -> list[Term]:
    """Return the query's identifiers and content words or, with none ("The Who"), all its words."""
    identifiers = [Term(found, (_whole(found),)) for found in _IDENTIFIER.findall(query.lower())]
    words = content_words(query)
    if not words and not identifiers:
        words = [word.lower() for word in words_of(query)]
    compounds = _HYPHENATED.findall(query.lower())
    terms = [*identifiers]
    for word in words:
        # Without its small word, "on-call" would be any call.
        forms = ((word if {*c} <= {*words} else "-".join(c), c) for c in compounds if word in c)
        terms += [Term(form, ("".join(parts),)) for form, parts in forms] or [Term(word)]
    return list(dict.fromkeys(terms))[:_MOST_TERMS]


def phrase_expressions(query: str) -> list[str]:
    """Return FTS5 expressions for each identifier as written, and each two neighbouring words."""
    exact = [quoted(_whole(found)) for found in _IDENTIFIER.findall(query.lower())]
    pairs = pairwise(map(quoted, content_words(query)))
    near = [f"NEAR({one} {other}, {_NEAR})" for one, other in pairs if one != other]
    return list(dict.fromkeys([*exact, *near]))[:_MOST_TERMS]


def any_of(words: Iterable[str]) -> str:
    return " OR ".join(map(quoted, words))


def respelt(text: str, spellings: dict[str, str]) -> str:
    """Return the text with each of these lower-case words replaced."""
    return _WORD.sub(lambda word: spellings.get(word[0].lower(), word[0]), text)


def _whole(identifier: str) -> str:
    """Return "isempty" for `is_empty`, which is also how `isEmpty` is indexed."""
    return _FLAG * identifier.startswith("--") + re.sub("[-_:]", "", identifier)


def _sign_after_letter(sign: re.Match[str]) -> str:
    return _SIGNS[sign[0]] if sign.string[sign.start() - 1 : sign.start()].isalpha() else sign[0]


def _parts(word: str) -> list[str]:
    if len(word) < 3 or not _UNSPACED_RUN.match(word):
        return [word]
    pairs = list(map("".join, pairwise(word)))
    # In Japanese, a pair with a hiragana in it is mostly a word's edge and its particle.
    return [pair for pair in pairs if not _ONLY_GRAMMAR.search(pair)] or pairs
