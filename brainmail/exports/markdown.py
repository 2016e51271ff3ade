"""Items as a folder of Markdown notes, which keep their form in Obsidian.

Saved text is escaped, so nothing in a note would run or be fetched. A manifest holds the hash of
each file as it was exported. Only a file that still has that hash is ever replaced or removed.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from brainmail.atomic import make_private, write_atomically
from brainmail.errors import BrainmailError, UsageError
from brainmail.hashing import file_hash
from brainmail.library.item import Annotation, File, Item
from brainmail.library.library import Library
from brainmail.library.media import pictures_of
from brainmail.media.types import is_shown_inline
from brainmail.progress import Progress, silent
from brainmail.text.characters import scrubbed
from brainmail.text.markdown import escaped

ATTACHMENTS = "attachments"
MANIFEST = ".brainmail-export.json"

_NAME_BYTES = 120  # leaves room for the id and for a draft's name within any file system's 255
_NOT_IN_NAME = re.compile(r'[\s\\/:*?"<>|#^\[\]%`$=\u202a-\u202e\u2066-\u2069]+')
# YAML ends a line at some of these, and template plug-ins run what follows "<%".
_NOT_BARE_IN_YAML = re.compile(r"[<\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")

_LIST_ITEM = re.compile(r"([ \t]*)([-*+•◦]|\d{1,9}[.)]) +(\[[ xX]\] )?(\S.*)")
_NEST = r"(?:[ >]|- |\d{1,9}\. )*"  # the quotations and list items that a line is in
_FENCE = re.compile(rf"({_NEST})(`{{3,}})([^`]*)")
_HEADING = re.compile(rf"^({_NEST})(#{{1,6}}) ")
_INLINE = re.compile(
    r"\\.|(?P<ticks>`+)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
    r"|(?P<in_link>\[)?!\[(?P<alt>(?:\\.|[^\\\]])*)\]\((?P<url>[^)\s]*)\)"
)
_JOINER = "\u2060"  # invisible, and enough to keep a plug-in from taking code for a command
_TOP_HEADING = 3  # the note's title and its sections stand above


def note_name(item: Item) -> str:
    return f"{_name(item.title)} ({item.id[:8]}).md"


def attachment_name(file: File) -> str:
    ending = PurePosixPath(file.name).suffix
    ending = ending if re.fullmatch(r"\.\w{1,10}", ending, re.A) else ""
    return f"{ATTACHMENTS}/{_name(file.name.removesuffix(ending))} ({_name(file.blob[:8])}){ending}"


def note_of(item: Item, article: str, aside: str) -> str:
    """Return an item's file. `article` is Markdown that is fit for it."""
    return "\n\n".join([_front_matter(item), *_body(item, article, aside)]) + "\n"


def _front_matter(item: Item) -> str:
    fields = {
        "id": item.id,
        "title": item.title,
        "url": item.url,
        "site": item.site,
        "author": item.author,
        "state": item.state,
        "summary_by": item.summary_by,
        "done": item.done,
        "starred": item.starred,
        "tags": [tag for topic in item.topics if (tag := "-".join(re.findall(r"\w+", topic)))],
    }
    lines = [f"{key}: {_yaml(value)}" for key, value in fields.items() if value]
    lines += [f"published: {item.published}"] if item.published else []
    lines += [f"remind_on: {item.remind_on}"] if item.remind_on else []
    saved_at = f"saved_at: {item.saved_at.isoformat(timespec='seconds')}"
    return "\n".join(["---", *lines, saved_at, "---"])


def _body(item: Item, article: str, aside: str) -> Iterator[str]:
    yield f"# {escaped(item.title)}"
    addresses = (replace(item, url=save.url).web_link for save in item.saves)
    for url in filter(None, dict.fromkeys(addresses)):
        yield "<" + quote(url, safe="%/:?#@!$&'()*+,;=[]~") + ">"
    if item.topics:
        yield "Topics: " + ", ".join(f"[[{_name(topic)}]]" for topic in item.topics)
    for file in item.files:
        yield f"{'!' if is_shown_inline(file.media_type) else ''}[[{attachment_name(file)}]]"
    sections = {
        "Note": _note_markdown(item.note),
        "Remarks and highlights": "\n\n".join(map(_annotation, item.annotations)),
        "Not read": escaped(item.error or ""),
        "Notice": escaped("\n\n".join(item.notices)),
        "What it shows": escaped(f"As {item.described_by} sees it: {item.description}")
        if item.description
        else "",
        "Summary": "" if item.is_only_described else escaped(item.summary or ""),
        "Text": article,
        "Set aside": escaped(aside),
    }
    yield from (f"## {heading}\n\n{content}" for heading, content in sections.items() if content)


