# SPDX-License-Identifier: Apache-2.0
"""No output replaces a private key, and every output of ours can be replaced."""

import random

import pytest
from cryptography.hazmat.primitives import serialization as s
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

import merkleboot
from merkleboot.plumbing import files

PEM, DER = s.Encoding.PEM, s.Encoding.DER
PKCS8, TRADITIONAL = s.PrivateFormat.PKCS8, s.PrivateFormat.TraditionalOpenSSL
CLEAR, ENCRYPTED = s.NoEncryption(), s.BestAvailableEncryption(b"secret")
ED, EC = ed25519.Ed25519PrivateKey.generate(), ec.generate_private_key(ec.SECP256R1())
RSA = rsa.generate_private_key(65537, 1024)
ED_PEM = ED.private_bytes(PEM, PKCS8, CLEAR)

PRIVATE = {
    "pem": ED_PEM,
    "pem-encrypted": ED.private_bytes(PEM, PKCS8, ENCRYPTED),
    "pem-sec1-encrypted": EC.private_bytes(PEM, TRADITIONAL, ENCRYPTED),
    "pem-pkcs1": RSA.private_bytes(PEM, TRADITIONAL, CLEAR),
    "pem-after-text": "Schlüssel\r\n".encode("utf-8-sig") + ED_PEM.replace(b"\n", b"\r\n"),
    "pem-utf-16": ED_PEM.decode().encode("utf-16"),
    "openssh": ED.private_bytes(PEM, s.PrivateFormat.OpenSSH, CLEAR),
    "der-pkcs8": ED.private_bytes(DER, PKCS8, CLEAR),
    "der-pkcs8-encrypted": ED.private_bytes(DER, PKCS8, ENCRYPTED),
    "der-pkcs1": RSA.private_bytes(DER, TRADITIONAL, CLEAR),
    "der-sec1": EC.private_bytes(DER, TRADITIONAL, CLEAR),
}
OTHER = {
    "empty": b"",
    "public-pem": EC.public_key().public_bytes(PEM, s.PublicFormat.SubjectPublicKeyInfo),
    "public-der": EC.public_key().public_bytes(DER, s.PublicFormat.SubjectPublicKeyInfo),
    "public-pkcs1": RSA.public_key().public_bytes(DER, s.PublicFormat.PKCS1),
    "firmware-that-reads-pem": bytes.fromhex("3db8f39600000000") + ED_PEM,
}


@pytest.mark.parametrize("form", PRIVATE)
def test_an_output_never_replaces_a_private_key(tmp_path, form):
    key, blob, output = tmp_path / "key", tmp_path / "blob", tmp_path / "fleet.pem"
    merkleboot.generate_key(key, "lms-sha256_m24_h5_w2")
    blob.write_bytes(b"text")
    output.write_bytes(PRIVATE[form])
    with pytest.raises(merkleboot.MerklebootError, match="would overwrite a private key"):
        merkleboot.sign_blob(key, blob, output)
    assert output.read_bytes() == PRIVATE[form]
    assert merkleboot.key_status(key)["used"] == 0


def test_any_other_file_is_replaced(tmp_path):
    rng = random.Random(1)
    near_der = [bytes([0x30, n]) + rng.randbytes(n) for n in range(40) for _ in range(5)]
    output = tmp_path / "output"
    for old in [*OTHER.values(), *near_der]:
        output.write_bytes(old)
        files.check_output(output)
        assert output.read_bytes() == old
