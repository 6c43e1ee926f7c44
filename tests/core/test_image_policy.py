# SPDX-License-Identifier: Apache-2.0
"""The C core's image parser and boot policy."""

import random

import pytest

import images
import samples
from backends import DIGEST, FORMAT, OK, READ, SIGNATURE, TLV, UNSIGNED, results
from lab import cases
from support import FIXTURES

KEY_256 = (FIXTURES / "xmss-256.pub").read_bytes()
KEY_192 = (FIXTURES / "xmss-192.pub").read_bytes()
IMAGE = (FIXTURES / "image.bin").read_bytes()
HASHED, TLVS = images.split(IMAGE)
ONLY_256 = images.join(HASHED, TLVS[:3])


def test_either_of_two_signatures_will_do_in_a_slot_of_any_size():
    work = [
        cases.verify_image(key, IMAGE + b"\xff" * spare)
        for key in (KEY_256, KEY_192)
        for spare in (0, 999)
    ]
    assert results(work) == [OK] * 4


@pytest.mark.parametrize("scheme", samples.SCHEMES)
def test_forgeries(scheme):
    key, image = samples.image(scheme)
    slots = images.forgeries(image, samples.image(scheme, seed=3)[1])
    hashed, (*rest, (_, signature)) = images.split(image)
    for other, kind in samples.TLV_TYPES.items():
        slots[f"under {other}'s type"] = images.join(hashed, [*rest, (kind, signature)])
    slots["eight bytes more"] = images.join(
        hashed, [*rest, (samples.TLV_TYPES[scheme], signature + bytes(8))]
    )
    found = results({n: cases.verify_image(key, slot, scheme=scheme) for n, slot in slots.items()})
    assert {slots[name] for name, result in found.items() if result == OK} == {image}
    assert found["unsigned"] == found["other key"] == UNSIGNED
    assert found["header bit"] == found["body bit"] == found["no hash TLV"] == DIGEST
    assert found["body changed, hash recomputed"] == found["last bit"] == SIGNATURE
    assert found["extra vendor TLV"] == found["extra security counter"] == TLV
    assert found["body size wraps around"] == found["TLV longer than its area"] == FORMAT


def test_each_failed_read_is_a_refusal():
    found = results([cases.verify_image(KEY_256, IMAGE, good) for good in range(120)])
    reads = found.index(OK)
    assert reads > 79
    assert found == [READ] * reads + [OK] * (120 - reads)


def test_every_truncation_and_structural_change_is_refused():
    rng = random.Random(5)
    structure = [*range(32), *range(len(HASHED) - 12, len(HASHED) + 84)]
    changed = [ONLY_256[:size] for size in range(len(ONLY_256))]
    changed += [images.flip(ONLY_256, at, bit) for at in structure for bit in range(8)]
    for _ in range(3000):
        value = rng.choice([0, 1, 3, 4, 32, 0x6907, 0x6908, 0x7FFF, 0xFFFC, 0xFFFF])
        changed.append(images.patch(ONLY_256, rng.choice(structure), "<H", value))
    work = [cases.verify_image(KEY_256, image) for image in changed if image != ONLY_256]
    assert set(results(work)) == {SIGNATURE, FORMAT, TLV, DIGEST, UNSIGNED}


def test_only_mcuboots_types_and_ours_may_be_unprotected():
    def accepted(*before):
        kinds = [*range(0x100), *range(0x4D9E, 0x4DA8), 0x0110, 0x0126, 0xFFFF]
        work = {
            kind: cases.verify_image(
                KEY_256, images.join(HASHED, [*TLVS[:3], *before, (kind, b"")])
            )
            for kind in kinds
        }
        return {kind for kind, result in results(work).items() if result == OK}

    assert accepted() == {0x11, 0x12, *range(0x30, 0x35)}
    signatures = {0x20, 0x21, 0x22, 0x23, 0x24, 0x26, *range(0x4DA0, 0x4DA5)}
    assert accepted((images.KEYHASH, bytes(32))) == accepted((0x02, b"key")) == signatures
