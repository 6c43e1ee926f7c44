# SPDX-License-Identifier: Apache-2.0
"""Errors whose text is the one line that the user sees."""

import re


def without_pin(text: str) -> str:
    """A PKCS #11 URI that is given where a file belongs would be quoted as that file's name."""
    return re.sub(r"(?is)(pin-value=).*?(?=: |$)", r"\1...", text)


class MerklebootError(Exception):
    """A refusal. Every other error of this package derives from it."""

    def __str__(self) -> str:
        return without_pin(super().__str__())

    @staticmethod
    def of(error: OSError) -> "MerklebootError":
        return MerklebootError(
            f"{error.filename}: {error.strerror}" if error.filename else str(error)
        )


class UsageError(MerklebootError):
    """The request itself is incomplete or contradicts itself."""


class InvalidSignatureError(MerklebootError):
    """A signature is missing or does not verify."""


class DamagedKeyError(MerklebootError):
    """A key file fails its own checks."""


class ExhaustedKeyError(MerklebootError):
    """A key file has no signature left."""


class StaleKeyError(MerklebootError):
    """A key file is an older copy: leaves that it takes for unused are spent."""


class PassphraseError(MerklebootError):
    """A passphrase is missing or wrong."""
