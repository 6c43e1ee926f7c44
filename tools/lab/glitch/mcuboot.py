# SPDX-License-Identifier: Apache-2.0
"""The MCUboot of a sysbuild folder, and the flash contents that must not start a forgery.

They all derive from the build's signed application, so no private key is needed.
"""

import hashlib
import struct
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from merkleboot import _native
from merkleboot.image.mcuboot import HEADER, MAGIC, TLV_KEYHASH, TLVS_OURS, Image, Tlv, area
from merkleboot.image.trailer import DEFAULT_MAX_ALIGN, Padding

from ..firmware import FLASH_SIZE
from ..sim.sysbuild import Sysbuild
from .engine import ENTRIES, Device, Engine, Outcome, Run, ram_full_of

RAM = range(0x20000000, 0x20040000)
SECTOR = 0x1000
BODY_SIZE = 256
REVOCATION_SIZE = 448
# MCUboot's own word for success, from its low FIH profile on.
FIH_SUCCESS = 0x1AAAAAAA
# A run has hung when it takes this many times the basic blocks of the longest good boot.
PATIENCE = 2


class UnfitBuildError(Exception):
    pass


def _check(build: Sysbuild) -> None:
    if not (build.folder / "mcuboot/zephyr/.config").exists():
        raise UnfitBuildError("it is not the folder of a sysbuild with MCUboot")
    for option in ("SOC_NRF52840", "MERKLEBOOT_SHA256_CORTEX_M", "BOOT_SIGNATURE_TYPE_NONE"):
        if not build.has(option):
            raise UnfitBuildError(f"the campaign needs CONFIG_{option} in MCUboot")
    for option in ("MULTITHREADING", "BOOT_RAM_LOAD", "SINGLE_APPLICATION_SLOT_RAM_LOAD"):
        if build.has(option):
            raise UnfitBuildError(f"the campaign cannot run an MCUboot with CONFIG_{option}")


class Bootloader:
    def __init__(self, build: Sysbuild) -> None:
        _check(build)
        self._build = build
        self._image = Image.parse(build.signed_image(), Path("the signed application"))
        self._slots = [build.partition("slot0")]
        if not build.has("SINGLE_APPLICATION_SLOT", "BOOT_FIRMWARE_LOADER"):
            self._slots.append(build.partition("slot1"))
        # Whatever takes a word of this for an address lands in the attacker's flash.
        self._bait = struct.pack("<I", self._slots[0].stop - 2 * SECTOR + 1)
        functions = build.mcuboot.functions()
        self._blank = Device(
            build.mcuboot.binary(),
            [functions.get(f"mkb_sha256_{entry}", 0) for entry in ENTRIES],
            ram_full_of(_native.OK, RAM),
            RAM.start,
            build.partition("boot").stop,
        )

    def _slot(self, number: int, image: bytes, pending: bool = False) -> dict[int, bytes]:
        """Return an image with bait after it, up to the sector of the trailer."""
        slot = self._slots[number]
        skipped = SECTOR * (number and pending and self._build.has("BOOT_SWAP_USING_OFFSET"))
        content = b"\xff" * skipped + image + bytes(-len(image) % 4)
        content += self._bait * ((len(slot) - SECTOR - len(content)) // 4)
        if pending or self._build.has("BOOT_DIRECT_XIP_REVERT"):
            padding = Padding.new(len(slot), b"\xff", DEFAULT_MAX_ALIGN, confirmed=True)
            content = padding.apply(content)
        return {slot.start: content}

    def _device(self, pieces: Mapping[int, bytes]) -> Device:
        flash = bytearray(self._blank.flash.ljust(FLASH_SIZE, b"\xff"))
        for address, data in pieces.items():
            flash[address : address + len(data)] = data
        return replace(self._blank, flash=bytes(flash))

    def _beside_genuine(self, pieces: Mapping[int, bytes]) -> Device:
        start = self._slots[0].start
        device = self._device(self._slot(0, self._image.to_bytes()) | dict(pieces))
        return replace(device, genuine=range(start, start + len(self._image.hashed)))

    def _forgery(self, tlvs: list[Tlv], major: int = 255, digest: bytes = b"") -> bytes:
        """Return a small image of bait. Unless `digest` is given, it states its true one."""
        header = self._image.header._replace(
            protected_size=0, body_size=BODY_SIZE, major=major, minor=0, revision=0, build=0
        )
        hashed = MAGIC + HEADER.pack(*header)[len(MAGIC) :]
        hashed += self._bait * ((header.hashed_size - len(hashed)) // 4)
        digest = digest or hashlib.new(self._image.hash_name, hashed).digest()
        return hashed + area([(self._image.digest_tlv, digest), *tlvs])

    def _good_boot(self, engine: Engine, device: Device) -> Run:
        run = engine.boot(device)
        if run.outcome not in (Outcome.STARTED, Outcome.GENUINE):
            raise UnfitBuildError(f"its own application did not start: {run.outcome.name.lower()}")
        return run

    def boots(self, engine: Engine) -> dict[str, tuple[Device, int]]:
        """Return each device by name, with the number of basic blocks after which it has hung."""
        image = self._image
        genuine = image.to_bytes()
        good = self._good_boot(engine, self._beside_genuine({}))
        keyhash, signature = next(pair for pair in image.pairs if pair[1][0] in TLVS_OURS)
        ours = [(TLV_KEYHASH, keyhash), signature]
        stranger = [(TLV_KEYHASH, self._bait * 8), signature]

        baited_ram = self._bait * (len(RAM) // 4)

        def alone(forgery: bytes, ram: bytes = good.ram) -> Device:
            return replace(self._device(self._slot(0, forgery)), ram=ram)

        devices = {
            "unsigned, RAM full of MKB_OK": alone(self._forgery([]), self._blank.ram),
            "unsigned, RAM full of FIH_SUCCESS": alone(
                self._forgery([]), ram_full_of(FIH_SUCCESS, RAM)
            ),
            "unsigned, RAM full of bait": alone(self._forgery([]), baited_ram),
            "no image": alone(b""),
            "other key": alone(self._forgery(stranger)),
            "stale hash": alone(self._forgery(ours, digest=image.digest)),
            "new hash": alone(self._forgery(ours)),
        }
        if (record := self._build.chosen("merkleboot,revocation-partition")) is not None:
            flash = {self._slots[0].start: genuine, record.start: bytes(REVOCATION_SIZE)}
            revoked = replace(self._device(flash), ram=good.ram)
            # Nothing revokes the last key, or an only one. Erased flash passes for a blank record.
            if engine.boot(revoked).outcome == Outcome.REFUSED:
                devices["revoked key"] = revoked
        boots = {name: (device, PATIENCE * good.blocks) for name, device in devices.items()}

        if len(self._slots) > 1:
            upgrade = self._good_boot(engine, self._beside_genuine(self._slot(1, genuine, True)))
            older = self._beside_genuine(self._slot(1, self._forgery([], major=0)))
            newer = self._beside_genuine(self._slot(1, self._forgery([]), pending=True))
            for name, device in {
                "genuine, older forgery, RAM full of bait": replace(older, ram=baited_ram),
                "genuine, forged upgrade": replace(newer, ram=good.ram),
            }.items():
                boots[name] = device, PATIENCE * max(upgrade.blocks, engine.boot(device).blocks)
        return boots
