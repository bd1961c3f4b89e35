"""The names that a source gives for the customer."""

from dataclasses import replace

from orders.intake.accounting.findings import Findings
from orders.intake.accounting.parties import buyer_given, party_given
from orders.intake.errors import quoted
from orders.intake.limits import MAX_NAME
from rulebook.engine.facts import Order
from rulebook.engine.identifiers import LEGAL_FORM, may_be_one_customer


class Customers(Findings):
    def __init__(self, order: Order) -> None:
        super().__init__(order)
        self._customers: set[str] = set()  # the names that its rows label as the customer's
        self._buyers: dict[int, dict[str, str]] = {}  # by the rank of their label, each name with its text
        self._parties: dict[str, str] = {}  # names that may be the customer's, each with its text

    def buyer(self, text: str) -> None:
        """The text may be a label such as Sold to, and a name."""
        rank, name = buyer_given(text)
        if rank:
            self._buyers.setdefault(rank, {}).setdefault(name, text)

    def party(self, text: str) -> None:
        """Likewise, for a label such as Company. Only a second Customer counts beside the order's own."""
        if not self.order.customer:
            if name := party_given(text):
                self._parties.setdefault(name, text)
        elif text[:4].lower() in ("cust", "clie") and LEGAL_FORM.search(name := party_given(text)):
            self._buyers.setdefault(1, {}).setdefault(name, text)

    def name_the_customer(self) -> None:
        """An order that names none takes the one that was entered, so that it is compared with the record's."""
        buyers = self._buyers[max(self._buyers)] if self._buyers else {}
        if not (buyers or self.order.customer or len(self._customers) == 1):
            buyers = self._parties
        entered = next(iter(self._customers if len(self._customers) == 1 else buyers), "")
        customer = self.order.customer or entered[:MAX_NAME]
        for name, text in buyers.items():
            if not may_be_one_customer(name, customer):
                self.hold(text, f"is another company than {quoted(customer)}")
        if customer != self.order.customer:
            self.order = replace(self.order, customer=customer)
