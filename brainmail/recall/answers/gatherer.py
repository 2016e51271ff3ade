"""From a question, and what it points back to, to the evidence for an answer."""

import re
import sys
from collections.abc import Sequence, Sized
from dataclasses import replace
from datetime import tzinfo

from brainmail.library.item import Item, origins
from brainmail.library.library import Selection
from brainmail.models.reranker import Reranker
from brainmail.models.words import is_ordinary
from brainmail.recall.answers.answer import Answer
from brainmail.recall.answers.catalogue import Catalogue
from brainmail.recall.answers.discussion import Discussion, Related
from brainmail.recall.answers.evidence import Evidence, Paragraph, plainly
from brainmail.recall.answers.facts import Facts
from brainmail.recall.answers.inquiry import (
    DETAILS,
    PAGE,
    Inquiry,
    ParsedQuestion,
    asked_of_own_words,
)
from brainmail.recall.answers.intent import (
    asks_for_code,
    focus_of,
    is_handled,
    like_on,
    names_the_save,
    subject_words,
)
from brainmail.recall.answers.phrasing import parse_inquiry
from brainmail.recall.answers.references import (
    Reference,
    asked_again,
    carries_on,
    drops_the_period,
    has_loose_pronoun,
    in_full,
    is_elliptic,
    may_point_nowhere,
    means_several,
    name_alone,
    other_item_in,
    recollection_in,
    references_in,
    unknown_owner,
    with_author,
    without_acknowledgement,
    without_change_of_subject,
    without_remark,
)
from brainmail.recall.answers.selecting import Selected, Selector, is_written_on
from brainmail.recall.search.document import own_words
from brainmail.recall.search.index import Index
from brainmail.recall.search.searcher import Remark, Searcher
from brainmail.recall.search.words import words_of
from brainmail.text.dates import with_days
from brainmail.text.stems import english_stems
from brainmail.text.wording import clipped, count_of

_NO_SUCH_DAYS = 'I cannot tell which days “{}” means. Try "last week" or "from 3 March to 2 May".'
_ELSEWHERE = "I could not find that in what we were discussing. This is from “{}”:"
_ONLY_THE_NAME = "I looked only for “{}”. If this does not answer, ask in full."
_REMARK_LEFT_OUT = "I left out a remark beside your question."
_WHOSE = "I cannot tell whom “{}” means. Name the author or the site."
_NO = re.compile(r"no\b", re.IGNORECASE)
_COURTESY = re.compile(r"(?:(?:hi|hello|ok|okay|great|thanks|thank you)\b\W*)+", re.IGNORECASE)
_THE_REST = re.compile(
    r"(?:(?:and|please|show|list|give|me|what about|what are|any|the|some)\W+)*"
    r"(?:(?P<rest>rest|all|everything|others|remaining(?: ones)?)|more|next(?: page| \d+| ones)?"
    r"|keep going|go on|carry on|continue)"
    r"(?: of them)?(?:\W+please)?\W*",
    re.IGNORECASE,
)
_THE_NEXT_ONE = re.compile(
    r"(?:(?:and|what about|what['’]?s|what was) )*(?:the )?"
    r"(?:(?:one )?(?:before|after) (?:that|it)|(?:next|previous) one)\W*",
    re.IGNORECASE,
)
_BARE = re.compile(r"(?:how many|any)\b(?!.*\b(?:sav|total|all\b|altogether))", re.IGNORECASE)
_POINT = re.compile(r"^(?:-|\d+[.)]) ", re.MULTILINE)
_FEW_WORDS = 3  # a question with no more may lean on the last answer without saying so


