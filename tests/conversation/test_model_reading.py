"""A scripted model reads a reply beside the rules."""

import re

import pytest

from brainmail import config
from brainmail.actions.curate import mark_private
from brainmail.conversation import proposals
from brainmail.conversation.model_reading import needs_a_model, read_with
from brainmail.conversation.proposals import Background
from brainmail.conversation.replies import Conversation
from brainmail.mail.replies.commands import parse_commands
from brainmail.mail.replies.references import Listing
from brainmail.models.client import ModelClient
from brainmail.models.servers import connect
from tests.conversation.test_replies import digest, item  # noqa: F401
from tests.support.articles import receive
from tests.support.fake_model import FakeModel
from tests.support.mails import reply_to, text_of
from tests.support.ollama import TINY_MODEL, tiny_ollama

# ruff: noqa: F811  (the fixture that is imported above)

NAMES = {1: "Tides", 2: "The Millau Viaduct", 3: "Sourdough", 4: "Take the car in", 5: "Pay rent"}
LISTING = Listing(NAMES, [*NAMES], todos=(4, 5), topics={"bread"})
TRIAL = [("", "done", "2"), ("", "snooze", "1", "Monday"), ("", "remark", "3"), ("", "new", "")]
KEYS = ("said", "action", "items", "words")


@pytest.fixture(autouse=True)
def no_model_is_known(monkeypatch):
    """A later server may be given the same port."""
    monkeypatch.setattr(proposals, "_passed", {})


def proposing(*parts, trial=TRIAL, fitting=None):
    """Answer as a model that finds these parts in the reply, and `fitting` for some titles."""

    def answer(prompt):
        if title := re.search(r"<title>(\w+)", prompt):
            return {"fitting": (fitting or {}).get(title[1], [])}
        found = trial if "Piano man" in prompt else parts
        return {"parts": [dict(zip(KEYS, (*part, ""), strict=False)) for part in found]}

    return answer


def large(answer):
    model = FakeModel(answer)
    model.parameters = 70 * 10**9
    return model


def read(text, answer):
    with large(answer) as model:
        client = connect(model.settings())
        return read_with(client, text, parse_commands(text, LISTING), LISTING, Background())


def orders(request):
    return [f"{c.verb} {','.join(map(str, c.numbers))} {c.rest}".strip() for c in request.commands]


@pytest.fixture
def answered(home, smtp, digest):
    """Reply to the digest with this model, and return the answer and the model's prompts."""

    def reply(text, answer, mail=digest):
        with large(answer) as model:
            home.configure(model={"provider": "ollama", "host": model.host, "name": model.name})
            with home.open() as again:
                receive(again, reply_to(mail, text))
                Conversation(again).answer_all()
        return " ".join(text_of(smtp.messages[-1]).split()), model.prompts[1:]

    return reply


@pytest.mark.parametrize(
    "text, is_needed",
    [
        ("done 1 and 2, star 3", False),
        ("Nice picks, thanks", False),
        ("Who wrote the piece on tides?", False),
        ("undo, that was the wrong bridge", False),
        ("The garage is finished with it", True),
        ("Would you mind floating 1 past me in June?", True),
        ("note: Ring the vet. He is off his food", False),
        ("word " * 400, False),
    ],
)
def test_nobody_waits_for_a_model_that_could_add_nothing(text, is_needed):
    assert needs_a_model(text, parse_commands(text, LISTING), LISTING) == is_needed


@pytest.mark.parametrize(
    "parts, expected",
    [
        ([("snooze", "2", "in June")], ["snooze 2 in june"]),
        ([("tag", "2", "June"), ("star", "2", "")], ["tag 2 June", "star 2"]),
        ([("delete", "2", "")], []),
        ([("done", "3", "")], []),  # an article that the user did not name
        ([("snooze", "2", "Friday"), ("remark", "2", "")], []),  # not the user's words
        ([("skip", "2", ""), ("unremind", "2", "")], ["done 2", "unremind 2"]),
        ([("forget", "2", ""), ("remark", "2", "")], []),
    ],
)
def test_a_model_only_proposes_listed_actions_in_the_users_words(parts, expected):
    text = "Another crack at 2 in June"
    assert orders(read(text, proposing(*((text, *part) for part in parts)))) == expected


