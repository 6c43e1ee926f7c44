# SPDX-License-Identifier: Apache-2.0
"""Compressed upgrades. The stand-in stops where the decompressor starts."""

import lzma
import struct

import pytest
from bootloader import AREA, STRANGER, pair
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from variants import CLASSICAL_KEY, CLASSICAL_PUBLIC

import images
import merkleboot

pytestmark = pytest.mark.modes("decompress")

LZMA2, ED25519, COMPRESSED_SIGNATURE = 0x400, 0x24, 0x4DB1
DECOMP_SIZE, DECOMP_SHA, DECOMP_SIGNATURE = 0x70, 0x71, 0x72
WOULD_NOT_BOOT = "would not boot once decompressed"
# MCUboot's trailer, when it overwrites.
ROOM = AREA - 40


def hashed_part(version, body, tlvs, flags=0):
    protected = images.area(images.PROTECTED, tlvs) if tlvs else b""
    return images.patch(images.hashed_part(body, protected, flags=flags), 20, "B", version)


def classical(digest):
    return (images.KEYHASH, images.sha256(CLASSICAL_PUBLIC)), (ED25519, CLASSICAL_KEY.sign(digest))


def plain(version, key=1):
    hashed = hashed_part(version, bytes(100), [])
    digest = images.sha256(hashed)
    return images.join(hashed, [(images.SHA256, digest), *classical(digest), *pair(key, digest)])


def compressed(key=1, size=2500, protected=(), changed=lambda tlvs: tlvs):
    """Return version 2, and the image that it installs."""
    body = (b"firmware" * size)[:size]
    hashed = hashed_part(2, body, protected)
    digest = images.sha256(hashed)
    about = [
        (DECOMP_SIZE, struct.pack("<I", size)),
        (DECOMP_SHA, digest),
        (DECOMP_SIGNATURE, CLASSICAL_KEY.sign(digest)),
    ]
    filters = [{"id": lzma.FILTER_LZMA2, "dict_size": 1 << 17}]
    stream = bytes(2) + lzma.compress(body, lzma.FORMAT_RAW, filters=filters)
    packed = hashed_part(2, stream, [*changed(about), *protected], LZMA2)
    outer = images.sha256(packed)
    ours = [*pair(key, digest), (COMPRESSED_SIGNATURE, pair(key, outer)[1][1])]
    return (
        images.join(packed, [(images.SHA256, outer), *ours, *classical(outer)]),
        images.join(hashed, [(images.SHA256, digest), *ours, *classical(digest)]),
    )


@pytest.fixture
def upgrade(bootloader):
    return lambda image: bootloader.boot(
        bootloader.slot(0, plain(1)), bootloader.slot(1, image, "test")
    )


@pytest.fixture
def assert_installs(upgrade, builder):
    def check(image, installed):
        boot = upgrade(image)
        assert ("decompressing" in boot.log, boot.refusals) == (True, set())
        if builder.mcuboot:
            assert (boot.started, boot.flash[: len(installed)]) == (2, installed)

    return check


@pytest.fixture
def refusals(upgrade):
    def of(image):
        boot = upgrade(image)
        assert (boot.started, "decompressing" in boot.log) == (1, False)
        return boot.refusals

    return of


@pytest.mark.parametrize("protected", [(), ((0xA0, b"kept"),)])
def test_upgrade_is_installed_and_boots_again(bootloader, assert_installs, protected):
    image, installed = compressed(protected=protected)
    assert_installs(image, installed)
    assert bootloader.boot({0: installed}).started == 2


