# SPDX-License-Identifier: Apache-2.0
"""The stand-in for imgtool, and the check of a build's outputs. Neither needs Zephyr."""

import json
import shutil
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, x25519

import merkleboot
from build_records import write_classical
from lab import firmware
from outside_signers import sign_digest_command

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


def sign(folder, output, *options, reserved=0, key="a key", config=("", "")):
    """As `west sign` runs it: the file itself, with imgtool's arguments."""
    lines = ["none", "none", reserved, *config, COMMAND, "sign", "--key", key, "--effort", 0]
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


@pytest.mark.slow
def test_commands_from_kconfig_sign_both_halves_and_stay_out_of_the_record(folder):
    (folder / "a.pem").write_bytes(merkleboot.public_key("a key"))
    public = write_classical("p256 key", ec.generate_private_key(ec.SECP256R1()))
    (folder / "p256.pem").write_text(public)
    commands = {
        "SIGN_WITH": 'env "NOTE=a;$b\\\\[" ' + sign_digest_command("a key", "--effort", 0),
        "CLASSICAL_SIGN_WITH": sign_digest_command("p256 key"),
    }
    lines = [f"SB_CONFIG_MERKLEBOOT_{name}={json.dumps(text)}\n" for name, text in commands.items()]
    (folder / ".config").write_text("".join(lines))
    assert sign(folder, "out.bin", "--key", "p256.pem", key="a.pem", config=[".config"] * 2) == 0
    merkleboot.verify_image(["a key", "p256 key"], "out.bin")

    (folder / "keys.txt").write_text(f"{COMMAND}\nlms\n2\nKEY\na.pem\n\nKEY2\nb key\n1\n")
    settings = {"record": "merkleboot.json", "keys": "keys.txt", "call": "call.json"}
    settings |= {"slot": 0, "max_size": 0x3000, "sector": 0, "flash_base": 0}
    (folder / "record.txt").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
    subprocess.run([sys.executable, SCRIPTS / "record.py", "record.txt"], check=True)
    record = json.loads((folder / "merkleboot.json").read_text())
    assert (record["imgtool"], record["max_size"]) == (SLOT, 0x3000)
    assert [key["images"] for key in record["keys"]] == [[0, 1], [1]]
    assert record.keys() == {"format", "image", "max_size", "imgtool", "keys"}
    merkleboot.verify_image((), "out.bin", build="merkleboot.json")
