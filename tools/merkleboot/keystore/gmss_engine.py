# SPDX-License-Identifier: Apache-2.0
"""GMSS keys: the device's own signer, with its state as the key file's secret.

The seeds move forward with each signature, so state and index are committed together. That also
keeps the signer's rule that a tree is stored before an upper leaf signs it.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from .. import _native
from ..errors import MerklebootError
from ..plumbing.parallel import progress
from ..schemes.keytypes import ONE_TIME_TYPES, KeyType, winternitz_code
from ..schemes.publickey import PublicKey
from .engine import Engine
from .keyfile import KeyFile, Purpose, Update
from .treestore import TreeStore

SEED_SIZE = 32
INDEX_SIZE = 12
# Between two of these, Python can show progress and see an interrupt.
SLICE_HASHES = 1 << 18


def _public(key_type: KeyType, state: bytes) -> PublicKey:
    return PublicKey(key_type, _native.gmss_describe(state)[0][-key_type.public_key_size :])


def _index(state: bytes) -> int:
    return int.from_bytes(_native.gmss_describe(state)[1], "big")


def _is_ready(state: bytes) -> bool:
    return _native.gmss_describe(state)[2]


def _grow(key_type: KeyType, state: bytes) -> bytes:
    trees = [
        ONE_TIME_TYPES[winternitz_code(key_type.n, width)].chains << width + height
        for height, width in key_type.gmss
    ]
    # About: a new key has two trees on every layer but the top one.
    with progress(2 * sum(trees) - trees[0], "hashes") as count:
        while not _is_ready(state):
            state = _native.gmss_grow(state, SLICE_HASHES)
            count(SLICE_HASHES)
    return state


class GmssEngine(Engine):
    searches = False

    def __init__(self, key: KeyFile) -> None:
        super().__init__(key)
        self._state()

    @staticmethod
    def generate(key_type: KeyType, store: TreeStore) -> tuple[PublicKey, bytes]:
        try:
            state = _grow(
                key_type, _native.gmss_seed(key_type.name, secrets.token_bytes(SEED_SIZE))
            )
        except ValueError as error:
            raise MerklebootError(f"key generation failed: {error}") from error
        return _public(key_type, state), state

    def check(self, update: Update) -> None:
        self._state()

    def sign(self, purpose: Purpose, message: bytes) -> tuple[int, bytes]:
        with self.ready() as (update, state):
            index = self.key.row.next_index
            signature, state = _native.gmss_sign(state, message)
            update.commit(purpose, index + 1, state)
        return index, self.key.public.unframed(signature)

    def skip(self, update: Update, purpose: Purpose, index: int) -> None:
        """Move to this index or, where upper leaves must be given up, beyond it."""
        with self._reporting():
            state = _native.gmss_skip(self._state(), index.to_bytes(INDEX_SIZE, "big"))
        update.commit(purpose, _index(state), state)

    @contextmanager
    def ready(self) -> Iterator[tuple[Update, bytes]]:
        """Lock the key, with a state that can sign. After a skip, that takes some growing."""
        key, before, grown = self.key, b"", b""
        with self._reporting():
            while True:
                with key.locked() as update:
                    update.check_can_spend()
                    state = self._state()
                    if _is_ready(state):
                        yield update, state
                        return
                    if state == before:
                        update.commit_in_place(grown)
                        continue
                before, grown = state, _grow(key.public.type, state)

    def _state(self) -> bytes:
        key, state = self.key, self.key.secret
        with self._reporting():
            if (_public(key.public.type, state), _index(state)) != (key.public, key.row.next_index):
                raise key.damaged("its state is not that of its public key and index")
        return state

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise self.key.damaged(str(error)) from error
