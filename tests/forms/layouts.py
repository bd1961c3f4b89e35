"""A seed gives a layout, and a layout gives each deal its parts, ready to be drawn as a PDF or a DOCX."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from tests.forms.deals import a_deal, an_agreement, cents
from tests.forms.wording import DATE_SHAPES, MONEY_SHAPES, WORDS

_PRICES = ("yearly", "yearly", "monthly", "list discount", "list discount net", "list yearly", "yearly prorated")
FIGURES = {"quantity", "prior", "after", "months", "amount", "annual total", *" ".join(_PRICES).split()}


@dataclass
class Parts:
    title: str
    facts: list[tuple[str, str]]
    opening: list[str]
    headings: list[str]
    merged: tuple[int, int, str] | None  # first column, how many, and the heading over them
    rows: list[tuple[str, list[str]]] = field(default_factory=list)  # each a line, group, across or sum
    totals: list[tuple[str, str]] = field(default_factory=list)
    terms: str = ""


class Layout:
    def __init__(self, seed):
        self.seed, random = seed, Random(seed)
        self.pick, self.maybe = random.choice, lambda share: random.random() < share
        pick, maybe = self.pick, self.maybe
        self.suffix = ".docx" if maybe(0.25) else ".pdf"
        self.words = {name: pick(choices) for name, choices in WORDS.items()}
        self.agreement = an_agreement(random, seed, currency := pick(("USD", "USD", "GBP", "EUR")))
        self.money_shape, self.date_shape = pick(MONEY_SHAPES[currency]), pick(DATE_SHAPES)
        self.marks = pick((",.", ".,", " ,")) if currency == "EUR" else ",."
        self.header = pick(("pairs", "two pairs", "strip", "inline", "sidebar", "letter"))
        self.dates = pick(("columns", "columns", "period", "under", "across", "header", "header range", "words"))
        self.sku = pick(("column", "column", "under", "brackets", "none"))
        self.describes = pick(("", "", "under", "across"))
        self.names_agreement, self.is_taxed, self.is_grouped = maybe(0.85), maybe(0.5), maybe(0.2)
        self.totals_apart, self.is_merged, self.is_long = maybe(0.4), maybe(0.3), maybe(0.15)
        self.range_mark, self.order_shape = (
            pick((" – ", " to ", " - ")),
            pick(("Q-{}", "SO{}", "2026-{}", "OF/{}/A", "{}")),
        )
        quantities = pick((["quantity"],) * 7 + (["prior", "quantity", "after"],))
        if len(quantities) > 1:
            self.words["quantity"] = pick(("Added", "Change", "Additional\nquantity"))
        dated = {"columns": ["start", "end"], "period": ["period"]}.get(self.dates, [])
        goods = ["sku", "item"][self.sku != "column" :][:: pick((1, 1, -1))]
        priced = pick(_PRICES).split()
        middle = pick(([*goods, *dated, *quantities], [*goods, *quantities, *dated], [*quantities, *goods, *dated]))
        extras = ["months"] * (self.agreement.convention != "actual-365" and maybe(0.4)) + ["annual total"] * maybe(
            0.12
        )
        self.columns = ["line"] * maybe(0.25) + middle + priced + extras + ["amount"]

    def deals(self, count):
        random = Random(f"deals {self.seed}")
        for at in range(count):
            number = self.order_shape.format(100000 + self.seed * 10 + at)
            lines = random.randint(10, 15) if self.is_long else random.randint(1, 5)
            has_one_period = self.dates in ("header", "header range", "words")
            yield a_deal(random, self.agreement, number, lines=lines, has_one_period=has_one_period)

    def day(self, day):
        return day.strftime(self.date_shape)

    def figure(self, amount):
        return f"{cents(amount):,}".translate(str.maketrans(",.", self.marks)).replace(" ", "\xa0")

    def money(self, amount):
        return self.money_shape.format(self.figure(amount)).replace(" ", "\xa0")

    def span(self, sale):
        return f"{self.day(sale.start)}{self.range_mark}{self.day(sale.end)}"

    def parts(self, deal):
        words, first = self.words, deal.sales[0]
        headings = [words[name] for name in self.columns]
        merged = None
        if self.is_merged and "start" in self.columns:
            merged = self.columns.index("start"), 2, words["period"]
            headings[merged[0] : merged[0] + 2] = "From", "To"
        elif self.is_merged and "net" in self.columns:
            merged = self.columns.index("list"), 3, "Annual price per unit"
            headings[merged[0] : merged[0] + 3] = "List", "Discount", "Net"
        parts = Parts(words["title"], self._facts(deal), [], headings, merged)
        if self.header == "letter":
            named = {"agreement": deal.agreement.number, "customer": deal.agreement.customer}
            parts.opening.append(words["letter"].format(order=deal.number, date=self.day(deal.day), **named))
        if self.dates == "words":
            parts.opening.append(words["dates in words"].format(start=self.day(first.start), end=self.day(first.end)))
        halves = [deal.sales[: len(deal.sales) // 2], deal.sales[len(deal.sales) // 2 :]]
        groups = list(filter(None, halves)) if self.is_grouped else [deal.sales]
        for name, sales in zip((words["group"], "Further items"), groups, strict=False):
            parts.rows += [("group", [name])] * self.is_grouped
            for sale in sales:
                parts.rows += self._rows(deal, sale)
            parts.rows += [
                ("sum", [f"{name} subtotal", self.money(sum(each.amount for each in sales))])
            ] * self.is_grouped
        tax = cents(deal.total / 5) * self.is_taxed
        parts.totals = [(words["subtotal"], self.money(deal.total)), (words["tax"], self.money(tax))] * self.is_taxed
        parts.totals.append((words["total"], self.money(deal.total + tax)))
        days = {
            "old": deal.agreement.start - timedelta(9),
            "holiday": date(2026, 12, 24),
            "reopening": date(2027, 1, 2),
        }
        said = {name: self.day(day) for name, day in (days | {"valid": deal.day + timedelta(30)}).items()}
        terms = " ".join(Random(self.seed).sample(WORDS["terms"], 4))
        parts.terms = terms.format(small=self.money(35), large=self.money(50000), **said)
        return parts

    def _facts(self, deal):
        words, first = self.words, deal.sales[0]
        facts = [(words["valid"], self.day(deal.day + timedelta(30))), (words["decoy"], "K-448120")]
        if self.header != "letter":
            facts += [(words["order"], deal.number), (words["date"], self.day(deal.day))]
            facts += [(words["customer"], deal.agreement.customer)]
            facts += [(words["agreement"], deal.agreement.number)] * self.names_agreement
        facts += [("Currency", deal.agreement.currency)] * (self.money_shape == "{}") + [("Payment terms", "Net 30")]
        Random(self.seed).shuffle(facts)
        if self.dates == "header":
            facts += [(words["start"], self.day(first.start)), (words["end"], self.day(first.end))]
        return facts + [(words["period"], self.span(first))] * (self.dates == "header range")

    def _rows(self, deal, sale):
        product = sale.product
        item = [product.name + f" ({product.sku})" * (self.sku == "brackets")] + [product.sku] * (self.sku == "under")
        notes = [
            (self.describes, self.words["description"]),
            (self.dates, f"{self.words['period']}: {self.span(sale)}"),
        ]
        cells = {
            "line": str(deal.sales.index(sale) + 1),
            "sku": product.sku,
            "item": "\n".join(item + [text for where, text in notes if where == "under"]),
            "start": self.day(sale.start),
            "end": self.day(sale.end),
            "period": self.span(sale),
            "quantity": str(sale.quantity),
            "prior": "40",
            "after": str(40 + sale.quantity),
            "months": str(deal.agreement.months(sale.start)),
            "yearly": self.money(sale.price),
            "net": self.money(sale.price),
            "monthly": self.money(sale.price / 12),
            "list": self.money(product.list_price),
            "discount": f"{sale.discount}" + "%" * ("%" not in self.words["discount"] or self.is_merged),
            "prorated": self.money(sale.price * sale.factor),
            "annual total": self.money(Decimal(sale.quantity) * sale.price),
            "amount": self.money(sale.amount),
        }
        across = [("across", [text]) for where, text in notes if where == "across"]
        return [("line", [cells[name] for name in self.columns]), *across]
