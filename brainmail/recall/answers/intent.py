"""What a question wants of an item: a passage, its gist, its code or its like."""

import re

from brainmail.library.item import Item
from brainmail.recall.search.words import content_words, words_of
from brainmail.text.stems import english_stems

THING = "(?:one|item|article|link|note|source|piece|story|post|paper)s?"
# Words that say what to do with the items, and not what to look for in them.
_HANDLING = re.compile(
    rf"\b(?:{THING}|tell|say|says|said|more|else|explain|elaborate|expand|details?|summar\w+"
    r"|differ\w*|compar\w+|contrast|relat(?:e|es|ed)|common|versus|vs|agree|disagree|mean|means"
    r"|main|key(?= (?:point|idea|takeaway|thing|lesson|message))|points?"
    r"|ideas?|gist|takeaways?|talk|discuss|please|thanks|mentions?|go on"
    r"|matters?|important|interesting|think|worth|read|reading|happened|recap|continue|simpl\w+|again"
    r"|show|give|open(?! source)|like(?: I['’]?m (?:five|5))?|know|tl;?dr|eli5|remind|find"
    r"|quote)\b(?!-)",
    re.IGNORECASE,
)
# What may be asked of any text, and so names no subject.
ASPECT = re.compile(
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
_LIKENESS = re.compile(
    r"\b(?:similar|related|(?:else|more|anything|something|others?|\w+s) like"
    r"(?= (?:it|this|that|these|those)\b))\b",
    re.IGNORECASE,
)
_NARROWED = re.compile(r"(?P<rest>.+?) (?:for|in|on|about) (?P<subject>[^?]+?)[?.! ]*", re.I)
_OF_MY_SAVES = re.compile(r"\b(?:saved?|got|(?:any|some)thing|stuff|things|others?)\b", re.I)
_OF_THE_SAVE = re.compile(
    r"\b(?:I|my|sav\w+|wr[io]t\w+|publish\w+|posted|read\w*|mostly|mainly"
    r"|(?:it|this|that) (?:from|by)"
    r"|(?:author|link|url|site|website|blog|domain|source|topic|subject|theme|tag|post|article"
    r"|highlight|remark|annotation)s?|how long (?:is|are) (?:it|this|that|they)|whose)\b",
    re.IGNORECASE,
)
_ASKS_A_FACT = re.compile(
    r"\b(?:why|when|where|who|how(?! about)|what (?:will|for|if|.*\bdoing))\b"
    r"|^(?:can|could|does|did|will|should) (?:it|they|he|she)\b",
    re.IGNORECASE,
)
_WHAT_WAS_DONE = re.compile(
    r"(?:(?:and|but|so) )?what (?:did|do|does|should|can|will) (?!it\b|this\b|that\b)", re.I
)


def names_the_save(question: str) -> bool:
    return bool(_OF_THE_SAVE.search(question))


def asks_beyond_the_gist(question: str) -> bool:
    """Tell "why?" and "what did they do about it?" from "what is it about?"."""
    if re.match(r"(?i)wh(?:y|en|ere)\b", question):  # as in "why did they give up?"
        return True
    is_pointed = _WHAT_WAS_DONE.match(question) or _ASKS_A_FACT.search(question)
    return bool(is_pointed) and not is_handled(re.sub(rf"\b{THING}\b", "", question))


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
    return content_words(ASPECT.sub(" ", focus_of(question)))


def asks_for_code(question: str) -> bool:
    return bool(_FOR_CODE.fullmatch(question))


def asks_for_the_like(question: str) -> bool:
    """Whether it is "anything similar?" or "more like this", and no more."""
    rest, count = _LIKENESS.subn(" ", question)
    return bool(count) and not focus_of(_OF_MY_SAVES.sub(" ", rest))


def like_on(question: str) -> str | None:
    """Return "bees" for "anything similar for bees?", and "" for "anything similar?"."""
    if asks_for_the_like(question):
        return ""
    found = _NARROWED.fullmatch(question)
    return found["subject"] if found and asks_for_the_like(found["rest"]) else None


def asks_for_a_fact(question: str) -> bool:
    """Whether it wants a passage and not the gist, even with no more than "where was he?"."""
    return bool(focus_of(question) or (_ASKS_A_FACT.search(question) and not is_handled(question)))


def focus_of(question: str) -> str:
    """Return what a question about known items asks of them, or "" if it asks for their gist."""
    rest = " ".join(_HANDLING.sub(" ", question).split())
    return rest if content_words(rest) else ""
