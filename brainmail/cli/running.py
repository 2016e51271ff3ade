"""Commands that do the work or serve the library, and report how it stands."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from brainmail.cli.console import (
    AsJson,
    home_of,
    open_brain,
    open_to_read,
    progress_bar,
    remark,
    say,
    say_json,
)
from brainmail.text.wording import count_of

if TYPE_CHECKING:
    from brainmail.brain import Brain

app = typer.Typer()

PortOption = Annotated[
    int | None, typer.Option(min=0, max=65535, metavar="N", help="The port; 0 picks a free one.")
]


@app.command()
def run(
    context: typer.Context,
    once: Annotated[
        bool, typer.Option("--once", help="One pass, leaving the backlog's model work.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Only see whether it would start.")
    ] = False,
) -> None:
    """Poll, process, and send the digest when it is due."""
    from brainmail.running import daemon

    home = home_of(context)
    if not daemon.run(
        home, once=once, check=check, page=_web_page, warn=remark, progress_bar=progress_bar
    ):
        raise typer.Exit(1)


@contextmanager
def _web_page(brain: "Brain") -> Iterator[None]:
    if not brain.config.web.enabled:
        yield
        return
    from brainmail.web.server import serving

    with serving(brain, brain.config.web.port) as sign_in_url:
        say(sign_in_url)
        yield


@app.command()
def process(context: typer.Context) -> None:
    """Run the agents until nothing is due now, and answer the replies that were polled."""
    from brainmail.actions.digests import are_mailed
    from brainmail.actions.status import process
    from brainmail.conversation.replies import Conversation

    with open_brain(context) as brain:
        with progress_bar() as progress:
            status = process(brain, progress=progress)
        say(*status.items.lines())
        remark(*status.obstacles())
        if are_mailed(brain) and (sent := Conversation(brain).answer_all()):
            say(f"Answered {count_of(sent, 'reply', 'replies')}.")


@app.command()
def status(
    context: typer.Context,
    as_json: AsJson = False,
    stale_after: Annotated[
        str | None,
        typer.Option(
            metavar="TIME",
            help="Exit with 1 unless a poll has succeeded within this time, such as 30m or 2h.",
        ),
    ] = None,
) -> None:
    """Show the counts, the last poll and digest, and what is stuck."""
    from brainmail.actions.status import parse_duration, status_of

    limit = None if stale_after is None else parse_duration(stale_after)
    with open_to_read(context, status_of) as brain:
        status = status_of(brain)
    if as_json:
        say_json(status.json())
    else:
        say(*status.lines(brain.config.zone))
    if limit is not None:
        status.check_polled_within(limit)


@app.command()
def serve(context: typer.Context, port: PortOption = None) -> None:
    """Serve the web page on this machine, and print its sign-in URL."""
    with open_brain(context) as brain:
        _serve_until_stopped(brain, brain.config.web.port if port is None else port)


def _serve_until_stopped(
    brain: "Brain", port: int, on_ready: Callable[[str], object] = lambda url: None
) -> None:
    from brainmail.running import daemon
    from brainmail.web.server import serving

    @contextmanager
    def page() -> Iterator[None]:
        with serving(brain, port) as url:
            say(url)
            remark("Open that address to sign in. Ctrl-C stops the page.")
            on_ready(url)
            yield

    daemon.serve(brain, page())


def _open_in_browser(url: str) -> None:
    """Open the page, unless the output is a pipe: a script that reads the URL wants no window."""
    import webbrowser

    if sys.stdout.isatty():
        webbrowser.open(url)


@app.command()
def mcp(
    context: typer.Context,
    allow_add: Annotated[
        bool, typer.Option("--allow-add", help="Let the assistant save notes and links.")
    ] = False,
) -> None:
    """Serve the library to another assistant, by MCP over standard input and output."""
    from brainmail.mcp.server import make_server

    with open_brain(context) as brain:
        make_server(brain, allow_add=allow_add).run("stdio")


@app.command()
def demo(
    serve: Annotated[bool, typer.Option("--serve", help="Open the web page on it.")] = False,
    port: PortOption = 0,
) -> None:
    """Run the whole job on a bundled sample, offline, in a throw-away home."""
    from brainmail.actions.demo import open_demo, write_digest
    from brainmail.brain import Brain

    with progress_bar() as progress:
        brain = open_demo(progress)
    if serve:
        brain.close()
        # Opened anew, so that a link added on the page is sought on the real web.
        with Brain(brain.home) as reopened:
            _serve_until_stopped(reopened, port or 0, _open_in_browser)
        return
    with brain:
        say(*write_digest(brain))
        remark(f"To look around: brainmail --home {brain.home} list")
