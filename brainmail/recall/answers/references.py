"""How a question points back: by number ("the second one") or by pronoun ("how fast is it?")."""

import re
from dataclasses import dataclass

from brainmail.models.words import is_ordinary
from brainmail.recall.answers.defining import is_a_name, term_in
from brainmail.recall.answers.intent import (
    ASPECT,
    THING,
    asks_for_code,
    asks_for_the_like,
    focus_of,
    subject_words,
)
from brainmail.text.when import ORDINALS

_ORDINALS = ORDINALS[:10]
_ORDINAL = rf"(?:{'|'.join(_ORDINALS)}|last|\d{{1,2}}(?:st|nd|rd|th))"
# A bare number or ordinal points at an item only if no noun follows it, as one does in "the first
# president" and "3 ways".
_THEN = (
    r"(?=\s*(?:$|[?!;)]|[.,:](?!\d))|['’]s\b| (?:and|or|vs|versus|with|from|about|on|in|is|was"
    r"|says?|said|mean|have|has|differs?|different|compare[sd]?|relate[sd]?|agree|disagree|please"
    r"|argues?|claims?|mentions?|recommends?|suggests?|worth|again|for"
    r"|then|too|now|at|by|to (?:the|\d+))\b)"
)
_BEFORE = (
    r"^|\b(?:about|on|of|in|from|to|with|and|or|vs|versus|than|between|does|do|did|is|was|are"
    r"|compare|explain|summari[sz]e|more|save|wrote|what['’]?s)\.? |, "
)
_REFERENCE = re.compile(
    rf"(?:\b(?:{THING}|number|no\.) |#|\[)(?P<marked>\d{{1,3}})\b\]?"
    rf"|\bthe (?P<ordinal>{_ORDINAL})(?: {THING}\b|{_THEN})"
    rf"|(?:^|(?<=\band ))(?P<next>{_ORDINAL})(?: {THING}\b|{_THEN})"
    rf"|(?P<before>{_BEFORE})(?P<bare>\d{{1,2}}){_THEN}",
    re.IGNORECASE,
)
_FIRST_SENTENCE = re.compile(r"[^.!?]{1,40}[.!]+ +(?=\w)")
_REMARK = re.compile(
    r"\b(?:yeah|yes|yep|ok(?:ay)?|right|exactly|correct|good|great|nice|cool|wow|ugh|hmm+|huh|ah|oh"
    r"|makes sense|got it|I see|meant?)\b",
    re.IGNORECASE,
)
_PRONOUN = re.compile(
    rf"\b(?:it|its|they|them|their|he|him|his|she|her|these|those|both|(?:this|that) {THING}"
    rf"|which (?:one|of)|the (?:author|{THING})(?= (?:say|recommend|mention|suggest|about\W*$)))\b"
    r"|\b(?:this|that|there)\W*$"
    r"|\bthe (?:(?:(?:old|new|fast|slow)(?:er)?|same|previous|better) ones?|former|latter)\b"
    # Not the "that" of "what was that command for resizing pictures?".
    r"|(?:(?<!what )|(?!\w+ that(?: [^\s?]+){4}))"
    r"\b(?:is|was|does|did|do|would)(?:n['’]?t)? (?:this|that)\b",
    re.IGNORECASE,
)
_EMPTY_IT = re.compile(r"\bit\b.* (?:to|that|if|whether) \w", re.IGNORECASE)
_ACKNOWLEDGEMENT = re.compile(
    r"(?:ok(?:ay)?\W+|(?:thanks|thank you|wait|great|cool|nice|right|got it|hmm+)[,.!] +)+(?=\w)",
    re.IGNORECASE,
)
_NEW_SUBJECT = re.compile(
    r"(?:(?:an? |on an? )?(?:different|new|another|separate|unrelated)"
    r" (?:topic|subject|question|note)|unrelated|never ?mind|forget (?:it|that)"
    r"|(?:something|(?:a )?(?:different|another) thing)(?: else)?(?= ?:)"
    r"|(?:chang|switch)\w+ (?:of |the )?(?:topic|subject)s?"
    r"|(?:switching|moving(?: on)?|on) to(?: [\w+#]+){1,3}(?= ?:)) ?[:,.–—-]+ (?=\w)",
    re.IGNORECASE,
)
_CARRIES_ON = re.compile(r"(?:and|but|so|what about|how about|same for)\b", re.IGNORECASE)
# In "what delay and jitter does he use?", the "and" only joins two nouns.
_NEW_CLAUSE = re.compile(
    r"[,;:?.] |\b(?:but|if|when|so|because|before|after|that)\b"
    r"|\b(?:and|or)\b(?! (?!wh|how)\w+ (?:do|does|did) $)"
)
# Not the words of a command, as in "the one on bees is done".
_A_FEW_WORDS = r"(?: (?!(?:is|was|are|were|done|read|later|to|can|should)\b)[\w+#.-]+){1,3}"
_SEQUEL = re.compile(
    rf"(?:and )?(?:the rest|all|(?:open )?the {_ORDINAL}(?: {THING})?"
    rf"|(?:just |only )?the(?:{_A_FEW_WORDS} ones?| ones? (?:about|on|from|by){_A_FEW_WORDS})"
    r"|(?:\w+, )?I meant (?!to )[^.?!]{1,40}"
    rf"|(?:give|show) me (?:an? |the |some |another )?{ASPECT.pattern}"
    rf"|(?:any|other)(?:{_A_FEW_WORDS})? (?:posts|articles|papers)(?:{_A_FEW_WORDS})?)"
    r"(?: of them)?(?:,? please)?",
    re.IGNORECASE,
)
_ANY_TIME = re.compile(
    r"(?:(?:and|then|(?:what|how) about|at)\W+)*(?:any ?time|all time|ever|at all)"
    r"(?:\W+(?:at all|then|please))*\W*",
    re.IGNORECASE,
)
_BY_THEM = re.compile(
    r"\b(?:by|from) (?:him|her|(?:the same|this|that) (?:author|person|writer|blog|site))\b"
    r"|\bby them\b|(?:(?<=have )|(?<=else )|(?<=saved )|(?<=anything ))from them\b",
    re.I,
)
_THEIR_WORK = re.compile(
    rf"\b(?:of )?(?P<whose>his|her) (?:other )?(?P<things>{THING})(?<=s)\b", re.I
)
_REJECTION = re.compile(
    r"(?:(?:no|nope|sorry|hmm+)\W+)*"
    r"(?:(?:(?:that['’]?s )?not|(?:the )?wrong) [^.,;:–—]{2,30}?(?:[.,;:–—]| -)\W*)?",
    re.IGNORECASE,
)
_DESCRIBED = re.compile(
    rf"(?:I meant? )?(?:(?:it was |it['’]?s )?(?:the|an?) {THING}|it was|it['’]?s)"
    rf" (?:about|on|by|from|with|where|that)\b|(?:I meant? )?the(?= .* {THING}\W*$)",
    re.IGNORECASE,
)
_UNSURE = re.compile(rf"\b(?:I think|I believe|maybe|{THING}(?=\W*$))", re.IGNORECASE)
_THEY_WROTE = re.compile(r"^(?:and )?what (?:else )?(?:did|has) s?he (?:write|written)\b", re.I)
_INSTEAD = re.compile(r"(?i:(?:and|what about|how about)(?: in| on| for| with)?) (\S+?)\W*")
_ELLIPSIS = re.compile(
    r"(?:(?:and|but|so|since|by|for)\W+)*"
    r"(?P<asks>(?:why|when|where|who|whom|how|what(?= for)|(?:with|from|to|by|on|in) what)"
    r"(?: (?:not|so|come|for|much|many|long|often|exactly|(?:is|was)(?= that)|that))*)"
    r"(?: one)?\W*",
    re.IGNORECASE,
)
_QUESTION_WORD = re.compile(r"^(?:(?:and|but|so) )?(?:why|when|where|who|what|which|how) ", re.I)
# The words in which one recalls a text, and which are not to be looked for in it.
_SOME_TEXT = rf"(?:(?:an?|that|some) (?:blog )?{THING}|something|somewhere|one)"
_RECALLING = re.compile(
    r"\b(?:(?:I (?:\w+ly |think I |seem to )?(?:remember|recall|saved)(?: reading| seeing)?"
    r"|some(?:one|body) (?:wrote|said|argued)|did(?:n['’]?t)? s?he (?:also )?write"
    rf"|(?:what|how) about)(?: {_SOME_TEXT})?"
    rf"|(?:I (?:think I )?(?:read|saw)|there (?:was|is)|wasn['’]?t there)(?: also)?"
    rf" {_SOME_TEXT})\b",
    re.IGNORECASE,
)
_BEFORE_QUESTION = re.compile(
    r"(?<=[.?!]) +|, (?=(?:wh(?:at|y|o|ich|en|ere)|how|d(?:id|oes)(?:n['’]?t)?|right\W*$)\b)", re.I
)
_VERSION = re.compile(r"\b\d+(?:\.\d+)*\b")
_NAME = re.compile(r"(?<=\w )[A-Z][\w+#]+")


