import json
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from cotermsite.access.roles import ROLES
from evaluations.board import live
from evaluations.board.listings import LISTINGS
from evaluations.board.watching import Standing
from evaluations.models import GoldLabel
from orders.importing.receiving import store_revisions
from orders.models import ModelCall, OrderState
from orders.reading import get_reader
from orders.reading.phrase import PhraseReader
from orders.review.signing import sign_off, sign_off_clean
from rulebook.models import Verification
from tests.builders import a_draft, a_line
from tests.desk import EARLIER, PRINTED_START, VAGUE, correct, person, seen, store, store_agreement, store_all
from tests.evaluations.running import printed
from tests.model_server import Reply, error, silence

pytestmark = pytest.mark.django_db
BOARD = "/admin/guardrails/"


@pytest.fixture
def board(admin_client, settings):
    settings.COTERM_READER = "phrase"
    return lambda **query: admin_client.get(BOARD, query)


def gauge(key):
    return next(each for each in live.gauges() if each.key == key)


def test_an_empty_board_claims_nothing(board):
    page = board()
    assert {each.standing for each in page.context["watches"]} == {Standing.NOT_MEASURED}
    unmeasured = [each.key for each in page.context["gauges"] if each.standing is Standing.NOT_MEASURED]
    assert unmeasured == ["corrections", "holds", "failures", "latency", "trail"]
    assert page.context["answer"].standing is Standing.NOT_MEASURED and "run_eval --corpus sample" in page.text


def test_every_role_can_read_the_board_and_a_run_and_nobody_else(client):
    printed("run_eval", "--reader", "modal", "--limit", 1)
    urls = [reverse("admin:evaluations_board"), reverse("admin:evaluations_run_change", args=[1])]
    urls += [f"{BOARD}?live={key}" for key in LISTINGS]
    for role in ROLES:
        client.force_login(person(role, role))
        assert {client.get(url).status_code for url in urls} == {200}
        assert {client.post(url).status_code for url in urls} == {405}
    client.force_login(User.objects.create_user("outsider", is_staff=True))
    assert {client.get(url).status_code for url in urls} == {403}


def test_a_worse_reader_turns_the_board_red_and_says_what_changed(board, monkeypatch, admin_client, settings):
    settings.COTERM_TRUST_MAX_FALSE_PASS_PCT, settings.COTERM_TRUST_MIN_READING_PCT = 100, 0
    printed("run_eval", "--reader", "columns")
    printed("run_eval", "--reader", "phrase", "--baseline", "self")
    assert "Green: " in board().text
    version = PhraseReader.version
    monkeypatch.setattr(PhraseReader, "cues", ())
    monkeypatch.setattr(PhraseReader, "version", "careless")
    printed("run_eval", "--reader", "phrase")
    page = board()
    breach = page.context["breaches"][0]
    assert (breach.measured, breach.basis) == ("16 of 44", "no worse than run 2")
    assert breach.changed == [f"reader version: {version} → careless"] and "compare_runs 3" in breach.triggers
    assert "Green: " not in page.text and "run over run" in page.text
    assert len(admin_client.get(breach.url).context["cases"]) == 16
    assert len(admin_client.get(breach.url.replace("?", "?all=1&")).context["cases"]) == 44


def test_a_reader_that_passes_more_faults_than_the_shipped_one_is_pointed_out(board, settings):
    for reader in ("embedded", "columns"):
        printed("run_eval", "--reader", reader, "--limit", 10)
    assert board().context["better_choice"] is None
    settings.COTERM_READER = "columns"
    assert board().context["better_choice"].changed == ["COTERM_READER: embedded → columns"]


def test_blocks_are_apart_and_cost_is_projected(board, server, settings):
    settings.COTERM_RATE_CARD = "input=3,output=15"
    printed("run_eval", "--reader", "modal", "--limit", 2)
    printed("run_eval", "--reader", "model", "--limit", 2, "--yes")
    printed("run_probe", "--reader", "phrase", "--orders", 1)
    context = board(volume="50000").context
    assert [[row.run.id for row in block["rows"]] for block in context["blocks"]] == [[1], [2], [3]]
    (cost,) = context["costs"]
    assert (cost["each"], cost["projected"], cost["tokens"]) == ("0.002700", "135.00", "500 in, 80 out")
    assert "whole number" in board(volume="lots").text
    assert gauge("spend").detail == "Cost today: 0.005400."


def test_the_hold_rate_remembers_corrected_holds_and_opens_onto_their_lines(board, ana, ben):
    store(number="AO-2")
    sign_off(**seen(correct(store(VAGUE), ana, start=EARLIER, reason="<b>asked</b>")), user=ben, agrees=True)
    assert (gauge("holds").value, gauge("holds").standing) == ("50.0%", Standing.TOO_FEW)
    assert gauge("corrections").value == "100.0%"
    assert VAGUE.narrative in board(live="holds").text
    assert "&lt;b&gt;asked" in board(live="corrections").text
    store_all([a_draft(VAGUE, number=f"H-{n}") for n in range(5)])
    assert "Hold rate" in [each.what for each in board().context["breaches"]]


def test_the_window_is_the_latest_orders_and_the_queries_do_not_grow(board, monkeypatch):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            board()
        return len(captured)

    monkeypatch.setattr(live, "WINDOW", 10)
    printed("run_eval", "--reader", "phrase", "--limit", 1)
    store(VAGUE)
    before = queries()
    store_all([a_draft(number=f"N-{n}", agreement=f"M-{n}") for n in range(30)])
    assert queries() == before and gauge("holds").detail.startswith("0 of 10 ")