@pytest.mark.parametrize(
    "answer",
    [
        proposing(("Landlord has it", "done", "5"), trial=TRIAL[1:]),
        proposing(("Landlord has it", "done", "5"), trial=[*TRIAL, ("", "done", "3")]),
        proposing(("The landlord was paid", "done", "5")),
        {"parts": "all"},
        "no JSON",
    ],
)
def test_the_rules_read_alone_if_the_model_fails_its_trial_or_its_task(answer):
    text = "Landlord has it. Star 2"
    assert read(text, answer) is None


def test_a_small_model_is_not_asked_and_a_large_one_is_tried_once():
    text = "Landlord has it"
    for model, requests in ((FakeModel(proposing()), 0), (large(proposing()), 3)):
        with model:
            for _ in range(2):
                read_with(
                    connect(model.settings()),
                    text,
                    parse_commands(text, LISTING),
                    LISTING,
                    Background(),
                )
        assert len(model.requests) == requests
        proposals._passed.clear()


def test_news_of_to_dos_is_read_and_each_part_goes_where_it_belongs():
    parts = [
        ("Landlord has it now.", "done", "5. Pay rent"),
        ("The mechanic’s away till Monday", "snooze", "4", "Monday"),
        ("which is a pain.", "remark", "4"),
        ("Bulbs for the hall", "new", ""),
    ]
    text = (
        "Landlord has it now. The mechanic’s away till Monday, which is a pain.\nBulbs for the hall"
    )
    request = read(text, proposing(*((said.replace("’", "'"), *rest) for said, *rest in parts)))
    assert orders(request) == ["done 5", "snooze 4 monday"] and not request.doubts
    assert (request.note, request.asides) == ("Bulbs for the hall", (("which is a pain.", (4,)),))


def test_a_guess_of_the_rules_needs_the_model_and_an_outright_order_does_not():
    text = "Star 1, and delete 2. Rent on Friday, says Lee"
    assert orders(parse_commands(text, LISTING)) == ["star 1", "delete 2", "snooze 5 on friday"]
    request = read(text, proposing(("Rent on Friday, says Lee", "remark", "5")))
    assert orders(request) == ["star 1", "delete 2"]
    assert request.asides == (("Rent on Friday, says Lee", (5,)),)


def test_each_of_two_descriptions_is_found_or_asked_about():
    text = "Got through the tides piece and the loaf one at last"
    request = read(text, proposing((text, "done", "the tides piece and the loaf one")))
    assert orders(request) == ["done 1"] and request.doubts


def test_what_only_the_rules_know_is_not_done_twice():
    parts = (
        ('Highlight in 1: "slack water"', "note", "1", "slack water"),
        ("What next?", "question", ""),
    )
    request = read('Highlight in 1: "slack water". What next?', proposing(*parts))
    assert orders(request) == ["highlight 1 slack water", "next"]
    assert not (request.question or request.doubts or request.asides)


def test_the_rules_say_what_the_rest_is():
    parts = ("3 can wait", "snooze", "3"), ("I got through the rest at lunch", "done", "the rest")
    request = read("3 can wait. I got through the rest at lunch with Kim", proposing(*parts))
    assert orders(request) == ["snooze 3", "done 1,2,4,5"] and not request.doubts


def test_words_that_the_model_passes_over_are_not_lost():
    text = "Landlord has it. Kim has the spare key."
    request = read(text, proposing(("Landlord has it", "done", "5")))
    assert request.asides == (("Kim has the spare key", ()),)
    thought = "Queues hide overload until it is too late"
    assert read(thought, proposing((thought, "remark", ""))).note == thought


def test_a_model_changes_no_group_that_was_only_guessed():
    text = "Sent the reading in this morning"
    request = read(text, proposing((text, "done", "the reading")))
    assert not request.commands and request.doubts


def test_copied_words_carry_no_second_command():
    text = "Another crack at 2 in June, delete 3 being Kim's odd advice"
    assert not read(text, proposing((text, "snooze", "2", "June, delete 3"))).commands


@pytest.mark.parametrize("said", ["Might have another crack at 2", "another crack at 2"])
def test_a_model_does_not_decide_for_a_user_who_is_unsure(said):
    request = read("Might have another crack at 2", proposing((said, "star", "2")))
    assert not request.commands and "write “star 2”" in request.doubts[0][1]


