"""What a clause's verbs mean, given its tense, negation and day, and which meanings prevail."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from brainmail.mail.replies.clauses import KNOWN, Clause
from brainmail.mail.replies.days import MOVES, THESE_DAYS, WHICH_DAY, day_of, is_ahead
from brainmail.mail.replies.deletions import how_to_delete, is_musing, is_plain_deletion
from brainmail.mail.replies.references import (
    ItemNumbers,
    Listing,
    References,
    Unsure,
    is_sweeping,
    stem_set,
)
from brainmail.mail.replies.vocabulary import DAY, ITEMS, words, words_beyond

# These are no actions, and give way to any order on the same item. An item that is to be left,
# unlike one that is merely unread, is not deleted whatever else is said.
PRAISE, DISMISS, NOT_NOW, LEAVE, UNREAD = "praise", "dismiss", "not_now", "leave", "unread"
# What each comes to if there is no such order.
ALONE = {PRAISE: "star", DISMISS: "done", NOT_NOW: "snooze", UNREAD: LEAVE}
ON_A_TOPIC = ("mute", "unmute", "clear")  # and on no item

_FEW = 3  # items; beside a doubt, which may be an exception to it, no more are deleted at once
_WITH_A_DAY = ("move", "back", "save", "keep", "leave")
_REVERSES = {"done": "undone", "read": "undone", "star": "unstar"}
_REVERSES |= {"delete": "undelete", "deleted": "undelete"}
# Words that are as often something else, and so act only in a clause with no stray word.
_WEAK = {PRAISE, LEAVE, *str.split("more full move private back keep save undelete unnote")}
_NOT_YET_DONE = re.compile(r"will|'ll|going to|should be(?! marked)")
_BOOKKEEPING = re.compile(r"\b(?:mark|archiv|tick|check|cross|close)")
_CAUSED = re.compile(rf"\b(?:get|getting|want|need|like|(?:can|to) have) {ITEMS}")
_ACHIEVED = re.compile(
    r"\b(?:managed|did|was able|(?:had|found|got) (?:a |the )?(?:time|chance))\b"
)
_MARKED = re.compile(
    r"\b(?:marked|ticked|checked|crossed|archived|closed|said|told|thought|show(?:s|ing)"
    rf"|got {ITEMS} down)\b"
)
_A_TRY = re.compile(r"\b(?:(?:had|gave|took) .*a (?:go|crack|look)|looked at)\b")  # ends no to-do
_ONCE_MEANT = re.compile(r"\bwas (?:going|about) to\b")
_OF_THE_SUMMARY = re.compile(r"(?:i |i've |just |only )*(?:read|saw|skimmed) (?:the|your) summary")
_TIMED = re.compile(rf"[|{ITEMS}] (?:back |for .*)?(?:{DAY}|until |till )")
_FINISHING = {"done", "read"}
# An item that the same reply wants any of these for is not deleted.
_WANTING = (
    LEAVE,
    *str.split("keep star snooze undelete undone more full tag note highlight title"),
)
_CORRECTION = re.compile(r"\b(?:actually|sorry|oops)\b")


@dataclass(frozen=True)
class Command:
    verb: str
    numbers: ItemNumbers = ()
    rest: str = ""
    is_skip: bool = False  # "done" with it unread


def verbs_meant(clause: Clause) -> list[str]:
    """Return a clause's verbs, but for those that only help another, as in "send me more"."""
    is_idle = clause.is_reason or _OF_THE_SUMMARY.match(clause.text)
    verbs = [] if is_idle else [*dict.fromkeys(clause.verbs)]
    if "more" in verbs and "full" in verbs:
        verbs.remove("full")
    if {"snooze", "full", "more", "done", "star", "delete"} & {*verbs} or (
        clause.days and {"save", "keep"} & {*verbs}
    ):
        is_whole = re.match(r"(?:i |i've |just )*read the (?:whole|entire)", clause.text)
        ahead = {"snooze", "keep"} if is_whole else {"snooze", "keep", "full"}
        is_future = clause.has("future") or ahead & {*verbs}
        is_read = not is_future and re.search(r"\bread\b", clause.text)
        verbs = [verb for verb in verbs if verb != "move" and (verb != "read" or is_read)]
        verbs = [verb for verb in verbs if verb != "full" or not is_read]
    if "snooze" in verbs:  # "remind me to delete 2"
        return ["snooze"] if re.search(r"\bme\b.* to ", clause.text) else verbs
    if verbs and re.search(r"\bdid\b", clause.text) and (len(verbs) > 1 or clause.unknown):
        is_done = re.search(f"did (?:{ITEMS}|the |my )", clause.text)
        return [verb for verb in verbs if verb != "done"] or ["done"] * bool(is_done)
    return verbs


