# SPDX-License-Identifier: Apache-2.0
"""What each kind of key keeps beside its index, and how it meets damage and faults."""

import dataclasses
import shutil
import sqlite3
from contextlib import closing

import pytest

import images
from merkleboot import DamagedKeyError, ExhaustedKeyError, _native
from merkleboot.keystore import ranges, treestore
from merkleboot.schemes import gmss, keytypes
from merkleboot.schemes.lms import LmsSigner
from merkleboot.schemes.slh_dsa import SlhDsaSigner
from merkleboot.schemes.trees import Tree
from merkleboot.signers.key_file import Request
from small_keys import (
    BLOB,
    GMSS,
    LMS,
    SLH_DSA,
    XMSSMT,
    Killed,
    check,
    engine_of,
    load,
    make,
    meanwhile,
    raising,
    refused,
    sign,
)
from support import set_next_index, sql

ZEROS = "UPDATE tree SET nodes = zeroblob(length(nodes))"


def test_leaf_is_spent_before_its_signature_exists():
    make()
    with pytest.raises(Killed), meanwhile(LmsSigner, "sign", raising(Killed)):
        sign()
    assert sign() == 1


@pytest.mark.parametrize(("key_type", "effort"), [(LMS, 2), (GMSS, 0), (SLH_DSA, 0)])
def test_log_shows_effort_only_where_it_buys_something(key_type, effort):
    key = make(key_type)
    Request(key, "image", bytes(32), effort=2).sign()
    assert key.log()[0]["effort"] == effort


def test_counter_is_added_only_with_effort():
    key = make(XMSSMT)
    signed = (engine_of(key).sign(BLOB._replace(effort=each), bytes(32)) for each in (None, 0, 1))
    assert [len(value) - key.public.type.signature_size for _, value in signed] == [0, 0, 8]


@pytest.mark.parametrize("use", [check, sign])
@pytest.mark.parametrize("key_type", [LMS, SLH_DSA])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (f"{ZEROS} WHERE height = 1", "does not lead to its public key"),
        ("DELETE FROM tree WHERE height = 1", "lacks a node"),
        ("UPDATE tree SET nodes = substr(nodes, 1, 30) WHERE height = 0", "lacks a node"),
    ],
)
def test_damaged_tree_cache_spends_no_leaf(key_type, damage, cause, use):
    make(key_type)
    sql("k", damage)
    with refused(cause, DamagedKeyError):
        use()


@pytest.mark.parametrize("key_type", [LMS, SLH_DSA])
def test_tree_cache_that_is_sound_in_itself_but_has_another_root(key_type):
    key = make(key_type)
    signer = key.public.type.scheme.signer(key.public, key.secret)
    top = Tree.top(key.public.type)
    leaves = signer.build_rows(top)[0]
    for height, row in enumerate(signer.rows_over(top, images.flip(leaves, len(leaves) - 1))):
        sql("k", "UPDATE tree SET nodes = ? WHERE height = ?", row, height)
    with refused("does not lead to its public key", DamagedKeyError):
        check()


def test_large_tree_is_stored_512_nodes_to_a_row():
    rows = [
        b"".join(b"%11d,%12d" % (height, number) for number in range(1024 >> height))
        for height in range(11)
    ]
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(treestore.SCHEMA)
        store = treestore.TreeStore(db, keytypes.by_name("xmss-sha2_10_192"))
        store.add(Tree(0, 0), rows)
        assert store.rows(Tree(0, 0)) == rows
        assert db.execute("SELECT chunk, nodes FROM tree WHERE height = 0").fetchall() == [
            (0, rows[0][: 512 * 24]),
            (1, rows[0][512 * 24 :]),
        ]


def test_gmss_key_signs_to_its_end_and_keeps_no_old_state():
    make(GMSS)
    for index in range(16):
        before = load().secret
        assert sign() == index
        assert load().secret != before
    with refused("all 16 signatures are spent", ExhaustedKeyError):
        sign()


@pytest.fixture
def growth(monkeypatch):
    """Make a GMSS key that must grow before it signs, and list the states that are grown."""
    ranges.advance(make(GMSS), 5, [])
    seen, grow = [], gmss.grow
    monkeypatch.setattr(gmss, "grow", lambda *a: seen.append(a[1]) or grow(*a))
    return seen


def test_gmss_key_grows_once_after_a_skip(growth):
    index = load().row.next_index
    assert index >= 5
    assert (sign(), sign(), len(growth)) == (index, index + 1, 1)


def test_gmss_state_that_another_signer_overtook_is_thrown_away(growth):
    index = load().row.next_index
    with meanwhile(gmss, "grow", sign):
        assert sign() == index + 1


@pytest.mark.parametrize("wrong", ["index", "key", "bytes"])
def test_gmss_state_that_does_not_fit_its_file(wrong):
    key = make(GMSS)
    engine = engine_of(key)
    if wrong == "index":
        set_next_index("k", 1)
    else:
        state = make(GMSS, "other").secret if wrong == "key" else b"no state"
        with closing(sqlite3.connect("k")) as db, db:
            dataclasses.replace(key.row, secret=state).write(db)
    with refused("the key file is damaged", DamagedKeyError), key.locked() as update:
        engine.check(update)
    with refused("the key file is damaged", DamagedKeyError):
        engine.sign(BLOB, b"")


def test_gmss_key_whose_generation_fails_leaves_no_file(monkeypatch):
    monkeypatch.setattr(_native, "gmss_grow", raising(ValueError("a fault")))
    with refused("key generation failed: a fault"):
        make(GMSS)


def test_slh_dsa_keeps_each_link_once():
    make(SLH_DSA)
    assert (sign(), sign()) == (0, 1)
    assert sql("k", "SELECT layer FROM link ORDER BY layer") == [(layer,) for layer in range(21)]


def test_slh_dsa_signature_that_does_not_verify_leaves_no_link(monkeypatch):
    make(SLH_DSA)
    real = _native.slh_dsa_sign_root
    monkeypatch.setattr(_native, "slh_dsa_sign_root", lambda *a: images.flip(real(*a), 5))
    with refused("does not verify and was not released", DamagedKeyError):
        sign()


def test_slh_dsa_tree_that_comes_out_differently_is_not_released(monkeypatch):
    make(SLH_DSA)
    shutil.copy("k", "unused")
    sign()
    real = SlhDsaSigner.build_trees

    def faulty(signer, trees):
        # A leaf beside the one that signs changes the root, and leaves the signature valid.
        *lower, last = real(signer, trees)
        leaf = (trees[-2].number + 1) % 8
        return [*lower, signer.rows_over(trees[-1], images.flip(last[0], 16 * leaf))]

    monkeypatch.setattr(SlhDsaSigner, "build_trees", faulty)
    assert sign("unused") == 0
    with refused("a tree came out differently", DamagedKeyError):
        sign()
