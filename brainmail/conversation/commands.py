"""Doing what a reply asks for: its commands, its question, or a fuller summary."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import zip_longest

from brainmail import clock
from brainmail.actions.curate import left_to_clear
from brainmail.actions.more import fuller_summary
from brainmail.actions.personal import keep_aside
from brainmail.actions.read import Reader
from brainmail.actions.reading_list import next_to_read
from brainmail.actions.save import add_from_reply
from brainmail.actions.table import action_named, perform
from brainmail.actions.undo import as_one_change, undo_reply
from brainmail.brain import Brain
from brainmail.conversation.thread import AnswerMail, Change, Showing, Thread
from brainmail.conversation.turns import turns
from brainmail.errors import BrainmailError, UsageError
from brainmail.library.item import Item
from brainmail.mail.replies.commands import Aside, NewNote
from brainmail.mail.replies.meanings import ON_A_TOPIC, Command, less
from brainmail.outgoing.content import short_title
from brainmail.privacy.secrets import secrets_in
from brainmail.recall.answers.quoting import NEAREST
from brainmail.templating import render
from brainmail.text.layout import FENCED
from brainmail.text.when import find_whens
from brainmail.text.wording import at_time, clipped, count_of, listed, long_day
from brainmail.timeline.entry import Entry

MOST_TEXTS = 5  # fuller summaries and whole articles in one mail
_SHOWING = ("more", "full", "next", "help")
# The verbs whose words go to an option of another action.
_OPTIONS = {"highlight": ("note", "quote"), "title": ("edit", "title"), "edit": ("edit", "note")}
_STORED_UNSAID = ("note", *_OPTIONS)
_REPEATABLE = ("done", "star", "snooze")  # by "and 3 too"
_MOST_OFFERED = 10
_REMEMBERED_ANSWERS = 20
_HOW_TO_KEEP = "To keep it, send it after “note:”, or “note on” and a number."
_NO_SUCH_CHANGE = "Nothing was undone: the mail that you answered confirmed no {}."
_NOTHING_TO_UNDO = (
    "Nothing was undone: the mail that you answered confirmed no change. "
    "To take back an earlier one, answer its confirmation with “undo”."
)
_NOT_THE_PRIVATE = 'Private items are never searched by mail. "brainmail ask" has them.'
_NOT_AN_ORDER = "If that was an order, write it with “done”, “remind me”, “star” or “delete”."
_STILL_OPEN = "It is still open. Reply “done {0}” to close it, or “move {0} to” and a day."
# A block of code is one paragraph, with its empty lines.
_PARAGRAPH = re.compile(rf"{FENCED}|.+(?:\n(?!```).+)*", re.MULTILINE)


class CommandRunner:
    """Does what one reply asks, on the public view, and writes what came of it."""

    def __init__(self, brain: Brain, thread: Thread, response: AnswerMail) -> None:
        self._brain = brain
        self._reader = Reader(brain, public=True)
        self._library = brain.library.public
        self._thread = thread
        self._response = response
        self._said_of: dict[int, int] = {}  # the item of each paragraph that confirms a change

    def answer(self, question: str, reply: Entry) -> None:
        """Answer a question, and number its sources as the thread does."""
        thread, response = self._thread, self._response
        history = [*turns(self._library, thread.answers[-_REMEMBERED_ANSWERS:])]
        try:
            answer = self._reader.ask(
                question, history=history, numbered=[*thread.numbers.values()], parents=[reply.id]
            )
        except UsageError as error:
            response.say(str(error))
            return
        showing: Showing = "listed" if answer.entries else "source"
        sources = zip_longest(answer.sources, answer.entries)
        cited = [self._show(item, showing, entry or "") for item, entry in sources]
        near = [self._show(item, "near") for item in answer.nearest]
        text = answer.renumbered(dict(enumerate(cited, 1)))
        # The nearest items get a section, with numbers and links, in place of their bare names.
        text = text.rsplit(NEAREST, 1)[0] if near else text
        response.paragraphs += (found[0] for found in _PARAGRAPH.finditer(text))
        if not (answer.citations or "inquiry" in answer.listing) and self._library.private_ids():
            response.say(_NOT_THE_PRIVATE)
        if answer.listing.keys() & {"items", "nearest"}:
            response.listed = cited or near
        response.inputs.append(answer.id)
        response.answer = answer.id

    def _show(self, item: Item, showing: Showing, text: str = "") -> int:
        number = self._thread.number_for([save.id for save in item.saves])
        self._response.show(number, item, showing, text)
        return number

    def show(self, commands: Sequence[Command]) -> None:
        """Do the commands that change nothing. A model may be slow, so hold no transaction."""
        wanted = [(c.verb, *found) for c in commands if c.verb in _SHOWING for found in self._of(c)]
        for verb, number, item in wanted[:MOST_TEXTS]:
            text = self._reader.text(item)
            if item.private:
                self._response.say(_on_private(number, item))
            elif verb == "full" and (text or item.note):
                self._response.show(number, item, "whole")
            elif not text:
                why = item.error or ("" if item.state == "ready" else "It has not been read yet.")
                self._response.say(f"{_named(number, item)} has no text. {why}".strip(), item)
            else:
                summary = fuller_summary(self._brain.config.model, item, text)
                self._response.show(number, item, "more", summary)
        if len(wanted) > MOST_TEXTS:
            self._response.say(f"One mail holds {MOST_TEXTS} texts. Ask again for the rest.")
        for command in commands:
            if command.verb == "next":
                self._suggest(int(command.rest) if command.rest else None)
            elif command.verb == "help":
                self._response.say(render("mail/help.txt.j2").strip())

    def _suggest(self, minutes: int | None) -> None:
        try:
            found = next_to_read(self._brain, minutes, public=True)
        except UsageError as error:
            self._response.say(str(error))
            return
        if found:
            self._response.listed = [self._show(each.item, "next", each.reason) for each in found]
        else:
            self._response.say("Nothing unread is that short." if minutes else "Nothing is unread.")

    def change(self, commands: Sequence[Command], asides: Sequence[Aside]) -> None:
        """Do the commands that are actions, and confirm or refuse each. One undo takes all back."""
        with as_one_change(self._brain) as made, self._item_by_item():
            for command in self._in_turn(commands):
                try:
                    self._change(command)
                except BrainmailError as error:
                    self._response.say(f"“{command.verb}” was not done. {error}")
            for words, numbers in asides:
                self._keep(words, numbers, commands)
        self._response.made += made
        if self._response.made and len(commands) == 1 and commands[0].verb in _REPEATABLE:
            self._response.did = {"verb": commands[0].verb, "rest": commands[0].rest}

    @contextmanager
    def _item_by_item(self) -> Iterator[None]:
        """Put what the block says of one item together, where it first spoke of that item."""
        said, start = self._response.paragraphs, len(self._response.paragraphs)
        yield
        first: dict[int, int] = {}
        places = {at: first.setdefault(number, at) for at, number in self._said_of.items()}
        order = sorted(range(start, len(said)), key=lambda at: places.get(at, at))
        said[start:] = [said[at] for at in order]

    def _in_turn(self, commands: Sequence[Command]) -> Iterator[Command]:
        """In "booked it, remind me the day before", "done" waits to see if the reminder holds."""
        waiting: list[Command] = []
        for place, command in enumerate(commands):
            later = (each for each in commands[place:] if each.verb == "snooze" and each.rest)
            moved = {number for each in later for number in each.numbers}
            held = tuple(n for n in command.numbers if n in moved and command.verb == "done")
            waiting += [replace(command, numbers=held)] * bool(held)
            yield from less([command], held)
        reminded = tuple(each.number for each in self._response.changes if each.verb == "snooze")
        yield from less(waiting, reminded)

    def _keep(self, words: str, numbers: Sequence[int], commands: Sequence[Command]) -> None:
        """Keep other words as a remark on their items, and name them if they may be an order."""
        ids = {n: id for n, id in self._thread.numbers.items() if n in numbers}
        # The commands came first, so this leaves out whatever the reply has deleted.
        items = {n: item for n, id in ids.items() if (item := self._library.get(id))}
        is_passing = self._response.is_read_by_a_model and commands and not ids
        if (ids or is_passing) and not items and self._response.may_repeat(words):
            taken = "said in passing" if is_passing else "the reason"
            self._response.say(f"Taken as {taken}, and not kept: “{clipped(words, 80)}”")
            return
        if not items:
            self._response.say_unclear(words, _HOW_TO_KEEP)
            return
        for number, item in items.items():
            with self._recording("aside", number):
                keep_aside(self._library, item, words)
        said = f"Kept as a remark on {listed([*map(str, items)])}: “{clipped(words, 80)}”"
        is_ordered = any(n in items for command in commands for n in command.numbers)
        is_clear = is_ordered or self._response.is_read_by_a_model
        to_dos = [number for number, item in items.items() if item.reminders and not item.done]
        hint = _STILL_OPEN.format(*to_dos) if len(to_dos) == 1 else _NOT_AN_ORDER
        self._said_of[len(self._response.paragraphs)] = min(items)
        self._response.say(said if is_clear else f"{said}\n{hint}", *items.values())

    def offer_to_delete(self, numbers: Sequence[int]) -> None:
        """Name a few items whose deletion was held back, so that a "yes" knows what it does."""
        ids = self._thread.numbers
        items = {n: item for n in numbers if n in ids and (item := self._library.get(ids[n]))}
        if {*numbers} <= {*ids} and 0 < len(items) <= _MOST_OFFERED:
            names = listed([_named(number, item) for number, item in items.items()])
            self._response.say(f"Or reply “yes” to delete {names}.", *items.values())
            self._response.to_delete += items

    def offer_to_clear(self, topic: str) -> None:
        """Name what is left of a topic, all of which the reply may have meant."""
        with suppress(BrainmailError):  # the reply has deleted its last item
            name, left = left_to_clear(self._library, topic)
            if left:
                articles = count_of(len(left), "unread article")
                self._response.say(f"Reply “yes” to skip all of {name}, which has {articles}.")
                self._response.to_clear = name

    def save(self, note: NewNote, reply: Entry, place: int) -> None:
        """Save a note. The day that a model found gives it a reminder, if its words do not."""
        text, when = note.text, note.day
        after = self._library.get(self._thread.numbers.get(note.after, ""))
        for item, saves in add_from_reply(self._brain, text, reply, place, after):
            if when and not (item.remind_on or item.private):
                with suppress(BrainmailError):  # the answer says that it has none
                    self._perform("remind", item.id, "", [when])
                item = self._library.get(item.id) or item
            days = [long_day(r.day) + at_time(r.at) for r in item.reminders]
            its = "Its reminders are" if days[1:] else "Its reminder is"
            day = f" {its} on {listed(days)}." if days else ""
            if not (day or item.url) and note.asks_to_be_reminded:
                day = " When shall I remind you? Answer with a day."
                self._response.undated.append(self._thread.number_for(saves))
            elif not (day or item.url) and find_whens(text, clock.now()):
                day = " It has no reminder."
            kind = "Saved" if item.url else "Saved as a new note"
            self._response.say(f"{kind}: “{short_title(item, 80).rstrip('.')}”.{day}", item)
            self._response.made += saves
            self._response.did = {}  # or "I meant 2" would take the note back with the command

    def _change(self, command: Command) -> None:
        verb = command.verb
        if verb not in _STORED_UNSAID and secrets_in(command.rest):  # the answer would repeat it
            raise BrainmailError("It seems to hold a secret.")
        if verb == "undo":
            self._undo(command)
        elif verb in ON_A_TOPIC:
            action, undo = verb.removeprefix("un"), verb.startswith("un")
            self._response.say(self._perform(action, None, "", [command.rest], undo=undo))
        elif verb not in _SHOWING:
            for number, item in self._of(command):
                day = command.rest if verb == "snooze" else ""
                with self._recording("skip" if command.is_skip else verb, number, day):
                    said = self._act(command, number, item)
                self._confirm(number, item, said)

    @contextmanager
    def _recording(self, verb: str, number: int, day: str = "") -> Iterator[None]:
        """Remember the entries of one change, so that a reply can take back just that."""
        with as_one_change(self._brain) as made:
            yield
        if made:
            self._response.changes.append(Change(verb, number, day, made))

    def _undo(self, command: Command) -> None:
        """Take back all that the answered mail confirmed, or one kind of it, or one item's."""
        made = self._thread.made
        if self._thread.length and not made:  # the last correction was some other mail's
            self._response.say(_NOTHING_TO_UNDO)
            return
        if command.rest or command.numbers:
            alike = (c for c in self._thread.changes if command.rest in ("", c.verb))
            meant = (c for c in alike if c.number in command.numbers or not command.numbers)
            if not (made := [id for change in meant for id in change.made]):
                lacking = f"“{command.rest}”" if command.rest else "change to that item"
                self._response.say(_NO_SUCH_CHANGE.format(lacking))
                return
        for said, items in undo_reply(self._library, made):
            self._response.say(said, *items)

    def _confirm(self, number: int, item: Item, said: str) -> None:
        now = self._library.get(item.id, deleted=True) or item
        if now.private and not item.private:  # so its title is no longer to be mailed
            said = said.replace(_named(number, item), str(number))
        else:  # a new title shows whether it was read to its right end
            said = said.replace(_named(number, item), _named(number, now))
        deed, _, explanation = said.rpartition("”. ")
        if deed and any(each.endswith(f"”. {explanation}") for each in self._response.paragraphs):
            said = f"{deed}”."  # once in a mail is enough
        self._said_of[len(self._response.paragraphs)] = number
        self._response.say(said, now)
        self._response.about.append(number)

    def _act(self, command: Command, number: int, item: Item) -> str:
        verb, words, name = command.verb, command.rest, _named(number, item)
        run = partial(self._perform, id=item.id, name=name)
        if command.is_skip:
            return run("skip")
        if verb == "leave":
            return f"Left as it is: {name}"
        if verb in ("undelete", "undone"):  # "bring 2 back" may be either
            return run("delete" if item.deleted else "done", undo=True)
        if verb in _OPTIONS:
            action, option = _OPTIONS[verb]
            return run(action, options={option: words})
        if verb == "unnote":
            if not item.annotations:
                return _on_private(number, item) if item.private else f"{name} has no remark."
            return run("note", options={"remove": item.annotations[-1].id})
        words_given = [words] if words else []
        return run(verb.removeprefix("un"), words=words_given, undo=verb.startswith("un"))

    def _perform(
        self,
        action: str,
        id: str | None,
        name: str,
        words: Sequence[str] = (),
        *,
        undo: bool = False,
        options: Mapping[str, str] | None = None,
    ) -> str:
        found = action_named(action)
        return perform(
            self._brain, found, id, words, undo=undo, public=True, name=name, options=options
        ).sentence

    def _of(self, command: Command) -> Iterator[tuple[int, Item]]:
        ids, missing = self._thread.numbers, []
        for number in command.numbers:
            item = self._library.get(ids[number], deleted=True) if number in ids else None
            if not item:
                missing.append(str(number))
            elif item.deleted and command.verb not in ("undelete", "undone"):
                self._response.say(f"{number} is deleted. “restore {number}” brings it back.")
            else:
                yield number, item
        if missing:
            self._response.say(f"That mail has no item {', '.join(missing)}.")


def _named(number: int, item: Item) -> str:
    return f"{number}. “{short_title(item, 80)}”"


def _on_private(number: int, item: Item) -> str:
    return f'{number} is private. Run "brainmail show {item.id[:8]}" on your own machine.'
