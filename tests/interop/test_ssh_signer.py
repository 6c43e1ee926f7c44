# SPDX-License-Identifier: Apache-2.0
"""Hosted CI: runners that keep nothing, and a key file behind OpenSSH's forced command."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import merkleboot
from breaking_line import DOWN, UP, Line
from lab import ROOT
from lab.loopback_ssh import Server
from outside_signers import index_of, sign_digest_command, unique
from support import used

RUNNERS = 16
SIGNATURE_SIZE = 2584


@pytest.fixture
def signer(workdir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("signer")
    merkleboot.generate_key(folder / "key", "lms-sha256_m24_h5_w2", images_only=True)
    Path("release.pem").write_bytes(merkleboot.public_key(folder / "key"))
    command = sign_digest_command(folder / "key", "--effort", 8)
    with Server(folder, f"PYTHONPATH='{ROOT}/tools' {command}").running() as server:
        yield server


def run_job(name, command):
    """Sign on a runner whose home folder is empty."""
    words = ["sign", "--signer", "release.pem", command, *unique(name), "app.bin", name]
    with tempfile.TemporaryDirectory() as home:
        variables = {"HOME": home, "XDG_STATE_HOME": "", "MERKLEBOOT_SIGNER_TIMEOUT": "300"}
        return subprocess.run(
            [sys.executable, "-m", "merkleboot", *words],
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )


@pytest.mark.slow
def test_runners_sign_at_once_over_connections_that_break(signer):
    key, whole = signer.folder / "key", Line(signer)
    first = run_job("first", signer.client(whole.port))
    assert (first.returncode, first.stderr) == (0, "")
    # From the handshake to the goodbye. The digest and the signature are near the ends.
    up, down = whole.carried
    cuts = [(UP, at) for at in (10, up // 2, *range(up - 330, up, 60))]
    cuts += [(DOWN, at) for at in (10, 1500)]
    cuts += [(DOWN, down - back) for back in (3000, SIGNATURE_SIZE, 1300, 250, 100, 1)]
    names = [f"job{number}" for number in range(RUNNERS)]
    commands = [signer.client(Line(signer, *cut).port) for cut in cuts]
    assert len(commands) == RUNNERS

    with ThreadPoolExecutor(RUNNERS) as pool:
        results = dict(zip(names, pool.map(run_job, names, commands), strict=True))
        failed = [name for name in names if results[name].returncode]
        for name in failed:
            error = results[name].stderr
            assert error.startswith("merkleboot: release.pem's signer (ssh): "), error
            assert (error.count("\n"), Path(name).exists()) == (1, False)
        lost_answers = used(key) - 1 - (RUNNERS - len(failed))
        assert 0 < lost_answers < len(failed), "cuts must fall both before and after signing"

        retries = pool.map(run_job, names, [signer.client()] * RUNNERS)
        assert [(retry.returncode, retry.stderr) for retry in retries] == [(0, "")] * RUNNERS

    for name in names:
        merkleboot.verify_image("release.pem", name)
    assert sorted(map(index_of, names)) == list(range(1, RUNNERS + 1))
    assert used(key) == 1 + RUNNERS
    assert {entry["effort"] for entry in merkleboot.key_log(key)} == {8}
