import json
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brainmail.text.todos import find_todos
from brainmail.text.when import read_when

WEDNESDAY = datetime(2026, 3, 11, 10, tzinfo=UTC)
LABELLED = Path(__file__).parents[2] / "benchmarks" / "todos.jsonl"


def said(when):
    return f"{when.day} {when.at or ''}"[:16].strip()


def days(note, written=WEDNESDAY, **options):
    return sorted(map(said, find_todos(note, written, **options)))


def test_the_labelled_notes():
    rows = [json.loads(line) for line in LABELLED.read_text().splitlines()]
    found = {row["note"]: min(days(row["note"]), default=None) for row in rows}
    assert found == {row["note"]: row["due"] for row in rows}


@pytest.mark.parametrize(
    "note, written, due",
    [
        ("call Ann on Friday", "2026-03-13 09:00", "2026-03-20"),
        ("Standup notes to Priya tomorrow 9:30am", "2026-03-13 09:00", "2026-03-14 09:30"),
        ("call Ann this Friday", "2026-03-13 09:00", "2026-03-13"),
        ("Plumber coming Friday between 8 and 10", "2026-03-11 09:00", "2026-03-13 08:00"),
        ("call Ann between 2 and 4pm on Friday", "2026-03-11 09:00", "2026-03-13 14:00"),
        ("call Ann on Friday 11-1pm", "2026-03-11 09:00", "2026-03-13 11:00"),
        ("call Ann on Friday 12-1pm", "2026-03-11 09:00", "2026-03-13 12:00"),
        ("invite between 8 and 10 people on Friday", "2026-03-11 09:00", "2026-03-13"),
        ("appointment is 21 March at 11am", "2026-03-11 09:00", "2026-03-21 11:00"),
        ("Haircut Sat 3.30", "2026-03-11 09:00", "2026-03-14 15:30"),
        ("pay Ann on Friday 7.49", "2026-03-11 09:00", "2026-03-13"),
        ("cancel the trial before it renews on the 15th", "2026-03-11 09:00", "2026-03-14"),
        ("cancel the trial before it renews tomorrow", "2026-03-11 09:00", "2026-03-11"),
        ("renew the passport in March", "2026-12-31 09:00", "2027-03-01"),
        ("pay on the 31st", "2026-04-10 09:00", "2026-05-31"),
        ("pay on 2 January", "2026-12-31 09:00", "2027-01-02"),
        ("pay on 31 December", "2026-12-31 09:00", "2026-12-31"),
        ("take out the bins tonight", "2026-03-11 22:00", "2026-03-11"),
        ("call Ann in 2 hours", "2026-03-11 23:30", "2026-03-12 01:30"),
        ("call Ann at 9am PT tomorrow", "2026-03-11 09:00", "2026-03-12 18:00"),
        ("call Ann in three days", "2026-03-11 09:00", "2026-03-14"),
        ("call Ann in three hours", "2026-03-11 09:00", "2026-03-11 12:00"),
        ("call Ann tonight at 12", "2026-03-11 15:00", "2026-03-12 00:00"),
        ("call Ann tonight at 1am", "2026-03-11 15:00", "2026-03-12 01:00"),
        ("call Ann tonight at quarter to twelve", "2026-03-11 15:00", "2026-03-11 23:45"),
        ("write up last nights outage, due fri", "2026-03-11 15:00", "2026-03-13"),
        ("remind me the evening before the MOT on 3 April", "2026-03-11 15:00", "2026-04-02 18:00"),
        ("fetch the car before 6 tonight", "2026-03-11 15:00", "2026-03-11 18:00"),
        ("paint the shed by late summer", "2026-06-10 09:00", "2026-08-08"),
        ("paint the shed by early summer", "2026-08-10 09:00", "2027-06-01"),
        ("paint the shed by the end of next summer", "2026-06-10 09:00", "2027-08-31"),
    ],
)
def test_it_counts_from_when_it_was_written(note, written, due):
    athens = datetime.fromisoformat(written).replace(tzinfo=ZoneInfo("Europe/Athens"))
    assert days(note, athens) == [due]


