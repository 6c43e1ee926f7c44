# SPDX-License-Identifier: Apache-2.0
"""Reading a public key of any scheme in the table."""

from asn1crypto import core

from .keytypes import SCHEMES
from .publickey import KeyInfo, PublicKey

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


def from_raw(data: bytes) -> PublicKey | None:
    """Read a raw key whose first words and size leave no doubt of its type.

    Raise ValueError for what looks like another raw key. Return None for anything else.
    """
    for scheme in SCHEMES:
        if found := scheme.parse_raw_key(data):
            return PublicKey(*found)
    has_type_number = data.startswith(bytes(3)) and len(data) in (48, 52, 56, 60, 68, 132)
    if has_type_number or len(data) == 32:
        raise ValueError(
            "neither PEM nor DER, and of raw keys only LMS and HSS over SHA-256 are read:"
            " a raw XMSS or SLH-DSA key does not say its scheme"
        )
    return None


def from_key_info(der: bytes) -> PublicKey:
    """Read a SubjectPublicKeyInfo, or raise ValueError with what it is instead."""
    info = KeyInfo.load(der, strict=True)
    oid = info["algorithm"]["oid"].dotted
    scheme = next((each for each in SCHEMES if oid in (each.oid, *each.other_oids)), None)
    if scheme is None:
        for what, arcs in UNSUPPORTED.items():
            if any(f"{oid}.".startswith(f"{arc}.") for arc in arcs):
                raise ValueError(what)
        raise ValueError(f"its algorithm, {oid}, is not supported")

    parameters, bits = info["algorithm"]["parameters"].dump(), info["key"].native
    found = scheme.parse_key(oid, parameters, bits)
    # Before RFC 9802 the key had a wrapper. A bare key that is random may start with its tag too.
    if found is None and bits.startswith(OCTET_STRING_TAG):
        found = scheme.parse_key(oid, parameters, core.OctetString.load(bits, strict=True).native)
    if found is None:
        raise ValueError(NO_SUCH_SET)
    return PublicKey(*found)
