# SPDX-License-Identifier: Apache-2.0
"""runner/ on the ATmega1284P and the MSP430F2619."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from .. import cases
from ..firmware import LOADER, RUNNER, VERIFIER_SOURCES
from . import msp430, simavr

AVR_BUILDS = {
    "merkleboot": ("-O2", "-DMKB_SHA256_AVR"),
    "merkleboot-small": ("-Os", "-DMKB_SHA256_AVR", "-DMKB_SMALL"),
    "portable-c": ("-O2",),
}
MSP430_BUILDS = {"merkleboot": ("-O2", "-DMKB_SHA256_MSP430"), "portable-c": ("-O2",)}
# The cases lie below it.
MSP430_ADDRESS = 0x7000


@dataclass(frozen=True)
class Measure:
    """One call of the function that was watched."""

    instructions: int
    cycles: int | None
    stack: int | None


class AvrRunner:
    def __init__(self, folder: Path, build: str) -> None:
        flags = [*AVR_BUILDS[build], f"-I{LOADER}", "-DF_CPU=16000000UL"]
        sources = [
            LOADER / "avr/console.c",
            RUNNER / "avr.c",
            RUNNER / "runner.c",
            *VERIFIER_SOURCES,
        ]
        self.program = simavr.build(folder / f"avr-{build}.elf", [*flags, *sources])
        self._scratch, self._flags = folder / "size.elf", AVR_BUILDS[build]

    def flash_needed(self, symbols: Sequence[str]) -> int:
        roots = [f"-Wl,--entry={symbols[0]}", *(f"-Wl,--undefined={s}" for s in symbols)]
        flags = [*self._flags, "-nostartfiles", *roots]
        return simavr.build(self._scratch, [*flags, *VERIFIER_SOURCES]).flash_size()

    def run(self, work: Sequence[bytes], function: str) -> tuple[list[str], list[Measure]]:
        """Return a line for each case, and each call of `function`."""
        framed = b"".join(struct.pack("<H", len(case) + 4) + case + cases.END for case in work)
        address = self.program.address_of(function)
        outcome = simavr.simulate(
            simavr.Run({0: self.program.binary()}, input=framed, watch=[address])
        )
        if outcome.end != "waiting":
            raise RuntimeError(f"the runner ended early: {outcome.end}")
        calls = [Measure(c.instructions, c.cycles, c.stack) for c in outcome.calls[address]]
        return outcome.console.decode().splitlines(), calls


class Msp430Runner:
    # What the runner calls next, a few instructions after each of these has returned.
    FOLLOWERS = (("mkb_verify", "platform_stack_used"), ("mkb_sha256_update", "mkb_sha256_final"))

    def __init__(self, folder: Path, build: str) -> None:
        flags = [*MSP430_BUILDS[build], "-DPAINTED_WORDS=384"]
        sources = [RUNNER / "runner.c", RUNNER / "m4.c", *VERIFIER_SOURCES]
        self.program = msp430.build(folder / f"msp430-{build}.elf", flags, sources, MSP430_ADDRESS)
        self._scratch, self._flags = folder / "size.elf", MSP430_BUILDS[build]

    def flash_needed(self, symbols: Sequence[str]) -> int:
        return msp430.flash_needed(self._scratch, symbols, self._flags)

    def run(self, work: Sequence[bytes], function: str) -> tuple[list[str], list[Measure]]:
        watch = [self.program.address_of(f) for f in (function, dict(self.FOLLOWERS)[function])]
        loads = [b""]
        for case in work:
            if msp430.SLOT_ADDRESS + len(loads[-1] + case + cases.END) > MSP430_ADDRESS:
                loads.append(b"")
            loads[-1] += case
        runs = [
            msp430.Run(
                {msp430.SLOT_ADDRESS: load + cases.END, MSP430_ADDRESS: self.program.binary()},
                [self.program.address_of("board_halt")],
                watch,
            )
            for load in loads
        ]
        outcomes = msp430.simulate(runs)
        visits = [visit for outcome in outcomes for visit in outcome.visits]
        calls = [
            Measure(end - start, None, None)
            for (first, start), (second, end) in pairwise(visits)
            if [first, second] == watch
        ]
        return [line for outcome in outcomes for line in outcome.console.splitlines()], calls
