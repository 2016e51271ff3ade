"""What kind of thing a sentence of a reply is: an order, a question, a to-do or a fact.

A "plain" text is one that `plain_form` has returned.
"""

import re

from brainmail import clock
from brainmail.mail.replies.clauses import KNOWN, Clause, clauses_of
from brainmail.mail.replies.courtesies import is_chatter
from brainmail.mail.replies.descriptions import with_numbers
from brainmail.mail.replies.dictation import RUNNING_ON, Dictation, dictation_in
from brainmail.mail.replies.references import (
    GUESS,
    ItemNumbers,
    Listing,
    is_pronoun,
    is_sweeping,
    matching,
    numbers_alone,
    stem_set,
)
from brainmail.mail.replies.reports import has_deed_of, reported_done, to_dos_in, will_try_again
from brainmail.mail.replies.spelling import respelt
from brainmail.mail.replies.vocabulary import WHEN, words, words_beyond
from brainmail.text.sentences import stop_words
from brainmail.text.todos import find_todos, starts_task
from brainmail.text.when import count_in

_MUST = re.compile(r"(?:i|we|need|want)\b")
_A_REMINDER = re.compile(r"\b(?:the|my) (?:\w+ ){1,3}(?:reminder|to-?do)\b")
_HAS_HAPPENED = re.compile(r"(?<!be )\b(?:\w{2,}[^e\W]ed|got|came|went|didn't)\b")
_CHANGES = {"done", "read", "star", "delete", "snooze"}
_MOST_CLAUSES = 8
_LONGEST_ANSWER = 50  # words, to a reminder; more are a thought of their own
LONGEST_ORDER = 400  # characters; a longer sentence is prose
LINK = re.compile(r"https?://\S+")
_QUESTION_MARK = re.compile(r"[?？؟]|[α-ωά-ώ][^;]{0,200}[;\u037e]$")  # Greek's is ";"
CLAUSE_START = re.compile(
    r"(?:[,;:]| [-–—]+| [+&](?= tag )|,? (?:and|but|then))(?: (?:and|also|but|then|oh),?)* "
    r"|(?<=\w) (?=tag \d|mute )"
    r"|,? so (?=(?:please |just |(?:can|could) you )*(?:tag|label|file|add|note|rename"
    r"|put \w+ (?:\w+ ){0,3}under|(?:put|make) a note) )",
    re.I,
)
_SAVES = r"(?:post|article|link|note|paper|thread|video|save|to-?do|thing|item)s"
_CHOSEN_BY = r"(?:(?:that )?i (?:do )?(?:have|saved?|sent)|about|by|on(?! \w+day| the \d))\b"
_FOR_A_LIST = re.compile(
    r"(?:(?:can|could) you )?(?:please )?(?:send|e?mail|give|forward|show) me (?!.*\bfull\b)"
    rf"(?:a list\b|(?:all (?:of )?)?my (?:\S+ ){{0,3}}{_SAVES}\b|everything {_CHOSEN_BY}"
    rf"|(?:\S+ ){{0,4}}{_SAVES} (?:{_CHOSEN_BY}|from (?!today|yesterday|this\b)))"
)
_ASIDE = re.compile(
    r"(?:(?:oh|also|and|but|btw|by the way|p\.? ?s|please|pls|ok(?:ay)?|hm+|um+|hey|honestly|tbh"
    r"|so(?! (?:is|are|was|were) #?\d+[.!]*$)|actually|anyway|yeah|well|wow|ugh|sorry"
    r"|(?:quick )?(?:question|q)(?=[,:]))\b[,:.]* ?)*",
    re.I,
)
POLITE = re.compile(
    r"\b(?:(?:can|could|would|will) you|(?:can|could|may) i (?:get|have|see|read|undo|star"
    r"|fav\w*|snooze|push|move)"
    r"|mind|any chance|(?:can|could) (?:we|#?\d+)|(?:how|what) about .* instead)\b",
    re.I,
)
_OUR_VERBS = re.compile(
    r"\b(?:(?:un)?star|snooze|mark|tick|archive|(?:remind|send|give) me|bring)\b"
)
_REGRET = re.compile(r"why (?:\w+ ){0,2}(?:did|do) i (?:\w+ )?(?:save|add|keep|have)\b", re.I)
_ENDS_IN_ITEM = re.compile(
    r"(?:(?:please|(?:can|could) you) )*"
    r"(?:[a-z']+ |(?:[a-z']+ ){1,3}(?:with|about|out|off|up|on|into) )?(?:#|number |item )?(\d\d?)"
    r"(?:,? (?:out|up|please|thanks|for me|(?:would|will) you))*[.!?]?",
    re.I,
)
_ON_AN_ITEM = re.compile(
    r"(?:in|on|about|re|for) #?\d+,? (?=is |was |does |\w+(?:'s| is| do| did))"
)
MINUTES = re.compile(
    r"(\d{1,3}|five|ten|fifteen|twenty|thirty|forty|half an|an)[ -]?(?:spare |free )?"
    r"(min|hour|hr)\w*",
    re.I,
)
_CHOOSING = re.compile(
    r"\b(?:what|which|where|anything|something|any|pick|recommend|suggest|surprise)|^next\b"
)
_ANY_READING = re.compile(
    r"(?:^|\b(?:me|me with|got|there|want|need|for) )(?:something|anything)"
    r"(?: \w+ to read| to read| (?:good|short|quick|light|interesting|worth reading))\b"
)
_FOR_READING = re.compile(
    r"\b(?:(?:should|shall|can|could|to|worth|do)(?: i)?(?: be)? (?:read|start|look at|tackle)"
    r"|next\b(?! \w)|recommend|suggest|surprise|worth a (?:look|read)"
    r"|pick |^next please|^what now$|(?:short|quick|good"
    r"|light)(?: \w+)? reads?\b"
    r"|(?:anything|something) (?:short|quick|light))"
)
_OF_AN_OWNER = r"\w's \w+ (?:\w+ )?(?:is|are)\b"  # "the dentist's number is"
_PLACE_OR_FIGURE = re.compile(
    rf"\d(?!\d?(?:st|nd|rd|th)\b)|{_OF_AN_OWNER}"
    r"|(?:\b(?:is|are|lives?)|'s) (?:now |kept )?(?:called|at|in"
    r"|on|under|behind|inside|next to|with) "
)


