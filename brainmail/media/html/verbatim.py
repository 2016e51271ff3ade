"""Code and formulas, whose every character counts, out of the markup that decorates them."""

import re
from itertools import islice, pairwise

from lxml import etree
from lxml.html import HtmlElement

from brainmail.media.html.head import loaded, objects, text_in
from brainmail.text.characters import one_line, scrubbed

MATH = "math"

_DECORATION = re.compile(
    r"(?:^|[ _-])(?:line-?num(?:ber)?|line-numbers-rows|lineno(?:s|div)?|lnt?|gutter|blob-num"
    r"|ln-numbers|toolbar|copy(?:-?(?:button|btn|code))?)(?: |$)",
    re.I,
)
_LINE_TAGS = {"div", "p", "tr", "li"}
_LINE_CLASS = re.compile(r"(?:^|[ _-])line(?: |$)")
_LISTINGS = {"highlight", "syntaxhighlighter", "cm-content", "CodeMirror-code", "fragment"}
# The declarations of mandoc, Doxygen and Javadoc, and the source of a diagram.
_SOURCES = {"Nm", "memname", "member-signature", "type-signature", "mermaid"}
_LANGUAGE = re.compile(
    r"(?:^| )(?:lang(?:uage)?-|highlight-(?:source-|text-)?|brush: ?|sourceCode |src-"
    r"|^highlight (?=[a-z]+$)|(?=mermaid$))([\w+#-]+)"
)
_NO_LANGUAGE = {"none", "text", "plain", "plaintext", "default", "nohighlight", "wrapper"}
_SET_AS_CODE = re.compile(r"(?=.*white-space: ?pre\s*(?:;|$)).*monospace", re.S)
_DRAWN_FORMULAS = frozenset(("latex", "tex", "math"))
_TEX = {
    "mfrac": r"\frac{%s}{%s}",
    "msup": "{%s}^{%s}",
    "msub": "{%s}_{%s}",
    "mover": "{%s}^{%s}",
    "munder": "{%s}_{%s}",
    "msubsup": "{%s}_{%s}^{%s}",
    "munderover": "{%s}_{%s}^{%s}",
}
_DEEPEST_FORMULA = 50


def is_listing(element: HtmlElement, names: str) -> bool:
    """Whether an element other than <pre> is a block of code. `names` are its classes."""
    if element.tag == "d-code":
        return element.get("block") is not None
    if element.tag == "code":
        parent = element.getparent()
        if parent is None or len(parent) > 1 or (parent.text or "").strip():
            return False
        has_lines = "\n" in element.text_content().strip() or element.find("br") is not None
        return has_lines and not (element.tail or "").strip()
    if not _SOURCES.isdisjoint(names.split()):
        return next(element.iter("pre", "p", "svg"), None) is None
    return (
        not _LISTINGS.isdisjoint(names.split())
        and next(element.iter("pre", "p", "h2", "h3"), None) is None
        and any("line" in each.get("class", "") for each in element.iterdescendants("div", "td"))
    )


def is_set_as_code(element: HtmlElement) -> bool:
    """Whether its own style does what <pre> would, as in what an editor copies out."""
    return bool(_SET_AS_CODE.match(element.get("style", "")))


def code_of(listing: HtmlElement) -> str:
    """Return the lines with their indentation, and without line numbers or buttons."""
    if listing.tag == "table" and listing.get("class") in _SOURCES:  # its cells only align words
        rows = (" ".join(cell.text_content() for cell in row) for row in listing.iter("tr"))
        return "\n".join(map(one_line, rows))
    pieces: list[str] = []
    walk = etree.iterwalk(listing, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            if element is not listing and element.tail:
                pieces.append(element.tail)
            continue
        if element is not listing and _is_decoration(element):
            walk.skip_subtree()
            continue
        if element.tag == "br" or (pieces and pieces[-1][-1] != "\n" and _starts_line(element)):
            pieces.append("\n")
        # Between a table's cells, white space is the source's own layout.
        if element.text and element.tag not in ("table", "tbody", "tr"):
            pieces.append(element.text)
    lines = [line.rstrip() for line in scrubbed("".join(pieces)).split("\n")]
    return "" if _is_gutter(listing, lines) else "\n".join(lines).strip("\n")


def _is_decoration(element: HtmlElement) -> bool:
    names = element.get("class")
    if element.tag in ("button", "script", "style", "svg") or names == "ttc":  # Doxygen's tooltip
        return True
    if names and _DECORATION.search(names):
        # Some highlighters give the same name to the wrapper of the whole line.
        text = element.text_content()
        return not text.strip("0123456789 \n\xa0") or "copy" in text[:30].lower()
    return "user-select:none" in element.get("style", "").replace(" ", "")


def _starts_line(element: HtmlElement) -> bool:
    if element.tag in _LINE_TAGS or _LINE_CLASS.search(element.get("class", "")):
        return True
    # Lines and paragraphs of code have ids, and its words have none.
    before = element.getprevious() if element.get("id") and element.tag == "span" else None
    return before is not None and before.tag == "span" and not before.tail and "id" in before.attrib


def _is_gutter(listing: HtmlElement, lines: list[str]) -> bool:
    """Whether these are only the line numbers for the code in the next cell."""
    numbers = [line.strip() for line in lines if line]
    cell = next(listing.iterancestors("td"), None)
    return (
        cell is not None
        and cell.getnext() is not None
        and all(number.isdecimal() and len(number) < 7 for number in numbers)
        and all(int(b) == int(a) + 1 for a, b in pairwise(numbers))
    )


def code_language(listing: HtmlElement) -> str:
    around = islice(listing.iterancestors("div", "figure"), 2)
    for element in (*islice(listing.iter("code"), 1), listing, *around):
        named = _LANGUAGE.search(element.get("class", ""))
        name = element.get("data-lang") or element.get("data-language") or (named and named[1])
        if name and re.fullmatch(r"[\w+#-]{1,20}", name):
            return "" if name.lower() in _NO_LANGUAGE else name.lower()
    return ""


def formula_of(element: HtmlElement) -> tuple[str, bool] | None:
    """Return a formula's TeX, from MathML or what scripts take or make, and if it is displayed."""
    if element.tag == "script":
        return one_line(element.text or ""), "display" in element.get("type", "")
    if element.tag == "img":
        is_drawn = not _DRAWN_FORMULAS.isdisjoint(element.get("class", "").split())
        return (tex, False) if is_drawn and (tex := one_line(element.get("alt", ""))) else None
    if element.tag == "d-math":
        return one_line(element.text_content()), element.get("block") is not None
    math = next(element.iter("math"), None)
    if math is None:
        data = objects(loaded(element.get("data-attrs")))  # Substack's
        tex = one_line(text_in(data[0], "persistentExpression")) if data else ""
        return (tex, True) if tex else None
    source = math.findtext(".//annotation[@encoding='application/x-tex']") or math.get("alttext")
    is_displayed = math.get("display") == "block" or "display" in element.get("class", "")
    return one_line(source or _tex(math)), is_displayed


def _tex(element: HtmlElement, depth: int = 0) -> str:
    if not len(element) or depth > _DEEPEST_FORMULA:
        return element.text_content().strip()
    parts = [_tex(each, depth + 1) for each in element if "annotation" not in str(each.tag)]
    form = _TEX.get(str(element.tag), "")
    if form.count("%s") == len(parts) > 0:
        return re.sub(r"^\{(\w)\}", r"\1", form % tuple(parts))
    if element.tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    return {"mtable": r" \\ ", "mtr": " "}.get(str(element.tag), "").join(parts)
