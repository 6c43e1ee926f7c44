# SPDX-License-Identifier: Apache-2.0
"""The form of an image for stock MCUboot, with our signatures after its TLV area."""

import json
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from intelhex import IntelHex

import images
import merkleboot
from build_records import IMGTOOL, write_classical, write_record
from support import FIXTURES, used

SIGN = "sign", "--effort", 0
STOCK = *SIGN, "--stock-mcuboot"
VERIFY = "verify", "--build", "merkleboot.json"


@pytest.fixture(autouse=True)
def classical(workdir, imgtool):
    """Leaves old.bin, which is what the fleet has taken so far."""
    public = write_classical("p256.pem", ec.generate_private_key(ec.SECP256R1()))
    Path("zephyr.bin").write_bytes(bytes(0x200) + Path("app.bin").read_bytes())
    imgtool("sign", "-k", "p256.pem", *IMGTOOL, "zephyr.bin", "old.bin")
    return public


def test_it_is_imgtools_image_and_then_the_ordinary_signature(cli, imgtool):
    cli(*SIGN, "-k", "key", "old.bin", "ordinary.bin")
    expected = images.with_appendix(Path("ordinary.bin").read_bytes())
    assert expected.startswith(Path("old.bin").read_bytes())
    for source in ("old.bin", "ordinary.bin", "out.bin"):
        cli(*STOCK, "-k", "key", source, "out.bin")
        assert Path("out.bin").read_bytes() == expected
    assert used("key") == 1
    imgtool("verify", "-k", "p256.pem", "out.bin")
    cli("verify", "-k", "key", "-k", "p256.pem", "out.bin")


def test_other_commands_see_the_signature(cli):
    cli(*STOCK, "-k", "key", "--hex-addr", "0x1000", "old.bin", "first.hex")
    cli(*SIGN, "-k", "other", "-k", "key", "--after", "first.hex", "first.hex", "both.bin")
    assert Path("both.bin").read_bytes().startswith(Path("old.bin").read_bytes())
    cli("verify", "-k", "key", "-k", "other", "both.bin")
    info = merkleboot.image_info("both.bin")
    assert (len(info["signatures"]), info["size"]) == (2, Path("both.bin").stat().st_size)
    assert merkleboot.audit(["first.hex", "both.bin"])["signatures"] == 3
    assert len(IntelHex("first.hex")) == merkleboot.image_info("first.hex")["size"]


def test_padding_keeps_its_trailer_and_the_appendix_must_fit(cli):
    cli(*STOCK, "-k", "key", *IMGTOOL, "--pad", "zephyr.bin", "padded.bin")
    cli("verify", "-k", "key", "padded.bin")
    padded, size = Path("padded.bin").read_bytes(), merkleboot.image_info("padded.bin")["size"]
    assert (len(padded), padded[size:-16].strip(b"\xff")) == (0x8000, b"")
    raw = *IMGTOOL, "zephyr.bin", "out.bin"
    cli.refuses("does not fit", *STOCK, "-k", "other", "--max-size", size - 1, *raw)
    cli(*STOCK, "-k", "other", "--max-size", size, *raw)


def test_what_the_application_could_not_check_is_refused(cli):
    raw = *IMGTOOL, "zephyr.bin", "out.bin"
    cli.refuses("cannot be encrypted", *STOCK, "-k", "key", "--encrypt", "p256.pem", *raw)
    cli(*STOCK, "-k", "key", "old.bin", "out.bin")
    image = Path("out.bin").read_bytes()
    for cause, damaged in (("truncated", image[:-1]), ("invalid", images.flip(image, -20))):
        Path("out.bin").write_bytes(damaged)
        cli.refuses(cause, "verify", "-k", "key", "out.bin")


def test_build_record_says_which_form_its_devices_take(cli, classical):
    cli(*SIGN, "-k", "key", "old.bin", "ordinary.bin")
    write_record("key", classical_keys=[classical], stock_mcuboot=True)
    cli(*SIGN, "--build", "merkleboot.json", "-k", "key", "old.bin", "stock.bin")
    cli(*VERIFY, "stock.bin")
    cli.refuses("not signed for stock MCUboot", *VERIFY, "ordinary.bin")
    cli.refuses("not signed by a trusted key", *VERIFY, "old.bin")

    write_record("key", "other")
    cli.refuses("it is signed for stock MCUboot", *VERIFY, "stock.bin")
    cli.refuses("signed for stock MCUboot", *STOCK, *VERIFY[1:], "-k", "other", "old.bin", "x.bin")


def test_fixture_still_verifies(cli):
    folder = FIXTURES.with_name("appendix-v1")
    arguments = "--json", "--build", folder / "merkleboot.json", folder / "image.bin"
    assert json.loads(cli("verify", *arguments))["valid"]
