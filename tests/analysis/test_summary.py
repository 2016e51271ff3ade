import pytest
from hypothesis import given
from hypothesis import strategies as st

from brainmail.analysis.summary import MOST_WORDS, summarise
from brainmail.text.sentences import sentences, word_count

LEAD = "The harbour board voted on Monday to replace the diesel ferry with an electric ferry."
BODY = [
    "The electric ferry will cross the harbour forty times a day and charge at each pier.",
    "The board expects the ferry to cut fuel costs by two thirds within five years.",
    "Crews will be trained over the winter at a yard further up the coast.",
    "Some islanders worry that fares will rise to pay for the chargers.",
    "A second vessel may follow if the first one proves reliable in storms.",
    "The old boat has been in service since 1974 and will be sold.",
]


def test_a_summary_is_whole_sentences_in_order_and_opens_with_the_news():
    chosen = sentences(summarise("Harbour goes electric", "\n".join([LEAD, *BODY])))
    assert chosen[0] == LEAD
    assert 1 < len(chosen) < 5
    assert chosen == [each for each in (LEAD, *BODY) if each in chosen]


@pytest.mark.parametrize(
    "furniture",
    [
        "By Ana Ruiz and Tom Berg, Harbour Ferry Reporters.",
        "The electric ferry at the harbour pier on Monday (Photo: Ana Ruiz).",
        "Subscribe today for more on the harbour board and the electric ferry.",
        "Get the harbour ferry news in your inbox each Monday.",
        "Read more: The harbour board and the electric ferry.",
        "ferry = harbour.board(electric, ferry).",
        "The harbour board and its electric ferry",
    ],
)
def test_page_furniture_is_left_out(furniture):
    assert summarise("", f"{furniture}\n{LEAD}") == LEAD


@pytest.mark.parametrize("dateline", ["OSLO (Reuters) - ", "(CNN) ", "BERGEN, Norway — "])
def test_a_dateline_is_cut_off(dateline):
    assert summarise("", dateline + LEAD) == LEAD


def test_a_sentence_is_not_said_twice():
    assert summarise("", "\n".join([LEAD, f'"{LEAD}"', *BODY])).count("voted on Monday") == 1


def test_a_blog_post_is_summed_up_by_the_sentence_that_says_what_it_is_for():
    chatter = [f"I spent most of week {n} away from my desk, as usual." for n in range(1, 10)]
    purpose = "In this post I show how a write-ahead log keeps a database safe in a crash."
    rest = "The log is written before the database, so a crash loses nothing from the log."
    assert purpose in summarise("Write-ahead logs", "\n".join([*chatter, purpose, rest]))


@pytest.mark.parametrize(
    "notice, lead, rest",
    [
        (
            "Lesen Sie auch unseren Bericht über die Fähre.",
            "Die Stadt ersetzt am 3. Mai die alte Fähre durch eine elektrische Fähre.",
            "Die neue Fähre fährt vierzigmal am Tag über den Fluss.",
        ),
        (
            "Abonnez-vous pour tout savoir sur le bac.",
            "La ville remplace son vieux bac par un bac électrique.",
            "Le nouveau bac traversera le fleuve quarante fois par jour.",
        ),
        (
            "Suscríbete para saber más sobre el ferri.",
            "La ciudad cambia su viejo ferri por un ferri eléctrico.",
            "El nuevo ferri cruzará el río cuarenta veces al día.",
        ),
        (
            "こんにちは、今日は市のフェリーの話です。",
            "市は古いフェリーを電動フェリーに置き換えると発表した。",
            "新しいフェリーは一日に四十回、川を渡る予定だ。",
        ),
    ],
)
def test_other_languages(notice, lead, rest):
    summary = summarise("", f"{notice}\n{lead} {rest}")
    assert sentences(summary) in ([lead], [lead, rest])


def test_a_text_without_sentences_has_no_summary():
    assert summarise("Shopping", "eggs\nflour\n2 lemons") == ""


@given(st.lists(st.sampled_from([LEAD, *BODY, "word " * 90 + "end."]) | st.text(max_size=40)))
def test_any_text_gives_a_summary_within_the_limit(lines):
    assert word_count(summarise("", "\n".join(lines))) <= MOST_WORDS


def page(*lines):
    """Return the text and shape of lines that each start with their mark and a space."""
    return "\n".join(line[2:] for line in lines), "".join(line[0] for line in lines)


