"""Which part of a page is read, on pages of the kinds that engineers save."""

import base64
import json
from itertools import compress

import numpy as np
import pytest

from brainmail.fetch.extract import extract
from brainmail.media.html.blocks import blocks_of
from brainmail.media.html.content import chosen
from brainmail.media.html.head import head_of
from brainmail.media.html.outline import outline_of
from brainmail.media.html.writing import page_of
from brainmail.media.markup import parse
from brainmail.media.values import Resource
from brainmail.web.article.markup import as_tree

TITLE = "Why our queue stalled"
PROSE = [
    "Last month the job queue stopped for nine minutes, although every worker reported that it was "
    "healthy and the database had spare capacity.",
    "The cause was one long transaction, which kept the vacuum from removing dead rows, so that "
    "each poll had to step over millions of them.",
    "We now end any transaction that is idle for a minute, and we alert on the age of the oldest "
    "snapshot instead of on the length of the queue.",
    "None of this is new, but it took us a day to find, and the graphs that we watched at the time "
    "all pointed the other way.",
]
BODY = "".join(f"<p>{line}</p>" for line in PROSE)
MENU = '<nav><a href="/">Home</a> <a href="/posts">Posts</a> <a href="/about">About</a></nav>'
FOOTER = '<footer><p>© 2025 Slow Lane. <a href="/feed">Feed</a></p></footer>'
FRAMES = {
    "semantic": MENU + "<main><article><h1>{title}</h1>{body}</article></main>" + FOOTER,
    "divs": '<div id="top"><a href="/">Slow Lane</a></div><div class="c"><h1>{title}</h1>'
    '<div class="x1">{body}</div></div>' + FOOTER,
    "bare": "<h1>{title}</h1>{body}",
}


def read(body=BODY, frame="semantic", head="", title=TITLE):
    inner = FRAMES[frame].format(title=title, body=body)
    source = f"<html><head><title>{title}</title>{head}</head><body>{inner}</body></html>"
    url = "https://slowlane.example/posts/queue"
    return extract(url, [Resource(url, 200, "text/html; charset=utf-8", source.encode())])


def amid(markup):
    return f"<p>{PROSE[0]}</p><p>{PROSE[1]}</p>{markup}<p>{PROSE[2]}</p><p>{PROSE[3]}</p>"


PARTS = {
    "heading": ("<h2>What we changed</h2>", "## What we changed"),
    "anchored heading": ('<h2 id="fix"><a href="#fix">The fix</a></h2>', "## The fix"),
    "stacked headings": ("<h2>Fixes</h2><h3>Timeouts</h3>", "## Fixes\n\n### Timeouts"),
    "command": ("<p>Run:</p><pre><code>make</code></pre>", "Run:\n\n```\nmake\n```"),
    "listing": (
        "<div class=highlight><pre><code class=language-py>if idle:\n    end()</code></pre></div>",
        "```py\nif idle:\n    end()\n```",
    ),
    "short list": ("<ul><li>Vacuum</li><li>Locks</li></ul>", "- Vacuum\n- Locks"),
    "list of sources": (
        '<p>See these:</p><ul><li><a href="https://a.example/mvcc">How MVCC works</a></li>'
        '<li><a href="https://b.example/skip">Skip locked</a></li></ul>',
        "- [How MVCC works](https://a.example/mvcc)\n- [Skip locked](https://b.example/skip)",
    ),
    "table": (
        "<table><tr><th>Rows</th><th>ms</th></tr><tr><td>10</td><td>2</td></tr></table>",
        "| Rows | ms |\n| --- | --- |\n| 10 | 2 |",
    ),
    "quotation": ("<blockquote><p>It depends.</p></blockquote>", "> It depends."),
    "figure": (
        '<figure><img src="/lag.png" alt="Lag"><figcaption>Lag by hour</figcaption></figure>',
        "![Lag](https://slowlane.example/lag.png)\n\n*Lag by hour*",
    ),
    "one word": ("<p>Oops.</p>", "Oops."),
    "warning": (
        '<div class="admonition warning"><p class="admonition-title">Warning</p>'
        "<p>This locks the table.</p></div>",
        "This locks the table.",
    ),
    "side note": (
        "<aside><p>A snapshot is the set of rows that a transaction may see.</p></aside>",
        "A snapshot is the set of rows",
    ),
    "fold": (
        "<details><summary>Full plan</summary><pre>Seq Scan on jobs</pre></details>",
        "```\nSeq Scan on jobs\n```",
    ),
    "a word on subscribing": (
        "<p>Subscribe to the channel first, or the worker misses updates.</p>",
        "Subscribe to the channel first",
    ),
    "a link to the code": (
        '<p><a href="https://code.example/reaper">The whole script is here.</a></p>',
        "The whole script is here.",
    ),
}


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("part", PARTS)
def test_what_an_author_puts_in_a_post_is_kept(part, frame):
    markup, markdown = PARTS[part]
    page = read(amid(markup), frame)
    assert markdown in page.markdown
    assert page.text.startswith(PROSE[0])
    assert page.text.endswith(PROSE[3])


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("part", ["command", "listing", "short list", "list of sources", "table"])
def test_a_post_may_end_with_something_other_than_prose(part, frame):
    markup, markdown = PARTS[part]
    assert read(BODY + markup, frame).markdown.endswith(markdown)


