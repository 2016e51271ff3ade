"""Finding the to-dos that have a day in a note, and passing over the dates of facts.

"Call the dentist on Friday" is one. "The dentist retired on Friday" and "Never deploy on Friday"
are not. It goes by how a clause starts, so it needs no model, and reads English only.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache, cached_property
from itertools import islice, takewhile

from brainmail.text.dates import MONTH
from brainmail.text.sentences import data_file, rejoined, split_paragraph
from brainmail.text.when import SHIFT, When, find_whens, plain, shifted, time_alone, without
from brainmail.text.wording import MONTHS, WEEKDAYS

_LONGEST_NOTE = 20_000  # characters that are looked at
_MOST_CLAUSES = 300
_LONGEST_SENTENCE = 1000  # characters
_LONGEST_CLAUSE = 40  # words
_LONGEST_FRAGMENT = 9
_LONGEST_ENTRY = 5
_LONGEST_NAME = 3
_ESSAY = 120  # words; in a longer text, an imperative is more likely advice to a reader

_MAY_HAVE_A_DATE = re.compile(
    rf"\d|\b(?:{'|'.join(name[:3] for name in (*MONTHS, *WEEKDAYS))}|tom|tm|tod|toni|eo[dwm]"
    r"|day|week|wk"
    r"|fortn|month|year|hour|min|noon|mid|morn|aftern|evening|o.clock|at "
    r"|the [\w-]+(?:th|st|nd|rd)\b|quarter|easter|christm|xmas|spring|summer|autumn|fall|winter)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"“[^”]*”|\"[^\"\n]*\"|```.*?```|`[^`\n]*`|^>[^\n]*|\w+://\S+", re.S | re.M)
_BULLET = re.compile(r"\s*(?:[-*•–]\s+|\d{1,2}[.)]\s+)?(?P<box>\[[ xX]?\]|[☐☑✓✔✅])?\s*")
# A date cannot be left out after these, or before an "'s".
_NEEDS_ITS_DATE = re.compile(r"\b(?:to|from|of|is|are|was|the|and|or|between|not) $", re.I)
_ASKS = re.compile(
    r"\b(?:remind|nudge|nag|ping) me\b(?! of)|^\W*(?:reminder|to[ -]?dos?"
    r"|tasks?)\b(?! (?:apps?|lists? are))"
    r"|\b(?:don'?t|do not|mustn'?t|must not) (?:let me )?forget\b(?! that)|(?<!i )\bremember to\b"
)
_INTENDS = re.compile(
    r"(?:^|^\w+: |(?<!if )\b(?:i|we) )(?:(?:really|still|also|just|will|do) )*"
    r"(?:needs? to|have to|got to|gotta|must|should|ought to|want to|plan to|promised to)\b"
    r"(?! (?:have \w+(?:ed|en)|never|not|always|admit|say|arrive)\b|n't)"
    r"|^(?:i'll|i will|i've got to|i'm going to|let's|make sure|be sure to)\b"
    r"(?! (?:be|never|always)\b)"
    r"|^(?:i )?(?:told|promised|said)(?: \w+){0,2} (?:i'd|i would|i'll|we'd)\b"
    r"|\bneeds? (?:to be \w+ed|\w+ing)\b|^(?:i )?need\b"
)
_HABIT = re.compile(r"\b(?<!last )(?:mornings|afternoons|evenings|nights|always|usually|never)\b")
_FALLS_DUE = re.compile(
    r"\b(?:due\b(?! to| out| for)|deadline\b|(?:(?:has|have) to be|i owe) .*\bby\b)"
)
# Around an appointment: "I'm meeting Lee", "the dentist has moved to".
_ARRANGED = re.compile(
    r"^(?:i'm|i am|we're) (?=meeting)|\b(?:(?:is|has|has been) )?(?:(?:moved|rescheduled"
    r"|pushed) to|booked(?! for \w))\b|(?<=appointment )is\b"
)
_FILLER = re.compile(
    r"(?:\W|\b(?:please|pls|and|then|also|so|ok|okay|oh|hey|um|uh|just|maybe|definitely|at"
    r"|first thing|sometime|later|urgent|important|note to self|nb|ps"
    r"|(?:i )?(?:have|'ve got)(?= an? ))\b)*"
)
_JOINT = re.compile(r";|(?:,| [-–—]+|:| and| but| so| then)(?: and| then| so)? +(?=([\w'-]+))")
_ASIDE = re.compile(r", | [-–—]+ |\(| because ")
_OBJECT = re.compile(r"(?:the|my|our|up|off|out)\b")
_VERB_ENDING = re.compile(r"\w{3}(?:i[sz]e|ify|[^d]ate)$")
_DETERMINERS = frozenset({"the", "a", "an", "my", "our", "some", "his", "her", "their"})
_BEFORE_OBJECTS = frozenset({"up", "off", "on", "about", "for", "of", "with", "re"})
_WORD = re.compile(r"\w[\w':-]*\w|\w")


@dataclass(frozen=True)
class _Clause:
    text: str
    whens: list[When]
    is_boxed: bool  # it has a box to tick, or stands under a heading such as "To do"

    @cached_property
    def rest(self) -> str:
        """What it says besides its dates, each character in its place."""
        return without(plain(self.text), [span for when in self.whens for span in when.spans])

    @cached_property
    def words(self) -> list[str]:
        return _words_of(self.rest)


def find_todos(text: str, written: datetime, *, beside_link: bool = False) -> list[When]:
    """Return the day of each to-do in a note. `written` is in the user's zone."""
    text = _QUOTED.sub("…", text[:_LONGEST_NOTE])
    is_essay = len(text.split()) > _ESSAY
    clauses = [
        _Clause(part, find_whens(part, written), is_boxed)
        for part, is_boxed in islice(
            _parts(text), _MOST_CLAUSES if _MAY_HAVE_A_DATE.search(text) else 0
        )
        if len(part.split()) <= _LONGEST_CLAUSE
        and (not is_essay or is_boxed or _is_own_task(plain(part)))
    ]
    clauses = _with_lone_dates(clauses, written)
    days = [
        _in_good_time(clause, when, written)
        for clause in clauses
        if (when := _day_of(clause, written, beside_link))
    ]
    if beside_link or len(clauses) != 2:
        return days
    if clauses[1].whens:
        return [_on_the_day_of(clauses[0], clauses[1], when) for when in days]
    return _with_occasion(days, clauses[0], clauses[1], written)


