# SPDX-License-Identifier: Apache-2.0
"""Builds lab's runner for each SHA-256 back end and CPU, and puts cases through it."""

import subprocess
import tempfile
from functools import cache, partial
from pathlib import Path

from cpus import CPUS
from lab import ROOT, cases, firmware, programs
from lab.cases import Verdict
from lab.sim.renode import simulate
from lab.sources import c_files
from support import INSTRUMENT, slow_except

OK = 0x5AC3A63C
SIGNATURE, KEY, READ, HASH, FORMAT, TLV, DIGEST, UNSIGNED = range(2, 10)
REVOCATION = 13

NATIVE = ROOT / "tools/merkleboot/native"
HOST = ["-DMKB_SHA256_HOST", f"-I{NATIVE}"]
STRICT = ["-std=c99", "-Wall", "-Wextra", "-Werror", *firmware.INCLUDES]
GCC = ["gcc", "-O1", "-ftrivial-auto-var-init=pattern", *INSTRUMENT, *STRICT]
ARM64 = ["clang", "--target=aarch64-linux-gnu", "-O2", *STRICT]


def psa_from(folder):
    """The PSA API of a release of Mbed TLS that tools/run has installed."""
    prefix = ROOT / ".cache" / folder
    flags = ["-DMKB_SHA256_PSA", "-isystem", prefix / "include"]
    return [*GCC, *flags], [], [prefix / "lib/libmbedcrypto.a"]


# The compiler, further sources, and what is only for the linker.
PROGRAMS = {
    "portable": (GCC, [], []),
    "small": ([*GCC, "-DMKB_SMALL"], [], []),
    "host": ([*GCC, *HOST], [NATIVE / "dispatch.c"], []),
    "mbedtls": ([*GCC, "-DMKB_SHA256_MBEDTLS"], [], ["-lmbedcrypto"]),
    "psa": ([*GCC, "-DMKB_SHA256_PSA"], [], ["-lmbedcrypto"]),
    "psa-3.6": psa_from("mbedtls3"),
    "psa-4": psa_from("mbedtls4"),
    "armv8": ([*ARM64, *HOST], [NATIVE / "dispatch.c"], ["-fuse-ld=lld", "-static"]),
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
        self.folder = Path(tempfile.mkdtemp(dir=programs.folder()))

    def results(self, work):
        """Run a list of cases that verify, or a dictionary of them. Answer in kind."""
        if isinstance(work, dict):
            return dict(zip(work, self.results(list(work.values())), strict=True))
        return [Verdict.parse(line).result for line in self.run(work)]


def program(name, sources, libraries=()):
    """Build a program of `sources` and the verifier, on one of the host's back ends."""
    compiler, own_sources, own_libraries = PROGRAMS[name]
    sources = [*sources, *own_sources, *c_files("verify", "image")]
    return programs.build(compiler, sources, [*libraries, *own_libraries])


class Program(Backend):
    def __init__(self, name, sources=(), libraries=()):
        super().__init__()
        runner = [firmware.RUNNER / "runner.c", firmware.RUNNER / "host.c"]
        self.build = partial(program, name, [*runner, *sources], libraries)
        self.emulator = ["qemu-aarch64"] * (name == "armv8")

    def run(self, work):
        (self.folder / "cases").write_bytes(b"".join(work) + cases.END)
        command = [*self.emulator, self.build(), self.folder / "cases"]
        result = subprocess.run(command, capture_output=True)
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
    """Run cases on the host's back end, under the sanitizers."""
    return built("host").results(work)
