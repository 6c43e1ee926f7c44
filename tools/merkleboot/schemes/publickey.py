# SPDX-License-Identifier: Apache-2.0
"""Public keys of the hash-based schemes, and their encodings."""

import hashlib
import json
from dataclasses import dataclass

from asn1crypto import core, pem

from .. import _native
from .scheme import COUNTER_SIZE, KeyType

# An HSS signature starts with the number of levels above its last.
ONE_LEVEL = bytes(4)


class _Algorithm(core.Sequence):  # type: ignore[misc]
    _fields = [  # noqa: RUF012
        ("oid", core.ObjectIdentifier),
        ("parameters", core.Any, {"optional": True}),
    ]


class KeyInfo(core.Sequence):  # type: ignore[misc]
    _fields = [("algorithm", _Algorithm), ("key", core.OctetBitString)]  # noqa: RUF012


@dataclass(frozen=True)
class PublicKey:
    type: KeyType
    raw: bytes

    @property
    def hash(self) -> bytes:
        """The value of the KEYHASH TLV."""
        return hashlib.sha256(self.raw).digest()

    @property
    def handle(self) -> tuple[int, bytes]:
        """The key as the C core takes it."""
        return self.type.scheme.variant << 16 | self.type.scheme.tlv, self.raw

    def verifies(self, message: bytes, signature: bytes) -> bool:
        return _native.verify(self.handle, message, signature) == _native.OK

    def verifies_tlv(self, digest: bytes, value: bytes) -> bool:
        """As verifies(), for a signature that may end with a counter."""
        size = self.type.signature_size
        if self.type.scheme.has_counter and len(value) == size + COUNTER_SIZE:
            return self.verifies(digest + value[size:], value[:size])
        return self.verifies(digest, value)

    def framed(self, signature: bytes) -> bytes:
        """Return a signature as a blob holds it."""
        return ONE_LEVEL + signature if self.type.scheme.framed_as_hss else signature

    def unframed(self, signature: bytes) -> bytes:
        is_framed = len(signature) == len(ONE_LEVEL) + self.type.signature_size
        if self.type.scheme.framed_as_hss and is_framed:
            return signature.removeprefix(ONE_LEVEL)
        return signature

    def to_der(self) -> bytes:
        """SubjectPublicKeyInfo as in RFC 9802."""
        scheme = self.type.scheme
        levels = (1).to_bytes(4, "big") if scheme.framed_as_hss else b""
        return bytes(KeyInfo({"algorithm": {"oid": scheme.oid}, "key": levels + self.raw}).dump())

    def to_pem(self) -> bytes:
        return bytes(pem.armor("PUBLIC KEY", self.to_der()))

    def to_c(self, name: str = "mkb_pub_key") -> bytes:
        rows = (self.raw[start : start + 8] for start in range(0, len(self.raw), 8))
        lines = [
            f"/* merkleboot public key, {self.type.name} */",
            f"#define {name.upper()}_SCHEME mkb_{self.type.scheme.name}",
            f"const unsigned char {name}[] = {{",
            *("\t" + " ".join(f"0x{byte:02x}," for byte in row) for row in rows),
            "};",
            f"const unsigned int {name}_len = {len(self.raw)};",
        ]
        return "".join(f"{line}\n" for line in lines).encode()

    def to_json(self) -> bytes:
        fields = {
            "type": self.type.name,
            "scheme": self.type.scheme.name,
            "raw": self.raw.hex(),
            "keyhash": self.hash.hex(),
        }
        return f"{json.dumps(fields, indent=2)}\n".encode()
