"""The commands of a reply that carry words of the user's: remarks, titles, topics."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice

from brainmail.mail.replies.meanings import ON_A_TOPIC
from brainmail.mail.replies.references import NAMED, REFERENCE_ALONE, Listing, matching
from brainmail.mail.replies.vocabulary import ITEMS, reply_words, verbs_in, words

_OPENING = (
    r"(?:(?:please|pls|also|and|then|oh|ok|just|so|now|meanwhile"
    r"|(?:can|could|would|will) you|i want to"
    r"|i'd like to),? )*"
)
_COURTESY = re.compile(
    r"(?:,? (?:please|pl[sz]|thanks|thx|for me|for now|too|as well|instead))*[.!?]*$", re.I
)
_QUOTED = re.compile(r"[\"“„«](.+?)[\"”“»]|['‘](.+)['’](?!\w)")
_QUOTED_THEN = re.compile(r'["“]([^"“”]+)["”](?:[,;]? (?:and|then|but)|[,;](?= also| remind)|;) ')
# As in "tag 3 work and 2 home".
_NEXT_TAGGING = re.compile(
    r"#?\d+ (?!is |was |can |i )\S|the [\w' -]+ (?:under|as) \S|the \w+(?: one)? \w+$"
)
_PAST_TOPICS = re.compile(
    r"(,? and |, |; | [-–—]+ | ?\(|,? (?=(?:so|because|since|as|for|when|if|but|then|while|please"
    r"|too|though|otherwise|cos|i|i'\w+|it's|they're)\b[ ,]))",
    re.I,
)
_OF_A_CLAUSE = re.compile(
    r"\b(?:i|me|my|we|you|it|they|them|he|she|that|this|these|those|there|the|a|is|are|was"
    r"|please|thanks)\b(?![-/])"
)
_BARE_NAMES = [
    re.compile(form, re.I)
    for form in (
        r"\bthe(?: [\w'+#-]+){1,4}?(?=:|,? (?:[-–—]|as|under|with|to|that|and|could|should) )",
        r"(?<=tag )the \w+ \w+",
        r"(?<=tag )the \w+",
    )
]
_SWEEPS = re.compile(r"^(?!.*\b(?:but|except|apart|keep|ones?)\b).*\b(?:all|everything|stuff)\b")
_MOST_TOPIC_WORDS = 4
_MOST_TRIED = 4

RUNNING_ON = ("note", "edit", "highlight")  # their words may be several sentences


@dataclass(frozen=True)
class Dictation:
    verb: str
    reference: str  # or "" for a command on no item
    words: str
    after: str = ""  # what follows it in the sentence


@cache
def _forms() -> list[tuple[str, re.Pattern[str]]]:
    table = reply_words()["dictation"]

    def pattern(form: str) -> str:
        form = re.sub(r"(?<!P)<(\w+)>", lambda part: table["parts"][part[1]], form)
        ending = "$" if form.endswith("…") else ""
        return _OPENING + form.replace("@", ITEMS).replace("…", r"(?P<words>\S.*?)") + ending

    return [(verb, re.compile(pattern(form), re.I)) for verb, form in table["forms"]]


def dictation_in(text: str, listing: Listing) -> Dictation | None:
    """Return the command that the text opens with, if it is one that carries words."""
    for reference, marked in _markings(text.replace(ITEMS, ""), listing):
        for verb, form in _forms():
            found = form.match(marked if verb in RUNNING_ON else _COURTESY.sub("", marked))
            if not found or bool(reference) == (verb.rstrip("?") in ON_A_TOPIC):
                continue
            parts, after = found.groupdict(""), found.string[found.end() :]
            said = unquoted(parts["words"] or parts["also"])
            if verb.startswith("tag"):
                if not _is_name(_PAST_TOPICS.split(said)[0], listing):
                    continue
                said, rest = _up_to_other_words(said, listing)
                topics = ", ".join(_topics(said, verb[3:]))
                return Dictation("tag", reference, topics, rest.replace(ITEMS, reference) or after)
            if verb in RUNNING_ON and (quoted := _QUOTED_THEN.match(said)):
                said, after = quoted[1], said[quoted.end() :]
            if reference and re.search(r"\w", said):
                return Dictation(verb, reference, said, after)
            if verb == "clear?" and not parts.get("whole") and listing.has_items_on(said):
                continue  # it may mean only these
            is_sure = not verb.endswith("?") or bool(parts.get("about"))
            if not reference and _is_topic(said, listing, is_sure=is_sure):
                return Dictation(verb.rstrip("?"), "", said)
    return None


def topic_to_be_rid_of(text: str, listing: Listing) -> str:
    """Return the topic of a sentence that may ask to be rid of all of it."""
    rid = reply_words()["dictation"]["parts"]["rid"]
    for sentence in re.split(r"[.!?\n]", text.lower()):
        if _SWEEPS.search(sentence) and re.search(rf"(?<!n't )(?<!not )\b{rid}\b", sentence):
            named = (t for t in listing.topics if re.search(rf"\b{re.escape(t)}(?!\w)", sentence))
            return max(sorted(t for t in named if not verbs_in(t)), key=len, default="")
    return ""


def unquoted(said: str) -> str:
    quoted = _QUOTED.fullmatch(said.rstrip("."))
    return (quoted[1] or quoted[2]) if quoted else said


def _markings(text: str, listing: Listing) -> Iterator[tuple[str, str]]:
    """Yield each phrase that may name the items, and the text with a mark in its place."""
    forms = (_named(), REFERENCE_ALONE)
    every = [found for form in forms for found in islice(form.finditer(text), _MOST_TRIED)]
    bare = [found for form in _BARE_NAMES for found in islice(form.finditer(text), _MOST_TRIED)]
    every += [found for found in bare if len(matching(found[0].lower(), listing.names)) == 1]
    spans = [found.span() for found in every]
    pairs = [(a, d) for a, b in spans for c, d in spans if text[b:c] == " and "]
    for start, end in sorted(pairs + spans, key=lambda span: span[0]):
        yield text[start:end].lower(), f"{text[:start]}{ITEMS}{text[end:]}"
    yield "", text


@cache
def _named() -> re.Pattern[str]:
    return re.compile(rf"\b{NAMED}(?!\w)", re.I)


def _up_to_other_words(said: str, listing: Listing) -> tuple[str, str]:
    """Part a list of topics from the reason or the order after it."""
    for found in _PAST_TOPICS.finditer(said):
        head, rest = said[: found.start()], said[found.end() :]
        if len(re.findall('["“”]', head)) % 2:
            continue
        is_list = found[0].strip(", ") == "and" or found[0] == ", "
        if is_list and _NEXT_TAGGING.match(rest):
            return head, f"tag {rest}"
        name = _PAST_TOPICS.split(rest)[0]
        is_other = verbs_in(name.lower()) and " " in name and name.lower() not in listing.topics
        if not is_list or is_other or _PAST_TOPICS.match(f" {rest}") or not _is_name(name, listing):
            return head, rest.replace(")", "") if "(" in found[0] else rest
    return said, ""


def _is_name(said: str, listing: Listing) -> bool:
    """Tell a topic from a clause."""
    if said.lower() in listing.topics or re.match('["“+#-]', said):
        return True
    is_clause = ITEMS in said or _OF_A_CLAUSE.search(said.replace("IT", "").lower())
    return not is_clause and len(said.split()) <= _MOST_TOPIC_WORDS


def _topics(said: str, sign: str) -> Iterator[str]:
    for name in re.split(r",? and |, ", said):
        name = re.sub(r"[\"“”]", "", name)
        yield re.sub(r"^not ", "-", name) if not sign else sign + name


def _is_topic(said: str, listing: Listing, *, is_sure: bool) -> bool:
    said = said.lower()
    if said in listing.topics:
        return True
    names_items = (
        REFERENCE_ALONE.search(said)
        or re.search(r"\bone\b|,", said)
        or words("noun").fullmatch(said)
    )
    return is_sure and not names_items and len(said.split()) <= _MOST_TOPIC_WORDS
