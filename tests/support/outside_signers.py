# SPDX-License-Identifier: Apache-2.0
"""Commands for `sign --signer`, and keys that pyhsslms holds."""

import shlex
import sys
from pathlib import Path

import pyhsslms
from asn1crypto import parser

import merkleboot
from support import RAW_OPTIONS

HSS_ALGORITHM = bytes.fromhex("300d060b2a864886f70d0109100311")


def hss_key(levels, name="public"):
    """Make a pyhsslms key, and write its public half as DER."""
    key = pyhsslms.HssPrivateKey(levels, pyhsslms.lms_sha256_m24_h5, pyhsslms.lmots_sha256_n24_w2)
    bits = parser.emit(0, 0, 3, b"\0" + key.publicKey().serialize())
    Path(name).write_bytes(parser.emit(0, 1, 16, HSS_ALGORITHM + bits))
    return key


def unique(name):
    """Options for an image that no other name gives."""
    return (*RAW_OPTIONS, "--custom-tlv", "0xa0", name)


def index_of(image):
    return merkleboot.image_info(image)["signatures"][0]["index"]


def sign_digest_command(key, *options):
    words = [sys.executable, "-m", "merkleboot", "sign-digest", "-k", key, *options]
    return shlex.join(map(str, words))


class Script:
    """A signer that gives the answer that it is told to, and counts its calls."""

    def __init__(self, folder):
        self.folder = folder
        self.answer = folder / "answer"
        (folder / "calls").touch()

    def answering(self, signature):
        self.answer.write_bytes(signature)
        script = 'cd "$0" && echo >> calls && cat > input && cat answer'
        return shlex.join(["sh", "-c", script, str(self.folder)])

    @property
    def calls(self):
        return (self.folder / "calls").stat().st_size

    @property
    def input(self):
        return (self.folder / "input").read_bytes()
