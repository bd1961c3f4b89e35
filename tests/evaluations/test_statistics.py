import pytest

from evaluations.statistics import exact_two_sided, wilson_interval


@pytest.mark.parametrize(
    ("hits", "total", "interval"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (20, 20, (0.8389, 1))],
)
def test_wilson_interval(hits, total, interval):
    assert wilson_interval(hits, total) == pytest.approx(interval, abs=5e-5)


def test_nothing_counted_says_nothing():
    assert wilson_interval(0, 0) == (0, 1)


def test_more_hits_than_cases_is_refused():
    with pytest.raises(ValueError, match="3 of 2"):
        wilson_interval(3, 2)


@pytest.mark.parametrize(
    ("broken", "fixed", "chance"), [(0, 15, 2 / 2**15), (10, 0, 2 / 2**10), (1, 5, 14 / 64), (4, 4, 1), (0, 0, 1)]
)
def test_exact_test(broken, fixed, chance):
    assert exact_two_sided(broken, fixed) == chance


def test_exact_test_does_not_overflow_on_large_counts():
    assert exact_two_sided(1000, 1100) == pytest.approx(0.0307, abs=1e-4)
