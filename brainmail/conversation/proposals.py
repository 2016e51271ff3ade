"""Asking a model what each part of a reply wants, and of which items.

It sees the user's own words alone: the reply, and their to-dos. It chooses from a fixed list, and
must copy the words for articles, days and topics. Only then, and one at a time, does it see titles,
to say whether one is "the bridge one". So a title can order nothing, and cannot speak for another.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from brainmail.mail.replies.references import GUESS, REFERENCE_ALONE, ItemNumbers, Listing, matching
from brainmail.mail.replies.sentences import named_in, plain_form
from brainmail.models.client import AnswerRejected, ModelClient
from brainmail.models.tasks import object_schema
from brainmail.templating import render
from brainmail.text.when import CARDINALS
from brainmail.text.wording import clipped

ORDERS = tuple(
    str.split("done skip reopen star unstar snooze unremind tag note rename delete more full")
)
_ACTIONS = (*ORDERS, "mute", "clear", "remark", "new", "question", "other")
_FIELDS = ("said", "action", "items", "words")
_LONGEST_TITLE = 300
_MOST_TITLES = 30  # each is a request
_ANSWER_TOKENS = 1200
_ARTICLES = re.compile(
    r"(?P<none>none of |any of )?(?:all |(?:all )?(?:the|these|those|them)\b ?)(?P<other>other ?)?"
    rf"(?:(?P<count>{'|'.join(CARDINALS)}) ?)?(?P<noun>articles|posts|links)?",
    re.IGNORECASE,
)
_SUBJECT = re.compile(r"[^\d\s]+(?: [^\d\s]+){0,2}")
_FIRST_UNLISTED = 1001  # no number that a user writes
_DECOY = "the one about my aunt's harpsichord"  # a title that is said to fit this fits nothing

# A model that misreads this reply would misread others, and is not asked about them.
_TRIAL = (
    "Piano man came by, sounds lovely now. The library shuts at 5 on Fridays so Monday is better "
    "for that. Nobody at work agrees with 3. Get 2 spare keys cut tomorrow."
)
_TRIAL_LISTING = Listing({1: "Return library books", 2: "Get the piano tuned", 3: ""}, todos=(1, 2))
_TRIAL_ANSWER = {("done", "2"), ("snooze", "1"), ("new", "")}
_passed: dict[tuple[str, str], bool] = {}  # by server and model


@dataclass(frozen=True)
class Background:
    """What a reply may lean on, beside the mail's list. All its words are the user's own."""

    # Open to-dos by name. One gets its number only if the reply is about it.
    unlisted: Mapping[str, Callable[[], int]] = field(default_factory=dict)
    unclear: Sequence[str] = ()  # the parts of the last reply that the mail asked about
    changes: Sequence[tuple[str, int]] = ()  # the verbs and items that it confirmed


@dataclass(frozen=True)
class Proposal:
    said: str  # the part of the reply
    action: str
    items: str  # numbers of to-dos, or the words that name any items or a new note's subject
    words: str  # a day, a topic or a note
    numbers: ItemNumbers = ()  # of those items, if they are known


def reads_well(client: ModelClient) -> bool:
    key = client.host, client.name
    if key not in _passed:
        try:
            found = [] if client.is_small else _asked(client, _TRIAL, _TRIAL_LISTING, Background())
        except AnswerRejected:
            found = []
        read = {(each.action, each.items * (each.action in ORDERS)) for each in found}
        _passed[key] = read - {("remark", "")} == _TRIAL_ANSWER
    return _passed[key]


def proposals_for(
    client: ModelClient, reply: str, listing: Listing, background: Background
) -> list[Proposal]:
    """Return what the model makes of the reply, less all that is not in the user's words."""
    unlisted = background.unlisted
    more = dict(enumerate(unlisted, _FIRST_UNLISTED))
    wider = listing.with_to_dos(more)
    found = _checked(client, reply, wider, background)
    # If the user wrote a number that the mail lacks, that could become an unlisted to-do's.
    is_safe = all(n in wider.names for each in found for n in each.numbers)

    def numbers(part: Proposal) -> ItemNumbers:
        if not is_safe and more.keys() & part.numbers:
            return ()
        return tuple(unlisted[more[n]]() if n in more else n for n in part.numbers)

    return [replace(each, numbers=numbers(each)) for each in found]


def _checked(
    client: ModelClient, reply: str, listing: Listing, background: Background
) -> list[Proposal]:
    own = "\n".join([reply, *background.unclear])
    found = [
        replace(each, said=said, items=items, words=words)
        for each in _asked(client, reply, listing, background)
        if (said := _copied(each.said, reply)) and (words := _copied(each.words, own)) is not None
        for items in _items_of(each, reply, listing)
    ]
    named = {items: _by_rules(items, own, listing) for items in {each.items for each in found}}
    taken = {n for each in found if each.action in ORDERS for n in named[each.items]}
    named |= {p: articles for p in named if (articles := _articles(p, taken, listing))}
    # To look for a remark's item would cost more requests than a remark is worth.
    unknown = [each.items for each in found if each.action in ORDERS and not named[each.items]]
    unknown = [p for p in unknown if _copied(p, own) and not REFERENCE_ALONE.fullmatch(p)]
    named |= _by_titles(client, [*dict.fromkeys(unknown)], listing)
    return [replace(each, numbers=named[each.items]) for each in found]


