"""What a reply asks for, once a model has read it beside the rules.

Rules know a command, and a model knows what news means. So an order that was given outright stands,
any other of the rules' needs the model to agree, and the model may add its own, but never a
deletion. Words that are in none of the model's parts are quoted back.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from brainmail.conversation.proposals import ORDERS, Background, Proposal, proposals_for, reads_well
from brainmail.mail.replies.commands import (
    HOW_TO_MUTE,
    MOST_COMMANDS,
    NOT_UNDERSTOOD,
    Aside,
    NewNote,
    ReplyCommands,
    parse_commands,
    sentences_of,
)
from brainmail.mail.replies.courtesies import is_chatter
from brainmail.mail.replies.days import COUNTED_DAY, WHICH_DAY, readable_day
from brainmail.mail.replies.deletions import asked_to_delete, how_to_delete
from brainmail.mail.replies.meanings import LEAVE, Command, less
from brainmail.mail.replies.references import ItemNumbers, Listing
from brainmail.mail.replies.sentences import POLITE, is_wholly_known, outright_orders
from brainmail.mail.replies.vocabulary import VAGUE_DAY, words
from brainmail.models.client import AnswerRejected, ModelClient, ModelUnavailable
from brainmail.text.todos import starts_task

_LONGEST_REPLY = 1500  # characters, all of which the model must write out again
_WORDINGS = {"snooze": "snooze {} {}", "tag": "tag {} {}", "note": "note on {}: {}"}
_WORDINGS |= {"unremind": "no reminder for {}", "rename": "rename {} to {}"}
_VERBS = {action: action for action in ORDERS}
_VERBS |= {"reopen": "undone", "skip": "done", "rename": "title"}
_JOINT_VERBS = {*_VERBS.values(), "mute", LEAVE}  # any other is for the rules alone
_HOW_TO_CLEAR = "To skip all that is unread on a topic, write “clear the topic” and its name."
_BY_NUMBER = "I cannot tell which item that is. Write it again with its number."


def needs_a_model(reply: str, request: ReplyCommands, listing: Listing) -> bool:
    """Whether it is more than a question, a note, an undo, or words that the rules know."""
    is_long = len(reply) > _LONGEST_REPLY or len(request.commands) >= MOST_COMMANDS
    if is_long or any(each.verb == "undo" for each in request.commands):
        return False
    sentences = sentences_of(reply)
    if request == ReplyCommands(note=request.note) and words("note_cue").match(reply):
        return False
    if request == ReplyCommands(question=reply) and not (sentences[1:] or POLITE.search(reply)):
        return False
    is_known = all(is_wholly_known(sentence, listing) for sentence in sentences)
    is_settled = request == ReplyCommands(request.commands) and is_known
    return not is_settled or (not request.commands and bool({*listing.focus} & {*listing.todos}))


def read_with(
    client: ModelClient,
    reply: str,
    request: ReplyCommands,
    listing: Listing,
    background: Background,
) -> ReplyCommands | None:
    """Return the request as the model and the rules read it, or None if the model fails."""
    try:
        proposals = proposals_for(client, reply, listing, background) if reads_well(client) else []
    except (AnswerRejected, ModelUnavailable):
        return None
    return _JointReading(reply, request, listing).result(proposals) if proposals else None


class _JointReading:
    def __init__(self, reply: str, by_rules: ReplyCommands, listing: Listing) -> None:
        self._reply = reply
        self._by_rules = by_rules
        self._listing = listing
        self._outright = [o for each in sentences_of(reply) for o in outright_orders(each, listing)]
        self._given = _pairs(c for order in self._outright for c in self._alone(order).commands)
        takes_back = words("retraction").search(reply) or re.search(r"\bnot #?\d", reply)
        self._retracted = self._given - _pairs(by_rules.commands) if takes_back else set()
        self._doubts: list[tuple[str, str]] = []
        self._undated: ItemNumbers = ()

    def result(self, found: Sequence[Proposal]) -> ReplyCommands:
        parts: dict[str, list[Proposal]] = defaultdict(list)
        for each in dict.fromkeys(self._as_meant(part, found) for part in found):
            parts["order" if each.action in ORDERS else each.action].append(each)
        upheld = self._upheld(parts["order"])
        added = [command for order in parts["order"] for command in self._added(order, upheld)]
        on_topics = [*self._mutes(parts["mute"]), *self._clearings(parts["clear"])]
        commands = (*dict.fromkeys([*_without_needless_leave([*upheld, *added]), *on_topics]),)
        self._doubts += [self._doubt(each, NOT_UNDERSTOOD) for each in parts["other"]]
        asked = "\n".join(each.said for each in parts["question"])
        notes = self._notes(parts["new"], [*parts["order"], *parts["remark"]])
        # In "he came, and wants £400", there is more to keep than that it is done.
        numbers = {str(number) for each in found for number in each.numbers}
        done = (each for each in parts["order"] if each.action == "done")
        facts = [each for each in done if {*re.findall(r"\d+", each.said)} - numbers]
        kept = " ".join([*(note.text for note in notes), *(command.rest for command in commands)])
        return ReplyCommands(
            commands,
            question=asked and (self._by_rules.question or asked),
            note="\n".join(note.text for note in notes),
            parted=(*notes,),
            doubts=tuple(dict.fromkeys(self._doubts)),
            asides=self._asides(found, [*parts["remark"], *facts], kept),
            undated=self._undated,
        )

    def _alone(self, text: str) -> ReplyCommands:
        return parse_commands(text, self._listing)

    def _as_meant(self, part: Proposal, parts: Sequence[Proposal]) -> Proposal:
        """Defer to the rules on notes, on verbs that only they have, and on what "the rest" is."""
        if part.action in ("other", "question", "mute", "clear"):
            own = (c for c in self._alone(part.said).commands if c.verb not in _JOINT_VERBS)
            if any(command in self._by_rules.commands for command in own):
                return replace(part, action="known")
        is_idle = part.action == "other" or (part.action == "remark" and not part.items)
        on_topics = any(each.action in ("mute", "clear") for each in parts)
        is_its_reason = on_topics and f"{part.said.rstrip(',')}," in self._reply
        if is_idle and part.said in self._by_rules.note and not is_its_reason:
            return replace(part, action="new", items="")
        verb = _VERBS.get(part.action)
        alike = [each for each in parts if verb and _VERBS.get(each.action) == verb]
        if [each for each in alike if not each.numbers] != [part]:
            return part
        named = {n for each in alike for n in each.numbers}
        found = [n for c in self._by_rules.commands if c.verb == verb for n in c.numbers]
        held = (asked_to_delete(question) for _, question in self._by_rules.doubts)
        found += [n for numbers in held for n in numbers if part.action in ("delete", "skip")]
        return replace(part, numbers=tuple(n for n in found if n not in named))

    def _upheld(self, orders: Sequence[Proposal]) -> list[Command]:
        """Return the rules' commands, less the items that they guessed and the model did not."""
        sure = self._given | {(_VERBS[each.action], n) for each in orders for n in each.numbers}
        days = {n: each.words for each in orders if each.action == "snooze" for n in each.numbers}
        upheld = []
        for command in self._by_rules.commands:
            numbers = [n for n in command.numbers if (command.verb, n) in sure]
            numbers = [n for n in numbers if not self._is_bettered(command, days.get(n, ""))]
            if command.verb not in _JOINT_VERBS:
                upheld.append(command)
            elif numbers:
                upheld.append(replace(command, numbers=(*numbers,)))
        return upheld

    def _is_bettered(self, command: Command, day: str) -> bool:
        """Whether a snooze gives way to the model's day, which has all the words that it had."""
        snoozes = (each for each in self._by_rules.commands if each.verb == "snooze")
        if command.verb != "snooze" or any(COUNTED_DAY.search(c.rest) for c in snoozes):
            return False
        return bool(day and (not command.rest or readable_day(day)))

    def _added(self, proposal: Proposal, upheld: Sequence[Command]) -> list[Command]:
        """Return the command that only the model found or, if that is not safe, ask about it."""
        verb, said = _VERBS[proposal.action], " ".join(proposal.words.split())
        alike = (c for c in upheld if c.verb in (verb, "delete") or (said and said == c.rest))
        taken = {n for command in alike for n in command.numbers}
        taken |= {number for each, number in self._retracted if each == verb != "delete"}
        numbers = tuple(n for n in proposal.numbers if n not in taken)
        if proposal.numbers and not numbers:  # the rules have it, if perhaps not all of its words
            self._doubts += [each for each in self._by_rules.doubts if each[0] in proposal.words]
            return []
        wording = _WORDINGS.get(proposal.action, f"{proposal.action} {{}}")
        order = wording.format(", ".join(map(str, numbers)), said).strip()
        day = readable_day(said) if verb == "snooze" else ""
        is_moved = verb == "snooze" and not re.search(VAGUE_DAY, said.lower())
        read = ReplyCommands((Command(verb, numbers, day),)) if day else self._alone(order)
        is_just_that = [(each.verb, each.numbers) for each in read.commands] == [(verb, numbers)]
        if not numbers:
            question = _BY_NUMBER
        elif verb == "delete":
            question = str(how_to_delete(numbers))
        elif read.doubts or not is_just_that or (said and not read.commands[0].rest and is_moved):
            question = WHICH_DAY if verb == "snooze" else NOT_UNDERSTOOD
            self._undated = numbers if verb == "snooze" else self._undated
        elif self._is_mused(proposal):
            question = f"If you want that now, write “{order}”."
        else:
            return [*read.commands]
        self._doubts.append(self._doubt(proposal, question))
        return []

    def _is_mused(self, proposal: Proposal) -> bool:
        """A model does not decide for one who is unsure. With a day, "maybe" is only manners."""
        lead = re.split(r"[.!?\n,;]", self._reply.partition(proposal.said)[0])[-1]
        is_harmless = proposal.words or proposal.action in ("more", "full")
        return not is_harmless and bool(words("hedge").search(f"{lead} {proposal.said}"))

    def _doubt(self, proposal: Proposal, question: str) -> tuple[str, str]:
        """Prefer the rules' own question, whose answer they know how to take."""
        own = (d for d in self._by_rules.doubts if proposal.said in d[0] and not proposal.numbers)
        return next(own, (proposal.said, question))

    def _mutes(self, wishes: Sequence[Proposal]) -> list[Command]:
        """Only the word "mute" reaches a topic that nothing has yet."""
        by_rules = [each.rest for each in self._by_rules.commands if each.verb == "mute"]
        if by_rules and any("mute" in order.lower() for order in self._outright):
            return [Command("mute", (), topic) for topic in by_rules]
        topics = {topic.lower(): topic for topic in (*by_rules, *(each.words for each in wishes))}
        known = [topic for key, topic in topics.items() if key in self._listing.topics]
        self._doubts += [(each.said, HOW_TO_MUTE) for each in wishes if not known]
        return [Command("mute", (), topic) for topic in known]

    def _clearings(self, wishes: Sequence[Proposal]) -> list[Command]:
        wishes = [
            replace(each, words=topic) for each in wishes for topic in self._topics_in(each.words)
        ]
        named = (each for each in wishes if each.words.lower() in self._listing.topics)
        sure = [
            each for each in named if not words("hedge").search(each.said.replace("any of", ""))
        ]
        self._doubts += [(each.said, _HOW_TO_CLEAR) for each in wishes if each not in sure]
        return [Command("clear", (), each.words) for each in sure]

    def _topics_in(self, said: str) -> list[str]:
        return [said] if said.lower() in self._listing.topics else re.split(r",? and |, ", said)

    def _notes(self, new: Sequence[Proposal], others: Sequence[Proposal]) -> list[NewNote]:
        """Return the model's notes, and each to-do of the rules' in which it found nothing."""
        used = [w for each in others for w in (each.said.rstrip(".!"), each.words) if w]
        remarked = " ".join(each.said for each in others if each.action == "remark")
        notes = [*dict.fromkeys(map(_note_of, new))]
        for sentence in sentences_of(self._by_rules.note):
            bare = sentence.rstrip(".!")
            is_new = any(bare in each.said or each.said in sentence for each in new)
            is_read = is_new or bare in remarked or any(each in bare for each in used)
            if starts_task(sentence.lower()) and not is_read:
                notes.append(NewNote(sentence))
        return notes

    def _asides(
        self, proposals: Sequence[Proposal], remarks: Sequence[Proposal], kept: str
    ) -> tuple[Aside, ...]:
        """Return the remarks, and the words that the model passed over, unless they are kept."""
        rest = self._reply
        for words_read in (*(each.said for each in proposals), *self._outright):
            rest = rest.replace(words_read, "\n")
        left = [each.strip(" ,;.–—-") for each in sentences_of(rest)]
        left = [each for each in left if not re.fullmatch("[A-Z]", each)]  # which signs the mail
        asides = dict.fromkeys(left, ()) | {each.said: each.numbers for each in remarks}
        kept = " ".join([kept, *(said for said, numbers in asides.items() if numbers)])
        return tuple(
            (said, numbers)
            for said, numbers in asides.items()
            if not is_chatter(said) and kept.count(said) <= bool(numbers)
        )


def _without_needless_leave(commands: Sequence[Command]) -> list[Command]:
    """An item is not "left as it is" if the model found an order on it."""
    ordered = tuple(n for each in commands if each.verb != LEAVE for n in each.numbers)
    return [
        c for each in commands for c in (less([each], ordered) if each.verb == LEAVE else [each])
    ]


def _pairs(commands: Iterable[Command]) -> set[tuple[str, int]]:
    return {(command.verb, number) for command in commands for number in command.numbers}


def _note_of(part: Proposal) -> NewNote:
    note = parse_commands(part.said).note or part.said  # which drops a "note to self:"
    if part.items.isdecimal():
        return NewNote(note, part.words, min(part.numbers, default=0))
    return NewNote(f"{part.items}: {note}" if part.items else note, part.words)
