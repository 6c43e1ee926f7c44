# SPDX-License-Identifier: Apache-2.0
"""What `status` reports, as data that JSON can hold."""

from typing import TypedDict

from .keyfile import KeyFile


class KeyStatus(TypedDict):
    type: str
    keyhash: str
    capacity: int
    used: int
    remaining: int
    next_index: int
    encrypted: bool
    stateless: bool
    images_only: bool
    stale: bool


def key_status(key: KeyFile) -> KeyStatus:
    stale = key.is_stale()
    return {
        "type": key.public.type.name,
        "keyhash": key.public.hash.hex(),
        "capacity": key.public.type.capacity,
        "used": key.row.used,
        "remaining": key.row.remaining,
        "next_index": key.row.next_index,
        "encrypted": bool(key.row.salt),
        "stateless": key.public.type.scheme.is_stateless,
        "images_only": key.row.images_only,
        "stale": stale,
    }
