# SPDX-License-Identifier: Apache-2.0
"""`west build` for the nRF52840 DK, as a user runs it. Run pytest inside the workspace."""

import os
import re
import shutil

import pytest
from intelhex import IntelHex
from project import IS_SDK, QUICK_TYPE, sysbuild_has

import merkleboot

pytestmark = pytest.mark.skipif(IS_SDK, reason="test_sdk.py is for the nRF Connect SDK")


def test_each_new_image_spends_one_leaf_and_the_build_follows_its_key(project):
    def used():
        return merkleboot.key_status(project.key)["used"]

    output = project.make("CONFIG_MCUBOOT_GENERATE_CONFIRMED_IMAGE=y")
    assert "every image check goes through the signature check" in output
    assert project.holds(project.key)
    info = merkleboot.image_info(project.build.output("zephyr.signed.bin"))
    assert f"trusts {QUICK_TYPE}, hash {info['signatures'][0]['keyhash']}" in output
    assert output.count("is signed by a key of the bootloader's") == 4
    assert "--max-size 475136" in " ".join(
        project.build.output("merkleboot/sign.txt").read_text().split()
    )
    for name in ("signed.bin", "signed.hex", "signed.confirmed.bin", "signed.confirmed.hex"):
        merkleboot.verify_image(project.key, project.build.output(f"zephyr.{name}"))
    as_hex = IntelHex(str(project.build.output("zephyr.signed.hex")))
    assert (as_hex.minaddr(), used()) == (project.build.primary, 1)

    project.make()
    assert used() == 1
    main = project.source / "src/main.c"
    main.write_text(main.read_text().replace("running", "changed"))
    project.make()
    assert used() == 2

    # Another key under the same name, and with an old date.
    old = project.key.rename(project.key.with_name("old"))
    merkleboot.generate_key(project.key, "xmss-sha2_10_192")
    os.utime(project.key, (0, 0))
    project.make()
    assert (project.holds(project.key), project.holds(old), used()) == (True, False, 1)
    merkleboot.verify_image(project.key, project.build.output("zephyr.signed.bin"))

    # Only the public key.
    public = project.key.with_name("boot.pem")
    public.write_bytes(merkleboot.public_key(old).replace(b"\n", b"\r\n"))
    assert "the application is NOT SIGNED" in project.make(key=public)
    image = project.build.output("zephyr.signed.bin")
    assert (project.holds(old), merkleboot.image_info(image)["signatures"]) == (True, [])
    merkleboot.sign_image(old, image, image, effort=0)
    merkleboot.verify_image(public, image)


def test_another_signing_script_fails_the_build_until_it_signs(project):
    project.append("stock.cmake", "include(${ZEPHYR_BASE}/cmake/mcuboot.cmake)\n")
    script = project.source / "stock.cmake"
    project.fails("the bootloader would refuse zephyr.signed.bin", f"hello_SIGNING_SCRIPT={script}")
    assert not list(project.build.output("").glob("zephyr.signed.*"))

    key = project.source.with_name("plain.key")
    key.symlink_to(project.key)
    for name in ("zephyr.signed.bin", "zephyr.signed.hex"):
        file = project.build.output(name)
        project.append(
            "stock.cmake",
            "set_property(GLOBAL APPEND PROPERTY extra_post_build_commands\n"
            f"  COMMAND merkleboot sign --effort 0 -k {key} {file} {file})\n",
        )
    assert "zephyr.signed.hex is signed by a key of the bootloader's" in project.make()


def test_firmware_loader_is_signed_for_its_own_slot(project):
    if not sysbuild_has("FIRMWARE_LOADER_IMAGE_PATH"):
        pytest.skip("this sysbuild builds no firmware loader")
    loader = shutil.copytree(project.source, project.source.with_name("loader"))
    project.append(
        "Kconfig.sysbuild",
        f'config FIRMWARE_LOADER_IMAGE_PATH\n\tdefault "{loader}"\n'
        'config FIRMWARE_LOADER_IMAGE_NAME\n\tdefault "loader"\n'
        'source "share/sysbuild/Kconfig"\n',
    )
    project.make(
        "SB_CONFIG_MCUBOOT_MODE_FIRMWARE_UPDATER=y",
        "mcuboot_CONFIG_BOOT_FIRMWARE_LOADER_NO_APPLICATION=y",
    )
    image = project.build.folder / "loader/zephyr/zephyr.signed.hex"
    merkleboot.verify_image(project.key, image)
    assert IntelHex(str(image)).minaddr() == project.build.partition("slot1").start


