# SPDX-License-Identifier: Apache-2.0
"""tiny/image.c against the full boot policy with one key, on the host under the sanitizers.

test_small_loader.py does the same on the AVR, with fewer images.
"""

import random
import struct
import subprocess
from collections import Counter
from pathlib import Path

import pytest

import images
import samples
from backends import DIGEST, FORMAT, GCC, OK, REVOCATION, SIGNATURE, TLV, UNSIGNED
from lab import firmware
from support import COVERAGE


def generate(rng, scheme, slot_size):
    """Return a key and an image. The model makes up a key for each valid signature."""
    key, tlv = samples.quick(scheme).key, samples.TLV_TYPES[scheme]
    hashed = images.random_hashed_part(rng, key, slot_size)
    signature = b"short"
    if rng.random() < 0.05:
        counter = rng.randbytes(rng.choice([0, 8]))
        message = images.sha256(hashed) + counter
        _, key, _, signature = samples.invent(rng, scheme, samples.QUICK_SHAPES[scheme], 3, message)
        signature += counter
    return key, images.random_image(rng, hashed, key, (tlv, signature))[:slot_size]


@pytest.mark.parametrize(
    ("scheme", "slot_size", "count"), [("lms", 0x7000, 8000), ("xmss", 0x1E000, 2000)]
)
def test_generated_and_mutated_images_get_the_same_result(tmp_path, scheme, slot_size, count):
    rng = random.Random(8)
    work = [generate(rng, scheme, slot_size) for _ in range(count)]
    subprocess.run(
        [
            *(*GCC, "-O0", *COVERAGE),
            *(f"-DSCHEME=mkb_{scheme}", f"-DKEY_SIZE={len(work[0][0])}"),
            *(f"-DMKB_TINY_SLOT_SIZE={slot_size}", "-Wl,--wrap=mkb_verify"),
            *(Path(__file__).parent / "c/tiny_policy.c", *firmware.VERIFIER_SOURCES),
            *("-o", tmp_path / "both"),
        ],
        check=True,
    )
    cases = b"".join(key + struct.pack("=I", len(image)) + image for key, image in work)
    run = subprocess.run([tmp_path / "both"], input=cases, capture_output=True)
    assert (run.returncode, run.stderr.decode()) == (0, "")
    results = [[int(word, 16) for word in line.split()] for line in run.stdout.splitlines()]
    assert len(results) == count
    assert {number: pair for number, pair in enumerate(results) if pair[0] != pair[1]} == {}
    seen = Counter(tiny for tiny, _ in results)
    assert seen.keys() == {OK, SIGNATURE, FORMAT, TLV, DIGEST, UNSIGNED, REVOCATION}
    assert min(seen.values()) >= 10
