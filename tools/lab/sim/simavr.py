# SPDX-License-Identifier: Apache-2.0
"""Builds AVR firmware and powers it up in simavr, which counts true cycles.

UART 0 is the console. It takes no time, and nor do erasing and writing the flash. Firmware halts
by sleeping with interrupts off.
"""

import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ..firmware import INCLUDES, Program
from .cycles import Cost


@dataclass(frozen=True)
class Part:
    name: str
    flash_size: int
    page_size: int
    # Of the largest boot section, which the fuses are taken to select.
    boot_address: int
    ram_size: int


ATMEGA1284P = Part("atmega1284p", 0x20000, 256, 0x1E000, 0x4000)
ATMEGA328P = Part("atmega328p", 0x8000, 128, 0x7000, 0x800)


@dataclass(frozen=True)
class Run:
    # Bytes by address. The rest of the flash is erased.
    flash: Mapping[int, bytes]
    part: Part = ATMEGA1284P
    # What the UART receives.
    input: bytes = b""
    # The fuse BOOTRST and the lock bit BLB11: start in the boot section, which SPM cannot change.
    boot: bool = False
    # The addresses of the functions whose calls are measured.
    watch: Sequence[int] = ()
    # The power fails for good after this many cycles,
    cycles: int = 2_000_000_000
    # or in this erase or write of a page, counted from 0.
    cut: int | None = None
    # Decides what RAM holds at first, and how a cut tears its page.
    seed: int = 0


@dataclass(frozen=True)
class Call(Cost):
    # Bytes, the return address among them.
    stack: int


@dataclass
class Outcome:
    console: bytes
    # All of it, at the end.
    flash: bytes
    # "halted", "waiting" for input, "cut", at the "limit" of cycles, or "crashed".
    end: str = ""
    total: Call = field(default_factory=lambda: Call(0, 0, 0))
    # By watched address, from the first instruction to the return.
    calls: dict[int, list[Call]] = field(default_factory=dict)
    # Each value written to GPIOR0, with the cost from power-up to there.
    marks: list[tuple[int, Cost]] = field(default_factory=list)
    # ("erase" or "program", address of the page), in order.
    operations: list[tuple[str, int]] = field(default_factory=list)


def build(elf: Path, arguments: Sequence[str | Path], part: Part = ATMEGA1284P) -> Program:
    """Build sources with avr-libc's start-up code, to run from address 0."""
    compiler = [
        *("avr-gcc", f"-mmcu={part.name}", "-std=c99", "-Wall", "-Wextra", "-Werror", "-mrelax"),
        *("-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", *INCLUDES),
    ]
    subprocess.run([*compiler, *arguments, "-o", elf], check=True)
    subprocess.run(["avr-objcopy", "-O", "binary", elf, elf.with_suffix(".bin")], check=True)
    return Program(elf)


@cache
def _driver_folder() -> "tempfile.TemporaryDirectory[str]":
    folder = tempfile.TemporaryDirectory()
    sources = [Path(__file__).with_name("avr") / name for name in ("driver.c", "spm.c")]
    subprocess.run(
        ["gcc", "-O2", "-Wall", "-Werror", *sources, "-lsimavr", "-o", "driver"],
        cwd=folder.name,
        check=True,
    )
    return folder


def simulate(run: Run) -> Outcome:
    """Power up a part once. To power it up again, pass `{0: outcome.flash}` to another run."""
    part = run.part
    flash = bytearray(b"\xff" * part.flash_size)
    for address, data in run.flash.items():
        if address + len(data) > part.flash_size:
            raise ValueError(f"{len(data)} bytes at {address:#x} do not fit the {part.name}")
        flash[address : address + len(data)] = data
    numbers = (
        *(part.page_size, part.boot_address if run.boot else 0, part.boot_address, int(run.boot)),
        *(run.cycles, -1 if run.cut is None else run.cut, run.seed, *run.watch),
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "flash").write_bytes(flash)
        (folder / "input").write_bytes(run.input)
        command = [f"{_driver_folder().name}/driver", part.name, *map(str, numbers)]
        events = subprocess.check_output(command, cwd=folder, text=True)
        outcome = Outcome((folder / "console").read_bytes(), (folder / "flash").read_bytes())
    outcome.calls = {address: [] for address in run.watch}
    for event in events.splitlines():
        match event.split():
            case ["call", function, *figures]:
                outcome.calls[int(function)].append(Call(*map(int, figures)))
            case ["mark", value, *figures]:
                outcome.marks.append((int(value), Cost(*map(int, figures))))
            case ["erase" | "program" as kind, page]:
                outcome.operations.append((kind, int(page)))
            case ["end", end, *figures]:
                outcome.end, outcome.total = end, Call(*map(int, figures))
    return outcome
