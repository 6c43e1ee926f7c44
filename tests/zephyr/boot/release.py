# SPDX-License-Identifier: Apache-2.0
"""Signs images for a build, and lays out its flash."""

import base64
import pickle
import re
import subprocess
from pathlib import Path

import images
from lab import firmware
from trailers import TRAILERS

SWAPS = ("BOOT_SWAP_USING_MOVE", "BOOT_SWAP_USING_OFFSET", "BOOT_SWAP_USING_SCRATCH")
UPGRADES = (*SWAPS, "BOOT_UPGRADE_ONLY")
# Minor versions, as src/main.c reads them.
CONFIRM, REBOOT, VANDALISE = 1, 2, 3
SECTOR = 0x1000
# Where the simulator loads the external flash.
SPI_NOR = 0x70000000


def merkleboot(*arguments):
    result = subprocess.run(["merkleboot", *map(str, arguments)], capture_output=True, text=True)
    if result.returncode:
        raise ValueError(result.stderr)
    return result.stdout


def started(console):
    """Return the major version of each application that ran."""
    ran = re.findall(r"application: version (\d+)", console)
    assert len(ran) == console.count("Jumping to"), console
    return [int(version) for version in ran]


def last_boot(outcome):
    """After a power cut the simulated CPU runs on for a moment, and may print a little more."""
    return outcome.console.rpartition("Starting bootloader")[2]


def refusals(console):
    return re.findall(r"merkleboot: refused: (.*?)\s*$", console, re.M)


class Release:
    def __init__(self, build, scratch):
        self.build = build
        self.scratch = scratch
        self.keys = build.folder / "keys"
        self.is_hybrid = not build.has("BOOT_SIGNATURE_TYPE_NONE")
        self.hash_bits = next(
            (n for n in (384, 512) if build.has(f"BOOT_IMG_HASH_ALG_SHA{n}")), 256
        )
        self.body = build.output("zephyr.bin").read_bytes()
        self.fixed = {0: build.mcuboot.binary()}
        if build.has("UPDATEABLE_IMAGE_NUMBER=2"):
            self.fixed |= self.slot(2, self.data(1))

    def sign(self, version, *options, key=1, body=None):
        source, target = self.scratch / "in.bin", self.scratch / "out.bin"
        source.write_bytes(body or self.body)
        slot = self.build.partition(
            "slot0" if self.build.has("SINGLE_APPLICATION_SLOT") else "slot1"
        )
        if self.build.has("BOOT_RAM_LOAD"):
            ram = self.build.config("mcuboot", "BOOT_IMAGE_EXECUTABLE_RAM_START")
            options = ("--load-addr", ram, *options)
        options = ("-S", len(slot), "-v", version, "-H", 0x200, "--align", 4, *options)
        options += ("--sha", self.hash_bits)
        if self.is_hybrid:
            options += ("-k", self.keys / "classical.pem", "--pad-sig")
        if (outside := self.keys / f"{key}.outside").exists():
            options += self._sign_outside(outside, options, source)
        else:
            options += ("-k", self.keys / f"{key}", "--effort", 8)
        merkleboot("sign", *options, source, target)
        return target.read_bytes()

    def _sign_outside(self, path, options, source):
        digest, signature = self.scratch / "digest", self.scratch / "signature"
        merkleboot("sign", *options, "--vector-to-sign", "digest", source, digest)
        key = pickle.loads(path.read_bytes())
        signature.write_bytes(base64.b64encode(key.sign(digest.read_bytes())))
        path.write_bytes(pickle.dumps(key))
        return "--fix-sig", signature, "--fix-sig-pubkey", path.with_suffix("")

    def data(self, version, *options, key=2):
        """Return a second image, which is never run."""
        return self.sign(version, *options, key=key, body=bytes(0x200) + b"radio" * 200)

    def for_slot(self, number, version, *options, key=1, source="any_slot.c"):
        """Return a small application that runs from that slot."""
        slot = self.build.partition(f"slot{number}").start
        if self.build.has("BOOT_RAM_LOAD"):
            slot = int(self.build.config("mcuboot", "BOOT_IMAGE_EXECUTABLE_RAM_START"), 0)
        source = Path(__file__).with_name("src") / source
        arguments = ["-Os", f"-DMAJOR_VERSION_ADDRESS={slot + 20}", source]
        hello = firmware.build(
            self.scratch / "hello.elf", arguments, slot + 0x200, self.build.board
        )
        return self.sign(version, *options, key=key, body=bytes(0x200) + hello.binary())

    def slot(self, number, image, trailer=None):
        """Return the pieces of flash that put an image in slot `number`."""
        addresses = self.build.partition(f"slot{number}")
        if number == 1 and self.build.has("SPI_NOR"):
            addresses = range(SPI_NOR + addresses.start, SPI_NOR + addresses.stop)
        if trailer is None and self.build.has("BOOT_DIRECT_XIP_REVERT"):
            trailer = "confirmed"
        marks = {addresses.stop - 32: TRAILERS[trailer]} if trailer else {}
        # The image that a swap has put aside lies at the start.
        if number % 2 and trailer and self.build.has("BOOT_SWAP_USING_OFFSET"):
            return {addresses.start + SECTOR: image, **marks}
        return {addresses.start: image, **marks}

    def flash(self, *pieces):
        return self.fixed | {address: data for some in pieces for address, data in some.items()}


def forged(image):
    """Return the image with its body changed and its hash recomputed."""
    return images.forgeries(image, image)["body changed, hash recomputed"]
