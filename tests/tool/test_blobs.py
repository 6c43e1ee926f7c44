# SPDX-License-Identifier: Apache-2.0
"""A blob's signature can pass for an image's: the warning, and keys that sign only images."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import merkleboot
from support import FIXTURES, SMALL_TYPES, release, sql

BLOB = ("sign-blob", "app.bin", "signature", "-k")
FORMAT_2 = FIXTURES.with_name("key-v2")


@pytest.mark.parametrize("key_type", SMALL_TYPES)
def test_warning_at_the_sizes_that_an_image_signs(workdir, caplog, key_type):
    merkleboot.generate_key("k", key_type)
    warned = []
    for size in (31, 32, 33, 40, 48, 56, 64, 72, 80):
        Path("blob").write_bytes(bytes(size))
        caplog.clear()
        merkleboot.sign_blob("k", "blob", "signature")
        warned += [size] * ("could be an image's digest" in caplog.text)
    assert warned == ([*range(32, 73, 8)] if key_type.startswith("xmss") else [32, 48, 64])


def test_warning_goes_to_standard_error(workdir):
    Path("app.bin").write_bytes(bytes(32))
    result = subprocess.run([sys.executable, "-m", "merkleboot", *BLOB, "key"], capture_output=True)
    assert (result.returncode, result.stdout) == (0, b"")
    assert result.stderr.startswith(b"merkleboot: app.bin: 32 bytes could be")


@pytest.mark.parametrize("key_type", [*SMALL_TYPES, "slh-dsa-sha2-128f"])
def test_images_only_key_signs_no_blob(cli, key_type):
    cli("keygen", "-k", "k", "-t", key_type, "--images-only")
    release(cli, "k", "0.bin")
    cli.refuses("--images-only", *BLOB, "k")


def test_limit_survives_splits_and_advances(cli):
    merkleboot.generate_key("k", SMALL_TYPES[2], images_only=True)
    cli("split", "-k", "k", "-n", 8, "site")
    cli("split", "-k", "site", "-n", 4, "safe")
    for key, index in (("k", 9), ("site", 5), ("safe", 1)):
        cli("advance", "-k", key, "--to", index)
        assert release(cli, key, f"{key}.bin") == index
        cli.refuses("--images-only", *BLOB, key)
        assert merkleboot.key_status(key)["images_only"] is True
    assert merkleboot.key_status("key")["images_only"] is False


def test_images_only_key_does_not_move_to_a_device(cli):
    cli("keygen", "-k", "k", "-t", SMALL_TYPES[4], "--images-only")
    geometry = ("--size", 0x8000, "--sector-size", 4096, "--write-size", 4)
    cli.refuses("--images-only", "provision", "-k", "k", *geometry, "flash.bin")


def test_ordinary_keys_stay_in_format_1(cli):
    cli("split", "-k", "key", "-n", 8, "site")
    for key in ("key", "site"):
        assert (sql(key, "PRAGMA user_version"), len(sql(key, "SELECT * FROM key")[0])) == (
            [(1,)],
            9,
        )


@pytest.mark.parametrize(
    "damage",
    [
        ["PRAGMA user_version = 1"],
        ["UPDATE key SET signs = 'anything'"],
        ["PRAGMA user_version = 1", "ALTER TABLE key DROP COLUMN signs"],
    ],
)
def test_limit_is_not_lost_by_damage(cli, damage):
    shutil.copy(FORMAT_2 / "images-only.key", "k")
    for statement in damage:
        sql("k", statement)
    cli.refuses("is damaged", *BLOB, "k")


def test_format_2_fixture_is_as_documented_and_finishes_its_split(cli):
    shutil.copy(FORMAT_2 / "images-only.key", "k")
    ((name, public, salt, secret, *numbers, checksum, signs),) = sql("k", "SELECT * FROM key")
    text = " ".join(map(str, [name, *map(int, numbers), len(salt), signs, ""]))
    assert checksum == hashlib.sha256(text.encode() + public + salt + secret).digest()
    cli.refuses("--images-only", *BLOB, "k")
    assert release(cli, "k", "k.bin") == 8

    shutil.copy(FORMAT_2 / "safe.draft", sql("k", "SELECT draft FROM handover")[0][0])
    cli("split", "-k", "k", "-n", 8, "safe.key")
    assert release(cli, "safe.key", "safe.bin") == 0