@dataclass(frozen=True)
class Reference:
    number: int  # from 1; the last is -1
    is_ordinal: bool  # a place in a list, whatever number is printed beside it


def references_in(question: str, count: int) -> tuple[list[Reference], str]:
    """Return the items that the question points at, and the question with "it" in their place.

    A number over `count` is returned only if it can mean nothing but an item, as in "#12".
    """
    references: list[Reference] = []

    def take(found: re.Match[str]) -> str:
        ordinal = found["ordinal"] or found["next"]
        word = (found["marked"] or ordinal or found["bare"]).lower()
        named = dict(zip(_ORDINALS, range(1, 11), strict=True)) | {"last": -1}
        number = named.get(word) or int(word.rstrip("stndrh"))
        if found["bare"] and not 0 < number <= count:
            return found[0]
        references.append(Reference(number, bool(ordinal)))
        return f"{found['before'] or ''}it"

    rest = _REFERENCE.sub(take, re.sub(r"(?i)\bwhats\b", "what's", question)) if count else question
    return list(dict.fromkeys(references)), without_remark(rest)


def has_loose_pronoun(question: str) -> bool:
    """Whether a pronoun has nothing in the question to stand for.

    In "What is Bitcoin and how does it work?" it has: an earlier clause names something.
    So it has in "Why did Okafor sell her pump?".
    """
    if not (pronoun := _PRONOUN.search(question)):
        return False
    *earlier, own = _NEW_CLAUSE.split(question[: pronoun.start()])
    is_named = pronoun[0] in ("his", "her", "its", "their") and _NAME.search(own)
    return not (is_named or any(map(focus_of, earlier)))


