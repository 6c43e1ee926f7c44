# SPDX-License-Identifier: Apache-2.0
"""The nRF Connect SDK, with Partition Manager. Run pytest inside its workspace."""

import zipfile

import pytest
from intelhex import IntelHex
from project import IS_SDK, QUICK_TYPE

import merkleboot
from lab import ROOT
from lab.sim import renode

pytestmark = pytest.mark.skipif(not IS_SDK, reason="the workspace is not the nRF Connect SDK's")

RUNNING = "application: running"


def boot(*flashes):
    return renode.simulate([renode.Run(flash, seconds=3) for flash in flashes])


def merged(project):
    content = IntelHex(str(project.build.folder / "merged.hex"))
    return {start: content.tobinstr(start, end - 1) for start, end in content.segments()}


def packaged(project):
    with zipfile.ZipFile(project.build.folder / "dfu_application.zip") as package:
        return package.read("hello.bin")


def address(project, partition):
    lines = (project.build.folder / "pm.config").read_text().splitlines()
    return int(dict(line.split("=", 1) for line in lines)[f"PM_{partition}_ADDRESS"], 0)


def as_upgrade(project, image):
    """In the secondary slot, which is as large as the primary, with the trailer's magic."""
    start = address(project, "MCUBOOT_SECONDARY")
    end = 2 * start - address(project, "MCUBOOT_PRIMARY")
    return {start: image, end - 16: bytes.fromhex("77c295f360d2ef7f3552500f2cb67980")}


def test_two_options_give_a_merged_hex_and_a_package_that_boot(project):
    project.make()
    assert project.build.has("PARTITION_MANAGER_ENABLED")
    assert merkleboot.key_status(project.key)["used"] == 1
    factory, primary = merged(project), address(project, "MCUBOOT_PRIMARY")
    record = project.build.output("merkleboot.json")
    for name in ("merged.hex", "dfu_application.zip"):
        merkleboot.verify_image((), project.build.folder / name, build=record)
    image = packaged(project)
    forged = image[:-1] + bytes([image[-1] ^ 1])

    main = project.source / "src/main.c"
    main.write_text(main.read_text().replace("running", "upgraded"))
    project.make()
    flashes = (
        factory,
        {**factory, primary: forged},
        factory | as_upgrade(project, packaged(project)),
    )
    good, bad, upgraded = boot(*flashes)
    assert RUNNING in good.console
    assert (RUNNING in bad.console, "merkleboot: refused" in bad.console) == (False, True)
    assert "application: upgraded" in upgraded.console


def test_revocation_is_recorded_in_the_partition_that_is_reserved_for_it(project, tmp_path):
    merkleboot.generate_key(second := project.key.with_name("second"), QUICK_TYPE)
    project.add_revocation_partition()
    options = f'SB_CONFIG_MERKLEBOOT_KEY2_FILE="{second}"', "SB_CONFIG_MERKLEBOOT_SIGNING_KEY=2"
    (tmp_path / "first.pem").write_bytes(merkleboot.public_key(project.key))
    project.append(
        "prj.conf", f'CONFIG_MCUBOOT_EXTRA_IMGTOOL_ARGS="--revoke {tmp_path}/first.pem"\n'
    )
    project.fails("add merkleboot_revocation to pm_static.yml", *options)

    (manual,) = (ROOT / "docs").rglob("integration.md")
    project.append("pm_static.yml", manual.read_text().split("```yaml")[-1].split("```")[0])
    project.make(*options)
    (outcome,) = boot(merged(project))
    assert RUNNING in outcome.console
    assert {place & ~0xFFF for _, place in outcome.operations} == {0xFF000}


@pytest.mark.parametrize(
    ("cause", "option"),
    [
        ("sample key", "SB_CONFIG_BOOT_SIGNATURE_TYPE_ECDSA_P256=y"),
        ("would not have our signature", "SB_CONFIG_SECURE_BOOT_APPCORE=y"),
    ],
)
def test_unsafe_setting_stops_the_build(project, cause, option):
    project.stops(cause, option)
