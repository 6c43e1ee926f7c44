# SPDX-License-Identifier: Apache-2.0
"""A user's application and key, and the west workspace that pytest runs in."""

import re
import shutil
import subprocess
from pathlib import Path

import merkleboot
from lab import ROOT
from lab.sim.sysbuild import Sysbuild

QUICK_TYPE = "lms-sha256_m24_h5_w2"
DK = "nrf52840dk/nrf52840"


def folder_of(project):
    """Where the workspace has a west project, or None."""
    command = ["west", "list", "--format", "{abspath}", project]
    result = subprocess.run(command, capture_output=True, text=True)
    return Path(result.stdout.strip()) if result.returncode == 0 else None


IS_SDK = folder_of("nrf") is not None
# Such as (4, 3).
RELEASE = tuple(map(int, re.findall(r"\d+", (folder_of("zephyr") / "VERSION").read_text())[:2]))


def sysbuild_has(option):
    files = (folder_of("zephyr") / "share/sysbuild").rglob("Kconfig")
    return any(f"config {option}\n" in file.read_text() for file in files)


class Project:
    def __init__(self, folder):
        self.source = shutil.copytree(ROOT / "apps/hello", folder / "hello")
        self.build = Sysbuild(folder / "out")
        self.key = folder / "my keys/boot (1).key"
        self.key.parent.mkdir()
        self.board = DK
        # Not every toolchain has the C library that is the SDK's default.
        self.append("prj.conf", "CONFIG_MINIMAL_LIBC=y\n")

    def append(self, name, text):
        (self.source / name).parent.mkdir(parents=True, exist_ok=True)
        with (self.source / name).open("a") as file:
            file.write(text)

    def west(self, *options, key=None, cmake_only=False):
        """Return the exit status, and the output on one line."""
        settings = (
            f'SB_CONFIG_MERKLEBOOT=y\r\nSB_CONFIG_MERKLEBOOT_KEY_FILE="{key or self.key}"\r\n'
        )
        if not (conf := self.source / "sysbuild.conf").exists() or key:
            conf.write_text(settings)
        command = ["west", "build", "--sysbuild", "-b", self.board]
        command += ["-d", self.build.folder, self.source, *["--cmake-only"] * cmake_only]
        command += ["--", *(f"-D{option}" for option in options)] if options else []
        result = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        return result.returncode, " ".join(result.stdout.split())

    def make(self, *options, **arguments):
        status, output = self.west(*options, **arguments)
        assert status == 0, output
        return output

    def stops(self, cause, *options):
        status, output = self.west(*options, cmake_only=True)
        assert (status != 0, cause in output) == (True, True), output

    def fails(self, cause, *options):
        status, output = self.west(*options)
        assert (status != 0, cause in output) == (True, True), output

    def add_revocation_partition(self):
        """As the manual has it."""
        (manual,) = (ROOT / "docs").rglob("keys.md")
        example = manual.read_text().split("```dts")[1].split("```")[0]
        self.append("sysbuild/mcuboot.overlay", example)
        chosen = "/ { chosen { zephyr,code-partition = &boot_partition; }; };\n"
        self.append("sysbuild/mcuboot.overlay", chosen)

    def holds(self, key):
        return merkleboot.public_key(key, "raw") in self.build.mcuboot.binary()