@pytest.mark.parametrize("frame", FRAMES)
def test_a_post_that_is_mostly_code(frame):
    body = "<p>To see who waits:</p><pre>select *\n  from pg_locks;</pre><p>That is all.</p>"
    assert read(body, frame).text == "To see who waits:\nselect *\n  from pg_locks;\nThat is all."


@pytest.mark.parametrize("frame", FRAMES)
def test_footnotes_are_kept(frame):
    notes = (
        '<section class="footnotes" role="doc-endnotes"><hr><ol><li id="fn1"><p>Ten, by the '
        'clock of the pager. <a href="#ref1">↩</a></p></li></ol></section>'
    )
    page = read(amid('<p>It was slow.<sup><a href="#fn1">1</a></sup></p>') + notes, frame)
    assert "It was slow.[1]" in page.text
    assert page.markdown.endswith("1. Ten, by the clock of the pager.")


PICTURE = base64.b64encode(bytes(9_000_000)).decode()
FAULTS = {
    "unclosed figure": '<figure><img src="/lag.png"><figcaption>Lag by hour</figcaption>',
    "unclosed caption": '<figure><img src="/lag.png"><figcaption>Lag by hour',
    "unclosed font": '<font size="2">',
    "thousands of unclosed fonts": '<font size="2">' * 3000,
    "large inline picture": f'<img src="data:image/png;base64,{PICTURE}">',
    "stray end": "</body></html>",
    "stray end in capitals": "</BODY></HTML >",
}


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("fault", FAULTS)
def test_bad_markup_does_not_cost_the_rest_of_the_page(fault, frame):
    page = read(amid(FAULTS[fault]), frame)
    assert page.text.split("\n")[-2:] == PROSE[2:]
    assert page.shape.endswith("pp")
    assert len(page.markdown) < 1000


@pytest.mark.parametrize("frame", FRAMES)
def test_a_short_article_about_cookies_is_no_wall(frame):
    lines = [
        "We use cookies for sessions only, so last week we took the consent banner off this site.",
        "Nobody has to accept all cookies now, and the privacy policy fits on one screen. Sign-ups "
        "rose by four per cent.",
    ]
    page = read("".join(f"<p>{line}</p>" for line in lines), frame, title="No more cookie banner")
    assert page.text == "\n".join(lines)


def test_a_cookie_notice_does_not_join_a_short_post():
    notice = (
        '<div id="cookie-notice"><p>We and our partners use cookies to store and read information '
        "on your device, to measure audiences and to develop products. You may accept them all, or "
        "manage your choices at any time.</p><button>Accept</button></div>"
    )
    assert read(f"<p>{PROSE[0]}</p>{notice}").text == PROSE[0]


def linked_data(**fields):
    data = {"@context": "https://schema.org", "@type": "BlogPosting", **fields}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    ("head", "byline"),
    [
        (
            linked_data(
                author={"@type": "Person", "name": "Ada Quill"}, datePublished="2025-03-04"
            ),
            "",
        ),
        (
            '<meta name="author" content="Ada Quill">'
            '<meta property="article:published_time" content="2025-03-04T23:30:00-08:00">',
            "",
        ),
        ("", '<p class="meta">By Ada Quill · March 4, 2025</p>'),
        ("", '<div><a rel="author" href="/ada">Ada Quill</a> <time>4 Mar 2025</time></div>'),
    ],
)
def test_author_and_date(head, byline):
    page = read(byline + BODY, head=head)
    assert (page.author, page.published) == ("Ada Quill", "2025-03-04")


def test_no_author_or_date_is_taken_from_the_text_or_the_footer():
    page = read(amid("<p>The patch by Ada Quill landed on March 4, 2025.</p>"))
    assert (page.author, page.published) == ("", "")


@pytest.mark.parametrize(
    "byline",
    [
        "<p>Written by</p><p>Ada Quill</p><p>March 4, 2025</p>",
        '<div class="author">Ada Quill March 4, 2025</div>',
        '<div class="author">Ada Quill Updated May 9, 2025</div><p>Published 4 March 2025</p>',
    ],
)
def test_a_byline_is_not_confused_with_its_dates(byline):
    page = read(byline + BODY, head='<meta property="article:modified_time" content="2025-05-09">')
    assert (page.author, page.published) == ("Ada Quill", "2025-03-04")


def test_a_month_may_be_a_name():
    assert read('<p class="author">Ada May</p>' + BODY).author == "Ada May"


