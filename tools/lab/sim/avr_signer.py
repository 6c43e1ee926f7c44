# SPDX-License-Identifier: Apache-2.0
"""apps/loader/signer on the ATmega1284P: provisioned, signed, and started by the loader."""

from collections.abc import Sequence
from pathlib import Path

import merkleboot

from .. import firmware
from . import simavr
from .small_parts import HEADER_SIZE, Loader

PART = "atmega1284p"
TYPE = "gmss-m24-h8w4-h4w2"
BOOT_TYPE = "lms-sha256_m24_h5_w2"
# As in apps/loader/avr/part.mk and signer/partition.c.
JOURNAL_ADDRESS = 0x16000
JOURNAL_SIZE = 0x8000
WRITE_SIZE = 32
# RJMP, which counts words from the next instruction.
JUMP_OVER_HEADER = (0xC000 | HEADER_SIZE // 2 - 1).to_bytes(2, "little")


class Signer:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        boot_key, image = folder / "boot.key", folder / "signer.signed.bin"
        merkleboot.generate_key(boot_key, BOOT_TYPE)
        loader = Loader(PART, boot_key, folder)
        self.program = firmware.make("signer", boot_key, folder, PART)
        options = [*loader.part.sign_options, "-v", "1"]
        merkleboot.sign_image(
            boot_key, folder / "signer.bin", image, imgtool_options=options, effort=16
        )
        self._firmware = loader.flash(image.read_bytes())

    def provision(self, key: Path) -> bytes:
        """Return the partition's contents."""
        target = self._folder / f"{key.name}.partition"
        page = simavr.ATMEGA1284P.page_size
        merkleboot.provision(
            key, target, size=JOURNAL_SIZE, sector_size=page, write_size=WRITE_SIZE
        )
        return target.read_bytes()

    def power_up(
        self,
        journal: bytes,
        lines: bytes,
        watch: Sequence[str] = (),
        cut: int | None = None,
        cycles: int = simavr.Run.cycles,
        seed: int = 0,
        verified: bool = True,
    ) -> simavr.Outcome:
        """Unless `verified`, reset goes straight to the signer, which saves the host's time."""
        flash = {**self._firmware, JOURNAL_ADDRESS: journal}
        if not verified:
            flash[0] = JUMP_OVER_HEADER + flash[0][len(JUMP_OVER_HEADER) :]
        addresses = [self.program.address_of(function) for function in watch]
        return simavr.simulate(
            simavr.Run(flash, simavr.ATMEGA1284P, lines, verified, addresses, cycles, cut, seed)
        )


def journal_of(outcome: simavr.Outcome) -> bytes:
    return outcome.flash[JOURNAL_ADDRESS : JOURNAL_ADDRESS + JOURNAL_SIZE]


def signatures_of(outcome: simavr.Outcome) -> list[bytes]:
    """The last one may have been cut short."""
    lines = outcome.console.decode().splitlines()
    return [
        bytes.fromhex(line[: len(line) // 2 * 2])
        for line in lines
        if line and not ("loader: ".startswith(line[:8]) or "signer: ".startswith(line[:8]))
    ]


def verify(key: Path, line: bytes, signature: bytes) -> None:
    """Check a signature as a user would. Raises the tool's error if it is invalid."""
    files = key.with_suffix(".line"), key.with_suffix(".signature")
    files[0].write_bytes(line)
    files[1].write_bytes(signature)
    merkleboot.verify_blob(key, *files)
