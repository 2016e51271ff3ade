"""The checks that a model's summary, translation or topics must pass before they are shown."""

import re
from collections import Counter
from collections.abc import Sequence

from brainmail.analysis.vocabulary import tidy_topic, topic_key
from brainmail.models.cleaning import plain_prose
from brainmail.models.client import AnswerRejected
from brainmail.models.grounds import Grounds, ShownItem
from brainmail.models.numbers import SourceNumbers
from brainmail.models.words import is_ordinary
from brainmail.text.sentences import (
    UNSPACED,
    is_finished,
    language_of,
    sentences,
    stop_words,
    word_count,
)
from brainmail.text.stems import content_stems

_FEWEST_WORDS = 6
_FEWEST_SEEN = 3
_MOST_TOPICS = 5
_OPENING = 150  # characters
_MOST_REPEATED = 0.25
# Of a summary's words, the share that its text must have. A small model's own words are filler.
_LEAST_SHARE = 0.4
_LEAST_SHARE_IF_SMALL = 0.6
# Full stops of Indic, Urdu, Armenian and Ethiopic script; Thai and Lao have none.
_OTHER_ENDING = re.compile("[।۔؟։።\u0e00-\u0eff]$")
_HEADING = re.compile(r"[^\W_][\w\u0900-\u0eff .'’&+#/・-]{1,39}")
_NO_SUBJECT = re.compile(
    r"(?:main |key )?(?:article|text|topic|subject|summary|title|news|general|other|information"
    r"|heading|json|none|unknown|string)s?(?: \d+)?"
)
_PREFACE = re.compile(r"\A[^\n.]*\bsummary\b[^\n.]*:\s*\n", re.IGNORECASE)
# The words of the task, given back: "The main claim of the article is that".
_LEAD_IN = re.compile(
    r"\A(?:The|This) (?:\w+['’]s )?(?:main|key|central) (?:claim|result|finding|point)"
    r"(?: or \w+)?(?: of (?:the|this)(?: \w+){1,2})? is that (?P<first>\S+)"
)
_IN_QUOTES = re.compile(r'\A["“]([^"“”]+)["”]\Z')  # marks around the whole quote nobody
_PLACEHOLDER = re.compile(r"(?<!\S)\[(?!link\])[A-Za-z][A-Za-z /]{2,40}\]")
_OPEN_LIST_ITEM = re.compile(r"^[ \t]*(?:[-*•]|\d{1,2}[.)])[ \t]+(.*?)([.!?:;,]?)[ \t]*$", re.M)


def checked_prose(answer: object, source: str, max_words: int, *, is_small: bool = False) -> str:
    """Return the answer as plain, whole sentences, if all that can be checked is in `source`.

    Sentences beyond `max_words` are dropped, but checked: who invents there is not trusted here.
    """
    parts = _whole_sentences(answer)
    text = _shortened(parts, max_words)
    _require_language(text, language_of(source))
    if is_small and any(gap not in source for gap in _PLACEHOLDER.findall(text)):
        raise AnswerRejected("it has a blank to fill in")
    share = _LEAST_SHARE_IF_SMALL if is_small else _LEAST_SHARE
    if objection := Grounds([ShownItem(text=source)]).objection_to_summary(parts, share):
        raise AnswerRejected(objection)
    return text


def checked_translation(answer: object, original: str, language: str) -> str:
    """Check the translation of a checked text. Names are left alone, as they get translated too."""
    words = word_count(original)
    text = _shortened(_whole_sentences(answer), 2 * words)
    _require_language(text, language)
    if word_count(text) < words * 0.4:
        raise AnswerRejected("its translation leaves most of it out")
    if numbers := SourceNumbers([original]).lacking(text, language, in_place=False):
        raise AnswerRejected(f"it has a number that is not in the text: {numbers[0]}")
    return text


