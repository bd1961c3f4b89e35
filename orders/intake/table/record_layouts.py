"""Each kind of table of records, and the headers that stand for our columns in each vendor's export."""

from orders.intake.aliases import ALIASES
from orders.intake.table.layouts import CANONICAL, CPQ, LINES, ZUORA, Layout

_CPQ_LINES, _ZUORA_LINES = LINES.headers[CPQ], LINES.headers[ZUORA]
_NAMES = ALIASES | {
    "unit_price": "price pricepaid",
    "list_price": "listunit listunitprice",
    "partner_discount_pct": "partnerdiscount partnerdiscount% partnerdiscountpercent",
    "reduction_limit_pct": "reductionlimit reductionlimit%",
    "price_book": "pricebookname",
    "description": "productdescription",
    "charge": "chargetype",
    "tier_schedule": "discountschedule",
    "approved_by": "approver",
    "reference": "ref approvalreference",
    "max_quantity": "maxqty maximumquantity",
    "expires_on": "expirationdate expirydate",
}
_CPQ_BOOK = "*.pricebookname pricebook2.name pricebook.name"
_CPQ_PRODUCT = {
    "sku": "*.productcode",
    "currency": "*.currencyisocode *.currency netpricecurrency listpricecurrency pricecurrency",
    "price_period_months": "*.defaultsubscriptionterm product.subscriptionterm product2.subscriptionterm",
}
_CPQ_CONTRACT = {field: _CPQ_LINES[field] for field in ("agreement", "customer", "term_start", "term_end")} | {
    "currency": f"contract.currencyisocode *.contractcurrency {_CPQ_PRODUCT['currency']}",
    "evergreen": "*.evergreen",
    "price_book": f"{_CPQ_BOOK} contract.pricebook",
}
_ZUORA_SUBSCRIPTION = {
    field: _ZUORA_LINES[field] for field in ("agreement", "customer", "term_start", "term_end", "currency", "term_type")
} | {"version": "subscription.version", "status": "subscription.status"}
_SETTINGS = ("convention", "rounding", "price_period_months")  # no billing system exports these

