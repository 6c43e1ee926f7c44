# SPDX-License-Identifier: Apache-2.0
"""Key files that are renamed, linked or swapped, and the journals that a crash leaves behind."""

import os
import shutil
import signal
from pathlib import Path

import pytest

import merkleboot
from faults import die_in_commit, forget_records, fork, in_quick_folder, wait
from merkleboot import DamagedKeyError, MerklebootError
from merkleboot.keystore import database
from merkleboot.schemes.lms import LmsSigner
from support import sql

LMS, GMSS = "lms-sha256_m24_h5_w1", "gmss-m24-h4w2-h3w3"
STRAY = "is the journal of another file"

each_release = pytest.mark.parametrize("is_marked", [True, False], ids=["marked", "0.1.0"])
# The first commit of a signature spends its leaf, and the second logs it.
each_commit = pytest.mark.parametrize("commit", [0, 1])


@pytest.fixture(autouse=True)
def folder():
    with in_quick_folder():
        yield


def sign(key):
    forget_records()
    Path("blob").write_bytes(os.urandom(9))
    merkleboot.sign_blob(key, "blob", "signature")
    return merkleboot.key_log(key)[-1]["index"]


def kill(work, commit=0, pages=1 << 20, is_marked=True):
    def run():
        if not is_marked:
            database.Transaction.mark = lambda db: db.execute("PRAGMA user_version = 1")
        die_in_commit(commit, pages)
        work()

    assert wait(fork(run)) in (-signal.SIGKILL, -signal.SIGXFSZ)


def killed_sign(key, commit=0, pages=1 << 20, is_marked=True):
    if not is_marked:
        unmark(key)
    kill(lambda: sign(key), commit, pages, is_marked)
    assert Path(f"{key}-journal").read_bytes()[0] == 0xD9


def unmark(key, counter=7):
    """Make a file look as release 0.1.0 leaves it, with a change counter that tells nothing."""
    data = bytearray(Path(key).read_bytes())
    data[48:52] = bytes(4)
    data[24:28] = data[92:96] = counter.to_bytes(4, "big")
    Path(key).write_bytes(data)