def test_a_footnotes_number_does_not_run_into_the_text():
    assert "in 2021[1]" in read(amid('<p>It began in 2021<a href="#footnote-1">1</a></p>')).text


def test_no_date_is_taken_from_a_list_in_the_text():
    page = read(f"<p>{PROSE[0]}</p><ul><li>Beta: March 4, 2025</li></ul>{BODY.upper()}")
    assert "March 4" in page.text
    assert page.published == ""


LINKS = "".join(f'<li><a href="/{n}">Section {n}</a></li>' for n in range(6))


@pytest.mark.parametrize("menu", [f"<nav><ul>{LINKS}</ul></nav>", f"<ul id=top-menu>{LINKS}</ul>"])
def test_menus_are_not_cut_into_blocks(menu):
    tree = parse(f"{menu}<ul>{LINKS}</ul>".encode(), "text/html")
    assert (len(blocks_of(tree)), len(blocks_of(tree, menus=False))) == (12, 6)


@pytest.mark.parametrize("body", [BODY, f"<div>{' '.join(PROSE)}</div>"], ids=["p", "div"])
def test_a_menu_without_its_end_tag_does_not_cost_the_page(body):
    tree = parse(f"<nav><ul>{LINKS}</ul>{body}".encode(), "text/html")
    assert blocks_of(tree, menus=False)[-1].text.endswith(PROSE[3])


@pytest.mark.parametrize("frame", FRAMES)
def test_a_photographers_credit_is_a_caption_and_not_the_text(frame):
    line = "The server room at night (Image: Ada Quill)"
    page = read(amid(f'<p><img src="/room.png"></p><p>{line}</p>'), frame)
    assert f"room.png)\n\n*{line}*" in page.markdown
    assert page.text == "\n".join(PROSE)


def test_a_sentence_about_an_image_is_text():
    line = "Then we build the image: it takes a minute."
    assert line in read(amid(f'<p><img src="/room.png"></p><p>{line}</p>')).text


def test_the_heading_of_what_was_left_out_goes_with_it():
    comments = f'<h2>What we heard</h2><div class="comments"><p>{PROSE[0].upper()}</p></div>'
    assert read(BODY + comments).text == "\n".join(PROSE)


@pytest.mark.parametrize(
    ("hidden", "shown"),
    [
        ("2a" + bytes(each ^ 0x2A for each in b"git@code.example").hex(), "git@code.example"),
        ("no hex", "[hidden]"),
        ("000102", "[hidden]"),
    ],
)
def test_what_cloudflare_takes_for_an_address_is_shown(hidden, shown):
    link = f'<a href="/cdn-cgi/l/email-protection" data-cfemail="{hidden}">[hidden]</a>'
    assert f"ssh {shown} -v" in read(amid(f"<pre>ssh {link} -v</pre>")).text


def test_a_formula_may_lack_texs_own_signs_but_a_price_is_none():
    page = read(amid("<p>Of $N/(C+1)$ jobs, each costs $5 or US$6.</p>"))
    assert r"Of $`N/(C+1)`$ jobs, each costs \$5 or US\$6." in page.markdown


@pytest.mark.parametrize("tex", ["M - k", "(i, j)", "[-1, 1]", "f(.)", "n!"])
def test_a_short_formula_may_have_spaces_and_brackets(tex):
    assert f"Take $`{tex}`$ here." in read(amid(f"<p>Take ${tex}$ here.</p>")).markdown


@pytest.mark.parametrize("words", ["Set $a or $b.", "Cheap ($) or not ($).", "See $HOME/$ now."])
def test_other_pairs_of_dollars_are_no_formula(words):
    assert "`" not in read(amid(f"<p>{words}</p>")).markdown


@pytest.mark.parametrize("button", ["<button>", '<button aria-expanded="false">'])
def test_a_button_left_open_does_not_cost_the_page(button):
    assert all(line in read(f"{button}Menu{BODY}").text for line in PROSE)


def test_a_buttons_label_is_no_text_even_as_a_paragraph():
    assert "Copy" not in read(amid("<button><p>Copy the link to this part</p></button>")).text


@pytest.mark.parametrize("widths", [2, 3])
def test_a_body_that_is_repeated_for_each_screen_width_is_read_once(widths):
    body = "".join(
        f"<h2>Week {n}</h2><img src=/{n}.png>" + BODY.replace("<p>", f"<p>Week {n}. ")
        for n in range(4)
    )
    once, often = (read(f"<div>{body}</div>" * times) for times in (1, widths))
    assert often.markdown == once.markdown and once.text.count(PROSE[3]) == 4


PICTURE = '<img src="/lag.png" alt="Lag">'
CAPTION = "Queue length during the stall"


