"""Cutting an HTML tree into the blocks that a reader sees, in one walk that leaves it unchanged."""

# ruff: noqa: SIM905

import re
from dataclasses import dataclass, field
from itertools import dropwhile, pairwise, product, zip_longest
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from brainmail.media.html.furniture import (
    MENU_TAGS,
    card_title,
    is_hidden,
    is_menu,
    is_only_a_label,
    is_switch,
    is_unseen,
    only_enlarges,
)
from brainmail.media.html.tabs import named_panels
from brainmail.media.html.verbatim import (
    MATH,
    code_language,
    code_of,
    formula_of,
    is_listing,
    is_set_as_code,
)
from brainmail.media.html.videos import PLAYERS, video_address
from brainmail.text import shape
from brainmail.text.characters import one_line

STRONG, EMPHASIS, STRUCK, MONOSPACE, FORMULA = "**", "*", "~~", "`", "$"

_UNSEEN = frozenset(
    "title script style svg iframe select textarea input template object canvas audio video"
    " map rt rp datalist meta link".split()
)
_BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details dialog dir div dl dt"
    " fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li"
    " main menu nav ol p pre section summary table tbody td tfoot th thead tr ul".split()
)
_MARKS = {f"h{level}": level for level in shape.HEADINGS} | {
    "li": shape.LIST_ITEM,
    "blockquote": shape.QUOTE,
    "figcaption": shape.CAPTION,
    "caption": shape.CAPTION,
}
_FACES = {
    **dict.fromkeys(("b", "strong", "dt", "summary"), STRONG),
    **dict.fromkeys(("i", "em"), EMPHASIS),
    **dict.fromkeys(("s", "del", "strike"), STRUCK),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), MONOSPACE),
}
_FORMULA_TAGS = frozenset(("math", "mjx-container", "d-math"))
_FORMULA_CLASSES = ("katex", "mwe-math-element", "MathJax")
_CAPTION_CLASS = re.compile(r"(?:^|[ _-])caption(?:-text)?(?: |$)")
_SIDE_NOTE = re.compile(r"(?:^|[ _-])(?:side|margin|foot)-?note(?: |$)")
_SMILEY_FILE = re.compile(r"emoji|emoticon|smil(?:ey|ie)", re.I)
_SMILEY = re.compile(r"[:;8]-?[()DPpO|/]|[^\x00-\u2000]{1,8}")
_DISPLAYED = re.compile(
    r"(?:\((?P<number>[\d.]+)\) ?)?"
    r"(?:\$\$((?:(?!\$\$).)*)\$\$|\\\[((?:(?!(?<!\\)\\\[).)*)\\\]|(\\begin\{.+\\end\{[\w*]+\}))",
    re.S,
)
_RAISED_NUMBER = re.compile(r"[-−]?(?:\d{1,4}(?:\.\d+)?|[nkNx])")
_SUM = re.compile(r"(?:\d*[a-zA-Z]|\d+)(?: ?[-−+/] ?(?:\d*[a-zA-Z]|\d+))+")
_NOTE_MARK = re.compile(r"[\s^\[\]\d*†‡]+")
_MARKER = re.compile(r"[•◦∙]|[\[^]?(\d{1,3})[\].]?")
_PERMALINK_SIGNS = " \n\t\xa0#¶§◆🔗↩\u200b\ufe0e\ufe0f"
# A tick or a cross, which is too small to be kept as a picture.
_SIGNS_NAME = etree.XPath(
    "string(.//svg/@aria-label | .//*[@role='img']/@aria-label | .//img[@width < 33]/@alt)",
    smart_strings=False,
)
_LONGEST_HEADING = 300
_LONGEST_CELL = 400
_LONGEST_SIDE_NOTE = 1500
_LONGEST_REPEATED = 60
_DEEPEST_NEST = 8
_DEEPEST_HEAD = 4
_WIDEST_SPAN = 20


class Style(NamedTuple):
    link: str = ""  # as the page wrote it
    faces: tuple[str, ...] = ()
    picture: HtmlElement | None = None  # or a video


Run = tuple[str, Style]
_Place = tuple[HtmlElement, str, tuple[HtmlElement, ...]]  # a block's element, mark and nest
PLAIN = Style()
LINE_BREAK: Run = ("\n", Style(faces=("\n",)))


@dataclass(slots=True, eq=False)
class Block:
    """A paragraph, heading, list item, caption or picture; or a whole listing or table."""

    element: HtmlElement  # the nearest that is not inline
    mark: str
    text: str  # plain; it may have several lines, and a picture has none
    nest: tuple[HtmlElement, ...]  # the list items and quotations that it is in, outermost first
    runs: list[Run] = field(default_factory=list)
    rows: list[list[list[Run]]] = field(default_factory=list)
    language: str = ""


