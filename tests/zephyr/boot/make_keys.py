# SPDX-License-Identifier: Apache-2.0
"""make_keys.py FOLDER CLASSICAL TYPE...: the keys 1, 2, ... and a stranger of the first's type.

Type "hss" stands for a key that stays with an outside signer, pyhsslms. Its file is the public key.
"""

import pickle
import subprocess
import sys
from pathlib import Path

import pyhsslms

from merkleboot.cli import main
from merkleboot.schemes.keytypes import KEY_TYPES
from merkleboot.schemes.publickey import PublicKey

CLASSICAL = {"ECDSA_P256": "ecdsa-p256", "ED25519": "ed25519", "RSA": "rsa-2048"}

folder, classical, *types = sys.argv[1:]
folder = Path(folder)
folder.mkdir()
for name, key_type in (*enumerate(types, 1), ("stranger", types[0])):
    if key_type == "hss":
        key = pyhsslms.HssPrivateKey(2, pyhsslms.lms_sha256_m32_h5, pyhsslms.lmots_sha256_n32_w4)
        public = PublicKey(KEY_TYPES["hss-l2-sha256_m32_h5_w4"], key.publicKey().serialize())
        (folder / f"{name}").write_bytes(public.to_pem())
        (folder / f"{name}.outside").write_bytes(pickle.dumps(key))
    else:
        main(["keygen", "-k", f"{folder}/{name}", "-t", key_type])
if classical in CLASSICAL:
    for name in ("classical.pem", "encryption.pem"):
        command = ["-m", "imgtool.main", "keygen", "-k", folder / name, "-t", CLASSICAL[classical]]
        subprocess.run([sys.executable, *command], check=True)
