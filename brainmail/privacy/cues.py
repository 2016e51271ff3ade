"""The words that announce a secret, and where they stand in a text."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from brainmail.privacy.shapes import TextSpan, follows, word_list
from brainmail.text.sentences import UNSPACED, data_file

REACH = 240  # characters from a cue to its value, or from one value of a list to the next
SENTENCE_END = re.compile(r"[.!?;]\s|[。\n]")
_LABEL_WORDS = 4
_SPELLINGS = {" ": "[ _-]?", "'": "['’]"}


@dataclass(frozen=True)
class CueKind:
    name: str
    is_sure: bool

    @property
    def takes_words(self) -> bool:
        return self.name in ("password", "passphrase")


@cache
def _cue_table() -> tuple[re.Pattern[str], dict[str, list[tuple[CueKind, bool]]]]:
    """Return a pattern for all cues, and for each its kinds and whether it may end a word."""
    kinds = defaultdict(list)
    paths: set[tuple[str, ...]] = set()
    for name, lists in data_file("secret_words.toml")["cues"].items():
        for sureness, cues in lists.items():
            for cue in map(str.strip, cues.split(",")):
                is_unspaced = bool(UNSPACED.search(cue))
                may_end_word = is_unspaced or cue.startswith("*")
                cue = cue.lstrip("*")
                kinds[_squashed(cue)].append((CueKind(name, sureness == "sure"), may_end_word))
                steps = [_SPELLINGS.get(letter) or re.escape(letter) for letter in cue]
                paths.add((*steps, "" if is_unspaced else r"(?![a-zà-ÿ\d])"))
    return re.compile(_any_of(paths)), kinds


def _any_of(paths: set[tuple[str, ...]]) -> str:
    """Join patterns that start alike, which makes the search several times faster.

    The longest comes first, as the first that fits is taken.
    """
    rests = defaultdict(set)
    for path in sorted(filter(None, paths), key=lambda path: (-len(path), path)):
        rests[path[0]].add(path[1:])
    branches = [step + _any_of(rest) for step, rest in rests.items()]
    return f"(?:{'|'.join(branches)})" if len(branches) > 1 else "".join(branches)


def _squashed(cue: str) -> str:
    return re.sub("[ _'’-]", "", cue)


def cues_in(text: str) -> dict[CueKind, list[TextSpan]]:
    pattern, kinds = _cue_table()
    lower = text.replace("İ", "I").lower()  # the one letter that grows longer in lower case
    found = defaultdict(list)
    for match in pattern.finditer(lower):
        start = match.start()
        is_in_word = start > 0 and lower[start - 1].isalnum() and lower[start - 1] < "\u3000"
        for kind, may_end_word in kinds[_squashed(match[0])]:
            if is_in_word and not may_end_word:
                continue
            if kind.is_sure or not follows(text, start, "qualifiers"):
                found[kind].append(match.span())
    return found


def names_a_secret(label: str) -> bool:
    """Tell whether a few words say that what they come with is one: "wifi password", "passport"."""
    label = label.lower().partition(" for ")[0].strip(" .:!")
    words = re.findall(r"[^\W_]+", label)
    if not 0 < len(words) <= _LABEL_WORDS or words[-1] not in word_list("secrets"):
        return False
    sure = (span for kind, spans in cues_in(label).items() if kind.is_sure for span in spans)
    is_named = any(end == len(label) and not follows(label, at, "qualifiers") for at, end in sure)
    is_about = any(not word_list(name).isdisjoint(words) for name in ("tasks", "faults"))
    return is_named and not is_about


@cache
def tie_pattern() -> re.Pattern[str]:
    """Match what leads from "password" to its value: " for the cabin is ", ": ", a line break."""
    verbs, owners = "|".join(word_list("ties") - {"to"}), "|".join(word_list("owners"))
    return re.compile(
        rf"(?: (?:{owners})\b[^\n:=.]{{0,40}}?| \(.{{1,30}}?\)| [^\W\d]{{2,15}}(?=:|\n| :)"
        r"| (?-i:[A-Z]\w{1,15}))??[\"']?"
        rf"(?P<tie>(?P<verb>(?:['’]s|(?: (?:{verbs}|still|just))+)[:,]?\s+"
        r"(?:(?:um+|uh|erm?),? )?| ?は ?)"
        r"|(?P<to> to )| ?[:=]\s*| [-–—] |[ \r]*\n\s*)| ",
        re.I,
    )