@each_release
@each_commit
@pytest.mark.parametrize("key_type", [LMS, GMSS])
def test_own_journal_undoes_a_commit_that_was_cut_at_any_page(key_type, commit, is_marked):
    merkleboot.generate_key("start", key_type)
    sign("start")
    for pages in range(Path("start").stat().st_size // 4096 + 3):
        shutil.copy("start", "k")
        killed_sign("k", commit, pages, is_marked)
        assert sign("k") == 1 + commit
        assert sql("k", "PRAGMA integrity_check") == [("ok",)]


@each_release
@each_commit
@pytest.mark.parametrize("successor", ["split", "other key", "other gmss key"])
def test_journal_is_never_played_into_the_next_file_of_its_name(successor, commit, is_marked):
    key_type = GMSS if "gmss" in successor else LMS
    merkleboot.generate_key("k", key_type)
    if successor == "split":
        merkleboot.split_key("k", "next", 8)
    else:
        merkleboot.generate_key("next", key_type)
    if not is_marked:
        unmark("next", 7 + commit)
    killed_sign("k", commit, is_marked=is_marked)
    Path("k").rename("moved")
    Path("next").rename("k")
    before = Path("k").read_bytes()
    for use in (merkleboot.key_status, merkleboot.public_key, sign):
        with pytest.raises(MerklebootError, match=f"k-journal {STRAY}"):
            use("k")
    assert Path("k").read_bytes() == before
    Path("k-journal").rename("moved-journal")
    assert (sign("k"), sign("moved")) == (0, commit + (8 if successor == "split" else 0))


@each_release
@pytest.mark.parametrize("pages", [0, 1, 1 << 20])
@pytest.mark.parametrize("use", [sign, lambda key: merkleboot.advance_key(key, to=1)])
def test_journal_cannot_turn_back_a_file_that_was_used_under_another_name(use, pages, is_marked):
    merkleboot.generate_key("k", LMS)
    killed_sign("k", 0, pages, is_marked)
    Path("k").rename("away")
    use("away")
    Path("away").rename("k")
    with pytest.raises(MerklebootError, match=STRAY):
        sign("k")
    Path("k-journal").unlink()
    assert sign("k") > 0


def test_half_a_commit_without_its_journal_is_refused_or_sound():
    merkleboot.generate_key("start", LMS)
    sign("start")
    refusals = 0
    for pages in range(8):
        shutil.copy("start", "k")
        killed_sign("k", 0, pages)
        Path("k").rename("moved")
        try:
            assert sign("moved") in (1, 2)
            Path("k-journal").unlink()
        except DamagedKeyError as error:
            assert "its -journal must move with it" in str(error)
            Path("k-journal").rename("moved-journal")
            assert sign("moved") == 1
            refusals += 1
        assert sql("moved", "PRAGMA integrity_check") == [("ok",)]
    assert refusals


@pytest.mark.parametrize("suffix", ["-journal", "-wal"])
def test_no_key_is_made_beside_a_journal_and_nothing_takes_a_journals_name(suffix):
    merkleboot.generate_key("k", LMS)
    Path(f"new{suffix}").write_bytes(b"left behind")
    for cause, call in (
        ("taken for its journal", lambda: merkleboot.generate_key("new", LMS)),
        ("taken for its journal", lambda: merkleboot.split_key("k", "new", 1)),
        ("kept for the journal", lambda: merkleboot.split_key("k", f"k{suffix}", 1)),
        ("kept for the journal", lambda: merkleboot.sign_blob("k", __file__, f"k{suffix}")),
    ):
        with pytest.raises(MerklebootError, match=cause):
            call()
    Path(f"new{suffix}").rename(f"k{suffix}")
    with pytest.raises(MerklebootError, match=STRAY):
        sign("k")
    Path(f"k{suffix}").unlink()
    assert sign("k") == 0


def test_file_left_in_wal_mode_returns_to_a_rollback_journal():
    merkleboot.generate_key("k", LMS)
    sql("k", "PRAGMA journal_mode = WAL")
    assert (sign("k"), sql("k", "PRAGMA journal_mode")) == (0, [("delete",)])


def test_key_with_a_hard_link_is_read_but_not_written():
    merkleboot.generate_key("k", LMS)
    os.link("k", "twin")
    for name in ("k", "twin"):
        with pytest.raises(MerklebootError, match="hard link"):
            sign(name)
        assert merkleboot.key_status(name)["used"] == 0
    # The second name that a killed keygen leaves.
    Path("twin").rename(".merkleboot-0123.tmp")
    assert (sign("k"), Path("k").stat().st_nlink) == (0, 1)


def test_symbolic_link_leads_to_the_files_own_journal():
    merkleboot.generate_key("k", LMS)
    Path("link").symlink_to("k")
    kill(lambda: sign("link"), pages=3)
    assert sign("k") == 0


def during_search(monkeypatch, event):
    real = LmsSigner.sign
    monkeypatch.setattr(LmsSigner, "sign", lambda *a: (monkeypatch.undo(), event(), real(*a))[2])


def test_link_that_is_pointed_elsewhere_during_a_search(monkeypatch):
    for name in ("old", "new"):
        merkleboot.generate_key(name, LMS)
    sign("new")
    before = Path("new").read_bytes()
    Path("current").symlink_to("old")
    during_search(monkeypatch, lambda: (Path("current").unlink(), os.symlink("new", "current")))  # noqa: PTH211
    sign("current")
    merkleboot.verify_blob("old", "blob", "signature")
    assert (merkleboot.key_log("old")[0]["signed"], Path("new").read_bytes()) == (True, before)


@pytest.mark.parametrize("successor", ["other key", "older copy", "copy that went on"])
def test_file_that_is_replaced_during_a_search(monkeypatch, successor):
    merkleboot.generate_key("k", LMS)
    if successor == "other key":
        merkleboot.generate_key("next", LMS)
    else:
        shutil.copy("k", "next")
    if successor != "older copy":
        sign("next")
        Path("signature").unlink()
    before = Path("next").read_bytes()
    during_search(monkeypatch, lambda: Path("next").replace("k"))
    with pytest.raises(MerklebootError, match="replaced by"):
        sign("k")
    assert (Path("k").read_bytes(), Path("signature").exists()) == (before, False)


def test_output_does_not_replace_a_key_that_took_its_name_during_the_search(monkeypatch):
    merkleboot.generate_key("k", LMS)
    during_search(monkeypatch, lambda: merkleboot.split_key("k", "signature", 4))
    with pytest.raises(MerklebootError, match="would overwrite a key"):
        sign("k")
    assert merkleboot.key_status("signature")["remaining"] == 4


def test_unfinished_split_is_announced_and_survives_other_work_and_a_moved_folder(caplog):
    merkleboot.generate_key("k", LMS)
    Path("usb").mkdir()
    kill(lambda: merkleboot.split_key("k", "usb/safe", 8), commit=1)
    merkleboot.key_status("k")
    assert "usb/safe is unfinished" in caplog.text
    assert sign("k") == 8
    merkleboot.split_key("k", "usb/site", 2)
    Path("usb").rename("mounted elsewhere")
    with pytest.raises(MerklebootError, match="run 'split -n 8' again"):
        merkleboot.split_key("k", "mounted elsewhere/safe", 9)
    merkleboot.split_key("k", "mounted elsewhere/safe", 8)
    assert (sign("mounted elsewhere/safe"), sign("k")) == (0, 11)


@pytest.mark.slow
def test_unfinished_provisioning_keeps_its_seeds_under_the_passphrase():
    def provision(passphrase):
        geometry = {"size": 0x8000, "sector_size": 4096, "write_size": 4}
        merkleboot.provision("k", "flash.bin", **geometry, passphrase=passphrase)

    merkleboot.generate_key("k", GMSS, passphrase="words")
    kill(lambda: provision("words"), commit=1)
    ((missing,),) = sql("k", "SELECT missing FROM handover")
    with pytest.raises(merkleboot.PassphraseError):
        provision("wrong")
    provision("words")
    assert any(Path("flash.bin").read_bytes())
    assert missing[-32:] not in Path("k").read_bytes()