WARM_UP = [f"p I spent most of week {n} away from my desk, as usual." for n in range(1, 10)]
POINT = "A write-ahead log keeps a database safe because each change is flushed to the log first."


def test_the_point_is_found_in_the_conclusion_and_loses_its_connective():
    conclusion = f"p In short, a{POINT[1:]}"
    text = page(*WARM_UP, "2 Setup", *[f"p {each}" for each in BODY], "2 Conclusion", conclusion)
    assert POINT in sentences(summarise("Why databases have a log", *text))


def test_the_conclusion_of_a_very_long_article_is_read():
    filler = [f"p Then came a{n}, b{n} and c{n}x, one after the other." for n in range(900)]
    assert POINT in summarise("Database logs", *page(*filler, "2 Conclusion", f"p {POINT}"))


@pytest.mark.parametrize(
    "lines",
    [
        ["c flush(log)", "p This keeps the write-ahead log of the database safe."],
        ["p The write-ahead log of the database is flushed like this:", "c a()", "c b()"],
        ["p The graph below shows how the write-ahead log of the database grows."],
        ["p Thanks to my colleagues for reading about the write-ahead log of the database."],
        ["p In my last post I took apart the write-ahead log of the database."],
        ["c -- The write-ahead log keeps the database safe in a crash."],
        ["f The write-ahead log keeps the database safe in a crash."],
        ["2 References", "l The write-ahead log keeps the database safe in a crash."],
        ["p The write-ahead log of the database after a crash."],
        ["p Would the write-ahead log keep the database safe in a crash?"],
        ["p Suppose that the write-ahead log of the database is lost in a crash."],
        ["c check(log)", "p A database with a write-ahead log can skip all of these checks."],
        ["p Here are the rules:", "l keep the write-ahead log of the database on its own disk."],
        ["2 Discussion", "s bob", "p The write-ahead log keeps the database safe in a crash."],
    ],
)
def test_what_cannot_stand_alone_or_is_not_the_articles_prose_is_left_out(lines):
    assert summarise("The write-ahead log", *page(f"p {POINT}", *lines)) == POINT


OTHERS = "A write-ahead log is the worst thing that a database can have in a crash."


@pytest.mark.parametrize(
    "lines",
    [[f"q {OTHERS}"], [f"p Ana Ruiz: {OTHERS}", "p Tom: How so?", "p Ruiz: I never liked it."]],
    ids=["quotation", "interview"],
)
def test_what_others_say_does_not_pass_for_the_writers(lines):
    own = [f"p {each}" for each in (POINT, *BODY)]
    assert "worst" not in summarise("The write-ahead log", *page(own[0], *lines, *own[1:]))


def test_a_post_that_is_all_quotation_gives_that():
    assert summarise("Logs", *page("p Ana wrote this today:", f"q {OTHERS}")) == OTHERS


@pytest.mark.parametrize(
    "written",
    [
        "It turns out that the log keeps a database safe in a crash.",
        "We are very happy to announce that the log keeps a database safe in a crash.",
        "The log keeps a database safe in a crash - see the manual.",
        "The log keeps a database safe in a crash, as described here.",
        "This means that the log keeps a database safe in a crash.",
        "Hi all, the log keeps a database safe in a crash.",
        "With that said, the log also keeps a database safe in a crash.",
        "The log (Ruiz et al., 2019) keeps a database safe (or so I am told) in a crash.",
    ],
)
def test_preambles_ties_and_asides_are_cut(written):
    assert summarise("Logs", written) == "The log keeps a database safe in a crash."


def test_an_abbreviation_in_brackets_stays():
    text = "The write-ahead log (WAL) keeps a database safe in a crash."
    assert summarise("Logs", text) == text


@pytest.mark.parametrize(
    "following, is_kept",
    [("Databases replay that log after a crash.", True), ("That is why databases log.", False)],
)
def test_a_summary_goes_on_from_its_point_while_that_says_something(following, is_kept):
    summary = summarise("Why databases have a write-ahead log", f"{POINT} {following}")
    assert summary == (f"{POINT} {following}" if is_kept else POINT)


def test_a_sentence_that_leans_comes_only_with_the_one_before():
    pair = "Postgres has a background writer. It flushes the write-ahead log of the database."
    assert pair in summarise("Flushing the write-ahead log", *page(*WARM_UP, f"p {pair}"))


