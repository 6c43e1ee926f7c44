# SPDX-License-Identifier: Apache-2.0
"""`sign --build`: the record's options, and its refusals before a leaf is spent."""

import json
import subprocess
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from intelhex import IntelHex

import merkleboot
from build_records import IMGTOOL, MAX_SIZE, write_classical, write_record
from lab import firmware
from support import FIXTURES, SMALL_TYPES, slow_except, used

LMS = "lms-sha256_m24_h5_w2"
BUILD = "--build", "merkleboot.json"
SIGN = "sign", *BUILD, "--effort", 0


@pytest.fixture(autouse=True)
def build(workdir, imgtool):
    """What a build with public keys leaves."""
    for name in ("release", "recovery", "stranger"):
        merkleboot.generate_key(name, LMS)
    write_record("release", "recovery")
    Path("zephyr.bin").write_bytes(bytes(0x200) + Path("app.bin").read_bytes())
    imgtool("sign", *IMGTOOL, "zephyr.bin", "unsigned.bin")


@pytest.fixture
def warnings(cli, caplog):
    def of_command(*arguments):
        caplog.clear()
        cli(*arguments)
        return caplog.text

    return of_command


def keyhash(key):
    return json.loads(merkleboot.public_key(key, "json"))["keyhash"]


def grow(cli, spare):
    """Make the application so large that, signed with LMS, it leaves `spare` bytes."""
    cli(*SIGN, "-k", "release", "zephyr.bin", "small.bin")
    extra = MAX_SIZE - Path("small.bin").stat().st_size - spare
    Path("large.bin").write_bytes(Path("zephyr.bin").read_bytes() + bytes(extra))


@pytest.mark.parametrize("revoke", [[], ["--revoke", "release"]])
@pytest.mark.parametrize(
    "more",
    [[], ["--pad-header"], ["-s", "7", "--custom-tlv", "0xa0", "x"], ["--sha", "512", "--pad"]],
)
def test_raw_and_unsigned_give_what_the_options_would(cli, imgtool, warnings, revoke, more):
    write_record("release", "recovery", imgtool=IMGTOOL + more, comment={"unknown": "ignored"})
    imgtool("sign", *IMGTOOL, *more, "zephyr.bin", "unsigned.bin")
    cli("sign", "--effort", 0, *IMGTOOL, *more, *revoke, "-k", "recovery", "zephyr.bin", "typed")
    for source in ("zephyr.bin", "unsigned.bin"):
        assert warnings(*SIGN, *revoke, "-k", "recovery", source, "out.bin") == ""
        assert Path("out.bin").read_bytes() == Path("typed").read_bytes()
    assert (used("recovery"), cli("verify", *BUILD, "out.bin")) == (1, b"valid\n")


@pytest.mark.parametrize(
    "key_type", slow_except(SMALL_TYPES[2:], [*SMALL_TYPES, "slh-dsa-sha2-128s"])
)
def test_each_scheme_passes_the_check_with_a_blank_signature(cli, key_type):
    merkleboot.generate_key("new", key_type)
    record = write_record("new")
    merkleboot.sign_image("new", "zephyr.bin", "out.bin", build=record, effort=2)
    assert merkleboot.image_verdict((), "out.bin", build=record)["images"][0]["signer"] == keyhash(
        "new"
    )


@pytest.mark.parametrize("is_finished", [False, True])
def test_largest_image_is_signed_and_one_byte_more_is_not(cli, imgtool, is_finished):
    def source(spare):
        grow(cli, spare)
        imgtool("sign", *IMGTOOL, "large.bin", "finished.bin")
        return "finished.bin" if is_finished else "large.bin"

    too_large = f"too large: it has {MAX_SIZE + 1} bytes, and {MAX_SIZE} fit"
    cli.refuses(too_large, *SIGN, "-k", "release", "--max-size", 1 << 20, source(-1), "out.bin")
    cli(*SIGN, "-k", "release", source(0), "out.bin")
    assert Path("out.bin").stat().st_size == MAX_SIZE


@pytest.mark.parametrize("source", ["zephyr.bin", "unsigned.bin"])
@pytest.mark.parametrize(
    ("cause", "bound", "options"),
    [
        ("with stranger, the bootloader would refuse it: not a trusted key", [0], ["stranger"]),
        ("key that is not for this image", [1], ["release"]),
        ("may not make this revocation", [0], ["release", "--revoke", "recovery"]),
        ("may not make this revocation", [0, 1], ["recovery", "--revoke", "release"]),
        ("cannot revoke a key that signs it", [0], ["release", "--revoke", "release"]),
        ("not a trusted key", [0], ["stranger", "--vector-to-sign", "digest"]),
    ],
)
def test_wrong_key_spends_nothing(cli, source, cause, bound, options):
    write_record(("release", bound), "recovery")
    cli.refuses(cause, *SIGN, "-k", *options, source, "out.bin")


