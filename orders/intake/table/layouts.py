"""A kind of table, and the table of lines: our columns, and the headers that stand for them under each profile.

Headers are listed best first, squashed. `quote.name` is a field of that object, `*.name` of any object, and a bare
`name` has no prefix or that of the export's own rows.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from orders.intake.aliases import ALIASES, LINE_COLUMNS

CANONICAL, CPQ, ZUORA = "canonical", "salesforce-cpq", "zuora"
PROFILE_NAMES = (CANONICAL, CPQ, ZUORA)
END_FIELDS = ("coterm_end", "term_end", "end")


@dataclass(frozen=True, eq=False)
class Layout:
    name: str
    required: tuple[str, ...]
    optional: tuple[str, ...]
    headers: Mapping[str, Mapping[str, str]]  # by profile, then field
    helpers: tuple[str, ...] = ()  # a vendor's columns that are read to work out ours
    settings: tuple[str, ...] = ()  # fields that a command's options may give
    needs_one_of: tuple[str, ...] = ()
    never: tuple[str, ...] = ()  # a table with one of these columns is of another kind
    cpq_signs: tuple[str, ...] = ()  # squashed headers that mark it as CPQ's export
    cpq_defaults: tuple[tuple[str, str], ...] = ()  # for columns that such an export may lack

    @property
    def fields(self) -> tuple[str, ...]:
        return self.required + self.optional


_CPQ_AGREEMENT = "*.contractnumber mastercontract.name *.mastercontract *.contract# *.contract *.contractid"
_CPQ_LINES = {
    "order": "*.ordernumber *.quotenumber quote.name quote.number quote# quote orderid",
    "agreement": _CPQ_AGREEMENT,
    "order_date": "*.orderdate quote.createddate order.createddate order.effectivedate *.orderstartdate createddate",
    "order_type": "order.type quote.type",
    "order_total": "order.totalamount *.orderamount quote.netamount netamount",
    "sales_notes": "quote.notes notes order.description",
    "customer": "*.accountname account.name *.account",
    "raised_by": "*.salesrep salesrep.name salesrep.fullname",
    "line": "number",
    "sku": "*.productcode",
    "item": "*.productname product.name product2.name product",
    "quantity": "effectivequantity orderedquantity",
    "unit_price": "unproratednetprice unproratednetunitprice fulltermnetunitprice fulltermnetprice",
    "prorated_unit_price": "netprice netunitprice",
    "prior_quantity": "priorquantity",
    "bundled": "bundled",
    "group": "segmentlabel",
    "service_start": "effectivestartdate startdate servicedate",
    "coterm_end": "effectiveenddate enddate",
    "factor": "proratemultiplier",
    "extended": "nettotal totalprice",
    "narrative": "description linedescription",
    "currency": "*.currencyisocode nettotalcurrency",
    "term_start": "*.contractstartdate mastercontract.startdate contract.startdate",
    "term_end": "*.contractenddate mastercontract.enddate contract.enddate",
    "line_period": "defaultsubscriptionterm product.subscriptionterm",
    "upgraded": "*.upgradedsubscription upgradedsubscription.name upgradedsubscription.subscription#",
    "existing": "existing",
    "revised": "revisedorderproduct revisedorderproduct.orderitemnumber revisedorderproduct.orderproductnumber",
    "action": "contractaction",
    "new_total": "quantity",
    "optional": "optional",
    "subscription_pricing": "subscriptionpricing product.subscriptionpricing",
    "charge_type": "chargetype product.chargetype",
    "pricing_method": "pricingmethod product.pricingmethod",
    "schedule_type": "discountscheduletype discountschedule.type",
    "term_type": "subscriptiontype productsubscriptiontype",
    "evergreen": "*.evergreen",
    "quote_start": "quote.startdate",
    "quote_end": "quote.enddate",
}

_ZUORA_AGREEMENT = "subscription.name *.subscriptionname *.subscriptionnumber"
_ZUORA_ORDER = "*.ordernumber order.number amendment.code amendment.name"
_ZUORA_SKU = "*.sku *.productsku rateplancharge.name *.chargename"
_ZUORA_LINES = {
    "order": _ZUORA_ORDER,
    "agreement": _ZUORA_AGREEMENT,
    "order_date": "*.orderdate order.date amendment.contracteffectivedate amendment.createddate",
    "customer": "account.name subscriptionowneraccount.name subscriptionowner.name",
    "sku": _ZUORA_SKU,
    "item": "rateplancharge.name product.name",
    "type": "orderaction.type amendment.type *.amendmenttype",
    "quantity": "orderdeltaquantity.quantity delta.quantity quantity rateplancharge.quantity",
    "unit_price": "rateplanchargetier.price rateplancharge.price",
    "service_start": "orderdeltatcb.startdate orderdeltatcv.startdate delta.startdate startdate "
    "rateplancharge.effectivestartdate effectivestartdate",
    "coterm_end": "orderdeltatcb.enddate orderdeltatcv.enddate delta.enddate enddate "
    "rateplancharge.effectiveenddate effectiveenddate",
    "extended": "orderdeltatcb.netamount orderdeltatcv.netamount *.netamount invoiceitem.chargeamount",
    "narrative": "rateplancharge.description amendment.description",
    "sales_notes": "order.description amendment.description",
    "currency": "rateplanchargetier.currency *.currency",
    "term_start": "*.termstartdate",
    "term_end": "*.termenddate",
    "gross": "orderdeltatcb.grossamount orderdeltatcv.grossamount *.grossamount",
    "price_base": "rateplancharge.listpricebase *.listpricebase",
    "price_base_months": "*.specificlistpricebase",
    "billing_period": "rateplancharge.billingperiod *.billingperiod",
    "billing_months": "*.specificbillingperiod",
    "charge_type": "rateplancharge.chargetype *.chargetype rateplancharge.type",
    "pricing_method": "rateplancharge.chargemodel *.chargemodel rateplancharge.model",
    "term_type": "*.termtype",
}

LINES = Layout(
    "lines",
    tuple(name for name, column in LINE_COLUMNS.items() if column.is_required),
    tuple(name for name, column in LINE_COLUMNS.items() if not column.is_required),
    {CANONICAL: ALIASES, CPQ: _CPQ_LINES, ZUORA: _ZUORA_LINES},
    helpers=(
        *("line_period", "upgraded", "existing", "revised", "action", "new_total", "optional", "subscription_pricing"),
        *("charge_type", "pricing_method", "schedule_type", "term_type", "evergreen", "quote_start", "quote_end"),
        *("gross", "price_base", "price_base_months", "billing_period", "billing_months"),
    ),
)
