# SPDX-License-Identifier: Apache-2.0
"""What `dumpinfo` reports, as data that JSON can hold."""

from pathlib import Path
from typing import TypedDict

from imgtool.image import TLV_VALUES

from ..image import signatures
from ..image.mcuboot import APPENDIX_MAGIC, TLV_COMPRESSED_SIGNATURE, TLV_REVOKE, Image, area
from ..schemes.keytypes import SCHEMES

TLV_NAMES = {
    **{number: name for name, number in TLV_VALUES.items()},
    **{scheme.tlv: scheme.tlv_name for scheme in SCHEMES},
    TLV_REVOKE: "REVOKE",
    APPENDIX_MAGIC: "APPENDIX",
    TLV_COMPRESSED_SIGNATURE: "COMPRESSED_SIGNATURE",
}


class TlvInfo(TypedDict):
    type: int
    name: str | None
    protected: bool
    size: int


class SignatureInfo(TypedDict):
    type: str
    keyhash: str
    index: int | None
    counter: str | None


class ImageInfo(TypedDict):
    version: str
    flags: int
    load_address: int
    header_size: int
    body_size: int
    size: int
    digest: str
    encrypted: bool
    revokes: list[str]
    tlvs: list[TlvInfo]
    signatures: list[SignatureInfo]


def image_info(path: Path) -> ImageInfo:
    image = Image.read(path)
    header, unprotected = image.header, image.tlvs[: image.appendix_start]
    if image.appendix:
        unprotected += [(APPENDIX_MAGIC, area(image.appendix)), *image.appendix]
    return {
        "version": image.version,
        "flags": header.flags,
        "load_address": header.load_address,
        "header_size": header.header_size,
        "body_size": header.body_size,
        "size": image.size,
        "digest": ((image.is_opaque and image.stated_digest) or image.digest).hex(),
        "encrypted": image.is_opaque,
        "revokes": [keyhash.hex() for keyhash in image.revokes],
        "tlvs": [
            {"type": kind, "name": TLV_NAMES.get(kind), "protected": protected, "size": len(value)}
            for protected, tlvs in ((True, image.protected_tlvs), (False, unprotected))
            for kind, value in tlvs
        ],
        "signatures": [
            {
                "type": signature.type_name,
                "keyhash": signature.keyhash.hex(),
                "index": signature.index if signature.layers else None,
                "counter": signature.counter.hex() or None,
            }
            for signature in signatures.of(image)
        ],
    }
