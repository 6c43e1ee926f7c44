# SPDX-License-Identifier: Apache-2.0
"""Bad input gets one line and its exit status, and changes no file."""

import os
import random
from pathlib import Path

import pytest
from asn1crypto import pem

import images
from support import RAW_OPTIONS

RAW = " ".join(RAW_OPTIONS)
SIGN = "sign -k key --effort 2"


@pytest.fixture
def inputs(cli, imgtool):
    imgtool("sign", *RAW_OPTIONS, "app.bin", "image.bin")
    imgtool("sign", *RAW_OPTIONS, "-x", "0", "app.bin", "image.hex")
    imgtool("keygen", "-k", "p256.pem", "-t", "ecdsa-p256")
    imgtool("keygen", "-k", "p384.pem", "-t", "ecdsa-p384")
    imgtool("sign", *RAW_OPTIONS, "-E", "p256.pem", "app.bin", "encrypted.bin")
    image, text = Path("image.bin").read_bytes(), Path("image.hex").read_bytes()
    hashed, tlvs = images.split(image)
    public = cli("getpub", "-k", "key")
    der = pem.unarmor(public)[2]
    files = {
        "empty": b"",
        "blank.hex": b"\r\n",
        "public.pem": public,
        "public.raw": cli("getpub", "-k", "key", "-e", "raw"),
        "cut.pem": pem.armor("PUBLIC KEY", der[:-1]),
        "shake.pem": pem.armor("PUBLIC KEY", images.patch(der, len(der) - 68, ">I", 7)),
        "utf16.pem": public.decode().encode("utf-16"),
        "junk.pem": pem.armor("PRIVATE KEY", b"junk"),
        "cut-header.bin": image[:20],
        "cut-body.bin": image[:1000],
        "cut-tlv.bin": image[:-1],
        "changed.bin": images.flip(image, 600),
        "rogue.bin": images.join(hashed, [*tlvs, (0xA0, b"x")]),
        "full.bin": images.join(hashed, [*tlvs, (0x30, bytes(63000))]),
        "joined.bin": image + image,
        "binary.hex": image,
        "checksum.hex": text.replace(b"3DB8F396", b"3DB8F397"),
        "cut.hex": b"".join(text.splitlines(keepends=True)[:-5]),
        "joined.hex": text + text,
        "overlap.hex": b":0100000000FF\n:020000040000FA\n:0100000000FF\n:00000001FF\n",
        "late.hex": b":0100000000FF\n\n:020000040001F9\n:0100000000FE\n:00000001FF\n",
        "empty.hex": b":00000001FF\n",
        "sparse.hex": text.replace(b":00000001FF", b":02000004F0000A\n:0100000000FF\n:00000001FF"),
        "copy": Path("key").read_bytes(),
    }
    for name, data in files.items():
        Path(name).write_bytes(data)
    Path("folder").mkdir()
    Path("link").symlink_to("key")
    Path("huge.bin").touch()
    os.truncate("huge.bin", (256 << 20) + 1)


