# SPDX-License-Identifier: Apache-2.0
"""RFC 7512, and PINs in URIs that are malformed or misplaced."""

from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import merkleboot
from merkleboot.signers.pkcs11 import uri
from support import RAW_OPTIONS

URI = "pkcs11:token=t;object=o?module-path=/m.so&pin-value=s3cret"


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(), st.binary(), st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_escaped_values_arrive_whole_and_the_name_has_no_pin(label, number, pin):
    path = f"pkcs11:object={quote(label, '')};id={quote(number, '')}"
    parsed = uri.parse(f"{path}?pin-value={quote(pin)}&module-path=a//b")
    assert dict(parsed.selectors) == {"object": label.encode(), "id": number}
    assert (parsed.pin(), parsed.module, str(parsed)) == (pin, "a//b", path)


@pytest.mark.parametrize(
    "source", ["/a%20b", "file:/a%20b", "file:///a%20b", "FILE://localhost/a%2520b"]
)
def test_pin_source(source):
    assert uri.parse(f"pkcs11:?module-path=m&pin-source={source}").pin_file == Path("/a b")


def test_pin_in_the_path_as_older_tools_write_it():
    parsed = uri.parse("pkcs11:token=t;pin-value=s3cret?module-path=m")
    assert (parsed.pin(), str(parsed), "s3cret" in repr(parsed)) == (
        "s3cret",
        "pkcs11:token=t",
        False,
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pkcs11:token=t?pin-value=s3cret", "needs ?module-path="),
        ("pkcs11:token=t?module-path=m;pin-value=s3cret", "by &"),
        ("pkcs11:token=t&pin-value=s3cret?module-path=m", "by ; before"),
        ("pkcs11:token=t?module-path=m?pin-value=s3cret", "by &"),
        ("pkcs11:pin-value=a;s3cret=?module-path=m", "does not have there"),
        ("pkcs11:slot-id=x?module-path=m", "decimal"),
        ("pkcs11:type=cert?module-path=m", "neither a private nor"),
        ("pkcs11:token=%ff?module-path=m", "not UTF-8"),
        (f"{URI}&s3cret", "does not have there"),
        (f"{URI}%s3cret", "%25"),
        (f"{URI}%00", "null"),
        (f"{URI}&pin-value=s3cret", "pin-value twice"),
        (f"{URI}&pin-source=f", "both"),
    ],
)
def test_malformed(cli, text, cause):
    cli.refuses(cause, "getpub", "-k", text, status=2)
    assert "s3cret" not in cli.run("getpub", "-k", text).err


@pytest.mark.parametrize(
    "words",
    [
        ("keygen", "-k", URI, "-t", "lms-sha256_m24_h5_w2"),
        ("log", "-k", URI),
        ("advance", "-k", URI),
        ("split", "-k", URI, "-n", 1, "new"),
        ("sign", "--signer", URI, "true", "app.bin", "out.bin"),
    ],
)
def test_what_only_a_key_file_does(cli, words):
    cli.refuses("pkcs11:token=t;object=o: this needs a key file", *words, status=2)


@pytest.mark.parametrize(
    "words",
    [
        ("status", "-k", "key", URI),
        ("status", "-k", f" {URI}"),
        ("dumpinfo", URI),
        ("sign", "-k", "key", "--effort", URI),
        ("sign", "-k", "key", *RAW_OPTIONS, "--encrypt", URI, "app.bin", "out.bin"),
    ],
)
def test_misplaced_uri_shows_no_pin(cli, words):
    error = cli.run(*words).err
    assert ("pin-value=..." in error, "s3cret" in error) == (True, False)


def test_nor_does_the_library_show_it(workdir):
    with pytest.raises(merkleboot.MerklebootError, match=r"pin-value=\.\.\.: No such file"):
        merkleboot.public_key(Path(URI))
