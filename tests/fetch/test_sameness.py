"""Which saves are one item, and which pages are no articles."""

import pytest

from brainmail.actions import curate
from brainmail.actions.rerun import retry
from brainmail.fetch.extract import extract
from brainmail.media.values import Resource
from tests.fetch.sites import BREAD, CASES, FERRY, SLUGS, notice, read, redirect
from tests.support.articles import TIDES, page

FERRY_TITLE, BREAD_TITLE = "A battery ferry for Outer Skerry", "Sourdough in a cold kitchen"


def shape(items):
    return [(item.state, len(item.saves)) for item in items]


def test_ref_variants_of_one_article_are_one_item(brain, web):
    queries = ["?ref=weekly-letter", "?ref=reader", ""]
    pages = [(CASES / f"ref-split-a.{n}.html").read_text() for n in (1, 2, 3)]
    pages[1] = pages[1].replace("</article>", "<p>Read 312 times today.</p></article>")
    links = [web.serve(f"/notes/ferry{q}", html) for q, html in zip(queries, pages, strict=True)]
    (item,) = read(brain, *links)
    assert [save.url for save in item.saves] == links


def test_ref_variants_that_differ_in_one_short_line_stay_apart(brain, web):
    def version(ref):
        return FERRY.replace("<p>The school", f"<p>Built from {ref}.</p><p>The school")

    links = [web.serve(f"/ferry?ref={ref}", version(ref)) for ref in ("main", "dev")]
    assert shape(read(brain, *links)) == [("ready", 1)] * 2


def test_a_stale_canonical_link_merges_nothing_and_a_true_one_does(brain, web):
    ferry = (CASES / "stale-canonical-a.1.html").read_text()
    read(brain, web.serve("/2024/cold-kitchen-sourdough", BREAD))
    items = read(brain, web.serve("/2024/battery-ferry-plan", ferry), web.serve("/p/17", ferry))
    assert [(item.title, len(item.saves)) for item in items] == [(BREAD_TITLE, 1), (FERRY_TITLE, 2)]


def test_the_tabs_of_a_spreadsheet_stay_apart(brain, web):
    sheet = web.serve("/sheet/edit", FERRY)
    moved = redirect(web, "/sheet", sheet)
    links = [f"{sheet}#gid=0", f"{sheet}#gid=7", f"{moved}#gid=8", f"{moved}#gid=7"]
    links.append(redirect(web, "/x7Kq", f"{sheet}#gid=9"))
    assert shape(read(brain, *links)) == [("ready", 1), ("ready", 2), ("ready", 1), ("ready", 1)]


@pytest.mark.parametrize("html", [FERRY, page(TIDES)], ids=["long", "short"])
def test_short_links_old_slugs_and_mirrors_are_the_article(brain, sites, html):
    site, shortener, mirror, _ = sites.servers
    path = "/battery-ferry" if html == FERRY else "/why-tides-lag"
    url = site.serve(path, html)
    links = [redirect(shortener, code, url) for code in ("/x7Kq", "/s", "/3")]
    links += [redirect(site, f"/{slug}", url, 301) for slug in SLUGS[:2]]
    assert shape(read(brain, *links)) == [("ready", 5)]
    assert shape(read(brain, mirror.serve(path, html), url)) == [("ready", 7)]


@pytest.mark.parametrize(
    ("paths", "other_site", "canonical"),
    [
        (("/p/17", "/node/4"), 1, ""),
        (("/original", "/mirror"), 1, ""),
        (("/novyi-parom", "/parom-na-batareyah"), 0, ""),
        (("/novyi-parom", "/parom-na-batareyah"), 1, '<link rel="canonical" href="/novyi-parom">'),
    ],
)
def test_one_article_at_two_addresses_is_no_failure(brain, sites, paths, other_site, canonical):
    html = FERRY.replace("</head>", f"{canonical}</head>")
    servers = (sites.servers[0], sites.servers[other_site])
    items = read(brain, *(web.serve(path, html) for web, path in zip(servers, paths, strict=True)))
    assert {item.state for item in items} == {"ready"}


def test_a_short_post_that_names_its_own_address_is_read_at_two(brain, web):
    html = page(TIDES).replace("<title>", '<link rel="canonical" href="/original"><title>')
    items = read(brain, web.serve("/original", html), web.serve("/mirror", html))
    assert {item.state for item in items} == {"ready"}


@pytest.mark.parametrize("paths", [SLUGS[:2], ["a", "b", "c"]])
def test_a_long_page_that_unrelated_sites_give_is_no_article(brain, sites, paths):
    links = [
        web.serve(f"/{path}", FERRY.replace("<p>The school", f"<p>Visit {n}a7f3e9: the school"))
        for n, (web, path) in enumerate(zip(sites.servers, paths, strict=False))
    ]
    assert {item.reason for item in read(brain, *links)} == {"network sign-in"}


