# SPDX-License-Identifier: Apache-2.0
"""Builds and runs the C programs in tests/signer/c, which put the device signer on emulated flash.

PYTEST_DONT_REWRITE
"""

import re
import struct
import subprocess
import zlib
from collections import defaultdict
from types import SimpleNamespace

import pytest

from lab import ROOT, firmware, programs
from lab.signer_host import gmss_sources
from support import COVERAGE, INSTRUMENT

SOURCES = ROOT / "tests/signer/c"
NATIVE = ROOT / "tools/merkleboot/native"
GCC = [
    *("gcc", "-O2", "-std=c99", "-Wall", "-Wextra", "-Werror", "-pthread", "-DMKB_SHA256_HOST"),
    "-DMKB_AES_MBEDTLS",
    *(*firmware.INCLUDES, f"-I{NATIVE}"),
]
# What a planted fault may leave unused.
UNUSED = [
    f"unused-{what}" for what in ("function", "parameter", "variable", "but-set-variable", "result")
]


def geometry(sector_size=4096, sectors=16, write_size=4, erased=0xFF, ecc=False):
    return f"{sector_size},{sectors},{write_size},{erased},{ecc:d}"


def scenarios_of(name):
    names = re.findall(r'{"([\w-]+)", \w+},', (SOURCES / f"{name}.c").read_text())
    assert names
    return [f"{name}/{scenario}" for scenario in names]


def newest_checkpoint(path):
    """Read a fixture, of 8 sectors of 2 KiB, by docs/internals/journal.md."""
    stored = path.read_bytes()
    sectors = [stored[start : start + 2048] for start in range(0, len(stored), 2048)]
    header = max((sector[:32] for sector in sectors if sector[0] == 0x4A), key=lambda it: it[4:8])
    version, first, slots, sequence, retired, base, size, crc = struct.unpack(
        ">xBBBII12sII", header
    )
    omitted, size = 8 * (size >> 24), size & 0xFFFFFF
    assert crc == zlib.crc32(struct.pack(">IIBB", 2048, 8, 4, 0xFF) + header[:28])
    assert retired == 0

    tail_size = 8 + 18 * 4
    run = [sectors[(first + i) % 8] for i in range(-((size + tail_size) // -2016))]
    assert {sector[:32] for sector in run} == {header}
    state = b"".join(sector[32:] for sector in run)[: size - omitted]
    laps, crc, *marks = struct.unpack(">20I", run[-1][-tail_size:])
    assert crc == zlib.crc32(struct.pack(">II", sequence, laps) + state)
    return SimpleNamespace(
        head=(version, slots, int.from_bytes(base, "big"), omitted),
        state=state,
        before_tail=run[-1][:-tail_size],
        marks=[mark == 0 for mark in marks],
    )


class Rig:
    def __init__(self, flags, product=None):
        self.flags, self.product = flags, product or gmss_sources()

    def mutant(self, folder, name, old, new):
        """Return a rig in which one of the product's files has `new` for `old`."""
        source = firmware.CORE / name
        text, copy = source.read_text(), folder / source.name
        assert text.count(old) == 1
        text = text.replace(old, new).replace('#include "', f'#include "{source.parent}/')
        copy.write_text("".join(f'#pragma GCC diagnostic ignored "-W{w}"\n' for w in UNUSED) + text)
        return Rig(self.flags, [copy if path == source else path for path in self.product])

    def build(self, sources, wraps=(), libraries=()):
        """Return a program of `sources`, the emulated flash and the product."""
        sources = [*sources, SOURCES / "nor.c", NATIVE / "dispatch.c", *self.product]
        wraps = [f"-Wl,--wrap=mkb_{name}" for name in wraps]
        # Lazy binding would save registers, and secrets in them, deep in the stack.
        return programs.build([*GCC, *self.flags], sources, ["-Wl,-z,now", *wraps, *libraries])

    def attempt(self, scenario, key_type, flash, *numbers, stdin=b""):
        """`scenario` is "file/name"."""
        name, scenario = scenario.split("/")
        sources = [SOURCES / f"{file}.c" for file in (name, "rig", "mishaps")]
        program = self.build(sources, ["sha256_compress"])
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
def rig():
    return Rig(INSTRUMENT)


@pytest.fixture(scope="session")
def fast_rig():
    return Rig(COVERAGE)
