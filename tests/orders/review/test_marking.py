import pytest

from orders.reporting.marking import marked


@pytest.mark.parametrize(
    ("text", "quotes", "html"),
    [
        ("live on Friday last", ["on Friday", "Friday last"], "live <mark>on Friday last</mark>"),
        ("live on\n  Friday", ["on Friday"], "live <mark>on\n  Friday</mark>"),
        ("<b>new</b> & (x", ["<b>new", "(x"], "<mark>&lt;b&gt;new</mark>&lt;/b&gt; &amp; <mark>(x</mark>"),
        ("as it is", ["", "absent"], "as it is"),
    ],
)
def test_quotes_are_marked_and_all_text_is_escaped(text, quotes, html):
    assert marked(text, quotes) == html
