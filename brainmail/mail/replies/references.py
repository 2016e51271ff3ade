"""Which items a reply means by "2-4", "the first two", "the rest" or "the one on tides"."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import lru_cache

from brainmail.mail.replies.vocabulary import DAY, words, words_beyond
from brainmail.text.sentences import stop_words
from brainmail.text.stems import stems_of
from brainmail.text.when import CARDINALS, ORDINALS

ItemNumbers = tuple[int, ...]

WHICH = "Which item do you mean"
GUESS = "\ue002"  # in place of "#", before a number that was only guessed from a description
UNKNOWN = f"{GUESS}0"  # in place of a description that is of some items, but not clearly of which

_MOST_NUMBERS = 100
_LONGEST_PHRASE = 100  # characters
_OF_TIME = re.compile(
    r"(?:day|night|morning|evening|week|weekend|month|year|hour|time)s?|(?:new|old)(?:er)?"
)
_SHORTEST_LIKENESS = 5  # letters; a shorter word is like too many others
_OTHER = {"other", "another", "before", "after", "not"}  # "the other Raft one" is not that one
_ORDINALS = ORDINALS[:10]

_CARDINAL = rf"(?:{'|'.join(CARDINALS)})\b"
_NOUN = rf"(?: {words('noun').pattern})"
_LABEL = rf"(?:(?:items?|numbers?|nos?\.?|nr\.?|articles?|links?) ?#?|[#{GUESS}])"
_NUMBER = (
    rf"(?:{_LABEL}?\d{{1,4}}\b(?![.:/]\d|%)|{_LABEL}{_CARDINAL}|(?!one\b(?!,| and)){_CARDINAL})"
)
_RANGE = rf"{_NUMBER}(?:(?: ?[-–] ?| (?:to|through|thru) ){_NUMBER})?"
_END = rf"(?:first|top|last|bottom|final) (?:(?!one){_CARDINAL}|\d\b|couple)"
_PLACE = (
    r"(?:(?:second|next)[ -](?:to[ -])?last|penultimate|last|final|top|bottom"
    rf"|{'|'.join(_ORDINALS)}|(?:\d|10|\d\d(?=..{_NOUN}))(?:st|nd|rd|th))\b"  # "the 31st" is a day
)
_NO_EDGE = rf"(?!the (?:top|bottom)(?!{_NOUN}| and))"  # in "I only read the top"
_ONE = (
    rf"(?:(?:the )?{_END}{_NOUN}?|{_NO_EDGE}the {_PLACE}{_NOUN}?|(?<!the ){_PLACE}(?:{_NOUN}"
    rf"|(?=(?:,|,? and) (?:the )?{_PLACE}| is| was))"  # not in "First, 5 can go"
    rf"|{_RANGE})"
)
JOINT = r"(?:,? and |, ?| ?[&+] ?| (?=#?\d))"
_LIST = rf"{_ONE}(?:{JOINT}(?:{_ONE}|{_PLACE}))*"
_REST = (
    r"(?:^rest|(?<=[,;] )rest|(?:all )?the (?:rest|others|(?:other"
    rf"|remaining)(?: {_CARDINAL})?{_NOUN}?)"
    rf"(?: of them| of the(?:{_NOUN}| reading))?|everything else|all others)"
)
_THE_OTHER = r"the other(?: one| item| article| post| link)?"
_ALL = (
    rf"(?:(?:them|these|those|it) all|everything(?! (?:in|about) [#{GUESS}\d])|the (?:whole )?lot"
    rf"|all(?: {_CARDINAL}| \d+(?= of| in| under))?"
    rf"(?: of)? (?:them|these|those|today's{_NOUN}?|the{_NOUN})|all {_CARDINAL}"
    rf"|(?<!at )all(?= (?:but|except|apart|as|until)\b| {DAY}|$|[.!,])"
    r"|^all(?= done| read| finished| caught up))"
)
_EXCEPT = r",? (?:but(?: not)?|except(?: for)?|apart from|other than|besides|bar) "
_SWEEP = re.compile(rf"(?:({_REST})|{_ALL}|all)(?:{_EXCEPT}(?P<but>{_LIST}))?")
_SINGULAR = rf"(?:(?:that|this){_NOUN}?|it)"
_PLURAL = (
    r"(?:(?:both|each) of (?:them|those|these)|them both|(?:those|these)"
    rf"(?: {_CARDINAL})?{_NOUN}?|them|they|both(?! (?:are|were|#?\d)))"
)
NAMED = (
    rf"(?:the (?:(?!the )[\w'.+#-]+ ){{1,5}}?{words('noun').pattern}|the{_NOUN} (?:about|on|by"
    rf"|from) [\w' ]{{1,40}}?(?=[:,]| [-–—]| (?:to|as|with|under|that) |$))"
)
_NEIGHBOUR = (
    rf"the{_NOUN} (?:just |right |directly )?(?:below|under(?:neath)?|after|above|before)"
    rf" (?:{_SINGULAR}|{_NUMBER})"
)
REFERENCE = (
    rf"(?:(?:{_REST}|{_ALL})(?:{_EXCEPT}{_LIST})?|{_NEIGHBOUR}|{_LIST}|{_PLURAL}|{_SINGULAR})"
)
_COUNT = re.compile(rf"(?:all|those|these|the other|the remaining) ({_CARDINAL}|\d+)")
_ALL_OF_THOSE = re.compile(rf"(?:them|these|those) all|all (?:{_CARDINAL}|.*\bth(?:em|ese|ose)$)")
REFERENCE_ALONE = re.compile(rf"(?<![\w'#$€£/-])(?<!\d[.:]){REFERENCE}(?!\w)", re.I)


class Unsure(Exception):
    """The words can be read in more ways than one. The message says what to tell us."""

    def __init__(self, question: str, mused: ItemNumbers = ()) -> None:
        super().__init__(question)
        self.mused = mused  # the items, if the user only thought aloud of what to do with them


@dataclass(frozen=True)
class Listing:
    """What the mail that is answered says of its items."""

    names: Mapping[int, str] = field(default_factory=dict)  # title, site and author, or a note
    order: Sequence[int] = ()  # as that mail showed them
    focus: ItemNumbers = ()  # those that it was about, if only some
    done: Collection[int] = ()
    deleted: Collection[int] = ()
    topics: Collection[str] = ()  # the library's, in lower case
    chosen: ItemNumbers = ()  # the user's answer, if they were asked which they meant
    places: Sequence[int] = ()  # what "the third" counts in, if that is an earlier mail's list
    todos: Collection[int] = ()  # the open notes
    old: Collection[int] = ()  # those that came back from earlier days
    reminded: Collection[int] = ()  # those that have a reminder
    overdue: Collection[int] = ()  # those whose reminder's day has passed
    sections: Mapping[str, ItemNumbers] = field(default_factory=dict)  # by lower-case heading
    is_sunday: bool = False  # when "I read it this weekend" tells of the past
    subjects: Mapping[int, str] = field(default_factory=dict)  # each one's topics and key phrases

    @property
    def one_to_do(self) -> ItemNumbers:
        """The to-do that the mail was about, if it was about that alone, as a reminder is."""
        return self.focus if len(self.focus) == 1 and self.focus[0] in self.todos else ()

    def has_items_on(self, topic: str) -> bool:
        """Whether any open item may be meant by the name of a topic."""
        open_items = (n for n in self.names if n not in (*self.done, *self.deleted))
        return any(
            topic.lower() in f"{self.names[n]} {self.subjects.get(n, '')}".lower()
            for n in open_items
        )

    def with_to_dos(self, names: Mapping[int, str]) -> "Listing":
        """Add to-dos that the mail does not show. Having no place in it, they are not in "all"."""
        return replace(self, names={**self.names, **names}, todos=[*self.todos, *names])


def numbers_alone(text: str, listing: Listing) -> ItemNumbers:
    """Return the items of a text that only names some, such as "2" or "I meant the Raft one"."""
    phrase = re.sub(r"^(?:(?:oh|sorry|i meant?|meant|just),? )*", "", text.lower().strip(" \n.!"))
    with suppress(Unsure):
        if len(phrase) <= _LONGEST_PHRASE and re.fullmatch(f"{_LIST}|{NAMED}", phrase):
            return References(listing).resolve(phrase)
    return ()


def numbers_likewise(text: str, listing: Listing) -> ItemNumbers:
    """Return the items of a text that only adds some to the last command, as "and 3 too" does."""
    joints = rf"(?:\b(?:and|oh|for|with)\b|{words('likewise').pattern}|[\s,.!])*"
    if len(text) > _LONGEST_PHRASE or not words("likewise").search(text):
        return ()
    found = re.fullmatch(rf"{joints}(.*?){joints}", text.lower())
    return numbers_alone(found[1], listing) if found else ()


def is_sweeping(phrase: str) -> bool:
    return bool(re.match(f"{_REST}|{_ALL}|all$", phrase))


def is_pronoun(phrase: str) -> bool:
    return bool(re.fullmatch(f"{_SINGULAR}|{_PLURAL}", phrase))


class References:
    """Resolves the references of one reply, in the order in which they were written."""

    def __init__(self, listing: Listing, numbered: Collection[int] = ()) -> None:
        """`numbered` are all that the reply gives by number, and so are not "the rest"."""
        self.listing = listing
        self._numbered = {*numbered}
        self.latest: ItemNumbers = ()  # what "it" would mean
        self.is_guess = False  # whether those were only guessed, and so are not to be deleted
        self.swept: set[int] = set()  # those that were only meant by such as "all" or "the rest"
        self._is_lost = False  # whether words for an item that were not understood came since
        self._named: set[int] = set()
        self._is_row = False  # whether the last phrase was several numbers
        self._hinted: ItemNumbers = ()  # whose title a clause since then had a word of

    def resolve(self, phrase: str) -> ItemNumbers:
        """Return the numbers that a match of REFERENCE or NAMED stands for, or raise Unsure."""
        if UNKNOWN in phrase:
            return self.mention(self.ask())
        if re.fullmatch(_NEIGHBOUR, phrase):
            return self._neighbour(phrase)
        if self._hinted and re.fullmatch(f"(?:that|this){_NOUN}", phrase):
            # In "too cold for tomatoes, snooze that one". After another item, it may be either.
            is_clear = self.latest in ((), self._hinted) and len(self._hinted) == 1
            self.is_guess |= self.latest != self._hinted
            return self.mention(self._hinted if is_clear else self.ask())
        if not self.latest and len(self._hinted) == 1 and is_pronoun(phrase):
            self.latest, self.is_guess = self._hinted, True  # "made the bread, mark it done"
        self.latest, before = (), self.latest
        if self._is_row and self._counts_two_ways(phrase, before):
            return self.mention(self.ask())
        if len(self._numbered & self._named) == 2 and phrase in ("the first", "the second"):
            return self.mention(self.ask())  # "4 is read and 7 is not. Star the first"
        self._is_row = bool(re.fullmatch(rf"#?\d+(?:{JOINT}#?\d+)+", phrase))
        if is_pronoun(phrase):
            numbers = self._pronoun(phrase, before)
        elif len(before) > 1 and _ALL_OF_THOSE.fullmatch(phrase):  # "2, 3 and 5? Bin all three"
            numbers = before
        else:
            numbers, self.is_guess = self._numbers(phrase), GUESS in phrase
            self.swept.update(numbers if is_sweeping(phrase) else ())
        is_miscounted = (count := _COUNT.match(phrase)) and _value(count[1]) != len(numbers)
        if is_miscounted and not self.excepted(phrase):
            numbers = ()
        return self.mention(numbers if 0 < len(numbers) <= _MOST_NUMBERS else self.ask())

    def _counts_two_ways(self, phrase: str, row: ItemNumbers) -> bool:
        """In "read 4 and 7, star the last", it may be the last of those or of the digest."""
        found = re.fullmatch(rf"the ({_PLACE})(?: one)?", phrase)
        if not (found and -len(row) <= (index := _index(found[1])) < len(row)):
            return False
        return (row[index],) != self._numbers(phrase)

    def _neighbour(self, phrase: str) -> ItemNumbers:
        """Return the item of "the one below it"."""
        _, side, other = re.split(r" (below|under\w*|after|above|before) ", phrase)
        order, (number, *_) = [*self.listing.order], self.resolve(other)
        step = -1 if side in ("above", "before") else 1
        place = order.index(number) + step if number in order else -1
        return self.mention((order[place],) if 0 <= place < len(order) else self.ask())

    def ask(self, among: ItemNumbers = (), hint: str = "") -> ItemNumbers:
        """Raise the question which item is meant, unless it has been answered."""
        if self.listing.chosen:
            self.is_guess = False
            return self.listing.chosen
        raise Unsure(f"{WHICH}: {' or '.join(map(str, among))}?" if among else f"{WHICH}?{hint}")

    def mention(self, numbers: ItemNumbers) -> ItemNumbers:
        self.latest, self._hinted, self._is_lost = numbers, (), False
        self._named.update(numbers)
        return numbers

    def lose_track(self) -> None:
        """Take in words that may name an item, but none that is known. "It" is now that one."""
        self.latest, self._hinted, self._is_lost, self.is_guess = (), (), True, True

    def turn_to(self, said: Collection[str], subject: Collection[str]) -> None:
        """Take in a clause that names no item, after which "it" may no longer be the latest.

        If its subject is in one title, as in "Raft is old news, snooze it", that item probably is.
        """
        names = self.listing.names
        hinted = tuple(n for n in names if str(n) in said)  # as in "I know 3 by heart"
        hinted = hinted or tuple(n for n in names if any(_hints(names[n], w) for w in said))
        if len(named := matching(words("aspect").sub("", " ".join(subject)), names)) == 1:
            self.is_guess |= named != self.latest
            self.mention(named)
        elif hinted and not self._is_lost:
            self._hinted = hinted
            self.is_guess |= hinted != self.latest

    @property
    def is_torn(self) -> bool:
        """Whether a word of another item's title came after the latest item."""
        return bool(self.latest and self._hinted and not {*self.latest} & {*self._hinted})

    @property
    def is_blank(self) -> bool:
        """Whether no words so far have named an item, or seemed to."""
        return not (self.latest or self._named or self._hinted or self._is_lost)

    @property
    def has_item_in_mind(self) -> bool:
        return bool(self.latest) or len(self._hinted) == 1

    def implied(self) -> ItemNumbers:
        """Return the items of a clause that names none."""
        return self.resolve("them" if len(self.latest) > 1 else "it")

    def _pronoun(self, phrase: str, before: ItemNumbers) -> ItemNumbers:
        numbers = before or (() if self._named else self.listing.focus)
        if re.fullmatch(_SINGULAR, phrase):
            return numbers if len(numbers) == 1 else ()
        if "both" in phrase:
            return next(
                (n for n in (numbers, (*self._named,), (*self.listing.order,)) if len(n) == 2), ()
            )
        is_a_to_do = numbers and numbers[0] in self.listing.todos  # "the books, they are due"
        return numbers if len(numbers) > 1 or is_a_to_do else ()

    def excepted(self, phrase: str) -> ItemNumbers:
        """Return the items that a phrase such as "all but 4" leaves out."""
        found = _SWEEP.fullmatch(phrase)
        return self._numbers(found["but"]) if found and found["but"] else ()

    def _numbers(self, phrase: str) -> ItemNumbers:
        if found := _SWEEP.fullmatch(phrase):
            but = {*self.excepted(phrase)}
            if found[1] and not (self._named or self._numbered - but):
                return ()
            but |= self._named | self._numbered if found[1] else set()
            but.update(self.listing.sections.get("tomorrow", ()))  # which are not yet asked for
            if re.search("articles|posts|links|read", phrase):
                but.update(self.listing.todos, self.listing.done if found[1] else ())
            rest = tuple(number for number in self.listing.order if number not in but)
            return () if len(rest) > 1 and re.fullmatch(_THE_OTHER, phrase) else rest
        if not re.fullmatch(_LIST, phrase):
            if len(names := re.split(r" and (?=the |#?\d)", phrase)) == 1:
                return self.named(phrase)
            return tuple(n for name in names for n in self._numbers(name) or self.ask())
        parts = re.finditer(rf"(?P<end>{_END})|(?P<place>{_PLACE})(?: one)?|{_RANGE}", phrase)
        order = self.listing.places or self.listing.order or range(1, _MOST_NUMBERS)
        if re.search(r"(?:first|top)(?: \w+)? (?:article|post|link)", phrase):
            order = [number for number in order if number not in self.listing.todos]
        return tuple(dict.fromkeys(number for part in parts for number in self._part(part, order)))

    def _part(self, part: re.Match[str], order: Sequence[int]) -> Sequence[int]:
        if part["end"]:
            side, count = part["end"].split()
            length = 2 if count == "couple" else _value(count)
            if not 0 < length <= len(order):
                return self.ask()
            return order[:length] if side in ("first", "top") else order[-length:]
        if part["place"]:
            if not -len(order) <= (index := _index(part["place"])) < len(order):
                return self.ask()
            return [order[index]]
        ends = [*map(_value, re.findall(rf"\d+|\b{_CARDINAL}", part[0]))]
        return range(ends[0], ends[-1] + 1) or self.ask()

    def named(self, phrase: str) -> ItemNumbers:
        """Return the item whose name has all these words, if any has. Several are Unsure."""
        found = matching(phrase, self.listing.names)
        if len(found) > 1 and not any(n.endswith("s") for n in words("noun").findall(phrase)):
            return self.ask(found)
        return found


