# SPDX-License-Identifier: Apache-2.0
"""The folder behind token.c. As a program, this is its signer for HSS, over pyhsslms."""

import pickle
import struct
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pyhsslms

PIN = "s3cret //pin/"
# Checked against the header that Kryoptic has, in tests/interop/test_tokens.py.
NUMBERS = {
    "CKA_CLASS": 0x0,
    "CKA_PRIVATE": 0x2,
    "CKA_LABEL": 0x3,
    "CKA_VALUE": 0x11,
    "CKA_KEY_TYPE": 0x100,
    "CKA_ID": 0x102,
    "CKA_SIGN": 0x108,
    "CKA_ALWAYS_AUTHENTICATE": 0x202,
    "CKA_HSS_LMS_TYPES": 0x61A,
    "CKA_HSS_KEYS_REMAINING": 0x61C,
    "CKA_PARAMETER_SET": 0x61D,
    "CKF_PROTECTED_AUTHENTICATION_PATH": 0x100,
    "CKK_HSS": 0x46,
    "CKK_XMSS": 0x47,
    "CKK_XMSSMT": 0x48,
    "CKK_SLH_DSA": 0x4B,
    "CKM_HSS": 0x4033,
    "CKM_XMSS": 0x4036,
    "CKM_XMSSMT": 0x4037,
    "CKM_SLH_DSA": 0x2E,
    "CKO_PUBLIC_KEY": 2,
    "CKO_PRIVATE_KEY": 3,
    "CKR_DEVICE_ERROR": 0x30,
    "CKR_KEY_EXHAUSTED": 0x203,
}
PUBLIC, PRIVATE = "1", "2"


def build(folder):
    library = folder / "libsmall.so"
    source = Path(__file__).with_name("token.c")
    flags = ["-shared", "-fPIC", "-Wall", "-Werror", "-I/usr/include/p11-kit-1"]
    subprocess.run(["gcc", *flags, source, "-o", library], check=True)
    return library


def _encoded(value):
    value = NUMBERS[value] if isinstance(value, str) else value
    if isinstance(value, bytes):
        return value
    return struct.pack("?" if isinstance(value, bool) else "L", value)


class SmallToken:
    """Set TEST_TOKEN to its folder."""

    def __init__(self, folder, library=""):
        self.folder = folder
        self.bare_uri = f"pkcs11:token=small;object=boot?module-path={quote(str(library))}"
        self.uri = f"{self.bare_uri}&pin-value={PIN}"

    def write(self, **files):
        for name, value in files.items():
            (self.folder / name).write_bytes(_encoded(value))

    def set(self, handle, **attributes):
        (self.folder / handle).mkdir(parents=True, exist_ok=True)
        for name, value in attributes.items():
            (self.folder / handle / f"{NUMBERS[f'CKA_{name}']:x}").write_bytes(_encoded(value))

    def count(self, name):
        """Of `logins`, or of `calls` to the signer."""
        return (self.folder / name).stat().st_size

    def hold(self, kind, public, size, script):
        both = {"KEY_TYPE": f"CKK_{kind}", "LABEL": b"boot", "ID": b"\1\xff"}
        self.set(PUBLIC, CLASS="CKO_PUBLIC_KEY", VALUE=public, **both)
        self.set(PRIVATE, CLASS="CKO_PRIVATE_KEY", PRIVATE=True, SIGN=True, **both)
        self.write(pin=PIN.encode(), logins=b"", calls=b"", error="CKR_DEVICE_ERROR")
        self.write(mechanism=f"CKM_{kind}", size=size)
        self.sign_with(script)

    def sign_with(self, script):
        self.write(sign=f"#!/bin/sh\necho >> calls\n{script}\n".encode())
        (self.folder / "sign").chmod(0o755)

    def hold_hss(self, levels):
        tree, one_time = pyhsslms.lms_sha256_m24_h5, pyhsslms.lmots_sha256_n24_w2
        key = pyhsslms.HssPrivateKey(levels, tree, one_time)
        script = f"exec '{sys.executable}' '{__file__}'"
        self.hold("HSS", key.publicKey().serialize(), 2584 + (levels - 1) * 2628, script)
        self.set(PRIVATE, HSS_LMS_TYPES=_encoded(int.from_bytes(tree, "big")) * levels)
        self.keep(key, 32**levels)
        return key

    def keep(self, key, remaining):
        self.write(state=pickle.dumps((key, remaining)))
        self.set(PRIVATE, HSS_KEYS_REMAINING=remaining)


if __name__ == "__main__":
    key, remaining = pickle.loads(Path("state").read_bytes())
    Path("signature").write_bytes(key.sign(Path("message").read_bytes()))
    SmallToken(Path()).keep(key, remaining - 1)
