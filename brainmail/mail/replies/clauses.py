"""Cutting a sentence of a reply into clauses, each with its items, its verbs and its day."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise, takewhile

from brainmail.mail.replies.references import GUESS, JOINT, REFERENCE_ALONE, is_pronoun
from brainmail.mail.replies.vocabulary import DAY, ITEMS, WHEN, verbs_in, words, words_beyond
from brainmail.text.sentences import stop_words

KNOWN = (
    "filler",
    "setting",
    "negation",
    "hedge",
    "partly",
    "future",
    "mistake",
    "past",
    "likewise",
)

_REASON = r"because|since|cause|as(?= (?:i|it|they)\b)|before(?= (?:i|we|\w+ing)\b)|in case"
_EXCEPT = (
    r"except(?! that)(?: for)?|apart from|other than|besides|excluding|aside from|bar(?= the "
    rf"| {ITEMS})|minus(?= {ITEMS})"
)
_BREAK = re.compile(
    rf"((?:\s*(?:[,;()—–=→]|(?<!\d):|:(?!\d)|\.\.+|-+>|(?<!\w)-+(?!\w)|(?<={ITEMS})\.|[&+/](?= )"
    rf"|\b(?:and|but|plus|while|{_EXCEPT}|{_REASON}|so(?! (?:good|useful|much|far))"
    r"|then(?!(?: please| instead)?(?:$|[,;.]| and | but )))\b))+\s*)"
)
_JOINING = re.compile(
    rf"(?:and|but|then|plus|so|while|until|till|after|before|during|from|{_EXCEPT}|{_REASON})\b"
)
_NEW_SUBJECT = re.compile(
    r" (?=(?:i|i'\w+|you can|didn't get|if|when|unless|(?:can|could|would) you|please"
    rf"|{ITEMS}(?:'s|'re| is| was| are| were)) "
    rf"|not {ITEMS} ?$)"
)
_COPULA = re.compile(r"(?:\b(?:is|are|was|were)|(?<!let)'s|'re)(?: (?!to )\w+)? $")
_OPEN_END = re.compile(r"\b(?:think|that|until|till|after|before)$")
_VERDICT = re.compile(rf"{ITEMS}(?:'s| is| was| are| were| looks?) (?:an? )?\w")
_TIED = re.compile(
    r"\b(?:about|on|how|why|not|no|never|if|maybe|i|we|you)\b|n't|\b(?:to|an?|my|the) $"
)
_AHEAD = re.compile(r"\b(?:next|tomorrow|later|until|till|for|in)\b")
_DESCRIPTION = re.compile(
    rf"\b(?:the|that|those|my) (?:ones? |((?:(?!the |of )[\w'-]+ ){{1,4}})"
    rf"(?:{words('noun').pattern}|stuff))"
    rf"|^\w+(?: \w+)? next$|^{words('turning').pattern} (?!{ITEMS})"
)
_REQUEST = re.compile(
    rf"(?>{words('filler').pattern} )*?(?:(?:please|(?:can|could|would) (?:you|i)|i'd like) .*\|"
    rf"|(?<!\w )(?:(?:just|also|now|maybe) )*\|(?: me\b| [{ITEMS}{DAY}]| (?:the|my|on) |$))"
)
_ON_KNOWN_THINGS = re.compile(
    r"(?:read|(?:un)?star|snooze|skip|archive|delete|(?:finished|skimmed|done with)(?! the ))"
    r" (?:both|all|those|these|the)(?: of)?(?: the)?(?: [\w'-]+){1,2}(?: please)?"
)
_NO_REQUEST = ("praise", "read", "undo", "not_now")
_REPORTING = re.compile(
    r"(?:\w+(?:ed|ing)|did|got|had|saw|seen|read|went|made|took|gave|not|no|never)\b"
)
_TAGGING = re.compile(
    rf"\b(?:re)?tag\b|(?:\bbe|{ITEMS}) tagged\b|\b(?:label|file) {ITEMS}|as a note$"
    r"|a (?:\w+ )?label(?:$| on )"
)
_PLEA = re.compile(r"\b(?:please|(?:can|could|would|will) you)\b|\byou can \|")
_OTHER_DAY = re.compile(
    rf",? (?:not|instead of|rather than) (?:{WHEN.pattern}|the \d+\w\w$)"
    r"|(?:(?<=\d:\d\d)|(?<=\d[ap]m)),? not \d\d?$"
)
_THING = re.compile(
    r"(?:^|\b(?!(?:on|in|at|for|to|with|from|by|of|is|was|s) )\w+ )(?:the|an?|our) (\w+(?: \w+)?)"
)
# Items cannot act, so "they close at 7" is said of people. "They look good" is not.
_OF_PEOPLE = re.compile(
    r" (?:only |always |usually |just )?(?:close|finish|complete|skip|archive|delete|remove)\b"
)
_NEARBY = 50  # characters that can bear on whether a number names an item
_COUNTED = re.compile(
    r" (?:of|more(?! [a-z]* ?\d)|out of(?= \d)|or so|others?|such|less|per|am|ago"
    r"|(?:down|up) from)\b"
)


@dataclass(frozen=True)
class Clause:
    text: str  # with ITEMS and DAY in the places of these:
    references: tuple[str, ...]
    days: tuple[str, ...]
    joint: str = ""  # what ties it to the one before

    @cached_property
    def verbs(self) -> list[str]:
        """In "4 is trash", the word is an opinion and no order."""
        return [
            verb
            for verb, found in verbs_in(self.text)
            if verb != "delete" or not _COPULA.search(self.text[: found.start()])
        ]

    @cached_property
    def beside_verbs(self) -> str:
        text = self.text
        for _, found in reversed(verbs_in(text)):
            text = f"{text[: found.start()]}|{text[found.end() :]}"
        return text

    @cached_property
    def unknown(self) -> list[str]:
        """The words that say something else, such as a title's."""
        return words_beyond(self.beside_verbs, *KNOWN)

    @property
    def telling(self) -> list[str]:
        """The unknown words, but for such as "there" and "from"."""
        return _telling(self.unknown)

    @cached_property
    def naming(self) -> str:
        """The text whose words may be a title's, unlike the verb of "I know" or "Fixed today"."""
        verb = rf"\b(?:i|we|you|he|she)(?:'ll|'d)? [a-z]+|^[a-z]{{2,}}[^e]ed(?= {DAY}|$)"
        return re.sub(verb, " ", self.beside_verbs)

    @property
    def is_plain(self) -> bool:
        return not self.telling

    @property
    def is_of_another(self) -> bool:
        """Whether the verb is not the user's, as in "Kim finished 2" or "2 says how to read"."""
        opening = self.beside_verbs.partition("|")[0]
        subject = words_beyond(re.split(r"\bi\b(?:'\w+)?", opening)[-1], *KNOWN)
        return any(word not in stop_words("en") or words("others").match(word) for word in subject)

    @property
    def is_reason(self) -> bool:
        is_purpose = self.joint.endswith("so") and re.match(
            "(?:that )?(?:i|we) (?:can|don't)", self.text
        )
        return bool(is_purpose or re.search(r"cause|since|\bas\b|before|in case", self.joint))

    @property
    def subject(self) -> list[str]:
        """The words of a subject that is neither an item nor the user: "the link is dead"."""
        found = words("predicate").search(self.text)
        opening = self.text[: found.start()] if found and not re.match(r"you|i\b", found[0]) else ""
        is_own = not re.search(rf"{ITEMS}|\b(?:i|we|you)\b", opening)
        return _telling(words_beyond(opening, *KNOWN)) if is_own else []

    @property
    def brings_up_a_thing(self) -> bool:
        """Whether its subject or its object is something else that "it" could then mean."""
        things = [" ".join(self.subject), *_THING.findall(self.text)]
        others = (each for each in things if not words("aspect").search(each))
        return any(_telling(words_beyond(each, *KNOWN, "any_item", "setback")) for each in others)

    @property
    def description(self) -> re.Match[str] | None:
        """Words for an item that no number has taken the place of, such as "the bridge one"."""
        found = _DESCRIPTION.search(self.beside_verbs)
        is_empty = (
            found
            and found[1]
            and not words_beyond(
                re.sub("wrong|same|best|only", "", found[1]), "filler", "opinion", "aspect"
            )
        )
        return None if is_empty else found

    @property
    def is_request(self) -> bool:
        """Whether it has the form of an order, whatever else is unknown in it."""
        is_told = any(
            verb not in _NO_REQUEST and not _REPORTING.match(found[0])
            for verb, found in verbs_in(self.text)[:1]
        )
        is_ordered = is_told and (_REQUEST.match(self.beside_verbs) or self.description)
        is_plea = self.unknown and _PLEA.search(self.beside_verbs)
        is_asked = is_ordered or is_plea or _TAGGING.search(self.text)
        return bool(is_asked) and not (self.is_reason or self.has("negation"))

    @property
    def asks_for_reminder(self) -> bool:
        """Whether it opens with "remind me" or the like, as "2 will remind me of Rome" does not."""
        return any(
            verb == "snooze"
            and found[0].endswith((" me", "reminder"))
            and not words_beyond(self.text[: found.start()], "filler")
            and ITEMS not in self.text[: found.start()]
            for verb, found in verbs_in(self.text)
        )

    @property
    def has_unknown_object(self) -> bool:
        """Whether it is only an order on things that we should know: "read both highlights"."""
        is_order = _ON_KNOWN_THINGS.fullmatch(self.text)
        return bool(is_order and self.unknown and not self.joint)

    @property
    def is_exception(self) -> bool:
        """Whether it takes items out of the clause before, as "except 4" and "but not 4" do."""
        is_bare = not (self.verbs or self.days or self.unknown) and self.is_explicit
        is_contrary = self.joint.endswith("but") or self.text.endswith(f"not {ITEMS}")
        return bool(re.search(rf"{_EXCEPT}|\bbar\b|minus", self.joint)) or (is_bare and is_contrary)

    @property
    def is_explicit(self) -> bool:
        return any(not is_pronoun(reference) for reference in self.references)

    def asks_to_see(self, verb: str) -> bool:
        """Whether the user asks for this by a phrase, such as "full text", that is nothing else."""
        is_phrase = any(each == verb and " " in found[0] for each, found in verbs_in(self.text))
        is_wish = (
            re.match(r"(?:i|i'd|can|could|would|please)\b", self.text)
            or self.beside_verbs[0] == "|"
        )
        is_now = not (self.days or self.has("negation") or self.has("past"))
        return bool(verb in ("more", "full") and is_phrase and is_wish and is_now)

    def has(self, kind: str) -> bool:
        """Whether it has a word of this kind that is no part of a verb."""
        return bool(words(kind).search(self.beside_verbs))

    def written(self) -> str:
        fillings = {ITEMS: iter(self.references), DAY: iter(self.days)}
        return re.sub(f"[{ITEMS}{DAY}]", lambda found: next(fillings[found[0]]), self.text)


