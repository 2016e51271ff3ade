"""Each site's reader, on answers written after the site's own documentation."""

import json
from html import escape
from urllib.parse import unquote

import pytest

from brainmail.actions.rerun import retry
from brainmail.fetch.sites.table import site_at
from brainmail.media.values import ReadError
from brainmail.text.shape import CODE, QUOTE, SPEAKER, blocks
from brainmail.text.url_shapes import url_key
from tests.fetch import sites
from tests.support.pdf import make_pdf
from tests.support.web import WebServer

TEXT = "Honey bees tell one another where the flowers are by dancing on the dark comb."
ARTICLE = f"<title>Bee dances</title><p>{TEXT}</p>"
DAY = "2024-03-01T10:00:00.000Z"
STORY = "https://news.ycombinator.com/item?id=1"
VIDEO = "https://youtu.be/abcdefghijk"
PLAYER = "www.youtube.com/youtubei/v1/player"
DETAILS = {"videoId": "abcdefghijk", "title": "Bee dances", "author": "Hive Films"}
RAW, REPOS = "raw.githubusercontent.com/ada/comb", "api.github.com/repos/ada/comb"


def marked(page, mark):
    assert len(page.shape) == page.text.count("\n") + 1
    return [block.text for block in blocks(page.text, page.shape) if block.mark == mark]


def speakers(page):
    return [line.partition(" · ")[0] for line in marked(page, SPEAKER)]


def story(internet, **fields):
    def item(id, author, text, *children):
        return {"id": id, "author": author, "text": text, "created_at": DAY, "children": children}

    reply = item(4, "cyril", "&gt; Lovely.<p>It is.", item(5, None, None))
    top = item(
        1, "ada", None, item(2, "brook", "Lovely.", reply), item(3, "dara", "Try <i>it</i>.")
    )
    internet.serve("hn.algolia.com/api/v1/items/1", top | {"title": "Bees"} | fields)
    internet.serve("hacker-news.firebaseio.com/v0/item/1.json", {"kids": [3, 2]})


def test_hacker_news_gives_the_article_and_then_the_discussion_as_ranked(internet, read):
    story(internet, url=internet.serve("site.example/bees", ARTICLE))
    page = read(STORY)
    assert page.text.startswith(f"{TEXT}\nDiscussion\nada · 2024-03-01\n")
    assert page.markdown.startswith(f"{TEXT}\n\n## Discussion\n\n**ada")
    assert speakers(page) == ["ada", "dara", "brook", "cyril → brook"]
    assert marked(page, QUOTE) == ["Lovely."]
    assert (page.title, page.genre, page.addresses) == ("Bee dances", "article", (STORY,))


def test_ask_hn_is_a_thread(internet, read):
    story(internet, text="How do bees talk?")
    page = read(STORY)
    assert (page.genre, page.author, page.published) == ("thread", "ada", "2024-03-01")
    assert (page.title, marked(page, "p")[0], page.notices) == ("Bees", "How do bees talk?", ())


@pytest.mark.parametrize("status", [404, 503])
def test_a_thread_outlives_its_article(internet, read, status):
    story(internet, url=internet.serve("site.example/bees", "", status))
    page = read(STORY)
    assert (page.genre, page.notices) == ("thread", ("The article that it links to was not read.",))


def test_a_linked_article_is_guarded_as_a_redirect_is(internet, read):
    with WebServer("127.0.0.2") as inner:
        story(internet, url=inner.serve("/bees", ARTICLE))
        assert (read(STORY).genre, inner.requests) == ("thread", [])
    story(internet, url=internet.serve("site.example/magic-link?token=k3Jd8aQpLm2XzV9b", ARTICLE))
    assert "could sign you in" in read(STORY).notices[0]
    assert not any("magic" in address for address in internet.asked)
    assert TEXT in read(STORY, opening=True).text


def test_a_linked_site_has_its_own_reader_but_its_link_is_not_followed(internet, read):
    internet.serve(f"{RAW}/HEAD/README.md", TEXT)
    story(internet, url="https://github.com/ada/comb")
    assert read(STORY).genre == "repository"
    story(internet, url=STORY)
    read(STORY)
    assert sum("algolia" in address for address in internet.asked) == 3


def test_what_is_stored_is_read_again_offline(brain, internet):
    story(internet, url=internet.serve("site.example/bees", ARTICLE))
    (item,) = sites.read(brain, STORY)
    assert (item.state, item.title) == ("ready", "Bee dances")
    assert "cyril → brook" in brain.library.text(item)
    (response,) = brain.timeline.entries("response")
    stored = [part["role"] for part in response.content["responses"]]
    assert stored == ["hacker-news/item", "hacker-news/ranking", "linked/"]
    story(internet, text="Edited.")
    retry(brain.library, item)
    assert "Edited." in brain.library.text(*sites.read(brain))


