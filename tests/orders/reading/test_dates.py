from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orders.reading.dates import Form, find_mentions
from rulebook.engine.readings import Doubt

ORDERED, PRINTED = date(2026, 3, 4), date(2026, 3, 16)  # a Wednesday and a Monday


def last_mention(text, ordered=ORDERED, printed=PRINTED):
    return find_mentions(text, ordered, printed)[-1]


def days(*month_days):
    return tuple(date.fromisoformat(f"2026-{each}") for each in month_days)


EXACT = {
    "03-23": [
        "23 March",
        "23rd of March 2026",
        "March the twenty-third",
        "Mar. 23, 2026",
        "Monday, 23 March",
        "23MAR26",
        "mar23",
        "23-Mar-26",
        "23 March '26",
        "2026-03-23",
        "2026/3/23",
        "20260323",
        "23.03.2026",
        "3/23",
        "23/3",
        "２３/３",
        "23\nMarch",
        "23\N{NO-BREAK SPACE}Marhc",
        "the 23rd",
        "the twenty-third",
        "Monday 23rd",
        "a week late",
        "one week after the printed start",
        "5 biz days after svc start",
        "the Monday following the date shown",
        "the fourth Monday of March",
        "Monday of the week after the line starts",
        "start date + 7d",
        "slipped by a week",
        "missed the listed start by seven days",
        "two weeks and five days after the order",
    ],
    "03-13": [
        "the Friday before the listed start",
        "the second Friday after the order",
        "three days early",
        "the business day before the service start",
        "nine (9) calendar days from the order date",
        "order +7 working days",
        "the seventh business day after we took the order",
        "3 days earlier than planned",
        "two days after 11 March",
    ],
    "03-06": ["48 hours after the order", "Friday of the week they ordered", "Friday of the same week they ordered"],
    "03-04": ["the order date", "the same day as the order", "the day they ordered"],
    "03-02": ["two days before this order was raised", "a fortnight ahead of the date on the line"],
    "03-31": ["the last day of March", "the last working day of March", "the last Tuesday in March"],
    "04-04": ["a month to the day after the order", "the 4th of the following month"],
    "02-27": ["27 Febuary"],
}


@pytest.mark.parametrize(("words", "day"), [(words, day) for day, phrases in EXACT.items() for words in phrases])
def test_a_day_is_found_whole_and_worked_out(words, day):
    [mention] = find_mentions(f"Access: {words}.", ORDERED, PRINTED)
    assert (mention.text, mention.candidates, mention.doubt) == (words, days(day), None)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("The PO came on 9 March and we opened it two days after that.", "03-11"),
        ("They ordered, and had it three days later.", "03-07"),
        ("Kickoff was 10 March. Live the day after kickoff.", "03-11"),
        ("Access was promised for 10 March but came two days late.", "03-12"),
        ("Signed 9 March, opened the following Thursday.", "03-12"),
        ("Ordered on the Wednesday, live that Friday.", "03-06"),
        ("Opened four days later, counting from the order.", "03-08"),
        ("Invoice 25/3, opened 3/4.", "04-03"),
        ("Opened Friday 3/4.", "04-03"),
        ("Opened 3/11.", "03-11"),
        ("Switched on a week early on 9 March.", "03-09"),
        ("Switched on four days late on the 20th.", "03-20"),
        ("Switched on two days later on Wednesday 18 March.", "03-18"),
        ("Switched on two days late on the printed start.", "03-18"),
        ("Live a week early from 9 March.", "03-09"),
        ("Live a week late as of 23 March.", "03-23"),
        ("Live 7 days early 9 March.", "03-09"),
        ("Live a week late from 16 March.", "03-23"),
        ("It slipped a week from 23 March.", "03-30"),
        ("Live a week later than 23 March.", "03-30"),
        ("It opened a week ago today.", "02-25"),
        ("It opens a week today.", "03-11"),
        ("It opens two business days from now.", "03-06"),
        ("It opens in three days' time.", "03-07"),
        ("It opens Tuesday next week.", "03-10"),
        ("It opens next week on Tuesday.", "03-10"),
        ("It opens next week Tuesday.", "03-10"),
        ("It opens in exactly two weeks.", "03-18"),
        ("The 16th being a holiday, it opens on the day following.", "03-17"),
        ("Loaded Monday just gone.", "03-02"),
        ("Released Friday of the listed start week.", "03-20"),
        ("Switched on yday.", "03-03"),
        ("We pushed the switch-on back a week.", "03-23"),
        ("They asked us to delay access by two weeks.", "03-30"),
        ("We have pulled access forward by three days.", "03-13"),
        ("Add two working days to the start shown.", "03-18"),
        ("Knock four days off the start.", "03-12"),
        ("It was not unlocked before 23 March.", "03-23"),
        ("Access is granted on the tenth (10th) calendar day following the Order Date.", "03-14"),
        ("We delayed activation by exactly two weeks.", "03-30"),
        ("Availability trails the printed start by three business days.", "03-19"),
        ("Access slips 4 days vs printed start.", "03-20"),
        ("It opens on the first day of the following calendar month.", "04-01"),
    ],
)
def test_the_rest_of_the_text_settles_a_day(text, day):
    assert (last_mention(text).day,) == days(day)


