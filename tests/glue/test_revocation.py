# SPDX-License-Identifier: Apache-2.0
"""When a revocation takes effect. Key 2 is for image 0, key 3 for image 1, the rest for both."""

import pytest
from bootloader import AREA, IN_PLACE, RECORD, SWAPS, signed

import images

REVOKED = "signed by a revoked key"
UNREADABLE = "cannot read whether its key is revoked"
REVERTING = (*SWAPS, "xip_revert")
OLD, REVOKING, STOLEN = signed(1, key=1), signed(2, key=4, revokes=(1,)), signed(3, key=1)
FIRST_REVOKED = {RECORD: bytes(64)}


def confirm(bootloader, boot):
    """Do as a running upgrade does."""
    area = 1 if bootloader.mode in IN_PLACE else 0
    return bootloader.flash({(area + 1) * AREA - 24: b"\1"}, onto=boot.flash)


def test_revocation_is_recorded_once_the_image_cannot_revert(bootloader):
    slots = bootloader.slot(0, OLD, "confirmed"), bootloader.slot(1, REVOKING, "test")
    trial = bootloader.boot(*slots)
    assert (trial.started, trial.revoked) == (2, set() if bootloader.mode in REVERTING else {1})
    kept = bootloader.boot(onto=confirm(bootloader, trial))
    assert (kept.started, kept.revoked) == (2, {1})
    assert (trial.log + kept.log).count("merkleboot: revoked keys 0x01") == 1
    if bootloader.mode in REVERTING:
        reverted = bootloader.boot(onto=trial.flash)
        assert (reverted.started, reverted.revoked) == (1, set())


@pytest.mark.parametrize("read_only", [False, True])
def test_waiting_upgrade_cannot_outrun_a_confirmed_revocation(bootloader, read_only):
    trailers = ["test", "permanent"] + ["confirmed"] * (bootloader.mode in IN_PLACE)
    for running in ("confirmed", "permanent"):
        for waiting in trailers:
            slots = bootloader.slot(0, REVOKING, running), bootloader.slot(1, STOLEN, waiting)
            boot = bootloader.boot(*slots, read_only=read_only)
            assert (boot.started, boot.refusals) == (2, {REVOKED}), (running, waiting)
            assert boot.revoked == (set() if read_only else {1})


@pytest.mark.modes(*IN_PLACE)
def test_nor_in_place_from_the_other_slot_or_with_the_same_version(bootloader):
    for stolen in (STOLEN, signed(2, key=1)):
        slots = bootloader.slot(0, stolen, "confirmed"), bootloader.slot(1, REVOKING, "confirmed")
        boot = bootloader.boot(*slots)
        assert (boot.refusals, boot.revoked, boot.version_in(0)) == ({REVOKED}, {1}, None)


@pytest.mark.modes(*SWAPS, "overwrite")
def test_image_from_the_factory_revokes_before_its_first_upgrade(bootloader):
    boot = bootloader.boot(bootloader.slot(0, REVOKING), bootloader.slot(1, STOLEN, "test"))
    assert (boot.started, boot.revoked) == (2, {1})


def test_revocation_outlives_an_image_that_is_replaced_at_once(bootloader):
    slots = bootloader.slot(0, REVOKING, "confirmed"), bootloader.slot(1, signed(3, key=4), "test")
    boot = bootloader.boot(*slots)
    assert (boot.started, boot.revoked) == (3, {1})


def test_forged_revocation_counts_for_nothing(bootloader):
    forged = images.flip(REVOKING, -1)
    boot = bootloader.boot(
        bootloader.slot(0, forged, "confirmed"), bootloader.slot(1, STOLEN, "test")
    )
    assert (boot.started, boot.revoked) == (3, set())


