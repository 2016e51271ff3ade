"""The JSON that browsers and reading apps export: records of links, in lists or in folders."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from brainmail.errors import BrainmailError
from brainmail.sources.files import fields
from brainmail.sources.files.fields import FIELD_NAMES, FIELD_OF, json_keys, name_for, plain_name
from brainmail.sources.files.rows import Highlight, LinkRow, folder_tags

Record = dict[str, Any]  # by plain name

# Only these lead to links, so a browser's history or a list of feeds is never taken for saves.
_HOLDERS = {
    *("roots", "children", "bookmarks", "links", "items", "entries", "articles", "posts", "list"),
    *("documents", "results", "data", "collections", "folders", "embedded", "windows", "tabs"),
}
_BETWEEN_VALUES = re.compile(r"(?:\s|(?:```|//|#)[^\r\n]*|/\*.*?\*/)*+")  # as pasted, or commented
_START = re.compile(rf'{_BETWEEN_VALUES.pattern}(\[\s*)?\{{\s*"')
_TAG_NAMES = ("name", "label", "tag", "title")
_DEEPEST = 100


def is_records(head: str, *, named: bool) -> bool:
    """A file that was found among others must have dated links, in a list that may hold saves."""
    if not (start := _START.match(head)):
        return False
    keys = json_keys(head)
    has_dated_links = {"url", "date"} <= {FIELD_OF.get(key) for key in keys}
    return named or (has_dated_links and bool(start[1] or keys & _HOLDERS))


def read_records(text: str, label: str) -> list[LinkRow]:
    """Return a row for each link, numbered in order. The text may be JSON Lines."""
    rows = [row for document in _documents(text, label) for row in _JsonDocument(document).rows()]
    return [replace(row, line=number) for number, row in enumerate(rows, 1)]


def _documents(text: str, label: str) -> Iterator[object]:
    # Numbers stay as they were written, for the reader of dates to judge.
    decoder, end = json.JSONDecoder(parse_int=str, parse_float=str, strict=False), 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        try:
            document, end = decoder.raw_decode(text, gap.end())
        except (json.JSONDecodeError, RecursionError) as error:
            raise BrainmailError(
                f"{label}, line {getattr(error, 'lineno', 1)}: this is not valid JSON, or is cut"
                " short. Export it again, or correct that line."
            ) from None
        yield document


class _JsonDocument:
    def __init__(self, document: object) -> None:
        self._document = document
        top = _record(document)
        # Linkwarden and Karakeep list their folders side by side, each with its parent's id.
        listed = (_record(it) for key in ("collections", "lists") for it in _members(top.get(key)))
        self._folders = {_text(it.get("id")): it for it in listed if it.get("type") != "smart"}
        self._folders.pop("", None)
        self._pinned = {_text(_record(it).get("url")) for it in _members(top.get("pinnedlinks"))}

    def rows(self) -> Iterator[LinkRow]:
        return self._rows_in(self._document, (), 0, is_root=True)

    def _rows_in(
        self, value: object, path: tuple[str, ...], depth: int, *, is_root: bool = False
    ) -> Iterator[LinkRow]:
        record = _record(value)
        if depth > _DEEPEST or record.get("root") == "tagsFolder":  # Firefox's copies, by tag
            return
        holders = [key for key in record if key in _HOLDERS and type(record[key]) in (dict, list)]
        if _is_save(record) and (depth or not holders):
            yield self._row(record, path)
            return
        if not holders:  # a list, or an object that has its members by id
            for member in _members(value):
                yield from self._rows_in(member, path, depth + 1, is_root=is_root)
            return
        if not (is_root or "root" in record):  # a browser names its own in the user's language
            name = _text(record.get(name_for("title", record) or ""))
            path = (*path, *self._path_to(record.get("parentid")), name)
        for key in holders:
            yield from self._rows_in(record[key], path, depth + 1, is_root=key == "roots")

    def _path_to(self, id: object) -> list[str]:
        names: list[str] = []
        while (folder := self._folders.get(_text(id))) and len(names) < _DEEPEST:
            names.insert(0, _text(folder.get("name")))
            id = folder.get("parentid")
        return names

    def _row(self, record: Record, path: tuple[str, ...]) -> LinkRow:
        inner = _record(record.get("content"))  # Karakeep's link or text
        record = record | {"content": inner.get("text", record.get("content"))}
        values = {key: text for key, value in (inner | record).items() if (text := _text(value))}
        _settle_description(values, record)
        found = {field: values.get(name_for(field, values) or "", "") for field in FIELD_NAMES}
        lists = (name for id in _members(record.get("lists")) for name in self._path_to(id))
        folders = folder_tags([*path, *lists, *found["folder"].split("/")])
        return LinkRow(
            line=0,
            url=found["url"],
            title=found["title"],
            words="\n".join(filter(None, [found["note"], found["quote"], *_annos(record)])),
            tags=(*_tags(record), *folders),
            date=found["date"],
            date_name=name_for("date", values) or "",
            aside=found["blurb"],
            copy=found["copy"],
            file=found["file"],
            is_read=fields.is_read(values),
            is_starred=fields.is_starred(values) or found["url"] in self._pinned,
            is_from_feed=fields.is_from_feed(values),
            highlights=_highlights(record),
        )


def _is_save(record: Record) -> bool:
    has_url = any(isinstance(record.get(name), str) for name in FIELD_NAMES["url"])
    return has_url or ("content" in record and name_for("date", record) is not None)


def _settle_description(values: dict[str, str], record: Record) -> None:
    """It is the title to Pinboard, the page's own words to an app that has more, else a note."""
    if "extended" in record or not name_for("title", record):
        values.setdefault("title", values.pop("description", ""))
    elif name_for("note", record) != "description" or {"publishedat", "author"} & record.keys():
        values.setdefault("excerpt", values.pop("description", ""))


def _tags(record: Record) -> list[str]:
    tags = record.get(name_for("tags", record) or "")
    if isinstance(tags, str):
        return tags.split() if "extended" in record else fields.tags_in(tags)  # Pinboard has spaces
    return [_tag_name(tag) for tag in _members(tags)]


def _tag_name(tag: object) -> str:
    named = _record(tag)
    return _text(tag) or next(filter(None, (_text(named.get(k)) for k in _TAG_NAMES)), "")


def _annos(record: Record) -> Iterator[str]:
    """Yield the description that Firefox once kept among a bookmark's own annotations."""
    for anno in map(_record, _members(record.get("annos"))):
        if anno.get("name") == "bookmarkProperties/description":
            yield _text(anno.get("value"))


def _highlights(record: Record) -> tuple[Highlight, ...]:
    """Return a record's highlights. In one, `text` is the remark if the passage has another key."""
    found = []
    for value in (*_members(record.get("annotations")), *_members(record.get("highlights"))):
        said = {key: _text(each) for key, each in _record(value).items()} or {"text": _text(value)}
        quote_key = next((key for key in ("quote", "content", "exact") if key in said), "text")
        quote = said.pop(quote_key, "")
        remark = next(filter(None, map(said.get, ("note", "comment", "annotation", "text"))), "")
        if quote or remark:
            found.append(Highlight(remark, quote, said.get(name_for("date", said) or "", "")))
    return tuple(found)


def _record(value: object) -> Record:
    return {plain_name(k): each for k, each in value.items()} if isinstance(value, dict) else {}


def _members(value: object) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value if type(value) is list else []


def _text(value: object) -> str:
    return str(value).strip() if isinstance(value, str | bool) else ""
