# SPDX-License-Identifier: Apache-2.0
"""Several keys: their images, and revocation. Key 1 is for image 0; with two images, 2 is for 1."""

import pytest
from release import CONFIRM, REBOOT, SWAPS, forged, last_boot, refusals, started

import images
from lab.sim.renode import Run, simulate

REVOKED = "signed by a revoked key"
UNBOUND = "signed by a key that is not for this image"
XMSS, SLH_DSA = 0x4DA0, 0x4DA4
RECORDING = "merkleboot: revoked keys"
PRESS_BUTTON = "sysbus.gpio0 OnGPIO 11 true"

eight_keys = pytest.mark.needs_file("keys/8")
two_images = pytest.mark.needs("UPDATEABLE_IMAGE_NUMBER=2")


def revoking(release, version, victim, key):
    return release.sign(version, "--revoke", release.keys / f"{victim}", key=key)


@eight_keys
def test_each_key_boots(release, boot):
    flashes = (release.flash(release.slot(0, release.sign(key, key=key))) for key in range(1, 9))
    assert [started(console) for console in boot(*flashes)] == [[key] for key in range(1, 9)]


@eight_keys
def test_key_cannot_revoke_a_later_one(release, boot):
    old, theft = release.sign(1), revoking(release, 2, victim=8, key=1)
    (console,) = boot(release.flash(release.slot(0, old), release.slot(1, theft, "permanent")))
    assert (started(console), refusals(console)) == ([1], ["its key may not make this revocation"])
    assert RECORDING not in console


@eight_keys
def test_revocation_is_recorded_once_confirmed(release, boot):
    old = release.slot(0, release.sign(1))
    upgrades = (revoking(release, f"2.{plan}", victim=1, key=8) for plan in (CONFIRM, REBOOT))
    kept, reverted = boot(
        *(release.flash(old, release.slot(1, i, "test")) for i in upgrades), seconds=6
    )
    assert started(kept) == [2, 2]
    assert kept.index("on trial") < kept.index(f"{RECORDING} 0x01")
    assert (started(reverted), RECORDING in reverted) == ([2, 1], False)


@pytest.mark.simulated
@eight_keys
def test_recovery_by_the_stateless_key(build, release):
    old, recovery = release.sign(1), revoking(release, f"2.{CONFIRM}", victim=1, key=8)
    assert [images.split(image)[1][-1][0] for image in (old, recovery)] == [XMSS, SLH_DSA]
    before = release.flash(release.slot(0, old))
    lost, recovered = simulate([Run(before, 2), Run(before | release.slot(1, recovery, "test"), 6)])
    assert (started(lost.console), started(recovered.console)) == ([1], [2, 2])

    # The old image comes back, as an upgrade and then straight into the primary slot.
    def erased(number):
        slot = build.partition(f"slot{number}")
        return {
            0: recovered.flash[: slot.start] + b"\xff" * len(slot) + recovered.flash[slot.stop :]
        }

    attempts = (erased(1) | release.slot(1, old, "permanent"), erased(0) | release.slot(0, old))
    found = [
        (started(o.console), refusals(o.console)) for o in simulate([Run(f, 3) for f in attempts])
    ]
    assert found == [([2], [REVOKED]), ([], [REVOKED])]


@eight_keys
def test_upgrade_by_the_old_key_cannot_outrun_the_recording(release, boot):
    confirmed = release.slot(0, revoking(release, 2, victim=1, key=8), "confirmed")
    (console,) = boot(release.flash(confirmed, release.slot(1, release.sign(3), "permanent")))
    assert (started(console), refusals(console)) == ([2], [REVOKED])


@pytest.mark.simulated
@eight_keys
def test_power_cut_while_recording_locks_nothing_out(build, release):
    partition = build.partition("revocation")
    flash = release.flash(release.slot(0, revoking(release, 2, victim=1, key=8), "confirmed"))
    (whole,) = simulate([Run(flash, 2)])
    assert [address for _, address in whole.operations] == list(partition[:64:4])

    outcomes = simulate([Run(flash, 2, cut=cut) for cut in range(16)])
    assert [started(last_boot(outcome)) for outcome in outcomes] == [[2]] * 16
    for outcome in outcomes:
        assert len(set(outcome.operations)) == len(outcome.operations)

    # The record outlives the image that asked for it.
    records = [{partition.start: o.flash[partition.start : partition.stop]} for o in outcomes]
    old, other = (release.slot(0, release.sign(3, key=key)) for key in (1, 2))
    runs = [Run(release.flash(slot, record), 2) for record in records for slot in (old, other)]
    found = [(started(o.console), refusals(o.console)) for o in simulate(runs)]
    assert found == [([], [REVOKED]), ([3], [])] * 16


