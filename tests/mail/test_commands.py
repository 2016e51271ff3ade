from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brainmail.mail.replies.commands import MOST_COMMANDS, parse_commands
from brainmail.mail.replies.references import Listing

NAMES = {
    1: "Raft: consensus for a database",
    2: "How a database index works",
    3: "Keeping a sourdough starter",
    4: "Kubernetes in production",
    5: "Async Rust",
    6: "Call the dentist",
    7: "Why tides lag the moon",
}
LISTING = Listing(NAMES, [*NAMES], done={7}, topics={"kubernetes"}, todos={6}, old={4, 5})
LINES = Path(__file__).with_name("replies.txt").read_text("utf-8").splitlines()
REPLIES = [line.split(" =>") for line in LINES if not line.startswith("#")]


def gist(text, listing=LISTING):
    request = parse_commands(text, listing)
    commands = [(c.verb, ",".join(map(str, c.numbers)), c.rest) for c in request.commands]
    others = {"question": request.question, "note": request.note, "ask": request.doubts}
    others["aside"] = request.asides
    parts = [" ".join(filter(None, command)) for command in commands]
    return "; ".join(parts + [name for name, value in others.items() if value])


@pytest.mark.parametrize("text, expected", REPLIES)
def test_replies_as_people_write_them(text, expected):
    assert gist(text.replace("\\n", "\n")) == expected.strip()


def test_it_is_the_item_that_the_answered_mail_was_about():
    assert gist("great, star it", Listing(NAMES, [3], focus=(3,))) == "star 3"


def test_a_word_of_a_title_is_neither_a_group_nor_an_order():
    names = {1: "Send the meter reading", 2: "Raft", 3: "The last lighthouse keepers"}
    listing = Listing(names, [*names], todos={1})
    assert gist("Done with the reading", listing) == "ask"
    assert gist("Hold the lighthouse keepers until May", listing) == "snooze 3 until may"


def test_an_ordinary_word_does_not_pick_the_title_that_has_it():
    names = {1: "Pick up the dry cleaning", 2: "Raft", 3: "What's new in Go", 4: "Zig"}
    listing = Listing(names, [*names], todos={1}, old={3})
    assert gist("Read both of the new ones on the train", listing) == "done 2,4"
    assert gist("Read the new ones", replace(listing, old=())) == "ask"
    assert "snooze 3" not in gist("Didn't get to the cleaners, I'll go tomorrow instead", listing)


def test_asking_back_never_offers_to_delete_everything():
    request = parse_commands("Everything from today can go, except the tides one", LISTING)
    assert [question for _, question in request.doubts] == [
        "To delete, write “delete” and the numbers."
    ]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Keeping the boots after all so forget that one", "done 1; aside"),
        ("Keep 1. Skip 1. Done 2", "leave 1; done 2"),
        ("Went to the optician, all good", "done 2"),
        ("Did all the errands", "done 1,2,3"),
        (
            "The 28th is too late for the boots, remind me a week before",
            "snooze 1 a week earlier; aside",
        ),
        ("Asked Kim, the form is due May 12", "done 3; aside"),
        ("Asked Kim. Remind me to start on it June 1", "done 3; snooze 3 june 1; aside"),
        ("The optician is tomorrow at 9am, remind me at 8pm", "snooze 2 tomorrow at 9am; ask"),
        ("Kim didn't pick up, left a voicemail. Try again Friday", "snooze 3 friday; aside"),
        ("1 should be the 27th", "snooze 1 the 27th"),
        ("Boxed the boots", "aside"),
        ("Returned the boots. Ref EN48213", "done 1; aside"),
        ("Done 1. Kim", "done 1"),
        ("Asked Kim but they were out of forms", "leave 3; aside"),
        ("What should I read tomorrow? About 20 mins", "next 20"),
        ("Watched a long film about a cat in boots", "note"),
        ("I didn't want the Raft one gone, undo that one", "undo 4"),
        ("Move 3 to Monday 11", "snooze 3 to monday at 11"),
        ("Got 15 min, anything good on Raft?", "question"),
    ],
)
def test_news_of_to_dos(text, expected):
    names = {1: "Return the boots", 2: "Optician Friday 3pm, remind me at 2", 4: "Raft"}
    names[3] = "Ask Kim about the form"
    assert gist(text, Listing(names, [1, 2, 3, 4], todos={1, 2, 3})) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Did the bank, the council has to wait", "snooze 1; aside"),
        ("Bank is done. Council next week", "snooze 1 next week; aside"),
        ("bank done, council not yet", "leave 1; aside"),
        ("Got the boxes", "leave 2; aside"),
        ("Got the boxes and the tape", "leave 2; aside"),
        ("Got the boxes, tape and labels", "done 2"),
        ("got tape and boxes and labels", "done 2"),
        ("Got boxes and tape, forgot the labels", "leave 2; aside"),
        ("Got the boxes, got the tape, got the labels on Tuesday", "done 2; aside"),
        ("Paid the bill", "done 4"),
        ("Got flu", "aside"),
        ("Changed my address", "done 1"),
        ("Done with 2, the boxes were dear", "done 2; aside"),
        ("Called the optician", "done 3"),
    ],
)
def test_a_to_do_for_several_things_is_done_only_with_all_of_them(text, expected):
    names = {1: "Change address with the bank and the council", 2: "Get boxes, tape and labels"}
    names[3] = "Call the optician and ask about lenses"
    names |= {4: "Pay the gas and electric bill", 5: "Get flu jab"}
    assert gist(text, Listing(names, [*names], todos={*names})) == expected


