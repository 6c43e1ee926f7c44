# SPDX-License-Identifier: Apache-2.0
"""The signer for XMSS and XMSS^MT."""

import secrets
from functools import partial

from .. import _native
from ..plumbing.parallel import map_slices
from .keytypes import COUNTER_SIZE, KeyType
from .publickey import PublicKey
from .trees import Signer, Tree


class XmssSigner(Signer):
    @classmethod
    def fresh(cls, key_type: KeyType) -> Signer:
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
        """Return an upper leaf's one-time signature, and the leaf that a verifier gets from it."""
        return _native.xmss_sign_root(self._handle, tree, leaf, root)
