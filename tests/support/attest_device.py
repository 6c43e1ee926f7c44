# SPDX-License-Identifier: Apache-2.0
"""A stand-in for apps/attest on a pseudo-terminal, written from docs/guide/attestation.md.

It signs with the product's C signer. The Zephyr tier tests the real application.
"""

import os
import select
import struct
import threading
import tty

import lms_model
from merkleboot import _native
from merkleboot.schemes import keytypes
from merkleboot.schemes.publickey import PublicKey

PROMPT = b"\x1b[1;32muart:~$ \x1b[m"


class Device:
    """Tests may set `state` and `digest`, and `tamper` to change a reply's lines."""

    def __init__(self, name, digest, seed=bytes(32)):
        self.state = _native.gmss_grow(_native.gmss_seed(name, seed), 1 << 30)
        self.digest = digest
        self.tamper = lambda verb, lines: lines
        self.requests = []
        self.type = keytypes.by_name(name)
        self.key = _native.gmss_describe(self.state)[0]
        self.pem = PublicKey(self.type, self.key[-self.type.public_key_size :]).to_pem()
        self._upper_size = _native.gmss_sizes(name)[2]

    @property
    def index(self):
        return int.from_bytes(_native.gmss_describe(self.state)[1], "big")

    def __enter__(self):
        self._ours, self._theirs = os.openpty()
        tty.setraw(self._theirs)
        os.set_blocking(self._ours, False)
        self.port = os.ttyname(self._theirs)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        os.close(self._ours)
        os.close(self._theirs)

    def _serve(self):
        typed = unsent = b""
        while not self._stop.is_set():
            wanted = [self._ours] if unsent else []
            readable, writable, _ = select.select([self._ours], wanted, [], 0.02)
            if writable:
                unsent = unsent[os.write(self._ours, unsent) :]
            if readable:
                typed = (typed + os.read(self._ours, 4096)).rpartition(b"\x03")[2]
            if typed.endswith(b"\r"):
                _, verb, *arguments = typed.decode().split()
                self.requests.append(verb)
                lines = self.tamper(verb, self._answer(verb, *map(bytes.fromhex, arguments)))
                unsent += typed + b"\n" + "".join(f"{line}\r\n" for line in lines).encode() + PROMPT
                typed = b""

    def _answer(self, verb, nonce, leaf=None):
        lines = _field("nonce", nonce)
        if self.index == self.type.capacity:
            return [*lines, "mkb:error no signatures left"]
        statement = b"merkleboot attestation 1\0" + nonce + self.digest
        signature, next_state = _native.gmss_sign(self.state, statement)
        upper, lower = signature[: self._upper_size], signature[self._upper_size :]
        if verb == "offer":
            lines += _field("key", self.key) + _field("index", self.index.to_bytes(12, "big"))
            lines += _field("digest", self.digest) + _field("signature", upper)
        elif len(leaf) != self.type.n or self._upper_leaf(upper) not in (None, leaf):
            return [*lines, "mkb:error wrong upper leaf"]
        else:
            self.state = next_state
            lines += _field("signature", lower)
        return [*lines, "mkb:done"]

    def _upper_leaf(self, upper):
        """By the model, not by the function that the host uses."""
        key, rest, leaf, n = self.key[4:], upper[4:], None, self.type.n
        for height, w in self.type.gmss[:-1]:
            tree = lms_model.tree(n, height, w)
            fields = f">I4x{n}s{f'{n}s' * len(tree.ots.ends)}{4 + n * height}x{len(key)}s"
            q, randomizer, *values, child = struct.unpack_from(fields, rest)
            positions = tree.ots.positions(tree.digest(key[8:24], q, randomizer, child))
            leaf = tree.root(key[8:24], q, values, positions, path=[])
            key, rest = child, rest[struct.calcsize(fields) :]
        return leaf


def _field(name, value):
    return [f"mkb:{name} {value[at : at + 32].hex()}" for at in range(0, len(value), 32)]
