# SPDX-License-Identifier: Apache-2.0
"""What a reset does not make the signer do again. Work is in SHA-256 blocks."""

import pytest

from signer_rig import geometry

pytest_plugins = ["signer_rig"]

SMALL = "gmss-m24-h4w2-h2w2"
ROOMY = geometry(4096, 8)

either_way = pytest.mark.parametrize("seal", ["", "sealed:"])


@either_way
def test_key_generation_ends_although_no_boot_is_long_enough_for_it(rig, seal):
    report = rig.run(f"resets/{seal}resets-in-generation", "gmss-m24-h7w2-h5w2", ROOMY, 100)
    assert report["resets"] == 5
    assert report["work"] < 1.25 * report["whole"]
    # Four for the top tree, two for the bottom ones, one for the key, and the first once more.
    assert report["checkpoints"] == 8


def test_a_taller_tree_is_saved_less_often(fast_rig):
    report = fast_rig.run("resets/resets-in-generation", "gmss-m24-h10w1", ROOMY, 10_000)
    assert report["checkpoints"] == 1024 // 64 + 1


@either_way
@pytest.mark.parametrize("flash", [geometry(3072, 4), geometry(2048, 7, 8, ecc=True)])
def test_a_cut_at_every_moment_of_generation_keeps_the_key(fast_rig, seal, flash):
    assert (
        fast_rig.run(f"resets/{seal}cuts-in-generation", "gmss-m24-h2w4-h2w2", flash)["cuts"] > 100
    )


@either_way
def test_an_unfinished_key_of_another_type_is_dropped(rig, seal):
    rig.run(f"resets/{seal}another-type", "gmss-m32-h6w2-h3w2", geometry())


def test_progress_outlasts_failing_flash(rig):
    rig.run("resets/generation-on-failing-flash", "gmss-m24-h6w2-h2w2", ROOMY)


@either_way
def test_a_key_that_has_signed_is_never_generated_again(rig, seal):
    assert rig.run(f"resets/{seal}progress-outlives-the-key", SMALL, ROOMY)["mounted"] == 16


@either_way
def test_an_exhausted_key_is_not_taken_for_an_unfinished_one(rig, seal):
    rig.run(f"resets/{seal}exhausted-is-not-unfinished", "gmss-m24-h2w2-h2w2", ROOMY, 16)


@either_way
@pytest.mark.parametrize("write_size", [1, 4, 32])
def test_a_mount_builds_one_leaf_at_most(fast_rig, seal, write_size):
    """A leaf takes 1,107 blocks, and 16 slices of the top layer's work about 1,500."""
    flash = geometry(write_size=write_size)
    assert fast_rig.run(f"resets/{seal}mount-work", "gmss-m32-h6w4-h5w4", flash, 64)["most"] < 3400


@pytest.mark.parametrize("key_type", [SMALL, "gmss-m32-h2w4-h3w2"])
def test_an_altered_note_is_ignored(rig, key_type):
    rig.run("resets/altered-note", key_type, ROOMY)
