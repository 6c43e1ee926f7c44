# SPDX-License-Identifier: Apache-2.0
"""What a SHA-256 block and a signature cost on the simulated Cortex-M4, by us and by wolfSSL."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyhsslms

from merkleboot import _native
from merkleboot.keystore import keygen
from merkleboot.keystore.keyfile import KeyFile
from merkleboot.schemes import keytypes
from merkleboot.signers import key_file

from .. import cases, firmware
from ..firmware import Program
from ..peers import wolfssl
from ..sim.cycles import Cost, Model
from ..sim.renode import simulate
from .rows import Row, mean_row

SIGNATURES = 8
CURVE = (0, 8, 16, 20, 24, 27)
EFFORTS = {
    "xmss-sha2_10_256": CURVE,
    "xmss-sha2_10_192": (0, 24),
    "xmssmt-sha2_20/2_256": (0, 24),
    "lms-sha256_m32_h10_w2": (0, 24),
    "lms-sha256_m32_h10_w4": CURVE,
    "lms-sha256_m32_h10_w8": (0,),
    "lms-sha256_m24_h10_w2": CURVE,
    "lms-sha256_m24_h10_w4": (0, 24),
    "zots-sha256_m32_h10_z2_l86": (0,),
    "zots-sha256_m32_h10_z3_l64": CURVE[:-1],
    "zots-sha256_m32_h10_z4_l52": (0,),
    "zots-sha256_m32_h10_z6_l37": (0,),
    "slh-dsa-sha2-128s": (0,),
    "slh-dsa-sha2-128f": (0,),
}
# The jobs that the small build and wolfSSL do too, on the very same signatures.
COMPARED = [
    *(f"{name}/effort{effort}" for name in EFFORTS if EFFORTS[name] == CURVE for effort in (0, 27)),
    "zots-sha256_m32_h10_z3_l64/effort0",
    "slh-dsa-sha2-128s/effort0",
    "slh-dsa-sha2-128f/effort0",
]
BUILDS = {"merkleboot": firmware.DEFAULT_FLAGS, "merkleboot-small": firmware.SMALL_FLAGS}


@dataclass(frozen=True)
class Job:
    name: str
    scheme: str
    signature_size: int
    cases: list[bytes]


def fresh_case(key: KeyFile, effort: int) -> bytes:
    digest = os.urandom(32)
    value = key_file.Request(key, "image", digest, effort).sign()
    size, scheme = key.public.type.signature_size, key.public.type.scheme.name
    return cases.verify(
        key.public.raw, digest + value[size:], value[:size], cases.UNCHECKED, scheme
    )


def _hss_job() -> Job:
    key = pyhsslms.HssPrivateKey(2, pyhsslms.lms_sha256_m32_h10, pyhsslms.lmots_sha256_n32_w4)
    raw = key.publicKey().serialize()
    signed = [(digest := os.urandom(32), key.sign(digest)) for _ in range(SIGNATURES)]
    work = [cases.verify(raw, *pair, cases.UNCHECKED, "hss") for pair in signed]
    return Job("hss-l2-sha256_m32_h10_w4/effort0", "hss", len(signed[0][1]), work)


def make_jobs(folder: Path) -> Iterator[Job]:
    for number, (name, efforts) in enumerate(EFFORTS.items()):
        key_type, path = keytypes.by_name(name), folder / f"{number}.key"
        keygen.generate_key(path, key_type)
        for effort in efforts:
            work = [fresh_case(KeyFile(path), effort) for _ in range(SIGNATURES)]
            yield Job(f"{name}/effort{effort}", key_type.scheme.name, key_type.signature_size, work)
    yield _hss_job()
    for name, size in wolfssl.SIGNATURE_SIZES.items():
        yield Job(name, name, size, wolfssl.classical_cases(name, SIGNATURES))


def _measure(
    by: str, program: Program, entry: str, flash: dict[str, int], jobs: Sequence[Job]
) -> Iterator[Row]:
    outcomes = simulate([cases.on_m4(program, job.cases, trace=True) for job in jobs])
    model = Model(program.binary())
    for job, outcome in zip(jobs, outcomes, strict=True):
        verdicts = [cases.Verdict.parse(line) for line in outcome.console.splitlines()]
        if [verdict.result for verdict in verdicts] != [_native.OK] * SIGNATURES:
            raise RuntimeError(f"{job.name}: {by} did not accept every signature")
        costs = list(model.calls(outcome.blocks, program.address_of(entry)))
        yield mean_row(job.name, by, costs, flash[job.scheme], max(v.stack for v in verdicts))


def our_rows(folder: Path, jobs: Sequence[Job]) -> Iterator[Row]:
    for by, flags in BUILDS.items():
        runner = firmware.build_runner(folder / "runner.elf", flags)
        flash = {
            scheme: firmware.flash_needed(
                folder / "size.elf", ["mkb_verify", f"mkb_{scheme}"], flags
            )
            for scheme in cases.SCHEMES
        }
        chosen = [
            job
            for job in jobs
            if job.scheme in flash
            and (by == "merkleboot" or job.name in COMPARED or job.scheme == "hss")
        ]
        yield from _measure(by, runner, "mkb_verify", flash, chosen)


def peer_rows(folder: Path, jobs: Sequence[Job]) -> Iterator[Row]:
    for algorithm in wolfssl.SOURCES:
        peer = wolfssl.build(folder, algorithm)
        chosen = [j for j in jobs if j.scheme == algorithm and j.name in (*COMPARED, algorithm)]
        yield from _measure("wolfssl", peer.program, peer.entry, {algorithm: peer.flash}, chosen)


def block_rows(folder: Path) -> Iterator[Row]:
    """Measure what one more block adds to a stream, so that calls and byte order count."""
    for by, flags in {**BUILDS, "portable-c": ["-O2"]}.items():
        runner = firmware.build_runner(folder / "runner.elf", flags)
        work = [cases.sha256(bytes(64 * blocks)) for blocks in (1, 65)]
        (outcome,) = simulate([cases.on_m4(runner, work, trace=True)])
        short, long = Model(runner.binary()).calls(
            outcome.blocks, runner.address_of("mkb_sha256_update")
        )
        cost = Cost(
            round((long.instructions - short.instructions) / 64),
            round((long.cycles - short.cycles) / 64),
        )
        symbols = ["mkb_sha256_init", "mkb_sha256_update", "mkb_sha256_final"]
        flash = firmware.flash_needed(folder / "size.elf", symbols, flags)
        yield mean_row("sha256-block", by, [cost], flash, None)
