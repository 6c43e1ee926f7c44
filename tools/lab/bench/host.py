# SPDX-License-Identifier: Apache-2.0
"""The signing tool's speed, beside OpenSSL's and Botan's in the same run."""

import os
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from merkleboot import _native
from merkleboot.keystore.keyfile import KeyFile

from ..loopback_ssh import Server


def _seconds(folder: Path, command: str) -> float:
    start = time.perf_counter()
    subprocess.run(shlex.split(command), cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def _search(key: KeyFile) -> str:
    start = time.thread_time()
    _native.xmss_search((key.public.handle, key.secret), key.used, os.urandom(32), 0, 1 << 27)
    tries = (1 << 27) / (time.thread_time() - start)
    command = ["openssl", "speed", "-mr", "-seconds", "1", "sha256"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    (rates,) = re.findall(r"^\+F:\d+:sha256:(.*)$", output, re.MULTILINE)
    blocks = max(map(float, rates.split(":"))) / 64
    return (
        f"XMSS search at effort 27, one core: {tries / 1e6:.1f} M tries a second;"
        f" openssl speed: {blocks / 1e6:.1f} M blocks a second; ratio {tries / blocks:.2f}"
    )


def through_ssh(folder: Path) -> str:
    """One key signs by turns from its file, and as a forced command on the loopback interface."""
    _seconds(folder, "merkleboot keygen -k ssh.key -t lms-sha256_m32_h10_w4")
    _seconds(folder, "merkleboot getpub -k ssh.key -o ssh.pem")
    (folder / "sshd").mkdir()
    forced = f"{shutil.which('merkleboot')} sign-digest --effort 0 -k {folder}/ssh.key"
    with Server(folder / "sshd", forced).running() as server:
        keys = ["-k ssh.key --effort 0", f"--signer ssh.pem {shlex.quote(server.client())}"]
        options = "-H 0x200 -S 0x75000 app.bin out.bin"
        times = [
            [
                _seconds(folder, f"merkleboot sign {key} -v {n}.{m} {options}")
                for m, key in enumerate(keys)
            ]
            for n in range(9)
        ]
    local, remote = map(median, zip(*times, strict=True))
    return f"sign through SSH: {remote:.2f} s; with the key file: {local:.2f} s"


def report(folder: Path) -> Iterator[str]:
    yield f"Host: {os.cpu_count()} cores, SHA-256 by {_native.select_sha256(True)}"
    keygen = {
        height: _seconds(folder, f"merkleboot keygen -k h{height}.key -t xmss-sha2_{height}_256")
        for height in (10, 16)
    }
    botan = _seconds(folder, "botan keygen --algo=XMSS --params=XMSS-SHA2_16_256")
    yield (
        f"keygen of xmss-sha2_16_256: {keygen[16]:.1f} s; Botan: {botan:.1f} s;"
        f" ratio {botan / keygen[16]:.1f}"
    )

    (folder / "app.bin").write_bytes(bytes(256 * 1024))
    times: dict[int, list[float]] = {height: [] for height in keygen}
    for version in range(9):
        for height, seconds in times.items():
            options = f"--effort 0 -H 0x200 -S 0x75000 -v {version} app.bin out.bin"
            seconds.append(_seconds(folder, f"merkleboot sign -k h{height}.key {options}"))
    low, high = map(median, times.values())
    yield f"sign --effort 0: {low:.2f} s at height 10, {high:.2f} s at 16; ratio {high / low:.2f}"
    yield through_ssh(folder)
    yield _search(KeyFile(folder / "h10.key"))