@pytest.mark.parametrize(
    "fitting, expected",
    [
        ({"The": [1]}, ["snooze 2 saturday"]),
        ({}, []),
        ({"The": [1], "Tides": [1]}, []),
        ({"The": [1], "Tides": [1, 2]}, ["snooze 2 saturday"]),  # one that claims everything
    ],
)
def test_a_description_counts_if_just_one_title_fits_it(fitting, expected):
    text = "The bridge one looks lovely. Bring it back Saturday."
    request = read(text, proposing((text, "snooze", "The bridge one", "Saturday"), fitting=fitting))
    assert orders(request) == expected and bool(request.doubts) != bool(expected)


def test_a_doubt_is_settled_and_titles_are_seen_alone_and_apart_from_the_actions(brain, answered):
    answer = proposing(("star the loaf one", "star", "the loaf one"), fitting={"Sourdough": [1]})
    said, (first, *others) = answered("Delete 1, and star the loaf one.", answer)
    assert {each.title: each.starred for each in brain.items()} == {
        "Sourdough": True,
        "Building": False,
    }
    assert "Starred: 2" in said and "Nothing was done" not in said
    titles = re.compile("Tides|Sourdough|Building")
    assert not titles.search(first) and [len({*titles.findall(each)}) for each in others] == [1] * 3


@pytest.mark.parametrize("action", ["done", "delete"])
def test_a_model_reads_what_the_rules_cannot_and_never_deletes(brain, answered, action):
    text = "Nummer 2 habe ich gelesen"
    said, _ = answered(text, proposing((text, action, "2")))
    assert item(brain, "Sourdough").done == (action == "done") and len(brain.items()) == 3
    assert ("“delete 2”" if action == "delete" else "Done: 2") in said


def test_a_model_does_not_release_a_deletion_that_was_held_back(brain, answered):
    parts = ("Star the loaf one", "star", "the loaf one"), ("Delete the rest", "delete", "the rest")
    answer = proposing(*parts, fitting={"Sourdough": [1]})
    said, prompts = answered("Done with 1. Star the loaf one. Delete the rest.", answer)
    assert (
        prompts and len(brain.items()) == 3 and "Nothing was done about “Delete the rest”" in said
    )


def test_a_polite_question_may_be_an_order(brain, answered):
    text = "Would you mind floating 1 past me in June?"
    answer, _ = answered(text, proposing((text, "snooze", "1", "in June")))
    assert [each.snoozed_until.month for each in brain.items() if each.snoozed_until] == [6]
    assert "Snoozed: 1" in answer


@pytest.mark.parametrize("is_remote", [True, False])
def test_a_private_title_reaches_no_model_nor_its_thread_a_remote_one(
    brain, answered, monkeypatch, is_remote
):
    monkeypatch.setattr(ModelClient, "is_remote", is_remote)
    mark_private(brain.library, item(brain, "Tides"))
    answer = proposing(("Star the loaf one", "star", "the loaf one"))
    _, prompts = answered("Star the loaf one.", answer)
    assert len(prompts) == (0 if is_remote else 3)
    assert not any("Tides" in prompt for prompt in prompts)


def test_a_real_tiny_model_takes_the_schema_and_fails_the_trial(monkeypatch):
    monkeypatch.setattr(ModelClient, "is_small", False)
    monkeypatch.setattr(proposals, "_ANSWER_TOKENS", 80)
    with tiny_ollama() as host:
        client = connect(config.Model(provider="ollama", host=host, name=TINY_MODEL))
        assert not proposals.reads_well(client)  # a schema that was refused would raise


def test_an_open_to_do_is_reached_from_a_mail_that_does_not_list_it(brain, answered):
    for note in ("Chase Lee for the ladder", "The PIN is 4821", "Oil the gate"):
        brain.add(note)
    said, (prompt,) = answered(
        "Lee brought it back", proposing(("Lee brought it back", "done", "1002"))
    )
    assert "1002. Chase Lee for the ladder" in prompt and "4821" not in prompt
    assert [each.title for each in brain.items() if each.done] == ["Chase Lee for the ladder"]
    assert "Done: 4." in said


@pytest.mark.parametrize("topic, expected", [("bread", ["mute  bread"]), ("those", [])])
def test_a_model_mutes_only_a_topic_that_exists(topic, expected):
    text = "I gave up bread, stop sending those"
    request = read(text, proposing((text, "mute", "", topic)))
    assert orders(request) == expected and bool(request.doubts) != bool(expected)


def test_a_model_says_how_far_all_reaches():
    text = "All done except the car, which is for Kim"
    assert orders(parse_commands(text, LISTING)) == ["done 1,2,3,5"]
    assert orders(read(text, proposing((text, "done", "5")))) == ["done 5"]
    text = "none of these, thanks"
    assert orders(read(text, proposing((text, "skip", "none of these")))) == ["done 1,2,3"]


