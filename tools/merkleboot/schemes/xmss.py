# SPDX-License-Identifier: Apache-2.0
"""XMSS and XMSS^MT: RFC 8391, with the parameter sets of SP 800-208."""

import math
import secrets
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from asn1crypto import core

from .. import _native
from ..plumbing.parallel import map_slices
from .publickey import PublicKey
from .scheme import COUNTER_SIZE, KeyType, Scheme, SignatureFields
from .trees import LayeredSigner, Tree, TreeSigner

SHA256_OID = "2.16.840.1.101.3.4.2.1"
# Under these, Bouncy Castle spells out the parameters in place of a type number.
BOUNCY_CASTLE_OIDS = ("1.3.6.1.4.1.22554.2.2", "1.3.6.1.4.1.22554.2.3")


class XmssSigner(LayeredSigner):
    @classmethod
    def fresh(cls, key_type: KeyType) -> TreeSigner:
        raw = key_type.code + bytes(key_type.n) + secrets.token_bytes(key_type.n)
        return cls(PublicKey(key_type, raw), secrets.token_bytes(2 * key_type.n))

    def public_with_root(self, root: bytes) -> PublicKey:
        key_type = self.public.type
        return PublicKey(key_type, key_type.code + root + self.public.raw[-key_type.n :])

    def leaves(self, tree: Tree, first: int, count: int) -> bytes:
        return _native.xmss_leaves(self._handle, tree, first, count)

    def parents(self, tree: Tree, height: int, first: int, children: bytes) -> bytes:
        return _native.xmss_parents(self._handle, tree, height, first, children)

    def search(self, index: int, digest: bytes, effort: int) -> bytes:
        """Return the counter, of the first 2**effort, that makes the digest cheapest to verify."""
        best_of = partial(_native.xmss_search, self._handle, index, digest)
        _, counter = min(map_slices(best_of, 1 << effort, 1 << 19, "tries"))
        return counter.to_bytes(COUNTER_SIZE, "big")

    def sign(self, index: int, path: bytes, message: bytes, effort: int) -> bytes:
        counter = self.search(index, message, effort) if effort else b""
        return _native.xmss_sign(self._handle, index, message + counter) + path + counter

    def sign_root(self, tree: Tree, leaf: int, root: bytes) -> tuple[bytes, bytes]:
        return _native.xmss_sign_root(self._handle, tree, leaf, root)


@dataclass(frozen=True)
class Xmss(Scheme):
    # The total height and the layers of each set, in the order of their numbers.
    shapes: tuple[tuple[int, int], ...] = ()
    # The first of those numbers, for n = 32 and for n = 24.
    first_numbers: tuple[int, ...] = ()

    def _list_types(self) -> Iterator[KeyType]:
        """RFC 8391, 5.3 and 5.4; SP 800-208, 5.2."""
        for n, first in zip((32, 24), self.first_numbers, strict=True):
            for number, (total, layers) in enumerate(self.shapes, first):
                shape = f"{total}" if layers == 1 else f"{total}/{layers}"
                index_size = 4 if layers == 1 else math.ceil(total / 8)
                yield KeyType(
                    name=f"{self.name}-sha2_{shape}_{8 * n}",
                    scheme=self,
                    code=struct.pack(">I", number),
                    public_key_size=4 + 2 * n,
                    n=n,
                    height=total // layers,
                    signature_size=index_size + n * (1 + layers * (2 * n + 3) + total),
                    layers=layers,
                    index_size=index_size,
                )

    def parse_signature(self, value: bytes) -> SignatureFields | None:
        fitting = (t for t in self.key_types if len(value) - t.signature_size in (0, COUNTER_SIZE))
        if (key_type := next(fitting, None)) is None:
            return None
        index = int.from_bytes(value[: key_type.index_size], "big")
        size = key_type.signature_size
        step = (size - key_type.index_size - key_type.n) // key_type.layers
        starts = range(size - step * (key_type.layers - 1), size, step)
        upper = [
            (index >> key_type.height * layer, value[start : start + step])
            for layer, start in enumerate(starts, 1)
        ]
        return SignatureFields(key_type.name, index, value[size:], [(index, value), *upper])

    def parse_key(self, oid: str, parameters: bytes, bits: bytes) -> tuple[KeyType, bytes] | None:
        if oid not in BOUNCY_CASTLE_OIDS:
            return super().parse_key(oid, parameters, bits)
        # Its parameters are (version, height, [layers,] hash), and its key (version, seed, root).
        _, height, *layers, digest = core.load(parameters).native.values()
        *_, seed, root = core.load(bits, strict=True).native.values()
        if SHA256_OID not in digest.values() or {len(seed), len(root)} != {32}:
            return None
        name = f"{self.name}-sha2_{'/'.join(map(str, [height, *layers]))}_256"
        return next(((t, t.code + root + seed) for t in self.key_types if t.name == name), None)


# The first of `other_oids` is from draft-vangeest-x509-hash-sigs. Botan and Bouncy Castle write it.
XMSS = Xmss(
    "xmss",
    "1.3.6.1.5.5.7.6.34",
    0x4DA0,
    XmssSigner,
    other_oids=("0.4.0.127.0.15.1.1.13.0", BOUNCY_CASTLE_OIDS[0]),
    has_counter=True,
    shapes=((10, 1), (16, 1), (20, 1)),
    first_numbers=(0x01, 0x0D),
)
XMSSMT = Xmss(
    "xmssmt",
    "1.3.6.1.5.5.7.6.35",
    0x4DA1,
    XmssSigner,
    other_oids=("0.4.0.127.0.15.1.1.14.0", BOUNCY_CASTLE_OIDS[1]),
    has_counter=True,
    shapes=((20, 2), (20, 4), (40, 2), (40, 4), (40, 8), (60, 3), (60, 6), (60, 12)),
    first_numbers=(0x01, 0x21),
)
