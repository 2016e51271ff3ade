"""Reading a reply in the light of the mail that it answers."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from brainmail import clock
from brainmail.brain import Brain
from brainmail.conversation.model_reading import needs_a_model, read_with
from brainmail.conversation.proposals import Background
from brainmail.conversation.thread import AnswerMail, Thread
from brainmail.mail.replies.commands import NewNote, ReplyCommands, parse_commands
from brainmail.mail.replies.courtesies import without_courtesies
from brainmail.mail.replies.days import is_a_day
from brainmail.mail.replies.deletions import how_to_delete
from brainmail.mail.replies.dictation import topic_to_be_rid_of
from brainmail.mail.replies.meanings import Command
from brainmail.mail.replies.references import (
    ItemNumbers,
    Listing,
    matching,
    numbers_alone,
    numbers_likewise,
    stem_set,
)
from brainmail.mail.replies.sentences import is_only_a_day, is_plain_order, is_request, plain_form
from brainmail.mail.replies.vocabulary import verbs_in
from brainmail.models.servers import connect
from brainmail.recall.answers.references import has_loose_pronoun, may_point_nowhere, only_points
from brainmail.text.todos import find_todos, starts_task
from brainmail.timeline.entry import Entry

_MEANT = re.compile(
    r"(?:(?:no|oops|sorry|wrong one|undo(?: that)?)\W+)*"
    r"(?:(?:i )?meant?|(?<=\W)(?:it|that) was|wrong one\W*) (.+?)"
    r"(?: i (?:read|finished|meant))?(?:,? not #?(\d+))?\W*",
    re.I,
)
_LEANS = re.compile(r"(?:^|\bto )\w+ (?:for |about )?(?:it|them|her|him)\b", re.IGNORECASE)
_KEEPS = re.compile(r"^(?!.*\bstar\b).*\bkeep\b", re.IGNORECASE | re.DOTALL)
_SPARES = re.compile(r"\b(?:keep|but|except|apart|only|until|for (?:now|this|a|the))\b", re.I)
_WHICH_CHANGE = "Say what to take back too, as in “unstar 6, star 5”."
_FIRST_UNLISTED = 9000  # for the rules, which know items by number; no mail has so many
_MOVABLE = ("done", "skip", "star", "snooze", "undone", "unstar", "unremind", "delete")
_YES = re.compile(r"(?:yes|yep|yeah)\b(?:,? please)?[.!]*", re.IGNORECASE)
_AND_TOO = re.compile(r"(?:,? and (.+?)(?: too| as well)?)?[.!]*", re.IGNORECASE)
_YES_DELETE = re.compile(rf"{_YES.pattern},?(?: (?:delete|bin) (?:it|that|them|both)[.!]*)?", re.I)


def request_in(brain: Brain, reply: Entry, thread: Thread, response: AnswerMail) -> ReplyCommands:
    """Return what the reply asks for."""
    text = reply.text()
    if not thread.mail:
        return _outside_a_thread(reply, response)
    listing, bare = thread.listing(brain.library), without_courtesies(text)
    if sequel := _as_answer(bare, thread, listing) or _as_sequel(brain, bare, thread, listing):
        return sequel
    if (thread.to_clear or thread.to_delete) and _YES.match(bare):
        response.say("Your “yes” was not taken. Send it by itself, in answer to the question.")
    elif thread.length and _YES.fullmatch(bare):  # silence would pass for a deed
        response.say(
            "Nothing more was changed. To have something done, write it out, as in “done 2”."
        )
    request = parse_commands(text, listing)
    if response.answers_secret:  # as a remark, it would make its item private
        kept = [request.note, *(words for words, _ in request.asides)]
        return replace(request, note="\n".join(filter(None, kept)), asides=())
    if not (read := _with_a_model(brain, bare, request, thread, listing, response)):
        read = _with_unlisted(brain, text, request, thread, listing)
        read = _with_sequel(read, listing)
    if thread.answers and _only_asks_for_words(read, bare):
        return ReplyCommands(question=bare)
    read = replace(_with_its_item(read), commands=(*_keeping(read.commands, thread, bare),))
    return _with_topic_in_doubt(read, bare, listing)


def _only_asks_for_words(request: ReplyCommands, text: str) -> bool:
    """Whether it wants more on something that is no item, and so is on the last answer's words."""
    verbs = {verb for verb, _ in verbs_in(text.lower())}
    is_unclear = request.doubts and request == ReplyCommands(doubts=request.doubts)
    return bool(is_unclear and (verbs or "?" in text) and verbs <= {"more", "full"})


