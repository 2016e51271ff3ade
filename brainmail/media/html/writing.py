"""Writing blocks as plain text with its shape, and as GitHub-flavoured Markdown."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from urllib.parse import quote

from lxml.html import HtmlElement

from brainmail.media.html.blocks import (
    EMPHASIS,
    FORMULA,
    MONOSPACE,
    PLAIN,
    STRONG,
    STRUCK,
    Block,
    Run,
    blocks_of,
    lines_of,
)
from brainmail.media.html.videos import PLAYERS, video_address
from brainmail.media.values import Page
from brainmail.text import shape
from brainmail.text.characters import one_line
from brainmail.text.markdown import escaped, escaped_line
from brainmail.text.urls import web_address

_LIKE_A_LIST = re.compile(r"\d{1,9}(?=[.)](?: |$))|(?=[-+](?: |$))")
# TeX that the page leaves for a script to set: it has TeX's signs, or is short and has no word.
# A price opens with a digit, or ends in a space.
_RAW_TEX = re.compile(
    r"\\\((.{1,500}?)\\\)|\$\$(.{1,2000}?)\$\$"
    r"|(?<![\w$])\$(?=[^$]{0,500}[\\_^=]|(?=[a-zA-Z(\[])(?:(?![a-zA-Z]{4})[^$]){1,30}\$)"
    r"([^\s$][^$]{0,500}?)(?<!\s)\$(?![\w$])"
)
_SPACES = re.compile("  +")
_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")
_CANDIDATE = re.compile(r"(\S+?),?(?:\s+(\d{1,5})(?:\.\d+)?[wx]\s*(?:,|$)|\s+|$)")
_NO_PICTURE = re.compile(r"(?:^|/)(?:pixel|spacer|blank|1x1|beacon|track|open)(?:\.\w+)?(?:\?|$)")
_SMALLEST_PICTURE = 33
_WIDEST_PICTURE = 1600

LONGEST_CAPTION = 300

_ORNAMENT = re.compile(r"icon|avatar|logo|emoji|badge|smil", re.I)
_BESIDE = re.compile(r"flex|\brow|feature|review|testimonial", re.I)
_NARROWEST_FIGURE = 150  # pixels


def page_of(element: HtmlElement, base: str) -> Page:
    """Return all that the element shows, as a page with no title. It is left unchanged."""
    return write(blocks_of(element), base)


def write(blocks: Sequence[Block], base: str) -> Page:
    writer = _Writer(base)
    blocks = list(_with_captions(blocks, base))
    for block in blocks:
        writer.add(block)
    worded = [block for block in blocks if block.text]
    return Page(
        "",
        "\n".join(block.text for block in worded),
        links=tuple(writer.links),
        markdown="\n".join(writer.lines),
        shape="".join(block.mark * (block.text.count("\n") + 1) for block in worded),
    )


@dataclass
class _Writer:
    base: str
    lines: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    nest: tuple[HtmlElement, ...] = ()  # that of the last block
    indents: dict[HtmlElement, str] = field(default_factory=dict)  # of each item that was begun
    numbers: dict[HtmlElement, int] = field(default_factory=dict)  # each ordered list's last

    def add(self, block: Block) -> None:
        if not (lines := self._lines(block)):
            return
        if self.lines and not self._continues_list(block):
            shared = (each for each in block.nest if each in self.nest)
            self.lines.append("".join(self.indents[each] for each in shared).rstrip())
        for line in lines:
            self.lines.append(("".join(map(self._prefix, block.nest)) + line).rstrip())
        self.nest = block.nest

    def _continues_list(self, block: Block) -> bool:
        """Whether the block begins the next item of a list, or a list within an item."""
        if not (block.nest and self.nest) or block.nest[-1] in self.indents:
            return False
        item = block.nest[-1]
        follows = any(each.getparent() is item.getparent() for each in self.nest)
        is_inner = block.nest[:-1] == self.nest and self.nest[-1].tag == "li"
        return item.tag == "li" and (follows or (is_inner and self._number(item) in (None, 1)))

    def _prefix(self, container: HtmlElement) -> str:
        if container.tag == "blockquote":
            return self.indents.setdefault(container, "> ")
        if container in self.indents:
            return self.indents[container]
        marker, parent = "- ", container.getparent()
        if parent is not None and (number := self._number(container)) is not None:
            marker, self.numbers[parent] = f"{number}. ", number
        self.indents[container] = " " * len(marker)
        return marker

    def _number(self, item: HtmlElement) -> int | None:
        parent = item.getparent()
        if parent is None or parent.tag != "ol":
            return None
        start = parent.get("start", "")[:8]
        return self.numbers.get(parent, int(start) - 1 if start.isdecimal() else 0) + 1

    def _lines(self, block: Block) -> list[str]:
        if block.mark == shape.CODE:
            fence = _ticks(block.text, 3)
            return [fence + block.language, *block.text.split("\n"), fence]
        if block.rows:
            return self._table(block.rows)
        if block.mark == shape.SPEAKER:
            return [f"**{escaped(one_line(block.text))}**"] if block.text else []
        is_heading = block.mark in shape.HEADINGS and block.text
        faces = (EMPHASIS, STRUCK) if is_heading else (STRONG, EMPHASIS, STRUCK)
        if block.mark == shape.CAPTION:  # all of it is set in italics below
            faces = (STRONG, STRUCK)
        is_plain = block.text and all(style is PLAIN for _, style in block.runs)  # as most are
        lines = [_words(block.text)] if is_plain else self._inline_lines(block.runs, faces)
        if is_heading:
            return [f"{'#' * int(block.mark)} {' '.join(lines)}"]
        lines = list(map(_unlike_a_list, lines))
        if block.mark == shape.CAPTION:
            lines = [line if "![" in line else _in_italics(line) for line in lines]
        return [f"{line}\\" for line in lines[:-1]] + lines[-1:]

    def _table(self, rows: list[list[list[Run]]]) -> list[str]:
        faces = (STRONG, EMPHASIS, STRUCK)
        cells = [["<br>".join(self._inline_lines(cell, faces)) for cell in row] for row in rows]
        width = max(map(len, cells))
        cells[:1] = [cells[0] + [""] * (width - len(cells[0])), ["---"] * width]
        return ["| " + " | ".join(map(_without_bars, row)) + " |" for row in cells]

    def _inline_lines(self, runs: list[Run], faces: tuple[str, ...]) -> list[str]:
        return [line for each in lines_of(runs) if (line := self._inline(each, faces))]

    def _inline(self, runs: list[Run], faces: tuple[str, ...]) -> str:
        if len(runs) == 1 and runs[0][1] is PLAIN:  # a table's cell
            return _words(one_line(runs[0][0]))
        used = {face for _, style in runs for face in style.faces}
        written = self._faced(runs, tuple(face for face in faces if face in used))
        return _SPACES.sub(" ", written).strip()

    def _faced(self, runs: list[Run], faces: tuple[str, ...]) -> str:
        """Write the runs with the first face outermost, and with links inside all faces."""
        if not faces:
            return self._linked(runs)
        face = faces[0]
        parts = [
            (has_face, self._faced(list(group), faces[1:]))
            for has_face, group in groupby(runs, lambda run: face in run[1].faces)
        ]
        written = ""
        for place, (has_face, text) in enumerate(parts):
            after = parts[place + 1][1][:1] if place + 1 < len(parts) else ""
            is_marked = has_face and _can_mark(written[-1:], text, after)
            written = _joined(
                written, _around(text, f"{face}{{}}{face}".format) if is_marked else text
            )
        return written

    def _linked(self, runs: list[Run]) -> str:
        written = ""
        for link, group in groupby(runs, lambda run: run[1].link):
            members = list(group)
            if len(members) == 1 and members[0][1] is PLAIN:  # as between most links
                written = _joined(written, _around(members[0][0], _words))
                continue
            text = "".join(self._pieces(members))
            has_words = link and any(words.strip() for words, _ in members)
            if has_words and link[0] != "#" and (url := _address(self.base, link)):
                self.links.append(url)
                text = _around(text, lambda words: f"[{words}]({_target(url)})")
            written = _joined(written, text)
        return written

    def _pieces(self, runs: list[Run]) -> Iterator[str]:
        for _, group in groupby(runs, _kind):
            members = list(group)
            text, style = "".join([words for words, _ in members]), members[0][1]
            if style.picture is not None:
                yield _picture(style.picture, self.base)
            elif FORMULA in style.faces:
                yield _formula(text)
            else:
                yield _around(text, _code if MONOSPACE in style.faces else _words)


def _in_italics(line: str) -> str:
    return f"_{line}_" if "*" in line else f"*{line}*"  # stars would pair with those of bold words


def _without_bars(cell: str) -> str:
    return re.sub(r"(?<!\\)\|", r"\\|", cell) if "|" in cell else cell


def _kind(run: Run) -> object:
    _, faces, picture = run[1]
    return picture, MONOSPACE in faces, FORMULA in faces


def _unlike_a_list(line: str) -> str:
    start = _LIKE_A_LIST.match(line)
    return f"{start[0]}\\{line[start.end() :]}" if start else line


def _around(text: str, written: Callable[[str], str]) -> str:
    """Rewrite a text but for the spaces at its ends, which marks must not enclose."""
    if not (core := one_line(text)):
        return " " * any(map(str.isspace, text))
    return " " * text[0].isspace() + written(core) + " " * text[-1].isspace()


def _joined(before: str, after: str) -> str:
    """Join two pieces, so that an exclamation mark does not make a picture of a link."""
    if before.endswith("!") and after.startswith("["):
        return f"{before[:-1]}\\!{after}"
    return before + after


def _can_mark(before: str, text: str, after: str) -> bool:
    """Whether CommonMark would take marks around the text as such, and not show them."""
    edges = ((before, text[:1]), (after, text[-1:]))
    return all(inner.isalnum() or inner.isspace() or not outer.isalnum() for outer, inner in edges)


def _words(text: str) -> str:
    if "$" not in text and "\\(" not in text:
        return escaped_line(text)
    pieces, end = [], 0
    for match in _RAW_TEX.finditer(text):
        tex = match[1] or match[2] or match[3]
        pieces += [_around(text[end : match.start()], escaped), _formula(tex)]
        end = match.end()
    return "".join(pieces) + _around(text[end:], escaped)


def _ticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    ticks, space = _ticks(text, 1), " " * ("`" in text)
    return f"{ticks}{space}{text}{space}{ticks}"


def _formula(tex: str) -> str:
    """Write GitHub's form, which is still only text where formulas are not known."""
    return f"${_code(tex.strip())}$" if tex.strip() else ""


