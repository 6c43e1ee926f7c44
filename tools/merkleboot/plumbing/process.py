# SPDX-License-Identifier: Apache-2.0
"""Runs another program once, with limits on its time and on its output."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, NamedTuple

from ..errors import MerklebootError, UsageError

TIMEOUT_VARIABLE = "MERKLEBOOT_SIGNER_TIMEOUT"
DEFAULT_TIMEOUT = 60
# The largest signature of any scheme is a tenth of this.
MAX_OUTPUT = 1 << 20
# Of standard error, only the end is kept.
MAX_REMARKS = 2000
_CHUNK = 1 << 16
_POLL_SECONDS = 0.05


class Outcome(NamedTuple):
    # None if it ended well, and otherwise what became of it.
    failure: str | None
    output: bytes
    remarks: list[str]


def timeout() -> int:
    text = os.environ.get(TIMEOUT_VARIABLE, "").strip() or str(DEFAULT_TIMEOUT)
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise UsageError(f"{TIMEOUT_VARIABLE} must be a whole number of seconds, from 1")
    return int(text)


def _has_terminal() -> bool:
    try:
        os.close(os.open(os.ctermid(), os.O_RDONLY))
    except OSError:
        return False
    return True


def run(name: str, words: Sequence[str], given: bytes) -> Outcome:
    """Messages call the program `name`, because its words may hold a secret."""
    seconds = timeout()
    # In a session of its own, its children can be ended with it. But it could not prompt there.
    is_apart, pipe = not _has_terminal(), subprocess.PIPE
    try:
        child = subprocess.Popen(
            words, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=is_apart
        )
    except OSError as error:
        raise MerklebootError(f"{name}: cannot be run: {error.strerror}") from None
    with child:
        try:
            return _converse(child, memoryview(given), seconds)
        finally:
            if child.returncode is None:
                with suppress(ProcessLookupError):
                    (os.killpg if is_apart else os.kill)(child.pid, signal.SIGKILL)


def _converse(child: "subprocess.Popen[bytes]", rest: memoryview, seconds: int) -> Outcome:
    """Unlike communicate(), do not wait for a daemon that it has started, as ssh may."""
    assert child.stdin and child.stdout and child.stderr
    deadline, output, remarks = time.monotonic() + seconds, bytearray(), bytearray()
    sinks = {child.stdout.fileno(): output, child.stderr.fileno(): remarks}

    def outcome(failure: str | None) -> Outcome:
        lines = (line.strip() for line in remarks.decode(errors="replace").splitlines())
        return Outcome(failure, bytes(output), [*filter(None, lines)])

    os.set_blocking(child.stdin.fileno(), False)
    with selectors.DefaultSelector() as selector:
        selector.register(child.stdin, selectors.EVENT_WRITE)
        for descriptor in sinks:
            selector.register(descriptor, selectors.EVENT_READ)
        while time.monotonic() < deadline:
            status = child.poll()
            is_open = bool(selector.get_map())
            ready = selector.select(_POLL_SECONDS if status is None and is_open else 0)
            if status is not None and not ready:
                return outcome(_failure(status))
            for key, _ in ready:
                if key.fd not in sinks:
                    if not (rest := _feed(child.stdin, rest)):
                        selector.unregister(child.stdin)
                        child.stdin.close()
                elif data := os.read(key.fd, _CHUNK):
                    sinks[key.fd] += data
                else:
                    selector.unregister(key.fd)
            del remarks[:-MAX_REMARKS]
            if len(output) > MAX_OUTPUT:
                return outcome("wrote more than any signature holds")
            if not is_open:
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_POLL_SECONDS)
    return outcome(f"gave no answer in {seconds} s (see {TIMEOUT_VARIABLE})")


def _feed(pipe: IO[bytes], data: memoryview) -> memoryview:
    """Return what is still to be written."""
    try:
        return data[pipe.write(data[:_CHUNK]) or 0 :]
    except BrokenPipeError:
        return data[:0]


def _failure(status: int) -> str | None:
    if status < 0:
        return f"was ended by signal {-status}"
    return f"failed with status {status}" if status else None
