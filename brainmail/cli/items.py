"""Commands that show what is saved: items, search, answers, the graph and the digest."""

import contextlib
import sys
import textwrap
from collections.abc import Iterator
from datetime import date, tzinfo
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from brainmail.actions.reading_list import A_FEW, next_to_read
from brainmail.cli.console import (
    AsJson,
    AuthorFilter,
    ItemId,
    Since,
    SiteFilter,
    TopicFilter,
    Until,
    day_option,
    home_of,
    open_brain,
    open_to_read,
    printable,
    progress_bar,
    remark,
    report,
    say,
    say_json,
)
from brainmail.clock import from_ns
from brainmail.errors import UsageError
from brainmail.library.item import Annotation, Item, Reminder, State, item_json
from brainmail.text.wording import count_of, long_day
from brainmail.timeline.entry import Entry, gist

if TYPE_CHECKING:
    from brainmail.actions.read import Reader
    from brainmail.brain import Brain
    from brainmail.recall.answers.answer import Answer
    from brainmail.recall.search.searcher import Hit

app = typer.Typer()
graph = typer.Typer(help="Work with the graph of items, names and topics.", no_args_is_help=True)
app.add_typer(graph, name="graph")

LimitOption = Annotated[int, typer.Option(min=0, help="At most this many.")]

_SCREENFUL = 50
_INDENT = " " * 22
_GOODBYES = ("exit", "quit", "/exit", "/quit")

_remark_once = cache(remark)


@app.command("list")
def list_items(
    context: typer.Context,
    as_json: AsJson = False,
    full: Annotated[bool, typer.Option("--full", help="Add each item's text.")] = False,
    limit: Annotated[
        int | None,
        typer.Option(min=0, help=f"At most this many. Default: {_SCREENFUL}, or all as JSON."),
    ] = None,
    state: Annotated[State | None, typer.Option(case_sensitive=False, help="Only these.")] = None,
    topic: TopicFilter = None,
    site: SiteFilter = None,
    author: AuthorFilter = None,
    since: Since = None,
    until: Until = None,
    day: Annotated[date | None, day_option("Only items saved on this day.", "--date")] = None,
    as_of: Annotated[
        date | None, day_option("The library as it stood at the end of this day.", "--as-of")
    ] = None,
    only_open: Annotated[bool, typer.Option("--open", help="Only what is not done.")] = False,
    starred: Annotated[bool, typer.Option("--starred", help="Only starred items.")] = False,
    deleted: Annotated[bool, typer.Option("--deleted", help="Only deleted items.")] = False,
    max_minutes: Annotated[
        int | None, typer.Option(min=1, help="Only what takes at most so long to read.")
    ] = None,
) -> None:
    """List items, newest first."""
    from brainmail.actions.read import Filters

    marks = (only_open, starred, deleted, max_minutes)
    filters = Filters(state, topic, site, day or since, day or until, author, *marks)
    with open_to_read(context) as brain:
        reader = _reader(brain, as_of)
        items = reader.items(filters, _SCREENFUL if limit is None and not as_json else limit)
        if as_json:
            say_json([reader.full_json(item) if full else item_json(item) for item in items])
            return
        for item in items:
            say(*(_in_full(reader, item) if full else in_brief(item, reader.zone)))
        if (total := reader.count(filters)) > len(items) and limit is None:
            remark(f"These are the newest {len(items)} of {total:,}. --limit shows more.")
        elif not total:
            remark("No items.")


