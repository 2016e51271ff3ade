"""A laptop that is offline, or behind a hotel's sign-in page."""

import ssl
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
import trustme

from brainmail.actions.rerun import retry
from brainmail.actions.status import status_of
from brainmail.timeline.state import LAST_POLL
from tests.fetch.sites import SLUGS, article, hang_up, notice, outcomes, read
from tests.support.articles import page
from tests.support.web import WebServer

READY = ("ready", None)


@pytest.fixture
def clock():
    with time_machine.travel(datetime.now(UTC)) as traveller:
        yield traveller


@pytest.fixture
def tls(monkeypatch, tmp_path):
    """Return a function that makes a server's context. Only its `trusted` ones are."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

    def certify(context=None, name="127.0.0.1", trusted=True, **dates):
        context = context or ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        (authority if trusted else trustme.CA()).issue_cert(name, **dates).configure_cert(context)
        return context

    return certify


def attempts(brain):
    return [n for entry in brain.timeline.entries("failure") if (n := entry.content["attempt"])]


def states(brain):
    return {item.state for item in brain.items()}


@pytest.mark.parametrize("number", [1, 3])
def test_a_week_offline_uses_no_attempt(brain, sites, clock, number):
    sites.intruder = hang_up
    read(brain, *sites.links()[:number])
    for _ in range(7):
        clock.shift(timedelta(days=1))
        read(brain)
    assert (states(brain), attempts(brain)) == ({"pending"}, [])
    status = status_of(brain)
    assert status.waiting_for_network == number
    assert "waiting for the network" in status.advice[0]
    sites.intruder = None
    read(brain)
    assert (states(brain), status_of(brain).advice) == ({"ready"}, [])


def test_many_waiting_links_cause_few_requests_and_entries(brain, sites, clock):
    sites.intruder = hang_up
    read(brain, *(sites.link(n % 3, f"{SLUGS[n % 3]}-{n}") for n in range(90)))
    assert sites.requests <= 30
    requests, entries = sites.requests, brain.timeline.head()
    for _ in range(300):  # as `run` does
        clock.shift(timedelta(seconds=2))
        brain.dispatcher.work(model_lane=False)
    assert requests < sites.requests < requests + 100
    assert brain.timeline.head() == entries
    sites.intruder = None
    clock.shift(timedelta(minutes=1))
    brain.dispatcher.work(model_lane=False)
    assert (states(brain), attempts(brain)) == ({"ready"}, [])


def test_a_dead_site_fails_while_other_downloads_work(brain, sites, web, clock):
    dead = web.route("/gone", hang_up)
    brain.add(dead)
    for day in range(6):
        read(brain, sites.link(0, f"{SLUGS[0]}-{day}"))
        clock.shift(timedelta(hours=25))
    assert outcomes(brain)[dead] == ("failed", "broken response")
    assert attempts(brain) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("mail_host", "link_host", "state"),
    [
        ("mail.example", "gone.example", "failed"),
        ("127.0.0.1", "127.0.0.1", "failed"),
        ("127.0.0.1", "gone.example", "pending"),
    ],
)
def test_a_poll_shows_that_the_network_works_as_far_as_its_server(
    home, clock, monkeypatch, mail_host, link_host, state
):
    def no_such_name(*_, **__):
        raise OSError

    monkeypatch.setattr("socket.getaddrinfo", no_such_name)
    with home.configure(imap={"host": mail_host}).open() as brain:
        read(brain, f"https://{link_host}/post")
        for _ in range(6):
            clock.shift(timedelta(hours=25))
            brain.timeline.state.set(LAST_POLL, datetime.now(UTC).isoformat())
            brain.dispatcher.work(model_lane=False)
        assert states(brain) == {state}


def portal(kind, sites):
    """Return a handler that answers as a hotel's network does."""
    address = sites.servers[3].serve("/aloitus", notice())
    targets = {
        "redirect": address,
        "redirect to a home page": sites.servers[3].serve("/", notice()),
        "redirect to a sign-in": sites.servers[3].url("/login"),
        "private redirect": "http://127.0.0.9/aloitus",
    }
    known = page("Sign in", ["Please sign in to continue. Enter your room number."])
    return {
        "in place": lambda e: e.reply(notice(f"http://{e.headers['Host']}{e.path}")),
        "known wording": lambda e: e.reply(known),
        "named so": lambda e: e.reply(notice().replace("Tervetuloa", "Hotellin WiFi")),
        "leading on": lambda e: e.reply("", 302, {"Location": f"{address}?to=http://a{e.path}"}),
        "511": lambda e: e.reply(notice(), 511),
    }.get(kind) or (lambda e: e.reply("", 302, {"Location": f"{targets[kind]}?url={e.path}"}))