@pytest.mark.modes(*REVERTING)
def test_serial_recovery_cannot_outrun_it_either(bootloader):
    def recover(trailer):
        slots = bootloader.slot(0, REVOKING, trailer), bootloader.slot(1, OLD, other)
        boot = bootloader.boot(*slots, recovery=True)
        assert "serial recovery" in boot.log
        return boot.revoked

    other = "confirmed" if bootloader.mode in IN_PLACE else None
    assert (recover("confirmed"), recover("on trial")) == ({1}, set())


@pytest.mark.modes(*IN_PLACE)
@pytest.mark.parametrize("version", [2, 4])
def test_image_that_cannot_run_in_place_revokes_nothing(bootloader, version):
    for flags in (0x100, 0x10):
        unfit = signed(version, key=4, revokes=(1,), flags=flags)
        slots = bootloader.slot(0, STOLEN, "confirmed"), bootloader.slot(1, unfit, "confirmed")
        boot = bootloader.boot(*slots)
        assert (boot.started, boot.revoked) == (3, set())
        assert bootloader.boot(*slots, recovery=True).revoked == set()


@pytest.mark.modes(*SWAPS)
def test_power_cut_in_a_revert_revokes_nothing(bootloader):
    boots = bootloader.cuts(bootloader.slot(0, REVOKING, "on trial"), bootloader.slot(1, OLD))
    # MCUboot may give up a revert whose magic is torn, and go on with the image on trial.
    assert {(boot.started, *boot.revoked) for boot in boots} - {(2,)} == {(1,)}


def test_power_cut_while_recording_locks_nothing_out(bootloader):
    slots = bootloader.slot(0, REVOKING, "confirmed"), bootloader.slot(1, STOLEN, "test")
    assert {(boot.started, *boot.revoked) for boot in bootloader.cuts(*slots)} == {(2, 1)}