def test_each_task_of_a_note_has_its_own_day():
    note = "Call Ann on Friday and pay the rent on the 1st\nMonday:\n- buy milk\n- lovely weather"
    assert days(note) == ["2026-03-13", "2026-03-16", "2026-04-01"]


def test_a_line_that_a_mail_program_broke_is_one_sentence():
    note = "Call the dentist about the crown that came loose, and the bill for it, on\nFriday"
    assert days(note) == ["2026-03-13"]


def test_a_day_that_can_only_be_ahead_is_the_tasks():
    assert days("Return the drill that I borrowed tomorrow") == ["2026-03-12"]
    assert days("Return the drill that I borrowed on Sunday") == []


@pytest.mark.parametrize(
    "note, due",
    [
        ("read this on Saturday", ["2026-03-14"]),
        ("remind me tomorrow", ["2026-03-12"]),
        ("Build a compiler in 30 days", []),
        ("Register Today For Early Pricing", []),
        ("watch at 12:30", []),
    ],
)
def test_beside_a_link_a_headline_is_no_task(note, due):
    assert days(note, beside_link=True) == due


def test_a_long_text_must_ask_in_so_many_words():
    essay = "Habits are built slowly over the years. " * 20 + "Start your own on Monday. "
    assert days(essay) == []
    assert days(f"{essay}\nRemind me on Friday to finish this.") == ["2026-03-13"]


@pytest.mark.parametrize(
    "typed, due",
    [
        ("friday", "2026-03-13"),
        ("Fri 9am", "2026-03-13 09:00"),
        ("sat", "2026-03-14"),
        ("june", "2026-06-01"),
        ("2w", "2026-03-25"),
        ("2 hours", "2026-03-11 12:00"),
        ("15:30", "2026-03-11 15:30"),
        ("20th", "2026-03-20"),
        ("2027-01-05 08:00", "2027-01-05 08:00"),
        ("someday", None),
        ("friday or so", None),
        ("30 February", None),
        ("2020-01-01", None),
    ],
)
def test_a_day_typed_alone(typed, due):
    when = read_when(typed, WEDNESDAY)
    assert (when and said(when)) == due


SOME = """
call remind me on in at by the next this 0 00 12 31 99 999 3pm 0:00 24:00 1/1 9999-12-31 feb
friday tomorrow years night end of İ : , - [ ] todo need to
"""
WORDS = [*SOME.split(), "\n"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(WORDS), max_size=8))
def test_no_words_break_it_or_give_a_day_gone_by(words):
    found = find_todos(" ".join(["remind me", *words]), WEDNESDAY)
    assert all(when.day >= WEDNESDAY.date() for when in found)


def test_a_time_past_the_end_of_the_calendar_is_no_day():
    assert days("Call Bob on 9999-12-31 at 11pm PST\nCall Kim on Friday") == ["2026-03-13"]


def test_a_pasted_run_of_dates_is_passed_over():
    assert days(f"Pay {'1/2/27,' * 2000}\nCall Kim on Friday") == ["2026-03-13"]


@pytest.mark.parametrize(
    "note, due",
    [
        ("Remind me at half past three to call Jo", "2026-03-11 15:30"),
        ("call the bank at quarter to five", "2026-03-11 16:45"),
        ("Check in on the twenty-third", "2026-03-23"),
        ("Order flowers a week on Friday", "2026-03-20"),
        ("chase the refund the week after next", "2026-03-23"),
        ("review the roadmap next quarter", "2026-04-01"),
        ("Get the gutters cleared in the autumn", "2026-09-01"),
        ("book the ferry before Easter", "2026-04-04"),
        ("Look at flights after the weekend", "2026-03-16"),
        ("send the report by EOW", "2026-03-13"),
        ("prep slides for Monday's review", "2026-03-16"),
        ("Told Priya I'd send the draft by Thursday", "2026-03-12"),
        ("the visa form has to be in by 30 April", "2026-04-30"),
        ("1:1 with Ana moved to Friday 11am", "2026-03-13 11:00"),
        ("TLS cert expires 30 March, renew it", "2026-03-30"),
        ("Revenue fell in Q3, see the chart", None),
        ("The conference was in May, watch the talks", None),
        ("Read Monday's postmortem", None),
        ("Take the second left after the church", None),
    ],
)
def test_days_in_words_and_tasks_that_are_only_implied(note, due):
    assert days(note) == [due] * bool(due)


