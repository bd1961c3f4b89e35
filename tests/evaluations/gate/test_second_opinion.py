from fractions import Fraction

import pytest

from evaluations.corpus.quarter.deals import DEALS
from tests.evaluations.gate.second_opinion import HELD, by_the_engine, by_the_gate, cases

EVERY_DEAL = len(DEALS)


@pytest.mark.parametrize("seed", range(12))
def test_the_engine_and_the_gate_both_find_what_was_planted(seed):
    for (deal,), order, record in cases(seed, EVERY_DEAL, changes=0):
        planted = [(line.verdict, Fraction(line.at_issue, 100)) for line in deal.quote.lines]
        expected = [HELD] if deal.quote.is_renewal else planted
        assert by_the_engine(order, record) == by_the_gate(order, record) == expected, deal.deal


@pytest.mark.parametrize("changes", [1, 2])
def test_they_agree_on_disturbed_orders_unless_the_engine_holds(changes):
    judged = only_the_engine_held = 0
    for seed in range(20):
        for (deal, *done), order, record in cases(seed, EVERY_DEAL, changes):
            for engine, gate in zip(by_the_engine(order, record), by_the_gate(order, record), strict=True):
                assert gate is None or engine in (gate, HELD), (seed, deal.deal, done, order)
                judged += gate not in (None, HELD)
                only_the_engine_held += engine == HELD and gate not in (None, HELD)
    assert judged > 700 and only_the_engine_held < judged / 50
