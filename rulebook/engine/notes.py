"""Every sentence that a check can say: a code and a fixed template, within the cap (C-10)."""

from dataclasses import dataclass

from rulebook.engine.readings import Doubt

# A code that starts with "held-" is the reason for a hold; any other only informs.
TEMPLATES = {
    "held-no-term": "No term record covers this order, stored or printed.",
    "held-no-schedule": "There is no price schedule or price book for this order, stored or printed.",
    "held-convention": "The day-count convention is {problem}.",
    "held-rounding": 'The rounding "{rounding}" is not known.',
    "held-quantity": "The quantity, {quantity}, is zero, or is not a whole number.",
    "held-precision": "{figure} is finer than the smallest unit of {currency}.",
    "held-currency": "The line is in {line_currency} and the schedule is in {currency}.",
    "held-sku": "{sku} is not in the price schedule or the price book.",
    "held-no-basis": "The records give no usable {missing} for {sku}.",
    "held-thirteen-months": "The term begins mid-month, so whole-months counts 13 months of a 12-month term.",
    "held-kind": "The kind is in doubt, and it changes the result: {reason}.",
    "held-start": "The effective start is in doubt, and it changes the result: {reason}.",
    "held-total": "The printed total, {total}, is not the sum of the lines.",
    "held-duplicate-lines": "More than one line is numbered {numbers}.",
    "held-rows-disagree": "The order's rows disagree on: {fields}.",
    "held-record-differs": "The order prints {field} as {printed}; the stored record, which was used, has {stored}.",
    "held-term-not-stored": "No stored term covers the order date. The printed term, {printed}, was used.",
    "held-printed-price": "The order's own copy of the prices and the stored prices give {sku} different results.",
    "held-renewal": "This is a renewal, and only changes within a term can be checked.",
    "held-type": 'The type "{type}" does not describe a change that the rulebook knows, with this quantity.',
    "held-evergreen": "The contract is evergreen, so it has no term to end with.",
    "held-undated": "The line has no dates, and {sku} is not on record as a one-time charge.",
    "held-charge": "The line says that its charge is {claimed}, but {sku} is on record as {recorded}.",
    "held-earlier-term": "The line's dates are inside an earlier term, {term}.",
    "held-pricing": "{sku} is priced in a way that cannot be checked: {detail}.",
    "held-negative": "A negative {figure} is not understood on this line.",
    "held-price-book": "The agreement names no price book, and there are several in {currency}: {names}.",
    "held-period": "The line's price is for {printed} month(s), but the record's is for {recorded}.",
    "held-reductions": "The clauses do not say whether this agreement allows reductions.",
    "held-swap": "The agreement allows a reduction only in a swap, and another line of the swap is held.",
    "held-holding": "The quantity held changes the result, and {problem}.",
    "held-percentage": "A percentage is taken of the order's additions and reductions, and {problem}.",
    "held-bundle": "The line is included in a bundle, but no line of the order is paid for.",
    "held-bundled-removal": "The line is a free removal from a bundle, but {sku} is held at a price.",
    "held-run": "The quantity of {sku} falls from one row of its ramp to the next.",
    "held-exception": "The exception {reference} cannot be applied: {problem}.",
    "held-repeated-line": "Lines {numbers} are the same in every figure, date and word.",
    "held-item-name": 'Line {number} has the SKU {sku}, but "{item}" is the name of {other}.',
    "held-customer": "The order is for {printed}, but the agreement is with {stored}.",
    "held-other-customer": "The order is for {detail}, which has an agreement of its own on record.",
    "held-provisioned-line": "Provisioning is on record for {detail}, and the order has no such line. Load it anew.",
    "held-provisioned-order": "Provisioning is on record for {detail}, and the order's number is nearly that.",
    "held-agreement-name": "The agreement is not stored under this name, which contains {detail}.",
    "held-order-date": "The order is dated {day}, well outside the term that it names, {term}.",
    "bundled": "The line is included in a bundle and charges nothing. Only its dates were checked.",
    "exception-applied": "The line was judged against the exception {reference}, approved by {approver}.",
    "exception-exceeded": "The exception {reference} covers at most {most}, so it does not cover this line.",
    "shared-discount": "No discount is on record. The line takes the {percent}% that all the holdings share.",
    "default-mode": 'The tiers "{name}" have no mode or Type on record, so the default was used: volume.',
    "default-period": "{sku} has no price period or Subscription Term on record, so the agreement's was used.",
    "default-charge": "{sku} has no charge or Subscription Pricing on record, so the default was used: recurring.",
    "within-tolerance": "The amount is out by {gap}, which is within the recorded tolerance.",
    "period-ignored": "{sku} is priced for {months} month(s), which {convention} does not take into account.",
    "held-outdated": "{detail} These are the lines that it last gave.",
    "held-unread-quote": "Its quote in Salesforce cannot be read: {detail}.",
    "held-unaccounted": "The lines do not account for all of the source: {detail}",
    "held-repeated-order": "Every line equals a line of order {detail}, on the same agreement.",
    "held-number-clash": "Another order arrived under this number: {detail}",
    "held-sources-differ": "The form and the export differ: {detail}",
    "source-differs-after-review": "The review stands, but a later source would hold the order. {detail}",
    "records-differ-after-review": "The review stands, and the order is marked. {detail}",
    "held-unsure": "The line could not be read for certain: {detail}",
    "scanned": "The order was read from a scan. Compare it with the original.",
    "printed-record-used": "No {parts} is stored for this agreement, so the order's own copy was used.",
    "order-date-outside-term": "The order date is outside the term that was used, {term}.",
    "term-not-twelve-months": "The term is not twelve months long. {convention} takes prices as per {period}.",
    "stated-length-differs": 'The term record gives its length as "{stated}", but its dates are {term}.',
    "start-on-last-day": "The add-on starts on the term's last day, which C-3 counts as outside the term.",
    "errors-cancel": "The errors cancel, so the gap is zero. The finding stands.",
    "also-fails": "The line also fails {rules}.",
    "type-miscoded": "The line is coded {coded} but was read as {kind}. Its price is right for that.",
    "start-moved": "The add-on was available from {start}, not {printed}. The line ties from that day.",
    "kind-differs": "The line is coded {coded}, but the {source} gives {kind}.",
    "start-differs": "The printed start is {printed}, but the {source} gives {start}.",
    "doubt-immaterial": "The {point} is in doubt, but every reading gives this result.",
    "record-overrules-narrative": "The {record} record gives {recorded} and was used; the narrative reads {read}.",
    "same-new-sku": "{sku} is new on another line. Kind is judged as things stood before the order.",
    "house-limit": 'The line is outside a house limit: "{limit}" ({measured}).',
    "cause-initial-term-end": "The printed end is the initial term's end.",
    "cause-earlier-term-end": "The printed end is an earlier term's end.",
    "cause-anniversary": "The printed end is the add-on's own anniversary.",
    "cause-exclusive-end": "An exclusive end date would produce this: the line is one day out.",
    "cause-order-date": "Prorating from the order date would produce this figure.",
    "cause-printed-start": "Prorating from the printed start, not the effective start, would produce this figure.",
    "cause-other-basis": "The unit price is the one for {kind}.",
    "cause-earlier-step": "The unit price is the one for an earlier step of the ramp.",
    "cause-list-price": "The unit price is the list price, without the contracted discount.",
    "cause-convention": "The printed figure matches another convention: {names}.",
    "cause-rounding": "The difference is rounding: the printed figure is consistent with {names}.",
}

