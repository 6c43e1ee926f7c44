# SPDX-License-Identifier: Apache-2.0
"""XMSS^MT: each upper leaf signs once, and its signature is kept."""

import shutil
from pathlib import Path

import pytest

import images
import merkleboot
from merkleboot.keystore.keyfile import KeyFile
from merkleboot.schemes.xmss import XmssSigner
from merkleboot.signers.key_file import Request
from support import set_next_index, sql, used

KEY = Path("mt")
SIGN = ("sign-blob", "-k", KEY, "app.bin", "signature")


@pytest.fixture
def upper_leaves(cli, monkeypatch):
    """Make a key of four layers of height 5, and list each use of an upper leaf."""
    seen, real = [], XmssSigner.sign_root

    def spy(signer, tree, leaf, root):
        seen.append((*tree, leaf))
        return real(signer, tree, leaf, root)

    monkeypatch.setattr(XmssSigner, "sign_root", spy)
    cli("keygen", "-k", KEY, "-t", "xmssmt-sha2_20/4_192")
    return seen


def sign_next(path=KEY):
    key = KeyFile(path)
    message = f"{path} {key.used}".encode()
    signature = Request(key, "blob", message).sign()
    assert key.public.verifies(message, signature)
    return int.from_bytes(signature[:3], "big")


def test_reloaded_at_each_signature_across_every_kind_of_border(upper_leaves):
    assert [sign_next() for _ in range(66)] == list(range(66))
    assert upper_leaves == [(3, 0, 0), (2, 0, 0), (1, 0, 0), (1, 0, 1), (1, 0, 2)]
    for border in (1 << 10, 1 << 15):
        set_next_index(KEY, border - 2)
        assert [sign_next() for _ in range(4)] == list(range(border - 2, border + 2))
    assert upper_leaves[-3:] == [(3, 0, 1), (2, 1, 0), (1, 32, 0)]
    assert len(set(upper_leaves)) == len(upper_leaves) == len(sql(KEY, "SELECT * FROM link"))


def test_split_leaves_no_upper_leaf_to_both_files(cli, upper_leaves):
    assert sign_next() == 0
    cli("split", "-k", KEY, "-n", 40, "site")
    cli("split", "-k", KEY, "-n", (1 << 15) + 1, "safe")
    assert [sign_next(Path("site")) for _ in range(33)] == list(range(1, 34))
    assert (sign_next(Path("safe")), sign_next()) == (1 << 15, 3 << 15)
    set_next_index("site", (1 << 15) - 1)
    assert sign_next(Path("site")) == (1 << 15) - 1
    cli.refuses("exhausted", "sign-blob", "-k", "site", "app.bin", "signature")
    assert len(set(upper_leaves)) == len(upper_leaves)


def test_split_file_misses_a_link_that_its_parent_released(cli, upper_leaves):
    sign_next()
    cli("split", "-k", KEY, "-n", 1, "site")
    sql("site", "DELETE FROM link WHERE layer = 0")
    cli.refuses("is missing", "sign-blob", "-k", "site", "app.bin", "signature")


def test_tree_that_was_split_off_while_being_built_is_not_signed(cli, upper_leaves, monkeypatch):
    set_next_index(KEY, 32)
    real = XmssSigner.build_rows

    def split_meanwhile(signer, tree):
        if not Path("site").exists():
            merkleboot.split_key(KEY, "site", 1)
        return real(signer, tree)

    monkeypatch.setattr(XmssSigner, "build_rows", split_meanwhile)
    assert (sign_next(), sign_next(Path("site"))) == (1 << 15, 32)
    assert len(set(upper_leaves)) == len(upper_leaves)


@pytest.mark.parametrize(
    ("lost_at", "restart"), [(5, 6), (31, 64), (40, 64), (1030, 2048), ((1 << 15) + 1, 2 << 15)]
)
def test_advance_gives_up_the_trees_that_a_lost_copy_signed(cli, upper_leaves, lost_at, restart):
    sign_next()
    shutil.copy(KEY, "old")
    set_next_index(KEY, lost_at)
    sign_next()
    cli("advance", "-k", "old")
    assert sign_next(Path("old")) == restart
    assert len(set(upper_leaves)) == len(upper_leaves)


def test_last_signature(cli, upper_leaves):
    set_next_index(KEY, (1 << 20) - 1)
    assert sign_next() == (1 << 20) - 1
    cli.refuses("exhausted", *SIGN)


@pytest.mark.parametrize("layer", [0, 1, 2])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("UPDATE link SET signature = zeroblob(length(signature))", "does not match its checksum"),
        ("DELETE FROM link", "is missing"),
    ],
)
def test_damaged_link_is_refused_and_not_made_again(cli, upper_leaves, layer, damage, cause):
    sign_next()
    sql(KEY, f"{damage} WHERE layer = {layer}")
    cli.refuses(cause, *SIGN)
    assert len(upper_leaves) == 3


def test_faulty_upper_signature_is_not_kept(cli, upper_leaves, monkeypatch):
    real = XmssSigner.sign_root
    monkeypatch.setattr(
        XmssSigner, "sign_root", lambda *arguments: [images.flip(v, 5) for v in real(*arguments)]
    )
    set_next_index(KEY, 32)
    result = cli.run(*SIGN)
    assert (result.status, "new tree does not verify" in result.err) == (1, True)
    assert (used(KEY), len(sql(KEY, "SELECT * FROM link"))) == (32, 3)