@pytest.mark.parametrize(
    "figure",
    [
        f"<p>{PICTURE}</p><p><em>{CAPTION}</em></p>",
        f"<p>{PICTURE}<br><i>{CAPTION}</i></p>",
        f"<div>{PICTURE}<div>{CAPTION}</div></div>",
        f"<figure>{PICTURE}<p>{CAPTION}</p></figure>",
    ],
)
def test_a_caption_need_not_be_called_one(figure):
    page = page_of(parse(amid(figure).encode(), "text/html"), "https://slowlane.example/")
    assert page.shape == "ppfpp"
    assert f"![Lag](https://slowlane.example/lag.png)\n\n*{CAPTION}*\n" in page.markdown


@pytest.mark.parametrize(
    "markup",
    [
        f"<p>{PICTURE}</p><p>{CAPTION}</p>",
        f"<div>{PICTURE}</div><div>{CAPTION}</div>",
        f'<div><img src="/warning-icon.png"><div>{CAPTION}</div></div>',
        f"<p><em>{CAPTION}</em></p>",
        f"<p>{PICTURE}</p><p><em>Now run this:</em></p>",
        f"<p>{PICTURE}</p><p><em>So why did it stall?</em></p>",
    ],
)
def test_other_lines_by_a_picture_are_text(markup):
    assert page_of(parse(amid(markup).encode(), "text/html"), "https://a.example").shape == "p" * 5


def test_a_cell_keeps_its_lines():
    rows = "<tr><th>Host<th>Disks<tr><td>db1<td>sda<br>sdb &lt;br&gt;<p>sdc</p>"
    page = read(amid(f"<table>{rows}</table>"))
    assert "db1 | sda sdb <br> sdc" in page.text.splitlines()
    cell = as_tree(page.markdown).findall(".//td")[1]
    assert [line.strip() for line in cell.itertext()] == ["sda", "sdb <br>", "sdc"]


@pytest.mark.parametrize(
    ("frame", "is_cut"),
    [
        ("<footer><ul>{}</ul></footer>", False),
        (f'<div id="sidebar">{BODY}<div><ul>{{}}</ul></div></div>', False),
        ('<div class="has-sidebar"><ul>{}</ul></div>', True),
        ("<article><aside><ul>{}</ul></aside></article>", True),
    ],
)
def test_links_in_a_margin_are_a_menu_but_not_within_an_article(frame, is_cut):
    blocks = blocks_of(parse(frame.format(LINKS).encode(), "text/html"), menus=False)
    assert ("Section 3" in [block.text for block in blocks]) == is_cut


@pytest.mark.parametrize(
    ("head", "author"),
    [
        (linked_data(author=[{"name": "Ada Quill"}, "Bo Reed"]), "Ada Quill, Bo Reed"),
        (linked_data(author={"givenName": "Ada", "familyName": "Quill"}), "Ada Quill"),
        (linked_data(author={"@type": ["Person", "Organization"], "name": "Slow Lane"}), ""),
        (linked_data(author=[None, 3, {"name": {"a": 1}}], datePublished="\x00<"), ""),
        ('<meta name="citation_author" content="Quill, Ada">', "Ada Quill"),
        ('<meta name="smartbanner:author" content="Slow Lane Apps">', ""),
    ],
)
def test_the_forms_of_a_declared_author(head, author):
    assert read(head=head).author == author


@pytest.mark.parametrize(
    ("player", "address"),
    [
        (
            '<iframe src="//www.youtube-nocookie.com/embed/abcdefghijk?rel=0"></iframe>',
            "https://www.youtube.com/watch?v=abcdefghijk",
        ),
        ('<iframe data-src="https://player.vimeo.com/video/12"></iframe>', "https://vimeo.com/12"),
        ('<video controls><source src="/a.mp4">No video</video>', "https://slowlane.example/a.mp4"),
        ('<video autoplay src="/backdrop.mp4"></video>', None),
        ('<video controls src="javascript:play()"></video>', None),
        ('<iframe src="https://adverts.example/embed/abcdefghijk"></iframe>', None),
    ],
)
def test_an_embedded_video_leaves_a_link_and_no_text(player, address):
    page = read(amid(f"<figure>{player}</figure>"))
    assert page.text.splitlines() == PROSE
    links = [f"[Video]({address})"] if address else []
    assert page.markdown.split("\n\n") == [*PROSE[:2], *links, *PROSE[2:]]


def kept_of(*parts):
    """Return the lines that are chosen, given each part's markup and its blocks' chance."""
    tree = parse(f"<title>{TITLE}</title>{''.join(part for part, _ in parts)}".encode(), "")
    blocks = blocks_of(tree)
    chances = [chance for part, chance in parts for _ in blocks_of(parse(part.encode(), ""))]
    outline = outline_of(blocks, head_of(tree, "https://slowlane.example/"))
    texts = [block.text for block in blocks]
    return list(compress(texts, chosen(outline, texts, np.array(chances), 1.0)))


SOURCES = '<div><ul><li><a href="/a">Locks</a><li><a href="/b">Vacuum</a></ul></div>'
DOUBTED = "Each poll took a little longer than the last, so no single one of them looked odd to us."


