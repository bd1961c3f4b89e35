"""Each kind of table: our columns, and the headers that stand for them under each profile.

Headers are listed best first, squashed. `quote.name` is a field of that object, `*.name` of any object, and a bare
`name` has no prefix or that of the export's own rows.
"""

from collections.abc import Mapping
from dataclasses import dataclass

CANONICAL, CPQ, ZUORA = "canonical", "salesforce-cpq", "zuora"
PROFILE_NAMES = (CANONICAL, CPQ, ZUORA)
END_FIELDS = ("coterm_end", "term_end", "end")


@dataclass(frozen=True, eq=False)
class Layout:
    name: str
    required: tuple[str, ...]
    optional: tuple[str, ...]
    headers: Mapping[str, Mapping[str, str]]  # by profile, then field

    @property
    def fields(self) -> tuple[str, ...]:
        return self.required + self.optional


_ALIASES = {
    "order": "ordernumber orderno orderid order# orderref",
    "agreement": "agreementnumber agreementno agreementid agreement# contract contractnumber contractid contract# msa",
    "customer": "customername account accountname",
    "raised_by": "seller salesrep",
    "line": "linenumber lineno line# #",
    "sku": "productcode productsku itemcode",
    "item": "itemname productname product",
    "type": "addontype linetype kind",
    "quantity": "qty",
    "unit_price": "price",
    "service_start": "servicestartdate startdate start",
    "coterm_end": "cotermenddate serviceend serviceenddate enddate end",
    "factor": "prorationfactor",
    "extended": "extendedamount extendedprice linetotal amount",
    "narrative": "description notes note comments comment",
    "currency": "currencycode currencyisocode",
    "term_start": "termstartdate currenttermstart",
    "term_end": "termenddate currenttermend",
    "convention": "daycountconvention daycount",
    "price_period_months": "priceperiod",
    "protected_price": "protectedunit protectedunitprice",
    "list_price": "listunit listunitprice",
    "discount_pct": "discount% discountpercent contracteddiscount discount",
    "region": "tenantregion",
    "start": "startdate",
    "end": "enddate",
    "effective_from": "effectivedate validfrom",
    "available_on": "availabledate provisionedon provisioningdate activationdate",
}

_CPQ_AGREEMENT = "*.contractnumber mastercontract.name *.mastercontract *.contract# *.contract *.contractid"
_CPQ_LINES = {
    "order": "*.ordernumber *.quotenumber quote.name quote orderid",
    "agreement": _CPQ_AGREEMENT,
    "order_date": "*.orderdate quote.createddate order.createddate order.effectivedate *.orderstartdate createddate",
    "customer": "*.accountname account.name *.account",
    "raised_by": "*.salesrep salesrep.name salesrep.fullname",
    "line": "number",
    "sku": "*.productcode",
    "item": "*.productname product.name product2.name product",
    "quantity": "effectivequantity orderedquantity",
    "unit_price": "unproratednetprice unproratednetunitprice fulltermnetunitprice fulltermnetprice",
    "service_start": "effectivestartdate startdate servicedate",
    "coterm_end": "effectiveenddate enddate",
    "factor": "proratemultiplier",
    "extended": "nettotal totalprice",
    "narrative": "description linedescription",
    "currency": "*.currencyisocode nettotalcurrency",
    "term_start": "*.contractstartdate mastercontract.startdate contract.startdate",
    "term_end": "*.contractenddate mastercontract.enddate contract.enddate",
    "price_period_months": "defaultsubscriptionterm",
    "upgraded": "*.upgradedsubscription upgradedsubscription.name upgradedsubscription.subscription#",
    "existing": "existing",
}

_ZUORA_AGREEMENT = "subscription.name *.subscriptionname *.subscriptionnumber"
_ZUORA_ORDER = "*.ordernumber order.number amendment.code amendment.name"
_ZUORA_SKU = "*.sku *.productsku rateplancharge.name *.chargename"
_ZUORA_LINES = {
    "order": _ZUORA_ORDER,
    "agreement": _ZUORA_AGREEMENT,
    "order_date": "*.orderdate order.date amendment.contracteffectivedate amendment.createddate",
    "customer": "account.name",
    "sku": _ZUORA_SKU,
    "item": "rateplancharge.name product.name",
    "type": "orderaction.type amendment.type *.amendmenttype",
    "quantity": "delta.quantity rateplancharge.quantity",
    "unit_price": "rateplanchargetier.price rateplancharge.price",
    "service_start": "delta.startdate startdate rateplancharge.effectivestartdate effectivestartdate",
    "coterm_end": "delta.enddate enddate rateplancharge.effectiveenddate effectiveenddate",
    "extended": "*.netamount invoiceitem.chargeamount",
    "narrative": "rateplancharge.description order.description amendment.description",
    "currency": "rateplanchargetier.currency *.currency",
    "term_start": "*.termstartdate",
    "term_end": "*.termenddate",
}

LINES = Layout(
    "lines",
    (
        *("order", "agreement", "order_date", "sku", "type", "quantity", "unit_price"),
        *("service_start", "coterm_end", "extended"),
    ),
    (
        *("line", "customer", "raised_by", "item", "factor", "narrative", "currency", "term_start", "term_end"),
        *("convention", "rounding", "price_period_months", "protected_price", "list_price", "discount_pct"),
    ),
    {CANONICAL: _ALIASES, CPQ: _CPQ_LINES, ZUORA: _ZUORA_LINES},
)
SUBSCRIPTIONS = Layout(
    "subscriptions",
    ("agreement", "convention", "term_start", "term_end"),
    ("customer", "region", "currency", "rounding", "price_period_months", "stated_length", "withdrawn"),
    {CANONICAL: _ALIASES, CPQ: _CPQ_LINES, ZUORA: _ZUORA_LINES},
)
SCHEDULES = Layout(
    "schedules",
    ("agreement", "effective_from", "discount_pct", "sku"),
    ("item", "protected_price", "list_price", "price_book", "withdrawn"),
    {CANONICAL: _ALIASES},
)
ENTITLEMENTS = Layout(
    "entitlements",
    ("agreement", "sku", "start"),
    ("end", "withdrawn"),
    {
        CANONICAL: _ALIASES,
        CPQ: {
            "agreement": _CPQ_AGREEMENT,
            "sku": "*.productcode product *.productname product.name",
            "start": "startdate subscriptionstartdate",
            "end": "enddate subscriptionenddate",
            "held": "quantity",
            "terminated": "terminateddate",
        },
        ZUORA: {
            "agreement": _ZUORA_AGREEMENT,
            "sku": _ZUORA_SKU,
            "start": "*.effectivestartdate",
            "end": "*.effectiveenddate",
        },
    },
)
PROVISIONING = Layout(
    "provisioning",
    ("agreement", "order", "sku", "available_on"),
    ("line", "withdrawn"),
    {
        CANONICAL: _ALIASES,
        ZUORA: {
            "agreement": _ZUORA_AGREEMENT,
            "order": _ZUORA_ORDER,
            "sku": _ZUORA_SKU,
            # The subscription's own activation date is the last resort: an amendment has one of its own.
            "available_on": "orderaction.serviceactivationdate amendment.serviceactivationdate *.serviceactivationdate",
        },
    },
)
RECORD_LAYOUTS = (SUBSCRIPTIONS, SCHEDULES, ENTITLEMENTS, PROVISIONING)