def test_the_sentences_of_a_new_note_keep_their_order():
    note = parse_commands("Done 2. Bought a new bike. Remind me to insure it in May", LISTING).note
    assert note == "Bought a new bike.\nRemind me to insure it in May"


def test_a_to_do_that_opens_with_a_noun_which_could_be_a_verb():
    listing = Listing({1: "Expense report due Friday", 2: "Raft"}, [1, 2], todos={1})
    assert gist("Expenses submitted", listing) == "done 1"


def test_the_overdue_ones():
    listing = replace(LISTING, todos={5, 6, 7}, overdue={5, 6})
    assert gist("Both the overdue ones are done", listing) == "done 5,6"
    assert gist("The overdue ones are done") == "ask"


TODOS = ["Pay rent on the 15th", "remind me to renew the TLS cert", "Ring the garage", "Pay Kim"]
WITH_TODOS = Listing(dict(enumerate([*TODOS, "Renew a lease"], 1)), range(1, 6), todos=range(1, 5))


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Rent's paid", "done 1"),
        ("Cert renewed!", "done 2"),
        ("Phoned the garage about the brakes", "done 3"),
        ("The garage is shut today, remind me on Friday", "snooze 3 on friday; aside"),
        ("Already rang the garage, and the rent has been paid", "done 3; done 1"),
        ("Rang the garage, booked in for the 20th", "done 3; aside"),
        ("3 is over", "done 3"),
        ("The garage rang", "note"),
        ("Rent not paid yet", "note"),
        ("Cert to be renewed", "note"),
        ("Paid the plumber", "note"),
        ("Lease renewed", "note"),
        ("Is the rent paid?", "question"),
        ("Read them all", "done 5"),
        ("Rent paid. Will read the others next week", "done 1; snooze 5 next week"),
        ("all done", "done 1,2,3,4,5"),
    ],
)
def test_to_dos_are_reported_in_their_own_words_and_are_not_read(text, expected):
    assert gist(text, WITH_TODOS) == expected


