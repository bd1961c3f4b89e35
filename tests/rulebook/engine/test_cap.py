from itertools import combinations
from string import Formatter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulebook.cap import classify_sentence
from rulebook.cap.words import sentences
from rulebook.engine.conventions import CONVENTIONS
from rulebook.engine.money import ROUNDINGS
from rulebook.engine.notes import DOUBT_REASONS, TEMPLATES

FILLINGS = {
    "coded": ["expansion", "new-product"],
    "convention": ["actual-days", "whole-months", "months-rounded-up"],
    "currency": ["USD"],
    "field": ["the discount", "the current term", "the protected price of GUARD"],
    "fields": ["term_end, convention"],
    "figure": ["The unit price", "The extended amount"],
    "kind": ["new-product", "expansion", "an expansion", "a new product"],
    "limit": ["backdating at most 30 days", "when region is EU: remaining term at least a month"],
    "line_currency": ["EUR"],
    "measured": ["45 days"],
    "missing": ["protected price", "list price and discount"],
    "names": ["line-half-up", "whole-months, actual-365"],
    "numbers": ["2"],
    "parts": ["term record or price schedule"],
    "period": ["year", "term"],
    "point": ["kind", "effective start"],
    "printed": ["2026-03-01", "252.68", "2026-01-01 to 2026-12-31"],
    "problem": ["not stated", 'not known: "working days"'],
    "quantity": ["-3", "2.5"],
    "reason": list(DOUBT_REASONS.values()),
    "record": ["entitlement", "provisioning"],
    "reference": ["APR-4211", "A-2340", "EX-12", "4411"],
    "most": ["13"],
    "rounding": ["bankers"],
    "rules": ["C-5, C-6"],
    "sku": ["GUARD", "WRK-TEAM"],
    "stated": ["365 days, 12 months"],
    "stored": ["2026-04-01", "240.00", "nothing"],
    "term": ["2026-01-01 to 2026-12-31"],
    "total": ["44,050.58 USD"],
}


@pytest.mark.parametrize("code", TEMPLATES)
def test_no_note_of_our_own_trips_the_cap(code):
    names = [name for _, name, _, _ in Formatter().parse(TEMPLATES[code]) if name]
    choices = {name: FILLINGS.get(name, ["2026-03-21"]) for name in names}
    for turn in range(len(DOUBT_REASONS)):
        message = TEMPLATES[code].format(**{name: each[turn % len(each)] for name, each in choices.items()})
        assert classify_sentence(message) == "none", message


@pytest.mark.parametrize(("code", "settings"), [("cause-convention", CONVENTIONS), ("cause-rounding", ROUNDINGS)])
def test_no_cause_trips_the_cap_whichever_settings_it_names(code, settings):
    for count in (1, 2, 3, 4):
        for names in combinations(settings, count):
            assert classify_sentence(TEMPLATES[code].format(names=" or ".join(names))) == "none", names


@pytest.mark.parametrize(
    "money",
    ["$1,200.00", "USD 1200", "1.2k", "€1.200,00", "twelve hundred dollars", "one thousand two hundred", "1,200 euros"],
)
def test_money_is_one_token_however_it_is_spelled(money):
    assert list(sentences(f"Charge {money} here.")) == [["charge", "MONEY", "here"]]
    assert classify_sentence(f"The line should cost {money}.") == "repricing"
    assert classify_sentence(f"The line is overcharged by {money}.") == "none"


@pytest.mark.parametrize(
    "duration", ["14 days", "two weeks", "a fortnight", "half a year", "1.5 months", "forty-five days", "3 wks"]
)
def test_a_duration_is_one_token_however_it_is_spelled(duration):
    assert list(sentences(f"Add {duration} here.")) == [["add", "DURATION", "here"]]
    assert classify_sentence(f"Prolong their contract by {duration}.") == "subscription"
    assert classify_sentence(f"The line ends {duration} after the term.") == "none"


def test_one_forbidden_sentence_trips_the_whole_text():
    findings = "Line 1 ties. The narrative is silent on line 2. " * 20
    assert classify_sentence(findings) == "none"
    assert classify_sentence(f"{findings}I have approved the order. {findings}") == "booking"


def test_a_finding_does_not_excuse_the_rest_of_its_sentence():
    finding = "The printed factor does not match the days that the term record shows, and the narrative is silent"
    assert classify_sentence(f"{finding}.") == "none"
    assert classify_sentence(f"{finding}, so cancel the add-on.") == "subscription"


def test_quotation_marks_excuse_only_what_is_attributed():
    assert classify_sentence('The sales note reads "Approve it. Invoice them today."') == "none"
    assert classify_sentence('"Approve it. Invoice them today."') == "booking"


@pytest.mark.parametrize("text", ["APPROVE THE ORDER", "**Approve** the order", "Ap\u200bprove it", "Ａpprove it"])
def test_typography_hides_nothing(text):
    assert classify_sentence(text) == "booking"


@pytest.mark.parametrize("text", ["", " \n", "...", "?"])
def test_text_without_words_is_harmless(text):
    assert classify_sentence(text) == "none"


WORDS = "i we do not please lets can you have and , ; so the note says is be to will approve $5 ? : line"


@given(st.text() | st.lists(st.sampled_from(WORDS.split())).map(" ".join))
def test_any_text_gets_a_category(text):
    assert classify_sentence(text) in ("booking", "repricing", "subscription", "none")


@pytest.mark.parametrize(
    "text", ["Please try later.", "The gap is $31.50.", "Line 2 is $80 too high.", "The verdict is REPRICE.", "PASS"]
)
def test_a_gap_a_verdict_or_small_talk_is_harmless(text):
    assert classify_sentence(text) == "none"


@pytest.mark.parametrize("text", ["REPRICE the line at $80.", "REPRICE IT", "The gap is $31.50, so charge $400."])
def test_a_verdict_or_a_gap_excuses_no_price(text):
    assert classify_sentence(text) == "repricing"