@pytest.mark.parametrize(
    "note, due",
    [
        ("Dinner with Tom, Sat 7.30", "2026-03-14 19:30"),
        ("Drinks Friday at 8", "2026-03-13 20:00"),
        ("Book dinner tomorrow at 9", "2026-03-12 09:00"),
        ("Swim Sat 7.30", "2026-03-14 07:30"),
        ("Haircut Sat 3.20", "2026-03-14 15:20"),
        ("Call Ann Friday evening 7.30", "2026-03-13 19:30"),
        ("Oil change next week", "2026-03-16"),
        ("Passport renewal in June", "2026-06-01"),
        ("Boiler service on Friday", "2026-03-13"),
        ("Car inspection at Midas 3 April", "2026-04-03"),
        ("Rent payment on the 28th", "2026-03-28"),
        ("Sofa delivery on Monday", "2026-03-16"),
        ("Visa cancellation in May", "2026-05-01"),
        ("Mom's birthday is on the 19th, order flowers two days before", "2026-03-17"),
        ("Order flowers two days before the 19th", "2026-03-17"),
        ("Remind me a week before the MOT on 3 May", "2026-04-26"),
        ("The lease ends on 1 May. Give notice a month in advance", "2026-04-01"),
        ("Chase Ann three days after 20 March", "2026-03-23"),
        ("The party is on Friday, order the cake a week ahead", "2026-03-11"),
        ("Book the hotel for two days before 20 March", "2026-03-19"),
        ("Call Ann the day after tomorrow", "2026-03-13"),
    ],
)
def test_the_other_words_bear_on_the_day_and_the_hour(note, due):
    assert days(note) == [due]


def test_an_appointment_keeps_its_day_beside_a_task_before_it():
    note = "Dentist on Friday at 3pm, fill in the form the day before"
    assert days(note) == ["2026-03-12", "2026-03-13 15:00"]
    note = "New appointment is Friday at 3pm, remind me the night before"
    assert days(note) == ["2026-03-12 19:00", "2026-03-13 15:00"]


@pytest.mark.parametrize(
    "ahead, first",
    [
        ("at 2:30", "2026-03-17 14:30"),
        ("an hour before", "2026-03-17 14:30"),
        ("that morning", "2026-03-17 09:00"),
        ("at 8pm", "2026-03-11 20:00"),  # on that day it would be too late
    ],
)
def test_a_reminder_beside_an_appointment_leans_on_it(ahead, first):
    found = days(f"Dentist appointment Tuesday 3:30pm, remind me {ahead}")
    assert sorted(found) == [first, "2026-03-17 15:30"]


def test_a_short_weekday_is_due_and_an_arrival_is_no_task():
    assert days("Write up the postmortem, due Sat for review") == ["2026-03-14"]
    assert days("Ordered four from the shop, should arrive Friday") == []


@pytest.mark.parametrize(
    "note, due",
    [
        ("Remind me on Friday at 9am to buy wine for the party that evening", "09:00"),
        ("Pick up Kim on Friday at 5pm, she has an exam that morning", "17:00"),
        ("Remind me on Friday at 8am to take the pill an hour before lunch", "08:00"),
        ("Remind me an hour before the dentist on Friday at 3pm", "14:00"),
    ],
)
def test_a_time_is_moved_only_by_words_that_are_about_it(note, due):
    assert days(note) == [f"2026-03-13 {due}"]


def test_at_a_weekend_this_week_is_the_one_to_come():
    (when,) = find_todos("Book the flights this week", datetime(2026, 3, 15, 15, tzinfo=UTC))
    assert str(when.day) == "2026-03-20"


@pytest.mark.parametrize(
    "note", ["Cherry blossom in April", "Long walk today", "Lovely walk on Sunday", "Snow in May"]
)
def test_a_thing_that_is_not_to_be_done_gets_no_day(note):
    assert days(note) == []


@pytest.mark.parametrize("words", ["Sat 7.30", "tomorrow 3.20", "Friday 18.45"])
def test_a_time_with_a_dot_is_the_same_in_a_note_and_typed(words):
    typed = said(read_when(words, WEDNESDAY))
    assert [typed] == days(f"Call Ann {words}") == days(f"Call Ann {words.replace('.', ':')}")


