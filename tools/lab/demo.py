# SPDX-License-Identifier: Apache-2.0
"""`tools/run demo`: sign an application and boot it through apps/loader, in simulation."""

import argparse
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from . import firmware
from .boards import BOARDS, M33, Board
from .sim import small_parts
from .sim.cycles import Model
from .sim.renode import Run, simulate

KEY_TYPE = "xmss-sha2_10_256"
RAPID_EFFORT = 27
IMAGE_OPTIONS = f"-H {firmware.HEADER_SIZE:#x} --pad-header -S {firmware.SLOT_SIZE:#x}"
SMALL_KEY_TYPE = "lms-sha256_m24_h10_w2"
SMALL_EFFORT = 22
SMALL_BOARDS = {
    "avr": ("simavr", ["atmega1284p", "atmega328p"]),
    "msp430": ("Renode", ["msp430f2619"]),
}
BOOTS = {
    "Plain signature": "application: running",
    "Rapid signature": "application: running",
    "Tampered copy, one bit changed": "loader: refused",
}


def merkleboot(folder: Path, arguments: str) -> None:
    print(f"$ merkleboot {arguments}", flush=True)
    subprocess.run(["merkleboot", *shlex.split(arguments)], cwd=folder, check=True)


def sign_hello(folder: Path, image_options: str, rapid_effort: int) -> list[bytes]:
    """Return an image for each of BOOTS."""
    # Two versions, since a key signs one digest only once.
    for name, effort, version in (("plain", 0, "1.0.0"), ("rapid", rapid_effort, "1.0.1")):
        options = f"--effort {effort} {image_options} -v {version}"
        merkleboot(folder, f"sign -k demo.key {options} hello.bin {name}.bin")
    merkleboot(folder, "status -k demo.key")
    rapid = (folder / "rapid.bin").read_bytes()
    tampered = bytearray(rapid)
    tampered[rapid.index(b"running")] ^= 0x20
    return [(folder / "plain.bin").read_bytes(), rapid, bytes(tampered)]


def show(consoles: Sequence[str]) -> None:
    for (title, expected), console in zip(BOOTS.items(), consoles, strict=True):
        lines = console.splitlines()
        print(f"\n{title}:", *(f"  {line}" for line in lines), sep="\n")
        if not lines or not lines[-1].startswith(expected):
            sys.exit(f"demo: expected '{expected}'")


def demonstrate_small(folder: Path, board: str) -> None:
    simulator, parts = SMALL_BOARDS[board]
    merkleboot(folder, f"keygen -k demo.key -t {SMALL_KEY_TYPE}")
    for part in parts:
        loader = small_parts.Loader(part, folder / "demo.key", folder)
        images = sign_hello(folder, shlex.join(loader.part.sign_options), SMALL_EFFORT)
        print(f"\nBooting apps/loader on the {part}, simulated in {simulator}...", flush=True)
        boots = loader.boot(images)
        show([boot.console for boot in boots])
        print(f"\nThe loader takes {loader.program.flash_size():,} bytes of flash. A whole boot:")
        for label, boot in zip(("plain", "rapid"), boots, strict=False):
            counted = f", {boot.cycles:,} cycles, {boot.ram} bytes of RAM" if boot.cycles else ""
            print(f"  {label}: {boot.instructions:,} instructions{counted}")
        print()


def demonstrate(folder: Path, board: Board) -> None:
    merkleboot(folder, f"keygen -k demo.key -t {KEY_TYPE}")
    loader, _ = firmware.build_loader(folder / "demo.key", folder, board.part)
    images = sign_hello(folder, IMAGE_OPTIONS, RAPID_EFFORT)
    print(
        f"\nBooting apps/loader (not MCUboot) on the {board.core}, simulated in Renode...",
        flush=True,
    )
    flashes = [{0: loader.binary(), firmware.SLOT_ADDRESS: image} for image in images]
    outcomes = simulate([Run(flash, trace=True, board=board) for flash in flashes])
    show([outcome.console for outcome in outcomes])

    modelled = "modelled as the Cortex-M4's" if board == M33 else "modelled"
    print(f"\nCost of verifying one {KEY_TYPE} signature (simulated; cycles are {modelled}):")
    model = Model(loader.binary(), board)
    for label, outcome in zip(("plain", "rapid"), outcomes, strict=False):
        (cost,) = model.calls(outcome.blocks, loader.address_of("mkb_verify"))
        print(f"  {label}: {cost.instructions:,} instructions, {cost.cycles:,} cycles")


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/run demo", description=__doc__)
    parser.add_argument("--board", choices=[*BOARDS, *SMALL_BOARDS], default="m4")
    board = parser.parse_args().board
    with tempfile.TemporaryDirectory() as folder:
        if board in BOARDS:
            demonstrate(Path(folder), BOARDS[board])
        else:
            demonstrate_small(Path(folder), board)


if __name__ == "__main__":
    main()
