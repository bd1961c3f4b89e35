"""What a form says outside its table: each value with the label beside it, above it, or before it in a sentence."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from orders.intake.accounting.labels import buyer_rank
from orders.intake.documents.pages import Phrase
from orders.intake.paper import labels
from orders.intake.paper.labels import DOUBTFUL, LIKELY, TAUGHT, Claim
from orders.intake.paper.sheets import Row
from orders.intake.paper.tokens import Span, spans_in, value_of
from orders.intake.values.text import squash, unwrap
from rulebook.engine.identifiers import LEGAL_FORM

TAUGHT_LABELS = (
    "order",
    "agreement",
    "order_date",
    "service_start",
    "coterm_end",
    "customer",
    "raised_by",
    "sales_notes",
)

_IDENTIFIER = re.compile(r"(?<![\w/.,$€£-])(?=[\w/.-]*\d)[A-Za-z0-9](?:[\w/.-]*[A-Za-z0-9])?(?![\w%@])")
_SPACED_IDENTIFIER = re.compile(
    r"(?:(?<=: )|^)(?!NO |ID |MSA [A-Z])[A-Z]{1,4}(?: [A-Z0-9]*\d[\w/-]*){1,3}$|^\d+(?: \d+){1,3}$|"
    r"(?:(?<=: )|(?<=[Nn]umber )|(?<=[Nn]o\. )|^)(?!(?:NO|ID|REF)\W)(?:[A-Z]{1,5}|(?i:msa|so))"
    r"(?:(?: ?[-–—] | [-–—]|[–—]| ?# ?| N[Oo]\.? ?)\d[\w/-]*(?: [A-Z])?|[- ]?\d[\w/-]* [A-Z])$"
)
_REGION = r"(?:- )?\(?(?:(?!OK|PO)[A-Z]{2}|EMEA|APAC|APJ|AMER|LATAM|NOAM|ANZ|DACH|MEA|MENA|USA|UKI)\)?"
# All that stands under a label: words before bare digits, as in "EMEA SO 104", or an ending, as in "SO-105 / 1".
_ENDING = rf"(?: / ?\w{{1,3}}| \(\w\)| [A-Za-z]| {_REGION}| (?:Part|Phase|Amendment|Addendum) \w\d?)"
_IN_SEVERAL_WORDS = re.compile(
    rf"(?!(?i:no|nr|id|ref|number|page|net)\b)(?:[A-Za-z]{{1,10}} ){{1,2}}(?:[-–—#] ?)?\d[\d/-]*{_ENDING}?|"
    rf"[A-Z]{{2,5}} [A-Z]{{1,4}}-\d[\d/-]*|[A-Za-z]{{1,5}}-?\d[\w-]*{_ENDING}|"
    r"(?:[A-Za-z]{1,5} ?[-–—]? ?)?\d+(?:-\d+)*(?:(?: [-–—] ?|[-–—] )(?:\d+(?:-\d+)*|[A-Z]))+"
)
_SENTENCE_END = re.compile(r"(?<=[a-z\d)]{3}[.!?])(?<!Ref\.)(?<!ref\.)(?<!Inc\.)(?<!Ltd\.) (?=[A-Z])|^\d+\.\d* ")
_PARTING = re.compile(r" [·•|] |; ")
_DANGLING = re.compile(r"(?:\b(?:to|until|through|and)|[-–—])$")
_STREET = re.compile(r"\d+\w? (?:[\w.]+ ){1,3}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Boulevard|Blvd)\.?(?:,|$)")
_SIGNATURE = re.compile(r"(?i)(?:authori[sz]ed )?(?:signature|signed(?: by)?|by)\s*(?:[:_]|$)")
_TOTAL = re.compile(r"(?i)(?:sub-?)?total:?")
_LABEL_WORDS, _PROSE_WORDS = 6, 7


class Fact(NamedTuple):
    rank: int
    text: str
    row: int
    is_doubtful: bool = False


@dataclass(eq=False, slots=True)
class Block:
    """A phrase, or the wrapped lines of a paragraph."""

    row: Row
    phrases: list[Phrase]
    before: "Block | None" = None  # on its row
    after: "Block | None" = None
    above: "Block | None" = None
    below: "Block | None" = None

    @property
    def text(self) -> str:
        return unwrap(phrase.text for phrase in self.phrases)

    @property
    def middle(self) -> float:
        return (self.phrases[0].top + self.phrases[-1].bottom) / 2


@dataclass(slots=True)
class Facts:
    blocks: list[Block]
    found: dict[str, list[Fact]] = field(default_factory=lambda: defaultdict(list))

    def all(self, name: str) -> list[Fact]:
        """Best first, and each value once."""
        distinct: dict[str, Fact] = {}
        for fact in sorted(self.found[name], key=lambda each: (each.rank, each.is_doubtful)):
            distinct.setdefault(fact.text, fact)
        facts = list(distinct.values())
        return [each for each in facts if each.rank == TAUGHT] or facts

    def best(self, name: str) -> str:
        return next((fact.text for fact in self.all(name)), "")


def facts_in(rows: Sequence[Row], first_line: int, taught: Mapping[str, str]) -> Facts:
    facts = Facts(blocks_of(rows))
    names = {squash(taught[name]): name for name in TAUGHT_LABELS if name in taught}
    for block in facts.blocks:
        is_doubtful = any(phrase.is_doubtful for phrase in block.phrases)
        claims = (*_dates(block, names, block.row.number < first_line), *_numbers(block, names), *_names(block, names))
        for claim, text in claims:
            facts.found[claim.field].append(Fact(claim.rank, text, block.row.number, is_doubtful))
        if months := _length(block):
            facts.found["months"].append(Fact(DOUBTFUL, months, block.row.number, is_doubtful))
    _place_changes(facts, first_line)
    if facts.found["service_start"] and not facts.found["coterm_end"]:
        facts.found["coterm_end"] = facts.found["expiry"]
    return facts


def _length(block: Block) -> str:
    """The months of the lines' term, from a label and its value."""
    texts = (block.text, *(f"{label.text} {block.text}" for label in (block.before, block.above) if label))
    return next((found["months"] for found in map(labels.LENGTH.fullmatch, texts) if found), "")


