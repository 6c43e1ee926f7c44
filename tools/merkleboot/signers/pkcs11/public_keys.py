# SPDX-License-Identifier: Apache-2.0
"""From the attributes of a token's public key object to a SubjectPublicKeyInfo."""

from collections.abc import Mapping
from typing import Any

from asn1crypto import core
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from ...schemes import lms, slh_dsa, xmss
from ...schemes.publickey import KeyInfo

# For these, CKA_VALUE is the key as RFC 8554 or RFC 8391 writes it.
OIDS = {"hss": lms.HSS.oid, "xmss": xmss.XMSS.oid, "xmssmt": xmss.XMSSMT.oid}
# By CKA_PARAMETER_SET: CKP_SLH_DSA_SHA2_128S and _128F.
SLH_DSA_OIDS = {1: slh_dsa.SLH_DSA_S.oid, 3: slh_dsa.SLH_DSA_F.oid}
# By CKA_EC_PARAMS, which has an OID, or for an Edwards curve a name.
CURVES = {"1.2.840.10045.3.1.7": ec.SECP256R1(), "1.3.132.0.34": ec.SECP384R1()}
ED25519 = ("1.3.101.112", "edwards25519")


def _point(value: bytes, size: int) -> bytes:
    """Tokens differ on whether CKA_EC_POINT is wrapped in an OCTET STRING."""
    return value if len(value) == size else bytes(core.OctetString.load(value, strict=True).native)


def _classical(kind: str, values: Mapping[str, bytes]) -> Any:
    if kind == "rsa":
        e, n = (int.from_bytes(values[name], "big") for name in ("PUBLIC_EXPONENT", "MODULUS"))
        return rsa.RSAPublicNumbers(e, n).public_key()
    name = str(core.load(values["EC_PARAMS"]).native)
    if name in ED25519:
        return ed25519.Ed25519PublicKey.from_public_bytes(_point(values["EC_POINT"], 32))
    if (curve := CURVES.get(name)) is None:
        raise ValueError("its curve is not P-256, P-384 or Ed25519")
    point = _point(values["EC_POINT"], 1 + curve.key_size // 4)
    return ec.EllipticCurvePublicKey.from_encoded_point(curve, point)


def key_info(fields: Mapping[str, Any]) -> bytes:
    """Take the worker's answer. Raise ValueError for a key that we cannot use."""
    kind = fields["type"]
    if "VALUE" not in fields:
        values = {name: bytes.fromhex(value) for name, value in fields.items() if name != "type"}
        form = serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
        return bytes(_classical(kind, values).public_bytes(*form))
    if (oid := OIDS.get(kind) or SLH_DSA_OIDS.get(fields["PARAMETER_SET"])) is None:
        raise ValueError("an SLH-DSA key, but not of SHA2-128s or SHA2-128f")
    return bytes(KeyInfo({"algorithm": {"oid": oid}, "key": bytes.fromhex(fields["VALUE"])}).dump())
