import json
import shutil
import stat
import zipfile

import pytest

from cotermsite.benchmark.scratch import scratch_database
from tests.installations import POSTGRES_URL, ROOT, Installation, free_port, needs_services, wait_until

RELEASED = ROOT / "tests/data/releases/0.1.0.zip"
ADD_A_USER = "from django.contrib.auth.models import User; User.objects.create_user('{}').groups.create(name='{}s')"


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    laptop = Installation(tmp_path_factory.mktemp("laptop"), COTERM_READER="columns")
    for command in (["migrate"], ["loaddata", "sample"], ["check_orders", "--unchecked"], ["setup"]):
        laptop.output(*command)
    laptop.output("shell", "-c", ADD_A_USER.format("zoë", "tab\\t\\\\N line\\n"))
    laptop.verified = laptop.output("verify_audit")
    laptop.backup = laptop.home / "backup.zip"
    laptop.output("backup", laptop.backup)
    return laptop


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def tables(path):
    """All but the verifications, since a restore adds one."""
    return {name: data for name, data in members(path).items() if "tables/" in name and "verification" not in name}


def rewritten(path, contents):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return path


def test_a_restore_gives_the_same_rows_head_and_key(laptop, tmp_path):
    new = Installation(tmp_path)
    assert laptop.verified in new.output("restore", laptop.backup)
    assert (new.home / "trail-key").read_text() == (laptop.home / "trail-key").read_text()
    new.output("backup", tmp_path / "again.zip")
    assert tables(tmp_path / "again.zip") == tables(laptop.backup)
    assert tables(laptop.backup)["tables/orders_line.jsonl"].count(b"\n") == 270
    assert {stat.S_IMODE(path.stat().st_mode) for path in (laptop.backup, new.home / "trail-key")} == {0o600}


@needs_services
@pytest.mark.parametrize("migrated_first", [False, True])
def test_moving_to_postgresql_and_back(laptop, tmp_path, migrated_first):
    with scratch_database(POSTGRES_URL) as url:
        server = Installation(tmp_path / "server", DATABASE_URL=url)
        if migrated_first:
            server.output("migrate")
        assert laptop.verified in server.output("restore", laptop.backup)
        server.output("backup", tmp_path / "moved.zip")
        assert tables(tmp_path / "moved.zip") == tables(laptop.backup)

        # Sequences and the chain both carry on from where they were.
        server.output("shell", "-c", ADD_A_USER.format("ada", "other"))
        server.output("check_orders", "--open", "--reader=phrase")
        later = server.output("verify_audit", "--head", laptop.verified.split()[-1])
        server.output("backup", tmp_path / "later.zip")
    assert later != laptop.verified
    assert later in Installation(tmp_path / "back").output("restore", tmp_path / "later.zip")


def test_nothing_is_overwritten(laptop):
    assert "is in use" in laptop.refusal("restore", laptop.backup)
    assert "exists already" in laptop.refusal("backup", laptop.backup)
    assert "cannot be written: No such file" in laptop.refusal("backup", laptop.home / "nowhere" / "backup.zip")
    assert laptop.output("verify_audit") == laptop.verified


def test_a_backup_without_the_key_needs_it_set(laptop, tmp_path):
    key, path = (laptop.home / "trail-key").read_text(), tmp_path / "keyless.zip"
    laptop.output("backup", path, "--without-key")
    assert not any(key.encode() in data for data in members(path).values())
    new = Installation(tmp_path / "new")
    assert "Set COTERM_TRAIL_KEY" in new.refusal("restore", path)
    assert "not this backup's key" in new.refusal("restore", laptop.backup, COTERM_TRAIL_KEY="another key")
    assert laptop.verified in new.output("restore", path, COTERM_TRAIL_KEY=key)


def test_a_damaged_backup_loads_nothing_and_a_good_one_still_can(laptop, tmp_path):
    new, contents, lines = Installation(tmp_path / "new"), members(laptop.backup), "tables/orders_line.jsonl"
    (tmp_path / "cut.zip").write_bytes(laptop.backup.read_bytes()[:9000])
    assert "is damaged" in new.refusal("restore", tmp_path / "cut.zip")
    short = rewritten(tmp_path / "short.zip", contents | {lines: contents[lines].partition(b"\n")[2]})
    assert "has 269 rows, not 270" in new.refusal("restore", short)
    manifest = json.loads(contents["manifest.json"])
    manifest["migrations"].append(["orders", "9999_later"])
    later = rewritten(tmp_path / "later.zip", contents | {"manifest.json": json.dumps(manifest)})
    assert "orders.9999_later, which is not known" in new.refusal("restore", later)
    assert laptop.verified in new.output("restore", laptop.backup)


def edited(backup, path, table, before, after):
    contents, member = members(backup), f"tables/{table}.jsonl"
    assert before in contents[member]
    return rewritten(path, contents | {member: contents[member].replace(before, after, 1)})


def refuses_edited_backups_and_takes_a_good_one(new, backup, folder):
    new.run("check")
    key = (new.home / "trail-key").read_text()
    for source, table, before, after, cause in [
        (backup, "orders_line", b"Expansion", b"New", "rows of table orders_line were changed"),
        (backup, "orders_originalpart", b"4f52444552", b"4f52444553", "The original file"),
        (RELEASED, "orders_line", b"Expansion", b"New", "rows of table orders_line were changed"),
    ]:
        refusal = new.refusal("restore", edited(source, folder / "edited.zip", table, before, after))
        assert "nothing was loaded" in refusal and cause in refusal
    assert (new.home / "trail-key").read_text() == key
    assert "The trail is intact" in new.output("restore", RELEASED)


def test_a_backup_that_fails_verification_loads_nothing(laptop, tmp_path):
    refuses_edited_backups_and_takes_a_good_one(Installation(tmp_path / "new"), laptop.backup, tmp_path)


@needs_services
def test_a_backup_that_fails_verification_loads_nothing_into_postgresql(laptop, tmp_path):
    with scratch_database(POSTGRES_URL) as url:
        server = Installation(tmp_path / "new", DATABASE_URL=url)
        refuses_edited_backups_and_takes_a_good_one(server, laptop.backup, tmp_path)


def test_a_broken_backup_can_be_loaded_on_purpose(laptop, tmp_path):
    new, path = Installation(tmp_path / "new"), edited(laptop.backup, tmp_path / "e.zip", "orders_line", b"Exp", b"N")
    refusal = new.refusal("restore", path, "--even-if-broken")
    assert "Restored the backup" in refusal and "The trail is broken" in refusal


def test_a_server_with_the_wrong_trail_key_does_not_start(laptop):
    assert "does not match this trail key" in laptop.refusal("serve", "--port", free_port(), COTERM_TRAIL_KEY="other")
    with laptop.serving(COTERM_TRAIL_KEY="other"):
        wait_until(lambda: "failed to boot" in laptop.log.read_text(), "gunicorn gives up")
    assert "does not match this trail key" in laptop.log.read_text()


def test_a_backup_from_before_a_migration_is_brought_up_to_date(laptop, tmp_path):
    old = Installation(shutil.copytree(laptop.home, tmp_path / "old"))
    old.output("migrate", "admin", "0001")
    old.output("backup", tmp_path / "old.zip")
    new = Installation(tmp_path / "new")
    assert laptop.verified in new.output("restore", tmp_path / "old.zip")
    new.output("migrate", "--check")
