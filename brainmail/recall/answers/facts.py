"""The evidence for a question of fact: the passage that answers, or else the nearest items."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from brainmail.analysis.names import name_key
from brainmail.library.item import Item, origins
from brainmail.library.library import Selection
from brainmail.models.reranker import Reranker, RerankerUnavailable
from brainmail.recall.answers.answer import Answer, Citation
from brainmail.recall.answers.defining import is_a_name, term_in
from brainmail.recall.answers.evidence import Evidence, Paragraph, in_brief
from brainmail.recall.answers.finding import OPENING, Finder, Finding
from brainmail.recall.answers.intent import focus_of, is_title_of, seeks_a_passage, subject_words
from brainmail.recall.answers.quoting import ONLY_THE_GIST, doubt, gist, gists, quotation
from brainmail.recall.answers.references import in_full
from brainmail.recall.answers.stretches import Stretch
from brainmail.recall.answers.wanted import wanted_by
from brainmail.recall.search.index import Index
from brainmail.recall.search.ranking import Signals
from brainmail.recall.search.searcher import Remark, Searcher, SearchResult
from brainmail.recall.search.words import content_words, respelt, words_of
from brainmail.recall.search.words import quoted as as_phrase
from brainmail.text.sentences import language_of
from brainmail.text.wording import clipped

_MOST_SOURCES = 5
_NO_DEFINITION = "I found no sentence that defines “{}”."
_MEANT = "You may mean “{}”."
_MOST_WORDS = 144  # which leaves room for marks and fences in 150
_REST_OF_PARAGRAPH = 30  # words; so many come before any second stretch
_RIVAL = 6.0  # a second stretch is quoted if its score is this near the first's
_NEAR = 0.4  # the least share of the question's words, or closeness, for an item to be read
_MOST_NEAREST = 3
_BESIDE_NEAREST = 0.85
SUBJECT_CHARACTERS = 300
# A follow-up leaves its subject unsaid, so its passage looks less close than it is.
_UNSAID = 3.0
_UNSAID_BY_WORDS = 1.5
# A passage that falls short by less than this answers about one time in three, so it is shown.
_IN_DOUBT = 4.0


class Facts:
    def __init__(
        self, index: Index, searcher: Searcher, reranker: Reranker | None, remark: Remark
    ) -> None:
        self._index = index
        self._library = index.library
        self._searcher = searcher
        self._reranker = reranker
        self._remark = remark

    def afresh(self, question: str, in_play: Sequence[Item] = ()) -> Evidence:
        """Search the whole library. An item under discussion is first if it has all the words."""
        found = self._find(question)
        signals = found.signals
        if not content_words(signals.query) and found.query.is_question:
            return Evidence()  # "Why?" matches any text that has the word
        items = self._index.items(ranked.number for ranked in found.ranked)
        if len(in_play) == 1 and len(signals.matches.terms) <= 2:
            held = self.numbered(in_play).items()
            items = {n: i for n, i in held if n < signals.size and signals.held[n] > 0.99} | items
        evidence = self._read(_as_searched(question, found), signals, items, found)
        scope = f"From what you saved {found.period}:" if found.period else ""
        is_unrivalled = evidence.is_sure and len(evidence.sources) == 1
        return replace(
            evidence,
            at_hand=[each.item.id for each in evidence.sources if is_unrivalled],
            subject=signals.query[:SUBJECT_CHARACTERS],
            lead=" ".join(found.notices),
            scope=" ".join([*found.notices, scope]).strip(),
            quoted=[Paragraph(scope)] * bool(scope and evidence.quoted) + [*evidence.quoted],
            drawn_on=[*evidence.drawn_on, *origins(found.spelt_from)],
        )

    def within(self, question: str, in_play: Sequence[Item], subject: str = "") -> Evidence:
        """Look in these items and, given what they were found for, in those that they lead to."""
        discussed, focus = self.numbered(in_play), focus_of(question) or question
        signals = self._searcher.signals(focus, self._remark)
        ids = {item.id for item in discussed.values()}

        def read(items: dict[int, Item]) -> Evidence:
            known = [number for number in items if number < signals.size]
            likeliest = sorted(known, key=lambda n: -signals.held[n] - signals.closeness[n])
            return self._read(question, signals, {n: items[n] for n in likeliest}, None, ids)

        evidence = read(discussed)
        if subject and subject_words(question) and not evidence.is_sure:
            wider = self._find(f"{subject} {focus}").ranked
            names = {r.number: r.through for r in wider if r.through and r.seed in discussed}
            led_to = self._index.items(names)
            if led_to.keys() - discussed.keys():
                further = read(discussed | led_to)
                # The answer keeps to what is under discussion, though a model may read on.
                named = [item for n, item in led_to.items() if self._is_about(item, names[n])]
                cited = (each.source.item for each in further.quoted if each.source)
                is_better = further.is_sure or (further.quoted and not evidence.quoted)
                is_better = is_better and all(item.id in ids or item in named for item in cited)
                evidence = further if is_better else replace(evidence, sources=further.sources)
        return replace(evidence, subject=f"{subject} {focus}".strip()[:SUBJECT_CHARACTERS])

    def _is_about(self, item: Item, name: str) -> bool:
        """Any two posts may share a name such as "Chrome". "She" leads only to an item on her."""
        title = content_words(name_key(item.title))
        is_titled = 2 * len({*title} & {*name.split()}) >= len(title)
        return is_titled or f" {name} " in f" {name_key(self._library.text(item)[:OPENING])} "

    def in_another(
        self, described: str, question: str, last: Answer, refused: Sequence[Item]
    ) -> Evidence:
        """Look in the item that the user says they meant. With no new question, ask the last."""
        own = self._find(described)
        fits = {
            ranked.number: own.signals.held[ranked.number] + own.signals.closeness[ranked.number]
            for ranked in (*self._find(f"{described} {last.subject}").ranked, *own.ranked)
            if ranked.number < own.signals.size and ranked.number not in self.numbered(refused)
        }
        least = max(_NEAR, _BESIDE_NEAREST * max(fits.values(), default=0))
        items = self._index.items(number for number in fits if fits[number] >= least)
        if not (item := next(iter(items.values()), None)):
            return Evidence()
        # An answer whose subject was dropped is private, and its question must stay out of this.
        question = question or (last.question if last.subject else "")
        evidence = self.within(question, [item]) if question else Evidence()
        evidence = self._or_in_brief(evidence, item, last.subject)
        lead = f"Then you may mean “{clipped(item.title, 100)}”."
        return replace(evidence, lead=lead, scope=lead, drawn_on=origins([item]))

    def recalled(self, described: str, question: str) -> Evidence:
        """Find the item by what the user remembers of it, and then the answer in that item.

        Asked as one, no passage has the words of both.
        """
        whole = self.afresh(f"{described}. {question}")
        found = self._find(described)
        numbers = [each.number for each in found.ranked[:1] if each.number < found.signals.size]
        if not (items := _nearest(found.signals, self._index.items(numbers))):
            return whole
        here = self.within(in_full(question, described) or described, items)
        if whole.quoted and not (here.quoted and here.is_sure >= whole.is_sure):
            return whole
        evidence = self._or_in_brief(here, items[0], described)
        lead = "" if evidence.is_doubted else _MEANT.format(clipped(items[0].title, 100))
        others = [each for each in whole.sources if each.item.id != items[0].id]
        return replace(
            evidence,
            sources=[*evidence.sources, *others],  # a model may find that another was meant
            lead=lead,
            subject=whole.subject,
            drawn_on=[*whole.drawn_on, *origins(items)],
        )

    def _or_in_brief(self, evidence: Evidence, item: Item, subject: str) -> Evidence:
        if evidence.quoted:
            return evidence
        brief = in_brief(self._library, item)
        quoted = [Paragraph(ONLY_THE_GIST), gist(brief)]
        return Evidence([brief], subject, quoted=quoted, is_sure=False)

    def numbered(self, items: Sequence[Item]) -> dict[int, Item]:
        """Return the items as they are now: one may have been merged or erased since."""
        current = self._library.get_many(item.id for item in items)
        numbers = self._index.numbers(item.id for item in current)
        return {numbers[item.id]: item for item in current if item.id in numbers}

    def lacking(self, words: Sequence[str], items: Sequence[Item]) -> list[str]:
        numbers = self.numbered(items).keys()
        return [w for w in words if numbers.isdisjoint(self._index.words.holders(as_phrase(w)))]

    def _find(self, text: str) -> SearchResult:
        return self._searcher.find(text, _MOST_SOURCES, Selection(), self._remark)

    def _read(
        self,
        question: str,
        signals: Signals,
        items: dict[int, Item],
        found: SearchResult | None,
        discussed: Collection[str] = (),
    ) -> Evidence:
        # Another process may have only just indexed one.
        items = {number: item for number, item in items.items() if number < signals.size}
        finder, findings = self._findings(question, signals, items, discussed)
        best = {each.item.id: each for each in reversed(findings)}
        bests = {number: best[item.id] for number, item in items.items() if item.id in best}
        is_by_words = all(each.margin is None for each in findings)
        least = 0 if found else -_UNSAID_BY_WORDS if is_by_words else -_UNSAID
        steps = _two_steps(finder, found, bests) if found else []
        caveat = _caveat(question, findings[0]) if findings and not steps else ""
        most = _MOST_WORDS - len(caveat.split())
        chosen = steps or _chosen(findings, least, most)
        near = [
            item
            for number, item in items.items()
            if not found or max(signals.held[number], signals.closeness[number]) >= _NEAR
        ]
        read = {item.id: item for item in (*(each.item for each in chosen), *near)}
        sources = [
            Citation(item, best[id].stretch.text) if id in best else in_brief(self._library, item)
            for id, item in list(read.items())[:_MOST_SOURCES]
        ]
        wants_no_passage = not (chosen and (seeks_a_passage(question) or chosen[0].defines))
        meant = [item for item in near if found or item.id in discussed]
        if wants_no_passage and (item := _named(question, meant)):
            quoted = gists(question, [in_brief(self._library, item)])
            return Evidence(sources, quoted=quoted, drawn_on=origins([item]))
        nearest = _nearest(signals, items) if found else [*items.values()][:1]
        if not chosen:
            possible = [best for best in findings[:1] if not finder.lacks_a_name(best.item)]
            closest = _chosen(possible, least - _IN_DOUBT, most)
            return _refusal(question, sources, nearest, closest, is_follow_up=not found)
        return Evidence(
            sources,
            quoted=[Paragraph(caveat)] * bool(caveat) + _paragraphs(chosen),
            is_sure=not caveat and findings[0].is_sure,
            is_doubted=bool(caveat),
            nearest=nearest,
            drawn_on=origins(nearest),
        )

    def _findings(
        self, question: str, signals: Signals, items: dict[int, Item], discussed: Collection[str]
    ) -> tuple[Finder, list[Finding]]:
        is_english = question.isascii() or language_of(question) == "en"
        reranker = self._reranker if is_english else None
        try:
            finder = Finder(self._library, question, signals, reranker)
            return finder, finder.read(items, discussed)
        except RerankerUnavailable as error:
            self._remark(str(error))
            finder = Finder(self._library, question, signals, None)
            return finder, finder.read(items, discussed)


def _as_searched(question: str, found: SearchResult) -> str:
    """Return the question without the filters and the period, and as it was respelt."""
    if found.selection != Selection():
        return found.signals.query
    typed, searched = words_of(question), words_of(found.query.text)
    if len(typed) != len(searched):
        return found.query.text if found.spelt_from else question
    return respelt(question, {a.lower(): b for a, b in zip(typed, searched, strict=True) if a != b})


def _nearest(signals: Signals, items: dict[int, Item]) -> list[Item]:
    """Return the items that have the question's subject: most of its words, or its meaning."""
    likeness = {}
    for number in items:
        closeness = next((p.closeness for p in signals.excerpts.passages(number)), None) or 0
        if signals.held[number] > 0.5 or closeness >= _NEAR:
            likeness[number] = signals.held[number] + signals.closeness[number]
    least = _BESIDE_NEAREST * max(likeness.values(), default=0)
    return [items[number] for number, like in likeness.items() if like >= least][:_MOST_NEAREST]