class TestTwoImages:
    pytestmark = pytest.mark.two_images

    @pytest.mark.parametrize("area", [1, 3])
    def test_second_image_from_the_factory_does_not_hold_it_up(self, bootloader, area):
        factory = "confirmed" if bootloader.mode == "xip_revert" else None
        running = (
            bootloader.slot(0, REVOKING, "confirmed"),
            bootloader.slot(2, signed(1, 3), factory),
        )
        for trailer in ("test", "permanent"):
            boot = bootloader.boot(*running, bootloader.slot(area, STOLEN, trailer))
            assert (boot.started, boot.version_in(2), boot.refusals) == (2, 1, {REVOKED})
            assert boot.revoked == {1}

    @pytest.mark.parametrize("area", [1, 3])
    def test_key_that_the_other_image_needs_stays_for_that_image_only(self, bootloader, area):
        running = bootloader.slot(0, REVOKING, "confirmed"), bootloader.slot(2, OLD, "confirmed")
        boot = bootloader.boot(*running, bootloader.slot(area, STOLEN, "test"))
        if (bootloader.mode, area) == ("xip", 3):
            # With no trailer, nothing says which of image 1's slots is the upgrade.
            assert (boot.started, boot.refusals, boot.revoked) == (2, set(), set())
        else:
            assert (boot.started, boot.refusals, boot.revoked) == (2, {REVOKED}, set())
        done = bootloader.boot(*running, bootloader.slot(3, signed(3, key=3), "permanent"))
        assert (done.started, done.revoked) == (2, {1})

    @pytest.mark.modes(*REVERTING)
    def test_other_image_on_trial_can_still_revert(self, bootloader):
        fallback = "confirmed" if bootloader.mode in IN_PLACE else None
        boot = bootloader.boot(
            *(bootloader.slot(0, REVOKING, "confirmed"), bootloader.slot(1, STOLEN, "test")),
            *(bootloader.slot(2, signed(2, key=3), "on trial"), bootloader.slot(3, OLD, fallback)),
        )
        assert (boot.started, boot.refusals, boot.revoked) == (2, {REVOKED}, set())
        assert boot.version_in(3 if bootloader.mode in IN_PLACE else 2) == 1

    @pytest.mark.modes(*SWAPS)
    def test_power_cut_in_the_other_images_revert_locks_nothing_out(self, bootloader):
        slots = bootloader.slot(0, signed(2, key=2), "on trial"), bootloader.slot(1, OLD)
        # It is installed after the revert, so the boot after a cut looks for revocations first.
        waiting = bootloader.slot(3, signed(3, key=4), "test")
        running = bootloader.slot(2, REVOKING, "confirmed")
        assert None not in {boot.started for boot in bootloader.cuts(running, waiting, *slots)}

    @pytest.mark.modes(*SWAPS, "overwrite")
    def test_power_cut_while_both_upgrade_locks_nothing_out(self, bootloader):
        old = bootloader.slot(0, OLD), bootloader.slot(2, OLD)
        new = bootloader.slot(1, REVOKING, "permanent"), bootloader.slot(3, STOLEN, "permanent")
        assert {(boot.started, *boot.revoked) for boot in bootloader.cuts(*old, *new)} == {(2,)}

    @pytest.mark.modes(*IN_PLACE)
    def test_newer_slot_with_an_unmet_dependency_does_not_lock_out_the_older(self, bootloader):
        needy = signed(2, key=4, revokes=(1,), needs=9)
        boot = bootloader.boot(
            *(bootloader.slot(0, OLD, "confirmed"), bootloader.slot(1, needy, "confirmed")),
            bootloader.slot(2, signed(1, key=3), "confirmed"),
            recovery=True,
        )
        assert boot.revoked == set()

    @pytest.mark.modes("move")
    @pytest.mark.parametrize(
        ("signer", "victim", "allowed"), [(3, 2, False), (3, 1, False), (4, 2, True)]
    )
    def test_key_revokes_only_keys_for_its_own_images(self, bootloader, signer, victim, allowed):
        running = bootloader.slot(0, signed(1, key=5)), bootloader.slot(2, signed(1, key=5))
        upgrade = bootloader.slot(3, signed(2, key=signer, revokes=(victim,)), "permanent")
        boot = bootloader.boot(*running, upgrade)
        assert (boot.started, boot.revoked) == (1, {victim} if allowed else set())
        assert boot.refusals == (set() if allowed else {"its key may not make this revocation"})


class TestUnreadableRecord:
    @pytest.mark.modes("move", "xip_revert")
    @pytest.mark.parametrize("failures", [2, 7])
    def test_passing_failures_change_nothing(self, bootloader, failures):
        slots = (
            bootloader.slot(0, signed(1, key=5), "confirmed"),
            bootloader.slot(1, STOLEN, "test"),
        )
        for first in range(0, 60, 3):
            faults = {"first_bad_read": first, "bad_reads": failures}
            assert bootloader.boot(*slots, **faults).started == 3
            assert bootloader.boot(*slots, FIRST_REVOKED, **faults).started == 1

    @pytest.mark.modes(*IN_PLACE)
    def test_lasting_failure_neither_starts_nor_erases_the_last_image(self, bootloader):
        slots = bootloader.slot(0, OLD, "confirmed"), bootloader.slot(1, STOLEN, "confirmed")
        boot = bootloader.boot(*slots, bad_reads=10**6)
        assert (boot.started, boot.refusals, "halted" in boot.log) == (None, {UNREADABLE}, True)
        assert boot.flash == bootloader.flash(*slots)

    @pytest.mark.parametrize("torn", [0b01, 0b11])
    def test_torn_cells_keep_their_key_out_and_let_the_others_boot(self, bootloader, torn):
        slots = (
            bootloader.slot(0, signed(2, key=4), "confirmed"),
            bootloader.slot(1, STOLEN, "test"),
        )
        boot = bootloader.boot(*slots, FIRST_REVOKED, torn_cells=torn)
        assert (boot.started, boot.refusals) == (2, {UNREADABLE})
