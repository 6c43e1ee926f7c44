# SPDX-License-Identifier: Apache-2.0
"""Powers up a simulated board, headless and with no listening port."""

import atexit
import os
import shutil
import struct
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from .. import ROOT
from ..boards import M4, Board

PLATFORMS = ROOT / "boards/merkleboot"
SUPPORT = PLATFORMS / "mkb_m4/support"
TIMEOUT_SECONDS = 900
ABORT_SECONDS = 10
# No test writes below this, so reads there need not be slowed by policing.
BOOTLOADER_END = 0xC000


@dataclass(frozen=True)
class Run:
    # Bytes by address, loaded in order. The rest of the flash is erased.
    flash: Mapping[int, bytes]
    # Of simulated time, at 64 million instructions a second. Sleeping through it is quick.
    seconds: float = 1.0
    trace: bool = False
    # The flash operation, counted from 0, in which the power fails. It comes back at once.
    cut: int | None = None
    # Policing the flash by NOR's rules slows every read of it.
    writes_flash: bool = True
    # For Renode's monitor, just before the run.
    commands: Sequence[str] = ()
    board: Board = M4


@dataclass(frozen=True)
class Outcome:
    console: str
    # If traced: (address, number of instructions) for each straight run of code.
    blocks: list[tuple[int, int]]
    # All of it, at the end.
    flash: bytes
    # ("erase" or "program", address), in order.
    operations: list[tuple[str, int]]


def start(folder: Path, *commands: str, stdin: IO[bytes] | int) -> subprocess.Popen[bytes]:
    """Run monitor commands in `folder`, where the board's files and the file `log` appear."""
    # Renode's scripts cannot quote a path, so everything gets a plain name in one folder.
    shutil.copytree(SUPPORT, folder, dirs_exist_ok=True)
    # Compiling our peripherals takes longer than most runs, so Renode keeps the result.
    (folder / "config").write_text("[general]\ncompiler-cache-enabled = True\n")
    settings = ROOT / ".cache/renode-settings"
    settings.mkdir(parents=True, exist_ok=True)
    environment = {**os.environ, "XDG_CONFIG_HOME": str(settings), "DOTNET_TieredPGO": "0"}
    command = ["renode", "--disable-gui", "--console", "--plain", "--config", "config"]
    with (folder / "log").open("wb") as log:
        return subprocess.Popen(
            [*command, "-e", "; ".join(commands)],
            cwd=folder,
            env=environment,
            stdin=stdin,
            stdout=log,
            stderr=log,
        )


def run_script(folder: Path, script: Sequence[str]) -> str:
    """Run monitor commands to their end, and return the log."""
    (folder / "runs.resc").write_text("\n".join(script) + "\n")
    renode = start(folder, "include @runs.resc", "quit", stdin=subprocess.DEVNULL)
    try:
        renode.wait(TIMEOUT_SECONDS)
    finally:
        renode.kill()
    return (folder / "log").read_text(errors="replace")


class _Session:
    """A Renode that waits for more work, since starting one costs as much as ten boots."""

    def __init__(self) -> None:
        self._temporary = tempfile.TemporaryDirectory()
        self.folder = Path(self._temporary.name)
        shutil.copy(Path(__file__).with_name("BlockTrace.cs"), self.folder)
        shutil.copytree(PLATFORMS, self.folder / "boards")
        sources = ("MerklebootNvmc.cs", "MerklebootUarte.cs", "BlockTrace.cs")
        commands = [f"include @{source}" for source in sources]
        self._renode = start(self.folder, *commands, stdin=subprocess.PIPE)
        atexit.register(self.close)

    def close(self) -> None:
        self._renode.kill()
        self._renode.communicate()
        self._temporary.cleanup()

    def run(self, script: Sequence[str]) -> str:
        """Run monitor commands until their end or an error, and return their log."""
        log, done = self.folder / "log", self.folder / "done"
        logged = log.stat().st_size
        (self.folder / "runs.resc").write_text("\n".join(script) + "\n")
        assert self._renode.stdin
        self._renode.stdin.write(
            b"include @runs.resc\nClear\npython \"open('done', 'w').close()\"\n"
        )
        self._renode.stdin.flush()
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not done.exists() and self._renode.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
            # A CPU that has left its memory stops the clock, so the run would never end.
            silent = time.time() - log.stat().st_mtime > ABORT_SECONDS
            if silent and b"CPU abort" in log.read_bytes().rstrip().rpartition(b"\n")[2]:
                break
        done.unlink(missing_ok=True)
        return log.read_bytes()[logged:].decode(errors="replace").replace("\r", "")


_idle: list[_Session] = []


def simulate(runs: Sequence[Run]) -> list[Outcome]:
    """Give each run a new board."""
    try:
        session = _idle.pop()
    except IndexError:
        session = _Session()
    folder = session.folder
    try:
        log = session.run([line for n, run in enumerate(runs) for line in _prepare(folder, n, run)])
        if len([*folder.glob("*.executed")]) != len(runs):
            raise RuntimeError(f"Renode did not finish:\n{log[-3000:]}")
        outcomes = [_collect(folder, number) for number in range(len(runs))]
    except BaseException:
        session.close()
        raise
    for path in folder.glob("[0-9]*"):
        path.unlink()
    _idle.append(session)
    return outcomes


def _prepare(folder: Path, number: int, run: Run) -> list[str]:
    script = [
        "Clear",
        "logLevel 3",
        f"include $ORIGIN/boards/{run.board.machine}",
        *([f"sysbus.nvmc Attach {BOOTLOADER_END}"] if run.writes_flash else []),
        "emulation SetGlobalAdvanceImmediately true",
        'emulation SetGlobalQuantum "0.01"',
    ]
    for address, data in run.flash.items():
        (folder / f"{number}-{address}.bin").write_bytes(data)
        script.append(f"sysbus LoadBinary $ORIGIN/{number}-{address}.bin {address}")
    return [
        *script,
        "runMacro $reset",
        *([] if run.cut is None else [f"sysbus.nvmc CutAt {run.cut}"]),
        f"sysbus.uart0 CreateFileBackend $ORIGIN/{number}.console true",
        *([f'sysbus.cpu TraceBlocks "{number}.trace"'] if run.trace else []),
        *run.commands,
        f'emulation RunFor "{run.seconds}"',
        *(["sysbus.cpu EndTrace"] if run.trace else []),
        f'sysbus.nvmc SaveFlash "{number}.flash"',
        f'sysbus.nvmc SaveOperations "{number}.operations"',
        f'sysbus.cpu SaveExecuted "{number}.executed"',
    ]


def _collect(folder: Path, number: int) -> Outcome:
    blocks = []
    if (trace := folder / f"{number}.trace").exists():
        # Millions of blocks, of which few differ.
        seen: dict[tuple[int, int], tuple[int, int]] = {}
        blocks = [
            seen.setdefault(b, b) for b in struct.iter_unpack("<II", trace.read_bytes()) if b[1]
        ]
        executed = int((folder / f"{number}.executed").read_text())
        if (traced := sum(count for _, count in blocks)) != executed:
            raise RuntimeError(f"the trace has {traced} instructions, but Renode ran {executed}")
    operations = map(str.split, (folder / f"{number}.operations").read_text().splitlines())
    return Outcome(
        (folder / f"{number}.console").read_text(errors="replace"),
        blocks,
        (folder / f"{number}.flash").read_bytes(),
        [(kind, int(address)) for kind, address in operations],
    )
