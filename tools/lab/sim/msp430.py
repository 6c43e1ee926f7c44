# SPDX-License-Identifier: Apache-2.0
"""Builds MSP430F2619 firmware and powers it up in Renode, which counts instructions only."""

import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..firmware import INCLUDES, LOADER, VERIFIER_SOURCES, Program
from . import renode

# As in apps/loader/msp430/.
SLOT_ADDRESS = 0x2200
LOADER_ADDRESS = 0xA000
END = 0x10000

FIRST_ADDRESS = 0x2100
BOARD = LOADER / "msp430"


@dataclass(frozen=True)
class Run:
    # Bytes by address. The rest of the flash is erased.
    flash: Mapping[int, bytes]
    # Renode's CPU cannot sleep, so it is stopped at any of these addresses.
    halts: Sequence[int]
    watch: Sequence[int] = ()
    # Of simulated time, at 8 million instructions a second.
    seconds: int = 30


@dataclass(frozen=True)
class Outcome:
    console: str
    # Each arrival at a watched address or a halt, with the instructions executed until then.
    visits: list[tuple[int, int]]


def _link(elf: Path, flags: Sequence[str], sources: Sequence[Path], options: Sequence[str]) -> None:
    compiler = [
        *("clang", "--target=msp430", "-std=c99", "-ffreestanding", "-Wall", "-Wextra", "-Werror"),
        *("-ffunction-sections", "-fdata-sections", f"-I{LOADER}", *INCLUDES, *flags, "-c"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*compiler, *sources, BOARD / "runtime.c"], cwd=folder, check=True)
        objects = sorted(Path(folder).glob("*.o"))
        linker = ["ld.lld", "--nmagic", "--gc-sections", *options]
        subprocess.run([*linker, *objects, "-o", elf], check=True)


def build(elf: Path, flags: Sequence[str], sources: Sequence[Path], address: int) -> Program:
    """Build sources with the loader's board support, to lie from `address` to the vectors."""
    place = [f"--defsym=flash_start={address}", f"--defsym=flash_size={END - address}"]
    board = [BOARD / "start.S", BOARD / "board.c"]
    _link(elf, flags, [*sources, *board], [*place, f"-L{BOARD}", "-Tloader.ld"])
    subprocess.run(["llvm-objcopy", "-O", "binary", elf, elf.with_suffix(".bin")], check=True)
    return Program(elf)


def flash_needed(elf: Path, symbols: Sequence[str], flags: Sequence[str]) -> int:
    """Return the bytes of code and constants that these symbols bring into a program."""
    roots = [f"--entry={symbols[0]}", *(f"--undefined={symbol}" for symbol in symbols)]
    _link(elf, flags, VERIFIER_SOURCES, ["--image-base=0", *roots])
    return Program(elf).flash_size()


def simulate(runs: Sequence[Run]) -> list[Outcome]:
    """Give each run a new part. They share one Renode, which takes seconds to start."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(Path(__file__).with_name("msp430f2619.repl"), folder)
        script = [line for number, run in enumerate(runs) for line in _prepare(folder, number, run)]
        log = renode.run_script(folder, script)
        outcomes = []
        for number, run in enumerate(runs):
            found = map(str.split, (folder / f"{number}.visits").read_text().splitlines())
            visits = [(int(address), int(count)) for address, count in found]
            if not visits or visits[-1][0] not in run.halts:
                raise RuntimeError(f"run {number} did not halt:\n{log[-3000:]}")
            console = (folder / f"{number}.console").read_text(errors="replace")
            outcomes.append(Outcome(console, visits))
        return outcomes


def _prepare(folder: Path, number: int, run: Run) -> list[str]:
    memory = bytearray(b"\xff" * END)
    for address, data in run.flash.items():
        if not FIRST_ADDRESS <= address <= END - len(data):
            raise ValueError(f"{len(data)} bytes at {address:#x} do not fit the MSP430F2619")
        memory[address : address + len(data)] = data
    (folder / f"{number}.bin").write_bytes(memory[FIRST_ADDRESS:])
    (folder / f"{number}.visits").touch()
    return [
        "Clear",
        "logLevel 3",
        "mach create",
        "machine LoadPlatformDescription $ORIGIN/msp430f2619.repl",
        "emulation SetGlobalAdvanceImmediately true",
        'emulation SetGlobalQuantum "0.01"',
        "sysbus.cpu PerformanceInMips 8",
        f"sysbus LoadBinary $ORIGIN/{number}.bin {FIRST_ADDRESS}",
        f"sysbus.cpu PC {int.from_bytes(memory[-2:], 'little')}",
        f"sysbus.uart CreateFileBackend $ORIGIN/{number}.console true",
        *(
            f"sysbus.cpu AddHook {address} \"f = open('{number}.visits', 'a'); "
            f"print >>f, {address}, self.ExecutedInstructions; f.close(); "
            f'self.IsHalted = {address in run.halts}"'
            for address in (*run.watch, *run.halts)
        ),
        f'emulation RunFor "{run.seconds}"',
    ]
