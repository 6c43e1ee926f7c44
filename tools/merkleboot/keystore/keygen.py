# SPDX-License-Identifier: Apache-2.0
"""Making a key file."""

from pathlib import Path

from ..plumbing import files
from ..plumbing.passphrase import Passphrase
from ..schemes.scheme import KeyType
from . import keyformat
from .engines import engine_class
from .keyformat import KeyRow
from .treestore import TreeStore
from .vault import Vault


def generate_key(
    path: Path, key_type: KeyType, passphrase: Passphrase = None, images_only: bool = False
) -> None:
    files.check_new(path)
    vault = Vault.fresh(path, passphrase)
    with keyformat.in_memory(path, images_only) as db:
        public, secret = engine_class(key_type).generate(key_type, TreeStore(db, key_type))
        sealed = vault.seal(secret, public)
        row = KeyRow(public, vault.salt, sealed, 0, 0, key_type.capacity, 0, images_only)
        with files.creating(path) as draft:
            keyformat.save(db, row, draft)