def _address(base: str, link: str) -> str | None:
    """Resolve a link. Most are whole already, and are spared the slow joining."""
    return web_address("" if link.startswith(("https://", "http://")) else base, link)


def _target(url: str) -> str:
    return quote(url, safe="%/:?#@!&=+,;~*'$")


def _picture(image: HtmlElement, base: str) -> str:
    """Return a picture or a video's link, or nothing for an icon or a pixel that counts readers."""
    if image.tag in PLAYERS:
        url = _address(base, video_address(image))
        return f"[Video]({_target(url)})" if url else ""
    alt = escaped(one_line(image.get("alt", "")))
    sizes = (image.get(side, "").removesuffix("px")[:5] for side in ("width", "height"))
    if any(size.isdecimal() and int(size) < _SMALLEST_PICTURE for size in sizes):
        return ""
    # libxml2 does not know that <source> is empty, and puts what follows inside it.
    choices = (image, *image.itersiblings("source", preceding=True), *image.iterancestors("source"))
    largest = (_best_of(each.get("data-srcset") or each.get("srcset", "")) for each in choices)
    sources = (next(largest), *map(image.get, _SOURCES), *largest)
    for source in filter(None, sources):
        if not source.startswith("data:") and (url := _address(base, source)):
            return "" if _NO_PICTURE.search(url) else f"![{alt}]({_target(url)})"
    return ""