@pytest.mark.parametrize(
    ("parts", "lines"),
    [
        ([(f"<p>{DOUBTED}</p>", 0.4)], [DOUBTED]),
        ([(f"<p>{DOUBTED}</p>", 0.1)], []),
        ([(f'<div class="box"><p>{DOUBTED}</p></div>', 0.4)], []),
        ([("<h2>Sources</h2>", 0.9), (SOURCES, 0.4)], ["Sources", "Locks", "Vacuum"]),
        ([("<p>We read:</p>", 0.9), (SOURCES, 0.4)], ["We read:", "Locks", "Vacuum"]),
        ([(SOURCES, 0.4)], []),
        (
            [("<div><dl><dt>--idle</dt>", 0.2), ("<dd>Ends it.</dd></dl></div>", 0.9)],
            ["--idle", "Ends it."],
        ),
    ],
)
def test_what_the_classifier_doubts_is_kept_where_it_would_leave_a_hole(parts, lines):
    first, last = ((f"<p>{line}</p>", 0.9) for line in PROSE[:2])
    assert kept_of(first, *parts, last) == [PROSE[0], *lines, PROSE[1]]


def test_a_declaration_under_the_title_is_kept():
    top = (f"<h1>{TITLE}</h1><div>Source</div>", 0.2), ("<div><pre>enum Job</pre></div>", 0.2)
    assert kept_of(*top, (BODY, 0.9)) == ["enum Job", *PROSE]


@pytest.mark.parametrize(
    ("caption", "written"),
    [("<b>Left</b>: the lag", "_**Left**: the lag_"), ("The <i>real</i> lag", "*The real lag*")],
)
def test_a_caption_with_bold_or_italic_words_is_still_set_as_one(caption, written):
    figure = f"<figure>{PICTURE}<figcaption>{caption}</figcaption></figure>"
    assert f"lag.png)\n\n{written}\n" in read(amid(figure)).markdown


def test_a_listing_keeps_its_caption():
    caption = '<figcaption class="share"><a href="#l1">Listing 1</a></figcaption>'
    page = read(amid(f"<figure><pre>end()</pre>{caption}</figure>"))
    assert "```\nend()\n```\n\n*Listing 1*" in page.markdown


@pytest.mark.parametrize(
    "rows",
    [
        "<thead><th>a</th><th>b</th></thead><tr><td>c<td>d<tr><td>e<td>f",
        "<tr><th>a<th>b<tr><td>c<td>d</tr><td>e</td><td>f</td>",
        "<tr><th>a<th>b<tr><td>c<td>d<tr><form><td>e</td><td>f</td></form></tr>",
        "<tr><th>a<th>b<tr><td><div>c<td>d<tr><td>e<td>f",
    ],
    ids=["head without a row", "cells after a row", "form in a row", "box left open"],
)
def test_each_cell_of_a_loosely_written_table_is_read_once(rows):
    page = page_of(parse(f"<table>{rows}</table>".encode(), "text/html"), "")
    assert page.text.replace("|", "").split() == list("abcdef")


LISTINGS = ("<pre>apt add q</pre>", "<pre>brew add q</pre>")
TAB_ROW = '<ul role="tablist"><li role="tab">Linux</li><li role="tab">Mac</li></ul>'
PANELS = '<div role="tabpanel">{}</div><div role="tabpanel" hidden>{}</div>'.format(*LISTINGS)


@pytest.mark.parametrize(
    "tabs",
    [
        f"<div>{TAB_ROW}{PANELS}</div>",
        f"<div><div>{TAB_ROW}</div><div>{PANELS}</div></div>",
        '<div><div class="tabs"><label for="a">Linux</label><label for="b">Mac</label></div>'
        "<div><div>{}</div><div>{}</div></div></div>".format(*LISTINGS),
    ],
)
def test_each_panel_has_the_name_of_its_tab(tabs):
    named = "**Linux**\n\n```\napt add q\n```\n\n**Mac**\n\n```\nbrew add q\n```"
    assert read(amid(tabs)).markdown == "\n\n".join([*PROSE[:2], named, *PROSE[2:]])


def written(markup):
    return page_of(parse(f"<meta charset=utf-8>{markup}".encode(), ""), "https://a.example/")


