# SPDX-License-Identifier: Apache-2.0
"""The glue and the boot policy as a host program, with MCUboot's stand-in or with its source."""

import hashlib
import re
import struct
import subprocess
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pyhsslms
import variants

import images
from lab import firmware
from merkleboot.schemes.keytypes import KEY_TYPES
from merkleboot.schemes.publickey import PublicKey
from support import INSTRUMENT
from trailers import TRAILERS

HERE = Path(__file__).parent
GCC = ["gcc", "-O1", *INSTRUMENT]
MODES = {
    "move": ["BOOT_SWAP_USING_MOVE"],
    "scratch": ["BOOT_SWAP_USING_SCRATCH"],
    "offset": ["BOOT_SWAP_USING_OFFSET"],
    "overwrite": ["BOOT_UPGRADE_ONLY"],
    "xip": ["BOOT_DIRECT_XIP"],
    "xip_revert": ["BOOT_DIRECT_XIP", "BOOT_DIRECT_XIP_REVERT"],
}
SWAPS = ("move", "scratch", "offset")
IN_PLACE = ("xip", "xip_revert")

# As in host/sysflash/sysflash.h.
SECTOR, AREA, AREAS = 0x400, 0x2000, 6
RECORD = 5 * AREA
MAX_SIZE = AREA - 2 * SECTOR
# The images that each key may sign. In the tests, keys are numbered from 1, as in Kconfig.
BINDINGS = {1: 0b11, 2: 0b01, 3: 0b10, 4: 0b11, 5: 0b11}
STRANGER = 6


@cache
def _key(number):
    types = pyhsslms.lms_sha256_m24_h5, pyhsslms.lmots_sha256_n24_w2
    return pyhsslms.LmsPrivateKey(*types, SEED=bytes([number]) * 24, I=bytes([number]) * 16)


def _keyhash(number):
    return hashlib.sha256(_key(number).publicKey().serialize()).digest()


def public_pem(number):
    key_type = KEY_TYPES["lms-sha256_m24_h5_w2"]
    return PublicKey(key_type, _key(number).publicKey().serialize()).to_pem().decode()


def pair(key, digest):
    # A copy, since these keys sign more images than they have leaves.
    return (images.KEYHASH, _keyhash(key)), (0x26, deepcopy(_key(key)).sign(digest))


@cache
def signed(
    version,
    key,
    revokes=(),
    flags=0,
    address=0,
    needs=None,
    hash_tlv=images.SHA256,
    padding=0,
    counter=None,
):
    """`needs` is the lowest major version of image 1 that this image runs with."""
    tlvs = [(0x4DB0, b"".join(map(_keyhash, revokes)))] if revokes else []
    tlvs += [(0x40, struct.pack("<B3xB7x", 1, needs))] if needs else []
    tlvs += [(0x50, struct.pack("<I", counter))] if counter else []
    protected = b"\x08" + images.join(b"", tlvs)[1:] if tlvs else b""
    body = bytes([version]) * (100 + 4 * version + padding)
    fields = 0x96F3B83D, address, 32, len(protected), len(body), flags, version
    hashed = struct.pack("<IIHHIIB11x", *fields) + body + protected
    digest = images.HASHES[hash_tlv](hashed).digest()
    return images.join(hashed, [(hash_tlv, digest), *pair(key, digest)])


@dataclass(frozen=True)
class Boot:
    log: str
    flash: bytes

    @property
    def started(self):
        """The major version of the image 0 that runs, if any."""
        return next(map(int, re.findall(r"^started v(\d+)", self.log, re.M)), None)

    @property
    def refusals(self):
        return set(re.findall(r"merkleboot: refused: (.*)", self.log))

    @property
    def verdicts(self):
        """The application's."""
        return re.findall(r"^verdict: (.*)", self.log, re.M)

    @property
    def revoked(self):
        """The keys that the record has, by the format in docs/guide/keys.md."""
        cells = [self.flash[at : at + 32] != b"\xff" * 32 for at in range(RECORD, RECORD + 448, 32)]
        return {key for key in range(1, 8) if cells[2 * key - 2] and cells[2 * key - 1]}

    def version_in(self, area):
        header = self.flash[area * AREA :]
        return header[20] if header.startswith(b"\x3d\xb8\xf3\x96") else None