def _place_changes(facts: Facts, first_line: int) -> None:
    """An "Upgrade date" is the start. If no other date heads the form, it may be no more than the order's date."""
    is_dated = any(fact.rank < DOUBTFUL and fact.row < first_line for fact in facts.found["order_date"])
    for fact in facts.found.pop("change", []):
        facts.found["service_start"].append(fact if is_dated else fact._replace(rank=DOUBTFUL))
        if not is_dated:
            facts.found["order_date"].append(fact)


def blocks_of(rows: Sequence[Row]) -> list[Block]:
    blocks: list[Block] = []
    recent: list[Block] = []
    for row in rows:
        recent = [each for each in recent[-40:] if each.row.page is row.page and each.row.is_aside == row.is_aside]
        before = None
        for phrase in row.phrases:
            above = _above(phrase, recent)
            if above and (_wraps(above.phrases[-1], phrase) or _ends_a_totals_label(above, row)):
                above.phrases.append(phrase)
                continue
            block = Block(row, [phrase], before, above=above)
            if before:
                before.after = block
            if above and not above.below:
                above.below = block
            blocks.append(before := block)
            recent.append(block)
    for at, block in enumerate(blocks):
        _link_if_centred(block, blocks[max(at - 6, 0) : at + 6])
    return blocks


def _link_if_centred(block: Block, near: list[Block]) -> None:
    """A label and its value are on no common row if only one of them wraps."""
    first = block.phrases[0]
    edge = block.before.phrases[0].right if block.before else float("-inf")
    level = [
        each
        for each in near
        if each.row.page is block.row.page and edge < each.phrases[0].right < first.left
        if len(each.phrases) != len(block.phrases) and abs(each.middle - block.middle) < first.size / 5
    ]
    if level:
        block.before = max(level, key=lambda each: each.phrases[0].right)
        block.before.after = block


