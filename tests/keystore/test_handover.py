# SPDX-License-Identifier: Apache-2.0
"""Indices on their way to another file are never in both, and never in neither."""

import errno
import re
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import merkleboot
from merkleboot import DamagedKeyError, ExhaustedKeyError, MerklebootError, PassphraseError
from merkleboot.keystore import database, handover, keyformat, ranges
from merkleboot.plumbing import files
from small_keys import (
    GMSS,
    Killed,
    after_commit,
    listing,
    load,
    make,
    meanwhile,
    raising,
    refused,
    sign,
)
from support import set_next_index, sql, used

ADVICE = "part is unfinished, and nothing is lost: keep .* and run 'split -n 4' again"
FULL = OSError(errno.ENOSPC, "No space left on device")
BROKEN = sqlite3.OperationalError("disk I/O error")
# The key file's commits in a handover.
GIVEN_UP, FILLED = 0, 1


def split(target="part", count=4, name="k"):
    ranges.split(load(name), Path(target), count)


def provision(passphrase="words"):
    geometry = {"size": 0x8000, "sector_size": 4096, "write_size": 4}
    merkleboot.provision("k", "flash.bin", **geometry, passphrase=passphrase)


def drafts():
    return [Path(name) for name in listing() if name.endswith(".part")]


def killed(work, commit=GIVEN_UP):
    """Return the draft that is left."""
    before = drafts()
    with pytest.raises(Killed), after_commit(commit, raising(Killed)):
        work()
    (draft,) = set(drafts()) - set(before)
    return draft


def assert_delivered():
    assert (listing(), load().handovers()) == (["k", "part"], [])
    assert (load("part").row.remaining, sign("part"), sign()) == (4, 0, 4)


@pytest.fixture
def steps(monkeypatch):
    """List what is synced, each with the names that the folder then has."""
    seen = []

    def watch(owner, name, label):
        real = getattr(owner, name)

        def watched(subject, *arguments):
            real(subject, *arguments)
            if getattr(subject, "path", Path()).suffix != ".db":
                seen.append((label, "draft" if drafts() else listing()[-1]))

        monkeypatch.setattr(owner, name, watched)

    watch(database.Transaction, "commit", "key")
    watch(files, "fill", "data")
    watch(files, "sync_folder", "folder")
    return seen


ENDING = [
    ("key", "draft"),
    ("data", "draft"),
    ("key", "draft"),
    ("folder", "part"),
    ("key", "part"),
]


def test_order_of_writes(steps, caplog):
    make()
    steps.clear()
    split()
    assert steps == [("folder", "draft"), *ENDING]
    assert (Path("part").stat().st_mode & 0o777, caplog.messages) == (0o600, [])
    assert_delivered()


def test_commit_of_a_killed_run_is_made_again_before_its_draft_is_filled(steps):
    make()
    killed(split)
    steps.clear()
    split()
    assert steps == ENDING


@pytest.mark.parametrize("commit", [GIVEN_UP, FILLED])
def test_killed_split_is_finished_by_the_same_command_only(commit, caplog):
    make()
    draft = killed(split, commit)
    assert re.fullmatch(r"\.merkleboot-[0-9a-f]{16}-[0-9a-f]{16}\.part", draft.name)
    with refused(ADVICE):
        split(count=5)
    split()
    assert caplog.messages == ["part: finished what an interrupted command began"]
    assert_delivered()


def test_draft_cannot_sign_and_is_cleared_away_if_the_indices_never_left():
    make()
    with pytest.raises(Killed), meanwhile(files, "sync_folder", raising(Killed)):
        split()
    with refused("not a merkleboot key file"):
        load(*drafts())
    split()
    assert_delivered()


def test_drafts_of_other_targets_files_and_keys_are_left_alone(caplog):
    make(), make(name="other"), split("sibling", 8)
    work = [("a", 1, "other"), ("b", 1, "sibling"), ("c", 1, "k"), ("d", 1, "k")]
    for each in work:
        killed(lambda each=each: split(*each))
    caplog.clear()
    split("e")
    assert [message.count("is unfinished") for message in caplog.messages] == [1, 1]
    for each in work:
        split(*each)
    assert [sign(name) for name in "abcde"] == [0, 0, 8, 9, 10]


def test_lost_draft_is_never_made_again(caplog):
    make()
    killed(split).unlink()
    split()
    assert (sign("part"), sign(), caplog.messages) == (4, 8, [])


def test_taken_name_is_refused_before_anything_is_finished():
    make()
    killed(split)
    Path("part").touch()
    with refused("^part: exists already, and a new key never overwrites a file$"):
        split()


@pytest.mark.parametrize(
    ("rival", "cause"),
    [(split, "part: exists already"), (lambda: killed(split), ADVICE)],
    ids=["finished", "killed"],
)
def test_rival_that_came_first_gets_the_only_range(rival, cause):
    make()
    with pytest.raises(MerklebootError, match=cause), meanwhile(handover, "sending", rival):
        split()
    assert (used("k"), len(listing())) == (4, 2)


def test_rival_that_finishes_the_same_draft():
    make()
    with meanwhile(handover, "_finish", split):
        split()
    assert_delivered()


