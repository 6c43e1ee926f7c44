# SPDX-License-Identifier: Apache-2.0
"""Keeps users' text as text: whatever a terminal would obey, or cannot show, is escaped."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

from ..errors import without_pin

# Python reads a byte of a file's name that is not UTF-8 as this plus the byte (PEP 383).
ESCAPED_BYTES = range(0xDC00, 0xDD00)


def _escape(character: str) -> str:
    if ord(character) in ESCAPED_BYTES:
        return f"\\x{ord(character) - ESCAPED_BYTES.start:02x}"
    return character if character.isprintable() else ascii(character)[1:-1]


def printable(line: str, stream: TextIO) -> str:
    encoding = getattr(stream, "encoding", None) or "utf-8"
    escaped = line if line.isprintable() else "".join(map(_escape, line))
    return escaped.encode(encoding, "backslashreplace").decode(encoding)


def tell(message: str) -> None:
    """Write an error or a warning, as one line."""
    if sys.stderr:
        line = printable(f"merkleboot: {without_pin(message)}", sys.stderr)
        print(line, file=sys.stderr, flush=True)


class Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(self.format(record))


class _Output:
    """Stands in for standard output while a command runs. Bytes pass through `buffer` unchanged."""

    # It takes any text. Were it to claim ASCII, click would write UTF-8 past it.
    encoding = "utf-8"
    errors = "strict"

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    @property
    def buffer(self) -> BinaryIO:
        return self._stream.buffer

    def write(self, text: str) -> int:
        self._stream.write("\n".join(printable(line, self._stream) for line in text.split("\n")))
        return len(text)

    def flush(self) -> None:
        self._stream.flush()

    def isatty(self) -> bool:
        """Say yes: click would cut escape sequences out of anything else, before they are shown."""
        return True


@contextmanager
def escaping_output() -> Iterator[None]:
    """For the command alone: the library leaves the process's streams as they are."""
    stream = sys.stdout
    sys.stdout = output = stream and _Output(stream)
    try:
        yield
    finally:
        # After a broken pipe, click has put in a stream that keeps the exit quiet.
        if sys.stdout is output:
            sys.stdout = stream