def feed(internet, link):
    def entry(name, words, rest=""):
        content = escape(f'<!-- SC_OFF --><div class="md"><p>{words}</p></div>{rest}')
        return (
            f'<entry><author><name>/u/{name}</name></author><content type="html">{content}'
            f"</content><updated>{DAY}</updated><title>Bees &amp; combs</title></entry>"
        )

    entries = entry("ada", "Why?", f'submitted by ada <a href="{link}">[link]</a>')
    entries += entry("brook", "Because.")
    atom = f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'
    internet.serve("www.reddit.com/comments/ab12/.rss", atom, label="application/atom+xml")


def test_reddit_through_a_share_link_that_ends_at_a_refusal(internet, read):
    post = internet.serve("www.reddit.com/r/bees/comments/ab12/why/", "Blocked", 403)
    feed(internet, post)
    page = read(internet.serve("www.reddit.com/r/bees/s/Xy1", "", 301, headers={"Location": post}))
    assert page.text == "ada · 2024-03-01\nWhy?\nbrook · 2024-03-01\nBecause."
    assert (page.title, url_key(page.addresses[0])) == ("Bees & combs", url_key(post))
    feed(internet, internet.serve("site.example/bees", ARTICLE))
    assert read(post).text.startswith(f"{TEXT}\nDiscussion")


def test_a_repository_is_its_readme_even_when_the_api_is_used_up(internet, read):
    internet.serve(f"{RAW}/HEAD/README.md", "See [the guide](docs/a.md).\n\n![Comb](comb.png)")
    internet.serve(REPOS, {"description": "Hexagons", "created_at": DAY})
    page = read("https://github.com/ada/comb?tab=readme-ov-file")
    assert (page.title, page.genre) == ("ada/comb: Hexagons", "repository")
    assert (page.author, page.published) == ("ada", "2024-03-01")
    assert "(https://github.com/ada/comb/blob/HEAD/docs/a.md)" in page.markdown
    assert f"![Comb](https://{RAW}/HEAD/comb.png)" in page.markdown
    internet.serve(REPOS, {"message": "API rate limit exceeded"}, 429)
    assert read("https://github.com/ada/comb.git").title == "ada/comb"


def test_a_readme_under_another_name(internet, read):
    found = internet.serve(f"{RAW}/main/README.rst", TEXT)
    internet.serve(f"{REPOS}/readme", {"download_url": found})
    assert marked(read("https://github.com/ada/comb"), "p") == [TEXT]


def test_a_pull_request_is_a_thread(internet, read):
    url = "https://github.com/ada/comb/pull/7"
    issue = {"title": "Fix wax", "html_url": url, "comments": 120, "created_at": DAY}
    issue |= {"user": {"login": "ada"}, "body": "<!-- template -->\n```\nmelt()\n```"}
    internet.serve(f"{REPOS}/issues/7", issue)
    internet.serve(f"{REPOS}/issues/7/comments", [{"user": None, "body": "Ok", "created_at": DAY}])
    page = read(f"{url}/files")
    assert (page.title, speakers(page)) == ("Fix wax", ["ada", "Post 2"])
    assert marked(page, CODE) == ["melt()"]
    assert page.notices == ("Only 1 of the 120 comments were read.",)


def test_files_are_read_by_their_kind(internet, read):
    def file(name, body):
        internet.serve(f"{RAW}/main/src/{name}", body, label="text/plain")
        return read(f"https://github.com/ada/comb/blob/main/src/{name}#L2")

    code = file("wax.py", "def melt():\n    pass\n")
    assert code.markdown == "```py\ndef melt():\n    pass\n```"
    assert code.title == "src/wax.py in ada/comb"
    cells = [{"cell_type": "markdown", "source": ["# Wax"]}, {"cell_type": "code", "source": "x"}]
    assert file("wax.ipynb", json.dumps({"cells": cells})).shape == "1c"
    assert TEXT in file("wax.pdf", make_pdf([TEXT])).text


