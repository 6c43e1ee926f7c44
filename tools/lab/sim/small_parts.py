# SPDX-License-Identifier: Apache-2.0
"""apps/loader on the parts that Zephyr does not support: building it, signing for it, booting."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import firmware
from . import msp430, simavr

HEADER_SIZE = 0x20


@dataclass(frozen=True)
class Part:
    name: str
    # In the benchmark and the demo.
    board: str
    slot_address: int
    # The slot ends here.
    loader_address: int

    @property
    def slot_size(self) -> int:
        return self.loader_address - self.slot_address

    @property
    def sign_options(self) -> list[str]:
        return ["-H", f"{HEADER_SIZE:#x}", "--pad-header", "-S", f"{self.slot_size:#x}"]


ATMEGAS = {part.name: part for part in (simavr.ATMEGA1284P, simavr.ATMEGA328P)}
PARTS = {
    **{name: Part(name, "avr", 0, part.boot_address) for name, part in ATMEGAS.items()},
    "msp430f2619": Part("msp430f2619", "msp430", msp430.SLOT_ADDRESS, msp430.LOADER_ADDRESS),
}


@dataclass(frozen=True)
class Boot:
    """From power-up until the part halts."""

    console: str
    instructions: int
    # These two on AVR only. RAM is the loader's variables and the deepest stack.
    cycles: int | None = None
    ram: int | None = None


class Loader:
    def __init__(self, part: str, key: Path, folder: Path) -> None:
        self.part = PARTS[part]
        self.program, self.hello = firmware.build_loader(key, folder, part)

    def flash(self, image: bytes) -> dict[int, bytes]:
        return {self.part.slot_address: image, self.part.loader_address: self.program.binary()}

    def boot(self, images: Sequence[bytes]) -> list[Boot]:
        if self.part.board == "avr":
            return [self._boot_avr(image) for image in images]
        return boot_msp430([(self, image) for image in images])

    def _boot_avr(self, image: bytes) -> Boot:
        outcome = simavr.simulate(simavr.Run(self.flash(image), ATMEGAS[self.part.name], boot=True))
        if outcome.end != "halted":
            raise RuntimeError(f"the {self.part.name} did not halt: {outcome.end}")
        total, ram = outcome.total, self.program.static_ram() + outcome.total.stack
        return Boot(outcome.console.decode(), total.instructions, total.cycles, ram)


def boot_msp430(boots: Sequence[tuple[Loader, bytes]]) -> list[Boot]:
    """Boot images of each loader's `hello`, all in one Renode."""
    runs = [
        msp430.Run(
            loader.flash(image),
            [program.address_of("board_halt") for program in (loader.program, loader.hello)],
        )
        for loader, image in boots
    ]
    return [Boot(outcome.console, outcome.visits[-1][1]) for outcome in msp430.simulate(runs)]
