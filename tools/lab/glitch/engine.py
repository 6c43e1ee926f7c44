# SPDX-License-Identifier: Apache-2.0
"""Builds skip.c, and chooses the instructions that it skips."""

import ctypes
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import unicorn

from merkleboot import _native

from .. import ROOT, firmware

# The functions of compress_cortex_m.S, in cpu.h's order. The small build has the first two.
ENTRIES = ("compress", "compress_blocks", "start", "resume", "end_96", "end_60", "end_128")
SOURCES = ("skip.c", "rejoin.c", "cpu.c", "peripherals.c", "compress.c")
MAX_STEPS = 1 << 22
# The loader's stack, and a page above it, where a real caller's frames would be.
LOADER_RAM = range(0x2003F000, 0x20041000)


def ram_full_of(word: int, addresses: range) -> bytes:
    return word.to_bytes(4, "little") * (len(addresses) // 4)


# The worst that an earlier check can have left in every word.
STALE_RAM = ram_full_of(_native.OK, LOADER_RAM)


class Outcome(IntEnum):
    NOT_SKIPPED = 0
    REFUSED = 1
    CRASHED = 2
    HUNG = 3
    # Jumped to flash or RAM that only the MPU keeps from executing.
    STRAYED = 4
    STARTED = 5
    # Started the device's genuine image.
    GENUINE = 6


class _RawDevice(ctypes.Structure):
    _fields_ = (
        ("flash", ctypes.c_char_p),
        ("ram", ctypes.POINTER(ctypes.c_char)),
        ("ram_start", ctypes.c_uint32),
        ("ram_size", ctypes.c_uint32),
        ("code_size", ctypes.c_uint32),
        ("genuine_start", ctypes.c_uint32),
        ("genuine_end", ctypes.c_uint32),
        ("entries", ctypes.c_uint32 * len(ENTRIES)),
    )


@dataclass(frozen=True)
class Device:
    flash: bytes
    # The address of each of ENTRIES, or 0.
    entries: Sequence[int] = ()
    ram: bytes = STALE_RAM
    ram_start: int = LOADER_RAM.start
    # Of the bootloader's flash.
    code_size: int = firmware.SLOT_ADDRESS
    # The addresses of an image that may start.
    genuine: range = range(0)

    def raw(self) -> _RawDevice:
        return _RawDevice(
            self.flash.ljust(firmware.FLASH_SIZE, b"\xff"),
            ctypes.create_string_buffer(self.ram, len(self.ram)),
            *(self.ram_start, len(self.ram), self.code_size),
            *(self.genuine.start, self.genuine.stop, tuple(self.entries)),
        )


@dataclass(frozen=True)
class Run:
    outcome: Outcome
    # Basic blocks.
    blocks: int
    ram: bytes


@dataclass(frozen=True)
class Tally:
    # Instructions that the boot executes outside the compression function.
    executed: int
    outcomes: Counter[Outcome]
    # The address of the instruction, for each skip that started the image.
    breaches: list[int]

    @property
    def skipped(self) -> int:
        return self.outcomes.total()


class Engine:
    def __init__(self, folder: Path, rejoin: bool = True) -> None:
        """Without `rejoin`, runs go on even where rejoin.h shows how they will end."""
        self._rejoin = rejoin
        package = Path(unicorn.__file__).parent
        native = ROOT / "tools/merkleboot/native"
        sources = [*map(Path(__file__).with_name, SOURCES), native / "dispatch.c"]
        subprocess.run(
            [
                *(
                    "gcc",
                    "-O2",
                    "-Wall",
                    "-Werror",
                    "-shared",
                    "-fPIC",
                    "-Wl,-Bsymbolic",
                    "-DMKB_SHA256_HOST",
                ),
                *(*firmware.INCLUDES, f"-I{native}", f"-I{package / 'include'}"),
                *(*sources, *firmware.CORE.glob("hash/*.c"), package / "lib/libunicorn.so.2"),
                *("-o", folder / "skip.so"),
            ],
            check=True,
        )
        self._library = ctypes.CDLL(str(folder / "skip.so"))

    def boot(self, device: Device) -> Run:
        """Boot without a fault."""
        raw, blocks = device.raw(), ctypes.c_uint64(MAX_STEPS)
        outcome = self._library.boot(ctypes.byref(raw), ctypes.byref(blocks))
        return Run(Outcome(outcome), blocks.value, ctypes.string_at(raw.ram, raw.ram_size))

    def _skip(
        self, device: Device, block_limit: int, outcomes: bytearray
    ) -> tuple[list[int], list[int]]:
        """Skip the steps that are not 0 in `outcomes`. Return each step's address and callers."""
        addresses, callers = ((ctypes.c_uint32 * len(outcomes))() for _ in range(2))
        steps = ctypes.c_size_t(len(outcomes))
        outcome = self._library.skip_each(
            ctypes.byref(device.raw()),
            ctypes.c_uint64(block_limit),
            ctypes.c_bool(self._rejoin),
            *(addresses, callers, (ctypes.c_uint8 * len(outcomes)).from_buffer(outcomes)),
            ctypes.byref(steps),
        )
        if outcome not in (Outcome.REFUSED, Outcome.GENUINE):
            raise RuntimeError(f"without a fault, the boot ended as {Outcome(outcome).name}")
        return addresses[: steps.value], callers[: steps.value]

    def attack(self, device: Device, block_limit: int, longest: int = MAX_STEPS) -> Tally:
        """Skip each instruction of a boot that refuses an image, one at a time.

        The work grows with the square of the boot's length. In a boot of more than `longest`
        instructions, skip each only the first and last time that each chain of calls reaches it.
        """
        addresses, callers = self._skip(device, 0, bytearray(MAX_STEPS))
        outcomes = bytearray([len(addresses) <= longest]) * len(addresses)
        first: dict[tuple[int, int], int] = {}
        last = {}
        for step, place in enumerate(zip(addresses, callers, strict=True)):
            first.setdefault(place, step)
            last[place] = step
        for step in (*first.values(), *last.values()):
            outcomes[step] = True
        self._skip(device, block_limit, outcomes)
        breaches = [a for a, o in zip(addresses, outcomes, strict=True) if o == Outcome.STARTED]
        return Tally(len(addresses), Counter(Outcome(o) for o in outcomes if o), breaches)
