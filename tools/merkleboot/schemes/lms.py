# SPDX-License-Identifier: Apache-2.0
"""LMS and HSS (RFC 8554, SP 800-208), and LMS trees over z-OTS."""

import math
import secrets
import struct
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from .. import _native
from ..plumbing.parallel import map_slices
from .publickey import PublicKey
from .scheme import KeyType, Scheme, SignatureFields
from .trees import Tree, TreeSigner

HSS_OID = "1.2.840.113549.1.9.16.3.17"
MAX_LEVELS = 8
ID_SIZE = 16
DIGEST_SIZE = 32
# The C core hashes this many tries at once, however few it is asked for.
BATCH = 32
# z-OTS hashes the message once for each try, and some sets take 28,000 tries.
MAX_ZOTS_MESSAGE = 1 << 20


class LmsSigner(TreeSigner):
    @classmethod
    def fresh(cls, key_type: KeyType) -> TreeSigner:
        raw = key_type.code + secrets.token_bytes(ID_SIZE) + bytes(key_type.n)
        return cls(PublicKey(key_type, raw), secrets.token_bytes(key_type.n))

    def public_with_root(self, root: bytes) -> PublicKey:
        return PublicKey(self.public.type, self.public.raw[: -len(root)] + root)

    def leaves(self, tree: Tree, first: int, count: int) -> bytes:
        return _native.lms_leaves(self._handle, first, count)

    def parents(self, tree: Tree, height: int, first: int, children: bytes) -> bytes:
        return _native.lms_parents(self._handle, height, first, children)

    def search(self, leaf: int, message: bytes, effort: int) -> bytes:
        """Return the randomizer, of 2**effort, that makes the message cheapest to verify."""

        def best_of(_first: int, count: int) -> tuple[int, bytes] | None:
            randomizer = secrets.token_bytes(self.public.type.n)
            return _native.lms_search(self._handle, leaf, randomizer, message, count)

        found = map_slices(best_of, 1 << effort, 1 << 17, "tries")
        # z-OTS cannot sign most digests, so a small effort may have to go on.
        while not any(found):
            found = [best_of(0, 1 if len(message) <= DIGEST_SIZE else BATCH)]
        return min(filter(None, found))[1]

    def sign(self, index: int, path: bytes, message: bytes, effort: int) -> bytes:
        if effort or self.public.type.scheme == ZOTS:
            randomizer = self.search(index, message, effort)
        else:
            randomizer = secrets.token_bytes(self.public.type.n)
        return _native.lms_sign(self._handle, index, randomizer, message) + path


class Lms(Scheme):
    """One tree. The three schemes of this module share an OID, so each reads the keys of all."""

    def _list_types(self) -> Iterator[KeyType]:
        """RFC 8554, 5.1 and 6; SP 800-208, 4.2. GMSS's private types are too many to list."""
        for (number, ots), height in product(ONE_TIME_TYPES.items(), range(5, 26, 5)):
            for levels in range(1, MAX_LEVELS + 1) if ots.scheme is not HSS else ():
                key_type = lms_type(levels, tree_code(ots.n, height), number)
                if key_type and key_type.scheme is self:
                    yield key_type

    def parse_signature(self, value: bytes) -> SignatureFields | None:
        for key_type in self.key_types:
            if len(value) == key_type.signature_size and value.startswith(key_type.code[4:], 4):
                return SignatureFields(key_type.name, _word(value), b"", [(_word(value), value)])
        return None

    def parse_key(self, oid: str, parameters: bytes, bits: bytes) -> tuple[KeyType, bytes] | None:
        # Bouncy Castle 1.65 writes the number of levels twice.
        doubled = _hss_key(bits[4:]) if bits[:4] == bits[4:8] else None
        return _hss_key(bits) or doubled or _lms_key(bits)

    def parse_raw_key(self, data: bytes) -> tuple[KeyType, bytes] | None:
        return _hss_key(data) or _lms_key(data)