@pytest.mark.parametrize("path", ["questions/9/why-wax/12#12", "q/9/555", "a/12/555"])
def test_stack_exchange_puts_the_accepted_answer_first(internet, read, path):
    def post(name, **fields):
        usual = {"question_id": 9, "body": f"<p>{TEXT}</p>", "creation_date": 1709287200}
        return usual | {"owner": {"display_name": name}} | fields

    api, link = "api.stackexchange.com/2.3", "https://unix.stackexchange.com/questions/9/why-wax"
    question = post("O&#39;Hara", title="Why &quot;wax&quot;?", link=link, answer_count=2)
    answers = [post("brook", score=90, answer_id=12), post("cyril", is_accepted=True, answer_id=14)]
    comments = [post("eve", post_id=12, body="Not in <code>v2</code>."), post("fay", post_id=9)]
    internet.serve(f"{api}/posts/9;12;14/comments", {"items": comments})
    internet.serve(f"{api}/questions/9", {"items": [question]})
    internet.serve(f"{api}/questions/9/answers", {"items": answers})
    internet.serve(f"{api}/answers/12", {"items": answers[:1]})
    page = read(f"https://unix.stackexchange.com/{path}")
    assert (page.title, page.published) == ('Why "wax"?', "2024-03-01")
    assert speakers(page) == ["O'Hara", "cyril", "brook"]
    assert page.markdown.endswith("> *Comment by eve:* Not in `v2`.")
    assert page.text.index("Comment by fay") < page.text.index("cyril")
    assert all("site=unix.stackexchange.com&filter=withbody" in each for each in internet.asked)


def test_a_post_on_x(internet, read):
    url = "https://x.com/ada/status/20"
    embedded = (
        '<blockquote><p lang="en">Bees met on 2 May 2020 and…</p>&mdash; Ada (@ada) '
        f'<a href="{url}">March 1, 2024</a></blockquote>'
    )
    internet.serve("publish.x.com/oembed", {"url": url, "author_name": "Ada", "html": embedded})
    page = read("https://mobile.twitter.com/ada/status/20?s=46")
    assert page.text == "Ada · 2024-03-01\nBees met on 2 May 2020 and…"
    assert page.title == "Ada: Bees met on 2 May 2020 and…"
    assert page.notices == ("X gives only the start of a long post.",)
    assert f"url={url}&" in unquote(internet.asked[0])


def test_a_post_on_bluesky_with_its_link_quotation_and_conversation(internet, read):
    def branch(name, text, *replies, facets=(), **fields):
        record = {"text": text, "createdAt": DAY, "facets": facets}
        post = {"uri": "at://did:plc:a/app.bsky.feed.post/3k", "author": {"handle": name}}
        return {"post": post | {"record": record} | fields, "replies": replies}

    link = {"index": {"byteStart": 5, "byteEnd": 11}, "features": [{"uri": "https://a.example/b"}]}
    quoted = {"record": {"record": {"author": {"handle": "eve"}, "value": {"text": "<Hum>"}}}}
    replies = branch("brook", "Nice", likeCount=9), {"blocked": True}, branch("ada", "2/2")
    thread = branch("ada", "🐝 a.exam", *replies, facets=[link], embed=quoted)
    thread["parent"] = branch("cyril", "Links?")
    internet.serve("public.api.bsky.app/xrpc/app.bsky.feed.getPostThread", {"thread": thread})
    page = read("https://bsky.app/profile/did:plc:a/post/3k")
    assert (speakers(page), page.author) == (["cyril", "ada", "ada", "brook"], "ada")
    assert "🐝 [a.exam](https://a.example/b)" in page.markdown
    assert marked(page, QUOTE) == ["eve: <Hum>"]
    assert "uri=at://did:plc:a/app.bsky.feed.post/3k" in unquote(internet.asked[0])


def test_a_post_on_any_mastodon_server(internet, read):
    def status(id, name, to=None):
        fields = {"id": id, "created_at": DAY, "content": f"<p>From {name}</p>"}
        return fields | {
            "account": {"acct": name},
            "in_reply_to_id": to,
            "url": "https://b.example",
        }

    api, url = "hive.example/api/v1/statuses/1100220033", "https://hive.example/@ada/1100220033"
    internet.serve(api, status("1100220033", "ada"))
    later = [status("2", "brook", "1100220033"), status("3", "cyril", "2")]
    internet.serve(f"{api}/context", {"ancestors": [], "descendants": later})
    page = read(url)
    assert (page.title, page.addresses) == ("ada: From ada", (url,))
    assert speakers(page) == ["ada", "brook", "cyril → brook"]


def test_a_video_is_read_from_written_captions_in_its_own_language(web, internet, read):
    cues = '<transcript><text start="0">Bees don&amp;#39;t</text><text>sing.</text></transcript>'
    written = internet.serve("www.youtube.com/written", cues, label="text/xml")
    tracks = [
        {"baseUrl": "https://www.youtube.com/german", "languageCode": "de"},
        {"baseUrl": "https://www.youtube.com/automatic", "languageCode": "en", "kind": "asr"},
        {"baseUrl": written, "languageCode": "en-GB"},
    ]
    captions = {"playerCaptionsTracklistRenderer": {"captionTracks": tracks}}

    def player(exchange):
        is_refused = len(web.requests) == 1
        answer = {} if is_refused else {"videoDetails": DETAILS, "captions": captions}
        exchange.reply(json.dumps(answer), 400 if is_refused else 200)

    web.route(f"/{PLAYER}", player)
    page = read(VIDEO)
    assert (page.title, page.text, page.language) == ("Bee dances", "Bees don't sing.", "en")
    assert (page.genre, page.author) == ("transcript", "Hive Films")
    assert page.addresses == ("https://www.youtube.com/watch?v=abcdefghijk",)
    first, second = (json.loads(seen.body) for seen in web.requests[:2])
    assert (first["videoId"], first["context"] != second["context"]) == ("abcdefghijk", True)


