# SPDX-License-Identifier: Apache-2.0
"""The builds of a signing device that must stop, and one for a part with RRAM."""

import json

import pytest
from project import RELEASE

pytestmark = pytest.mark.skipif(RELEASE < (4, 3), reason="these settings are Zephyr 4.3's")

NO_ENTROPY = "there is no secure source of entropy"


@pytest.fixture
def signer(project):
    settings = ("MERKLEBOOT", "MERKLEBOOT_SIGNER", "MERKLEBOOT_SIGNER_GENERATE")
    project.append("prj.conf", "".join(f"CONFIG_{name}=y\n" for name in settings))
    project.append(
        "app.overlay", "/ { chosen { merkleboot,signer-partition = &storage_partition; }; };\n"
    )
    return project


@pytest.mark.parametrize(
    "options",
    [
        ("TEST_RANDOM_GENERATOR",),
        # Its random numbers would come from a timer.
        ("TEST_RANDOM_GENERATOR", "MBEDTLS", "MBEDTLS_PSA_CRYPTO_C"),
    ],
)
def test_no_key_generation_without_secure_entropy(signer, options):
    signer.append("app.overlay", '&rng { status = "disabled"; };\n')
    signer.stops(NO_ENTROPY, *(f"CONFIG_{o}=y" for o in options))


def test_a_provisioned_device_needs_no_entropy_but_cannot_generate(signer):
    call = "#include <merkleboot/zephyr.h>\nint go(void) { return mkb_zephyr_generate(0, 0, 0); }\n"
    signer.append("src/main.c", call)
    signer.fails("needs CONFIG_MERKLEBOOT_SIGNER_GENERATE", "CONFIG_MERKLEBOOT_SIGNER_GENERATE=n")


def test_the_nrf54l15_builds_and_records_its_rram(signer):
    signer.board = "nrf54l15dk/nrf54l15/cpuapp"
    signer.make("CONFIG_ENTROPY_GENERATOR=y")
    found = json.loads(signer.build.output("merkleboot.json").read_text())["signer"]
    assert (found["sector_size"], found["write_size"], found["erased_value"]) == (4096, 16, 255)
