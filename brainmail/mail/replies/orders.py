"""What the clauses of a reply order, each in the light of those before. In doubt, nothing."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from brainmail.mail.replies.antecedents import (
    DESCRIBED,
    offers_a_rival,
    pass_over,
    turns_away,
)
from brainmail.mail.replies.clauses import KNOWN, Clause, clauses_of
from brainmail.mail.replies.courtesies import is_chatter
from brainmail.mail.replies.days import MOVES, WHICH_DAY, day_of, with_earlier_day
from brainmail.mail.replies.deletions import adds_to_deletion, has_second_thoughts, how_to_delete
from brainmail.mail.replies.meanings import (
    DISMISS,
    LEAVE,
    NOT_NOW,
    PRAISE,
    UNREAD,
    Command,
    check_firm,
    commands_of,
    gainsaid,
    less,
    not_before,
    verbs_meant,
)
from brainmail.mail.replies.references import (
    GUESS,
    WHICH,
    ItemNumbers,
    Listing,
    References,
    Unsure,
    is_pronoun,
    is_sweeping,
    numbers_alone,
    stem_set,
)
from brainmail.mail.replies.reports import (
    NOT_YET,
    is_partial,
    reported_done,
    to_dos_in,
    will_try_again,
)
from brainmail.mail.replies.vocabulary import DAY, ITEMS, words, words_beyond

_MAY_BE_TALK = {PRAISE, LEAVE, DISMISS, NOT_NOW, "read", "move", "deleted", "more", "full"}
_LEAVES_OPEN = (UNREAD, "undone", "undelete")
_MEANT_AS_ORDER = re.compile(f"instead|please|needs? |^{DAY} for ")
# "I'm off the rota in May" is news, and "I'm doing the rota in May" a plan.
_OF_THE_USER = re.compile(r"(?:i'm|i am|we're|we are) (?!\w+ing\b|gonna\b)")
_UNWANTED = re.compile(r"(?:i )?(?:don't|do not) (?:need|want) the ")
_UNDO_A_KIND = re.compile(
    rf"(?:undo|revert|reverse|take back) (?:the |that |my |those |{ITEMS} )?"
    r"(?:(?P<delete>delet(?:e|ion|ing))|(?P<star>star(?:ring)?)|(?P<snooze>snooz(?:e|ing))"
    r"|(?P<tag>tag(?:ging)?)|(?P<skip>skip)|(?P<done>done))s?\b"
)
_HOW_TO_CORRECT = "Answer the mail that confirmed it with “undo”, and then what you want done."
_OR_A_NOTE = " If it is a new note, begin with “note:”."
_WORDS_OF_A_THOUGHT = 4  # unknown ones; a clause with fewer is taken for a mere reason


@dataclass
class ClauseReader:
    """Reads the clauses of a reply in turn, and holds the commands that they have given so far."""

    references: References
    is_busy: bool = False  # whether the reply has an order on an item anywhere
    to_do: ItemNumbers = ()  # what a bare "remind me" is about, if no item was named
    commands: list[Command] = field(default_factory=list)
    doubts: list[tuple[str, str]] = field(default_factory=list)  # the words, and what to ask
    # Clauses that were not understood, in sentences that were, with the items then in mind.
    passed_over: dict[str, ItemNumbers] = field(default_factory=dict)
    # Clauses too short to put an order in doubt, with their items.
    reasons: dict[str, ItemNumbers] = field(default_factory=dict)
    praise: dict[str, ItemNumbers] = field(default_factory=dict)  # which may not come to a star
    missed: set[str] = field(default_factory=set)  # words with the form of an order, not understood
    undated: ItemNumbers = ()  # the items of a snooze whose day is asked for
    _heard: list[Clause] = field(default_factory=list)
    _retracted: list[Command] = field(default_factory=list)
    _last: list[Command] = field(default_factory=list)  # of the latest clause that had any
    _musings: dict[tuple[str, str], ItemNumbers] = field(default_factory=dict)  # of the doubts
    _is_naming: bool = False  # whether that gave its items by name, as in "read Raft, Rust"

    def read(self, sentence: str, written: str) -> bool:
        """Take in a respelt sentence, and return whether it spoke of what to do with any item."""
        if moved := self._only_a_day(sentence):
            self.add(moved)
            return True
        pieces = re.split(rf"(?:^|[,;.—–-]+ ?){words('retraction').pattern}", sentence, flags=re.I)
        is_understood = False
        for number, piece in enumerate(pieces):
            if number:
                is_last = not re.search(r"\w", piece)
                is_understood |= self._retract(is_all=_takes_back(sentence), is_last=is_last)
            clauses = clauses_of(piece)
            is_bare = clauses and all(c.is_explicit and not c.verbs for c in clauses)
            if number and is_bare and not (self.commands or self._retracted):  # "I meant 3"
                self.doubts.append((written, _HOW_TO_CORRECT))
                return True
            if number and is_bare and _only_undo(self.commands):
                self.passed_over[f"I meant {piece.strip()}"] = ()
            is_understood |= self._read_clauses(clauses, written)
        return is_understood

    def _read_clauses(self, clauses: list[Clause], written: str) -> bool:
        is_understood, doubts = False, {*self.doubts}
        passed_over: dict[str, ItemNumbers] = {}
        reasons: dict[str, ItemNumbers] = {}
        for place, clause in enumerate(clauses):
            if commands := self._of_or_doubt(clauses, place, written):
                commands = self._unless_half_done(commands, clauses[place:], written)
                # In "rang them, booked in for the 20th", the day is all that is new.
                is_no_news = {*commands} <= {*self.commands}
                is_report = commands[0].verb == "done" and not clause.verbs
                if clause.days and _is_apart(clause) and (is_no_news or is_report):
                    passed_over[_as_typed(clause, written)] = commands[0].numbers
                if commands[0].verb == PRAISE:
                    self.praise[_as_typed(clause, written)] = commands[0].numbers
                self.add(*commands)
                if purpose := self._purpose(clause, written):
                    reasons[purpose] = commands[0].numbers
                self._is_naming = bool(clause.unknown and not clause.references)
                # What opens a sentence leads up to its first order.
                passed_over = {said: n or commands[0].numbers for said, n in passed_over.items()}
                reasons = {said: n or commands[0].numbers for said, n in reasons.items()}
                is_understood = True
            elif commands is not None and not self.wavers_at(clause, written):
                self._is_naming = False
                before, last = self.references.latest, self._last
                pass_over(clauses, place, self.references, last[-1].numbers if last else ())
                is_tied = is_understood or any(c.references for c in clauses[: place + 1])
                said, items = _as_typed(clause, written), self.references.latest or before
                if _is_apart(clause) or clause.is_request:
                    passed_over[said] = items * is_tied
                    self.missed |= {said} if clause.is_request else set()
                elif self.says_something(clause):
                    is_on_it = clause.references and is_pronoun(clause.references[0])
                    reasons[said] = (before if is_on_it and before else items) * is_tied
        if {*self.doubts} - doubts:  # which repeats the whole sentence
            return True
        self.passed_over |= passed_over if is_understood else {}
        self.reasons |= reasons if is_understood else {}
        return is_understood

    def _unless_half_done(
        self, commands: list[Command], clauses: list[Clause], written: str
    ) -> list[Command]:
        """Leave a to-do open, with these words, if the first clause is on only a part of it."""
        listing, numbers = self.references.listing, commands[0].numbers
        if commands[0].verb != "done" or len(numbers) != 1 or numbers[0] not in listing.todos:
            return commands
        if not is_partial(clauses[0], listing.names[numbers[0]], [*self._heard, *clauses]):
            return commands
        self.reasons[_as_typed(clauses[0], written)] = numbers
        return [Command(UNREAD, numbers)]

    def _purpose(self, clause: Clause, written: str) -> str:
        """Return what "remind me on Monday to share it with Kim" is for, to come back with it."""
        is_for = clause.asks_for_reminder and re.search(rf"(?:{DAY}|\bme) to \w", clause.text)
        if not (is_for and clause.days and self.says_something(clause)):
            return ""
        day = re.escape(clause.days[0])
        found = re.search(rf"(?:{day}|\bme) to (.+?)(?: {day})?$", _as_typed(clause, written), re.I)
        return found[1] if found else ""

    def says_something(self, clause: Clause) -> bool:
        """Whether it is more than chatter, or than the label in "Cert: done"."""
        references = self.references
        names = " ".join(references.listing.names.get(number, "") for number in references.latest)
        is_label = stem_set(" ".join(words_beyond(clause.text, "filler"))) <= stem_set(names)
        is_label &= not clause.has("setback")
        return bool(clause.telling) and not (is_label or is_chatter(clause.written()))

    def _of_or_doubt(self, clauses: list[Clause], place: int, written: str) -> list[Command] | None:
        references, clause = self.references, clauses[place]
        if _only_announces(clause, clauses[place + 1 :]):
            return None
        if turns_away(clause):
            references.lose_track()
        try:
            return self._of(clauses, place)
        except Unsure as doubt:
            self.doubts.append((written, str(doubt)))
            self._musings[self.doubts[-1]] = doubt.mused
            if str(doubt) == WHICH_DAY:
                self.undated = references.latest
            if str(doubt).startswith(WHICH):
                references.lose_track()
            return None
        finally:
            self._heard.append(clause)
            references.is_guess |= offers_a_rival(clause, references)

    @property
    def spared(self) -> list[Command]:
        """What to confirm of orders that were taken back, with nothing in their place."""
        return [Command(LEAVE, each.numbers) for each in self._retracted if each.numbers]

    def wavers_at(self, clause: Clause, written: str) -> bool:
        """Hold back the deletion just ordered, if this clause has second thoughts about it."""
        deletions = [c for c in self._last if c.verb == "delete" and c in self.commands]
        if not (deletions and has_second_thoughts(clause)):
            return False
        self.commands, self._last = [c for c in self.commands if c not in deletions], []
        self.doubts.append((written, str(how_to_delete(deletions[0].numbers))))
        return True

    def _only_a_day(self, sentence: str) -> Command | None:
        """Read a bare "tomorrow at 9" in reply to a mail about one to-do."""
        listing, clauses = self.references.listing, clauses_of(sentence)
        if not listing.one_to_do or self.commands:
            return None
        if len(clauses) != 1 or sentence.endswith(":"):  # a heading, above new notes
            return None
        (clause,) = clauses
        if clause.days and not (clause.references or words_beyond(clause.text, "filler")):
            return Command("snooze", self.references.mention(listing.focus), day_of(clause))
        return None

    def add(self, *commands: Command) -> None:
        # "Delete 2 and 3. Wait, keep 3" takes back only a part.
        named = {number for command in commands for number in command.numbers}
        for earlier in self._retracted:
            if named and named < {*earlier.numbers} and earlier.verb != commands[0].verb:
                self.commands.append(
                    replace(earlier, numbers=tuple(n for n in earlier.numbers if n not in named))
                )
        # "Tempted to bin 3, but keep it" has answered its own question.
        for doubt, mused in self._musings.items():
            if mused and named == {*mused} and doubt in self.doubts and _is_decision(commands):
                self.doubts.remove(doubt)
                commands = (*(replace(c, verb=LEAVE) if c.verb == "keep" else c for c in commands),)
        self.commands += commands
        if commands:
            self._last, self._retracted = [*commands], []

    def _retract(self, *, is_all: bool, is_last: bool) -> bool:
        """ "No wait" takes back the clause before it or, as a whole reply, the last reply."""
        if not self.commands and is_all:
            self.add(Command("undo"))
        # In "unstar 5, changed my mind", it is only the reason.
        elif self._last and not (
            _only_undo(self._last) or (is_last and self._last[-1].verb.startswith("un"))
        ):
            del self.commands[-len(self._last) :]
            self._retracted, self._last = self._last, []
        return bool(self.commands or self._retracted)

    def _of(self, clauses: list[Clause], place: int) -> list[Command]:
        clause, after = with_earlier_day(clauses[place], self._heard), clauses[place + 1 :]
        is_undo = clause.verbs == ["undo"] and clause.is_plain and not clause.has("negation")
        if (kind := _kind_to_undo(clause)) or is_undo:
            return self._undo_kind(kind) if kind else self._undo(clause)
        if _is_exception(clauses, place) and self._last and self.commands[-1:] == self._last[-1:]:
            return self._without(clause)
        if not (verbs := verbs_meant(clause)):
            reported = self._reported(clause, after) or self._held_up(clause)
            return reported or self._without_verb(clause, after)
        if not (numbers := self._items(clause, verbs)):
            if clause.days and clause.has("future"):  # "I'll send the report on Friday"
                return self._without_verb(clause, after)
            return self._reported(clause, after) or self._note_subject(clause)
        if verbs == ["read"] and any(map(is_sweeping, clause.references)):
            numbers = self._to_read(clause, numbers)
        if verb := gainsaid(clause, after):
            return [Command(verb, numbers)]
        if verbs == ["back"] and self._has_closed(clause, numbers):
            return [Command("undone", numbers)]
        self.references.is_guess |= not clause.is_explicit and self._has_loose_end(clauses[:place])
        is_led = any(c.telling and not c.verbs for c in clauses[:place])  # "Zig: bin them all"
        self.references.is_guess |= is_led and any(map(is_sweeping, clause.references))
        commands = commands_of(clause, numbers, self.references)
        check_firm(commands, clauses, place)
        if "actually" in clause.text and {c.verb for c in commands} & {LEAVE, "keep"}:
            return self._spare(numbers) or commands
        return commands

    def _has_loose_end(self, earlier: list[Clause]) -> bool:
        """Whether "it" may be another item of the sentence: "instead of 7 I read 8, so bin it"."""
        listing = self.references.listing
        named = {n for c in earlier for each in c.references for n in numbers_alone(each, listing)}
        settled = {n for c in self.commands if c.verb != UNREAD for n in c.numbers}
        return bool(named - settled - {*self.references.latest})

    def _has_closed(self, clause: Clause, numbers: ItemNumbers) -> bool:
        """Whether "put it back" follows word that it is done, and so is about that."""
        is_bare = clause.is_plain and not (clause.days or clause.has("negation"))
        return is_bare and Command("done", numbers) in self.commands

    def _spare(self, numbers: ItemNumbers) -> list[Command]:
        """Take these items out of the deletions so far: "delete 5 and 6. Actually, keep 5"."""
        deletions = [c for c in self.commands if c.verb == "delete" and {*numbers} & {*c.numbers}]
        self.commands = [c for c in self.commands if c not in deletions]
        return [*less(deletions, numbers), Command(LEAVE, numbers)] if deletions else []

    def _reported(self, clause: Clause, after: list[Clause]) -> list[Command]:
        references = self.references
        named: ItemNumbers = ()
        listing, latest = references.listing, references.latest
        if clause.is_explicit:
            named = numbers_alone(clause.references[0], listing)
            if listing.one_to_do and listing.names.keys().isdisjoint(named):  # "ordered 4"
                named = listing.one_to_do
        elif clause.references or not to_dos_in(clause, listing):
            named = latest or (listing.focus if len(listing.focus) == 1 else ())
        if not (numbers := reported_done(clause, listing, named)):
            return []
        if len(numbers) > 1 and not named:
            numbers = references.ask(numbers)
        references.mention(numbers)
        # "Rang the vet but got no answer"
        sequels = (
            c for c in after[:1] if not c.is_explicit and {*to_dos_in(c, listing)} <= {*numbers}
        )
        if any(each.has("negation") or each.has("setback") for each in sequels):
            return [Command(UNREAD, numbers)]
        return [Command("done", numbers)]

    def _held_up(self, clause: Clause) -> list[Command]:
        """Read "blocked until Friday" or "I'll ring on Friday", of a to-do or a dayless snooze."""
        references, listing = self.references, self.references.listing
        if len(clause.days) != 1 or clause.is_explicit or clause.has("past"):
            return []
        if not (re.match("until|till", clause.days[0]) or will_try_again(clause)):
            return []
        named = to_dos_in(clause, listing)
        numbers = named or references.latest or listing.focus * references.is_blank
        others = (each for each in self.commands if each.verb not in _LEAVES_OPEN)
        is_open = not any(n in each.numbers for each in others for n in numbers)
        is_to_do = len(numbers) == 1 and numbers[0] in listing.todos
        # "The offer holds until Friday" is no reason to wait that long.
        is_to_do &= clause.has("setback") or clause.has("negation") or clause.has("future")
        if self.commands[-1:] == [Command("snooze", numbers)]:
            self.commands.pop()
        elif not (is_open and is_to_do and (named or not clause.subject)):
            return []
        return [Command("snooze", references.mention(numbers), day_of(clause))]

    def _note_subject(self, clause: Clause) -> list[Command]:
        """After "flights are dear just now", a bare "remind me in May" is about booking them."""
        references = self.references
        if not clause.references and len(numbers := to_dos_in(clause, references.listing)) == 1:
            references.latest, references.is_guess = numbers, True
        return []

    def _to_read(self, clause: Clause, numbers: ItemNumbers) -> ItemNumbers:
        """Leave out the to-dos: "read them all" does not say that the rent is paid."""
        todos = self.references.listing.todos if re.search(r"\bread", clause.text) else ()
        return tuple(number for number in numbers if number not in todos) or numbers

    def _without(self, exception: Clause) -> list[Command]:
        """Return the last clause's commands less these items. If they are unclear, so is it."""
        last, self._last = self._last, []
        del self.commands[-len(last) :]
        spared = self._explicit(exception) or self.references.ask()
        # In "it was 7 I read, not 5", 5 was finished by an earlier reply.
        is_mended = last[-1].verb == "done" and exception.text == f"not {ITEMS}"
        wrong = (n for n in spared if is_mended and n in self.references.listing.done)
        return [*less(last, spared), *(Command("undone", (number,)) for number in wrong)]

    def _undo_kind(self, verb: str) -> list[Command]:
        """If this very reply has ordered one, it may mean that or an earlier. Neither is done."""
        others = [command for command in self.commands if command.verb != verb]
        if others == self.commands:
            return [Command("undo", (), verb)]
        self.commands, self._last = others, []
        raise Unsure(f"This reply’s “{verb}” was left out too. Send one or the other.")

    def _undo(self, clause: Clause) -> list[Command]:
        is_named = clause.is_explicit and not any(map(is_sweeping, clause.references))
        if any(map(self.references.excepted, clause.references)):
            raise Unsure("Name what to take back, as in “undo 1 and 3”.")
        if is_named or ("that one" in clause.references and self.references.latest):
            numbers = self._explicit(clause)
            if all(c.verb in (LEAVE, UNREAD) for c in self.commands if {*numbers} & {*c.numbers}):
                return [Command("undo", numbers)]
        if Command("undo") in self.commands:
            return []
        is_of_a_mail = re.search("last|previous|earlier", clause.text)
        if (self.commands or self.doubts) and not is_of_a_mail:  # "delete 4. Undo that"
            self._retract(is_all=False, is_last=False)
            raise Unsure("To take back an earlier reply, send “undo” by itself.")
        return [Command("undo")]

    def _without_verb(self, clause: Clause, after: list[Clause]) -> list[Command]:
        """Read "2 on Friday", "and 3 too", or the items that the next clause is about."""
        numbers: ItemNumbers = ()
        if clause.is_explicit or (clause.unknown and not clause.references):
            with suppress(Unsure):
                numbers = self._explicit(clause)
        if not numbers and re.fullmatch(rf"the \w+ ones? {DAY}", clause.text):
            numbers = self.references.ask()
            return [Command("snooze", numbers, day_of(clause))]
        if not numbers and _UNWANTED.match(clause.text) and DESCRIBED.search(clause.text):
            return [Command("done", self.references.ask())]
        if not numbers or (clause.unknown and clause.references):
            return self._with_day(clause, after) or self._note_subject(clause)
        if clause.has("negation") and clause.days and not clause.unknown:
            return [not_before(clause, numbers)]
        if clause.has("negation") and clause.unknown and not clause.text.startswith("not "):
            self.references.is_guess = True
            return []  # "I have no balcony" only shares a word with a title
        if clause.has("negation"):
            return [Command(UNREAD if re.search("need|want|like", clause.text) else LEAVE, numbers)]
        if clause.has("partly") and not (clause.unknown or clause.days):
            return [Command(UNREAD, numbers)]
        # Alone, "Rust on Monday" may as well be news. As a note, a to-do's would be its twin.
        is_to_do = len(numbers) == 1 and numbers[0] in self.references.listing.todos
        is_to_do &= not re.search(r"\b(?:was|were|had)\b", clause.text)
        is_plan = any(each.days and each.unknown for each in after)
        is_wanted = clause.has("future") or _MEANT_AS_ORDER.search(clause.text)
        is_order = self.commands or self.is_busy or is_plan or is_wanted or is_to_do
        is_order = is_order and not _OF_THE_USER.match(clause.text)
        if clause.days and not clause.has("past") and (is_order or not clause.unknown):
            return [Command("snooze", numbers, day_of(clause))]
        return self._likewise(clause, numbers)

    def _likewise(self, clause: Clause, numbers: ItemNumbers) -> list[Command]:
        """Repeat the last clause's commands for "and 3 too", or for "3" after "no wait"."""
        earlier = [command for command in self._retracted or self._last if command.numbers]
        verbs = {command.verb for command in earlier}
        is_listed = clause.joint.endswith(("and", "&", "+", *[","] * self._is_naming))
        is_listed &= not re.search(r"\b(?:is|was|are|were|i)\b", clause.text)
        is_parallel = verbs == {"done"} and clause.has("setting")  # "2 on the bus, 3 at lunch"
        is_meant = self._retracted or is_listed or is_parallel or clause.has("likewise")
        if not is_meant or any(map(clause.has, NOT_YET)):
            return []
        if "delete" in verbs and (self.references.is_guess or not adds_to_deletion(clause)):
            raise how_to_delete(numbers)
        return [replace(command, numbers=numbers) for command in earlier]

    def _with_day(self, clause: Clause, after: list[Clause]) -> list[Command]:
        """Read the day in "no time for 2, next week?"."""
        reminded = self.references.listing.one_to_do
        numbers = self.references.latest or (() if self.commands or after else reminded)
        is_other = (
            clause.unknown
            or clause.is_reason
            or re.search(r"\bi\b|\bit (?:is|was)", clause.written())
        )
        if not (clause.days and numbers) or is_other:
            return []
        if clause.has("negation"):
            return [not_before(clause, numbers)] if clause.text == f"not {DAY}" else []
        if self._last and self._last[-1].numbers == numbers:
            last = self._last[-1]
            if last != Command("snooze", numbers) and last.verb not in (LEAVE, UNREAD, NOT_NOW):
                return []
            self.commands.pop()
        return [Command("snooze", numbers, day_of(clause))]

    def _explicit(self, clause: Clause) -> ItemNumbers:
        references = self.references
        if not clause.references:
            numbers = references.named(words(*KNOWN[1:]).sub(" ", clause.naming))
            references.is_guess &= not numbers
            return numbers and references.mention(numbers)
        phrases = [phrase for phrase in clause.references if not is_pronoun(phrase)]
        found = [
            n for phrase in phrases or clause.references[:1] for n in references.resolve(phrase)
        ]
        is_qualified = re.search(rf"{ITEMS} (?:that |which )?i\b", clause.text)
        is_narrowed = len(phrases) > 1 or (is_qualified and not clause.text.startswith(ITEMS))
        if is_narrowed and any(map(is_sweeping, phrases)):  # "everything before 4"
            return references.ask()
        references.is_guess |= any(GUESS in phrase for phrase in phrases)
        numbers = references.mention(tuple(dict.fromkeys(found)))
        if phrases and (spared := references.excepted(phrases[-1])):
            references.latest = spared  # in "all but 4 and 5, star those"
        return numbers

    def _asks_for_an_item(self, clause: Clause, verbs: list[str]) -> bool:
        """With no item in mind, tell "read it" and "that one was great" from "that's great"."""
        if verbs == [PRAISE]:
            return any(each.endswith(" one") for each in clause.references)
        is_idiom = verbs == ["move"] and not (clause.days or MOVES.search(clause.text))
        return bool(clause.references) and not is_idiom

    def _implied(self, clause: Clause) -> ItemNumbers:
        references = self.references
        if self.to_do and clause.asks_for_reminder and references.is_blank:
            references.is_guess = True
            return references.mention(self.to_do)
        return references.implied()

    def _may_mean_another(self, clause: Clause, verbs: list[str]) -> bool:
        """Whether an order that names no item sits ill with the last, on the item in mind."""
        last = self._last[-1] if self._last else None
        if not last or last.verb == UNREAD or last.numbers != self.references.latest:
            return False
        if "delete" in verbs:  # it may head what follows
            return not clause.joint and (last.verb != DISMISS or clause.text == "delete")
        return verbs == ["move"] and bool(clause.days) and last.verb == "done"

    def _of_the_mail(self, verbs: list[str]) -> ItemNumbers:
        """Return what a bare "more" is about, or a bare "no need" in answer to one reminder."""
        listing = self.references.listing
        if verbs == [DISMISS] and not self.is_busy:
            return listing.one_to_do
        return listing.focus if verbs in (["more"], ["full"]) else ()

    def _items(self, clause: Clause, verbs: list[str]) -> ItemNumbers:
        """Return the items of a clause with a verb, or none if it is about something else."""
        if clause.is_explicit:  # but "the one like 3" is not 3
            is_like = re.search(
                rf"\bthe ones? (?:(?!is |was )\w+ ){{1,3}}{ITEMS}", clause.beside_verbs
            )
            return self.references.ask() if is_like else self._explicit(clause)
        is_dated = verbs == ["move"] and clause.days and not clause.unknown  # "try me again at 2"
        is_order = is_dated or not {*verbs} <= _MAY_BE_TALK
        is_adrift = not (is_order or self.references.has_item_in_mind or clause.unknown)
        if is_adrift and not self._asks_for_an_item(clause, verbs):
            return self._of_the_mail(verbs)
        if clause.references:  # but not in "no idea how they do that"
            is_ours = self.references.has_item_in_mind and (is_order or not clause.is_of_another)
            is_ours = is_ours or (verbs == ["move"] and len(self.references.listing.focus) == 1)
            if verbs == ["move"] and self._may_mean_another(clause, verbs):
                return self.references.ask()
            return self._explicit(clause) if is_ours or not clause.unknown else ()
        if not clause.unknown:
            is_other = self._may_mean_another(clause, verbs)
            return self.references.ask() if is_other else self._implied(clause)
        return self._by_their_words(clause, verbs, is_order)

    def _by_their_words(self, clause: Clause, verbs: list[str], is_order: bool) -> ItemNumbers:
        """Return the items of a clause that has no reference, but may have words of a title."""
        is_for_a_purpose = re.search(r"\| (?:to|for my) ", clause.beside_verbs)
        if is_for_a_purpose and self.references.latest and any(map(clause.asks_to_see, verbs)):
            return self.references.implied()  # "can I have the full text to print?"
        if _is_of_the_subject(clause, verbs, self.references.listing):
            return ()
        numbers = self._explicit(clause)
        if (
            verbs == ["move"]
            and not clause.is_request
            and Command("done", numbers) in self.commands
        ):
            return ()  # in "talked to Kim, the form is due on Friday", that is what came of it
        is_own = not clause.is_of_another or re.search(r"ones? \|$", clause.beside_verbs)
        is_meant = (is_order or clause.is_request) and is_own and "the wrong" not in clause.text
        # "Car's done" may be any to-do, such as an oil change.
        is_report = verbs == ["done"] and len(clause.subject) == 1 == len(clause.telling)
        is_report &= bool(self.references.listing.todos) and not any(map(clause.has, NOT_YET))
        if not numbers and (is_report or (is_meant and DESCRIBED.search(clause.text))):
            return self.references.ask()
        if (
            not numbers
            and clause.has_unknown_object
            and not to_dos_in(clause, self.references.listing)
        ):
            return self.references.ask(hint=_OR_A_NOTE)
        return numbers


