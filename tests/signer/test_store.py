# SPDX-License-Identifier: Apache-2.0
"""store/ by itself, with no signature scheme: each function and each rule of the journal."""

import pytest

from signer_rig import geometry, scenarios_of

pytest_plugins = ["signer_rig"]


@pytest.mark.parametrize(
    "scenario", [*scenarios_of("store"), *scenarios_of("rules"), *scenarios_of("index")]
)
def test_store(rig, scenario):
    """The scenarios choose their own flash, and use the key's memory only as a buffer."""
    rig.run(scenario, "gmss-m24-h2w2-h2w2", geometry(1024, 4))
