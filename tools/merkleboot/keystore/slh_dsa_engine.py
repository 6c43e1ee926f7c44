# SPDX-License-Identifier: Apache-2.0
"""A stateless key in a key file. Its index only numbers the entries of that file's log."""

from ..schemes.publickey import PublicKey
from ..schemes.scheme import KeyType
from ..schemes.slh_dsa import SlhDsaSigner
from ..schemes.trees import Tree
from .engine import Engine
from .keyfile import KeyFile, Purpose, Update
from .treestore import TreeStore


class SlhDsaEngine(Engine):
    searches = False

    def __init__(self, key: KeyFile) -> None:
        super().__init__(key)
        self._signer = SlhDsaSigner(key.public, key.secret)

    @staticmethod
    def generate(key_type: KeyType, store: TreeStore) -> tuple[PublicKey, bytes]:
        signer = SlhDsaSigner.fresh(key_type)
        rows = signer.build_rows(Tree.top(key_type))
        store.add(Tree.top(key_type), rows)
        return signer.public_with_root(rows[-1]), signer.secret

    def check(self, update: Update) -> None:
        self._top_rows(update)

    def sign(self, purpose: Purpose, message: bytes) -> tuple[int, bytes]:
        key = self.key
        with key.locked() as update:
            top = self._top_rows(update)
        signed = self._signer.sign(top, message)
        signature = signed.to_bytes()
        # Only a valid signature's links may be kept.
        if not key.public.verifies(message, signature):
            raise key.damaged("its signature does not verify and was not released")

        # A fault in a tree changes its root and can leave the signature valid. The leaf above would
        # then have signed two roots, which is enough for a forgery.
        with key.locked() as update:
            for tree, link in zip(signed.trees[:-1], signed.layers[1:], strict=True):
                known = update.trees.link(tree)
                if known is None:
                    update.trees.add_link(tree, link)
                elif known != link:
                    raise key.damaged(
                        "a tree came out differently than for an earlier signature, so this one"
                        " was not released; test the memory of the machines that signed"
                    )
            index = key.row.next_index
            update.commit(purpose, index + 1)
        return index, signature

    def _top_rows(self, update: Update) -> list[bytes]:
        top = Tree.top(self.key.public.type)
        rows = update.trees.rows(top)
        if self._signer.rows_over(top, rows[0]) != rows or (
            self._signer.public_with_root(rows[-1]) != self.key.public
        ):
            raise self.key.damaged("its tree cache does not lead to its public key")
        return rows
