# SPDX-License-Identifier: Apache-2.0
"""Signing an image's digest, for a machine that has the image and not the key."""

from ..errors import MerklebootError
from ..image.classical import ClassicalKey
from ..image.mcuboot import DIGEST_SIZES
from ..plumbing.passphrase import Passphrase
from ..signers import classical_digests, keys

MAX_SIZE = max(DIGEST_SIZES)


def sign_digest(name: keys.KeyName, digest: bytes, effort: int, passphrase: Passphrase) -> bytes:
    if len(digest) not in DIGEST_SIZES:
        size = len(digest) if len(digest) < MAX_SIZE else "more"
        raise MerklebootError(f"an image's raw digest has 32, 48 or 64 bytes, and this has {size}")
    if isinstance(key := keys.load(name, passphrase), ClassicalKey):
        return classical_digests.sign(key, digest)
    signer = keys.as_signer(key, name)
    return signer.public.framed(signer.request("image", digest, effort, "sign-digest").sign())
