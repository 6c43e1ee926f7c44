# SPDX-License-Identifier: Apache-2.0
"""Builds lab's runner for each SHA-256 back end and CPU, and puts cases through it."""

import atexit
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from cpus import CPUS
from lab import ROOT, cases, firmware
from lab.cases import Verdict
from lab.sim.renode import simulate
from support import COVERAGE_FOLDER, INSTRUMENT, slow_except

OK = 0x5AC3A63C
SIGNATURE, KEY, READ, HASH, FORMAT, TLV, DIGEST, UNSIGNED = range(2, 10)
REVOCATION = 13

NATIVE = ROOT / "tools/merkleboot/native"
HOST = ["-DMKB_SHA256_HOST", f"-I{NATIVE}", NATIVE / "dispatch.c"]
GCC = ["gcc", "-O2", *INSTRUMENT]
ARM64 = ["clang", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-static", "-O2"]


def psa_from(folder):
    """Flags for the PSA API of a release of Mbed TLS that tools/run has installed."""
    prefix = ROOT / ".cache" / folder
    return ["-DMKB_SHA256_PSA", "-isystem", prefix / "include", prefix / "lib/libmbedcrypto.a"]


PROGRAMS = {
    "portable": (GCC, []),
    "small": (GCC, ["-DMKB_SMALL"]),
    "host": (GCC, HOST),
    "mbedtls": (GCC, ["-DMKB_SHA256_MBEDTLS", "-lmbedcrypto"]),
    "psa": (GCC, ["-DMKB_SHA256_PSA", "-lmbedcrypto"]),
    "psa-3.6": (GCC, psa_from("mbedtls3")),
    "psa-4": (GCC, psa_from("mbedtls4")),
    "armv8": (ARM64, HOST),
}
FIRMWARE = {
    "m4-assembly-O2": firmware.DEFAULT_FLAGS,
    "m4-assembly-Os": ["-Os", "-DMKB_SHA256_CORTEX_M"],
    "m4-portable-Os": ["-Os"],
    "m4-small-assembly": ["-Os", "-DMKB_SMALL", "-DMKB_SHA256_CORTEX_M"],
    "m4-small-portable": ["-Os", "-DMKB_SMALL"],
}
# A CPU of cpus.py and its build, in QEMU's user mode, which is far quicker than Renode.
KERNELS = [
    *(f"{cpu}-{build}" for cpu in ("m0plus", "rv32imc", "rv32zbb") for build in ("O2", "small")),
    *("m23-Os", "m33-Os", "rv32i-Os", "rv32e-Os"),
]
EVERY = slow_except(["portable", "host"], [*PROGRAMS, *FIRMWARE, *KERNELS])


class Backend:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(dir=COVERAGE_FOLDER))
        if not COVERAGE_FOLDER:
            atexit.register(shutil.rmtree, self.folder)

    def results(self, work):
        """Run a list of cases that verify, or a dictionary of them. Answer in kind."""
        if isinstance(work, dict):
            return dict(zip(work, self.results(list(work.values())), strict=True))
        return [Verdict.parse(line).result for line in self.run(work)]


class Program(Backend):
    def __init__(self, name, *extra):
        super().__init__()
        compiler, flags = PROGRAMS[name]
        sources = [firmware.RUNNER / "runner.c", firmware.RUNNER / "host.c"]
        self.command = ["qemu-aarch64"] * (name == "armv8") + [self.folder / name]
        subprocess.run(
            [
                *(*compiler, "-std=c99", "-Wall", "-Wextra", "-Werror", *firmware.INCLUDES),
                *(*sources, *firmware.VERIFIER_SOURCES, *extra, *flags, "-o", self.folder / name),
            ],
            check=True,
        )

    def run(self, work):
        (self.folder / "cases").write_bytes(b"".join(work) + cases.END)
        result = subprocess.run([*self.command, self.folder / "cases"], capture_output=True)
        assert result.returncode == 0, result.stderr.decode()
        self.errors = result.stderr.decode()
        return result.stdout.decode().splitlines()


class Board(Backend):
    def __init__(self, name):
        super().__init__()
        self.runner = firmware.build_runner(self.folder / "runner.elf", FIRMWARE[name])

    def run(self, work):
        """Fill the flash as many times as it takes."""
        loads, room = [], 0
        for case in work:
            if len(case) > room:
                loads.append([])
                room = firmware.FLASH_SIZE - firmware.SLOT_ADDRESS - len(cases.END)
            loads[-1].append(case)
            room -= len(case)
        outcomes = simulate([cases.on_m4(self.runner, load) for load in loads])
        return [line for outcome in outcomes for line in outcome.console.splitlines()]


class Kernel(Backend):
    def __init__(self, name):
        super().__init__()
        cpu_name, build = name.split("-")
        cpu, elf = CPUS[cpu_name], self.folder / "runner.elf"
        platform = (ROOT / "tests/core/c" / name for name in ("linux_user.c", "memory.c"))
        runner = [firmware.RUNNER / "runner.c", *platform]
        compiler = [*cpu.gcc(build), f"-I{firmware.RUNNER}", "-c"]
        subprocess.run(
            [*compiler, *runner, *firmware.VERIFIER_SOURCES], cwd=self.folder, check=True
        )
        # Nothing sets gp, so the linker may not address through it.
        objects = [*self.folder.glob("*.o"), *cpu.libgcc(), "-Wl,--gc-sections,--no-relax"]
        subprocess.run([*cpu.gcc(build), *objects, "-o", elf], check=True)
        self.command = [*cpu.qemu(), elf]

    def run(self, work):
        result = subprocess.run(self.command, input=b"".join(work) + cases.END, capture_output=True)
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout.decode().splitlines()


@cache
def built(name):
    if name in KERNELS:
        return Kernel(name)
    return Program(name) if name in PROGRAMS else Board(name)


def results(work):
    """Run cases on the portable back end, under the sanitizers."""
    return built("portable").results(work)