@pytest.mark.parametrize(
    "text, expected",
    [
        ("expenses are in", "done 1"),
        ("finally handed in my expenses", "done 1"),
        ("doc's gone to Priya", "done 2"),
        ("Priya is in", "aside"),
        ("Sent Priya the invoice", "note"),
        ("expenses are not in", "aside"),
    ],
)
def test_what_was_to_be_sent_is_done_when_it_is_in(text, expected):
    names = {1: "Submit expenses by Friday", 2: "Send Priya the design doc"}
    assert gist(text, Listing(names, [*names], todos=[*names])) == expected


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Move to tomorrow same time", "snooze 1 to tomorrow"),
        ("Friday at 9 please", "snooze 1 friday at 9"),
        ("he's not answering, try me again at 2", "snooze 1 at 2; aside"),
        ("Paid", "done 1"),
        ("Tomorrow, buy milk", "note"),
        ("Lunch on Friday", "note"),
    ],
)
def test_a_reply_to_a_reminder_need_not_name_it(text, expected):
    assert gist(text, Listing({1: TODOS[0]}, [1], focus=(1,), todos=[1])) == expected


@pytest.mark.parametrize(
    "name, text",
    [
        ("need to submit expenses before Friday", "Expenses are in"),
        ("remind me in 10 days to rotate the staging certs", "Certs rotated"),
        ("Pick up dry cleaning Saturday morning", "Got the dry cleaning"),
        ("Mum's birthday on the 14th, order flowers", "Flowers ordered"),
        ("Book the boiler service", "Boiler guy is booked"),
        ("Lunch with Marco Thursday 12:30", "Lunch happened"),
        ("1:1 with Dana tomorrow 2pm", "Had the 1:1"),
        ("Car wash Saturday 10am", "Car's washed"),
        ("Return the Zappos box by Thursday", "the Zappos box went back on Friday"),
        ("Standup notes to Priya tomorrow 9:30am", "Sent the notes this morning"),
    ],
)
def test_a_to_do_is_reported_wherever_its_verb_stands_or_if_it_has_none(name, text):
    assert gist(text, Listing({1: name, 2: "Async Rust"}, [1, 2], todos=[1])) == "done 1"


@pytest.mark.parametrize(
    "text, words, items",
    [
        ("done 1. I'm climbing on Friday so send 4 then", "I'm climbing on Friday", (4,)),
        ("star 1. Finished 2. It was far too long.", "It was far too long.", (2,)),
        ("delete 4, 5 is worth another look", "5 is worth another look", (5,)),
        ("Raft post is exactly our problem, star it", "Raft post is exactly our problem", (1,)),
        ("Swamped, sleeping badly. Snooze 2", "Swamped, sleeping badly.", ()),
        ("Snooze 2. I fly to Rome on Friday", "I fly to Rome on Friday", (2,)),
        ("Star 2. The diagrams are clear", "The diagrams are clear", (2,)),
        ("Read 2. The dentist was shut", "The dentist was shut", (6,)),
    ],
)
def test_words_beside_an_order_go_with_the_item_that_they_are_on(text, words, items):
    assert parse_commands(text, LISTING).asides == ((words, items),)


@pytest.mark.parametrize(
    "text, expected",
    [
        ("The flowers need ordering on the 17th, not the 19th", "snooze 2 on the 17th"),
        ("Renewed the library books, they're now due on the 27th", "snooze 3 on the 27th; aside"),
        ("And give the oil change a day: next Tuesday", "snooze 1 to next tuesday"),
        ("Tick off the oil change", "done 1"),
    ],
)
def test_the_one_to_do_that_fits_is_not_asked_about(text, expected):
    names = {1: "Oil change", 2: "Order flowers", 3: "Library books are due back Saturday"}
    assert gist(text, Listing(names, [*names], todos=[*names])) == expected


def test_a_fact_is_a_note_though_it_shares_a_word_with_a_to_do():
    assert gist("done 2\nThe dentist's number is 555 0142") == "done 2; note"


ERRANDS = {
    1: "Pay estimated taxes",
    2: "Get mom a card",
    3: "Dentist 8:15am",
    4: "Tax idea",
    5: "Zig",
}
WITH_ERRANDS = Listing(ERRANDS, [*ERRANDS], todos=[1, 2, 3, 4], sections={"to do": (1, 2, 3)})


