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

# The functions of compress_cortex_m.S, in skip.c's order. The small build has the first two.
ENTRIES = ("compress", "compress_blocks", "start", "resume", "end_96", "end_60", "end_128")
MAX_STEPS = 1 << 22
RAM_SIZE = 0x2000
# The worst that an earlier check can have left in every word.
STALE_RAM = _native.OK.to_bytes(4, "little") * (RAM_SIZE // 4)


class Outcome(IntEnum):
    NOT_SKIPPED = 0
    REFUSED = 1
    CRASHED = 2
    HUNG = 3
    # Jumped to flash or RAM that only the MPU keeps from executing.
    STRAYED = 4
    STARTED = 5


class _RawDevice(ctypes.Structure):
    _fields_ = (
        ("flash", ctypes.c_char_p),
        ("ram", ctypes.POINTER(ctypes.c_char * RAM_SIZE)),
        ("entries", ctypes.c_uint32 * len(ENTRIES)),
    )


@dataclass(frozen=True)
class Device:
    flash: bytes
    # The address of each of ENTRIES, or 0.
    entries: Sequence[int] = ()
    ram: bytes = STALE_RAM

    def raw(self) -> _RawDevice:
        ram = ctypes.pointer(ctypes.create_string_buffer(self.ram, RAM_SIZE))
        return _RawDevice(self.flash.ljust(firmware.FLASH_SIZE, b"\xff"), ram, tuple(self.entries))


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
    def __init__(self, folder: Path) -> None:
        package = Path(unicorn.__file__).parent
        native = ROOT / "tools/merkleboot/native"
        sources = [Path(__file__).with_name("skip.c"), native / "dispatch.c"]
        subprocess.run(
            [
                *("gcc", "-O2", "-Wall", "-Werror", "-shared", "-fPIC", "-DMKB_SHA256_HOST"),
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
        return Run(Outcome(outcome), blocks.value, raw.ram.contents.raw)

    def _skip(
        self, device: Device, block_limit: int, outcomes: bytearray
    ) -> tuple[list[int], list[int]]:
        """Skip the steps that are not 0 in `outcomes`. Return each step's address and callers."""
        addresses, callers = ((ctypes.c_uint32 * len(outcomes))() for _ in range(2))
        steps = ctypes.c_size_t(len(outcomes))
        outcome = self._library.skip_each(
            ctypes.byref(device.raw()),
            ctypes.c_uint64(block_limit),
            *(addresses, callers, (ctypes.c_uint8 * len(outcomes)).from_buffer(outcomes)),
            ctypes.byref(steps),
        )
        if outcome != Outcome.REFUSED:
            raise RuntimeError(f"without a fault, the boot ended as {Outcome(outcome).name}")
        return addresses[: steps.value], callers[: steps.value]

    def attack(self, device: Device, block_limit: int, longest: int = MAX_STEPS) -> Tally:
        """Skip each instruction of a boot that is refused, one at a time.

        The work grows with the square of the boot's length. In a boot of more than `longest`
        instructions, skip each only the first and last time that each chain of calls reaches it.
        """
        addresses, callers = self._skip(device, block_limit, bytearray(MAX_STEPS))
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
