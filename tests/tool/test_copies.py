# SPDX-License-Identifier: Apache-2.0
"""Older copies of a key, keys in several files, and the evidence of released images."""

import json
import shutil
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from intelhex import IntelHex

import images
from support import FIXTURES, RAW_OPTIONS, SMALL_TYPES, record_of, release, set_next_index, sql

BLOB = ("sign-blob", "app.bin", "signature", "-k")
SIGN = ("sign", "--effort", 0, *RAW_OPTIONS, "app.bin", "out.bin", "-k")


def status(cli, key):
    return json.loads(cli("status", "-k", key, "--json"))


@pytest.fixture(params=SMALL_TYPES)
def live_and_old(cli, request):
    """`live` has signed 0.bin to 2.bin; `old` is a copy from after the first."""
    cli("keygen", "-k", "live", "-t", request.param)
    release(cli, "live", "0.bin")
    shutil.copy("live", "old")
    assert [release(cli, "live", name) for name in ("1.bin", "2.bin")] == [1, 2]


def test_older_copy_is_refused_until_it_advances(cli, live_and_old):
    assert (status(cli, "old")["stale"], status(cli, "live")["stale"]) == (True, False)
    for command in (SIGN, BLOB):
        cli.refuses("'merkleboot advance'", *command, "old")
    assert b"from index 3" in cli("advance", "-k", "old")
    assert b"from index 3" in cli("advance", "-k", "old")
    assert release(cli, "old", "3.bin") == 3
    cli.refuses("older copy", *BLOB, "live")
    cli("audit", ".")


def test_after_finds_an_older_copy_on_a_fresh_machine(cli, live_and_old, new_machine):
    new_machine()
    for image in ("1.bin", "2.bin"):
        cli.refuses("advance --after", *SIGN, "old", "--after", "0.bin", "--after", image)
    cli("advance", "-k", "old", "--after", "2.bin", "--after", "1.bin")
    assert release(cli, "old", "3.bin", "--after", "2.bin") == 3


def test_audit_and_after_see_what_a_fresh_machine_let_through(cli, live_and_old, new_machine):
    shutil.copy("1.bin", "a copy.bin")
    cli("sign", "-k", "live", "-x", "0x8000", "1.bin", "1.HEX")
    report = json.loads(cli("audit", ".", "--json"))
    assert (report["images"], report["signatures"], report["repeats"]) == (5, 5, [])
    assert "app.bin" in report["skipped"]

    new_machine()
    Path("deep/er").mkdir(parents=True)
    assert release(cli, "old", "deep/er/twin.bin") == 1
    result = cli.run("audit", ".", "--json")
    assert (result.status, "both use index 1" in result.err) == (1, True)
    (repeat,) = json.loads(result.out)["repeats"]
    assert (repeat["layer"], repeat["files"]) == (0, ["1.HEX", "deep/er/twin.bin"])
    cli.refuses("two copies of this key", *SIGN, "old", "--after", "1.bin")


def test_audit_skips_a_merged_hex_however_far_it_spans(cli):
    release(cli, "key", "0.bin")
    cli("sign", "-k", "key", "-x", "0xfffe", "0.bin", "0.hex")
    merged = IntelHex("0.hex")
    # A bootloader's first byte, and one of an nRF52's UICR.
    merged[0] = merged[0x10001200] = 1
    merged.write_hex_file("merged.hex")
    report = json.loads(cli("audit", "0.hex", "merged.hex", "--json"))
    assert (report["images"], report["skipped"]) == (1, ["merged.hex"])


def test_audit_sees_an_upper_leaf_that_signed_two_ways(cli):
    cli("keygen", "-k", "mt", "-t", "xmssmt-sha2_20/4_192")
    release(cli, "mt", "0.bin")
    release(cli, "mt", "1.bin")
    # The top layer's part comes last, and ends with five nodes.
    Path("1.bin").write_bytes(images.flip(Path("1.bin").read_bytes(), -5 * 24 - 1))
    result = cli.run("audit", ".")
    assert (result.status, "leaf 0 of layer 3" in result.err) == (1, True)


def test_after_takes_an_encrypted_image_but_no_forged_index(cli, imgtool, new_machine):
    imgtool("keygen", "-k", "enc.pem", "-t", "x25519")
    shutil.copy("key", "old")
    cli(*SIGN, "key", "-E", "enc.pem")
    new_machine()
    cli.refuses("older copy", *SIGN, "old", "--after", "out.bin")
    Path("forged.bin").write_bytes(images.flip(Path("out.bin").read_bytes(), -2498))
    cli.refuses("not signed by old", "advance", "-k", "old", "--after", "forged.bin")