def _telling(said: list[str]) -> list[str]:
    return [word for word in said if word not in stop_words("en")]


@lru_cache(maxsize=64)
def clauses_of(sentence: str) -> list[Clause]:
    text = re.sub(f'[{ITEMS}{DAY}"“”„«»*\ufe0f]', "", sentence.lower()).strip(" .!?…")
    text = re.sub(r"(?<=[a-z]{4})(?=\d+\b)", lambda f: " " * _ends_in_verb(text[: f.start()]), text)
    if WHEN.search(chosen := _OTHER_DAY.sub("", text)):  # "Friday, not Thursday"
        text = chosen
    days = [found[0] for found in WHEN.finditer(text)]
    text, references = _with_references(WHEN.sub(DAY, text), any(map(_AHEAD.search, days)))
    pieces = ["", *_BREAK.split(text)]
    clauses, each_reference, each_day = [], iter(references), iter(days)
    for joint, piece in zip(pieces[::2], pieces[1::2], strict=True):
        for part in (each for statement in _statements(piece) for each in _unrun(statement)):
            own_references = tuple(next(each_reference) for _ in range(part.count(ITEMS)))
            own_days = tuple(next(each_day) for _ in range(part.count(DAY)))
            clauses.append(Clause(part.strip(), own_references, own_days, joint.strip()))
    return _with_shared_items([clause for clause in clauses if clause.text])