GENERATED = {
    "tabs that lack a panel": (
        f'{TAB_ROW}<div role="tabpanel">Soon.</div>',
        "- Linux\n- Mac\n\nSoon.",
    ),
    "side note": (
        '<p>Cheap<label>⊕</label><span class="sidenote">If <i>idle</i>. </span> now.</p>',
        "Cheap (If *idle*.) now.",
    ),
    "note that repeats its number": (
        '<p>Cores<span class="role_footnote"><sup>1</sup><b>1</b>Real ones.</span> idle.</p>',
        "Cores (Real ones.) idle.",
    ),
    "note's number alone": ('<p>Cores<span class="footnote">[1]</span></p>', r"Cores\[1\]"),
    "task list": (
        "<ul><li><input type=checkbox disabled checked> A<li><input type=checkbox disabled>B</ul>",
        "- ☑ A\n- ☐ B",
    ),
    "fold that a script opens": (
        '<details><summary>Why?</summary><div style="display:none">Locks.</div></details>',
        "**Why?**\n\nLocks.",
    ),
    "spans as paragraphs": ('<span data-as="p">A.</span><span data-as="p">B.</span>', "A.\n\nB."),
    "code by its style": (
        '<div style="white-space: pre; font-family: monospace">if a:\n  b</div>',
        "```\nif a:\n  b\n```",
    ),
    "code in paragraphs": (
        '<pre><span id="x">a</span><span id="y">b</span></pre>',
        "```\na\nb\n```",
    ),
    "language's badge": (
        '<div class="language-ts"><span>ts</span><pre>let a</pre></div>',
        "```ts\nlet a\n```",
    ),
    "language as a bare class": ('<pre class="highlight ruby">a</pre>', "```ruby\na\n```"),
    "line numbers in a cell": (
        "<table><tr><td><pre>1\n2</pre></td><td><pre>a\nb</pre></td></tr></table>",
        "```\na\nb\n```",
    ),
    "formula with its source": (
        '<math display="block"><semantics><mi>α</mi>'
        r'<annotation encoding="application/x-tex">\alpha</annotation></semantics></math>',
        "```math\n\\alpha\n```",
    ),
    "formula without its source": (
        "<math><mfrac><mn>1</mn><msqrt><msup><mi>x</mi><mn>2</mn></msup></msqrt></mfrac></math>",
        r"$`\frac{1}{\sqrt{x^{2}}}`$",
    ),
    "language within": ('<pre><span><code class="lang-c">a</code></span></pre>', "```c\na\n```"),
    "custom elements": (
        "<p>Take <d-math>x_1</d-math><d-footnote>Or none.</d-footnote></p>"
        "<d-code block>a\n b</d-code>",
        "Take $`x_1`$ (Or none.)\n\n```\na\n b\n```",
    ),
    "drawn formula": ('<p>In <img class="latex" src="/f" alt="n^2"> s</p>', "In $`n^2`$ s"),
    "formula's preview": (
        '<p>In <span class="MathJax_Preview">n</span><script type="math/tex">n_0</script></p>',
        "In $`n_0`$",
    ),
    "picture with only sources": (
        '<picture><source srcset="/s.png 400w, /l.png 900w"><img alt=""></picture>',
        "![](https://a.example/l.png)",
    ),
    "picture that enlarges": (
        '<figure><div role="button"><span>Click to zoom</span><img src="/l.png"></div></figure>',
        "![](https://a.example/l.png)",
    ),
    "lightbox": (
        '<a class="lightbox" href="/o.png"><img src="/l.png"><div>l.png 88 KB</div></a>',
        "![](https://a.example/l.png)",
    ),
    "signs in a table": (
        '<table><tr><th>A<th>B<tr><td><svg aria-label="Yes"></svg>'
        '<td><img src="/n.svg" alt="No" width="16"></table>',
        "| A | B |\n| --- | --- |\n| Yes | No |",
    ),
}


@pytest.mark.parametrize("part", GENERATED)
def test_what_generators_leave_to_styles_and_scripts_is_read_as_shown(part):
    markup, markdown = GENERATED[part]
    assert written(markup).markdown == markdown


def test_side_notes_left_open_do_not_cost_the_page():
    page = written("<p>" + 'a<span class="sidenote">' * 1200 + "end</p>")
    assert page.text.count("a") == 1200


@pytest.mark.parametrize(
    ("box", "chance", "lines"),
    [
        ('<div class="callout"><p>Order matters.</p></div>', 0.3, ["Order matters."]),
        ("<div><aside><p>Order matters.</p></aside></div>", 0.3, ["Order matters."]),
        ('<div class="callout"><p>Order matters.</p></div>', 0.1, []),
        ('<div class="callout"><a href="https://shop.example/">Order now</a></div>', 0.3, []),
    ],
)
def test_a_tip_is_kept_but_not_an_advert(box, chance, lines):
    first, last = ((f"<p>{line}</p>", 0.9) for line in PROSE[:2])
    assert kept_of(first, (box, chance), last) == [PROSE[0], *lines, PROSE[1]]


def test_footnotes_need_no_list_around_them():
    notes = [(f'<div class="footnote"><p>{note}</p></div>', 0.1) for note in ("One.", "Two.")]
    assert kept_of((BODY, 0.9), *notes) == [*PROSE, "One.", "Two."]


def test_the_first_section_keeps_its_heading():
    top = (f"<h1>{TITLE}</h1>", 0.1), ("<section><h2>Abstract</h2>", 0.3)
    assert kept_of(*top, (BODY, 0.9)) == ["Abstract", *PROSE]


