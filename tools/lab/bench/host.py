# SPDX-License-Identifier: Apache-2.0
"""The signing tool's speed, beside OpenSSL's and Botan's in the same run."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from merkleboot import _native
from merkleboot.keystore.keyfile import KeyFile


def _seconds(folder: Path, command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command.split(), cwd=folder, stdout=subprocess.DEVNULL, check=True)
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
    yield _search(KeyFile(folder / "h10.key"))