@pytest.mark.parametrize("key_type", [t for t in SMALL_TYPES if not t.startswith("gmss")])
def test_split(cli, key_type):
    cli("keygen", "-k", "main", "-t", key_type)
    release(cli, "main", "0.bin")
    shutil.copy("main", "old")
    before = status(cli, "main")["remaining"]
    cli("split", "-k", "main", "-n", 5, "site")
    assert Path("site").stat().st_mode & 0o777 == 0o600
    assert cli("getpub", "-k", "site") == cli("getpub", "-k", "main")
    main, site = status(cli, "main"), status(cli, "site")
    assert (main["used"], site["used"], main["remaining"] + site["remaining"]) == (1, 0, before)
    assert site["remaining"] == ((1 << 15) - 1 if "mt" in key_type else 5)

    assert release(cli, "main", "main.bin") == 1 + site["remaining"]
    assert [release(cli, "site", f"site{i}.bin", "--after", "main.bin") for i in (1, 2)] == [1, 2]
    cli.refuses("older copy", "split", "-k", "old", "-n", 1, "new")
    cli.refuses("another file", "advance", "-k", "site", "--after", "main.bin")
    cli("audit", ".")


def test_range_ends_where_the_next_begins_however_often_it_is_split(cli):
    cli("split", "-k", "key", "-n", 4, "a")
    cli("split", "-k", "a", "-n", 3, "b")
    cli("split", "-k", "b", "-n", 1, "c")
    assert [release(cli, key, f"{i}.bin") for i, key in enumerate("abbc")] == [3, 1, 2, 0]
    for key in "abc":
        cli.refuses("exhausted", *BLOB, key)
    assert release(cli, "key", "4.bin") == 4


def test_other_site_knows_a_copy_from_before_the_split(cli, new_machine):
    shutil.copy("key", "old")
    cli("split", "-k", "key", "-n", 10, "site")
    new_machine()
    cli(*BLOB, "site")
    cli.refuses("reach 10", *BLOB, "old")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_bytes(b"junk" * 2000), "state record is damaged"),
        (lambda path: sql(path, "UPDATE spent SET next_index = -1"), "state record is damaged"),
        (lambda path: sql(path, "PRAGMA user_version = 2"), "state record format 2"),
        (lambda path: (shutil.rmtree(path.parent), path.parent.touch()), "set XDG_STATE_HOME"),
    ],
)
def test_unusable_record_stops_signing(cli, damage, cause):
    cli(*BLOB, "key")
    damage(record_of("key"))
    cli.refuses(cause, *SIGN, "key")


def test_status_and_log_leave_no_record(cli):
    cli("status", "-k", "key")
    assert cli("log", "-k", "key") == b""
    assert not record_of("key").parent.exists()


def test_format_1_record_is_still_read(cli):
    shutil.copy(FIXTURES / "lms.key", "lms")
    record_of("lms").parent.mkdir()
    shutil.copy(FIXTURES / "lms.record", record_of("lms"))
    cli.refuses("reach 7", *BLOB, "lms")


def test_log(cli):
    release(cli, "key", "first.bin")
    Path("odd\n'name\udcff").write_text("text")
    cli("sign-blob", "-k", "key", "odd\n'name\udcff", "signature")
    cli("split", "-k", "key", "-n", 10, "safe")
    cli("advance", "-k", "key", "--to", 20)
    entries = json.loads(cli("log", "-k", "key", "--json"))
    assert [(e["index"], e["count"], e["kind"], e["subject"], e["signed"]) for e in entries] == [
        (0, 1, "image", "first.bin 1.2.3+0", True),
        (1, 1, "blob", "odd\n'name\ufffd", True),
        (2, 10, "split", "safe", False),
        (12, 8, "advance", "", False),
    ]
    assert entries[0]["digest"] == json.loads(cli("dumpinfo", "first.bin", "--json"))["digest"]
    age = datetime.now(timezone.utc) - datetime.fromisoformat(entries[0]["time"])
    assert timedelta(0) <= age < timedelta(minutes=10)
    lines = cli("log", "-k", "key").decode().splitlines()
    assert (len(lines), lines[2].split()[1:]) == (4, ["2-11", "split", "'safe'"])
    assert (status(cli, "key")["used"], status(cli, "key")["remaining"]) == (10, 1004)


def test_warning_under_a_tenth(cli, caplog):
    set_next_index("key", 920)
    release(cli, "key", "0.bin")
    assert caplog.messages == []
    cli(*BLOB, "key")
    assert caplog.messages == ["key: only 102 of its 1024 signatures are left"]
