# SPDX-License-Identifier: Apache-2.0
"""Key files that take milliseconds to make, and faults that need no fork."""

import itertools
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from merkleboot import MerklebootError
from merkleboot.keystore import database, keygen
from merkleboot.keystore.engines import engine_class
from merkleboot.keystore.keyfile import KeyFile, Purpose
from merkleboot.plumbing import journal
from merkleboot.schemes import keytypes

LMS = "lms-sha256_m24_h5_w1"
XMSSMT = "xmssmt-sha2_20/4_192"
GMSS = "gmss-m24-h2w2-h2w2"
SLH_DSA = "slh-dsa-sha2-128f"
BLOB = Purpose("blob", "notes.txt", b"digest")


class Killed(BaseException):
    """Nothing in the library catches this."""


def load(name="k", passphrase=None):
    return KeyFile(Path(name), passphrase)


def make(key_type=LMS, name="k", passphrase=None, images_only=False):
    keygen.generate_key(Path(name), keytypes.by_name(key_type), passphrase, images_only)
    return load(name, passphrase)


def engine_of(key):
    return engine_class(key.public.type)(key)


def sign(name="k", passphrase=None, message=b"message"):
    """Open the key anew, and return the index of a signature that verifies."""
    key = load(name, passphrase)
    index, signature = engine_of(key).sign(BLOB, message)
    assert key.public.verifies_tlv(message, signature)
    if not key.public.type.scheme.is_stateless:
        assert key.public.type.scheme.parse_signature(signature).leaf_index == index
    return index


def check(name="k"):
    key = load(name)
    engine = engine_of(key)
    with key.locked() as update:
        engine.check(update)


def listing():
    return sorted(path.name for path in Path().iterdir() if path.name != "state")


@contextmanager
def refused(cause, kind=MerklebootError):
    """Expect exactly this kind of error, and no change to the files of the current folder."""

    def snapshot():
        return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}

    before = snapshot()
    with pytest.raises(kind, match=cause) as caught:
        yield
    assert caught.type is kind
    assert snapshot() == before


def waits():
    """Expect a wait for a lock, which tests/keystore/conftest.py turns into a failure."""
    return pytest.raises(pytest.fail.Exception, match="waited for a lock")


@contextmanager
def unwritable(path):
    """The first write to this database fails, even for root, as its journal cannot be made."""
    link = journal.beside(Path(path))
    link.symlink_to("no such folder/journal")
    try:
        yield
    finally:
        link.unlink(missing_ok=True)


@contextmanager
def meanwhile(owner, name, event):
    """Let something happen just before the next call of a function."""
    real = getattr(owner, name)
    with pytest.MonkeyPatch.context() as patch:

        def late(*arguments):
            patch.undo()
            event()
            return real(*arguments)

        patch.setattr(owner, name, late)
        yield
        assert getattr(owner, name) is real, "it was never called"


def raising(error):
    def fail(*_arguments):
        raise error

    return fail


@contextmanager
def after_commit(number, event):
    """Let something happen once a key file has made this commit, counted from 0."""
    commits, commit = itertools.count(), database.Transaction.commit

    def followed(db):
        commit(db)
        if db.path.suffix != ".db" and next(commits) == number:
            event()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database.Transaction, "commit", followed)
        yield


def crash_in(path, statement):
    """Commit as release 0.1.0 did, with no mark, but stop short of deleting the journal."""
    name = journal.beside(Path(path))
    with closing(sqlite3.connect(path)) as db:
        db.execute(statement)
        with name.open("rb") as live:
            db.commit()
            name.write_bytes(live.read())