def blocks_of(root: HtmlElement, *, menus: bool = True) -> list[Block]:
    return _Cutter(root, menus).cut()


def text_of(runs: list[Run]) -> str:
    if LINE_BREAK not in runs:
        return _on_one_line(runs)
    return "\n".join(filter(None, map(_on_one_line, lines_of(runs))))


def lines_of(runs: list[Run]) -> list[list[Run]]:
    if LINE_BREAK not in runs:
        return [runs]
    lines: list[list[Run]] = [[]]
    for run in runs:
        if run is LINE_BREAK:
            lines.append([])
        else:
            lines[-1].append(run)
    return lines


class _Cutter:
    """The state of the walk. It is a loop, as unclosed tags nest deeper than Python recurses."""

    def __init__(self, root: HtmlElement, menus: bool) -> None:
        self.root = root
        self.menus = menus
        self.blocks: list[Block] = []
        self.runs: list[Run] = []
        self.place: _Place = (root, shape.PARAGRAPH, ())
        self.style = PLAIN
        self.panels: dict[HtmlElement, str] = {}  # the name of each that a tab opens

    @property
    def mark(self) -> str:
        return self.place[1]

    def cut(self) -> list[Block]:
        outer: list[tuple[_Place, Style]] = []
        walk = etree.iterwalk(self.root, events=("start", "end"))
        for event, element in walk:
            if event == "start":
                outer.append((self.place, self.style))
                if not self._enter(element):
                    walk.skip_subtree()
                    continue
                text = element.text
            else:
                place, self.style = outer.pop()
                if self.runs and place is not self.place:
                    self._end_block()
                self.place = place
                text = element.tail if outer else None
            if text and (self.runs or not text.isspace()):
                self.runs.append((text, self.style))
        self._end_block()
        return self.blocks

    def _enter(self, element: HtmlElement) -> bool:
        """Take in the start of an element, and return whether its content is still to be read."""
        tag = str(element.tag)
        if tag in _UNSEEN:
            self._stand_in_for(element, tag)
            return False
        # To list the attributes costs as much as to ask for one, and most elements have few.
        keys = element.keys()
        names = element.get("class", "") if "class" in keys else ""
        is_formula = names.startswith(_FORMULA_CLASSES) if tag == "span" else tag in _FORMULA_TAGS
        if (is_formula or names == "latex-rendered") and self._add_formula(element):
            return False
        may_hide = "style" in keys or "hidden" in keys or tag == "noscript"
        is_left_out = (names and is_unseen(names, tag)) or (may_hide and is_hidden(element, names))
        if is_left_out and element is not self.root:
            return False
        if ("role" in keys or "lightbox" in names) and only_enlarges(element, names):
            self._add_picture(next(element.iter("img")))
            return False
        if tag not in _BLOCK_TAGS and not ("data-as" in keys and element.get("data-as") == "p"):
            return self._enter_inline(element, tag, names)
        if self.runs and not (tag in ("p", "div") and self._runs_into(element)):
            self._end_block()
        if "style" in keys and is_set_as_code(element):
            return self._add_listing(element)
        may_be_tabs = "role" in keys or "tab" in names or element in self.panels
        if may_be_tabs and self._take_tabs(element):
            return False
        if not self.menus and tag in MENU_TAGS and is_menu(element, tag):
            return False
        return self._enter_block(element, tag, names)

    def _runs_into(self, element: HtmlElement) -> bool:
        """Whether the words so far are no block: a note's number, a bullet, half of a heading."""
        holder = self.place[0]
        if holder.tag in ("h3", "h4") and element.tag == "div" and element.getnext() is None:
            self.runs.append((" ", PLAIN))
            return True
        is_note = "footnote" in holder.get("class", "")
        mark = (is_note or holder.tag == "li") and _MARKER.fullmatch(text_of(self.runs))
        if not mark or any(style.picture is not None for _, style in self.runs):
            return False
        # Markdown writes an item's bullet or number itself.
        is_repeated = not mark[1] or (mark[0].endswith(".") and holder.xpath("parent::ol"))
        self.runs = [] if is_repeated else [(f"[{mark[1]}] " if is_note else f"{mark[0]} ", PLAIN)]
        return True

    def _stand_in_for(self, element: HtmlElement, tag: str) -> None:
        """Add what a browser would make of an element whose content is no text."""
        if tag == "script" and element.get("type", "").startswith("math/tex"):
            self._add_formula(element)
        elif tag in PLAYERS and video_address(element):
            self._end_block()
            self.runs.append(("", Style(picture=element)))
            self._end_block()
        elif tag == "input" and self.mark == shape.LIST_ITEM and not self.runs:
            self.runs += _tick(element)

    def _take_tabs(self, element: HtmlElement) -> bool:
        """Return whether it is a row of tabs, whose names then go above their panels."""
        if (name := self.panels.pop(element, "")) and (len(element) or element.text):
            self._add_label(element, (name, Style(faces=(STRONG,))))
        panels = named_panels(element)
        self.panels |= panels
        return bool(panels)

    def _add_label(self, element: HtmlElement, run: Run) -> None:
        """Add a block with no text, so that it is kept or left out with the text around it."""
        self.blocks.append(Block(element, shape.PARAGRAPH, "", self.place[2], [run]))

    def _opens_quotation(self, element: HtmlElement) -> bool:
        """Whether it stands first in a quotation, with no space to part it from what follows."""
        is_first = not self.runs and self.mark == shape.QUOTE
        return is_first and (element.tail or "")[:1].isalnum()

    def _enter_inline(self, element: HtmlElement, tag: str, names: str) -> bool:
        if tag == "a":
            return self._enter_link(element)
        if tag in ("code", "d-code") and is_listing(element, names):
            return self._add_listing(element)
        is_note = "note" in names or tag == "d-footnote"
        if (is_note and self._add_side_note(element, names)) or (
            tag == "label" and is_switch(element)
        ):
            return False
        if tag in _FACES:
            self._add_face(_FACES[tag])
        elif tag == "cite" and self._opens_quotation(element):
            return self._enter_block(element, tag, names)
        elif tag in ("sup", "sub") and (index := _index(element, self.style.link)):
            self.runs.append((index, PLAIN))
            return False
        elif tag == "img":
            self._add_picture(element)
        elif tag == "br" and self.runs:
            self._break_line()
        elif tag == "button":
            return self.mark in shape.HEADINGS or not is_only_a_label(element)
        return True

    def _add_picture(self, image: HtmlElement) -> None:
        if _is_smiley(image):
            self.runs.append((image.get("alt", ""), self.style))
        elif not self._add_formula(image):
            self.runs.append(("", Style(self.style.link, (), image)))

    def _add_side_note(self, note: HtmlElement, names: str) -> bool:
        """Put in brackets a note that is written within its sentence, and shown apart from it."""
        is_note = self.runs and _SIDE_NOTE.search(f"{note.tag!s} {names}")
        is_inner = self.root.tag not in _BLOCK_TAGS  # or notes left open would recurse
        if not is_note or is_inner or len(note.text_content()) > _LONGEST_SIDE_NOTE:
            return False
        if not (runs := list(dropwhile(lambda run: _NOTE_MARK.fullmatch(run[0]), _cell(note)))):
            return False
        runs[0] = (runs[0][0].lstrip(), runs[0][1])
        runs[-1] = (runs[-1][0].rstrip(), runs[-1][1])
        self.runs += [(" (", PLAIN), *runs, (")", PLAIN)]
        return True

    def _enter_link(self, element: HtmlElement) -> bool:
        link = element.get("href", "")
        if "#" in link and not element.text_content().strip(_PERMALINK_SIGNS):
            return element.find(".//img") is not None
        if "#footnote" in link and self.runs and (raised := _raised(element, link)):
            self.runs.append((raised, PLAIN))
            return False
        may_be_card = len(element) and not self.runs and link and link[0] != "#"
        if may_be_card and (title := card_title(element)):
            self._add_label(element, (title, Style(link)))
            return False
        self.style = Style(link, self.style.faces)
        return True

    def _break_line(self) -> None:
        """Two breaks in a row end the block."""
        if self.runs[-1][0].isspace() and self.runs[-1] is not LINE_BREAK:
            self.runs.pop()
        if self.runs and self.runs[-1] is LINE_BREAK:
            self._end_block()
        else:
            self.runs.append(LINE_BREAK)

    def _add_face(self, face: str) -> None:
        if face not in self.style.faces:
            self.style = Style(self.style.link, (*self.style.faces, face))

    def _enter_block(self, element: HtmlElement, tag: str, names: str) -> bool:
        if tag == "pre" or (names and tag in ("div", "table") and is_listing(element, names)):
            return self._add_listing(element)
        if tag == "table" and _holds_data(element):
            self._add_table(element)
            return False
        if tag in _FACES:
            self._add_face(_FACES[tag])
        outer, mark, nest = self.place
        if mark == shape.CAPTION and tag == "p" and _is_left_open(outer):
            mark = shape.PARAGRAPH
        mark = _MARKS.get(tag, mark)
        if tag in ("li", "blockquote") and len(nest) < _DEEPEST_NEST:
            nest = (*nest, element)
        elif tag in ("ul", "ol") and len(nest) < _DEEPEST_NEST:
            # Editors put an inner list after its item, and not in it.
            before = element.getprevious()
            nest = (*nest, before) if before is not None and before.tag == "li" else nest
        elif "caption" in names and _CAPTION_CLASS.search(names):
            mark = shape.CAPTION
        self.place = (element, mark, nest)
        return True

    def _end_block(self) -> None:
        if not self.runs:
            return
        runs, self.runs = self.runs, []
        element, mark, nest = self.place
        text = text_of(runs)
        if mark in shape.HEADINGS and len(text) > _LONGEST_HEADING:
            mark = shape.PARAGRAPH
        formula = _DISPLAYED.fullmatch(text)
        if formula and not any(MONOSPACE in style.faces for _, style in runs):
            tag = rf" \tag{{{formula['number']}}}" if formula["number"] else ""
            self._add(element, shape.CODE, one_line(formula[formula.lastindex or 0]) + tag, MATH)
        elif text or any(style.picture is not None for _, style in runs):
            self.blocks.append(Block(element, mark, text, nest, runs))

    def _add(self, element: HtmlElement, mark: str, text: str, language: str) -> None:
        self._end_block()
        if text:
            self.blocks.append(Block(element, mark, text, self.place[2], language=language))

    def _add_listing(self, element: HtmlElement) -> bool:
        language = code_language(element)
        self._end_block()
        if language and self.blocks and _is_badge(self.blocks[-1], language):
            self.blocks.pop()
        self._add(element, shape.CODE, code_of(element), language)
        return False

    def _add_formula(self, element: HtmlElement) -> bool:
        if (formula := formula_of(element)) is None:
            return False
        tex, is_displayed = formula
        if is_displayed:
            self._add(self.place[0], shape.CODE, tex, MATH)
        elif tex and not (self.runs and self.runs[-1][0] == tex):  # MathJax leaves it twice
            self.runs.append((tex, Style(self.style.link, (FORMULA,))))
        return True

    def _add_table(self, table: HtmlElement) -> None:
        for caption in table.findall("caption"):
            self.blocks += blocks_of(caption)
        rows = [row for row in _grid(table) if any(row)]
        lines = (" | ".join(filter(None, map(_on_one_line, row))) for row in rows)
        if text := "\n".join(filter(None, lines)):
            runs = [run for row in rows for cell in row for run in cell]
            self.blocks.append(Block(table, shape.TABLE_ROW, text, self.place[2], runs, rows))


