# SPDX-License-Identifier: Apache-2.0
"""The post-link check, on miniature bootloaders."""

import subprocess
import sys

import pytest

from lab import ROOT, firmware

WRAP = "-Wl,--wrap=bootutil_img_validate"
RELOCATIONS = "-Wl,--emit-relocs"
KEEP = "-Wl,--require-defined=__wrap_bootutil_img_validate"


def check(folder, *flags):
    objects = [folder / f"{part}.o" for part in (1, 2, 3)]
    for path in objects:
        source = ROOT / "tests/glue/c/fake_mcuboot.c"
        command = [*firmware.M4_GCC, "-Os", *flags, f"-DPART={path.stem}", "-c", source, "-o", path]
        subprocess.run(command, check=True)
    program = firmware.build(folder / "zephyr.elf", ["-Os", *flags, *objects])
    script = firmware.CORE / "mcuboot/check_link.py"
    command = [sys.executable, script, program.elf, "bootutil_img_validate"]
    return subprocess.run(command, capture_output=True, text=True)


def test_wrapped_bootloader_passes(tmp_path):
    assert check(tmp_path, WRAP, RELOCATIONS).returncode == 0
    assert (tmp_path / "zephyr.bin").exists()


@pytest.mark.parametrize(
    ("flags", "fault"),
    [
        ([RELOCATIONS], "__wrap_bootutil_img_validate is not in it"),
        ([WRAP, RELOCATIONS, "-Dbootutil_img_validate=renamed"], "is not in it"),
        ([WRAP, RELOCATIONS, "-DBYPASS"], "second_path uses bootutil_img_validate directly"),
        ([WRAP, RELOCATIONS, "-DBYPASS", "-flto"], "bootutil_img_validate"),
        ([WRAP, RELOCATIONS, "-DNEVER_CALLED", KEEP], "nothing calls"),
        ([WRAP], "nothing calls"),
    ],
    ids=["no wrap", "renamed", "direct call", "LTO", "never called", "no relocations"],
)
def test_unwrapped_bootloader_is_deleted(tmp_path, flags, fault):
    result = check(tmp_path, *flags)
    assert result.returncode == 1
    assert fault in result.stderr
    assert list(tmp_path.glob("zephyr.*")) == []