def _named(question: str, items: Sequence[Item]) -> Item | None:
    """Return the item that the question does no more than name, as "the bees post" does."""
    likeliest = () if wanted_by(question).is_exact else items[:_MOST_NEAREST]
    return next((item for item in likeliest if is_title_of(question, item)), None)


def _refusal(
    question: str,
    sources: Sequence[Citation],
    nearest: list[Item],
    closest: Sequence[Finding],
    *,
    is_follow_up: bool,
) -> Evidence:
    passage = None
    for best in closest:
        # One word, or a stray one, finds a passage on anything.
        is_on_subject = best.is_of_article and best.item in nearest and subject_words(question)[1:]
        if is_follow_up or is_on_subject:
            others = (item for item in nearest if not is_follow_up and item != best.item)
            nearest, passage = [best.item, *others], _paragraphs([best])[0]
    # A follow-up keeps to its item, and leaves the last list its numbers.
    pointed = {"pointed": True} if is_follow_up else {}
    return Evidence(
        sources,
        is_sure=False,
        nearest=nearest,
        closest=passage,
        drawn_on=origins(nearest),
        listing={"nearest": [item.id for item in nearest], **pointed} if nearest else {},
    )


def _two_steps(finder: Finder, found: SearchResult, bests: dict[int, Finding]) -> list[Finding]:
    """Return a passage and one that it leads to, if the two answer better than any one does."""
    least = max([0, *(each.score for each in bests.values())])
    for ranked in found.ranked[:3]:
        if ranked.through and ranked.seed in bests and ranked.number in bests:
            first, second = bests[ranked.seed], bests[ranked.number]
            if finder.is_step(first, second, ranked.through, least):
                return [first, second]
    return []


