# SPDX-License-Identifier: Apache-2.0
"""The library beside threads, forks, and other processes that sign the same input."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import merkleboot
from faults import fork, in_quick_folder, wait
from merkleboot.keystore import database
from merkleboot.keystore.keyfile import KeyFile
from merkleboot.plumbing import files, locks
from merkleboot.schemes.lms import LmsSigner
from merkleboot.signers.key_file import Request
from support import FIXTURES, RAW_OPTIONS, record_of

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's locks")


@pytest.fixture(autouse=True)
def key():
    with in_quick_folder():
        for name in ("k", "other"):
            merkleboot.generate_key(name, "lms-sha256_m24_h5_w1")
        Path("blob").write_text("text")
        yield


def is_locked(path):
    """Whether another process finds SQLite's write lock taken."""
    script = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('BEGIN IMMEDIATE')"
    result = subprocess.run([sys.executable, "-S", "-c", script, path], capture_output=True)
    return b"database is locked" in result.stderr


@contextmanager
def locked_by_a_thread():
    is_in, may_leave = threading.Event(), threading.Event()

    def hold():
        with KeyFile(Path("k")).locked():
            is_in.set()
            may_leave.wait(30)

    thread = threading.Thread(target=hold)
    thread.start()
    assert is_in.wait(30)
    try:
        yield may_leave
    finally:
        may_leave.set()
        thread.join()


def sign_image(source="blob", words=(), **options):
    words = [*RAW_OPTIONS, *map(str, words)]
    merkleboot.sign_image("other", source, "out", imgtool_options=words, effort=0, **options)


USES = {
    "key": merkleboot.key_status,
    "blob": lambda path: merkleboot.sign_blob("other", path, "out"),
    "signature": lambda path: merkleboot.verify_blob("other", "blob", path),
    "output": lambda path: merkleboot.sign_blob("other", "blob", path),
    "image": merkleboot.image_info,
    "binary": sign_image,
    "after": lambda path: sign_image(after=path),
    "revoke": lambda path: sign_image(revoke=path),
    "audit": lambda path: merkleboot.audit(path.parent),
    "encrypt": lambda path: sign_image(words=["--encrypt", path]),
    "fix-sig": lambda path: sign_image(words=["--fix-sig", path, "--fix-sig-pubkey", "k"]),
    "read": files.read,
    "read_lines": lambda path: files.read_lines(path, "text"),
    "is_database": files.is_database,
    "check_output": files.check_output,
}


def attempt(use, path):
    with suppress(merkleboot.MerklebootError):
        USES[use](path)


@pytest.mark.parametrize("use", USES)
def test_no_use_of_a_locked_file_drops_another_threads_lock(use):
    paths = [Path("k"), record_of("k")]
    with ThreadPoolExecutor() as pool, locked_by_a_thread():
        futures = [pool.submit(attempt, use, path) for path in paths]
        time.sleep(0.03)
        assert all(map(is_locked, paths))
    assert [future.result() for future in futures] == [None, None]
    assert not is_locked("k")


def test_reading_a_locked_file_keeps_this_threads_own_lock():
    with KeyFile(Path("k")).locked():
        files.read(Path("k"))
        assert is_locked("k")


@linux_only
def test_signers_stay_apart_when_the_callers_own_code_drops_sqlites_lock():
    script = (
        "import merkleboot; from merkleboot.keystore import database;"
        "database.LOCK_WAIT_SECONDS = 0.05;"
        "merkleboot.key_log('k')"
    )
    with KeyFile(Path("k")).locked():
        Path("k").read_bytes()
        assert not is_locked("k")
        result = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert b"database is locked" in result.stderr


def test_fork_while_a_thread_holds_the_key(monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 2)
    with locked_by_a_thread() as may_leave:
        threading.Timer(0.1, may_leave.set).start()
        child = fork(merkleboot.sign_blob, "k", "blob", "signature")
    assert wait(child) == 0


def test_fork_while_a_thread_waits_for_a_passphrase():
    shutil.copy(FIXTURES / "encrypted.key", "locked")
    is_asking, may_answer = threading.Event(), threading.Event()

    def ask(_path):
        is_asking.set()
        may_answer.wait(30)
        return ""

    def sign():
        signal.alarm(5)
        merkleboot.sign_blob("k", "blob", "signature")

    with ThreadPoolExecutor() as pool:
        pool.submit(merkleboot.sign_blob, "locked", "blob", "theirs", passphrase=ask)
        assert is_asking.wait(30)
        child = fork(sign)
        may_answer.set()
    assert wait(child) == 0


@contextmanager
def searching_elsewhere(before_search=lambda: None):
    """Yield a process that has spent a leaf on `blob`, and goes on once something waits for it."""

    def search(*arguments, real=LmsSigner.sign):
        before_search()
        Path("searching").touch()
        while not Path("waiting").exists():
            time.sleep(0.01)
        return real(*arguments)

    def work():
        os.environ["XDG_STATE_HOME"] += "-of-another-user"
        LmsSigner.sign = search
        merkleboot.sign_blob("k", "blob", "theirs")

    child = fork(work)
    try:
        while not Path("searching").exists():
            time.sleep(0.01)
        yield child
    finally:
        Path("waiting").touch()
        wait(child)


@linux_only
@pytest.mark.parametrize("index", [0, 31], ids=["first leaf", "last leaf"])
def test_two_processes_spend_one_leaf_on_one_input(monkeypatch, index):
    merkleboot.advance_key("k", to=index)
    with searching_elsewhere():
        monkeypatch.setattr(locks, "pause", lambda _tries: Path("waiting").touch())
        merkleboot.sign_blob("k", "blob", "ours")
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()
    assert merkleboot.key_status("k")["next_index"] == index + 1


def test_two_requests_from_before_either_signed_spend_one_leaf():
    first, second = (Request(KeyFile(Path("k")), "blob", b"text") for _ in range(2))
    assert (first.sign(), merkleboot.key_status("k")["used"]) == (second.sign(), 1)


def test_longer_signature_than_was_promised_is_not_returned():
    merkleboot.generate_key("xmss", "xmssmt-sha2_20/4_192")
    plain, searched = (Request(KeyFile(Path("xmss")), "image", bytes(32), e) for e in (0, 1))
    assert len(searched.sign()) > plain.size
    with pytest.raises(merkleboot.MerklebootError, match="at another effort"):
        plain.sign()


def test_another_input_does_not_wait_for_a_search():
    with searching_elsewhere():
        merkleboot.sign_blob("k", __file__, "ours")
        assert not Path("theirs").exists()


@linux_only
def test_killed_signer_holds_up_nobody_though_its_fork_lives_on():
    def outlive():
        deadline = time.monotonic() + 10
        while Path("blob").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        if Path("blob").exists():
            Path("waited in vain").touch()

    with searching_elsewhere(lambda: fork(outlive)) as child:
        os.kill(child, signal.SIGKILL)
        merkleboot.sign_blob("k", "blob", "ours")
    assert not Path("waited in vain").exists()
    assert [entry["signed"] for entry in merkleboot.key_log("k")] == [False, True]
