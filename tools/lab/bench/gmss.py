# SPDX-License-Identifier: Apache-2.0
"""What the device signer costs: instructions and RAM on the Cortex-M4, and wear of the flash."""

import hashlib
import struct
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from types import SimpleNamespace
from unittest import mock

import pyhsslms

from merkleboot import _native

from .. import firmware, signer_host
from ..boards import M4
from ..sim.cycles import Cost, Model
from ..sim.renode import Run, simulate
from .rows import Row, mean_row

TYPE = "gmss-m32-h10w4-h5w4"
# Four bottom trees. In the last, a mount takes the place of each offline step with a checkpoint.
SIGNATURES, FIRST_RESET = 128, 96
# Zephyr compiles for size unless it is told otherwise, and the module does not tell it.
FLAGS = ("-Os", f"-D{M4.kernel}")
LIFE = 2**15
# The same bottom layer, and enough signatures to outlast the flash.
LARGE_TYPE = "gmss-m32-h15w4-h5w4"
RATED_ERASES = 10_000

PARTITION, RESULTS = 0x10000, 0x20000
# As in signer/m4.c: result, size of struct mkb_signer, stack, instructions, key. Signatures follow.
HEAD = struct.Struct("<4I60s")
API = ("sign", "prepare", "mount", "generate", "generate_slice", "get_status")


class SignerOnM4:
    def __init__(self, folder: Path, sealed: bool) -> None:
        self.name = f"{TYPE}/sealed-" if sealed else f"{TYPE}/"
        self.state_size, self.signature_size, _, _ = _native.gmss_sizes(TYPE)
        settings = {
            "TYPE": f'"{TYPE}"',
            "SIGNATURES": SIGNATURES,
            "FIRST_RESET": FIRST_RESET,
            "SEALED": int(sealed),
            "STATE_SIZE": self.state_size,
            "PARTITION": PARTITION,
            "RESULTS": RESULTS,
        }
        signing = [s for s in signer_host.gmss_sources() if s not in firmware.VERIFIER_SOURCES]
        core = [*FLAGS, *map(str, signing)]
        own = [signer_host.PROGRAMS / "m4.c", firmware.RUNNER / "m4.c"]
        defines = [f"-D{name}={value}" for name, value in settings.items()]
        self.program = firmware.build(
            folder / "signer.elf", [*defines, *own, *core, *firmware.VERIFIER_SOURCES]
        )
        symbols = [f"mkb_signer_{name}" for name in API]
        self.flash = firmware.flash_needed(folder / "size.elf", symbols, core)

        (made,) = simulate([Run({0: self.program.binary()}, seconds=60, writes_flash=False)])
        _, _, keygen_stack, self.keygen, _ = _results(made.flash)
        (used,) = simulate([Run({0: made.flash}, seconds=10, trace=True, writes_flash=False)])
        _, self.signer_size, stack, _, key = _results(used.flash)
        self.stack = max(stack, keygen_stack)
        self.ram = self.state_size + self.signer_size + self.stack
        self.blocks = used.blocks
        self._check(key, used.flash[RESULTS + HEAD.size :])

    def _check(self, key: bytes, signatures: bytes) -> None:
        peer, size = pyhsslms.HssPublicKey.deserialize(key), self.signature_size
        for number in range(SIGNATURES):
            if not peer.verify(bytes([number]) * 32, signatures[number * size :][:size]):
                raise RuntimeError(f"{TYPE}: pyhsslms refuses signature {number}")

    def rows(self) -> Iterator[Row]:
        model = Model(self.program.binary())
        online, offline, mounts = (
            list(model.calls(self.blocks, self.program.address_of(f"mkb_signer_{name}")))
            for name in API[:3]
        )
        whole = [
            Cost(a.instructions + b.instructions, a.cycles + b.cycles)
            for a, b in zip(online[:FIRST_RESET], offline, strict=False)
        ]
        for job, costs in {
            "sign-worst": [max(whole, key=lambda cost: cost.instructions)],
            "sign-mean": whole,
            "sign-online": online,
            "mount-best": mounts[:1],
            "mount-worst": [max(mounts, key=lambda cost: cost.instructions)],
        }.items():
            yield mean_row(self.name + job, "merkleboot", costs, self.flash, self.stack)
        # In place of the stack, this one has all of the signer's RAM.
        yield Row("m4", self.name + "ram", "merkleboot", 0, None, self.flash, self.ram)

    def report(self) -> Iterator[str]:
        yield (
            f"{self.name}ram: {self.ram:,} bytes: state"
            f" {self.state_size:,}, struct mkb_signer {self.signer_size}, stack {self.stack:,}"
        )
        yield f"{self.name}key-generation: {self.keygen / 1e6:,.0f} M instructions"


def _results(flash: bytes) -> tuple[int, int, int, int, bytes]:
    results = HEAD.unpack_from(flash, RESULTS)
    if results[0] != _native.OK:
        raise RuntimeError(f"{TYPE}: the firmware ended with result {results[0]}")
    return results


def _peer_blocks() -> Iterator[int]:
    """Count SHA-256 blocks in each of pyhsslms's signatures, over three tree changes."""
    sizes: list[int] = []

    class CountingHash:
        name = "sha256"

        def __init__(self) -> None:
            self.data = b""

        def update(self, data: bytes) -> None:
            self.data += data

        def digest(self) -> bytes:
            sizes.append(len(self.data))
            return hashlib.sha256(self.data).digest()

    # Its layers are all alike. The upper one's height costs it nothing after key generation.
    key = pyhsslms.HssPrivateKey(2, pyhsslms.lms_sha256_m32_h5, pyhsslms.lmots_sha256_n32_w4)
    key.sign(bytes(32))
    with mock.patch("pyhsslms.pyhsslms.hashlib", SimpleNamespace(sha256=CountingHash)):
        for _ in range(3 * 32):
            sizes.clear()
            key.sign(bytes(32))
            yield sum((size + 8) // 64 + 1 for size in sizes)


def _spread(by: str, blocks: list[int]) -> str:
    return (
        f"SHA-256 blocks in {len(blocks):,} signatures by {by}: mean {mean(blocks):,.0f},"
        f" worst {max(blocks):,}; ratio {max(blocks) / mean(blocks):.2f}"
    )


def host_report(folder: Path) -> Iterator[str]:
    life = signer_host.build_life(folder)
    yield _spread(TYPE, list(map(int, signer_host.run(life, TYPE, LIFE)["blocks"])))
    yield _spread("pyhsslms, with the same bottom layer", list(_peer_blocks()))
    erases = list(map(int, signer_host.run(life, LARGE_TYPE, LIFE)["erases"]))
    yield (
        f"{LARGE_TYPE} on 64 KiB: {LIFE:,} signatures erase each sector {min(erases)} to"
        f" {max(erases)} times, so {RATED_ERASES:,} erases last"
        f" {LIFE * RATED_ERASES // max(erases):,}"
    )


def measure(folder: Path) -> tuple[list[Row], list[str]]:
    """Return the rows, and lines of text for the figures that are not rows."""
    rows: list[Row] = []
    notes: list[str] = []
    for sealed in (False, True):
        signer = SignerOnM4(folder, sealed)
        rows += signer.rows()
        notes += signer.report()
    return rows, [*notes, *host_report(folder)]
