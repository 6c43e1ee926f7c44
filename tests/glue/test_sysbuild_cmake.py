# SPDX-License-Identifier: Apache-2.0
"""What signing works out from MCUboot's settings. Variables stand in for Zephyr."""

import subprocess

import pytest

from lab import firmware

ZEPHYR = """
function(zephyr_get result)
  cmake_parse_arguments(arg "" VAR "" ${ARGN})
  if(arg_VAR)
    set(${result} ${${arg_VAR}} PARENT_SCOPE)
  endif()
endfunction()
macro(dt_nodelabel result _ label)
  set(${result} /flash/partitions/${label})
endmacro()
function(dt_reg_size result _ path)
  cmake_path(GET path FILENAME label)
  set(${result} ${${label}} PARENT_SCOPE)
endfunction()
macro(dt_reg_addr result)
  set(${result} 0xc000)
endmacro()
function(dt_prop result _ path)
  if(path STREQUAL /flash)
    set(${result} 4096 PARENT_SCOPE)
  endif()
endfunction()
"""
SECTOR = 4096


def result_of(folder, call, mcuboot, **variables):
    variables |= {f"SYSBUILD_MERKLEBOOT_{name}": value for name, value in mcuboot.items()}
    lines = [
        "cmake_minimum_required(VERSION 3.20)",
        ZEPHYR,
        *(f'set({name} "{value}")' for name, value in variables.items()),
        *(f'include("{firmware.CORE}/{name}.cmake")' for name in ("compat", "sysbuild/slots")),
        call,
        'message("${result}")',
    ]
    (folder / "script.cmake").write_text("\n".join(lines))
    command = ["cmake", "-P", folder / "script.cmake"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stderr.strip()


# The sectors of each slot, and those that MCUboot's app_max_size() then allows.
@pytest.mark.parametrize(
    ("mode", "footer", "primary", "secondary", "allowed"),
    [
        ("MOVE", 2 * SECTOR, 118, 118, 116),
        ("MOVE", 2 * SECTOR, 118, 117, 116),
        ("MOVE", 2 * SECTOR, 118, 116, 115),
        ("OFFSET", SECTOR, 118, 118, 116),
        ("OFFSET", SECTOR, 117, 118, 116),
        ("OFFSET", SECTOR, 116, 118, 115),
    ],
)
def test_size_limit_is_mcuboots(tmp_path, mode, footer, primary, secondary, allowed):
    mcuboot = {"MCUBOOT_OPTIONS": f" BOOT_SWAP_USING_{mode} MCUBOOT_SERIAL", "FOOTER": footer}
    slots = {"slot2_partition": primary * SECTOR, "slot3_partition": secondary * SECTOR}
    limit = result_of(tmp_path, "merkleboot_max_image_size(result 2)", mcuboot, **slots)
    assert int(limit) == allowed * SECTOR


@pytest.mark.parametrize(
    ("option", "image", "added"),
    [
        ("SWAP_USING_MOVE", {}, ""),
        ("IMG_HASH_ALG_SHA384", {}, "--sha 384"),
        ("IMG_HASH_ALG_SHA512", {}, "--sha 512"),
        ("IMG_HASH_ALG_SHA512", {"CONFIG_MCUBOOT_BOOTLOADER_USES_SHA512": "y"}, ""),
        ("IMG_HASH_ALG_SHA512", {"CONFIG_MCUBOOT_EXTRA_IMGTOOL_ARGS": "--sha=512"}, ""),
        ("RAM_LOAD", {}, "--load-addr 0x20000000 --hex-addr 0xc000"),
        ("RAM_LOAD", {"CONFIG_MCUBOOT_BOOTLOADER_MODE_RAM_LOAD": "y"}, ""),
        ("RAM_LOAD", {"CONFIG_MCUBOOT_EXTRA_IMGTOOL_ARGS": "-L 0x20008000"}, ""),
    ],
)
def test_option_that_mcuboot_needs_is_given_once(tmp_path, option, image, added):
    call = "merkleboot_missing_imgtool_options(result)"
    ram = {"CONFIG_SRAM_BASE_ADDRESS": "0x20000000"}
    mcuboot = {"MCUBOOT_OPTIONS": f" BOOT_{option}"}
    assert result_of(tmp_path, call, mcuboot, **ram, **image) == added
