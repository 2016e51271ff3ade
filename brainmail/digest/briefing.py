"""How a digest or a review opens: what its saves were about, how that has changed, and where to
start.

Code writes each sentence from counts, so each is true. A model may put a few lines before them.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta, tzinfo

from brainmail.clock import Span
from brainmail.config import Model
from brainmail.digest.themes import THEMES, find_themes, names_topic, topic_counts
from brainmail.library.item import Item
from brainmail.library.library import Library, Selection, Topic
from brainmail.library.saves import last_save_on
from brainmail.outgoing.content import MOST_IN_FULL, Line, MailContent, reading_time
from brainmail.text.wording import clipped, count_of, in_month, listed

_TOPICS_NAMED = 3
_BROADER = 4  # times the items
_RUN_DAYS = 30
_RUN_SAVES = 3  # on one topic, for a run or a rise to be worth a remark
_MISSED_SAVES = 1.5  # to be expected on a topic, for their lack to be worth one
_LONG_GAP = timedelta(days=90)
_SMALL_LIBRARY = 30  # in a smaller one, most topics are new
_FEWEST_TO_CHOOSE_FROM = 3
_TITLE_CHARACTERS = 70

_MODEL_WORDS = 60
_MODEL_SECONDS = 90
_MODEL_TASK = (
    "These are the titles and summaries of what one person saved to read. In two sentences, tell "
    "them the main things that these pieces say, joining those on one subject. Do not count them "
    'or list their titles, and do not write "the articles".'
)


def overview(items: Sequence[Item], topics: Sequence[Topic] = ()) -> str:
    """Say how much was saved, and on what. `topics` are the library's."""
    nouns = Counter(map(_noun, items))
    saved = f"You saved {listed([count_of(nouns[noun], noun) for noun in sorted(nouns)])}"
    if not (articles := [item for item in items if item.summary and item.minutes]):
        return f"{saved}{_note_subjects(items)}."
    subjects = _subjects(articles, {topic.name: topic.count for topic in topics})
    subjects = subjects.removesuffix(".")  # as in "U.S."
    return f"{saved}. That is about {reading_time(articles)} of reading{subjects}."


def _noun(item: Item) -> str:
    if item.private:
        return "private note"
    if item.kind in ("picture", "recording", "video"):
        return item.kind
    if item.summary:
        return "article"
    return item.kind if item.state == "ready" or item.kind != "link" else "unread link"


def _note_subjects(items: Sequence[Item]) -> str:
    """Return the clause that names what several of the notes are about."""
    notes = [item for item in items if item.is_plain_note and not item.private]
    counts = _largest_themes(notes)
    if [*counts.values()][:1] == [len(items)]:
        return f", all on {next(iter(counts))}".removesuffix(".")
    groups = [f"{count:,} on {topic}" for topic, count in counts.items()]
    return f", including {listed(groups)}".removesuffix(".") if groups else ""


def _largest_themes(items: Sequence[Item]) -> dict[str, int]:
    """Count the items on the largest few of the themes that head a mail's sections."""
    counts = topic_counts(items)
    themes = Counter({theme.topic: counts[theme.topic] for theme in find_themes(items, THEMES)})
    return dict(themes.most_common(_TOPICS_NAMED))


def _subjects(articles: Sequence[Item], sizes: Mapping[str, int]) -> str:
    """Return the clause that names the articles' themes, and the topics of some others."""
    themes = _largest_themes(articles)
    rest = [item for item in articles if set(themes).isdisjoint(item.topics)]
    ranked = (_most_telling(item, sizes) for item in rest)
    own = (topic for topics in ranked for topic in topics[: 2 if len(articles) == 1 else 1])
    named = [*dict.fromkeys(own)][: _TOPICS_NAMED + 1 - len(themes)]
    if not themes:
        among_others = " among other things" if len(named) < len(rest) else ""
        return f", on {listed(named)}{among_others}" if named else ""
    first, *later = themes
    if themes[first] == len(articles):
        return f", all on {first}"
    groups = [f"{themes[first]:,} articles on {first}", *(f"{themes[t]:,} on {t}" for t in later)]
    besides = f", with {listed(named)} besides" if named and len(themes) < _TOPICS_NAMED else ""
    return f": {listed(groups)}{besides}"


def _most_telling(item: Item, sizes: Mapping[str, int]) -> list[str]:
    """Return an item's first two topics, the second first if the user has saved far more on it.

    If the title names only the first, the second would misname the item.
    """
    pair = [*item.topics[:2]]
    if [names_topic(item.title, topic) for topic in pair] == [True, False]:
        return pair
    is_broader = len(pair) == 2 and sizes.get(pair[1], 0) > _BROADER * sizes.get(pair[0], 0)
    return pair[::-1] if is_broader else pair


def in_context(library: Library, articles: Sequence[Item], day: date, zone: tzinfo) -> str:
    """Say how the day's leading subject stands: on a run, back after a long gap, or new."""
    leading = [theme.topic for theme in find_themes(articles, 1)]
    leading += [item.topics[0] for item in articles[:MOST_IN_FULL] if item.topics]
    remarks = (_standing(library, topic, articles, day, zone) for topic in leading[:_TOPICS_NAMED])
    return next(filter(None, remarks), "")