@pytest.mark.parametrize(
    "kind",
    [
        "in place",
        "known wording",
        "511",
        "redirect",
        "redirect to a home page",
        "redirect to a sign-in",
        "private redirect",
    ],
)
def test_a_portal_is_no_article_and_its_links_are_read_afterwards(home, sites, clock, tls, kind):
    home.configure(fetch={"allow_networks": ["127.0.0.1/32"]})
    sites.intruder = portal(kind, sites)
    with home.open() as brain, WebServer(tls=(context := tls(name="hotel.example"))) as secure:
        first, *others = sites.links()
        read(brain, first, secure.serve("/tide-tables", article("tide-tables")))
        items = read(brain, *others)
        assert [item.summary for item in items] == [None] * 4
        assert {item.state for item in items if item.url.startswith("http:")} == {"pending"}
        entries = brain.timeline.head()
        for _ in range(3):
            clock.shift(timedelta(days=1))
            read(brain)
        assert brain.timeline.head() == entries
        sites.intruder = None
        tls(context)
        items = read(brain)
        assert [(item.state, len(item.saves)) for item in items] == [("ready", 1)] * 4
        assert not any("vieras" in f"{item.summary}{brain.library.text(item)}" for item in items)


@pytest.mark.parametrize(
    "kind", ["511", "redirect to a home page", "private redirect", "named so", "leading on"]
)
def test_a_single_link_behind_a_portal_is_read_afterwards(home, sites, kind):
    sites.intruder = portal(kind, sites)
    with home.configure(fetch={"allow_networks": ["127.0.0.1/32"]}).open() as brain:
        assert read(brain, sites.links()[0])[0].summary is None
    sites.intruder = None
    assert "1 ready" in home.run("process").stdout


@pytest.mark.parametrize("kind", ["in place", "511", "private redirect"])
def test_a_portal_that_lets_mail_through_fails_no_link(home, sites, clock, kind):
    sites.intruder = portal(kind, sites)
    with home.configure(fetch={"allow_networks": ["127.0.0.1/32"]}).open() as brain:
        read(brain, *sites.links())
        for _ in range(7):
            clock.shift(timedelta(hours=25))
            brain.timeline.state.set(LAST_POLL, datetime.now(UTC).isoformat())
            read(brain)
        assert states(brain) == {"pending"}
        sites.intruder = None
        assert {item.state for item in read(brain)} == {"ready"}


def test_reading_anew_behind_a_portal_loses_no_article(brain, sites):
    before = read(brain, *sites.links())
    sites.intruder = portal("in place", sites)
    for item in before:
        retry(brain.library, item)
    assert read(brain) == before


def test_a_bad_certificate_fails_while_the_network_works(brain, sites, tls):
    past = {"not_after": datetime(2002, 1, 1, tzinfo=UTC)}
    with WebServer(tls=tls(trusted=False)) as unknown, WebServer(tls=tls(**past)) as expired:
        read(brain, unknown.url("/a"), expired.url("/a"))
        assert [item.state for item in brain.items()] == ["failed", "pending"]
        read(brain, sites.links()[0])
        assert sorted(outcomes(brain).values()) == [*[("failed", "bad certificate")] * 2, READY]
        read(brain, sites.links()[1])
        assert brain.dispatcher.waiting(model_lane=False, now_only=False) == 0