def _ends_in_verb(text: str) -> bool:
    text = text[-_NEARBY:]
    return any(found.end() == len(text) for _, found in verbs_in(text))


def _with_references(text: str, is_ahead: bool) -> tuple[str, list[str]]:
    marked, references, position = "", [], 0
    while found := REFERENCE_ALONE.search(text, position):
        marked += text[position : found.start()]
        position, phrase, after = found.end(), found[0], text[found.end() :]
        if "," in phrase and not _names_items(marked, phrase, after):  # "done 4, 10 minutes wasted"
            phrase = phrase.rpartition(",")[0]
            position = found.start() + len(phrase)
            after = text[position:]
        if _is_part_of_verb(text, found) or not _names_items(marked, phrase, after):
            marked += phrase
            continue
        parts = _parted_list(_BREAK.split(marked)[-1], phrase, after, is_ahead)
        marked += ", ".join(ITEMS * len(parts))
        references += parts
    return marked + text[position:], references


def _is_part_of_verb(text: str, found: re.Match[str]) -> bool:
    spans = (verb.span() for _, verb in verbs_in(text))
    return any(start <= found.start() and found.end() <= end for start, end in spans)


def _names_items(before: str, phrase: str, after: str) -> bool:
    """Tell an item from the number in "chapter 3" or "2 tickets", and from "that book"."""
    last_named = phrase.rpartition(", ")[2]
    if last_named[0] in f"#{GUESS}" or re.fullmatch(r"the \w+ one", last_named):
        return True
    if phrase == "they" and _OF_PEOPLE.match(after):
        return False
    is_counted = (_COUNTED.match(after) and after.strip() != "more") or _counts_plural(after)
    if is_counted and not is_pronoun(phrase) and not _is_within_verb(before, after):
        return False
    if re.match(r"-\w| (?:half|part)\b(?! (?:read|done|way|finished))", after):
        return False
    before, after = before[-_NEARBY:], after[:_NEARBY]
    if _is_within_verb(before, after):
        return True
    following = after.lstrip(" ")
    is_followed = not re.match(r"[^\W\d]", following) or any(
        (
            _JOINING.match(following),
            words(*KNOWN, "predicate", "condition").match(following),
            re.match(r"\w+ly\b", following),
            words("adverb").match(following),
            following.partition(" ")[0] in stop_words("en"),
            any(found.start() == 0 for _, found in verbs_in(following)),
        )
    )
    if not is_followed:  # but "snooze 1 someday" is a command with a bad day
        opening = _BREAK.split(before)[-1].strip()
        is_subject = not opening and not re.match(r"\w+s\b", following)
        is_object = _ends_in_verb(before.rstrip()) and not re.search("^1$|,", phrase)
        is_object = is_object and not _is_counted(following)
        is_number = phrase[0].isdigit() or (phrase[0] in f"#{GUESS}" and "," not in phrase)
        return is_number and (is_subject or is_object or before.strip() == "snooze")
    last = re.search(r"[\w']+ ?$", before)
    if not last or not (phrase[0].isdigit() or phrase.startswith("one")):
        return True
    word, before = last[0].strip(), before.rstrip()
    is_known = any(
        found.end() == len(before)
        for found in words(*KNOWN, "condition", "judging").finditer(before)
    )
    is_verb = _ends_in_verb(before) or _opens_verb(word, after)
    return bool(is_known or is_verb or _JOINING.match(word)) and (
        word not in ("at", "the", "a") or is_verb
    )


