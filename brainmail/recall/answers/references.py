"""How a question points back: by number ("the second one") or by pronoun ("how fast is it?")."""

import re
from dataclasses import dataclass

from brainmail.library.item import Item
from brainmail.recall.search.words import content_words, words_of
from brainmail.text.stems import english_stems
from brainmail.text.when import ORDINALS

_ORDINALS = ORDINALS[:10]
_THING = "(?:one|item|article|link|note|source|piece|story|post|paper)s?"
_ORDINAL = rf"(?:{'|'.join(_ORDINALS)}|last|\d{{1,2}}(?:st|nd|rd|th))"
# A bare number or ordinal points at an item only if no noun follows it, as one does in "the first
# president" and "3 ways".
_THEN = (
    r"(?=\s*(?:$|[?!;)]|[.,:](?!\d))|['’]s\b| (?:and|or|vs|versus|with|from|about|on|in|is|was"
    r"|says?|said|mean|have|has|differs?|different|compares?|relates?|related|agree|disagree|please"
    r"|argues?|claims?|mentions?|recommends?|suggests?|worth|again|for"
    r"|then|too|now|at|by|to (?:the|\d+))\b)"
)
_BEFORE = (
    r"^|\b(?:about|on|of|in|from|to|with|and|or|vs|versus|than|between|does|do|did|is|was|are"
    r"|compare|explain|summari[sz]e|more|save|wrote|what['’]?s)\.? |, "
)
_REFERENCE = re.compile(
    rf"(?:\b(?:{_THING}|number|no\.) |#|\[)(?P<marked>\d{{1,3}})\b\]?"
    rf"|\bthe (?P<ordinal>{_ORDINAL})(?: {_THING}\b|{_THEN})"
    rf"|(?:^|(?<=\band ))(?P<next>{_ORDINAL})(?: {_THING}\b|{_THEN})"
    rf"|(?P<before>{_BEFORE})(?P<bare>\d{{1,2}}){_THEN}",
    re.IGNORECASE,
)
_PRONOUN = re.compile(
    rf"\b(?:it|its|they|them|their|he|him|his|she|her|these|those|both|(?:this|that) {_THING}"
    rf"|which (?:one|of)|the (?:author|{_THING})(?= (?:say|recommend|mention|suggest|about\W*$)))\b"
    r"|\b(?:this|that|there)\W*$"
    # Not the "that" of "what was that command for resizing pictures?".
    r"|(?:(?<!what )|(?!\w+ that(?: [^\s?]+){4}))"
    r"\b(?:is|was|does|did|do|would)(?:n['’]?t)? (?:this|that)\b",
    re.IGNORECASE,
)
_EMPTY_IT = re.compile(r"\bit\b.* (?:to|that|if|whether) \w", re.IGNORECASE)
_NEW_SUBJECT = re.compile(
    r"(?:ok(?:ay)?\W+)?(?:(?:an? |on an? )?(?:different|new|another|separate|unrelated)"
    r" (?:topic|subject|question|note)|unrelated|never ?mind"
    r"|(?:chang|switch)\w+ (?:of |the )?(?:topic|subject)s?"
    r"|(?:switching|moving(?: on)?|on) to(?: [\w+#]+){1,3}(?= ?:)) ?[:,.–—-]+ (?=\w)",
    re.IGNORECASE,
)
_CARRIES_ON = re.compile(r"(?:ok(?:ay)?\W+)?(?:and|but|so|what about|how about)\b", re.IGNORECASE)
_NEW_CLAUSE = re.compile(r"[,;:?.] |\b(?:and|but|or|if|when|so|because|before|after|that)\b")
# Words that say what to do with the items, and not what to look for in them.
_HANDLING = re.compile(
    rf"\b(?:{_THING}|tell|say|says|said|more|else|explain|elaborate|expand|details?|summar\w+"
    r"|differ\w*|compar\w+|contrast|relat(?:e|es|ed)|common|versus|vs|agree|disagree|mean|means"
    r"|main|key(?= (?:point|idea|takeaway|thing|lesson|message))|points?"
    r"|ideas?|gist|takeaways?|talk|discuss|please|thanks|mentions?|go on"
    r"|matters?|important|interesting|think|worth|read|reading|happened|recap|continue|simpl\w+|again"
    r"|show|give|open(?! source)|like(?: I['’]?m (?:five|5))?|know|tl;?dr|eli5|remind|find"
    r"|quote)\b(?!-)",
    re.IGNORECASE,
)
# What may be asked of any text, and so names no subject.
_ASPECT = re.compile(
    r"\b(?:example|downside|drawback|catch|caveat|limitation|trade-?off|pro|con|benefit|advantage"
    r"|alternative|problem|solution|fix|reason|conclusion|result|number|step|evidence|instead"
    r"|recommend(?:ation)?|suggest(?:ion)?|advice|solve|work|code|command|snippet)s?\b",
    re.IGNORECASE,
)
_FOR_CODE = re.compile(
    r"(?!what is \w+\W*$|what['’]s \w+\W*$)"  # "what is JSON?"
    r"(?:(?:and|please|can you|show|give|quote|paste|what['’]s|what (?:is|was)|me|just|the|its"
    r"|that)\W+)+(?:code|command|snippet|script|query|sql|yaml|json|config)"
    r"(?:\W+(?:please|again|for (?:it|that)))?\W*",
    re.IGNORECASE,
)
# Not the words of a command, as in "the one on bees is done".
_A_FEW_WORDS = r"(?: (?!(?:is|was|are|were|done|read|later|to|can|should)\b)[\w+#.-]+){1,3}"
_SEQUEL = re.compile(
    rf"(?:and )?(?:the rest|all|(?:open )?the {_ORDINAL}(?: {_THING})?"
    rf"|(?:just |only )?the(?:{_A_FEW_WORDS} ones?| ones? (?:about|on|from|by){_A_FEW_WORDS})"
    rf"|(?:give|show) me (?:an? |the |some |another )?{_ASPECT.pattern}"
    rf"|(?:any|other)(?:{_A_FEW_WORDS})? (?:posts|articles|papers)(?:{_A_FEW_WORDS})?)"
    r"(?: of them)?(?:,? please)?",
    re.IGNORECASE,
)
_ANY_TIME = re.compile(
    r"(?:(?:and|ok|okay|then|(?:what|how) about|at)\W+)*(?:any ?time|all time|ever|at all)"
    r"(?:\W+(?:at all|then|please))*\W*",
    re.IGNORECASE,
)
_LIKENESS = re.compile(
    r"\b(?:similar|related|(?:else|more|anything|something|others?|\w+s) like"
    r"(?= (?:it|this|that|these|those)\b))\b",
    re.IGNORECASE,
)
_OF_MY_SAVES = re.compile(r"\b(?:saved?|got|(?:any|some)thing|stuff|things|others?)\b", re.I)
_OF_THE_SAVE = re.compile(
    r"\b(?:I|my|sav\w+|wr[io]t\w+|publish\w+|posted|read\w*|mostly|mainly"
    r"|(?:it|this|that) (?:from|by)"
    r"|(?:author|link|url|site|website|blog|domain|source|topic|subject|theme|tag|post|article"
    r"|highlight|remark|annotation)s?|how long (?:is|are) (?:it|this|that|they)|whose)\b",
    re.IGNORECASE,
)
_BY_THEM = re.compile(
    r"\b(?:by|from) (?:him|her|(?:the same|this|that) (?:author|person|writer|blog|site))\b", re.I
)
_THEY_WROTE = re.compile(r"^(?:and )?what (?:else )?(?:did|has) s?he (?:write|written)\b", re.I)
_INSTEAD = re.compile(r"(?i:(?:and|what about|how about)(?: in| on| for| with)?) (\S+?)\W*")
_ELLIPSIS = re.compile(
    r"(?:(?:ok(?:ay)?|and|but|so|since|by|for)\W+)*"
    r"(?P<asks>(?:why|when|where|who|whom|how|what(?= for)|(?:with|from|to|by|on|in) what)"
    r"(?: (?:not|so|come|for|much|many|long|often|exactly|(?:is|was)(?= that)|that))*)"
    r"(?: one)?\W*",
    re.IGNORECASE,
)
_ASKS_A_FACT = re.compile(
    r"\b(?:why|when|where|who|how(?! about)|what (?:will|for|if|.*\bdoing))\b"
    r"|^(?:can|could|does|did|will|should) (?:it|they|he|she)\b",
    re.IGNORECASE,
)
_QUESTION_WORD = re.compile(r"^(?:(?:and|but|so) )?(?:why|when|where|who|what|which|how) ", re.I)
_WHAT_WAS_DONE = re.compile(
    r"(?:(?:and|but|so) )?what (?:did|do|does|should|can|will) (?!it\b|this\b|that\b)", re.I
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
    return list(dict.fromkeys(references)), rest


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


def without_change_of_subject(question: str) -> str:
    return question[found.end() :] if (found := _NEW_SUBJECT.match(question)) else question


def only_points(text: str) -> bool:
    """Whether it is like "the rest" or "the bees one": after an answer, a question by itself."""
    text = text.strip(' \n."“”')
    is_sequel = _SEQUEL.fullmatch(text) or drops_the_period(text)
    return bool(is_sequel) or asks_for_code(text) or asks_for_the_like(text)


def drops_the_period(question: str) -> bool:
    return bool(_ANY_TIME.fullmatch(question))


def names_the_save(question: str) -> bool:
    return bool(_OF_THE_SAVE.search(question))


def is_elliptic(question: str) -> bool:
    return bool(_ELLIPSIS.fullmatch(question))


def carries_on(question: str) -> bool:
    return bool(_CARRIES_ON.match(question))


def asks_beyond_the_gist(question: str) -> bool:
    """Tell "why?" and "what did they do about it?" from "what is it about?"."""
    is_pointed = _WHAT_WAS_DONE.match(question) or _ASKS_A_FACT.search(question)
    return bool(is_pointed) and not is_handled(re.sub(rf"\b{_THING}\b", "", question))


def is_handled(question: str) -> bool:
    """Whether it says what to do with an item, as "tell me about" and "explain" do."""
    return bool(_HANDLING.search(question))


def seeks_a_passage(question: str) -> bool:
    """ "Where do I find the manual?" does, and "find the manual" does not."""
    return bool(_ASKS_A_FACT.match(question)) or not is_handled(question)


def is_title_of(question: str, item: Item) -> bool:
    """Whether the question only names the item: by words of its title, and its author or site."""
    title = english_stems(words_of(item.title))
    by = english_stems(words_of(f"{item.author or ''} {item.site}"))
    # A site's name often has the surname alone.
    focus = re.sub(
        r"\b[A-Z][a-z]+ ([A-Z][a-z]+)",
        lambda name: name[1] if english_stems([name[1]]) <= by else name[0],
        focus_of(question),
    )
    asked = english_stems(words_of(" ".join(content_words(focus))))
    return asked <= title | by and not asked.isdisjoint(title) and bool(item.summary)


def subject_words(question: str) -> list[str]:
    """Return the words that may name a subject. "Any downsides?" has none."""
    return content_words(_ASPECT.sub(" ", focus_of(question)))


def asks_for_code(question: str) -> bool:
    return bool(_FOR_CODE.fullmatch(question))


def asks_for_the_like(question: str) -> bool:
    """Whether it is "anything similar?" or "more like this", and no more."""
    rest, count = _LIKENESS.subn(" ", question)
    return bool(count) and not focus_of(_OF_MY_SAVES.sub(" ", rest))


def with_author(question: str, name: str) -> str:
    """Put a name in "what else did he write?" and "anything by her?"."""
    named = _BY_THEM.sub(lambda _: f"from {name}", question)
    return _THEY_WROTE.sub(lambda _: f"posts from {name}", named)


def asked_again(question: str, earlier: str) -> str:
    """Turn "and 1.21?" into the earlier question with that for its one number or name, or ""."""
    if found := _INSTEAD.fullmatch(question):
        for kind in (_VERSION, _NAME):
            if kind.search(f"of {found[1]}") and len(kind.findall(earlier)) == 1:
                return kind.sub(lambda _: found[1], earlier)
    return ""


def in_full(question: str, last: str) -> str:
    """Turn "why?" after "Did they drop it?" into "why did they drop it?". Any other is kept."""
    if not (found := _ELLIPSIS.fullmatch(question)) or not focus_of(last):
        return question
    return f"{found['asks']} {_QUESTION_WORD.sub('', last[0].lower() + last[1:])}"


def asks_for_a_fact(question: str) -> bool:
    """Whether it wants a passage and not the gist, even with no more than "where was he?"."""
    return bool(focus_of(question) or (_ASKS_A_FACT.search(question) and not is_handled(question)))


def focus_of(question: str) -> str:
    """Return what a question about known items asks of them, or "" if it asks for their gist."""
    rest = " ".join(_HANDLING.sub(" ", question).split())
    return rest if content_words(rest) else ""
