# SPDX-License-Identifier: Apache-2.0
"""The way to a device; and requests to apps/attest's shell on a serial port, with its replies."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

import serial

from ..errors import MerklebootError, UsageError
from .attest_token import MAX_SIZE

# The shell adds prompts, colours and its echo, and an application may log.
REPLY_LINE = re.compile(r"mkb:([a-z]+) ?([ -~]*)")
# Ctrl-C: drops whatever is half typed.
CANCEL = b"\x03"
MAX_LINE_SIZE = 1 << 12
SMP_UDP_PORT = 1337


@dataclass(frozen=True)
class Route:
    # "port" is the shell's text protocol, and the others carry SMP.
    kind: Literal["port", "serial", "ble", "udp"]
    address: str
    baud: int
    timeout: int

    def host_and_port(self) -> tuple[str, int]:
        """An IPv6 address needs its brackets only before a port."""
        if self.address.count(":") > 1 and not self.address.startswith("["):
            return self.address, SMP_UDP_PORT
        match = re.fullmatch(r"(?:\[(.+)\]|([^:\[]+))(?::([0-9]{1,5}))?", self.address)
        if not match or not 0 < (port := int(match[3] or SMP_UDP_PORT)) < 1 << 16:
            raise UsageError(f"{self.address!r} is not HOST or HOST:PORT")
        return match[1] or match[2], port


@dataclass(frozen=True)
class Offer:
    """What a device shows before it spends anything. It has signed none of it but `upper`."""

    hss_key: bytes
    index: int
    # An HSS signature, up to its last LMS signature.
    upper: bytes
    # Whether the index stayed the same while the pieces of `upper` came.
    is_steady: bool = True


class Link:
    def __init__(self, port: serial.Serial, timeout: float) -> None:
        self._port = port
        self._timeout = timeout
        self._unread = b""

    def fault(self, cause: str) -> MerklebootError:
        return MerklebootError(f"{self._port.port}: {cause}")

    def ask(self, verb: str, nonce: bytes, *arguments: bytes) -> dict[str, bytes]:
        """Return the fields of the reply; one that is missing is empty."""
        words = ["attest", verb, *(argument.hex() for argument in (nonce, *arguments))]
        self._port.write(CANCEL + " ".join(words).encode() + b"\r")
        # What comes before our nonce answers some earlier request.
        deadline = time.monotonic() + self._timeout
        while self._line(deadline) != ("nonce", nonce.hex()):
            pass
        fields: dict[str, bytes] = defaultdict(bytes)
        size = 0
        while (line := self._line(time.monotonic() + self._timeout))[0] != "done":
            name, text = line
            if name == "error":
                raise self.fault(f"the device refused: {text}")
            if name == "started":
                raise self.fault("the device restarted before it had answered")
            if not re.fullmatch("([0-9a-f]{2})+", text):
                raise self.fault("the device's reply is garbled")
            if (size := size + len(text) // 2) > MAX_SIZE:
                raise self.fault("the device's reply is too long")
            fields[name] += bytes.fromhex(text)
        return fields

    def _line(self, deadline: float) -> tuple[str, str]:
        while time.monotonic() < deadline:
            line, end, self._unread = self._unread.partition(b"\n")
            if not end:
                # pyserial's readline() would make two system calls for each byte.
                self._unread = line[-MAX_LINE_SIZE:] + self._port.read(self._port.in_waiting or 1)
            elif match := REPLY_LINE.search(line.decode("latin-1")):
                return match[1], match[2].strip()
        raise self.fault(f"no answer from the device within {self._timeout:g} s")


@contextmanager
def opened(route: Route) -> Iterator[Link]:
    name, timeout = route.address, route.timeout
    try:
        with serial.Serial(
            name, route.baud, timeout=timeout, write_timeout=timeout, exclusive=True
        ) as port:
            yield Link(port, timeout)
    except (OSError, ValueError) as error:
        raise MerklebootError(f"{name}: cannot use the serial port: {error}") from error