def _with_topic_in_doubt(request: ReplyCommands, text: str, listing: Listing) -> ReplyCommands:
    """Only offer to clear a topic if the words may spare some of it, or mean just the list's."""
    clearings = [each for each in request.commands if each.verb == "clear"]
    if clearings and _SPARES.search(text):
        others = tuple(each for each in request.commands if each not in clearings)
        return replace(request, commands=others, topic_in_doubt=clearings[0].rest)
    is_tidying = request.doubts or any(each.verb in ("done", "delete") for each in request.commands)
    return replace(request, topic_in_doubt=topic_to_be_rid_of(text, listing) if is_tidying else "")


def _with_its_item(request: ReplyCommands) -> ReplyCommands:
    """In "more on 5. Did it work?", the question would else be asked of the last answer."""
    numbers = {number for command in request.commands for number in command.numbers}
    is_loose = has_loose_pronoun(request.question) and not may_point_nowhere(request.question)
    if len(numbers) == 1 and is_loose and not re.search(r"\d", request.question):
        return replace(request, question=f"On {min(numbers)}: {request.question}")
    return request


def _keeping(commands: Iterable[Command], thread: Thread, text: str) -> Iterator[Command]:
    """Right after "skip 3", "keep 3" takes that back, where it would else be a star."""
    skipped = {change.number for change in thread.changes if change.verb == "skip"}
    for command in commands:
        is_kept = command.verb == "star" and {*command.numbers} <= skipped and _KEEPS.search(text)
        yield Command("undo", command.numbers, "skip") if is_kept else command


def _with_sequel(request: ReplyCommands, listing: Listing) -> ReplyCommands:
    """Save the next step after a finished to-do. As its remark, that would never come due."""
    done = {n for command in request.commands if command.verb == "done" for n in command.numbers}
    for words, numbers in () if request.note else request.asides:
        is_closed = len(numbers) == 1 and {*numbers} <= done & {*listing.todos}
        if is_closed and find_todos(words, clock.now()) and not _is_moved(request, *numbers):
            others = tuple(each for each in request.asides if each[0] != words)
            return replace(request, parted=(NewNote(words, after=numbers[0]),), asides=others)
    after = _to_do_behind(request, listing)
    return replace(request, parted=(NewNote(request.note, after=after),)) if after else request


def _is_moved(request: ReplyCommands, number: int) -> bool:
    return any(each.verb == "snooze" and number in each.numbers for each in request.commands)


def _to_do_behind(request: ReplyCommands, listing: Listing) -> int:
    """Return the to-do that "it" or "her" in a new note leans on, if only one is in question."""
    ordered = {number for command in request.commands for number in command.numbers}
    to_dos = (ordered or {*listing.focus}) & {*listing.todos}
    leans = starts_task(request.note.lower()) and _LEANS.search(request.note)
    return min(to_dos) if len(to_dos) == 1 and leans else 0


