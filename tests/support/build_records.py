# SPDX-License-Identifier: Apache-2.0
"""Build records as a user would write them, and classical keys to put in them."""

import json
from pathlib import Path

from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

import merkleboot

SLOT_SIZE, MAX_SIZE = 0x8000, 0x6000
IMGTOOL = ["--version", "1.2.3", "--header-size", "0x200", "--slot-size", "0x8000", "--align", "4"]


def write_record(*keys, name="merkleboot.json", **fields):
    """A key is a file, or that and its images. Without `fields`, the record is a minimal one."""
    bound = [key if isinstance(key, tuple) else (key, [0]) for key in keys]
    listed = [{"pem": merkleboot.public_key(key).decode(), "images": on} for key, on in bound]
    record = {"format": 1, "image": 0, "max_size": MAX_SIZE, "imgtool": IMGTOOL, "keys": listed}
    Path(name).write_text(json.dumps(record | fields))
    return name


def write_classical(name, key):
    """Return the public key's PEM."""
    Path(name).write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    return key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()