class Gatherer:
    """Gathers for one question."""

    def __init__(
        self,
        index: Index,
        searcher: Searcher,
        reranker: Reranker | None,
        related: Related,
        zone: tzinfo,
        remark: Remark,
    ) -> None:
        self._index = index
        self._library = index.library
        self._searcher = searcher
        self._zone = zone
        self._facts = Facts(index, searcher, reranker, remark)
        self._discussion = Discussion(index.library, self._facts, related)
        self._selector = Selector(index, searcher, zone, remark)

    def gather(
        self, question: str, history: Sequence[Answer], listed: Sequence[Item | None]
    ) -> Evidence:
        """Return the evidence for a question.

        `history` is the conversation so far, and `listed` a mail's numbered items.
        """
        if _COURTESY.fullmatch(question):
            return plainly("Ask me about anything that you saved.")
        self._index.catch_up()
        typed = without_acknowledgement(question)
        question = without_change_of_subject(typed)
        last = next((answer for answer in reversed(history) if self._named_by(answer)), None)
        in_play = [*filter(None, self._named_by(last) if last else listed)]
        if question != typed and subject_words(question) and not has_loose_pronoun(question):
            last, in_play = None, []
        if last and not (last.citations or "items" in last.listing or means_several(question)):
            in_play = in_play[:1]  # of the nearest items, "it" is the first
        question = without_remark(question)
        last, in_play = self._gone_back_to(question, history, in_play) or (last, in_play)
        spelt_out = self._spelt_out(question, history, in_play)
        evidence = self._gather(spelt_out, history, listed, last, in_play)
        if spelt_out == question:
            return evidence
        # The answer now repeats words of those items, and must be forgotten with them.
        named = origins([item for item in in_play if not self._library.hides(item)])
        return _after(replace(evidence, drawn_on=[*evidence.drawn_on, *named]), last)

    def _gone_back_to(
        self, question: str, history: Sequence[Answer], in_play: list[Item]
    ) -> tuple[Answer, list[Item]] | None:
        """Return an earlier item by the same "he", whose title has words that this one lacks."""
        if not (history[1:] and re.search(r"\bs?he\b", question, re.IGNORECASE)):
            return None
        writers = {item.author or item.site for item in in_play}
        words = self._facts.lacking(subject_words(question), in_play)
        if not words[1:] and all(map(is_ordinary, words)):  # "fast" is in many a title
            return None
        named = (
            (answer, [item])
            for answer in reversed(history)
            for item in answer.sources
            if (item.author or item.site) in writers
            and english_stems(words) <= english_stems(words_of(item.title))
        )
        return next(named, None)

    def _spelt_out(self, question: str, history: Sequence[Answer], in_play: list[Item]) -> str:
        """Put in the author that "him" stands for, and the days that "before that" does."""
        shown = (item for item in in_play if not self._library.hides(item))
        names = {item.author or item.site for item in shown}
        if len(names) == 1 and all(names):
            question = with_author(question, *names)
        if before := _latest_inquiry(history):
            question = with_days(question, *Inquiry.load(before.listing["inquiry"]).days)
        if len(in_play) == 1 and re.search(r"\bsaved?\b", question):
            day = in_play[0].saved_at.astimezone(self._zone).date()
            question = with_days(question, day, day)
        return question

    def _gather(
        self,
        question: str,
        history: Sequence[Answer],
        listed: Sequence[Item | None],
        last: Answer | None,
        in_play: list[Item],
    ) -> Evidence:
        parsed = self._parse(question)
        if parsed and parsed.unread_days:
            return plainly(_NO_SUCH_DAYS.format(parsed.unread_days))
        if parsed and (whose := unknown_owner(question)):
            return plainly(_WHOSE.format(whose))
        if last and "items" not in last.listing and (meant := other_item_in(question)):
            return _after(self._facts.in_another(*meant, last, in_play[:1]), last)
        if evidence := self._by_number(question, parsed, history, listed):
            return evidence
        if _is_of_the_text(question, last) and self._details(parsed, in_play):
            return self._follow_up(question, history, last, in_play)
        if in_play and (like_on(question) is not None or asks_for_code(question)):
            return _after(self._discussion.evidence(question, in_play, history), last)
        if evidence := self._on_the_library(question, parsed, history, in_play):
            return _as_parsed(evidence, parsed, last)
        is_loose = has_loose_pronoun(question)
        own = None if is_loose and in_play else self._in_own_words(question)
        if evidence := own or self._recalled(question, in_play):
            return evidence
        points_back = is_loose or carries_on(question) or not focus_of(question)
        if in_play and (points_back or (last and self._leans_on(question, in_play))):
            return self._follow_up(question, history, last, in_play)
        return self._afresh(question, last, in_play)

    def _recalled(self, question: str, in_play: list[Item]) -> Evidence | None:
        """Answer "There was a post on bees. Why…?", unless the item under discussion is that."""
        recalled = recollection_in(question)
        if not recalled or (
            in_play and not self._facts.lacking(subject_words(recalled[0]), in_play)
        ):
            return None
        evidence = self._facts.recalled(*recalled)
        meant = [each.item for each in evidence.sources[:1] if evidence.quoted]
        is_of_save = names_the_save(recalled[1])
        return (is_of_save and self._details(self._parse(recalled[1]), meant)) or evidence

    def _afresh(self, question: str, last: Answer | None, in_play: list[Item]) -> Evidence:
        """If no item answers, try the one under discussion, provided that it has all the words."""
        afresh = self._facts.afresh(question, in_play)
        if afresh.quoted or not last or in_play[1:]:
            return afresh
        if self._facts.lacking(subject_words(question), in_play):
            return afresh
        here = self._facts.within(question, in_play, last.subject)
        return _after(here, last) if here.quoted else afresh

    def _leans_on(self, question: str, in_play: Sequence[Item]) -> bool:
        """Whether it is as short as "why seven?", and names nothing that the items lack."""
        words = subject_words(question)
        if len(words) > _FEW_WORDS or len(in_play) > (_FEW_WORDS if words else PAGE):
            return False
        lacking = self._facts.lacking(words, in_play)
        return all(map(is_ordinary, lacking)) and len(lacking) < max(len(words), 2)

    def _follow_up(
        self, question: str, history: Sequence[Answer], last: Answer | None, in_play: list[Item]
    ) -> Evidence:
        subject = last.subject if last else ""
        # A private answer's subject was dropped if it might leave the machine, as this then would.
        meant = in_full(question, last.question) if last and subject else question
        evidence = self._discussion.evidence(meant, in_play, history, subject)
        if again := asked_again(question, subject):
            afresh = self._facts.afresh(again)
            if (afresh.is_sure and afresh.quoted) or not evidence.quoted:
                lead = f"I took that as “{again}” {afresh.lead}".strip()
                return _after(replace(afresh, lead=lead), last)
        elsewhere = None if evidence.is_sure else self._elsewhere(question, evidence, in_play)
        return _owning_up(question, elsewhere or _after(evidence, last))

    def _elsewhere(self, question: str, here: Evidence, in_play: list[Item]) -> Evidence | None:
        """Return the library's answer to what seemed a follow-up, if it may be on a new subject."""
        words, is_loose = subject_words(question), has_loose_pronoun(question)
        if is_loose and not may_point_nowhere(question):  # another item's answer is about another
            return None
        is_everyday, is_new = (
            all(map(is_ordinary, words)),
            bool(self._facts.lacking(words, in_play)),
        )
        is_vague = is_loose or (here.quoted and is_everyday and not is_new)
        if len(words) <= (2 if is_vague else 0):
            return None
        afresh = self._facts.afresh(question)
        # Some article has a passage on any everyday words.
        is_likely = afresh.quoted and not (is_everyday and afresh.is_doubted)
        if not (afresh.is_sure or (is_likely and (is_new or not here.quoted))):
            return None
        item = next((each.source.item for each in afresh.quoted if each.source), None)
        if item and item.url and item not in in_play and is_everyday and not is_handled(question):
            lead = _ELSEWHERE.format(clipped(item.title, 100))
            return replace(afresh, lead=f"{afresh.lead} {lead}".strip())
        return afresh

    def _in_own_words(self, question: str) -> Evidence | None:
        """Look first at what the user wrote on: in the whole library, articles would drown it."""
        if not focus_of(asked := asked_of_own_words(question)):
            return None
        written = [*filter(is_written_on, self._library.items())]
        evidence = self._facts.within(asked, written)
        cited = (each.source for each in evidence.quoted if each.source)
        is_own = any(each.passage in own_words(each.item, "") for each in cited)
        return evidence if is_own else None

    def _parse(self, question: str) -> ParsedQuestion | None:
        """ "I read something on bees. Why do they swarm?" asks for no list."""
        recalled = recollection_in(question)
        if recalled and recalled[1] and not self._parse(recalled[1]):
            return None
        return parse_inquiry(question, self._searcher.today(), self._searcher.exists)

    def _named_by(self, answer: Answer) -> list[Item | None]:
        """Return the items that an answer showed, in its order, with None for one that is gone."""
        nearest = [] if answer.citations else answer.listing.get("nearest", [])
        return [*map(self._library.get, answer.listing.get("items", nearest))] or [*answer.sources]

    def _by_number(
        self,
        question: str,
        parsed: ParsedQuestion | None,
        history: Sequence[Answer],
        listed: Sequence[Item | None],
    ) -> Evidence | None:
        latest = _latest_list(history)
        shown = self._named_by(latest) if latest else list(listed)
        references, rest = references_in(question, max(len(shown), len(listed)))
        if not references or (parsed and parsed.inquiry.end and _is_about_saving(question)):
            return None
        if parsed and parsed.is_own and parsed.inquiry.first:  # "on the 12th"
            return None
        if history and all(_is_a_point(each, history[-1], shown, listed) for each in references):
            return _after(
                self._discussion.evidence(rest, history[-1].sources, history), history[-1]
            )
        if listed and latest and not latest.listing.keys() & {"items", "nearest"}:
            # An answer's sources and the mail's own list each have a first.
            places = [each.number for each in references if each.is_ordinal]
            latest = _last_searched(history, places)
            shown = [*latest.sources] if latest else list(listed)
            if latest and not shown[1:] and (which := _which(latest.sources[0], places[0], listed)):
                return _after(which, latest)
        items: dict[Reference, Item] = {}
        for each in references:
            # A mail prints the thread's own numbers beside the items.
            among = listed if listed and not each.is_ordinal else shown
            if not each.number or each.number > len(among):
                size = count_of(len(among), "item")
                return plainly(f"There is no item {each.number}: the list has {size}.")
            if not (item := among[each.number - (each.number > 0)]):
                return plainly("That item is no longer in your library.")
            items[each] = item
        evidence = self._details(self._parse(rest), [*items.values()]) or self._discussion.evidence(
            rest, [*items.values()], history
        )
        legend = " ".join(
            f"{'The last' if each.number < 0 else f'Number {each.number}'} is “{item.title}”."
            for each, item in items.items()
        )
        # A refusal names its item as the nearest, which keeps it under discussion.
        listing = {"pointed": True} | {k: v for k, v in evidence.listing.items() if k == "nearest"}
        return _after(replace(evidence, legend=legend, listing=listing), latest)

    def _on_the_library(
        self,
        question: str,
        parsed: ParsedQuestion | None,
        history: Sequence[Answer],
        in_play: list[Item],
    ) -> Evidence | None:
        before = _latest_inquiry(history)
        earlier = Inquiry.load(before.listing["inquiry"]) if before else None
        is_next = bool(before and before is history[-1])
        if before and earlier and (sequel := self._more_of(question, before, earlier, is_next)):
            return _after(sequel, before)
        if not parsed:
            return None
        asked = parsed.inquiry
        if (len(in_play) == 1 or not is_next) and (details := self._details(parsed, in_play)):
            return replace(details, listing={"pointed": True})
        has_period = bool(asked.first or asked.last)
        # "How many from May?" and "how many did I read?" do not say how many of what.
        is_bare = is_next and not (asked.kind or asked.subjects) and _BARE.match(question)
        is_sequel = parsed.points_back or is_bare or not parsed.stands_alone
        # Later on, only what no article could answer goes back to the list.
        is_topic = any(self._library.count(Selection(topic=each)) for each in asked.subjects)
        is_near = is_next or (is_topic and bool(history) and "pointed" in history[-1].listing)
        is_of_list = is_near or has_period or asked.states or asked.wants == "count"
        if earlier and is_sequel and is_of_list:
            narrowing = parsed.points_back or not (carries_on(question) or _NO.match(question))
            asked = asked if narrowing else self._in_place_of_the_source(asked, earlier)
            evidence = self.answer(asked.after(earlier, narrowing=narrowing))
            is_plain = asked == Inquiry(first=asked.first, last=asked.last) and carries_on(question)
            return _after(replace(evidence, may_be_misread=not is_plain), before)
        if in_play and parsed.points_back and not (earlier or parsed.is_own):
            return None  # "Is it still open?" is not asked of the whole library.
        if not (parsed.stands_alone or parsed.is_own or (has_period and not asked.subjects)):
            return None
        evidence = self.answer(asked)
        evidence = replace(evidence, may_be_misread=evidence.may_be_misread or is_next)
        # "Who wrote the Paxos paper?" may be answered by an article.
        is_found = evidence.sources and not evidence.lead.startswith("I know of no")
        is_found = is_found or (asked.wants == "count" and asked.kind in ("post", "item"))
        return evidence if parsed.is_own or is_found or not asked.subjects else None

    def _more_of(
        self, question: str, before: Answer, earlier: Inquiry, is_next: bool
    ) -> Evidence | None:
        """Go on with a list: "the rest", "the one before that", or the same for all time."""
        more, shown = _THE_REST.fullmatch(question), before.listing.get("shown", 0)
        if earlier.end and _THE_NEXT_ONE.fullmatch(question):
            return self.answer(replace(earlier, limit=shown + 1), shown)
        if more and (more["rest"] or (is_next and len(before.citations) > 1)):
            limit = earlier.limit and (sys.maxsize if more["rest"] else shown + earlier.limit)
            asked = replace(earlier, wants="", whole=bool(more["rest"]), limit=limit)
            return self.answer(asked, shown)
        if is_next and drops_the_period(question):
            return self.answer(replace(earlier, first="", last=""))
        return None

    def _in_place_of_the_source(self, asked: Inquiry, earlier: Inquiry) -> Inquiry:
        """After "how many from Byrne?", "what about Okafor?" names another writer."""
        name = " ".join(asked.subjects)
        is_source = any(self._searcher.exists(each, name) for each in ("site", "author") if name)
        return replace(asked, subjects=(), source=name) if earlier.source and is_source else asked

    def answer(self, asked: Inquiry, shown: int = 0) -> Evidence:
        selected = self._selector.select(asked)
        evidence = Catalogue(self._library, self._zone, asked, selected).evidence(shown)
        # A subject that finds nothing may be words that were none.
        return replace(evidence, may_be_misread=bool(asked.subjects and not selected.items))

    def from_the_texts(self, question: str) -> Evidence:
        return self._facts.afresh(question)

    def _details(self, parsed: ParsedQuestion | None, items: list[Item]) -> Evidence | None:
        """Answer "when did I save it?" and "who wrote it?"."""
        if not (parsed and items and parsed.inquiry.wants in DETAILS):
            return None
        asked = parsed.inquiry
        is_bare = not (asked.subjects or asked.source or asked.first or asked.last or asked.end)
        if not is_bare or (parsed.stands_alone and not parsed.points_back):
            return None
        return Catalogue(self._library, self._zone, asked, Selected(items)).details()


