from xml.etree import ElementTree

import pytest

from orders.reporting.charts import Bar, bar_chart, column_chart


def marks(svg, attribute):
    return [rect.get(attribute) for rect in ElementTree.fromstring(svg).iter("rect") if "mark" in rect.get("class")]


def test_bars_are_drawn_against_the_largest_or_a_given_maximum():
    bars = [Bar("a", 10), Bar("b", 5), Bar("c", 0)]
    assert marks(bar_chart("t", bars), "width") == ["100.00%", "50.00%", "0.00%"]
    assert marks(bar_chart("t", bars, maximum=20), "width") == ["50.00%", "25.00%", "0.00%"]
    assert marks(column_chart("t", bars), "height") == ["120", "60", "1"]


@pytest.mark.parametrize("draw", [bar_chart, column_chart])
def test_labels_stay_text_and_no_data_is_no_error(draw):
    svg = ElementTree.fromstring(draw('"t"', [Bar("<script>", 0, url='?a="&b')]))
    assert "<script>" in [text.text for text in svg.iter("text")]
    assert marks(draw("t", []), "width") == []
