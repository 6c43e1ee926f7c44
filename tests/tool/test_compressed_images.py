# SPDX-License-Identifier: Apache-2.0
"""Compressed images, which each key signs twice."""

import struct
from pathlib import Path

import pytest

import images
import merkleboot
from support import FIXTURES, RAW_OPTIONS, used

SIGN = ("sign", "-k", "key", "--effort", 0)
HYBRID = (*RAW_OPTIONS, "-k", "classical")
LZMA2 = ("--compression", "lzma2")
SECOND, DECOMP_SIZE, DECOMP_SHA = 0x4DB1, 0x70, 0x71


@pytest.fixture(autouse=True)
def classical(imgtool):
    imgtool("keygen", "-k", "classical", "-t", "ed25519")


def tlvs_of(name):
    return images.split(Path(name).read_bytes())[1]


@pytest.mark.parametrize(
    "options",
    [
        "--compression lzma2",
        "--compression lzma2armthumb --security-counter 3 --custom-tlv 0xa0 text",
        "--compression lzma2 --sha 512 --public-key-format full --boot-record CoFM --pad",
    ],
)
def test_imgtools_bytes_with_ours_before_the_classical_key(cli, imgtool, options):
    Path("app.bin").write_bytes(b"\x00\xf0\x10\xf8 a Thumb call" * 300)
    imgtool("sign", *HYBRID, *options.split(), "app.bin", "theirs.bin")
    assert cli(*SIGN, *HYBRID, *options.split(), "app.bin", "raw.bin") == b""
    cli(*SIGN, "theirs.bin", "finished.bin")
    cli("verify", "-k", "key", "-k", "classical", "raw.bin")

    ours = Path("raw.bin").read_bytes()
    assert (Path("finished.bin").read_bytes(), used("key")) == (ours, 2)
    hashed, (digest, *three, key, signature) = images.split(ours)
    assert images.split(Path("theirs.bin").read_bytes()) == (hashed, [digest, key, signature])
    assert [kind for kind, _ in three] == [images.KEYHASH, images.XMSS, SECOND]


@pytest.mark.parametrize("kind", ["ecdsa-p256", "rsa-2048"])
def test_first_signature_is_that_of_the_plain_image(cli, imgtool, kind):
    imgtool("keygen", "-k", "classical", "-t", kind)
    cli(*SIGN, *HYBRID, *LZMA2, "app.bin", "small.bin")
    cli(*SIGN, *HYBRID, "app.bin", "plain.bin")
    cli("verify", "-k", "key", "-k", "classical", "small.bin")
    assert (tlvs_of("small.bin")[1:3], used("key")) == (tlvs_of("plain.bin")[-2:], 2)


def test_keys_can_be_added_later(cli):
    cli(*SIGN, *HYBRID, *LZMA2, "app.bin", "one.bin")
    cli(*SIGN, "-k", "short", "one.bin", "two.bin")
    cli("verify", "-k", "key", "-k", "short", "-k", "classical", "two.bin")
    assert (used("key"), used("short")) == (2, 2)


def test_both_signatures_must_verify(cli):
    cli(*SIGN, *HYBRID, *LZMA2, "app.bin", "out.bin")
    hashed, tlvs = images.split(Path("out.bin").read_bytes())
    spoilt = [
        [*tlvs[:at], (tlvs[at][0], images.flip(tlvs[at][1], 99)), *tlvs[at + 1 :]] for at in (2, 3)
    ]
    for changed in (*spoilt, tlvs[:3] + tlvs[4:]):
        Path("bad.bin").write_bytes(images.join(hashed, changed))
        cli.refuses("invalid signature", "verify", "-k", "key", "bad.bin")


def test_both_leaves_count_as_spent(cli, new_machine):
    Path("copy").write_bytes(Path("key").read_bytes())
    cli(*SIGN, *HYBRID, *LZMA2, "app.bin", "small.bin")
    assert [each["index"] for each in merkleboot.image_info("small.bin")["signatures"]] == [0, 1]
    new_machine()
    cli("advance", "-k", "copy", "--to", 1)
    again = ("sign", "-k", "copy", "--effort", 0, *RAW_OPTIONS, "-s", 1, "app.bin", "next.bin")
    assert "has index 1" in cli.run(*again, "--after", "small.bin").err
    cli(*again)
    assert [each["index"] for each in merkleboot.audit(["small.bin", "next.bin"])["repeats"]] == [1]


def test_a_key_with_one_leaf_left_keeps_it(cli):
    cli("advance", "-k", "key", "--to", 1023)
    assert "takes 2 signatures" in cli.run(*SIGN, *HYBRID, *LZMA2, "app.bin", "out.bin").err
    assert used("key") == 1023


def test_installed_image_must_fit_with_both_signatures(cli):
    cli("sign", "-k", "other", "--effort", 0, *HYBRID, "app.bin", "plain.bin")
    size = Path("plain.bin").stat().st_size + 4 + len(tlvs_of("plain.bin")[-1][1])
    options = (*SIGN, *HYBRID, *LZMA2, "--overwrite-only", "app.bin", "out.bin")
    assert "does not fit" in cli.run(*options, "-S", size).err
    assert used("key") == 0
    cli(*options, "-S", size + 64)


@pytest.mark.parametrize(
    ("kind", "change", "cause"),
    [
        (DECOMP_SHA, 1, "does not decompress to the image"),
        (DECOMP_SIZE, 1, "does not decompress to the size"),
        (DECOMP_SIZE, -1, "does not decompress to the size"),
        (DECOMP_SIZE, 1 << 31, "would decompress to more than"),
    ],
)
def test_key_signs_no_digest_but_that_of_the_body(cli, imgtool, kind, change, cause):
    imgtool("sign", *HYBRID, *LZMA2, "app.bin", "theirs.bin")
    hashed, (_, *rest) = images.split(Path("theirs.bin").read_bytes())
    at = hashed.rindex(struct.pack("<HH", kind, 4 if kind == DECOMP_SIZE else 32)) + 4
    value = (struct.unpack_from("<I", hashed, at)[0] + change) % (1 << 32)
    hashed = images.patch(hashed, at, "<I", value)
    Path("bad.bin").write_bytes(
        images.join(hashed, [(images.SHA256, images.sha256(hashed)), *rest])
    )
    cli.refuses(cause, *SIGN, "bad.bin", "out.bin")


def test_what_cannot_go_with_compression(cli, imgtool):
    imgtool("keygen", "-k", "x25519", "-t", "x25519")
    imgtool("sign", *HYBRID, *LZMA2, "app.bin", "theirs.bin")
    imgtool("sign", *HYBRID, *LZMA2, "--encrypt", "x25519", "app.bin", "encrypted.bin")
    cli.refuses("no --encrypt", *SIGN, *HYBRID, *LZMA2, "--encrypt", "x25519", "app.bin", "out")
    cli.refuses("cannot be encrypted", *SIGN, "encrypted.bin", "out")
    cli.refuses("twice", "sign", "--vector-to-sign", "digest", "theirs.bin", "out")


def test_image_that_would_not_shrink_is_signed_once(cli):
    Path("app.bin").write_bytes(images.sha256(b"") * 2)
    cli(*SIGN, *HYBRID, *LZMA2, "app.bin", "out.bin")
    cli("verify", "-k", "key", "-k", "classical", "out.bin")
    assert (merkleboot.image_info("out.bin")["flags"], used("key")) == (0, 1)


def test_released_image_verifies():
    folder = FIXTURES.with_name("image-v2")
    merkleboot.verify_image([folder / "lms.pem", folder / "ed25519.pem"], folder / "compressed.bin")
