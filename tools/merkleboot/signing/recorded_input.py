# SPDX-License-Identifier: Apache-2.0
"""The image that is to be signed, with the options of its build record."""

import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import MerklebootError
from ..image import firmware, imgtool_bridge, signatures, slot
from ..image.firmware import Firmware
from ..image.imgtool_bridge import Options
from ..image.mcuboot import HASH_SIZE, TLV_REVOKE, TLVS_CLASSICAL, TLVS_WRAPPED_KEY, Image
from ..image.slot import Slot
from . import image_input
from .build_record import BuildRecord
from .image_input import Classical

logger = logging.getLogger(__name__)


def load(
    source: Path,
    given: Options,
    classical: Classical,
    revoked: Sequence[bytes],
    record: BuildRecord,
) -> tuple[Image, Slot]:
    """As image_input.load(), but a finished image can gain revocations, or a classical half."""
    imgtool_bridge.check_supported(record.options)
    content = firmware.read(source)
    if image_input.is_finished(content, given):
        of_slot = {name: value for name, value in record.options.items() if name in slot.OPTIONS}
        image, place = _finished(content, {**of_slot, **given}, classical, revoked, record)
    else:
        options = _merged(record, given)
        recorded = _take_revocations(options, record)
        image, place = image_input.raw(content, options, classical, [*recorded, *revoked])
    if place.address is None:
        place = dataclasses.replace(place, address=record.address)
    return image, place


def _merged(record: BuildRecord, given: Options) -> dict[str, Any]:
    """The command line's options replace the record's, but TLVs and dependencies add up."""
    options = {**record.options}
    if record.hash_name != "sha256":
        options.setdefault("user_sha", record.hash_name.removeprefix("sha"))
    if record.aes_bits in (128, 256):
        options.setdefault("encrypt_keylen", str(record.aes_bits))
    for name in () if "encrypt" in given else image_input.ENCRYPTION_OPTIONS:
        options.pop(name, None)
    both, merged = options.keys() & given.keys(), {**options, **given}
    if "custom_tlv" in both:
        merged["custom_tlv"] = [*dict([*options["custom_tlv"], *given["custom_tlv"]]).items()]
    if "dependencies" in both:
        first, second = options["dependencies"], given["dependencies"]
        merged["dependencies"] = {part: first[part] + second[part] for part in first}
    return merged


def _take_revocations(options: dict[str, Any], record: BuildRecord) -> list[bytes]:
    """A build that had --revoke records it as a TLV, of which an image gets one."""
    tlvs = options.get("custom_tlv", ())
    options["custom_tlv"] = [tlv for tlv in tlvs if tlv[0].lower() != hex(TLV_REVOKE)]
    text = "".join(value[2:] for tag, value in tlvs if tag.lower() == hex(TLV_REVOKE))
    try:
        hashes = bytes.fromhex(text)
    except ValueError as error:
        raise MerklebootError(f"{record.path}: its revocation is not hexadecimal") from error
    return [hashes[start : start + HASH_SIZE] for start in range(0, len(hashes), HASH_SIZE)]


def _finished(
    content: Firmware,
    options: Options,
    classical: Classical,
    revoked: Sequence[bytes],
    record: BuildRecord,
) -> tuple[Image, Slot]:
    image, place = image_input.finished(content, options, Classical([], []), ())
    name, has_ours = image.name, bool(signatures.of(image))
    has_classical = any(kind in TLVS_CLASSICAL for kind, _ in image.tlvs)
    revokes_more = not {*revoked} <= {*image.revokes}
    if not revokes_more and (has_ours or has_classical or not classical.signers):
        return image_input.finished(content, options, classical, ())

    if image.is_taken_on_trust or image.is_compressed:
        raise MerklebootError(f"{name}: encrypted or compressed; to change it, sign its raw binary")
    if has_classical and not classical.signers:
        raise MerklebootError(
            f"{name}: --revoke voids its classical signature; add -k with its key"
        )
    if has_ours:
        logger.warning("%s: --revoke voids its signatures, which are left out", name)
    wrapped = [tlv for tlv in image.tlvs if tlv[0] in TLVS_WRAPPED_KEY]
    protected = image.protected_tlvs
    if revokes_more:
        revocation = image_input.revocation([*image.revokes, *revoked], name)
        protected = [*(tlv for tlv in protected if tlv[0] != TLV_REVOKE), (TLV_REVOKE, revocation)]
    image = image.rebuilt(protected)
    tlvs = image.tlvs + image_input.classical_tlvs(image, record.options, classical) + wrapped
    return dataclasses.replace(image, tlvs=tlvs), place