def clause_starts(text: str) -> list[re.Match[str]]:
    """Return the first few, but for those within a list of numbers."""
    found = CLAUSE_START.finditer(text[:LONGEST_ORDER])
    return [each for each in found if not text[each.end() :][:1].isdigit()][:_MOST_CLAUSES]


def plain_form(text: str, listing: Listing) -> str:
    """Return the text as the rules read it: respelt, and with numbers for what it describes."""
    return with_numbers(respelt(text), listing) if len(text) <= LONGEST_ORDER else text.lower()


def without_aside(text: str) -> str:
    return text[found.end() :] if (found := _ASIDE.match(text)) else text


def without_joint(head: str) -> str:
    return re.sub(r"(?i)(?:[\s,;:&–—-]| \+|\b(?:and|but|then|also|oh|so)\b)++$", "", head)


def is_asked(sentence: str) -> bool:
    return bool(_QUESTION_MARK.search(LINK.sub("", sentence)))


def is_suggestion(plain: str) -> bool:
    """Whether its question mark only softens it, as in "more on 2?" or "no time, Friday?"."""
    clauses = _clauses(plain)
    last = clauses[-1] if clauses and not clauses[-1].unknown else None
    is_wish = last and (last.days or last.verbs in (["more"], ["full"]))
    return bool(last and is_wish and not words("asking").match(last.written()))


def opens_question(plain: str) -> bool:
    """Whether it starts as a question does, if only after "in 5"."""
    label = _ON_AN_ITEM.match(plain)
    return " " in plain and bool(words("asking").match(plain[label.end() if label else 0 :]))


