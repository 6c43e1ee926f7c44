# SPDX-License-Identifier: Apache-2.0
"""Takes MCUboot images apart and forges them, without the product's parser."""

import hashlib
import struct
from itertools import accumulate

KEYHASH, PUBKEY, SHA256, XMSS, REVOKE = 0x01, 0x02, 0x10, 0x4DA0, 0x4DB0
SHA384, SHA512 = 0x11, 0x12
HASHES = {SHA256: hashlib.sha256, SHA384: hashlib.sha384, SHA512: hashlib.sha512}
MAGIC, UNPROTECTED, PROTECTED = 0x96F3B83D, 0x6907, 0x6908
APPENDIX = 0x4DB2


def sha256(data):
    return hashlib.sha256(data).digest()


def hashed_size(image):
    return sum(struct.unpack_from("<HHI", image, 8))


def split(image):
    """Return the hashed part and the unprotected TLVs."""
    start = hashed_size(image)
    magic, total = struct.unpack_from("<HH", image, start)
    assert magic == UNPROTECTED
    tlvs, at = [], start + 4
    while at < start + total:
        kind, size = struct.unpack_from("<HH", image, at)
        tlvs.append((kind, image[at + 4 : at + 4 + size]))
        at += 4 + size
    return image[:start], tlvs


def area(magic, tlvs):
    content = b"".join(struct.pack("<HH", kind, len(value)) + value for kind, value in tlvs)
    return struct.pack("<HH", magic, 4 + len(content)) + content


def hashed_part(body, protected=b"", padding=0, load_address=0, flags=0):
    sizes = (32 + padding, len(protected), len(body))
    header = struct.pack("<IIHHII12x", MAGIC, load_address, *sizes, flags)
    return header + bytes(padding) + body + protected


def join(hashed, tlvs):
    return hashed + area(UNPROTECTED, tlvs)


def with_appendix(image):
    """Return the form for stock MCUboot of an image that ends with a KEYHASH and our signature."""
    hashed, tlvs = split(image)
    return join(hashed, tlvs[:-2]) + area(APPENDIX, tlvs[-2:])


def flip(data, offset, bit=0):
    changed = bytearray(data)
    changed[offset] ^= 1 << bit
    return bytes(changed)


def patch(data, offset, layout, value):
    changed = bytearray(data)
    struct.pack_into(layout, changed, offset, value)
    return bytes(changed)


def forgeries(image, foreign):
    """Return images that must not boot, by name.

    `image` ends with a KEYHASH and a signature of ours; `foreign` is the same image signed
    by another key.
    """
    hashed, tlvs = split(image)
    *rest, keyhash, (kind, signature) = tlvs
    other_signature = split(foreign)[1][-1]

    def rehashed(changed):
        return join(
            changed, [(k, HASHES[k](changed).digest() if k in HASHES else v) for k, v in tlvs]
        )

    def with_signature(value, tlv=kind):
        return join(hashed, [*rest, keyhash, (tlv, value)])

    body_byte = struct.unpack_from("<H", image, 8)[0] + 100
    version_byte = 20
    return {
        "unsigned": join(hashed, rest),
        "other key": foreign,
        "other key under our keyhash": join(hashed, [*rest, keyhash, other_signature]),
        "header bit": flip(image, version_byte),
        "body bit": flip(image, body_byte),
        "index bit": with_signature(flip(signature, 3)),
        "signature bit": with_signature(flip(signature, 500)),
        "last bit": with_signature(flip(signature, -1)),
        "header changed, hash recomputed": rehashed(flip(hashed, version_byte)),
        "body changed, hash recomputed": rehashed(flip(hashed, body_byte)),
        "counter or last 8 bytes dropped": with_signature(signature[:-8]),
        "signature a byte longer": with_signature(signature + b"\0"),
        "signature a byte shorter": with_signature(signature[:-1]),
        "empty signature": with_signature(b""),
        "signature under another scheme's type": with_signature(
            signature, 0x4DA1 if kind == XMSS else XMSS
        ),
        "extra vendor TLV": join(hashed, [*tlvs, (0x00A0, b"junk")]),
        "extra security counter": join(hashed, [(0x50, b"\xff" * 4), *tlvs]),
        "extra hash TLV": join(hashed, [*tlvs, tlvs[0]]),
        "extra keyhash": join(hashed, [*tlvs, (KEYHASH, bytes(32))]),
        "extra signature without a key": join(hashed, [*tlvs, other_signature]),
        "second signature under our keyhash": join(hashed, [*tlvs, keyhash, other_signature]),
        "no keyhash": join(hashed, [*rest, (kind, signature)]),
        "short keyhash": join(hashed, [*rest, (KEYHASH, keyhash[1][:4]), (kind, signature)]),
        "no hash TLV": join(hashed, tlvs[1:]),
        "body size wraps around": patch(image, 12, "<I", 0xFFFFFFF0),
        "TLV area of 65535 bytes": patch(image, len(hashed) + 2, "<H", 0xFFFF),
        "TLV area of 0 bytes": patch(image, len(hashed) + 2, "<H", 0),
        "TLV longer than its area": patch(image, len(image) - len(signature) - 2, "<H", 0xFFFF),
    }