@pytest.mark.parametrize(
    ("head", "byline"),
    [('<meta name="date" content="2022-06">', ""), ("", '<time datetime="2022-06">June</time>')],
)
def test_no_day_is_made_up_for_a_month(head, byline):
    assert read(f"<div>{byline}</div>{BODY}", head=head).published == ""


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        ("<div><div>Author</div><div>Ana Reis</div></div>", "Ana Reis"),
        (
            '<div class="authors"><span class="personname">Ana Reis<br>Tarn College</span> '
            '<span class="personname">Bo Lund</span></div>',
            "Ana Reis, Bo Lund",
        ),
    ],
)
def test_a_papers_byline(byline, author):
    assert read(byline + BODY).author == author


def test_a_power_in_letters_is_not_run_into_its_base():
    page = read(amid("<p>On the 1<sup>st</sup> it took 2<sup>n</sup> steps.</p>"))
    assert "On the 1st it took 2^n steps." in page.text


CARD = (
    '<a href="https://a.example/mvcc"><div><div class="card-title">How MVCC works</div>'
    '<div>A tour of row versions.</div><img src="/icon.png"></div></a>'
)


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(
    "card",
    [
        CARD,
        f'<figure class="kg-card kg-bookmark-card">{CARD}</figure>',
        '<div><a href="https://a.example/mvcc"><div><h2>How MVCC works</h2><h3>A tour</h3>'
        "<p>a.example</p></div></a></div>",
        '<div><a href="https://a.example/mvcc"><strong>How MVCC works</strong><br>'
        '<em>A tour</em>a.example</a><a href="https://a.example/mvcc"></a></div>',
    ],
    ids=["bare", "Ghost", "Medium", "Medium's export"],
)
def test_a_links_preview_is_one_link_with_its_title(card, frame):
    link = "[How MVCC works](https://a.example/mvcc)"
    page = read(amid(card) + card, frame)
    assert page.markdown.split("\n\n") == [*PROSE[:2], link, *PROSE[2:], link]
    assert "https://a.example/mvcc" in page.links


@pytest.mark.parametrize(
    "markup",
    [f"<p>Posts</p><div>{CARD * 3}</div>", f"<p>Hi</p>{CARD.removesuffix('</a>')}{BODY * 2}"],
    ids=["listing", "link left open"],
)
def test_other_links_around_blocks_keep_their_words(markup):
    assert "A tour of row versions." in written(markup).text


def drawn_by_script(data):
    return f"<div class='latex-rendered' data-attrs='{data}'></div>"


@pytest.mark.parametrize(
    ("markup", "tex"),
    [
        (drawn_by_script(json.dumps({"persistentExpression": r"L = \lambda W"})), r"L = \lambda W"),
        (r'<div class="math"><span class="eqno">(1)</span>\[a_1\]</div>', r"a_1 \tag{1}"),
        (r"<p>\begin{align} a \\ b \end{align}</p>", r"\begin{align} a \\ b \end{align}"),
        (r"<p>\[a \\[2pt] b\]</p>", r"a \\[2pt] b"),
    ],
)
def test_a_displayed_formula_that_is_left_to_a_script(markup, tex):
    assert f"\n```math\n{tex}\n```\n" in read(amid(markup)).markdown


@pytest.mark.parametrize("data", ["", "{", "[1]", '{"persistentExpression": null}'])
def test_a_formula_with_broken_data_is_left_out(data):
    assert read(amid(drawn_by_script(data))).markdown.split("\n\n") == PROSE


AS_SHOWN = {
    "mandoc's synopsis": (
        '<table class="Nm"><tr>\n<td><code class="Nm">reap</code></td>\n'
        '<td>[<code class="Fl">-t</code>\n  <var>seconds</var>]</td></tr></table>',
        "```\nreap [-t seconds]\n```",
    ),
    "Doxygen's declaration": (
        '<h2><a href="#a1">◆&nbsp;</a>reap()</h2><table class="memname">'
        "<tr><td>int reap<td>(<td>Db *<td>db,<tr><td><td><td>int<td>idle )</table>",
        "## reap()\n\n```\nint reap ( Db * db,\nint idle )\n```",
    ),
    "Doxygen's listing": (
        '<div class="fragment"><div class="line">if (a)</div>\n<div class="line">  end();</div>'
        '<div class="ttc"><div>void end()</div></div></div>',
        "```\nif (a)\n  end();\n```",
    ),
    "Javadoc's declaration": (
        '<div class="member-signature"><span>int</span> <span>reap</span>()</div>',
        "```\nint reap()\n```",
    ),
    "rustdoc's declaration": (
        '<h4 class="code-header">fn pop(t: T)<div class="where">where\n  T: Send</div></h4>',
        "#### fn pop(t: T) where T: Send",
    ),
    "diagram": ('<div class="mermaid">graph\n A --- B</div>', "```mermaid\ngraph\n A --- B\n```"),
    "note's number": (
        '<div class="footnote"><a href="#r">1</a><div class="footnote-content"><p>Ten.</p></div>',
        r"\[1\] Ten.",
    ),
    "item's own number": ("<ol><li><span>1.</span><div><p>Poll.</p></div></ol>", "1. Poll."),
    "item's score": ("<ol><li><span>42</span><div>Poll.</div></ol>", "1. 42 Poll."),
    "item's own bullet": ("<ul><li><span>•</span><div><p>Poll.</p></div></ul>", "- Poll."),
    "list beside its item": ("<ul><li>A</li><ul><li>B</li></ul></ul>", "- A\n  - B"),
    "indices": (
        "<p>x<sub>i</sub> 2<sup>n+1</sup> 10<sup>1.5</sup> CO<sub>2</sub></p>",
        r"x_i 2\^(n+1) 10\^1.5 CO2",
    ),
}