@pytest.mark.parametrize("paths", [SLUGS[:2], ["post/1", "post/2", "post/3"]])
@pytest.mark.parametrize("target", ["/ei-saatavilla", "/not-available-in-your-country"])
def test_dead_posts_that_lead_to_one_notice_fail_apart(brain, sites, paths, target):
    web = sites.servers[0]
    url = web.serve(target, notice())
    for path in paths:
        items = read(brain, redirect(web, f"/{path}", url))
    assert [(i.state, i.reason, i.summary) for i in items] == [
        ("failed", "stand-in page", None)
    ] * len(paths)
    brain.library.rebuild()
    assert brain.items()[::-1] == items
    assert [item.state for item in read(brain, url, sites.link(1, SLUGS[2]))] == [
        *["failed"] * len(paths),
        *["ready"] * 2,
    ]
    assert brain.dispatcher.waiting(model_lane=False, now_only=False) == 0


def test_a_link_to_an_index_page_is_fine_and_one_that_falls_back_to_it_is_dead(brain, web):
    blog = web.serve("/blog/", FERRY)
    items = read(brain, redirect(web, "/blog/pruning-apple-trees", blog), blog)
    assert [item.reason for item in items] == ["redirected to index page", None]


def released(brain, url, html=None, addresses=(), like=None):
    """Store a save as release 1 did: with its page, or passed over for the page `like`."""
    append = brain.timeline.append
    link = append("link", {"url": url}, [append("note", {"content": url, "links": 1})])
    if like:
        content = {"reason": "already fetched"}
        return append("nothing", content, [link, like], author="download_agent@1.0.0")
    response = append("response", {"responses": []}, [link], author="download_agent@1.0.0")
    found = extract("", [Resource("", 200, "text/html", html.encode())])
    content = {"content": found.text, "title": found.title, "source": "web"}
    content["addresses"] = addresses or [url]
    return append("page", content, [response], author="extraction_agent@1.0.0")


def test_wrong_merges_in_an_old_library_come_apart_by_themselves(brain, web):
    ferry, bread = web.serve("/battery-ferry-plan", FERRY), web.url("/cold-kitchen-sourdough")
    released(brain, ferry, like=released(brain, bread, BREAD, [bread, ferry]))
    sheet = web.serve("/sheet", page(TIDES))
    released(brain, f"{sheet}#gid=7", like=released(brain, f"{sheet}#gid=0", page(TIDES), [sheet]))
    for slug in SLUGS[:2]:
        released(brain, web.url(f"/{slug}"), notice(), [web.url("/blog/")])
    items = read(brain)
    assert [item.title for item in items[:4]] == [BREAD_TITLE, FERRY_TITLE, TIDES, TIDES]
    assert shape(items) == [("ready", 1)] * 4 + [("failed", 1)] * 2
    assert len(web.requests) == 2
    assert retry(brain.library) == 2


def test_right_merges_in_an_old_library_stay(brain, web):
    url = web.url("/battery-ferry-plan")
    first = released(brain, web.url("/p/17"), FERRY, [web.url("/p/17"), url])
    released(brain, url, like=first)
    released(brain, web.url("/x7Kq"), FERRY.replace("twice", "once"), [url])
    curate.tag(brain.library, brain.library.get(first.id), ["Boats"])
    curate.mark_done(brain.library, brain.library.get(first.id))
    (item,) = read(brain)
    assert (len(item.saves), item.done, item.topics[0], web.requests) == (3, True, "Boats", [])


def test_a_plain_retry_parts_saves_whose_addresses_do_not_fit_their_page(brain, web):
    other, bread = web.serve("/p/17", FERRY), web.url("/cold-kitchen-sourdough")
    released(brain, other, like=released(brain, bread, BREAD, [bread, other]))
    assert (shape(read(brain)), retry(brain.library)) == ([("ready", 2)], 1)
    assert [item.title for item in read(brain)] == [BREAD_TITLE, FERRY_TITLE]
    assert retry(brain.library) == 0


HOTEL = ["Enjoy your stay by the lake. Please give your room number and surname to get online."]


@pytest.mark.parametrize(
    ("path", "title", "state"),
    [
        ("/2024/tuning-postgres-vacuum", "Hotel Bellevue", "pending"),
        ("/2024/stay-at-hotel-bellevue", "A stay at Hotel Bellevue", "ready"),
    ],
)
def test_one_link_is_enough_to_tell_a_hotels_page_that_its_address_does_not_speak_of(
    brain, web, path, title, state
):
    brain.add(web.serve(path, page(title, HOTEL * 2)))
    brain.process()
    assert [item.state for item in brain.items()] == [state]
