# SPDX-License-Identifier: Apache-2.0
"""Public keys of the hash-based schemes, and their encodings."""

import hashlib
import json
import struct
from dataclasses import dataclass

from asn1crypto import core, pem

from .. import _native
from .keytypes import COUNTER_SIZE, HSS_OID, KEY_TYPES, SCHEMES, XMSS, XMSSMT, KeyType, lms_type

# From draft-vangeest-x509-hash-sigs. Botan and Bouncy Castle write them.
DRAFT_OIDS = {"0.4.0.127.0.15.1.1.13.0": XMSS.oid, "0.4.0.127.0.15.1.1.14.0": XMSSMT.oid}
# Under these, Bouncy Castle spells out the parameters in place of a type number.
BOUNCY_CASTLE_OIDS = {"1.3.6.1.4.1.22554.2.2": XMSS, "1.3.6.1.4.1.22554.2.3": XMSSMT}
SHA256_OID = "2.16.840.1.101.3.4.2.1"
# Algorithms that are refused by name: what each is, and its OIDs or their arcs.
UNSUPPORTED = {
    "an SLH-DSA key, but not of SHA2-128s or SHA2-128f": [
        f"2.16.840.1.101.3.4.3.{last}" for last in range(22, 32)
    ],
    "a HashSLH-DSA key, and only pure SLH-DSA is supported": [
        f"2.16.840.1.101.3.4.3.{last}" for last in range(35, 47)
    ],
    "a SPHINCS key from before FIPS 205, which signs differently": [
        "1.3.6.1.4.1.22554.2.1",
        "1.3.6.1.4.1.22554.2.5",
        "1.3.6.1.4.1.25258.1.12",
        "1.3.9999.6",
    ],
    "an XMSS key of a draft before RFC 8391, from Botan before 2.13": [
        "1.3.6.1.4.1.25258.1.5",
        "1.3.6.1.4.1.25258.1.8",
    ],
    "an ML-DSA key, which is not supported": [
        f"2.16.840.1.101.3.4.3.{last}" for last in range(17, 20)
    ],
}
NO_SUCH_SET = "not one of the standard SHA-256 parameter sets"
OCTET_STRING_TAG = b"\x04"
# An HSS signature starts with the number of levels above its last.
ONE_LEVEL = bytes(4)


class _Algorithm(core.Sequence):  # type: ignore[misc]
    _fields = [  # noqa: RUF012
        ("oid", core.ObjectIdentifier),
        ("parameters", core.Any, {"optional": True}),
    ]


class _KeyInfo(core.Sequence):  # type: ignore[misc]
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
        return bytes(_KeyInfo({"algorithm": {"oid": scheme.oid}, "key": levels + self.raw}).dump())

    def to_pem(self) -> bytes:
        return bytes(pem.armor("PUBLIC KEY", self.to_der()))

    def to_c(self) -> bytes:
        rows = (self.raw[start : start + 8] for start in range(0, len(self.raw), 8))
        lines = [
            f"/* merkleboot public key, {self.type.name} */",
            f"#define MKB_PUB_KEY_SCHEME mkb_{self.type.scheme.name}",
            "const unsigned char mkb_pub_key[] = {",
            *("\t" + " ".join(f"0x{byte:02x}," for byte in row) for row in rows),
            "};",
            f"const unsigned int mkb_pub_key_len = {len(self.raw)};",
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


def _hss_key(bits: bytes) -> PublicKey | None:
    """RFC 8554, 6.1: the number of levels, then the top tree's key."""
    key_type = lms_type(*struct.unpack(">III", bits[:12].ljust(12)))
    if key_type is None:
        return None
    raw = bits[4:] if key_type.scheme.framed_as_hss else bits
    return PublicKey(key_type, raw) if len(raw) == key_type.public_key_size else None


def _lms_key(bits: bytes) -> PublicKey | None:
    return _hss_key(struct.pack(">I", 1) + bits)


def from_raw(data: bytes) -> PublicKey | None:
    """Read an HSS or LMS key, whose first words and size leave no doubt of its type.

    Raise ValueError for what looks like another raw key. Return None for anything else.
    """
    if key := _hss_key(data) or _lms_key(data):
        return key
    has_type_number = data.startswith(bytes(3)) and len(data) in (48, 52, 56, 60, 68, 132)
    if has_type_number or len(data) == 32:
        raise ValueError(
            "neither PEM nor DER, and of raw keys only LMS and HSS over SHA-256 are read:"
            " a raw XMSS or SLH-DSA key does not say its scheme"
        )
    return None


def _bouncy_castle_key(oid: str, info: _KeyInfo) -> PublicKey:
    """Its parameters are (version, height, [layers,] hash), and its key (version, seed, root)."""
    _, height, *layers, digest = core.load(info["algorithm"]["parameters"].dump()).native.values()
    *_, seed, root = core.load(info["key"].native, strict=True).native.values()
    shape = "/".join(map(str, [height, *layers]))
    key_type = KEY_TYPES.get(f"{BOUNCY_CASTLE_OIDS[oid].name}-sha2_{shape}_256")
    if key_type is None or SHA256_OID not in digest.values() or {len(seed), len(root)} != {32}:
        raise ValueError(NO_SUCH_SET)
    return PublicKey(key_type, key_type.code + root + seed)


def from_key_info(der: bytes) -> PublicKey:
    """Read a SubjectPublicKeyInfo, or raise ValueError with what it is instead."""
    info = _KeyInfo.load(der, strict=True)
    oid = info["algorithm"]["oid"].dotted
    if oid in BOUNCY_CASTLE_OIDS:
        return _bouncy_castle_key(oid, info)
    oid = DRAFT_OIDS.get(oid, oid)
    scheme = next((scheme for scheme in SCHEMES if scheme.oid == oid), None)
    if scheme is None:
        for what, arcs in UNSUPPORTED.items():
            if any(f"{oid}.".startswith(f"{arc}.") for arc in arcs):
                raise ValueError(what)
        raise ValueError(f"its algorithm, {oid}, is not supported")

    bits = info["key"].native
    # Before RFC 9802 the key had a wrapper. No type number starts with its tag, but SLH-DSA's
    # random seed may.
    if bits.startswith(OCTET_STRING_TAG) and not (scheme.is_stateless and len(bits) == 32):
        bits = core.OctetString.load(bits, strict=True).native

    if oid == HSS_OID:
        # Bouncy Castle 1.65 writes the number of levels twice.
        doubled = bits[:4] == bits[4:8] and _hss_key(bits[4:])
        key = _hss_key(bits) or doubled or _lms_key(bits)
    else:
        types = (t for t in KEY_TYPES.values() if t.scheme == scheme and bits.startswith(t.code))
        key = next((PublicKey(t, bits) for t in types if len(bits) == t.public_key_size), None)
    if not key:
        raise ValueError(NO_SUCH_SET)
    return key
