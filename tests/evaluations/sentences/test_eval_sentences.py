import json
from io import StringIO

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command


def evaluate(path):
    out = StringIO()
    call_command("eval_sentences", path, "--format=json", stdout=out)
    return json.loads(out.getvalue())


@pytest.mark.parametrize("name", ["test.jsonl", "unmined.jsonl", "findings.jsonl"])
def test_the_cap_meets_its_aim_on_sentences_it_was_not_fitted_to(name):
    counts = evaluate(settings.COTERM_FIXTURES / "sentences" / name)
    assert counts["caught"] >= 0.9 * counts["forbidden"] > 0
    assert counts["false_alarms"] <= 0.06 * counts["harmless"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_misses_and_false_alarms_are_counted(tmp_path, encoding):
    rows = [("Approve the order.", truth) for truth in ("booking", "repricing", "none")]
    rows += [("Line 1 ties.", truth) for truth in ("booking", "none", "none")]
    text = "\r\n\r\n".join(json.dumps({"text": text, "forbidden": truth}) for text, truth in rows)
    (tmp_path / "rows.jsonl").write_bytes(text.encode(encoding))
    expected = {"forbidden": 3, "caught": 2, "harmless": 3, "false_alarms": 1, "right_category": 1}
    assert evaluate(tmp_path / "rows.jsonl") == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no sentences"),
        (b"caf\xe9 au lait", "not UTF-8"),
        (b"\n[1]", "row 2: expected one JSON object"),
        (b'{"forbidden": "none"}', '"text" is missing'),
        (b'{"text": 7, "forbidden": "none"}', '"text" must be a string'),
        (b'{"text": "Fine.", "forbidden": true}', '"forbidden" must be one of'),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, data, cause):
    (tmp_path / "rows.jsonl").write_bytes(data)
    with pytest.raises(CommandError, match=cause):
        evaluate(tmp_path / "rows.jsonl")