def commands_of(clause: Clause, numbers: ItemNumbers, references: References) -> list[Command]:
    verbs = verbs_meant(clause)
    if "undo" in verbs:  # "undo marking 8 as read" is no undo of a whole reply
        reversible = [] if clause.has("negation") else [v for v in verbs if v in _REVERSES]
        return [Command(_REVERSES[verb], numbers) for verb in reversible]
    is_kept = {*verbs} <= {"keep", LEAVE, "save"} and clause.is_plain and not clause.has("negation")
    if is_kept and {*numbers} <= {*references.listing.deleted}:
        return [Command("undelete", numbers)]
    if clause.references and clause.unknown:
        if shown := [verb for verb in verbs if clause.asks_to_see(verb)]:
            return [Command(verb, numbers) for verb in shown]
        verbs = [verb for verb in verbs if _accounts_for(verb, clause, numbers, references)]
    if {*numbers} <= {*references.listing.todos} and re.match(r"cancel |forget ", clause.text):
        verbs = [DISMISS if verb == "forget" else verb for verb in verbs]  # it is called off
    if {*numbers} <= {*references.listing.todos} and _A_TRY.search(clause.text):
        return [Command(UNREAD, numbers)]
    return [each for verb in verbs for each in _commands(verb, clause, numbers, references)]


def _accounts_for(verb: str, clause: Clause, numbers: ItemNumbers, references: References) -> bool:
    """Whether the verb and the items leave no word that could give the clause another meaning.

    Other words may only follow both, and only a verb that means nothing else: "read 2 in Rome"
    counts, but not "read the comments on 2" or "put 2 in the oven at 6".
    """
    if verb == "delete" and not clause.text.startswith(ITEMS):  # which is asked about
        return True
    if clause.is_of_another:  # but it does not matter who moved an appointment
        is_moved = re.match(rf"s?he (?:moved|pushed|bumped|rescheduled) {ITEMS} {DAY}", clause.text)
        return bool(is_moved) and {*numbers} <= {*references.listing.todos}
    names = " ".join(references.listing.names.get(number, "") for number in numbers)
    stray = {word for word in clause.telling if not stem_set(word) <= stem_set(names)}
    purpose = " to " if clause.asks_for_reminder and clause.days else " to |"
    core = re.match(rf".*[|{ITEMS}]", clause.beside_verbs.partition(purpose)[0])
    if stray & {*words_beyond(core[0] if core else "", *KNOWN, "judging")}:
        return False
    return not stray or verb not in _WEAK or bool(_TIMED.search(clause.beside_verbs))


def gainsaid(clause: Clause, after: list[Clause]) -> str | None:
    """Return what is left of "I ticked 3 off" or "read 3" after "but only got halfway"."""
    if not (after and {*clause.verbs} & _FINISHING) or after[0].is_explicit:
        return None
    sequel = after[0]
    is_bare = sequel.is_plain and not re.search(r"\b(?:like|need|want|mind|get)\b", sequel.text)
    is_on_it = {*sequel.verbs} <= _FINISHING and (sequel.verbs or is_bare)
    is_part = sequel.has("partly") or re.search(r"\b(?:only|halfway)\b", sequel.text)
    if sequel.joint.endswith("but") and sequel.verbs == ["read"] and sequel.has("future"):
        return None if "again" in sequel.text or "mark" in clause.text else UNREAD
    if not (is_on_it and (is_part or sequel.has("negation"))):
        return None
    if _MARKED.search(clause.text):
        return "undone"
    is_report = clause.verbs == ["read"] and not clause.days
    return UNREAD if is_report and (is_part or sequel.verbs) else None


def check_firm(commands: list[Command], clauses: list[Clause], place: int) -> None:
    """Raise Unsure if an "if" or a "maybe" bears on them. On a deletion, any nearby does."""
    changes = [c for c in commands if c.verb not in (PRAISE, LEAVE, UNREAD, "more", "full")]
    clause, verbs = clauses[place], {command.verb for command in changes}
    trailing = [c for c in clauses[place + 1 : place + 2] if words("condition").match(c.text)]
    bearing = clauses if "delete" in verbs else [*clauses[: place + 1], *trailing]
    conditions = {word for each in bearing for word in words("condition").findall(each.text)}
    if verbs == {"done"} and "mark" not in clause.text:  # "I read 2 when it came out"
        conditions -= {"when"}
    is_hedged = any(each.has("hedge") for each in (clauses if "delete" in verbs else [clause]))
    if all(command.verb == "snooze" and command.rest for command in changes):
        conditions &= {"if", "unless"}  # with a day, "maybe" is only manners
        is_hedged = bool(re.search(r"\b(?:or|either|whether)\b", clause.beside_verbs))
    # In "delete it or maybe keep it", the choice bears on both.
    is_hedged |= bool(place and re.search(r"\bor(?: maybe| else| just)*$", clauses[place - 1].text))
    if changes and (conditions or is_hedged):
        verb, numbers = changes[0].verb, ", ".join(map(str, changes[0].numbers))
        mused = changes[0].numbers if is_hedged else ()
        raise Unsure(f"If you want that now, write “{ALONE.get(verb, verb)} {numbers}”.", mused)