def as_true_at(task: str, written: datetime, now: datetime) -> str:
    """Return a to-do without its date if that misleads by now, as yesterday's "tomorrow" does."""
    whens = find_whens(task, written)
    stale = [*_stale(whens[0], now)] if len(whens) == 1 else []
    if any(_NEEDS_ITS_DATE.search(task[:a]) or task[b : b + 1] in ("'", "’") for a, b in stale):
        return task
    rest = re.sub(" (?=[,:.])", "", " ".join(without(task, stale).split())).strip(" ,:–—-")
    return rest if stale and _WORD.search(rest) else task


def _stale(when: When, now: datetime) -> tuple[tuple[int, int], ...]:
    """Return all of its words once its day is over, and before that a day counted from another."""
    if re.search(rf"\b{MONTH}", when.phrase):
        return ()
    if when.day < now.date():
        return when.spans
    names_today = re.search(rf"(?<!next )\b{WEEKDAYS[now.weekday()][:3]}", when.phrase)
    days = [each.day for each in find_whens(when.phrase, now)]
    if when.day in days or (names_today and when.day == now.date()):
        return ()
    return when.spans[:1] if re.search(r"\d", when.phrase) else when.spans  # an hour stays


@cache
def _class(name: str) -> frozenset[str]:
    return frozenset(data_file("todos.toml")[name].split())


def is_task_verb(word: str) -> bool:
    forms = {word, re.sub(r"^(?:re-?|un)(?!go$)", "", word)}  # a "rego" is a thing
    return any(forms & _class(name) for name in ("verbs", "about_links"))


def _words_of(text: str) -> list[str]:
    filler = _FILLER.match(text)
    return _WORD.findall(text, filler.end() if filler else 0)