def _is_about_saving(question: str) -> bool:
    """Tell "the last post I saved" from "when did I save the last one?"."""
    is_pointing = re.search(r"\bI (?:\w+ )?the (?:last|first) one", question, re.IGNORECASE)
    return not is_pointing and bool(re.search(r"\b(?:I|my|saved)\b", question, re.IGNORECASE))


def _is_a_point(reference: Reference, last: Answer, shown: Sized, listed: Sized) -> bool:
    """Whether it means a line of the list that a model has just written, and no item."""
    points = len(_POINT.findall(last.text)) if last.model else 0
    is_no_item = len(shown) < max(reference.number, 2) and (reference.is_ordinal or not listed)
    return is_no_item and 0 < abs(reference.number) <= points


def _is_of_the_text(question: str, last: Answer | None) -> bool:
    """Tell "who came up with it?" from "who wrote it?". "When?" goes on as the last one did."""
    if not last or "items" in last.listing or names_the_save(question):
        return False
    gave_a_fact = ("nearest" in last.listing or not last.listing) and not is_handled(last.question)
    return gave_a_fact or not is_elliptic(question)


def _latest_list(history: Sequence[Answer]) -> Answer | None:
    """Return the answer whose numbers hold: the last list, or else the last with sources."""
    answers = [answer for answer in reversed(history) if "pointed" not in answer.listing]
    lists = (answer for answer in answers if "items" in answer.listing)
    offer = answers[:1] if answers and "nearest" in answers[0].listing else []
    several = (answer for answer in answers if len(answer.citations) > 1)
    return next(iter([*offer, *lists, *several, *(a for a in answers if a.citations)]), None)


