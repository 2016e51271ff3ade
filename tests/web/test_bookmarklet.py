"""The bookmarklet in Chromium, on sites with the strictest policies."""

from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from brainmail.actions.rerun import retry
from brainmail.timeline import kinds
from tests.support import articles
from tests.support.drawn import ADVISED, ASKED, REDDIT_THREAD, SOLVED, X_THREAD

STRICT = {
    "Content-Security-Policy": (
        "default-src 'none'; form-action 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
}
HEAD = """<meta name="csrf-token" content="hush1"><script type="application/json">"hush2"</script>
<script type="application/ld+json">
{"author": [{"name": "Ann Lee"}], "datePublished": "2024-03-01", "viewer": "hush3"}</script>"""
BODY = """<form><input name="childNodes" value="hush4">
<input type="hidden" name="attributes" value="hush5">
<textarea>hush6</textarea><div contenteditable>hush7</div>
<p>Neap tides are the weakest, when x &lt; y in Århus.</p></form>
<p hidden>hush8</p><!-- hush9 --><p data-session="hush10">Read
<a href="/tables?port=dover&amp;auth=hush11">the tables</a>.</p>
<div><template shadowrootmode="open"><p>Spring tides <slot></slot></p></template>are strong.</div>
"""
PAGE = articles.page(articles.TIDES, head=HEAD).replace("</article>", f"{BODY}</article>")


@pytest.fixture
def address(web):
    """An article for browsers alone, on what they take for another site."""

    def wall(exchange):
        is_member = "brainmail" not in exchange.headers["User-Agent"]
        exchange.reply(*((PAGE, 200, STRICT) if is_member else ("Sign in", 401)))

    return web.route("/a?b=c&d=e", wall).replace("127.0.0.1", "localhost")


@pytest.fixture
def home(home):
    return home.configure(fetch={"allow_networks": ["127.0.0.0/8", "::1/128"]})


@pytest.fixture
def click(page, origin, address):
    """Go to the article, and return what runs the bookmarklet there."""
    page.goto(f"{origin}/add")
    code = unquote(page.locator(".bookmarklet").get_attribute("href").removeprefix("javascript:"))
    page.goto(address)
    # As a bookmark is run: in the page, on a gesture, and with no eval for the policy to refuse.
    session = page.context.new_cdp_session(page)
    run = {"expression": code, "userGesture": True, "allowUnsafeEvalBlockedByCSP": False}
    return lambda: session.send("Runtime.evaluate", run)


def opened_by(click, page):
    with page.context.expect_page() as opened:
        click()
    expect(opened.value.locator(".captured")).to_be_visible()
    return opened.value


def save(window):
    window.get_by_role("button", name="Save").click()
    expect(window.locator("#toast")).to_have_text("Saved.")


def test_it_repairs_an_item_behind_a_login_and_sends_no_secret(brain, page, address, click):
    brain.add(address)
    brain.process()
    assert brain.items()[0].state == "failed"
    page.get_by_text("Harbours publish").select_text()
    position = brain.timeline.head()
    window = opened_by(click, page)
    expect(window.get_by_label("Address")).to_have_value(address)
    assert brain.timeline.head() == position and "#" not in window.url
    save(window)
    brain.process()

    (item,) = brain.items()
    assert (item.state, item.title, item.url) == ("ready", articles.TIDES, address)
    assert item.note.startswith("Harbours publish") and item.note.endswith("predict the tide.")
    sent = brain.timeline.blob(brain.timeline.latest(kinds.RESPONSE).blobs[0]).decode()
    assert "hush" not in sent and "<script" not in sent
    for kept in ("Neap tides", "Spring tides are strong.", "Ann Lee", "2024-03-01", "?port=dover"):
        assert kept in sent
    text = brain.library.text(item)
    assert "x < y in Århus" in text

    retry(brain.library, item)
    brain.process()
    assert (brain.items()[0].state, brain.library.text(brain.items()[0])) == ("ready", text)


@pytest.mark.parametrize(
    ("path", "source", "lines"),
    [
        ("/ada/status/1", X_THREAD, ["Ada · 2024-03-01", ASKED, "Brook · 2024-03-01", ADVISED]),
        (
            "/r/pumps/comments/1abc/",
            REDDIT_THREAD,
            [
                *("ada · 2024-03-01", ASKED, "brook · 2024-03-02", ADVISED),
                *("ada → brook · 2024-03-02", SOLVED),
            ],
        ),
    ],
    ids=["X", "Reddit"],
)
def test_a_thread_keeps_who_said_what(brain, web, page, click, path, source, lines):
    page.goto(web.route(path, lambda exchange: exchange.reply(source)))
    save(opened_by(click, page))
    brain.process()
    assert brain.library.text(brain.items()[0]).split("\n") == lines


def test_with_no_window_allowed_it_uses_the_tab_and_the_page_can_be_left_out(brain, page, click):
    page.evaluate("() => { window.open = () => null }")
    click()
    page.get_by_label("Keep the page").uncheck()
    save(page)
    assert brain.items()[0].title == articles.TIDES
    assert brain.timeline.latest(kinds.RESPONSE) is None


def test_a_page_too_large_to_send_is_saved_by_its_address(brain, page, address, click):
    page.evaluate("""() => {
        const noise = Array.from({length: 80000}, () => crypto.randomUUID()).join(" ");
        document.querySelector("article").title = noise;
    }""")
    window = opened_by(click, page)
    expect(window.locator(".captured")).to_contain_text("could not be sent")
    save(window)
    assert brain.items()[0].url == address


@pytest.mark.parametrize("fragment", ["", "#page=garbled"])
def test_an_address_alone_saves_only_when_confirmed(brain, page, origin, fragment):
    page.goto(f"{origin}/add?url=https://a.example/&captured=1&page=planted&text=planted{fragment}")
    page.fill("textarea", "For the trip")
    assert brain.items() == []
    save(page)
    assert [(item.url, item.note) for item in brain.items()] == [
        ("https://a.example/", "For the trip")
    ]
    assert brain.timeline.latest(kinds.RESPONSE) is None
