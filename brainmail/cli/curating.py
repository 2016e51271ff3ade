"""Commands that change items and topics, or have work done again."""

import sys
from collections.abc import Iterator
from functools import partial
from inspect import Parameter, Signature
from typing import Annotated, Any

import typer

from brainmail.actions.curate import as_rename, merge_topics, plan_merge, rename_topic
from brainmail.actions.table import Action, offered_by, perform, perform_all
from brainmail.cli.console import (
    AsJson,
    ItemId,
    Since,
    TopicFilter,
    Until,
    choose,
    open_brain,
    progress_bar,
    remark,
    report,
    say,
    say_json,
)
from brainmail.errors import BrainmailError, UsageError

app = typer.Typer()
topics_app = typer.Typer(rich_markup_mode=None)
app.add_typer(topics_app, name="topics")

Undo = Annotated[bool, typer.Option("--undo", help="Take it back.")]
ItemIds = Annotated[list[str], typer.Argument(metavar="ID...", help="Ids, or the starts of them.")]
ItemIdOrAll = Annotated[str | None, typer.Argument(metavar="[ID]", help="Default: all.")]


def _parameters(action: Action) -> Iterator[Parameter]:
    """Yield the parameters from which Typer makes an action's arguments and options."""
    named = partial(Parameter, kind=Parameter.KEYWORD_ONLY)
    yield named("context", annotation=typer.Context)
    if action.items == "one":
        yield named("id", annotation=ItemId)
    elif action.items == "several":
        yield named("ids", annotation=ItemIds)
    elif action.items == "one or all":
        yield named("id", annotation=ItemIdOrAll, default=None)
    if argument := action.argument:
        words = Annotated[list[str] | None, typer.Argument(help=argument.help)]
        default = Parameter.empty if argument.required else None
        yield named(argument.name, annotation=words, default=default)
    for option in action.options:
        text = Annotated[str | None, typer.Option(help=option.help)]
        yield named(option.name, annotation=text, default=None)
    if action.undoable:
        yield named("undo", annotation=Undo, default=False)


def _add_command(action: Action) -> None:
    def command(context: typer.Context, **given: Any) -> None:
        words = (action.argument and given[action.argument.name]) or ()
        options = {o.name: given[o.name] for o in action.options if given[o.name] is not None}
        undo = given.get("undo", False)
        with open_brain(context) as brain:
            if "ids" in given:
                report(perform_all(brain, action, given["ids"], words, undo=undo))
            else:
                report(perform(brain, action, given.get("id"), words, undo=undo, options=options))

    vars(command)["__signature__"] = Signature([*_parameters(action)])
    settings = {"ignore_unknown_options": bool(action.argument and action.argument.signed)}
    app.command(action.name, help=action.help, context_settings=settings)(command)


for _action in offered_by("cli"):
    _add_command(_action)


@topics_app.callback(invoke_without_command=True)
def topics(context: typer.Context, as_json: AsJson = False) -> None:
    """List topics with their counts and narrower topics, rename one, or merge two."""
    from brainmail.actions.read import Reader

    if context.invoked_subcommand:
        return
    with open_brain(context) as brain:
        reader = Reader(brain)
        found = reader.topics()
        narrower = reader.narrower_topics(found)
    rows = [(t.name, t.count, [each.name for each in narrower.get(t.key, ())]) for t in found]
    if as_json:
        say_json([dict(zip(("topic", "count", "narrower"), row, strict=True)) for row in rows])
    elif not rows:
        remark("No topics yet.")
    else:
        say(*(line for row in rows for line in _topic_lines(*row)))


def _topic_lines(name: str, count: int, narrower: list[str]) -> Iterator[str]:
    yield f"{count:6,}  {name}"
    if narrower:
        yield f"{'':10}{', '.join(narrower)}"


@topics_app.command()
def rename(
    context: typer.Context,
    topic: Annotated[str, typer.Argument(metavar="TOPIC")],
    name: Annotated[str, typer.Argument(metavar="NAME")],
) -> None:
    """Give TOPIC another name. It keeps its items."""
    with open_brain(context) as brain:
        report(rename_topic(brain, topic, name))


@topics_app.command()
def merge(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="FROM")],
    target: Annotated[str, typer.Argument(metavar="INTO")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """File everything under FROM as INTO, now and from now on. A new name only renames FROM."""
    with open_brain(context) as brain:
        remark(str(plan_merge(brain, source, target) or as_rename(brain, source, target)))
        # A script is not asked: it could not answer, and "undo" takes a merge back.
        if not yes and sys.stdin.isatty() and choose("Go ahead?", "yes", "no") == "no":
            raise BrainmailError("Nothing was changed.")
        report(merge_topics(brain, source, target))


@app.command()
def replay(
    context: typer.Context,
    agent: Annotated[
        str | None, typer.Argument(help="Such as summary, topics or model_summary.")
    ] = None,
    outdated: Annotated[
        bool, typer.Option("--outdated", help="Only what older versions of brainmail made.")
    ] = False,
    topic: TopicFilter = None,
    since: Since = None,
    until: Until = None,
    limit: Annotated[
        int | None, typer.Option("--limit", "--newest", min=1, help="Only the newest so many.")
    ] = None,
) -> None:
    """Rerun an agent from the stored mail and pages. Its old output stays in the history."""
    from brainmail.actions.read import Filters
    from brainmail.actions.rerun import replay_now, replay_outdated

    filters = Filters(topic=topic, since=since, until=until)
    if outdated and (limit or filters != Filters()):
        raise UsageError("--outdated goes over the whole library. Leave out the other options.")
    if not (agent or outdated):
        raise UsageError('Name an agent, as in "brainmail replay summary", or add --outdated.')
    with open_brain(context) as brain, progress_bar() as progress:
        if agent and not outdated:
            result = replay_now(brain, agent, filters, limit, progress)
        else:
            result = replay_outdated(brain, agent, progress)
    report(result)
    if result.remarks:
        raise typer.Exit(1)


@app.command()
def reindex(context: typer.Context) -> None:
    """Rebuild the items, the search indexes and the graph from the timeline."""
    from brainmail.actions import rerun

    with open_brain(context) as brain, progress_bar() as progress:
        result = rerun.reindex(brain, progress)
    report(result)