def _standing(
    library: Library, topic: str, articles: Sequence[Item], day: date, zone: tzinfo
) -> str:
    own = [item for item in articles if topic in item.topics]
    lately = Span.of_days(day - timedelta(days=_RUN_DAYS - 1), day, zone)
    run = library.count(Selection(topic=topic, saved=lately))
    if run >= _RUN_SAVES and run > len(own) and run > 2 * _usual_saves(library, topic, lately):
        return f"That makes {run:,} saves on {topic} in {_RUN_DAYS} days."
    start = min(item.saves[-1].saved_at for item in own)
    last = last_save_on(library, topic, start)
    if last and start - last > _LONG_GAP:
        return f"Your last save on {topic} was {in_month(last.astimezone(zone).date(), day)}."
    if last or len(own) < 2:
        return ""  # Almost any article has a subject of its own, which is not yet an interest.
    is_new = library.count(Selection(saved=Span(end=start))) >= _SMALL_LIBRARY
    return f"{topic} is a new topic for you." if is_new else ""


def _usual_saves(library: Library, topic: str, span: Span) -> float:
    """Return how many of a span's saves would be on a topic, were its share what it was before."""
    before = Span(end=span.start)
    on_topic = library.count(Selection(topic=topic, saved=before))
    share = on_topic / max(library.count(Selection(saved=before)), _SMALL_LIBRARY)
    return share * library.count(Selection(saved=span))


def where_to_start(lines: Sequence[Line]) -> str:
    """Name the one of these numbered articles that there is most reason to open, if any has one."""
    reasons = _reasons_to_open(sorted(lines, key=lambda line: line.item.words))
    if len(lines) < _FEWEST_TO_CHOOSE_FROM or not (found := next(reasons, None)):
        return ""
    line, why = found
    title = clipped(line.item.title, _TITLE_CHARACTERS)
    return f"Start with {line.number}, “{title}” ({line.item.minutes} min): {why}."


def _reasons_to_open(lines: Sequence[Line]) -> Iterator[tuple[Line, str]]:
    """Yield the best reasons first. The lines come shortest first."""
    notes = Counter(line.note for line in lines)
    for line in lines:
        if len(line.item.saves) > 1:
            yield line, f"you have saved it {len(line.item.saves)} times"
    for line in lines:
        if line.note and notes[line.note] == 1:
            yield line, "you wrote a note on it"
    for line in lines:
        if line.related:
            yield line, f"it continues “{clipped(line.related.title, _TITLE_CHARACTERS)}”"
    for topic, count in _largest_themes([line.item for line in lines]).items():
        for line in lines:
            item = line.item  # which may be filed under a topic that it only touches on
            if topic in item.topics[:1] and names_topic(f"{item.title} {item.summary}", topic):
                yield line, f"it is a way into {topic}, which {count:,} of these are on"


def movements(
    items: Sequence[Item], before: Sequence[Item], known: set[str], period: str, periods: int
) -> list[str]:
    """Name the topics that are new, rising and quiet in a week or a month.

    `before` was saved in so many earlier `periods`, and `known` has the topics that are not new.
    """
    now, then = topic_counts(items), topic_counts(before)
    # A busy week lifts every topic and a light one stills it, so shares count as well as numbers.
    scales = (len(items) / len(before), 1 / periods)
    excess = {topic: now[topic] - 2 * then[topic] * max(scales) for topic in sorted(known)}
    new = [topic for topic, count in now.most_common() if count > 1 and topic not in known]
    rising = sorted(excess, key=excess.__getitem__, reverse=True)
    rising = [topic for topic in rising if now[topic] >= _RUN_SAVES and excess[topic] > 0]
    missed = (topic for topic, count in then.most_common() if count * min(scales) >= _MISSED_SAVES)
    quiet = [topic for topic in missed if not now[topic]]

    def usual(topic: str) -> str:
        mean = round(then[topic] / periods)
        return f"about {mean:,} a {period}" if mean else "almost none" if then[topic] else "none"

    found = {
        f"New this {period}": [f"{t} ({now[t]})" for t in _distinct(new, items)],
        "Rising": [f"{t} ({now[t]}, up from {usual(t)})" for t in _distinct(rising, items)],
        "Gone quiet": [f"{t} (usually {usual(t)})" for t in _distinct(quiet, before)],
    }
    return [f"{label}: {listed(names)}." for label, names in found.items() if names]


def _distinct(topics: Sequence[str], items: Sequence[Item]) -> list[str]:
    """Return the first few topics, but none whose items are mostly those of an earlier one."""
    kept: list[str] = []
    covered: set[str] = set()
    for topic in topics:
        own = {item.id for item in items if topic in item.topics}
        if len(kept) < _TOPICS_NAMED and len(own & covered) * 2 <= len(own):
            kept.append(topic)
            covered |= own
    return kept


class ModelOpening:
    """Puts a model's few lines on what the articles say before an opening."""

    def __init__(self, settings: Model) -> None:
        patience = min(settings.timeout_seconds, _MODEL_SECONDS)
        self._settings = settings.model_copy(update={"timeout_seconds": patience})
        # A mail is composed again at each try to send it, and must not wait for the model again.
        self._last: dict[str, tuple[str, str | None]] = {}

    def added_to(self, content: MailContent) -> MailContent:
        articles = [item for item in content.new_items() if item.summary][:MOST_IN_FULL]
        # A model that has summarised none of them is away, or too weak for this.
        if len(articles) < 2 or all(item.summary_by == "built-in" for item in articles):
            return content
        source = "\n\n".join(f"{item.title}\n{item.summary}" for item in articles)
        if self._last.get(content.period, ("",))[0] != source:
            self._last[content.period] = source, self._written(source)
        _, prose = self._last[content.period]
        return replace(content, opening=[prose, *content.opening]) if prose else content

    def _written(self, source: str) -> str | None:
        from brainmail.models.servers import connect
        from brainmail.models.tasks import write_prose

        client = connect(self._settings)
        return write_prose(client, _MODEL_TASK, source, _MODEL_WORDS) if client else None
