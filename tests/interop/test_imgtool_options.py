# SPDX-License-Identifier: Apache-2.0
"""Each option of `imgtool sign` gives imgtool's own bytes, or is refused by name."""

import json
from pathlib import Path

import pytest
from imgtool.main import sign as imgtool_sign

import images
import merkleboot
from support import RAW_OPTIONS

SIGN = ("sign", "-k", "key", "--effort", 0)
SUPPORTED = [
    "--non-bootable",
    "--custom-tlv 0xa0 text --custom-tlv 0xa1 0x00ff",
    "--custom-tlv-file 0xa2 app.bin",
    "--erased-val 0",
    "--load-addr 0x20000000",
    "--rom-fixed 0xc000",
    "--boot-record CoFM",
    "--security-counter auto",
    "--dependencies (1,2.0.0),(2,3.1.4+5)",
    "--vid example.com --cid lamp",
    "--sha 256 --endian little --compression disabled",
    "--sha 384",
    "--sha 512 --key ed25519.pem --boot-record CoFM",
    "--key ed25519.pem --public-key-format full",
    "--key ed25519.pem --boot-record CoFM --pad-sig",
    "--pad --max-sectors 20 --align 8 --max-align 32",
    "--confirm --overwrite-only",
    "--test",
]
REFUSED = [
    "--compression lzma2",
    "--compression lzma2armthumb",
    "--endian big",
    "--pure",
    "--sig-out signature",
    "--public-key-format full",
]
# In the tests of encryption, of outside signers and of HEX.
ELSEWHERE = """
    --encrypt --encrypt-keylen --save-enctlv --clear --hmac-sha
    --vector-to-sign --fix-sig --fix-sig-pubkey --hex-addr
"""


def test_no_option_is_left_out():
    tried = {*RAW_OPTIONS, *" ".join([*SUPPORTED, *REFUSED, ELSEWHERE]).split()}
    options = [option.opts for option in imgtool_sign.params if option.opts[0].startswith("-")]
    assert len(options) > 30
    assert [names for names in options if tried.isdisjoint(names)] == []


@pytest.mark.parametrize("options", SUPPORTED)
def test_same_bytes_from_a_raw_binary_and_a_finished_image(cli, imgtool, options):
    imgtool("keygen", "-k", "ed25519.pem", "-t", "ed25519")
    imgtool("sign", *RAW_OPTIONS, *options.split(), "app.bin", "theirs.bin")
    cli(*SIGN, *RAW_OPTIONS, *options.split(), "app.bin", "raw.bin")
    cli(*SIGN, "theirs.bin", "finished.bin")
    cli("verify", "-k", "key", "raw.bin")

    ours, theirs = Path("raw.bin").read_bytes(), Path("theirs.bin").read_bytes()
    assert Path("finished.bin").read_bytes() == ours
    hashed, tlvs = images.split(ours)
    end = len(images.join(hashed, tlvs))
    assert (images.split(theirs), theirs[end:]) == ((hashed, tlvs[:-2]), ours[end:])


@pytest.mark.parametrize("options", REFUSED)
def test_refused_by_name(cli, options):
    cli.refuses(options.split()[0], *SIGN, *RAW_OPTIONS, *options.split(), "app.bin", "out.bin")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--compression lzma2", "one classical signature"),
        ("--endian big", "big-endian"),
        ("--key ed25519.pem --pure", "--pure"),
    ],
)
def test_finished_image_is_refused_by_name(cli, imgtool, options, cause):
    imgtool("keygen", "-k", "ed25519.pem", "-t", "ed25519")
    imgtool("sign", *RAW_OPTIONS, *options.split(), "app.bin", "theirs.bin")
    cli.refuses(cause, *SIGN, "-S", "0x10000", "theirs.bin", "out.bin")
    cli.refuses(cause, "verify", "-k", "key", "theirs.bin")


@pytest.mark.parametrize(
    "options",
    [
        "--sha 384",
        "--sha 512 --security-counter 4",
        "--sha 512 --encrypt x25519",
        "--sha 512 --encrypt x25519 --clear",
        "--key ecdsa-p384 --public-key-format full",
        "--key ed25519 --pure",
        "--key ed25519 --compression lzma2",
        "--compression lzma2armthumb --encrypt x25519",
        "--load-addr 0x20000000 --confirm",
    ],
)
def test_dumpinfo_agrees_with_imgtool(cli, imgtool, options):
    for kind in ("x25519", "ed25519", "ecdsa-p384"):
        imgtool("keygen", "-k", kind, "-t", kind)
    imgtool("sign", *RAW_OPTIONS, *options.split(), "app.bin", "theirs.bin")
    imgtool("dumpinfo", "-s", "-f", "json", "-o", "theirs.json", "theirs.bin")
    theirs = json.loads(Path("theirs.json").read_text())
    ours, header, area = merkleboot.image_info("theirs.bin"), theirs["header"], theirs["tlv_area"]

    names = {"load_address": "load_addr", "header_size": "hdr_size", "body_size": "img_size"}
    for name, their_name in {**names, "flags": "flags", "version": "version"}.items():
        assert ours[name] == header[their_name]
    tlvs = [(tlv["type"], tlv["len"]) for tlv in (*area["tlvs_prot"], *area["tlvs"])]
    assert [(tlv["type"], tlv["size"]) for tlv in ours["tlvs"]] == tlvs
    assert all(tlv["name"] for tlv in ours["tlvs"])
    assert ours["digest"] == images.split(Path("theirs.bin").read_bytes())[1][0][1].hex()
    assert ours["encrypted"] == ("--encrypt" in options and "--clear" not in options)
    assert ours["signatures"] == []


def test_dumpinfo_finds_our_signature_after_a_full_key(cli):
    cli(*SIGN, *RAW_OPTIONS, "app.bin", "out.bin")
    hashed, (digest, _, signature) = images.split(Path("out.bin").read_bytes())
    full = (0x02, merkleboot.public_key("key", "raw"))
    Path("full.bin").write_bytes(images.join(hashed, [digest, full, signature]))
    (found,) = merkleboot.image_info("full.bin")["signatures"]
    assert [found] == merkleboot.image_info("out.bin")["signatures"]


def test_repeated_dependencies_add_up(cli, imgtool):
    imgtool("sign", *RAW_OPTIONS, "-d", "(1,2.0.0), (2, 3.1)", "app.bin", "theirs.bin")
    cli(*SIGN, *RAW_OPTIONS, "-d", "(1,2.0.0)", "-d", "(2, 3.1)", "app.bin", "out.bin")
    assert (
        merkleboot.image_info("out.bin")["digest"] == merkleboot.image_info("theirs.bin")["digest"]
    )


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ("-v 1.2.3 --pad-header -s 1", None),
        ("--version=4", "--version is repeated: using 4, not 1.2.3"),
        ("-s 1 -s2", "--security-counter is repeated: using 2, not 1"),
        ("--encrypt-keylen 256", "--encrypt-keylen has no effect without --encrypt"),
        ("--confirm --test", "--test has no effect beside --confirm"),
    ],
)
def test_an_option_without_effect_is_named(cli, caplog, options, warning):
    words = [*RAW_OPTIONS, *options.split()]
    cli(*SIGN, *words, "app.bin", "out.bin")
    merkleboot.sign_image("key", "app.bin", "out.bin", effort=0, imgtool_options=words)
    assert [warning in message for message in caplog.messages] == [True, True] * bool(warning)


def test_every_command_names_a_replaced_value(cli, caplog):
    cli("advance", "-k", "key", "--to", "9", "--to", "3")
    assert caplog.messages == ["--to is repeated: using 3, not 9"]