def _above(phrase: Phrase, recent: list[Block]) -> Block | None:
    over = [each for each in recent if each.phrases[-1].overlap(phrase.left, phrase.right) > 0]
    nearest = max(over, key=lambda each: each.phrases[-1].middle, default=None)
    return nearest if nearest and -0.5 < (phrase.top - nearest.phrases[-1].bottom) / phrase.size < 2 else None


def _wraps(last: Phrase, phrase: Phrase) -> bool:
    if last.is_whole or phrase.top - last.bottom > 0.9 * phrase.size or not 0.75 < last.size / phrase.size < 1.33:
        return False
    if len(last.words) >= _PROSE_WORDS and not re.match(r"[\w ]{1,30}:", phrase.text):
        return last.right > phrase.right - 12 * phrase.size and not (
            last.text.endswith(".") and last.style != phrase.style
        )
    is_broken = any(span.start < len(last.text) < span.stop for span in spans_in(unwrap((last.text, phrase.text))))
    is_open = phrase.text[0].islower() and not re.search("[:@]", phrase.text) and not last.text.endswith(":")
    return is_broken or is_open or (bool(_DANGLING.search(last.text)) and bool(re.search(r"\d", last.text)))


def _ends_a_totals_label(above: Block, row: Row) -> bool:
    is_beside_a_figure = above.after is not None and value_of(above.after.text) is not None
    return is_beside_a_figure and bool(_TOTAL.fullmatch(row.text)) and row.gap_below(above.row) < row.wrap_gap


def _from_neighbours(block: Block, claim_of: Callable[[str], Claim | None]) -> Claim | None:
    """The label of a value that stands alone is before it or above it, and may be wrapped."""

    def claim(label: Block | None) -> Claim | None:
        if not label or len(label.text.split()) > _LABEL_WORDS or _holds_a_value(label.text):
            return None
        upper = label.above
        is_wrapped = upper and upper.after is None and label.text[0].islower() and not _holds_a_value(upper.text)
        return claim_of(f"{upper.text} {label.text}" if upper and is_wrapped else label.text)

    beside, over = claim(block.before), claim(block.above)
    if beside and over and block.before and block.above:
        is_stacked = (
            block.before.above and block.before.above is block.above.before and not block.before.text.endswith(":")
        )
        is_value = (
            is_stacked
            and claim(block.before.above) is not None
            and block.before.phrases[0].style == block.phrases[0].style
        )
        return over if is_value else beside
    if block.before and block.before.text.endswith(":"):
        return beside
    return beside or over or (claim(block.below) if not block.above and not block.before else None)


def _holds_a_value(text: str) -> bool:
    return bool(re.search(r"\d{3}", text) or spans_in(text) or re.search(r": \S", text))


def _taught(lead: str, names: Mapping[str, str], wanted: tuple[str, ...]) -> Claim | None:
    lead = squash(lead[-200:])
    endings = [
        name for name in names if names[name] in wanted and (lead == name or len(name) > 5 and lead.endswith(name))
    ]
    return Claim(names[max(endings, key=len)], TAUGHT) if endings else None


def _dates(block: Block, names: Mapping[str, str], is_above_lines: bool) -> Iterator[tuple[Claim, str]]:
    text, since = block.text, 0
    for span in spans_in(text):
        claim = _date_claim(block, span, since, names)
        since = span.stop
        is_bare = span.stop == len(text) and re.fullmatch(r"(?:[^\W\d]+(?: [^\W\d]+)?, )?", text[: span.start])
        if not claim and is_above_lines and (is_bare and block.before or text[: span.start].endswith(": ")):
            yield Claim("unexplained"), span.dates[0]
        if not claim and is_bare and is_above_lines and len(span.dates) == 1:  # as a letter is dated
            claim = Claim("order_date", DOUBTFUL)
        if claim and len(span.dates) == 2 and claim.field:
            yield Claim("service_start", claim.rank), span.dates[0]
            yield Claim("coterm_end", claim.rank), span.dates[1]
        elif claim:
            yield claim, span.dates[0]


