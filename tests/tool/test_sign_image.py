# SPDX-License-Identifier: Apache-2.0
"""`sign`, `verify` and `dumpinfo`, held against imgtool's own output."""

import hashlib
import json
import random
from pathlib import Path

import pytest
from intelhex import IntelHex

import images
import xmss_model
from support import RAW_OPTIONS, used

SIGN = ("sign", "-k", "key", "--effort", "4")
# KEYHASH, and a signature with its counter.
OUR_TLVS = 4 + 32 + 4 + 2500 + 8


def read(name):
    return Path(name).read_bytes()


def to_hex(name, data, address):
    memory = IntelHex()
    memory.frombytes(data, address)
    memory.write_hex_file(name)


@pytest.mark.parametrize(("key", "effort"), [("key", 0), ("key", 12), ("short", 0), ("short", 12)])
def test_image_is_imgtools_with_two_more_tlvs(cli, imgtool, key, effort):
    options = (*RAW_OPTIONS, "-s", "9", "-d", "(1,2.0.0)", "--custom-tlv", "0xa0", "-k")
    imgtool("sign", *options, "app.bin", "plain.bin")
    cli("sign", "-k", key, "--effort", effort, *options, "app.bin", "out.bin")
    cli("verify", "-k", key, "out.bin")
    imgtool("verify", "out.bin")

    hashed, (*theirs, keyhash, (kind, value)) = images.split(read("out.bin"))
    raw = cli("getpub", "-k", key, "-e", "raw")
    assert images.join(hashed, theirs) == read("plain.bin")
    assert (keyhash, kind) == ((0x01, hashlib.sha256(raw).digest()), 0x4DA0)
    size = len(value) - (8 if effort else 0)
    assert xmss_model.verify(raw, hashlib.sha256(hashed).digest() + value[size:], value[:size])


def test_default_effort_is_24(cli):
    cli("sign", "-k", "key", *RAW_OPTIONS, "app.bin", "default.bin")
    (_, digest), _, (_, value) = images.split(read("default.bin"))[1]
    raw = cli("getpub", "-k", "key", "-e", "raw")
    assert int.from_bytes(value[-8:], "big") < 1 << 24
    assert xmss_model.steps(raw, 0, value[4:36], digest + value[-8:]) <= 345


def test_every_form_of_one_program_shares_one_leaf(cli, imgtool):
    to_hex("app.HEX", read("app.bin"), 0x1000C200)
    imgtool("sign", *RAW_OPTIONS, "app.bin", "finished.bin")
    imgtool("sign", *RAW_OPTIONS, "app.HEX", "finished.hex")
    cli(*SIGN, *RAW_OPTIONS, "app.bin", "1.bin")
    cli(*SIGN, *RAW_OPTIONS, "app.HEX", "2.bin")
    cli(*SIGN, "finished.bin", "3.bin")
    cli(*SIGN, "1.bin", "4.bin")
    cli(*SIGN, *RAW_OPTIONS, "app.HEX", "1.hex")
    cli(*SIGN, *RAW_OPTIONS, "--hex-addr", "0x1000C000", "app.bin", "2.hex")
    cli(*SIGN, "finished.hex", "finished.hex")
    assert read("1.bin") == read("2.bin") == read("3.bin") == read("4.bin")
    assert read("1.hex") == read("2.hex") == read("finished.hex")
    assert IntelHex("1.hex").tobinstr() == read("1.bin")
    assert IntelHex("1.hex").minaddr() == 0x1000C000
    assert used("key") == 1
    cli("verify", "-k", "key", "1.hex")


@pytest.mark.parametrize(
    "options",
    [
        ("--pad",),
        ("--confirm", "--align", "4"),
        ("--confirm", "--align", "32"),
        ("--confirm", "--align", "8", "--max-align", "16", "--erased-val", "0"),
        ("--pad", "--overwrite-only"),
        ("--confirm", "--overwrite-only"),
        ("--test", "--align", "2"),
        ("--test", "--align", "16", "--erased-val", "0"),
        ("--confirm", "--align", "32", "--erased-val", "0"),
    ],
)
@pytest.mark.parametrize("finished", [False, True], ids=["raw", "finished"])
def test_trailer_stays_where_imgtool_put_it(cli, imgtool, options, finished):
    imgtool("sign", *RAW_OPTIONS, *options, "app.bin", "padded.bin")
    source = ["padded.bin"] if finished else [*RAW_OPTIONS, *options, "app.bin"]
    cli(*SIGN, *source, "out.bin")
    cli(*SIGN, "-x", "0x8000", *source, "out.hex")
    cli("verify", "-k", "key", "out.bin")
    cli("verify", "-k", "key", "out.hex")

    end = len(images.join(*images.split(read("out.bin"))))
    assert read("out.bin")[end:] == read("padded.bin")[end:]
    memory = IntelHex("out.hex")
    memory.padding = read("padded.bin")[end]
    assert memory.tobinstr() == read("out.bin")
    assert len(memory.segments()) == 2


