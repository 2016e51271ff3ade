import pytest

from brainmail.fetch.paging import MOST_PAGES


def words(number):
    return f"Part {number} of the story tells how the ferry came to run on batteries at last."


def page(number, link="", title="The ferry", said=None):
    return (
        f'<html><head><title>{title}</title><link rel="next" href="{link}"></head>'
        f"<body><article><p>{said or words(number)}</p></article></body></html>"
    )


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("/ferry", "/ferry/{}"),
        ("/ferry/", "/ferry/page/{}/"),
        ("/ferry.html", "/ferry-{}.html"),
        ("/threads/ferry.44/", "/threads/ferry.44/page-{}"),
        ("/ferry?page=1", "/ferry?page={}"),
        ("/read.php?story=7", "/read.php?story=7&page={}"),
    ],
)
def test_the_pages_of_one_article_are_joined(web, read, first, later):
    web.serve(later.format(2), page(2, later.format(3), "The ferry | Page 2 of 3"))
    web.serve(later.format(3), page(3, later.format(2), "Costs - The ferry (3)"))
    whole = read(web.serve(first, page(1, later.format(2).replace("&", "&amp;"))))
    parts = [words(1), words(2), words(3)]
    assert (whole.text, whole.markdown) == ("\n".join(parts), "\n\n".join(parts))
    assert (whole.title, whole.shape, whole.notices) == ("The ferry", "ppp", ())


@pytest.mark.parametrize(
    ("first", "other"),
    [
        ("/ferry", "/sourdough"),
        ("/ferry", "/ferry-2"),
        ("/comic/1", "/comic/2"),
        ("/ferry-part-1", "/ferry-part-2"),
        ("/ferry", "/ferry/comment-page-2"),
        ("/blog/", "/blog/page/2"),
        ("/ferry", "http://elsewhere.example/ferry/2"),
    ],
)
def test_no_request_goes_to_the_next_post(web, read, first, other):
    assert read(web.serve(first, page(1, other))).notices == ()
    assert len(web.requests) == 1


@pytest.mark.parametrize("second", [page(2, title="Sourdough"), page(2, said=words(1))])
def test_a_page_with_another_title_or_the_same_text_is_left_out(web, read, second):
    web.serve("/ferry/2", second)
    whole = read(web.serve("/ferry", page(1, "/ferry/2")))
    assert (whole.text, whole.notices, len(web.requests)) == (words(1), (), 2)


def test_an_article_says_so_if_its_pages_fail_or_never_end(web, read):
    url = web.serve("/ferry", page(1, "/ferry/2"))
    assert read(url).notices == ("It goes on past the 1 page that could be read.",)
    for number in range(2, MOST_PAGES + 5):
        web.serve(f"/ferry/{number}", page(number, f"/ferry/{number + 1}"))
    whole = read(url)
    assert whole.text.endswith(words(MOST_PAGES))
    assert whole.notices == (f"It goes on past the {MOST_PAGES} pages that could be read.",)


def pager(*links):
    return "".join(f'<a class="n" href="{to}"><b>{n}</b></a>' for n, to in enumerate(links, 1))


@pytest.mark.parametrize(
    "paths",
    [
        ["/viewtopic.php?t=7", "/viewtopic.php?t=7&start=25", "/viewtopic.php?t=7&start=50"],
        ["/ferry-t7.html", "/ferry-t7-s15.html?sid=9f", "/ferry-t7-s30.html?sid=9f"],
        ["/index.php?topic=7.0", "/index.php?topic=7.15", "/index.php?topic=7.30"],
        ["/node/7", "/node/7?page=1", "/node/7?page=2"],
        ["/topic/7", "/topic/7?lang=en&page=2", "/topic/7?lang=en&page=3"],
    ],
)
@pytest.mark.parametrize("saved", [0, 1])
def test_a_pager_is_followed_whatever_its_addresses_count(web, read, paths, saved):
    urls = [web.serve(path, page(n) + pager(*paths)) for n, path in enumerate(paths)]
    assert read(urls[saved]).text == "\n".join(words(n) for n in range(saved, 3))
    assert len(web.requests) == 3 - saved


def test_numbered_links_that_are_no_pages_are_not_opened(web, read):
    stars = pager("/ferry?rate=1", "/ferry?rate=2") + pager("/bus", "/bus?start=25")
    assert read(web.serve("/ferry", page(1) + stars)).notices == ()
    assert len(web.requests) == 1


def test_a_thread_beside_a_list_of_others_is_no_listing(web, read):
    others = "".join(
        f'<div><a href="/thread-{n}.html">Why does ferry number {n} always leave so late?</a></div>'
        for n in range(30)
    )
    post = f"<div>{'<br>'.join(map(words, range(10, 30)))}</div>"
    first = f'<title>The ferry</title>{post}{others}<a href="/thread-7-page-2.html">Next</a>'
    web.serve("/thread-7-page-2.html", page(2))
    assert read(web.serve("/thread-7.html", first)).text.endswith(words(2))


def test_next_may_lead_to_page_1(web, read):
    web.serve("/board/7?page=1", page(2))
    first = web.serve("/board/7", page(1) + '<a href="/board/7?page=1">Next <i></i></a>')
    assert read(first).text.endswith(words(2))
