"""Putting numbers in the place of "the Raft one", "the old ones" or a title that is typed out.

The rules then need to know only numbers, and no word of a title can pass for an order.
"""

import re
from collections.abc import Iterator, Sequence

from brainmail.mail.replies.references import (
    GUESS,
    REFERENCE_ALONE,
    UNKNOWN,
    ItemNumbers,
    Listing,
    matching,
)
from brainmail.mail.replies.vocabulary import ITEMS, verbs_in, words, words_beyond
from brainmail.text.sentences import stop_words
from brainmail.text.todos import is_task_verb
from brainmail.text.when import CARDINALS

_SHORTEST_QUOTATION = 3  # words of a title; fewer may be about anything
_MOST_STRAY_WORDS = 2

_INDEFINITE = {*str.split("a an another some new more many enough lots loads plenty")}
_TOKEN = re.compile(r"[^\W_]+")
_NOUN = rf"(?:{words('noun').pattern})"
_WORD = r"[\w'.+#/-]+"
_SOME = (
    r"\b(?<!rest of )(?:(?:all|both) (?:of )?)?(?:the|my|those|these|today's|both|all)"
    rf" (?:(?P<count>{'|'.join(CARDINALS[1:])}|\d\d?) )?"
)
_GROUP = re.compile(
    rf"{_SOME}(?:(?:(?P<old>old(?:er)?|backlog|resurfaced)|(?P<new>new(?:er)?)"
    r"|(?P<overdue>overdue)) (?:ones|items|articles|links|posts|saves|stuff|to[ -]?dos|tasks)"
    r"|(?P<reading>articles|reading)"
    r"|(?:(?P<todos>to[ -]?dos|tasks|chores|errands|reminders)"
    r"|(?P<todo>to[ -]?do|task|reminder)))\b"
    rf"(?! (?!{words('setting').pattern})(?:about|on(?! \w+day)|from|by|list"
    r"|(?:for|of) (?:the |item |number |#)?(?:\d++(?! ?(?:d|w|m|day|week|month)s?\b)|\w+ one)))"
)
_AFTER_HEADING = r"(?= *(?:$|[^\w ])| (?:and|please|until|till|for next|are|were|as)\b)"
_BEFORE_NOUN = re.compile(
    rf"\b(?:the|that|those|my) (?P<words>(?:(?!the |that ){_WORD} ){{1,5}}?)"
    rf"(?P<noun>{_NOUN}(?: {_NOUN})?)"
)
_AFTER_NOUN = re.compile(
    rf"\b(?:the|that|those) (?!note|reminder)(?P<noun>{_NOUN}) (?:about|on|by|from|with|re) "
)
_SHARED_NOUN = re.compile(
    rf"(\bthe (?!{_NOUN}){_WORD} and )the (?=(?:{_WORD} ){{1,2}}{_NOUN}(?<=s))"
)
_BARE_NOUN = re.compile(rf"(?P<words>(?:{_WORD} ){{1,4}})(?P<noun>{_NOUN})")
_WITHIN_VERB = re.compile(
    r"\b(?P<verb>put|push|bring|tick|cross|mark|set|kick|throw) (?P<words>(?:[a-z][\w+#-]* ){1,4}?)"
    r"(?=(?P<end>off|back|away|out|aside|(?:as )?(?:read|unread|done))\b)"
)


def with_numbers(text: str, listing: Listing) -> str:
    """Return a lower-case text with each description replaced that fits without doubt."""
    if not listing.names:
        return text
    text = _GROUP.sub(lambda found: _counted(found, _groups(found, listing)), text)
    text = _with_sections(text, listing)
    text = _SHARED_NOUN.sub(r"\1", _with_titles(text, listing))
    text = _BEFORE_NOUN.sub(lambda found: _described(found, listing) or found[0], text)
    for found in reversed([*_AFTER_NOUN.finditer(text)]):
        text = _with_subject(text, found, listing)
    text = _BARE_NOUN.sub(lambda found: _bare(found, listing), text)
    return _WITHIN_VERB.sub(lambda found: _within_verb(found, listing) or found[0], text)


