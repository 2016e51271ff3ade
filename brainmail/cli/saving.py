"""Commands that bring notes in: typed, from the mailbox, from files and from a shared folder."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from brainmail.cli.console import open_brain, progress_bar, remark, resumable, say
from brainmail.errors import UsageError

if TYPE_CHECKING:
    from brainmail.sources.tally import Tally

app = typer.Typer()

DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show what would be added, and store nothing.")
]


@app.command()
def add(
    context: typer.Context,
    text: Annotated[list[str], typer.Argument(help='A link or a note; "-" reads standard input.')],
) -> None:
    """Save a note or a link. No page is fetched."""
    from brainmail.actions import save

    with open_brain(context) as brain:
        for item in save.add(brain, _piped_text() if text == ["-"] else " ".join(text)):
            say(f"{item.id[:8]}  {item.url or item.title}")


def _piped_text() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError("The input is not UTF-8 text. Save it as UTF-8.") from None


@app.command()
def poll(context: typer.Context, dry_run: DryRun = False) -> None:
    """Read new notes from the mailbox, the backlog included. No page is fetched."""
    from brainmail.actions import collect

    with open_brain(context) as brain, resumable('"brainmail poll" goes on from here.'):
        try:
            with progress_bar() as progress:
                tally = collect.poll(brain, dry_run=dry_run, progress=progress)
        except collect.PartlyPolled as error:
            _say_tally(error.tally, dry_run)
            raise
        _say_tally(tally, dry_run)
        if not dry_run:
            remark(*(fault.message for fault in collect.poll_faults(brain)))
            remark(*collect.why_empty(brain))


def _say_tally(tally: "Tally", dry_run: bool) -> None:
    say(*tally.lines(), *(tally.preview() if dry_run else ()))


@app.command("import")
def import_files(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...",
            help="mbox, Maildir, .eml, .emlx, bookmark HTML, CSV or a list of links; "
            "a folder or zip of these; or brainmail's JSON Lines export.",
        ),
    ],
    no_process: Annotated[
        bool, typer.Option("--no-process", help="Store the notes, and fetch no page.")
    ] = False,
    dry_run: DryRun = False,
    date_order: Annotated[
        Literal["dmy", "mdy"] | None,
        typer.Option(case_sensitive=False, help="How to read a date such as 01/02/2024."),
    ] = None,
    encoding: Annotated[
        str, typer.Option(metavar="NAME", help="Of CSV, bookmarks and lists.")
    ] = "utf-8",
    blobs: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Of a JSON Lines export. Default: looked for beside it."),
    ] = None,
) -> None:
    """Import mailbox and bookmark files, then read and summarise their links."""
    from brainmail.actions import collect
    from brainmail.actions.status import process, status_of

    with open_brain(context) as brain, resumable("run the same command to go on."):
        with progress_bar() as progress:
            tally = collect.import_files(
                brain,
                paths,
                dry_run=dry_run,
                date_order=date_order,
                encoding=encoding,
                blobs=blobs,
                progress=progress,
                warn=remark,
            )
        _say_tally(tally, dry_run)
        if dry_run:
            return
        with progress_bar() as progress:
            status = (
                status_of(brain) if no_process else process(brain, model=False, progress=progress)
            )
        say(*status.items.lines(), *status.advice)
        if tally.notes and not no_process:
            remark(*collect.left_after_import(brain))


@app.command()
def sync(
    context: typer.Context,
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Default: folder under [sync].")
    ] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Read every file, and write damaged ones anew.")
    ] = False,
    anew: Annotated[
        bool, typer.Option("--anew", help="Start again in a folder that you emptied or deleted.")
    ] = False,
) -> None:
    """Exchange entries with a shared folder, and take in its inbox. No page is fetched."""
    from brainmail.actions import collect

    with open_brain(context) as brain, progress_bar() as progress:
        report = collect.sync(brain, folder, verify=verify, anew=anew, progress=progress)
    say(*report.lines())
    remark(*report.warnings())
    if report.notes:
        remark('"brainmail process" or "brainmail run" reads the new notes.')
