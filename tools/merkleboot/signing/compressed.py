# SPDX-License-Identifier: Apache-2.0
"""Signing a compressed image: each key signs what it installs, and then the image itself."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import MerklebootError
from ..image import compression
from ..image.mcuboot import TLV_COMPRESSED_SIGNATURE, TLV_KEYHASH, TLVS_CLASSICAL, Image, Tlv
from ..image.slot import Slot
from ..image.trailer import Padding
from ..schemes.publickey import PublicKey
from ..signers.signer import Signer


def sign(
    image: Image,
    slot: Slot,
    target: Path,
    signers: Sequence[Signer],
    effort: int,
    subject: str,
    max_size: int | None,
) -> None:
    installed = compression.installed(image)
    subjects = {installed.digest: subject, image.digest: f"{subject}, compressed"}
    requests = {}
    for signer in signers:
        requests[signer.public] = [
            signer.request("image", d, effort, s) for d, s in subjects.items()
        ]
        signer.check_room(list(subjects))

    blanks = {public: [bytes(r.size) for r in both] for public, both in requests.items()}
    draft = _with_signatures(image, blanks)
    slot.check_fit(draft, max_size)
    slot.address_in(target, draft)
    # As imgtool does, take --slot-size for the primary slot's too.
    primary = dataclasses.replace(slot, padding=Padding.of(installed, None))
    primary.check_fit(_with_signatures(installed, blanks), None)

    values = {public: [r.sign() for r in both] for public, both in requests.items()}
    signed = _with_signatures(image, values)
    if not all(map(signed.is_signed_by, values)):
        raise MerklebootError(f"{target}: not written, because the signed image does not verify")
    # An HSS public key does not tell the size of its signatures.
    slot.check_fit(signed, max_size)
    primary.check_fit(_with_signatures(installed, values), None)
    slot.write(target, signed)


def _with_signatures(image: Image, values: Mapping[PublicKey, Sequence[bytes]]) -> Image:
    """Ours go before the classical key: MCUboot checks what it installs by the last KEYHASH."""
    ours: list[Tlv] = []
    for public, (of_installed, of_compressed) in values.items():
        ours += [(TLV_KEYHASH, public.hash), (public.type.scheme.tlv, of_installed)]
        ours += [(TLV_COMPRESSED_SIGNATURE, of_compressed)]
    at = next(at for at, (kind, _) in enumerate(image.tlvs) if kind in TLVS_CLASSICAL) - 1
    return dataclasses.replace(image, tlvs=[*image.tlvs[:at], *ours, *image.tlvs[at:]])
