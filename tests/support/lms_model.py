# SPDX-License-Identifier: Apache-2.0
"""LMS and HSS as RFC 8554 writes them, with z-OTS and GMSS's private types as variants."""

import hashlib
import struct
from dataclasses import dataclass

from znaf_model import Zots, base

HEIGHTS = (5, 10, 15, 20, 25)
WIDTHS = (1, 2, 4, 8)
PRIVATE = 0xF0000000
ZOTS_SETS = [
    Zots(z, l1, tmax, z + 1)
    for z, l1, tmax in (
        *((2, 86, 5), (2, 74, 8), (3, 64, 5), (3, 56, 8), (4, 52, 4), (4, 45, 8), (5, 43, 4)),
        *((5, 38, 7), (6, 37, 4), (6, 32, 10), (7, 32, 4), (7, 28, 11), (8, 29, 3), (8, 25, 9)),
    )
]


@dataclass(frozen=True)
class Winternitz:
    n: int
    w: int
    private: bool

    @property
    def type(self):
        if self.private:
            return PRIVATE | self.w << 4 | self.n // 8
        return WIDTHS.index(self.w) + (1 if self.n == 32 else 5)

    @property
    def label_format(self):
        return ">BH" if self.private else ">HB"

    @property
    def counts(self):
        """Of message digits and of checksum digits."""
        u = -(-8 * self.n // self.w)
        return u, -(-(u * (2**self.w - 1)).bit_length() // self.w)

    @property
    def ends(self):
        return [2**self.w - 1] * sum(self.counts)

    def positions(self, digest):
        u, v = self.counts
        digits = base(int.from_bytes(digest, "big") << u * self.w - 8 * self.n, self.w, u)
        return digits + base(sum(2**self.w - 1 - digit for digit in digits), self.w, v)


@dataclass(frozen=True)
class Tree:
    height: int
    ots: Winternitz | Zots
    private: bool = False

    @property
    def types(self):
        if self.private:
            code = PRIVATE | self.height << 4 | self.ots.n // 8
        else:
            code = self.height // 5 + (4 if self.ots.n == 32 else 9)
        return struct.pack(">II", code, self.ots.type)

    def hash(self, name, number, *parts):
        return hashlib.sha256(name + struct.pack(">I", number) + b"".join(parts)).digest()[
            : self.ots.n
        ]

    def chain(self, name, leaf, chain, value, start, end):
        for step in range(start, end):
            value = self.hash(name, leaf, struct.pack(self.ots.label_format, chain, step), value)
        return value

    def digest(self, name, leaf, randomizer, message):
        return self.hash(name, leaf, b"\x81\x81", randomizer, message)

    def steps(self, name, leaf, randomizer, message):
        """Count the chain steps that verifying takes, or return None if there is no signature."""
        positions = self.ots.positions(self.digest(name, leaf, randomizer, message))
        return positions and sum(self.ots.ends) - sum(positions)

    def root(self, name, leaf, values, positions, path):
        ends = (
            self.chain(name, leaf, chain, *place)
            for chain, place in enumerate(zip(values, positions, self.ots.ends, strict=True))
        )
        number = 2**self.height + leaf
        node = self.hash(name, number, b"\x82\x82", self.hash(name, leaf, b"\x80\x80", *ends))
        for sibling in path:
            pair = (sibling, node) if number % 2 else (node, sibling)
            number //= 2
            node = self.hash(name, number, b"\x83\x83", *pair)
        return node

    def verify(self, key, message, signature):
        n, name, chains = self.ots.n, key[8:24], len(self.ots.ends)
        fields = f">I4s{n}s" + f"{n}s" * chains + "4s" + f"{n}s" * self.height
        leaf, ots_type, randomizer, *rest = struct.unpack(fields, signature)
        positions = self.ots.positions(self.digest(name, leaf, randomizer, message))
        return (
            key[:8] == rest[chains] + ots_type == self.types
            and positions is not None
            and self.root(name, leaf, rest[:chains], positions, rest[chains + 1 :]) == key[24:]
        )

    def invent(self, random, leaf, message, encode=None):
        """Return (key, signature) for any leaf, by making up the rest of the tree."""
        n, name, positions = self.ots.n, random.randbytes(16), None
        while positions is None:
            randomizer = random.randbytes(n)
            positions = (encode or self.ots.positions)(self.digest(name, leaf, randomizer, message))
        values = [random.randbytes(n) for _ in positions]
        path = [random.randbytes(n) for _ in range(self.height)]
        start = struct.pack(">I", leaf) + self.types[4:] + randomizer
        return (
            self.types + name + self.root(name, leaf, values, positions, path),
            b"".join([start, *values, self.types[:4], *path]),
        )


def tree(n, height, w):
    """Return a tree under its standard types, or under private ones where it has none."""
    return Tree(height, Winternitz(n, w, w not in WIDTHS), height not in HEIGHTS)


def invent_hss(random, trees, index, message):
    """Return (key, signature) for a list of trees from the top."""
    signature = b""
    for number, level in enumerate(reversed(trees)):
        index, leaf = divmod(index, 2**level.height)
        key, part = level.invent(random, leaf, message)
        signature = part + (message if number else b"") + signature
        message = key
    return struct.pack(">I", len(trees)) + key, struct.pack(">I", len(trees) - 1) + signature