def asks_for_a_list(text: str) -> bool:
    """Whether it wants what the library holds, as "send me my posts about Zig" does."""
    return len(text) <= LONGEST_ORDER and bool(_FOR_A_LIST.match(respelt(text)))


def changes_an_item(plain: str, listing: Listing) -> bool:
    return any(
        {*c.verbs} & _CHANGES and (c.is_explicit or _titled(c, listing)) for c in _clauses(plain)
    )


def speaks_of_items(plain: str, listing: Listing) -> bool:
    return bool(matching(plain, listing.names)) or any(
        c.references or (c.verbs and (not c.unknown or "the" in c.text)) or to_dos_in(c, listing)
        for c in _clauses(plain)
    )


def named_in(plain: str, listing: Listing) -> list[ItemNumbers]:
    clauses = _clauses(plain)
    return [numbers_alone(each, listing) for clause in clauses for each in clause.references]


def is_on_an_item(plain: str, listing: Listing) -> bool:
    """Whether it names a listed item, or a reminder that this mail may not have listed."""
    return any(named_in(plain, listing)) or bool(_A_REMINDER.search(plain))


def items_in(plain: str, listing: Listing) -> ItemNumbers:
    """Return the items that it names or, if none, those whose titles have its words."""
    touched = (n for c in _clauses(plain) for n in to_dos_in(c, listing) or _titled(c, listing))
    return _listed_in(plain, listing) or (*dict.fromkeys(touched),)


def _listed_in(plain: str, listing: Listing) -> ItemNumbers:
    named = (n for each in named_in(plain, listing) for n in each)
    return (*dict.fromkeys(n for n in named if n in listing.names),)


def only_named(plain: str, listing: Listing) -> ItemNumbers:
    """Return the items of a sentence that says nothing known of them, as "sort out 2" does."""
    found = _ENDS_IN_ITEM.fullmatch(plain)
    is_opinion = words("judging").search(plain)
    numbers = numbers_alone(found[1] if found and not is_opinion else plain, listing)
    return numbers if {*numbers} <= {*listing.names} else ()


def has_order(plain: str) -> bool:
    return any(c.verbs and c.is_explicit for c in _clauses(plain)[:1])


def is_plain_order(text: str, listing: Listing, *, named: bool = False) -> bool:
    """Whether it opens with a clause that is a command and nothing else."""
    if len(text) > LONGEST_ORDER:
        return False
    if (said := dictation_in(text, Listing())) and not is_pronoun(said.reference):
        return True
    plain = plain_form(text, listing)
    is_question = is_asked(text) or re.match(
        r"(?!undo)\w+ (?:i|you|we)\b|(?:is|are|was|were) ", plain
    )
    if is_question and not POLITE.match(plain):
        return False
    for clause in clauses_of(plain)[:1]:
        has_items = clause.is_explicit or (named and clause.references)
        is_described = named and re.search(r"\bthe .*\b(?:one|article|post)s?\b", clause.text)
        # "Can you remind me about the dentist?" asks for facts, but not with a day.
        is_dated = named and clause.days and _titled(clause, listing)
        has_items = has_items or clause.verbs == ["undo"]
        is_whole = has_items and not clause.unknown
        return bool(clause.verbs and (is_whole or is_described or is_dated))
    return False


def outright_orders(sentence: str, listing: Listing) -> list[str]:
    """Return the clauses that are a command and nothing else, and guess at no item."""
    joints = clause_starts(sentence)
    spans = zip((0, *(j.end() for j in joints)), (*(j.start() for j in joints), None), strict=True)
    clauses = (without_aside(sentence[start:end]) for start, end in spans)
    return [
        c for c in clauses if is_plain_order(c, listing) and not _guesses(plain_form(c, listing))
    ]


def _guesses(plain: str) -> bool:
    """Whether it describes an item, or has an "all" that may mean only the to-dos."""
    return GUESS in plain or any(is_sweeping(r) for c in _clauses(plain) for r in c.references)


def is_only_a_day(text: str, listing: Listing) -> bool:
    clauses = _clauses(plain_form(text, listing))
    is_bare = all(each.is_plain and not (each.verbs or each.references) for each in clauses)
    return is_bare and sum(bool(each.days) for each in clauses) == 1


