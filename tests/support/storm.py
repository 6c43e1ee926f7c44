# SPDX-License-Identifier: Apache-2.0
"""Sixteen signers on one key, under faults: storm.py FOLDER TYPE ROUNDS.

Some are killed from outside, at any instruction. The others die, or have their writes cut short,
at a random disk call. If FOLDER is a file system of its own, it is also filled up now and then.
"""

import gc
import itertools
import os
import random
import shutil
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import merkleboot
from faults import (
    DISK_CALLS,
    NO_SPACE,
    PAGE,
    REFUSED,
    before_disk_call,
    die,
    fork,
    limit_files,
    wait,
)
from support import RAW_OPTIONS

SIGNERS = 16


def sign(name):
    options = (*RAW_OPTIONS, "--custom-tlv", "0xa0", name)
    merkleboot.sign_image("k", "app.bin", f"out/{name}.bin", imgtool_options=options, effort=0)


def sign_for_ever(name):
    rng = random.Random(name)
    fault = rng.choice([die, lambda: limit_files(rng.randrange(20000))])
    # A signer opens and closes files while it waits, which should not bring its fault nearer.
    before_disk_call(rng.randrange(350), fault, DISK_CALLS - {"open", "close"})
    for number in itertools.count():
        sign(f"{name}-{number}")


def has_ended(pid):
    return os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def fill_disk(room):
    # The signers take and give back space meanwhile.
    with Path("ballast").open("wb") as ballast, suppress(OSError):
        os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(".").free - room)


def storm(rounds, may_fill):
    """Return how the signers ended."""
    rng, names, signers, ends = random.Random(6), itertools.count(), [], Counter()

    def kill(victims):
        for pid in victims:
            os.kill(pid, signal.SIGKILL)
        for pid in victims:
            ends[wait(pid)] += 1
            signers.remove(pid)

    try:
        for _ in range(rounds):
            signers += [fork(sign_for_ever, next(names)) for _ in range(SIGNERS - len(signers))]
            if may_fill and rng.random() < 0.15:
                fill_disk(PAGE * rng.randrange(12))
            # A round lasts until a signer has met its fault, however slow the machine is.
            while not (ended := [pid for pid in signers if has_ended(pid)]):
                time.sleep(0.01)
            time.sleep(rng.uniform(0, 0.01))
            kill({*ended, *rng.sample(signers, SIGNERS if rng.random() < 0.02 else 1)})
            assert not merkleboot.key_status("k")["stale"]
            Path("ballast").unlink(missing_ok=True)
    finally:
        kill([*signers])
    return ends


def main(folder, key_type, rounds):
    os.chdir(folder)
    os.environ["XDG_STATE_HOME"] = str(Path.cwd() / "state")
    may_fill = Path.cwd().is_mount()
    Path("app.bin").write_bytes(bytes(range(251)) * 12)
    Path("out").mkdir()
    merkleboot.generate_key("k", key_type)
    sign("before")
    # Otherwise each fork would copy the whole heap, merely to collect it.
    gc.freeze()
    ends = storm(int(rounds), may_fill)
    sign("after")

    outputs = list(Path("out").glob("*.bin"))
    log = {entry["index"]: entry for entry in merkleboot.key_log("k")}
    indices = []
    for path in outputs:
        merkleboot.verify_image("k", path)
        info = merkleboot.image_info(path)
        indices.append(info["signatures"][0]["index"])
        assert log[indices[-1]]["digest"] == info["digest"]
    print(f"{ends}; {len(log)} leaves spent, {len(outputs)} images written")
    assert len(set(indices)) == len(indices) > int(rounds) // 10
    assert merkleboot.audit(outputs)["repeats"] == []
    assert ends.keys() == {-signal.SIGKILL, REFUSED, *[NO_SPACE] * may_fill}
    assert len(log) > len(outputs), "no fault came between a spend and its output"


if __name__ == "__main__":
    main(*sys.argv[1:])
