# SPDX-License-Identifier: Apache-2.0
"""Releases from a real build: signed afterwards by the runbook, or by a command or a token."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from intelhex import IntelHex
from project import IS_SDK

import merkleboot
import small_token
from build_records import write_classical
from lab.sim.renode import Run, simulate
from outside_signers import sign_digest_command
from runbook import JOB, REVOKE, SET_UP, shell
from trailers import TRAILERS

pytestmark = pytest.mark.skipif(IS_SDK, reason="test_sdk.py is for the nRF Connect SDK")


def succeeds(script, **variables):
    result = shell(script, **variables)
    assert result.returncode == 0, result.stderr
    return result


def test_runbook_gives_images_that_the_built_bootloader_starts(project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MERKLEBOOT_PASSPHRASE", "words")
    succeeds(SET_UP)
    project.add_revocation_partition()
    project.append("VERSION", "VERSION_MAJOR = 1\nVERSION_MINOR = 2\nPATCHLEVEL = 3\n")
    project.append("VERSION", "VERSION_TWEAK = 0\nEXTRAVERSION =\n")
    names = {"KEY2": "next", "KEY3": "recovery"}
    options = [f'SB_CONFIG_MERKLEBOOT_{k}_FILE="{tmp_path}/{n}.pem"' for k, n in names.items()]
    assert "merkleboot sign --build" in project.make(*options, key=tmp_path / "release.pem")
    build = project.build
    for name in ("zephyr.signed.bin", "merkleboot.json"):
        shutil.copy(build.output(name), name)
    assert str(tmp_path) not in Path("merkleboot.json").read_text()

    Path("releases").mkdir()
    succeeds("merkleboot sign --build merkleboot.json -k safe.key zephyr.signed.bin first.bin")
    first = JOB.replace('--after "$RELEASES/latest.bin"', "")
    for number, job in enumerate((first, JOB)):
        succeeds(job, KEY="release.key", RELEASES="releases", GITHUB_RUN_ID=str(number))
    succeeds(REVOKE)
    assert merkleboot.image_info("releases/1.bin")["version"] == "1.2.3+0"

    release, recovery = (Path(name).read_bytes() for name in ("releases/1.bin", "recovery.bin"))
    slot = build.partition("slot1")
    start = slot.start + 0x1000 * build.has("BOOT_SWAP_USING_OFFSET")
    factory = {0: build.mcuboot.binary(), build.primary: release}
    upgrade = {start: recovery, slot.stop - 32: TRAILERS["permanent"]}
    released, recovered = simulate([Run(factory, 3), Run(factory | upgrade, 5)])
    assert "application: running" in released.console
    assert "application: running" in recovered.console.partition("revoked keys 0x01")[2]

    Path("large.bin").write_bytes(bytes(474_000))
    refused = shell("merkleboot sign --build merkleboot.json -k release.key large.bin out.bin")
    assert "too large" in refused.stderr


def test_unsigned_image_is_not_flashed_until_it_is_signed(project, tmp_path):
    def flash():
        command = ["west", "flash", "-d", project.build.folder, "--domain", "hello"]
        result = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        return result.returncode, result.stdout

    (tmp_path / "boot.pem").write_bytes(merkleboot.public_key(project.key))
    project.make(key=tmp_path / "boot.pem")
    status, output = flash()
    assert (status != 0, "not flashed: the image is NOT SIGNED" in output) == (True, True), output
    for line in output.partition("not flashed")[2].splitlines():
        if line.startswith("  merkleboot sign"):
            succeeds(line.replace(" KEY ", ' "$KEY" '), KEY=str(project.key))
    # There is no board, so this fails too, in the board's own runner.
    assert "NOT SIGNED" not in flash()[1]

    merged = IntelHex(str(project.build.folder / "mcuboot/zephyr/zephyr.hex"))
    merged.merge(IntelHex(str(project.build.output("zephyr.signed.hex"))), overlap="ignore")
    merged.write_hex_file(str(tmp_path / "factory.hex"))
    record = project.build.output("merkleboot.json")
    merkleboot.verify_image((), tmp_path / "factory.hex", build=record)

    command = ["west", "sign", "-d", project.build.folder / "hello", "-t", "imgtool"]
    command += ["-p", shutil.which("merkleboot"), "--", "--build", record, "-k", project.key]
    subprocess.run(command, check=True)
    merkleboot.verify_image((), project.build.output("zephyr.signed.bin"), build=record)


def test_commands_sign_a_hybrid_once_for_each_digest(project, tmp_path):
    (tmp_path / "boot.pem").write_bytes(merkleboot.public_key(project.key))
    public = write_classical(tmp_path / "p256.key", ec.generate_private_key(ec.SECP256R1()))
    (tmp_path / "p256.pem").write_text(public)

    def counted(key):
        return json.dumps(
            f"""sh -c 'echo >>{tmp_path}/calls; exec "$@"' - {sign_digest_command(key)}"""
        )

    project.append(
        "sysbuild.conf",
        f'SB_CONFIG_MERKLEBOOT=y\nSB_CONFIG_MERKLEBOOT_KEY_FILE="{tmp_path}/boot.pem"\n'
        f"SB_CONFIG_MERKLEBOOT_SIGN_WITH={counted(project.key)}\n"
        f"SB_CONFIG_MERKLEBOOT_CLASSICAL_SIGN_WITH={counted(tmp_path / 'p256.key')}\n"
        f'SB_CONFIG_BOOT_SIGNATURE_KEY_FILE="{tmp_path}/p256.pem"\n'
        "SB_CONFIG_BOOT_SIGNATURE_TYPE_ECDSA_P256=y\n",
    )
    output = project.make("CONFIG_MCUBOOT_GENERATE_CONFIRMED_IMAGE=y")
    assert output.count("is signed by a key of the bootloader's") == 4
    assert (tmp_path / "calls").stat().st_size == 2
    flash = {0: project.build.mcuboot.binary(), project.build.primary: project.build.signed_image()}
    assert "application: running" in simulate([Run(flash, 3)])[0].console


def test_token_signs_and_its_pin_stays_out_of_the_build(project, tmp_path, monkeypatch):
    token = small_token.SmallToken(tmp_path / "token", small_token.build(tmp_path))
    monkeypatch.setenv("TEST_TOKEN", str(token.folder))
    token.hold_hss(1)
    (tmp_path / "pin").write_text(small_token.PIN)
    (tmp_path / "boot.pem").write_bytes(merkleboot.public_key(token.bare_uri))
    project.key = tmp_path / "boot.pem"
    for name, cause in (("SIGN_WITH", "has a PIN"), ("KEY_FILE", "names a file")):
        status, output = project.west(f'SB_CONFIG_MERKLEBOOT_{name}="{token.uri}"', cmake_only=True)
        assert (status != 0, cause in output) == (True, True), output
        assert small_token.PIN not in (project.build.folder / "CMakeCache.txt").read_text()
        shutil.rmtree(project.build.folder)

    uri = f"{token.bare_uri}&pin-source={tmp_path}/pin"
    project.append("sysbuild.conf", f'SB_CONFIG_MERKLEBOOT_SIGN_WITH="{uri}"\n')
    output = project.make()
    merkleboot.verify_image(project.key, project.build.output("zephyr.signed.hex"))
    assert token.count("calls") == 1
    files = (path for path in project.build.folder.rglob("*") if path.is_file())
    assert [path for path in files if small_token.PIN.encode() in path.read_bytes()] == []
    assert small_token.PIN not in output