@pytest.mark.parametrize(
    ("note", "due"),
    [
        ("Pay estimated taxes on the 15th", ["2026-03-15"]),
        ("Send signed contract to Lee on Friday", ["2026-03-13"]),
        ("need to return borrowed books on Friday", ["2026-03-13"]),
        ("Pick up framed photo on Saturday", ["2026-03-14"]),
        ("Email updated deck to Sam tomorrow", ["2026-03-12"]),
        ("Rotate expired certs on Monday", ["2026-03-16"]),
        ("Merge approved PR on Friday", ["2026-03-13"]),
        ("Deploy caused outage on Friday", []),
        ("Post arrived on Friday", []),
        ("Pay increased sharply in May", []),
        ("Send the report by EOD Friday", ["2026-03-13 09:00"]),
        ("Send the report Friday by end of day", ["2026-03-13 09:00"]),
        ("Send the report by close of business on 20 March", ["2026-03-20 09:00"]),
        ("Send the report by EOD tomorrow", ["2026-03-12 09:00"]),
        ("Send the report by EOD", ["2026-03-11"]),
        ("Dentist 3/16 8:15am", ["2026-03-16 08:15"]),
        ("Dentist 16/3 at 2pm", ["2026-03-16 14:00"]),
    ],
)
def test_participles_the_close_of_a_day_and_figures_before_a_time(note, due):
    assert days(note) == due


@pytest.mark.parametrize(
    ("note", "due"),
    [
        ("call the vet Monday at lunch", ["2026-03-16 12:00"]),
        ("book lunch on Monday", ["2026-03-16"]),
    ],
)
def test_lunch_is_a_time_only_after_at(note, due):
    assert days(note) == due


@pytest.mark.parametrize(
    "note, due",
    [
        ("renew parking permit Sat", "2026-03-14"),
        ("call Ann Sun.", "2026-03-15"),
        ("Sat - farmers market", "2026-03-14"),
        ("1:1 prep w/ Marcus and the team leads Fri 9am", "2026-03-13 09:00"),
        ("Pay rent 4/1", "2026-04-01"),
        ("Pay rent 1/4", "2026-04-01"),
        ("taxes 4/15", "2026-04-15"),
        ("timesheet Friday", "2026-03-13"),
        ("passport photos tomorrow", "2026-03-12"),
        ("dentist 15th at 8.45am", "2026-03-15 08:45"),
        ("pay the invoice 20th", "2026-03-20"),
        ("review the PR first thing tmrw", "2026-03-12 08:00"),
        ("review the PR tomorrow first thing at 7", "2026-03-12 07:00"),
        ("Sign Eli up for swimming - registration opens Sat 9am", "2026-03-14 09:00"),
        ("check the logs, the build broke on Monday", None),
        ("pick up the parcel sat before 12", "2026-03-14 12:00"),
        ("Standup notes for Tom fri 9.30", "2026-03-13 09:30"),
        ("tax stuff to accountant first week of may", "2026-05-01"),
        ("book the car in the last week of April", "2026-04-24"),
        ("restart the pool fri arvo", "2026-03-13 14:00"),
        ("ask Kim 2nd", None),
        ("watch the 5th", None),
        ("get more sun", None),
        ("find the bench where we sat", None),
        ("cut the dose to 1/4", None),
        ("give it 4/5", None),
        ("mix flour and water 1/1", None),
        ("standup 3/11", None),
        ("Sunday roast recipe", None),
        ("fun party Saturday", None),
        ("prices go up Friday", None),
    ],
)
def test_a_diary_entry_needs_no_verb_or_preposition(note, due):
    assert days(note) == [due] * bool(due)


@pytest.mark.parametrize(
    ("note", "count"),
    [("long run Sunday 7am, 9 miles around the lake", 1), ("Outage Sunday 7am, DNS was down", 0)],
)
def test_details_after_an_appointment_do_not_hide_it(note, count):
    assert len(find_todos(note, datetime(2026, 3, 11, 9, tzinfo=UTC))) == count