def _on_one_line(runs: list[Run]) -> str:
    return one_line("".join([text for text, _ in runs]))


def _tick(box: HtmlElement) -> list[Run]:
    """Return the state of an item in a task list, whose box the reader cannot change."""
    if box.get("type") != "checkbox" or box.get("disabled") is None:
        return []
    return [("☐ " if box.get("checked") is None else "☑ ", PLAIN)]


def _is_badge(block: Block, language: str) -> bool:
    """Whether it only names the language of the listing below, as the fence will."""
    is_label = block.element.tag == "div" and block.mark != shape.CODE
    return is_label and block.text.lower() == language


def _is_left_open(caption: HtmlElement) -> bool:
    """Whether paragraphs follow a caption's own words within it, as when it lacks its end tag."""
    return bool((caption.text or "").strip()) and caption.find("p[2]") is not None


def _raised(element: HtmlElement, link: str) -> str:
    """Return a footnote's number as [2] and a power as ^2, so that 10 cubed is not read as 103."""
    number = element.text_content().strip()
    if not _RAISED_NUMBER.fullmatch(number):
        return ""
    return f"[{number}]" if link or element.find(".//a") is not None else f"^{number}"


def _index(element: HtmlElement, link: str) -> str:
    """Return ^2, ^(n+1) or _i. A lowered number stays as it is searched for, as in CO2."""
    text, is_raised = element.text_content().strip(), element.tag == "sup"
    if _SUM.fullmatch(text) and any(map(str.isalpha, text)):  # 3-5 are references
        return f"{'^' if is_raised else '_'}({text})"
    return _raised(element, link) if is_raised else f"_{text}" * (len(text) == 1 and text.isalpha())


