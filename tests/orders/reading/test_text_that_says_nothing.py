from dataclasses import replace
from datetime import date

import pytest

from orders.reading import get_reader
from orders.reading.dates import find_mentions
from rulebook.engine.facts import Kind
from rulebook.engine.readings import Doubt, NarrativeReading, Stance
from tests.orders.reading.narratives import a_narrative

JULY = {"order_date": date(2026, 7, 10), "service_start": date(2026, 7, 15)}
SAYS_NOTHING = [
    "Best for teams that are starting out",
    "Priority support, available 24/7",
    "99.9% uptime and 30-day onboarding",
    "Live within 5 business days",
    "Available in version 7.20",
    "Remaining time on 5 × Vault after 20 Jul 2026",
    "Sichere Ablage für Dokumente mit Volltextsuche",
    "Idéal pour les équipes qui lancent de nouveaux projets",
    "安全な文書保管サービス",
    "July free, approved by Finance (F-88).",
    "July at no charge",
    "Signez vos documents en ligne en toute sécurité.",
    "Fatturazione elettronica e conservazione a norma.",
    "Empresa adicional (un NIF por unidad), IVA no incluido",
    "Telefonická linka v pracovní dny 8–17 h",
]


def read(text, coded=Kind.EXPANSION):
    [reading] = get_reader("embedded").read([replace(a_narrative(text, coded), **JULY)])
    return reading


@pytest.mark.parametrize("coded", Kind)
@pytest.mark.parametrize("text", SAYS_NOTHING)
def test_it_leaves_the_columns_standing(text, coded):
    reading = read(text, coded)
    assert (reading.kind.stance, reading.start.stance) == (Stance.SILENT, Stance.SILENT)


@pytest.mark.parametrize("text", SAYS_NOTHING[:6])
def test_a_sellers_addition_is_read_and_quoted(text):
    kind = read(f"{text}. They have never licensed the vault before.").kind
    assert (kind.stance, kind.value) == (Stance.STATED, Kind.NEW_PRODUCT) and "never licensed" in kind.quote
    start = read(f"{text}. Access was opened on 28 July.").start
    assert (start.stance, start.value, start.quote) == (Stance.STATED, date(2026, 7, 28), "28 July")


@pytest.mark.parametrize(
    "text",
    [
        "Sichere Ablage für Ihre Dokumente. Der Kunde hat sie bereits.",
        "Zugang ab dem 28.07.2026 für die Buchhaltung",
        "安全な文書保管サービス。7月28日から",
        "მომხმარებელს ეს ჯერ არ აქვს",
        "Primeira contratação desse módulo pela rede",
        "Krypterad lagring i svenska datahallar. Bolaget går från 2 till 3 TB.",
        "Az ügyfél eddig nem használta ezt a terméket",
        "Wateja hawajawahi kununua huduma hii",
    ],
)
def test_another_language_is_held_if_it_may_say_something(text):
    assert read(text) == NarrativeReading.unread(Doubt.OTHER_LANGUAGE)


@pytest.mark.parametrize("join", [". ", " - ", "; "])
def test_english_beside_another_language_is_read(join):
    text = f"Sichere Ablage für Ihre Dokumente mit Volltextsuche{join}they have never licensed this before"
    assert read(text).kind.value is Kind.NEW_PRODUCT


def test_an_english_start_beside_another_language_is_read():
    assert read("Sichere Ablage für Ihre Dokumente. Access was opened on 28 July.").start.value == date(2026, 7, 28)


@pytest.mark.parametrize(
    ("text", "days"),
    [("available 24/7", []), ("v7.20", []), ("version 20.7", []), ("enabled on 24/7", [24]), ("live 24/7/26", [24])],
)
def test_opening_hours_and_versions_are_not_dates(text, days):
    assert [each.day.day for each in find_mentions(text, *JULY.values())] == days


def test_a_free_month_hides_no_other_start():
    assert read("July free, and access was opened on 3 July.").start.value == date(2026, 7, 3)


def test_lines_that_repeat_a_text_keep_their_own_dates():
    march = a_narrative("Access opened a week late.")
    readings = get_reader("embedded").read([march, replace(march, **JULY)])
    assert [each.start.value for each in readings] == [date(2026, 3, 23), date(2026, 7, 22)]


@pytest.mark.parametrize("term", ["Customer may buy additional vaults", "Further subscriptions may be ordered"])
def test_a_legal_term_about_buying_more_may_hold_but_does_not_overrule(term):
    assert read(f"{term} under the Agreement.", Kind.NEW_PRODUCT).kind.stance is not Stance.STATED


@pytest.mark.parametrize(
    ("text", "order_date"),
    [
        ("Support available 8/5.", date(2026, 7, 7)),
        ("Live within 5 business days.", date(2026, 3, 4)),
        ("Access for 3/6/12-month cohorts.", date(2026, 3, 4)),
        ("Monitoring enabled 24/7/365.", date(2026, 7, 7)),
        ("Access will be provisioned upon execution of this Order Form.", date(2026, 3, 4)),
        ("Monitoring is switched on 24/7.", date(2026, 7, 7)),
        ("Typically ready 5 business days after order", date(2026, 7, 7)),
        ("Activated 23 seats", date(2026, 3, 4)),
        ("Includes 16/7 phone support", date(2026, 7, 7)),
        ("Remaining time on 5 × Extra seat after 16 Mar 2026", date(2026, 3, 4)),
    ],
)
def test_hours_of_support_and_a_billing_systems_wording_are_silent(text, order_date):
    line = replace(a_narrative(text, Kind.NEW_PRODUCT, "Core seat"), order_date=order_date, service_start=order_date)
    [reading] = get_reader("embedded").read([line])
    assert (reading.kind.stance, reading.start.stance) == (Stance.SILENT, Stance.SILENT)


@pytest.mark.parametrize(
    ("text", "coded"),
    [
        ("Increases the daily API call allowance by 100,000 requests.", Kind.NEW_PRODUCT),
        ("Bundle of 10 additional user licences.", Kind.NEW_PRODUCT),
        ("If Customer has not previously licensed this product, the Supplemental Terms apply.", Kind.EXPANSION),
    ],
)
def test_a_condition_or_a_packs_contents_never_overrules(text, coded):
    assert read(text, coded).kind.stance is not Stance.STATED


@pytest.mark.parametrize("text", ["Went live on 24/7", "Activated on 24/7", "Live since 24/7"])
def test_the_twenty_fourth_of_july_is_a_day_where_the_words_lead_to_one(text):
    assert read(text).start.value == date(2026, 7, 24)


def test_a_day_in_figures_before_a_word_for_time_is_still_a_day():
    assert [each.day for each in find_mentions("Live 7/20 day after signing", *JULY.values())][0] == date(2026, 7, 20)


def test_hours_that_could_be_a_day_move_no_start():
    assert read("Technical account manager, available 8/5").start.stance is not Stance.STATED
    assert read("Switched on 24/7").start.stance is Stance.DOUBTFUL


@pytest.mark.parametrize("text", ["Went live 20 July.", "Went live July 20."])
def test_a_day_with_no_word_before_it_is_exact(text):
    assert read(text).start.value == date(2026, 7, 20)
