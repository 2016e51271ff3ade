"""A question about the library itself, taken apart: "how many Rust posts did I save in March?"

Each phrase that is understood is taken out of the question. If words are left over, it is not such
a question, so none of its words is dropped in silence or mistaken for the subject.
"""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from brainmail.models.words import is_ordinary
from brainmail.recall.search.query import Exists, parse
from brainmail.recall.search.words import content_words
from brainmail.text.dates import DatePhrase, find_period, future_day
from brainmail.text.when import CARDINALS, read_when
from brainmail.text.wording import WEEKDAYS

PAGE = 20  # items of a list
# What may be asked of one item.
DETAILS = (*str.split("when who sites topics minutes address remarks highlights state"),)


@dataclass(frozen=True)
class Inquiry:
    """What is asked. An empty value was not mentioned."""

    wants: str = ""  # one of _WANTS; else a list
    also: tuple[str, ...] = ()  # further DETAILS: "who wrote it, and when did I save it?"
    kind: str = ""  # one of _KINDS
    states: tuple[str, ...] = ()  # of _STATES
    subjects: tuple[str, ...] = ()  # an item must be about each
    mentions: tuple[str, ...] = ()  # those subjects that it need only name
    labels: tuple[str, ...] = ()  # those that may be its source instead: "Karpathy posts"
    excluded: tuple[str, ...] = ()  # those that it must not be about after all
    source: str = ""  # an author or a site
    first: str = ""  # the period's days, as YYYY-MM-DD
    last: str = ""
    by_publication: bool = False  # the period is not that of saving
    by_finishing: bool = False  # nor is it here
    end: str = ""  # one of _ENDS
    limit: int = 0
    max_minutes: int = 0  # to read
    whole: bool = False  # all of the list at once

    @property
    def days(self) -> tuple[date | None, date | None]:
        first, last = (date.fromisoformat(day) if day else None for day in (self.first, self.last))
        return first, last

    def stored(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> "Inquiry":
        lists: dict[str, Any] = {k: tuple(v) for k, v in stored.items() if isinstance(v, list)}
        return cls(**{**stored, **lists})

    def after(self, earlier: "Inquiry", *, narrowing: bool) -> "Inquiry":
        """Return the earlier inquiry with what this one changes: "what about last week?"."""
        changes = self.stored()
        if self.first or self.last:
            changes |= {"first": self.first, "last": self.last}
        if earlier.labels and self.subjects:  # "Karpathy posts", "what about Brooker?"
            changes["labels"] = self.subjects
        if self.wants or narrowing:
            changes["also"] = self.also
        if narrowing:
            changes["subjects"] = (*earlier.subjects, *self.subjects)
            changes["mentions"] = (*earlier.mentions, *self.mentions)
            changes["labels"] = (*earlier.labels, *self.labels)
            changes["excluded"] = (*earlier.excluded, *self.excluded)
            changes["states"] = tuple(dict.fromkeys((*earlier.states, *self.states)))
            changes["wants"] = self.wants
        return replace(earlier, **changes)


@dataclass(frozen=True)
class ParsedQuestion:
    inquiry: Inquiry
    is_own: bool  # it speaks of the user's saving, so it can be about nothing else
    stands_alone: bool  # else it can only carry on from an earlier one
    points_back: bool  # at items under discussion: "which of them", "when did I save it?"
    unread_days: str = ""  # words that seem to name a period, and were not understood
    has_remarks: bool = False  # sentences beside the question, which were left out


def _table(**patterns: str) -> dict[str, re.Pattern[str]]:
    return {name: re.compile(rf"\b(?:{each})\b", re.IGNORECASE) for name, each in patterns.items()}


_SAVING = (
    r"sav(?:e|ed|ing)|sen[dt]|sending|(?:e-?)?mail(?:ed|ing)?|bookmark(?:ed|ing)?|add(?:ed|ing)?"
    r"|read(?:ing)?|noted?|kept|keep|stored?|clip(?:ped)?|collect(?:ed)?|shared?|forward(?:ed)?"
)
_WRITING = "think|say|write|note|remark"
_NOT = r"(?:not|never|\w+n['’]?t)(?: (?:I|yet|been|got around to))*"
_WANTS = _table(
    months=r"(?:what|which) month(?=.* most)|(?:per|by|each|every|busiest) month(?: on average)?"
    r"|(?:in )?(?:a|an average) month(?! ago)(?: on average)?",
    overview=r"summar(?:i[sz]e|y|ies)|sum up|recap|overview|catch me up|compare|learn(?:ed|t)"
    r"|(?:main|common|key) (?:themes|ideas|points|takeaways)"
    r"|(?<=did I )learn|(?<=do I )know|let['’]?s (?:talk|chat|discuss)",
    highlights=r"(?:my )?highlight(?:s|ed)?",
    remarks=rf"(?:my )?(?:remarks|annotations)|(?<=did I )(?:{_WRITING})",
    topics=r"topics|subjects|themes|tags|(?:what|which) topic|(?:mostly|mainly) about",
    sites=r"(?:what|which|many|top) (?:web)?(?:sites?|blogs?|domains?|sources?)(?! posts?)|^where",
    who=r"whom?|whose|authors?|writers?|wrote",
    count=r"how (?:many(?! hours)|much|big|large)|number of|count"
    r"|(?:(?<=saved )|(?<=have ))more(?= +·)",
    when=r"when(?:['’]?s)?|(?:what|which) (?:day|date|month)|how long ago",
    minutes=r"how long|reading time|how many hours(?: of reading)?",
    list=r"list|which ones|show",
)
_ADDRESS = re.compile(
    r"\b(?:the|its|their) (?:link|url)s?(?: to| for| of|(?=\W*$))"
    r"|^(?:got a )?(?:link|url)(?=(?:,? please)?\W*$)",
    re.IGNORECASE,
)
_STATES = _table(
    unread=rf"unread|{_NOT} (?:read|opened|looked at)|(?:left|yet|still|have|need) to read"
    r"|(?<=are )left(?! to)|(?<=I have )left(?=\W*$)"
    r"|reading list|backlog|should I read(?: next| first)?",
    open=rf"open(?! source)|outstanding|pending|unfinished|undone|remaining"
    rf"|{_NOT} (?:done|finished|completed)",
    done=r"(?:mark(?:ed)? (?:as )?)(?:done|read)|done|finish(?:ed)?|completed?|already read"
    r"|(?<=have I )(?:\w+ly |already |ever )?read(?=(?: yet| so far)?\W*$)|read already|ticked off"
    r"|(?<=many did I )read(?=\W*$)",
    starred=r"star(?:red|s)?|favou?rite[ds]?",
    snoozed=r"snoozed?",
    failed=r"failed(?: to (?:load|download))?|broken|dead",
)
_KINDS = _table(
    todo=r"to-?dos?|to dos|tasks?|reminders?"
    r"|(?:have|need|got|left|supposed) to do|due|coming up|to do(?= list)"
    r"|(?<=on my )(?:list|plate|agenda)",
    paper=r"papers?",
    thread=r"threads?|tweets?|discussions?",
    video=r"videos?",
    recording=r"recordings?|voice (?:memos?|notes?)",
    repository=r"repos?|repositor(?:y|ies)",
    picture=r"pictures?|photos?|images?|screenshots?",
    PDF=r"pdfs?",
    link=r"links?|urls?|bookmarks",
    post=r"(?:blog ?)?posts?|articles?|pieces?|stor(?:y|ies)|essays?|pages",
    note=r"notes|(?<!I )note|thoughts?|(?<=my )ideas?|ideas?(?= (?:that |did )?I\b)",
    item=r"items?|things?|saves|stuff|anything|everything|something|entries|library|e?mails",
)
_ENDS = _table(
    newest=r"last|latest|newest|most recent(?:ly)?|recent",
    oldest=r"first|oldest|earliest",
    longest="longest",
    shortest=r"shortest|quickest|(?<=¤  )(?:short|quick)|(?:short|quick)(?= +(?:¤|ones\b))",
)
# What a model may choose from, by field.
CHOICES = {
    "wants": ("list", "count", "months", *DETAILS),
    "kind": (*_KINDS,),
    "states": (*_STATES,),
    "end": (*_ENDS,),
}
_NUMBERS = CARDINALS[1:10]
_LIMIT = rf"\b(?:[1-9]\d?|{'|'.join(_NUMBERS)}|few)\b"
_OWN = re.compile(
    rf"\b(?:I|we)(?:['’]ve| have| had)?(?: (?:been|just|last|first|ever|not|already|recently|most"
    rf"|mostly))* (?:{_SAVING}|star(?:red)?|snoozed?|finish(?:ed)?|mark(?:ed)?|highlight(?:ed)?"
    r"|learn(?:ed|t)?)\b|\b(?:do I (?:still )?(?:have|know|need)|have I got|did I get|my|saved"
    rf"|did I (?:{_WRITING})|(?:thought|idea|note)s? (?:that )?I (?:had|wrote))\b",
    re.IGNORECASE,
)
_FRAME = re.compile(
    rf"\b(?:{_SAVING}|have|had|got|get|give|gimme|tell|find|see|want|like|need|remind|please|pls|thanks"
    r"|ok(?:ay)?"
    r"|hey|hi|total|altogether|far|still|yet|left|ever|already|just|currently|now|right|exactly"
    r"|mostly|main|top|often|ones?|new|whole|full|every|instead|time|times|come|came|whats|many"
    r"|published|written|talk|waiting|different|on average"
    r"|brainmail|myself|kind of|kinds of|been)\b",
    re.IGNORECASE,
)
_ABOUT = re.compile(
    r"\b(?:about|on|regarding|concerning|(?:related|relating) to|under|tagged(?: with| as)?"
    r"|(?:to do|dealing) with|cover(?:s|ing)?|(?P<mentions>mention(?:s|ing|ed)?|contain(?:s|ing)?))"
    r" (?:the (?:topic|subject) (?:of )?)?(?!my (?:to|reading|list|plate|agenda)|average)",
    re.IGNORECASE,
)
_FROM = re.compile(r"\b(?:from|by) (?!me\b|whom?\b|wh(?:ich|at)\b)", re.IGNORECASE)
# Where a subject or a name ends, and the question goes on.
_GOES_ON = re.compile(
    r"[?!;·]|[,.](?: |$)|\b(?:(?:that |which )?(?:(?:did|do|have|had|haven['’]t) )?(?-i:I|i|we)\b"
    r"|(?:that |which )?(?:are|is|were|was)\b|(?:from|by|about|saved|published|please|so far"
    r"|in (?:total|all|my|there|th[eo]se))\b|and let|and (?:how|why|what) (?:do|does|is|are)\b)",
    re.IGNORECASE,
)
_OBJECT = re.compile(r"\bI (?:\w+ )?(?:saved?|bookmark(?:ed)?|add(?:ed)?) (.+)", re.IGNORECASE)
_OPENER = re.compile(
    r"^(?:(?:and|but) )?(?:what|how) about |^(?:and )?same for |^and |^(?:\w+, )?I meant ",
    re.IGNORECASE,
)
_POINTER = re.compile(
    r"\b(?:it|them|they|those|these|this|that(?! (?:I|are|is))|only|in there)\b", re.I
)
_THE_ONES = re.compile(r"\b(?:just|only) the ones\b|^(?:the|which) ones\b", re.IGNORECASE)
_FINISHED = re.compile(r"\b(?:finish(?:ed)?|completed?|done|ticked off) $", re.IGNORECASE)
_UNDER_MINUTES = re.compile(r"\b(?:under|less than|up to|at most) (\d{1,3}) min(?:ute)?s?\b", re.I)
_NOT_ABOUT = re.compile(r"\b(?:(?:that )?(?:are|is|were)(?: not|n['’]?t)|not) $", re.IGNORECASE)
_SOMEONE_ELSE = re.compile(r"\b(?:he|his|she|her)\b", re.IGNORECASE)
_WHICH_ONE = re.compile(r"(?:and )?which (?:ones?|is|was)\b", re.IGNORECASE)
_WHOLE = re.compile(r"\b(?:all|every|everything|whole|full)\b", re.IGNORECASE)
_AHEAD = re.compile(
    rf"\b(?:(?:on|by|for|at|before) )?(tomorrow|next week|next month|(?:this|the) weekend"
    rf"|(?<!last )(?:next )?(?:{'|'.join(WEEKDAYS)}))\b",
    re.IGNORECASE,
)
_SAVED_WHAT = re.compile(
    r"(?P<opening>.*\b(?:did I save|have I saved))[ ,]+"
    r"(?:(?:that|which) \w+s )?(?P<words>[^·¤?]+?)\W*",
    re.IGNORECASE,
)
_OF_TIME = re.compile(
    r"(?:between|since|during|before|after|in|at|over|around|until|last|this|that|while|when)\b",
    re.I,
)
_READ_WHEN = re.compile(
    rf"what (?:did|have|was|had) I (?:been )?(?:{_SAVING}) "
    r"(?P<words>(?:around|between|since|during|before|after|over) [^·¤?]+?)\W*",
    re.IGNORECASE,
)
_IN_ORDER = re.compile(r"\b(newest|latest|recent|oldest|longest|shortest|quickest) first\b", re.I)
_ADVERB = re.compile(r"\b(\w{4,})ly\b")
_TAKEN = " · "  # stands where words were understood


def asked_of_own_words(question: str) -> str:
    """Turn "what did I think was best?" into "what was best?". Any other question gives ""."""
    rest, count = re.subn(rf"(?i)\bdid I (?:{_WRITING})\b ?", "", question)
    return rest if count else ""


def take_apart(text: str, today: date, exists: Exists) -> ParsedQuestion | None:
    """Return what a plain question asks of the library, or None if words are left over."""
    query = parse(text, today, exists)
    for name in ("topic", "site", "author"):
        if value := getattr(query, name):
            text = re.sub(rf'(?i:{name}): ?["“]?{re.escape(value)}["”]?', _TAKEN, text)
    named = Inquiry(subjects=(query.topic,) if query.topic else ())
    words = _Words(text, replace(named, source=query.site or query.author or ""))
    words.take_period(today)
    words.take_names()
    words.take_vocabulary()
    return words.parsed(has_filter=bool(query.topic or query.site or query.author))


def has_vocabulary(words: str, *, or_any_item: bool = False) -> bool:
    """Whether the words name a kind of item, a state, an end of a list or what is wanted."""
    kinds = {name: each for name, each in _KINDS.items() if or_any_item or name != "item"}
    return any(_found(table, words) for table in (kinds, _STATES, _ENDS, _WANTS))


class _Words:
    """What is left of a question, and what has been understood of it."""

    def __init__(self, text: str, inquiry: Inquiry) -> None:
        self._rest = _OPENER.sub("", text)
        self._carries_on = self._rest != text
        self._chooses = bool(_WHICH_ONE.match(text) or _THE_ONES.search(text))
        self._inquiry = inquiry
        self._is_own = False
        self._is_plural = False

    def take_period(self, today: date) -> None:
        if self._carries_on and len(self._rest.split()) <= 2 and not find_period(self._rest, today):
            led = f"in {self._rest}"  # "and October?"
            self._rest = led if find_period(led, today) else self._rest
        if period := _day_ahead(self._rest, today) or find_period(self._rest, today):
            first, last = (day.isoformat() if day else "" for day in (period.first, period.last))
            before, _, after = self._rest.partition(period.phrase)
            is_published = bool(re.search(r"\b(?:published|written|came out) $", before))
            is_finished = _FINISHED.search(before) and not period.phrase.lower().startswith("from")
            self._set(by_finishing=bool(is_finished))
            self._rest = f"{before}, {after}"
            self._set(first=first, last=last, by_publication=is_published)

    def take_names(self) -> None:
        if length := _UNDER_MINUTES.search(self._rest):
            self._rest = self._rest.replace(length[0], _TAKEN)
            self._set(max_minutes=int(length[1]))
        if (about := _ABOUT.search(self._rest)) and (subject := self._take_after(about)):
            subject = re.sub(r"\b(or|and) (?:on|about) ", r"\1 ", subject)
            if denial := _NOT_ABOUT.search(self._rest, 0, about.start()):
                self._rest = self._rest[: denial.start()] + self._rest[denial.end() :]
                self._set(excluded=(subject,))
            self._add_subject(subject)
            self._set(mentions=(subject,) if about["mentions"] else ())
        if (by := _FROM.search(self._rest)) and (source := self._take_after(by)):
            self._set(source=source)
        self._is_own = bool(_OWN.search(self._rest))

    def take_vocabulary(self) -> None:
        self._set(whole=bool(_WHOLE.search(self._rest)))
        if (named := _OBJECT.search(self._rest)) and not self._inquiry.subjects:
            self._take_title(named)
        self._set(states=tuple(self._take(_STATES)))
        address = self._take({"address": _ADDRESS})
        self._rest, is_in_order = _IN_ORDER.subn(r"\1", self._rest)
        before = self._rest
        kinds = self._take(_KINDS, mark=" ¤ ")
        wants, ends = [*address, *self._take(_WANTS)], self._take(_ENDS)
        self._set(also=tuple(each for each in wants[1:] if {each, wants[0]} <= {*DETAILS}))
        self._is_plural = any(re.search("s$|.thing|stuff", k[0]) for k in _found(_KINDS, before))
        self._set(kind=next(iter(kinds), ""), wants=next(iter(wants), ""), end=next(iter(ends), ""))
        if (kinds or (ends and "list" in wants)) and (
            limit := re.search(rf"(?:^|(?<=·)|(?<=the)|(?<=my)|(?<=me)) *({_LIMIT})", self._rest)
        ):
            word = limit[1].lower().replace("few", "five")
            self._rest = self._rest.replace(limit[0], _TAKEN, 1)
            self._set(limit=int(word) if word.isdigit() else _NUMBERS.index(word) + 2)
        if ends and not self._inquiry.limit:
            few = 5 if self._is_plural and "when" not in wants else 1
            self._set(limit=PAGE if is_in_order else few)
        self._take_modifier()

    def parsed(self, *, has_filter: bool) -> ParsedQuestion | None:
        left = _ADVERB.sub(lambda found: found[0] * (not is_ordinary(found[1])), self._rest)
        left = _FRAME.sub("", left)
        points_back = (self._chooses and not self._inquiry.kind) or bool(_POINTER.search(left))
        if when := _READ_WHEN.fullmatch(self._rest):
            return ParsedQuestion(self._inquiry, True, True, False, unread_days=when["words"])
        if content_words(left) or re.search(r"\b(?:says?|said|use[sd]?|mean)\b", left):
            tail = _SAVED_WHAT.fullmatch(self._rest)
            if tail and not content_words(_FRAME.sub("", tail["opening"])):
                if _OF_TIME.match(tail["words"]):
                    return ParsedQuestion(
                        self._inquiry, True, True, False, unread_days=tail["words"]
                    )
                self._add_subject(tail["words"])
            elif self._carries_on and self._inquiry == Inquiry():
                self._add_subject(self._rest.strip(" ?.!"))  # "what about Rust?"
            else:
                return None
        asked = self._inquiry
        is_own = self._is_own or has_filter
        if _SOMEONE_ELSE.search(left) and not (is_own or asked.kind or asked.wants == "who"):
            return None  # "where was he before?" and "what is her favourite?"
        has_period = bool(asked.first or asked.last)
        names_items = self._is_plural or (asked.kind and (asked.end or asked.wants or has_period))
        stands_alone = bool(
            is_own
            or names_items
            or asked.kind == "todo"
            or (asked.states and not asked.subjects)
            or (has_period and not asked.subjects)
        )
        if asked == Inquiry() and not is_own:
            return None
        is_elliptic = self._carries_on and not (is_own and asked.wants + asked.kind)
        return ParsedQuestion(asked, is_own, stands_alone and not is_elliptic, points_back)

    def _take_after(self, opening: re.Match[str]) -> str:
        after = self._rest[opening.end() :]
        quoted = re.match(r'["“][^"“”]+["”]', after)
        end = _GOES_ON.search(after, quoted.end() if quoted else 1)
        name = after[: end.start() if end else None].strip()
        if not content_words(name) and (name.islower() or not name.isalpha()):
            return ""
        self._rest = f"{self._rest[: opening.start()]}{_TAKEN}{after[len(name) :]}"
        return name

    def _take_title(self, named: re.Match[str]) -> None:
        """Take the last words of "when did I save Hard Mode Rust?"."""
        title = rest = named[1].strip(" ?.!,·")
        if any(_found(_KINDS, title)) or not re.match("(?i)when|did|have|what da", self._rest):
            return
        for pattern in (*_STATES.values(), *_ENDS.values(), _FRAME):
            rest = pattern.sub("", rest)
        if content_words(rest):
            self._add_subject(title)
            self._rest = self._rest[: named.start(1)]

    def _take_modifier(self) -> None:
        """Take the words before the noun in "Rust posts" and "Karpathy's posts"."""
        before, noun, after = self._rest.partition(" ¤ ")
        run: list[str] = []
        for word in reversed(before.split() if noun else []):
            if not content_words(_FRAME.sub("", word)) or not re.search(r"[\w+#]$", word):
                break
            run.insert(0, word)
        if not run:
            return
        self._rest = " ".join([*before.split()[: -len(run)], after])
        label = re.sub(r"(?i)[ -]related\b", "", " ".join(run))
        owner, *subject = re.split(r"['’]s\b ?", label, maxsplit=1)
        if subject:
            self._set(source=owner)
        else:
            self._set(labels=(owner,))
        self._add_subject(subject[0] if subject else owner)

    def _take(self, table: dict[str, re.Pattern[str]], mark: str = _TAKEN) -> list[str]:
        taken = []
        for name, pattern in table.items():
            self._rest, count = pattern.subn(mark, self._rest)
            taken += [name] * bool(count)
        return taken

    def _add_subject(self, subject: str) -> None:
        if subject:
            self._set(subjects=(*self._inquiry.subjects, subject))

    def _set(self, **values: Any) -> None:
        self._inquiry = replace(self._inquiry, **values)


def _day_ahead(text: str, today: date) -> DatePhrase | None:
    """Read the days to come, which only a to-do can have."""
    if not (found := _AHEAD.search(text)) or not _KINDS["todo"].search(text):
        return None
    (first, last), lead = _days_of(found[1].lower(), today), found[0].lower().split()[0]
    if first and lead == "before":
        return DatePhrase(None, first - timedelta(days=1), found[0])
    return DatePhrase(None if lead == "by" else first, last, found[0])


def _days_of(words: str, today: date) -> tuple[date | None, date | None]:
    if words.endswith("weekend"):
        sunday = today + timedelta(days=6 - today.weekday())
        return sunday - timedelta(days=1), sunday
    if words in ("next week", "next month"):
        period = find_period(words.replace("next", "this"), future_day(words, today))
        return (period.first, period.last) if period else (None, None)
    as_in_a_note = read_when(words, datetime.combine(today, time(tzinfo=UTC)))
    day = as_in_a_note.day if as_in_a_note and words != today.strftime("%A").lower() else today
    return day, day


def _found(table: dict[str, re.Pattern[str]], text: str) -> list[re.Match[str]]:
    return [found for pattern in table.values() for found in pattern.finditer(text)]
