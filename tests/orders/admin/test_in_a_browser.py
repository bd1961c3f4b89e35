import pytest
from playwright.sync_api import expect

from orders.auditing.verifying import verify_audit
from orders.models import SignOff
from tests.desk import OVERPRICED, VAGUE, state_of, store, store_agreement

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
    order = f"orders/orderstate/{store(OVERPRICED, VAGUE).id}"
    page = browser_of(ana, viewport={"width": 375, "height": 700}, color_scheme="dark")
    home = page.url
    for path in ("", "orders/orderstate/", f"{order}/change/", f"{order}/note/"):
        assert page.goto(home + path).ok
        assert page.evaluate("document.documentElement.scrollWidth") == 375, path
        expect(page.locator("body")).to_have_css("background-color", "rgb(15, 21, 27)")
