import html
import json
import textwrap

import pytest

from brainmail.analysis.summary import summarise
from brainmail.media.html.blocks import blocks_of
from brainmail.media.html.head import head_of
from brainmail.media.markup import parse
from brainmail.media.threads.reading import read_thread
from brainmail.text.shape import CODE, QUOTE, SPEAKER, blocks

SAID = [
    "Our pump loses its prime every night, and I cannot find where the air gets in.",
    "Look at the foot valve first, since a grain of sand is enough to hold it open.",
    "Soapy water on each joint of the suction line will show a leak within a minute.",
    "It was the foot valve after all, and a new washer has cured it for a week now.",
]
NAMES = ["ada", "brook", "cyril", "ada"]
TITLE = "The pump loses its prime"
ESSAY = "<p>A pump that stands above its water must be filled before it can draw at all.</p>"


def read(body, head="", url="https://site.example/page"):
    source = f"<html><head><title>{TITLE}</title>{head}</head><body><h1>{TITLE}</h1>{body}"
    tree = parse(source.encode(), "text/html")
    return read_thread(tree, head_of(tree, url), lambda: blocks_of(tree, menus=False))


def each(template, said=SAID):
    rows = enumerate(zip(NAMES, said, strict=False))
    return "".join(template.format(n=n + 1, name=name, said=text) for n, (name, text) in rows)


def marked(page, mark):
    return [block.text for block in blocks(page.text, page.shape) if block.mark == mark]