def may_point_nowhere(question: str) -> bool:
    """Whether its "it" may stand for nothing, as in "how long does it take to proof a loaf?"."""
    return bool(_EMPTY_IT.search(question))


def without_remark(question: str) -> str:
    """Drop an opening such as "Yes, that post.", whose words would be looked for too."""
    found = _FIRST_SENTENCE.match(question)
    is_idle = found and not (focus_of(_REMARK.sub("", found[0])) or _REFERENCE.search(found[0]))
    return (
        question[found.end() :] if found and is_idle and not other_item_in(question) else question
    )


def without_acknowledgement(question: str) -> str:
    """Drop the "OK," or "Thanks!" with which a turn opens, so that no later rule need know it."""
    return question[found.end() :] if (found := _ACKNOWLEDGEMENT.match(question)) else question


def without_change_of_subject(question: str) -> str:
    return question[found.end() :] if (found := _NEW_SUBJECT.match(question)) else question


def only_points(text: str) -> bool:
    """Whether it is like "the rest" or "the bees one": after an answer, a question by itself."""
    text = without_acknowledgement(text)
    if text.endswith("?") and _NEW_SUBJECT.match(text):
        return True
    text = text.strip(' \n."“”')
    is_sequel = _SEQUEL.fullmatch(text) or drops_the_period(text) or other_item_in(text)
    return bool(is_sequel) or asks_for_code(text) or asks_for_the_like(text)


