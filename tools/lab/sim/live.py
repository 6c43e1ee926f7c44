# SPDX-License-Identifier: Apache-2.0
"""`tools/run board FOLDER`: the simulated board, running, with its UARTs on pseudo-terminals."""

import argparse
import os
import signal
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from .renode import BOOTLOADER_END, start

START_SECONDS = 120
SCRIPT = """
include $ORIGIN/MerklebootNvmc.cs
include $ORIGIN/MerklebootUarte.cs
logLevel 3
include $ORIGIN/machine.resc
sysbus.nvmc Attach {policed_from}
emulation CreateUartPtyTerminal "pty0" "{folder}/uart0"
connector Connect sysbus.uart0 pty0
emulation CreateUartPtyTerminal "pty1" "{folder}/uart1"
connector Connect sysbus.uart1 pty1
"""


@dataclass(frozen=True)
class LiveBoard:
    """`folder` has the terminals uart0 and uart1, and a pipe to Renode's monitor."""

    folder: Path

    def monitor(self, *commands: str) -> None:
        """Queue commands; they run a moment later."""
        (self.folder / "monitor").write_text("".join(f"{command}\n" for command in commands))

    def flash(self, pieces: Mapping[int, bytes]) -> None:
        """Put bytes at addresses, and start from reset."""
        loads = []
        for address, data in pieces.items():
            with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as file:
                file.write(data)
            loads.append(f"sysbus LoadBinary @{Path(file.name).name} {address}")
        self.monitor("pause", *loads, "machine Reset", "start")


@contextmanager
def running(policed_from: int = BOOTLOADER_END) -> Iterator[LiveBoard]:
    """Yield a board with blank flash, not yet started. NOR's rules apply from that address."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "live.resc").write_text(SCRIPT.format(folder=folder, policed_from=policed_from))
        os.mkfifo(folder / "monitor")
        # Open for writing too, so that Renode sees no end of input between commands.
        with (folder / "monitor").open("r+b", 0) as monitor:
            renode = start(folder, "include @live.resc", stdin=monitor)
            try:
                deadline = time.monotonic() + START_SECONDS
                while not (folder / "uart1").exists():
                    if renode.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError(f"Renode did not start:\n{(folder / 'log').read_text()}")
                    time.sleep(0.1)
                yield LiveBoard(folder)
            finally:
                renode.kill()
                renode.wait()


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/run board", description=__doc__)
    parser.add_argument("folder", type=Path, help="a new name, made a link to the board's files")
    link = parser.parse_args().folder
    if os.path.lexists(link):
        parser.error(f"{link} exists already")
    # Stop Renode and remove the link on `kill` or a closed terminal, as on Ctrl-C.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), running() as board:
        link.symlink_to(board.folder)
        try:
            print(
                f"Console: {link}/uart0. For west flash: export MERKLEBOOT_BOARD={link.absolute()}",
                flush=True,
            )
            while True:
                time.sleep(3600)
        finally:
            link.unlink()


if __name__ == "__main__":
    main()