DOUBT_REASONS = {
    Doubt.VAGUE: "the narrative speaks of it without settling it",
    Doubt.AMBIGUOUS_DATE: "the date in the narrative can be read in more than one way",
    Doubt.CONFLICT: "the narrative contradicts itself",
    Doubt.WEAK_EVIDENCE: "the narrative may differ from the columns, but not clearly enough to overrule them",
    Doubt.OTHER_LANGUAGE: "the narrative does not seem to be in English",
    Doubt.TOO_LONG: "the narrative is longer than the reader can judge",
    Doubt.BY_DESIGN: "the desk has chosen to hold wording like this",
    Doubt.MODEL_PENDING: "the model has not answered yet",
    Doubt.MODEL_FAILED: "the model failed or left this line out",
    Doubt.MODEL_UNSUPPORTED: "the narrative does not bear out the model's reading",
    Doubt.TYPE_NOT_UNDERSTOOD: "the Type is not understood, and nothing else gives the kind",
    Doubt.ORDER_NOTES: "the order's notes speak of it, without settling it for this line",
    Doubt.SHORTHAND: "the narrative uses the desk's shorthand, but may not be saying it of this line",
    Doubt.WITHDRAWN: "it was read by a recognizer that is no longer in use",
    Doubt.SAME_SKU: "another line of this order has the same SKU as the other kind",
}

# Holds that a reviewer's correction can lift. The rest need a revision or a changed record.
READING_HOLDS = frozenset({"held-kind", "held-start"})

# A PASS with one of these needs a person's eye, so it is not signed off in bulk.
NOT_CLEAN = frozenset({"house-limit", "printed-record-used", "scanned", "bundled", "exception-applied"})


@dataclass(frozen=True, slots=True)
class Note:
    code: str
    message: str
    settings: tuple[str, ...] = ()  # for a cause: each convention or rounding that would explain it

    @property
    def holds(self) -> bool:
        return self.code.startswith("held-")

    @property
    def is_cause(self) -> bool:
        return self.code.startswith("cause-")


def note(code: str, *, settings: tuple[str, ...] = (), **values: object) -> Note:
    return Note(code, TEMPLATES[code].format(**values), settings)
