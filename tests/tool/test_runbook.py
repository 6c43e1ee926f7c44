# SPDX-License-Identifier: Apache-2.0
"""The commands of docs/guide/key-management.md, run as they stand."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import merkleboot
from lab import ROOT
from support import RAW_OPTIONS

RUNBOOK = (ROOT / "docs/guide/key-management.md").read_text()


def shell(script, **variables):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, **variables}
    return subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True)


@pytest.mark.slow
def test_from_set_up_to_recovery(cli, monkeypatch, new_machine):
    set_up, revive, revoke = re.findall(r"```sh\n(.*?)```", RUNBOOK, re.DOTALL)
    job = textwrap.dedent(re.search(r"run: \|\n(.*?)```", RUNBOOK, re.DOTALL)[1])

    def run_job(number, key):
        Path("VERSION").write_text(f"1.{number}.0\n")
        return shell(job, KEY=key, RELEASES=".", GITHUB_RUN_ID=str(number))

    monkeypatch.setenv("MERKLEBOOT_PASSPHRASE", "words")
    Path("zephyr.bin").write_bytes(bytes(0x200) + Path("app.bin").read_bytes())
    assert shell(set_up).returncode == 0
    cli("sign", "-k", "release.key", "--effort", 0, *RAW_OPTIONS, "app.bin", "latest.bin")
    shutil.copy("release.key", "backup")
    assert run_job(1, "release.key").returncode == 0
    merkleboot.verify_image("release.pem", "1.bin")

    new_machine()
    shutil.move("backup", "release.key")
    assert "an older copy" in run_job(2, "release.key").stderr
    assert not Path("2.bin").exists()
    assert shell(revive).returncode == 0
    assert merkleboot.key_status("release.key")["next_index"] == 400

    lost = merkleboot.key_status("release.key")["keyhash"]
    Path("release.key").unlink()
    assert run_job(3, "safe.key").returncode == 0
    assert merkleboot.image_info("3.bin")["signatures"][0]["index"] == 0

    assert shell(revoke).returncode == 0
    info = merkleboot.image_info("recovery.bin")
    assert (info["revokes"], info["signatures"][0]["type"]) == ([lost], "slh-dsa-sha2-128s")
