# SPDX-License-Identifier: Apache-2.0
"""Moving a GMSS key from its file into the image of a device's flash partition."""

import logging
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TypedDict

from .. import _native
from ..errors import MerklebootError, UsageError
from ..image import firmware
from ..keystore import handover
from ..keystore.gmss_engine import GmssEngine
from ..keystore.keyfile import KeyFile, Purpose
from ..plumbing import files
from ..schemes.scheme import KeyType

WRITE_SIZES = (1, 2, 4, 8, 16, 32)
MAX_PARTITION_SIZE = 16 * files.MIB
FLAGS = {
    "size": "--size",
    "sector_size": "--sector-size",
    "write_size": "--write-size",
    "erased_value": "--erased-val",
    "address": "--hex-addr",
}

logger = logging.getLogger(__name__)


class Provisioned(TypedDict):
    type: str
    ram: int


@dataclass(frozen=True)
class Firmware:
    """The "signer" of a build record, which has only what the build could tell."""

    record: Path
    settings: dict[str, int]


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

    @classmethod
    def of(cls, given: dict[str, int], build: Firmware | None) -> "Partition":
        """The options fill in what the build could not tell, and may not contradict it."""
        known = {k: v for k, v in build.settings.items() if k in FLAGS} if build else {}
        for name, value in given.items():
            if build and known.get(name, value) != value:
                raise MerklebootError(
                    f"{build.record}: the firmware cannot mount {FLAGS[name]} {value:#x}:"
                    f" its partition has {known[name]:#x}"
                )
        fields = {"erased_value": 0xFF} | known | given
        for name in ("size", "sector_size", "write_size"):
            if name not in fields:
                source = f"{build.record} does not give it" if build else "or give --build"
                raise UsageError(f"{FLAGS[name]} is needed; {source}")
        address = fields.pop("address", None)
        return cls(**fields, address=address)

    @property
    def options(self) -> str:
        address = "" if self.address is None else f" -x {self.address:#x}"
        return (
            f"--size {self.size:#x} --sector-size {self.sector_size:#x}"
            f" --write-size {self.write_size} -R {self.erased_value:#x}{address}"
        )

    @property
    def geometry(self) -> tuple[int, int, int, int]:
        return self.sector_size, self.size // self.sector_size, self.write_size, self.erased_value

    def file_of(self, state: bytes, target: Path) -> bytes:
        try:
            image = _native.gmss_provision(state, *self.geometry)
        except ValueError as error:
            raise MerklebootError(f"{target}: {error}") from error
        return self.to_hex(image) if firmware.is_hex(target) else image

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


def check_fit(key_type: KeyType, partition: Partition, build: Firmware | None) -> Provisioned:
    """Refuse a key that the device could not mount."""
    name = key_type.name
    ram, signature, upper, _ = _native.gmss_sizes(name)
    if build and ram > (memory := build.settings["memory"]):
        raise MerklebootError(
            f"{build.record}: {name} needs {ram} bytes of RAM, but the firmware has"
            f" CONFIG_MERKLEBOOT_SIGNER_MEMORY_SIZE={memory}"
        )
    if misfit := _native.gmss_misfit(name, *partition.geometry):
        cause = "too little flash" if misfit == "size" else "an unsupported geometry"
        raise MerklebootError(f"{name} cannot be mounted with {cause}: {partition.options}")
    if build and signature - upper > build.settings.get("attest_buffer", signature):
        logger.warning(
            "%s: to attest through mcumgr, %s needs CONFIG_MERKLEBOOT_ATTEST_BUFFER_SIZE=%d",
            *(build.record, name, signature - upper),
        )
    return Provisioned(type=name, ram=ram)


def provision(
    key: KeyFile, target: Path, partition: Partition, build: Firmware | None
) -> Provisioned:
    if not key.public.type.gmss:
        raise MerklebootError(
            f"{key.path}: {key.public.type.name}, but a device signs with gmss keys only"
        )
    if key.row.images_only:
        raise MerklebootError(f"{key.path}: made with --images-only, but a device signs anything")
    if firmware.is_hex(target) and partition.address is None:
        raise UsageError(f"{target}: HEX output needs --hex-addr")
    needs = check_fit(key.public.type, partition, build)
    command = f"provision {partition.options}"
    if handover.resume(key, target, command):
        return needs
    engine = GmssEngine(key)
    with handover.sending(key, target, command) as sender, engine.ready() as (update, state):
        image = partition.file_of(state, target)
        with sender.drafting(update, key.row.end_index, 0, image) as draft:
            files.fill(draft, bytes(len(image)))
        engine.skip(update, Purpose("provision", target.name), key.row.end_index)
    return needs
