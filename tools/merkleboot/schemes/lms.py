# SPDX-License-Identifier: Apache-2.0
"""The signer for LMS trees, over LM-OTS or z-OTS."""

import secrets

from .. import _native
from ..plumbing.parallel import map_slices
from .keytypes import ZOTS, KeyType
from .publickey import PublicKey
from .trees import Signer, Tree

ID_SIZE = 16
DIGEST_SIZE = 32
# The C core hashes this many tries at once, however few it is asked for.
BATCH = 32


class LmsSigner(Signer):
    @classmethod
    def fresh(cls, key_type: KeyType) -> Signer:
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
