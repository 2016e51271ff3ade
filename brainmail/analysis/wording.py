"""What a sentence's wording gives away: that it is page furniture, a fragment, or not whole."""

import re
from functools import cache
from string import digits

from brainmail.text.sentences import data_file, stop_words, word_class

QUOTATION_MARK = re.compile("[\"”“„»«「」]|``|''")
CAPTION = re.compile(
    r"[(,](?: (?:pictured|left|right),|(?:Photo|Image|Credit|Foto|Bild)\b"
    r"|(?:(?:pictured|above|below|far|top) )?(?:left|right|centre|center|pictured|above|[LR])\))"
)

_NAME = r"[A-ZÀ-Þ][\w.'’-]{0,25}"
_BYLINE = re.compile(
    rf"(?:By|BY|Von|Par|Por)(?: {_NAME}){{2,4}}(?:$|, [A-Z]| ?[|•·]| (?:and|for|on) [A-Z])"
)
_FIGURE_OR_PROMPT = re.compile(r"(?:Figure|Fig\.|Table|Abb\.) \d+[.:]|(?:\$|>>>|#+|//|/\*) ")
_CODE_MARKS = ("{", "}", "|", "://", "==", "!=", "=>", " = ", ">>", "\\", "$`", "``)", " `` ")
_PLAIN_WORD = re.compile(r"[a-z]+[ ,'’]")
_TWO_LETTERS = re.compile("[a-zà-ÿ]{2}")
_WORD_OR_COMMA = re.compile(r"[\w-]+|,")
_ALSO = re.compile(r"(?<!\bbut)(?<!\band)(?<!,) also(?= )")
_ALSO_WITHIN = 60  # characters; a later one may tie two halves of the sentence
_DEMONSTRATIVE = re.compile(
    r" (?:this|these|those(?! who)|such(?! as)(?: an?)?|the (?:second|third|other)"
    r"|(?:of|for|with|in|on|to|into|from) that) (\w+)"
)
_THE_PIECE = re.compile(r"Th(?:is|ese) (?!(?:\w+ed|was|were|has|had|can|means|makes) )")
_ROOT = 5  # the letters by which "validations" is known for the "validate" before it


@cache
def cue(name: str) -> re.Pattern[str]:
    """Return one of the patterns in data/summary_cues.toml, which match `plain` text."""
    return re.compile(data_file("summary_cues.toml")["patterns"][name].replace("\n", ""))


def phrase_lists() -> dict[str, str]:
    return dict(data_file("summary_cues.toml")["phrases"])


def plain(text: str) -> str:
    return text.lower().replace("’", "'")


@cache
def _boilerplate(where: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in data_file("boilerplate.toml")[where].split(","))


def _opens_as_boilerplate(lowered: str) -> bool:
    """True for "Subscribe today", and not for "Subscribers are leaving"."""
    openings = _boilerplate("opening")
    return lowered.startswith(openings) and any(
        lowered.startswith(opening) and not _TWO_LETTERS.match(lowered, len(opening) - 1)
        for opening in openings
    )


def is_prose(sentence: str) -> bool:
    """Tell a sentence of the article from a byline, caption, notice, formula or line of code."""
    lowered = plain(sentence)
    return (
        not sentence.endswith(("...", "…", ".)", "]", "]."))
        and not sentence.startswith(("(", "[", "...", "…"))
        and sentence.count("(") == sentence.count(")")
        and not (sentence.isascii() and sentence.isupper())
        and sum(map(sentence.count, digits)) < len(sentence) / 3
        and not any(map(sentence.__contains__, _CODE_MARKS))
        and not _opens_as_boilerplate(lowered.lstrip("*"))
        and not any(map(lowered.__contains__, _boilerplate("anywhere")))
        and not (
            _BYLINE.match(sentence) or CAPTION.search(sentence) or _FIGURE_OR_PROMPT.match(sentence)
        )
    )


def has_verb(english: str) -> bool:
    """Tell a statement from a caption or a subtitle, such as "The team at our May meeting"."""
    words = _WORD_OR_COMMA.findall(english.lower())
    if not word_class("en", "finite").isdisjoint(words):
        return True
    return any(map(_is_verb, [",", *words], words, [*words[1:], ","]))


def _is_verb(before: str, word: str, after: str) -> bool:
    if before in word_class("en", "before_nouns") or word in stop_words("en"):
        return False
    if not word_class("en", "verbs").isdisjoint((word, word.removesuffix("s"))):
        return True
    if word.endswith("ed"):
        return after != "by"
    if after in ("the", "a", "an"):
        return not word.endswith("ing")
    # In "Godoc parses code" and in "Logs use pairs", one of the two is a verb.
    is_open = after not in word_class("en", "before_nouns") and not after.endswith((",", "ing"))
    return word.endswith("s") and (is_open or before in ("this", "that", "which"))


def without_opening(name: str, sentence: str) -> str:
    """Return what follows one of the cues, if the sentence opens with it."""
    opening = cue(name).match(plain(sentence))
    rest = sentence[opening.end() :] if opening else sentence
    return rest[0].upper() + rest[1:] if opening and _PLAIN_WORD.match(rest) else rest


def untied(sentence: str) -> str:
    """Return the sentence without what ties it to the one before, such as "However," or "also"."""
    rest = without_opening("connective", sentence)
    if " also " in rest[:_ALSO_WITHIN] and " also known" not in rest and "not only" not in rest:
        return _ALSO.sub("", rest, count=1)
    return rest


def leans(text: str, *, opens_text: bool) -> bool:
    """Tell whether an untied sentence needs what stands before it: for a pronoun, say."""
    first, lowered = text.partition(" ")[0], plain(text)
    if first in stop_words("en") or len(QUOTATION_MARK.findall(text)) % 2:
        return True  # half a sentence, or half a quotation
    # If nothing stands before it, a "this" is its own, or the piece itself.
    if opens_text and (_THE_PIECE.match(text) or not cue("leaning").match(plain(first))):
        return False
    lowered = cue("title_at_hand").sub(" ", lowered)
    return bool(cue("leaning").match(lowered) or cue("leaning_within").search(f" {lowered}"))


def has_loose_end(text: str, title: str) -> bool:
    """Tell whether it has "these checks", say, before it or the title has spoken of any."""
    lowered = cue("title_at_hand").sub(" ", f" {plain(text)}")
    return any(
        found[1] not in word_class("en", "at_hand")
        and found[1][:_ROOT] not in title + lowered[: found.start()]
        for found in _DEMONSTRATIVE.finditer(lowered)
    )


def points_away(text: str) -> bool:
    """Tell whether an untied sentence is about a figure, some code or a link, or only manners."""
    lowered = plain(text)
    return bool(cue("pointer").match(lowered) or cue("pointer_within").search(f" {lowered}"))
