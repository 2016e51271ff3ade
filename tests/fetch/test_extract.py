import pickle
from urllib.parse import urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brainmail.fetch.extract import extract
from brainmail.media import pdf
from brainmail.media.values import MAX_LINKS, ReadError, Resource
from tests.support.pdf import make_pdf

URL = "https://hive.example/science/bee-dances"
LINES = [
    f"On day {day} of the study the scouts came home and danced, and the longer they waggled, the "
    "farther their sisters flew to find the clover."
    for day in range(1, 9)
]


def prose(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


def html(body=None, head="<title>Bee dances</title>"):
    body = prose(LINES) if body is None else body
    return f'<html lang="en-GB"><head>{head}</head><body><article>{body}</article></body></html>'


def read(body, content_type="text/html", url=URL, saved=None):
    body = body.encode() if isinstance(body, str) else body
    return extract(url if saved is None else saved, [Resource(url, 200, content_type, body)])


def reason(*args, **kwargs):
    with pytest.raises(ReadError) as caught:
        read(*args, **kwargs)
    return caught.value.reason


def test_an_article_comes_without_what_surrounds_it():
    page = read(
        html(
            f"<h1>Bee dances</h1>{prose(LINES[:4])}"
            '<p>Read more: <a href="/wasps">Why wasps never learned to dance</a></p>'
            f'<div class="promo"><p>Two jars for the price of one.</p></div>{prose(LINES[4:])}'
            "<p>Sign up for our newsletter.</p>"
        )
    )
    assert page.text.splitlines() == LINES
    assert (page.title, page.language, page.addresses) == ("Bee dances", "en", (URL,))
    assert pickle.loads(pickle.dumps(page)) == page


def test_menus_are_dropped_but_a_list_of_links_with_remarks_is_kept():
    menu = "".join(f'<li><a href="/section/{n}">Section {n}</a></li>' for n in range(9))
    remarks = "".join(
        f'<li><a href="https://c.example/{n}">Study {n}</a> counted the scouts again.</li>'
        for n in range(4)
    )
    text = read(html(f"{prose(LINES)}<ul>{remarks}</ul><ul class=menu>{menu}</ul>")).text
    assert "Study 3 counted" in text
    assert "Section" not in text


def test_a_body_split_by_advertisements_is_read_whole():
    parts = (
        f'<div><div class="article-body">{prose(LINES[i : i + 4])}</div></div>' for i in (0, 4)
    )
    assert read(html("<div>Advertisement</div>".join(parts))).text.splitlines() == LINES


def test_links_are_those_in_the_body_cleaned_and_capped():
    def linking(targets):
        return html(
            prose(f'{LINES[0]} See <a href="{to}">{n}</a>.' for n, to in enumerate(targets))
        )

    targets = [
        "/a?utm_source=x",
        "https://b.example/",
        "#top",
        "mailto:a@b.example",
        "/unsubscribe",
    ]
    assert read(linking(targets)).links == ("https://hive.example/a", "https://b.example/")
    assert len(read(linking(f"/{n}" for n in range(150))).links) == MAX_LINKS


@pytest.mark.parametrize(
    ("window", "heading", "title"),
    [
        ("Bee dances | The Daily Buzz", "", "Bee dances"),
        ("Bee dances - Hive", "", "Bee dances"),
        ("Hive: science » Bee dances at dawn", "Bee dances at dawn", "Bee dances at dawn"),
        ("How the bees dance – Daily Buzz", "Daily Buzz", "How the bees dance"),
        ("Bees - the good parts", "", "Bees - the good parts"),
        ("Bee dances - Part 2", "", "Bee dances - Part 2"),
        ("Bee dances - A Guide", "Bee dances - A Guide", "Bee dances - A Guide"),
        ("Bees | The Daily Buzz", "Bees", "Bees"),
        ("Hive", "Bee dances", "Bee dances"),
        ("Tips - Bee dances | Hive", '<span class="label">Tips</span> Bee dances', "Bee dances"),
        (
            "Hive - The home of the bee",
            "Why do we dance in the dark?",
            "Why do we dance in the dark?",
        ),
    ],
)
def test_titles_lose_the_name_of_the_site(window, heading, title):
    assert (
        read(html(f"<h1>{heading}</h1>{prose(LINES)}", f"<title>{window}</title>")).title == title
    )


@pytest.mark.parametrize(
    ("window", "second", "title"),
    [
        ("Hive Talk • View topic - Why is wax soft?", "Why is wax soft?", "Why is wax soft?"),
        ("Why is wax soft? - Combs - Hive Talk", "Why is wax soft?", "Why is wax soft?"),
        ("Soft wax | The Beekeepers' Guild", "The Beekeepers' Guild", "Soft wax"),
        ("Wax - Uses | The Beekeepers' Guild", "The Beekeepers' Guild", "Wax - Uses"),
    ],
)
def test_a_second_level_heading_may_confirm_the_title(window, second, title):
    page = read(html(f"<h2>{second}</h2>{prose(LINES)}", f"<title>{window}</title>"))
    assert page.title == title


@pytest.mark.parametrize(
    ("text", "codec", "header", "head"),
    [
        ("Пчёлы танцуют", "koi8-r", "; charset=KOI8-R", '<meta charset="utf-8">'),
        ("“Café” costs 3 €", "cp1252", "; charset=iso-8859-1", ""),
        ("ミツバチの踊り", "shift_jis", "", '<meta charset="Shift_JIS">'),
        ("Żółć", "utf-16", "; charset=nonsense", ""),
    ],
)
def test_charsets(text, codec, header, head):
    assert read(html(prose([text]), head).encode(codec), f"text/html{header}").text == text


@pytest.mark.parametrize(
    ("saved", "final", "is_dead"),
    [
        ("/blog/why-tides-lag", "/blog/", True),
        ("/2019/03/why-tides-lag.html", "/tag/tides", True),
        ("/story.php?id=7", "/news", True),
        ("/?p=7", "/", True),
        ("/p/17", "/en/category/science/", True),
        ("/notes/tides", "https://buyer.example/", True),
        ("/blog", "/blog/", False),
        ("/blog/", "https://blog.hive.example/", False),
        ("/docs", "/docs/latest/", False),
        ("/tides", "/tag/tides", False),
        ("/x7Kq", "/blog/", False),
        ("/2019/bee-dances", "/topics/bee-dances", False),
        ("/old-name-here", "/blog/new-name", False),
    ],
)
def test_a_link_that_lands_on_an_index_page_is_dead(saved, final, is_dead):
    saved, final = (urljoin(URL, path) for path in (saved, final))
    if is_dead:
        assert reason(html(), url=final, saved=saved).startswith("redirected to")
    else:
        assert read(html(), url=final, saved=saved).text


def test_an_index_page_is_known_by_its_list_of_stories_whatever_its_address():
    stories = "".join(
        f'<h2><a href="/aktuelles/{n}">Neues aus dem Bienenstock, Teil {n}</a></h2><p>{line}</p>'
        for n, line in enumerate(LINES)
    )
    section, gone = "https://hive.example/aktuelles", "https://hive.example/alte-wespen-geschichte"
    assert reason(html(stories), url=section, saved=gone) == "redirected to index page"
    assert read(html(stories), url=section).text
    assert read(html(prose(LINES) + stories), url=section, saved=gone).text


def test_a_deep_link_that_ends_at_the_home_page_is_dead():
    home = "https://hive.example/"
    assert reason(html(), url=home, saved=URL) == "redirected to home page"
    assert read(html(), url=home, saved="https://short.example/x7Kq").addresses == (home,)
    assert read(html(), url=f"{home}en/", saved=home).text


def test_a_pdf_is_rejoined_into_paragraphs():
    first = [
        "The scouts came home and danced, and the longer they waggled",
        "on the comb, the farther their sisters flew to find the fresh clo-",
        "ver on the hill.",
        "Nobody had expected that a small insect could give directions in",
    ]
    pages = [first, ["the dark."], ["The end of the matter was never in any doubt at all."]]
    body = make_pdf(*(["Hive Journal", *p, str(n)] for n, p in enumerate(pages)), title="Dances")
    page = read(body, "application/octet-stream", url="")
    assert (page.title, page.addresses) == ("Dances", ())
    assert page.text.splitlines() == [
        f"{first[0]} {first[1].removesuffix('-')}{first[2]}",
        f"{first[3]} the dark.",
        pages[2][0],
    ]


def test_a_long_pdf_is_read_to_its_limit_and_named_by_its_first_line(monkeypatch):
    monkeypatch.setattr(pdf, "MAX_PAGES", 1)
    page = read(
        make_pdf(["Bee dances", LINES[0]], ["Wasps"], title="draft.docx"), "application/pdf"
    )
    assert (page.title, page.text) == ("Bee dances", f"Bee dances\n{LINES[0]}")


@pytest.mark.parametrize(
    ("body", "content_type", "expected"),
    [
        (make_pdf([], []), "application/pdf", "scanned PDF"),
        (make_pdf(LINES, encrypted=True), "application/pdf", "encrypted PDF"),
        (b"%PDF-1.4 and no more", "application/pdf", "damaged PDF"),
        (b"PK\3\4\0\0", "application/octet-stream", "unsupported type"),
        (b"", "text/html", "no text"),
        (b" \n", "text/plain", "no text"),
        (b"<b>" * 200_001, "text/html", "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files(body, content_type, expected):
    assert reason(body, content_type) == expected


def test_plain_text():
    source = "Bee dances\r\n\r\nThe scouts came home and danced, and the\r\nrest <b>flew</b>.\r\n"
    page = read(source, "text/plain")
    assert page.title == "Bee dances"
    assert page.text == "Bee dances\nThe scouts came home and danced, and the rest <b>flew</b>."


def test_markdown():
    source = (
        '---\ntitle: "Dances"\n---\n# Bees\n\nThey *do*\n[dance](more.md).\n\n- In the `dark`\n'
    )
    page = read(source, "text/plain", url="https://hive.example/notes.md")
    assert (page.title, page.text) == ("Dances", "Bees\nThey do dance.\nIn the dark")
    assert page.links == ("https://hive.example/more.md",)


@pytest.mark.parametrize("odd", ["&#1;", "&#x1F", "&#0012;", "&#65535;", "&#xFFFE;", "\uffff"])
def test_a_character_that_xml_forbids_costs_nothing(odd):
    assert reason(f"<div class=promo></div>{odd}") == "no text"
    page = read(html(f"<div class=promo></div>{odd} {prose(LINES)}<p>Caf&#xe9; &#x1F41D;&#33;"))
    assert page.text.endswith(f"{LINES[-1]}\nCafé 🐝!")


def test_a_long_pdf_is_read_to_its_end():
    pages = [
        [f"Chapter {n} opens here.", LINES[0][:80], f"It closes with mark{n}."] for n in range(150)
    ]
    pages[-1].insert(1, "The last word is zugzwang.")
    page = read(make_pdf(*pages), "application/pdf")
    assert ("zugzwang" in page.text, page.notices) == (True, ())


def test_a_pdf_past_the_limit_says_so(monkeypatch):
    monkeypatch.setattr(pdf, "MAX_PAGES", 2)
    page = read(make_pdf(*([line[:80]] for line in LINES)), "application/pdf")
    assert page.notices == ("Only the first 2 of the PDF's 8 pages were read.",)


@pytest.mark.parametrize("content_type", ["text/plain", "text/markdown", "text/html"])
def test_a_text_past_the_limit_says_so(content_type, monkeypatch):
    source = html() if content_type == "text/html" else "\n\n".join(LINES)
    assert read(source, content_type).notices == ()
    monkeypatch.setattr("brainmail.media.values.MAX_CHARACTERS", 300)
    assert read(source, content_type).notices == (
        "Only the first 300 characters of the text were read.",
    )


def test_a_book_is_read_to_its_end():
    assert read("\n\n".join([*LINES * 600, "The end."]), "text/plain").text.endswith("The end.")


PIECES = [
    *["<p>", "</p>", "<div class=promo>", "</div>", "<article>", "<table><td>", "<pre>", "<h1>"],
    *["<title>", "</title>", " | ", "<script>", "</script>", "<a href='http://['>", "<blockquote>"],
    *["&#1;", "&#xffff;", "\0", "\x0c", "\ufffe", "<x:y a\1=1>", "<html class=promo>", LINES[0]],
]


@settings(deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_broken_markup_gives_a_page_or_a_reason(source):
    try:
        assert read(source).text.strip()
    except ReadError as error:
        assert error.reason in {"no text", "script-only page"}