def _is_counted(following: str) -> bool:
    """Whether the words after a number are things: "old branches", but not "good stuff"."""
    near = [*takewhile(lambda w: w not in stop_words("en"), re.findall(r"\w+", following)[:3])]
    is_plural = any(re.search("[^s]s$", word) or words("unit").match(word) for word in near)
    return is_plural or not near or len(near[0]) < 4


def _counts_plural(after: str) -> bool:
    """Whether a word that the rules know only describes things, as in "2 great books"."""
    found = re.match(r" (?:really |very )?(\w+) (\w+s)\b", after)
    if not found or found[1] in stop_words("en") or words("predicate").match(found[1]):
        return False
    return bool(words_beyond(found[2], *KNOWN, "predicate")) and not verbs_in(found[2])


def _is_within_verb(before: str, after: str) -> bool:
    verbs = verbs_in(f"{before}{ITEMS}{after}")
    return any(found.start() < len(before) < found.end() - 1 for _, found in verbs)


def _opens_verb(word: str, after: str) -> bool:
    return any(ITEMS in found[0] for _, found in verbs_in(f"{word} {ITEMS}{after}"))


def _parted_list(before: str, phrase: str, after: str, is_ahead: bool) -> list[str]:
    """In "finished 1, 2 can wait" the list is two, since a verb stands on each side of it."""
    if _is_within_verb(before, after):
        return [phrase]  # as in "put 1 and 2 on hold"
    verbs, following = {verb for verb, _ in verbs_in(before)}, after.lstrip()
    joints = [found for found in re.finditer(JOINT, phrase) if found[0].strip()]
    next_clause = _BREAK.split(following)[0]
    has_verb = any(found.start() == 0 for _, found in verbs_in(next_clause))
    is_subject = words("predicate").match(following) or (
        has_verb and not re.search(r"\d", next_clause)
    )
    # In "read 2 and 3 I liked them", the next clause has items of its own.
    own = (
        r"\b(?:them|both|they)\b"
        if "delete" in verbs
        else r"\d|\b(?:them|both|rest|others|number)\b"
    )
    if re.match(r"(?:i|you|didn't)\b", following) and re.search(own, next_clause):
        return [phrase]
    # "Finished 1, 2 next week", but not "finished 1 and 2 on Sunday"
    is_dated = following.startswith(DAY) and verbs <= {"done", "delete", "star"}
    is_dated &= is_ahead or verbs != {"done"}
    if not ((verbs or DAY in before) and joints and (is_subject or is_dated)):
        return [phrase]
    is_singular = re.match(r"(?:is|was|has|looks|seems|needs)(?:n't)?\b", following)
    commas = [joint for joint in joints if "," in joint[0] and not is_singular]
    cut = (commas or joints)[-1]
    return [phrase[: cut.start()], phrase[cut.end() :]]