@pytest.mark.parametrize(
    ("cause", "fields", "options"),
    [
        ("needs --sha 256", {}, ["--sha", "512"]),
        ("non-bootable", {}, ["--non-bootable"]),
        ("needs a security counter", {"security_counter": True}, []),
        ("must lie in the bootloader's RAM", {"ram": {"address": 64, "size": 99999}}, ["-L", "32"]),
        ("has no decryption", {"decrypts": False}, ["--encrypt", "p256.pem"]),
        ("too large", {"max_size": None, "imgtool": [*IMGTOOL[:4], "-S", "4096"]}, ["-S", "65536"]),
    ],
)
def test_wrong_form_spends_nothing(cli, cause, fields, options):
    write_classical("p256.pem", ec.generate_private_key(ec.SECP256R1()))
    write_record("release", **fields)
    cli.refuses(cause, *SIGN, "-k", "release", *options, "zephyr.bin", "out.bin")


def test_bad_signature_that_the_bootloader_would_prefer_spends_nothing(cli):
    cli(*SIGN, "-k", "recovery", "zephyr.bin", "bad.bin")
    Path("bad.bin").write_bytes(Path("bad.bin").read_bytes()[:-8] + bytes(8))
    cli.refuses("invalid signature", *SIGN, "-k", "release", "bad.bin", "out.bin")


def test_what_the_bootloader_only_ignores_is_a_warning(warnings):
    files = "zephyr.bin", "out.bin"
    assert "with stranger" in warnings(*SIGN, "-k", "release", "-k", "stranger", *files)
    assert keyhash("stranger") in warnings(*SIGN, "-k", "release", "--revoke", "stranger", *files)
    write_record("release", "recovery", revocation=False)
    assert "revokes no keys" in warnings(*SIGN, "-k", "recovery", "--revoke", "release", *files)


def test_warning_comes_exactly_when_the_other_key_could_not_revoke(cli, warnings):
    merkleboot.generate_key("longer", "lms-sha256_m32_h5_w2")
    write_record("release", "longer")
    revoking = *SIGN, "-k", "longer", "--revoke", "release", "large.bin", "out.bin"
    grow(cli, 3000)
    cli(*revoking)
    just_enough = 3000 - (MAX_SIZE - Path("out.bin").stat().st_size)
    for spare, fits in ((just_enough, True), (just_enough - 1, False), (0, False)):
        grow(cli, spare)
        texts = [warnings(*SIGN, "-k", "release", "large.bin", "out.bin")]
        texts += [warnings("verify", *BUILD, "out.bin")]
        assert ["key 2 (lms-sha256_m32_h5_w2) would not fit" in t for t in texts] == [not fits] * 2
        assert (cli.run(*revoking).status == 0) == fits
    write_record("release", ("longer", [1]))
    assert warnings(*SIGN, "-k", "release", "large.bin", "out.bin") == ""


def test_command_line_replaces_options_and_adds_to_lists(cli):
    recorded = ["-d", "(1,1.0.0)", "--custom-tlv", "0xa0", "x"]
    recorded += ["--custom-tlv", "0x4db0", f"0x{keyhash('stranger')}"]
    write_record("release", "recovery", imgtool=IMGTOOL + recorded)
    given = "-v", "2.0.0", "-d", "(2,1.0.0)", "--custom-tlv", "0xa1", "y", "--revoke", "release"
    cli(*SIGN, "-k", "recovery", *given, "zephyr.bin", "out.bin")
    info = merkleboot.image_info("out.bin")
    protected = [tlv["type"] for tlv in info["tlvs"] if tlv["protected"]]
    assert (info["version"], protected) == ("2.0.0+0", [0x40, 0x40, 0xA0, 0xA1, 0x4DB0])
    assert info["revokes"] == [keyhash("stranger"), keyhash("release")]


def test_revoking_in_a_signed_image_drops_its_signature_and_is_done_once(cli, warnings):
    cli(*SIGN, "-k", "release", "zephyr.bin", "out.bin")
    again = *SIGN, "-k", "recovery", "--revoke", "release", "out.bin", "out.bin"
    assert ["left out" in warnings(*again) for _ in range(2)] == [True, False]
    (signature,) = merkleboot.image_info("out.bin")["signatures"]
    assert (signature["keyhash"], used("recovery")) == (keyhash("recovery"), 1)


