# SPDX-License-Identifier: Apache-2.0
"""Requests to the module's mcumgr group over smpclient's transports, and its replies.

It needs the extra merkleboot[smp], so it is imported only when it is used.
"""

import asyncio
import secrets
import struct
import threading
import time
from collections.abc import Coroutine, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import cbor2
from smp.exceptions import SMPDecodeError
from smp.header import OP, Flag, Header, Version
from smpclient.transport import SMPTransport

from ..errors import MerklebootError
from . import attest_token
from .attest_link import Offer, Route

T = TypeVar("T")

GROUP = 0x4D4B
OFFER, SIGN = (OP.READ, 0), (OP.WRITE, 1)
MGMT_ERR_ENOTSUP = 8
# A datagram may be lost, and a frame on a serial line garbled. A repeated request spends nothing.
RESEND_SECONDS = 2.0


async def _connect(route: Route) -> SMPTransport:
    if route.kind == "udp":
        from smpclient.transport.udp import SMPUDPTransport

        udp = SMPUDPTransport()
        host, port = route.host_and_port()
        await udp.connect(host, route.timeout, port)
        return udp
    transport: SMPTransport
    if route.kind == "serial":
        import serial
        from smpclient.transport.serial import SMPSerialTransport

        # smpclient would try until the time is up, and then not say what was wrong.
        serial.Serial(route.address, route.baud, exclusive=True).close()
        transport = SMPSerialTransport(
            baudrate=route.baud, write_timeout=route.timeout, exclusive=True
        )
    else:
        from smpclient.transport.ble import SMPBLETransport

        transport = SMPBLETransport()
    await transport.connect(route.address, route.timeout)
    return transport


class SmpLink:
    def __init__(self, route: Route, loop: asyncio.AbstractEventLoop) -> None:
        self._route = route
        self._loop = loop
        self._sequence = secrets.randbelow(256)
        self._transport = self._run(_connect(route))

    def close(self) -> None:
        # A token that has arrived is good, however the link ends.
        with suppress(MerklebootError):
            self._run(asyncio.wait_for(self._transport.disconnect(), self._route.timeout))

    def fault(self, cause: str) -> MerklebootError:
        return MerklebootError(f"{self._route.address}: {cause}")

    def offer(self) -> Offer:
        upper, first, last = self._fetch(OFFER, {})
        match first.get("key"), first.get("index"):
            case bytes(key), bytes(index) if index:
                is_steady = index == last.get("index")
                return Offer(key, int.from_bytes(index, "big"), upper, is_steady=is_steady)
        raise self.fault("the device's reply is garbled")

    def token(self, nonce: bytes, leaf: bytes, upper: bytes) -> bytes:
        rest, first, _ = self._fetch(SIGN, {"nonce": nonce, "leaf": leaf})
        if not isinstance(gap := first.get("gap"), int):
            raise self.fault("the device's reply is garbled")
        return rest[:gap] + upper + rest[gap:]

    def _fetch(
        self, command: tuple[OP, int], fields: Mapping[str, bytes]
    ) -> tuple[bytes, Mapping[str, Any], Mapping[str, Any]]:
        """Return all the pieces of "data", and the first and last replies."""
        data = b""
        first = reply = self._ask(command, {**fields, "off": 0})
        while True:
            match reply.get("len"), reply.get("data"):
                case int(total), _ if total > attest_token.MAX_SIZE:
                    raise self.fault("the device's reply is too long")
                case int(total), bytes(piece) if 0 < len(piece) <= total - len(data):
                    data += piece
                case _:
                    raise self.fault("the device's reply is garbled")
            if len(data) == total:
                return data, first, reply
            reply = self._ask(command, {**fields, "off": len(data)})

    def _ask(self, command: tuple[OP, int], fields: Mapping[str, Any]) -> Mapping[str, Any]:
        body = cbor2.dumps(fields)
        self._sequence = (self._sequence + 1) % 256
        operation, number = command
        header = Header(operation, Version.V2, Flag(0), len(body), GROUP, self._sequence, number)
        try:
            reply = attest_token.decode(self._run(self._round_trip(header, body)))
        except ValueError:
            reply = None
        match reply:
            case {"err": {"rc": int(code)}, "rsn": str(reason)} if reason.isprintable():
                raise self.fault(f"the device refused: {reason}")
            case {"rc": int(code)} if code == MGMT_ERR_ENOTSUP:
                raise self.fault("the device's firmware lacks CONFIG_MERKLEBOOT_ATTEST_MCUMGR")
            case {"rc": int(code)} | {"err": {"rc": int(code)}} if 0 < code < 1 << 32:
                raise self.fault(f"the device refused, with mcumgr's error {code}")
            case {}:
                return dict(reply)
        raise self.fault("the device's reply is garbled")

    async def _round_trip(self, header: Header, body: bytes) -> bytes:
        timeout = self._route.timeout
        deadline = time.monotonic() + timeout
        # It is never cancelled for a resend, which would lose a reply that is half here.
        reply = asyncio.ensure_future(self._reply_to(header))
        try:
            while (left := deadline - time.monotonic()) > 0:
                await self._transport.send(bytes(header) + body)
                wait = left if self._route.kind == "ble" else min(left, RESEND_SECONDS)
                if (await asyncio.wait([reply], timeout=wait))[0]:
                    return reply.result()
        finally:
            reply.cancel()
        raise self.fault(f"no answer from the device within {timeout:g} s")

    async def _reply_to(self, request: Header) -> bytes:
        """Pass over damaged frames, echoes, and the answers to earlier requests."""
        # The header's last four bytes are the group, the sequence number and the command.
        while True:
            with suppress(SMPDecodeError, ValueError, AssertionError, struct.error):
                frame = bytes(await self._transport.receive())
                is_reply = Header.loads(frame[: Header.SIZE]).op == request.op + 1
                if is_reply and frame[4 : Header.SIZE] == bytes(request)[4:]:
                    return frame[Header.SIZE :]
            await asyncio.sleep(0)

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        except (MerklebootError, ImportError):
            raise
        # The transports, and what is below them, have no common base for their errors.
        except Exception as error:
            cause = " ".join(str(error).split()) or type(error).__name__
            raise self.fault(f"cannot reach the device: {cause}") from error
        finally:
            future.cancel()


@contextmanager
def opened(route: Route) -> Iterator[SmpLink]:
    """The event loop has a thread of its own, because the caller's thread may be running one."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        link = SmpLink(route, loop)
        try:
            yield link
        finally:
            link.close()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
