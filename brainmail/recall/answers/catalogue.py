"""Answers about the library itself: lists, counts, days and names. Code writes every word."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo

from brainmail.clock import to_ns
from brainmail.library.item import Item, origins
from brainmail.library.library import Library
from brainmail.recall.answers.evidence import Evidence, Paragraph, in_brief
from brainmail.recall.answers.inquiry import DETAILS, PAGE, Inquiry
from brainmail.recall.answers.quoting import gist
from brainmail.recall.answers.selecting import Selected
from brainmail.text.wording import clipped, count_of, listed, long_day, minutes_or_hours, short_day
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry

_LONGEST_LIST = 200
_MOST_SUMMARISED = 5  # a longer list has titles and days alone
_GIST_CHARACTERS = 400
_MOST_NAMES = 10
_MOST_TOPICS = 5
_NOUNS = {"": "item", "todo": "to-do"}
_PLURALS = {"repository": "repositories"}
_ADJECTIVES = {"done": "finished"}
_BY_LENGTH = ("longest", "shortest")


class Catalogue:
    """Words one answer."""

    def __init__(self, library: Library, zone: tzinfo, asked: Inquiry, selected: Selected) -> None:
        self._library = library
        self._zone = zone
        self._asked = asked
        self._selected = selected
        self._items = selected.items
        if asked.end in _BY_LENGTH:
            # What has no text is not the shortest to read.
            sign = -1 if asked.end == "longest" else 1
            by_length = sorted(self._items, key=lambda item: (not item.words, sign * item.words))
            self._items = by_length[: asked.limit or 1]
        elif asked.kind == "todo" and asked.end == "oldest":  # they come in the order of their days
            self._items = self._items[: asked.limit or 1]
        elif asked.end or asked.limit:
            by_day = sorted(self._items, key=self._saved, reverse=asked.end != "oldest")
            self._items = by_day[: asked.limit or 1]
        else:
            self._items = _on_first_page(self._items, selected.best)

    def evidence(self, shown: int = 0) -> Evidence:
        """Return the answer. A list goes on after the items that were `shown` before."""
        wants, selected = self._asked.wants, self._selected
        if not self._items:
            evidence = self._none()
        elif wants == "count":
            evidence = Evidence(lead=self._total())
        elif wants == "months":
            evidence = self._by_month()
        elif wants == "minutes" and len(self._items) > _MOST_SUMMARISED:
            time = minutes_or_hours(sum(item.minutes for item in self._items))
            evidence = Evidence(lead=f"{self._total()} They take {time} to read.")
        elif wants == "overview":
            evidence = self._overview()
        elif wants in ("who", "sites", "topics") and len(self._items) > _MOST_SUMMARISED:
            evidence = self._tally()
        else:
            evidence = self._list(shown)
        return replace(
            evidence,
            subject=" ".join(self._asked.subjects),
            lead=" ".join([*selected.notices, evidence.lead]),
            is_exact=wants != "overview" or not self._items,
            drawn_on=[*evidence.drawn_on, *selected.drawn_on],
            listing={**evidence.listing, "inquiry": self._asked.stored()},
        )

    def details(self) -> Evidence:
        """Return what is asked of items that the user pointed at. It starts no new list."""
        lines = [self._line(item) for item in self._items[:PAGE]]
        return Evidence([line.source for line in lines if line.source], quoted=lines, is_exact=True)

    def _counted(self, count: int) -> str:
        kind, states = self._asked.kind, self._asked.states
        states = states or (("open",) if kind == "todo" else ())
        noun = _NOUNS.get(kind, kind)
        words = " ".join(_ADJECTIVES.get(state, state) for state in states)
        plural = _PLURALS.get(kind, f"{noun}s")
        return count_of(count, f"{words} {noun}".strip(), f"{words} {plural}".strip())

    def _total(self) -> str:
        asked, selected = self._asked, self._selected
        counted = self._counted(len(selected.items)).removeprefix("0 ")
        counted = counted if selected.items else f"no {counted}"
        is_held = asked.states or asked.kind == "todo" or selected.verb != "saved"
        saved = ", saved" if selected.span and (is_held or selected.about) else ""
        scope = f"{selected.about}{saved if is_held else saved[:1]}{selected.period}"
        verb = "have" if is_held and selected.verb == "saved" else selected.verb
        parts = [f"You {verb} {counted}{scope or ' in all' * (not is_held)}."]
        if each := selected.by_subject():
            parts.append(f"That is {listed([f'{n} about “{name}”' for name, n in each.items()])}.")
        if "unread" in asked.states:
            parts.append("Unread means not marked done.")
        if selected.other_kinds and asked.kind in ("post", "note"):
            parts.append(f"That leaves out {count_of(len(selected.other_kinds), 'other item')}.")
        if more := selected.in_passing:
            parts.append(
                f"The words also come up in {count_of(more, 'other')}, which search finds."
            )
        return " ".join(parts)

    def _none(self) -> Evidence:
        asked, selected = self._asked, self._selected
        if selected.other_kinds and asked.kind != "todo":
            # What the user calls a post or a paper, brainmail may know as a note or a page.
            others = replace(selected, items=selected.other_kinds, other_kinds=[])
            any_kind = Catalogue(self._library, self._zone, replace(asked, kind=""), others)
            found = any_kind.evidence() if asked.subjects or selected.span else Evidence()
            if asked.kind == "post" and found.lead:
                return found
            noun = self._counted(0).removeprefix("0 ")
            lead = f"I know of no {noun}{selected.about}{selected.period}."
            return replace(found, lead=f"{lead} {found.lead}".strip())
        if asked.wants == "highlights":
            return Evidence(lead=f"You have no highlights{selected.about}{selected.period}.")
        if asked.states or asked.kind == "todo" or selected.in_passing or selected.verb != "saved":
            return Evidence(lead=self._total())
        if asked.subjects:
            return Evidence(lead=f"Nothing that you saved{selected.period} is{selected.about}.")
        scope = selected.about + selected.period
        return Evidence(lead=f"You saved nothing{scope}." if scope else "Nothing is saved yet.")

    def _list(self, shown: int) -> Evidence:
        asked, total = self._asked, len(self._items)
        page = self._items[shown : shown + (_LONGEST_LIST if asked.whole else PAGE)]
        if not page:
            return Evidence(lead=f"That was all of the {self._counted(total)}.")
        lead = [self._total()]
        if asked.kind == "todo" and not all(item.reminders for item in page):
            lead.append("Notes that have no day count until they are marked done.")
        if (asked.end or asked.limit) and shown:
            lead.append("The next:" if len(page) == 1 else f"The next {len(page)}:")
        elif asked.end or asked.limit:
            which = "latest" if asked.end in ("", "newest") else asked.end
            which = "earliest" if (asked.kind, which) == ("todo", "oldest") else which
            lead.append(f"The {which}:" if total == 1 else f"The {which} {total}:")
        elif shown + len(page) < total:
            part = "the next " * bool(shown) + f"{len(page)} of {total}"
            lead.append(f'Here are {part}. Say "the rest", or ask for "all" of them.')
        elif shown:
            lead.append(f"Here are the last {len(page)} of {total}.")
        lines = [self._line(item) for item in page]
        return Evidence(
            [line.source for line in lines if line.source],
            lead=" ".join(lead),
            quoted=lines,
            is_list=True,
            listing={"items": [item.id for item in page], "shown": shown + len(page)},
        )

    def _line(self, item: Item) -> Paragraph:
        source, saved = in_brief(self._library, item), self._saved(item)
        day = short_day(saved.astimezone(self._zone).date())
        if self._library.hides(item):
            return Paragraph(f"{item.title}, saved {day}.", source, "")
        if told := self._told(item):
            return Paragraph(f"{item.title}: {told}", source, told)
        if self._asked.kind == "todo" and item.reminders:
            return Paragraph(f"{item.title} (due {long_day(item.reminders[0].day)})", source, "")
        is_summarised = len(self._items) <= _MOST_SUMMARISED
        line = Paragraph(f"{item.title} (saved {day})", source, "")
        if is_summarised and item.summary:
            brief = gist(source, _GIST_CHARACTERS)
            line = replace(brief, text=f"{line.text}: {brief.text}")
        elif is_summarised and item.is_plain_note:  # its title may be cut
            brief = gist(source)
            line = replace(brief, text=f"{brief.text} (saved {day})")
        also = f"Also saved {day}. " * (saved != item.saved_at)
        return replace(line, entry=f"{also}{line.entry}".strip())

    def _told(self, item: Item) -> str:
        """Return the details that were asked for, if any were."""
        asked = self._asked
        if asked.wants not in DETAILS:
            return self._detail(item, "minutes") if asked.end in _BY_LENGTH else ""
        *first, last = dict.fromkeys(self._detail(item, w) for w in (asked.wants, *asked.also))
        return "; ".join([*(detail.removesuffix(".") for detail in first), last])

    def _detail(self, item: Item, wants: str) -> str:
        match wants:
            case "when":
                days = sorted({save.saved_at.astimezone(self._zone).date() for save in item.saves})
                saved = f"saved on {listed([long_day(day) for day in days])}"
                if item.published:
                    return f"{saved}, and published on {short_day(item.published)}."
                return f"{saved}." + " It gives no day of publication." * self._asked.by_publication
            case "who" | "sites":
                by = f"by {item.author}" if item.author else "no author is named"
                return f"{by}; from {item.site}." if item.site else f"{by}."
            case "topics":
                return f"under {listed(item.topics) or 'no topic'}."
            case "minutes":
                return f"{count_of(item.minutes, 'minute')} to read." if item.words else "no text."
            case "state":
                return ("marked done" if item.done else "not marked done") + (
                    ", and starred." if item.starred else "."
                )
            case "address":
                return item.url or "it has no link."
            case "highlights":
                return _quoted(a.quote for a in item.annotations) or "you highlighted nothing."
        said = [item.note, *(each for a in item.annotations for each in (a.quote, a.text))]
        return _quoted(said) or "you wrote nothing on it."

    def _saved(self, item: Item) -> datetime:
        """Return the time of the save that was asked about: an item may have several."""
        span = self._selected.span
        times = [save.saved_at for save in item.saves]
        if span:
            times = [time for time in times if span.ns[0] <= to_ns(time) < span.ns[1]]
        return (min if self._asked.end == "oldest" else max)(times, default=item.saved_at)

    def _tally(self) -> Evidence:
        wants = self._asked.wants

        def names(item: Item) -> Sequence[str]:
            name = item.site if wants == "sites" else item.author or item.site
            return item.topics if wants == "topics" else [name] * bool(name)

        counts = Counter(name for item in self._items for name in names(item))
        most = dict(counts.most_common(_MOST_NAMES))
        noun = {"who": "authors or sites"}.get(wants, wants)
        told = ", ".join(f"{name} ({count})" for name, count in most.items())
        opening = (
            f"The main {noun}, of {len(counts)}" if len(counts) > len(most) else f"Their {noun}"
        )
        return Evidence(
            lead=f"{self._total()} " + (f"{opening}: {told}." if told else f"They have no {noun}."),
            drawn_on=origins([item for item in self._items if most.keys() & names(item)]),
        )

    def _by_month(self) -> Evidence:
        days = [self._saved(item).astimezone(self._zone).date() for item in self._items]
        first, last = min(days), max(days)
        months = (last.year - first.year) * 12 + last.month - first.month + 1
        counts = Counter(f"{day:%B %Y}" for day in days).most_common(_MOST_TOPICS)
        busiest = ", ".join(f"{month} ({count})" for month, count in counts)
        mean = f"{len(days) / months:.1f} a month over {count_of(months, 'month')}"
        return Evidence(lead=f"{self._total()} That is {mean}. The most: {busiest}.")

    def _overview(self) -> Evidence:
        items, lead = self._items, [self._total()]
        topics = Counter(topic for item in items for topic in item.topics).most_common(_MOST_TOPICS)
        if review := self._review():
            lead = [f"Saved{self._selected.period}.", review.text("summary")]
        elif common := [f"{topic} ({count})" for topic, count in topics if count > 1]:
            lead.append(f"Main topics: {', '.join(common)}.")
        if len(items) > PAGE:
            lead.append(f'Here are {PAGE} of {len(items)}. Ask to "list all" of them.')
        sources = [in_brief(self._library, item) for item in _spread(items, self._selected.best)]
        return Evidence(
            sources,
            lead=" ".join(lead),
            quoted=[gist(source, _GIST_CHARACTERS, titled=True) for source in sources],
            is_list=True,
            scope=self._total(),
            # A topic's name may come from items that are not shown.
            drawn_on=[
                *(item.id for item in items if dict(topics).keys() & item.topics),
                *([review.id] if review else []),
            ],
            listing={"items": [source.item.id for source in sources]},
        )

    def _review(self) -> Entry | None:
        """Return a stored review of just these days, unless their items have changed since."""
        wanted = (self._asked.first, self._asked.last, {item.id for item in self._items})
        reviews = self._library.timeline.entries(kinds.REVIEW) if self._selected.span else ()
        for review in reviews:
            covered = (review.text("start"), review.text("end"), set(review.texts("items")))
            if covered == wanted and not self._library.withholds(review):
                return review
        return None


def _quoted(texts: Iterable[str | None]) -> str:
    return " ".join(f"“{clipped(' '.join(text.split()), 400)}”" for text in texts if text)


def _on_first_page(items: list[Item], best: set[str]) -> list[Item]:
    """Keep the order, but let the best push others on to the next page."""
    first = {item.id for item in sorted(items, key=lambda item: item.id not in best)[:PAGE]}
    return sorted(items, key=lambda item: item.id not in first)


def _spread(items: Sequence[Item], best: set[str]) -> list[Item]:
    """Take from each topic in turn, so that a long period is not shown by its last days alone."""
    taken: Counter[tuple[str, ...]] = Counter()
    turns = {}
    for item in items:
        turns[item.id] = -1 if item.id in best else taken[item.topics[:1]]
        taken[item.topics[:1]] += 1
    chosen = sorted(items, key=lambda item: (turns[item.id], -taken[item.topics[:1]]))
    return sorted(chosen[:PAGE], key=lambda item: (item.id in best, item.saved_at), reverse=True)