def _holds_data(table: HtmlElement) -> bool:
    """Whether a table is one to the reader too, and not a way to lay out a page or a mail."""
    inner = table.iterdescendants("table", "pre", "h1", "h2", "h3", "blockquote")
    if table.get("role") == "presentation" or next(inner, None) is not None:
        return False
    rows = list(table.iter("tr"))
    if len(rows) < 2 or sum(len(row) > 1 for row in rows) * 2 < len(rows):
        return False
    return table.find(".//th") is not None or all(
        len(one_line(cell.text_content())) < _LONGEST_CELL for cell in table.iter("td")
    )


def _grid(table: HtmlElement) -> list[list[list[Run]]]:
    """Return the cells by row, with one row of headings, as Markdown has no more and no spans.

    A group's heading is repeated over its columns, and a short cell in each row that it spans.
    """
    rows = _rows(table)
    depth = _head_depth(rows)
    grid: list[list[list[Run]]] = []
    covered: dict[tuple[int, int], list[Run]] = {}
    for number, cells in enumerate(rows):
        row: list[list[Run]] = []
        for cell in (*cells, None):
            while (number, len(row)) in covered:
                row.append(covered[number, len(row)])
            if cell is None:
                break
            runs, down, across = _cell(cell), _span(cell, "rowspan"), _span(cell, "colspan")
            if down > 1 or across > 1:
                is_short = len(_on_one_line(runs)) < _LONGEST_REPEATED
                for below, right in product(range(down), range(across)):
                    is_group = number < depth - 1 and len(cells) > 1 and not below
                    repeats = is_group or (number >= depth and is_short and not right)
                    covered[number + below, len(row) + right] = runs if repeats else []
            row.append(runs)
        grid.append(row)
    columns = zip_longest(*grid[:depth], fillvalue=[])
    head = [[run for runs in each if runs for run in (*runs, (" ", PLAIN))] for each in columns]
    return [head, *grid[depth:]] if depth > 1 else grid