def _only_undo(commands: list[Command]) -> bool:
    return [command.verb for command in commands] == ["undo"]


def _takes_back(sentence: str) -> bool:
    """Whether it only retracts. "Scrap that" may have a reason, if that speaks of no item."""
    found = re.fullmatch(r"(.* that(?: last one)?, )(.+)", sentence)
    if found and not any(each.references for each in clauses_of(found[2])):
        sentence = found[1]
    return not words_beyond(re.sub(r"\bno\b", "", sentence), "retraction", "filler")


def _only_announces(clause: Clause, after: list[Clause]) -> bool:
    """Whether the next clause says the same, of some items: "caught up today: done with 6"."""
    is_bare = clause.verbs == ["done"] and clause.is_plain and not clause.references
    is_spelt_out = after and after[0].joint == ":" and after[0].verbs and after[0].is_explicit
    return bool(is_bare and is_spelt_out)


def _kind_to_undo(clause: Clause) -> str | None:
    """Return the verb of "undo the delete"."""
    found = _UNDO_A_KIND.search(clause.text)
    if not found or words_beyond(clause.text.replace(found[0], ""), "filler"):
        return None
    return None if clause.is_explicit or clause.days else found.lastgroup


def _is_decision(commands: tuple[Command, ...]) -> bool:
    return any(each.verb in (LEAVE, "keep", "star", "snooze", "more", "full") for each in commands)