def is_wholly_known(sentence: str, listing: Listing) -> bool:
    """Whether the rules know each of its words, and guess at no item."""
    plain = plain_form(sentence, listing)
    return is_chatter(plain) or (not _guesses(plain) and all(c.is_plain for c in _clauses(plain)))


def short_dictation(text: str, listing: Listing) -> tuple[Dictation | None, str]:
    """Return a dictation and what follows it. A title or a topic ends where a command begins."""
    whole = dictation_in(text, listing)
    for found in clause_starts(text):
        head, tail = text[: found.start()], text[found.end() :]
        is_in_quotes = len(re.findall('["“”]', head)) % 2
        if whole and whole.verb in RUNNING_ON:
            ends_it = bool(re.search("and|then|also|;", found[0])) and _is_for_us(tail, listing)
        else:
            ends_it = ";" in found[0] or "mute" in head.lower()
            ends_it = ends_it or is_plain_order(tail, listing, named=True)
            ends_it = ends_it or _opens_with_a_reminder(tail, listing)
        if ends_it and not is_in_quotes and (said := dictation_in(head, listing)):
            return said, f"{said.after}{found[0]}{tail}" if said.after else tail
    return whole, whole.after if whole else ""


def _opens_with_a_reminder(text: str, listing: Listing) -> bool:
    first = _clauses(plain_form(text, listing))[:1]
    return any(c.asks_for_reminder and c.days and c.is_plain for c in first)


def _is_for_us(text: str, listing: Listing) -> bool:
    """Whether it opens with an order that could hardly be advice in a remark, as "delete it" is."""
    if dictation_in(text, listing):
        return True
    return any(
        (_OUR_VERBS.search(c.text) and c.verbs and not c.unknown)
        or (c.verbs and c.is_explicit and c.is_request and not c.unknown)
        for c in _clauses(plain_form(text, listing))[:1]
    )


def ends_a_remark(sentence: str, listing: Listing) -> bool:
    """Whether a sentence after a remark asks for something, and so is no more of it."""
    is_new = re.match(r"(?i)remind me|new \w+:|to-?do:", without_aside(sentence))
    is_question = stands_alone(sentence) and is_asked(sentence)
    if is_new or is_question or is_plain_order(sentence, listing):
        return True
    starts = [0, *(found.end() for found in clause_starts(sentence))]
    if any(dictation_in(without_aside(sentence[start:]), listing) for start in starts):
        return True
    return any(
        (c.is_request and (c.is_plain or c.is_explicit or c.description or "you" in c.text))
        or (c.verbs and c.is_plain and (c.references or c.days) and not c.has("future"))
        or (c.is_request and _titled(c, listing))
        or (c.verbs and any(each[0] in f"#{GUESS}" for each in c.references))
        for c in _clauses(plain_form(sentence, listing))
    )


def is_request(plain: str) -> bool:
    is_plea = re.search(r"\d.*, (?:please|would you)\W*$", plain)
    return bool(is_plea) or any(clause.is_request for clause in _clauses(plain))


def asks_for_reminder(plain: str) -> bool:
    return any(clause.asks_for_reminder for clause in _clauses(plain))


def reminds_of_it(plain: str) -> bool:
    """Whether it opens on a reminder with a day, whose task is done to "it"."""
    is_on_it = re.match(r"remind me to \w+ (?:\w+ )?(?:it|them)\b", plain)
    return bool(is_on_it) and any(clause.days for clause in _clauses(plain)[:1])


def only_to_do(sentences: list[str], listing: Listing) -> ItemNumbers:
    """Return the mail's one to-do, if these plain sentences tell of its deed or of nothing."""
    if len(listing.todos) != 1:
        return ()
    (number,) = listing.todos
    clauses = [clause for plain in sentences for clause in _clauses(plain)]
    is_touched = any(has_deed_of(clause, listing.names[number]) for clause in clauses)
    is_bare = all(clause.is_plain and not clause.references for clause in clauses)
    return (number,) if is_touched or is_bare else ()