def not_before(clause: Clause, numbers: ItemNumbers) -> Command:
    """Read a day on which something will not happen: "not until May", "not this week"."""
    if re.match("until|till", clause.days[0]):
        return Command("snooze", numbers, day_of(clause))
    return Command(NOT_NOW if THESE_DAYS.fullmatch(clause.days[0]) else LEAVE, numbers)


def _commands(
    verb: str, clause: Clause, numbers: ItemNumbers, references: References
) -> Iterator[Command]:
    if clause.has("mistake"):
        yield Command(_REVERSES.get(verb, UNREAD), numbers)
    elif clause.has("negation") or _falls_short(verb, clause):
        yield from _negated(verb, clause, numbers, references)
    elif verb == "delete":
        yield _deletion(clause, numbers, references)
    elif (
        verb == DISMISS
        and re.search(r"\b(?:remind|nag|bug)", clause.text)
        and not _is_for_now(clause)
    ):
        yield from _without_reminders(numbers, references.listing)
    elif verb in (DISMISS, NOT_NOW) and clause.days:  # "no time for 2 this week"
        yield not_before(clause, numbers)
    elif verb == DISMISS and _is_for_now(clause):
        yield Command(NOT_NOW, numbers)
    elif _puts_off(verb, clause, references.listing.is_sunday):
        yield Command("snooze", numbers, day_of(clause))
    elif meant := _without_day(verb, clause):
        yield Command(meant, numbers)
        if verb == "star" and clause.days:
            yield Command("snooze", numbers, day_of(clause))


def _is_for_now(clause: Clause) -> bool:
    return bool(clause.days or re.search(r"\b(?:for now|right now|today)\b", clause.text))


def _without_reminders(numbers: ItemNumbers, listing: Listing) -> Iterator[Command]:
    """An article outlives its reminder, but a to-do is nothing without."""
    articles = tuple(n for n in numbers if n in listing.reminded and n not in listing.todos)
    if articles:
        yield Command("unremind", articles)
    if others := tuple(n for n in numbers if n not in articles):
        yield Command(DISMISS, others)


def _falls_short(verb: str, clause: Clause) -> bool:
    """Whether it did not come to that, as in "half read 3" and "nearly binned 3 unread"."""
    is_near_miss = re.search(r"\b(?:almost|nearly) \|", clause.beside_verbs)
    return bool(is_near_miss) or (clause.has("partly") and verb in _FINISHING)


def _deletion(clause: Clause, numbers: ItemNumbers, references: References) -> Command:
    if _ONCE_MEANT.search(clause.text):
        return Command(UNREAD, numbers)
    if references.is_guess or not is_plain_deletion(clause):
        if any(map(is_sweeping, clause.references)):  # these numbers may be far too many
            raise Unsure("To delete, write “delete” and the numbers.")
        raise how_to_delete(numbers, is_mused=is_musing(clause))
    return Command("delete", numbers)


def _negated(
    verb: str, clause: Clause, numbers: ItemNumbers, references: References
) -> Iterator[Command]:
    is_correction = _CORRECTION.search(clause.text)
    reopened = tuple(n for n in numbers if is_correction or n in references.listing.done)
    if clause.days and clause.has("negation") and verb in ("read", "full", "back", "snooze"):
        yield not_before(clause, numbers)
    elif reopened and verb in _FINISHING:
        yield Command("undone", reopened)
    elif verb == "star" and (is_correction or re.search("shouldn't|any ?more", clause.text)):
        yield Command("unstar", numbers)
    elif verb != PRAISE:
        yield Command(UNREAD if verb in ("done", "read", "keep") else LEAVE, numbers)


