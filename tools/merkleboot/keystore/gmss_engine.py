# SPDX-License-Identifier: Apache-2.0
"""GMSS keys: the device's own signer, with its state as the key file's secret.

The seeds move forward with each signature, so state and index are committed together. That also
keeps the signer's rule that a tree is stored before an upper leaf signs it.
"""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .. import _native
from ..errors import MerklebootError
from ..schemes import gmss
from ..schemes.publickey import PublicKey
from ..schemes.scheme import KeyType
from .engine import Engine
from .keyfile import KeyFile, Purpose, Update
from .treestore import TreeStore


class GmssEngine(Engine):
    searches = False
    objection_to_split = "a gmss key cannot be split, because each seed yields all later ones"

    def __init__(self, key: KeyFile) -> None:
        super().__init__(key)
        self._state()

    @classmethod
    def skipper(cls, key: KeyFile) -> Callable[[Update, Purpose, int], None]:
        return cls(key).skip

    @staticmethod
    def generate(key_type: KeyType, store: TreeStore) -> tuple[PublicKey, bytes]:
        try:
            state = gmss.grow(
                key_type, _native.gmss_seed(key_type.name, secrets.token_bytes(gmss.SEED_SIZE))
            )
        except ValueError as error:
            raise MerklebootError(f"key generation failed: {error}") from error
        return gmss.public_of(key_type, state), state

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
            state = _native.gmss_skip(self._state(), index.to_bytes(gmss.INDEX_SIZE, "big"))
        update.commit(purpose, gmss.index_of(state), state)

    @contextmanager
    def ready(self) -> Iterator[tuple[Update, bytes]]:
        """Lock the key, with a state that can sign. After a skip, that takes some growing."""
        key, before, grown = self.key, b"", b""
        with self._reporting():
            while True:
                with key.locked() as update:
                    update.check_can_spend()
                    state = self._state()
                    if gmss.is_ready(state):
                        yield update, state
                        return
                    if state == before:
                        update.commit_in_place(grown)
                        continue
                before, grown = state, gmss.grow(key.public.type, state)

    def _state(self) -> bytes:
        key, state = self.key, self.key.secret
        with self._reporting():
            if (gmss.public_of(key.public.type, state), gmss.index_of(state)) != (
                key.public,
                key.row.next_index,
            ):
                raise key.damaged("its state is not that of its public key and index")
        return state

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise self.key.damaged(str(error)) from error
