# SPDX-License-Identifier: Apache-2.0
"""Firmware under any name, with data far from the rest, and among stray files."""

import json
import os
import shutil
import tracemalloc
from pathlib import Path

import pytest
from intelhex import IntelHex

import merkleboot
from support import RAW_OPTIONS, release

SIGN = ("sign", "-k", "key", "--effort", 0)
UICR = 0x10001200


def write_hex(name, *pieces):
    memory = IntelHex()
    for address, data in pieces:
        memory.puts(address, data)
    memory.write_hex_file(name)


@pytest.mark.parametrize("name", ["app.ihex", "app.IHX", "app.hex.txt", "app"])
def test_hex_is_read_under_any_name(cli, name):
    write_hex(name, (0xC200, Path("app.bin").read_bytes()))
    Path(name).write_bytes(b"\xef\xbb\xbf\r\n" + Path(name).read_bytes().replace(b"\n", b"\r\n"))
    cli(*SIGN, *RAW_OPTIONS, "app.bin", "expected.bin")
    cli(*SIGN, *RAW_OPTIONS, name, "out.ihex")
    assert IntelHex("out.ihex").tobinstr(0xC000) == Path("expected.bin").read_bytes()
    shutil.copy("out.ihex", name)
    shutil.copy("expected.bin", "binary.ihex")
    cli("verify", "-k", "key", name)
    cli("verify", "-k", "key", "binary.ihex")
    assert merkleboot.audit([name, "binary.ihex"])["images"] == 2


def test_hex_that_cannot_be_read_is_not_signed_as_text(cli):
    text = ":0402000001020304F0\n:00000001FF\n"
    for data in (text.encode("utf-16"), f"# app\n{text}".encode(), text[:19].encode()):
        Path("app.txt").write_bytes(data)
        cli.refuses("HEX", *SIGN, *RAW_OPTIONS, "app.txt", "out.bin")


def test_other_containers_get_a_warning(cli, caplog):
    cli(*SIGN, *RAW_OPTIONS, "app.bin", "image")
    assert not caplog.messages
    Path("elf").write_bytes(b"\x7fELF\x01\x01\x01")
    Path("srec").write_bytes(b"S0030000FC\n")
    for name, what in (("image", "an MCUboot image"), ("elf", "an ELF"), ("srec", "Motorola")):
        cli(*SIGN, *RAW_OPTIONS, name, "out.bin")
        assert caplog.messages[-1].startswith(f"{name}: starts like {what}")


@pytest.mark.parametrize("word", [b"\x12\0\0\0", bytes(4), b"\xff" * 4])
def test_a_far_address_is_named_without_filling_the_gap(cli, imgtool, word):
    release(cli, "key", "signed.bin")
    imgtool("sign", *RAW_OPTIONS, "--confirm", "app.bin", "padded.bin")
    for name in ("app", "signed", "padded"):
        write_hex(f"{name}.hex", (0xC000, Path(f"{name}.bin").read_bytes()), (UICR, word))
    tracemalloc.start()
    try:
        for source in ((*RAW_OPTIONS, "app.hex"), ("signed.hex",), ("padded.hex",)):
            cli.refuses(f"goes on at {UICR:#x}", *SIGN, *source, "out.hex")
        cli("verify", "-k", "key", "signed.hex")
        assert merkleboot.audit("signed.hex")["signatures"] == 1
        assert merkleboot.image_info("signed.hex") == merkleboot.image_info("signed.bin")
        assert tracemalloc.get_traced_memory()[1] < 32 << 20
    finally:
        tracemalloc.stop()


def test_a_gap_within_the_slot_is_filled_as_imgtool_does(cli, imgtool):
    write_hex("app.hex", (0xC200, b"code"), (0xD000, b"data"))
    imgtool("sign", *RAW_OPTIONS, "app.hex", "theirs.bin")
    cli(*SIGN, *RAW_OPTIONS, "app.hex", "out.bin")
    assert (
        merkleboot.image_info("out.bin")["digest"] == merkleboot.image_info("theirs.bin")["digest"]
    )


def test_no_other_file_hides_a_repeat(cli, new_machine, caplog):
    Path("all").mkdir()
    shutil.copy("key", "all/copy")
    release(cli, "key", "all/a.bin")
    strays = {
        "._a.hex": b"\0\5\26\7\0\2\0\0Mac OS X\xff",
        "digest.hex": b"3db8f396" * 8 + b"\n",
        "loader.hex": b":0402000001020304F0\n",
        "empty.hex": b"",
    }
    for name, data in strays.items():
        Path("all", name).write_bytes(data)
    Path("all/dangling").symlink_to("pruned.bin")
    Path("all/loop").symlink_to("loop")
    os.mkfifo("all/pipe")
    Path("all/huge").touch()
    os.truncate("all/huge", 1 << 30)
    skipped = {Path(name).name for name in merkleboot.audit("all")["skipped"]}
    assert skipped == {*strays, "copy", "dangling", "loop", "pipe", "huge"}

    # These may hold a repeat themselves, so without one the audit has not passed.
    cli(*SIGN, "-x", "0", "all/a.bin", "a.hex")
    for damaged in (Path("all/a.bin").read_bytes()[:-1], Path("a.hex").read_bytes()[:-12]):
        Path("all/0-cut").write_bytes(damaged)
        cli.refuses("0-cut: truncated", "audit", "all")

    new_machine()
    release(cli, "all/copy", "all/b.bin")
    result = cli.run("audit", "all", "--json")
    assert (result.status, "both use index 0" in result.err) == (1, True)
    assert "all/0-cut" in json.loads(result.out)["skipped"]
    assert "0-cut: truncated" in caplog.text
