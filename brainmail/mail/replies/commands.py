"""What the new text of a reply asks for: commands, a question, a note to save, or several."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from brainmail.mail.replies.clauses import clauses_of
from brainmail.mail.replies.courtesies import is_chatter, without_courtesies
from brainmail.mail.replies.dictation import RUNNING_ON, Dictation, unquoted
from brainmail.mail.replies.meanings import Command, less, settled
from brainmail.mail.replies.orders import ClauseReader
from brainmail.mail.replies.references import (
    GUESS,
    REFERENCE,
    ItemNumbers,
    Listing,
    References,
    Unsure,
    is_pronoun,
    numbers_alone,
    numbers_likewise,
)
from brainmail.mail.replies.sentences import (
    CLAUSE_START,
    LINK,
    LONGEST_ORDER,
    MINUTES,
    POLITE,
    answers_a_reminder,
    asks_for_a_list,
    asks_for_reading,
    asks_for_reminder,
    asks_on_a_subject,
    changes_an_item,
    clause_starts,
    ends_a_remark,
    ends_in_task,
    has_order,
    is_asked,
    is_bare_wish,
    is_fact,
    is_news,
    is_on_an_item,
    is_plain_order,
    is_progress,
    is_request,
    is_rhetorical,
    is_suggestion,
    is_task,
    items_in,
    minutes_in,
    named_in,
    only_named,
    only_to_do,
    opens_question,
    order_before_a_question,
    plain_form,
    points_back,
    reminds_of_it,
    says_more_than_a_wish,
    short_dictation,
    speaks_of_items,
    stands_alone,
    to_do_told_of,
    up_to_an_order,
    without_aside,
    without_joint,
)
from brainmail.mail.replies.spelling import respelt
from brainmail.mail.replies.vocabulary import words
from brainmail.text.sentences import rejoined

MOST_COMMANDS = 30
_MOST_REMARKED = 2  # items; words beside an order on more, as "it took ages", are on none
_MOST_PARTS = 120  # sentences and clauses
_LONGEST_REPLY = 6000  # characters; past either limit, all of it is a note

_WITH_A_REASON = {"snooze", "full", "more", "tag", "next"}
_WHAT_THEN = "What shall I do with that item? If it is a new note, begin with “note:”."
NOT_UNDERSTOOD = "It was not understood, or its item is not in this mail. Write it as in “star 2”."
HOW_TO_MUTE = "To see less of a topic, write “mute” and its name."
_HEADED_NUMBERS = re.compile(
    r"(?<=:)(?: *\n[-*•# ]*\d{1,3},? *$)+", re.M
)  # "Done:", then one a line
# Not the bin, which may be the verb of the words after it.
_EMOJI = "(?!🗑)[\u2600-\u27bf\u2b50\ufe0f\U0001f300-\U0001faff]"
_SENTENCE_END = re.compile(
    r"(?<=[.!?？])(?<!\b(?:[Nn]o|Mr|Ms|Dr|vs)\.)(?<!Mrs\.)"
    r"(?<!\b\w\.\w\.)(?<!^\d\.)(?<!^\d\d\.)(?<!\.\.)\s+"
    r'|(?<=[.!?]["”])\s+(?=[A-Z])'
    rf"|(?<={_EMOJI})(?<!^.)(?<!^.\ufe0f)(?<!🗑\ufe0f)(?<!\bI .)(?<!\bI .\ufe0f)\s+(?=[A-Z])"
    r"(?!(?:If|Unless|When|Once|Only|Or|But|Except)\b)"
)
_PAUSE = re.compile(r"[,;] | - ")
_QUOTATION = re.compile(r'(?<!\w)["“][^"“”]+["”]')
_BY_THE_WAY = re.compile(r"(?:btw|by the way|p\.? ?s)\b", re.I)
_NOTE_ON_IT = re.compile(
    r"(?P<added>(?:just )?(?:add|leave|make|put) (?:a|the|this) (?:note|comment|remark)(?! on )"
    r"|(?:(?:my|main|key) )*(?:takeaway|lesson|verdict|tl;?dr)(?=:))"
    r"|note(?=:| that)"
    r"|jot(?: this)? down(?=:| that)",
    re.I,
)
_TAG_IT = re.compile(
    r"(?:re)?(?:tag|label)(?= [a-z#+])(?! (?:it|them|th\w+)\b)|(?:file|put)(?= under )"
    r"|add (?:the |an? )?(?:(?P<topic>\S+) )?tags?\b(?!.* to )",
    re.I,
)
_OF_SOMEONE = re.compile(r"(?:i|s?he|we|they|that)\b", re.I)
_HEADING = re.compile(rf"(?:re|on|about|regarding|for):? {REFERENCE}")
_ON_ITEMS = re.compile(
    rf"(?:(?:re|on|about|regarding|for):? )?(?P<label>{REFERENCE})"
    r"(?:\s*[:,–—]|\s+-|(?<=^re \d) )\s*+(?=\D)"
    rf"|(?P<subject>{REFERENCE}) (?=(?:\w+ly )?{words('predicate').pattern})"
    rf"|(?:i )?(?:\w+ly |didn't |don't )?{words('judging').pattern}"
    rf" (?P<object>{REFERENCE})(?! \w+s\b)"
)
_LABEL = re.compile(r"^re \d+ (?![-–—])|^.+?(?:[:–—]|,(?! \d)|\s-)\s*", re.I)
_WHAT_TO_READ = re.compile(r"\bwhat (?:should|shall) i read\b")
_ASKS_ON = re.compile(r"(?:give|tell|show) me (?!.*\b(?:\d+|more|full)\b)")  # after a question
_HELP = re.compile(r"(?:help|commands|what can (?:you do|i (?:say|write)))\W*", re.I)
_NEW_NOTE = re.compile(
    r"^(?:(?:(?:add|save|make) a )?(?:new |quick )?note(?: to (?:my)?self)?"
    r"|(?:jot|write)(?: this)? down)(?: that|\s*[:,–—-])\s*",
    re.I,
)
_ALSO = re.compile(r"^(?:oh,? )?(?:and )?also,? ", re.I)
_LESS = re.compile(r"(?:less|fewer) (?:\S+ ){1,3}(?:stuff|articles|posts|links|content)\b")

Aside = tuple[str, ItemNumbers]  # other words beside commands, and the items that they are on


@dataclass(frozen=True)
class NewNote:
    text: str
    day: str = ""  # the words in it that a model took for its day
    after: int = 0  # the to-do without which it would not say what it is about

    @property
    def asks_to_be_reminded(self) -> bool:
        return bool(re.search(r"(?i)\b(?:remind|nudge|nag|ping) me (?:to|about) ", self.text))


@dataclass(frozen=True)
class ReplyCommands:
    commands: tuple[Command, ...] = ()
    question: str = ""
    note: str = ""  # to be saved as an item
    parted: tuple[NewNote, ...] = ()  # the same as separate notes, if more is known of them
    topic_in_doubt: str = ""  # one that the user may want to be rid of as a whole
    doubts: tuple[tuple[str, str], ...] = ()  # words that are ambiguous, and what to ask of each
    asides: tuple[Aside, ...] = ()
    undated: ItemNumbers = ()  # the items of which a doubt asks "until which day?"
    # Whether it has words beyond its orders. A signature counts here, and is in no other field.
    has_prose: bool = field(default=False, compare=False)

    @property
    def notes(self) -> tuple[NewNote, ...]:
        return self.parted or (NewNote(self.note),) * bool(self.note)


def parse_commands(text: str, listing: Listing | None = None) -> ReplyCommands:
    """Read a reply to a mail with this `listing`."""
    if len(text) > _LONGEST_REPLY:
        return ReplyCommands(note=text)
    body = without_courtesies(text)
    if any(named(body, listing or Listing()) for named in (numbers_alone, numbers_likewise)):
        return ReplyCommands(doubts=((body, _WHAT_THEN),))
    joined = _HEADED_NUMBERS.sub(lambda found: ", ".join(re.findall(r"\d+", found[0])), body)
    lines = [_sentences(line) for line in _lines(joined)]
    if sum(map(len, lines)) + len(CLAUSE_START.findall(joined)) > _MOST_PARTS:
        return ReplyCommands(note=body)
    listing = listing or Listing()
    every = [plain_form(sentence, listing) for line in lines for sentence in line]
    numbered = {n for plain in every for items in named_in(plain, listing) for n in items}
    is_busy = any(changes_an_item(plain, listing) for plain in every)
    references = References(listing, numbered)
    reading = _Reading(ClauseReader(references, is_busy, only_to_do(every, listing)))
    for sentences in lines:
        reading.read_line(sentences)
    return reading.result(body)


def asks_what_to_read(text: str) -> bool:
    """Whether a mail that answers no other asks this and nothing else."""
    if len(text) > LONGEST_ORDER or not _WHAT_TO_READ.search(respelt(text)):
        return False
    request = parse_commands(text)
    has_more = request.question or request.note or request.asides or request.doubts
    return [command.verb for command in request.commands] == ["next"] and not has_more


def sentences_of(body: str) -> list[str]:
    return [sentence for line in _lines(body) for sentence in _sentences(line)]


def _undoes(commands: list[Command]) -> bool:
    """Whether other words may say what was meant instead, and so are no remark."""
    return any(command.verb == "undo" for command in commands)


def _without_lead(note: str) -> str:
    return _NEW_NOTE.sub("", _ALSO.sub("", note))


def _lines(body: str) -> list[str]:
    """Return the lines that have words, whole and without bullets."""
    lines = rejoined(map(str.rstrip, body.splitlines()), _goes_on)
    return [" ".join(re.sub(r"^\s*[-*•] ", "", line).split()) for line in lines if line]


def _sentences(line: str) -> list[str]:
    """Split a line, but not within a quotation."""
    guarded = _QUOTATION.sub(lambda found: found[0].replace(" ", "_"), line)
    starts = [0, *(found.end() for found in _SENTENCE_END.finditer(guarded)), len(line)]
    return [line[start:end].strip() for start, end in pairwise(starts)]


def _goes_on(above: str, line: str) -> bool:
    is_open = above[-1] not in '.!?"”' and not LINK.search(above)
    return is_open and line[0].isalnum() and not line[0].isupper()


class _Reading:
    def __init__(self, orders: ClauseReader) -> None:
        self._listing = orders.references.listing
        self._orders = orders
        self._questions: dict[str, ItemNumbers] = {}  # with the items, of those that need no answer
        self._notes: list[str] = []
        self._unread: list[str] = []
        self._prose: list[str] = []
        self._remarks: list[Command] = []
        self._asides: dict[str, ItemNumbers] = {}  # prose, with the items then in mind
        self._news: dict[str, bool] = {}  # prose on no item, and whether it has a line of its own
        self._sequels: set[str] = set()  # prose after an order
        self._figures: set[str] = set()  # prose with a digit, on the line of other words
        self._line = ""
        self._pointers: dict[str, ItemNumbers] = {}  # sentences that only point at items
        self._dictating = ""  # the words that opened a remark, which may run on

    def read_line(self, sentences: list[str]) -> None:
        self._dictating, self._line = "", " ".join(sentences)
        for sentence in sentences:
            # Within a letter, "She loves it" after a remark is said to us.
            is_told = not sentences[0].endswith(self._dictating) and _OF_SOMEONE.match(sentence)
            if self._dictating and not (is_told or ends_a_remark(sentence, self._listing)):
                last = self._orders.commands[-1]
                self._orders.commands[-1] = replace(last, rest=f"{last.rest} {sentence}")
            else:
                self._dictating = ""
                self._read(sentence)

    def _read(self, sentence: str) -> None:
        """Read a sentence up to the first clause that is a question, a note or a dictation."""
        sentence = sentence.replace("’", "'")
        if not re.search(r"[^\s,;.]", sentence):
            return
        self._dictating = ""
        if _HELP.fullmatch(sentence):
            self._orders.add(Command("help"))
            return
        starts = [0, *(found.end() for found in clause_starts(sentence))]
        for start in starts:
            head, tail = without_joint(sentence[:start]), sentence[start:]
            if re.search(r"(?i)(?:not|n't|never|to)$", head):
                continue
            if self._read_opening(head, tail):
                return
        plain = self._plain(sentence)
        if is_asked(sentence) and not (POLITE.search(plain) or is_suggestion(plain)):
            order, question = order_before_a_question(sentence, self._listing)
            self._read(order)
            self._ask(question)
        else:
            self._read_orders(sentence)

    def _read_opening(self, head: str, tail: str) -> bool:
        """Read both if the tail opens with something that runs to its end."""
        bare = without_aside(tail)
        first = _PAUSE.split(plain := self._plain(bare))[0]
        is_wish = asks_for_reading(first, f"{self._line} {tail}")
        if is_wish and not (asks_on_a_subject(plain) or self._goes_on_to_a_subject(tail)):
            self._read_orders(head, is_whole=False)
            self._orders.add(Command("next"))
            self._read_after_a_wish("".join(_PAUSE.split(bare, maxsplit=1)[1:]))
            return True
        is_on_items = not head or speaks_of_items(self._plain(head), self._listing)
        is_on_items = is_on_items or is_chatter(head)
        if (is_on_items or is_request(first)) and self._read_dictation(head, tail, bare):
            return True
        if not is_on_items:
            return False
        is_cued = words("note_cue").match(POLITE.sub("", plain).strip()) and not has_order(plain)
        # As a new note, "remind me to start on it in May" would not say on what.
        is_cued = is_cued and not (self._orders.references.latest and reminds_of_it(plain))
        is_question = opens_question(plain) and not is_cued
        is_question &= not (self._orders.references.has_item_in_mind and is_bare_wish(plain))
        is_question = is_question and not is_plain_order(bare, self._listing, named=True)
        if is_question or asks_for_a_list(bare) or (self._questions and _ASKS_ON.match(plain)):
            return self._read_question(head, tail)
        return self._read_note(head, tail, bare, plain, is_cued=bool(is_cued))

    def _goes_on_to_a_subject(self, tail: str) -> bool:
        """Whether it is a question, and the rest of its line says what the reading is to be on."""
        after = self._line.partition(tail)[2].rstrip(".!?") + "?"
        return is_asked(tail) and asks_on_a_subject(self._plain(after))

    def _read_after_a_wish(self, rest: str) -> None:
        """Take in what follows "what should I read" in its sentence."""
        if is_plain_order(without_aside(rest), self._listing):
            self._read(rest)
        elif says_more_than_a_wish(self._plain(rest)):
            self._orders.reasons[rest] = ()

    def _read_dictation(self, head: str, tail: str, bare: str) -> bool:
        if is_asked(tail) and not (POLITE.match(bare) or re.search(r":|[\"“]", tail)):
            return False
        said, after = short_dictation(bare, self._listing)
        is_on_it = head or self._orders.commands
        if is_on_it and not said and (opening := _TAG_IT.match(bare)):
            topic = f" {opening['topic']}" if opening["topic"] else ""
            said, after = short_dictation(f"tag it{topic}{bare[opening.end() :]}", self._listing)
        is_beside = self._orders.references.has_item_in_mind and not self._line.startswith(tail)
        note = _NOTE_ON_IT.match(bare)
        if note and not said and (head or (is_beside and note["added"])):
            said, after = short_dictation(f"note on it{bare[note.end() :]}", self._listing)
        if said:
            self._read_orders(head, is_whole=False)
            self._dictate(said, tail)
            self._read(after)
        return bool(said)

    def _read_question(self, head: str, tail: str) -> bool:
        if head and not (is_asked(tail) and self._orders.read(self._plain(head), head)):
            return False
        asked = without_aside(tail) if head else tail
        question, after = up_to_an_order(asked, self._listing, named=True)
        self._ask(question)
        self._read(after)
        return True

    def _read_note(self, head: str, tail: str, bare: str, plain: str, *, is_cued: bool) -> bool:
        is_labelled = is_cued and ":" in plain  # "idea: a bot?" is a note all the same
        if _HEADING.fullmatch(self._plain(head)):  # "for 3, remember to …" is a remark
            return False
        if has_order(plain) or (is_asked(tail) and not (is_labelled or POLITE.match(plain))):
            return False
        if is_cued or (_BY_THE_WAY.match(tail) and not speaks_of_items(plain, self._listing)):
            note, after = bare, ""
        elif not is_asked(tail) and is_task(plain, self._listing, is_beside=bool(head)):
            note, after = up_to_an_order(bare, self._listing)
        else:
            return False
        self._read_orders(head, is_whole=False)
        self._notes.append(_NEW_NOTE.sub("", note))
        self._prose.append(note)
        self._orders.references.latest = ()
        self._read(after)
        return True

    def _ask(self, question: str) -> None:
        """Take in a question. A later "it" may mean its item, as in "8 again? Bin it"."""
        references, plain = self._orders.references, self._plain(question)
        if any(self._orders.wavers_at(c, question) for c in clauses_of(plain[:LONGEST_ORDER])):
            return
        named = named_in(plain, self._listing)
        references.latest = named[0] if len(named) == 1 else ()
        references.is_guess = not is_rhetorical(plain)
        self._questions[question] = () if references.is_guess else references.latest

    def _plain(self, text: str) -> str:
        return plain_form(text, self._listing)

    def _dictate(self, said: Dictation, written: str) -> None:
        try:
            numbers = self._orders.references.resolve(said.reference) if said.reference else ()
        except Unsure as doubt:
            if is_pronoun(said.reference) and said.verb == "note":  # "note that the shop shuts"
                self._notes.append(written)
                self._prose.append(written)
            else:
                self._orders.doubts.append((written, str(doubt)))
                self._orders.references.lose_track()
            return
        self._orders.add(Command(said.verb, numbers, said.words))
        is_closed = re.search(f"[\"“'‘]{re.escape(said.words)}[\"”'’]", written)
        self._dictating = written if said.verb in RUNNING_ON and not is_closed else ""
        self._orders.references.is_guess |= said.verb in RUNNING_ON  # "it" may be in the remark

    def _read_orders(self, sentence: str, *, is_whole: bool = True) -> None:
        orders = self._orders
        links, plain = LINK.findall(sentence), self._plain(LINK.sub("", sentence))
        if not sentence.strip():
            return
        is_readable = len(plain) <= LONGEST_ORDER and (not links or has_order(plain))
        is_talk = not links and is_chatter(plain) and not re.search(r"th(?:at|is) one", plain)
        may_retract = orders.references.latest and words("retraction", "negation").search(plain)
        known = {*orders.passed_over}
        if not is_readable:
            orders.references.lose_track()
        if is_readable and (may_retract or not is_talk) and orders.read(plain, sentence):
            self._notes += links
            for clause in [each for each in orders.passed_over if each not in known]:
                if self._is_own_note(self._plain(clause)):
                    del orders.passed_over[clause]
                    self._notes.append(clause)
        elif is_talk:
            return
        elif not is_whole:
            self._keep_lead(sentence, plain)
        # "Explain the second one more simply" only looked like an order.
        elif is_asked(sentence) or opens_question(plain):
            self._ask(sentence)
        else:
            self._read_prose(sentence, plain)

    def _keep_lead(self, words: str, plain: str) -> None:
        """Keep what leads up to a tag, a note or a question, and orders nothing."""
        orders = self._orders
        if is_request(plain):
            orders.passed_over[words] = orders.references.latest
            orders.missed.add(words)
        elif any(map(orders.says_something, clauses_of(plain[:LONGEST_ORDER]))):
            orders.reasons[words] = orders.references.latest

    def _is_own_note(self, plain: str) -> bool:
        """Whether words that order nothing are a fact, or ask for a reminder of something new."""
        is_of_items = any(c.references for c in clauses_of(plain[:LONGEST_ORDER]))
        return is_fact(plain, self._listing) or (asks_for_reminder(plain) and not is_of_items)

    def _read_prose(self, sentence: str, plain: str) -> None:
        """Take in a sentence with no order: a remark, a mere pointer, a note or a word aside."""
        orders, references = self._orders, self._orders.references
        if _LESS.match(plain):
            orders.doubts.append((sentence, HOW_TO_MUTE))
            return
        self._unread.append(sentence)
        if is_request(plain):
            orders.missed.add(sentence)
        elif not asks_for_reminder(plain) and (remark := self._as_remark(sentence, plain)):
            self._remarks.append(remark)
            return
        if numbers := only_named(plain, self._listing):
            self._pointers[sentence] = references.mention(numbers)
            return
        self._prose.append(sentence)
        self._sequels |= {sentence} if orders.commands else set()
        if re.search(r"\d", sentence) and not self._line.startswith(sentence):
            self._figures.add(sentence)
        self._asides[sentence] = references.latest if points_back(plain) else ()
        # "It" outlasts a word aside such as "Mind blown", though no longer for certain.
        references.is_guess |= not speaks_of_items(plain, self._listing)
        is_own = self._is_own_note(plain) or ends_in_task(plain, self._listing)
        if is_own or stands_alone(sentence):
            self._notes.append(sentence)
            references.latest = ()
        elif answers_a_reminder(plain, self._listing) and not orders.commands:
            return
        elif not self._asides[sentence] and is_news(plain, self._listing):
            self._news[sentence] = bool(orders.commands) and self._line.startswith(sentence)
            references.latest = ()

    def _as_remark(self, sentence: str, plain: str) -> Command | None:
        """Read "3 contradicts the other" or "re 3: too long" as a remark on that item."""
        found = _ON_ITEMS.match(without_aside(plain))
        phrase = found and (found["label"] or found["subject"] or found["object"])
        if not (found and phrase and re.search(r"\d", phrase)):
            return None
        references = self._orders.references
        is_guess, latest = references.is_guess, references.latest
        try:
            numbers = references.resolve(phrase)
        except Unsure:
            return None
        references.is_guess |= is_guess or latest != numbers  # as the whole sentence left it
        if {n for each in named_in(plain, self._listing) for n in each} - {*numbers}:
            references.latest = ()  # "it" could then be either
        said = _LABEL.sub("", without_aside(sentence)) if found["label"] else sentence
        return (
            Command("note", numbers, unquoted(said))
            if {*numbers} <= {*self._listing.names}
            else None
        )

    def result(self, body: str) -> ReplyCommands:
        ordered = {n for command in self._orders.commands for n in command.numbers}
        pointers = [each for each, items in self._pointers.items() if ordered.isdisjoint(items)]
        orders = self._orders
        has_more = self._prose or self._remarks or self._questions or orders.passed_over
        unsure = orders.references.swept if has_more or orders.doubts else ()
        given = less(orders.commands, self._singled_out()) or orders.spared
        commands, doubts = settled(given, orders.doubts, unsure)
        doubts += [(each, _WHAT_THEN) for each in pointers if not self._questions]
        if not _undoes(commands):
            commands += [each for each in self._remarks if ordered.isdisjoint(each.numbers)]
        if Command("next") in commands:
            commands[commands.index(Command("next"))] = Command("next", (), minutes_in(body))
            self._prose = [each for each in self._prose if not MINUTES.search(each)]
            orders.reasons = {r: n for r, n in orders.reasons.items() if not MINUTES.search(r)}
        if len(commands) > MOST_COMMANDS:
            doubts.append(
                ("…", f"One reply can hold {MOST_COMMANDS} commands. Send the rest again.")
            )
        notes = [each for each in self._notes if each in self._prose or each not in self._unread]
        # Beside a snooze or a wish for the text, "I fly on Friday" is only the reason.
        has_reason = doubts or {c.verb for c in commands} & _WITH_A_REASON
        notes += [n for n, is_apart in self._news.items() if is_apart or not has_reason]
        notes.sort(key=" ".join(body.split()).find)
        result = ReplyCommands(
            (*commands[:MOST_COMMANDS],), doubts=(*doubts,), undated=orders.undated
        )
        if questions := [q for q, items in self._questions.items() if ordered.isdisjoint(items)]:
            cued = [note for note in notes if note not in self._unread]
            context = [each for each in self._prose if each in self._unread]
            asked = "\n".join(
                sorted(pointers + context + questions, key=" ".join(body.split()).find)
            )
            result = replace(result, question=asked, note="\n".join(cued))
            return self._with_asides(result, self._beside(commands, self._prose))
        result = replace(result, has_prose=bool(self._unread or orders.passed_over))
        is_missed = any(is_on_an_item(self._plain(each), self._listing) for each in orders.missed)
        if commands or doubts or orders.commands or is_missed or self._only_tells_of_an_item():
            result = replace(result, note="\n".join(map(_without_lead, notes)))
            return self._with_asides(result, self._beside(commands, notes))
        return replace(result, note=_without_lead(body) if self._prose else "")

    def _singled_out(self) -> ItemNumbers:
        """Return the to-dos that "all" does not take in, as in "All done. The dentist was shut"."""
        orders = self._orders
        if not orders.references.swept:
            return ()
        told = (*self._prose, *orders.passed_over, *orders.reasons)
        named = {n for words in told for n in items_in(self._plain(words), self._listing)}
        ordered = [n for command in orders.commands for n in command.numbers]
        swept = named.intersection(orders.references.swept, self._listing.todos)
        return tuple(n for n in swept if ordered.count(n) == 1 and swept != orders.references.swept)

    def _only_tells_of_an_item(self) -> bool:
        """Whether it is only a word on what is listed, which is a remark and no new note."""
        if self._notes or not self._prose:
            return False
        said, listing = " ".join(self._prose), self._listing
        plain = self._plain(said)
        is_described = re.search(rf"[#{GUESS}]\d", plain) and "#" not in said
        is_told_of = len(self._prose) == 1 and (is_described or to_do_told_of(plain, listing))
        is_told_of = is_told_of or all(is_progress(self._plain(p), listing) for p in self._prose)
        return bool(is_told_of) or answers_a_reminder(plain, listing)

    def _with_asides(self, result: ReplyCommands, asides: tuple[Aside, ...]) -> ReplyCommands:
        """Add the other words. Those in the form of an order are said not to be understood."""
        missed = [
            said
            for said, _ in asides
            if said in self._orders.missed or asks_for_reminder(self._plain(said))
        ]
        return replace(
            result,
            asides=(*(aside for aside in asides if aside[0] not in missed),),
            doubts=(*result.doubts, *((said, NOT_UNDERSTOOD) for said in missed)),
        )

    def _beside(self, commands: list[Command], notes: list[str]) -> tuple[Aside, ...]:
        """Return the words that nothing else keeps, each with its items."""
        prose = {
            each: numbers
            for each, numbers in self._asides.items()
            if each in self._prose and not any(note in each for note in notes)
            # Else it is a signature.
            if re.search(r"\b[a-z]", each) or each not in self._sequels - self._figures
        }
        reasons = {each.rest: each.numbers for each in self._remarks if each not in commands}
        starred = {n for command in commands if command.verb == "star" for n in command.numbers}
        praise = {each: n for each, n in self._orders.praise.items() if not {*n} <= starred}
        said = prose | reasons | praise | self._orders.reasons | self._orders.passed_over
        on = {each: self._items_of(each, n, commands) for each, n in said.items()}
        return tuple((each, n * (len(n) <= _MOST_REMARKED)) for each, n in on.items())

    def _items_of(self, words: str, in_mind: ItemNumbers, commands: list[Command]) -> ItemNumbers:
        """Return the items that these words name, or else those that their sentence is on."""
        if LINK.search(words):  # which made no note, and so is probably in a signature
            return ()
        named = items_in(plain := self._plain(words), self._listing)
        is_unknown = any(each.description for each in clauses_of(plain[:LONGEST_ORDER]))
        ordered = {n for command in commands for n in command.numbers}
        if _undoes(commands):
            return named if {*named} <= ordered else ()
        if in_mind and (words in self._orders.reasons or words in self._orders.praise):
            return in_mind
        is_on_one = len(ordered) == 1 and all(c.numbers for c in commands)
        if is_on_one and words in self._sequels and not (self._orders.doubts or self._questions):
            in_mind = in_mind or (*ordered,)
        if not ordered and answers_a_reminder(plain, self._listing):
            return self._listing.focus
        in_mind = in_mind or (self._orders.to_do if only_to_do([plain], self._listing) else ())
        return named or (in_mind if {*in_mind} <= ordered and not is_unknown else ())
