"""That the benchmark runs and reports truly. Nothing here depends on how fast it was."""

from cotermsite.benchmark.ratios import Ratio, markdown_table, median_of
from tests.installations import POSTGRES_URL, Installation, free_port


def test_it_measures_every_ratio_and_leaves_the_users_data_alone(tmp_path):
    (tmp_path / ".env").write_text(f"DATABASE_URL=sqlite:///{tmp_path}/mine.sqlite3\nCOTERM_READER=psychic\n")
    database = ["--only=postgres", "--postgres", POSTGRES_URL] if POSTGRES_URL else []
    sizes = ["--small=5", "--medium=10", "--large=20", "--model=5", "--rounds=1"]
    table = Installation(tmp_path).output("benchmark", *sizes, *database)
    rows = [line.strip("| ").split(" | ") for line in table.splitlines() if line.startswith("|")]
    assert rows[0][3:] == ["PostgreSQL" if POSTGRES_URL else "SQLite"]
    assert len(rows) == 2 + 28 and all(float(row[3].replace("%", "×").partition("×")[0]) > 0 for row in rows[2:])
    assert not list(tmp_path.glob("*.sqlite3"))


def test_it_measures_only_the_parts_asked_for(tmp_path):
    table = Installation(tmp_path).output("benchmark", "--part=model", "--medium=3", "--model=3")
    assert [line.split(",")[0] for line in table.splitlines() if line.startswith("|")][2:] == ["| `model`"]


def test_a_server_that_does_not_answer_is_named(tmp_path):
    url = f"postgres://desk:hunter2@127.0.0.1:{free_port()}/none"
    refusal = Installation(tmp_path).refusal("benchmark", "--postgres", url)
    assert "Connection refused" in refusal and "hunter2" not in refusal


def test_a_missed_target_is_marked():
    met = Ratio("Import", "baseline", "≤ 3×", "2.00×", True)
    table = markdown_table({"SQLite": [met], "PostgreSQL": [met._replace(result="4.00×", met=False)]})
    assert table.endswith("| Import | baseline | ≤ 3× | 2.00× | 4.00× **missed** |")


def test_the_middle_round_is_reported_with_the_range_of_all():
    rounds = [Ratio("Import", "baseline", "≤ 3×", f"{value}×", value <= 3, value) for value in (2, 5, 4)]
    assert median_of(rounds) == rounds[2]._replace(result="4×, range 2.00–5.00") and not median_of(rounds).met
    assert median_of(rounds[:1]) == rounds[0]
