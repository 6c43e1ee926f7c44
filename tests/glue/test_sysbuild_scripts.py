# SPDX-License-Identifier: Apache-2.0
"""The stand-in for imgtool, and the check of a build's outputs. Neither needs Zephyr."""

import shutil
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import x25519

import merkleboot
from lab import firmware

SCRIPTS = firmware.CORE / "sysbuild"
COMMAND = shutil.which("merkleboot")
SLOT = ["--version", "1.0.0", "--pad-header", "--header-size", "32", "--slot-size", "0x4000"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)
    for name in ("a key", "b key"):
        merkleboot.generate_key(name, "lms-sha256_m24_h5_w2")
    (tmp_path / "zephyr.bin").write_bytes(b"body" * 1024)
    return tmp_path


def sign(folder, output, *options, reserved=0):
    """As `west sign` runs it: the file itself, with imgtool's arguments."""
    lines = ["none", "none", reserved, COMMAND, "sign", "--key", "a key", "--effort", 0]
    (folder / "sign.txt").write_text("".join(f"{line}\n" for line in lines))
    script = shutil.copy(SCRIPTS / "sign.py", folder)
    return subprocess.call([script, "sign", *SLOT, *options, "zephyr.bin", output])


def check(folder, keys, *arguments):
    lines = [COMMAND, "lms", 2, *(line for key in keys for line in ("OPTION", *key))]
    (folder / "keys.txt").write_text("".join(f"{line}\n" for line in lines))
    command = [sys.executable, SCRIPTS / "check.py", "keys.txt", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_reserved_bytes_come_off_the_slot_and_a_failure_leaves_no_old_image(folder):
    assert sign(folder, "out.bin") == 0
    spare = 0x4000 - (folder / "out.bin").stat().st_size
    assert sign(folder, "out.bin", reserved=spare) == 0
    assert sign(folder, "out.bin", reserved=spare + 1) != 0
    assert not (folder / "out.bin").exists()


@pytest.mark.slow
def test_output_needs_a_key_that_may_sign_its_image(folder):
    assert sign(folder, "out.bin") == 0
    keys = [("b key", ""), ("a key", "1")]
    assert check(folder, keys, "1", "out.bin").returncode == 0
    lenient = check(folder, keys, "0", "out.bin", "--may-be-unsigned")
    assert (lenient.returncode, "NOT SIGNED" in lenient.stdout) == (0, True)
    strict = check(folder, keys, "0", "out.bin")
    assert (strict.returncode, "not signed by b key" in strict.stderr) == (1, True)
    assert not (folder / "out.bin").exists()


def test_one_damaged_or_missing_output_fails_the_check(folder):
    assert sign(folder, "good.bin") == 0
    image = (folder / "good.bin").read_bytes()
    (folder / "bad.bin").write_bytes(image[:-1] + bytes([image[-1] ^ 1]))
    result = check(folder, [("a key", "")], "0", "bad.bin", "missing.bin", "good.bin")
    assert (result.returncode, result.stderr.count("would refuse")) == (1, 2)
    assert [file.name for file in folder.glob("[bg]*.bin")] == ["good.bin"]


@pytest.mark.slow
def test_encrypted_output_must_name_a_trusted_key(folder):
    recipient = x25519.X25519PrivateKey.generate().public_key()
    form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    (folder / "recipient.pem").write_bytes(recipient.public_bytes(*form))
    name = "zephyr.signed.encrypted.bin"
    assert sign(folder, name, "--encrypt", "recipient.pem") == 0
    assert check(folder, [("a key", "")], "0", name).returncode == 0
    assert check(folder, [("b key", "")], "0", name).returncode == 1
