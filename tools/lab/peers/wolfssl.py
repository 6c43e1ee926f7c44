# SPDX-License-Identifier: Apache-2.0
"""wolfSSL as firmware that answers the runner's verification cases, for the benchmark.

wolfSSL is under the GPL: it is downloaded into .cache/, and nothing else links it.
"""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa, utils

from .. import ROOT, cases, firmware

Algorithm = Literal["xmss", "lms", "p256", "rsa2048"]

SIGNATURE_SIZES: dict[Algorithm, int] = {"p256": 64, "rsa2048": 256}

# This crate carries wolfSSL 5.9.4.
CRATE, CRATE_VERSION = "wolfssl-sys", "5.3.0"
CARGO_HOME = ROOT / ".cache/cargo"
GLUE = ROOT / "tools/lab/peers/wolfssl_peer"
ENTRY = "peer_verify"

SOURCES: dict[Algorithm, tuple[str, ...]] = {
    "xmss": ("wc_xmss.c", "wc_xmss_impl.c", "sha256.c"),
    "lms": ("wc_lms.c", "wc_lms_impl.c", "sha256.c"),
    "p256": ("ecc.c", "sp_int.c", "sp_cortexm.c", "wolfmath.c"),
    "rsa2048": ("rsa.c", "sp_int.c", "sp_cortexm.c", "wolfmath.c", "hash.c", "sha256.c"),
}
# -fhosted lets the compiler expand memcpy() and its kin in line.
FLAGS = ("-O3", "-flto", "-fhosted", "-std=gnu99", "-DWOLFSSL_USER_SETTINGS")


@dataclass(frozen=True)
class Peer:
    program: firmware.Program
    # The function whose call is one verification, from the raw key and signature to the verdict.
    entry: str
    # Bytes of code and constants that this function brings into a program.
    flash: int


def _download() -> Path:
    pattern = f"registry/src/*/{CRATE}-{CRATE_VERSION}/wolfssl-src"
    if not any(CARGO_HOME.glob(pattern)):
        subprocess.run(
            ["cargo", "info", "--quiet", f"{CRATE}@{CRATE_VERSION}"],
            env={**os.environ, "CARGO_HOME": str(CARGO_HOME)},
            stdout=subprocess.DEVNULL,
            check=True,
        )
    return min(CARGO_HOME.glob(pattern))


def build(folder: Path, algorithm: Algorithm) -> Peer:
    wolfssl = _download()
    folder = folder / f"wolfssl-{algorithm}"
    folder.mkdir(parents=True, exist_ok=True)
    choice = f"-DPEER_{algorithm.upper()}"
    # Unrolling makes P-256 larger and no faster.
    flags = FLAGS if algorithm == "p256" else (*FLAGS, "-funroll-loops")
    sources = [GLUE / f"{algorithm}.c"]
    sources += [wolfssl / "wolfcrypt/src" / name for name in SOURCES[algorithm]]
    command = [*firmware.M4_GCC, *flags, choice, f"-I{GLUE}", f"-I{wolfssl}", "-c"]
    subprocess.run([*command, *sources], cwd=folder, check=True)
    objects = [str(folder / f"{source.stem}.o") for source in sources]

    # The runner stays out of link-time optimisation, which would inline the calls that it measures.
    runner = (f"-I{firmware.RUNNER}", GLUE / "run.c", firmware.RUNNER / "m4.c")
    program = firmware.build(
        folder / "peer.elf", ["-O3", choice, "-DPAINTED_WORDS=4096U", *runner, *objects]
    )
    flash = firmware.flash_needed(folder / "size.elf", [ENTRY], ["-O3", *objects])
    return Peer(program, ENTRY, flash)


def _p256_case(digest: bytes) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    point = key.public_key().public_numbers()
    signature = key.sign(digest, ec.ECDSA(utils.Prehashed(hashes.SHA256())))
    x, y, r, s = (
        number.to_bytes(32, "big")
        for number in (point.x, point.y, *utils.decode_dss_signature(signature))
    )
    return cases.verify(x + y, digest, r + s)


def _rsa2048_case(digest: bytes) -> bytes:
    key = rsa.generate_private_key(65537, 2048)
    pss = padding.PSS(padding.MGF1(hashes.SHA256()), salt_length=32)
    signature = key.sign(digest, pss, utils.Prehashed(hashes.SHA256()))
    return cases.verify(key.public_key().public_numbers().n.to_bytes(256, "big"), digest, signature)


def classical_cases(algorithm: Algorithm, count: int) -> list[bytes]:
    """Return valid cases for "p256" or "rsa2048", each with a fresh key and digest."""
    case = {"p256": _p256_case, "rsa2048": _rsa2048_case}[algorithm]
    return [case(os.urandom(32)) for _ in range(count)]
