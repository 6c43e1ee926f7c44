# SPDX-License-Identifier: Apache-2.0
"""The parameter sets that a key can have."""

import dataclasses
import math
import re
import struct
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from .. import _native
from ..errors import UsageError

COUNTER_SIZE = 8
MAX_SIGNING_HEIGHT = 20
MAX_LEVELS = 8
MAX_GMSS_BITS = 80
GMSS_NAME = re.compile(r"gmss-m(24|32)(?:-h(?:[2-9]|1[0-9]|20)w(?:[1-9]|10)){1,8}")
GMSS_RULE = (
    "gmss-m24 or gmss-m32, then -hHwW for each of 1 to 8 layers from the top:"
    f" heights 2 to 20, at most {MAX_GMSS_BITS} in all, and widths 1 to 10"
)
GMSS_EXAMPLES = (
    "gmss-m24-h8w4-h4w2",
    "gmss-m32-h10w4-h5w4",
    "gmss-m32-h10w4-h10w4",
    "gmss-m32" + "-h10w4" * 8,
)


@dataclasses.dataclass(frozen=True)
class Scheme:
    name: str
    oid: str
    tlv: int
    # A rapid signature in an image has a counter after it, rather than a chosen randomizer.
    has_counter: bool = False
    # In PEM and in blobs, it is written as HSS with one level.
    framed_as_hss: bool = False
    # A key has no index, so its file may be copied.
    is_stateless: bool = False
    # Tells apart the schemes that share a TLV type.
    variant: int = 0


HSS_OID = "1.2.840.113549.1.9.16.3.17"
XMSS = Scheme("xmss", "1.3.6.1.5.5.7.6.34", 0x4DA0, has_counter=True)
XMSSMT = Scheme("xmssmt", "1.3.6.1.5.5.7.6.35", 0x4DA1, has_counter=True)
LMS = Scheme("lms", HSS_OID, 0x0026, framed_as_hss=True)
ZOTS = Scheme("zots", HSS_OID, 0x4DA3, framed_as_hss=True)
HSS = Scheme("hss", HSS_OID, 0x4DA2)
SLH_DSA_S = Scheme("slh_dsa_128s", "2.16.840.1.101.3.4.3.20", 0x4DA4, is_stateless=True)
SLH_DSA_F = Scheme("slh_dsa_128f", "2.16.840.1.101.3.4.3.21", 0x4DA4, is_stateless=True, variant=1)
SCHEMES = (XMSS, XMSSMT, LMS, ZOTS, HSS, SLH_DSA_S, SLH_DSA_F)


@dataclasses.dataclass(frozen=True)
class KeyType:
    name: str
    scheme: Scheme
    # How a raw public key starts.
    code: bytes
    public_key_size: int
    n: int
    # Of one tree.
    height: int
    # Without a counter. For HSS it is 0, as the key does not tell.
    signature_size: int
    layers: int = 1
    index_size: int = 4
    # The height and width of each layer of a GMSS key, from the top. Its public key does not tell.
    gmss: tuple[tuple[int, int], ...] = ()

    @property
    def capacity(self) -> int:
        if self.scheme.is_stateless:
            # FIPS 205 sizes every set for this many, whatever its number of leaves.
            return 1 << 64
        return 1 << (sum(height for height, _ in self.gmss) or self.height * self.layers)

    @property
    def can_sign(self) -> bool:
        return bool(self.gmss) or (self.scheme != HSS and self.height <= MAX_SIGNING_HEIGHT)


def _xmss_types() -> Iterator[KeyType]:
    """RFC 8391, 5.3 and 5.4; SP 800-208, 5.2."""
    single = [(10, 1), (16, 1), (20, 1)]
    layered = [(20, 2), (20, 4), (40, 2), (40, 4), (40, 8), (60, 3), (60, 6), (60, 12)]
    for scheme, n, first, shapes in (
        (XMSS, 32, 0x01, single),
        (XMSS, 24, 0x0D, single),
        (XMSSMT, 32, 0x01, layered),
        (XMSSMT, 24, 0x21, layered),
    ):
        for number, (total, layers) in enumerate(shapes, first):
            shape = f"{total}" if layers == 1 else f"{total}/{layers}"
            index_size = 4 if layers == 1 else math.ceil(total / 8)
            yield KeyType(
                name=f"{scheme.name}-sha2_{shape}_{8 * n}",
                scheme=scheme,
                code=struct.pack(">I", number),
                public_key_size=4 + 2 * n,
                n=n,
                height=total // layers,
                signature_size=index_size + n * (1 + layers * (2 * n + 3) + total),
                layers=layers,
                index_size=index_size,
            )


class OneTimeType(NamedTuple):
    scheme: Scheme
    # Of a key type's name.
    ending: str
    n: int
    chains: int

    def signature_size(self, height: int) -> int:
        """Of an LMS signature under a tree of this height."""
        return 12 + self.n * (1 + self.chains + height)


