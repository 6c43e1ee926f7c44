# SPDX-License-Identifier: Apache-2.0
"""The bootloaders of the campaign, and the images that they must refuse."""

import hashlib
import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from merkleboot.image.mcuboot import MAGIC, TLV_KEYHASH, TLV_SHA256, Image, Tlv
from merkleboot.schemes import keytypes
from merkleboot.schemes.lms import HSS
from merkleboot.schemes.scheme import Scheme

from .. import firmware
from ..firmware import SLOT_ADDRESS, SLOT_SIZE
from .engine import ENTRIES, STALE_RAM, Device
from .signers import HssKey, Key

BUILDS = {
    "O2": firmware.DEFAULT_FLAGS,
    "small": firmware.SMALL_FLAGS,
    # As Zephyr compiles a bootloader.
    "Os": ("-Os", "-DMKB_SHA256_CORTEX_M"),
}
KEYS = {
    "lms": Key(keytypes.by_name("lms-sha256_m24_h5_w2"), "ours"),
    "hss": HssKey(keytypes.by_name("lms-sha256_m24_h5_w2"), "ours"),
    "zots": Key(keytypes.by_name("zots-sha256_m32_h5_z2_l86"), "ours"),
    "xmss": Key(keytypes.by_name("xmss-sha2_10_192"), "ours"),
    "xmssmt": Key(keytypes.by_name("xmssmt-sha2_20/2_192"), "ours"),
    "slh-dsa-128s": Key(keytypes.by_name("slh-dsa-sha2-128s"), "ours"),
    "slh-dsa-128f": Key(keytypes.by_name("slh-dsa-sha2-128f"), "ours"),
}
LOADER = firmware.LOADER / "main.c"
KEY_TABLE = Path(__file__).with_name("key_table.c")

HEADER_SIZE = 32
BODY_SIZE = 136
# After the slot: a word for each key, then the record of revoked keys.
BINDINGS_ADDRESS = SLOT_ADDRESS + SLOT_SIZE
RECORD_ADDRESS = BINDINGS_ADDRESS + 8
ALL_BOUND = struct.pack("<II", 1, 1)
FIRST_REVOKED = ALL_BOUND + bytes(64)
SECOND_UNBOUND = struct.pack("<II", 1, 2)


@dataclass(frozen=True)
class Boot:
    main: Path
    # The loader trusts the last.
    keys: tuple[Key, ...]
    image: bytes
    after_slot: bytes = ALL_BOUND
    # A good boot whose RAM survives the reset.
    after: "Boot | None" = None


def _scheme(key: Key) -> Scheme:
    return HSS if isinstance(key, HssKey) else key.type.scheme


def _program(seed: str) -> bytes:
    """Return a header and a body, which starts with a stack pointer and an entry in the slot."""
    header = MAGIC + struct.pack("<IHHI16x", 0, HEADER_SIZE, 0, BODY_SIZE)
    vectors = struct.pack("<II", 0x20040000, SLOT_ADDRESS + HEADER_SIZE + 9)
    return header + vectors + Random(seed).randbytes(BODY_SIZE - len(vectors))


def _image(program: bytes, digest: bytes, *tlvs: Tlv) -> bytes:
    bare = Image.parse(program + struct.pack("<HH", 0x6907, 4), Path("image"))
    return replace(bare, tlvs=[(TLV_SHA256, digest), *tlvs]).to_bytes()


