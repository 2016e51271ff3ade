from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from brainmail import BrainmailError, clock
from brainmail.actions import curate, rerun
from brainmail.actions.remind import snooze
from brainmail.clock import Span
from brainmail.library.library import Library, Selection
from tests.support.articles import SOURDOUGH, TIDES, note_mail, page, receive

MARCH = datetime(2024, 3, 1, 9, tzinfo=UTC)


def only(brain):
    (item,) = brain.items()
    return item


@pytest.fixture
def article(brain, web):
    brain.add(web.serve("/bread", page(SOURDOUGH)))
    brain.process()
    return only(brain)


def test_a_link_is_an_item_at_once_and_ready_once_read(brain, web):
    url = web.serve("/tides", page(TIDES))
    receive(brain, note_mail(f"the harbour part\n{url}?utm_source=x", "From the mail", MARCH))
    item = only(brain)
    assert (item.url, item.title, item.state) == (url, "From the mail", "pending")
    assert web.requests == []
    brain.process()
    item = only(brain)
    assert (item.title, item.state, item.saved_at) == (TIDES, "ready", MARCH)
    assert item.note == "From the mail\nthe harbour part"
    assert item.summary.startswith("High tide")
    assert item.summary_by == "built-in"
    assert "Harbours publish" in brain.library.text(item)


def test_a_note_from_another_program_gets_its_links(brain, web):
    note = brain.timeline.append("note", {"content": f"read {web.serve('/t', page(TIDES))}"})
    brain.process()
    assert (only(brain).title, only(brain).note) == (TIDES, "read")
    assert brain.library.get(note.id) == only(brain)


def test_one_article_under_several_addresses_is_one_item_with_each_save(brain, web):
    url = web.serve("/tides", page(TIDES))
    short = web.serve("/s", "", 301, {"Location": url})
    for days, link in enumerate([short, url, f"{url}?fbclid=1"]):
        receive(brain, note_mail(f"save {days}\n{link}", date=MARCH + timedelta(days=days)))
    ids_before = [item.id for item in brain.items()]
    brain.process()
    item = only(brain)
    assert (item.url, item.saved_at) == (short, MARCH)
    assert [save.note for save in item.saves] == ["save 0", "save 1", "save 2"]
    assert len(ids_before) == 2
    assert [brain.library.find(id) for id in ids_before] == [item, item]


def test_a_page_is_fetched_once_however_often_it_is_saved(brain, web):
    url = web.serve("/tides", page(TIDES))
    for _ in range(2):
        brain.add(url)
        brain.add(f"again {url}")
        brain.process()
    assert len(web.requests) == 1


def test_two_links_that_end_at_one_wall_stay_two_items(brain, web):
    wall = web.serve("/wall", page("Just a moment...", ["Please enable JavaScript to continue."]))
    for path in ("/a", "/b"):
        brain.add(web.serve(path, "", 302, {"Location": wall}))
    brain.process()
    assert [(item.state, item.summary) for item in brain.items()] == [("failed", None)] * 2


def test_a_dead_link_fails_at_once_and_a_retry_reads_it(brain, web):
    brain.add(web.url("/later"))
    brain.add(web.serve("/busy", "", 503))
    brain.process()
    busy, dead = brain.items()
    assert (dead.state, busy.state) == ("failed", "pending")
    assert "404" in dead.error
    web.serve("/later", page(TIDES))
    assert rerun.retry(brain.library, dead) == 1
    assert brain.library.get(dead.id).state == "pending"
    brain.process()
    assert (brain.library.get(dead.id).state, brain.library.get(dead.id).error) == ("ready", None)
    assert rerun.retry(brain.library) == 1


def test_pasted_text_supplies_the_article_of_a_dead_link(brain, web):
    pasted = "\n\n".join(f"Lock number {n} lifts each barge by two metres. " * 6 for n in range(12))
    receive(brain, note_mail(f"{web.url('/paywalled')}\n\n{pasted}", "Canals"))
    brain.process()
    assert (only(brain).state, only(brain).url) == ("ready", web.url("/paywalled"))
    assert "barge" in only(brain).summary


def test_the_user_beats_the_model_which_beats_the_built_in_and_no_failure_wins(brain, article):
    def append(kind, author, **content):
        brain.timeline.append(kind, content, [article.page_id], author=author)
        return only(brain).summary, only(brain).summary_by

    assert append("summary", "m@1", summary="Model.", model="llama") == ("Model.", "llama")
    assert append("summary", "summary_agent@2", summary="Newer built-in.") == ("Model.", "llama")
    assert append("failure", "m@2", reason="x", message="x") == ("Model.", "llama")
    assert append("summary", "user", summary="Mine.") == ("Mine.", "user")
    assert append("summary", "m@2", summary="Newer model.", model="llama") == ("Mine.", "user")


