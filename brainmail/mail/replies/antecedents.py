"""What becomes of "it" after a clause that may speak of something else.

It stays, or is only a guess, which is enough for anything but a deletion, or is lost.
"""

import re

from brainmail.mail.replies.clauses import Clause
from brainmail.mail.replies.references import ItemNumbers, References
from brainmail.mail.replies.vocabulary import ITEMS, words

DESCRIBED = re.compile(
    rf"\b(?:the|that) (?:.* )?(?:one|article|post|piece|item|link)s?\b(?! (?:for|to|of) {ITEMS})"
)
_ANOTHER = re.compile(
    rf"\bsomething (?:about|on)\b|\b(?:an?|another|some) (?:[\w-]+ ){{0,3}}{words('noun').pattern}"
)
_WHAT_IT_IS = re.compile(rf"{ITEMS} (?:is|was)(?:n't| not)? a (?:note|reminder)")
_WITHIN_SUBJECT = re.compile(
    rf"\b(?:from|to|after|before|below|above|under|beside|like) {ITEMS}(?:'s| is| was| looks)"
)


def turns_away(clause: Clause) -> bool:
    """Whether it opens on an item that is unknown, as "the bridge one is dull" does."""
    found = clause.description
    return bool(found and ITEMS not in clause.beside_verbs[: found.start()])


def offers_a_rival(clause: Clause, references: References) -> bool:
    """Whether a later "it" may as well mean something else in the clause, such as a tag."""
    is_numbered = any(str(number) in clause.unknown for number in references.listing.names)
    is_own = re.match(rf"{ITEMS}(?:'s|'re| is| was| are| were| looks?)", clause.text)
    is_another = not is_own and _ANOTHER.search(clause.text)
    is_compared = clause.references and clause.description
    is_its = words("belonging").search(clause.text) and not _WHAT_IT_IS.fullmatch(clause.text)
    return bool(is_numbered or is_another or is_compared or is_its)


def pass_over(
    clauses: list[Clause], place: int, references: References, ordered: ItemNumbers
) -> None:
    """Take in a clause with no order. `ordered` are the items of the last order."""
    clause, following = clauses[place], clauses[place + 1 :]
    if clause.references:  # "2 replaces the old post" and "Kafka is better than it" name two
        is_object = not (clause.is_explicit or re.match(rf"{ITEMS}|(?:i|we)\b", clause.text))
        is_beside = is_object and (clause.subject or _WITHIN_SUBJECT.search(clause.text))
        references.is_guess |= bool(DESCRIBED.search(clause.text) or is_beside)
        return
    is_new_sentence = not any(each.references for each in clauses[:place])
    has_had_its_turn = ordered == references.latest
    is_afresh = is_new_sentence or (clause.joint.endswith("and") and re.match(r"i\b", clause.text))
    references.is_guess |= bool({*clause.telling} - {*words("aspect").findall(clause.text)})
    # In "Star 2. The drill is back with Kim, so that's done", 2 has had its turn.
    if has_had_its_turn and clause.brings_up_a_thing and (is_afresh or clause.subject):
        references.latest = ()
    references.turn_to([word for word in clause.telling if word in clause.naming], clause.subject)
    if has_had_its_turn and is_afresh and following and references.is_torn:
        references.lose_track()
