# SPDX-License-Identifier: Apache-2.0
"""Quick tests of the key store alone. They are the ones that its mutants meet."""

import pytest
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from faults import in_quick_folder
from merkleboot.keystore import vault
from merkleboot.plumbing import locks


@pytest.fixture(autouse=True)
def folder(new_machine, monkeypatch):
    """An empty current folder. Waiting for a lock fails the test, and scrypt's N is 2^4."""
    monkeypatch.setattr(locks, "pause", lambda _tries: pytest.fail("waited for a lock"))
    monkeypatch.setattr(
        vault, "Scrypt", lambda salt, size, n, r, p: Scrypt(salt, size, n >> 13, r, p)
    )
    with in_quick_folder() as path:
        yield path