def _chosen(findings: Sequence[Finding], least: float, most: int = _MOST_WORDS) -> list[Finding]:
    """Return the best stretch, and its nearest rivals while there is room."""
    if not findings or findings[0].score < least:
        return []
    best = findings[0]
    first = best.core
    first = first.to_paragraph_end(min(most, first.words + _REST_OF_PARAGRAPH))
    chosen = [replace(best, stretch=first.completed(most))]
    # Any other passage with the name would pass for a rival to the one that explains it.
    rivals = () if best.introduces else findings[1:]
    for rival in (each for each in rivals if each.score >= best.score - _RIVAL):
        # Another article is quoted only if it answers by itself, and about as well.
        if rival.item.id != best.item.id and rival.score < max(least, best.score - 1):
            continue
        room = most - sum(each.stretch.words for each in chosen)
        taken = [each.stretch for each in chosen]
        new = rival.core.without(taken, rival.words)
        is_said = any(new and new.text in each.stretch.text for each in chosen)
        fitted = new.completed(room).within(room, rival.words) if new and not is_said else None
        if fitted and not fitted.is_only_headings:
            chosen = _with(chosen, replace(rival, stretch=fitted))
    return [*_closed(_in_paragraphs(chosen, most))]


def _in_paragraphs(chosen: Sequence[Finding], most: int) -> list[Finding]:
    """Spend the words that are left on the rest of each stretch's paragraphs, the best's first."""
    done: list[Finding] = []
    for place, each in enumerate(chosen):
        others = [other.stretch for other in (*done, *chosen[place + 1 :])]
        room = most - sum(other.words for other in others)
        whole = each.stretch.to_paragraph_end(room)
        whole = whole if each.introduces else whole.from_paragraph_start(room)
        done = _with(done, replace(each, stretch=whole.without(others, "") or each.stretch))
    return done


