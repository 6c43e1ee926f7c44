# SPDX-License-Identifier: Apache-2.0
"""`status` of a key in a token."""

import logging

from ..keystore.status import KeyStatus
from .classical_digests import DelegatedClassicalKey
from .delegated import DelegatedSigner

# As FIPS 205 sizes SLH-DSA.
STATELESS_CAPACITY = 1 << 64

logger = logging.getLogger(__name__)


def token_status(key: DelegatedSigner | DelegatedClassicalKey) -> KeyStatus:
    """Where the token does not count, go by what this machine has seen."""
    floor, count = key.answers.floor(), key.delegate.prepare()
    if isinstance(key, DelegatedClassicalKey):
        name, keyhash, capacity, is_stateless = key.kind, key.hash, STATELESS_CAPACITY, True
    else:
        key_type = key.public.type
        name, keyhash, is_stateless = key_type.name, key.public.hash, key_type.scheme.is_stateless
        capacity = count.capacity if count else max(key_type.capacity, floor)
    used = key.answers.count() if is_stateless else floor
    if count and count.is_exact:
        used = count.used
    elif not (count or is_stateless):
        logger.warning(
            "%s: the token does not count its signatures; these are the ones this machine has seen",
            key.delegate.name,
        )
    return {
        "type": name,
        "keyhash": keyhash.hex(),
        "capacity": capacity,
        "used": used,
        "remaining": count.remaining if count else capacity - used,
        "next_index": used,
        "encrypted": False,
        "stateless": is_stateless,
        "images_only": False,
        "stale": bool(count and count.is_below(floor)),
    }
