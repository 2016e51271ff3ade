from brainmail.analysis.summary import summarise
from brainmail.media.values import Resource
from brainmail.media.webpage import read_html
from tests.support.drawn import (
    ADVISED,
    ASKED,
    SOLVED,
    TITLE,
    X_THREAD,
    page_of,
    reddit_comment,
    reddit_post,
    x_post,
    x_quotation,
)

ON_X = "https://x.com/ada/status/1"
ON_REDDIT = "https://www.reddit.com/r/pumps/comments/1abc/the_pump/"


def read(url, source):
    return read_html(Resource(url, 200, "text/html; charset=utf-8", source.encode()))


def test_a_post_keeps_its_lines_mentions_and_photos_and_sets_apart_what_it_quotes():
    said = 'Ask <div><a href="/brook">@brook</a></div> first.\n\nThen buy a washer.\nOr two.'
    photo = '<div data-testid="tweetPhoto"><img alt="A valve" src="https://p.example/v.jpg"></div>'
    page = read(ON_X, page_of(x_post("Ada", said, photo + x_quotation("Brook", ADVISED))))
    assert page.text.split("\n")[:4] == [
        *("Ada · 2024-03-01", "Ask @brook first.", "Then buy a washer.", "Or two."),
    ]
    assert "![A valve](https://p.example/v.jpg)" in page.markdown
    assert page.markdown.endswith(f"> Brook:\n>\n> {ADVISED}")


def test_a_title_loses_the_count_of_unread_notices():
    assert read(ON_X, page_of(x_post("Ada", ASKED), f"(12) {TITLE}")).title == TITLE
    assert read(ON_X, page_of(x_post("Ada", ASKED), "(2019) Pumps")).title == "(2019) Pumps"


def test_a_feed_is_not_taken_for_a_thread():
    assert read("https://x.com/home", X_THREAD).genre == "article"


def test_a_long_text_outside_the_known_marks_is_not_lost():
    essay = "".join(f"<p>On day {n} of the trial: {SOLVED}</p>" for n in range(20))
    page = read(ON_X, page_of(x_post("Ada", "", essay) + x_post("Brook", ADVISED)))
    assert page.text.count(SOLVED) == 20


def test_a_question_that_is_all_in_its_title_still_opens_the_thread():
    gone = reddit_comment("[deleted]", "", reddit_comment("brook", ADVISED))
    page = read(ON_REDDIT, page_of(reddit_post("") + gone))
    assert page.author == "ada"
    assert page.text.split("\n") == [
        *("ada · 2024-03-01", TITLE, "brook → [deleted] · 2024-03-02", ADVISED),
    ]


def test_a_writer_who_goes_on_is_summarised_in_place_of_the_replies():
    def summary(*posts):
        page = read(ON_X, page_of("".join(posts)))
        return summarise(page.title, page.text, page.shape, page.genre)

    opening, more = x_post("Ada", ASKED), x_post("Ada", "The pump is forty years old by now.")
    reply = x_post("Brook", ADVISED)
    assert summary(opening, more, reply).endswith(f"Reply: {ADVISED}")
    own = summary(opening, more, x_post("Ada", "A new washer in the foot valve cured it."), reply)
    assert "A new washer" in own and "Reply" not in own