def test_hybrid_needs_the_bootloaders_classical_key(cli, imgtool):
    public = write_classical("ours.pem", ec.generate_private_key(ec.SECP256R1()))
    write_classical("other.pem", ec.generate_private_key(ec.SECP256R1()))
    write_record("release", "recovery", classical_keys=[public])
    imgtool("sign", *IMGTOOL, "-k", "ours.pem", "zephyr.bin", "half.bin")
    sign, revoke = (*SIGN, "-k", "recovery"), ("--revoke", "release")
    lacking = "not signed by the bootloader's classical"
    cli.refuses(lacking, *sign, "zephyr.bin", "out.bin")
    cli.refuses(lacking, *sign, "-k", "other.pem", "unsigned.bin", "out.bin")
    cli.refuses("voids its classical signature", *sign, *revoke, "half.bin", "out.bin")
    for options in (
        ["half.bin"],
        ["-k", "ours.pem", "unsigned.bin"],
        ["-k", "ours.pem", *revoke, "half.bin"],
    ):
        cli(*sign, *options, "out.bin")
        cli("verify", *BUILD, "out.bin")
        imgtool("verify", "-k", "ours.pem", "out.bin")


def test_hex_gets_its_address_from_the_record(cli):
    slots = [{"image": 0, "slot": n, "address": 0xC000 << n, "size": 0x8000} for n in (0, 1)]
    write_record("release", slots=slots, slot=1)
    cli(*SIGN, "-k", "release", "zephyr.bin", "out.hex")
    assert IntelHex("out.hex").minaddr() == 0x18000


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("VERSION_MAJOR = 1\nVERSION_MINOR = 2\nPATCHLEVEL = 30\nVERSION_TWEAK = 4", "1.2.30+4"),
        (
            "\ufeffVERSION_MAJOR=3\r\nVERSION_MINOR=0\r\nPATCHLEVEL=1\r\nEXTRAVERSION=rc1\r",
            "3.0.1+0",
        ),
    ],
)
def test_version_may_be_the_text_of_zephyrs_file(cli, text, version):
    cli(*SIGN, "-k", "release", "-v", text, "zephyr.bin", "out.bin")
    assert merkleboot.image_info("out.bin")["version"] == version
    broken = "-v", text.replace("PATCHLEVEL", "PATCH")
    cli.refuses("PATCHLEVEL", *SIGN, "-k", "release", *broken, "zephyr.bin", "out.bin", status=2)


@pytest.mark.parametrize(
    ("cause", "fields"),
    [
        ("its format is 2", {"format": 2}),
        ('"image" must be a number', {"image": True}),
        ("no image 32", {"image": 32}),
        ('"max_size" cannot be -1', {"max_size": -1}),
        ('"keys" is missing', {"keys": None}),
        ("1 to 8 keys, not 0", {"keys": []}),
        ('"images" is missing', {"keys": [{"pem": (FIXTURES / "lms.pem").read_text()}]}),
        ("key 1: unusable", {"keys": [{"pem": "-----BEGIN", "images": [0]}]}),
        ('each of "imgtool" must be text', {"imgtool": ["--align", 4]}),
        ("--frobnicate", {"imgtool": ["--frobnicate"]}),
        ("cannot have --custom-tlv-file", {"imgtool": ["--custom-tlv-file", "0xa0", "release"]}),
        ("--pure is not supported", {"imgtool": [*IMGTOOL, "--pure"]}),
        ('"hash" must be one of', {"hash": "md5"}),
        ("one classical public key", {"classical_keys": [(FIXTURES / "lms.pem").read_text()]}),
    ],
)
def test_bad_record_is_refused_by_its_fault(cli, cause, fields):
    write_record("release", **fields)
    cli.refuses(cause, *SIGN, "-k", "release", "zephyr.bin", "out.bin")


def test_record_as_an_editor_saves_it(cli):
    record = Path("merkleboot.json")
    text = json.dumps(json.loads(record.read_text()), indent=2)
    record.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    cli(*SIGN, "-k", "release", "zephyr.bin", "out.bin")
    cli.refuses("would overwrite", *SIGN, "-k", "release", "zephyr.bin", record)
    for content in (text.encode("utf-16"), text[:-9].encode(), b"[]", b"[" * 100_000):
        record.write_bytes(content)
        cli.refuses("build record", "verify", *BUILD, "out.bin")


def test_two_named_keys_compile_together(cli):
    for name, key in (("release_key", "release"), ("Next2", "short")):
        cli("getpub", "-k", key, "-e", "lang-c", "--name", name, "-o", f"{name}.h")
    Path("both.c").write_text(
        '#include <merkleboot/verify.h>\n#include "release_key.h"\n#include "Next2.h"\n'
        "const struct mkb_key keys[] = {{&RELEASE_KEY_SCHEME, release_key, sizeof(release_key)},\n"
        "{&NEXT2_SCHEME, Next2, sizeof(Next2)}};\n"
        "const void *sizes[] = {&release_key_len, &Next2_len};\n"
    )
    subprocess.run(["gcc", "-Werror", "-fsyntax-only", *firmware.INCLUDES, "both.c"], check=True)
    for name in ("2nd", "a[]; int b", "", "é", "a\n"):
        cli.refuses(
            "not a name in C", "getpub", "-k", "key", "-e", "lang-c", "--name", name, status=2
        )
    cli.refuses("for the encoding lang-c", "getpub", "-k", "key", "--name", "a", status=2)
