# SPDX-License-Identifier: Apache-2.0
"""Builds bare-metal firmware for the Cortex-M4 board."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from . import ROOT, sources

CORE = sources.CORE
LOADER = ROOT / "apps/loader"
RUNNER = ROOT / "tools/lab/runner"

# The loader's slot, as in apps/loader/m4/board.c.
SLOT_ADDRESS = 0xC000
SLOT_SIZE = 0x77000
HEADER_SIZE = 0x200
FLASH_SIZE = 0x100000

VERIFIER_SOURCES = sources.listed("verify", "image")
INCLUDES = [f"-I{CORE}", f"-I{CORE / 'include'}"]
M4_GCC = [
    *("arm-none-eabi-gcc", "-std=c99", "-mcpu=cortex-m4", "-mthumb", "-ffreestanding"),
    *("-Wall", "-Wextra", "-Werror", "-ffunction-sections", "-fdata-sections"),
    *("-nostartfiles", "-Wl,--gc-sections", *INCLUDES),
]
DEFAULT_FLAGS = ("-O2", "-DMKB_SHA256_CORTEX_M")
SMALL_FLAGS = ("-Os", "-DMKB_SHA256_CORTEX_M", "-DMKB_SMALL")


@dataclass(frozen=True)
class Program:
    elf: Path

    def binary(self) -> bytes:
        return self.elf.with_suffix(".bin").read_bytes()

    def flash_size(self) -> int:
        """Unlike the binary's length, this leaves out any gap below an MSP430's vectors."""
        return self._size_of(".vectors", ".text", ".rodata", ".data")

    def static_ram(self) -> int:
        return self._size_of(".data", ".bss")

    def _size_of(self, *names: str) -> int:
        with self.elf.open("rb") as file:
            sections = map(ELFFile(file).get_section_by_name, names)
            return sum(int(section["sh_size"]) for section in sections if section is not None)

    def address_of(self, function: str) -> int:
        with self.elf.open("rb") as file:
            table = ELFFile(file).get_section_by_name(".symtab")
            assert isinstance(table, SymbolTableSection)
            (symbol,) = table.get_symbol_by_name(function) or []
            return int(symbol["st_value"]) & ~1


def make(target: str, key: Path, folder: Path, part: str) -> Program:
    """Build one of apps/loader's programs."""
    environment = {**os.environ, "KEY": str(key.absolute()), "OUT": str(folder.absolute())}
    command = ["make", "--silent", f"PART={part}", target]
    subprocess.run(command, cwd=LOADER, env=environment, check=True)
    return Program(folder / f"{target}.elf")


def build_loader(key: Path, folder: Path, part: str = "nrf52840") -> tuple[Program, Program]:
    """Return the loader and an application for it."""
    return make("loader", key, folder, part), make("hello", key, folder, part)


def _link(elf: Path, arguments: Sequence[str | Path]) -> Program:
    subprocess.run([*M4_GCC, *arguments, "-o", elf], check=True)
    subprocess.run(
        ["arm-none-eabi-objcopy", "-O", "binary", elf, elf.with_suffix(".bin")], check=True
    )
    return Program(elf)


def build(elf: Path, arguments: Sequence[str | Path], address: int = 0) -> Program:
    """Build sources with the loader's board support, to run from that address."""
    placement = f"-Wl,--defsym=flash_start={address},--defsym=flash_size={SLOT_ADDRESS}"
    board = (f"-I{LOADER}", LOADER / "m4/board.c", placement, f"-T{LOADER / 'm4/link.ld'}")
    return _link(elf, [*arguments, *board])


def build_runner(elf: Path, flags: Sequence[str] = DEFAULT_FLAGS) -> Program:
    return build(elf, [*flags, RUNNER / "runner.c", RUNNER / "m4.c", *VERIFIER_SOURCES])


def flash_needed(elf: Path, symbols: Sequence[str], flags: Sequence[str] = DEFAULT_FLAGS) -> int:
    """Return the bytes of code and constants that these symbols bring into a program."""
    roots = [f"-Wl,--entry={symbols[0]}", *(f"-Wl,--require-defined={s}" for s in symbols)]
    return len(_link(elf, [*flags, *roots, *VERIFIER_SOURCES]).binary())
