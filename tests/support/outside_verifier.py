# SPDX-License-Identifier: Apache-2.0
"""A back end's check of a token, with cbor2 and pyhsslms and nothing of merkleboot's.

PYTEST_DONT_REWRITE
"""

import hashlib

import cbor2
import pyhsslms


def verified_images(hss_key, token, nonce):
    """Return each image's name, version, hash and digest."""
    envelope = cbor2.loads(token)
    protected, unprotected, payload, signature = envelope.value
    assert (envelope.tag, cbor2.loads(protected), dict(unprotected)) == (18, {1: -46}, {})
    message = cbor2.dumps(["Signature1", protected, b"", payload])
    assert pyhsslms.HssPublicKey.deserialize(hss_key).verify(message, signature)

    claims = cbor2.loads(payload)
    assert claims.keys() == {10, 256, 273}
    assert claims[10] == nonce
    assert claims[256] == b"\1" + hashlib.sha256(hss_key).digest()
    images = []
    for content_format, body in claims[273]:
        component = cbor2.loads(body)
        assert (content_format, component.keys()) == (295, {1, 2})
        assert cbor2.dumps(component, canonical=True) == body
        name, (version,) = component[1]
        images.append((name, version, *component[2]))
    assert cbor2.dumps(claims, canonical=True) == payload
    assert cbor2.dumps(envelope, canonical=True) == token
    return images