def test_a_wait_that_was_set_by_a_wrong_clock_is_over(brain, web):
    with time_machine.travel(datetime.now(UTC) + timedelta(days=365)):
        read(brain, web.serve(f"/{SLUGS[0]}", "", 503))
    web.serve(f"/{SLUGS[0]}", article(SLUGS[0]))
    assert [item.state for item in read(brain)] == ["ready"]


def hotel(clauses):
    """A sign-in page whose title and address do not give it away."""
    greeting = "Dear guest, the front desk has the code that gets you online during your stay."
    terms = [f"Clause {n}: nobody here answers for any loss of your data." for n in range(clauses)]
    return page("Welcome to the Miramar", [greeting, *terms])


LONG_NOTICE = page(
    "Tervetuloa", [f"Ehto {n}: talo ei vastaa tietojesi katoamisesta." for n in range(40)]
)


@pytest.mark.parametrize(
    ("html", "paths", "by_redirect"),
    [
        *((hotel(n), "ab", way) for n in (2, 40) for way in (False, True)),
        (hotel(40), ["data-loss", "pruning-apple-trees"], False),
        (notice(), "ab", False),
        (LONG_NOTICE, "abc", False),
        (LONG_NOTICE, "abcde", True),
    ],
    ids=range(8),
)
def test_a_portal_is_known_on_one_site_by_few_plain_links(brain, sites, html, paths, by_redirect):
    start = {"Location": sites.servers[3].serve("/start", html)}
    sites.intruder = lambda e: e.reply("", 302, start) if by_redirect else e.reply(html)
    items = read(brain, *(sites.link(0, path) for path in paths))
    assert [item.summary for item in items] == [None] * len(paths)
    read(brain)
    sites.intruder = None
    assert [(item.state, len(item.saves)) for item in read(brain)] == [("ready", 1)] * len(paths)


def test_a_short_post_about_wifi_is_no_portal(brain, web):
    html = page("My wifi woes", ["The router dropped out again, so I moved it to the hall."])
    assert [item.state for item in read(brain, web.serve("/n/77", html))] == ["ready"]


@pytest.mark.parametrize("reason", ["unknown host", "unreachable", "timed out", "not found"])
def test_links_that_release_1_gave_up_offline_resume_by_themselves(brain, sites, reason):
    append, url = brain.timeline.append, sites.links()[0]
    link = append("link", {"url": url}, [append("note", {"content": url, "links": 1})])
    content = {"reason": reason, "message": reason, "attempt": 6, "next_try": None}
    append("failure", content, [link], author="download_agent@1.0.0")
    sites.intruder = hang_up
    assert [item.state for item in read(brain)] == ["failed"]
    sites.intruder = None
    assert read(brain)[0].state == ("failed" if reason == "not found" else "ready")


def test_a_link_to_a_recording_that_release_1_refused_is_fetched_again(brain, web):
    append, url = brain.timeline.append, web.serve("/episode", page("Episode notes"))
    link = append("link", {"url": url}, [append("note", {"content": url, "links": 1})])
    said = "This is a file of type audio/mpeg; only web pages, PDFs and text are read."
    content = {"reason": "unsupported type", "message": said, "attempt": 1, "next_try": None}
    append("failure", content, [link], author="download_agent@1.0.0")
    assert [item.state for item in read(brain)] == ["ready"]


def test_a_portal_before_one_site_fails_no_link_while_mail_gets_through(brain, sites, clock):
    sites.intruder = lambda exchange: exchange.reply(hotel(2))
    read(brain, sites.link(0, "a"), sites.link(0, "b"))
    for _ in range(3):
        clock.shift(timedelta(days=1))
        brain.timeline.state.set(LAST_POLL, datetime.now(UTC).isoformat())
        assert {item.state for item in read(brain)} == {"pending"}
    sites.intruder = None
    assert {item.state for item in read(brain)} == {"ready"}
