import json

from orders.models import Check
from orders.review.signing import sign_off, sign_off_clean
from tests.builders import a_line
from tests.desk import EARLIER, OVERPRICED, UNLISTED, VAGUE, correct, seen, state_of, store, store_agreement
from tests.evaluations.running import counts, printed, reported


def exported(*options):
    text, summary = printed("export_labels", *options)
    return [each["fields"] for each in json.loads(text)], summary


def test_only_what_a_reviewer_read_and_agreed_with_becomes_a_label(ana):
    store_agreement()
    sign_off(**seen(store(OVERPRICED, UNLISTED, number="agreed")), user=ana, agrees=True)
    sign_off(**seen(store(OVERPRICED, number="disagreed")), user=ana, agrees=False, comment="No.")
    sign_off_clean(check_ids=[store(number="bulk").current_check_id], user=ana)
    store(number="unsigned")
    (label,), summary = exported()
    assert (label["order"], label["line"], label["amount_at_issue"]) == ("agreed", 1, "28.49")
    assert (label["needs_reading"], label["provenance"], label["citation"]) == (False, "review", OVERPRICED.citation)
    assert "signed in bulk: 1" in summary and "lines held, or of no known kind: 1" in summary
    assert [each["order"] for each in exported("--include-bulk")[0]] == ["agreed", "bulk"]


def test_a_run_on_exported_labels_sees_neither_the_correction_nor_a_later_revision(ana, ben, tmp_path):
    sign_off(**seen(correct(store(VAGUE), ana, start=EARLIER)), user=ben, agrees=True)
    (fixture := tmp_path / "reviews.json").write_text(printed("export_labels")[0])
    printed("loaddata", fixture)
    checks, state = Check.objects.count(), state_of()

    report = reported("run_eval", "--reader", "columns")
    assert report["corpus"] == "reviews"
    assert (counts(report, "false_pass"), counts(report, "reading_right")) == ((1, 1), (0, 1))
    assert (Check.objects.count(), state_of().current_check_id) == (checks, state.current_check_id)

    store(a_line(quantity="11"))
    assert reported("run_eval", "--reader", "columns")["versions"]["data"] == report["versions"]["data"]


def test_no_reviews_is_an_empty_fixture(db):
    assert exported()[0] == []
