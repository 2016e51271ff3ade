"""What a reader takes, what it returns, and what it raises."""

from dataclasses import dataclass, replace

from brainmail.text.shape import Genre

MAX_CHARACTERS = 5_000_000
MAX_LINKS = 100
LONGEST_TITLE = 300
INDEX_PAGE = "redirected to index page"


@dataclass(frozen=True)
class Resource:
    """A page or file as it came. `url` is where the redirects ended, or "" for an attachment."""

    url: str
    status: int
    content_type: str
    body: bytes
    moved: bool = False  # it was reached by redirects, all of them permanent
    link: str = ""  # the saved address that led to it, for a reader to compare with `url`
    role: str = ""  # what it is among the responses for a link, if not the link's own page


@dataclass(frozen=True)
class Page:
    """An article. `text` is plain, one paragraph a line; `language` is "" if none is declared.

    `addresses` are where it was read, then any that it claims for itself, which may be wrong.
    `links` are those in its body. An `archived` page came from the Wayback Machine.
    `markdown` is the same article with its form, and `shape` has a mark for each line of `text`.
    """

    title: str
    text: str
    language: str = ""
    addresses: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    archived: bool = False
    notices: tuple[str, ...] = ()  # a sentence for each limit that was reached
    markdown: str = ""
    shape: str = ""
    genre: Genre = "article"
    author: str = ""  # several are joined by ", "
    published: str = ""  # YYYY-MM-DD
    description: str = ""  # what the page says of itself


class ReadError(Exception):
    """A link or file could not be read. The message is a sentence for the user.

    `reason` is a short fixed phrase to count by. A `passing` fault is worth another try, no sooner
    than `retry_after` seconds if the site named a time. A `dead` link may live on in an archive.
    An `unanswered` request did not reach the site, so the fault may be this machine's network's.
    """

    def __init__(
        self,
        reason: str,
        message: str = "",
        *,
        passing: bool = False,
        retry_after: float | None = None,
        dead: bool = False,
        unanswered: bool = False,
    ) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.passing = passing
        self.retry_after = retry_after
        self.dead = dead
        self.unanswered = unanswered
        self.at = ""  # the address that failed, which after a redirect is not the link's
        self.status = 0  # the HTTP status, if that was the fault
        self.shown = ""  # a hash of what a wall said

    def __str__(self) -> str:
        return str(self.args[1] or self.reason)


def gone_to_index(*, is_home: bool) -> ReadError:
    """Return the error for a link that leads to a home or index page in its article's place."""
    reason = "redirected to home page" if is_home else INDEX_PAGE
    place = "a home page" if is_home else "an index page"
    return ReadError(reason, f"The article is gone: its link now leads to {place}.", dead=True)


def within_limit(text: str) -> tuple[str, tuple[str, ...]]:
    """Return as much of the text as is read, and a notice if that is not all."""
    notice = f"Only the first {MAX_CHARACTERS:,} characters of the text were read."
    return text[:MAX_CHARACTERS], (notice,) if len(text) > MAX_CHARACTERS else ()


def cut_to_limit(page: Page) -> Page:
    """Return as much of the page as is read, with a notice if that is not all."""
    text, notices = within_limit(page.text)
    return replace(
        page,
        text=text,
        shape=page.shape[: text.count("\n") + 1],
        markdown="" if notices else page.markdown,  # it cannot be cut at the same place
        notices=(*page.notices, *notices),
    )
