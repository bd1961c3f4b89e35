import pytest

from orders.models import OrderState
from orders.state import searching
from tests.desk import store

pytestmark = pytest.mark.django_db


def found(text):
    return sorted(searching.search(OrderState.objects.all(), text).values_list("number", flat=True))


@pytest.mark.parametrize("common", [1, searching.COMMON])
def test_every_word_must_begin_a_word_of_the_order_whether_or_not_the_index_is_used(monkeypatch, common):
    monkeypatch.setattr(searching, "COMMON", common)
    store(number="AO-0071", customer="Café Fernhollow")
    store(number="AO-0072", agreement="MSA-9", raised_by="M. Hallberg")
    assert found("ao-0071") == found("CAFE") == found("fern caf") == ["AO-0071"]
    assert found("msa-9") == found("hallberg") == found("freight") == ["AO-0072"]
    assert found("007") == found(" ") == ["AO-0071", "AO-0072"]
    assert found("hollow") == found("cafe freight") == found("%") == []


def test_a_revision_is_found_by_its_new_words_only():
    store()
    store(customer="Okanda Energy")
    assert (found("harrow"), found("okanda")) == ([], ["AO-1"])


def test_a_name_is_found_with_or_without_its_apostrophe():
    store(customer="O’Brien Haulage", raised_by="K. D'Arcy")
    assert found("obrien") == found("O'Brien") == found("brien") == found("darcy") == found("d’arcy") == ["AO-1"]
