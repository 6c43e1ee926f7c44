# SPDX-License-Identifier: Apache-2.0
"""Builds bare-metal firmware for the 32-bit boards."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from . import ROOT, sources
from .boards import M4, Board

CORE = sources.CORE
LOADER = ROOT / "apps/loader"
MCU32 = LOADER / "mcu32"
RUNNER = ROOT / "tools/lab/runner"

# The loader's slot, as in apps/loader/mcu32/mcu32.h.
SLOT_ADDRESS = 0xC000
SLOT_SIZE = 0x77000
HEADER_SIZE = 0x200
FLASH_SIZE = 0x100000

VERIFIER_SOURCES = sources.listed("verify", "image")
INCLUDES = [f"-I{CORE}", f"-I{CORE / 'include'}"]
# Debian's, in its build for speed, as newlib is on Arm.
PICOLIBC = "/usr/lib/picolibc/riscv64-unknown-elf/lib/release/rv32im/ilp32/libc.a"


def _tool(board: Board, name: str) -> str:
    return f"{'riscv64-unknown-elf' if board.is_riscv else 'arm-none-eabi'}-{name}"


@cache
def _libraries(board: Board) -> tuple[str, ...]:
    if not board.is_riscv:
        return ()
    # gcc 12 finds no libraries for an -march with Zbb, so name those of RV32IM.
    query = [_tool(board, "gcc"), "-march=rv32im", "-mabi=ilp32", "-print-libgcc-file-name"]
    return "-nostdlib", PICOLIBC, subprocess.check_output(query, text=True).strip()


def gcc(board: Board) -> tuple[str, ...]:
    family = ["-mabi=ilp32", "--specs=picolibc.specs"] if board.is_riscv else ["-mthumb"]
    return (
        *(_tool(board, "gcc"), "-std=c99", board.cpu, *family, "-ffreestanding"),
        *("-Wall", "-Wextra", "-Werror", "-ffunction-sections", "-fdata-sections"),
        *("-nostartfiles", "-Wl,--gc-sections", *INCLUDES),
    )


M4_GCC = gcc(M4)
DEFAULT_FLAGS = M4.default_flags
SMALL_FLAGS = M4.small_flags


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

    def functions(self) -> dict[str, int]:
        with self.elf.open("rb") as file:
            table = ELFFile(file).get_section_by_name(".symtab")
            assert isinstance(table, SymbolTableSection)
            return {
                symbol.name: int(symbol["st_value"]) & ~1
                for symbol in table.iter_symbols()
                if symbol["st_info"]["type"] == "STT_FUNC"
            }

    def source_line(self, address: int) -> str:
        command = ["arm-none-eabi-addr2line", "-apfs", "-e", str(self.elf), hex(address)]
        return subprocess.check_output(command, text=True).strip()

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


def compile_each(
    folder: Path, files: Sequence[Path], flags: Sequence[str], board: Board
) -> list[Path]:
    """Return an object in `folder` for each source file."""
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run([*gcc(board), *flags, "-c", *files], cwd=folder, check=True)
    return [folder / f"{file.stem}.o" for file in files]


def _link(
    elf: Path, arguments: Sequence[str | Path], board: Board, address: int, size: int
) -> Program:
    placement = f"-Wl,--defsym=flash_start={address},--defsym=flash_size={size}"
    script = f"-T{MCU32 / 'link.ld'}"
    command = [*gcc(board), *arguments, *_libraries(board), placement, script, "-o", elf]
    subprocess.run(command, check=True)
    objcopy = _tool(board, "objcopy")
    subprocess.run([objcopy, "-O", "binary", elf, elf.with_suffix(".bin")], check=True)
    return Program(elf)


def build(
    elf: Path,
    arguments: Sequence[str | Path],
    address: int = 0,
    board: Board = M4,
    size: int = SLOT_ADDRESS,
) -> Program:
    """Build sources with the loader's board support, to run from `size` bytes at that address."""
    cpu = "rv32" if board.is_riscv else "cortex_m"
    console = "uarte" if board.part == M4.part else "ns16550"
    support = [MCU32 / f"{name}.c" for name in ("start", cpu, console)]
    return _link(elf, [*arguments, f"-I{LOADER}", *support], board, address, size)


def build_runner(elf: Path, flags: Sequence[str] = DEFAULT_FLAGS, board: Board = M4) -> Program:
    arguments: list[str | Path] = [*flags, RUNNER / "runner.c", RUNNER / "m4.c", *VERIFIER_SOURCES]
    return build(elf, arguments, board=board)


def flash_needed(
    elf: Path,
    symbols: Sequence[str],
    flags: Sequence[str] = DEFAULT_FLAGS,
    board: Board = M4,
    inputs: Sequence[Path] = VERIFIER_SOURCES,
) -> int:
    """Return the bytes of code and constants that these symbols bring into a program."""
    roots = [f"-Wl,--entry={symbols[0]}", *(f"-Wl,--require-defined={s}" for s in symbols)]
    return len(_link(elf, [*flags, *roots, *inputs], board, 0, FLASH_SIZE).binary())