@pytest.mark.parametrize(
    "slot",
    [
        (),
        ("--align", "4"),
        ("--align", "16", "-M", "40"),
        ("--overwrite-only", "--max-align", "32"),
    ],
)
def test_largest_image_fits_and_one_byte_more_is_refused(cli, imgtool, slot):
    """imgtool judges the limit, on a body that is longer by the size of our TLVs."""

    def imgtool_accepts(size):
        Path("big.bin").write_bytes(bytes(size + OUR_TLVS))
        return imgtool.run("sign", *RAW_OPTIONS, *slot, "big.bin", "scratch.bin").exit_code == 0

    size = 0
    for bit in reversed(range(16)):
        size += imgtool_accepts(size + (1 << bit)) << bit

    for body, fits in ((size + 1, False), (size, True)):
        Path("app.bin").write_bytes(bytes(body))
        imgtool("sign", *RAW_OPTIONS, *slot, "app.bin", "finished.bin")
        imgtool("sign", *RAW_OPTIONS, *slot, "--pad", "app.bin", "padded.bin")
        for source in (
            (*RAW_OPTIONS, *slot, "app.bin"),
            (*RAW_OPTIONS, *slot, "--confirm", "app.bin"),
            ("-S", "0x10000", *slot, "finished.bin"),
            ("--align", "1", *slot, "padded.bin"),
        ):
            if fits:
                cli(*SIGN, *source, "out.bin")
            else:
                cli.refuses("does not fit its slot", *SIGN, *source, "out.bin")


def test_padded_image_of_unknown_alignment_keeps_room_for_the_widest(cli, imgtool):
    Path("app.bin").write_bytes(bytes(0x10000 - 0x200 - OUR_TLVS - 2000))
    imgtool("sign", *RAW_OPTIONS, "--pad", "--align", "4", "app.bin", "padded.bin")
    cli.refuses("--align 8", *SIGN, "padded.bin", "out.bin")
    cli(*SIGN, "--align", "4", "padded.bin", "out.bin")


@pytest.mark.parametrize("address", [0, 0xFFF8, 0x0800_0001, 0xFFFC_0000])
def test_hex_at_any_address_and_across_blocks(cli, imgtool, address):
    Path("app.bin").write_bytes(random.Random(1).randbytes(0x11000))
    options = (*RAW_OPTIONS, "-S", "0x40000", "--confirm", "-R", "0", "--align", "32")
    imgtool("sign", *options, "-x", address, "app.bin", "finished.hex")
    cli(*SIGN, *options, "app.bin", "out.bin")
    cli(*SIGN, "-R", "0", "finished.hex", "out.hex")
    cli(*SIGN, "-R", "0", "finished.hex", "from-hex.bin")
    memory = IntelHex("out.hex")
    memory.padding = 0
    assert memory.minaddr() == address
    assert memory.tobinstr() == read("out.bin") == read("from-hex.bin")


def test_revoke(cli):
    cli("getpub", "-k", "short", "-o", "short.pem")
    revoke = ("--revoke", "other", "--revoke", "short.pem", "--revoke", "short")
    cli(*SIGN, *RAW_OPTIONS, *revoke, "--custom-tlv", "0xa0", "x", "app.bin", "out.bin")
    cli("verify", "-k", "key", "out.bin")
    hashes = [
        hashlib.sha256(cli("getpub", "-k", k, "-e", "raw")).digest() for k in ("other", "short")
    ]
    assert images.split(read("out.bin"))[0].endswith(b"\xb0\x4d\x40\x00" + b"".join(hashes))
    info = json.loads(cli("dumpinfo", "out.bin", "--json"))
    assert info["revokes"] == [keyhash.hex() for keyhash in hashes]
    assert info["tlvs"][1] == {"type": 0x4DB0, "name": "REVOKE", "protected": True, "size": 64}
    assert hashes[0].hex().encode() in cli("dumpinfo", "out.bin")

    cli.refuses("key that signs it", *SIGN, *RAW_OPTIONS, "--revoke", "key", "app.bin", "x")
    cli.refuses("key that signs it", "sign", "-k", "other", "out.bin", "x")
    cli.refuses("--revoke cannot apply", *SIGN, "--revoke", "other", "out.bin", "x", status=2)


def test_revoke_takes_seven_keys(cli):
    revoke = []
    for name in "abcdefgh":
        cli("keygen", "-k", name, "-t", "lms-sha256_m24_h5_w1")
        revoke += ["--revoke", name]
    cli.refuses("up to 7", *SIGN, *RAW_OPTIONS, *revoke, "app.bin", "out.bin")
    cli(*SIGN, *RAW_OPTIONS, *revoke[2:], "app.bin", "out.bin")