@pytest.mark.simulated
@eight_keys
def test_power_cut_in_a_revert_records_nothing(build, release):
    """A revert sets the flags that mean "confirmed" while the image on trial is still in place."""
    new = release.slot(0, revoking(release, 2, victim=1, key=2), "on trial")
    flash = release.flash(new, release.slot(1, release.sign(1)))
    (whole,) = simulate([Run(flash, 2)])
    # The trailers are written first and last.
    numbers = range(len(whole.operations))
    outcomes = simulate([Run(flash, 2, cut=cut) for cut in (*numbers[:18], *numbers[-2:])])
    assert [RECORDING in outcome.console for outcome in outcomes] == [False] * 20
    # Except by offset, MCUboot gives up a revert whose magic is torn, and stays on trial.
    expected = {(1,)} if build.has("BOOT_SWAP_USING_OFFSET") else {(1,), (2,)}
    assert {tuple(started(last_boot(outcome))) for outcome in outcomes} == expected


@pytest.mark.needs("BOOT_DIRECT_XIP_REVERT")
def test_revocation_in_place_waits_for_confirmation(release, boot):
    old = release.slot(0, release.sign(1))
    new = release.for_slot(1, 2, "--revoke", release.keys / "1", key=2)
    consoles = boot(*(release.flash(old, release.slot(1, new, t)) for t in ("test", "confirmed")))
    assert [(started(c), RECORDING in c) for c in consoles] == [([2], False), ([2], True)]


@pytest.mark.needs("BOOT_DIRECT_XIP_REVERT")
def test_upgrade_in_place_cannot_outrun_the_recording(release, boot):
    running = release.slot(0, revoking(release, 2, victim=1, key=2), "confirmed")
    stolen = release.for_slot(1, 3)
    for console in boot(
        *(release.flash(running, release.slot(1, stolen, t)) for t in ("test", "confirmed"))
    ):
        assert (started(console), refusals(console)) == ([2], [REVOKED])


@two_images
def test_image_from_the_factory_does_not_let_an_upgrade_outrun_it(release, boot):
    running = release.slot(0, revoking(release, 2, victim=1, key=3), "confirmed")
    (console,) = boot(release.flash(running, release.slot(1, release.sign(3), "test")))
    assert (started(console), refusals(console), RECORDING in console) == ([2], [REVOKED], True)


@two_images
def test_suppliers_key_cannot_revoke_the_applications(release, boot):
    theft = release.slot(3, release.data(2, "--revoke", release.keys / "1"), "permanent")
    (console,) = boot(release.flash(release.slot(0, release.sign(1)), theft))
    assert (started(console), refusals(console)) == ([1], ["its key may not make this revocation"])


@pytest.mark.simulated
@pytest.mark.needs("BOOT_SERIAL_ENTRANCE_GPIO")
def test_revocation_is_recorded_before_serial_recovery(release):
    running = release.slot(0, revoking(release, 2, victim=1, key=3), "confirmed")
    (outcome,) = simulate([Run(release.flash(running), 2, commands=[PRESS_BUTTON])])
    assert (started(outcome.console), RECORDING in outcome.console) == ([], True)


@two_images
def test_each_image_needs_its_own_key(release, boot):
    application = release.slot(0, release.sign(1))
    consoles = boot(
        release.flash(release.slot(0, release.sign(1, key=2))),
        release.flash(application, release.slot(2, release.data(1, key=1))),
        release.flash(application, release.slot(2, forged(release.data(1)))),
    )
    assert [started(console) for console in consoles] == [[], [], []]
    assert [refusals(c) for c in consoles] == [[UNBOUND], [UNBOUND], ["invalid signature"]]


@two_images
@pytest.mark.needs(*SWAPS)
def test_forged_image_does_not_meet_a_dependency(release, boot):
    old = release.slot(0, release.sign(1))
    new = release.slot(1, release.sign(2, "-d", "(1,2.0.0)"), "test")
    data = release.data(2)
    good, bad = boot(
        *(release.flash(old, new, release.slot(3, i, "test")) for i in (data, forged(data)))
    )
    assert started(good) == [2]
    assert (started(bad), refusals(bad)) == ([1], ["invalid signature"])


@two_images
def test_key_is_not_revoked_while_the_other_image_needs_it(release, boot):
    application = release.slot(0, revoking(release, 2, victim=2, key=3), "confirmed")
    waiting, done = boot(
        release.flash(application),
        release.flash(application, release.slot(2, release.data(1, key=3))),
    )
    assert [(started(c), RECORDING in c) for c in (waiting, done)] == [([2], False), ([2], True)]
