# SPDX-License-Identifier: Apache-2.0
"""A key file's format, as docs/reference/key-file.md gives it, and damage to it."""

import hashlib
import shutil
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from merkleboot import DamagedKeyError, MerklebootError, PassphraseError
from merkleboot.keystore import keyformat, ranges
from merkleboot.keystore.keygen import generate_key
from merkleboot.keystore.status import key_status
from merkleboot.plumbing.journal import Change
from small_keys import BLOB, GMSS, LMS, SLH_DSA, engine_of, listing, load, make, refused, sign
from support import FIXTURES, set_next_index, sql

PAGE = 4096


def index(number):
    return f"{number:025}"


@pytest.mark.parametrize("images_only", [False, True])
def test_new_file_is_as_documented(images_only):
    key = make(passphrase="caf\u0065\u0301", images_only=images_only)
    ((name, public, salt, secret, *numbers, checksum),) = (
        row[:9] for row in sql("k", "SELECT * FROM key")
    )
    assert (name, public) == (LMS, key.public.raw)
    assert numbers == [index(0), index(0), index(32), index(0)]
    text = f"{LMS} 0 0 32 0 16 " + "images " * images_only
    assert checksum == hashlib.sha256(text.encode() + public + salt + secret).digest()
    cipher = ChaCha20Poly1305(hashlib.scrypt("café".encode(), salt=salt, n=16, r=8, p=1, dklen=32))
    assert cipher.decrypt(secret[:12], secret[12:], public) == key.secret
    assert sql("k", "PRAGMA application_id") == [(0x4D4B424B,)]
    assert sql("k", "PRAGMA user_version") == [(1 + images_only,)]
    assert (listing(), Path("k").stat().st_mode & 0o777) == (["k"], 0o600)
    assert key_status(key) == {
        "type": LMS,
        "keyhash": hashlib.sha256(public).hexdigest(),
        "capacity": 32,
        "used": 0,
        "remaining": 32,
        "next_index": 0,
        "encrypted": True,
        "stateless": False,
        "images_only": images_only,
        "stale": False,
    }


def test_key_is_plain_and_signs_anything_unless_asked_otherwise():
    generate_key(Path("plain"), make().public.type)
    row = load("plain").row
    assert (row.salt, row.images_only, row.secret) == (b"", False, load("plain").secret)


def test_taken_name_is_refused_before_the_passphrase_is_asked_for():
    make()
    with refused("k: exists already"):
        make(passphrase=pytest.fail)


@pytest.mark.parametrize("name", ["lms", "gmss"])
def test_file_of_release_0_1_0_goes_on_signing(name):
    shutil.copy(FIXTURES / f"{name}.key", "k")
    assert load().row.next_index == sign() > 0


@pytest.mark.parametrize("key_type", [LMS, GMSS, SLH_DSA])
def test_passphrase_is_asked_for_once_and_before_any_lock(key_type):
    make(key_type, passphrase="words")
    asked = []
    key = load("k", lambda path: asked.append(path) or "words")
    assert not asked
    engine_of(key)
    assert asked == [Path("k")]
    assert engine_of(key).sign(BLOB, b"")[0] == 0
    assert (asked, sign("k", "words")) == ([Path("k")], 1)
    assert load("k", "words").secret[-16:] not in Path("k").read_bytes()


@pytest.mark.parametrize(
    ("passphrase", "cause"), [("other", "wrong passphrase"), ("", "needs a"), (None, "needs a")]
)
def test_nothing_is_spent_without_the_passphrase(passphrase, cause):
    make(passphrase="words")
    with refused(f"^k: {cause}", PassphraseError):
        sign("k", passphrase)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("DELETE FROM key", "key record is malformed"),
        ("INSERT INTO key SELECT * FROM key", "key record is malformed"),
        ("ALTER TABLE key ADD COLUMN signs", "key record is malformed"),
        ("UPDATE key SET secret = 'text'", "key record is malformed"),
        ("PRAGMA user_version = 2", "key record is malformed"),
        ("UPDATE key SET next_index = '1'", "an index is malformed"),
        ("UPDATE key SET next_index = CAST(next_index AS BLOB)", "an index is malformed"),
        (f"UPDATE key SET next_index = '{index(-1)}'", "an index is malformed"),
        (f"UPDATE key SET next_index = '{index(33)}'", "33, is outside its range"),
        (f"UPDATE key SET first_index = '{index(2)}'", "1, is outside its range"),
        (f"UPDATE key SET end_index = '{index(33)}'", "1, is outside its range"),
        (f"UPDATE key SET moved = '{index(1)}'", "do not match their checksum"),
        ("UPDATE key SET secret = zeroblob(length(secret))", "do not match their checksum"),
        (f"UPDATE log SET next_index = '{index(2)}'", "behind its signing log"),
    ],
)
def test_damaged_row(damage, cause):
    make()
    sign()
    sql("k", damage)
    with refused(f"^k: the key file is damaged: .*{cause}$", DamagedKeyError):
        load()


