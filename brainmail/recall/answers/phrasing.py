"""How people put a question about the library: after a lead-in, among remarks, or in an idiom."""

import re
from dataclasses import replace
from datetime import date

from brainmail.models.words import general_stems, is_ordinary
from brainmail.recall.answers.inquiry import Inquiry, ParsedQuestion, has_vocabulary, take_apart
from brainmail.recall.search.query import Exists
from brainmail.recall.search.words import content_words
from brainmail.text.dates import find_period
from brainmail.text.stems import english_stems

_IT = r"(?:(?:it|that|this)(?: one)?|the (?P<{}>.+?) (?:post|article|paper|one))"
_ITS_STATE = re.compile(
    rf"(?:and )?(?:(?:have|did) I (?:\w+ )?(?:read|finish(?:ed)?|star(?:red)?) {_IT.format('read')}"
    rf"|is {_IT.format('is')} (?:\w+ )?(?:done|unread|starred))(?: yet| already)?\W*",
    re.IGNORECASE,
)
_WHEN_DUE = re.compile(
    r"when(?:['’]?s| is) (?:my|the(?=.* due)) (\w+(?: \w+)??)(?: due)?\W*", re.IGNORECASE
)
_HOW_MANY = re.compile(
    r"(?i:how many) (\w+)s (?=(?i:did I save|have I saved)|(?<=[A-Z]s )(?i:have I got|do I have))"
)
_HOLIDAY = re.compile(
    r"\b((?:christ|x)mas (?:day|eve)|new year['’]?s (?:day|eve))\b"
    r"|\b(?:over|during|around) (?:christ|x)mas(?: week)?\b",
    re.IGNORECASE,
)
_SOME_TIME = re.compile(
    r" (?:(?:a (?:while|bit)|some time|ages|(?<!how )long) (?:back|ago)|the other day"
    r"|at some point)\b",
    re.IGNORECASE,
)
_FOR_ADVICE = re.compile(
    r"(?:(?:and|but|so) )?(?:how (?:do|does|can|should|would|to)|why|(?:when )?(?:should|can) I"
    r"(?! see| have| get)"
    r"|what are (?=\w+\W*$))\b",
    re.IGNORECASE,
)
_WHAT_THEY_WROTE = re.compile(
    r"^what (?:did|has) (?!I )(.{2,40}?) writ(?:e|ten) (?:about|on) ", re.I
)
_SUBJECT_FIRST = re.compile(
    r"^(?:(?:and )?(?:what|how) about|on) ([^,?]+)[,?] (what (?:did|have) I saved?)\W*$", re.I
)
_TAKEN_WHEN = re.compile(
    r"\b(photo|picture|screenshot|video|recording|memo)s (?:that |(?:did |have )(?=I))?(?:I )?"
    r"(?:taken?|took|shoo?t|record(?:ed)?)\b",
    re.IGNORECASE,
)
_TO_READ_ON = re.compile(
    r"^(?P<hurry>[^,.]*\b(?:min(?:ute)?s?|hour)\b[^,.]*[,.] )?(?:got |is there )?"
    r"(?P<asked>(?:give me|recommend|suggest)(?: me)? )?(?:something|anything)"
    r"(?(asked)|(?(hurry)|(?= good| interesting| to read)))(?: short| quick| good| interesting)?"
    r"(?: to read)? (?:about|on) (?P<subject>.+?)(?: to read)?\W*$",
    re.IGNORECASE,
)
_BETWEEN_REMARKS = re.compile(r"(?<=[.?!])\s+|,? so (?!far)")
_ASKING = re.compile(
    r"\b(?:wh(?:at|ats|ich|en|o)|how|(?:did|do|have) I|list|show|any(?:thing)?)\b", re.IGNORECASE
)
_LEAD_IN = re.compile(rf".{{1,80}}?(?={_ASKING.pattern})", re.IGNORECASE)
_NARROWS = re.compile(r"\b(?:about|on|from|by|under|those|these|them)\b", re.IGNORECASE)
_CHAT = frozenset(
    str.split(
        "brainmail hey hi btw fyi please pls thanks ok okay hm hmm um oh"
        " sorry quick random curiosity remind tell"
    )
)
_SIGN_OFF = re.compile(
    r",? (?:anyway|again|btw|by the way|or so|ideally|if possible)(?=\W*$)", re.IGNORECASE
)
_ONLY_THOSE = re.compile(r"^(?:just|only) the (\S+(?: \S+)?) ones\b", re.IGNORECASE)