def _is_exception(clauses: list[Clause], place: int) -> bool:
    """Whether it takes items out of the clause before, even by words that name none."""
    clause, before = clauses[place], clauses[place - 1]
    follows_all = place and any(map(is_sweeping, before.references[-1:]))
    is_named = clause.joint == "but" and not clause.verbs and not clause.text.startswith("i")
    is_named &= before.text.endswith(ITEMS) or not words("predicate").search(clause.text)
    return clause.is_exception or bool(follows_all and is_named)


def _is_of_the_subject(clause: Clause, verbs: list[str], listing: Listing) -> bool:
    """Whether a word of a title means the thing itself: "I love sourdough", "more sleep"."""
    if verbs == [PRAISE]:
        return not re.search(r"\b(?:was|loved)\b", clause.text)
    if verbs == ["keep"]:  # "keeping the shoes", of "Return the shoes"
        return "keeping" in clause.text and not clause.days and bool(to_dos_in(clause, listing))
    if verbs in (["more"], ["full"]):
        return not re.search(r"\b(?:on|about|of|for)\b", clause.text)
    if {*verbs} <= {"done", "read"}:  # "saw a talk on Raft"
        return bool(re.search(r"\| (?:an?|some|another|other|many|\w+s of) ", clause.beside_verbs))
    if verbs == ["move"]:
        return bool(re.match(r"(?:make|try|put|schedule|switch|include) (?!the )", clause.text))
    return "delete" in verbs and clause.has("future")


def _is_apart(clause: Clause) -> bool:
    """Whether it says enough to be kept, and is more than a word on an order beside it."""
    is_also = clause.has("likewise") and not re.search(r"\btoo (?!please)\w", clause.text)
    is_added = is_also or re.search(r"\b(?:and|plus)\b", clause.joint)
    is_numbered = clause.references and re.search(r"\d", clause.references[0])
    is_dated = clause.days and (clause.telling or re.search(r"\d", clause.days[0]))
    is_said = clause.telling and (
        is_numbered or clause.subject or (is_added and not clause.references)
    )
    return bool(is_said or is_dated or len({*clause.telling}) >= _WORDS_OF_A_THOUGHT)


def _as_typed(clause: Clause, sentence: str) -> str:
    """Return the clause in the user's spelling or, if that cannot be found, its whole sentence."""
    described = re.sub(rf"[#{GUESS}]\d+", ITEMS, clause.written())
    pattern = re.escape(described).replace(ITEMS, "[^,;]+").replace("'", "'?")
    found = re.search(pattern, sentence, re.I)
    return found[0].strip() if found else sentence