@pytest.mark.parametrize("part", AS_SHOWN)
def test_the_markup_of_manuals_and_papers(part):
    markup, markdown = AS_SHOWN[part]
    assert written(markup).markdown == markdown


def test_a_listing_keeps_the_name_above_it():
    figure = '<figure><figcaption class="header">reap.py</figcaption><pre>end()</pre></figure>'
    assert "*reap.py*\n\n```\nend()\n```" in read(amid(figure)).markdown


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        (
            "<tr><th rowspan=2>Q<th colspan=2>Read<tr><th>p50<th>p99<tr><td>a<td>1<td>2",
            ["Q | Read p50 | Read p99", "a | 1 | 2"],
        ),
        (
            "<tr><td rowspan=2>Q<td colspan=2>Read<tr><td>p50<td>p99<tr><td>a<td>1<td>2",
            ["Q | Read p50 | Read p99", "a | 1 | 2"],
        ),
        (
            "<tr><th><th colspan=2>ms<tr><th><th>min<th>max<tr><th>Q<th><th><tr><th>a<td>1<td>2",
            ["Q | ms min | ms max", "a | 1 | 2"],
        ),
        ("<tr><th>Q<th>ms<tr><td rowspan=2>a<td>1<tr><td>2", ["Q | ms", "a | 1", "a | 2"]),
        ("<tr><th>Q<th colspan=2>ms<tr><th>a<td>1<td>2", ["Q | ms", "a | 1 | 2"]),
        ("<tr><th>Q<th>ms<tr><th>a<th>1<tr><td>b<td>2", ["Q | ms", "a | 1", "b | 2"]),
    ],
    ids=["groups", "plain cells", "pandas", "rows that share a cell", "one row", "bold row"],
)
def test_each_column_has_one_whole_heading(rows, lines):
    page = written(f"<table>{rows}</table>")
    assert page.text.splitlines() == lines
    assert page.markdown.startswith(f"| {lines[0]} |")


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        ('<a href="/author/ada/">Ada Quill</a>', "Ada Quill"),
        ('<a href="https://a.example/@ada?from=post">Ada Quill</a> · 4 min', "Ada Quill"),
        ('<a href="/users/aquill">aquill</a>', "aquill"),
        ('By <a href="/a">Ada Quill</a> and <a href="/b">Bo Reed</a>', "Ada Quill, Bo Reed"),
        ('<a href="/@ada">Ada Quill</a> in <a href="/@lane">Slow Lane</a>', "Ada Quill"),
        ('<a href="/tag/big-data">Big Data</a>', ""),
        ('<a href="/@ada">Follow</a>', ""),
        ('Photo by <a href="https://a.example/@bo">Bo Reed</a>', ""),
        ('Thanks to <a href="/@bo">Bo Reed</a> for the idea.', ""),
        ('<div class="comment"><a href="/users/bo">Bo Reed</a></div>', ""),
    ],
)
def test_a_byline_may_be_only_a_link(byline, author):
    assert read(f"<div>{byline}</div>{BODY}").author == author


@pytest.mark.parametrize(
    ("markup", "kept"),
    [
        ('<p>Hi</p><a href="/a"><div><h3>Tool</h3><p>It reaps rows.</p></div></a>', "reaps rows"),
        ('<p>Hi</p><a href="/a"><strong>Warning</strong><br>Never reap live.</a>', "reap live"),
        ('<ol><li><span>1</span><img src="/valve.png"><p>Open it.</p></ol>', "valve.png"),
        ("<div class='latex-rendered' data-attrs='{\"a\": 1}'>E = mc2</div>", "E = mc2"),
        (r"<p><code>\begin{a}</code> ends in <code>\end{a}</code></p>", r"`\begin{a}` ends in"),
        (
            "<table><tr><th><th colspan=2>Fee<tr><td>Low<td>5<td>4<tr><td>High<td>9<td>8</table>",
            "| Low | 5 | 4 |",
        ),
    ],
    ids=["card", "linked prose", "step's picture", "formula's words", "prose on TeX", "first row"],
)
def test_what_only_looks_like_a_preview_a_formula_or_a_heading_is_kept(markup, kept):
    assert kept in written(markup).markdown
