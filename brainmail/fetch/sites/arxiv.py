"""A paper on arXiv, from the host that arXiv asks programs to use."""

import re
from dataclasses import replace

from brainmail.fetch.download import Downloader
from brainmail.fetch.failures import unless_refused
from brainmail.fetch.paging import continued
from brainmail.fetch.sites.answers import Answers, Requests
from brainmail.media import types
from brainmail.media.days import day_in
from brainmail.media.markup import meta, parse
from brainmail.media.values import Page, ReadError
from brainmail.text.characters import one_line
from brainmail.text.url_shapes import paper_id

_HOST = "https://export.arxiv.org"
_INTRODUCTION = re.compile(r"^(?:#+ )?(?:[1I]\\?\.? )?Introduction$", re.IGNORECASE | re.MULTILINE)


def retrieve(downloader: Downloader, url: str) -> Requests:
    paper = paper_id(url)
    abstract = downloader.get(f"{_HOST}/abs/{paper}")
    return {"abstract": abstract, "pdf": unless_refused(downloader.get, f"{_HOST}/pdf/{paper}")}


def read(answers: Answers) -> Page:
    """Take the title and abstract from the page, as a PDF mixes them with authors and stamps."""
    listing = answers["abstract"]
    tree = parse(listing.body, listing.content_type)
    labels = meta(tree)
    abstract = one_line(labels.get("citation_abstract", ""))
    page = _paper(answers, abstract) or (Page("", abstract) if abstract else types.read(listing))
    # Each is given as "Surname, First names".
    names = (each.get("content", "") for each in tree.iterfind(".//meta[@name='citation_author']"))
    return replace(
        page,
        title=one_line(labels.get("citation_title", page.title)),
        addresses=tuple(each.url.replace(_HOST, "https://arxiv.org") for each in answers.values()),
        genre="paper",
        author=", ".join(one_line(" ".join(name.split(",", 1)[::-1])) for name in names),
        published=day_in(labels.get("citation_date", "").replace("/", "-")),
        description=abstract,
    )


def _paper(answers: Answers, abstract: str) -> Page | None:
    try:
        paper = types.read(answers["pdf"]) if "pdf" in answers else None
    except ReadError:
        return None
    if not (paper and abstract and (start := _INTRODUCTION.search(paper.text))):
        return paper
    written = _INTRODUCTION.search(paper.markdown)
    body = replace(
        paper,
        text=paper.text[start.start() :],
        shape=paper.shape[paper.text.count("\n", 0, start.start()) :],
        markdown=paper.markdown[written.start() :] if written else "",
    )
    return continued(Page(paper.title, abstract), body)
