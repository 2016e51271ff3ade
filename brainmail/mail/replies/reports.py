"""Which to-do a reply reports as done in words of its own: "rent's paid", "rang the vet"."""

import re
from collections.abc import Sequence
from itertools import takewhile

from brainmail.mail.replies.clauses import Clause
from brainmail.mail.replies.references import ItemNumbers, Listing, stem_set
from brainmail.mail.replies.vocabulary import DAY, WHEN, reply_words, words
from brainmail.text.sentences import stop_words
from brainmail.text.stems import stem
from brainmail.text.todos import is_task_verb

_TASK_START = re.compile(r"(?:^|[,;:] |\b(?:to|must|please) )(?!remind me)([\w-]+)")
_LIGHT_VERB = re.compile(r"(?:i |i've |we |just )*(got|had) (\w+)")
_STILL_AHEAD = re.compile(r"\b(?:be|being|get|gets|getting|want|need)\b")
_DAY_AHEAD = re.compile(r"(?!for |until |till ).*\b(?:tomorrow|tonight|next|in|by|later)\b")
NOT_YET = ("negation", "future", "hedge", "partly", "mistake")
_HANDED_IN = re.compile(
    r"^(?:i |i've )?(?:got|put|turned)\b.* in\b|(?:'s|\b(?:is|are|went|got)\b.*) (?:in"
    r"|back)(?: now)?$|\b(?:gone|went (?:off|out))\b"
)
_IN_PLACE = re.compile(r"(?:'s|\bis|\bare) (out|up|off)(?: now)?$")
_WILL = re.compile(r"i(?:'ll| will) ")
_HANDING = ("gone", "went", "put", "turned")
_PREPOSITION = "about|for|with|at|on|via|by|from|over|through|using"
_DETAIL = re.compile(rf" ({_PREPOSITION}) .*")


def reported_done(clause: Clause, listing: Listing, named: ItemNumbers) -> ItemNumbers:
    """Return the to-dos whose deed the clause has in the past, with no word that they lack.

    `named` are those that it gives by number, or as "it".
    """
    if _STILL_AHEAD.search(clause.text) or any(map(clause.has, NOT_YET)):
        return ()
    if any(map(_DAY_AHEAD.match, clause.days)) or (clause.is_explicit and not named):
        return ()
    meant = [n for n in named or listing.todos if n in listing.todos]
    return tuple(
        n for n in meant if _reports(clause, listing.names[n], bool(named) or listing.focus == (n,))
    )


def to_dos_in(clause: Clause, listing: Listing) -> ItemNumbers:
    """Return the to-dos that the clause has any word of, other than their verbs."""
    said = stem_set(" ".join(word for word in clause.telling if word in clause.naming))
    return tuple(n for n in listing.todos if said & stem_set(_task(listing.names[n])[1]))


def has_deed_of(clause: Clause, name: str) -> bool:
    """Whether it has the to-do's verb in the past, if only for a part of it: "paid half"."""
    verb, _ = _task(name)
    return any(_is_past_of(word, verb) for word in clause.unknown)


def is_partial(clause: Clause, name: str, reply: Sequence[Clause]) -> bool:
    """Whether it is on only some of a to-do's things, as "got the tea" is for "Get tea and jam"."""
    things, own = _things(name), stem_set(clause.text)
    named = [word for thing in things for word in thing]
    if things and things[-1][1:]:
        named.pop()  # It may be the noun of all: "the gas and electric bill".
    if own.isdisjoint(stem_set(" ".join(named))):
        return False
    said = own.union(*(stem_set(c.text) for c in reply if _adds_to(c, clause, name)))
    return not all(said & stem_set(" ".join(thing)) for thing in things)


def _adds_to(clause: Clause, report: Clause, name: str) -> bool:
    """Tell "and the jam" and "got the jam on Monday" from "forgot the jam" and "jam on Monday"."""
    beyond = stem_set(" ".join(clause.telling)) - stem_set(name)
    is_ahead = any(map(clause.has, NOT_YET)) or (clause.days and not (beyond or clause.verbs))
    return beyond <= stem_set(report.text) and {*clause.verbs} <= {"done"} and not is_ahead