@pytest.mark.parametrize(
    "text, expected",
    [
        (
            "Delete 4. Remind me about the estimated taxes on April 15",
            "delete 4; snooze 1 on april 15",
        ),
        ("Delete 4. Remind me about the new idea for gutters on April 15", "delete 4; note"),
        ("Star 5, remind me of the gutters", "star 5; ask"),
        ("Card one needs a reminder, April 15", "snooze 2 april 15"),
        ("Dentist is on the 16th, same time", "snooze 3 on the 16th"),
        ("The dentist was on Monday", "aside"),
        ("Kim's dentist is on Friday", "note"),
        ("note: Dentist is on Friday", "note"),
        ("Zig on Monday", "note"),
        ("Star 5, card's in the mail.", "star 5; aside"),
        ("Card's in the mail.", "aside"),
        ("All three todos are done, and trash 4", "done 1,2,3; delete 4"),
        ("All 4 todos are done", "done 1,2,3,4"),
        ("Both todos are done", "ask"),
        ("Delete both todos", "ask"),
    ],
)
def test_words_on_a_listed_to_do_reach_it_and_no_other(text, expected):
    assert gist(text, WITH_ERRANDS) == expected


@pytest.mark.parametrize(
    "before, expected",
    [
        ("", "snooze 1 tomorrow morning"),
        ("Paid federal, still need to do state.", "snooze 1 tomorrow morning; aside"),
        ("Loved that article.", "ask; aside"),
        ("The plumber is coming.", "ask; aside"),
        ("Need to call Bob.", "note; ask"),
    ],
)
def test_remind_me_is_of_the_only_to_do_unless_something_else_came_up(before, expected):
    listing = Listing(ERRANDS, [1, 5], todos=[1])
    assert gist(f"{before} Remind me tomorrow morning", listing) == expected


def test_this_weekend_is_over_on_sunday():
    assert gist("Read 2 this weekend") == "snooze 2 this weekend"
    assert gist("Read 2 this weekend", replace(LISTING, is_sunday=True)) == "done 2"


def test_a_place_in_the_list_is_no_word_of_a_title():
    names = {1: "Git internals", 2: "Async Rust", 3: "Your first marathon"}
    assert gist("read the first two articles", Listing(names, [*names])) == "done 1,2"


def test_a_note_and_a_question_keep_their_words():
    assert parse_commands("Hi,\nBuy:\n  - milk\n\nThanks,\nKim").note == "Buy:\n  - milk"
    assert parse_commands("Done 1. Why is 2 slow?").question == "Why is 2 slow?"
    for follow_up in ("explain the second one more simply", "The rest, please."):
        assert parse_commands(follow_up).question == follow_up


def test_a_line_that_a_mail_program_broke_is_read_whole():
    text = "I had a look at these over the weekend and I really do not want you to\ndelete 4"
    assert "delete" not in gist(text)


SAID = "done|more|snooze|tag|mute|delete|note on|2|1-3|it|the rest|,|?|.|\n|+a|and|no wait|friday|:"
WORDS = st.sampled_from(SAID.split("|"))


@given(st.text() | st.lists(WORDS, max_size=40).map(" ".join))
def test_any_text_gives_a_bounded_request_that_deletes_only_when_told(text):
    request = parse_commands(text, LISTING)
    assert len(request.commands) <= MOST_COMMANDS
    assert "delete" in text or all(command.verb != "delete" for command in request.commands)


def test_a_word_of_time_alone_names_no_title():
    names = {1: "Renew the insurance", 2: "The day our DNS went down"}
    reply = "Remind me about the insurance tomorrow. I'm out all day Thursday"
    commands = parse_commands(reply, Listing(names, [*names], todos={1})).commands
    assert [(each.verb, each.numbers) for each in commands] == [("snooze", (1,))]


CHORES = Listing(
    {1: "Renew the cert", 2: "Pay rent", 3: "Call the vet"}, [1, 2, 3], todos=[1, 2, 3]
)


