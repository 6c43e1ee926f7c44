# SPDX-License-Identifier: Apache-2.0
"""The lower trees of an XMSS^MT key, each built and signed when its first leaf comes up.

An upper leaf must sign once. Even the same root, computed twice, could differ after a fault. So a
tree is committed before its root is signed, the signature is verified and committed before its
first use, and from then on it is only read back. A key of one tree needs nothing of this but
next_path().
"""

import sqlite3

from ..schemes.scheme import KeyType
from ..schemes.trees import LayeredSigner, Tree, TreeSigner
from .keyfile import KeyFile, Update
from .treestore import TreeStore


def _lower_trees(key_type: KeyType, index: int) -> list[Tree]:
    """Return those that a signature uses, from the top down."""
    layers = reversed(range(key_type.layers - 1))
    return [Tree.on_path(key_type, index, layer)[0] for layer in layers]


def _first_unsigned(key: KeyFile, update: Update) -> Tree | None:
    update.check_can_spend()
    key_type = key.public.type
    for tree in _lower_trees(key_type, key.row.next_index):
        if update.trees.link(tree) is None:
            if update.has_spent_from(tree.indices(key_type).start):
                raise key.damaged("an upper signature that has been released is missing")
            return tree
    return None


def _link(signer: TreeSigner, store: TreeStore, tree: Tree) -> None:
    assert isinstance(signer, LayeredSigner)
    key_type = signer.public.type
    parent, leaf = Tree.on_path(key_type, tree.indices(key_type).start, tree.layer + 1)
    path = store.path(parent, leaf)
    signature, implied = signer.sign_root(parent, leaf, store.root(tree))
    if signer.root_from_path(parent, leaf, implied, path) != store.root(parent):
        raise sqlite3.DatabaseError("the signature of a new tree does not verify")
    store.add_link(tree, signature + path)


def build_first_trees(signer: TreeSigner, store: TreeStore) -> None:
    """Give a new key, which nobody else can see yet, the trees under its first leaf."""
    for tree in _lower_trees(signer.public.type, 0):
        store.add(tree, signer.build_rows(tree))
        _link(signer, store, tree)


def prepare(key: KeyFile, signer: TreeSigner) -> None:
    """See that every tree under the key's next leaf is stored and signed."""
    while True:
        with key.locked() as update:
            if (tree := _first_unsigned(key, update)) is None:
                return
            if update.trees.has(tree):
                _link(signer, update.trees, tree)
                update.commit_in_place()
                continue
        # Building can take minutes, and holds no lock. Meanwhile another signer may store this
        # tree, or a split may give it to another file.
        rows = signer.build_rows(tree)
        with key.locked() as update:
            if _first_unsigned(key, update) == tree and not update.trees.has(tree):
                update.trees.add(tree, rows)
                update.commit_in_place()


def next_path(key: KeyFile, signer: TreeSigner, update: Update) -> bytes | None:
    """Return the next leaf's path and the links above it, or None if prepare() is due."""
    key_type, index, store = key.public.type, key.row.next_index, update.trees
    if signer.public_with_root(store.root(Tree.top(key_type))) != key.public:
        raise key.damaged("its tree cache does not lead to its public key")
    if _first_unsigned(key, update):
        return None
    tree, leaf = Tree.on_path(key_type, index, 0)
    path = store.path(tree, leaf)
    if not signer.leads_to(store.root(tree), tree, leaf, path):
        raise key.damaged("its tree cache does not lead to its public key")
    return path + b"".join(store.link(t) or b"" for t in reversed(_lower_trees(key_type, index)))


def safe_restart(key: KeyFile, store: TreeStore, index: int) -> int:
    """Return where a file may go on, if a lost copy of it may have got as far as `index`.

    That copy may have signed trees for which this file has no link. Their upper leaves cannot sign
    again, so what is left of those trees is given up.
    """
    key_type = key.public.type
    for tree in _lower_trees(key_type, index):
        indices = tree.indices(key_type)
        # A link that was made ahead of its first use may have a rival in the copy.
        is_shared = indices.start < max(key.row.next_index, 1)
        if not is_shared or store.link(tree) is None:
            return indices.stop
    return index