SUBSCRIPTIONS = Layout(
    "subscriptions",
    ("agreement", "term_start", "term_end"),
    (*_SETTINGS, "customer", "region", "currency", "price_book", "evergreen", "stated_length", "withdrawn"),
    {
        CANONICAL: _NAMES,
        CPQ: _CPQ_CONTRACT
        | {
            "term_start": f"{_CPQ_CONTRACT['term_start']} startdate",
            "term_end": f"{_CPQ_CONTRACT['term_end']} enddate",
            "price_period_months": "defaultsubscriptionterm",
        },
        ZUORA: _ZUORA_SUBSCRIPTION,
    },
    helpers=("term_type", "version", "status"),
    settings=_SETTINGS,
    never=("order", "sku"),
    cpq_signs=("contractstartdate",),
)
SCHEDULES = Layout(
    "schedules",
    ("agreement", "effective_from", "discount_pct", "sku"),
    ("item", "protected_price", "list_price", "price_book", "price_from", "charge", "price_period_months", "withdrawn"),
    {CANONICAL: _NAMES},
)
_ZUORA_CHARGE = ("price_base", "price_base_months", "billing_period", "billing_months", "charge_type", "pricing_method")
ENTITLEMENTS = Layout(
    "entitlements",
    ("agreement", "sku", "start"),
    ("end", "quantity", "unit_price", "discount_pct", "partner_discount_pct", "withdrawn"),
    {
        CANONICAL: _NAMES,
        CPQ: _CPQ_PRODUCT
        | _CPQ_CONTRACT
        | {
            "sku": "*.productcode product *.productname product.name",
            "start": "startdate subscriptionstartdate",
            "end": "enddate subscriptionenddate",
            "quantity": "quantity",
            "unit_price": _CPQ_LINES["unit_price"],
            "net_price": "netprice netunitprice",
            "factor": "proratemultiplier",
            "discount_pct": "additionaldiscount additionaldisc discount",
            "terminated": "terminateddate",
            "segment_start": "segmentstartdate",
            "segment_end": "segmentenddate",
            "segment_quantity": "segmentquantity",
            "bundled": "bundled",
            "reference": "subscription# subscriptionnumber name",
        },
        ZUORA: {field: _ZUORA_LINES[field] for field in ("sku", "unit_price", *_ZUORA_CHARGE)}
        | _ZUORA_SUBSCRIPTION
        | {
            "start": "*.effectivestartdate",
            "end": "*.effectiveenddate",
            "quantity": "rateplancharge.quantity quantity",
            "reference": "*.chargenumber",
        },
    },
    helpers=(
        *("customer", "term_start", "term_end", "currency", "evergreen", "price_book", "term_type", "version"),
        *("net_price", "factor", "price_period_months", "terminated", "bundled", "reference", *_ZUORA_CHARGE),
        *("segment_start", "segment_end", "segment_quantity", "status"),
    ),
    settings=("convention", "rounding"),
    never=("extended",),
    cpq_signs=("contractstartdate", "subscription#", "netprice", "terminateddate"),
)
PROVISIONING = Layout(
    "provisioning",
    ("agreement", "order", "sku", "available_on"),
    ("line", "withdrawn"),
    {
        CANONICAL: _NAMES,
        ZUORA: {field: _ZUORA_LINES[field] for field in ("agreement", "order", "sku")}
        # The subscription's own activation date is the last resort: an amendment has one of its own.
        | {"available_on": "orderaction.serviceactivationdate amendment.serviceactivationdate *.serviceactivationdate"},
    },
)
PRICE_BOOKS = Layout(
    "price_books",
    ("price_book", "sku", "list_price"),
    (
        *("currency", "effective_from", "item", "description", "charge"),
        *("price_period_months", "percent", "tier_schedule", "withdrawn"),
    ),
    {
        CANONICAL: _NAMES,
        CPQ: _CPQ_PRODUCT
        | {
            "price_book": f"{_CPQ_BOOK} pricebook2id",
            "list_price": "*.listprice *.unitprice",
            "item": "*.productname product2.name product.name",
            "description": "*.productdescription product2.description product.description",
            "price_period_months": "*.subscriptionterm *.defaultsubscriptionterm",
            "percent": "*.subscriptionpercent *.percentoftotal",
            "tier_schedule": "discountschedule.name *.schedulename *.discountschedule",
            "subscription_pricing": "*.subscriptionpricing",
            "charge_type": "*.chargetype",
            "pricing_method": "*.pricingmethod",
            "term_type": "*.subscriptiontype",
            "active": "isactive active pricebookentry.isactive pricebookentry.active",
            "book_active": "pricebook2.isactive pricebook.active",
        },
    },
    helpers=("subscription_pricing", "charge_type", "pricing_method", "term_type", "active", "book_active"),
    never=("agreement",),
    cpq_signs=("pricebookname", "pricebook2name", "subscriptionpricing"),
    cpq_defaults=(("price_book", "Standard Price Book"),),
)
TIERS = Layout(
    "tiers",
    ("tier_schedule", "from_quantity", "discount_pct"),
    ("mode", "counts", "withdrawn"),
    {
        CANONICAL: _NAMES,
        CPQ: {
            "tier_schedule": "*.schedulename schedule.name discountschedule.name schedule",
            "from_quantity": "*.lowerbound",
            "discount_pct": "*.discount",
            "mode": "schedule.type discountschedule.type type",
            "upper_bound": "*.upperbound",
            "discount_unit": "*.discountunit",
        },
    },
    helpers=("upper_bound", "discount_unit"),
    cpq_signs=("lowerbound",),
)
CONTRACTED_PRICES = Layout(
    "contracted_prices",
    ("customer", "sku"),
    ("unit_price", "discount_pct", "currency", "effective_from", "expires_on", "withdrawn"),
    {
        CANONICAL: _NAMES,
        CPQ: _CPQ_PRODUCT
        | {
            "customer": _CPQ_LINES["customer"],
            "unit_price": "*.price",
            "discount_pct": "*.discount",
            "effective_from": "*.effectivedate",
            "tier_schedule": "discountschedule.name *.discountschedule",
        },
    },
    helpers=("tier_schedule",),
    needs_one_of=("unit_price", "discount_pct"),
    never=("agreement", "order", "quantity", "price_book"),
    cpq_signs=("expirationdate", "contractedprice#", "contractedpricenumber", "contractedpricename"),
)
_CLAUSES = (
    *("convention", "rounding", "reductions", "reduction_limit_pct"),
    *("discount_pct", "partner_discount_pct", "price_book", "tolerance"),
)
CLAUSES = Layout(
    "clauses",
    ("agreement",),
    (*_CLAUSES, "withdrawn"),
    {CANONICAL: _NAMES},
    needs_one_of=(*_CLAUSES, "withdrawn"),
    never=("sku", "item", "order", "term_start", "term_end", "start", "effective_from"),
)
EXCEPTIONS = Layout(
    "exceptions",
    ("agreement", "order", "sku", "approved_by", "reference"),
    ("unit_price", "discount_pct", "charged_from", "ends_on", "max_quantity", "approved_on", "withdrawn"),
    {CANONICAL: _NAMES},
)
RECORD_LAYOUTS = (
    *(SUBSCRIPTIONS, SCHEDULES, ENTITLEMENTS, PROVISIONING),
    *(PRICE_BOOKS, TIERS, CONTRACTED_PRICES, CLAUSES, EXCEPTIONS),
)