@pytest.mark.parametrize(
    "text, expected",
    [
        ("All done except the cert, blocked til Thursday", "done 2,3; snooze 1 till thursday"),
        ("all done but the vet, they're closed until Monday", "done 1,2; snooze 3 until monday"),
        ("All done. The vet was shut though", "done 1,2; aside"),
        ("All done, even the vet", "done 1,2,3"),
        ("cert is blocked on IT until the 20th", "snooze 1 until the 20th"),
        ("Still waiting on IT for the cert, try again Thursday", "snooze 1 thursday; aside"),
        ("The vet was closed, I'll ring them tomorrow", "snooze 3 tomorrow; aside"),
        ("Can you remind me about the vet at 1pm that day instead?", "snooze 3 at 1pm"),
        ("the cert is valid until Friday", "aside"),
        ("Cert: done. Rent: Friday.", "done 1; snooze 2 friday"),
        ("Rent's paid. Other two can wait until Monday", "done 2; snooze 1,3 until monday"),
        ("Rent's paid. Kim is away until Monday", "done 2; note"),
    ],
)
def test_a_to_do_that_is_spoken_of_apart_is_not_swept_up(text, expected):
    assert gist(text, CHORES) == expected


def test_words_beside_an_order_on_many_items_are_a_remark_on_none():
    assert parse_commands("all done but it took ages", CHORES).asides == (("it took ages", ()),)


def test_to_keep_what_was_deleted_is_to_restore_it():
    assert gist("oops, I wanted to keep 4", replace(LISTING, deleted={4, 5})) == "undelete 4"


def test_the_backlog_is_its_own_section_and_not_all_that_came_back():
    listing = replace(LISTING, sections={"back from snooze": (4,), "from your backlog": (5,)})
    assert gist("skimmed all the backlog ones", listing) == "done 5"
    assert gist("skimmed the old ones", listing) == "done 4,5"


def test_capitalised_words_before_an_order_are_no_signature():
    assert gist("Zorbed Kim. Snooze 4 until Friday") == "snooze 4 until friday; aside"


@pytest.mark.parametrize(
    "text, expected",
    [
        ("paid the field trip", "done 1"),
        ("Conference went fine", "done 2"),
        ("Conference went badly", "aside"),
        ("Didn't make it to the cleaners, push to tomorrow", "snooze 3 to tomorrow"),
        ("Read the uuid one", "done 4"),
    ],
)
def test_an_item_is_known_by_words_near_its_own(text, expected):
    names = ["field trip $ due", "school conference", "pick up dry cleaning", "Fixing UUIDv7"]
    assert gist(text, Listing(dict(enumerate(names, 1)), range(1, 5), todos={1, 2, 3})) == expected


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Got him in! Lane 4", "aside"),
        ("they moved me to Thursday", "snooze 1 to thursday"),
        ("buy goggles", "note"),
        ("the locker key is in the car", "note"),
    ],
)
def test_a_few_words_in_answer_to_a_reminder_are_on_its_to_do(text, expected):
    assert gist(text, Listing({1: "Sign Eli up"}, [1], focus=(1,), todos={1})) == expected


def test_a_title_before_a_name_ends_no_sentence():
    note = "Need to email Ms. Alvarez on Friday"
    assert parse_commands(f"Done with 2. {note}", LISTING).note == note


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Already paid the rego", "done 1"),
        ("2 needs a reminder, 3rd of May", "snooze 2 3rd of may"),
        (
            "Change freeze today so the key rotation can wait til Monday",
            "snooze 2 till monday; aside",
        ),
        ("Bins are out", "done 3"),
        ("Bins are full", "aside"),
        ("Bring the game day idea back on Tuesday", "snooze 4 on tuesday"),
        ("zorbed the two backlog ones, all pretty short", "aside"),
        ("move the tax reminder to 3 May", "ask"),
    ],
)
def test_words_on_a_listed_item_or_a_reminder_make_no_new_note(text, expected):
    names = ["rego due, pay it", "rotate api keys", "bins out", "idea: game day", "TOML", "Zig"]
    listing = Listing(dict(enumerate(names, 1)), range(1, 7), todos={1, 2, 3, 4}, old={5, 6})
    assert gist(text, listing) == expected


