"""A whole file of limits: what is not understood, what conflicts, and whether the examples hold."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

from rulebook.engine.limits.bounds import Limit
from rulebook.engine.limits.conflicts import conflict_between, needs_an_early_start
from rulebook.engine.limits.grammar import Example, NotUnderstood, parse_example, parse_limit

_COMMENT = re.compile(r"^\s*#.*|\s#(?:\s.*)?$")  # "Store #5" is a name


@dataclass(slots=True)
class Written:
    line: int
    limit: Limit
    examples: dict[int, Example] = field(default_factory=dict)  # by line

    def __str__(self) -> str:
        return f'line {self.line} ("{self.limit.text}")'


@dataclass(slots=True)
class Lint:
    limits: list[Written] = field(default_factory=list)
    not_understood: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # conflicts, and examples that do not hold
    warnings: list[str] = field(default_factory=list)

    @property
    def unpinned(self) -> list[Limit]:
        return [each.limit for each in self.limits if not each.examples]


def lint(text: str) -> Lint:
    result = _read(text)
    for one, other in combinations(result.limits, 2):
        if reason := conflict_between(one.limit, other.limit):
            result.failures.append(f"{one} conflicts with {other}: {reason}.")
        elif needs_an_early_start(one.limit, other.limit):
            result.warnings.append(
                f'"{one.limit.text}" and "{other.limit.text}" both hold only for a start before the term begins.'
            )
    result.failures += [failure for each in result.limits for failure in _failed_examples(each)]
    return result


def _read(text: str) -> Lint:
    result, above = Lint(), None
    for number, raw in enumerate(text.split("\n"), start=1):
        line = _COMMENT.sub("", raw).strip()
        try:
            if line.lower().startswith("example"):
                example = parse_example(line)
                if above:
                    above.examples[number] = example
                elif not result.not_understood:
                    raise NotUnderstood("an example must follow its limit")
            elif line:
                above = None
                result.limits.append(above := Written(number, parse_limit(line)))
        except NotUnderstood as reason:
            result.not_understood.append(f"line {number} is not understood: {reason}.")
    return result


def _failed_examples(written: Written) -> Iterator[str]:
    limit, guard = written.limit, written.limit.guard
    # An example that names no condition is about a line that the limit applies to.
    applying = {guard.field: guard.value} if guard and not guard.unless else {}
    for number, example in written.examples.items():
        outside = limit.is_breached(example.first, example.last, example.facts or applying)
        if outside != example.outside:
            days = limit.subject.days(example.first, example.last)
            where = "outside" if outside else "within"
            yield f"line {number}, an example, does not hold: at {days} days it is {where} {written}."