def test_max_size(cli):
    size = 0x200 + len(read("app.bin")) + 40 + OUR_TLVS
    cli.refuses("--max-size", *SIGN, *RAW_OPTIONS, "--max-size", size - 1, "app.bin", "out.bin")
    cli(*SIGN, *RAW_OPTIONS, "--max-size", hex(size), "app.bin", "out.bin")
    assert len(read("out.bin")) == size


@pytest.mark.parametrize("kind", ["ecdsa-p256", "ed25519", "rsa-2048"])
def test_hybrid(cli, imgtool, kind):
    imgtool("keygen", "-k", "classical.pem", "-t", kind)
    imgtool("keygen", "-k", "stranger.pem", "-t", kind)
    assert cli(*SIGN, "-k", "classical.pem", *RAW_OPTIONS, "app.bin", "out.bin") == b""
    imgtool("verify", "-k", "classical.pem", "out.bin")
    cli("verify", "-k", "key", "-k", "classical.pem", "out.bin")
    cli.refuses("not signed by stranger", "verify", "-k", "key", "-k", "stranger.pem", "out.bin")


def test_every_key_given_must_have_signed(cli):
    cli(*SIGN, *RAW_OPTIONS, "app.bin", "one.bin")
    cli(*SIGN, "-k", "short", "one.bin", "two.bin")
    cli("verify", "-k", "short", "-k", "key", "two.bin")
    cli.refuses("not signed by short", "verify", "-k", "key", "-k", "short", "one.bin")
    cli.refuses("not signed by other", "verify", "-k", "other", "-k", "key", "two.bin")


def test_verify_refuses_every_forgery(cli):
    cli(*SIGN, *RAW_OPTIONS, "app.bin", "ours.bin")
    cli("sign", "-k", "other", "--effort", 1, *RAW_OPTIONS, "app.bin", "theirs.bin")
    for forged in images.forgeries(read("ours.bin"), read("theirs.bin")).values():
        Path("forged.bin").write_bytes(forged)
        cli.refuses("forged.bin: ", "verify", "-k", "key", "forged.bin")
        assert cli.run("dumpinfo", "forged.bin").status in (0, 1)


def test_dumpinfo(cli):
    cli("sign-blob", "-k", "key", "app.bin", "spends-leaf-0")
    cli(*SIGN, *RAW_OPTIONS, "-s", "1", "app.bin", "out.bin")
    hashed, (_, (_, keyhash), (_, value)) = images.split(read("out.bin"))
    assert json.loads(cli("dumpinfo", "out.bin", "--json")) == {
        "version": "1.2.3+0",
        "flags": 0,
        "load_address": 0,
        "header_size": 0x200,
        "body_size": len(read("app.bin")),
        "size": len(read("out.bin")),
        "digest": hashlib.sha256(hashed).hexdigest(),
        "encrypted": False,
        "revokes": [],
        "tlvs": [
            {"type": 0x50, "name": "SEC_CNT", "protected": True, "size": 4},
            {"type": 0x10, "name": "SHA256", "protected": False, "size": 32},
            {"type": 0x01, "name": "KEYHASH", "protected": False, "size": 32},
            {"type": 0x4DA0, "name": "XMSS", "protected": False, "size": 2508},
        ],
        "signatures": [
            {
                "type": "xmss-sha2_10_256",
                "keyhash": keyhash.hex(),
                "index": 1,
                "counter": value[-8:].hex(),
            }
        ],
    }
    assert b"type: 0x4da0, name: XMSS" in cli("dumpinfo", "out.bin")


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: b"\n" + text.replace(b"\n", b" \n\n"),
        lambda text: text.rstrip(),
    ],
    ids=["CRLF", "BOM", "blanks", "no final newline"],
)
def test_text_files_as_editors_save_them(cli, imgtool, resave):
    to_hex("clean.hex", read("app.bin"), 0xC200)
    Path("saved.hex").write_bytes(resave(read("clean.hex").lower()))
    Path("saved.pem").write_bytes(resave(cli("getpub", "-k", "key")))
    imgtool("keygen", "-k", "clean.key", "-t", "ed25519")
    Path("saved.key").write_bytes(resave(read("clean.key")))
    cli(*SIGN, *RAW_OPTIONS, "-k", "clean.key", "clean.hex", "1.hex")
    cli(*SIGN, *RAW_OPTIONS, "-k", "saved.key", "saved.hex", "2.hex")
    assert read("1.hex") == read("2.hex")
    cli("verify", "-k", "saved.pem", "-k", "saved.key", "2.hex")
