"""Every module and public name of a release can still be imported. The lists are never regenerated."""

import sys
from importlib import import_module

import pytest

from tests.installations import ROOT

RELEASED = [row.split() for row in (ROOT / "tests/data/releases/0.1.0-names.txt").read_text().splitlines()]
TRAINING_EXTRA = {"onnx", "scipy", "sklearn", "torch", "transformers"}


def test_every_name_of_0_1_0_can_be_imported():
    lost = []
    for path, *names in RELEASED:
        if path == "cotermsite.single_sign_on":  # importable only once single sign-on is configured
            source = (ROOT / "cotermsite/single_sign_on.py").read_text()
            lost += [f"{path}.{name}" for name in names if name not in source]
            continue
        try:
            module = import_module(path)
        except ModuleNotFoundError as error:
            if error.name.partition(".")[0] not in TRAINING_EXTRA:
                lost.append(path)
            continue
        lost += [f"{path}.{name}" for name in names if not hasattr(module, name)]
    assert lost == []


@pytest.mark.parametrize(
    ("old", "new"),
    [("orders.tallies", "orders.state.tallies"), ("orders.corpus.fixtures", "orders.importing.corpus.fixtures")],
)
def test_an_old_path_gives_the_very_module(old, new):
    assert import_module(old) is import_module(new) is sys.modules[new]
    assert sys.modules[new].__spec__.name == new


def test_a_name_that_never_existed_is_still_missing():
    with pytest.raises(ImportError):
        from orders.importing import no_such_name  # noqa: F401
    with pytest.raises(ModuleNotFoundError):
        import_module("orders.corpus.no_such_module")