def boots(ours: Key) -> tuple[list[Boot], dict[str, Boot]]:
    """Return the boots that must start their image, and by name those that must not."""
    other, missed = replace(ours, name="other"), replace(ours, off_by_a_bit=True)
    program = _program("genuine")
    tampered = program[:64] + _program("tampered")[64:]
    digest = hashlib.sha256(program).digest()

    def pair(named: Key, signature: bytes) -> list[Tlv]:
        return [(TLV_KEYHASH, hashlib.sha256(named.raw).digest()), (_scheme(ours).tlv, signature)]

    def signed(named: Key, signature: bytes) -> bytes:
        return _image(program, digest, *pair(named, signature))

    good, foreign = ours.sign(digest), other.sign(digest)
    genuine, by_other, misnamed = signed(ours, good), signed(other, foreign), signed(ours, foreign)
    rehashed = _image(tampered, hashlib.sha256(tampered).digest(), *pair(ours, good))
    one, both = (ours,), (other, ours)
    stale = _image(tampered, digest, *pair(ours, good))
    loaded = Boot(LOADER, one, genuine)
    by_second = Boot(KEY_TABLE, both, genuine, FIRST_REVOKED)
    by_first = Boot(KEY_TABLE, both, by_other, SECOND_UNBOUND)
    early = {
        "unsigned": Boot(LOADER, one, _image(program, digest)),
        "other key": Boot(LOADER, one, by_other),
        "stale hash": Boot(LOADER, one, stale),
        "stale hash, key table": Boot(KEY_TABLE, both, stale, FIRST_REVOKED),
        "revoked key": Boot(KEY_TABLE, both, by_other, FIRST_REVOKED),
        "unbound key": Boot(KEY_TABLE, both, genuine, SECOND_UNBOUND),
        "cut short": Boot(LOADER, one, signed(ours, good[:-1])),
    }
    # These are refused early, and so are cheap enough to attack twice.
    earlier = {
        "revoked key": by_first,
        "unbound key": by_second,
        "stale hash, key table": by_second,
    }
    warm = {f"{n}, warm": replace(b, after=earlier.get(n, loaded)) for n, b in early.items()}
    return [loaded, by_second, by_first], {
        **early,
        **warm,
        "new hash, warm": Boot(LOADER, one, rehashed, after=loaded),
        "our keyhash, warm": Boot(KEY_TABLE, both, misnamed, FIRST_REVOKED, after=by_second),
        "near miss": Boot(LOADER, (missed,), signed(missed, missed.sign(digest))),
    }


def _key_header(keys: Sequence[Key]) -> str:
    """Serves as the loader's mkb_pub_key.h and as key_table.c's keys.h."""
    scheme, size = f"mkb_{_scheme(keys[0]).name}", len(keys[0].raw)
    rows = ", ".join(f"{{{', '.join(map(str, key.raw))}}}" for key in keys)
    table = ", ".join(f"{{&{scheme}, raw[{i}], {size}}}" for i in range(len(keys)))
    return f"""
        #define MKB_PUB_KEY_SCHEME {scheme}
        #define mkb_pub_key raw[{len(keys) - 1}]
        #define BINDINGS_ADDRESS {BINDINGS_ADDRESS}
        #define RECORD_ADDRESS {RECORD_ADDRESS}
        static const uint8_t raw[][{size}] = {{{rows}}};
        __attribute__((unused)) static const struct mkb_key keys[] = {{{table}}};
    """


class Build:
    """The verifier, compiled once with one of BUILDS."""

    def __init__(
        self, folder: Path, name: str, sources: Sequence[Path] = firmware.VERIFIER_SOURCES
    ) -> None:
        self._folder = folder / name
        self._flags = BUILDS[name]
        self._entries = ENTRIES[:2] if "-DMKB_SMALL" in self._flags else ENTRIES
        self._programs: dict[tuple[Path, tuple[Key, ...]], tuple[Path, Device]] = {}
        self._folder.mkdir()
        command = [*firmware.M4_GCC, *self._flags, "-g", "-c", *map(str, sources)]
        subprocess.run(command, cwd=self._folder, check=True)

    def _link(self, boot: Boot) -> tuple[Path, Device]:
        for name in ("mkb_pub_key.h", "keys.h"):
            (self._folder / name).write_text(_key_header(boot.keys))
        kept = [f"-Wl,--require-defined=mkb_sha256_{entry}" for entry in self._entries]
        objects = sorted(self._folder.glob("*.o"))
        arguments = [
            *self._flags,
            "-g",
            f"-I{self._folder}",
            *kept,
            str(boot.main),
            *map(str, objects),
        ]
        program = firmware.build(self._folder / f"{len(self._programs)}.elf", arguments)
        entries = [program.address_of(f"mkb_sha256_{entry}") for entry in self._entries]
        return program.elf, Device(program.binary(), entries)

    def device(self, boot: Boot, ram: bytes = STALE_RAM) -> Device:
        if (boot.main, boot.keys) not in self._programs:
            self._programs[boot.main, boot.keys] = self._link(boot)
        _, blank = self._programs[boot.main, boot.keys]
        flash = blank.flash.ljust(SLOT_ADDRESS, b"\xff") + boot.image.ljust(SLOT_SIZE, b"\xff")
        return replace(blank, flash=flash + boot.after_slot, ram=ram)

    def source_line(self, boot: Boot, address: int) -> str:
        elf, _ = self._programs[boot.main, boot.keys]
        return firmware.Program(elf).source_line(address)