def checked_topics(
    answer: object, source: str, own: Sequence[str] = (), nearby: Sequence[str] = ()
) -> list[str]:
    """Return the answer's sound topics, unless most of it is junk.

    A topic is sound if the text bears it out or the item has it already (`own`). Another may be
    right too ("Astronomy"), but nothing here can tell, so a few are let in beside sound ones:
    sooner if similar items have them (`nearby`). Where the library's topics serve, a new one must
    be the author's own term, or each item would get names that no other shares.
    """
    given = list(dict.fromkeys(map(str, answer))) if isinstance(answer, list) else []
    language = language_of(source)
    in_use = {topic_key(name): name for name in (*nearby, *own)}
    names = (_heading(each, source, language) for each in given)
    headings = {topic_key(name): name for name in names if name}
    counts = Counter(content_stems(source, language))
    sound = {key for key, name in headings.items() if _borne_out(name, counts, language)}
    sound |= headings.keys() & map(topic_key, own)
    familiar = [key for key in headings if key not in sound and key in in_use]
    new = [key for key in headings if key not in sound and key not in in_use]
    if len(familiar) > max(1, len(nearby) / 2):
        familiar = []  # A weak model copies out whatever it is offered.
    kept = {*sound, *familiar[: len(sound)], *new[: len(sound) // 2]}
    if not sound or len(kept) < len(given) / 2:
        raise AnswerRejected("its topics are not headings for this text")
    if nearby and kept & in_use.keys():
        kept = {key for key in kept if key in in_use or _is_term(headings[key], source)}
    return [in_use.get(key, name) for key, name in headings.items() if key in kept][:_MOST_TOPICS]


def checked_description(answer: object, max_words: int) -> str:
    """Return what a model says that it sees as plain sentences. A caption may lack a full stop."""
    if isinstance(answer, str) and (text := answer.rstrip()):
        answer = text if is_finished(text) or _OTHER_ENDING.search(text) else f"{text}."
    return _shortened(_whole_sentences(answer, _FEWEST_SEEN), max_words, _FEWEST_SEEN)


def checked_headings(answer: object, source: str) -> list[str]:
    """Return the names that have the form of a topic, for when no text can bear them out."""
    given = map(str, answer) if isinstance(answer, list) else ()
    names = filter(None, (_heading(name, source, language_of(source)) for name in given))
    return list({topic_key(name): name for name in names}.values())


def _whole_sentences(answer: object, fewest: int = _FEWEST_WORDS) -> list[str]:
    parts = sentences(_running_text(answer)) if isinstance(answer, str) else []
    if sum(map(word_count, parts)) < fewest:
        raise AnswerRejected("it is empty or nearly so")
    if _is_repetitive(parts):
        raise AnswerRejected("it repeats itself")
    return parts


def _running_text(answer: str) -> str:
    """The answer as one paragraph: without "Here is a summary:", and each list item a sentence."""
    text = _OPEN_LIST_ITEM.sub(lambda item: item[1] + (item[2] or "."), _PREFACE.sub("", answer))
    text = _IN_QUOTES.sub(r"\1", " ".join(plain_prose(text).split()))
    return _LEAD_IN.sub(_as_opening, text)


def _as_opening(lead_in: re.Match[str]) -> str:
    """A name such as gopls or iOS keeps its small letter."""
    word = lead_in["first"]
    return word.capitalize() if word.islower() and is_ordinary(word.split("-")[0]) else word


def _shortened(parts: list[str], max_words: int, fewest: int = _FEWEST_WORDS) -> str:
    text = ""
    for part in parts:
        longer = text + part if text.endswith(("。", "！", "？")) else f"{text} {part}".lstrip()
        if word_count(longer) > max_words:
            break
        text = longer
    if word_count(text) < fewest:
        raise AnswerRejected("it is too long")
    if text.endswith(("...", "…")) or not (is_finished(text) or _OTHER_ENDING.search(text)):
        raise AnswerRejected("it is cut off")
    return text


def _is_repetitive(parts: list[str]) -> bool:
    text = " ".join(parts).lower()
    units, run = (list(text), 8) if UNSPACED.search(text) else (re.findall(r"\w+", text), 3)
    runs = [tuple(units[at : at + run]) for at in range(len(units) - run + 1)]
    return len(set(parts)) < len(parts) or len(set(runs)) < len(runs) * (1 - _MOST_REPEATED)


def _require_language(text: str, language: str) -> None:
    if language and language_of(text) not in (language, ""):
        raise AnswerRejected("it is in the wrong language")


def _heading(name: str, source: str, language: str) -> str:
    """The name as it is shown, or "" if it is a sentence, a fragment, an address or a label."""
    name = " ".join(name.replace("_", " ").split())
    if not _HEADING.fullmatch(name) or plain_prose(name) != name or word_count(name) > 4:
        return ""
    words = name.split()
    edges = {word.lower() for word in (words[0], words[-1]) if len(word) < 2 or not word.isupper()}
    # "The Hague" is a name, as its capital in the middle of a sentence shows; "The ferry" is not.
    is_name = name.istitle() and re.search(rf"[\w,] {re.escape(name)}\b", source)
    if (edges & stop_words(language) and not is_name) or _NO_SUBJECT.fullmatch(name.lower()):
        return ""
    return tidy_topic(name) if any(map(str.isalpha, name)) else ""


def _borne_out(name: str, counts: Counter[str], language: str) -> bool:
    """Whether half of the heading's words are in the text, and more than in passing."""
    found = [counts[stem] for stem in content_stems(name, language)]
    return sum(found) >= 2 and sum(map(bool, found)) >= len(found) / 2


def _is_term(name: str, source: str) -> bool:
    """Whether the name, as a whole, opens the text, as a title does, or is more than once in it."""
    term = r"[\s-]+".join(map(re.escape, name.removesuffix("s").split()))
    places = [found.start() for found in re.finditer(rf"(?<![a-z]){term}", source, re.IGNORECASE)]
    return len(places) > 1 or any(place < _OPENING for place in places)
