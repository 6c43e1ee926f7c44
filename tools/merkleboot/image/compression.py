# SPDX-License-Identifier: Apache-2.0
"""The image that a compressed one installs, as MCUboot's docs/compression_format.md describes."""

import lzma
import struct

from ..errors import InvalidSignatureError, MerklebootError
from ..plumbing import files
from .mcuboot import FLAGS_COMPRESSED, TLV_DECOMP_SHA, TLVS_CLASSICAL, Image, area

TLV_DECOMP_SIZE = 0x70
TLV_DECOMP_SIGNATURE = 0x72
# The protected TLVs that decompression removes.
TLVS_OF_COMPRESSION = range(0x70, 0x74)
FLAG_LZMA2 = 0x400
FLAG_THUMB_FILTER = 0x800
# The dictionary's size and the coder's properties come before the stream.
PROPERTIES_SIZE = 2
# The fields of the header from the size of the protected TLVs to the flags.
SIZES_AND_FLAGS = struct.Struct("<HII")
SIZES_OFFSET = 10


def installed(image: Image) -> Image:
    """Raise unless the body gives the digest that the image promises, which a key will sign."""
    header = image.header
    if header.flags & FLAGS_COMPRESSED & ~FLAG_THUMB_FILTER != FLAG_LZMA2:
        raise MerklebootError(f"{image.name}: compressed, but not with LZMA2")
    about = [tlv for tlv in image.protected_tlvs if tlv[0] in TLVS_OF_COMPRESSION]
    values = dict(about)
    if TLV_DECOMP_SIGNATURE not in values or sum(k in TLVS_CLASSICAL for k, _ in image.tlvs) != 1:
        raise MerklebootError(
            f"{image.name}: MCUboot decompresses only an image with one classical signature"
        )
    if len(values) != len(about) or len(values.get(TLV_DECOMP_SIZE, b"")) != 4:
        raise InvalidSignatureError(f"{image.name}: compressed, but its TLVs are malformed")

    body = _decompress(image, int.from_bytes(values[TLV_DECOMP_SIZE], "little"))
    kept = [tlv for tlv in image.protected_tlvs if tlv[0] not in TLVS_OF_COMPRESSION]
    protected = area(kept, is_protected=True) if kept else b""
    start = bytearray(image.hashed[: header.header_size])
    flags = header.flags & ~FLAGS_COMPRESSED
    SIZES_AND_FLAGS.pack_into(start, SIZES_OFFSET, len(protected), len(body), flags)

    replaced = dict.fromkeys(TLVS_CLASSICAL, values[TLV_DECOMP_SIGNATURE])
    replaced[image.digest_tlv] = values.get(TLV_DECOMP_SHA, b"")
    tlvs = [(kind, replaced.get(kind, value)) for kind, value in image.tlvs]
    result = Image.parse(b"".join([start, body, protected, area(tlvs)]), image.name)
    if result.digest != result.stated_digest:
        raise InvalidSignatureError(f"{image.name}: does not decompress to the image that it names")
    return result


def _decompress(image: Image, size: int) -> bytes:
    if size > files.MAX_FILE_SIZE:
        limit = files.MAX_FILE_SIZE // files.MIB
        raise MerklebootError(f"{image.name}: would decompress to more than {limit} MiB")
    header = image.header
    stream = image.hashed[header.header_size :][PROPERTIES_SIZE : header.body_size]
    # No match reaches further back than the body is long.
    filters = [{"id": lzma.FILTER_LZMA2, "dict_size": max(size, 4096)}]
    if header.flags & FLAG_THUMB_FILTER:
        filters.insert(0, {"id": lzma.FILTER_ARMTHUMB})
    try:
        body = lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=filters).decompress(stream, size + 1)
    except lzma.LZMAError as error:
        raise InvalidSignatureError(f"{image.name}: cannot be decompressed: {error}") from error
    if len(body) != size:
        raise InvalidSignatureError(f"{image.name}: does not decompress to the size that it names")
    return body
