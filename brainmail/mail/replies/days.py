"""The day that a clause gives, in words that a snooze can read."""

import re
from dataclasses import replace

from brainmail import clock
from brainmail.mail.replies.clauses import Clause
from brainmail.mail.replies.references import Unsure
from brainmail.mail.replies.vocabulary import DAY, HOUR, ITEMS, LEANING_DAY, VAGUE_DAY, WHEN
from brainmail.text.when import read_when, time_alone

WHICH_DAY = "Until which day? Answer with one, such as “Friday” or “in two weeks”."
# Of what `day_of` returns, the days that are counted from another.
COUNTED_DAY = re.compile(r"^(?:by|that) | before |(?:earlier|later)$")
MOVES = re.compile(r"\b(?:move|push|bump|shift|punt|postpone|delay)\b")
THESE_DAYS = re.compile(r"(?:for )?(?:this (?:week|month|evening|afternoon)|tonight|a while)")

_LEAD = re.compile("^(?:to|until|till|for|on) ")
_NOT_THAT_DAY = re.compile(rf",? (?:and )?not {WHEN.pattern}")
_LONGEST_DAY = 100  # characters
_PAST_OR_FUTURE = re.compile(
    r"(?:on |at |in )?(?:the weekend|this (?:afternoon|evening)|[a-z]+day(?: \w+)?|\d.*|[a-z]+)"
)
_UNREAD = re.compile(rf"(?<=^snooze {ITEMS} ).+|\b(?:until|till|after|(?<={ITEMS} )to) .+")
_OF_ANOTHER_DAY = re.compile(r"\b(?:before(?:hand)?|earlier|ahead|in advance)\b")
_AHEAD_OF_ANOTHER = re.compile(r"\b(?:min(?:ute)?|hour|day|week|month)s? before \w")
_PADDING = re.compile(r"\b(?:some ?time|later(?! in)|more|about|like|around|over) | or (?:two|so)")
_SPAN = re.compile(
    r"(?:an?|\d+|one|two|three|four|five|a couple(?: of)?|a few) (?:day|week|month)s?"
)
_SOONER = re.compile(rf"\b(?:earlier|sooner)\b|\bbring {ITEMS} forward\b|\bmove {ITEMS} up\b")
_THE_SAME = re.compile(r"\bsame (?:day|time)\b")
_THE_SAME_TIME = re.compile(r",? (?:at )?(?:the )?same time$")  # which a snooze keeps anyway
_THEN = re.compile(
    r"(?: (?:until|till|to|for|by))? (?:then|that day)\b| (?:until|till|when) [\w' ]+ back$"
)
_MAY_HAVE_A_DAY = {"snooze", "move", "back", "full", "read", "save", "keep", "leave", "delete"}


def day_of(clause: Clause) -> str:
    """Return the day as it was written, or "" to leave it open."""
    if clause.days and (leaning := LEANING_DAY.fullmatch(_LEAD.sub("", clause.days[0]))):
        direction = "before" if clause.days[1:] else "earlier"
        shift = re.sub("before.*|in advance|sooner", direction, leaning[0])
        return " ".join([re.sub(r"after\b.*", "later", shift), *clause.days[1:2]])
    if not clause.days or _AHEAD_OF_ANOTHER.search(clause.written()):
        return _unread_day(clause)
    days = [_plainer(day) for day in clause.days if not re.search(rf"\b{VAGUE_DAY}$", day)]
    if ends := [day for day in days if re.match("to |until |till ", day)]:
        return ends[-1]  # "from Friday to Monday"
    day = " ".join(days)
    if day.endswith("next week") and _THE_SAME.search(clause.text):
        return "a week later"
    if span := _SPAN.fullmatch(day.removeprefix("by ")):
        if _SOONER.search(clause.text):
            return f"{span[0]} earlier"
        if f"{DAY} later" in clause.text or "later" in clause.days:
            return f"{span[0]} later"
    return f"by {day}" if _SPAN.match(day) and MOVES.search(clause.text) else day


