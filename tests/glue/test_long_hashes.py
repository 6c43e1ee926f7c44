# SPDX-License-Identifier: Apache-2.0
"""SHA-384 and SHA-512 as the image hash. These need MCUboot's source."""

import pytest
from bootloader import STRANGER, pair, signed

import images

pytestmark = pytest.mark.modes("sha384", "sha512")


@pytest.fixture
def hash_tlv(bootloader):
    return images.SHA384 if bootloader.mode == "sha384" else images.SHA512


def test_upgrade_starts_unless_forged(bootloader, hash_tlv):
    old = bootloader.slot(0, signed(1, key=1, hash_tlv=hash_tlv))
    new = signed(2, key=1, hash_tlv=hash_tlv)
    upgrades = {"genuine": new} | images.forgeries(new, signed(2, STRANGER, hash_tlv=hash_tlv))
    found = {n: bootloader.boot(old, bootloader.slot(1, i, "test")) for n, i in upgrades.items()}
    assert {n: boot.started for n, boot in found.items() if boot.started != 1} == {"genuine": 2}


def test_image_with_another_hash_is_refused(bootloader, hash_tlv):
    reason = f"image does not match its SHA-{bootloader.mode[3:]} TLV"
    for other in images.HASHES.keys() - {hash_tlv}:
        boot = bootloader.boot({0: signed(1, key=1, hash_tlv=other)})
        assert (boot.started, boot.refusals) == (None, {reason})


def test_signature_is_of_the_whole_digest(bootloader, hash_tlv):
    hashed, ((_, digest), *_) = images.split(signed(1, key=1, hash_tlv=hash_tlv))
    for message in (digest[:32], images.sha256(hashed), images.flip(digest, -1)):
        boot = bootloader.boot({0: images.join(hashed, [(hash_tlv, digest), *pair(1, message)])})
        assert (boot.started, boot.refusals) == (None, {"invalid signature"})


def test_classical_keyhash_has_the_size_of_the_digest(bootloader, hash_tlv):
    hashed, tlvs = images.split(signed(1, key=1, hash_tlv=hash_tlv))
    size = len(tlvs[0][1])
    pairs = [[(images.KEYHASH, bytes(n)), (0x24, bytes(64))] for n in (size, size - 1)]
    boots = [bootloader.boot({0: images.join(hashed, tlvs + extra)}) for extra in pairs]
    assert [boot.started for boot in boots] == [1, None]


def test_revocation_binds_the_next_upgrade(bootloader, hash_tlv):
    boot = bootloader.boot(
        bootloader.slot(0, signed(1, key=4, revokes=(1,), hash_tlv=hash_tlv)),
        bootloader.slot(1, signed(2, key=1, hash_tlv=hash_tlv), "test"),
    )
    assert (boot.started, boot.revoked, boot.refusals) == (1, {1}, {"signed by a revoked key"})