def matching(phrase: str, names: Mapping[int, str]) -> ItemNumbers:
    """Return the items whose names have every telling word, as it is or else nearly."""
    wanted = [
        w for w in words_beyond(phrase, "filler", "noun") if w not in stop_words("en") - _OTHER
    ]
    wanted = wanted or words("kind_of_item").findall(phrase)  # "the video"
    telling = [word for word in wanted if not words("opinion").fullmatch(word)]
    # "Out all day" and "the new ones" name no title.
    if wanted and all(map(_OF_TIME.fullmatch, telling or wanted)):
        return ()
    for said, has in ((wanted, _has), (telling, _has), (telling, _has_nearly)):
        if said and (found := [n for n in names if all(has(names[n], word) for word in said)]):
            return tuple(found)
    return ()


def _has(name: str, word: str) -> bool:
    return stem_set(word) <= stem_set(name)


def _hints(name: str, word: str) -> bool:
    """Whether it has the word, if only as "oscilloscope" has "scope", or "cleaning" "cleaners"."""
    is_long = len(word) >= _SHORTEST_LIKENESS
    is_within = is_long and re.search(rf"\w{{4}}{re.escape(word)}\b", name)
    return _has(name, word) or bool(is_within) or _has(name, re.sub(r"ers?$", "ing", word))


