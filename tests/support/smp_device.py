# SPDX-License-Identifier: Apache-2.0
"""A device with the module's own C for tokens and for the mcumgr group, built for the host.

Only SMP's header and its transports are stand-ins. The Zephyr tier tests those with mcumgr.
"""

import importlib.util
import os
import select
import socket
import struct
import subprocess
import threading
import tty
from pathlib import Path

import cbor2
from smp import packet

from lab import ROOT
from lab.signer_host import PROGRAMS, gmss_sources
from lab.sources import CORE
from merkleboot import _native
from merkleboot.schemes import gmss, keytypes
from support import SANITIZE

GROUP = 0x4D4B
OFFER, SIGN, WHOLE = range(3)
HEADER = struct.Struct(">BBHHBB")
# That of attest_firmware.c.
GEOMETRY = {"sector_size": 16384, "size": 32 * 16384, "write_size": 4}


def build(folder, *flags):
    zcbor = Path(importlib.util.find_spec("zcbor").origin).parent
    includes = [CORE, CORE / "include", PROGRAMS, zcbor / "include"]
    gcc = ["gcc", "-std=c99", *flags, *(f"-I{path}" for path in includes)]
    others = [*gmss_sources(), CORE / "image/format.c", *(zcbor / "src").glob("*code.c")]
    others += [zcbor / "src/zcbor_common.c", PROGRAMS / "ram_flash.c"]
    subprocess.run([*gcc, "-O1", "-w", "-c", *others], cwd=folder, check=True)
    tested = [CORE / f"port/attest/{name}.c" for name in ("exchange", "measure", "token")]
    inputs = [*tested, ROOT / "tests/support/attest_firmware.c", *folder.glob("*.o")]
    program = folder / "attest_firmware"
    subprocess.run([*gcc, *SANITIZE, "-Wall", "-Werror", *inputs, "-o", program], check=True)
    return program


class Device:
    """Tests may set `tamper`, from a command and its reply's fields to the replies to send."""

    def __init__(self, program, folder):
        self._program, self.folder = program, folder
        self._process = None
        self.tamper = lambda command, reply: [reply]
        self.requests = []
        self.reply_size = 376

    def provision(self, name, seed=bytes(32)):
        """Return the public key."""
        state = _native.gmss_grow(_native.gmss_seed(name, seed), 1 << 30)
        self.start(_native.gmss_provision(state, GEOMETRY["sector_size"], 32, 4, 0xFF))
        return gmss.public_of(keytypes.by_name(name), state)

    @property
    def partition(self):
        return (self.folder / "partition").read_bytes()

    def start(self, partition=None, buffer_size=10000, hash_number=0):
        self.stop()
        if partition:
            (self.folder / "partition").write_bytes(partition)
        command = [self._program, *map(str, (buffer_size, self.reply_size, hash_number))]
        self._process = subprocess.Popen(
            command, cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def stop(self):
        if process := self._process:
            process.communicate()
            assert process.returncode == 0

    def call(self, command, body):
        """Return the bytes, the result or 0, and its text."""
        self._process.stdin.write(struct.pack(">BH", command, len(body)) + body)
        self._process.stdin.flush()
        data, result, text = self._process.stdout.readline().decode().strip().split(",", 2)
        return bytes.fromhex(data), int(result), text

    def ask(self, command, **fields):
        return self._reply(command, cbor2.dumps(fields))

    @property
    def index(self):
        return int.from_bytes(self.ask(OFFER)["index"], "big")

    def token(self, nonce):
        data, result, text = self.call(WHOLE, nonce)
        assert result == 0, text
        return data

    def _reply(self, command, body):
        data, result, text = self.call(command, body)
        error = {"err": {"group": GROUP, "rc": result}, "rsn": text} if result else {}
        return cbor2.loads(data) | error

    def answer(self, frame):
        """Return the frames that answer an SMP request."""
        first, _, size, group, sequence, command = HEADER.unpack_from(frame)
        assert (group, size) == (GROUP, len(frame) - HEADER.size)
        # Version 2; a read for the offer, and a write to sign.
        assert first == 8 | {OFFER: 0, SIGN: 2}[command]
        self.requests.append(command)
        bodies = map(cbor2.dumps, self.tamper(command, self._reply(command, frame[HEADER.size :])))
        return [HEADER.pack(first + 1, 0, len(b), group, sequence, command) + b for b in bodies]

    def __enter__(self):
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self.udp = "{}:{}".format(*self._socket.getsockname())
        self._ours, self._theirs = os.openpty()
        tty.setraw(self._theirs)
        self.serial = os.ttyname(self._theirs)
        self.noise = b""
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        self._socket.close()
        os.close(self._ours)
        os.close(self._theirs)
        self.stop()

    def _serve(self):
        typed, decoder = b"", None
        while not self._stop.is_set():
            readable, _, _ = select.select([self._socket, self._ours], [], [], 0.02)
            if self._socket in readable:
                frame, sender = self._socket.recvfrom(2048)
                for reply in self.answer(frame):
                    self._socket.sendto(reply, sender)
            if self._ours in readable:
                *lines, typed = (typed + os.read(self._ours, 4096)).split(b"\n")
                for line in lines:
                    if decoder is None:
                        next(decoder := packet.decode())
                    try:
                        decoder.send(line + b"\n")
                    except StopIteration as end:
                        decoder = None
                        for reply in self.answer(bytes(end.value)):
                            os.write(self._ours, self.noise + b"".join(packet.encode(reply, 127)))