def _annotation(annotation: Annotation) -> str:
    passage = "\n".join(f"> {line}" for line in escaped(annotation.quote or "").splitlines())
    parts = (f"**{annotation.at:%Y-%m-%d}**", passage, _note_markdown(annotation.text))
    return "\n\n".join(filter(None, parts))


def _yaml(value: object) -> str:
    """Return a value as JSON, which is YAML and quotes every string."""
    text = json.dumps(value, ensure_ascii=False)
    return _NOT_BARE_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _name(text: str) -> str:
    """Return what can stand in a wiki link, and in a file's name on any system."""
    name = _NOT_IN_NAME.sub(" ", scrubbed(text)).lstrip(". ")
    return name.encode()[:_NAME_BYTES].decode(errors="ignore").rstrip(". ") or "Untitled"


@dataclass
class VaultReport:
    items: int = 0
    written: int = 0
    removed: int = 0
    edited: list[str] = field(default_factory=list)  # out of date, and left as the user has them


def export_vault(library: Library, folder: Path, progress: Progress = silent) -> VaultReport:
    """Bring a folder up to date with the items, leaving each file that the user has edited."""
    vault = _Vault(folder)
    items = library.items()
    vault.report.items = len(items)
    pictures = {item.id: _pictures(library, item) for item in items}
    attached = (file for item in items for file in (*item.files, *pictures[item.id].values()))
    try:
        # First, since on a Mac an old name and a new one that differ in case are one file.
        vault.remove_all_but({*map(note_name, items), *map(attachment_name, attached)})
        for done, item in enumerate(items):
            progress("Writing notes", done, len(items))
            for name, data in _files_of(library, item, pictures[item.id]):
                vault.put(name, data)
    finally:
        vault.save_manifest()
    return vault.report


def _pictures(library: Library, item: Item) -> dict[str, File]:
    """Return the article's kept pictures by address, but for drawings, which can hold scripts."""
    return {
        url: File("Picture.webp", picture.media_type, picture.size, picture.blob)
        for url, picture in pictures_of(library, item).items()
        if not picture.is_drawing
    }


def _files_of(
    library: Library, item: Item, pictures: dict[str, File]
) -> Iterator[tuple[str, bytes]]:
    paths = {url: attachment_name(file) for url, file in pictures.items()}
    is_note = library.text(item).strip() in item.note
    article = "" if is_note else _article_markdown(library.markdown(item), paths)
    yield note_name(item), note_of(item, article, library.aside(item)).encode()
    for file in (*item.files, *pictures.values()):
        if library.timeline.has_blob(file.blob):
            yield attachment_name(file), library.timeline.blob(file.blob)


class _Vault:
    def __init__(self, folder: Path) -> None:
        self.report = VaultReport()
        self._folder = folder
        self._exported = _read_manifest(folder / MANIFEST)

    def put(self, name: str, data: bytes) -> None:
        path, new = self._folder / name, file_hash(data)
        found = _hash_of(path)
        if found == new or name in self._exported:  # an earlier export may have left it open to all
            make_private(path)
        if found not in (None, new, self._exported.get(name)):
            if new != self._exported.get(name):
                self.report.edited.append(name)
            return
        if found != new:
            path.parent.mkdir(mode=0o700, exist_ok=True)
            write_atomically(path, [data])
            self.report.written += 1
        self._exported[name] = new

    def remove_all_but(self, wanted: set[str]) -> None:
        """Remove the files of items that were forgotten, deleted, merged or given another title."""
        for name in sorted(self._exported.keys() - wanted):
            path = self._folder / name
            found, exported = _hash_of(path), self._exported.pop(name)
            if found == exported:
                path.unlink()
                self.report.removed += 1
            elif found:
                self.report.edited.append(name)

    def save_manifest(self) -> None:
        write_atomically(self._folder / MANIFEST, [json.dumps(self._exported, indent=0).encode()])


