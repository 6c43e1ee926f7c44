# SPDX-License-Identifier: Apache-2.0
"""sign/, a function at a time, and its states against those of release 0.1.0."""

import pytest

from signer_rig import geometry, scenarios_of

pytest_plugins = ["signer_rig"]

SMALL = "gmss-m24-h3w2-h2w2"
FLASH = geometry(4096, 8)
WHOLE = 2**32 - 1

# A type; the slice of key generation, the signatures, and the targets of skips. The digests are of
# every state and signature on the way, as the release's sign/ gives them.
TRAILS = {
    ("gmss-m24-h2w2-h2w2", 61, 16): "46435701e75389cc",
    ("gmss-m32-h2w1", WHOLE, 4): "5efedb1c046b3219",
    ("gmss-m24-h6w2-h2w2", 1999, 70): "431827bdc9407590",
    ("gmss-m24-h2w2-h6w2", WHOLE, 70): "ead86241c0375d00",
    ("gmss-m24-h8w2", WHOLE, 256): "ff9ffe6cf2dd917d",
    ("gmss-m32-h7w1", WHOLE, 40): "b0246584db7f8d39",
    ("gmss-m24-h2w3-h2w5-h2w2", 499, 64): "dd0775f8929034c8",
    ("gmss-m24-h2w9-h2w2", 700, 5): "99af901eeb01362c",
    ("gmss-m32-h2w1-h2w2", 259, 5): "7ca7d86615c60cf8",
    ("gmss-m24-h3w2-h5w2", WHOLE, 1, 30): "c756062a5993b7b5",
    ("gmss-m24-h3w2-h2w2", WHOLE, 5, 2): "d9e2dd6a1112fec7",
    ("gmss-m24-h3w2-h2w2", WHOLE, 1, 20): "0a6ac8983da57cab",
    ("gmss-m24-h3w2-h2w2", WHOLE, 1, 24): "64e32d25505489b3",
    ("gmss-m24-h3w2-h2w2", WHOLE, 1, 32): "64e32d25505489b3",
    ("gmss-m24-h3w2-h2w2", WHOLE, 1, 4, 12): "7e62f9e68c87925f",
    ("gmss-m24-h3w2-h2w2", WHOLE, 1, 4, 11): "fc5557766ba231be",
    ("gmss-m24-h6w2-h2w2", WHOLE, 5, 41): "0938d4aaaa27302b",
    ("gmss-m24-h3w2-h3w2-h2w2", WHOLE, 33, 41, 48): "d4b20df758d27557",
    ("gmss-m24-h3w2-h3w2-h2w2", WHOLE, 5, 25, 64): "e0a95eeb6c524dfd",
}


@pytest.mark.parametrize("trail", TRAILS, ids=str)
def test_states_and_signatures_are_the_releases(fast_rig, trail):
    key_type, *numbers = trail
    digest = fast_rig.run("states/trail", key_type, FLASH, *numbers, 0).bytes("digest")
    assert digest.hex() == TRAILS[trail]


@pytest.mark.parametrize("scenario", [*scenarios_of("states")[1:], *scenarios_of("calls")])
def test_function(rig, scenario):
    rig.run(scenario, SMALL, FLASH)


@pytest.mark.parametrize(
    ("scenario", "key_type"),
    [
        ("locking", "gmss-m24-h2w2"),
        ("forgetting", "gmss-m24-h2w2-h6w2"),
        ("slots", "gmss-m24-h2w2-h5w2"),
        ("slots", "gmss-m24-h2w2-h6w2"),
        ("stopping", "gmss-m24-h2w2-h2w2-h2w2"),
    ],
)
def test_call_with_other_layers(fast_rig, scenario, key_type):
    fast_rig.run(f"calls/{scenario}", key_type, geometry())


def test_no_function_leaves_a_secret_on_the_stack(fast_rig):
    fast_rig.run("secrets/sealed:calls-leave-no-secret", SMALL, FLASH)
