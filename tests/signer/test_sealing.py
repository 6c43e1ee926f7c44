# SPDX-License-Identifier: Apache-2.0
"""A sealed key. test_fault_campaign.py has it under pairs of faults."""

import hashlib
import random
import struct

import pytest
from cryptography.hazmat.primitives.poly1305 import Poly1305

from signer_rig import geometry, newest_checkpoint
from support import FIXTURES

pytest_plugins = ["signer_rig"]

SMALL = "gmss-m24-h4w2-h2w2"
ROOMY = geometry(4096, 8)
# Of the fixtures.
STORED_TYPE, STORED_FLASH = "gmss-m24-h6w4-h3w2", geometry(2048, 8)
SECRET = b"what only this one device knows\0"


@pytest.mark.parametrize(
    "key_type", ["gmss-m32-h7w2", "gmss-m24-h6w2-h2w2-h3w2", "gmss-m32-h2w2-h6w2"]
)
def test_a_dump_has_no_secret(fast_rig, key_type):
    clear, sealed = (
        fast_rig.run(f"sealing/{seal}dump", key_type, geometry(), 70) for seal in ("", "sealed:")
    )
    assert clear["secrets"] == sealed["secrets"] > 100
    assert clear["found"] > 50
    assert sealed["found"] == 0


@pytest.mark.parametrize("scenario", ["wrong-secret", "opening", "sealed:keystream"])
def test_seal(rig, scenario):
    rig.run(f"sealing/{scenario}", SMALL, ROOMY)


def test_every_stored_byte_is_authenticated(fast_rig):
    assert fast_rig.run("sealing/sealed:altered-state", SMALL, ROOMY)["refused"] > 6000


def test_sealing_changes_no_signature(rig):
    clear, sealed = (
        rig.run(f"use/{seal}life", SMALL, ROOMY, 100, True) for seal in ("", "sealed:")
    )
    assert len(clear.signed()) == 64
    assert clear.signed() == sealed.signed()


@pytest.mark.parametrize("scenario", ["use/sealed:slices", "use/sealed:restored-flash"])
def test_calls(rig, scenario):
    rig.run(scenario, SMALL, ROOMY)


def test_a_cut_at_every_moment_of_a_life(fast_rig):
    flash = geometry(2048, 6)
    assert fast_rig.run("power_cuts/sealed:every-cut", "gmss-m24-h2w4-h2w4", flash, 2)["cuts"] > 500


def test_the_seals_key_does_not_stay_on_the_stack(fast_rig, tmp_path):
    scenario = ("secrets/sealed:stack-is-clean", "gmss-m24-h6w1-h2w1", geometry(), 40)
    assert fast_rig.run(*scenario)["searched"] > 1000
    careless = fast_rig.mutant(tmp_path, "sign/gmss_stored.c", "\tmkb_wipe_stack();\n", "")
    assert b"!left_on_stack" in careless.attempt(*scenario).stderr


def test_a_released_partition_migrates_with_a_cut_at_every_moment(fast_rig):
    stored = (FIXTURES / "gmss-partition.bin").read_bytes()
    report = fast_rig.run("sealing/cuts-in-migration", STORED_TYPE, STORED_FLASH, stdin=stored)
    assert report["cuts"] > 300


@pytest.mark.parametrize("flash", [geometry(2048, 4), geometry(2048, 7, 8, ecc=True)])
def test_so_does_a_full_ring(fast_rig, flash):
    assert fast_rig.run("sealing/cuts-in-migration", "gmss-m24-h4w8-h2w2", flash, 17)["cuts"] > 100


@pytest.mark.parametrize("signatures", [0, 5, 9, 13, 17])
@pytest.mark.parametrize("sectors", [4, 7, 8])
def test_migration_erases_no_sector_more_than_twice(rig, sectors, signatures):
    report = rig.run("sealing/migration", SMALL, geometry(4096, sectors), signatures)
    assert report["most_erases"] == 2


@pytest.mark.parametrize(
    "scenario", ["with-a-retired-sector", "on-failing-flash", "of-an-unfinished-key"]
)
def test_migration_leaves_nothing_in_the_clear(rig, scenario):
    rig.run(f"sealing/migration-{scenario}", SMALL, ROOMY, 17)


def poly1305(r, data):
    return int.from_bytes(Poly1305.generate_tag(r + bytes(16), data), "little")


def test_poly1305_agrees_with_openssl(rig):
    draw = random.Random(1305)
    cases = [(draw.randbytes(16), draw.randbytes(size)) for size in [*range(70), 12_000]]
    cases += [(b"\xff" * 16, b"\xff" * size) for size in range(0, 200, 4)]
    # With r = 1 the blocks are only added, and these end on each side of the modulus.
    one, ones = (1).to_bytes(16, "little"), b"\xff" * 16
    cases += [(one, ones + (2**128 - less).to_bytes(16, "little")) for less in range(1, 9)]
    records = b"".join(struct.pack("<H", len(data)) + r + data for r, data in cases)
    hashes = rig.run("sealing/poly1305", SMALL, ROOMY, stdin=records).values["hash"]
    assert [int(value, 16) for value in hashes] == [poly1305(*case) for case in cases]


def test_the_sealed_fixture_goes_on_as_the_released_one(rig):
    """It is the released one, mounted with a secret."""
    released = (FIXTURES / "gmss-partition.bin").read_bytes()
    stored = (FIXTURES.parent / "journal-v2/sealed.bin").read_bytes()
    arguments = ("use/sealed:resume", STORED_TYPE, STORED_FLASH)
    assert rig.run(*arguments, 0, stdin=released).bytes("flash") == stored
    _, signature = rig.run(*arguments, 100, stdin=stored).signed()[-1]
    assert signature == (FIXTURES / "gmss-partition.sig").read_bytes()


def prf(key, purpose, value):
    return hashlib.sha256(key + struct.pack(">I", purpose) + value).digest()


def test_the_seal_is_as_the_docs_describe():
    """Opens the fixture by docs/internals/journal.md, with OpenSSL's SHA-256 and Poly1305."""
    state = bytearray(newest_checkpoint(FIXTURES.parent / "journal-v2/sealed.bin").state)
    # From sign/gmss_state.h: where each layer starts, and its trees' seeds, with how many each has.
    top, bottom = 101, 4099
    seeds = {top + 390: 5, bottom + 318: 1, bottom + 654: 1, bottom + 990: 1}
    ranges = [(37, 32), *((start, 24 * count) for start, count in seeds.items())]
    ranges += [(layer + field, 24) for layer in (top, bottom) for field in (6, 134)]

    key = prf(SECRET, 0xFFFFFFFF, b"merkleboot seal\x01")
    tag, state[bottom + 166 : bottom + 182] = bytes(state[bottom + 166 : bottom + 182]), bytes(16)
    for start, size in ranges:
        stream = b"".join(prf(key, at, tag) for at in range(start, start + size, 32))
        for i in range(size):
            state[start + i] ^= stream[i]

    def swap(words):
        return struct.pack("<4I", *struct.unpack(">4I", words[:16]))

    hashed = Poly1305.generate_tag(swap(prf(key, 0xFFFFFFFE, bytes(16))) + bytes(16), bytes(state))
    assert state[0] == 2
    assert prf(key, 0xFFFFFFFD, swap(hashed))[:16] == tag