REFUSALS = {
    f"{SIGN} absent.bin out": "absent.bin: No such file",
    f"{SIGN} folder out": "folder: Is a directory",
    f"{SIGN} {RAW} empty out": "holds no data",
    f"{SIGN} app.bin out": "not an MCUboot image",
    f"{SIGN} cut-header.bin out": "truncated",
    f"{SIGN} cut-body.bin out": "truncated",
    f"{SIGN} cut-tlv.bin out": "truncated",
    f"{SIGN} changed.bin out": "does not match its SHA-256",
    f"{SIGN} rogue.bin out": "forbidden unprotected TLV",
    f"{SIGN} full.bin out": "65535 bytes",
    f"{SIGN} joined.bin out": "not padding and a trailer",
    "sign --vector-to-sign payload encrypted.bin out": "the body is encrypted",
    f"{SIGN} {RAW} -E absent.pem app.bin out": "absent.pem",
    f"{SIGN} {RAW} -E public.pem app.bin out": "public.pem: a hash-based key signs",
    f"{SIGN} {RAW} -E p256.pem app.bin p256.pem": "would overwrite a key",
    f"{SIGN} {RAW} -E p384.pem app.bin out": "cannot encrypt with secp384r1",
    f"{SIGN} {RAW} --custom-tlv-file 0xa0 empty app.bin empty": "would overwrite",
    f"{SIGN} {RAW} --custom-tlv-file 0xa0 huge.bin app.bin out": "limit of 1 MiB",
    f"{SIGN} overlap.hex out": "two records give data for address 0x0",
    f"{SIGN} late.hex out": "line 4 has invalid checksum",
    f"{SIGN} -H 0x200 -S 0x10000 -v 1 app.bin out": "does not start with zeros",
    f"{SIGN} {RAW} -S 0x1000 app.bin out": "does not fit its slot",
    f"{SIGN} {RAW} -S 0x400 app.bin out": "exceeds requested size",
    f"{SIGN} {RAW} -S 0x7fffffffff --pad app.bin out": "256 MiB",
    f"{SIGN} {RAW} -v 300 app.bin out": "imgtool: ",
    f"{SIGN} {RAW} huge.bin out": "limit of 256 MiB",
    f"{SIGN} binary.hex out": "not Intel HEX",
    f"{SIGN} checksum.hex out": "line 1 has invalid checksum",
    f"{SIGN} {RAW} cut.hex out": "truncated",
    f"{SIGN} joined.hex out": "joined",
    f"{SIGN} blank.hex out": "holds no data",
    f"{SIGN} empty.hex out": "holds no data",
    f"{SIGN} sparse.hex out": "spans 0x0 to 0xf0000001",
    f"{SIGN} -x 0xfffffff0 image.bin out.hex": "32-bit addresses",
    f"{SIGN} image.bin absent/out": "cannot be written",
    f"{SIGN} image.bin folder": "not a regular file",
    f"{SIGN} image.bin key": "would overwrite a key",
    f"{SIGN} image.bin link": "would overwrite a key",
    f"{SIGN} image.bin other": "would overwrite a key",
    f"{SIGN} {RAW} -k p256.pem app.bin p256.pem": "would overwrite a key",
    f"{SIGN} -k copy image.bin out": "given twice",
    f"{SIGN} {RAW} -k junk.pem app.bin out": "junk.pem",
    f"{SIGN} {RAW} -k p256.pem -k p384.pem app.bin out": "one classical key",
    "sign -k absent image.bin out": "absent: No such file",
    "sign -k public.pem image.bin out": "needs the private key file",
    "sign -k p256.pem image.bin out": "needs a key file",
    "sign -k app.bin image.bin out": "neither a merkleboot key file",
    "verify -k key image.bin": "not signed by key",
    "verify -k key app.bin": "not an MCUboot image",
    "verify -k public.raw image.bin": "a raw XMSS or SLH-DSA key",
    "verify -k empty image.bin": "neither",
    "verify -k utf16.pem image.bin": "UTF-8",
    "verify -k cut.pem image.bin": "unusable public key",
    "verify -k shake.pem image.bin": "unusable public key",
    "verify -k junk.pem image.bin": "junk.pem",
    "dumpinfo cut-tlv.bin": "truncated",
    "split -k key -n 1 other": "never overwrites",
    "split -k key -n 1 absent/new": "cannot be written",
    "split -k key -n 1024 new": "can give away 1023 signatures",
    "advance -k key --to 1025": "outside its range",
    "advance -k key --to -1": "outside its range",
    "advance -k key --after image.bin": "not signed by key",
    f"{SIGN} --after image.bin image.bin out": "not signed by key",
    f"{SIGN} --after absent image.bin out": "absent: No such file",
    "audit absent": "absent: No such file",
    "audit folder image.bin": "no signed image",
    "audit cut-tlv.bin": "truncated",
    "keygen -k new -t xmss-sha2_20_256 -p": "needs a passphrase",
    "log -k public.pem": "needs the private key file",
    "status -k public.pem": "needs the private key file",
    "getpub -k p256.pem": "not a key of a type",
    "getpub -k key -o key": "would overwrite a key",
    "sign-blob -k key absent out": "No such file",
    "sign-blob -k key huge.bin out": "limit of 256 MiB",
    "sign-blob -k key app.bin app.bin": "would overwrite",
    "sign-blob -k key app.bin absent/out": "cannot be written",
    "verify-blob -k key app.bin empty": "0 bytes",
}

WRONG_USAGE = {
    "": "Missing command",
    "frobnicate": "No such command",
    "keygen -k new": "--type",
    "keygen -k new -t xmss-sha2_12_256": "unknown key type",
    "getpub -k key -e der": "--encoding",
    "split -k key -n 0 new": "at least one",
    "sign --vector-to-sign digest --after image.bin image.bin out": "none is signing",
    "sign image.bin out": "--key",
    "sign -k key --effort 41 image.bin out": "--effort",
    "sign -k key --frobnicate image.bin out": "No such option",
    f"{SIGN} -v 1 app.bin out": "needs --header-size, --slot-size",
    f"{SIGN} {RAW} -v one app.bin out": "--version",
    f"{SIGN} {RAW} -H 0x7fffffffff app.bin out": "--header-size",
    f"{SIGN} -v 2 --confirm image.bin out": "--confirm, --version cannot apply",
    f"{SIGN} -k p256.pem image.bin out": "only a raw binary",
    f"{SIGN} image.bin out.hex": "needs --hex-addr",
    f"{SIGN} {RAW} -E p256.pem -E p384.pem app.bin out": "--encrypt names two",
    f"{SIGN} {RAW} -d (1,1.0.0),2,1.0.0 app.bin out": "write each as (IMAGE,VERSION)",
    f"{SIGN} {RAW} -d (1,1.0.0) -d net app.bin out": "write each as (IMAGE,VERSION)",
    "verify-blob -k key -k other app.bin empty": "takes one key",
}


@pytest.mark.parametrize(("commands", "status"), [(REFUSALS, 1), (WRONG_USAGE, 2)])
def test_one_line_and_no_change(cli, inputs, subtests, commands, status):
    for command, cause in commands.items():
        with subtests.test(command):
            cli.refuses(cause, *command.split(), status=status)


@pytest.mark.parametrize("name", ["key", "public.pem", "image.hex"])
def test_random_damage_never_gives_a_traceback(cli, inputs, name):
    rng = random.Random(10)
    original = Path(name).read_bytes()
    command = {
        "key": f"{SIGN} image.bin out",
        "public.pem": "getpub -k public.pem",
        "image.hex": "dumpinfo image.hex",
    }[name]
    # A key file's structure is at the two ends of its first pages.
    places = [at for at in range(min(len(original), 20480)) if not 200 < at % 4096 < 3500]
    refused = 0
    for _ in range(150):
        Path(name).write_bytes(images.flip(original, rng.choice(places), rng.randrange(8)))
        result = cli.run(*command.split())
        assert result.err.count("\n") == result.status
        refused += result.status
    assert refused > 10
