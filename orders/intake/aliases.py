"""The names that people give our columns, squashed and best first. Forms and tables of every kind share them."""

ALIASES = {
    "order": "ordernumber orderno orderid order# orderref",
    "agreement": "agreementnumber agreementno agreementid agreement# contract contractnumber contractid contract# msa",
    "customer": "customername account accountname",
    "raised_by": "seller salesrep",
    "line": "linenumber lineno line# # no ln",
    "sku": "productcode productsku itemcode",
    "item": "itemname productname product",
    "type": "addontype linetype kind",
    "quantity": "qty",
    "prior_quantity": "priorqty previousquantity",
    "unit_price": "price",
    "prorated_unit_price": "proratedprice",
    "service_start": "servicestartdate startdate start",
    "coterm_end": "cotermenddate serviceend serviceenddate enddate end",
    "factor": "prorationfactor",
    "extended": "extendedamount extendedprice linetotal amount",
    "narrative": "description notes note comments comment",
    "sales_notes": "salesnote ordernotes quotenotes",
    "order_type": "quotetype",
    "order_total": "quotetotal",
    "currency": "currencycode currencyisocode ccy curr ordercurrency",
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


def names_of(column: str) -> list[str]:
    """The column's own name and its aliases."""
    return [column.replace("_", ""), *ALIASES.get(column, "").split()]