def test_a_detail_from_deep_in_the_text_does_not_pad_the_summary():
    text = page(
        f"p {POINT}",
        *WARM_UP,
        "c flusher = Flusher(segment, buffer)",
        "p A flusher owns one segment and one buffer.",
        "c flusher.run()",
        "p In the second flusher, the buffer then also goes to the segment of the log.",
    )
    summary = summarise("Why databases have a write-ahead log", *text)
    assert POINT in summary
    assert "flusher" not in summary


def test_a_sentence_that_needs_the_two_before_comes_with_both():
    run = (
        "Postgres has a background writer. It wakes five times a second. "
        "It flushes the write-ahead log of the database."
    )
    assert run in summarise("Flushing the write-ahead log", *page(*WARM_UP, f"p {run}"))


def test_a_first_sentence_has_nothing_to_lean_on():
    first = "Ana found a slow write-ahead log and this made the database stall."
    assert first in summarise("A slow write-ahead log", *page(f"p {first}", *WARM_UP))


def guide(sentences_a_section):
    lines = [f"p {POINT}"]
    sections = {"Introduction": "start", "Checkpoints": "checkpoint", "Why bother?": "bother"}
    sections |= {"2. Group commit": "commit", "Step 3: torn pages": "page", "Results": "result"}
    sections |= {"Conclusion": "conclusion"}
    for heading, term in sections.items():
        lines.append(f"2 {heading}")
        lines += [f"p Then came {term} {n}, as planned." for n in range(sentences_a_section)]
    return page(*lines)


def test_a_long_guide_gives_its_point_and_the_subjects_that_it_covers():
    summary = summarise("Write-ahead logs", *guide(9))
    assert summary.startswith(POINT)
    assert summary.endswith(" Covers: Checkpoints; Group commit; Torn pages.")
    assert word_count(summary) <= MOST_WORDS


def test_a_short_post_lists_no_headings():
    assert "Covers" not in summarise("Write-ahead logs", *guide(3))


def test_an_opening_this_is_the_piece_itself_and_a_pointer_in_brackets_is_cut():
    text = page("p This is a guide to write-ahead logs (first sketched here).", *WARM_UP)
    assert summarise("Logs", *text).startswith("This is a guide to write-ahead logs.")


def test_half_a_sentence_before_a_colon_is_not_given_a_full_stop():
    half = "p In addition to the gains of the write-ahead log in the database:"
    assert summarise("The write-ahead log", *page(f"p {POINT}", half)) == POINT


def test_nor_is_one_that_a_list_goes_on_with():
    half = "p The write-ahead log of a busy database helps its operators sleep:"
    text = page(f"p {POINT}", half, "l longer on most nights")
    assert summarise("The write-ahead log", *text) == POINT


def test_a_how_to_gives_its_fix_though_that_points_back_to_the_title():
    fix = "You can do this with a truncating checkpoint of the write-ahead log."
    text = page("p I wanted to shrink a huge write-ahead log.", "c du -h", f"p {fix}")
    assert fix in summarise("Shrinking a write-ahead log", *text)


def test_a_lead_in_keeps_its_short_command():
    text = page("p You can shrink the log like this:", "c $ db checkpoint --truncate")
    expected = "You can shrink the log like this: “db checkpoint --truncate”."
    assert summarise("Shrinking the log", *text) == expected


@pytest.mark.parametrize(
    "description, is_used",
    [
        ("A write-ahead log keeps a database safe in a crash.", True),
        ("Essays on databases, gardening and sourdough by Ana Ruiz.", False),
        ("A write-ahead log keeps a database safe in a...", False),
    ],
)
def test_a_description_is_used_if_it_is_whole_and_the_pages_own(description, is_used):
    text = page(*WARM_UP, "p After a crash the write-ahead log keeps my database safe.")
    assert (description in summarise("Database logs", *text, "article", description)) == is_used


def test_a_thread_gives_its_question_and_the_accepted_answer():
    text = page(
        "s ana · 2024-03-01",
        "p Hi all, long time reader. Why does my log file keep growing? Any ideas at all?",
        "s ana → ana",
        "p Nobody has a clue about my log file?",
        "s kim",
        "p Which file system holds your growing log file?",
        "s bob → ana · accepted answer",
        "q The log file keeps growing every single day.",
        "p An open reader blocks the checkpoint, so the log is never reset",
        "s eve",
        "p My log file keeps growing as well, and the log is huge.",
    )
    assert summarise("Log file grows", *text, "thread") == (
        "Why does my log file keep growing? "
        "Reply: An open reader blocks the checkpoint, so the log is never reset."
    )