def test_the_tools_image_is_installed(bootloader, builder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    pem = CLASSICAL_KEY.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (tmp_path / "classical").write_bytes(pem)
    (tmp_path / "app").write_bytes(b"firmware" * 250)
    merkleboot.generate_key("key", "lms-sha256_m24_h5_w2")
    options = f"-H 0x100 --pad-header -S {AREA} --overwrite-only -v 2 -s 1 --compression lzma2"
    merkleboot.sign_image(
        ["key", "classical"], "app", "out", effort=0, imgtool_options=options.split()
    )

    device = bootloader.trusting(merkleboot.public_key("key", "raw"), tmp_path)
    old = bootloader.slot(0, plain(1, key=2))
    boot = device.boot(old, bootloader.slot(1, (tmp_path / "out").read_bytes(), "test"))
    assert ("decompressing" in boot.log, boot.refusals) == (True, set())
    if builder.mcuboot:
        assert (boot.started, device.boot(onto=boot.flash).started) == (2, 2)


@pytest.mark.real_mcuboot
def test_upgrade_is_installed_after_a_power_cut_anywhere(bootloader):
    slots = bootloader.slot(0, plain(1)), bootloader.slot(1, compressed(size=300)[0], "test")
    assert {boot.started for boot in bootloader.cuts(*slots)} == {2}


def test_upgrade_that_is_not_compressed_is_installed(upgrade):
    assert upgrade(plain(2)).started == 2


def test_decompressor_never_sees_a_forgery(refusals):
    hashed, (digest, keyhash, installed, second, *theirs) = images.split(compressed()[0])
    _, (_, *strangers, _, _) = images.split(compressed(STRANGER)[0])
    _, (_, other_keyhash, other_installed, other_second, _, _) = images.split(compressed(2)[0])

    def spoilt(tlv):
        return tlv[0], images.flip(tlv[1], 500)

    def with_ours(*tlvs):
        return images.join(hashed, [digest, *tlvs, *theirs])

    # By someone who has broken the classical key.
    changed = images.flip(hashed, 40)
    new = images.sha256(changed)
    stream = images.join(
        changed, [(images.SHA256, new), keyhash, installed, second, *classical(new)]
    )
    as_ordinary = installed[0], second[1]
    for image in (
        stream,
        with_ours(keyhash, installed),
        with_ours(keyhash, as_ordinary),
        with_ours(keyhash, as_ordinary, second),
        with_ours(keyhash, installed, spoilt(second)),
        with_ours(keyhash, spoilt(installed), second),
        with_ours(keyhash, installed, other_second),
        with_ours(keyhash, other_installed, second),
        with_ours(second, keyhash, installed),
    ):
        assert refusals(image) == {"invalid signature"}
    assert refusals(with_ours(other_keyhash, other_installed)) == {"invalid signature"}
    assert refusals(with_ours(*strangers)) == refusals(with_ours()) != set()


def test_upgrade_that_would_leave_a_broken_image_is_refused(refusals):
    hashed, tlvs = images.split(compressed()[0])
    assert refusals(images.join(hashed, [*tlvs, *tlvs[-2:]])) == {WOULD_NOT_BOOT}
    for changed in (
        lambda tlvs: [tlvs[0], *tlvs],
        lambda tlvs: [tlvs[0], tlvs[2]],
        lambda tlvs: [tlvs[0], (DECOMP_SHA, tlvs[1][1][:-1]), tlvs[2]],
    ):
        assert refusals(compressed(changed=changed)[0]) == {WOULD_NOT_BOOT}


@pytest.mark.parametrize("protected", [(), ((0xA0, b"kept"),)])
def test_largest_image_fills_the_primary_slot(assert_installs, refusals, protected):
    largest = ROOM - len(compressed(size=0, protected=protected)[1])
    assert_installs(*compressed(size=largest, protected=protected))
    assert refusals(compressed(size=largest + 1, protected=protected)[0]) == {WOULD_NOT_BOOT}


def test_compressed_image_does_not_start_from_the_primary_slot(bootloader):
    assert bootloader.boot({0: compressed()[0]}).started is None


def test_revoked_key_cannot_reach_the_decompressor(bootloader):
    revocation = (images.REVOKE, pair(1, b"")[0][1])
    _, installed = compressed(key=4, protected=(revocation,))
    boot = bootloader.boot({0: installed}, bootloader.slot(1, compressed()[0], "test"))
    assert (boot.revoked, boot.refusals) == ({1}, {"signed by a revoked key"})
    assert "decompressing" not in boot.log


@pytest.mark.modes("overwrite")
def test_other_bootloaders_refuse_both_forms(bootloader):
    assert [bootloader.boot({0: image}).started for image in compressed()] == [None, None]