def is_a_day(text: str) -> bool:
    """Whether all of it is a day or a time, as "the 13th" is once it can be no item."""
    return len(text) <= _LONGEST_DAY and read_when(text, clock.now()) is not None


def readable_day(text: str) -> str:
    """Return the day and time of words that are known to give one, or "" if they cannot be read."""
    text = re.sub(r"^(?:to )?(?=\d\d?$)|\baround (?=\d\d?$)", "at ", text.lower())
    text = _NOT_THAT_DAY.sub("", text)
    parts = [found[0] for found in WHEN.finditer(text)]
    is_parted = parts[1:] and not re.search(r"\b(?:before|after|not)\b", text)
    readings = (_THE_SAME_TIME.sub("", text), *[" ".join(parts)] * bool(is_parted))
    return next(filter(is_a_day, readings), "")


def is_ahead(clause: Clause, is_sunday: bool) -> bool:
    """Tell "read 2 tomorrow" from "I read 2 on Friday"."""
    if clause.has("future") or not re.search(rf"(?<!a {DAY} )\bread\b", clause.text):
        return True
    day = clause.days[0]
    may_be_past = re.search(r"\bi(?:'ve)?\b", clause.text) or _PAST_OR_FUTURE.fullmatch(day)
    is_ending = is_sunday and day.startswith("this week")
    return not (may_be_past or is_ending) or bool(re.search("tomorrow|later|next", day))


def with_earlier_day(clause: Clause, before: list[Clause]) -> Clause:
    """Give "send it then" the last day that was named, and "so move it" that of its reason."""
    if not {*clause.verbs} <= _MAY_HAVE_A_DAY:
        return clause
    if clause.days:
        return _on_the_day_of(before[-1], clause) if before else clause
    is_move = clause.verbs == ["back"] or (clause.verbs == ["move"] and MOVES.search(clause.text))
    if _THEN.search(clause.text) and (clause.verbs or clause.is_explicit):
        told = before
    elif clause.verbs == ["snooze"] and not clause.is_explicit:
        told = before[-1:]
    else:
        told = [c for c in before if is_move and (c.unknown or c.verbs in ([], ["done"]))]
    days = [day for each in told for day in each.days]
    if not days or THESE_DAYS.fullmatch(days[-1]):
        return clause
    return replace(clause, text=f"{_THEN.sub('', clause.text)} {DAY}", days=(days[-1],))


def _on_the_day_of(reason: Clause, clause: Clause) -> Clause:
    """Read "it is for tomorrow, ping me at 8:30", or "ping me an hour before"."""
    if not reason.days or reason.has("past") or reason.has("negation"):
        return clause
    if reason.text.endswith(f"a {DAY}"):  # "the 31st is a Sunday" names no other day
        return clause
    told = reason.days[-1]
    is_of_another = clause.is_explicit and clause.references != reason.references
    if LEANING_DAY.fullmatch(clause.days[0]) and not (is_of_another or "done" in reason.verbs):
        return replace(clause, text=f"{clause.text} {DAY}", days=(clause.days[0], told))
    if reason.verbs or not time_alone(" ".join(clause.days)) or "this afternoon" in told:
        return clause  # an afternoon is mostly over
    day = f"{re.sub(HOUR, '', told).strip()} {clause.days[0]}".strip()
    occasion, reminder = read_when(told, clock.now()), read_when(day, clock.now())
    if occasion and reminder and occasion.at and reminder.at and reminder.at > occasion.at:
        raise Unsure(WHICH_DAY)  # on that day it would be too late
    return replace(clause, days=(day,))


def _unread_day(clause: Clause) -> str:
    if _OF_ANOTHER_DAY.search(clause.text):
        raise Unsure(WHICH_DAY)
    if not (clause.unknown and (unread := _UNREAD.search(clause.text))):
        return ""
    if not re.search(r"\d", unread[0]):  # else it may be a date in some other form
        raise Unsure(WHICH_DAY)
    return unread[0].replace(ITEMS, "")


def _plainer(day: str) -> str:
    day = _PADDING.sub("", re.sub(r"another (?=\w+ )", "", day).replace("another ", "a "))
    return re.sub(r"(?:the )?new year", "january", day)