def parse_inquiry(question: str, today: date, exists: Exists) -> ParsedQuestion | None:
    """Return what the question asks of the library, or None if it asks for something else."""
    question = _SIGN_OFF.sub("", question)
    readings = (_after_lead_in, _parse, _among_remarks)
    return next(filter(None, (read(question, today, exists) for read in readings)), None)


def _after_lead_in(text: str, today: date, exists: Exists) -> ParsedQuestion | None:
    """Read "sorry, one more: how many…?" without its lead-in, and "bees: how many…?" with it."""
    found = None if _ASKING.match(text) else _LEAD_IN.match(text)
    if not found or not (said := content_words(lead := found[0].strip(" ,.:;–—-"))):
        return None
    asked = text[found.end() :]
    if is_topic := exists("topic", lead) and not found[0].rstrip().endswith(lead):
        asked = f"{asked.rstrip(' ?.')} about {lead}"
    elif not _is_idle(lead, today, exists):
        return None
    parsed = _parse(asked, today, exists)
    if not (parsed and parsed.stands_alone) or parsed.points_back or parsed.inquiry == Inquiry():
        return None
    is_chat = english_stems(w for w in said if w not in _CHAT) <= general_stems("en")
    return replace(parsed, has_remarks=not (is_topic or is_chat))


def _is_idle(lead: str, today: date, exists: Exists) -> bool:
    """Whether it has only everyday words, none of which could narrow a list."""
    words = {*content_words(lead)} - _CHAT
    is_plain = all(is_ordinary(word) and not exists("topic", word) for word in words)
    return is_plain and not (
        _NARROWS.search(lead) or has_vocabulary(lead) or find_period(lead, today)
    )


def _among_remarks(text: str, today: date, exists: Exists) -> ParsedQuestion | None:
    """Read "What did I save on Zig? I have a talk to give.", with each remark that narrows it."""
    parts = _BETWEEN_REMARKS.split(text.strip())
    asked = [part for part in parts if part.endswith("?")]
    if len(asked) != 1 or not (parsed := _parse(kept := asked[0], today, exists)):
        return None
    if parsed.inquiry == Inquiry() or (parsed.points_back and kept != parts[0]):
        return None  # what it is about may be in a remark
    for remark in parts[parts.index(kept) + 1 :]:
        if narrowed := _parse(f"{kept} {remark}", today, exists):
            kept, parsed = f"{kept} {remark}", narrowed
    return replace(parsed, has_remarks=True) if parsed.is_own or parsed.inquiry.states else None


def _parse(question: str, today: date, exists: Exists) -> ParsedQuestion | None:
    text = _SOME_TIME.sub("", " ".join(question.split()))
    if _FOR_ADVICE.match(text):
        return None
    state = _ITS_STATE.fullmatch(text)
    if state and not has_vocabulary(title := state["read"] or state["is"] or ""):
        asked = Inquiry(wants="state", subjects=(title,) if title else ())
        return ParsedQuestion(asked, bool(title), bool(title), not title)
    if due := _WHEN_DUE.fullmatch(text):  # if there is no such to-do, an article may say
        return ParsedQuestion(Inquiry(kind="todo", subjects=(due[1],)), False, True, False)
    return take_apart(_in_plain_words(text, exists), today, exists)


def _in_plain_words(text: str, exists: Exists) -> str:
    text = _HOLIDAY.sub(_days_of_holiday, text)
    counted = _HOW_MANY.match(text)
    if counted and not has_vocabulary(f"many {counted[1]}s", or_any_item=True):
        text = f"how many {counted[1]} posts {text[counted.end() :]}"
    text = _SUBJECT_FIRST.sub(r"\2 about \1", text)
    if (only := _ONLY_THOSE.match(text)) and exists("topic", only[1]):
        text = f"those about {only[1]}{text[only.end() :]}"
    text = _WHAT_THEY_WROTE.sub(r"posts from \1 about ", text)
    if wish := _TO_READ_ON.match(text):
        text = f"{'shortest ' * bool(wish['hurry'])}unread posts about {wish['subject']}"
    return _TAKEN_WHEN.sub(r"\1s published", text)  # the day of taking is kept as that


def _days_of_holiday(found: re.Match[str]) -> str:
    """Only here are these days of saving: to a search, "Christmas Eve" is a subject."""
    name = (found[1] or "").lower()
    if name.startswith("new"):
        return "31 December" if name.endswith("eve") else "1 January"
    return f"{24 if name.endswith('eve') else 25} December" if name else "from 24 to 31 December"
