import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from orders.intake import read_bytes
from tests.desk import state_of, store_all
from tests.orders.intake.sources import CORE, HEADER

pytestmark = pytest.mark.django_db

SOURCE = f"<b>Add-ons</b>\n{HEADER},Owner ID,Setup fee\n{CORE},4471,400.00\nTotal,,,,,,,,,,569.80\n"


def test_the_page_shows_what_was_read_what_was_not_and_what_was_set_aside(client, ana):
    store_all([list(read_bytes("a.csv", SOURCE.encode()))[-1]])
    client.force_login(ana)
    page = client.get(reverse("admin:orders_orderstate_change", args=[state_of("A-101").id])).text
    section = " ".join(strip_tags(page.partition('id="accounted"')[2].partition("</section>")[0]).split())
    assert "1 line." in section
    assert "Not accounted for &quot;Setup fee: 400.00&quot; could be a charge" in section
    assert "Total 569.80It adds up" in section and "Column Owner IDIt is no amount of money" in section
    assert "Column Setup fee" not in section
    assert "&lt;b&gt;Add-ons&lt;/b&gt;It states no charge" in section