def drops_the_period(question: str) -> bool:
    return bool(_ANY_TIME.fullmatch(question))


def is_elliptic(question: str) -> bool:
    return bool(_ELLIPSIS.fullmatch(question))


def carries_on(question: str) -> bool:
    return bool(_CARRIES_ON.match(question))


def with_author(question: str, name: str) -> str:
    """Put a name in "what else did he write?" and "anything by her?"."""
    named = _BY_THEM.sub(lambda _: f"from {name}", question)
    named = _THEIR_WORK.sub(lambda found: f"{found['things']} from {name}", named)
    return _THEY_WROTE.sub(lambda _: f"posts from {name}", named)


def unknown_owner(question: str) -> str:
    """Return the "his" of "his posts", where `with_author` has had no name to put."""
    return found["whose"] if (found := _THEIR_WORK.search(question)) else ""


def other_item_in(text: str) -> tuple[str, str] | None:
    """Return "bees" and "why?" for "no, not that. The one about bees. Why?"."""
    opening = _REJECTION.match(text)
    if not (opening and opening[0]):
        return None
    naming, *question = re.split(r"(?<=[.?]) +", text[opening.end() :], maxsplit=1)
    described = _DESCRIBED.match(naming)
    words = described and focus_of(_UNSURE.sub("", naming[described.end() :])).strip(" ,.?")
    return (words, "".join(question)) if words else None


def recollection_in(text: str) -> tuple[str, str] | None:
    """Return "on bees" and "why?" for "I read something on bees. Why?"."""
    opening, *rest = _BEFORE_QUESTION.split(text, maxsplit=1)
    described, count = _RECALLING.subn("", opening)
    if not (count and rest and subject_words(described)) or references_in(opening, 1)[0]:
        return None
    question = rest[0] if _REMARK.sub("", rest[0]).strip(" ?") else ""
    return " ".join(described.split()).strip(".?!"), question


def means_several(question: str) -> bool:
    return bool(
        re.search(r"(?i)\b(?:them|these|those|both|each|either|which (?:one|of))", question)
    )


def asked_again(question: str, earlier: str) -> str:
    """Turn "and 1.21?" into the earlier question with that for its one number or name, or ""."""
    if not (new := name_alone(question)):
        return ""
    term = term_in(earlier)
    if _VERSION.search(new):
        old = _VERSION.findall(earlier)
    else:
        old = [term] if term and is_a_name(term, earlier) else _names_in(earlier)
    if len(old) != 1:
        return ""
    return re.sub(rf"(?<!\w){re.escape(old[0])}(?!\w)", lambda _: new, earlier)


def name_alone(question: str) -> str:
    """Return the name or the number that is all that "and Raft?" or "what about 1.21?" asks."""
    found = _INSTEAD.fullmatch(question)
    return found[1] if found and _names_in(f"of {found[1]}") else ""


def _names_in(question: str) -> list[str]:
    """Return the words with a capital or, as a phone's user may type none, the unusual ones."""
    later = re.findall(r"(?<= )\w[\w+#.]*(?<!\.)", question)
    return _NAME.findall(question) or [word for word in later if not is_ordinary(word)]


def in_full(question: str, last: str) -> str:
    """Turn "why?" after "Did they drop it?" into "why did they drop it?". Any other is kept."""
    if not (found := _ELLIPSIS.fullmatch(question)) or not focus_of(last):
        return question
    return f"{found['asks']} {_QUESTION_WORD.sub('', last[0].lower() + last[1:])}"