def test_model_failures_latency_and_the_cap(board, server, settings):
    settings.COTERM_MAX_CALLS_PER_DAY, settings.COTERM_TIMEOUT_SECONDS = 4, 30
    server.script(error(400), error(400), error(400))
    store_all([a_draft(a_line(narrative=f"Quote {n}"), number=f"M-{n}") for n in range(4)], get_reader("model"))
    assert [(gauge(key).value, gauge(key).standing) for key in ("failures", "spend")] == [
        ("75.0%", Standing.BREACH),
        ("4", Standing.BREACH),
    ]
    ModelCall.objects.filter(outcome="answered").update(latency_ms=15_100)
    assert (gauge("latency").value, gauge("latency").standing) == ("15.1 s", Standing.BREACH)
    assert board(live="failures").text.count("HTTP 400") == 3


def test_unchecked_orders_breach_only_once_they_have_waited(board):
    store_revisions([a_draft()], actor="importer")
    assert (gauge("unchecked").value, gauge("unchecked").standing) == ("1", Standing.IN_BAND)
    OrderState.objects.update(received_at=timezone.now() - timedelta(hours=2))
    assert gauge("unchecked").standing is Standing.BREACH and "AO-1" in board(live="unchecked").text


def test_the_trails_last_verification():
    printed("verify_audit")
    assert gauge("trail").standing is Standing.IN_BAND
    Verification.objects.update(at=timezone.now() - timedelta(days=8))
    assert gauge("trail").value == "overdue"
    Verification.objects.create(intact=False, events=0, problem="Event 3 is missing.")
    assert gauge("trail").standing is Standing.BREACH and "Event 3 is missing." in gauge("trail").detail


def test_reviewers_who_disagree_or_correct_are_counted_once_an_order_and_only_lately(board, ana, monkeypatch):
    store_agreement()
    for number, agrees in (("AGREED", True), ("DISPUTED", False)):
        sign_off(
            **seen(store(a_line(narrative=number), number=number)),
            user=ana,
            agrees=agrees,
            comment="It was live in August.",
        )
    store(a_line(narrative="Revised since."), number="DISPUTED")
    correct(correct(store(VAGUE, number="UNSIGNED"), ana, start=EARLIER), ana, start=PRINTED_START)
    assert sign_off_clean(
        check_ids=[store(a_line(narrative="Unread"), number="UNREAD").current_check_id], user=ana
    ) == (1, [])
    assert gauge("corrections").detail.startswith("2 of 3 orders reviewed one by one")
    listed = board(live="corrections").text
    assert "It was live in August." in listed and "UNSIGNED" in listed and "AGREED" not in listed
    monkeypatch.setattr(live, "REVIEWS_COUNT_FOR", timedelta(0))
    assert gauge("corrections").standing is Standing.NOT_MEASURED


def test_a_cost_says_how_many_calls_it_leaves_out(board, server, settings):
    def without_usage(received):
        choice = {"message": {"content": silence(received).text}, "finish_reason": "stop"}
        return Reply(raw=json.dumps({"choices": [choice]}).encode())

    settings.COTERM_RATE_CARD = "input=3,output=15"
    server.script(without_usage)
    table, _ = printed("run_eval", "--reader", "model", "--limit", 3, "--yes")
    left_out = "This leaves out 1 call that reported no usage."
    assert "Cost: 0.005400; per order: 0.002700" in table and left_out in table
    (cost,) = board().context["costs"]
    assert (cost["each"], cost["tokens"]) == ("0.002700", "500 in, 80 out")
    assert gauge("spend").detail == f"Cost today: 0.005400. {left_out}"
    assert board().text.count(left_out) == 2


def test_gold_labels_have_a_page_that_links_to_their_orders_and_cannot_write(client, ana):
    printed("loaddata", "sample")
    label, labels = GoldLabel.objects.first(), reverse("admin:evaluations_goldlabel_changelist")
    client.force_login(ana)
    order_url = reverse("admin:orders_orderstate_change", args=[OrderState.objects.get(number=label.order).id])
    assert f'href="{order_url}"' in client.get(labels, {"q": label.order}).text
    assert label.verdict in client.get(f"{labels}{label.id}/change/").text
    assert {client.post(f"{labels}{label.id}/{step}/").status_code for step in ("change", "delete")} == {403}


@pytest.mark.browser
@pytest.mark.django_db(transaction=True)
def test_the_board_fits_a_phone(browser_of, settings):
    settings.COTERM_READER = "columns"
    printed("run_eval")
    page = browser_of(person("aud", "auditor"), viewport={"width": 375, "height": 700}, color_scheme="dark")
    too_wide = "[document.documentElement, ...document.querySelectorAll('.scroll:has(.stacks)')]"
    too_wide += ".filter(each => each.scrollWidth > each.clientWidth).length"
    page.get_by_role("link", name="Guardrails").first.click()
    assert page.locator("#answer").inner_text().startswith("Breach") and page.evaluate(too_wide) == 0
    page.locator("#breaches a").first.click()
    page.wait_for_selector("#cases")
    assert page.evaluate(too_wide) == 0


@pytest.mark.browser
@pytest.mark.django_db(transaction=True)
def test_an_auditor_opens_a_figure_onto_its_lines(browser_of, settings):
    settings.COTERM_READER = "columns"
    printed("run_eval", "--reader", "columns")
    page = browser_of(person("aud", "auditor"))
    page.get_by_role("link", name="Guardrails").first.click()
    page.get_by_role("row", name="Line verdict in band 254").get_by_role("link").click()
    page.wait_for_selector("#cases")
    assert page.locator("#cases tbody tr").count() == 16
