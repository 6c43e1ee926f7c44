# SPDX-License-Identifier: Apache-2.0
"""The form for stock MCUboot, which refuses our TLVs: they follow the TLV area, in an appendix."""

import dataclasses

from ..errors import MerklebootError
from .mcuboot import TLV_KEYHASH, TLVS_OURS, Image


def for_stock_mcuboot(image: Image) -> Image:
    """Move our signatures to the appendix, where later ones go too. They stay valid."""
    if image.aes_key_size or image.is_compressed:
        raise MerklebootError(
            f"{image.name}: an image for stock MCUboot cannot be encrypted or compressed,"
            " because the application has to check it"
        )
    kinds = [kind for kind, _ in image.tlvs]
    ours = {place for place, kind in enumerate(kinds) if kind in TLVS_OURS}
    ours |= {place - 1 for place in ours if place and kinds[place - 1] == TLV_KEYHASH}
    kept = [tlv for place, tlv in enumerate(image.tlvs) if place not in ours]
    moved = [image.tlvs[place] for place in sorted(ours)]
    return dataclasses.replace(image, tlvs=kept + moved, appendix_start=len(kept))