def test_target_that_would_boot_through_tfm_stops_the_build(project):
    project.board = "nrf5340dk/nrf5340/cpuapp/ns"
    project.stops("CONFIG_TFM_BL2=n")


def test_module_changes_nothing_in_a_build_that_does_not_use_it(project):
    project.append("sysbuild.conf", "SB_CONFIG_BOOTLOADER_MCUBOOT=y\n")
    output = project.make(cmake_only=True)
    assert "merkleboot:" not in output
    for image in ("mcuboot", "hello"):
        folder = project.build.folder / image
        assert not re.search("^CONFIG_MERKLEBOOT", (folder / "zephyr/.config").read_text(), re.M)
        rules = (folder / "build.ninja").read_text()
        assert not re.search(r"merkleboot_|libmerkleboot|merkleboot/sign|--wrap=boot", rules)


def test_missing_key_gives_the_command_that_makes_one(project):
    project.key.unlink()
    project.stops(f'merkleboot keygen -k "{project.key}" -t')


def test_second_key_needs_somewhere_to_record_revocations(project):
    merkleboot.generate_key(second := project.key.with_name("second"), QUICK_TYPE)
    project.stops(
        "no chosen merkleboot,revocation-partition", f'SB_CONFIG_MERKLEBOOT_KEY2_FILE="{second}"'
    )


def test_documented_revocation_partition_builds_and_must_overlap_no_other(project):
    merkleboot.generate_key(second := project.key.with_name("second"), "slh-dsa-sha2-128s")
    project.add_revocation_partition()
    project.make(f'SB_CONFIG_MERKLEBOOT_KEY2_FILE="{second}"')
    assert project.holds(second)

    project.append("sysbuild/mcuboot.overlay", "&storage_partition { reg = <0xf8000 0x7001>; };\n")
    project.fails("revocation partition overlaps another")


def test_conflicting_key_stops_the_build(project):
    merkleboot.generate_key(second := project.key.with_name("second"), QUICK_TYPE)
    project.stops("conflicts with sysbuild's", f'mcuboot_CONFIG_MERKLEBOOT_KEY_FILE="{second}"')


@pytest.mark.parametrize(
    ("cause", "options"),
    [
        ("sample key", ["SB_CONFIG_BOOT_SIGNATURE_TYPE_ED25519=y"]),
        ("a hook can accept", ["mcuboot_CONFIG_BOOT_IMAGE_ACCESS_HOOKS=y"]),
        (
            "it would boot new images unchecked",
            ["SB_CONFIG_MCUBOOT_MODE_SINGLE_APP=y", "mcuboot_CONFIG_BOOT_VALIDATE_SLOT0=n"],
        ),
    ],
)
def test_unsafe_setting_stops_the_build(project, cause, options):
    if not sysbuild_has("MCUBOOT_MODE_SINGLE_APP"):
        mode = "SB_CONFIG_MCUBOOT_MODE_SINGLE_APP"
        options = [each.replace(mode, "mcuboot_CONFIG_SINGLE_APPLICATION_SLOT") for each in options]
    project.stops(cause, *options)


def test_unchecked_primary_slot_is_a_loud_warning(project):
    output = project.make("mcuboot_CONFIG_BOOT_VALIDATE_SLOT0=n", cmake_only=True)
    assert "THE PRIMARY SLOT BOOTS UNCHECKED" in output


def test_bootloader_that_calls_around_the_check_is_deleted(project):
    module = project.source / "bypass"
    (module / "zephyr").mkdir(parents=True)
    (module / "zephyr/module.yml").write_text("build: {cmake: .}\n")
    (module / "bypass.c").write_text(
        "int __real_bootutil_img_validate();\n"
        "int bypass(void) { return __real_bootutil_img_validate() + 1; }\n"
    )
    (module / "CMakeLists.txt").write_text(
        "zephyr_sources(bypass.c)\nzephyr_link_libraries(-Wl,--undefined=bypass)\n"
    )
    status, output = project.west(f"mcuboot_EXTRA_ZEPHYR_MODULES={module}")
    assert (status != 0, "bypass uses bootutil_img_validate directly" in output) == (True, True), (
        output
    )
    assert not any(
        project.build.mcuboot.elf.with_suffix(s).exists() for s in (".elf", ".bin", ".hex")
    )