@lru_cache(maxsize=4096)
def _has_nearly(name: str, word: str) -> bool:
    """Allow "WAL" for "write-ahead log", "k8s", "Postgres" for "PostgreSQL", and a slip."""
    if "-" in name and _has(name.replace("-", ""), word):
        return True
    parts = re.findall(r"\w\w+", name.lower())
    if re.search(rf"\b{re.escape(word)}v?\d", name.lower()):  # "UUID" for "UUIDv7"
        return True
    # Two initials are too easily found across a word such as "of".
    initials = "".join(" " if len(word) < 3 and p in stop_words("en") else p[0] for p in parts)
    if _hints(name, word) or (len(short := word.removesuffix("s")) > 1 and short in initials):
        return True
    if len(word) < _SHORTEST_LIKENESS:
        return any(word in (p.removesuffix("s"), f"{p[0]}{len(p) - 2}{p[-1]}") for p in parts)
    return any(part.startswith(word) for part in parts) or bool(
        get_close_matches(word, parts, 1, 0.85)
    )


@lru_cache(maxsize=1024)
def stem_set(text: str) -> frozenset[str]:
    found = re.findall(r"\w+", text.lower().replace("'s", "").replace("1:1", "oneonone"))
    return frozenset(stems_of(found, "en"))


def _value(number: str) -> int:
    return int(number) if number.isdigit() else CARDINALS.index(number) + 1


def _index(place: str) -> int:
    if place in _ORDINALS:
        return _ORDINALS.index(place)
    if place[0].isdigit():
        return int(place[:-2]) - 1
    return {"top": 0, "last": -1, "final": -1, "bottom": -1}.get(place, -2)