def to_do_told_of(plain: str, listing: Listing) -> ItemNumbers:
    """Return the one to-do that has all of its subject, as for "the card is in the mail"."""
    if re.search(_OF_AN_OWNER, plain):
        return ()
    names = {number: listing.names[number] for number in listing.todos}
    subject = [word for c in _clauses(without_aside(plain))[:1] for word in c.subject]
    found = matching(" ".join(subject), names)
    return found if len(found) == 1 else ()


def is_progress(plain: str, listing: Listing) -> bool:
    """Whether it tells what has come of a listed to-do, as "signed Kim's form" does."""
    first = next(iter(_clauses(without_aside(plain))), None)
    if not (first and _HAS_HAPPENED.search(first.text)) or starts_task(first.written()):
        return False
    said = stem_set(_HAS_HAPPENED.sub("", " ".join(first.telling)))
    names = (stem_set(listing.names[number]) for number in to_dos_in(first, listing))
    return any(2 * len(said & name) >= len(said) for name in names)


def answers_a_reminder(plain: str, listing: Listing) -> bool:
    """Whether a mail of one to-do got news, such as "Got him in!", and no new to-do."""
    if not (listing.one_to_do and 1 < len(plain.split()) <= _LONGEST_ANSWER):
        return False
    is_new = any(starts_task(clause.written()) for clause in _clauses(plain))
    return not (is_new or find_todos(plain, clock.now()))


def is_bare_wish(plain: str) -> bool:
    """Whether it opens as "can I have more?" does, and is no question."""
    return bool(POLITE.match(plain)) and any(
        (c.verbs and not c.unknown) or any(map(c.asks_to_see, c.verbs)) for c in _clauses(plain)[:1]
    )


def up_to_an_order(text: str, listing: Listing, *, named: bool = False) -> tuple[str, str]:
    """Part "buy milk, and done with 2" into the to-do and the rest."""
    for found in CLAUSE_START.finditer(text[:LONGEST_ORDER]):
        if is_plain_order(text[found.end() :], listing, named=named):
            return text[: found.start()], text[found.end() :]
    return text, ""


def order_before_a_question(text: str, listing: Listing) -> tuple[str, str]:
    """Part "star 2, and any news of Zig?", whose question mark is not the order's."""
    for found in clause_starts(text):
        head, tail = text[: found.start()], text[found.end() :]
        clauses = _clauses(plain_form(tail, listing))
        is_apart = any(c.telling for c in clauses) and not any(c.references for c in clauses)
        if re.search("and|also|;", found[0]) and is_apart and is_plain_order(head, listing):
            return head, tail
    return "", text


def stands_alone(sentence: str) -> bool:
    """Beside commands, tell a note from a word on them, such as "It was too long"."""
    prose = LINK.sub("", sentence).strip()
    if prose != sentence:
        return not prose or len(re.findall(r"\b[a-z]+\b", prose)) > 1
    return bool(re.match(r"(?i)(?:oh,? )?(?:and )?(?:also|p\.? ?s|btw|by the way)\b", sentence))


def is_task(plain: str, listing: Listing, *, is_beside: bool) -> bool:
    """Whether it opens with a new to-do. Beside an order, "I need to …" may be its reason."""
    first = next(iter(_clauses(plain)), None)
    if not (first and first.unknown and starts_task(first.written())):
        return False
    if listing.todos and will_try_again(first) and not first.references:  # it names no task
        return False
    is_of_an_item = (
        first.references
        or only_named(plain, listing)
        or _titled(first, listing)
        or reported_done(first, listing, ())
    )
    is_order = (
        {*first.verbs} - {"read", "move", "full"}
        or words("any_item").search(first.text)
        or (first.verbs and _A_REMINDER.search(first.text))
    )
    is_reason = is_beside and _MUST.match(plain) and not WHEN.search(plain)
    is_reason = is_reason or any(
        each.verbs
        and (each.references or _titled(each, listing))
        and (each.joint.endswith("so") or _MUST.match(plain))
        for each in _clauses(plain)[1:]
        if not each.joint.endswith("and")
    )
    return not (is_of_an_item or is_reason or is_order or first.has_unknown_object)


