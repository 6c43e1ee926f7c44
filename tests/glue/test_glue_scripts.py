# SPDX-License-Identifier: Apache-2.0
"""The parts of MCUboot's build that run without Zephyr: key table, version, refusals."""

import re
import shutil
import subprocess
import sys

import pytest

import merkleboot
from lab import firmware
from support import FIXTURES

GLUE = firmware.CORE / "mcuboot"
LMS, XMSS = FIXTURES / "lms.pem", FIXTURES / "xmss-256.pem"


def key_table(folder, *keys, images=2):
    lines = [shutil.which("merkleboot"), "lms xmss", images]
    for number, (path, bound) in enumerate(keys, 1):
        lines += [f"KEY{number}", path, bound]
    (folder / "settings").write_text("".join(f"{line}\n" for line in lines))
    command = [sys.executable, GLUE / "key_table.py", folder / "settings", folder / "table.h"]
    return subprocess.run(command, capture_output=True, text=True)


def test_table_has_the_keys_in_order_and_none_of_the_users_text(tmp_path):
    odd = shutil.copy(LMS, tmp_path / "a key #error é.PEM")
    result = key_table(tmp_path, (odd, "1"), (XMSS, ""))
    assert result.returncode == 0
    (named,) = merkleboot.image_info(FIXTURES / "image.lms.bin")["signatures"]
    assert f"key 1: MCUboot trusts {named['type']}, hash {named['keyhash']}\n" in result.stdout
    assert "key 2: MCUboot trusts xmss" in result.stdout
    text = (tmp_path / "table.h").read_text()
    stored = [bytes.fromhex("".join(re.findall(r"0x(\w\w)", part))) for part in text.split(";")[:2]]
    assert stored == [path.with_suffix(".pub").read_bytes() for path in (LMS, XMSS)]
    assert re.findall(r"&mkb_(\w+)", text) == ["lms", "xmss"]
    assert "mkb_key_images[] = {0x2, 0x3}" in text
    assert "#error" not in text


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ([(LMS, ""), (LMS, "")], "KEY2_FILE is the same key as KEY1_FILE"),
        ([(FIXTURES / "zots.pem", "")], "scheme zots, which Kconfig has turned off"),
        ([(LMS, "0")], "no key may sign image 1"),
        ([(LMS, "0 2")], "MCUboot has images 0 to 1"),
        ([(LMS, "0}; int x")], "MCUboot has images 0 to 1"),
        ([(FIXTURES / "blob.txt", "")], "blob.txt"),
    ],
)
def test_bad_table_is_refused(tmp_path, keys, cause):
    result = key_table(tmp_path, *keys)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr
    assert not (tmp_path / "table.h").exists()


@pytest.mark.parametrize(
    ("label", "parameters", "answer"),
    [
        ((2, 1, "dev"), "struct enc_key_data *e", "minor 1"),
        ((2, 1, "dev"), "struct boot_loader_state *s,\n uint32_t start_off", "minor 2"),
        ((2, 3, ""), "struct boot_loader_state *s", "minor 3"),
        ((2, 4, ""), "struct boot_loader_state *s", "minor 3"),
        ((2, 4, "dev"), "struct boot_loader_state *s", "minor 3"),
        ((2, 5, ""), "struct boot_loader_state *s", "minor 3"),
        ((2, 5, "dev"), "struct boot_loader_state *s", "this is MCUboot 2.5dev"),
        ((2, 10, ""), "struct boot_loader_state *s", "this is MCUboot 2.10"),
        ((3, 1, ""), "struct boot_loader_state *s", "this is MCUboot 3.1"),
        (None, "struct enc_key_data *e", "of no stated version"),
    ],
)
def test_only_known_mcuboot_versions_build(tmp_path, label, parameters, answer):
    files = {
        "boot/bootutil/include/bootutil/image.h": f"int bootutil_img_validate({parameters});",
        "ask.cmake": f'include("{firmware.CORE}/compat.cmake")\n'
        'merkleboot_mcuboot_minor(minor .)\nmessage("minor ${minor}")',
    }
    if label:
        layout = "VERSION_MAJOR = {}\r\nVERSION_MINOR = {}\r\nEXTRAVERSION = {}\r\n"
        files["boot/zephyr/VERSION"] = layout.format(*label)
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    result = subprocess.run(
        ["cmake", "-P", "ask.cmake"], cwd=tmp_path, capture_output=True, text=True
    )
    assert answer in " ".join(result.stderr.split())
    assert (result.returncode == 0) == answer.startswith("minor")


def refusals(**settings):
    options = [f"-DCONFIG_{name}={value}" for name, value in settings.items()]
    command = [
        "cmake",
        "-DCONFIG_BOOT_SIGNATURE_TYPE_NONE=y",
        *options,
        "-P",
        GLUE / "refusals.cmake",
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    return result.returncode, " ".join(result.stderr.split())


@pytest.mark.parametrize(
    "option", ["LTO", "BOOT_VALIDATE_SLOT0_ONCE", "BOOT_GO_HOOKS", "BOOT_DECOMPRESSION"]
)
def test_unsafe_setting_is_refused_by_name(option):
    assert refusals(BOOT_VALIDATE_SLOT0="y") == (0, "")
    status, text = refusals(BOOT_VALIDATE_SLOT0="y", **{option: "y"})
    assert (status, f"cannot have CONFIG_{option}:" in text) == (1, True)


@pytest.mark.parametrize(
    ("option", "compatible", "refused"),
    [
        ("SOC_SERIES_STM32L4X", "st,stm32-nv-flash;soc-nv-flash", True),
        ("SOC_SERIES_STM32WBX", "st,stm32-nv-flash;soc-nv-flash", True),
        ("SOC_SERIES_STM32WB0X", "st,stm32-nv-flash;soc-nv-flash", False),
        ("SOC_SERIES_STM32F4X", "st,stm32f4-nv-flash;st,stm32-nv-flash", False),
        ("SOC_SERIES_STM32U5X", "jedec,spi-nor", False),
        ("MERKLEBOOT_FLASH_ECC_HANDLED", "st,stm32-nv-flash", False),
    ],
)
def test_flash_that_traps_on_a_torn_word_is_refused(tmp_path, option, compatible, refused):
    (tmp_path / "ask.cmake").write_text(
        f'cmake_minimum_required(VERSION 3.20)\ninclude("{firmware.CORE}/port/ecc.cmake")\n'
        f'merkleboot_check_flash(FATAL_ERROR record "{compatible}")'
    )
    command = ["cmake", f"-DCONFIG_{option}=y", "-P", tmp_path / "ask.cmake"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, "NMI" in result.stderr) == (refused, refused)


def test_unchecked_primary_slot_warns_or_stops():
    status, text = refusals()
    assert (status, "BOOTS UNCHECKED" in text) == (0, True)
    for mode in ("SINGLE_APPLICATION_SLOT", "BOOT_FIRMWARE_LOADER", "MCUBOOT_SERIAL"):
        assert refusals(**{mode: "y"})[0] == 1
