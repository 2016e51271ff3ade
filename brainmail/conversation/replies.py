"""Answering each reply once, and only when it is surely the user's."""

import logging
import re
import sqlite3
from collections.abc import Iterator
from dataclasses import asdict
from datetime import timedelta
from functools import partial

from brainmail import clock
from brainmail.brain import Brain
from brainmail.clock import Span
from brainmail.conversation.commands import CommandRunner
from brainmail.conversation.requests import request_in
from brainmail.conversation.thread import AnswerMail, Thread, content_of
from brainmail.errors import BrainmailError
from brainmail.library.sent_mail import AUTHOR, SentMail, ids_in_subject
from brainmail.mail import marks, quotes
from brainmail.mail.replies.commands import parse_commands
from brainmail.mail.replies.deletions import asked_to_delete
from brainmail.outgoing.machines import Machines, machine_id, shortened
from brainmail.outgoing.outbox import Outbox
from brainmail.privacy.secrets import secrets_in
from brainmail.text.wording import count_of
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry

log = logging.getLogger(__name__)

LOCK = "conversation"
MOST_AN_HOUR = 20
# The hourly cap only slows an autoresponder that does not say that it is one. This ends it.
MOST_IN_A_THREAD = 40
_TRIED_FOR = timedelta(days=14)
_TIME_TO_ANSWER = timedelta(seconds=30)  # left to another machine, beyond two of its polls
_TOKEN_LENGTH = len(marks.new_token())
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")