def _puts_off(verb: str, clause: Clause, is_sunday: bool) -> bool:
    if verb == "full":  # "send me 2 on Saturday"
        return bool(clause.days and re.search(r"\b(?:send|e?mail|show|give)\b", clause.text))
    if verb == "read":
        return bool(clause.days) and is_ahead(clause, is_sunday)
    is_timed = clause.days or re.search(r" (?:until|till) ", clause.text)
    return verb == "snooze" or bool(is_timed and verb in _WITH_A_DAY)


def _is_only_wished(clause: Clause) -> bool:
    """Tell "I want to get it done" from "I want 3 marked done"."""
    if "mark" in clause.text or (clause.is_explicit and _BOOKKEEPING.search(clause.text)):
        return False
    is_wish = clause.has("future") or _CAUSED.search(clause.text)
    return bool(is_wish) and not _ACHIEVED.search(clause.text)


def _without_day(verb: str, clause: Clause) -> str | None:
    if verb == "forget":
        raise Unsure(
            "Write “done” or “delete”, with the numbers. "
            "Only “brainmail forget”, on your machine, erases."
        )
    if verb == "move" and MOVES.search(clause.text):
        raise Unsure(WHICH_DAY)
    if verb == "read" and clause.has("future"):
        return None if clause.unknown else LEAVE
    if verb == "read":
        return "done" if re.search(r"\bread\b", clause.text) else None
    if verb == PRAISE and re.search(r"\b(?:would|could|will)\b", clause.text):
        return None
    if verb == "done" and (_NOT_YET_DONE.search(clause.text) or _is_only_wished(clause)):
        return LEAVE
    return {"save": "star", "back": "undelete", "move": None, "deleted": None}.get(verb, verb)


def less(commands: list[Command], spared: ItemNumbers) -> list[Command]:
    return [
        replace(c, numbers=tuple(n for n in c.numbers if n not in spared))
        for c in commands
        if not c.numbers or {*c.numbers} - {*spared}
    ]


def settled(
    said: list[Command], doubts: list[tuple[str, str]], unsure: Collection[int]
) -> tuple[list[Command], list[tuple[str, str]]]:
    """Weigh a reply's orders against each other. Return the actions and doubts that remain.

    The `unsure` items are not deleted: words that were not understood may be meant to spare one.
    """

    def items_of(*verbs: str) -> set[int]:
        return {number for command in said if command.verb in verbs for number in command.numbers}

    doubts = [*dict(doubts).items()]
    for held in [command for command in said if command.verb == "delete"]:
        if (doubts and len(held.numbers) > _FEW) or {*held.numbers} & {*unsure}:
            said = [command for command in said if command != held]
            doubts.append(("the deletion", str(how_to_delete(held.numbers))))
    spared = items_of(*_WANTING) & items_of("delete")
    doubts += [(f"delete {n}", "You also seem to want it kept.") for n in sorted(spared)]
    ordered = {n for c in said if c.verb not in (*ALONE, "note", "highlight") for n in c.numbers}
    giving_way = {
        PRAISE: ordered | items_of(UNREAD, DISMISS, NOT_NOW),
        DISMISS: ordered,
        NOT_NOW: ordered | items_of(DISMISS),
        "undelete": items_of("undone"),  # "I had not finished it, put it back"
        "done": items_of("undone"),  # "I marked 3 as read too soon, reopen it"
        "star": items_of("unstar"),
        "keep": items_of("snooze"),
    }
    commands: list[Command] = []
    for place, command in enumerate(said):
        # In "delete 4, I have read it", the second is only the reason.
        gone = {n for each in commands if each.verb == "delete" for n in each.numbers}
        left_out = giving_way.get(command.verb, set()) | spared
        left_out |= gone if command.verb == "done" else set()
        if command.verb == "snooze":  # of two days, the later said counts, unless it leans on it
            later = (each for each in said[place + 1 :] if each.verb == "snooze" and each.rest)
            later = (each for each in later if not each.rest.endswith("earlier"))
            left_out |= {number for each in later for number in each.numbers}
        numbers = tuple(n for n in command.numbers if n not in left_out)
        verb = ALONE.get(command.verb, command.verb)
        if verb == "keep":  # beside what goes, it only means "not that one"
            is_contrast = doubts or items_of("delete", "done", DISMISS)
            is_liked = items_of(PRAISE, "done").issuperset(numbers)
            verb = LEAVE if is_contrast and not is_liked else "star"
        if numbers or not command.numbers:
            commands.append(Command(verb, numbers, command.rest, command.verb == DISMISS))
    commands = [*dict.fromkeys(commands)]
    # What is left as it is goes without saying, unless an order on it has given way.
    overruled = items_of(DISMISS, NOT_NOW)
    return [c for c in commands if c.verb != LEAVE or overruled & {*c.numbers}] or commands, doubts
