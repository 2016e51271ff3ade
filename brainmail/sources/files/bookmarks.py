"""The bookmark HTML that browsers and reading apps export."""

import re
from dataclasses import replace
from html.parser import HTMLParser

from brainmail.sources.files import fields
from brainmail.sources.files.fields import plain_name
from brainmail.sources.files.rows import LinkRow, folder_tags

_STOCK_FOLDER_MARKS = {"personal_toolbar_folder", "unfiled_bookmarks_folder"}
_EXPORTED_ATTRIBUTES = {"href", "add_date", "tags"}
_TEXT_TAGS = {"a", "dd", "h1", "h3"}
_STRUCTURE_TAGS = _TEXT_TAGS | {"dl", "dt", "li", "ol", "ul"}
MAX_FOLDER_DEPTH = 20
_LINKDING_ARCHIVE = re.compile(r"\blinkding:(?:bookmarks\.)?archived\b")


def read_bookmarks(text: str) -> list[LinkRow]:
    reader = _BookmarkParser()
    reader.feed(text)
    reader.end_text()
    return reader.rows


class _BookmarkParser(HTMLParser):
    """Follows the tags in order. The format closes few of them, so a tree would nest wrongly."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[LinkRow] = []
        self._folders: list[str] = []
        self._heading = ""  # names the list that opens next
        self._open = ""  # the tag whose text is being gathered
        self._previous = ""
        self._text: list[str] = []
        self._cited: list[str] = []  # the links in that text
        self._outermost = ""  # the heading of the outermost list, unless it is the file's title

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        if tag in ("br", "li"):
            self._text.append("\n")
        if self._is_in_description(tag) and "add_date" not in values:
            self._cited += filter(None, [values.get("href")])
            return
        if tag not in _STRUCTURE_TAGS:
            return
        self.end_text()
        if tag in _TEXT_TAGS and not _STOCK_FOLDER_MARKS & values.keys():
            self._open = tag
        if tag == "a":
            self.rows.append(self._row(values))
        elif tag == "dt":
            self._heading = self._previous = ""
        elif tag in ("dl", "ol", "ul"):
            if not self._folders:  # Safari has no outer list, and Pocket one under each heading
                self._outermost = self._heading if self._previous == "h3" or tag == "ul" else ""
            # Above a browser's outermost list stands the file's title, in the user's language.
            self._folders.append(self._heading if self._folders or tag == "ol" else "")
            self._heading = ""

    def _is_in_description(self, tag: str) -> bool:
        """A description may have links and lists of its own."""
        return self._open == "dd" and tag in ("a", "li", "ol", "ul")

    def handle_endtag(self, tag: str) -> None:
        if self._is_in_description(tag):
            return
        if tag in _STRUCTURE_TAGS:
            self.end_text()
        if tag in ("dl", "ol", "ul") and self._folders:
            self._folders.pop()

    def handle_data(self, data: str) -> None:
        self._text.append(data)

    def end_text(self) -> None:
        text = "".join(self._text)
        if self._open == "a":
            self.rows[-1] = replace(self.rows[-1], title=text)
        elif self._open == "dd" and self._previous == "a":
            self.rows[-1] = replace(self.rows[-1], words=text, aside="\n".join(self._cited))
        elif self._open in ("h1", "h3"):
            self._heading = text
        self._previous = self._open or self._previous
        self._open, self._text, self._cited = "", [], []

    def _row(self, values: dict[str, str]) -> LinkRow:
        folders = folder_tags(self._folders[-MAX_FOLDER_DEPTH:])
        said = {plain_name(name.removeprefix("data-")): value for name, value in values.items()}
        said["folder"] = self._outermost or "".join(self._folders[:1])
        is_archived = _LINKDING_ARCHIVE.search(values.get("tags", ""))
        return LinkRow(
            line=self.getpos()[0],
            url=values.get("href", ""),
            tags=(*values.get("tags", "").split(","), *folders),
            date=values.get("add_date") or values.get("time_added", ""),
            date_name="adddate" if "add_date" in values else "timeadded",
            is_exported=values.keys() == _EXPORTED_ATTRIBUTES,
            more_tags=folder_tags([self._outermost]),
            is_read=fields.is_read(said) or bool(is_archived),
            is_starred=fields.is_starred(said),
        )
