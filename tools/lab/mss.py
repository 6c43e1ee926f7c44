# SPDX-License-Identifier: Apache-2.0
"""Drives the bounded-leakage engine, on the host over Mbed TLS and on the ATmega1284P in simavr."""

import struct
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from merkleboot import _native

from . import signer_host, sources
from .firmware import CORE
from .signer_host import PROGRAMS, TRAVERSALS
from .sim import simavr

SOURCES = sources.listed("mss")
# Both hold the same partition, so the host can generate the keys of the AVR.
SMALL = {"SECTORS": 6, "SECTOR_SIZE": 1024, "MEMORY_SIZE": 2400, "SIGNATURE_SIZE": 2500}
LARGE = {"SECTORS": 8, "SECTOR_SIZE": 4096, "MEMORY_SIZE": 8192, "SIGNATURE_SIZE": 4096}


class Type(NamedTuple):
    digest_size: int
    height: int
    k: int
    width: int

    @property
    def name(self) -> str:
        return f"mss-mjh{8 * self.digest_size}-h{self.height}k{self.k}w{self.width}"


class Answer(NamedTuple):
    result: int
    value: bytes


def command(letter: str, *fields: bytes | Type) -> bytes:
    """signer/mss_runner.c has the letters."""
    return letter.encode() + b"".join(len(f).to_bytes(2, "big") + bytes(f) for f in fields)


def _answers(output: bytes) -> list[Answer]:
    answers, at = [], 0
    while at < len(output):
        (size,) = struct.unpack_from(">H", output, at)
        value, result = struct.unpack_from(f">{size}sI", output, at + 2)
        answers.append(Answer(result, value))
        at += 6 + size
    return answers


def values(answers: Sequence[Answer]) -> list[bytes]:
    """Insist on success."""
    if failures := {answer.result for answer in answers} - {_native.OK}:
        raise RuntimeError(f"the engine failed with {failures}")
    return [answer.value for answer in answers]


def _runner(sizes: dict[str, int], traversal: str) -> list[str | Path]:
    defines = (f"-D{name}={value}" for name, value in sizes.items())
    return [*defines, PROGRAMS / "mss_runner.c", *SOURCES, *TRAVERSALS[traversal]]


class Host:
    def __init__(
        self,
        folder: Path,
        traversal: str = "balanced",
        sizes: dict[str, int] = SMALL,
        flags: Sequence[str] = (),
    ) -> None:
        own = [*flags, "-DMKB_AES_MBEDTLS", PROGRAMS / "mss_host.c", *_runner(sizes, traversal)]
        self.program = signer_host.build(folder / f"mss-{traversal}", [*own, "-lmbedcrypto"])

    def run(self, commands: Iterable[bytes], trace: Path | None = None) -> list[Answer]:
        arguments = [self.program, *([trace] if trace else [])]
        return _answers(subprocess.check_output(arguments, input=b"".join(commands)))


class Avr:
    def __init__(self, folder: Path, traversal: str = "balanced") -> None:
        own = [PROGRAMS / "mss_avr.c", PROGRAMS / "ram_flash.c", CORE / "mss/aes_avr.S"]
        arguments = ["-O2", *own, *_runner(SMALL, traversal)]
        self.program = simavr.build(folder / f"mss-{traversal}.elf", arguments)

    def run(
        self, commands: Iterable[bytes], measure: str = "mkb_mss_sign"
    ) -> tuple[list[Answer], list[simavr.Call]]:
        """Also return the cost of each call of that function."""
        address, script = self.program.address_of(measure), b"".join(commands) + b"\0"
        run = simavr.Run({0: self.program.binary()}, input=script, watch=[address], cycles=1 << 40)
        outcome = simavr.simulate(run)
        if outcome.end != "halted":
            raise RuntimeError(f"the firmware did not halt: {outcome.end}")
        return _answers(outcome.console), outcome.calls[address]
