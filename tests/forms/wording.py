"""The words that layouts choose from. A heading may hold a line break."""

WORDS = {
    name: tuple(text.split("|"))
    for name, text in {
        "title": "Order Form|Quotation|Subscription Amendment|Add-On Order|Sales Order|Upgrade proposal|Change Request",
        "order": "Order No.|Order Form #|Quote Number|Reference|Our ref|Amendment ID|Document number|Proposal no.|SO #|"
        "Order reference|Estimate #|Transaction ID",
        "agreement": "Agreement|Contract #|MSA No.|Master Agreement Ref|Subscription number|Framework agreement|"
        "Parent contract|Governing agreement|Existing contract|Licence agreement no.",
        "date": "Date|Order date|Issued|Quote date|Date of issue|Created on|Prepared on|Issue Date|Amendment date",
        "customer": "Customer|Bill To|Sold to|Client|Prepared for|Licensee|Account name|Subscriber|Customer legal name",
        "valid": "Valid until|Quote expires|Offer valid through|Expiration Date|Please sign by|Price held until",
        "decoy": "PO number|Customer no.|VAT ID|Account ID|Your reference|Opportunity|Cost centre",
        "start": "Start date|Service start|Starts|Effective from|Commencement|Begin|Term Start|Activation date|From",
        "end": "End date|Service end|Ends|Co-term date|Through|Term End|Until|Licence expiry|To",
        "period": "Service period|Term|Subscription dates|Coverage|Period|Licence term|Billing period",
        "line": "#|Line|Pos.|No.",
        "sku": "SKU|Product code|Part number|Item #|Code|Article|Catalogue no.|Material|Product ID",
        "item": "Product|Description|Item|Service|Subscription|Product name|Module|Offering|What you get|Licence",
        "quantity": "Qty|Quantity|Seats|Units|Users|No. of licences|Added|Additional\nquantity|Volume|Qty.",
        "yearly": "Annual unit price|Unit price\n(per year)|Price / yr|Rate p.a.|Yearly price|Annual fee\nper unit|"
        "Net price\nper year|Unit price|Price|Sales price|Per seat, annually",
        "monthly": "Monthly unit price|Price / user / month|Unit price\nper month|Monthly rate|Per month|Unit price|"
        "Monthly fee\nper licence",
        "list": "List price|Annual list price|List\n(per year)|Standard rate|MSRP|Catalogue price",
        "discount": "Discount|Disc. %|Discount (%)|% off|Saving",
        "net": "Net price|Your price|Net unit|Discounted price|Contract rate",
        "prorated": "Prorated unit price|Pro-rata price|Unit price\nfor the term|Co-term price",
        "amount": "Amount|Total|Line total|Extended price|Net total|Subtotal|Fees|Total price|Prorated\namount|Charge|"
        "Due for term|Cost|Order value",
        "annual total": "Annual total|Annual value|Annualised fees",
        "months": "Months|Term\n(months)|Months remaining",
        "prior": "Current qty|Existing seats|Held today",
        "after": "New total|Total seats after|Revised qty",
        "subtotal": "Subtotal|Total before tax|Net total|Total excl. VAT|Total fees|Sub-total",
        "total": "Total|Order total|Grand total|Amount due|Total payable|Total for this order|Total contract value|"
        "Your investment|Balance due|Total prorated fees",
        "tax": "VAT 20%|Sales tax (20%)|Tax|GST @ 20%|Estimated tax",
        "group": "Platform subscriptions|Additional modules|Seats|Add-ons|Core|Enterprise services",
        "description": "Named user, web and mobile|Includes standard support and 5 GB of storage for each user|"
        "Hosted in our shared cloud|Per tenant|Gives access to all reports, with exports to CSV",
        "dates in words": "The subscriptions below start on {start} and end on {end}.|"
        "These licences are added for the period {start} to {end}, in line with your renewal.|"
        "Service begins {start} and continues through {end}.|"
        "The added seats will be available from {start} until the end of the current term on {end}.|"
        "With effect from {start}, the Customer orders the items below, which co-terminate on {end}.|"
        "Fees are charged from {start} up to and including {end}.",
        "letter": "This Order Form {order}, dated {date}, is made under Agreement {agreement} between us and "
        "{customer}.|"
        "Amendment no. {order} is entered into on {date} by {customer} and amends contract {agreement}.|"
        "We are pleased to confirm order {order} of {date} for {customer} under your agreement (ref. {agreement}).",
        "terms": "Late payments bear interest at 1.5% a month or {small}, whichever is higher.|"
        "Our liability is limited to {large} in any year.|The master agreement signed on {old} governs this order.|"
        "Support is closed from {holiday} to {reopening} for the holidays.|Usage above the allowance is billed at "
        "{small} per thousand calls.|Subscriptions renew for twelve months unless notice is given 30 days before.|"
        "This quote is valid until {valid}.|Orders above {large} need a purchase order.",
    }.items()
}
DATE_SHAPES = (
    "%Y-%m-%d",
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%d.%m.%Y",
    "%-d %B %Y",
    "%b %-d, %Y",
    "%d-%b-%Y",
    "%B %-d, %Y",
    "%d %b %y",
)
MONEY_SHAPES = {
    "USD": ("${}", "USD {}", "{}", "$ {}", "US${}"),
    "GBP": ("£{}", "{}", "GBP {}"),
    "EUR": ("{} €", "€ {}", "{}", "EUR {}", "{} EUR"),
}