def _things(name: str) -> list[list[str]]:
    """Return the words of each object that "and" joins. A second verb only adds to the deed."""
    _, rest = _task(name)
    if any(map(is_task_verb, re.findall(r" (?:and|&) (\w+) ", rest))):
        return []
    phrases = re.split(rf" (?:{_PREPOSITION}|to|before|in) |[;:(]", rest)
    joined = next((each for each in phrases if re.search(" (?:and|&) ", each)), "")
    parts = (part.split() for part in re.split(" (?:and|&) |, ", joined))
    return [*filter(None, ([w for w in part if w not in stop_words("en")] for part in parts))]


def will_try_again(clause: Clause) -> bool:
    """Whether it only says that the user will have another go: "I'll ring them", "I'll drop by"."""
    deeds = {*_deeds_of("contacting"), *_deeds_of("going")}
    return bool(clause.unknown and {*clause.telling} <= deeds) and bool(_WILL.match(clause.text))


def _task(name: str) -> tuple[str, str]:
    """Return a to-do's verb or, if it has none that is known, "", and its other words."""
    name = WHEN.sub("", name.lower().replace("’", "'"))
    for found in _TASK_START.finditer(name):
        if is_task_verb(found[1]):
            lead = name[: found.start()] if found[0][0] in ",;" else ""  # as its occasion
            return found[1], f"{lead} {name[found.end() :]}"
    return "", name


def _reports(clause: Clause, name: str, is_meant: bool) -> bool:
    verb, rest = _task(name)
    if any(word in (verb, f"{verb}s") for word in clause.unknown):  # a noun: "Expense report"
        verb, rest = "", f"{verb} {rest}"
    alike = {verb, *(each for group in _deeds() if verb in group for each in group)}
    if not verb:  # any word may be one, as in "Car wash"
        alike = {*rest.split(), *_deeds_of("any")}
    said = [w for w in _without_detail(clause, rest) if w not in (*stop_words("en"), "back")]
    light = _LIGHT_VERB.match(clause.text)
    # Before any other word, it is a filler.
    if light and light[2] in ("the", "my", "our", "some", *(each[0] for each in _things(name))):
        said = [light[1], *said] if any(_is_past_of(light[1], each) for each in alike) else said
    past = next((word for word in said if any(_is_past_of(word, each) for each in alike)), None)
    others = stem_set(" ".join(word for word in said if word not in (past, *_HANDING)))
    if (state := _IN_PLACE.search(clause.text)) and state[1] in rest.split():  # "the bins are out"
        return bool(others) and others <= stem_set(rest)
    if not past:
        # "The report is in" needs the thing itself: "Kim is in" is no report.
        head = takewhile(lambda word: word not in ("to", "for", "with"), rest.split())
        thing = [word for word in head if word not in stop_words("en")][-1:]
        timeless = words("past").sub("", clause.text).replace(DAY, "")
        is_sent = "send" in alike and _HANDED_IN.search(timeless.strip())
        is_named = is_meant or stem_set(" ".join(thing)) <= others
        return bool(
            is_sent and is_named and others <= stem_set(rest) and "snooze" not in clause.verbs
        )
    # In "the dentist called", someone else did.
    if (
        past != said[0]
        and not re.search(r"\b(?:been|is|are|was|were)\b", clause.text)
        and any(_is_past_of(past, each) for each in _deeds_of("contacting"))
    ):
        return False
    others -= stem_set(" ".join(_deeds_of("vague")))
    return others <= stem_set(f"{verb} {rest}") if others else is_meant or _is_past_of(past, verb)


def _without_detail(clause: Clause, task: str) -> list[str]:
    """Leave out "about the crown", unless the to-do has an "about" of its own."""
    detail = _DETAIL.search(clause.text)
    if not detail or detail[1] in task.split():
        return clause.unknown
    said = [word for word in clause.unknown if word in clause.text[: detail.start()]]
    return said if stem_set(" ".join(said)) & stem_set(task) else clause.unknown


def _deeds() -> list[list[str]]:
    return [group.split() for group in reply_words()["deeds"]["alike"]]


def _deeds_of(kind: str) -> list[str]:
    return str.split(reply_words()["deeds"][kind])


def _is_past_of(word: str, verb: str) -> bool:
    if word.endswith("ed") and word != verb and stem(word, "en") == stem(verb, "en"):
        return True
    return word in reply_words()["past"].get(verb, "").split()
