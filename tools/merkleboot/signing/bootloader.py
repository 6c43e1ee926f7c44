# SPDX-License-Identifier: Apache-2.0
"""What a build's bootloader makes of one image: its own C, and the checks that MCUboot adds."""

import dataclasses
import hashlib
import logging
from collections.abc import Collection
from typing import NamedTuple

from .. import _native
from ..errors import InvalidSignatureError, MerklebootError
from ..image import compression, signatures
from ..image.classical import ClassicalKey
from ..image.mcuboot import (
    DIGEST_TLVS,
    FLAG_NON_BOOTABLE,
    FLAG_ROM_FIXED,
    HASH_SIZE,
    TLV_KEYHASH,
    TLV_PREFIX_SIZE,
    TLV_SECURITY_COUNTER,
    Image,
)
from ..image.slot import Slot
from ..image.trailer import Padding
from ..schemes.publickey import PublicKey
from ..schemes.scheme import COUNTER_SIZE
from .build_record import BuildRecord

PRIMARY, SECONDARY = 0, 1
NO_LIMIT = (1 << 32) - 1

logger = logging.getLogger(__name__)


class Claims(NamedTuple):
    """Of an accepted image, by places in the key table."""

    signer: int
    revokes: list[int]


@dataclasses.dataclass(frozen=True)
class Bootloader:
    """Each check raises InvalidSignatureError with the reason for a refusal."""

    record: BuildRecord
    # The number of the image, and the slot that it is judged in.
    number: int
    slot: int
    # The key that the command encrypts or decrypts with.
    recipient: ClassicalKey | None = None
    revoked: Collection[bytes] = ()

    def __post_init__(self) -> None:
        own, given = self.record.encryption_key, self.recipient
        if own and given and own.hash != given.hash:
            raise MerklebootError(f"{given.path}: not the key that the bootloader decrypts with")

    @property
    def decrypts(self) -> bool:
        """Where the record is silent, a key on the command line says so."""
        stated = self.record.decrypts
        return self.recipient is not None if stated is None else stated

    def room(self, image: Image) -> int:
        record = self.record
        if self.number != record.image:
            sizes = [slot.region.size for slot in record.slots if slot.image == self.number]
            return min(sizes, default=NO_LIMIT)
        if record.max_size is not None:
            return record.max_size
        slot = Slot(record.options, Padding(0, b"\xff", b"", None), None)
        return min((max(limit, 0) for limit, _ in slot.limits(image)), default=NO_LIMIT)

    def check(self, image: Image) -> Claims:
        """All of it, for an image in plaintext."""
        self.check_form(image)
        claims = self.check_policy(image)
        if image.is_compressed:
            compression.installed(image)
        self.check_classical(image)
        return claims

    def check_form(self, image: Image) -> None:
        """What MCUboot asks of an image, whoever has signed it."""
        record, header = self.record, image.header
        if image.size > (room := self.room(image)):
            raise _refusal(image, f"too large: it has {image.size} bytes, and {room} fit its slot")
        if image.aes_key_size and record.aes_bits not in (None, 8 * image.aes_key_size):
            raise _refusal(image, f"the bootloader decrypts only with AES-{record.aes_bits}")
        # MCUboot compares the digest with each such TLV, and none can hold its own hash.
        if any(DIGEST_TLVS.get(kind) == record.hash_name for kind, _ in image.protected_tlvs):
            raise _refusal(image, "a protected TLV has the type of the image's digest")
        counters = [value for kind, value in image.protected_tlvs if kind == TLV_SECURITY_COUNTER]
        if record.security_counter and {*map(len, counters)} != {4}:
            raise _refusal(image, "the bootloader needs a security counter in it")
        fixed = {slot.rom_fixed for slot in record.slots if slot.image == self.number} - {None}
        if header.flags & FLAG_ROM_FIXED and fixed and header.load_address not in fixed:
            raise _refusal(image, f"built for {header.load_address:#x}, and not for this slot")

    def check_policy(self, image: Image, blanks: Collection[PublicKey] = ()) -> Claims:
        """The verdict of the bootloader's C. The signatures of `blanks` count as good."""
        record, digest = self.record, image.digest
        if image.hash_name != record.hash_name:
            digest = hashlib.new(record.hash_name, image.hashed).digest()
        table = tuple((key.public.handle, sum(1 << n for n in key.images)) for key in record.keys)
        modes = self.decrypts, record.decompresses, record.stock_mcuboot
        settings = *modes, self.room(image), record.ram or (0, 0)
        result, signer, revokes = _native.boot_verify(
            (table, record.mask_of(self.revoked), *settings),
            (self.number, self.slot),
            image.to_bytes(),
            digest,
        )
        is_blank = signer & record.mask_of(public.hash for public in blanks)
        if result != _native.OK and not (is_blank and result == _native.INVALID_SIGNATURE):
            text = _native.result_text(result).replace("256 TLV", f"{8 * len(digest)} TLV")
            raise _refusal(image, text + self._explanation(image, result))
        places = range(len(record.keys))
        return Claims(signer.bit_length() - 1, [at for at in places if revokes >> at & 1])

    def _explanation(self, image: Image, result: int) -> str:
        """Add to the line that the device would log."""
        if result == _native.PLACEMENT:
            if image.aes_key_size and not self.decrypts:
                return ": it is made for encryption, and the build record has no decryption"
            if image.is_compressed:
                return ": it is compressed, and the bootloader decompresses nothing there"
            if image.header.flags & FLAG_NON_BOOTABLE:
                return ": it is marked non-bootable"
        if image.appendix and not self.record.stock_mcuboot:
            return ": it is signed for stock MCUboot"
        if result == _native.REVOCATION:
            return ": a key revokes only keys before it, whose images are all its own"
        if result == _native.RAM_COPY:
            return ": its --load-addr and size must lie in the bootloader's RAM for images"
        if result == _native.DIGEST and image.hash_name != self.record.hash_name:
            return f": the bootloader needs --sha {self.record.hash_name[3:]}"
        return ""

    def check_classical(self, image: Image, names_only: bool = False) -> None:
        """As in MCUboot, the last signature that a trusted key's hash announces is what counts."""
        if not (trusted := self.record.classical_keys):
            return
        for form in [image, compression.installed(image)] if image.is_compressed else [image]:
            named: ClassicalKey | None = None
            last: tuple[ClassicalKey, bytes] | None = None
            for kind, value in form.protected_tlvs + form.tlvs:
                if kind == TLV_KEYHASH:
                    named = next((k for k in trusted if k.hash_in(form).startswith(value)), None)
                elif named and kind == named.signature_tlv:
                    last = named, value
                    named = None
            if last is None:
                kind_name = trusted[0].kind
                raise _refusal(image, f"not signed by the bootloader's classical {kind_name} key")
            if not names_only and not last[0].verifies(form, last[1]):
                raise _refusal(image, "invalid classical signature")

    def warn_of_other_keys(self, image: Image, room: int) -> None:
        """Name each trusted key that could not sign this image in place of those that do."""
        record = self.record
        signers = record.mask_of(keyhash for keyhash, _ in image.pairs)
        others = ~signers & ~record.mask_of([*self.revoked, *image.revokes])
        bare = signatures.without_ours(image).size
        # One more hash, in a TLV and a protected area that may both be new.
        revocation = HASH_SIZE + TLV_PREFIX_SIZE * (
            (not image.revokes) + (not image.header.protected_size)
        )
        for place, (public, images) in enumerate(record.keys):
            size = public.type.signature_size
            if not others >> place & 1 or self.number not in images or not size:
                continue
            size += TLV_PREFIX_SIZE + COUNTER_SIZE * public.type.scheme.has_counter
            needed = bare + TLV_PREFIX_SIZE * (1 + record.stock_mcuboot) + HASH_SIZE
            needed += size * (1 + image.is_compressed)
            how = ""
            if needed <= room and record.revocation and signers % (1 << place):
                needed, how = needed + revocation, " with a revocation"
            if needed > room:
                logger.warning(
                    "%s: the signature of %s would not fit: signed by it%s, the image would have"
                    " %s bytes, and there is room for %s",
                    *(image.name, record.key_name(place), how, needed, room),
                )


def _refusal(image: Image, reason: str) -> InvalidSignatureError:
    return InvalidSignatureError(f"{image.name}: {reason}")