def _parts(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each clause, and whether it is on a list of things to do."""
    is_listed = False
    for line in _lines(text):
        bullet = _BULLET.match(line)
        box, line = (bullet["box"], line[bullet.end() :]) if bullet else (None, line)
        if box and box not in ("[ ]", "[]", "☐"):
            continue
        is_marked = bool(box) or plain(line).startswith("note to self")
        for sentence in split_paragraph(" ".join(line.split()), "en"):
            if len(sentence) <= _LONGEST_SENTENCE:
                yield from ((part, is_listed or is_marked) for part in _clauses(sentence))
        is_listed |= bool(_ASKS.fullmatch(plain(line).strip(" :!").removesuffix(" list")))


def _lines(text: str) -> list[str]:
    return rejoined(map(str.strip, text.splitlines()), _goes_on)


def _goes_on(above: str, line: str) -> bool:
    is_midway = line[0].islower() or above.rpartition(" ")[2].islower()
    return above[-1].isalnum() and line[0].isalnum() and is_midway


def _clauses(sentence: str) -> Iterator[str]:
    """Cut a sentence where a task follows something that may have a date of its own."""
    start, lower = 0, plain(sentence)
    for joint in _JOINT.finditer(lower):
        after = lower[joint.end() :]
        is_cued = _ASKS.match(after) or _INTENDS.match(after)
        is_task = not joint[1] or is_cued or _is_imperative(_WORD.findall(after[:80]))
        before = lower[start : joint.start()]
        # "The shop will close and reopen in May" is one statement.
        is_coordinated = "and" in joint[0] and "," not in joint[0] and not starts_task(before)
        if is_task and not is_coordinated and not _ASKS.search(before):
            yield sentence[start : joint.start()]
            start = joint.end()
    yield sentence[start:]


def starts_task(text: str) -> bool:
    """Whether a lower-case text opens as a to-do does, with or without a day."""
    return bool(_ASKS.search(text) or _INTENDS.search(text) or _is_imperative(_words_of(text)))


def _is_own_task(text: str) -> bool:
    return bool(re.match(r"remind me\b(?! of)|(?:reminder|to[ -]?do|note to self) ?[:-]", text))


def _with_lone_dates(clauses: list[_Clause], written: datetime) -> list[_Clause]:
    """Give a date that stands alone to the clause before it or, as a heading, to the next."""

    def joined(task: _Clause, lone: _Clause) -> _Clause:
        text = f"{task.text.rstrip('.!')} {lone.text.rstrip(':')}"
        return replace(task, text=text, whens=find_whens(text, written))

    result: list[_Clause] = []
    heading = None
    for clause in clauses:
        if not clause.whens or clause.words:
            result.append(joined(clause, heading) if heading and not clause.whens else clause)
        elif result and not heading and not clause.text.endswith(":"):
            if len(result[-1].whens) < 2:  # else it is a list of dates
                result[-1] = joined(result[-1], clause)
        else:
            heading = clause
    return result


def _day_of(clause: _Clause, written: datetime, beside_link: bool) -> When | None:
    if not clause.whens:
        return None
    rest, words = clause.rest, clause.words
    # In "book on Monday a table for Friday", the day to act is the one without "for".
    whens = sorted(clause.whens, key=lambda when: when.lead in ("for", "until", "till"))
    if _ASKS.search(rest):
        return whens[0]
    if _HABIT.search(rest):
        return None
    if not words or clause.text.rstrip().endswith("?"):
        return None
    if beside_link and (_is_headline(clause.text) or not _has_its_own_day(whens[0])):
        return None
    if intent := _INTENDS.search(" ".join(words)):
        head = len(_WORD.findall(intent.string[: intent.end()])) + 1
        return next((when for when in whens if _governs(clause, when, head)), None)
    if _is_imperative(words) and (not beside_link or _is_about_link(words)):
        return next((when for when in whens if _governs(clause, when, 1)), None)
    if _FALLS_DUE.search(plain(clause.text)) and not {"was", "were"} & {*words}:
        return whens[0]
    words = _words_of(_ARRANGED.sub(" ", _without_detail(rest, whens[0]))) or words
    is_entry = _is_appointment(words, whens[0]) or _is_plan(words, whens[0])
    is_entry = is_entry or _is_jotted(clause, whens[0], written)
    is_entry = clause.is_boxed or (is_entry and not beside_link)
    return whens[0] if is_entry and not _states(words) else None


def _without_detail(rest: str, when: When) -> str:
    """Return "long run" of "long run Sunday 7am, 9 miles by the lake"."""
    end = max(when.spans, default=(0, 0))[1]
    is_detail = when.at and when.spans[1:] and rest.startswith(", ", end)
    return rest[:end] if is_detail and not _states(_words_of(rest[end:])) else rest


def _in_good_time(clause: _Clause, when: When, written: datetime) -> When:
    """Take the eve of the day in "cancel before it renews on the 15th", or as early as said."""
    # A time is exact, so in "at 8, take it an hour before lunch" the rest is not about that.
    shift = when.at and SHIFT.search(plain(clause.text), min(when.spans)[0])
    if shift and not shift.string[: shift.start()].endswith(" me "):
        return when
    if (moved := shifted(when, clause.text, written.date())) is not when:
        return moved
    is_deadline = when.spans and "before" in clause.rest[: when.spans[0][0]].split()
    if is_deadline and when.lead in ("", "on") and not when.at and when.day > written.date():
        return replace(when, day=when.day - timedelta(days=1))
    return when


def _with_occasion(
    days: list[When], occasion: _Clause, task: _Clause, written: datetime
) -> list[When]:
    """Add the task's day, as in "Dentist on Friday, fill in the form the day before"."""
    for when in _day_of_occasion(occasion, task):
        moved = shifted(when, task.text, written.date())
        if moved is not when or not days:
            return [moved, *days]
    return days


def _on_the_day_of(occasion: _Clause, task: _Clause, when: When) -> When:
    """Give the time in "Dentist on Friday at 3, remind me at 2" the occasion's day."""
    own = next(iter(occasion.whens), None)
    is_alone = when in task.whens and _ASKS.match(task.rest) and time_alone(when.phrase)
    is_sooner = own and own.at and when.at and when.at < own.at
    return replace(when, day=own.day) if own and is_alone and is_sooner else when


def _day_of_occasion(occasion: _Clause, task: _Clause) -> list[When]:
    """Read "The lease ends on 1 May, give notice": a task with no day has that of its reason."""
    is_task = task.words and is_task_verb(task.words[0]) and _is_imperative(task.words)
    is_task = is_task or bool(_ASKS.match(task.rest))
    if not (is_task and _is_yet_to_come(occasion.words)) or _HABIT.search(occasion.rest):
        return []
    return [when for when in occasion.whens[:1] if "today" not in when.phrase]


def _is_yet_to_come(words: list[str]) -> bool:
    return all(re.fullmatch(r"(?!was).+s|are|will", word) for word in words if _states([word]))


def _is_imperative(words: list[str]) -> bool:
    if not words:
        return False
    first, rest = words[0], " ".join(words[1:])
    # "Work starts on Monday" and "Call with Sam went well" begin with a noun.
    if words[1:] and words[1] != "may" and _states(_without_adjectives(words)[1:2], after=first):
        return False
    if first == "let":
        return "know" in words[2:5]
    if is_task_verb(first):
        return rest.partition(" ")[0] not in ("of", "not") and not {*words[1:2]} & _class("remarks")
    return _may_be_verb(first) and bool(_OBJECT.match(rest) or _VERB_ENDING.search(first))


def _may_be_verb(word: str) -> bool:
    is_other = any(word in _class(n) for n in ("function_words", "finite", "musing", "remarks"))
    return not is_other and not re.search(r"(?:[^e]ed|ing|ly|[^s]s|n't|'\w+)$|\d", word)


def _is_plan(words: list[str], when: When) -> bool:
    """Take an unknown first word for a verb if the day can only be ahead, and no other follows."""
    if len(words) < 2 or not _can_only_be_ahead(when) or not _may_be_verb(words[0]):
        return False
    has_verb = any(is_task_verb(word) for word in words[1:3] if word != "back")
    is_plural_subject = words[1].endswith("s") and words[2:] not in (["back"], ["out"], ["in"])
    return not (has_verb or is_plural_subject or words[1].isdigit())


def _can_only_be_ahead(when: When) -> bool:
    return when.lead in ("by", "before") or bool(re.search(r"\b(?:next|tom|tm)", when.phrase))


def _is_about_link(words: list[str]) -> bool:
    return words[0] in _class("about_links") or bool({"this", "it", "these"} & {*words[1:4]})


def _is_headline(text: str) -> bool:
    long_words = [word for word in text.split()[1:] if len(word) > 3]
    return len(long_words) > 2 and all(not word[0].islower() for word in long_words)


def _has_its_own_day(when: When) -> bool:
    """Tell a day from a place in a recording, "at 12:30", and from a promise, "in 10 minutes"."""
    return not re.fullmatch(r"(?:at |from |around )?[\d:.]+|in \d+ min\w+", when.phrase)


def _governs(clause: _Clause, when: When, head: int) -> bool:
    """Tell whether the date is the task's, and not that of a statement inside it.

    "Ask why the build broke on Monday" has no day. The task's verb ends at word `head`.
    """
    between = _words_of(clause.rest[: when.spans[0][0]])
    if not between:  # the date comes first, or says when a statement holds
        return True
    verb = between[:head][-1]
    between = _without_adjectives([verb, *between[head:]])[1:]
    if clause.words[1:2] == ["with"] and _states(clause.words[1:]):
        return False
    lead = clause.rest[: when.spans[0][0]].rstrip()
    # In "sign up - registration opens on Friday", the statement is the task's occasion.
    is_closed = lead.endswith(",") or (_ASIDE.search(lead) and _is_yet_to_come(between))
    if _can_only_be_ahead(when) or is_closed or between == ["may"] or "before" in between:
        return True
    if verb in ("get", "have"):  # "get the car serviced"
        between = [word for word in between if not word.endswith("ed") and word != "done"]
    return not _states(between, after=verb)


def _without_adjectives(words: list[str]) -> list[str]:
    """Drop a participle that describes an object: "pay estimated taxes", "pick up framed photo"."""
    describes = [
        word.endswith("ed")
        and word not in _class("outcomes")
        and (is_task_verb(before) or before in _BEFORE_OBJECTS)
        and following not in _class("function_words")
        and not following.endswith("ly")
        for before, word, following in zip(["", *words], words, [*words[1:], "the"], strict=False)
    ]
    return [word for word, is_adjective in zip(words, describes, strict=False) if not is_adjective]


def _states(words: list[str], after: str = "") -> bool:
    """Tell whether the words hold a verb that makes a statement of them."""
    for before, word in zip([after, *words], words, strict=False):
        is_past = len(word) > 4 and word.endswith("ed") and not word.endswith("eed")
        if (is_past or word in _class("finite")) and before not in _DETERMINERS:
            return True
    return False


def _is_appointment(words: list[str], when: When) -> bool:
    """Tell "Dentist on Friday" and "Bins out tomorrow" from "Lovely sunset today"."""
    is_exact = when.at is not None and len(when.spans) > 1  # a day, and a time besides
    is_planned = is_exact and _can_only_be_ahead(when)  # so it remarks on nothing that is over
    remarks = _class("remarks") - {"notes"} if is_exact else _class("remarks")
    if len(words) > _LONGEST_FRAGMENT or ({*words} & remarks and not is_planned):
        return False
    if words[0] in _class("function_words") - {"a", "an"} or words[0] in _class("musing"):
        return False
    if words[0] in ("don't", "dont") or _class("people") & {*words}:
        return False
    if is_planned:
        return True
    # As in "Traffic peaks at 9am". After a preposition, it is a plural or a name.
    head = takewhile(lambda word: word not in _class("function_words"), words[1:])
    if any(re.search("[^s']s$", word) and word not in _class("appointments") for word in head):
        return False
    if {*words} & _class("appointments"):
        return when.at is not None or "today" not in when.phrase
    if _names_a_deed(words) and not re.search("today|this morning", when.phrase):
        return True
    return len(words) <= 4 and (is_exact or when.lead == "by")


def _is_jotted(clause: _Clause, when: When, written: datetime) -> bool:
    """Tell a diary's entry, "timesheet Friday": a fact would have a verb, or say "on Friday"."""
    words, start, end = clause.words, min(when.spans)[0], max(when.spans)[1]
    is_last = not _WORD.search(clause.text, end)
    is_heading = not start and re.match(r" ?[:,–—-]", clause.text[end:])
    is_remark = any(_class(name).intersection(words) for name in ("remarks", "musing", "people"))
    is_thing = len(words) <= _LONGEST_ENTRY and words[0] not in _class("function_words")
    is_thing &= not (words[2:] and words[0].endswith("s") and is_task_verb(words[1]))  # "prices go"
    is_ahead = when.day > written.date() and not when.lead
    return bool(is_last or is_heading) and is_thing and is_ahead and not is_remark


def _names_a_deed(words: list[str]) -> bool:
    """Whether it opens on a noun for something to do, as "oil change" and "visa renewal" do."""
    phrase = [*takewhile(lambda word: word not in _class("function_words"), words)]
    if not 1 < len(phrase) <= _LONGEST_NAME or re.search("[^s']s$", phrase[0]):  # "Sales drop"
        return False
    root = re.sub(r"(?:al|ment|ion|ation|ing|y)$", "", phrase[-1])
    return any(map(is_task_verb, (phrase[-1], root, f"{root}e", root[:-1])))