def test_a_new_appointment_gets_the_day_that_the_model_found(brain, answered):
    text = "The gas people are coming on 3 June at 3:15"
    said, _ = answered(text, proposing((text, "new", "", "3 June at 3:15")))
    assert f"{brain.items()[0].remind_on:%d %B} {brain.items()[0].remind_at}" == "03 June 15:15:00"
    assert "Its reminder is on" in said


@pytest.mark.parametrize(
    "text, words, day",
    [
        ("Try the car again tomorrow arvo", "tomorrow arvo", "tomorrow arvo"),
        ("The car needs to be the 13th so I have time", "the 13th", "the 13th"),
        ("They rebooked us for the 19th same time", "the 19th same time", "the 19th"),
        ("Kim moved the car to 8", "8", "at 8"),
        (
            "Car tomorrow on the way home, around 6",
            "tomorrow on the way home, around 6",
            "tomorrow at 6",
        ),
        ("Push the car back a week", "a week", "by a week"),
    ],
)
def test_every_word_of_a_day_counts(text, words, day):
    assert orders(read(text, proposing((text, "snooze", "4", words)))) == [f"snooze 4 {day}"]


@pytest.mark.parametrize("subject, lead", [("Garage", "Garage: "), ("car", ""), ("4", "")])
def test_a_note_is_given_its_subject_from_the_same_reply_alone(subject, lead):
    said = "they want it back in on Monday"
    request = read(f"Garage rang, {said}", proposing((said, "new", subject, "on Monday")))
    assert request.note == lead + said


def test_a_topic_that_nothing_has_is_muted_only_by_that_word():
    text = "enough of the bridge birthday posts please"
    assert orders(read(text, proposing((text, "skip", "the viaduct", "")))) == []
    text = "mute crypto, I am so over it"
    assert (
        orders(read(text, proposing(("mute crypto", "mute", "", "crypto"))))[0][:12]
        == "mute  crypto"
    )


def test_a_model_is_told_what_the_answered_mail_did_and_asked(brain, smtp, answered):
    parts = ("Star 1", "star", "1"), ("stick the other under bakery", "other", "")
    answered("Star 1, and stick the other under bakery", proposing(*parts))
    answer = proposing(("the loaf piece, number 2", "tag", "2", "bakery"))
    _, (prompt,) = answered("the loaf piece, number 2", answer, smtp.messages[-1])
    assert "for: star 1." in prompt and "by “stick the other under bakery”" in prompt
    assert "bakery" in map(str.lower, item(brain, "Sourdough").topics)


def test_items_that_were_not_found_do_not_pass_for_others_of_the_same_verb():
    parts = ("Read 1.", "done", "1"), ("The zeppelin ones bore me", "skip", "The zeppelin ones")
    request = read("Read 1. The zeppelin ones bore me", proposing(*parts))
    assert orders(request) == ["done 1"] and request.doubts[0][0] == "The zeppelin ones bore me"


@pytest.mark.parametrize("fact", ["wants £420", "ran 8 min over"])
def test_a_price_is_kept_beside_the_to_do_that_it_closes(fact):
    text = f"Mechanic is finished, {fact}"
    request = read(text, proposing((text, "done", "4")))
    assert orders(request) == ["done 4"] and request.asides == ((text, (4,)),)


def test_any_word_in_answer_to_a_reminder_may_be_news():
    reminder = Listing({1: "Put the bins out"}, [1], focus=(1,), todos=(1,))
    assert needs_a_model("it's out", parse_commands("it's out", reminder), reminder)


@pytest.mark.parametrize(
    "text", ["Delete 3 and 4. No word from Lee", "3 and 4 bore me. No word from Lee"]
)
def test_a_number_that_the_mail_lacks_never_reaches_an_unlisted_to_do(brain, answered, text):
    todo = brain.add("Chase Lee for the ladder")
    first, second = text.split(". ")
    verb = "delete" if "Delete" in first else "skip"
    said, _ = answered(text, proposing((first, verb, "3, 4"), (second, "remark", "1001")))
    assert "has no item 4" in said and not brain.library.find(todo.id).done


WHOLE = None


