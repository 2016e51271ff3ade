"""A GitHub repository's README, an issue or pull request, and a file.

The API allows 60 requests an hour without a key, so files come from the raw host instead.
"""

from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote

from lxml.html import HtmlElement
from lxml.html import builder as tags
from pydantic import BaseModel, RootModel

from brainmail.fetch.download import Downloader
from brainmail.fetch.failures import if_possible, unless_refused
from brainmail.fetch.sites.answers import (
    Answers,
    Requests,
    if_valid,
    only_first,
    parsed,
    unexpected,
)
from brainmail.media.days import day_in
from brainmail.media.html.writing import page_of
from brainmail.media.markup import decode
from brainmail.media.plain import markdown_tree
from brainmail.media.threads.posts import Post, plain_body, thread_page
from brainmail.media.types import read
from brainmail.media.values import Page, Resource
from brainmail.text.characters import one_line, scrubbed
from brainmail.text.urls import split_url, web_address

_SITE = "https://github.com"
_API = "https://api.github.com/repos"
_RAW = "https://raw.githubusercontent.com"
_MARKDOWN = {"md", "markdown", "mdx"}
_PROSE = {"", "txt", "rst", "adoc", "org"}


class _Repository(BaseModel):
    created_at: str
    description: str | None = None


class _Readme(BaseModel):
    download_url: str


class _User(BaseModel):
    login: str


class _Comment(BaseModel):
    created_at: str
    user: _User | None = None
    body: str | None = None


class _Issue(_Comment):
    title: str
    html_url: str
    comments: int = 0


class _Cell(BaseModel):
    cell_type: str
    source: str | list[str]


class _Notebook(BaseModel):
    cells: list[_Cell]


def retrieve_repository(downloader: Downloader, url: str, name: str) -> Requests:
    readme = unless_refused(downloader.ask, f"{_RAW}/{name}/HEAD/README.md")
    if readme is None:
        found = parsed(_Readme, downloader.ask(f"{_API}/{name}/readme"))
        readme = downloader.ask(found.download_url)
    return {"readme": readme, "about": if_possible(downloader.ask, f"{_API}/{name}")}


def read_repository(answers: Answers) -> Page:
    name, _ = _place(answers["readme"])
    about = if_valid(_Repository, answers.get("about")) or _Repository(created_at="")
    description = one_line(about.description or "")
    return replace(
        _document(answers["readme"]),
        title=f"{name}: {description}" if description else name,
        addresses=(f"{_SITE}/{name}",),
        genre="repository",
        published=day_in(about.created_at),
        description=description,
    )


def retrieve_issue(downloader: Downloader, url: str, name: str, number: str) -> Requests:
    address = f"{_API}/{name}/issues/{number}"  # a pull request is an issue too
    issue = downloader.ask(address)
    if not parsed(_Issue, issue).comments:
        return {"issue": issue}
    return {"issue": issue, "comments": downloader.ask(f"{address}/comments?per_page=100")}


def read_issue(answers: Answers) -> Page:
    issue = parsed(_Issue, answers["issue"])
    listing = if_valid(RootModel[list[_Comment]], answers.get("comments"))
    comments = listing.root if listing else []
    issue.body = issue.body or issue.title
    posts = [
        Post(
            markdown_tree(each.body or ""),
            each.user.login if each.user else "",
            day_in(each.created_at),
        )
        for each in (issue, *comments)
    ]
    return replace(
        thread_page(posts, issue.html_url, issue.title),
        addresses=(issue.html_url,),
        notices=only_first(len(comments), issue.comments, "comments"),
    )


def retrieve_file(downloader: Downloader, url: str, name: str) -> Requests:
    file = downloader.ask(f"{_RAW}/{name}/{split_url(url).path.split('/', 4)[-1]}")
    if b"\0" in file.body and not file.body.startswith(b"%PDF-"):
        raise unexpected()
    return {"file": file}


def read_file(answers: Answers) -> Page:
    file = answers["file"]
    name, path = _place(file)
    page = read(file) if file.body.startswith(b"%PDF-") else _document(file)
    title = page.title or f"{unquote(path.partition('/')[2])} in {name}"
    return replace(page, title=title, addresses=(f"{_SITE}/{name}/blob/{path}",))


def _place(file: Resource) -> tuple[str, str]:
    """Return a raw file's repository, and its path with the branch in front."""
    owner, _, rest = split_url(file.url).path.lstrip("/").partition("/")
    repository, _, path = rest.partition("/")
    return f"{owner}/{repository}", path


def _document(file: Resource) -> Page:
    name, path = _place(file)
    body = _body(file, PurePosixPath(path))
    # A relative link leads to another file's page, but a picture to the file itself.
    for picture in body.iter("img"):
        picture.set("src", web_address(file.url, picture.get("src", "")) or "")
    page = page_of(body, f"{_SITE}/{name}/blob/{path}")
    return replace(page, author=name.partition("/")[0])


def _body(file: Resource, path: PurePosixPath) -> HtmlElement:
    source, ending = scrubbed(decode(file.body, file.content_type)), path.suffix[1:].lower()
    if ending in _MARKDOWN:
        return markdown_tree(source)
    if ending == "ipynb" and (notebook := if_valid(_Notebook, file)):
        cells = [(cell.cell_type, "".join(cell.source)) for cell in notebook.cells]
        parts = (markdown_tree(s) if kind == "markdown" else _code(s, "") for kind, s in cells)
        return tags.DIV(*parts)
    is_prose = ending in _PROSE and (ending or path.name.isupper())  # README, but not Makefile
    return plain_body(source) if is_prose else _code(source, ending)


def _code(source: str, language: str) -> HtmlElement:
    return tags.PRE(scrubbed(source), {"data-lang": one_line(language)})
