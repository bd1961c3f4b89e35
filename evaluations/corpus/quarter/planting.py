"""A quarter's contracts, and its deals one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import cycle, islice

from evaluations.corpus import phrases
from evaluations.corpus.plan import Dice
from evaluations.corpus.quarter.deals import DEALS, Deal
from evaluations.corpus.quarter.lines import Quote
from evaluations.corpus.quarter.plan import QuarterPlan
from evaluations.corpus.quarter.vendor import Contract, Paper, open_contract
from rulebook.engine.rules import Verdict

FIRST_DAY, DAYS = date(2026, 10, 1), 92
ORDERS_PER_CONTRACT = 4
FIRST_CONTRACT, FIRST_QUOTE = 9001, 900_001


@dataclass(frozen=True, slots=True)
class PlantedDeal:
    number: str
    ordered_on: date
    deal: Deal
    quote: Quote

    @property
    def result(self) -> str:
        if self.quote.is_renewal:
            return "held"
        return "PASS" if all(line.verdict is Verdict.TIES for line in self.quote.lines) else "REPRICE"

    @property
    def at_issue(self) -> int:
        return sum(line.at_issue for line in self.quote.lines)

    @property
    def total(self) -> int:
        return sum(line.extended for line in self.quote.lines)


def generate_quarter(plan: QuarterPlan) -> tuple[list[Contract], Iterator[PlantedDeal]]:
    dice = Dice(f"quarter:{plan.seed}")
    papers = islice(cycle(Paper), max(len(Paper), plan.orders // ORDERS_PER_CONTRACT))
    contracts = [open_contract(plan, number, paper, dice) for number, paper in enumerate(papers, FIRST_CONTRACT)]
    by_paper = {paper: contracts[at :: len(Paper)] for at, paper in enumerate(Paper)}
    return contracts, _planted(plan, by_paper, dice)


def _planted(plan: QuarterPlan, contracts: dict[Paper, list[Contract]], dice: Dice) -> Iterator[PlantedDeal]:
    deals = tuple(deal for deal in DEALS if not (plan.style.is_cpq and deal.kind == "graduated-tiers"))
    taken: set[tuple[str, date]] = set()  # two orders alike on one agreement would both be held
    for index in range(plan.orders):
        deal, ordered_on = dice.deal(deals), FIRST_DAY + timedelta(index * DAYS // plan.orders)
        while True:
            contract, start = dice.choice(contracts[dice.choice(deal.papers)]), dice.day_near(ordered_on, 0, 14)
            if (contract.agreement, start) not in taken:
                break
        taken.add((contract.agreement, start))
        quote = Quote(contract, start, dice, notes=dice.deal(phrases.PLAIN_NOTES))
        deal.plant(quote, deal.fault)
        yield PlantedDeal(f"Q-{FIRST_QUOTE + index}", ordered_on, deal, quote)
