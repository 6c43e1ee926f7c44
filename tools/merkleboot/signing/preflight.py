# SPDX-License-Identifier: Apache-2.0
"""Refuses, before a leaf is spent, an image that its build's bootloader would refuse."""

import dataclasses
import logging
from collections.abc import Mapping, Sequence

from ..errors import InvalidSignatureError
from ..image import compression, signatures
from ..image.classical import ClassicalKey
from ..image.mcuboot import TLV_COMPRESSED_SIGNATURE, TLV_KEYHASH, Image
from ..image.slot import Slot
from ..schemes.publickey import PublicKey
from .bootloader import SECONDARY, Bootloader
from .build_record import BuildRecord

logger = logging.getLogger(__name__)


def check(
    record: BuildRecord,
    image: Image,
    slot: Slot,
    names: Mapping[PublicKey, str],
    sizes: Mapping[PublicKey, int],
    recipient: ClassicalKey | None,
    is_export: bool = False,
) -> None:
    """Raise unless the bootloader will accept `image`, once it has signatures of these sizes.

    `names` has every key of the command, and `sizes` those that have yet to sign.
    """
    bootloader = Bootloader(record, record.image, SECONDARY, recipient)
    draft = _with_blanks(image, sizes)
    bootloader.check_form(draft)
    if draft.is_compressed:
        bootloader.check_form(compression.installed(draft))
    _check_keys(bootloader, signatures.without_ours(image), names)
    if names:
        bootloader.check_policy(draft, sizes)
    if not is_export:
        bootloader.check_classical(image, names_only=bool(image.aes_key_size))

    _warn_of_idle_revocations(record, image.revokes)
    largest = compression.installed(draft) if draft.is_compressed else draft
    room = min([bootloader.room(draft), *(limit for limit, _ in slot.limits(draft))])
    bootloader.warn_of_other_keys(largest, room)


def _check_keys(bootloader: Bootloader, bare: Image, names: Mapping[PublicKey, str]) -> None:
    """One key is enough. The others may be there for other bootloaders."""
    objections = []
    for public, name in names.items():
        try:
            if bootloader.record.place_of(public.hash) is None:
                raise InvalidSignatureError("not a trusted key")
            bootloader.check_policy(_with_blanks(bare, {public: 0}), [public])
        except InvalidSignatureError as error:
            reason = str(error).removeprefix(f"{bare.name}: ")
            objections.append(f"{bare.name}: with {name}, the bootloader would refuse it: {reason}")
    if objections and len(objections) == len(names):
        raise InvalidSignatureError(objections[0])
    for objection in objections:
        logger.warning("%s; it will go by another key", objection)


def _warn_of_idle_revocations(record: BuildRecord, revokes: Sequence[bytes]) -> None:
    if revokes and not record.revocation:
        logger.warning("%s: this bootloader revokes no keys", record.path)
    for keyhash in revokes:
        if record.place_of(keyhash) is None:
            logger.warning("%s: lacks the key to revoke, of hash %s", record.path, keyhash.hex())


def _with_blanks(image: Image, sizes: Mapping[PublicKey, int]) -> Image:
    tlvs = list(image.tlvs)
    for public, size in sizes.items():
        tlvs += [(TLV_KEYHASH, public.hash), (public.type.scheme.tlv, bytes(size))]
        tlvs += [(TLV_COMPRESSED_SIGNATURE, bytes(size))] * image.is_compressed
    return dataclasses.replace(image, tlvs=tlvs)
