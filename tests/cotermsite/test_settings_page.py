"""docs/settings.md states every setting once, and no other page has a table of them."""

import re

from cotermsite.environment import DEFAULT_OF_SETTING
from tests.installations import ROOT

ROW = re.compile(r"^\| (`(?:COTERM_|DATABASE_URL|REDIS_URL|WEB_CONCURRENCY).*?) \| (.*?) \|", re.MULTILINE)
READ_ELSEWHERE = ["COTERM_HOME", "WEB_CONCURRENCY"]


def stated(page):
    rows = ROW.findall(page.read_text("utf-8"))
    return [(name, default) for names, default in rows for name in re.findall(r"\w+", names)]


def test_every_setting_is_stated_once_with_its_default():
    rows = stated(ROOT / "docs/settings.md")
    assert sorted(name for name, _ in rows) == sorted({*DEFAULT_OF_SETTING, *READ_ELSEWHERE})
    exact = {name: default.strip("`").lower() for name, default in rows if default.startswith("`")}
    assert exact == {name: DEFAULT_OF_SETTING[name].lower() for name in exact}


def test_no_other_page_has_a_table_of_settings():
    assert [page.name for page in (ROOT / "docs").glob("*.md") if stated(page)] == ["settings.md"]