def test_tags_and_merges_outlive_a_replay(brain, article):
    chosen = article.topics[0]
    curate.tag(brain.library, article, ["+Weekend", "+Other"])
    curate.tag(brain.library, article, ["-other"])
    curate.merge_topics(brain, chosen.upper(), "Kitchen projects")
    agent = rerun.replayable(brain.dispatcher.agents, "topics")
    rerun.replay(brain.library, agent)
    brain.process()
    assert len(list(brain.timeline.entries("topics"))) == 2
    assert only(brain).topics[:2] == ("Weekend", "Kitchen projects")
    assert "Other" not in only(brain).topics
    assert brain.library.items(Selection(topic=chosen)) == [only(brain)]


def test_merging_back_undoes_a_merge(brain, article):
    curate.tag(brain.library, article, ["Ovens"])
    curate.merge_topics(brain, "Ovens", "Stoves")
    curate.merge_topics(brain, "Stoves", "Ovens")
    assert only(brain).topics[0] == "Ovens"


def test_a_replay_uses_no_network(brain, web, article):
    agent = rerun.replayable(brain.dispatcher.agents, "extraction")
    assert rerun.replay(brain.library, agent) == 1
    assert brain.dispatcher.replay(agent) == 0
    assert (len(web.requests), only(brain)) == (1, article)
    with pytest.raises(BrainmailError, match="retry"):
        rerun.replayable(brain.dispatcher.agents, "download")


def test_the_library_as_it_stood(brain, article):
    then = clock.now()
    curate.tag(brain.library, article, ["Later"])
    brain.add("a later note")
    assert Library(brain.timeline, as_of=then).items() == [article]


def test_a_rebuild_gives_the_same_items(brain, article):
    brain.add(article.url)
    curate.mark_done(brain.library, article)
    before = brain.items()
    brain.library.rebuild()
    assert brain.items() == before


def test_saving_a_done_item_again_reopens_it(brain, article):
    curate.mark_done(brain.library, article)
    assert only(brain).done
    brain.add(article.url)
    assert not only(brain).done


def test_selection_by_site_state_and_date(brain):
    for day, url in enumerate(["https://blog.a.example/1", "https://aa.example/2", "a thought"]):
        receive(brain, note_mail(url, date=MARCH + timedelta(days=day)))

    def urls(**selection):
        return [item.url for item in brain.library.items(Selection(**selection))]

    assert urls(site="a.example") == ["https://blog.a.example/1"]
    assert urls(site="a") == ["https://blog.a.example/1"] and not urls(site="blog.a")
    assert urls(state="ready") == [None]
    assert urls(saved=Span(MARCH + timedelta(days=1))) == [None, "https://aa.example/2"]


def test_an_id_prefix_must_be_known_and_unique(brain):
    for id in ("ab" + "0" * 30, "ac" + "0" * 30):
        brain.timeline.append("note", {"content": id}, id=id)
    assert brain.library.find("AB").id.startswith("ab")
    with pytest.raises(BrainmailError, match="More than one"):
        brain.library.find("a")
    for unknown in ("ad", "%", ""):
        with pytest.raises(BrainmailError, match="No item"):
            brain.library.find(unknown)


@pytest.mark.parametrize(
    "when, day",
    [("3d", 4), ("1w", 8), ("2 weeks", 15), ("tomorrow", 2), ("Fri", 8), ("2024-03-20", 20)],
)
def test_snooze_understands(brain, when, day):
    item = brain.library.get(brain.add("a thought").id)
    with time_machine.travel(MARCH):
        snooze(brain.library, item, when)
    assert only(brain).snoozed_until == MARCH.date().replace(day=day)


@pytest.mark.parametrize("when", ["soon", "0d", "2020-01-01"])
def test_snooze_refuses(brain, when):
    item = brain.library.get(brain.add("a thought").id)
    with pytest.raises(BrainmailError, match="1w"), time_machine.travel(MARCH):
        snooze(brain.library, item, when)


@pytest.mark.parametrize("junk", [None, "x", [5], 10**30])
def test_another_programs_entries_under_our_kinds_block_nothing(brain, junk):
    note = brain.timeline.append("note", {"content": "Theirs"})
    content = dict.fromkeys(["at", "name", "media_type", "size", "words"], junk)
    file = brain.timeline.append("attachment", content, [note])
    brain.timeline.append("page", content, [file])
    brain.timeline.append("cutoff", content)
    brain.add("A thought")
    assert "A thought" in [item.title for item in brain.digest_sender.compose().new_items()]
    assert brain.recall.search("thought")


def test_a_response_changes_an_item_only_after_a_failure(brain):
    def respond():
        brain.timeline.append("response", {}, [item.id], author="download_agent@1.2.0")

    brain.add("https://example.com/a")
    (item,) = brain.items()
    _, revision = brain.library.changes_since(0)
    respond()
    assert brain.library.changes_since(revision)[0] == []
    brain.library.rebuild()
    assert brain.items() == [item]
    brain.timeline.append("failure", {"reason": "gone"}, [item.id], author="download_agent@1.2.0")
    assert brain.items()[0].state == "failed"
    respond()
    assert brain.items() == [item]
