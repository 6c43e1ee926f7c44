# SPDX-License-Identifier: Apache-2.0
"""Moving a GMSS key from its file into the image of a device's flash partition."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from .. import _native
from ..errors import MerklebootError, UsageError
from ..image import firmware
from ..keystore import handover
from ..keystore.gmss_engine import GmssEngine
from ..keystore.keyfile import KeyFile, Purpose
from ..plumbing import files

WRITE_SIZES = (1, 2, 4, 8, 16, 32)
MAX_PARTITION_SIZE = 16 * files.MIB


@dataclass(frozen=True)
class Partition:
    size: int
    sector_size: int
    write_size: int
    erased_value: int
    address: int | None

    def __post_init__(self) -> None:
        if self.write_size not in WRITE_SIZES or self.erased_value not in (0, 0xFF):
            raise UsageError(
                "a write block has 1, 2, 4, 8, 16 or 32 bytes, and erases to 0 or 0xff"
            )
        if not 0 < self.sector_size <= self.size <= MAX_PARTITION_SIZE:
            limit = MAX_PARTITION_SIZE // files.MIB
            raise UsageError(f"a partition's size is from one sector to {limit} MiB")
        if self.size % self.sector_size or self.sector_size % self.write_size:
            raise UsageError("a partition is whole sectors, and a sector whole write blocks")
        if not 0 <= (self.address or 0) <= (1 << 32) - self.size:
            raise UsageError("the partition leaves 32-bit addresses")

    @property
    def options(self) -> str:
        address = "" if self.address is None else f" -x {self.address:#x}"
        return (
            f"--size {self.size:#x} --sector-size {self.sector_size:#x}"
            f" --write-size {self.write_size} -R {self.erased_value:#x}{address}"
        )

    def holding(self, state: bytes) -> bytes:
        sectors = self.size // self.sector_size
        return _native.gmss_provision(
            state, self.sector_size, sectors, self.write_size, self.erased_value
        )

    def to_hex(self, image: bytes) -> bytes:
        """Leave out erased blocks: on flash with ECC, the signer could not program them again."""
        step = self.write_size
        erased = bytes([self.erased_value]) * step
        pieces = []
        for is_erased, run in groupby(
            range(0, self.size, step), lambda at: image[at : at + step] == erased
        ):
            if not is_erased:
                starts = list(run)
                pieces.append(
                    ((self.address or 0) + starts[0], image[starts[0] : starts[-1] + step])
                )
        return firmware.to_hex(pieces)


def provision(key: KeyFile, target: Path, partition: Partition) -> None:
    if not key.public.type.gmss:
        raise MerklebootError(
            f"{key.path}: {key.public.type.name}, but a device signs with gmss keys only"
        )
    if key.row.images_only:
        raise MerklebootError(f"{key.path}: made with --images-only, but a device signs anything")
    if firmware.is_hex(target) and partition.address is None:
        raise UsageError(f"{target}: HEX output needs --hex-addr")
    command = f"provision {partition.options}"
    if handover.resume(key, target, command):
        return
    engine = GmssEngine(key)
    with handover.sending(key, target, command) as sender, engine.ready() as (update, state):
        try:
            image = partition.holding(state)
        except ValueError as error:
            raise MerklebootError(f"{target}: {error}") from error
        if firmware.is_hex(target):
            image = partition.to_hex(image)
        with sender.drafting(update, key.row.end_index, 0, image) as draft:
            files.fill(draft, bytes(len(image)))
        engine.skip(update, Purpose("provision", target.name), key.row.end_index)
