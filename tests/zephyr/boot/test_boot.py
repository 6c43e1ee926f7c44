# SPDX-License-Identifier: Apache-2.0
"""What starts and what does not, in every mode."""

import subprocess
import sys

import pytest
from intelhex import IntelHex
from release import forged, refusals, started

import images

CLASSICAL = (
    "BOOT_SIGNATURE_TYPE_ECDSA_P256",
    "BOOT_SIGNATURE_TYPE_ED25519",
    "BOOT_SIGNATURE_TYPE_RSA",
)


def test_built_application_starts_if_the_build_had_the_private_key(build, release, boot):
    hex_file = IntelHex(str(build.output("zephyr.signed.hex")))
    assert hex_file.minaddr() == build.partition("slot0").start
    # Zephyr 4.3 gives the HEX file the encrypted image's header, though it is in the clear.
    twins = [path.read_bytes() for path in build.output("").glob("zephyr.signed*.bin")]
    image = hex_file.tobinstr()
    (signature,) = {images.split(twin)[1][-1] for twin in twins if twin[:32] == image[:32]}
    assert images.split(image)[1][-1] == signature
    (console,) = boot(release.flash(release.slot(0, image)))
    if (release.keys / "1.outside").exists():
        assert (started(console), refusals(console)) == ([], ["not signed by a trusted key"])
    else:
        assert started(console) == [0]


def test_no_forgery_starts(release, boot):
    image = release.sign(1)
    fakes = images.forgeries(image, release.sign(1, key="stranger"))
    flashes = (release.flash(release.slot(0, i)) for i in (image, *fakes.values()))
    genuine, *consoles = boot(*flashes, seconds=1.5)

    assert (started(genuine), refusals(genuine)) == ([1], [])
    consoles = dict(zip(fakes, consoles, strict=True))
    assert {n: c for n, c in consoles.items() if started(c) or "Unable to find" not in c} == {}
    assert refusals(consoles["unsigned"]) == ["not signed by a trusted key"]
    assert refusals(consoles["body bit"]) == [
        f"image does not match its SHA-{release.hash_bits} TLV"
    ]
    assert refusals(consoles["signature bit"]) == ["invalid signature"]
    assert refusals(consoles["extra vendor TLV"]) == ["forbidden unprotected TLV"]


@pytest.mark.needs(*CLASSICAL)
def test_hybrid_needs_the_classical_signature_too(build, release, boot):
    hashed, tlvs = images.split(build.signed_image())
    digest, keyhash, (kind, signature), *ours = tlvs
    removed = images.join(hashed, [digest, *ours])
    damaged = images.join(hashed, [digest, keyhash, (kind, images.flip(signature, 20)), *ours])
    for console in boot(*(release.flash(release.slot(0, i)) for i in (removed, damaged))):
        assert started(console) == []
        assert refusals(console) == ["classical signature missing or invalid"]


@pytest.mark.needs(*CLASSICAL)
def test_imgtool_accepts_the_classical_half(build, release):
    arguments = ("verify", "-k", release.keys / "classical.pem", build.output("zephyr.signed.bin"))
    subprocess.run([sys.executable, "-m", "imgtool.main", *arguments], check=True)


@pytest.mark.needs("BOOT_DIRECT_XIP")
def test_newer_slot_runs_in_place_unless_forged(release, boot):
    old, new = release.slot(0, release.sign(1)), release.for_slot(1, 2)
    good, bad = boot(*(release.flash(old, release.slot(1, i)) for i in (new, forged(new))))
    assert started(good) == [2]
    assert (started(bad), refusals(bad)) == ([1], ["invalid signature"])


@pytest.mark.needs("BOOT_FIRMWARE_LOADER")
def test_firmware_loader_is_checked_too(release, boot):
    loader = release.for_slot(1, 2)
    good, bad = boot(*(release.flash(release.slot(1, i)) for i in (loader, forged(loader))))
    assert started(good) == [2]
    assert (started(bad), refusals(bad)) == ([], ["invalid signature"])