def ends_in_task(plain: str, listing: Listing) -> bool:
    """Whether news leads up to a to-do: "we're out of tea, get some on Saturday"."""
    clauses = _clauses(plain)
    if len(clauses) < 2 or any(c.references for c in clauses) or _titled(clauses[0], listing):
        return False
    return bool(clauses[-1].days) and starts_task(clauses[-1].written())


def points_back(plain: str) -> bool:
    """Whether it opens on the item just before it: as "it", or by a part, such as "the link"."""
    return any(
        any(map(is_pronoun, c.references))
        or words("aspect").search(" ".join(c.subject or c.telling[:1]))
        for c in _clauses(without_aside(plain))[:1]
    )


def is_fact(plain: str, listing: Listing) -> bool:
    """Whether it gives a place or a figure for a thing that is no item."""
    first = next(iter(_clauses(without_aside(plain))), None)
    if not (first and first.subject) or points_back(plain) or _titled(first, listing):
        return False
    is_own = _listed_in(plain, listing) or re.search(r"\bi\b", plain)
    is_own = is_own or to_do_told_of(plain, listing)
    return not is_own and bool(_PLACE_OR_FIGURE.search(WHEN.sub("", plain)))


def is_news(plain: str, listing: Listing) -> bool:
    """Whether it tells of a thing or a day, and of no item."""
    clauses = _clauses(without_aside(plain))
    if items_in(plain, listing) or is_request(plain) or any(c.description for c in clauses):
        return False
    if without_aside(plain).startswith("i meant "):  # which is on an earlier mail
        return False
    return any(c.telling and (c.days or c.brings_up_a_thing) for c in clauses)


def asks_for_reading(clause: str, sentence: str) -> bool:
    """Whether a lower-case clause asks for something to read, and on no subject in particular."""
    clause = re.sub(r" while .*", "", clause.strip(" .!?"))
    is_open = not words_beyond(MINUTES.sub("", clause), "choosing", "setting", "filler")
    if _ANY_READING.search(clause) and not re.search(
        r"\b(?:about|on|in|by|from|like) ", words("setting").sub("", MINUTES.sub("", clause))
    ):
        return True
    is_asked = _CHOOSING.search(clause) or (MINUTES.search(clause) and sentence.endswith("?"))
    return bool(is_asked and is_open and (_FOR_READING.search(clause) or MINUTES.search(sentence)))


def asks_on_a_subject(plain: str) -> bool:
    """Whether it ends as "got 10 minutes, anything on Raft?" does, which search must answer."""
    timeless = words("setting").sub("", MINUTES.sub("", plain))
    return bool(
        re.search(r"\b(?:anything|something)(?: \w+){0,3} (?:on|about) \w[^,;]*\?$", timeless)
    )


def says_more_than_a_wish(plain: str) -> bool:
    """Whether it has words beyond those of a request for something to read."""
    said = words_beyond(MINUTES.sub("", plain), "choosing", "setting", "filler")
    return not stop_words("en").issuperset(said)


def minutes_in(text: str) -> str:
    if not (found := MINUTES.search(text)):
        return ""
    return str(round(count_in(found[1].lower()) * (1 if found[2].lower() == "min" else 60)))


def is_rhetorical(plain: str) -> bool:
    """Whether a question may only lead up to an order, as "8 again?" does."""
    is_echo = not (any(each.unknown for each in _clauses(plain)) or words("asking").match(plain))
    return is_echo or bool(_REGRET.match(plain))


def _titled(clause: Clause, listing: Listing) -> ItemNumbers:
    """Return the items whose names have the clause's unknown words."""
    is_verb_alone = not words_beyond(clause.naming, *KNOWN)
    return () if is_verb_alone else matching(" ".join(clause.unknown), listing.names)


def _clauses(plain: str) -> list[Clause]:
    return clauses_of(plain[:LONGEST_ORDER])