def _last_searched(history: Sequence[Answer], places: Sequence[int]) -> Answer | None:
    """Return the last answer with sources, if it has these places and they came from a search."""
    pointed = {item.id for each in history if "pointed" in each.listing for item in each.sources}
    found = (each for each in reversed(history) if each.sources and "pointed" not in each.listing)
    if not (latest := next(found, None)) or not places:
        return None
    is_follow_up = len(latest.sources) == 1 and latest.sources[0].id in pointed
    return None if is_follow_up or max(map(abs, places)) > len(latest.sources) else latest


def _which(source: Item, place: int, listed: Sequence[Item | None]) -> Evidence | None:
    """Ask which is meant, unless an answer's one source is also at that place in the list."""
    numbers = {item.id: number for number, item in enumerate(listed, 1) if item}
    other = listed[place - (place > 0)]
    if not other or other.id == source.id or source.id not in numbers:
        return None
    one, two = (f"{numbers[each.id]}, “{clipped(each.title, 80)}”" for each in (source, other))
    question = f"Do you mean {one}, or {two}? Ask again with its number."
    shown = [each for each in (source, other) if not each.private]  # else it came masked
    return replace(plainly(question), drawn_on=origins(shown))


def _latest_inquiry(history: Sequence[Answer]) -> Answer | None:
    return next((answer for answer in reversed(history) if "inquiry" in answer.listing), None)


def _as_parsed(evidence: Evidence, parsed: ParsedQuestion | None, last: Answer | None) -> Evidence:
    if parsed and parsed.has_remarks:
        evidence = replace(evidence, lead=f"{_REMARK_LEFT_OUT} {evidence.lead}")
    return _after(evidence, last if parsed and parsed.points_back else None)


def _owning_up(question: str, evidence: Evidence) -> Evidence:
    """Any passage with the name fits "and Raft?", so say that the question before was not asked."""
    if not ((name := name_alone(question)) and evidence.quoted) or evidence.is_doubted:
        return evidence
    return replace(evidence, quoted=[Paragraph(_ONLY_THE_NAME.format(name)), *evidence.quoted])


def _after(evidence: Evidence, earlier: Answer | None) -> Evidence:
    """Hang the evidence from the answer that it follows, so that forgetting reaches both."""
    return replace(evidence, drawn_on=[*evidence.drawn_on, earlier.id]) if earlier else evidence
