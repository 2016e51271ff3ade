import re
from datetime import date

import pytest

from brainmail.models.grounds import Ground, Grounds, ShownItem, Verdict, is_admission
from tests.support.model_texts import FERRY

CACHE = """We moved the session cache to PostgreSQL 16.2.1 after Okafor profiled it.
Median latency fell from 80 ms to 20 ms, and a full rebuild takes 120 minutes.
The table holds 48,712 sessions in 2,048 MB. Half of the reads hit the index.
Okafor called it "the dullest fix of the whole year" in the review.
The worker does not retry failed writes. Set max_idle_time to close idle connections:
pool = Pool(size=8)
pool.max_idle_time = 30"""
SOURCES = [
    ShownItem("A new boat", FERRY, note="Ask Marit about a summer cabin there."),
    ShownItem("Faster sessions", CACHE, author="Ola Berg", dates=(date(2025, 3, 4),)),
]


@pytest.fixture(scope="module")
def grounds():
    return Grounds(SOURCES)


@pytest.mark.parametrize(
    ("sentence", "passage"),
    [
        ("The table holds about 49,000 sessions.", "The table holds"),
        ("The table holds over 48k sessions.", "The table holds"),
        ("The sessions take 2 GB in the table.", "The table holds"),
        ("Rebuilding it in full needs two hours [2].", "Median latency"),
        ("Median latency is 4x lower.", "Median latency"),
        ("Median latency dropped by 75%.", "Median latency"),
        ("Median latency fell by 60 ms.", "Median latency"),
        ("The index serves 50% of reads.", "Half of"),
        ("- **Postgres 16.2** now keeps the session cache", "We moved"),
        ("Ola Berg moved the session cache in March 2025.", "We moved"),
        ("Chidi Okafor profiled the cache.", "We moved"),
        ('The review called it "the dullest fix of the year".', "Okafor called"),
        ("Failed writes are never retried by the worker.", "The worker"),
        ("`max_idle_time` closes idle connections.", "Set max_idle_time"),
        ("You noted that you would ask Marit about a cabin.", "Ask Marit"),
        ("```python\npool = Pool(size = 8)\n```", "pool = Pool"),
        ("```\n# Make room for eight\npool = Pool(size=8)  # or more\n```", "pool = Pool"),
        ("```\nPool(max_idle_time=30, size=8)\n```", "pool"),
    ],
)
def test_a_true_sentence_gets_its_passage(grounds, sentence, passage):
    verdict = grounds.judge(sentence)
    assert not verdict.objection
    best = verdict.passages[0]
    assert best.text.startswith(passage)
    assert getattr(SOURCES[best.source], best.part)[best.start :].startswith(best.text)


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("The table holds 47,000 sessions.", "number"),
        ("The table holds over 49,000 sessions.", "number"),
        ("A full rebuild takes 120 seconds.", "number"),
        ("A full rebuild takes three hours.", "number"),
        ("Median latency is 6x lower.", "number"),
        ("Median latency fell to 60 ms.", "number"),
        ("The ferry carries 120 passengers.", "number"),
        ("The session cache moved to PostgreSQL 16.3.", "number"),
        ("The session cache moved in 2024.", "number"),
        ("The session cache moved to Redis.", "name.*Redis"),
        ("Miller profiled the session cache.", "name.*Miller"),
        ("Harbour master Astrid Dahl said the ferry burns diesel.", "name.*Astrid"),
        ("Set max_idle_count to close idle connections.", "name.*max_idle_count"),
        ('Okafor called it "a triumph of careful engineering".', "quotation"),
        ("The worker retries failed writes.", "opposite"),
        ("The batteries do not charge at the quay.", "opposite"),
        ("A good loaf needs a lively starter and a very hot oven.", "something else"),
        ("Your saves don't say who paid, but the cache cost 900 euros.", "number"),
        ("Here is what Redis offers:", "name"),
        ("```\npool.drain(force=True)\n```", "code"),
        ("```\npool = Pool(size=30)\n```", "code"),
        ("```\n# drain the pool by force\n```", "code"),
    ],
)
def test_a_false_one_is_marked(grounds, sentence, reason):
    verdict = grounds.judge(sentence)
    assert re.search(reason, verdict.objection)
    assert not verdict.passages


@pytest.mark.parametrize(
    "sentence",
    [
        "Here are the three main points:",
        "The two posts differ in their approach.",
        "In short, yes.",
        "1.",
        "Your saves don't say whether Redis 7 was tried.",
        "However, none of your saved articles mention Kafka.",
        "I couldn't find anything about the price of tickets.",
    ],
)
def test_a_sentence_that_claims_nothing_is_neither_marked_nor_cited(grounds, sentence):
    assert grounds.judge(sentence) == Verdict()


def test_a_comparison_cites_both_sources(grounds):
    verdict = grounds.judge("The batteries charge in nine minutes, while a full rebuild takes 120.")
    assert {passage.source for passage in verdict.passages} == {0, 1}


def test_no_sources_bear_out_nothing():
    assert Grounds([]).judge("The ferry carries passengers and cars.").objection


def test_only_what_is_said_of_the_saves_is_an_admission(grounds):
    assert is_admission("Your library does not appear to cover Redis.")
    assert is_admission("Redis is not mentioned in the provided items.")
    for claim in ("The standard library does not include Redis.", "Redis is not in the source."):
        assert not is_admission(claim) and "Redis" in grounds.judge(claim).objection


def test_counting_the_sources_claims_no_number(grounds):
    assert not grounds.judge("All five posts profile the session cache.").objection
    assert "number" in grounds.judge("You saved five posts on the session cache.").objection