@pytest.mark.parametrize("text", ["Got the car", "Jen went yesterday, never mind"])
def test_a_few_words_to_a_reminder_are_on_it_and_no_new_note(text):
    request = parse_commands(text, Listing({1: "Pick it up at 4:30"}, [1], focus=(1,), todos={1}))
    assert (request.note, request.asides) == ("", ((text, (1,)),))


def test_a_one_on_one_is_no_pair_of_numbers():
    listing = Listing({1: "Go 1.21 is out", 2: "1:1 with Dana on Thursday"}, [1, 2], todos={2})
    assert gist("The 1:1 got moved to Tuesday at 11", listing) == "snooze 2 to tuesday at 11"


def test_a_verb_after_the_is_a_thing_that_names_its_to_do():
    listing = Listing({1: "Lunch with Ana", 2: "Remove the feature flag"}, [1, 2], todos={1, 2})
    text = "1 went well. Not touching the flag on a Friday, let's do Tuesday"
    assert "snooze 2 tuesday" in gist(text, listing)


@pytest.mark.parametrize("ending", ["so this slips to tomorrow", "so tomorrow"])
def test_a_reason_and_a_day_move_the_reminder_that_they_answer(ending):
    reminder = Listing({1: "Cut the release"}, [1], focus=(1,), todos={1})
    (command,) = parse_commands(f"The build is red, {ending}", reminder).commands
    assert (command.verb, command.numbers) == ("snooze", (1,))


SUIT_AND_ROTA = {1: "Pick up the suit", 2: "Talk to Kim about the rota", 3: "Idea: a fixed budget"}


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Missed the suit, they close at 7. Tomorrow at 5 please", "snooze 1 tomorrow at 5; aside"),
        ("I'm off the rota in May. 2 can be closed", "done 2; aside"),
        ("Done 1. I'm doing the rota on Friday", "done 1; snooze 2 on friday"),
        ("Reopen 1, I'll go on Saturday", "undone 1; snooze 1 on saturday"),
        ("1 isn't done! Put it back, I'll go on Friday", "undelete 1; snooze 1 on friday"),
        ("Done 2. I'll go on Saturday", "done 2; note"),
        ("Rename 1 to Suit and remind me on Friday", "title 1 Suit; snooze 1 on friday"),
        ("Rename 1 to Suit and tie", "title 1 Suit and tie"),
        ("Move 1 to the evening of the 12th", "snooze 1 on the 12th evening"),
    ],
)
def test_news_beside_an_order_changes_nothing_by_itself(text, expected):
    assert gist(text, Listing(SUIT_AND_ROTA, [*SUIT_AND_ROTA], todos={*SUIT_AND_ROTA})) == expected


def test_a_verb_in_the_past_does_not_pick_the_title_that_has_it():
    listing = Listing(SUIT_AND_ROTA, [*SUIT_AND_ROTA], todos={*SUIT_AND_ROTA})
    request = parse_commands("I was right about 2. Fixed Friday so close it", listing)
    assert [(c.verb, c.numbers) for c in request.commands] == [("done", (2,))]
    assert all(3 not in numbers for _, numbers in request.asides)


@pytest.mark.parametrize(
    "text, expected",
    [
        ("They close at 6 today", "aside"),
        ("I'll swing by tomorrow", "snooze 1 by tomorrow"),
        ("I'll go to the bank tomorrow", "note"),
        ("He moved it to Thursday", "snooze 1 to thursday"),
        ("Monday suits me better", "snooze 1 monday"),
        ("Let's do Thursday", "snooze 1 thursday"),
        ("it's at 11:30 not 11", "snooze 1 at 11:30"),
        ("no need", "done 1"),
        ("Not needed", "done 1"),
        ("it was called off", "done 1"),
        ("no need to apologise", "aside"),
        ("my train was cancelled", "aside"),
        ("Their sign says that the shop is shut on Monday because of the flood upstairs", "aside"),
    ],
)
def test_news_plans_and_better_days_in_answer_to_a_reminder(text, expected):
    assert gist(text, Listing(SUIT_AND_ROTA, [1], focus=(1,), todos={1})) == expected
