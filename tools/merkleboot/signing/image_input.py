# SPDX-License-Identifier: Apache-2.0
"""The image that is to be signed: a finished one, or one that imgtool builds from a raw binary."""

import dataclasses
import logging
import re
from collections.abc import Sequence
from pathlib import Path

from ..errors import InvalidSignatureError, MerklebootError, UsageError
from ..image import encryption, firmware, imgtool_bridge, short_keyhash, slot, trailer
from ..image.classical import ClassicalKey
from ..image.firmware import Firmware
from ..image.imgtool_bridge import Options
from ..image.mcuboot import BIG_ENDIAN_MAGIC, MAGIC, TLV_REVOKE, TLVS_WRAPPED_KEY, Image, Tlv
from ..image.slot import Slot
from ..image.trailer import Padding
from ..plumbing import files
from ..signers import outside

MAX_REVOKED = 7
PAD_OPTIONS = ("pad", "confirm", "test")
ENCRYPTION_OPTIONS = ("clear", "encrypt_keylen", "hmac_sha")
# How files start that are more often given by mistake than meant as an image's body.
CONTAINERS = {
    "an MCUboot image": re.escape(MAGIC),
    "an ELF file": rb"\x7fELF",
    "a UF2 file": rb"UF2\n",
    "Motorola S-records": rb"S[0-3][0-9A-Fa-f]{8}",
}

logger = logging.getLogger(__name__)


@dataclasses.dataclass
class Classical:
    """The classical keys of a command."""

    # Those of -k.
    keys: list[ClassicalKey]
    # Those of --fix-sig-pubkey, each with its --fix-sig. Without one, its room is only counted.
    outside: list[tuple[ClassicalKey, Path | None]]
    # That of --encrypt.
    recipient: ClassicalKey | None = None

    @property
    def signers(self) -> list[ClassicalKey]:
        return self.keys + [key for key, _ in self.outside]


def load(
    source: Path, options: Options, classical: Classical, revoked: Sequence[bytes]
) -> tuple[Image, Slot]:
    """Return the image with its classical signatures, and without ours."""
    content = firmware.read(source)
    return (finished if is_finished(content, options) else raw)(
        content, options, classical, revoked
    )


def is_finished(content: Firmware, options: Options) -> bool:
    return content.data(len(MAGIC)) in (MAGIC, BIG_ENDIAN_MAGIC) and not options.get("pad_header")


def revocation(keyhashes: Sequence[bytes], name: Path) -> bytes:
    """Return the value of the TLV."""
    if len(different := dict.fromkeys(keyhashes)) > MAX_REVOKED:
        raise MerklebootError(f"{name}: an image revokes up to {MAX_REVOKED} keys")
    return b"".join(different)


def raw(
    content: Firmware, options: Options, classical: Classical, revoked: Sequence[bytes]
) -> tuple[Image, Slot]:
    source = content.name
    if options.keys() <= slot.OPTIONS:
        raise MerklebootError(
            f"{source}: not an MCUboot image;"
            " to build one from it, give --header-size, --slot-size and --version"
        )
    if (slot_size := options.get("slot_size", 0)) > 0:
        content.check_within(slot_size, f"a slot of {slot_size:#x} bytes")
    is_padded = any(options.get(name) for name in PAD_OPTIONS)
    if is_padded and not 0 < options.get("slot_size", 1) <= files.MAX_FILE_SIZE:
        limit = files.MAX_FILE_SIZE // files.MIB
        raise MerklebootError(f"{source}: padding needs a --slot-size of 1 byte to {limit} MiB")
    image = _build(content.data(), source, options, classical, revoked)
    _warn_of_mistakes(content, options)

    padding = Padding.of(image, None)
    if is_padded:
        erased = slot.erased_byte(options) or b"\xff"
        confirmed = options.get("confirm", False) and not options.get("overwrite_only")
        padding = Padding.new(options["slot_size"], erased, slot.max_align(options), confirmed)
    address = content.address
    if address and options.get("pad_header"):
        address -= options["header_size"]
    return image, Slot({"align": 1, **options}, padding, address)


def _warn_of_mistakes(content: Firmware, options: Options) -> None:
    for what, start in CONTAINERS.items():
        if re.match(start, content.data(16)):
            logger.warning("%s: starts like %s, but is taken as a raw binary", content.name, what)
    if "encrypt" not in options:
        for flag in (imgtool_bridge.flag(name) for name in ENCRYPTION_OPTIONS if name in options):
            logger.warning("%s has no effect without --encrypt: the image is not encrypted", flag)
    if options.get("confirm") and options.get("test"):
        logger.warning("--test has no effect beside --confirm")


