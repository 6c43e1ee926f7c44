# SPDX-License-Identifier: Apache-2.0
"""What a SHA-256 block and a signature cost on a 32-bit board, by us and by our peers."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from merkleboot import _native

from .. import cases, firmware
from ..boards import M4, Board
from ..peers import Peer, mbedtls, wolfssl
from ..sim.cycles import Cost, Model
from ..sim.renode import simulate
from .rows import Row, mean_row
from .signatures import HSS, OTHER_SCHEMES, Job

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
# The jobs that every board, the small build and wolfSSL do, on the very same signatures.
COMPARED = [
    *(f"{name}/effort{effort}" for name in EFFORTS if EFFORTS[name] == CURVE for effort in (0, 27)),
    "zots-sha256_m32_h10_z3_l64/effort0",
    "slh-dsa-sha2-128s/effort0",
    "slh-dsa-sha2-128f/effort0",
    HSS,
]
PORTABLE = [name for name in COMPARED if name.endswith("/effort27")]
SHA256_API = ["mkb_sha256_init", "mkb_sha256_update", "mkb_sha256_final"]


def _default_jobs(board: Board) -> list[str]:
    every = [f"{name}/effort{effort}" for name in EFFORTS for effort in EFFORTS[name]]
    return [*every, HSS] if board == M4 else COMPARED


def job_names(board: Board) -> list[str]:
    return [*_default_jobs(board), *OTHER_SCHEMES]


def block_row(board: Board, by: str, peer: Peer) -> Row:
    """Measure what one more block adds to a stream, so that calls and byte order count."""
    messages = [bytes(range(64)) * blocks for blocks in (1, 65)]
    work = [cases.sha256(message) for message in messages]
    (outcome,) = simulate([cases.on_board(board, peer.program, work, trace=True)])
    if outcome.console.split() != [hashlib.sha256(message).hexdigest() for message in messages]:
        raise RuntimeError(f"{by} on {board.name} gave a wrong digest")
    model = Model(peer.program.binary(), board)
    short, long = model.calls(outcome.blocks, peer.program.address_of(peer.entry))
    cost = Cost(
        round((long.instructions - short.instructions) / 64),
        round((long.cycles - short.cycles) / 64),
    )
    return mean_row("sha256-block", by, [cost], peer.flash, None, board.name)


def signature_row(board: Board, by: str, peer: Peer, job: Job) -> Row:
    """Measure the good signatures, once the firmware has refused the bad ones."""
    good, bad = job.good_cases(), job.bad_cases()
    accepting, refusing = simulate(
        [
            cases.on_board(board, peer.program, work, work is good, peer.cases_address)
            for work in (good, bad)
        ]
    )
    verdicts, refusals = (
        [cases.Verdict.parse(line) for line in outcome.console.splitlines()]
        for outcome in (accepting, refusing)
    )
    if [verdict.result == _native.OK for verdict in refusals] != [False] * len(bad):
        raise RuntimeError(f"{job.name}: {by} on {board.name} did not refuse every bad signature")
    if [verdict.result == _native.OK for verdict in verdicts] != [True] * len(good):
        raise RuntimeError(f"{job.name}: {by} on {board.name} did not accept every signature")
    model = Model(peer.program.binary(), board)
    costs = list(model.calls(accepting.blocks, peer.program.address_of(peer.entry)))
    stack = max(verdict.stack for verdict in verdicts)
    return mean_row(job.name, by, costs, peer.flash, stack, board.name)


def _our_rows(
    folder: Path, board: Board, by: str, flags: Sequence[str], jobs: Sequence[Job]
) -> Iterator[Row]:
    objects = firmware.compile_each(folder / by, firmware.VERIFIER_SOURCES, flags, board)
    own = [firmware.RUNNER / "runner.c", firmware.RUNNER / "m4.c"]
    runner = firmware.build(folder / f"{by}.elf", [*flags, *own, *objects], board=board)

    def measuring(entry: str, symbols: Sequence[str]) -> Peer:
        flash = firmware.flash_needed(folder / "size.elf", symbols, flags, board, objects)
        return Peer(runner, entry, flash)

    yield block_row(board, by, measuring("mkb_sha256_update", SHA256_API))
    for job in jobs:
        ours = measuring("mkb_verify", ["mkb_verify", f"mkb_{job.scheme}"])
        yield signature_row(board, by, ours, job)


def _peer_rows(folder: Path, board: Board, jobs: Sequence[Job]) -> Iterator[Row]:
    yield block_row(board, "mbedtls", mbedtls.build(folder, board))
    for algorithm in wolfssl.SOURCES:
        peer = wolfssl.build(folder, algorithm, board)
        yield from (signature_row(board, "wolfssl", peer, j) for j in jobs if j.scheme == algorithm)


def measure(folder: Path, board: Board, jobs: Mapping[str, Job]) -> list[Row]:
    """`jobs` holds at least those of job_names()."""
    rows: list[Row] = []
    for by, flags, names in (
        ("merkleboot", board.default_flags, _default_jobs(board)),
        ("merkleboot-small", board.small_flags, COMPARED),
        ("portable-c", ("-O2",), PORTABLE),
    ):
        rows += _our_rows(folder, board, by, flags, [jobs[name] for name in names])
    rows += _peer_rows(folder, board, [jobs[name] for name in (*COMPARED, *OTHER_SCHEMES)])
    return sorted(rows, key=lambda row: row.job != "sha256-block")