def test_a_date_without_a_year_crosses_new_year():
    assert last_mention("live 5 Jan", date(2026, 12, 20), date(2026, 12, 28)).day == date(2027, 1, 5)
    assert last_mention("live on the 29th", date(2027, 1, 4), date(2027, 1, 8)).candidates[0] == date(2026, 12, 29)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Nobody could sign in before 23 March.", date(2026, 3, 23)),
        ("They couldn't use it before 23 March.", date(2026, 3, 23)),
        ("It will not be live before 23 March.", None),
        ("They could sign in before 23 March.", None),
        ("We could not confirm access before 23 March.", None),
        ("The order went live five days after it was placed.", date(2026, 3, 9)),
        ("Opened with a lag of two days against the printed start.", date(2026, 3, 18)),
    ],
)
def test_the_words_around_a_day_decide_whether_it_is_exact(text, day):
    assert last_mention(text).day == day


@pytest.mark.parametrize("words", ["the 1st of the month", "the first of the month"])
def test_a_day_of_the_month_may_be_the_one_just_gone(words):
    assert last_mention(f"Usable from {words}.", date(2026, 3, 10), date(2026, 4, 1)).candidates == days(
        "03-01", "04-01"
    )
    assert last_mention(f"Usable from {words}.", date(2026, 3, 25), date(2026, 4, 1)).candidates == days("04-01")


def test_a_bare_day_leans_to_after_the_order():
    assert last_mention("opened on the 26th", date(2026, 10, 5), date(2026, 10, 15)).day == date(2026, 10, 26)
    assert last_mention("opened on the 15th", date(2026, 8, 20), date(2026, 9, 1)).doubt is Doubt.AMBIGUOUS_DATE


@pytest.mark.parametrize(
    ("words", "candidates"),
    [
        ("3/4", ["03-04", "04-03"]),
        ("Tuesday 23 March", ["03-23", "03-24"]),
        ("next Friday", ["03-06", "03-13"]),
        ("two days late from 20 March", ["03-20", "03-22"]),
        ("on the date on the order", ["03-04", "03-16"]),
        ("four days behind the date on the order", ["03-08", "03-20"]),
    ],
)
def test_two_readings_are_both_given(words, candidates):
    mention = last_mention(f"Opened {words}.")
    assert (mention.doubt, mention.candidates, mention.day) == (Doubt.AMBIGUOUS_DATE, days(*candidates), None)


@pytest.mark.parametrize(
    ("words", "bounds"),
    [
        ("late March", ["03-01", "03-31"]),
        ("18-20 March", ["03-18", "03-20"]),
        ("the 18th or the 20th", ["03-18", "03-20"]),
        ("between 18 March and 2 April", ["03-18", "04-02"]),
        ("the week commencing 23 March", ["03-17", "03-29"]),
        ("around 23 March", []),
        ("by 23 March", []),
        ("23 March or so", []),
        ("23 March?", []),
        ("31 April", []),
        ("a few days late", []),
        ("two or three weeks after the order", []),
        ("about a week late", []),
        ("more or less ten days after the order", []),
        ("within ten days of the order", []),
        ("the week after the order", []),
        ("36 hours after the order", []),
        ("the day after kickoff", []),
        ("a week after the purchase order", []),
        ("on Friday", []),
        ("Friday first thing", []),
        ("three days against the printed start", []),
    ],
)
def test_what_names_no_one_day_is_vague(words, bounds):
    mentions = find_mentions(f"Opened {words}", ORDERED, PRINTED)
    assert [(each.doubt, each.candidates) for each in mentions] == [(Doubt.VAGUE, days(*bounds))]


@pytest.mark.parametrize(
    "text",
    ["Quote reference Q52801", "They may have 20 seats", "Their 3rd pack", "24/7 cover", "$3.10 a seat", "3.5% uplift"],
)
def test_figures_are_not_always_dates(text):
    assert find_mentions(text, ORDERED, PRINTED) == []


def test_each_mention_has_its_form():
    text = "PO 2 March; due the 9th; a week late; the Friday after the order; the order date; mid-May"
    assert [each.form for each in find_mentions(text, ORDERED, PRINTED)] == list(Form)[:2] + [
        Form.OFFSET,
        Form.WEEKDAY,
        Form.ANCHOR,
        Form.STRETCH,
    ]


PIECES = [
    "the",
    "a",
    "of",
    "after",
    "before",
    "order",
    "start",
    "date",
    "line",
    "day",
    "days",
    "week",
    "month",
    "Friday",
    "March",
    "may",
    "first",
    "last",
    "0",
    "3",
    "31",
    "99",
    "9999",
    "0th",
    "1900",
    "2026",
    "/",
    "-",
    ".",
    "+",
    "or",
    "between",
    "that",
    "later",
    "late",
    "half",
    "hours",
    "next",
    "same",
    "İ",
    "ß",
    "½",
    "\u200b",
    "�",
    "\n",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12),
    st.sampled_from([" ", ""]),
    st.sampled_from([date(1900, 1, 1), date(2028, 2, 29), date(2199, 12, 31)]),
)
def test_any_text_gives_verbatim_mentions_in_order(pieces, gap, day):
    text, reached = gap.join(pieces), 0
    for mention in find_mentions(text, day, day):
        assert reached <= mention.start < mention.end
        assert text[mention.start : mention.end] == mention.text
        assert mention.doubt or len(mention.candidates) == 1
        reached = mention.end