def _with_unlisted(
    brain: Brain, text: str, request: ReplyCommands, thread: Thread, listing: Listing
) -> ReplyCommands:
    """Read words that the mail's items do not explain as moving or closing another open to-do."""
    if not (request.note or request.doubts) or request.question:
        return request
    if not (unlisted := _unlisted(brain, request, thread, thoughts=False)):
        return request
    names = dict(enumerate(unlisted, _FIRST_UNLISTED))
    wider = listing.with_to_dos(names)
    read = parse_commands(text, wider)
    new = [command for command in read.commands if command not in request.commands]
    # "The bill is due in May" may be of the next bill.
    verbs = ("done", "snooze") if is_request(plain_form(text, wider)) else ("done",)
    is_safe = all(c.verb in verbs and {*c.numbers} <= {*names} for c in new)
    is_safe &= {*request.commands} <= {*read.commands} and {*read.doubts} <= {*request.doubts}
    if not (new and is_safe) or any(str(number) in text for number in names):
        return request

    def real(numbers: ItemNumbers) -> ItemNumbers:
        return tuple(unlisted[names[n]]() if n in names else n for n in numbers)

    return replace(
        read,
        commands=tuple(replace(each, numbers=real(each.numbers)) for each in read.commands),
        asides=tuple((words, real(numbers)) for words, numbers in read.asides),
    )


def _with_a_model(
    brain: Brain,
    text: str,
    request: ReplyCommands,
    thread: Thread,
    listing: Listing,
    response: AnswerMail,
) -> ReplyCommands | None:
    """Have a model read the reply too, if there is one that may see it."""
    if not (needs_a_model(text, request, listing) and (client := connect(brain.config.model))):
        return None
    private = {n for n, id in thread.numbers.items() if _is_private(brain, id)}
    # Words that were not understood may be on any item of the thread.
    if client.is_remote and (private or "private" in " ".join([text, *thread.unclear]).lower()):
        return None
    names = {number: name for number, name in listing.names.items() if number not in private}
    changes = [(each.verb, each.number) for each in thread.changes if each.verb != "aside"]
    unlisted = _unlisted(brain, request, thread, thoughts=True)
    background = Background(unlisted, thread.unclear, changes)
    shown = replace(listing, names=names, todos=[n for n in listing.todos if n in names])
    read = read_with(client, text, request, shown, background)
    response.is_read_by_a_model = read is not None
    return read


def _unlisted(
    brain: Brain, request: ReplyCommands, thread: Thread, *, thoughts: bool
) -> dict[str, Callable[[], int]]:
    """A number that the mail lacks must not come to mean an unlisted to-do."""
    is_safe = all(n in thread.numbers for each in request.commands for n in each.numbers)
    return thread.unlisted_to_dos(brain.library, thoughts=thoughts) if is_safe else {}


def _is_private(brain: Brain, id: str) -> bool:
    item = brain.library.get(id, deleted=True)
    return bool(item and item.private)


def _as_answer(bare: str, thread: Thread, listing: Listing) -> ReplyCommands | None:
    """Read "2", "yes" or "Friday" as the answer to what the last mail asked."""
    if thread.asked and (chosen := numbers_alone(bare, listing) or _by_title(bare, listing)):
        again = parse_commands(thread.asked[0], replace(listing, chosen=chosen))
        # Any other clause of that sentence was done the first time.
        return ReplyCommands(
            tuple(c for c in again.commands if c.numbers == chosen), doubts=again.doubts
        )
    if thread.to_delete and _YES_DELETE.fullmatch(bare):
        return ReplyCommands((Command("delete", (*thread.to_delete,)),))
    yes = _YES.match(bare)
    if thread.to_delete and yes and (also := numbers_likewise(bare[yes.end() :], listing)):
        return ReplyCommands((Command("delete", (*dict.fromkeys((*thread.to_delete, *also)),)),))
    if thread.to_clear and yes:
        more = _AND_TOO.fullmatch(bare, yes.end())
        if more and (not more[1] or more[1].lower() in listing.topics):
            topics = filter(None, (thread.to_clear, more[1]))
            return ReplyCommands(tuple(Command("clear", (), topic) for topic in topics))
    if thread.undated and is_a_day(bare):
        return ReplyCommands((Command("snooze", (*thread.undated,), bare.strip(".!")),))
    if thread.undated and is_only_a_day(bare, listing):
        return parse_commands(f"snooze {', '.join(map(str, thread.undated))} {bare}", listing)
    return None


