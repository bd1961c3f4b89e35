from decimal import Decimal

import pytest

from evaluations.scoring.citation import CitationBar, Document
from orders.intake import read_bytes, render_form
from rulebook.engine.rules import Verdict
from tests.builders import a_line, an_order

BAR = CitationBar()
ROW = "abcdefghij0123456789"
PAGE = Document(f"{'<' * 60}\n{ROW}\n{'>' * 60}")
(DRAFT,) = read_bytes("a.txt", render_form(an_order(a_line(), a_line(number=2, sku="VAULT"))).encode())
FORM, LINE = Document(DRAFT.source_text), DRAFT.order.lines[0]


@pytest.mark.parametrize(
    ("quote", "credited"),
    [
        (ROW, True),
        (ROW[:12], True),
        (ROW[:11], False),
        (f"{ROW} {'>' * 45}", True),
        (f"{ROW} {'>' * 46}", False),
        ("<" * 20, False),
        ("", False),
    ],
)
def test_coverage_and_precision_at_their_edges(quote, credited):
    assert PAGE.credits(quote, [ROW], BAR) is credited


def test_the_bar_is_an_argument():
    assert PAGE.credits(ROW[:4], [ROW], CitationBar(coverage=Decimal("0.2")))
    assert not PAGE.credits(f"{ROW} >", [ROW], CitationBar(precision=Decimal(1)))
    assert not PAGE.credits("<<<", [ROW], CitationBar(Decimal(0), Decimal(0)))


def test_only_white_space_is_forgiven():
    assert FORM.holds("\n\t".join(LINE.citation.split()))
    assert not FORM.holds(LINE.citation.lower())
    assert not FORM.holds(f"{LINE.citation[:20]} ... {LINE.citation[-20:]}")
    assert not FORM.holds("  ")


def test_neither_the_whole_form_nor_a_similar_row_earns_credit():
    assert not FORM.credits(DRAFT.source_text, [LINE.citation], BAR)
    assert not FORM.credits(DRAFT.order.lines[1].citation, [LINE.citation], BAR)


@pytest.mark.parametrize(
    ("verdict", "openings"),
    [
        (Verdict.TERM_NOT_COTERMINOUS, ["Current term"]),
        (Verdict.ADDON_OUTSIDE_TERM, ["Current term"]),
        (Verdict.UNIT_PRICE_NOT_CONTRACTED, ["Contracted discount", "CORE Core"]),
        (Verdict.PRORATION_MISCOMPUTED, ["Current term", "Day-count convention"]),
        (Verdict.EXTENDED_AMOUNT_WRONG, []),
    ],
)
def test_each_verdict_admits_its_own_panel_rows(verdict, openings):
    own, *others = FORM.admitted_rows(LINE, verdict)
    assert own == LINE.citation
    assert [" ".join(row.split()[:2]) for row in others] == openings
