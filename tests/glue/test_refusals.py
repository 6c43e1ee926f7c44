# SPDX-License-Identifier: Apache-2.0
"""The settings that are safe only in some company, in refusals.cmake."""

import subprocess

import pytest

from lab import firmware

# Zephyr's devicetree functions, for an MCUboot with 64 KiB of RAM.
SCRIPT = f"""
cmake_minimum_required(VERSION 3.20)
macro(dt_chosen result keyword name)
  if(${{name}} STREQUAL "zephyr,sram")
    set(${{result}} /sram)
  endif()
endmacro()
macro(dt_reg_addr result)
  set(${{result}} 0x20010000)
endmacro()
macro(dt_reg_size result)
  set(${{result}} 0x10000)
endmacro()
include("{firmware.CORE}/mcuboot/refusals.cmake")
"""
RAM = "BOOT_IMAGE_EXECUTABLE_RAM_START=0x20020000 BOOT_IMAGE_EXECUTABLE_RAM_SIZE=4096"
DIRECTLY = "BOOT_IMG_HASH_DIRECTLY_ON_STORAGE"


@pytest.fixture
def refusal(tmp_path):
    """Settings are NAME, which is on, or NAME=VALUE."""
    (tmp_path / "ask.cmake").write_text(SCRIPT)
    (tmp_path / "root-ed25519.pem").touch()

    def ask(*settings):
        names = ["BOOT_VALIDATE_SLOT0", *settings]
        options = [f"-DCONFIG_{name}" + ("" if "=" in name else "=y") for name in names]
        command = ["cmake", f"-DZEPHYR_MCUBOOT_MODULE_DIR={tmp_path}", *options, "-P", "ask.cmake"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return " ".join(done.stderr.split()) if done.returncode else ""

    return ask


@pytest.mark.parametrize(
    "keys",
    [
        "root-ed25519.pem",
        "root-ed25519.pem,mine.pem",
        "mine.pem, root-ed25519.pem ,other.pem",
        "mine.pem,/a folder/ROOT-Ed25519.pem",
    ],
)
def test_sample_key_is_refused_anywhere_in_a_list(refusal, keys):
    assert "root-ed25519.pem is MCUboot's sample key" in refusal(f"BOOT_SIGNATURE_KEY_FILE={keys}")
    assert refusal(f"BOOT_SIGNATURE_KEY_FILE={keys.lower().replace('ed25519', 'ours')}") == ""


@pytest.mark.parametrize("mode", ["BOOT_RAM_LOAD", "SINGLE_APPLICATION_SLOT_RAM_LOAD"])
@pytest.mark.parametrize(
    ("start", "size", "refused"),
    [
        (0x20000000, 0x10000, False),
        (0x20000000, 0x10001, True),
        (0x20000000, 0x40000, True),
        (0x20014000, 0x1000, True),
        (0x2001FFFF, 0x1000, True),
        (0x20020000, 0x1000, False),
    ],
)
def test_images_may_not_load_over_mcuboot(refusal, mode, start, size, refused):
    where = f"BOOT_IMAGE_EXECUTABLE_RAM_START={start:#x}", f"BOOT_IMAGE_EXECUTABLE_RAM_SIZE={size}"
    assert ("over MCUboot's own memory" in refusal(mode, *where)) == refused


def test_kconfig_may_shrink_or_grow_mcuboots_ram(refusal):
    own = "BOOT_RAM_LOAD", "SRAM_BASE_ADDRESS=0x20010000"
    where = "BOOT_IMAGE_EXECUTABLE_RAM_START=0x20018000", "BOOT_IMAGE_EXECUTABLE_RAM_SIZE=4096"
    assert refusal(*own, *where, "SRAM_SIZE=32") == ""
    assert "own memory" in refusal(*own, *RAM.split(), "SRAM_SIZE=65")


@pytest.mark.parametrize(
    ("company", "option"),
    [
        (f"BOOT_RAM_LOAD {RAM}", DIRECTLY),
        (f"BOOT_RAM_LOAD {RAM}", "MULTIPLE_EXECUTABLE_RAM_REGIONS"),
        (f"SINGLE_APPLICATION_SLOT_RAM_LOAD {RAM}", DIRECTLY),
        (f"SINGLE_APPLICATION_SLOT_RAM_LOAD {RAM}", "BOOT_ENCRYPT_IMAGE"),
        (f"BOOT_VALIDATE_SLOT0=n {RAM}", "SINGLE_APPLICATION_SLOT_RAM_LOAD"),
        ("BOOT_VALIDATE_SLOT0=n", DIRECTLY),
        ("BOOT_SWAP_USING_OFFSET", DIRECTLY),
        ("BOOT_IMG_HASH_ALG_SHA384", "BOOT_SERIAL_IMG_GRP_HASH"),
    ],
)
def test_option_is_refused_in_company(refusal, company, option):
    assert refusal(*company.split()) == ""
    assert f"cannot have CONFIG_{option}:" in refusal(*company.split(), option)


def test_decompression_needs_the_known_decompressor_and_a_classical_key(refusal, tmp_path):
    assert "decompressor is known" in refusal("BOOT_DECOMPRESSION")
    (tmp_path / "boot/zephyr").mkdir(parents=True)
    (tmp_path / "boot/zephyr/decompression.c").touch()
    assert refusal("BOOT_DECOMPRESSION") == ""
    assert "classical signature" in refusal("BOOT_DECOMPRESSION", "BOOT_SIGNATURE_TYPE_NONE")
