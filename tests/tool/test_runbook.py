# SPDX-License-Identifier: Apache-2.0
"""The runbook's guards. tests/zephyr/west/test_release.py runs its lines on a real build."""

import shutil
from pathlib import Path

import pytest

import merkleboot
from build_records import IMGTOOL, write_record
from runbook import JOB, REVIVE, REVOKE, SET_UP, shell
from support import RAW_OPTIONS


@pytest.mark.slow
def test_from_set_up_to_recovery(cli, imgtool, monkeypatch, new_machine):
    def run_job(number, key):
        imgtool("sign", *IMGTOOL, "-v", f"1.{number}.0", "zephyr.bin", "zephyr.signed.bin")
        return shell(JOB, KEY=key, RELEASES=".", GITHUB_RUN_ID=str(number))

    monkeypatch.setenv("MERKLEBOOT_PASSPHRASE", "words")
    Path("zephyr.bin").write_bytes(bytes(0x200) + Path("app.bin").read_bytes())
    assert shell(SET_UP).returncode == 0
    write_record("release.pem", "next.pem", "recovery.pem")
    cli("sign", "-k", "release.key", "--effort", 0, *RAW_OPTIONS, "app.bin", "latest.bin")
    shutil.copy("release.key", "backup")
    assert run_job(1, "release.key").returncode == 0
    merkleboot.verify_image("release.pem", "1.bin")

    new_machine()
    shutil.move("backup", "release.key")
    assert "an older copy" in run_job(2, "release.key").stderr
    assert not Path("2.bin").exists()
    assert shell(REVIVE).returncode == 0
    assert merkleboot.key_status("release.key")["next_index"] == 400

    lost = merkleboot.key_status("release.key")["keyhash"]
    Path("release.key").unlink()
    assert run_job(3, "safe.key").returncode == 0
    assert merkleboot.image_info("3.bin")["signatures"][0]["index"] == 0

    assert shell(REVOKE).returncode == 0
    info = merkleboot.image_info("recovery.bin")
    assert (info["revokes"], info["signatures"][0]["type"]) == ([lost], "slh-dsa-sha2-128s")
