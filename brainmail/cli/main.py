"""The `brainmail` command: its groups of commands, and how errors end it."""

import gc
import io
import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer.core import TyperGroup

from brainmail.cli import curating, items, running, saving, setup, upkeep
from brainmail.cli.console import remark, say
from brainmail.errors import EXPECTED, UsageError, explain

# The commands as --help lists them. One that is not named here comes last.
_ORDER = (
    "demo init poll run add process status retry replay import digest next list show search ask "
    "chat related reindex graph tag done star delete note edit private snooze remind mute undo "
    "topics serve mcp sync export forget doctor backup restore service"
)


class _InOrder(TyperGroup):
    def list_commands(self, ctx: object) -> list[str]:
        places = {name: place for place, name in enumerate(_ORDER.split())}
        return sorted(self.commands, key=lambda name: places.get(name, len(places)))


app = typer.Typer(
    cls=_InOrder,
    help="Mail yourself links and notes; get them back summarised in the evening.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (setup, running, saving, items, curating, upkeep):
    app.add_typer(group.app)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"brainmail {version('brainmail')}")
        raise typer.Exit


@app.callback()
def choose_home(
    context: typer.Context,
    home: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="The folder for the config and the database. "
            "Default: BRAINMAIL_HOME, else the platform's data folder.",
        ),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    context.obj = home


def main() -> None:
    gc.set_threshold(20_000)  # a backlog makes many short-lived objects, and few cycles
    if isinstance(sys.stdout, io.TextIOWrapper):  # cron's locale may not hold a title's letters
        sys.stdout.reconfigure(encoding="utf-8")
    # Libraries stay quiet: some log the mail or page that they stumbled on.
    logging.getLogger().addHandler(logging.NullHandler())
    try:
        app(prog_name="brainmail")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except EXPECTED as error:
        remark(explain(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
