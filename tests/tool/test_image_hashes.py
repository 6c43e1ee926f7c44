# SPDX-License-Identifier: Apache-2.0
"""Images that are hashed with SHA-384 or SHA-512."""

import base64
import hashlib
from pathlib import Path

import pyhsslms
import pytest

import images
import merkleboot
from merkleboot import _native
from merkleboot.signers import keys
from support import FIXTURES, RAW_OPTIONS, SMALL_TYPES, used

pytestmark = pytest.mark.parametrize("bits", [384, 512])


def sign(cli, bits, key, *options, output="out.bin"):
    cli("sign", "-k", key, "--effort", 6, *RAW_OPTIONS, "--sha", bits, *options, "app.bin", output)
    return Path(output).read_bytes()


@pytest.mark.parametrize("key_type", [*SMALL_TYPES, "slh-dsa-sha2-128f"])
def test_every_scheme_signs_the_whole_digest(cli, bits, key_type):
    cli("keygen", "-k", "k", "-t", key_type)
    hashed, ((_, digest), (_, keyhash), (_, signature)) = images.split(sign(cli, bits, "k"))
    cli("verify", "-k", "k", "out.bin")
    public = keys.load_public(Path("k"))
    assert (digest, keyhash) == (hashlib.new(f"sha{bits}", hashed).digest(), public.hash)
    assert public.verifies_tlv(digest, signature)
    assert not public.verifies_tlv(images.flip(digest, -1), signature)


def test_no_forgery_verifies(cli, bits):
    fakes = images.forgeries(sign(cli, bits, "key"), sign(cli, bits, "other"))
    for name, fake in fakes.items():
        Path("fake.bin").write_bytes(fake)
        assert cli.run("verify", "-k", "key", "fake.bin").status == 1, name
    Path("fake.bin").write_bytes(fakes["body bit"])
    cli.refuses(f"does not match its SHA-{bits} TLV", "verify", "-k", "key", "fake.bin")


def test_a_loader_without_mcuboot_refuses_it(cli, bits):
    image = sign(cli, bits, "key")
    assert _native.verify_image(keys.load_public(Path("key")).handle, image) != _native.OK


def test_one_digest_spends_one_leaf_and_is_logged_whole(cli, bits):
    first = sign(cli, bits, "key")
    assert sign(cli, bits, "key", "--after", "out.bin", output="again.bin") == first
    assert used("key") == 1
    assert images.split(first)[1][0][1].hex().encode() in cli("log", "-k", "key")
    sign(cli, 256, "key")
    assert used("key") == 2


def test_another_implementation_signs_and_verifies(cli, bits):
    theirs = pyhsslms.HssLmsPrivateKey.genkey(
        "theirs", 1, pyhsslms.lms_sha256_m24_h5, pyhsslms.lmots_sha256_n24_w2
    )
    common = ("sign", *RAW_OPTIONS, "--sha", bits)
    cli(*common, "--vector-to-sign", "digest", "app.bin", "digest")
    digest = Path("digest").read_bytes()
    Path("signature").write_bytes(base64.b64encode(theirs.sign(digest)))
    cli(*common, "--fix-sig", "signature", "--fix-sig-pubkey", "theirs.pub", "app.bin", "out.bin")
    cli("verify", "-k", "theirs.pub", "out.bin")

    cli("keygen", "-k", "k", "-t", "lms-sha256_m24_h5_w2")
    public = pyhsslms.LmsPublicKey.deserialize(merkleboot.public_key("k", "raw"))
    assert public.verify(digest, images.split(sign(cli, bits, "k"))[1][-1][1])


def test_classical_key_is_named_by_that_hash(cli, imgtool, bits):
    imgtool("keygen", "-k", "classical", "-t", "ecdsa-p384" if bits == 384 else "ed25519")
    imgtool("sign", *RAW_OPTIONS, "--sha", bits, "-k", "classical", "app.bin", "theirs.bin")
    ours = sign(cli, bits, "key", "-k", "classical")
    assert images.split(ours)[1][:2] == images.split(Path("theirs.bin").read_bytes())[1][:2]
    imgtool("verify", "-k", "classical", "out.bin")
    cli("sign", "-k", "key", "-k", "classical", "theirs.bin", "finished.bin")
    for name in ("out.bin", "finished.bin"):
        cli("verify", "-k", "key", "-k", "classical", name)


def test_p256_key_is_refused(cli, imgtool, bits):
    imgtool("keygen", "-k", "p256", "-t", "ecdsa-p256")
    options = ("-k", "key", "-k", "p256", "--sha", bits, *RAW_OPTIONS)
    cli.refuses("256", "sign", *options, "app.bin", "out.bin")


def test_released_image_verifies(bits):
    folder = FIXTURES.with_name("image-v2")
    merkleboot.verify_image(folder / "lms.pem", folder / f"sha{bits}.bin")
