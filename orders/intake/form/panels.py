"""A text cut into forms, and each form into panels, by their headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from orders.intake.values.text import plain

HEADER, TERM, SCHEDULE, LINES, NOTES, SIGN_OFF, END = "header", "term", "schedule", "lines", "notes", "sign_off", "end"

_HEADING = re.compile(
    r"[\s#*=_\[-]*+(?:\d\.\s*)?(?:(?P<header>order\s+header)|(?P<term>(?:subscription\s+)?term\s+record)"
    r"|(?P<schedule>price\s+schedule)|(?P<lines>add[-– ]?on\s+lines)|(?P<notes>sales\s+notes?)"
    r"|(?P<sign_off>sign[-– ]?off)|(?P<end>end\s+of\s+order(?:\s+form)?))"
    r"(?:\s*\(.*|\s+[-–—]\s.*|,?\s+continued|[\s:.#*=_\]-]*)$",
    re.IGNORECASE,
)
_TITLE = re.compile(r"\s*MID-TERM ADD-ON ORDER FORM")
_FURNITURE = re.compile(r"[-=_+|:*~`─━═\s]{3,}+$|[-\s]*+page \d+(?: ?(?:of|/) ?\d+)?[-\s]*$", re.IGNORECASE)
# A quick test that spares most rows the three above.
_NOT_ORDINARY = re.compile(r"\s*+(?:[\W_]|\d\.|order\s+h|subs|term\s+r|price|add|sales|sign|end|mid-|page)", re.I)


class Row(NamedTuple):
    number: int  # as an editor counts
    text: str  # with ordinary spaces, and none at the end

    @property
    def indent(self) -> int:
        text = self.text.expandtabs()
        return len(text) - len(text.lstrip())


@dataclass(slots=True)
class Form:
    first_row: int
    last_row: int = 0
    panels: dict[str, list[Row]] = field(default_factory=dict)  # in the order printed; blank rows are left out
    headings: dict[str, Row] = field(default_factory=dict)
    loose: list[Row] = field(default_factory=list)  # rows under no heading
    titles: list[Row] = field(default_factory=list)  # every heading, and each title that stands in a panel
    after: list[Row] = field(default_factory=list)  # rows between its end and the next form


def split_forms(rows: list[str]) -> Iterator[Form]:
    """Text that follows the last END OF ORDER comes as a form with no panels."""
    form, panel = Form(1), ""
    title: Row | None = None  # met since the last heading
    ended: Form | None = None  # the next heading may still be its own
    for number, printed in enumerate(rows, 1):
        if not (text := (printed if printed.isascii() and printed.isprintable() else plain(printed)).rstrip()):
            continue
        row = Row(number, text)
        if not _NOT_ORDINARY.match(text):
            (form.panels[panel] if panel else form.loose).append(row)
            continue
        if _FURNITURE.match(text):
            continue
        heading = _heading(row, form.headings.get(panel), panel)
        if not heading:
            if panel and _TITLE.match(text):
                title = row
            else:
                (form.panels[panel] if panel else form.loose).append(row)
            continue
        if ended and _is_a_postscript(heading, ended, form):
            ended.loose += form.loose
            form = ended
        elif ended:
            yield ended
        ended = None
        if heading == HEADER and HEADER in form.panels:
            form.last_row = (title or row).number - 1
            yield form
            form = Form((title or row).number)
        form.titles += [title, row] if title else [row]
        panel, title = heading, None
        form.headings.setdefault(panel, row)
        form.panels.setdefault(panel, [])
        if panel == END:
            form.last_row = number
            ended, form, panel = form, Form(number + 1), ""
    if ended:
        yield ended
    if form.panels or form.loose:
        form.last_row = len(rows)
        yield form


def _is_a_postscript(heading: str, ended: Form, since: Form) -> bool:
    """Below the end of a form that opens with its header, notes are its own and not the next one's."""
    is_next_begun = any(is_title(row.text) for row in since.loose)
    return heading in (NOTES, SIGN_OFF) and next(iter(ended.panels)) == HEADER and not is_next_begun


def is_title(text: str) -> bool:
    return bool(_TITLE.match(text))


def is_heading(text: str) -> bool:
    return bool(_HEADING.match(text)) and not text.lstrip()[0].islower()


def _heading(row: Row, current: Row | None, panel: str) -> str:
    if not (found := _HEADING.match(row.text)):
        return ""
    name = next(name for name, words in found.groupdict().items() if words)
    if current:
        # A note or a wrapped narrative may say "sign-off" or "END OF ORDER", and is still only text.
        is_deeper = row.indent > current.indent + 1
        if is_deeper and (panel == NOTES or not found[name].isupper()):
            return ""
        if found[name].islower() and not current.text.lstrip()[0].islower():
            return ""
    return name