def _closed(chosen: Sequence[Finding]) -> Iterator[Finding]:
    """Yield each without a lead-in at its end, unless the best one's answer stands there."""
    for place, each in enumerate(chosen):
        shorter = each.stretch.without_lead_in()
        if shorter and (place or each.words in shorter.text):
            yield replace(each, stretch=shorter)
        elif not place:
            yield each


def _with(chosen: list[Finding], new: Finding) -> list[Finding]:
    """Add a stretch, as one with any that it touches."""
    for at, each in enumerate(chosen):
        one, other = each.stretch, new.stretch
        if one.of is other.of and one.first <= other.stop and other.first <= one.stop:
            both = Stretch(one.of, min(one.first, other.first), max(one.stop, other.stop))
            return [*chosen[:at], replace(each, stretch=both), *chosen[at + 1 :]]
    return [*chosen, new]


def _caveat(question: str, best: Finding) -> str:
    """An article has much on its subject that is not the answer, and a quote reads as one."""
    if best.defines or not best.is_of_article:
        return ""
    if (term := term_in(question)) and is_a_name(term, question):
        return doubt(best.item, _NO_DEFINITION.format(term))
    return "" if best.is_sure else doubt(best.item)


def _paragraphs(chosen: Sequence[Finding]) -> list[Paragraph]:
    return [
        Paragraph(
            f"{each.label} {quotation(each.stretch)}".lstrip(" "),
            Citation(each.item, each.stretch.text),
        )
        for each in sorted(chosen, key=lambda each: not each.label)
    ]
