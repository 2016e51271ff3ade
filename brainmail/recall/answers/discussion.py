"""Evidence on the items under discussion: a passage, their gist, their code, or their like."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from brainmail.library.item import Item, origins
from brainmail.library.library import Library
from brainmail.models.words import is_ordinary
from brainmail.recall.answers.answer import Answer, Citation
from brainmail.recall.answers.evidence import Evidence, Paragraph, in_brief, plainly
from brainmail.recall.answers.facts import SUBJECT_CHARACTERS, Facts
from brainmail.recall.answers.inquiry import PAGE
from brainmail.recall.answers.intent import asks_for_a_fact, asks_for_code, like_on, subject_words
from brainmail.recall.answers.quoting import gists, quotation
from brainmail.recall.answers.stretches import CutText
from brainmail.recall.graph import Neighbour
from brainmail.recall.search.words import content_words
from brainmail.text.shape import CODE

Related = Callable[[Item, int], Sequence[Neighbour]]

_PRIVATE = 'That item is private. "brainmail ask" answers from it on your own machine.'
_WHICH = "Which one? Ask again with its number."
_MORE = re.compile(r"\b(?:more|else|go on|continue|elaborate|expand)\b(?! simpl)", re.IGNORECASE)
_BEYOND = re.compile(r"\b(?:compar\w+|differ\w*|contrast|versus|vs|else|\w*others?)\b", re.I)
_EXAMPLE = re.compile(r"\b(?:an(?:y|other)? |some )?examples?\b", re.IGNORECASE)
_MORE_WORDS = 130
_MOST_DISCUSSED = 3
_MOST_ALIKE = 5
_MOST_NARROWED = 20


class Discussion:
    def __init__(self, library: Library, facts: Facts, related: Related) -> None:
        self._library = library
        self._facts = facts
        self._related = related

    def evidence(
        self, question: str, items: Sequence[Item], history: Sequence[Answer], subject: str = ""
    ) -> Evidence:
        """Give the passage that is asked for or, if none is, the gist of each item."""
        known = list(self._facts.numbered(items).values())
        if not known and any(map(self._library.hides, items)):
            return plainly(_PRIVATE)
        is_of_list = len(known) > 1 and (not history or "items" in history[-1].listing)
        like = like_on(question)
        if is_of_list and (like is not None or asks_for_code(question)):
            return plainly(_WHICH)
        if known and like is not None:
            return self._like(known[0], like)
        if known and asks_for_code(question):  # A model that writes it out again may change it.
            return replace(self._code_of(known[0], history), is_exact=True)
        evidence = self._within(question, known, history, subject)
        is_new = not all(map(is_ordinary, self._facts.lacking(subject_words(question), known)))
        if is_new or _BEYOND.search(question) or known[_MOST_DISCUSSED:]:
            return evidence
        quoted = (each.source.item for each in evidence.quoted if each.source)
        return replace(evidence, at_hand=[item.id for item in (*known, *quoted)])

    def _within(
        self, question: str, known: Sequence[Item], history: Sequence[Answer], subject: str
    ) -> Evidence:
        has_code = len(known) == 1 and CODE in self._library.shape(known[0])
        if has_code and asks_for_code(_EXAMPLE.sub("code", question)):
            return self._code_of(known[0], history)
        if asks_for_a_fact(question):
            return self._facts.within(question, known, subject)
        sources = [in_brief(self._library, item) for item in known[:PAGE]]
        quoted = gists(question, sources)
        if len(known) == 1 and _MORE.search(question):
            quoted = self._more_of(known[0], history) or quoted
        titles = " ".join(item.title for item in known)[:SUBJECT_CHARACTERS]
        return Evidence(sources, titles, quoted=quoted)

    def _more_of(self, item: Item, history: Sequence[Answer]) -> list[Paragraph]:
        """Go on from what was last quoted of the item, or start on its text after its summary."""
        if not (said := _said_of(item, history)):
            return []
        text = CutText(self._library.text(item), self._library.shape(item))
        ends = [at + len(each) for each in said if (at := text.text.find(each)) >= 0]
        if not (stretch := text.following(max(ends, default=0), _MORE_WORDS)):
            return [Paragraph("The text ends there.", in_brief(self._library, item))]
        return [Paragraph(quotation(stretch), Citation(item, stretch.text))]

    def _code_of(self, item: Item, history: Sequence[Answer]) -> Evidence:
        """Quote the code that is in or after what was last quoted, or else the item's first."""
        text = CutText(self._library.text(item), self._library.shape(item))
        said = [each for each in _said_of(item, history)[-1:] if each != item.summary]
        places = [*map(text.text.find, said), 0]
        found = (text.code_following(place, _MORE_WORDS) for place in places)
        if stretch := next(filter(None, found), None):
            quote = Paragraph(quotation(stretch), Citation(item, stretch.text))
        else:
            quote = Paragraph(f"“{item.title}” has no code.", in_brief(self._library, item))
        return Evidence([*filter(None, [quote.source])], item.title, quoted=[quote])

    def _like(self, item: Item, subject: str) -> Evidence:
        """List the item's neighbours, or those of them that mention the subject."""
        near = self._related(item, _MOST_NARROWED if subject else _MOST_ALIKE)
        if words := content_words(subject):
            near = [n for n in near if not self._facts.lacking(words, [n.item])]
        near = near[:_MOST_ALIKE]
        whose = f"“{item.title}”" + f", among those that mention “{subject}”" * bool(subject)
        if not near:
            nothing = plainly(f"Nothing that you saved is close to {whose}.")
            return replace(nothing, drawn_on=origins([item]))
        sources = [in_brief(self._library, each.item) for each in near]
        pairs = zip(near, sources, strict=True)
        return Evidence(
            sources,
            lead=f"Closest to {whose}:",
            quoted=[Paragraph(f"{n.item.title} ({n.why})", source, n.why) for n, source in pairs],
            is_list=True,
            is_exact=True,
            drawn_on=origins([item]),
            listing={"items": [each.item.id for each in near]},
        )


def _said_of(item: Item, history: Sequence[Answer]) -> list[str]:
    """Return the passages that the conversation has cited of an item, but for a list's."""
    return [
        mark.passage
        for answer in history
        for mark in answer.marks
        if answer.sources[mark.number - 1].id == item.id and "items" not in answer.listing
    ]
