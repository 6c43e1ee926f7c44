# SPDX-License-Identifier: Apache-2.0
"""The C core where `int` has 16 bits, over each of the AVR's SHA-256 back ends."""

import hashlib
import random

import pytest

import images
import lms_model
import samples
from backends import OK, SIGNATURE
from lab import cases
from lab.sim.small_runner import AVR_BUILDS, AvrRunner
from support import slow_except


@pytest.mark.parametrize("build", slow_except(["merkleboot"], AVR_BUILDS))
def test_hashes_and_signatures(tmp_path, build):
    runner, rng = AvrRunner(tmp_path, build), random.Random(4)
    messages = [rng.randbytes(size) for size in (*range(130), 9000)]
    work = [cases.sha256(message, rng.choice([1, 3, 64, 65, 1 << 14])) for message in messages]
    lines, _ = runner.run(work, "mkb_sha256_update")
    assert lines == [hashlib.sha256(message).hexdigest() for message in messages]
    if build == "portable-c":
        return

    layers = [lms_model.tree(24, 17, 3), lms_model.tree(32, 2, 1)]
    valid = [samples.invent(rng, "hss", layers, 2**19 - 3, b"text"), samples.quick("zots")]
    if build == "merkleboot":
        valid.append(samples.quick("xmss"))
    spoilt = valid[0].case(signature=images.flip(valid[0].signature, 100))
    lines, _ = runner.run([*(signed.case() for signed in valid), spoilt], "mkb_verify")
    assert [cases.Verdict.parse(line).result for line in lines] == [OK] * len(valid) + [SIGNATURE]
