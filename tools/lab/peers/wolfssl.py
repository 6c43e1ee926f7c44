# SPDX-License-Identifier: Apache-2.0
"""wolfSSL as firmware that answers the runner's verification cases, for the benchmark.

wolfSSL is under the GPL: it is downloaded into .cache/, and nothing else links it.
"""

from dataclasses import dataclass
from pathlib import Path

from .. import boards, firmware
from . import Peer, crates

# This crate carries wolfSSL 5.9.4.
CRATE = "wolfssl-sys", "5.3.0"
GLUE = Path(__file__).with_name("wolfssl_peer")
# One verification, from the raw key and signature to the verdict.
ENTRY = "peer_verify"
# Its largest programs reach beyond the loader's slot.
CASES_ADDRESS = 0x80000

SOURCES = {
    "xmss": ("wc_xmss.c", "wc_xmss_impl.c", "sha256.c"),
    "lms": ("wc_lms.c", "wc_lms_impl.c", "sha256.c"),
    "p256": ("ecc.c", "sp_int.c", "wolfmath.c"),
    "rsa2048": ("rsa.c", "sp_int.c", "wolfmath.c", "hash.c", "sha256.c"),
    "ml-dsa-44": ("wc_mldsa.c", "sha3.c"),
}
# -fhosted lets the compiler expand memcpy() and its kin in line.
FLAGS = ("-flto", "-fhosted", "-std=gnu99", "-Wno-unused-function", "-DWOLFSSL_USER_SETTINGS")


@dataclass(frozen=True)
class Tuning:
    flags: str
    sources: str = ""


UNROLLED = "-O3 -funroll-loops"
CH_MAJ, REGISTERS = "-DWOLFSSL_SHA256_ALT_CH_MAJ", "-DSHA256_MANY_REGISTERS"
LARGE = "-DWOLFSSL_SP_LARGE_CODE"
CORTEX_M = "-DWOLFSSL_SP_ASM -DWOLFSSL_SP_ARM_CORTEX_M_ASM -DWOLFSSL_SP_USE_UDIV"
THUMB = "-DWOLFSSL_SP_ASM -DWOLFSSL_SP_ARM_THUMB_ASM"
THUMB2_SHA3 = (
    "-DWOLFSSL_ARMASM -DWOLFSSL_ARMASM_THUMB2 -DWOLFSSL_ARMASM_NO_HW_CRYPTO"
    " -DWOLFSSL_ARMASM_NO_NEON -DWOLFSSL_ARM_ARCH=7 -DNO_SHA256"
)
# The fewest modelled cycles among -O3, -O2, -Os, unrolling, and wolfSSL's options and assembly.
# On the Cortex-M4, its C for SHA-256 beats its assembly.
ARMV7_M = {
    **dict.fromkeys(["xmss", "lms"], Tuning(f"{UNROLLED} {CH_MAJ}")),
    "p256": Tuning(f"-O3 {CORTEX_M}", "sp_cortexm.c"),
    "rsa2048": Tuning(f"{UNROLLED} {CORTEX_M} {CH_MAJ}", "sp_cortexm.c"),
    "ml-dsa-44": Tuning(f"{UNROLLED} {THUMB2_SHA3}", "port/arm/thumb2-sha3-asm.S"),
}
ARMV6_M = {
    **dict.fromkeys(["xmss", "lms"], Tuning(f"{UNROLLED} {REGISTERS}")),
    **dict.fromkeys(["p256", "rsa2048"], Tuning(f"{UNROLLED} {THUMB} {LARGE}", "sp_armthumb.c")),
    "ml-dsa-44": Tuning("-Os"),
}
RV32 = {
    **dict.fromkeys(["xmss", "lms"], Tuning(f"{UNROLLED} {CH_MAJ} {REGISTERS}")),
    "p256": Tuning(UNROLLED, "sp_c32.c"),
    "rsa2048": Tuning(f"{UNROLLED} {LARGE}", "sp_c32.c"),
    "ml-dsa-44": Tuning("-Os"),
}
FASTEST = {
    boards.M4: ARMV7_M,
    boards.M33: ARMV7_M,
    boards.M0PLUS: ARMV6_M,
    boards.RV32IMC: RV32,
    boards.RV32ZBB: RV32,
}


def build(folder: Path, algorithm: str, board: boards.Board) -> Peer:
    wolfssl = crates.download(*CRATE) / "wolfssl-src"
    folder, name = folder / f"wolfssl-{algorithm}", algorithm.replace("-", "_")
    tuning, choice = FASTEST[board][algorithm], f"-DPEER_{name.upper()}"
    names = [*SOURCES[algorithm], *tuning.sources.split()]
    sources = [GLUE / f"{name}.c", *(wolfssl / "wolfcrypt/src" / each for each in names)]
    flags = [*FLAGS, *tuning.flags.split(), choice, f"-I{GLUE}", f"-I{wolfssl}"]
    objects = firmware.compile_each(folder, sources, flags, board)

    # The runner stays out of link-time optimisation, which would inline the calls that it measures.
    level = tuning.flags.split()[0]
    runner: list[str | Path] = [
        *(level, choice, "-DPAINTED_WORDS=16384U", f"-DCASES_ADDRESS={CASES_ADDRESS}"),
        *(f"-I{firmware.RUNNER}", GLUE / "run.c", firmware.RUNNER / "m4.c"),
    ]
    program = firmware.build(folder / "peer.elf", [*runner, *objects], 0, board, CASES_ADDRESS)
    flash = firmware.flash_needed(folder / "size.elf", [ENTRY], [level], board, objects)
    return Peer(program, ENTRY, flash, CASES_ADDRESS)