def _date_claim(block: Block, span: Span, since: int, names: Mapping[str, str]) -> Claim | None:
    text, is_range = block.text, len(span.dates) == 2
    sentence = _PARTING.split(_SENTENCE_END.split(text[max(span.start - 600, 0) : span.start] + "A")[-1][:-1])[-1]
    clause = sentence[-(span.start - since) :] if span.start > since else ""

    def claim_of(label: str) -> Claim | None:
        wanted = ("order_date", "service_start", "coterm_end")
        return _taught(label, names, wanted) or labels.date_claim(label, is_range=is_range)

    if not re.search(r"[^\W\d]", clause):
        return _from_neighbours(block, claim_of) if not since else None
    label = re.split(r"\d\S* ", clause)[-1] if clause.rstrip().endswith(":") else clause
    is_prose = len(text.split()) > 2 * _LABEL_WORDS and not _PARTING.search(text) or text.endswith(".")
    is_short = len(sentence.split()) <= _LABEL_WORDS and not is_prose
    if label.rstrip().endswith(":") and len(label.split()) <= _LABEL_WORDS or is_short:
        return claim_of(label)
    return _taught(clause, names, ("order_date", "service_start", "coterm_end")) or labels.sentence_claim(
        sentence, clause, text[span.stop :][:200].partition(". ")[0], is_range=is_range
    )


def _numbers(block: Block, names: Mapping[str, str]) -> Iterator[tuple[Claim, str]]:
    def claim_of(label: str) -> Claim | None:
        return _taught(label, names, ("order", "agreement")) or labels.number_claim(label)

    text = block.text
    label, _, value_text = text.rpartition(": ")
    if _IN_SEVERAL_WORDS.fullmatch(value_text) and not spans_in(value_text):
        claim = claim_of(label) if label else _from_neighbours(block, claim_of)
        if claim and claim.rank < DOUBTFUL and len(label.split()) <= _LABEL_WORDS:
            yield claim, value_text
            return
    spaced = _SPACED_IDENTIFIER.search(text)
    # "SO 1516" is a label and a number, unless it has a label of its own.
    if spaced and claim_of(spaced[0].split()[0]) and not (spaced.start() or _from_neighbours(block, claim_of)):
        spaced = None
    for found in [spaced] if spaced else _IDENTIFIER.finditer(text):
        is_dated = any(span.start <= found.start() < span.stop for span in spans_in(text))
        if is_dated or ((value := value_of(found[0])) and value.is_money):
            continue
        lead = _PARTING.split(text[max(found.start() - 100, 0) : found.start()])
        label = lead[-1] if lead[-1].strip() or len(lead) == 1 else lead[-2]
        if label.strip("# "):
            claim = claim_of(label)
            if claim and len(text.split()) > 2 * _LABEL_WORDS and claim.rank != TAUGHT:
                claim = claim._replace(
                    rank=max(claim.rank, LIKELY) + (claim.field == "order" and "this" not in label.lower())
                )
        else:
            claim = _from_neighbours(block, claim_of) or claim_of(label) or _under_the_title(block, found[0])
        if claim and claim.rank != TAUGHT and (len(found[0]) < 3 or found[0].isdigit() and len(found[0]) < 5):
            claim = claim._replace(rank=DOUBTFUL + 1) if claim.field == "order" and not text[found.end() :] else None
        if claim:
            yield claim, found[0]


