# SPDX-License-Identifier: Apache-2.0
"""The release gate: a verdict on each image of a file, as data that JSON can hold."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from ..errors import InvalidSignatureError, MerklebootError
from ..image import encryption
from ..image.classical import ClassicalKey
from ..image.mcuboot import FLAG_ROM_FIXED, Image
from ..plumbing.passphrase import Passphrase
from ..signers import keys
from . import shipped, verification
from .bootloader import PRIMARY, SECONDARY, Bootloader
from .build_record import BuildRecord
from .shipped import Shipped
from .verification import NamedKeys

logger = logging.getLogger(__name__)


class ImageVerdict(TypedDict):
    name: str
    image: int
    valid: bool
    reason: str | None
    # The rest are None or empty unless it is valid. A key is given by its hash.
    version: str | None
    signer: str | None
    revokes: list[str]


class Verdict(TypedDict):
    valid: bool
    reason: str | None
    images: list[ImageVerdict]


def of_keys(
    path: Path, key_paths: Sequence[keys.KeyName], decrypt: Path | None, passphrase: Passphrase
) -> Verdict:
    """Without a build, there is only the question whether these keys have signed."""
    try:
        verification.verify_image(path, key_paths, passphrase, decrypt)
    except InvalidSignatureError as error:
        return Verdict(valid=False, reason=_reason(error, path), images=[])
    return Verdict(valid=True, reason=None, images=[])


def of_build(
    path: Path,
    record: BuildRecord,
    key_paths: Sequence[keys.KeyName],
    decrypt: Path | None,
    revoked_paths: Sequence[keys.KeyName],
    passphrase: Passphrase,
) -> Verdict:
    """Raise only where there can be no verdict, as when a file or a key cannot be read."""
    required = verification.load_keys(key_paths, passphrase)
    recipient = verification.load_decryption_key(decrypt, passphrase)
    revoked = []
    for key_path in revoked_paths:
        for key in keys.load_all(key_path):
            revoked.append(keyhash := keys.as_public(key).hash)
            if record.place_of(keyhash) is None:
                logger.warning("%s: not a key of this bootloader, so it changes nothing", key_path)
    try:
        found = shipped.images_in(path, record)
    except InvalidSignatureError as error:
        return Verdict(valid=False, reason=_reason(error, path), images=[])
    for number in sorted({each.number for each in found} - {record.image}):
        logger.warning("%s: image %s has a size limit of its own, in its own record", path, number)

    images = [_judge(each, record, required, recipient, revoked) for each in found]
    reason = next((image["reason"] for image in images if not image["valid"]), None)
    return Verdict(valid=reason is None, reason=reason, images=images)


def check(path: Path, verdict: Verdict) -> None:
    """Raise for a refusal, and name the image."""
    if not verdict["valid"]:
        name = next((each["name"] for each in verdict["images"] if not each["valid"]), path)
        raise InvalidSignatureError(f"{name}: {verdict['reason']}")


def _reason(error: MerklebootError, name: Path) -> str:
    return str(error).removeprefix(f"{name}: ")


def _judge(
    found: Shipped,
    record: BuildRecord,
    required: NamedKeys,
    recipient: ClassicalKey | None,
    revoked: Sequence[bytes],
) -> ImageVerdict:
    verdict = ImageVerdict(
        name=str(found.name),
        image=found.number,
        valid=False,
        reason=None,
        version=None,
        signer=None,
        revokes=[],
    )
    try:
        image = Image.parse(found.data, found.name)
    except MerklebootError as error:
        verdict["reason"] = _reason(error, found.name)
        return verdict
    slot = SECONDARY if found.slot is None else found.slot
    bootloader = Bootloader(record, found.number, slot, recipient, revoked)
    try:
        _check_address(image, found)
        image = _plaintext(image, found, bootloader)
        claims = bootloader.check(image)
        verification.check_signed_by(image, required)
    except InvalidSignatureError as error:
        verdict["reason"] = _reason(error, found.name)
        return verdict

    bootloader.warn_of_other_keys(image, bootloader.room(image))
    verdict["valid"], verdict["version"] = True, image.version
    verdict["signer"] = record.keys[claims.signer].public.hash.hex()
    if record.revocation:
        verdict["revokes"] = [record.keys[place].public.hash.hex() for place in claims.revokes]
    return verdict


def _check_address(image: Image, found: Shipped) -> None:
    header, needed = image.header, found.region and found.region.rom_fixed
    if header.flags & FLAG_ROM_FIXED and needed not in (None, header.load_address):
        raise InvalidSignatureError(f"built for {header.load_address:#x}, and not for this slot")


def _plaintext(image: Image, found: Shipped, bootloader: Bootloader) -> Image:
    """MCUboot decrypts an upgrade, and all that it loads into RAM, but never the primary slot."""
    if not image.aes_key_size or bootloader.record.decrypts is False:
        return image
    slot = SECONDARY if bootloader.record.ram else found.slot
    if not image.is_opaque:
        if slot == SECONDARY:
            raise InvalidSignatureError("its body is in the clear, and would be decrypted again")
        if slot is None:
            logger.warning("%s: made with --clear, so only for the primary slot", image.name)
        return image
    if slot == PRIMARY:
        raise InvalidSignatureError("encrypted or damaged, and the primary slot is not decrypted")
    if bootloader.recipient is None:
        raise MerklebootError(f"{image.name}: the body is encrypted; give its key with --decrypt")
    return encryption.decrypt(image, bootloader.recipient)
