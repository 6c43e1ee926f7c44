# SPDX-License-Identifier: Apache-2.0
"""Throwaway keys that a name determines, so that every campaign runs the same instructions.

Each signs with the same leaf every time, which no real key may do.
"""

import struct
from dataclasses import dataclass, replace
from functools import cache
from random import Random

from merkleboot import _native
from merkleboot.schemes.lms import ID_SIZE, LmsSigner
from merkleboot.schemes.publickey import PublicKey
from merkleboot.schemes.scheme import KeyType
from merkleboot.schemes.slh_dsa import SlhDsaSigner
from merkleboot.schemes.trees import Tree
from merkleboot.schemes.xmss import XmssSigner

# Both a left and a right child on its path.
INDEX = 0b01101
# Enough for z-OTS to find a digest that it can sign.
TRIES = 1 << 12


@cache
def _rows(key: "Key", tree: Tree) -> list[bytes]:
    return key.signer(bytes(key.type.n)).build_rows(tree)


@dataclass(frozen=True)
class Key:
    """A key of any scheme but HSS."""

    type: KeyType
    name: str
    # Flips the last bit of the public root, which its signatures then miss by that bit.
    off_by_a_bit: bool = False

    def signer(self, root: bytes) -> XmssSigner | LmsSigner | SlhDsaSigner:
        n, code, random = self.type.n, self.type.code, Random(self.name).randbytes
        if self.type.scheme.is_stateless:
            return SlhDsaSigner(PublicKey(self.type, random(n) + root), random(2 * n))
        if self.type.scheme.has_counter:
            return XmssSigner(PublicKey(self.type, code + root + random(n)), random(2 * n))
        return LmsSigner(PublicKey(self.type, code + random(ID_SIZE) + root), random(n))

    def _rows(self, layer: int) -> list[bytes]:
        return _rows(replace(self, off_by_a_bit=False), Tree(layer, 0))

    def _path(self, layer: int) -> bytes:
        n, (_, leaf) = self.type.n, Tree.on_path(self.type, INDEX, layer)
        rows = self._rows(layer)[:-1]
        return b"".join(row[n * (leaf >> up ^ 1) :][:n] for up, row in enumerate(rows))

    @property
    def root(self) -> bytes:
        root = self._rows(self.type.layers - 1)[-1]
        return root[:-1] + bytes([root[-1] ^ self.off_by_a_bit])

    @property
    def raw(self) -> bytes:
        return self.signer(self.root).public.raw

    def sign(self, message: bytes) -> bytes:
        """Return the value of a signature TLV."""
        signer = self.signer(self.root)
        if isinstance(signer, SlhDsaSigner):
            return signer.sign(self._rows(self.type.layers - 1), message).to_bytes()
        if isinstance(signer, XmssSigner):
            links = (
                signer.sign_root(Tree(layer, 0), 0, self._rows(layer - 1)[-1])[0]
                + self._path(layer)
                for layer in range(1, self.type.layers)
            )
            return signer.sign(INDEX, self._path(0) + b"".join(links), message, effort=12)
        handle = signer.public.handle, signer.secret
        found = _native.lms_search(handle, INDEX, bytes(self.type.n), message, TRIES)
        assert found is not None
        return _native.lms_sign(handle, INDEX, found[1], message) + self._path(0)


@dataclass(frozen=True)
class HssKey(Key):
    """Two levels of one LMS tree. A forged link then holds if it is checked against itself."""

    @property
    def raw(self) -> bytes:
        return struct.pack(">I", 2) + super().raw

    def sign(self, message: bytes) -> bytes:
        lower = Key(self.type, self.name)
        return struct.pack(">I", 1) + super().sign(lower.raw) + lower.raw + lower.sign(message)