QUESTION = ("s ana", "p Why does my log file keep growing after each checkpoint?")
ANSWER = "An open reader blocks your checkpoint, so the log file is never reset."


@pytest.mark.parametrize(
    "weak",
    [
        ["s kim", "p Ha, that would make a sad weekend for somebody on call."],
        ["s kim", "p I think my log file is growing too, and I cannot tell why."],
        ["s kim → eve", "p A growing log file made for a sad weekend on call."],
        ["s mod", "p Moved this thread on a growing log file and its checkpoint to Support."],
    ],
    ids=["off the subject", "the same trouble", "to another", "moderation"],
)
def test_a_thread_passes_over_a_weak_first_reply(weak):
    text = page(*QUESTION, *weak, "s bob", f"p {ANSWER}")
    assert summarise("Log file grows", *text, "thread").endswith(f"Reply: {ANSWER}")


def test_an_accepted_answer_beats_one_with_more_of_the_questions_words():
    accepted = "Close the idle connections in the pool."
    text = page(*QUESTION, "s bob", f"p {ANSWER}", "s eve · accepted answer", f"p {accepted}")
    assert summarise("Log file grows", *text, "thread").endswith(f"Reply: {accepted}")


@pytest.mark.parametrize(
    "question",
    [
        "I'm wondering how large a log file may safely grow.",
        "With the new disks in the rack and twice as many people writing orders to the shop every "
        "single day of the week, how large may the log file grow before anything goes wrong?",
    ],
    ids=["no question mark", "long"],
)
def test_a_thread_gives_what_is_asked_and_not_its_background(question):
    background = "p The shop runs on two rented servers with mirrored disks."
    text = page("s ana", background, f"p {question}", "s bob", f"p {ANSWER}")
    assert summarise("Log file size", *text, "thread") == f"{question} Reply: {ANSWER}"


def test_a_post_with_no_replies_is_summed_up_as_an_article():
    assert summarise("Logs", *page("s ana", f"p {POINT}"), "thread") == POINT


def test_a_repository_says_what_it_is_and_only_once():
    text = page(
        "p Tidelog is a small write-ahead log for embedded devices.",
        "p Tidelog survives power cuts and needs no heap.",
        "2 Licence",
        "p Tidelog is under the MIT licence.",
    )
    tagline = "A small write-ahead log for embedded devices"
    assert summarise("ana/tidelog", *text, "repository", tagline) == (
        f"{tagline}. Tidelog survives power cuts and needs no heap."
    )


def test_a_repository_does_not_repeat_the_description_in_its_title():
    tagline, what = (
        "Logs that survive power cuts",
        "Tidelog is a small write-ahead log for devices.",
    )
    assert summarise(f"tidelog: {tagline}", *page(f"p {what}"), "repository", tagline) == what
    assert summarise(f"tidelog: {tagline}", "", "", "repository", tagline) == f"{tagline}."


@pytest.mark.parametrize(
    "found",
    [
        "Experiments show that Tidelog halves wear at the same latency.",
        "It halves the wear of cheap flash.",
    ],
)
def test_a_paper_gives_what_was_done_and_found_without_the_background(found):
    background = "Write-ahead logs are everywhere. Logs on flash wear the flash out quickly."
    done = "We propose Tidelog, which batches records by erase block."
    text = page(
        f"p {background} {done} {found} Code: https://a.example/x.", "2 Introduction", f"p {POINT}"
    )
    assert summarise("Write-ahead logs on flash", *text, "paper") == f"{done} {found}"


@given(
    st.lists(
        st.tuples(st.sampled_from("plqcs2"), st.sampled_from([LEAD, *BODY, "So,", " ", "Run:"]))
    ),
    st.sampled_from(["article", "thread", "repository", "paper"]),
    st.sampled_from(["", " ", LEAD]),
)
def test_any_shape_and_genre_gives_a_summary_within_the_limit(lines, genre, description):
    text = page(*(f"{mark} {line}" for mark, line in lines))
    assert word_count(summarise("Ferry", *text, genre, description)) <= MOST_WORDS