def _best_of(srcset: str) -> str:
    """Return the largest picture that a screen has use for."""
    if srcset.startswith("data:"):
        return ""
    sizes = {url: int(size or 1) for url, size in _CANDIDATE.findall(srcset[:5000])}
    fitting = [url for url in sizes if sizes[url] <= _WIDEST_PICTURE]
    return max(fitting, key=sizes.__getitem__, default=next(iter(sizes), ""))


def _with_captions(blocks: Sequence[Block], base: str) -> Iterator[Block]:
    """Yield the blocks, with each caption that the page does not call so as one after its picture.

    That is a line in italics, or in a box with its picture.
    """
    above: HtmlElement | None = None
    for block in blocks:
        is_line = block.mark == shape.PARAGRAPH and 0 < len(block.text) < LONGEST_CAPTION
        start = _first_words(block) if is_line else len(block.runs)
        own = [each for _, (_, _, each) in block.runs[:start] if each is not None]
        picture = own[-1] if own else above
        if (
            is_line
            and picture is not None
            and _describes(block, picture)
            and _picture(picture, base)
        ):
            if own:
                yield replace(block, text="", runs=block.runs[:start])
            yield replace(block, mark=shape.CAPTION, runs=block.runs[start:])
        else:
            yield block
        above = own[-1] if own and not block.text else None


def _first_words(block: Block) -> int:
    return next((place for place, (words, _) in enumerate(block.runs) if words.strip()), 0)


def _describes(line: Block, picture: HtmlElement) -> bool:
    if line.text.endswith((":", "?")):
        return False  # it leads on to what follows
    is_italic = all(EMPHASIS in style.faces for words, style in line.runs if words.strip())
    return (is_italic or _is_boxed(line, picture)) and _is_figure(picture)


def _is_boxed(line: Block, picture: HtmlElement) -> bool:
    """Whether a box holds the picture, then the line as no plain paragraph, and no more words."""
    box = line.element.getparent()
    if box is None or not (line.element.tag == "div" or box.tag == "figure") or len(box) > 3:
        return False
    if line.nest or _BESIDE.search(box.get("class", "")) or ".svg" in picture.get("src", ""):
        return False  # a sign and its label, side by side
    around = list(picture.iterancestors())
    has_more = "".join(box.text_content().split()) != "".join(line.text.split())
    return box in around and line.element not in around and not has_more


def _is_figure(picture: HtmlElement) -> bool:
    """Whether it is more than the sign beside a warning, or the face beside a name."""
    width = picture.get("width", "").removesuffix("px")[:5]
    name = f"{picture.get('class', '')} {picture.get('src', '')[-60:]}"
    return not ((width.isdecimal() and int(width) < _NARROWEST_FIGURE) or _ORNAMENT.search(name))