@dataclass(frozen=True)
class Bootloader:
    program: Path
    mode: str
    image_count: int

    def trusting(self, raw, folder):
        """Return a copy with another public key, of the same type, as key 1."""
        program, old = folder / "bootloader", _key(1).publicKey().serialize()
        program.write_bytes(self.program.read_bytes().replace(old, raw))
        program.chmod(0o755)
        return Bootloader(program, self.mode, self.image_count)

    def flash(self, *pieces, onto=b"\xff" * AREA * AREAS):
        flash = bytearray(onto)
        for piece in pieces:
            for address, data in piece.items():
                flash[address : address + len(data)] = data
        return bytes(flash)

    def slot(self, area, image, trailer=None):
        """Return what fills an area. Image 0 has areas 0 and 1, and image 1 has 2 and 3."""
        is_upgrade = area % 2 and trailer in ("test", "permanent")
        start = b"\xff" * SECTOR * (self.mode == "offset" and is_upgrade)
        end = TRAILERS[trailer] if trailer else b""
        return {area * AREA: (start + image).ljust(AREA - len(end), b"\xff") + end}

    def boot(self, *pieces, onto=b"\xff" * AREA * AREAS, sent=b"", **faults):
        """`faults` are host/flash.c's and host/main.c's, in lower case. An upload is `sent`."""
        file = self.program.with_suffix(".flash")
        file.write_bytes(self.flash(*pieces, onto=onto))
        settings = {name.upper(): str(int(value)) for name, value in faults.items()}
        settings["ASAN_OPTIONS"] = "detect_leaks=0"
        done = subprocess.run([self.program, file], input=sent, env=settings, capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()
        return Boot(done.stdout.decode(), file.read_bytes())

    def interruptions(self, *pieces):
        """Yield the flash that a power cut leaves, for each write and erase of this boot."""
        for cut in range(1, 10_000):
            interrupted = self.boot(*pieces, cut=cut)
            if "power cut" not in interrupted.log:
                assert cut > 1
                return
            yield interrupted.flash

    def cuts(self, *pieces):
        return [self.boot(onto=flash) for flash in self.interruptions(*pieces)]


class Builder:
    def __init__(self, folder, mcuboot):
        """`mcuboot` is the folder of its source, or None for the stand-in."""
        self.folder, self.mcuboot, self.built = folder, mcuboot, {}
        sources = [path for path in firmware.VERIFIER_SOURCES if path.suffix == ".c"]
        command = [*GCC, *firmware.INCLUDES, "-c", *sources]
        subprocess.run(command, cwd=folder, check=True)
        rows = [list(_key(number).publicKey().serialize()) for number in BINDINGS]
        keys = [f"{{&mkb_lms, raw[{place}], {len(row)}}}" for place, row in enumerate(rows)]
        table = f"""
            static const uint8_t raw[][{len(rows[0])}] = {_initialiser(map(_initialiser, rows))};
            static const struct mkb_key mkb_keys[] = {_initialiser(keys)};
            static const uint32_t mkb_key_images[] = {_initialiser(BINDINGS.values())};
        """
        (folder / "mkb_key_table.h").write_text(table)

    def _mcuboot_arguments(self, mode):
        if self.mcuboot is None:
            stand_in = HERE / "stand_in"
            return ["-Wall", "-Werror", "-Wno-unused", f"-I{stand_in}", *stand_in.glob("*.c")]
        bootutil, tinycrypt = self.mcuboot / "boot/bootutil", self.mcuboot / "ext/tinycrypt/lib"
        unused = re.compile(
            r"encrypted|image_(ecdsa|ed25519|rsa|validate)|.*_delay_|ed25519|caps|ram_load|swap_nsib|key_revocation"
        )
        hashing = [firmware.CORE / "mcuboot/hash_for_image.c", "-Wl,--wrap=bootutil_img_hash"]
        wraps_hash = (bootutil / "src/bootutil_img_hash.c").exists()
        return [
            *variants.arguments(mode, self.mcuboot, self.folder),
            *(hashing if wraps_hash and not mode.startswith(("ram", "sha")) else []),
            *("-DALLOW_ROGUE_TLVS", f"-I{bootutil / 'include'}", f"-I{tinycrypt / 'include'}"),
            *(path for path in bootutil.glob("src/*.c") if not unused.match(path.name)),
            *(tinycrypt / f"source/{name}.c" for name in ("sha256", "utils")),
        ]

    def build(self, minor, mode, image_count):
        program = self.folder / f"2_{minor}-{mode}-{image_count}"
        if not program.exists():
            glue = [firmware.CORE / f"mcuboot/{name}.c" for name in ("validate", "start", "lock")]
            glue += ["-Wl,--wrap=bootutil_img_validate,--wrap=boot_go,--wrap=mcuboot_status_change"]
            glue += ["-DCONFIG_MCUBOOT_ACTION_HOOKS=1", "-DCONFIG_BOOT_VALIDATE_SLOT0=1"]
            glue += ["-DMKB_LOCK_BOOTLOADER", f"-DMKB_IMAGE_COUNT={image_count}"]
            glue += [firmware.CORE / "port/bootloader.c"]
            if mode != "ram":
                glue += [firmware.CORE / f"mcuboot/{name}.c" for name in ("revoke", "record")]
                glue += ["-DMKB_REVOCATION", "-DMKB_LOCK_RECORD", "-DMKB_RECOVERY_COMES_FIRST"]
                glue += ["-Wl,--wrap=boot_serial_start"]
            command = [
                *GCC,
                *(f"-DCONFIG_{option}=1" for option in (MODES | variants.VARIANTS)[mode]),
                *(
                    f"-DCONFIG_UPDATEABLE_IMAGE_NUMBER={image_count}",
                    f"-DMKB_MCUBOOT_MINOR={minor}",
                ),
                *(*firmware.INCLUDES, f"-I{self.folder}", f"-I{HERE / 'host'}"),
                *(*self._mcuboot_arguments(mode), *glue, *HERE.glob("host/*.c")),
                *self.folder.glob("*.o"),
            ]
            subprocess.run([*command, "-O0", "-o", program], check=True)
        return Bootloader(program, mode, image_count)


def _initialiser(items):
    return f"{{{', '.join(map(str, items))}}}"
