"""How sure a count of successes lets us be."""

from math import comb, sqrt

Z_95 = 1.959963984540054


def wilson_interval(hits: int, total: int) -> tuple[float, float]:
    """The 95% Wilson score interval of a proportion. With nothing counted, it could be anything."""
    if not 0 <= hits <= total:
        raise ValueError(f"{hits} of {total} is not a proportion")
    if total == 0:
        return 0.0, 1.0
    squared = Z_95**2
    centre = (hits + squared / 2) / (total + squared)
    reach = Z_95 * sqrt(hits * (total - hits) / total + squared / 4) / (total + squared)
    return (0.0 if hits == 0 else centre - reach), (1.0 if hits == total else centre + reach)


def exact_two_sided(broken: int, fixed: int) -> float:
    """McNemar's exact test: the chance of a split this uneven if each changed case were a fair coin."""
    changed = broken + fixed
    tail = sum(comb(changed, fewer) for fewer in range(min(broken, fixed) + 1))
    return min(1.0, 2 * tail / (1 << changed))
