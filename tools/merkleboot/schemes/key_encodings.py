# SPDX-License-Identifier: Apache-2.0
"""Finds the keys in a file of PEM or DER, whatever their algorithm. It decrypts nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

from asn1crypto import core, parser, pem

PEM_START = "-----BEGIN"
INTEGER, BITS, OCTETS, OID, SEQUENCE = 0x02, 0x03, 0x04, 0x06, 0x30
CONTEXT_CLASS = 0x80


@dataclass(frozen=True)
class EncodedKey:
    """A SubjectPublicKeyInfo, an RSA public key of PKCS #1, or a private key."""

    data: bytes
    # None where the encoding has none: it is encrypted, or the algorithm's own.
    oid: str | None = None
    is_private: bool = False
    is_encrypted: bool = False
    # Of a key that a certificate carries.
    subject: bytes | None = None
    issuer: bytes | None = None

    def is_issuer_of(self, other: "EncodedKey") -> bool:
        return other.issuer != other.subject and other.issuer == self.subject


def _members(sequence: bytes) -> Iterator[bytes]:
    rest = parser.parse(sequence, strict=True)[4]
    while rest:
        size = parser.peek(rest)
        yield rest[:size]
        rest = rest[size:]


def _oid(algorithm: bytes) -> str:
    return str(core.ObjectIdentifier.load(next(_members(algorithm), b"")).dotted)


def _carried(to_be_signed: bytes) -> EncodedKey:
    # The fields that have a context tag are optional.
    match [field for field in _members(to_be_signed) if field[0] < CONTEXT_CLASS]:
        case [_serial, _algorithm, issuer, _validity, subject, info]:  # RFC 5280, 4.1
            pass
        case [_version, subject, info]:  # A request: RFC 2986, 4.1
            issuer = subject
        case _:
            raise ValueError("neither a certificate nor a request for one")
    return EncodedKey(info, _oid(next(_members(info), b"")), subject=subject, issuer=issuer)


def from_der(der: bytes) -> EncodedKey:
    """Tell the encodings apart by the tags of their first fields. Raise ValueError for others."""
    fields = list(_members(der))
    tags = tuple(field[0] for field in fields[:3])
    if tags == (SEQUENCE, BITS):  # RFC 5280, 4.1
        return EncodedKey(der, _oid(fields[0]))
    if tags == (SEQUENCE, SEQUENCE, BITS):
        return _carried(fields[0])
    if tags == (INTEGER, INTEGER):  # RFC 8017, A.1.1
        return EncodedKey(der)
    if tags == (INTEGER, SEQUENCE, OCTETS):  # RFC 5958, 2
        return EncodedKey(der, _oid(fields[1]), is_private=True)
    if tags == (SEQUENCE, OCTETS):  # RFC 5958, 3
        return EncodedKey(der, is_private=True, is_encrypted=True)
    if tags == (INTEGER,) * 3 or tags[:2] == (INTEGER, OCTETS):  # RFC 8017, A.1.2; RFC 5915, 3
        return EncodedKey(der, is_private=True)
    if tags[:1] == (OID,) or tags[:2] == (INTEGER, SEQUENCE):
        raise ValueError("a PKCS #7 or PKCS #12 bundle; export the key from it")
    raise ValueError("neither a key nor a certificate")


def _from_block(label: str, headers: dict[str, str], der: bytes) -> EncodedKey:
    if "DEK-Info" in headers:
        # OpenSSL's traditional encryption, which exists only in PEM.
        return EncodedKey(pem.armor(label, der, headers), is_private=True, is_encrypted=True)
    if not der.startswith(bytes([SEQUENCE])):
        raise ValueError(f"its {label} is not in DER")
    # OpenSSL puts its trust settings after such a certificate.
    return from_der(der[: parser.peek(der)] if label == "TRUSTED CERTIFICATE" else der)


def from_pem(text: str) -> list[EncodedKey]:
    """Return every key, but of a chain of certificates only the first one's."""
    tidy = "\n".join(line.strip() for line in text.splitlines())
    blocks = list(pem.unarmor(tidy.encode(), multiple=True))
    if len(blocks) != text.count(PEM_START):
        raise ValueError("a PEM block is cut short, or does not start on a line of its own")
    # `openssl ecparam -genkey` writes the curve before the key.
    found = [_from_block(*block) for block in blocks if block[0] != "EC PARAMETERS"]
    if not found:
        raise ValueError("it has a curve's parameters, but no key")
    return [key for at, key in enumerate(found) if not (at and key.is_issuer_of(found[at - 1]))]