def _statements(piece: str) -> Iterator[str]:
    """Part "delete 4 I have read it", where a whole order is followed by a new subject."""
    if cut := _order_after_verdict(piece):
        yield piece[:cut]
        piece = piece[cut:]
    start = 0
    for found in _NEW_SUBJECT.finditer(piece):
        before, after = piece[start : found.start()], piece[found.end() :]
        is_whole = ITEMS in before and (verbs_in(before) or after.startswith(("c", "w", "p")))
        is_open = words("condition", "hedge").search(before) or _OPEN_END.search(before)
        is_condition = before and words("condition").match(after)
        # In "everything I have read", it only says which.
        has_more = ITEMS in after or words_beyond(Clause(after, (), ()).beside_verbs, "filler")
        if is_condition or (is_whole and not is_open and has_more):
            yield before
            start = found.end()
    yield piece[start:]


def _order_after_verdict(piece: str) -> int:
    """Return where the order starts in "4 is junk delete it", or 0."""
    verdict = _VERDICT.match(piece)
    for verb, found in verbs_in(piece)[-1:]:
        before, after = piece[: found.start()], piece[found.end() :]
        is_order = verb in ("delete", "star", "save", "keep", "snooze") and not _TIED.search(before)
        # "4 is total trash" and "4 is a soft delete" order nothing.
        is_verb = re.match("delete|remove|get rid", found[0]) and " a " not in before
        has_object = ITEMS in found[0] + after or is_verb
        if verdict and verdict.end() < found.start() and is_order and has_object:
            return 0 if words_beyond(after, "filler") else found.start()
    return 0


def _unrun(piece: str) -> Iterator[str]:
    """Part "done 1 more 2", or "1 done 2 delete", which have no mark between their clauses."""
    places = [found.start() for found in re.finditer(ITEMS, piece)]
    verbs = {found.start(): verb for verb, found in verbs_in(piece)} if len(places) > 1 else {}
    start = 0
    for one, other in pairwise(places):
        if not (between := [place for place in verbs if one < place < other]):
            continue
        items_lead = start <= one < min(place for place in verbs if place >= start)
        if items_lead and len(between) == 1:
            # Whose is the "delete" of "3 delete 4"? Unparted, it is asked about.
            if verbs[between[0]] == "delete" and max(verbs) < other:
                continue
            cut = other
        else:
            cut = between[-1]
        yield piece[start:cut]
        start = cut
    yield piece[start:]


def _with_shared_items(clauses: list[Clause]) -> list[Clause]:
    """Join "delete: 4" and "star and snooze 2" again."""
    joined: list[Clause] = []
    for clause in clauses:
        if joined and _lends_items(clause, joined):
            last = joined.pop()
            text, days = f"{last.text} {clause.text}", last.days + clause.days
            clause = replace(clause, text=text, days=days, joint=last.joint)
        joined.append(clause)
    return joined


def _lends_items(clause: Clause, earlier: list[Clause]) -> bool:
    last = earlier[-1]
    is_heading = last.days and clause.joint == ":" and not clause.verbs  # "Friday: 4 and 5"
    is_bare = (is_heading or (last.verbs and not last.days)) and not (
        last.references or last.unknown
    )
    is_answer = len(earlier) > 1 and not (earlier[-2].verbs or is_heading)  # as in "2: done"
    if not (is_bare and clause.is_explicit) or is_answer or "undo" in last.verbs:
        return False
    has_verb = clause.verbs or words("judging").match(clause.text)
    return clause.joint in (("and", "&") if has_verb else (":", "-", "–", "—", "="))