class Conversation:
    """Answers replies. Keep one for as long as you can: it remembers receipts that are owed."""

    def __init__(self, brain: Brain) -> None:
        self._brain = brain
        self._config = brain.config
        self._library = brain.library
        self._timeline = brain.timeline
        self._sent = SentMail(brain.timeline)
        self._outbox = Outbox(brain.config, brain.timeline)
        self._machines = Machines(brain.config, brain.timeline)

    def answer_all(self, *, patient: bool = False) -> int:
        """Answer what waits, as far as the hourly cap allows. Return how many mails went.

        A `patient` caller will ask again soon, so another machine may be given time to answer.
        """
        with self._timeline.locks.attempt(LOCK) as held:
            if not held:
                return 0
            for reply in self._sent.unanswered_replies():
                if self._is_for_another_machine(reply):
                    self._leave(reply)
                elif sum(1 for _ in self._composed_this_hour()) < MOST_AN_HOUR:
                    self._answer_or_apologise(reply)
            return self._send_unsent(patient)

    def _is_for_another_machine(self, reply: Entry) -> bool:
        """Tell whether it answers a mail that this machine has no record of sending."""
        token = next(iter(reply.texts("tokens")), "")
        if len(token) != _TOKEN_LENGTH or Thread.of(self._timeline, reply).mail:
            return False
        # A restore loses the latest records, which the mailbox still shows.
        return self._sent.seen_from(token) != machine_id(self._timeline)

    def _leave(self, reply: Entry) -> None:
        """Record nothing for a while: through a sync folder, that would silence the sender too."""
        if clock.now() - clock.from_ns(reply.timestamp) > _TRIED_FOR:
            self._stay_silent(reply, "it answers a mail that this machine did not send")

    def _stay_silent(self, reply: Entry, reason: str) -> None:
        self._timeline.append(kinds.NOTHING, {"reason": reason}, [reply], author=AUTHOR)

    def _composed_this_hour(self) -> Iterator[Entry]:
        return self._timeline.entries(kinds.OUTGOING, appended=_around_now(timedelta(hours=1)))

    def _answer_or_apologise(self, reply: Entry) -> None:
        """Answer, or apologise for a bug, which must not hold up the later replies."""
        try:
            self._answer(reply)
        except (OSError, sqlite3.DatabaseError):
            raise
        except Exception as error:
            log.error("A reply could not be answered.", exc_info=error)
            apology = "That could not be answered, and nothing was changed. The log says where."
            self._record(reply, Thread.of(self._timeline, reply), AnswerMail([apology]))

    def _answer(self, reply: Entry) -> None:
        thread = Thread.of(self._timeline, reply)
        if reason := self._reason_for_silence(reply, thread):
            self._stay_silent(reply, reason)
            return
        response = AnswerMail(answers_secret=bool(secrets_in(reply.text())))
        request = request_in(self._brain, reply, thread, response)
        runner = CommandRunner(self._brain, thread, response)
        if request.question:
            runner.answer(request.question, reply)
        runner.show(request.commands)
        # With its record, so that a crash cannot have a command done twice or go unconfirmed.
        with self._timeline.transaction():
            runner.change(request.commands, request.asides)
            notes = () if reply.associated_with else request.notes  # else it is saved, with links
            for place, note in enumerate(notes):
                runner.save(note, reply, place)
            self._confirm_saves(reply, response)
            for typed, question in request.doubts:
                own = parse_commands(typed, thread.listing(self._library)).commands
                response.say_unclear(typed, question, partly=bool({*own} & {*request.commands}))
            response.undated += request.undated
            held = [asked_to_delete(question) for _, question in request.doubts]
            if request.topic_in_doubt:
                runner.offer_to_clear(request.topic_in_doubt)
            if all(held) and not response.to_clear:  # so that "yes" can mean nothing else
                runner.offer_to_delete([*dict.fromkeys(n for each in held for n in each)])
            if response.made:
                response.say("Reply “undo” to take that back.")
            if thread.is_reminder and reply.text() and not (response.paragraphs or response.shown):
                self._say_still_open(thread, response)
            if response.paragraphs or response.shown:
                self._record(reply, thread, response)
            else:
                self._stay_silent(reply, "it asks for nothing")

    def _say_still_open(self, thread: Thread, response: AnswerMail) -> None:
        """Answer "got it", which may have meant done. Only once, so that it can start no loop."""
        answers = self._timeline.entries(kinds.OUTGOING, appended=_around_now(_TRIED_FOR))
        if any(thread.message_ids[-1] in answer.texts("thread") for answer in answers):
            return
        if todos := [*thread.listing(self._library).todos]:
            response.about += todos
            response.say(
                "They stay open. Reply “done” and a number to close one."
                if todos[1:]
                else "It stays open. Reply “done” to close it."
            )

    def _reason_for_silence(self, reply: Entry, thread: Thread) -> str | None:
        if not (thread.mail or reply.text("evidence")):
            return "nothing shows that the user sent it"
        if thread.length >= MOST_IN_A_THREAD:
            return f"the thread has had {MOST_IN_A_THREAD} answers"
        earlier = self._timeline.get(thread.mail.parent or "") if thread.mail else None
        if earlier and earlier.kind == kinds.REPLY and earlier.text() == reply.text():
            request = parse_commands(reply.text())
            if not (request.commands or request.question):
                return "it repeats the last reply, as an autoresponder does"
        return None

    def _confirm_saves(self, reply: Entry, response: AnswerMail) -> None:
        saves = [child.id for id in reply.associated_with for child in self._timeline.children(id)]
        if items := self._library.get_many(saves):
            response.say(f"Saved {count_of(len(items), 'item')} from your mail.")

    def _record(self, reply: Entry, thread: Thread, response: AnswerMail) -> None:
        message_ids = [*thread.message_ids, reply.text("message_id")]
        subject = quotes.without_prefixes(marks.without_marks(reply.text("subject")).strip())
        content = {
            "subject": f"Re: {subject or 'your question'}",
            "thread": [id for id in message_ids if _MESSAGE_ID.fullmatch(id)],
            "turn": thread.length + 1,
            "paragraphs": response.paragraphs,
            "items": [{"number": number, "id": id} for number, id in thread.numbers.items()],
            "in_subject": ids_in_subject(thread.mail) if thread.mail else [],
            "shown": response.shown,
            "answers": [*thread.answers, *filter(None, [response.answer])],
            "about": [*dict.fromkeys(response.about)],
            "made": response.made,
            "changes": [asdict(change) for change in response.changes],
            "asked": response.asked,
            "unclear": response.unclear,
            "undated": response.undated,
            "to_delete": response.to_delete,
            "to_clear": response.to_clear,
            "list": response.listed or thread.latest_list,
            "did": response.did,
        }
        self._outbox.record(kinds.OUTGOING, content, [reply.id, *response.inputs])

    def _send_unsent(self, patient: bool) -> int:
        """Send the answers and count them. One that the server refuses holds up no other."""
        sent, refusal = 0, None
        for mail in self._ours_to_send(patient):
            content = content_of(self._library, mail, clock.today(self._config.zone))
            try:
                with self._outbox.delivery(mail, content, tuple(mail.texts("thread"))):
                    sent += 1
            except BrainmailError as error:
                refusal = error
        if refusal:
            raise refusal
        return sent

    def _ours_to_send(self, patient: bool) -> Iterator[Entry]:
        """Yield the answers that fall to this machine.

        A thread is first for the machine that began it, and a question for the usual sender.
        """
        polls = 2 * max((account.poll_seconds for account in self._config.imap), default=0)
        wait = timedelta(seconds=polls) + _TIME_TO_ANSWER
        for first in dict.fromkeys(map(self._thread_sender, self._unsent())):
            find = partial(self._unsent_in_threads_of, first)
            if mails := find():
                composed = min(clock.from_ns(mails[0].timestamp), clock.now())
                until = composed + wait if patient else None
                yield from self._machines.in_turn(mails, find, until, first) or ()

    def _unsent_in_threads_of(self, machine: str | None) -> list[Entry]:
        return [mail for mail in self._unsent() if self._thread_sender(mail) == machine]

    def _unsent(self) -> list[Entry]:
        """Return one answer for each reply that no machine has answered."""
        mails = self._sent.undelivered_answers(_around_now(_TRIED_FOR))
        return [mail for mail in mails if not self._sent.seen_about(shortened(mail.parent or ""))]

    def _thread_sender(self, answer: Entry) -> str | None:
        mail = Thread.of(self._timeline, self._timeline.parents(answer.id)[0]).mail
        return (mail.text("machine") or machine_id(self._timeline)) if mail else None


def _around_now(reach: timedelta) -> Span:
    now = clock.now()
    return Span(now - reach, now + reach)