def random_hashed_part(rng, key, slot_size):
    """Return a header, a body and protected TLVs. Some break a rule, or nearly fill the slot."""

    def revocation():
        hashes = [rng.randbytes(32) for _ in range(rng.choice([0, 1, 1, 2, 7, 7, 8]))]
        if hashes and rng.random() < 0.3:
            hashes[rng.choice([0, -1])] = sha256(key)
        return REVOKE, rng.choice([b""] * 12 + [b"\0", bytes(16)]) + b"".join(hashes)

    def other():
        kind = rng.choice([KEYHASH, SHA256, 0x50, 0xB0, REVOKE + 1])
        return kind, rng.choice([b"", b"odd", sha256(key)])

    protected = b""
    if rng.random() < 0.6:
        tlvs = [rng.choice([revocation, other])() for _ in range(rng.randrange(4))]
        protected = area(PROTECTED, tlvs)
        if rng.random() < 0.25:
            protected = mutated(rng, protected, prefix_fields(tlvs))
        if rng.random() < 0.05:
            longer = protected + bytes(rng.randrange(1, 6))
            protected = rng.choice([longer, patch(longer, 2, "<H", len(longer)), longer[:3]])
    padding, body_size = rng.choice([0, 1, 32]), rng.randrange(70)
    if rng.random() < 0.08:
        # 4 bytes start the unprotected TLVs, and 85 hold a whole set with a signature of 5.
        room = rng.choice([0, 4, 85]) + rng.randrange(-2, 3)
        body_size = slot_size - 32 - padding - len(protected) - room
    return hashed_part(bytes(body_size), protected, padding, *rng.choices(range(1 << 32), k=2))


def random_image(rng, hashed, key, signature):
    """Complete an image. `signature` is a TLV; the list around it is often changed or damaged."""
    digest, ours = (SHA256, sha256(hashed)), (KEYHASH, sha256(key))
    foreign = (KEYHASH, flip(ours[1], rng.randrange(32)))
    any_type = (rng.choice([rng.randrange(0x38), rng.randrange(0x4D9F, 0x4DA6), 0x0110]), b"")
    units = [[digest], [ours, signature]]
    extras = [*units, [ours], [signature], [foreign, signature], [(PUBKEY, key), signature]]
    extras += [[any_type], [foreign, any_type], [ours, any_type], [(0x30, b"")], [(REVOKE, b"")]]
    extras += [[(SHA256, flip(digest[1], -1))], [(SHA256, digest[1] + b"\0")]]
    extras += [[(KEYHASH, ours[1] + b"\0"), signature]]
    kept = rng.choice([0.97] * 9 + [0])
    units = [unit for unit in units if rng.random() < kept]
    units += rng.choices(extras, k=rng.choice([0, 0, 0, 1, 1, 2]))
    rng.shuffle(units)
    tlvs = [tlv for unit in units for tlv in unit]
    unprotected = area(UNPROTECTED, tlvs)
    if rng.random() < 0.12:
        unprotected = mutated(rng, unprotected, prefix_fields(tlvs))
    if rng.random() < 0.07:
        hashed = mutated(rng, hashed, [0, 2, 8, 10, 12, 14])
    return hashed + unprotected


def prefix_fields(tlvs):
    """Return the offsets of the 16-bit types and sizes in an area."""
    starts = accumulate((4 + len(value) for _, value in tlvs), initial=4)
    return [0, 2, *(at + field for at in list(starts)[:-1] for field in (0, 2))]


def mutated(rng, data, fields):
    at = rng.choice(fields)
    (old,) = struct.unpack_from("<H", data, at)
    near = [old + step for step in (-32, -4, -1, 1, 4, 0x100, 0x8000)]
    return patch(data, at, "<H", rng.choice([*near, 0, 3, 4, 31, 0x7000, 0xFFFC, 0xFFFF]) % 0x10000)
