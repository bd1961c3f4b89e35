"""Our columns, and the names that people give them. Forms and tables of every kind share them."""

from typing import NamedTuple

TEXT, PROSE, DAY, FIGURE, AMOUNT = "text", "prose", "day", "figure", "amount"  # an amount is money that is charged


class Column(NamedTuple):
    holds: str
    aliases: str  # squashed, and best first
    is_required: bool = False
    is_shared: bool = False  # every row of an order must agree on it
    is_plain: bool = False  # it fills the Line's field of the same name, with no rule of its own


LINE_COLUMNS = {
    "order": Column(TEXT, "ordernumber orderno orderid order# orderref", is_required=True),
    "agreement": Column(
        TEXT,
        "agreementnumber agreementno agreementid agreement# contract contractnumber contractid contract# msa",
        is_required=True,
        is_shared=True,
    ),
    "order_date": Column(DAY, "", is_required=True, is_shared=True),
    "sku": Column(TEXT, "productcode productsku itemcode", is_required=True),
    "quantity": Column(FIGURE, "qty", is_required=True),
    "unit_price": Column(AMOUNT, "price", is_required=True),
    "service_start": Column(DAY, "servicestartdate startdate start", is_required=True),
    "coterm_end": Column(DAY, "cotermenddate serviceend serviceenddate enddate end", is_required=True),
    "extended": Column(AMOUNT, "extendedamount extendedprice linetotal amount", is_required=True),
    "type": Column(TEXT, "addontype linetype kind"),
    "line": Column(TEXT, "linenumber lineno line# # no ln"),
    "customer": Column(TEXT, "customername account accountname client clientname", is_shared=True),
    "raised_by": Column(TEXT, "seller salesrep", is_shared=True),
    "item": Column(PROSE, "itemname productname product"),
    "factor": Column(FIGURE, "prorationfactor"),
    "narrative": Column(PROSE, "description notes note comments comment"),
    "currency": Column(TEXT, "currencycode currencyisocode ccy curr ordercurrency"),
    "prorated_unit_price": Column(AMOUNT, "proratedprice"),
    "prior_quantity": Column(FIGURE, "priorqty previousquantity", is_plain=True),
    "bundled": Column(TEXT, ""),
    "group": Column(TEXT, "", is_plain=True),
    "order_type": Column(TEXT, "quotetype", is_shared=True),
    "order_total": Column(AMOUNT, "quotetotal", is_shared=True),
    "sales_notes": Column(PROSE, "salesnote ordernotes quotenotes"),
    "term_start": Column(DAY, "termstartdate currenttermstart", is_shared=True),
    "term_end": Column(DAY, "termenddate currenttermend", is_shared=True),
    "convention": Column(TEXT, "daycountconvention daycount", is_shared=True),
    "rounding": Column(TEXT, "", is_shared=True),
    "price_period_months": Column(TEXT, "priceperiod", is_shared=True),
    "protected_price": Column(FIGURE, "protectedunit protectedunitprice"),
    "list_price": Column(FIGURE, "listunit listunitprice"),
    "discount_pct": Column(FIGURE, "discount% discountpercent contracteddiscount discount", is_shared=True),
}
PLAIN_COLUMNS = {name: column.holds for name, column in LINE_COLUMNS.items() if column.is_plain}
ALIASES = {name: column.aliases for name, column in LINE_COLUMNS.items()} | {
    "region": "tenantregion",
    "start": "startdate",
    "end": "enddate",
    "effective_from": "effectivedate validfrom",
    "available_on": "availabledate provisionedon provisioningdate activationdate",
}


def columns_holding(*kinds: str) -> tuple[str, ...]:
    return tuple(name for name, column in LINE_COLUMNS.items() if column.holds in kinds)


def names_of(column: str) -> list[str]:
    """The column's own name and its aliases."""
    return [column.replace("_", ""), *ALIASES.get(column, "").split()]