def data(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


COMMENT = (
    '<div class="comment"><a href="/users/{name}">{name}</a> <time datetime="2024-03-0{n}T10:00">'
    'long ago</time><div class="comment-text"><p>{said}</p></div></div>'
)
LAYOUTS = {
    "comments": COMMENT,
    "profile beside, signature below": (
        '<div class="post"><dl><dt class="username">{name}</dt><dd>Joined:</dd><dd>2 May 2011</dd>'
        '</dl><div class="postbody"><p>March {n}, 2024</p><div class="content">{said}</div>'
        '<div class="signature">Sent by {name}, who keeps bees and pumps up in the hills</div>'
        "</div></div>"
    ),
    "byline in a row of its own": (
        '<table><tr><td><a href="member.php?u={n}">{name}</a> {n} Mar 2024</td></tr>'
        '<tr><td id="post_message_{n}">{said}</td></tr></table>'
    ),
    "signed in plain words": (
        '<div class="post"><i>Reply 7</i> <i>Score</i> <span>Posted by {name}</span> '
        '<time>{n} Mar 2024</time><div class="post-text">{said}</div></div>'
    ),
    "byline inside": (
        '<div class="message"><span class="author">{name}</span><time datetime="2024-03-0{n}">'
        "</time><p>{said}</p></div>"
    ),
    "mail archive": (
        '<div class="email"><div>From: {name} &lt;list@site.example&gt;</div><div>2024-03-0{n}'
        "</div><pre>{said}</pre></div>"
    ),
    "whole post as a quotation": (
        '<li class="message" data-author="{name}">2024-03-0{n}'
        '<blockquote class="messageText">{said}</blockquote></li>'
    ),
}


@pytest.mark.parametrize("template", LAYOUTS.values(), ids=LAYOUTS)
def test_a_thread_keeps_who_said_what(template):
    page = read(each(template))
    speakers = [f"{name} · 2024-03-0{n + 1}" for n, name in enumerate(NAMES)]
    assert (marked(page, SPEAKER), marked(page, "p")) == (speakers, SAID)
    assert page.shape == "sp" * 4
    assert page.markdown.startswith(f"**ada · 2024-03-01**\n\n{SAID[0]}\n\n**brook")
    assert page.genre == "thread"
    assert (page.author, page.published) == ("ada", "2024-03-01")


def test_names_in_bold_and_posts_with_no_name():
    assert (
        marked(read(each('<div class="post"><b>{name}</b><div class="x">{said}</div></div>')), "s")
        == NAMES
    )
    assert marked(read(each('<div class="message">{said}</div>')), "s")[-1] == "Post 4"
    assert read(each('<div class="post-content">{said}</div>')) is None


def test_a_post_of_two_words_and_a_reply_within_a_reply_are_kept():
    nested = each(COMMENT.removesuffix("</div>"), [*SAID[:3], "Thanks, all."]) + "</div>" * 4
    assert read(nested).text.endswith(f"{SAID[2]}\nada → cyril · 2024-03-04\nThanks, all.")


def test_the_accepted_answer_and_then_the_best_voted_follow_the_question():
    def post(kind, votes, said):
        return (
            f'<div class="{kind}"><b class="vote">{votes}</b><div class="text">{said}</div></div>'
        )

    kinds = ["question", "answer", "answer", "answer accepted-answer"]
    page = read("".join(map(post, kinds, [1, -2, 40, 3], SAID)))
    assert marked(page, "p") == [SAID[0], SAID[3], SAID[2], SAID[1]]
    assert marked(page, SPEAKER) == [
        "Question",
        "Answer · 3 votes · accepted answer",
        "Answer · 40 votes",
        "Answer · -2 votes",
    ]


@pytest.mark.parametrize(
    "essay",
    [ESSAY, f'<div class="entry tag-tickets">{ESSAY}</div>', "<br>".join(SAID).upper()],
    ids=["paragraph", "tagged", "loose"],
)
def test_an_article_with_comments_is_no_thread(essay):
    assert read(essay + each(COMMENT)) is None


@pytest.mark.parametrize(
    "teaser",
    [
        COMMENT.replace("<a ", '<h2><a href="/on-{name}-{n}">Another story of ours</a></h2><a ', 1),
        COMMENT.replace('class="comment"', 'class="review"'),
        '<pre><span class="token comment"># {said}</span></pre>',
        '<div class="question">Does it leak?</div><div class="answer">{said}</div>',
    ],
    ids=["index", "reviews", "code", "FAQ"],
)
def test_other_runs_of_like_blocks_are_no_thread(teaser):
    assert read(each(teaser)) is None


@pytest.mark.parametrize(
    ("name", "head", "path"),
    [
        ("issue-description", "", "/page"),
        ("text", data({"@type": "DiscussionForumPosting"}), "/page"),
        ('link"><i>41 points</i><div class="text', "", "/page"),
        ("text", "", "/threads/the-pump.4471/"),
        ("text", "", "/post/4471"),
    ],
)
def test_an_opening_post_in_a_form_of_its_own(name, head, path):
    opening = f'<div class="{name}">{ESSAY}' + "</div>" * (1 + name.count("<div"))
    page = read(opening + each(COMMENT), head, f"https://site.example{path}")
    assert page.genre == "thread"
    assert [text[:6] for text in marked(page, "p")[:2]] == ["A pump", "Our pu"]


def test_a_notice_above_a_thread_is_not_its_opening_post():
    notice = '<div class="notice">Please read the rules of this board before you post here.</div>'
    assert read(notice + each(COMMENT)).text.startswith("ada")


def test_a_long_quotation_of_an_earlier_post_is_not_said_again():
    long = " ".join(SAID)
    said = [long, f"<blockquote>{long}</blockquote>Agreed. {SAID[1]}"]
    said.append(f"<blockquote>Agreed. {SAID[1]}</blockquote>{SAID[2]}")
    start, whole = marked(read(each(COMMENT, said)), QUOTE)
    assert start.startswith(SAID[0]) and start.endswith("…") and len(start) <= 200
    assert whole == f"Agreed. {SAID[1]}"


def test_plain_text_posts_have_paragraphs_quotations_and_code():
    mail = f"&gt; It leaks.\n{textwrap.fill(SAID[1], 64)}\n\n    close(valve);\n    wait();"
    page = read(each(LAYOUTS["mail archive"], [SAID[0], mail]))
    assert marked(page, QUOTE) == ["It leaks."]
    assert marked(page, "p")[1] == SAID[1]
    assert marked(page, CODE) == ["    close(valve);\n    wait();"]


def test_an_archive_of_whole_mails_is_a_thread_and_an_article_that_shows_some_is_not():
    mails = each("<pre>From: {name} &lt;a@site.example&gt;\nDate: {n} Mar 2024\n\n{said}</pre><hr>")
    assert read(mails).text.startswith(f"ada · 2024-03-01\n{SAID[0]}\nbrook · 2024-03-02\n")
    assert read(ESSAY * 6 + mails) is None


def test_discourse_without_its_scripts():
    posts = [
        {"username": name, "cooked": f"<p>{said}</p>", "created_at": "2024-03-01T10:00:00Z"}
        for name, said in zip(NAMES, SAID, strict=True)
    ]
    posts[2] |= {"accepted_answer": True, "post_number": 3}
    posts[3]["reply_to_post_number"] = 3
    preloaded = json.dumps({"site": "{}", "topic_7": json.dumps({"post_stream": {"posts": posts}})})
    page = read(f'<div id="data-preloaded" data-preloaded="{html.escape(preloaded)}"></div>')
    assert marked(page, "p") == [SAID[0], SAID[2], SAID[1], SAID[3]]
    assert names(page) == ["ada", "cyril", "brook", "ada → cyril"]


def test_a_question_held_only_in_structured_data():
    answers = [{"text": said, "upvoteCount": n, "author": "eve"} for n, said in enumerate(SAID)]
    question = {"@type": "Question", "text": SAID[0], "author": {"name": "ada"}}
    question |= {"suggestedAnswer": answers[2:], "acceptedAnswer": answers[1]}
    page = read("", data({"@type": "QAPage", "mainEntity": question}))
    assert marked(page, "p") == [SAID[0], SAID[1], SAID[3], SAID[2]]
    assert marked(page, SPEAKER)[:2] == ["ada", "eve · 1 vote · accepted answer"]


@pytest.mark.parametrize("comment", [None, 7, [[]], {"text": {}}, "text"])
def test_malformed_structured_data_is_passed_over(comment):
    thing = {"@type": "DiscussionForumPosting", "comment": comment, "author": [3]}
    assert read(ESSAY, data(thing)) is None


def test_a_post_without_a_byline_is_named_by_the_pages_data():
    replies = [
        {"@type": "Comment", "author": {"name": name}, "text": said}
        for name, said in zip(NAMES[1:], SAID[1:], strict=True)
    ]
    thread = {"@type": "DiscussionForumPosting", "author": "ada", "text": SAID[0]}
    post = '<div class="post"><time datetime="2024-03-0{n}"/><p class="message">{said}</p></div>'
    page = read(each(post), data(thread | {"comment": replies}))
    assert marked(page, SPEAKER) == [f"{name} · 2024-03-0{n}" for n, name in enumerate(NAMES, 1)]


def names(page):
    return [line.partition(" · ")[0] for line in marked(page, SPEAKER)]


def test_a_nested_reply_says_whom_it_answers():
    ada, brook, cyril, again = (
        "<li>" + COMMENT.format(n=1, name=name, said=said)
        for name, said in zip(NAMES, SAID, strict=True)
    )
    page = read(f"<ol>{ada}</li>{brook}<ol>{cyril}</li>{again}</li></ol></li></ol>")
    assert names(page) == ["ada", "brook", "cyril → brook", "ada → brook"]


def test_a_discussion_of_a_link_opens_with_the_link_and_who_shared_it():
    link = "https://pumps.example/prime"
    story = f'<div><a href="{link}">{TITLE}</a> via <a href="/users/dora">dora</a></div>'
    page = read(story + each(COMMENT))
    assert (page.author, page.links[0]) == ("dora", link)
    assert page.text.startswith(f"dora\n{link}\nada")


@pytest.mark.parametrize(
    ("source", "is_thread"),
    [
        ("https://news.other.example/pumps", True),
        ("https://www.site.example/page", False),
        ("https://social.example/share?u=https://site.example/page", False),
    ],
)
def test_a_story_whose_headline_leads_to_its_source_opens_a_discussion(source, is_thread):
    story = f'<article><h1>{TITLE} <a href="{source}">(source)</a></h1><div>{ESSAY}</div></article>'
    page = read(f"{story}<div>{each(COMMENT)}</div>")
    assert (page and marked(page, "p")[1:]) == (SAID if is_thread else None)


def test_an_opening_post_may_be_signed_above_its_frame():
    opening = f'<p><a href="/users/dora">dora</a></p><div class="question-body">{ESSAY}</div>'
    assert names(read(opening + each(COMMENT))) == ["dora", *NAMES]


def test_an_advertisement_among_the_posts_is_left_out():
    advertisement = COMMENT.format(n=5, name="Advertisement", said=SAID[0].upper())
    assert names(read(each(COMMENT) + advertisement)) == NAMES


@pytest.mark.parametrize(
    "quotation",
    [
        '<aside class="quote"><div>ada:</div><blockquote>It leaks.</blockquote></aside>',
        "<blockquote><cite>ada:</cite>It leaks.</blockquote>",
    ],
)
def test_the_name_of_who_is_quoted_is_a_line_of_the_quotation(quotation):
    page = read(each(COMMENT, [SAID[0], f"</p>{quotation}{SAID[1]}"]))
    assert "> ada:\n>\n> It leaks." in page.markdown


def test_a_second_quotation_of_one_writer_keeps_its_words():
    long = " ".join(SAID)
    reply = f"<blockquote><div>ada said:</div>{long}</blockquote>"
    page = read(each(COMMENT, [long, reply + SAID[1], reply + SAID[2]]))
    assert [line[:8] for line in marked(page, QUOTE)] == ["ada said", "Our pump"] * 2


def test_a_links_preview_is_only_the_link():
    card = (
        '</p><aside class="onebox"><img src="/icon.png"><h3><a href="https://valves.example/">'
        "Foot valves</a></h3><p>The best prices in town.</p></aside>"
    )
    page = read(each(COMMENT, [SAID[0], SAID[1] + card]))
    assert page.markdown.endswith(f"{SAID[1]}\n\n[Foot valves](https://valves.example/)")


def test_posts_that_are_all_set_as_quotations_are_their_writers_own_words():
    quoted = '<blockquote>{said}</blockquote><div class="end"> </div>'
    page = read(each(COMMENT.replace("<p>{said}</p>", quoted)))
    assert len(marked(page, SPEAKER)) == 4
    assert marked(page, "p") == SAID


def test_one_post_that_only_quotes_stays_a_quotation():
    manual = "Fill the casing with water before the first start, says the manual."
    said = [SAID[0], f"<blockquote>{manual}</blockquote>", *SAID[2:]]
    assert marked(read(each(COMMENT.replace("<p>{said}</p>", "{said}"), said)), QUOTE) == [manual]


@pytest.mark.parametrize("name", ["quote", "bbcode_quote", "quotecontent"])
def test_a_quotation_in_a_plain_box_is_not_put_in_the_repliers_mouth(name):
    said = [SAID[0], f'<div class="{name}">{SAID[0]}</div>{SAID[1]}', *SAID[2:]]
    page = read(each(COMMENT.replace("<p>{said}</p>", "{said}"), said))
    assert marked(page, QUOTE) == [SAID[0]]
    assert marked(page, "p") == SAID


def test_pinned_house_rules_follow_the_discussion():
    page = read(each(COMMENT).replace("brook", "AutoModerator"))
    assert marked(page, "p") == [SAID[0], SAID[2], SAID[3], SAID[1]]


def test_the_columns_of_an_unanswered_post_are_not_two_posts():
    columns = (
        '<div class="message-cell message-cell--user"><a href="/members/ada">ada</a> Joined</div>'
        f'<div class="message-cell message-cell--main"><time>1 Mar 2024</time>{ESSAY}</div>'
    )
    assert read(f"<article>{columns}</article>", url="https://site.example/threads/pump.12") is None


def test_posts_that_share_a_class_with_their_list_answer_nobody():
    post = COMMENT.replace('class="comment"', 'class="relative comment"')
    assert names(read(f'<div class="relative">{each(post)}</div>')) == NAMES


def test_a_profile_elsewhere_in_a_signature_is_not_the_writer():
    signature = '<div class="signature"><a href="https://films.example/user/x">My films</a></div>'
    post = f'<div class="post"><b>{{name}}</b><div class="text">{{said}}</div>{signature}</div>'
    assert names(read(each(post))) == NAMES


def test_a_day_is_found_in_a_tooltip_or_else_in_the_threads_data():
    post = '<div class="post"><b>{name}</b> WHEN<div class="text">{said}</div></div>'
    tip = '<span title="Mar {n}, 2024 17:07">posted 2 years ago</span>'
    assert marked(read(each(post.replace("WHEN", tip))), SPEAKER)[1] == "brook · 2024-03-02"
    for kind, day in (("DiscussionForumPosting", "2024-03-01"), ("VideoGame", "")):
        head = data({"@type": kind, "datePublished": "2024-03-01T10:00"})
        assert read(each(post.replace("WHEN", "")), head).published == day


def test_comments_stay_under_the_question_or_answer_that_they_are_on():
    def post(kind, name, said, comment):
        return (
            f'<div class="{kind}"><div class="post-text"><p>{said}</p></div>'
            f'<a href="/users/{name}">{name}</a><ul><li class="comment"><b>3</b>'
            f'<span itemprop="text">{comment}</span> <a href="/users/eve">eve</a></li></ul></div>'
        )

    page = read(
        post("question", "ada", SAID[0], "Which pump is it?")
        + post("answer", "brook", SAID[1], "Or a <i>cracked</i> flap.")
    )
    assert marked(page, SPEAKER) == ["ada", "brook"]
    assert page.text.split("\n")[2::3] == [
        "Comment by eve: Which pump is it?",
        "Comment by eve: Or a cracked flap.",
    ]
    assert "Which pump" not in summarise(TITLE, page.text, page.shape, "thread", "")


@pytest.mark.parametrize(
    "declared",
    [
        data({"@type": "DiscussionForumPosting", "datePublished": "2024-03-01"}),
        '<meta itemprop="datePublished" content="2024-03-01T21:50">',
    ],
)
def test_an_opening_post_is_not_dated_after_its_replies(declared):
    body = each(COMMENT).replace("2024-03-01", "2024-09-09")
    page = read(body, declared)
    assert (page.published, marked(page, SPEAKER)[:2]) == (
        "2024-03-01",
        ["ada", "brook · 2024-03-02"],
    )


def test_writers_with_no_account_are_not_taken_for_one_person():
    page = read(each(COMMENT).replace("ada", "Guest"))
    names = [line.partition(" · ")[0] for line in marked(page, SPEAKER)]
    assert (page.author, names) == ("", ["Guest (post 1)", "brook", "cyril", "Guest (post 4)"])


def test_a_quotation_within_a_quotation_leaves_room_for_the_outer_one():
    long = " ".join(SAID[::-1])
    reply = f"</p><blockquote><blockquote>{long}</blockquote>{SAID[1]}</blockquote><p>{SAID[2]}"
    assert marked(read(each(COMMENT, [long, SAID[1], reply])), QUOTE)[1:] == [SAID[1]]


def test_a_drawn_smiley_is_text():
    smileys = '<img src="/smilies/1.gif" alt=":)"> <img class="emoji" src="/2.png" alt="🐛">'
    page = read(each(COMMENT, [SAID[0], f"{SAID[1]} {smileys}"]))
    assert page.text.endswith("open. :) 🐛") and "![" not in page.markdown


def test_a_threads_summary_takes_the_askers_own_tldr():
    asked = (
        f"{SAID[0]}</p><p>TLDR - I need a valve that keeps a suction line full of water overnight."
    )
    page = read(each(COMMENT, [asked, SAID[2]]))
    assert summarise(TITLE, page.text, page.shape, "thread").startswith("I need a valve")


def test_the_last_reply_of_a_chain_answers_the_one_before():
    ada, brook, cyril, again = (
        '<li class="node">' + COMMENT.format(n=1, name=name, said=said)
        for name, said in zip(NAMES, SAID, strict=True)
    )
    page = read(f"<ul>{ada}</li>{brook}<ul>{cyril}<ul>{again}</li></ul></li></ul></li></ul>")
    assert names(page) == ["ada", "brook", "cyril → brook", "ada → cyril"]


def test_a_declared_name_is_taken_however_odd_and_never_from_a_comment():
    def post(kind, name, said):
        comment = '<div itemprop="comment"><a href="/users/eve" itemprop="author">eve</a></div>'
        author = f'<i itemprop="author"><b itemprop="name">{name}</b></i>'
        return f'<div class="{kind}"><div class="post-text">{said}</div>{comment}{author}</div>'

    page = read(post("question", "404", SAID[0]) + post("answer", "a d a m s", SAID[1]))
    assert names(page) == ["404", "a d a m s"]


@pytest.mark.parametrize("around", ["{}", "<blockquote><div>{}</div></blockquote>"])
def test_a_box_that_is_called_a_quote_is_one(around):
    box = around.format(f'<div class="Editor-quote"><div>{SAID[3]}</div></div>')
    page = read(each(COMMENT, [SAID[0], f"</p>{box}<p>{SAID[1]}", SAID[2]]))
    assert f"\n> {SAID[3]}\n" in page.markdown


def test_an_embedded_post_leaves_its_link():
    frame = '<iframe data-embedcontent src="https://site.example/topic/8/?do=embed"></iframe>'
    page = read(each(COMMENT, [SAID[0], f"{SAID[1]} {frame}"]))
    assert page.links == ("https://site.example/topic/8/",)
