# SPDX-License-Identifier: Apache-2.0
"""Mbed TLS's SHA-256 as firmware that answers the runner's hashing cases, for the benchmark."""

from pathlib import Path

from .. import boards, firmware
from . import Peer, crates

# This crate carries Mbed TLS 3.6.5, as Zephyr 4.3 does.
CRATE = "mbedtls-rs-sys", "0.4.0"
CONFIGURATION = Path(__file__).with_name("mbedtls_sha256_only.h")
# On every core, this takes fewer instructions than -O2 or -O3, unrolled or not.
FLAGS = ("-Os", "-fhosted")
API = [f"mbedtls_sha256_{name}" for name in ("init", "starts", "update", "finish")]


def build(folder: Path, board: boards.Board) -> Peer:
    """The runner reaches it through our back end for Mbed TLS, which only passes calls on."""
    mbedtls = crates.download(*CRATE) / "mbedtls"
    settings = [f'-DMBEDTLS_CONFIG_FILE="{CONFIGURATION}"', f"-I{mbedtls / 'include'}"]
    sources = [mbedtls / "library/sha256.c", mbedtls / "library/platform_util.c"]
    objects = firmware.compile_each(folder / "mbedtls", sources, [*FLAGS, *settings], board)
    flags = ["-O2", "-DMKB_SHA256_MBEDTLS", *settings, *map(str, objects)]
    program = firmware.build_runner(folder / "mbedtls.elf", flags, board)
    flash = firmware.flash_needed(folder / "size.elf", API, [], board, objects)
    return Peer(program, "mkb_sha256_update", flash)