def _head_depth(rows: list[list[HtmlElement]]) -> int:
    """Count the rows of headings: those marked so, and each that divides a group above it."""
    for depth, (above, cells) in enumerate(pairwise(rows[: _DEEPEST_HEAD + 1]), 1):
        is_marked = all(
            cell.tag == "th" or next(cell.iterancestors("thead"), None) is not None
            for cell in cells
        )
        has_group = any(_span(cell, "colspan") > 1 for cell in above)
        has_corner = bool(above) and (_span(above[0], "rowspan") > 1 or not _cell(above[0]))
        is_data = bool(cells and above) and _span(above[0], "rowspan") == 1 and _cell(cells[0])
        is_plain_head = has_group and has_corner and not is_data
        is_divided = (has_group or has_corner) if is_marked else is_plain_head
        if len(cells) < 2 or not is_divided or not (is_marked or depth == 1):
            return depth
    return 1


def _rows(table: HtmlElement) -> list[list[HtmlElement]]:
    """Return each cell once, by row. As in a browser, cells that lack a <tr> make a row too."""
    rows: list[list[HtmlElement]] = []
    is_open = False
    walk = etree.iterwalk(table, events=("start", "end"))
    for event, element in walk:
        if element.tag == "tr":
            if is_open := event == "start":
                rows.append([])
        elif event == "start" and element.tag in ("td", "th"):
            if not is_open:
                rows.append([])
            rows[-1].append(element)
            is_open = True
            walk.skip_subtree()  # with a tag left open, it holds the rows that follow
    return rows


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "")[:3]
    return min(int(value), _WIDEST_SPAN) if value.isdecimal() else 1


def _cell(cell: HtmlElement) -> list[Run]:
    """Return a cell's runs, with a line break between its blocks."""
    if not len(cell):
        return [(cell.text, PLAIN)] if cell.text and not cell.text.isspace() else []
    if not cell.text_content().strip() and (said := _SIGNS_NAME(cell)):
        return [(said, PLAIN)]
    runs: list[Run] = []
    for block in blocks_of(cell):
        code = [(one_line(block.text), Style(faces=(MONOSPACE,)))]
        runs += [LINE_BREAK] * bool(runs) + (block.runs or code)
    return runs


def _is_smiley(picture: HtmlElement) -> bool:
    """Whether it only draws its own text: an emoji, or the likes of ":)"."""
    said = picture.get("alt", "")
    is_sign = _SMILEY.fullmatch(said) and not said.isalpha()
    return bool(is_sign and _SMILEY_FILE.search(f"{picture.get('class')} {picture.get('src')}"))