@pytest.mark.parametrize(
    "text, parts, expected, note",
    [
        ("Star 2. Buy rye tomorrow.", [(WHOLE, "star", "2")], ["star 2"], "Buy rye tomorrow."),
        (
            "Restore 2. Remind me to ring the vet tomorrow",
            [("Restore 2", "other", ""), ("Remind me to ring the vet tomorrow", "other", "")],
            ["undelete 2"],
            "Remind me to ring the vet tomorrow",
        ),
        (
            "2 suits baking, and gifts for Kim",
            [(WHOLE, "tag", "2", "baking"), (WHOLE, "tag", "2", "gifts")],
            ["tag 2 baking", "tag 2 gifts"],
            "",
        ),
        ("unmute bread", [(WHOLE, "mute", "", "bread")], ["unmute  bread"], ""),
        (
            "Done with 1 and 2. Oh wait, not 2, Kim has that",
            [(WHOLE, "done", "1, 2")],
            ["done 1"],
            "",
        ),
        (
            "Move 2 to Friday at 11am, ping me 15 min before. Kim is driving",
            [(WHOLE, "snooze", "2", "Friday at 11am")],
            ["snooze 2 15 min before to friday at 11am"],
            "",
        ),
        ("2 ought to go by Rye from now on", [(WHOLE, "rename", "2", "Rye")], ["title 2 Rye"], ""),
        ("Bulbs for the hall", [(WHOLE, "new", "")] * 2, [], "Bulbs for the hall"),
    ],
)
def test_a_models_usual_slips_lose_and_reverse_nothing(text, parts, expected, note):
    request = read(text, proposing(*((said or text, *rest) for said, *rest in parts)))
    assert (orders(request), request.note) == (expected, note)


def test_a_remote_model_is_not_told_later_what_was_kept_from_it(smtp, answered, monkeypatch):
    monkeypatch.setattr(ModelClient, "is_remote", True)
    answered("Star 1. Put the zeppelin thing somewhere private please", proposing())
    assert not answered("the loaf piece was a slog for Kim", proposing(), smtp.messages[-1])[1]


@pytest.mark.parametrize(
    "phrase, skipped",
    [("the other two articles", ["done 2,3"]), ("those three", ["done 1,2,3"]), ("those four", [])],
)
def test_articles_are_told_from_to_dos_by_their_count(phrase, skipped):
    parts = ("Star 1", "star", "1"), (f"{phrase} leave me flat", "skip", phrase)
    assert orders(read(f"Star 1, {phrase} leave me flat", proposing(*parts))) == [
        "star 1",
        *skipped,
    ]


def test_as_many_titles_are_taken_as_the_words_count():
    text = "Both water ones were a joy"
    fitting = {"Tides": [1], "The": [1]}
    answer = proposing((text, "star", "Both water ones"), fitting=fitting)
    assert orders(read(text, answer)) == ["star 1,2"]
    text = "The water one was a joy"
    assert not orders(read(text, proposing((text, "star", "The water one"), fitting=fitting)))


def test_small_talk_beside_an_order_is_no_failure(answered):
    parts = ("Wow, that is a lot.", "remark", ""), ("Star 1", "star", "1")
    answer, _ = answered("Wow, that is a lot. Star 1\nK.", proposing(*parts))
    assert "Nothing was done" not in answer and "“K" not in answer
    assert "Taken as said in passing, and not kept: “Wow, that is a lot.”" in answer


def test_yes_to_a_deletion_may_add_items(brain, answered, smtp):
    words = "Obliterate 1 for me"
    answer, _ = answered(words, proposing((words, "delete", "1")))
    assert "reply “yes” to delete 1." in answer and len(brain.items()) == 3
    answered("Yes, and 3 too", proposing(), smtp.messages[-1])
    assert [each.title for each in brain.items()] == ["Sourdough"]


@pytest.mark.parametrize(("action", "expected"), [("skip", ["done 2,3"]), ("done", [])])
def test_what_the_rules_would_not_delete_is_skipped_only_if_the_model_says_so(action, expected):
    text = "Star 1. Lovely weather here. Delete the rest of the reading"
    part = ("Delete the rest of the reading", action, "the rest of the reading")
    found = orders(read(text, proposing(part)))
    assert [each for each in found if each.startswith("done")] == expected


def test_the_reason_for_a_mute_is_no_note():
    parts = ("I don't bake any more", "remark", ""), ("stop showing me bread", "mute", "", "bread")
    request = read("I don't bake any more, stop showing me bread", proposing(*parts))
    assert (orders(request), request.notes) == (["mute  bread"], ())