def _as_sequel(brain: Brain, bare: str, thread: Thread, listing: Listing) -> ReplyCommands | None:
    """Read words that go on from the last change, such as "and 2 too" or "I meant 3"."""
    if (did := thread.repeatable) and (also := numbers_likewise(bare, listing)):
        return ReplyCommands((Command(did["verb"], also, did["rest"]),))
    said = _MEANT.fullmatch(bare)
    if said and said[2] and thread.made and (meant := numbers_alone(said[1], listing)):
        return _moved(brain, thread, int(said[2]), meant) or ReplyCommands(
            doubts=((bare, _WHICH_CHANGE),)
        )
    if did and said and (meant := numbers_alone(said[1], listing)):
        return ReplyCommands((Command("undo"), Command(did["verb"], meant, did["rest"])))
    is_correction = thread.made and not re.search(r"(?i)\bundo\b|meant? to\b", bare)
    if said and is_correction and is_plain_order(said[1], listing):
        return _in_place_of_the_last(said[1], thread, listing)
    if thread.answers and not thread.made and only_points(bare):
        return ReplyCommands(question=bare)
    return None


def _by_title(words: str, listing: Listing) -> ItemNumbers:
    """Return the one item whose title has all of these words, unless they are an order."""
    found = matching(words.lower(), listing.names)
    # It may be a deletion that waits for this, so a mere likeness will not do.
    found = tuple(n for n in found if stem_set(words) & stem_set(listing.names[n]))
    return found if len(found) == 1 and not parse_commands(words, listing).commands else ()


def _moved(brain: Brain, thread: Thread, wrong: int, meant: ItemNumbers) -> ReplyCommands | None:
    """Read "I meant 3, not 4", if just one change was to 4. The words beside it move with it."""
    changes = [c for c in thread.changes if c.number == wrong and c.verb != "aside"]
    if len(changes) != 1 or changes[0].verb not in _MOVABLE or not {*meant} <= {*thread.numbers}:
        return None
    verb, undo = changes[0].verb, Command("undo", (wrong,))
    if verb == "delete":
        named = f"I meant {', '.join(map(str, meant))}"
        return ReplyCommands((undo,), doubts=((named, str(how_to_delete(meant))),))
    item = brain.library.public.get(thread.numbers[wrong])
    beside = {entry.text("text") for entry in brain.timeline.get_many(thread.made).values()}
    remarks = [each.text for each in item.annotations if each.text in beside] if item else []
    again = Command("done" if verb == "skip" else verb, meant, changes[0].day, verb == "skip")
    return ReplyCommands((undo, again), asides=tuple((text, meant) for text in remarks))


def _in_place_of_the_last(words: str, thread: Thread, listing: Listing) -> ReplyCommands:
    """Read "I meant star 5". Of several changes, it mends the one to that item or of that kind."""
    request = parse_commands(words, listing)
    if thread.repeatable:
        return replace(request, commands=(Command("undo"), *request.commands))
    changes = [change for change in thread.changes if change.verb != "aside"]
    for meant in request.commands[:1]:
        on_it = [change for change in changes if change.number in meant.numbers]
        alike = [change for change in on_it or changes if change.verb == meant.verb]
        if len(wrong := alike or on_it) == 1:
            undo = Command("undo", (wrong[0].number,), wrong[0].verb)
            return replace(request, commands=(undo, *request.commands))
    return ReplyCommands(doubts=((f"I meant {words}", _WHICH_CHANGE),))


def _outside_a_thread(reply: Entry, response: AnswerMail) -> ReplyCommands:
    """Without the token of a mail that brainmail sent, a reply can only ask."""
    request = parse_commands(reply.text())
    harmless = tuple(command for command in request.commands if command.verb in ("next", "help"))
    if not reply.texts("tokens"):
        return ReplyCommands(harmless) if harmless else ReplyCommands(question=reply.text())
    if request.doubts or harmless != request.commands:
        response.say(
            "Nothing was changed: a command counts only in a reply to a digest or an answer."
        )
    return ReplyCommands(harmless, request.question, request.note)