def test_index_that_was_set_back_with_its_checksum():
    make()
    sign(), sign()
    set_next_index("k", 1)
    with refused("behind its signing log", DamagedKeyError):
        load()


def test_limit_to_images_cannot_be_edited_away():
    make(images_only=True)
    sql("k", "UPDATE key SET signs = NULL")
    with refused("malformed", DamagedKeyError):
        load()
    sql("k", "ALTER TABLE key DROP COLUMN signs")
    sql("k", "PRAGMA user_version = 1")
    with refused("checksum", DamagedKeyError):
        load()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("PRAGMA application_id = 7", "a database, but not a merkleboot key file"),
        ("PRAGMA user_version = 0", "key file format 0, but this release reads 1 and 2"),
        ("PRAGMA user_version = 3", "key file format 3, but this release reads 1 and 2"),
        ("UPDATE key SET type = 'sphincs'", "this release does not know key type 'sphincs'"),
    ],
)
def test_file_of_another_program_or_release_is_not_called_damaged(change, cause):
    make()
    sql("k", change)
    with refused(f"^k: {cause}$", MerklebootError):
        load()


@pytest.mark.parametrize("use", [sign, lambda: key_status(load())], ids=["sign", "status"])
def test_damage_in_a_page_that_signing_does_not_read(use):
    make()
    ((number,),) = sql("k", "SELECT rootpage FROM sqlite_master WHERE name = 'link'")
    with Path("k").open("r+b") as file:
        # The count of fragmented bytes, in the page's header.
        file.seek((number - 1) * PAGE + 7)
        file.write(b"\x05")
    with refused("malformed; if it was moved after a crash, its -journal", DamagedKeyError):
        use()


def pages(name, *tables):
    """Return the file's header page, and the first page of each of these tables."""
    data, roots = (
        Path(name).read_bytes(),
        dict(sql(name, "SELECT name, rootpage FROM sqlite_master")),
    )
    return {n: data[(n - 1) * PAGE :][:PAGE] for n in [1, *(roots[table] for table in tables)]}


def belongs(old, new, is_cut_short=False):
    return keyformat.recognize(Change(old, new, is_cut_short))


# The secret of the first GMSS type runs over the page, and that of the second does not.
@pytest.mark.parametrize("key_type", [LMS, GMSS, "gmss-m24-h2w4"])
def test_unmarked_journal_of_a_spent_leaf_belongs_to_the_same_key(key_type):
    make(key_type), make(key_type, "other")
    before = pages("k", "key")
    sign()
    assert belongs(before, pages("k", "key"))
    assert not belongs(before, pages("other", "key"))
    assert not belongs(before | {2: bytes(PAGE)}, before)


def test_unmarked_journal_does_not_belong_to_another_range():
    ranges.split(make(), Path("part"), 4)
    assert not belongs(pages("k", "key"), pages("part", "key"))


def test_unmarked_journal_of_a_logged_signature_belongs_to_a_file_with_that_log():
    make(), make(name="other")
    empty = pages("k", "log")
    sign()
    logged = pages("k", "log")
    assert belongs(logged, logged) and belongs(empty, logged)
    assert not belongs(logged, pages("other", "log"))
    assert belongs(logged, pages("other", "log"), is_cut_short=True)
    del logged[1]
    assert not belongs(logged, logged)