def test_a_video_without_captions_has_its_description_or_else_its_title(internet, read):
    internet.serve(PLAYER, {"videoDetails": DETAILS | {"shortDescription": "Filmed in May."}})
    assert read(VIDEO).text == "Filmed in May."
    internet.serve(PLAYER, {"playabilityStatus": {"status": "LOGIN_REQUIRED"}})
    internet.serve("www.youtube.com/oembed", {"title": "Bee dances"})
    assert read(VIDEO).text == "Bee dances"


def test_a_paper_is_its_abstract_and_then_its_body(internet, read):
    labels = [("title", "Dances"), ("abstract", TEXT), ("date", "2021/01/04")]
    labels += [("author", "Frisch, Karl"), ("author", "Ada")]
    head = "".join(f'<meta name="citation_{name}" content="{value}">' for name, value in labels)
    internet.serve("export.arxiv.org/abs/2101.00001v2", head + ARTICLE)
    assert read("https://arxiv.org/pdf/2101.00001v2.pdf").text == TEXT
    body = make_pdf(["DANCES", "Some Institute", "1 Introduction", "We watched a hive."])
    internet.serve("export.arxiv.org/pdf/2101.00001v2", body, label="application/pdf")
    page = read("https://arxiv.org/abs/2101.00001v2")
    assert (page.title, page.text) == ("Dances", f"{TEXT}\n1 Introduction\nWe watched a hive.")
    assert marked(page, "p")[0] == TEXT
    assert page.markdown.startswith(TEXT) and "Institute" not in page.markdown
    assert (page.genre, page.author, page.published) == ("paper", "Karl Frisch, Ada", "2021-01-04")
    assert page.addresses[0] == "https://arxiv.org/abs/2101.00001v2"


def test_a_paper_whose_body_is_briefly_down_is_tried_again_and_not_cut_short(internet, read):
    internet.serve("export.arxiv.org/abs/2101.00001", ARTICLE)
    internet.serve("export.arxiv.org/pdf/2101.00001", "", 503)
    with pytest.raises(ReadError) as caught:
        read("https://arxiv.org/abs/2101.00001")
    assert caught.value.passing


@pytest.mark.parametrize("answer", [("No", 403), ("<html>", 200), ("[]", 200), ('{"id": []}', 200)])
@pytest.mark.parametrize(
    "address",
    [
        "news.ycombinator.com/item?id=1",
        "old.reddit.com/r/bees/comments/ab12/why",
        "github.com/ada/comb/issues/7",
        "stackoverflow.com/questions/9/why",
        "x.com/ada/status/20",
        "bsky.app/profile/ada/post/3k",
        "hive.example/@ada/1100220033",
        "youtu.be/abcdefghijk",
    ],
)
def test_a_service_that_refuses_or_changes_leaves_the_page_itself(web, read, address, answer):
    class Routes(dict):
        def get(self, path):
            return lambda exchange: exchange.reply(*([ARTICLE] if path[1:] == address else answer))

    web.routes = Routes()
    assert site_at(f"https://{address}")
    assert read(f"https://{address}").text == TEXT


def test_a_deleted_post_is_not_found_and_no_shell_stands_in(internet, read):
    with pytest.raises(ReadError, match="404"):
        read(internet.serve("x.com/ada/status/20", ARTICLE))


@pytest.mark.parametrize(
    "address",
    [
        "news.ycombinator.com/user?id=1",
        "reddit.com/r/bees",
        "github.com/ada",
        "github.com/ada/comb/releases",
        "github.com.site.example/ada/comb",
        "stackoverflow.com/questions/tagged/wax",
        "notstackoverflow.com/questions/9",
        "medium.com/@ada/bees-1a2b3c",
    ],
)
def test_other_pages_are_no_sites(address):
    assert site_at(f"https://{address}") is None


def test_two_spellings_of_one_post_are_one_item(brain, internet):
    feed(internet, "")
    saved = "https://redd.it/ab12", "https://old.reddit.com/r/bees/comments/ab12/why_is_wax_soft/"
    assert [(item.state, len(item.saves)) for item in sites.read(brain, *saved)] == [("ready", 2)]
