# SPDX-License-Identifier: Apache-2.0
"""What keeps threads, forks and other processes out of a database that is in use.

SQLite's locks are POSIX record locks. A process loses them when it closes any descriptor of the
file, and a fork inherits SQLite's belief that it holds them. So transactions take turns with each
other, with forks, and with the closing of any file that a user named.
"""

import errno
import os
import random
import struct
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from io import FileIO
from pathlib import Path

_turn = threading.RLock()
# One list for each turn that its thread is in, with the files to close after the outermost.
_turns: list[list[FileIO]] = []
_locking: set[FileIO] = set()


def _free_cached_properties() -> None:
    """Before Python 3.12 each has one lock for all objects, which another thread may have held."""
    modules = [m for name, m in [*sys.modules.items()] if name.startswith("merkleboot.")]
    for owner in (c for module in modules for c in vars(module).values() if isinstance(c, type)):
        for member in vars(owner).values():
            if isinstance(member, cached_property) and "lock" in vars(member):
                vars(member)["lock"] = threading.RLock()


def _after_fork_in_child() -> None:
    # These would keep the parent's locks alive if it were killed.
    while _locking:
        _locking.pop().close()
    _free_cached_properties()
    _turn.release()


if sys.platform != "win32":
    os.register_at_fork(
        before=_turn.acquire, after_in_parent=_turn.release, after_in_child=_after_fork_in_child
    )


@contextmanager
def turn() -> Iterator[None]:
    """Use SQLite while no other thread does, forks, or closes a file. Turns may nest."""
    with _turn:
        depth = len(_turns)
        try:
            _turns.append([])
            yield
        finally:
            ended, _turns[depth:] = _turns[depth:], []
            for file in ended[0] if ended else []:
                file.close()


@contextmanager
def opened(path: Path) -> Iterator[FileIO]:
    """Open a file for reading, whether or not it is a database that some thread has locked."""
    file = FileIO(os.fspath(path))
    try:
        yield file
    finally:
        with turn():
            _turns[0].append(file)


def pause(tries: int) -> None:
    """Wait before the next try for a lock, out of step with other processes."""
    time.sleep(random.SystemRandom().uniform(0.001, min(0.005 * (tries + 1), 0.1)))


if sys.platform == "linux":
    import fcntl

    _FLOCK = struct.Struct("hhqqi4x")
    # Beyond any file's end, and the bytes that SQLite locks.
    _FIRST_BYTE = 1 << 62

    @contextmanager
    def try_lock(file: FileIO, number: int) -> Iterator[bool]:
        """Yield whether nobody else holds the file's lock of this number, which is below 2^61.

        It is a lock of the open file description (see fcntl(2)), so closing another descriptor
        does not drop it. Each contender sets a read lock and then looks for others, which needs no
        descriptor that could write to the file.
        """

        def call(command: int, kind: int) -> int:
            request = _FLOCK.pack(kind, os.SEEK_SET, _FIRST_BYTE + number, 1, 0)
            return int(_FLOCK.unpack(fcntl.fcntl(file, command, request))[0])

        with _turn:
            _locking.add(file)
        try:
            try:
                call(fcntl.F_OFD_SETLK, fcntl.F_RDLCK)
                is_alone = call(fcntl.F_OFD_GETLK, fcntl.F_WRLCK) == fcntl.F_UNLCK
            except OSError as error:
                # A kernel without such locks leaves SQLite's, as on other systems.
                is_alone = error.errno not in (errno.EAGAIN, errno.EACCES)
            yield is_alone
        finally:
            with _turn, suppress(OSError):
                _locking.discard(file)
                call(fcntl.F_OFD_SETLK, fcntl.F_UNLCK)

else:

    @contextmanager
    def try_lock(file: FileIO, number: int) -> Iterator[bool]:
        yield True