def _asked(
    client: ModelClient, reply: str, listing: Listing, background: Background
) -> list[Proposal]:
    todos = {
        n: clipped(listing.names[n], _LONGEST_TITLE) for n in listing.todos if n in listing.names
    }
    done = [number for number in listing.names if number in listing.done]
    others = [number for number in listing.names if number not in (*todos, *done)]
    told = {"todos": todos, "others": others, "done": done, "focus": listing.focus}
    prompt = render("prompts/reply.j2", reply=reply, before=background, **told)
    fields = {name: {"type": "string"} for name in _FIELDS}
    part = object_schema(**fields | {"action": {"type": "string", "enum": _ACTIONS}})
    schema = object_schema(parts={"type": "array", "items": part})
    parts = client.complete_once(prompt, schema, _ANSWER_TOKENS).get("parts")
    found = (
        Proposal(**{name: str(each.get(name) or "").strip() for name in _FIELDS}, numbers=())
        for each in (parts if isinstance(parts, list) else ())
        if isinstance(each, dict) and each.get("action") in _ACTIONS
    )
    # A to-do may be given as it was listed, in place of its number.
    numbers = {line: str(n) for n, name in todos.items() for line in (name, f"{n}. {name}")}
    return [replace(each, items=numbers.get(each.items, each.items)) for each in found]


def _copied(part: str, reply: str) -> str | None:
    """Return the words as the reply has them: a model changes capitals and curls no apostrophe."""
    pattern = r"\s+".join(re.sub("['’]", "['’]", re.escape(word)) for word in part.split())
    found = re.search(rf"(?<!\w){pattern}(?!\w)", reply, re.I)
    return found[0] if found else None if part else ""


def _items_of(part: Proposal, reply: str, listing: Listing) -> list[str]:
    """Part "Zig and the bees one", so that finding one is not taken for finding both.

    For a new note, it is a to-do's number, or a subject from the rest of the reply. A to-do's
    words would outlive its being forgotten.
    """
    phrase = part.items
    if part.action == "new" and not phrase.isdecimal():
        is_subject = _SUBJECT.fullmatch(phrase) and not _copied(phrase, part.said)
        return [(_copied(phrase, reply) or "") if is_subject else ""]
    if part.action not in ORDERS:
        return [phrase]
    is_one = REFERENCE_ALONE.fullmatch(phrase) or matching(phrase.lower(), listing.names)
    return [phrase] if is_one else re.split(r",? and |, ", phrase)


def _by_rules(phrase: str, reply: str, listing: Listing) -> ItemNumbers:
    """Return a phrase's items. A number must be the user's, or one that the model was told of."""
    if re.fullmatch(r"\d+(?:, ?\d+)*", phrase):
        numbers = tuple(map(int, re.findall(r"\d+", phrase[:_LONGEST_TITLE])))
        written = {n for each in named_in(plain_form(reply, listing), listing) for n in each}
        written |= {int(number) for number in re.findall(r"\b\d{1,3}\b", reply)}
        return numbers if {*numbers} <= {*listing.todos, *listing.focus, *written} else ()
    if not _copied(phrase, reply):
        return ()
    plain = plain_form(phrase, listing)
    if named := tuple(n for each in named_in(plain, listing) for n in each):
        # A model's guess at the verb on top of ours at the items could change a whole list.
        return () if GUESS in plain and len(named) > 1 else named
    fitting = listing.focus if REFERENCE_ALONE.fullmatch(plain) else matching(plain, listing.names)
    return fitting if len(fitting) == 1 else ()


def _articles(phrase: str, taken: Collection[int], listing: Listing) -> ItemNumbers:
    """Return "those three" or "the other articles" of a mail that has to-dos too."""
    if not (found := _ARTICLES.fullmatch(phrase)):
        return ()
    left_out = {*listing.todos, *listing.done, *listing.deleted, *(taken if found["other"] else ())}
    numbers = tuple(number for number in listing.order if number not in left_out)
    if found["count"]:
        return numbers * (len(numbers) == CARDINALS.index(found["count"].lower()) + 1)
    return numbers * bool(found["none"] or found["noun"])


def _by_titles(
    client: ModelClient, phrases: Sequence[str], listing: Listing
) -> Mapping[str, ItemNumbers]:
    """Return, for each phrase, the titles that the model fits to it, if as many as it says."""
    titles = {n: name for n, name in listing.names.items() if n not in listing.todos}
    if not phrases or len(titles) > _MOST_TITLES:
        return {}
    fits = {number: _fitted_by(client, title, phrases) for number, title in titles.items()}
    found = {phrase: tuple(n for n in fits if phrase in fits[n]) for phrase in phrases}
    return {phrase: numbers for phrase, numbers in found.items() if len(numbers) == _count(phrase)}


def _count(phrase: str) -> int:
    """Return 2 for "the two Go posts", and 1 if it gives no number."""
    found = re.match(rf"(?:all |the |th[eo]se )+({'|'.join(CARDINALS)}) |(both) ", phrase.lower())
    return CARDINALS.index(found[1] or "two") + 1 if found else 1


def _fitted_by(client: ModelClient, title: str, phrases: Sequence[str]) -> list[str]:
    offered = [*phrases, _DECOY]
    prompt = render("prompts/reply_item.j2", title=clipped(title, _LONGEST_TITLE), phrases=offered)
    schema = object_schema(fitting={"type": "array", "items": {"type": "integer"}})
    answer = client.complete_once(prompt, schema, _ANSWER_TOKENS // 10).get("fitting")
    fitting = [p for n, p in enumerate(offered, 1) if isinstance(answer, list) and n in answer]
    return [] if _DECOY in fitting else fitting
