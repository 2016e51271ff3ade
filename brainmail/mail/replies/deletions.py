"""When a reply may delete: only on words that say that, of the item itself, and nothing else."""

import re

from brainmail.mail.replies.clauses import Clause
from brainmail.mail.replies.references import ItemNumbers, Unsure
from brainmail.mail.replies.vocabulary import ITEMS, words

_REPORTED = re.compile(
    r"'ll|\b(?:will|going to|was|were|wanted|meant|did|said|told|managed|probably)\b"
)
# In "delete the summary of 4" and "drop me a line on 4", the item is not what is to go.
_PART_OF_ITEM = re.compile(rf"\| (?!(?:both |all |off )?(?:of )?{ITEMS}).+{ITEMS}|\|.*{ITEMS}'s")
_VERBS_BESIDE = {"delete", "done", "read", "unstar"}
_EVERYTHING = {"everything", "all", "it all"}


def is_plain_deletion(clause: Clause) -> bool:
    is_unsaid = clause.unknown and not words("noun").search(clause.text)  # "delete the database"
    return not (
        is_unsaid
        or (clause.references and clause.unknown)
        or len(clause.references) > 1
        or _EVERYTHING.intersection(clause.references)
        or clause.days
        or clause.has("partly")
        or _REPORTED.search(clause.text)
        or _PART_OF_ITEM.search(clause.beside_verbs)
        or {*clause.verbs} - _VERBS_BESIDE
    )


def adds_to_deletion(clause: Clause) -> bool:
    """Tell "and 5 too" from "I like 5 too"."""
    rest = words("likewise").sub("", clause.text)
    return bool(re.fullmatch(rf"(?:oh|for|with| )*{ITEMS}(?:please|thanks|instead| )*", rest))


def has_second_thoughts(clause: Clause) -> bool:
    """Whether, after a deletion, it is such as "hang on" or "maybe not"."""
    is_bare = clause.is_plain and not (clause.verbs or clause.days or clause.has("past"))
    is_doubt = clause.has("hedge") or re.search(r"\b(?:no|not|don't)$", clause.text)
    return clause.has("wavering") or bool(is_bare and is_doubt)


def is_musing(clause: Clause) -> bool:
    """Whether the user only thinks aloud, as in "tempted to bin it" or "Kim says I should"."""
    return clause.has("hedge") or bool(re.search(r"\b(?:should|said|says|told)\b", clause.text))


def how_to_delete(numbers: ItemNumbers, *, is_mused: bool = False) -> Unsure:
    return Unsure(f"To delete, write “delete {', '.join(map(str, numbers))}”.", numbers * is_mused)


def asked_to_delete(question: str) -> ItemNumbers:
    """Return the items of a question that `how_to_delete` worded."""
    found = re.fullmatch(r"To delete, write “delete ([\d, ]+)”\.", question)
    return tuple(map(int, found[1].split(", "))) if found else ()