def _written(numbers: ItemNumbers, mark: str = "#") -> str:
    return " and ".join(f"{mark}{number}" for number in numbers)


def _counted(found: re.Match[str], groups: Sequence[ItemNumbers]) -> str:
    """Write the first group that has as many items as were said, as in "all three to-dos"."""
    if not any(groups):
        return found[0]
    said = found["count"] or ("two" if found[0].startswith("both") else "0")
    count = int(said) if said.isdigit() else CARDINALS.index(said) + 1
    fitting = (group for group in groups if group and count in (0, len(group)))
    return _written(next(fitting, ()), GUESS) or UNKNOWN


def _groups(found: re.Match[str], listing: Listing) -> list[ItemNumbers]:
    """Return what it may mean, the likeliest first: the to-dos under that heading, or any note."""
    group = _group(found, listing)
    headed = listing.sections.get("to do", ()) if found.lastgroup == "todos" else ()
    if "backlog" in found[0]:  # and not what is back from a snooze
        headed = listing.sections.get("from your backlog", ())
    return [tuple(n for n in group if n in headed), group]


def _group(found: re.Match[str], listing: Listing) -> ItemNumbers:
    todos = tuple(n for n in listing.order if n in listing.todos)
    reading = tuple(n for n in listing.order if n not in listing.todos)
    is_of_a_to_do = {*matching(found[0], listing.names)} & {*todos}  # "send the meter reading"
    return {
        "old": tuple(n for n in reading if n in listing.old),
        "new": tuple(n for n in reading if listing.old and n not in listing.old),
        "reading": reading if todos and not is_of_a_to_do else (),
        "overdue": tuple(n for n in listing.order if n in listing.overdue),
        "todos": todos,
        "todo": todos if len(todos) == 1 else (),
    }[found.lastgroup or ""]


def _with_sections(text: str, listing: Listing) -> str:
    """Read "the highlights". A heading that is no plural may be a topic, and so mean one item."""
    for heading, numbers in listing.sections.items():
        ending = "(?: section)?" if heading.endswith("s") else " section"
        named = re.finditer(f"{_SOME}{re.escape(heading)}{ending}{_AFTER_HEADING}", text)
        for found in reversed([*named]):
            text = f"{text[: found.start()]}{_counted(found, [numbers])}{text[found.end() :]}"
    return text


def _with_titles(text: str, listing: Listing) -> str:
    """Replace each long run of one title's words. A to-do's may be a new one, so those stay."""
    titles = {
        number: f" {' '.join(_TOKEN.findall(name.lower()))} "
        for number, name in listing.names.items()
        if number not in listing.todos or _is_noun_like_an_order(name)
    }
    typed, start, result, position = [*_TOKEN.finditer(text)], 0, "", 0
    while start < len(typed):
        run, numbers = max(_quotations(typed[start:], titles), default=(0, ()))
        if run:
            result += text[position : typed[start].start()] + _written(numbers)
            position = typed[start + run - 1].end()
        start += run or 1
    marked = result + text[position:]
    return (
        re.sub(rf"(?:\bthe )?['\"“‘]?(#\d+)['\"”’]?(?: {_NOUN})?", r"\1", marked)
        if result
        else text
    )


def _is_noun_like_an_order(name: str) -> bool:
    """Whether a to-do is such as "Oil change", whose second word would pass for a verb."""
    first, *second = name.lower().split()[:2] or [""]
    return bool(second and verbs_in(second[0]) and not is_task_verb(first))


def _quotations(
    typed: list[re.Match[str]], titles: dict[int, str]
) -> Iterator[tuple[int, ItemNumbers]]:
    # Two words are enough where one would else be an order, as in "the lighthouse keepers".
    has_article = typed[0].string.endswith("the ", 0, typed[0].start())
    is_like_an_order = has_article and verbs_in(" ".join(word[0] for word in typed[:2]))
    for length in range(_SHORTEST_QUOTATION - bool(is_like_an_order), len(typed) + 1):
        run = [word[0] for word in typed[:length]]
        numbers = tuple(n for n, title in titles.items() if f" {' '.join(run)} " in title)
        if not numbers:
            return
        telling = [word for word in run if word not in stop_words("en") and len(word) > 1]
        is_whole = run[0] in telling or titles[numbers[0]].startswith(f" {' '.join(run)} ")
        if len(numbers) == 1 and len(telling) > 1 and run[-1] in telling and is_whole:
            yield length, numbers