ENGINES = """\
Lena Voss rewrote the write-ahead log of Quillstore on 2025-03-10, with StackTrace's help.
The old garbage collector paused for 40 ms, and the new one pauses for 2 ms.
Each night Tarn compresses cold pages.
A load of 100 Gb/s cost $2 per million reads, or 30.4076 cents an hour. The hit rate was 86%.
The first design dates from 2015. It stalled, and a second design replaced it in 2020.
Of the 170 people who helped, 140 came from outside. We received 65 (!) patches in total.
Keys are not reused. The hash is not cryptographically secure.
For a cryptographically secure hash, use SHA-256 keys. Brindle replicates hot shards."""


@pytest.fixture(scope="module")
def engines():
    return Grounds([ShownItem("Inside Quillstore", ENGINES, author="Ola Berg")])


@pytest.mark.parametrize(
    "sentence",
    [
        "Lena Voss rewrote the WAL in March 2025.",
        "GC pauses are 20 times shorter, e.g. 2 ms.",
        "The log of Quillstore had Stack Trace's help.",
        "Older collectors paused for 40 ms.",
        "Senior people came from outside and helped.",
        "Key Benefits: the new collector pauses for 2 ms.",
        "A 100 Gbps load cost about 30.4 cents an hour.",
        "The hit rate was over 85%.",
        "A second design replaced the first five years later.",
        "Over 80% of the people who helped came from outside.",
        "They received 65 submissions.",
        "Engineer Voss rewrote the write-ahead log.",
        "Quillstore compresses cold data.",
        "Cold pages are compressed by Tarn, and hot shards replicated by Brindle.",
        "Each night Berg compresses cold pages.",
        "The hash is not cryptographically secure, so use SHA-256 keys.",
    ],
)
def test_what_an_engineer_would_write_is_borne_out(engines, sentence):
    assert engines.judge(sentence).objection == ""


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("Each night Brindle compresses cold pages.", "another: Brindle"),
        ("Lena Tarn rewrote the write-ahead log.", "another: Tarn"),
        ("The write-ahead log of Quillstore was rewritten in June.", "name.*June"),
        ("The first design dates from 2020.", "number"),
        ("The old garbage collector paused for 40 MB.", "number"),
        ("The load cost $40 per million reads.", "number"),
        ("The hit rate was over 90%.", "number"),
        ("Over 90% of the people who helped came from outside.", "number"),
    ],
)
def test_a_name_or_number_in_the_place_of_another_is_marked(engines, sentence, reason):
    assert re.search(reason, engines.judge(sentence).objection)


def test_a_power_is_not_emphasis():
    text = "The checksum has 2**32 values."
    assert Grounds([ShownItem(text=text)]).judge(text).passages


def test_an_answer_stays_with_its_source_where_two_say_the_same():
    both = Grounds([ShownItem(text=f"{name} is a queue. It retries failed jobs.") for name in "AB"])
    for source in (0, 1):
        before = [Ground(source, "text", 0, "")]
        assert both.judge("It retries failed jobs.", before).passages[0].source == source


def test_words_scattered_over_a_text_get_no_citation(grounds):
    verdict = grounds.judge("Indexes, reviews and batteries.")
    assert verdict == Verdict(is_borne_out=True)


def test_an_answer_in_the_questions_language_is_checked_for_numbers_and_names():
    german = Grounds(SOURCES, asked_in="de")
    sentence = "Der Cache ist seit dem Umzug in PostgreSQL 16.2, und er hat 48.712 Einträge."
    assert german.judge(sentence).passages[0].source == 1
    assert german.judge(sentence.replace("48.712", "51.300")).objection
    assert german.judge("Ein gutes Brot braucht viel Zeit und einen heißen Ofen.").objection
    assert Grounds(SOURCES, asked_in="en").judge(sentence).objection


def test_a_count_of_shares_is_no_percentage():
    grounds = Grounds(
        [ShownItem("Sale", "Of the 80 shares on offer, the founders bought 20 shares.")]
    )
    assert not grounds.judge("The founders bought 25% of the shares on offer.").objection
    assert grounds.judge("The founders bought 25 shares.").objection


def test_a_citation_runs_over_what_a_sentence_sums_up_but_not_over_a_cut():
    first, second = "Marking takes most of the collector's time.", "Sweeping is cheap."
    claim = "Marking dominates the collector's time, and sweeping is cheap."
    for joint, expected in (("\n", [f"{first}\n{second}"]), ("\n\n", [first, second])):
        text = f"Marking\n{first}{joint}{second}\nThe end is near."
        (passage,) = Grounds([ShownItem("Notes", text)]).judge(claim).passages
        assert passage.text in expected


def test_of_two_passages_with_its_words_a_sentence_cites_the_one_in_their_order():
    text = "The old ABI is hard to use, C aside.\nIn new code, use the C ABI for all such calls."
    (passage,) = Grounds([ShownItem("Notes", text)]).judge("Use the C ABI.").passages
    assert passage.text.startswith("In new code")


def test_a_sentence_goes_to_the_source_that_says_it_whichever_was_cited_last():
    breakers = ShownItem("Breakers", "One shard may be overloaded. Adding retries will not help.")
    keys = ShownItem("Hot keys", "They overload their shard early. Adding shards will not help.")
    claim = "Hot keys overload their shard early, and adding shards will not help."
    verdict = Grounds([breakers, keys]).judge(claim, [Ground(0, "text", 0, "")])
    assert [passage.source for passage in verdict.passages] == [1]


def test_a_citation_does_not_run_over_the_lines_of_a_note_which_may_be_cut_there():
    lines = ["Marking takes most of the collector's time.", "Sweeping is cheap."]
    claim = "Marking dominates the collector's time, and sweeping is cheap."
    (passage,) = Grounds([ShownItem("Notes", note="\n".join(lines))]).judge(claim).passages
    assert passage.text in lines