class Zots(Lms):
    def objection_to(self, message: bytes) -> str | None:
        return "a z-OTS key signs blobs of up to 1 MiB" if len(message) > MAX_ZOTS_MESSAGE else None


class Hss(Lms):
    def parse_signature(self, value: bytes) -> SignatureFields | None:
        """An upper leaf's share includes the public key that it signed."""
        upper, rest = split_hss(value) or ([], b"")
        bottom = _level(rest, signs_key=False)
        if bottom is None or bottom.size != len(rest):
            return None
        index, layers = 0, []
        for level in (*upper, bottom):
            index = index << level.height | level.leaf
            layers.append((index, level.signature + level.signed_key))
        return SignatureFields(self.name, index, b"", layers[::-1])


LMS = Lms("lms", HSS_OID, 0x0026, LmsSigner, framed_as_hss=True)
ZOTS = Zots("zots", HSS_OID, 0x4DA3, LmsSigner, framed_as_hss=True)
HSS = Hss("hss", HSS_OID, 0x4DA2, signer=None)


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


def _with_checksum(digits: int, largest: int, w: int) -> int:
    """Add the digits of w bits that hold a checksum, to which each digit adds up to `largest`."""
    return digits + math.ceil((digits * largest).bit_length() / w)


def count_chains(n: int, w: int, checksum_from: int | None = None) -> int:
    """RFC 8554, appendix B. The checksum adds up each digit's distance from 2^w - 1, by default."""
    return _with_checksum(math.ceil(8 * n / w), checksum_from or 2**w - 1, w)


def _one_time_types() -> Iterator[tuple[int, OneTimeType]]:
    for n, w in product((32, 24), range(1, 11)):
        chains = count_chains(n, w)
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
            chains = _with_checksum(digits, ((1 + tmax) << (z - 1)) - 1, z + 1)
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


def _word(data: bytes, at: int = 0) -> int:
    return int.from_bytes(data[at : at + 4], "big")


def _hss_key(bits: bytes) -> tuple[KeyType, bytes] | None:
    """RFC 8554, 6.1: the number of levels, then the top tree's key."""
    key_type = lms_type(*struct.unpack(">III", bits[:12].ljust(12)))
    if key_type is None:
        return None
    raw = bits[4:] if key_type.scheme.framed_as_hss else bits
    return (key_type, raw) if len(raw) == key_type.public_key_size else None


def _lms_key(bits: bytes) -> tuple[KeyType, bytes] | None:
    return _hss_key(struct.pack(">I", 1) + bits)


class Level(NamedTuple):
    """One tree's part of an HSS signature."""

    height: int
    leaf: int
    signature: bytes
    # The LMS key of the tree below, if there is one.
    signed_key: bytes

    @property
    def size(self) -> int:
        return len(self.signature) + len(self.signed_key)


def _level(data: bytes, signs_key: bool) -> Level | None:
    """Read the level that `data` starts with: RFC 8554, 5.4 and 5.3."""
    ots = ONE_TIME_TYPES.get(_word(data, 4))
    tree = ots and TREE_TYPES.get(_word(data, ots.signature_size(0) - 4))
    if ots is None or tree is None:
        return None
    _, height = tree
    end = size = ots.signature_size(height)
    if signs_key:
        end += 24 + TREE_TYPES.get(_word(data, size), (0, 0))[0]
    return Level(height, _word(data), data[:size], data[size:end]) if end <= len(data) else None


def split_hss(data: bytes) -> tuple[list[Level], bytes] | None:
    """RFC 8554, 6.2: return the levels that sign keys, from the top, and what follows them."""
    levels, rest = [], data[4:]
    for _ in range(min(_word(data), MAX_LEVELS - 1)):
        if (level := _level(rest, signs_key=True)) is None:
            return None
        levels.append(level)
        rest = rest[level.size :]
    return levels, rest
