# SPDX-License-Identifier: Apache-2.0
"""Builds and runs the C programs in tests/signer/c, which put the device signer on emulated flash.

PYTEST_DONT_REWRITE
"""

import copy
import shutil
import subprocess
from collections import defaultdict

import pytest

from lab import ROOT, firmware
from lab.signer_host import gmss_sources
from support import COVERAGE, INSTRUMENT

SOURCES = ROOT / "tests/signer/c"
NATIVE = ROOT / "tools/merkleboot/native"
GCC = [
    *("gcc", "-O2", "-std=c99", "-Wall", "-Wextra", "-Werror", "-pthread", "-DMKB_SHA256_HOST"),
    *(*firmware.INCLUDES, f"-I{NATIVE}"),
]


def geometry(sector_size=4096, sectors=16, write_size=4, erased=0xFF, ecc=False):
    return f"{sector_size},{sectors},{write_size},{erased},{ecc:d}"


class Rig:
    def __init__(self, folder, flags=()):
        self.folder, self.gcc = folder, [*GCC, *flags]
        rig = [NATIVE / "dispatch.c", SOURCES / "nor.c", SOURCES / "rig.c"]
        subprocess.run([*self.gcc, "-c", *gmss_sources(), *rig], cwd=folder, check=True)

    def mutant(self, folder, name, old, new):
        """Return a rig in which one of the product's files has `new` for `old`."""
        source = firmware.CORE / name
        text = source.read_text()
        assert text.count(old) == 1
        for path in self.folder.glob("*.o"):
            shutil.copy(path, folder)
        (folder / source.name).write_text(text.replace(old, new))
        command = [*self.gcc, "-w", f"-I{source.parent}", "-c", source.name]
        subprocess.run(command, cwd=folder, check=True)
        mutant = copy.copy(self)
        mutant.folder = folder
        return mutant

    def attempt(self, scenario, key_type, flash, *numbers, stdin=b""):
        """`scenario` is "file/name"."""
        name, scenario = scenario.split("/")
        program = self.folder / name
        if not program.exists():
            link = [*self.folder.glob("*.o"), "-Wl,--wrap=mkb_sha256_compress", "-o", program]
            subprocess.run([*self.gcc, SOURCES / f"{name}.c", *link], check=True)
        command = [program, scenario, key_type, flash, *(f"{number:d}" for number in numbers)]
        return subprocess.run(command, input=stdin, capture_output=True)

    def run(self, *arguments, stdin=b""):
        result = self.attempt(*arguments, stdin=stdin)
        assert result.returncode == 0, result.stderr.decode()
        return Report(result.stdout.decode())


class Report:
    def __init__(self, text):
        self.values = defaultdict(list)
        for name, value in map(str.split, text.splitlines()):
            self.values[name].append(value)

    def __getitem__(self, name):
        (value,) = self.values[name]
        return int(value)

    def bytes(self, name):
        (value,) = self.values[name]
        return bytes.fromhex(value)

    def count(self, name):
        return int.from_bytes(self.bytes(name), "big")

    def signed(self):
        """Return each message with its signature."""
        pairs = zip(self.values["message"], self.values["signature"], strict=True)
        return [(bytes.fromhex(message), bytes.fromhex(signature)) for message, signature in pairs]


@pytest.fixture(scope="session")
def rig(tmp_path_factory):
    return Rig(tmp_path_factory.mktemp("rig"), INSTRUMENT)


@pytest.fixture(scope="session")
def fast_rig(tmp_path_factory):
    return Rig(tmp_path_factory.mktemp("fast-rig"), COVERAGE)
