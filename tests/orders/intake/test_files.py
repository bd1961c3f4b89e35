import json
import os
from argparse import ArgumentParser
from dataclasses import asdict

import pytest

from orders.intake import IntakeOptions, add_intake_arguments, find_files, intake_options, read_path
from orders.intake.limits import MAX_TEXT_BYTES
from tests.orders.intake.helpers import FORM, Result, edited, form


def test_folders_are_walked_in_order_and_nothing_is_skipped_silently(tmp_path):
    for name in ("in/b.txt", "in/a/c.png", "in/.DS_Store", "in/~$b.docx", "hidden/.only"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "in/loop").symlink_to(tmp_path / "in")
    found = find_files([tmp_path / "in", tmp_path / "hidden", tmp_path / "gone"])
    assert [str(item).removeprefix(f"{tmp_path}/") for item in found] == [
        "in/.DS_Store: skipped as a hidden or lock file",
        "in/a/c.png",
        "in/b.txt",
        "in/loop: already given, so read only once",
        "in/~$b.docx: skipped as a hidden or lock file",
        "hidden/.only: skipped as a hidden or lock file",
        "hidden: the folder holds no files",
        "gone: there is no such file or folder",
    ]


def test_files_that_cannot_be_opened_or_are_too_large(tmp_path):
    os.mkfifo(tmp_path / "pipe.txt")
    (tmp_path / "large.txt").touch()
    os.truncate(tmp_path / "large.txt", MAX_TEXT_BYTES + 1)
    for name, cause in (("pipe.txt", "not an ordinary file"), ("large.txt", "20 MB"), ("gone.txt", "No such file")):
        (rejection,) = read_path(tmp_path / name)
        assert cause in rejection.cause


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.png", b"x", "this type of file is not read"),
        ("a.txt", b"", "empty"),
        ("a.txt", b"Minutes of the meeting", "no ORDER HEADER"),
        ("a.txt", bytes(range(256)), "not text"),
        ("a.csv", bytes(1000), "not text"),
        ("a.txt", FORM.encode("utf-16")[:-1], "not text, or is damaged"),
        ("a.txt", FORM.encode() + b"\xe9", "--encoding"),
        ("a.txt", edited(FORM, "Brûlé", "Café").encode("mac_roman"), "--encoding"),
        ("a.txt", edited(FORM, "Brûlé", "Северный").encode("cp1251"), "--encoding"),
    ],
    ids=range(9),
)
def test_unreadable_files(name, data, cause):
    assert cause in Result(name, data).rejection.cause


def test_an_encoding_can_be_named():
    text = edited(FORM, "Brûlé", "北海")
    assert form(text.encode("shift_jis"), encoding="shift_jis").order.customer == "北海 Freight"


def test_a_name_that_is_not_text_is_made_storable():
    assert Result("caf\udce9.TXT", FORM).drafts[0].source_name == "caf?.TXT"


def parsed(*arguments):
    add_intake_arguments(parser := ArgumentParser())
    return intake_options(vars(parser.parse_args(arguments)))


def test_options_come_from_flags_and_survive_json(tmp_path):
    (tmp_path / "map.toml").write_text('order = "Deal"', encoding="utf-8-sig")
    options = parsed("--separator=tab", "--decimal-mark=Comma", f"--mapping={tmp_path / 'map.toml'}")
    assert options == IntakeOptions(separator="\t", decimal_mark=",", mapping='order = "Deal"')
    assert IntakeOptions(**json.loads(json.dumps(asdict(options)))) == options
    assert parsed() == IntakeOptions()


@pytest.mark.parametrize(
    "flag", ["--encoding", "--date-order", "--time-zone", "--mapping", "--convention", "--profile"]
)
def test_a_bad_option_is_named(flag):
    with pytest.raises(ValueError, match=flag):
        parsed(flag, "nonsense")


def test_an_empty_path_is_not_the_current_folder():
    assert [str(each) for each in find_files([""])] == ['"": there is no such file or folder']
