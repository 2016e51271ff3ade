"""What an English question's wording says of its answer, and of the text that can hold it."""

import re
from dataclasses import dataclass

from brainmail.recall.search.words import content_words

_ASKS_AMOUNT = re.compile(
    r"\bhow (?:many|much|long|often|big|large|old)\b|\b(?:what|which) (?:year|date|percent)"
    r"|\b(?:what|which) (?:\w+ )?(?:version|release)\b|^when (?:did|was|were|will)\b",
    re.IGNORECASE,
)
_AMOUNT = re.compile(
    r"\b(?:[a-z]?\d|(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty"
    r"|(?:thir|four|for|fif|six|seven|eigh|nine)(?:teen|ty)"
    r"|half|twice|once|double|dozen|hundred|thousand|[mb]illion|few"
    r"|several|every|minute|hour|day|week|month|year|yesterday|tomorrow|\w+day|daily"
    r"|overnight)s?\b)",
    re.IGNORECASE,
)
_NAMED = re.compile(r"(?<=[\w,] )(?<!\bdid )[A-Z][\w+#]+(?: [A-Z][\w+#]+)*(?:['’]s)?")
# A text need not name its own author, who may also follow "did".
_MAY_BE_AUTHOR = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+|.*['’]s")
_ASKED_FOR = re.compile(
    r"\b(?:how (?:many|much)|which|what) "
    r"(?!(?:must|can|could|would|should|will|might|do|does|did) )((?:[\w'-]+ ){1,3}?)"
    r"(?:did|do|does|is|was|are|were|will|should|has|had|of|that|\w+ed|\w+s)\b",
    re.IGNORECASE,
)
# An answer need not repeat these: "in 1902" gives a year, and "twice as fast" says how much faster.
_GENERAL = re.compile(
    r"kinds?|sorts?|types?|years?|dates?|days?|time|ways?|percent\w*|names?|versions?"
)
_COMPARING = re.compile(r"\bhow much (more|less|(?!power|water|paper)\w+er)\b", re.IGNORECASE)
_NAME = re.compile(r"(?<=[\w,;:] )[A-Z@]|\b(?:I|[Ww]e)\b|^[A-Z]\w+ [A-Z]", re.MULTILINE)


@dataclass(frozen=True)
class Wanted:
    is_amount: bool  # a number or a time
    is_person: bool
    comparative: str  # "quicker" in "how much quicker?", which an answer need not repeat
    # What an item that answers is all but sure to have:
    noun: str  # "moderators" in "how many moderators are there?", or ""
    names: tuple[str, ...]  # "Windows" in "does it run on Windows?"

    @property
    def is_exact(self) -> bool:
        return self.is_amount or self.is_person

    def is_missed_by(self, answer: str) -> bool:
        return self.is_amount and not _AMOUNT.search(answer)

    def has_no_one_in(self, sentences: str) -> bool:
        return self.is_person and not _NAME.search(sentences)


def wanted_by(question: str) -> Wanted:
    comparing = _COMPARING.search(question)
    asked = None if comparing else _ASKED_FOR.search(question)
    noun = "".join(content_words(asked[1])[-1:]) if asked else ""
    return Wanted(
        is_amount=bool(_ASKS_AMOUNT.search(question)),
        is_person=question.lower().startswith("who "),
        comparative=comparing[1] if comparing else "",
        noun="" if _GENERAL.fullmatch(noun) else noun,
        names=tuple(n for n in _NAMED.findall(question) if not _MAY_BE_AUTHOR.fullmatch(n)),
    )
