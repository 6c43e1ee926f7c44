# SPDX-License-Identifier: Apache-2.0
"""Splits and provisions with each amount of room on each disk: full_disks.py FOLDER.

Needs a mount namespace of its own.
"""

import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import merkleboot
from faults import PAGE

DISKS = ("keys", "target", "state")
KEY, TARGET = Path("keys/k"), Path("target/new")
WORK = {
    "lms-sha256_m24_h5_w1": lambda: merkleboot.split_key(KEY, TARGET, 8),
    "gmss-m24-h2w2-h2w2": lambda: merkleboot.provision(
        KEY, TARGET, size=0x8000, sector_size=4096, write_size=4
    ),
}


def remaining(key):
    return merkleboot.key_status(key)["remaining"]


def finishes(key_type, disk, pages, has_record):
    for folder in DISKS:
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copy(key_type, KEY)
    if has_record:
        merkleboot.advance_key(KEY, to=1)
    before, ballast = remaining(KEY), Path(disk, "ballast")
    ballast.write_bytes(bytes(shutil.disk_usage(disk).free - pages * PAGE))
    for _ in range(2):
        try:
            WORK[key_type]()
            break
        except merkleboot.MerklebootError as error:
            assert f"{disk}/" in str(error).split(": ")[0], error
            has_moved = remaining(KEY) != before
            assert has_moved == ("is unfinished, and nothing is lost" in str(error)), error
            assert has_moved == any(TARGET.parent.glob(".*")), error
    ballast.unlink()
    if not (has_finished := TARGET.exists()):
        WORK[key_type]()
    if key_type.startswith("gmss"):
        assert (remaining(KEY), any(TARGET.read_bytes())) == (0, True)
    else:
        assert (remaining(KEY), remaining(TARGET)) == (before - 8, 8)
    return has_finished


def main(folder):
    os.chdir(folder)
    os.environ["XDG_STATE_HOME"] = str(Path("state").absolute())
    for disk in DISKS:
        Path(disk).mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256k", "tmpfs", disk], check=True)
    for key_type in WORK:
        merkleboot.generate_key(key_type, key_type)
        for disk, has_record in [*((disk, True) for disk in DISKS), ("state", False)]:
            least = next(n for n in itertools.count() if finishes(key_type, disk, n, has_record))
            assert least > 0


if __name__ == "__main__":
    main(*sys.argv[1:])