def _fitting(said: str, noun: str, listing: Listing) -> str:
    """Return the numbers of what these words name: one item or, with a plural, any."""
    if not words_beyond(said, "filler", "noun", "opinion"):
        return ""
    for mark, names in (("#", listing.names), (GUESS, listing.subjects)):
        if numbers := matching(said, names):
            if noun.endswith("s") and noun != "notes":  # how many is unsaid
                return _written(numbers, GUESS)
            return _written(numbers, mark) if len(numbers) == 1 else ""
    return ""


def _described(found: re.Match[str], listing: Listing) -> str:
    said, noun = found["words"], found["noun"]
    if REFERENCE_ALONE.fullmatch(found[0]):  # "the first one", whatever title has a "first"
        return ""
    if numbers := _fitting(said, noun, listing):
        return f"the whole {numbers}" if said.startswith("whole ") else numbers
    if len(parts := re.split(r",? (?:and|&) |, ", said)) > 1:  # "the Raft and Rust ones"
        each = [_fitting(part, "", listing) for part in parts]
        return " and ".join(each) if all(each) else ""
    telling = words_beyond(said, "filler", "opinion")
    known = [word for word in telling if matching(word, listing.names)]
    is_phrase = not (verbs_in(said) or stop_words("en").intersection(said.split()))
    if (
        is_phrase
        and len(telling) - len(known) <= _MOST_STRAY_WORDS
        and words("any_item").match(noun)
    ):
        return _fitting(" ".join(known), "", listing).replace("#", GUESS)
    return ""


def _with_subject(text: str, opening: re.Match[str], listing: Listing) -> str:
    """Read "the one about …" as far as its words go on fitting."""
    numbers, end = "", 0
    for word in re.finditer(r"[\w'+#-]+|\S", text[opening.end() :]):
        said = word.string[: word.end()]
        is_telling = word[0] not in stop_words("en") and words_beyond(word[0], "filler")
        if not word[0][0].isalpha() or (numbers and verbs_in(word[0])):
            break
        if is_telling and (fitting := _fitting(said, opening["noun"], listing)):
            numbers, end = fitting, opening.end() + word.end()
        elif is_telling and numbers:
            break
        elif is_telling and len(said.split()) <= _MOST_STRAY_WORDS + 1:
            numbers = _fitting(word[0], opening["noun"], listing).replace("#", GUESS)
            end = opening.end() + word.end()
    return f"{text[: opening.start()]}{numbers}{text[end:]}" if numbers else text


def _within_verb(found: re.Match[str], listing: Listing) -> str:
    """Read "put Zig off", whose verb is only known with an item inside it."""
    numbers = _fitting(found["words"], "", listing)
    is_verb = verbs_in(f"{found['verb']} {ITEMS} {found['end']}")
    return f"{found['verb']} {numbers} " if numbers and is_verb else ""


def _bare(found: re.Match[str], listing: Listing) -> str:
    """Read "Raft article", which has no "the", but not "a Raft article"."""
    said = found["words"].split()
    for start in range(len(said)):
        before, name = said[:start], said[start:]
        is_telling = all(words_beyond(w, "filler") and w not in stop_words("en") for w in name)
        is_new = before and not verbs_in(" ".join(before)) and before[-1] not in ("and", "-")
        is_new = is_new or REFERENCE_ALONE.fullmatch(" ".join([*name, found["noun"]]))
        is_new = is_new or _INDEFINITE & {*before[-2:]}
        if (
            is_telling
            and not is_new
            and (numbers := _fitting(" ".join(name), found["noun"], listing))
        ):
            return " ".join([*before, numbers])
    return found[0]
