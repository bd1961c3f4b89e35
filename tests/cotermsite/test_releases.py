"""Data stored by each release must open, whole, in this one. The backups are never regenerated."""

import json
import zipfile

import pytest

from tests.installations import ROOT, Installation

BACKUPS = ROOT / "tests/data/releases"


@pytest.mark.parametrize("release", ["0.1.0"])
def test_a_releases_data_restores_verifies_and_replays(release, tmp_path):
    backup = BACKUPS / f"{release}.zip"
    manifest = json.loads(zipfile.ZipFile(backup).read("manifest.json"))
    desk = Installation(tmp_path / "home")
    desk.output("restore", backup)
    assert f"{manifest['events']} events" in desk.output("verify_audit", "--head", manifest["head"])
    assert f": {manifest['tables']['orders_check']['rows']}. Differing: 0." in desk.output("replay")
    loaded_again = desk.output("loaddata", ROOT / "docs/examples/corpus.json")
    assert "0 added, 0 changed" in loaded_again and "0 new, 0 revised" in loaded_again
