"""Model-written pages, each of a kind that readers of web pages are known to get wrong."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from brainmail.fetch.extract import NEXT_PAGE, extract
from brainmail.media.values import Resource

FOLDER = Path(__file__).with_name("cases")
CASES = json.loads((FOLDER / "expected.json").read_text())


def served(path, name):
    label = "application/pdf" if name.endswith(".pdf") else "text/html; charset=utf-8"
    return Resource(f"https://pages.example{path}", 200, label, (FOLDER / name).read_bytes())


@pytest.mark.parametrize("kind", CASES)
def test_a_hard_page_is_read_right(kind):
    case = CASES[kind]
    first, *rest = (served(*route) for route in case["routes"].items())
    page = extract(first.url, [first, *(replace(each, role=NEXT_PAGE) for each in rest)])
    flat, lines = " ".join(page.text.split()), [line.strip() for line in page.text.split("\n")]
    assert page.title == case.get("title", page.title)
    assert [each for each in case.get("contains", ()) if each not in flat] == []
    assert [each for each in case.get("lacks", ()) if each in flat] == []
    assert [each for each in case.get("lines", ()) if each not in lines] == []
    assert [each for each in case.get("raw", ()) if each not in page.text] == []
    assert [each for each in case.get("matches", ()) if not re.search(each, page.text)] == []
