"""The files that an export keeps beside its list of links: articles' texts, and highlights."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from brainmail.sources.files.records import read_records
from brainmail.sources.files.rows import Highlight, LinkRow
from brainmail.sources.files.walk import SourceFile
from brainmail.text.characters import decoded

_FILE_NAME = re.compile(r"\w[\w.%-]{0,250}")
_COMPANION = re.compile(
    r"(?:^|/)(?:content/[^/]+\.html|content_\d+\.html|annotations/part_\d+\.json"
    r"|highlights/[^/]+\.md)$"
)


def is_companion(file: SourceFile) -> bool:
    """Whether a file that was found belongs to a list of links, and is read with that."""
    return not file.named and bool(_COMPANION.search("/".join(file.parts[1:])))


def with_companions(rows: list[LinkRow], file: SourceFile) -> list[LinkRow]:
    """Add what Omnivore and Matter keep in a file for each link, and Pocket in one for all."""
    name = f"annotations/{PurePosixPath(file.parts[-1]).stem}.json"
    text = _text(file, name) if name.startswith("annotations/part_") else ""
    marked = {row.url: row.highlights for row in read_records(text, f"{name} of {file.label}")}
    rows = [replace(row, highlights=marked.get(row.url, row.highlights)) for row in rows]
    return [_with_own_files(row, file) if _FILE_NAME.fullmatch(row.file) else row for row in rows]


def _with_own_files(row: LinkRow, file: SourceFile) -> LinkRow:
    page = row.file if row.file.endswith(".html") else f"content/{row.file}.html"
    highlights = _in_markdown(_text(file, f"highlights/{row.file}.md"))
    return replace(
        row, copy=row.copy or _text(file, page), highlights=(*row.highlights, *highlights)
    )


def _in_markdown(text: str) -> Iterator[Highlight]:
    """Read Omnivore's form: each passage is a quotation, and its remark follows it."""
    for part in re.split(r"\n\n+(?=> )", text):
        quote, _, remark = part.partition("\n\n") if part.startswith("> ") else ("", "", part)
        if part.strip():
            yield Highlight(remark.strip(), re.sub(r"(?m)^> ?", "", quote).strip())


def _text(file: SourceFile, name: str) -> str:
    companion = file.beside(name)
    return decoded(b"".join(companion.chunks()), "utf-8") if companion else ""