def _hash_of(path: Path) -> str | None:
    if not path.exists():
        return None
    if not path.is_file():
        raise UsageError(f"{path} is in the way of an exported file. Move it, and export again.")
    return file_hash(path.read_bytes())


def _read_manifest(path: Path) -> dict[str, str]:
    try:
        hashes = dict(json.loads(path.read_bytes())) if path.exists() else {}
        return {name: hash for name, hash in hashes.items() if _is_in_vault(Path(name))}
    except (ValueError, TypeError):
        raise BrainmailError(
            f"{path} is damaged. Delete it and export again; no file that differs will be replaced."
        ) from None


def _is_in_vault(path: Path) -> bool:
    return path.parent in (Path(), Path(ATTACHMENTS)) and path.name not in ("", "..")


def _note_markdown(text: str) -> str:
    """Return the user's own text escaped, but for its lists, which keep their nesting."""
    lines: list[str] = []
    indents: list[int] = []  # of the open list's levels
    for line in scrubbed(text).splitlines():
        was_in_list = bool(indents)
        if item := _LIST_ITEM.fullmatch(line):
            indent, marker, box, words = item.groups("")
            width = len(indent.expandtabs(4))
            indents = [*(each for each in indents if each < width), width]
            marker = marker if marker[0].isdigit() else "-"
            line = f"{'    ' * (len(indents) - 1)}{marker} {box}{escaped(words)}"
        else:
            indents, line = [] if line[:1].strip() else indents, escaped(line)
        if was_in_list != bool(indents) and lines and lines[-1]:
            lines.append("")
        lines.append(line)
    return "\n".join(lines)


def _article_markdown(markdown: str, pictures: Mapping[str, str]) -> str:
    """Fit a page's Markdown into a note. `pictures` has the path of each that is kept, by URL."""
    return "\n".join(_article_lines(markdown, pictures)).replace("<%", f"<{_JOINER}%")


def _article_lines(markdown: str, pictures: Mapping[str, str]) -> Iterator[str]:
    ticks, is_first = "", False
    for line in markdown.split("\n"):
        fence = _FENCE.fullmatch(line)
        if ticks:
            ticks = "" if fence and fence[2] == ticks and not fence[3] else ticks
            yield _inert(line) if is_first else line
        elif fence:
            ticks = fence[2]
            yield fence[1] + ticks + (fence[3] if _is_only_shown(fence[3]) else "")
        else:
            line = _HEADING.sub(_lowered, line)
            yield _INLINE.sub(lambda found: _inline(found, pictures), line)
        is_first = bool(fence and ticks) or (is_first and not line.strip(" >"))


def _lowered(heading: re.Match[str]) -> str:
    return f"{heading[1]}{'#' * min(6, max(_TOP_HEADING, len(heading[2]) + 1))} "


def _inline(found: re.Match[str], pictures: Mapping[str, str]) -> str:
    if found["ticks"]:
        return found["ticks"] + _inert(found["code"]) + found["ticks"]
    if found["url"] is None:
        return found[0]
    opening, label = found["in_link"] or "", found["alt"] or "Picture"
    if path := pictures.get(found["url"]):
        return f"{opening}![{found['alt']}]({quote(path)})"
    # To show one that is not kept would tell its publisher each time that the note is opened.
    return opening + label if opening else f"[{label}]({found['url']})"


def _inert(code: str) -> str:
    """Dataview runs code that begins with "=" or "$="."""
    return re.sub(r"^([\s>]*)(?=\$?=)", rf"\1{_JOINER}", code)


@cache
def _is_only_shown(language: str) -> bool:
    """Obsidian and its plug-ins run blocks such as "query", so a language must be a known one."""
    from pygments.lexers import get_all_lexers

    return language == "math" or any(language in aliases for _, aliases, _, _ in get_all_lexers())