def test_file_that_takes_the_name_at_the_last_moment_is_kept():
    make()
    refusal = pytest.raises(MerklebootError, match=f"exists already.*{ADVICE}")
    with refusal, after_commit(FILLED, lambda: Path("part").write_text("mine")):
        split()
    assert Path("part").read_text() == "mine"


def test_draft_that_is_deleted_at_the_last_moment():
    make()
    refusal = pytest.raises(MerklebootError, match=r"deleted, and the indices for part with it$")
    with refusal, after_commit(FILLED, lambda: drafts()[0].unlink()):
        split()


@pytest.mark.parametrize(("owner", "name"), [(Path, "touch"), (keyformat, "save")])
def test_draft_that_cannot_be_written_costs_nothing(owner, name, monkeypatch):
    make(), sign()
    real = getattr(owner, name)

    def fail_for_a_draft(*arguments, **options):
        if any(isinstance(each, Path) and each.suffix == ".part" for each in arguments):
            raise FULL
        real(*arguments, **options)

    monkeypatch.setattr(owner, name, fail_for_a_draft)
    with refused("^part: cannot be created: No space left on device; nothing has left k$"):
        split()


def test_commit_that_fails_costs_nothing_though_another_handover_is_unfinished():
    make()
    killed(lambda: split("earlier"))
    with refused("nothing has left k$"), meanwhile(database.Transaction, "commit", raising(BROKEN)):
        split()


@pytest.mark.parametrize("can_be_read", [True, False])
def test_commit_that_reports_a_failure_but_happened(can_be_read):
    def fail():
        if not can_be_read:
            Path("k").rename("away")
        raise BROKEN

    make()
    with pytest.raises(MerklebootError, match=f"I/O error; .*{ADVICE}"), after_commit(0, fail):
        split()
    if not can_be_read:
        Path("away").rename("k")
    split()
    assert_delivered()


def test_draft_that_cannot_be_filled_is_finished_later():
    make()
    for _ in range(2):
        refusal = pytest.raises(MerklebootError, match=f"No space left on device; .*{ADVICE}")
        with refusal, meanwhile(files, "fill", raising(FULL)):
            split()
    split()
    assert_delivered()


def test_failure_to_tidy_up_is_no_failure():
    make()
    with after_commit(FILLED + 1, raising(BROKEN)):
        split()
    assert_delivered()


def test_draft_is_not_filled_while_the_key_file_holds_its_indices():
    make()
    draft = killed(split)
    sql("k", "DELETE FROM log")
    set_next_index("k", 3)
    with pytest.raises(DamagedKeyError, match="still holds the indices that it gave to"):
        split()
    with refused("not a merkleboot key file"):
        load(draft)


def test_damaged_handover_is_not_delivered():
    make()
    killed(split)
    sql("k", "UPDATE handover SET missing = substr(missing, 1, length(missing) - 1)")
    with pytest.raises(DamagedKeyError, match="fails its checksum"):
        split()
    assert "part" not in listing()


def test_split_of_an_encrypted_key_is_finished_without_its_passphrase():
    make(passphrase="words")
    killed(split), split()
    assert sign("part", "words") == 0


def test_seeds_for_a_device_wait_under_the_passphrase_and_then_leave_the_key_file():
    make(GMSS, passphrase="words")
    sign("k", "words")
    assert not any(killed(provision).read_bytes())
    (waiting,) = load().handovers()
    with refused("wrong passphrase$", PassphraseError):
        provision("wrong")
    # Its first commit only repeats the one that was killed.
    with pytest.raises(Killed), after_commit(FILLED, raising(Killed)):
        provision()
    assert waiting.missing[-32:] not in Path("k").read_bytes()
    provision(passphrase=None)
    assert load().public.raw[-24:] in Path("flash.bin").read_bytes()
    assert (load().used, load().row.remaining) == (1, 0)
    with refused("has moved to a device", ExhaustedKeyError):
        sign("k", "words")


@pytest.fixture(params=["SIGINT", "SIGTERM", "SIGHUP"])
def interrupt(request):
    number = signal.Signals[request.param]
    before = signal.getsignal(number)
    yield number
    signal.signal(number, before)


@pytest.mark.parametrize("is_resumed", [False, True])
def test_interrupt_waits_for_the_delivery(interrupt, is_resumed, caplog):
    make()
    if is_resumed:
        killed(split)
    signal.signal(interrupt, raising(Killed))
    with pytest.raises(Killed), after_commit(GIVEN_UP, lambda: signal.raise_signal(interrupt)):
        split()
    assert caplog.messages == ["part: finished in spite of the interrupt"]
    assert_delivered()


def test_ignored_signal_stays_ignored(interrupt, caplog):
    make()
    signal.signal(interrupt, signal.SIG_IGN)
    with after_commit(GIVEN_UP, lambda: signal.raise_signal(interrupt)):
        split()
    assert (signal.getsignal(interrupt), caplog.messages) == (signal.SIG_IGN, [])


def test_split_in_a_thread():
    make()
    with ThreadPoolExecutor() as pool:
        pool.submit(split).result()
    assert_delivered()