def _private_code(value: int, n: int) -> int:
    """GMSS's number for a height or a width that the standards lack."""
    return 0xF0000000 | value << 4 | n // 8


def tree_code(n: int, height: int) -> int:
    return _private_code(height, n) if height % 5 else (4 if n == 32 else 9) + height // 5


def winternitz_code(n: int, w: int) -> int:
    return _private_code(w, n) if w & (w - 1) else (0 if n == 32 else 4) + w.bit_length()


def _one_time_types() -> Iterator[tuple[int, OneTimeType]]:
    def with_checksum(chains: int, last: int, w: int) -> int:
        return chains + math.ceil((chains * last).bit_length() / w)

    for n, w in product((32, 24), range(1, 11)):
        chains = with_checksum(math.ceil(8 * n / w), 2**w - 1, w)
        yield winternitz_code(n, w), OneTimeType(HSS if w & (w - 1) else LMS, f"w{w}", n, chains)
    for z, *sets in (
        (2, (86, 5), (74, 8)),
        (3, (64, 5), (56, 8)),
        (4, (52, 4), (45, 8)),
        (5, (43, 4), (38, 7)),
        (6, (37, 4), (32, 10)),
        (7, (32, 4), (28, 11)),
        (8, (29, 3), (25, 9)),
    ):
        for digits, tmax in sets:
            number = 0xE0000000 | z << 24 | digits << 16 | tmax << 8 | (z + 1) << 4 | 32 // 8
            chains = with_checksum(digits, ((1 + tmax) << (z - 1)) - 1, z + 1)
            yield number, OneTimeType(ZOTS, f"z{z}_l{digits}", 32, chains)


ONE_TIME_TYPES = dict(_one_time_types())
# The n and the height of each LMS tree type.
TREE_TYPES = {tree_code(n, h): (n, h) for n, h in product((32, 24), (*range(2, 21), 25))}


def lms_type(levels: int, tree: int, one_time: int) -> KeyType | None:
    """Return the type of an HSS public key that starts with these three numbers, if any."""
    ots = ONE_TIME_TYPES.get(one_time)
    n, height = TREE_TYPES.get(tree, (0, 0))
    if ots is None or ots.n != n or not 1 <= levels <= MAX_LEVELS:
        return None
    shape = f"sha256_m{n}_h{height}_{ots.ending}"
    code = struct.pack(">II", tree, one_time)
    if levels == 1 and height % 5 == 0 and ots.scheme != HSS:
        name = f"{ots.scheme.name}-{shape}"
        return KeyType(name, ots.scheme, code, 24 + n, n, height, ots.signature_size(height))
    if ots.scheme == ZOTS:
        return None
    return KeyType(
        f"hss-l{levels}-{shape}", HSS, struct.pack(">I", levels) + code, 28 + n, n, height, 0
    )


def _lms_types() -> Iterator[KeyType]:
    """RFC 8554, 5.1 and 6; SP 800-208, 4.2. GMSS's private types are too many to list."""
    for (number, ots), height in product(ONE_TIME_TYPES.items(), range(5, 26, 5)):
        for levels in range(1, MAX_LEVELS + 1) if ots.scheme != HSS else ():
            if key_type := lms_type(levels, tree_code(ots.n, height), number):
                yield key_type


# FIPS 205, table 2.
_SLH_DSA_TYPES = (
    KeyType("slh-dsa-sha2-128s", SLH_DSA_S, b"", 32, 16, height=9, signature_size=7856, layers=7),
    KeyType("slh-dsa-sha2-128f", SLH_DSA_F, b"", 32, 16, height=3, signature_size=17088, layers=22),
)
KEY_TYPES = {each.name: each for each in (*_xmss_types(), *_lms_types(), *_SLH_DSA_TYPES)}


def _gmss_type(name: str) -> KeyType | None:
    if not (match := GMSS_NAME.fullmatch(name)):
        return None
    n, layers = int(match[1]), [(int(h), int(w)) for h, w in re.findall(r"h(\d+)w(\d+)", name)]
    top = lms_type(len(layers), tree_code(n, layers[0][0]), winternitz_code(n, layers[0][1]))
    if top is None or sum(height for height, _ in layers) > MAX_GMSS_BITS:
        return None
    # One layer of a standard height and width is LMS, since its PEM is the same.
    size = top.signature_size or _native.gmss_sizes(name)[1]
    return dataclasses.replace(top, name=name, signature_size=size, gmss=tuple(layers))


def find(name: str) -> KeyType | None:
    return KEY_TYPES.get(name) or _gmss_type(name)


def by_name(name: str) -> KeyType:
    """Return a type that can sign."""
    key_type = find(name.lower())
    if key_type is None:
        is_gmss = name.lower().startswith("gmss")
        hint = f"write {GMSS_RULE}" if is_gmss else "'merkleboot types' lists them"
        raise UsageError(f"unknown key type '{name}'; {hint}")
    if not key_type.can_sign:
        raise UsageError(f"{key_type.name} can be verified, but keygen cannot make such a key")
    return key_type
