# SPDX-License-Identifier: Apache-2.0
"""Signers that race, are killed, or find the disk full."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import merkleboot
from faults import (
    INTERRUPTED,
    REFUSED,
    before_disk_call,
    ctrl_c,
    die,
    forget_records,
    fork,
    in_quick_folder,
    limit_files,
    terminate,
    wait,
)
from lab import ROOT
from support import SMALL_TYPES

STORM = (sys.executable, ROOT / "tests/support/storm.py")
IN_NAMESPACE = ("unshare", "--map-root-user", "--mount")
GMSS = "gmss-m24-h2w2-h2w2"


@pytest.mark.slow
def test_sixteen_signers_for_200_rounds_on_a_disk_that_fills(tmp_path):
    mount = 'mount -t tmpfs -o size=96m tmpfs "$0" && exec "$@"'
    on_small_disk = (*IN_NAMESPACE, "sh", "-c", mount, tmp_path)
    if subprocess.run([*on_small_disk, "true"]).returncode:
        warnings.warn("no mount namespace: a file size limit is the only full disk", stacklevel=1)
        on_small_disk = ()
    subprocess.run([*on_small_disk, *STORM, tmp_path, "xmssmt-sha2_20/4_192", "200"], check=True)


@pytest.mark.slow
def test_sixteen_signers_on_a_gmss_key():
    with in_quick_folder() as folder:
        subprocess.run([*STORM, folder, "gmss-m24-h8w2-h2w2-h2w2", "100"], check=True)


def test_split_and_provision_lose_nothing_on_any_nearly_full_disk(tmp_path):
    if subprocess.run([*IN_NAMESPACE, "mount", "-t", "tmpfs", "tmpfs", tmp_path]).returncode:
        pytest.skip("no mount namespace")
    script = ROOT / "tests/support/full_disks.py"
    subprocess.run([*IN_NAMESPACE, sys.executable, script, tmp_path], check=True)


def test_two_copies_at_once_never_share_an_index(workdir):
    def sign(key, name):
        Path(name).write_text(name)
        merkleboot.sign_blob(key, name, f"{name}.sig")

    for attempt in range(10):
        shutil.copy("short", "twin")
        ends = [*map(wait, [fork(sign, key, f"{key}{attempt}") for key in ("short", "twin")])]
        assert sorted(ends) == [0, REFUSED]
        merkleboot.advance_key("short")
    assert len({path.read_bytes()[:4] for path in workdir.glob("*.sig")}) == 10


def at_every_disk_call(fault, work, key_type=None, step=1):
    """Yield after each interrupted run of `work`, in a fresh folder with such a key as k."""
    with in_quick_folder() as home:
        if key_type:
            merkleboot.generate_key("start", key_type)
        for number in itertools.count(step=step):
            forget_records()
            (home / str(number)).mkdir()
            os.chdir(home / str(number))
            if key_type:
                shutil.copy(home / "start", "k")

            def run(number=number):
                before_disk_call(number, lambda: ((home / "reached").mkdir(), fault()))
                work()

            end = wait(fork(run))
            assert end in (0, REFUSED, INTERRUPTED, -signal.SIGKILL, -signal.SIGTERM)
            yield end
            shutil.rmtree(home / str(number))
            if not (home / "reached").exists():
                assert (end, number > 10) == (0, True)
                return
            (home / "reached").rmdir()


def usable_ranges():
    """Return the unspent indices of every file here that passes for a key."""
    found = {}
    for path in Path().iterdir():
        try:
            status = merkleboot.key_status(path)
        except merkleboot.MerklebootError:
            continue
        found[path.name] = range(status["next_index"], status["next_index"] + status["remaining"])
    return found


@pytest.mark.parametrize("fault", [die, limit_files])
@pytest.mark.parametrize(
    "key_type", [pytest.param(SMALL_TYPES[1], marks=pytest.mark.slow), SMALL_TYPES[2]]
)
def test_interrupted_keygen_leaves_a_whole_key_or_none(fault, key_type):
    for _ in at_every_disk_call(fault, lambda: merkleboot.generate_key("k", key_type)):
        assert usable_ranges().keys() == ({"k"} if Path("k").exists() else set())
        if Path("k").exists():
            merkleboot.sign_blob("k", __file__, "signature")


each_fault = pytest.mark.parametrize(
    ("fault", "step"),
    [
        *((fault, 9) for fault in (die, limit_files, ctrl_c, terminate)),
        pytest.param(die, 1, marks=pytest.mark.slow),
        pytest.param(limit_files, 2, marks=pytest.mark.slow),
    ],
)


def split():
    merkleboot.split_key("k", "new", 8)


def provision(target="flash.bin", **options):
    options = {"size": 1 << 16, "sector_size": 4096, "write_size": 4} | options
    merkleboot.provision("k", target, **options)


@each_fault
def test_interrupted_split_loses_nothing_and_never_leaves_an_index_in_two_files(fault, step):
    outcomes = set()
    for end in at_every_disk_call(fault, split, "lms-sha256_m24_h5_w1", step):
        found = usable_ranges()
        assert not merkleboot.key_status("k")["stale"]
        own, others = found.pop("k"), [*found.values()]
        assert (own, others) in [(range(32), []), (range(8, 32), []), (range(8, 32), [range(8)])]
        outcomes.add((own.start, Path("new").exists()))
        if not Path("new").exists():
            assert end != 0
            split()
        assert usable_ranges() == {"k": range(8, 32), "new": range(8)}
        assert not any(Path().glob(".*"))
    unfinished = {(8, False)} if fault in (die, limit_files) else set()
    assert outcomes == {(0, False), (8, True), *unfinished}


@each_fault
def test_interrupted_provisioning_loses_nothing_and_never_leaves_two_signers(fault, step):
    outcomes, images = set(), set()
    for _ in at_every_disk_call(fault, provision, GMSS, step):
        others = [path for path in Path().iterdir() if not path.name.startswith("k")]
        remaining = merkleboot.key_status("k")["remaining"]
        assert sum(any(path.read_bytes()) for path in others) <= (remaining == 0)
        outcomes.add((remaining, Path("flash.bin").exists()))
        if not Path("flash.bin").exists():
            provision()
        images.add(Path("flash.bin").read_bytes())
        Path("flash.bin").unlink()
        with pytest.raises(merkleboot.ExhaustedKeyError, match="moved to a device"):
            provision()
    unfinished = {(0, False)} if fault in (die, limit_files) else set()
    assert (outcomes, len(images)) == ({(16, False), (0, True), *unfinished}, 1)
