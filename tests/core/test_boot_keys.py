# SPDX-License-Identifier: Apache-2.0
"""The boot policy with several keys: which may sign an image, and the record of revoked ones."""

import hashlib
import itertools
import struct
import subprocess
from copy import deepcopy
from functools import cache

import pyhsslms
import pytest

import images
from backends import OK, SIGNATURE, TLV, UNSIGNED, program
from lab import ROOT
from support import FIXTURES

REVOKED, UNBOUND, REVOCATION = 11, 12, 13
REVOKE_TLV, LMS_TLV = 0x4DB0, 0x26
CELL, STORE_SIZE = 32, 448
STRANGER = 8


@cache
def key(place):
    types = pyhsslms.lms_sha256_m24_h5, pyhsslms.lmots_sha256_n24_w2
    return pyhsslms.LmsPrivateKey(*types, SEED=bytes([place]) * 24, I=bytes([place]) * 16)


def copy(place):
    """These keys sign more images than they have leaves."""
    return deepcopy(key(place))


def keyhash(place):
    return hashlib.sha256(key(place).publicKey().serialize()).digest()


def signed(*signers, revokes=(), value=None):
    value = b"".join(map(keyhash, revokes)) if value is None else value
    protected = struct.pack("<4H", 0x6908, 8 + len(value), REVOKE_TLV, len(value)) + value
    hashed = struct.pack("<IIHHI16x", 0x96F3B83D, 0, 32, len(protected), 4) + b"body" + protected
    digest = hashlib.sha256(hashed).digest()
    tlvs = [(images.SHA256, digest)]
    for place in signers:
        tlvs += [(images.KEYHASH, keyhash(place)), (LMS_TLV, copy(place).sign(digest))]
    return images.join(hashed, tlvs)


@pytest.fixture
def ask():
    """Put questions to c/boot_keys.c, and return the words of each answer."""
    built = program("portable", [ROOT / "tests/core/c/boot_keys.c"])

    def run(*questions):
        lines = (
            " ".join(
                f"{len(w):x} {w.hex(' ')}" if isinstance(w, bytes) else f"{w:x}" for w in words
            )
            for words in questions
        )
        output = subprocess.check_output([built], input="\n".join(lines), text=True)
        answers = [[int(word, 16) for word in line.split()] for line in output.splitlines()]
        assert len(answers) == len(questions)
        return answers

    return run


def verify(image, revoked=0, unbound=0):
    """Answered by the result and, on success, the masks of the signer and of what it revokes."""
    table = b"".join(key(place).publicKey().serialize() for place in range(8))
    return 1, table, image, revoked, unbound


def record(flash, keys=0, erased=0xFF, cut_after=STORE_SIZE):
    """Record a mask of keys. Answered by the revoked mask and the flash."""
    return 2, flash, bytes([keys]), erased, cut_after


def test_each_key_counts_unless_it_is_revoked_or_for_other_images(ask):
    for place in range(8):
        image, own, others = signed(place), 1 << place, 0xFF ^ 1 << place
        found = ask(verify(image, others, others), verify(image, own), verify(image, 0, own))
        assert found == [[OK, own, 0], [REVOKED], [UNBOUND]]
    assert ask(verify(signed(STRANGER))) == [[UNSIGNED]]


def test_the_last_key_that_may_sign_is_the_one_checked(ask):
    image = signed(5, 2)
    found = ask(verify(image), verify(image, revoked=1 << 5), verify(image, unbound=1 << 5))
    assert [signer for _, signer, _ in found] == [1 << 5, 1 << 2, 1 << 2]
    # A stolen key cannot borrow the rank of a later one by naming it.
    forged = images.flip(signed(2, 5, revokes=[3]), -1)
    assert ask(verify(forged), verify(forged, revoked=1 << 5)) == [[SIGNATURE], [REVOCATION]]


def test_a_key_revokes_only_keys_before_it(ask):
    pairs = list(itertools.product(range(8), repeat=2))
    found = ask(*(verify(signed(signer, revokes=[victim])) for signer, victim in pairs))
    assert found == [[OK, 1 << s, 1 << v] if v < s else [REVOCATION] for s, v in pairs]
    assert ask(verify(signed(7, revokes=range(7)))) == [[OK, 0x80, 0x7F]]
    assert ask(verify(signed(3, revokes=[STRANGER, 1]))) == [[OK, 8, 2]]


def test_a_revocation_is_whole_and_protected(ask):
    hashed, tlvs = images.split(signed(7))
    unprotected = images.join(hashed, [*tlvs, (REVOKE_TLV, keyhash(0))])
    short, long = (signed(7, value=value) for value in (keyhash(0)[1:], keyhash(0) * 8))
    assert ask(*map(verify, (unprotected, short, long))) == [[TLV], [REVOCATION], [REVOCATION]]


@pytest.mark.parametrize("erased", [0xFF, 0x00])
def test_recording_is_finished_after_any_power_cut_and_programs_no_cell_twice(ask, erased):
    blank, keys = bytes([erased]) * STORE_SIZE, 0x42
    torn = ask(*(record(blank, keys, erased=erased, cut_after=n) for n in range(4 * CELL + 1)))
    assert {revoked for revoked, *_ in torn} == {0, 0x02, 0x42}
    again = ask(*(record(bytes(flash), keys, erased=erased) for _, *flash in torn))
    assert {revoked for revoked, *_ in again} == {0x42}


def test_one_stray_bit_revokes_nothing(ask):
    flashes = (images.flip(b"\xff" * STORE_SIZE, at, at % 8) for at in range(STORE_SIZE))
    assert {revoked for revoked, *_ in ask(*map(record, flashes))} == {0}


def test_released_record_and_image_are_read(ask):
    stored = (FIXTURES / "revocations.bin").read_bytes()
    image = (FIXTURES / "image.revoking.bin").read_bytes()
    (revoked, *_), verdict = ask(record(stored), verify(image))
    assert (revoked, verdict) == (0x42, [OK, 0x80, 0x42])
