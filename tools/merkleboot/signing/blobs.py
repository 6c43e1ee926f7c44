# SPDX-License-Identifier: Apache-2.0
"""Signing a file that is not an image."""

import logging
from pathlib import Path

from ..image.mcuboot import DIGEST_SIZES
from ..plumbing import files
from ..schemes.scheme import COUNTER_SIZE
from ..signers.signer import Signer

logger = logging.getLogger(__name__)


def sign_blob(path: Path, signature_path: Path, signer: Signer) -> None:
    message = files.read(path)
    files.check_output(signature_path, keep=[path])
    request = signer.request("blob", message, subject=path.name)
    counter_size = COUNTER_SIZE if signer.public.type.scheme.has_counter else 0
    if len(message) in DIGEST_SIZES or len(message) - counter_size in DIGEST_SIZES:
        logger.warning(
            "%s: %s bytes could be an image's digest, and this signature would then boot that"
            " image wherever %s is trusted; see 'keygen --images-only'",
            path,
            len(message),
            signer.name,
        )
    files.write(signature_path, signer.public.framed(request.sign()))