def _under_the_title(block: Block, number: str) -> Claim | None:
    is_code = _PARTING.split(block.text)[0] == number and re.fullmatch(r"[A-Z]{1,5}[-/]?\d[\w/-]{3,}", number)
    is_labelled = any(
        each and each.phrases[0].size < 1.2 * block.phrases[0].size for each in (block.before, block.above)
    )
    return Claim("order", DOUBTFUL + 1) if is_code and block.row.number < 6 and not is_labelled else None


def _names(block: Block, names: Mapping[str, str]) -> Iterator[tuple[Claim, str]]:
    """Text has no type to tell it by, so these start from the label."""
    text = block.text
    label, _, rest = text.partition(":")
    taught = names.get(squash(label[:100]))
    for name, pattern in (("customer", labels.CUSTOMER), ("raised_by", labels.SELLER), ("sales_notes", labels.NOTES)):
        if taught != name and not pattern.fullmatch(text):
            continue
        rank = (
            TAUGHT if taught == name else LIKELY if re.match(r"(?i)(?:for|to|company|legal)\b", text) else labels.PLAIN
        )
        beside, style = block.after, block.phrases[0].style
        claims = [Claim(name, rank)]
        if name == "customer" and (standing := buyer_rank(label)):
            claims.append(Claim("end_customer" if standing > 1 else "sold_to", rank))
        if name == "customer" and _STREET.match(rest.strip()):
            continue
        if rest.strip():
            yield from ((claim, rest.strip()) for claim in claims)
            continue
        if heads_signatures(block):
            continue
        is_stacked = block.below and (not beside or _is_a_label(beside, block))
        next_label = block.below or block.above
        is_listed = beside and next_label and next_label.text.endswith(":") and ":" not in beside.text
        is_listed = is_listed or _ends_a_list(block)
        is_stacked = is_stacked and not is_listed  # in a column of labels, however far off their values are
        value = block.below if is_stacked else beside
        for _ in range(4 if name == "customer" else 1):
            if not value or (value.before and value.before is not block and not is_stacked):
                break
            is_alike = style and value.phrases[0].style == style and not is_listed
            if is_alike and _is_a_label(value, block) and value.below is None:
                break
            yield from ((claim, value.text) for claim in claims)
            value = value.below if value.below and value.below.row.gap_below(value.row) < 0.9 else None


def heads_signatures(block: Block) -> bool:
    """Whether it and its neighbour are the two parties, and not a label and its value."""
    if not block.after:
        return False
    rows = [each.text if each else "" for each in (block.below, block.after.below)]
    are_people = all(row.lower().startswith("name:") and not LEGAL_FORM.search(row) for row in rows)
    is_a_party = ":" not in block.text and LEGAL_FORM.search(block.after.text)
    return all(map(_SIGNATURE.match, rows)) or bool(are_people and is_a_party)


def _ends_a_list(label: Block) -> bool:
    """Whether it is the last of a column of labels with values beside them, and other text follows."""
    value, upper, lower = label.after, label.above, label.below
    if not (value and upper and upper.after and lower) or ":" in value.text:
        return False
    return value.above is upper.after and _holds_a_value(upper.after.text) and ": " in lower.text


def _is_a_label(other: Block, label: Block) -> bool:
    """Whether a label's neighbour is another label, or too far off to be its value."""
    first, own = other.phrases[0], label.phrases[0]
    is_known = re.match(
        r"(?i)(?:ship|deliver|from|vendor|supplier|provider|seller|order|quote|date|contract|agreement|prepared|bill|"
        r"payment|currency|subscription|account|customer|contact|ref|issued|sold)\w*\b|"
        r".*(?: (?:number|no|id|ref|date)\.?|#)$",
        other.text,
    )
    is_alike = first.style == own.style and label.below is not None and label.below.phrases[0].style != own.style
    is_far = not own.is_whole and first.left - own.right > 14 * own.size
    return (
        bool(is_known) and len(first.words) < 5 or is_alike or is_far or ":" in other.text or bool(spans_in(other.text))
    )
