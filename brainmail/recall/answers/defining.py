"""The sentence that says what a thing is, for an English question such as "What is Raft?"."""

import re
from collections.abc import Iterator

from brainmail.recall.answers.stretches import CutText

_ASKS = re.compile(
    r"(?:(?:and|but|so|also|in it)\W+)*"
    r"(?:what(?: exactly)?(?: is| are|['’]s) (?:an? |the )?(?P<is>.+?)"
    r"(?:,? (?:exactly|again|in it|and (?:how|why|what) .*))?"
    r"|what does (?P<means>.+?) (?:mean|stand for)|define (?P<define>.+?))[?.! ]*",
    re.IGNORECASE,
)
_MOST_WORDS = 4
_ARTICLE = r"(?:(?:an?|the) )?"
# A class may follow the name, as in "the Raft protocol is", and so may an aside.
_CLASS = r"(?: (?:problem|algorithm|protocol|library|tool|project|model|method|format|package))?"
_ASIDE = r"(?: \([^()]{1,80}\)|, [^,]{1,60},)?"
_IS = r"(?:(?:is|are) (?:an?|the|one of|when|short for)|refers? to|stands for|is defined as)"
# The surest first. "@" stands for the thing.
_FORMS = (
    rf"^{_ARTICLE}@{_CLASS}{_ASIDE} {_IS}\b",
    r"\b(?:called|known as|termed|dubbed|(?:code)?named) (?:an? |the )?@(?=[.,;:)]| \()",
    rf"^{_ARTICLE}@{_CLASS}{_ASIDE}(?:, an?| lets| allows| enables| provides| implements"
    r"| means| acts? as| works? by| (?:occur|happen|arise)s? (?:when|in|if))\b",
    r"^(?!(?:if|when|unlike|with|without|in|for|after|before)\b[^,]*@,).*"
    r"(?<!\w)@, (?:an?|our new) (?![^,]*\b(?:is|are|was|can|will)\b)",
    r"\w \(@[);]|\bshort for @\b",  # an abbreviation, where it is spelt out
)
ONLY_INTRODUCED = 2 * len(_FORMS)  # the doubt of a first mention that has none of these forms
_FIRST_MENTIONS = 3
_RANKED = r"\b(?:is|are) (?:one of|the (?:\w+est|most|only|result))\b"


def term_in(question: str) -> str:
    """Return the thing that the question wants defined, or ""."""
    found = _ASKS.fullmatch(question.strip())
    term = (found["is"] or found["means"] or found["define"]).strip('"“”`') if found else ""
    return term if len(term.split()) <= _MOST_WORDS else ""


def is_a_name(term: str, question: str) -> bool:
    """Tell "What is the CAP theorem?" from "What is the default port?", which asks for a value."""
    is_definite = re.search(rf"\bthe \W?{re.escape(term)}", question, re.IGNORECASE)
    is_described = re.search(
        r"['’]s |\b(?:my|our|its|his|her|their|in|of|on|for|with|about|new)\b", term
    )
    return not is_described and not (is_definite and not term[0].isupper())


def definitions(term: str, title: str, text: CutText) -> Iterator[tuple[int, int]]:
    """Yield how doubtful each sentence is that may explain the term, and its place in the pieces.

    A writer explains a thing on bringing it in. Later, "it is the…" is mostly an opinion.
    """
    parts = (re.escape(part).replace("'", "['’]") for part in _parts(term))
    thing = '["“`]?{}s?["”`]?'.format("[ -]`?".join(parts))
    forms = [re.compile(form.replace("@", thing), re.IGNORECASE) for form in _FORMS]
    named = re.compile(rf"(?<!\w){thing}(?!\w)", re.IGNORECASE)
    mentions = [
        (place, sentence)
        for place, piece in enumerate(text.pieces)
        if not (piece.is_verbatim or piece.is_heading)
        and named.search(sentence := text.text[piece.start : piece.end])
    ]
    for count, (place, sentence) in enumerate(mentions):
        is_late = count >= _FIRST_MENTIONS
        for doubt, form in enumerate(forms):
            if form.search(sentence) and not (is_late and re.search(_RANKED, sentence)):
                yield doubt + is_late * len(forms), place
    if mentions and named.search(title):
        yield ONLY_INTRODUCED, mentions[0][0]
    elif mentions[_FIRST_MENTIONS:]:
        yield ONLY_INTRODUCED + 1, mentions[0][0]


def opens_with(term: str, sentence: str) -> bool:
    return bool(re.match(rf"{_ARTICLE}\W?{re.escape(_parts(term)[0])}", sentence, re.IGNORECASE))


def _parts(term: str) -> list[str]:
    singular = re.sub(r"(?<=[a-z]{2}[^su])s$", "", term)
    return re.split(r"[\s-]+", singular.replace("’", "'"))