@app.command("next")
def read_next(
    context: typer.Context,
    minutes: Annotated[int | None, typer.Option(min=1, help="None longer than this.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="At most this many.")] = A_FEW,
    as_json: AsJson = False,
) -> None:
    """Suggest a few items to read now, each with its reason."""
    with open_to_read(context) as brain:
        found = next_to_read(brain, minutes, limit=limit)
    if as_json:
        rows = [item_json(s.item) | {"reason": s.reason, "minutes": s.item.minutes} for s in found]
        say_json(rows)
        return
    for each in found:
        item, indent = each.item, " " * 10
        say(f"{item.id[:8]}  {item.title} ({item.minutes} min)", indent + each.reason)
        say(*([indent + item.url] if item.url else []), "")
    if not found and minutes:
        remark(f"Nothing unread fits in {count_of(minutes, 'minute')}. Try without --minutes.")
    elif not found:
        remark("Nothing is left to read.")


@app.command()
def show(
    context: typer.Context,
    id: ItemId,
    as_json: AsJson = False,
    history: Annotated[
        bool, typer.Option("--history", help="Every entry behind it: old output beside new.")
    ] = False,
) -> None:
    """Show one item with its text."""
    with open_to_read(context) as brain:
        reader = _reader(brain)
        item, zone = reader.find(id), reader.zone
        if as_json:
            say_json(reader.full_json(item, history=history))
        elif history:
            steps = (line for entry in reader.entries(item) for line in _step(entry, zone))
            say(*in_brief(item, zone), "", *steps)
        else:
            say(*_in_full(reader, item))


@app.command()
def search(
    context: typer.Context,
    query: Annotated[
        list[str] | None,
        typer.Argument(help='Words or a question; "-" reads a query from each line.'),
    ] = None,
    as_json: AsJson = False,
    limit: LimitOption = 10,
    topic: TopicFilter = None,
    site: SiteFilter = None,
    author: AuthorFilter = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Find items by their words and their meaning."""
    from brainmail.actions.read import Filters

    if not (query or topic or site or author):
        raise UsageError("Give some words to search for, or --author, --site or --topic.")
    with open_to_read(context, _index) as brain:
        reader, zone = _reader(brain), brain.config.zone
        filters, is_batch = Filters(None, topic, site, since, until, author), query == ["-"]
        for text in _input_lines() if is_batch else [" ".join(query or ())]:
            hits = reader.search(text, limit, _remark_once, filters)
            if as_json:
                say_json([_hit_json(hit) for hit in hits], indent=None if is_batch else 2)
            elif hits:
                say(*(line for hit in hits for line in _hit_lines(hit, zone)))
            else:
                remark("Nothing matches.")


@app.command()
def ask(
    context: typer.Context,
    question: Annotated[list[str], typer.Argument(help="A question about what you saved.")],
    as_json: AsJson = False,
) -> None:
    """Answer a question from what you saved, with citations."""
    with _open_indexed(context) as reader:
        if as_json:
            say_json(_answer_json(reader.ask(" ".join(question), _remark_once)))
        else:
            _answer_aloud(reader, " ".join(question), [])


@app.command()
def chat(context: typer.Context) -> None:
    """Ask one question after another; each may refer to the last answer."""
    history: list[Answer] = []
    with _open_indexed(context) as reader:
        for question in _prompted_lines() if sys.stdin.isatty() else _input_lines():
            if question.lower() in _GOODBYES:
                return
            try:
                if question:
                    history.append(_answer_aloud(reader, question, history))
                    say("")
            except UsageError as error:
                remark(str(error))


@app.command()
def related(
    context: typer.Context, id: ItemId, as_json: AsJson = False, limit: LimitOption = 10
) -> None:
    """List an item's neighbours, and what ties each to it."""
    with open_to_read(context, _index) as brain:
        reader = _reader(brain)
        neighbours = reader.related(reader.find(id), limit)
        if as_json:
            say_json([item_json(each.item) | {"why": each.why} for each in neighbours])
            return
        for each in neighbours:
            say(*in_brief(each.item, brain.config.zone), _INDENT + each.why)
        if not neighbours:
            remark("Nothing else that you saved is related.")


@graph.command("export")
def export_graph(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(dir_okay=False, help="Such as library.graphml.")],
) -> None:
    """Write the graph as GraphML, for Gephi or Neo4j."""
    from brainmail.actions import export

    with progress_bar() as progress:
        nodes, edges = export.export_graph(home_of(context), file, progress=progress, remark=remark)
    say(f"Wrote {count_of(nodes, 'node')} and {count_of(edges, 'edge')} to {file}.")


@app.command()
def digest(
    context: typer.Context,
    day: Annotated[
        date | None, day_option("That local day's saves, or its week's or month's.", "--date")
    ] = None,
    period: Annotated[
        Literal["day", "week", "month", "map"],
        typer.Option(case_sensitive=False, help="A review, or the map of the backlog."),
    ] = "day",
    format: Annotated[Literal["text", "html"], typer.Option(case_sensitive=False)] = "text",
    send: Annotated[bool, typer.Option("--send", help="Mail it, even if one went today.")] = False,
) -> None:
    """Print the next digest, or mail it now."""
    from brainmail.actions import digests

    with open_brain(context) as brain:
        if send:
            report(digests.send(brain, period, day))
        else:
            report(digests.preview(brain, period, day, html=format == "html"))


def _reader(brain: "Brain", as_of: date | None = None) -> "Reader":
    from brainmail.actions.read import Reader

    return Reader(brain, as_of=as_of)


def in_brief(item: Item, zone: tzinfo) -> list[str]:
    marks = [mark for mark in _marks(item) if mark != "ready"]
    marks += [f"due {_day_and_time(first)}" for first in item.reminders[:1] if not item.done]
    mark = f"  [{', '.join(marks)}]" if marks else ""
    first = f"{item.id[:8]}  {item.saved_at.astimezone(zone):%Y-%m-%d}  {item.title}{mark}"
    more = (item.url if item.url != item.title else None, item.error, *item.notices)
    return [first, *(_INDENT + line for line in more if line)]


def _day_and_time(reminder: Reminder) -> str:
    return f"{reminder.day:%a %Y-%m-%d}" + (f" {reminder.at:%H:%M}" if reminder.at else "")


def _marks(item: Item) -> list[str]:
    marks = ("starred", "done", "private", "deleted")
    return [item.state, *(mark for mark in marks if getattr(item, mark))]


def _in_full(reader: "Reader", item: Item) -> list[str]:
    text, aside, zone = reader.text(item), reader.aside(item), reader.zone
    next_at = attempt.next_at if (attempt := reader.attempt(item)) else None
    fields = {
        "Link": "\n".join(dict.fromkeys(save.url for save in item.saves if save.url)),
        "By": item.author,
        "Dated": item.published and item.published.isoformat(),
        "Id": item.id,
        "Saved": ", ".join(f"{s.saved_at.astimezone(zone):%Y-%m-%d %H:%M}" for s in item.saves),
        "State": ", ".join(_marks(item)),
        "Remind": ", ".join(map(_day_and_time, item.reminders)),
        "Snoozed": item.snoozed_until and f"until {item.snoozed_until}",
        "Error": attempt.failure if attempt and next_at else item.error,
        "Retry": next_at and f"{next_at.astimezone(zone):%Y-%m-%d %H:%M}",
        "Notice": "\n".join(item.notices),
        "Note": item.note,
        "Remarks": "\n".join(_remark(each, zone) for each in item.annotations),
        "Topics": ", ".join(item.topics),
        "Phrases": ", ".join(item.keyphrases),
        "Files": ", ".join(file.name for file in item.files),
        "Shows": item.description and f"{item.description} ({item.described_by})",
        "Summary": ""
        if item.is_only_described
        else item.summary and f"{item.summary} ({item.summary_by})",
    }
    lines = [f"{name + ':':9}{_hanging(value, 9)}" for name, value in fields.items() if value]
    article = reader.markdown(item) if reader.has_form(item) else text
    body = ["", article] if text not in item.note else []
    return [item.title, *lines, *body, *(["", "Set aside:", aside] if aside else []), ""]


def _remark(annotation: Annotation, zone: tzinfo) -> str:
    words = filter(None, (annotation.quote and f"“{annotation.quote}”", annotation.text))
    return f"{' '.join(words)} ({annotation.at.astimezone(zone):%Y-%m-%d}, {annotation.id})"


def _hanging(text: str, width: int) -> str:
    return textwrap.indent(text, " " * width).lstrip()


def _step(entry: Entry, zone: tzinfo) -> list[str]:
    model = f" ({entry.text('model')})" if entry.text("model") else ""
    at = from_ns(entry.timestamp).astimezone(zone)
    head = f"{at:%Y-%m-%d %H:%M}  {entry.kind} by {entry.author}{model}"
    return [head, *([f"{'':18}{_hanging(gist(entry), 18)}"] if gist(entry) else [])]


@contextlib.contextmanager
def _open_indexed(context: typer.Context) -> Iterator["Reader"]:
    with open_brain(context) as brain:
        _index(brain)
        yield _reader(brain)


def _index(brain: "Brain") -> None:
    with progress_bar() as progress:
        _reader(brain).index(progress)


def _input_lines() -> Iterator[str]:
    return (line.decode("utf-8-sig", "replace").strip() for line in sys.stdin.buffer)


def _prompted_lines() -> Iterator[str]:
    import readline  # noqa: F401  (importing it gives `input` editing and history)

    remark('Ask about what you saved. "exit" or Ctrl-D ends.')
    with contextlib.suppress(EOFError):
        while True:
            yield input("> ").strip()


def _hit_lines(hit: "Hit", zone: tzinfo) -> list[str]:
    snippet = hit.snippet.text if hit.snippet.text != hit.item.title else ""
    more = (snippet, hit.via and f"Found through {hit.via}")
    return [*in_brief(hit.item, zone), *(_INDENT + line for line in more if line)]


def _hit_json(hit: "Hit") -> dict[str, object]:
    more = {"snippet": hit.snippet.text, "score": round(hit.score, 4), "via": hit.via or None}
    return item_json(hit.item) | more


def _answer_json(answer: "Answer") -> dict[str, object]:
    sources = [item_json(cited.item) | {"passage": cited.passage} for cited in answer.citations]
    written = {"answer": answer.text, "unsupported": list(answer.unsupported)}
    return written | {"sources": sources, "model": answer.model}


def _answer_aloud(reader: "Reader", question: str, history: list["Answer"]) -> "Answer":
    def show(piece: str) -> None:
        print(printable(piece), end="", flush=True)

    def progress(doing: str) -> None:
        if sys.stderr.isatty():
            remark(f"{doing}…")

    answer = reader.ask(question, _remark_once, history, show, progress=progress)
    if answer.lead:
        say("\n" if answer.sources else "")
    for number, (item, entry) in enumerate(zip_longest(answer.sources, answer.entries), 1):
        day = f"saved {item.saved_at.astimezone(reader.zone):%Y-%m-%d}"
        if item.remind_on and not item.done:
            day = f"due {long_day(item.remind_on)}"
        say(f"[{number}] {item.title} ({day}, {item.id[:8]})")
        for line in dict.fromkeys((item.url, entry)):
            if line and line != item.title:
                say(f"    {line}")
    return answer
