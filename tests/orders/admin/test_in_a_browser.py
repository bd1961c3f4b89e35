import re
from dataclasses import replace

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from orders.admin.orders import OrderAdmin
from orders.auditing.verifying import verify_audit
from orders.models import DisputeStep, SignOff
from orders.review.disputes import move_dispute
from orders.review.signing import sign_off
from tests.builders import PRINTED, a_line
from tests.desk import MISREAD, OVERPRICED, PASSWORD, VAGUE, seen, state_of, store, store_agreement

pytestmark = pytest.mark.browser


def test_a_reviewer_works_through_the_queue(browser_of, ana, ben):
    store_agreement()
    store(OVERPRICED)
    store(number="AO-2")
    store(VAGUE, number="AO-3")
    page = browser_of(ana)
    page.get_by_role("link", name="Start reviewing").click()
    page.get_by_role("button", name="Agree with REPRICE").click()  # one page, one click

    expect(page.locator("h1")).to_contain_text("AO-3")
    page.get_by_role("button", name="Fill in as printed").click()
    page.keyboard.type("Support has a log.\n")  # these letters are also shortcuts
    expect(page.locator(".decision")).to_contain_text("needs a second reviewer")
    page.wait_for_load_state()
    page.keyboard.press("q")
    page.wait_for_url("**/orderstate/?status=to-review")
    page.locator("#action-toggle").check()
    page.get_by_role("button", name="Sign off clean PASS").click()
    expect(page.locator(".messagelist")).to_contain_text("AO-3 has a corrected reading")

    page = browser_of(ben)
    page.get_by_role("link", name="1 Open").click()
    page.wait_for_load_state()
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    page.wait_for_url("**/change/**")
    page.keyboard.press("a")
    assert state_of("AO-3").status == "open"  # a letter alone signs nothing
    page.keyboard.press("Enter")
    expect(page.locator(".messagelist")).to_contain_text("No other order")
    signers = SignOff.objects.values_list("order_check__revision__order", "recorded_by")
    assert dict(signers) == {"AO-1": "ana", "AO-2": "ana", "AO-3": "ben"}
    verify_audit()


def test_pages_fit_a_phone_and_follow_the_dark_theme(browser_of, ana):
    store_agreement()
    order = f"orders/orderstate/{store(OVERPRICED, VAGUE).id}"
    page = browser_of(ana, viewport={"width": 375, "height": 700}, color_scheme="dark")
    home = page.url
    for path in (
        "",
        "orders/orderstate/",
        f"{order}/change/",
        f"{order}/note/",
        "results/",
        "holds/",
        "rulebook/event/",
        "agreement/?number=MSA-1",
        "rulebook/subscription/",
    ):
        assert page.goto(home + path).ok
        assert page.evaluate("document.documentElement.scrollWidth") == 375, path
        expect(page.locator("body")).to_have_css("background-color", "rgb(15, 21, 27)")


def open_order(page, state):
    page.goto(f"{page.url.partition('/admin/')[0]}/admin/orders/orderstate/{state.id}/change/")


def test_enter_on_a_ticked_box_opens_the_order_and_signs_nothing(browser_of, ana):
    store_agreement()
    store()
    for scripts in (False, True):
        page = browser_of(ana, java_script_enabled=scripts)
        page.locator(".site-nav").get_by_role("link", name="Orders").click()
        page.get_by_label("Tick every order").press("Enter")
        page.get_by_label("Tick AO-1").check()
        page.get_by_label("Tick AO-1").press("Enter")
    expect(page.locator("h1")).to_contain_text("AO-1")
    assert not SignOff.objects.exists()


def test_enter_in_the_reference_field_chooses_no_stage(browser_of, ana):
    state = store(OVERPRICED)
    move_dispute(**seen(state), user=ana, stage="returned")
    open_order(page := browser_of(ana), state)
    page.get_by_label("Outside reference").press_sequentially("T-7\n")
    page.get_by_role("button", name="Mark as resolved").click()
    expect(page.locator(".messagelist")).to_contain_text("Marked as resolved")
    assert list(DisputeStep.objects.values_list("stage", "reference")) == [("returned", ""), ("resolved", "T-7")]


def test_a_reason_outlives_an_expired_sign_in(browser_of, ana):
    open_order(page := browser_of(ana), store(OVERPRICED))
    page.get_by_text("Disagree, or sign with a comment").click()
    page.get_by_label("Why").fill("A side letter sets this price.")
    Session.objects.all().delete()
    page.get_by_role("button", name="Disagree").click()
    page.get_by_label("Username").fill("ana")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    expect(page.get_by_label("Why")).to_have_value("A side letter sets this price.")
    assert not SignOff.objects.exists()
    page.get_by_role("button", name="Disagree").click()
    expect(page.locator(".messagelist")).to_contain_text("disagreeing")
    assert SignOff.objects.get().comment == "A side letter sets this price."


def test_signing_the_last_page_leads_to_the_one_before_and_names_what_a_colleague_signed(
    browser_of, ana, ben, monkeypatch
):
    monkeypatch.setattr(OrderAdmin, "list_per_page", 2)
    store_agreement()
    states = [store(a_line(narrative=f"Team {n}."), number=f"AO-{n}") for n in range(6)]
    page = browser_of(ana)
    page.goto(f"{page.url}orders/orderstate/?status=to-review&q=harrow&p=3")
    sign_off(**seen(states[0]), user=ben, agrees=True)
    for shown, message in (("3–4 of 4", "ben has already signed off this check of AO-0"), ("1–2 of 2", "Signed off 2")):
        page.locator("#action-toggle").check()
        page.get_by_role("button", name="Sign off clean PASS").click()
        expect(page.locator(".messagelist")).to_contain_text(message)
        expect(page.locator(".paging")).to_contain_text(shown)
        expect(page.locator(".tabs [aria-current]")).to_contain_text("To review")
        expect(page.get_by_label("Search")).to_have_value("harrow")


def test_a_seller_on_the_home_page_leads_to_that_sellers_orders_alone(browser_of, ana):
    store(OVERPRICED, raised_by="M. Hallberg, for Quarrenden Systems")
    store(MISREAD, number="AO-2", raised_by="P. Hallberg")
    page = browser_of(ana)
    page.locator("svg a", has_text="M. Hallberg").locator("text").first.click()
    expect(page.locator("#result_list tbody th")).to_have_text(["AO-1"])
    expect(page.locator(".tabs a").first).to_have_text("All 1")


@pytest.mark.parametrize("width", [375, 800, 1280])
def test_a_long_order_number_leaves_the_result_on_the_screen(browser_of, ana, width):
    store(OVERPRICED, number="AO" + "1234567890" * 9, customer="W" * 80)
    page = browser_of(ana, viewport={"width": width, "height": 900})
    page.locator(".site-nav").get_by_role("link", name="Orders").click()
    for cell in ("td.result", "td.at-issue", "td.status"):
        expect(page.locator(cell)).to_be_in_viewport(ratio=0.99)


def test_the_report_prints_on_one_page(browser_of, ana):
    for n, currency in enumerate(("USD", "EUR", "GBP") * 3):
        printed = replace(PRINTED, currency=currency)
        store(OVERPRICED, number=f"AO-{n}", agreement=f"MSA-{n}", raised_by=f"Seller {n}", printed=printed)
    page = browser_of(ana)
    page.get_by_role("link", name="Results", exact=True).click()
    expect(page.locator("svg.chart")).to_have_count(5)
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="Letter"))) == 1