def finished(
    content: Firmware, options: Options, classical: Classical, revoked: Sequence[bytes]
) -> tuple[Image, Slot]:
    source = content.name
    misplaced = [*map(imgtool_bridge.flag, options.keys() - slot.OPTIONS)]
    if misplaced := sorted(misplaced + ["--revoke"] * bool(revoked)):
        hint = "; with --build, --revoke can" if revoked else ""
        raise UsageError(
            f"{source}: a finished image, so {', '.join(misplaced)} cannot apply{hint}"
        )

    erased = slot.erased_byte(options)
    # In HEX, only a trailer lies apart from its image.
    last = b"".join(segment for _, segment in content.segments[-trailer.MAGIC_SIZE :])
    if last[-trailer.MAGIC_SIZE :] not in trailer.MAX_ALIGN_BY_MAGIC:
        content.check_within(Image.at_start_of(content).size, "the image")
    image = Image.parse(content.data(gap=erased or b"\xff"), source)
    image.check_supported()
    padding = Padding.of(image, erased)
    if image.is_opaque and image.stated_digest:
        image = dataclasses.replace(image, digest=image.stated_digest, is_taken_on_trust=True)
    image = short_keyhash.complete(image, classical.keys)
    image.check()

    # Such a key of -k is there to complete its KEYHASH. The image names it.
    new = [key for key in classical.keys if not key.named_in(image)]
    for key in new + [key for key, _ in classical.outside]:
        raise UsageError(f"{source}: a finished image, but {key.path} can sign only a raw binary")
    for key in classical.keys:
        if not image.is_taken_on_trust and not key.has_signed(image):
            raise InvalidSignatureError(f"{source}: its signature by {key.path} is invalid")
    return image, Slot(options, padding, content.address)


def _build(
    binary: bytes, name: Path, options: Options, classical: Classical, revoked: Sequence[bytes]
) -> Image:
    if options.get("header_size", 0) > 0xFFFF:
        raise UsageError("--header-size cannot be more than 0xffff")
    if options.get("public_key_format") == "full" and not classical.signers:
        raise MerklebootError("--public-key-format full is supported only for a classical key")
    _check_kinds(classical)
    options = {option: value for option, value in options.items() if option not in PAD_OPTIONS}
    if revoked:
        tlv = (hex(TLV_REVOKE), f"0x{revocation(revoked, name).hex()}")
        options["custom_tlv"] = [*options.get("custom_tlv", ()), tlv]

    def build(options: Options, signature: bytes = b"\0") -> Image:
        first, recipient = next(iter(classical.signers), None), classical.recipient
        data = imgtool_bridge.build_image(binary, name, options, first, recipient, signature)
        return Image.parse(data, name)

    compresses = options.get("compression", "disabled") != "disabled"
    if compresses and (len(classical.keys) != 1 or classical.outside or classical.recipient):
        raise MerklebootError("--compression needs one classical key of -k, and no --encrypt")
    image = plain = build({**options, "clear": True, "compression": "disabled"})
    plain.check()
    if compresses:
        _, (_, signature) = classical_tlvs(plain, options, classical)
        image = plain = build(options, signature)
    if plain.aes_key_size and not options.get("clear"):
        # This build differs in its body and its wrapped key. What is signed is the plaintext.
        image = dataclasses.replace(build(options), digest=plain.digest)
    if not classical.signers:
        return image
    wrapped = [tlv for tlv in image.tlvs if tlv[0] in TLVS_WRAPPED_KEY]
    tlvs = [image.tlvs[0], *classical_tlvs(plain, options, classical), *wrapped]
    return dataclasses.replace(image, tlvs=tlvs)


def _check_kinds(classical: Classical) -> None:
    for key in classical.signers:
        key.check_can_sign()
    if (recipient := classical.recipient) is None:
        return
    encryption.check_kind(recipient)
    # imgtool's rule. A stock bootloader's signature type decides its encryption.
    for key in classical.keys:
        if key.kind != "Ed25519" and key.kind[:3] != recipient.kind[:3]:
            raise MerklebootError(
                f"{key.path} and {recipient.path}: signing and encryption need one type of key"
            )


def classical_tlvs(plain: Image, options: Options, classical: Classical) -> list[Tlv]:
    for key in classical.signers:
        # imgtool lets such a public key name a SHA-512 image, but signs and verifies by SHA-256.
        if key.kind == "secp256r1" and not plain.is_sha256:
            raise MerklebootError(f"{key.path}: a P-256 key signs only SHA-256 images")
    signatures = [(key, key.sign(plain)) for key in classical.keys]
    for key, path in classical.outside:
        signature = outside.read_signature(path) if path else bytes(key.longest_signature)
        if path and not key.verifies(plain, signature):
            raise InvalidSignatureError(f"{path}: not {key.path}'s signature of {plain.name}")
        signatures.append((key, signature))
    tlvs, is_full = [], options.get("public_key_format") == "full"
    for key, signature in signatures:
        size = key.longest_signature if options.get("pad_sig") else 0
        tlvs += key.tlvs(plain, signature.ljust(size, b"\0"), is_full)
    return tlvs
