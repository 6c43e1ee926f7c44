# SPDX-License-Identifier: Apache-2.0
"""Signs MCUboot images with hash-based signatures.

The names below are the library: see docs/reference/python-api.md. Every module is internal.
"""

from typing import TYPE_CHECKING

from .api import (
    advance_key,
    attest,
    audit,
    generate_key,
    image_info,
    image_verdict,
    key_log,
    key_status,
    provision,
    provision_batch,
    public_key,
    sign_blob,
    sign_digest,
    sign_image,
    split_key,
    verify_blob,
    verify_image,
    verify_token,
)
from .device.attest import Attestation
from .device.batch import Batch
from .device.provisioning import Provisioned
from .errors import (
    DamagedKeyError,
    ExhaustedKeyError,
    InvalidSignatureError,
    MerklebootError,
    PassphraseError,
    StaleKeyError,
    UsageError,
)
from .keystore.keyfile import LogEntry
from .keystore.status import KeyStatus
from .signing.describe import ImageInfo
from .signing.gate import Verdict
from .signing.releases import Audit

__all__ = [
    "Attestation",
    "Audit",
    "Batch",
    "DamagedKeyError",
    "ExhaustedKeyError",
    "ImageInfo",
    "InvalidSignatureError",
    "KeyStatus",
    "LogEntry",
    "MerklebootError",
    "PassphraseError",
    "Provisioned",
    "StaleKeyError",
    "UsageError",
    "Verdict",
    "advance_key",
    "attest",
    "audit",
    "generate_key",
    "image_info",
    "image_verdict",
    "key_log",
    "key_status",
    "provision",
    "provision_batch",
    "public_key",
    "sign_blob",
    "sign_digest",
    "sign_image",
    "split_key",
    "verify_blob",
    "verify_image",
    "verify_token",
]

__version__: str

# Looked up on first use, because importlib.metadata is slow to import. A type checker must not see
# the function, or it would accept every misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> str:
        if name != "__version__":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib.metadata import version

        return version(__name__)
