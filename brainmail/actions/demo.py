"""The sample mailbox and its pages, and reading them into a throw-away home."""

import tempfile
import tomllib
from datetime import datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from functools import cache
from pathlib import Path
from typing import Any, cast

from brainmail import clock
from brainmail.actions.personal import annotate
from brainmail.brain import Brain
from brainmail.config import FILE_NAME
from brainmail.fetch.download import Downloader, status_error
from brainmail.mail.parsing import parse_message
from brainmail.media.values import Resource
from brainmail.outgoing.rendering import Renderer
from brainmail.progress import Progress
from brainmail.sources.intake import Intake
from brainmail.sources.source import Given
from brainmail.templating import TEMPLATES, render

ADDRESS = "me@example.com"

_CONFIG = f"""\
[me]
addresses = ["{ADDRESS}"]

[model]
provider = "none"

[search]
embeddings = "none"
"""


@cache
def _sample() -> dict[str, Any]:
    return tomllib.loads((TEMPLATES / "demo/sample.toml").read_text("utf-8"))


def mailbox(now: datetime) -> list[bytes]:
    """Return the mails, dated back from now so that some are today's and some are backlog."""
    mails = []
    for number, fields in enumerate(_sample()["mail"]):
        age = timedelta(days=fields.get("days_ago", 0), minutes=fields.get("minutes_ago", 0))
        mail = EmailMessage()
        mail["From"], mail["To"] = fields.get("from", ADDRESS), ADDRESS
        mail["Subject"] = fields.get("subject", "")
        mail["Date"] = format_datetime(now - age)
        mail["Message-ID"] = f"<sample-{number}@example.com>"
        mail.set_content(fields["body"])
        mails.append(mail.as_bytes())
    return mails


class SampleWeb(Downloader):
    """Serves the sample's pages, and 404 for any other address."""

    def get(self, url: str, *, opening: bool = False) -> Resource:
        import httpx
        from markdown_it import MarkdownIt

        page = next((page for page in _sample()["page"] if page["url"] == url), None)
        if page is None:
            raise status_error(404, httpx.Headers(), b"")
        article = MarkdownIt().render(page["text"])
        html = render("demo/page.html.j2", title=page["title"], article=article)
        return Resource(url, 200, "text/html; charset=utf-8", html.encode())

    def ask(self, url: str, payload: object = None) -> Resource:
        return self.get(url)

    def picture(self, url: str) -> Resource:
        return self.get(url)


def open_demo(progress: Progress) -> Brain:
    """Return a new home in which the sample has been read, summarised and tagged."""
    home = Path(tempfile.mkdtemp(prefix="brainmail-demo-"))
    (home / FILE_NAME).write_text(_CONFIG)
    brain = Brain(home, downloader=SampleWeb)
    now = clock.now().astimezone(brain.config.zone)
    messages = [parse_message(raw, brain.config.me, arrived=now) for raw in mailbox(now)]
    Intake(brain.timeline).take(Given("imap", messages))
    brain.process(progress=progress)
    items = {item.url: item for item in brain.items()}
    for remark in _sample()["remark"]:
        annotate(brain.library, items[remark["url"]], remark["text"], remark["quote"])
    return brain


def write_digest(brain: Brain) -> list[str]:
    """Write the sample's digest as HTML into its home, and return it as text, with that path."""
    content, renderer = brain.digest_sender.compose(), Renderer(brain.config, brain.timeline)
    page = cast(Path, brain.home) / "digest.html"
    page.write_text(renderer.html(content), encoding="utf-8")
    return [
        f"Subject: {content.subject}",
        "",
        renderer.text(content),
        f"The digest as HTML: {page}",
    ]
