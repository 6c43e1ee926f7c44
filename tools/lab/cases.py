# SPDX-License-Identifier: Apache-2.0
"""Cases for runner/, and its answers."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

from .boards import M4, Board
from .firmware import FLASH_SIZE, SLOT_ADDRESS, Program
from .sim.renode import Run

NEVER = 0xFFFFFFFF
# Read with mkb_read_memory(), as a product would, and do not watch the reads.
UNCHECKED = 0xFFFFFFFE
END = bytes(4)
SCHEMES = ("xmss", "xmssmt", "lms", "hss", "zots", "slh_dsa_128s", "slh_dsa_128f")


@dataclass(frozen=True)
class Verdict:
    result: int
    # Bytes; measured on the 32-bit boards and the MSP430 only.
    stack: int

    @classmethod
    def parse(cls, line: str) -> "Verdict":
        if line.startswith("forbidden-read"):
            raise ValueError("the verifier read a byte twice, or outside its source")
        return cls(*(int(word, 16) for word in line.split()))


def _case(operation: int, argument: int, *fields: bytes) -> bytes:
    encoded = (struct.pack("<I", len(field)) + field + bytes(-len(field) % 4) for field in fields)
    return struct.pack("<II", operation, argument) + b"".join(encoded)


def sha256(message: bytes, piece: int = 1 << 20) -> bytes:
    """Hash a message `piece` bytes at a time. The answer is the digest in hexadecimal."""
    return _case(1, piece, b"", message, b"")


def verify(
    key: bytes, message: bytes, signature: bytes, good_reads: int = NEVER, scheme: str = "xmss"
) -> bytes:
    """Call mkb_verify(), failing the read after `good_reads`. The answer is a Verdict."""
    return _case(2 | SCHEMES.index(scheme) << 16, good_reads, key, message, signature)


def verify_image(key: bytes, slot: bytes, good_reads: int = NEVER, scheme: str = "xmss") -> bytes:
    """Call mkb_image_verify(), likewise."""
    return _case(3 | SCHEMES.index(scheme) << 16, good_reads, key, b"", slot)


def on_board(
    board: Board,
    runner: Program,
    cases: Sequence[bytes],
    trace: bool = False,
    address: int = SLOT_ADDRESS,
) -> Run:
    data = b"".join(cases) + END
    if len(data) > FLASH_SIZE - address:
        raise ValueError("more cases than the flash holds")
    return Run(
        {0: runner.binary(), address: data},
        seconds=(0.5 if board == M4 else 1.5) * len(cases),
        trace=trace,
        writes_flash=False,
        board=board,
    )


def on_m4(runner: Program, cases: Sequence[bytes], trace: bool = False) -> Run:
    return on_board(M4, runner, cases, trace)
