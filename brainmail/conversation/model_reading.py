"""What a reply asks for, once a model has read it beside the rules.

Rules know a command, and a model knows what news means. So an order that was given outright stands,
any other of the rules' needs the model to agree, and the model may add its own, but never a
deletion. Words that neither accounts for are quoted back.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from brainmail.conversation.proposals import ORDERS, Proposal, Unlisted, proposals_for, reads_well
from brainmail.mail.replies.commands import (
    MOST_COMMANDS,
    NOT_UNDERSTOOD,
    Aside,
    ReplyCommands,
    parse_commands,
    sentences_of,
)
from brainmail.mail.replies.courtesies import is_chatter
from brainmail.mail.replies.days import WHICH_DAY
from brainmail.mail.replies.deletions import how_to_delete
from brainmail.mail.replies.meanings import LEAVE, Command
from brainmail.mail.replies.references import ItemNumbers, Listing
from brainmail.mail.replies.sentences import POLITE, is_wholly_known, outright_orders
from brainmail.mail.replies.vocabulary import words
from brainmail.models.client import AnswerRejected, ModelClient, ModelUnavailable

_LONGEST_REPLY = 1500  # characters, all of which the model must write out again
_WORDINGS = {"snooze": "snooze {} {}", "tag": "tag {} {}", "note": "note on {}: {}"}
_WORDINGS |= {"unremind": "no reminder for {}"}
_VERBS = {action: action for action in ORDERS} | {"reopen": "undone", "skip": "done"}
_BY_NUMBER = "I cannot tell which item that is. Write it again with its number."


def needs_a_model(reply: str, request: ReplyCommands, listing: Listing) -> bool:
    """Whether there is more to it than a question, an undo, or words that the rules all know."""
    is_long = len(reply) > _LONGEST_REPLY or len(request.commands) >= MOST_COMMANDS
    if is_long or any(each.verb == "undo" for each in request.commands):
        return False
    sentences = sentences_of(reply)
    if request == ReplyCommands(question=reply) and not (sentences[1:] or POLITE.search(reply)):
        return False
    is_known = all(is_wholly_known(sentence, listing) for sentence in sentences)
    return not is_known or request != ReplyCommands(request.commands)


def read_with(
    client: ModelClient, reply: str, request: ReplyCommands, listing: Listing, unlisted: Unlisted
) -> ReplyCommands | None:
    """Return the request as the model and the rules read it, or None if the model fails."""
    try:
        proposals = proposals_for(client, reply, listing, unlisted) if reads_well(client) else []
    except (AnswerRejected, ModelUnavailable):
        return None
    return _JointReading(reply, request, listing).result(proposals) if proposals else None


class _JointReading:
    def __init__(self, reply: str, by_rules: ReplyCommands, listing: Listing) -> None:
        self._reply = reply
        self._by_rules = by_rules
        self._listing = listing
        self._outright = [o for each in sentences_of(reply) for o in outright_orders(each, listing)]
        self._doubts: list[tuple[str, str]] = []
        self._undated: ItemNumbers = ()

    def result(self, proposals: Sequence[Proposal]) -> ReplyCommands:
        proposals = [self._as_meant(each, proposals) for each in proposals]
        orders = [each for each in proposals if each.action in ORDERS]
        commands = self._upheld(orders)
        for proposal in orders:
            commands += self._added(proposal, commands)
        topics = (each.words for each in proposals if each.action == "mute")
        if not any(each.verb == "mute" for each in commands):
            commands += [Command("mute", (), topic) for topic in topics]
        new, asked = (
            "\n".join(each.said for each in proposals if each.action == action)
            for action in ("new", "question")
        )
        if any(each.verb not in _VERBS.values() for each in commands):
            asked = asked and self._by_rules.question  # else it was "what should I read?"
        else:
            self._doubts += [
                self._doubt(p, NOT_UNDERSTOOD) for p in proposals if p.action == "other"
            ]
        return ReplyCommands(
            tuple(commands),
            question=asked and (self._by_rules.question or asked),
            note=new and (parse_commands(new).note or new),  # which drops a "note to self:"
            note_day=next((p.words for p in proposals if p.action == "new" and p.said == new), ""),
            doubts=tuple(dict.fromkeys(self._doubts)),
            asides=self._asides(proposals, commands),
            undated=self._undated,
        )

    def _as_meant(self, part: Proposal, parts: Sequence[Proposal]) -> Proposal:
        """Keep the rules' notes, and give "the rest" the items that they found for its verb."""
        if part.action == "remark" and not part.items and part.said in self._by_rules.note:
            return replace(part, action="new")
        if part.action == "mute" and part.words.lower() not in self._listing.topics:
            return replace(part, action="other")
        named = {n for each in parts if each.action == part.action for n in each.numbers}
        alike = (c for c in self._by_rules.commands if c.verb == _VERBS.get(part.action))
        left = tuple(n for command in alike for n in command.numbers if n not in named)
        return replace(part, numbers=part.numbers or left)

    def _upheld(self, orders: Sequence[Proposal]) -> list[Command]:
        """Return the rules' commands, less the items that they guessed and the model did not."""
        read = (parse_commands(order, self._listing) for order in self._outright)
        sure = {(c.verb, n) for each in read for c in each.commands for n in c.numbers}
        sure |= {(_VERBS[each.action], n) for each in orders for n in each.numbers}
        dated = {
            n for each in orders if each.action == "snooze" and each.words for n in each.numbers
        }
        upheld = []
        for command in self._by_rules.commands:
            bettered = dated if command.verb == "snooze" and not command.rest else ()
            numbers = [
                n for n in command.numbers if (command.verb, n) in sure and n not in bettered
            ]
            if command.verb not in (*_VERBS.values(), LEAVE):
                upheld.append(command)
            elif numbers:
                upheld.append(replace(command, numbers=(*numbers,)))
        return upheld

    def _added(self, proposal: Proposal, had: Sequence[Command]) -> list[Command]:
        """Return the command that only the model found or, if that is not safe, ask about it."""
        verb, said = _VERBS[proposal.action], " ".join(proposal.words.split())
        alike = (c for c in had if c.verb in (verb, "delete") or (said and said == c.rest))
        taken = {n for command in alike for n in command.numbers}
        numbers = tuple(n for n in proposal.numbers if n not in taken)
        if proposal.numbers and not numbers:
            return []
        wording = _WORDINGS.get(verb, f"{proposal.action} {{}}")
        order = wording.format(", ".join(map(str, numbers)), said).strip()
        read = parse_commands(order, self._listing)
        is_just_that = [(each.verb, each.numbers) for each in read.commands] == [(verb, numbers)]
        if not numbers:
            question = _BY_NUMBER
        elif verb == "delete":
            question = str(how_to_delete(numbers))
        elif read.doubts or not is_just_that:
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

    def _asides(self, proposals: Sequence[Proposal], done: Sequence[Command]) -> tuple[Aside, ...]:
        """Return the remarks, and the words that the model passed over."""
        rest = self._reply
        for words_read in (*(each.said for each in proposals), *self._outright):
            rest = rest.replace(words_read, "\n")
        left = [each.strip(" ,;.–—-") for each in sentences_of(rest)]
        remarks = [(each.said, each.numbers) for each in proposals if each.action == "remark"]
        kept = " ".join(command.rest for command in done)
        return tuple(
            (said, numbers)
            for said, numbers in (*remarks, *((each, ()) for each in left))
            if not is_chatter(said) and said not in kept
        )
