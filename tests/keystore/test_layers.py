# SPDX-License-Identifier: Apache-2.0
"""XMSS^MT: each upper leaf signs once, and its signature is kept."""

import hashlib
import shutil

import pytest

import images
from merkleboot import DamagedKeyError, ExhaustedKeyError, advance_key, split_key
from merkleboot.schemes.xmss import XmssSigner
from small_keys import XMSSMT, Killed, make, meanwhile, raising, refused, sign
from support import set_next_index, sql, used


@pytest.fixture(autouse=True)
def upper_leaves(folder, monkeypatch):
    """Make a key of four layers of height 5, and list each use of an upper leaf."""
    seen, real = [], XmssSigner.sign_root

    def spy(signer, tree, leaf, root):
        assert (*tree, leaf) not in seen, "an upper leaf signs twice"
        seen.append((*tree, leaf))
        return real(signer, tree, leaf, root)

    monkeypatch.setattr(XmssSigner, "sign_root", spy)
    make(XMSSMT)
    return seen


def trees(name, table):
    return sql(name, f"SELECT DISTINCT layer, number FROM {table} ORDER BY layer, number")


def test_reloaded_at_each_signature_across_every_kind_of_border(upper_leaves):
    assert upper_leaves == [(3, 0, 0), (2, 0, 0), (1, 0, 0)]
    assert [sign() for _ in range(34)] == list(range(34))
    assert upper_leaves[3:] == [(1, 0, 1)]
    for border in (1 << 10, 1 << 15):
        set_next_index("k", border - 2)
        assert [sign() for _ in range(4)] == list(range(border - 2, border + 2))
    assert upper_leaves[-3:] == [(3, 0, 1), (2, 1, 0), (1, 32, 0)]
    assert len(upper_leaves) == len(trees("k", "link"))
    assert trees("k", "tree") == [(0, 1024), (1, 32), (2, 1), (3, 0)]


def test_link_is_as_documented():
    ((link, checksum),) = sql("k", "SELECT signature, checksum FROM link WHERE layer = 2")
    assert checksum == hashlib.sha256(b"2 0 " + link).digest()


def test_split_leaves_no_upper_leaf_to_both_files():
    set_next_index("k", 32)
    assert sign() == 32
    split_key("k", "site", 40)
    split_key("k", "safe", (1 << 15) + 1)
    assert trees("site", "link") == [(0, 1), (1, 0), (2, 0)]
    assert (sign("site"), sign("safe"), sign()) == (33, 1 << 15, 3 << 15)
    set_next_index("site", (1 << 15) - 1)
    assert sign("site") == (1 << 15) - 1
    with refused("exhausted", ExhaustedKeyError):
        sign("site")


def test_split_file_misses_a_link_that_its_parent_released():
    sign()
    split_key("k", "site", 1)
    sql("site", "DELETE FROM link WHERE layer = 0")
    with refused("is missing", DamagedKeyError):
        sign("site")


def test_tree_that_was_split_off_while_being_built_is_not_signed():
    set_next_index("k", 32)
    with meanwhile(XmssSigner, "build_rows", lambda: split_key("k", "site", 1)):
        assert sign() == 1 << 15
    assert sign("site") == 32


def test_tree_that_was_left_behind_while_being_built_is_not_stored():
    set_next_index("k", 32)
    with meanwhile(XmssSigner, "build_rows", lambda: (set_next_index("k", 64), sign())):
        assert sign() == 65
    assert trees("k", "tree")[0] == (0, 2)


def killed_before_the_link():
    with pytest.raises(Killed), meanwhile(XmssSigner, "sign_root", raising(Killed)):
        sign()


@pytest.mark.parametrize(("rival", "index"), [(sign, 33), (killed_before_the_link, 32)])
def test_tree_that_another_signer_stored_meanwhile_is_used(rival, index):
    set_next_index("k", 32)
    with meanwhile(XmssSigner, "build_rows", rival):
        assert sign() == index


def test_tree_is_on_disk_before_its_root_is_signed_and_is_not_built_again(monkeypatch):
    set_next_index("k", 32)
    killed_before_the_link()
    monkeypatch.setattr(XmssSigner, "build_rows", raising(AssertionError("built again")))
    assert sign() == 32


@pytest.mark.parametrize(
    ("lost_at", "restart"), [(5, 6), (31, 64), (40, 64), (1030, 2048), ((1 << 15) + 1, 2 << 15)]
)
def test_advance_gives_up_the_trees_that_a_lost_copy_signed(lost_at, restart):
    shutil.copy("k", "old")
    set_next_index("k", lost_at)
    sign()
    advance_key("old")
    assert sign("old") == restart


@pytest.mark.parametrize(
    ("index", "is_linked", "restart"), [(32, True, 64), (33, True, 40), (33, False, 64)]
)
def test_advance_stays_in_a_tree_only_if_its_link_has_been_used(index, is_linked, restart):
    set_next_index("k", 32)
    if is_linked:
        sign()
        sql("k", "DELETE FROM log")
    set_next_index("k", index)
    advance_key("k", to=40)
    assert used("k") == restart


def test_last_signature():
    set_next_index("k", (1 << 20) - 1)
    assert sign() == (1 << 20) - 1
    with refused("exhausted", ExhaustedKeyError):
        sign()


@pytest.mark.parametrize("layer", [0, 1, 2])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("UPDATE link SET signature = zeroblob(length(signature))", "does not match its checksum"),
        ("DELETE FROM link", "is missing"),
    ],
)
def test_damaged_link_is_refused_and_not_made_again(layer, damage, cause):
    sign()
    sql("k", f"{damage} WHERE layer = {layer}")
    with refused(cause, DamagedKeyError):
        sign()


def test_faulty_upper_signature_is_not_kept(monkeypatch):
    real = XmssSigner.sign_root
    monkeypatch.setattr(
        XmssSigner, "sign_root", lambda *arguments: [images.flip(v, 5) for v in real(*arguments)]
    )
    set_next_index("k", 32)
    with pytest.raises(DamagedKeyError, match="new tree does not verify"):
        sign()
    assert (used("k"), len(trees("k", "link"))) == (32, 3)
