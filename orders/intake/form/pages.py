"""Forms that are pages of one order, joined; and the text between forms, given to each that it may belong to."""

import re
from collections.abc import Collection, Iterable, Iterator

from orders.intake.accounting.claims import PAGE, page_given
from orders.intake.accounting.stated_currencies import currencies_in
from orders.intake.form.labelled import CONTINUED, read_labelled
from orders.intake.form.panels import END, HEADER, LINES, Form, is_title
from rulebook.engine.identifiers import number_key

CUT_SHORT = "the form seems cut short: it ends by promising another page; give all its pages in one file"

_CITED_PAGE = re.compile(r"(?i)\b(?:see|on|at|in|per|to) page \d+|\bpage \d+ of \d+ (?:of|in) ")
_ALL = re.compile(r"\ball\b", re.IGNORECASE)
_GOES_ON = re.compile(r"\bcontinue[sd] (?:overleaf|on (?:the )?(?:next )?page)|^\W*continued\W*$", re.IGNORECASE)
_IS_A_LATER_PAGE = re.compile(
    r"\b(?:continued|continuation|cont(?:'?d|\.)|page [2-9])|\([2-9](?:/| of )\d\d?\)", re.IGNORECASE
)


def whole_forms(forms: Iterable[Form]) -> Iterator[Form]:
    last, of_all = None, None
    for form in forms:
        if of_all is None:
            of_all = [row for row in form.loose if _ALL.search(row.text) and currencies_in(row.text, is_heading=True)]
        else:
            form.titles += of_all  # "All amounts are in EUR", above the first form
        if last and _continues(last, form):
            _join(last, form)
            continue
        if last:
            title = next((row.number for row in form.loose if is_title(row.text)), form.last_row + 1)
            last.after = [row for row in form.loose if row.number < title]
            yield last
        last = form
    if last:
        yield last


def promises_a_page(last_page: list[str], count: int | None) -> bool:
    """Whether a document's last rows say that it goes on. `count` is its pages, where they are fixed."""
    numbers = list(filter(None, map(page_given, last_page)))
    if count and numbers and all(max(number, count) < of for number, of in numbers):
        return True
    return any(_GOES_ON.search(row) for row in last_page[-1:])


def lacks_a_page(form: Form, rows: list[str]) -> bool:
    """Whether the file ends inside the form, and its last row or its head promises another page."""
    if END in form.panels or form.last_row < len(rows):
        return False
    last = next((row for row in reversed(rows) if row.strip()), "")
    if page := page_given(last):
        return page[0] < page[1]
    return bool(_GOES_ON.search(last)) or _is_headed_as_the_first_of_more(form, rows)


def page_left_out(form: Form, rows: list[str], present: Collection[int], first_line: int) -> int | None:
    """An earlier page that the file lacks. A first page may have no number, so it needs another sign."""
    own = PAGE.findall(_CITED_PAGE.sub("", "\n".join(rows[form.first_row - 1 : form.last_row])))
    first = 1 if first_line > 1 or (form.first_row == 1 and _is_numbered_above_its_lines(form, rows)) else 2
    return next(
        (number for number in range(first, max((int(each) for each, _ in own), default=0)) if number not in present),
        None,
    )


def pages_in(text: str) -> set[int]:
    return {int(number) for number, _ in PAGE.findall(text)}


def _is_headed_as_the_first_of_more(form: Form, rows: list[str]) -> bool:
    text = "\n".join(rows[form.first_row - 1 :])
    if not (pages := PAGE.findall(text)) or LINES not in form.headings:
        return False
    return _is_numbered_above_its_lines(form, rows) and max(int(number) for number, _ in pages) < int(pages[0][1])


def _is_numbered_above_its_lines(form: Form, rows: list[str]) -> bool:
    return any(map(page_given, rows[form.first_row - 1 : form.headings[LINES].number]))


def _continues(last: Form, form: Form) -> bool:
    """A page repeats the header before the order's end, or says that it continues. A mere copy does neither."""
    if HEADER not in last.panels or HEADER not in form.panels:
        return False
    says_so = any(_IS_A_LATER_PAGE.search(row.text) for row in form.titles)
    says_so |= any(CONTINUED.search(row.text) and _IS_A_LATER_PAGE.search(row.text) for row in form.panels[HEADER][:3])
    if END in last.panels and not says_so:
        return False
    lines = [[row.text for row in each.panels.get(LINES, ())] for each in (last, form)]
    return lines[0] != lines[1] and _number(form) in (_number(last), *[""] * says_so)


def _number(form: Form) -> str:
    number = read_labelled(form.panels[HEADER], []).get("order")
    return number_key(number.text) if number else ""


def _join(last: Form, page: Form) -> None:
    last.last_row = page.last_row
    last.loose += page.loose
    last.titles += page.titles
    last.headings = page.headings | last.headings
    last.panels.pop(END, None)
    for panel, rows in page.panels.items():
        last.panels.setdefault(panel, []).extend(rows)
