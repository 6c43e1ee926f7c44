# SPDX-License-Identifier: Apache-2.0
"""An image arrives in the secondary slot."""

import pytest
from release import CONFIRM, REBOOT, SWAPS, UPGRADES, forged, last_boot, refusals, started

import images
from lab.sim.renode import Run, simulate

pytestmark = pytest.mark.needs(*UPGRADES)


def upgrading(release, image, trailer="test", old=1):
    return release.flash(release.slot(0, release.sign(old)), release.slot(1, image, trailer))


def test_upgrade_is_installed_unless_forged(release, boot):
    new = release.sign(2)
    fakes = [forged(new), release.sign(2, key="stranger")]
    good, *bad = boot(*(upgrading(release, image) for image in (new, *fakes)))
    assert started(good) == [2]
    assert [(started(console), refusals(console)) for console in bad] == [
        ([1], ["invalid signature"]),
        ([1], ["not signed by a trusted key"]),
    ]


@pytest.mark.needs(*SWAPS)
def test_confirmed_upgrade_stays_and_unconfirmed_reverts(release, boot):
    flashes = (upgrading(release, release.sign(f"2.{plan}")) for plan in (CONFIRM, REBOOT))
    assert [started(console) for console in boot(*flashes, seconds=5)] == [[2, 2], [2, 1]]


@pytest.mark.needs(*SWAPS)
def test_no_revert_to_a_forgery(release, boot):
    old, new = release.sign(1), release.slot(0, release.sign(2), "on trial")
    good, bad = boot(*(release.flash(new, release.slot(1, i)) for i in (old, forged(old))))
    assert started(good) == [1]
    assert (started(bad), refusals(bad)) == ([2], ["invalid signature"])


@pytest.mark.needs("MCUBOOT_DOWNGRADE_PREVENTION")
def test_older_version_is_not_installed(release, boot):
    older = release.sign(2)
    # Raising its version breaks the signature.
    raised = images.forgeries(older, older)["header changed, hash recomputed"]
    consoles = boot(*(upgrading(release, image, old=3) for image in (older, raised)))
    assert [started(console) for console in consoles] == [[3], [3]]
    assert [refusals(console) for console in consoles] == [[], ["invalid signature"]]


@pytest.mark.needs("BOOT_ENCRYPT_IMAGE")
def test_encrypted_upgrade_needs_our_signature_of_its_plaintext(build, release, boot):
    built = build.output("zephyr.signed.encrypted.bin").read_bytes()
    assert release.body[0x200:0x240] not in built
    # Anyone who has the classical keys, or has broken them, can make this one.
    foreign = release.sign(2, "--encrypt", release.keys / "encryption.pem", key="stranger")
    hashed, tlvs = images.split(foreign)
    transplant = images.join(hashed, [*tlvs[:-2], *images.split(built)[1][-2:]])
    good, *bad = boot(*(upgrading(release, i) for i in (built, foreign, transplant)), seconds=6)
    assert started(good) == [0]
    assert [(started(console), refusals(console)) for console in bad] == [
        ([1], ["not signed by a trusted key"]),
        ([1], ["invalid signature"]),
    ]


@pytest.mark.needs("BOOT_SWAP_USING_MOVE", "BOOT_SWAP_USING_OFFSET")
@pytest.mark.needs("MCUBOOT_DOWNGRADE_PREVENTION")
@pytest.mark.needs("BOOT_SIGNATURE_TYPE_NONE")
def test_largest_upgrade_installs_and_nothing_larger_does(build, release, boot):
    command = build.output("merkleboot/sign.txt").read_text().splitlines()
    limit = int(command[command.index("--max-size") + 1])
    room = limit - (len(release.sign(2)) - len(release.body))

    def sign(size, *options):
        return release.sign(2, *options, body=release.body.ljust(size, b"\x5a"))

    with pytest.raises(ValueError, match="does not fit its slot"):
        sign(room + 1, "--max-size", limit)
    upgrades = sign(room, "--max-size", limit), sign(room + 1)
    consoles = boot(*(upgrading(release, image, "permanent") for image in upgrades), seconds=6)
    assert [started(console) for console in consoles] == [[2], [1]]


@pytest.mark.simulated
@pytest.mark.needs("MCUBOOT_DOWNGRADE_PREVENTION")
def test_signed_image_boots_after_a_power_cut_anywhere(build, release):
    """The scenarios with that option are one of each kind of upgrade."""
    # Of another size, so that the old header will not do for it.
    flash = upgrading(release, release.sign(2, body=release.body + bytes(100)), "permanent")
    (whole,) = simulate([Run(flash, 3)])
    operations = whole.operations
    in_trailer = [
        a >= build.partition("slot0").stop - 4096 and a in build.partition("slot0")
        for _, a in operations
    ]
    kinds = (
        [i for i, (kind, _) in enumerate(operations) if kind == "erase"],
        [i for i, (kind, _) in enumerate(operations) if kind == "program" and in_trailer[i]],
        [i for i, (kind, _) in enumerate(operations) if kind == "program" and not in_trailer[i]],
    )
    cuts = {kind[i * (len(kind) - 1) // 24] for kind in kinds if kind for i in range(25)}
    if not build.has(*SWAPS):
        # MCUboot would take a torn header for a newer version: see docs/reference/modes.md.
        cuts = {cut for cut in cuts if operations[cut][1] not in build.partition("slot0")[:32]}
    assert len(cuts) >= (50 if build.has(*SWAPS) else 25)

    outcomes = simulate([Run(flash, 4, cut=cut) for cut in cuts])
    assert all(outcome.console.count("Starting bootloader") == 2 for outcome in outcomes)
    failed = {
        c: o.console for c, o in zip(cuts, outcomes, strict=True) if started(last_boot(o)) != [2]
    }
    assert failed == {}
    print(f"{len(cuts)} cuts in {len(operations)} operations")
