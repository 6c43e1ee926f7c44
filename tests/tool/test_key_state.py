# SPDX-License-Identifier: Apache-2.0
"""No leaf signs twice: the key file under use, crashes, races and damage."""

import json
import shutil
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

import images
import xmss_model
from faults import in_quick_folder
from merkleboot.errors import MerklebootError
from merkleboot.keystore.keyfile import KeyFile
from merkleboot.schemes.xmss import XmssSigner
from merkleboot.signers.key_file import Request
from support import FIXTURES, RAW_OPTIONS, set_next_index, sql, used

SIGN = ("sign", "-k", "key", "--effort", "4", *RAW_OPTIONS, "app.bin", "out.bin")
SIGN_BLOB = ("sign-blob", "-k", "key", "app.bin", "out.bin")
COMMAND = (sys.executable, "-m", "merkleboot")

each_way_of_signing = pytest.mark.parametrize("sign", [SIGN, SIGN_BLOB], ids=["image", "blob"])


def test_keygen_makes_one_private_file_and_never_overwrites(cli, workdir):
    before = set(workdir.iterdir())
    cli("keygen", "-k", "new", "-t", "XMSS-Sha2_10_192")
    assert set(workdir.iterdir()) - before == {workdir / "new"}
    assert stat.S_IMODE((workdir / "new").stat().st_mode) == 0o600
    assert cli("getpub", "-k", "new") != cli("getpub", "-k", "short")
    cli.refuses("never overwrites", "keygen", "-k", "new", "-t", "xmss-sha2_20_256")
    cli.refuses("cannot be written", "keygen", "-k", "absent/new", "-t", "xmss-sha2_20_256")


def test_keygen_loses_a_race_for_the_name(cli, workdir, monkeypatch):
    build_rows = XmssSigner.build_rows

    def while_another_writes(*arguments):
        (workdir / "new").write_text("theirs")
        return build_rows(*arguments)

    monkeypatch.setattr(XmssSigner, "build_rows", while_another_writes)
    assert cli.run("keygen", "-k", "new", "-t", "xmss-sha2_10_192").status == 1
    assert (workdir / "new").read_text() == "theirs"
    assert list(workdir.glob(".*")) == []


@pytest.mark.slow
def test_a_keys_whole_life_reloaded_at_each_signature(workdir):
    with in_quick_folder():
        whole_life(Path(shutil.copy(workdir / "short", ".")))


def whole_life(path):
    public = KeyFile(path).public
    for leaf in range(1024):
        message = str(leaf).encode()
        signature = Request(KeyFile(path), "blob", message).sign()
        assert int.from_bytes(signature[:4], "big") == leaf
        assert public.verifies(message, signature)
        if leaf % 93 == 0:
            assert xmss_model.verify(public.raw, message, signature)
    with pytest.raises(MerklebootError, match="exhausted"):
        Request(KeyFile(path), "blob", b"one more")


@pytest.mark.parametrize("key_type", ["lms-sha256_m24_h5_w4", "zots-sha256_m32_h5_z3_l64"])
def test_whole_life_of_a_small_key(cli, workdir, key_type):
    cli("keygen", "-k", "new", "-t", key_type)
    for leaf in range(32):
        Path("message").write_text(str(leaf))
        cli("sign-blob", "-k", "new", "message", "signature")
        cli("verify-blob", "-k", "new", "message", "signature")
        assert Path("signature").read_bytes()[:8] == leaf.to_bytes(8, "big")
    cli.refuses("exhausted", "sign-blob", "-k", "new", "app.bin", "signature")


@each_way_of_signing
def test_leaf_is_spent_on_disk_before_its_signature_exists(cli, workdir, monkeypatch, sign):
    seen = []
    for name in ("search", "sign"):

        def spy(signer, leaf, *rest, real=getattr(XmssSigner, name)):  # noqa: B008
            seen.append((leaf, used(workdir / "key")))
            return real(signer, leaf, *rest)

        monkeypatch.setattr(XmssSigner, name, spy)
    cli(*sign)
    assert set(seen) == {(0, 1)}


@each_way_of_signing
def test_same_input_gets_the_logged_signature_even_when_exhausted(cli, workdir, sign):
    set_next_index(workdir / "key", 1023)
    cli(*sign)
    first = (workdir / "out.bin").read_bytes()
    (workdir / "out.bin").unlink()
    cli(*sign)
    assert (workdir / "out.bin").read_bytes() == first
    status = json.loads(cli("status", "-k", "key", "--json"))
    assert (status["type"], status["used"], status["remaining"]) == ("xmss-sha2_10_256", 1024, 0)

    (workdir / "app.bin").write_bytes(b"another program")
    cli.refuses("exhausted", *sign)


def test_another_effort_reuses_the_signature_and_says_so(cli, workdir):
    cli(*SIGN)
    again = [*COMMAND, *SIGN[:4], "0", *SIGN[5:-1], "again.bin"]
    result = subprocess.run(again, capture_output=True, text=True, check=True)
    assert result.stderr == "merkleboot: key: reusing the signature made at effort 4\n"
    assert (workdir / "again.bin").read_bytes() == (workdir / "out.bin").read_bytes()


def test_blob_of_an_images_hashed_bytes_is_not_mistaken_for_it(cli, workdir):
    cli(*SIGN)
    (workdir / "hashed").write_bytes(images.split((workdir / "out.bin").read_bytes())[0])
    cli("sign-blob", "-k", "key", "hashed", "signature")
    cli("verify-blob", "-k", "key", "hashed", "signature")
    assert used(workdir / "key") == 2


def test_one_exhausted_key_spends_no_leaf_of_another(cli, workdir):
    set_next_index(workdir / "other", 1024)
    cli.refuses("other: key exhausted", *SIGN, "-k", "other")


@each_way_of_signing
def test_faulty_signature_is_never_released(cli, workdir, monkeypatch, sign):
    real = XmssSigner.sign
    monkeypatch.setattr(XmssSigner, "sign", lambda *arguments: images.flip(real(*arguments), 100))
    result = cli.run(*sign)
    assert (result.status, "was not released" in result.err) == (1, True)
    assert not (workdir / "out.bin").exists()
    assert sql(workdir / "key", "SELECT leaf + 0, signature FROM log") == [(0, None)]


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGINT])
def test_leaf_of_an_interrupted_search_is_never_used(cli, workdir, death):
    before = set(workdir.iterdir())
    signer = subprocess.Popen(
        [*COMMAND, *SIGN, "--effort", "36"],
        stderr=subprocess.PIPE,
        # A test run in the background ignores SIGINT, and the signer would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        while used(workdir / "key") == 0:
            assert signer.poll() is None
            time.sleep(0.05)
        signer.send_signal(death)
        assert b"Traceback" not in signer.communicate(timeout=60)[1]
    finally:
        signer.kill()
    assert set(workdir.iterdir()) == before
    cli(*SIGN)
    assert json.loads(cli("dumpinfo", "out.bin", "--json"))["signatures"][0]["index"] == 1


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (f"UPDATE key SET next_index = '{0:025}'", "checksum"),
        (f"UPDATE key SET next_index = '{1025:025}'", "outside its range"),
        (f"UPDATE key SET next_index = '{2**64 - 1:025}'", "outside its range"),
        (f"UPDATE key SET end_index = '{1000:025}'", "checksum"),
        ("UPDATE key SET next_index = -1", "malformed"),
        ("UPDATE key SET next_index = 'one'", "malformed"),
        ("UPDATE key SET salt = zeroblob(16)", "checksum"),
        ("UPDATE key SET secret = zeroblob(64)", "checksum"),
        ("UPDATE key SET type = 'xmss-sha2_16_256'", "checksum"),
        ("UPDATE key SET type = 'future'", "does not know key type"),
        ("INSERT INTO key SELECT * FROM key", "malformed"),
        ("DELETE FROM key", "malformed"),
        (f"UPDATE log SET next_index = '{2:025}'", "behind its signing log"),
        ("UPDATE tree SET nodes = zeroblob(length(nodes)) WHERE height = 7", "tree cache"),
        ("DELETE FROM tree WHERE height = 9", "tree cache"),
        ("DROP TABLE log", "no such table"),
        ("PRAGMA user_version = 99", "format 99"),
        ("PRAGMA application_id = 1", "not a merkleboot key file"),
    ],
)
def test_damaged_key_is_refused_every_time(cli, workdir, damage, cause):
    cli("sign-blob", "-k", "key", "short", "first.sig")
    sql(workdir / "key", damage)
    cli.refuses(cause, *SIGN)
    cli.refuses(cause, *SIGN_BLOB)


def test_damaged_log_entry_is_not_released(cli, workdir):
    cli(*SIGN_BLOB)
    sql(workdir / "key", "UPDATE log SET signature = zeroblob(2500)")
    cli.refuses("logged signature", *SIGN_BLOB)


@pytest.mark.parametrize("size", [0, 10, 16, 100, 4096, 50000])
def test_truncated_key_is_refused(cli, workdir, size):
    (workdir / "key").write_bytes((workdir / "key").read_bytes()[:size])
    cli.refuses("key: ", *SIGN)


@pytest.mark.parametrize("bits", [256, 192])
def test_format_1_fixtures_still_work(cli, workdir, bits):
    key = shutil.copy(FIXTURES / f"xmss-{bits}.key", workdir)
    pem, signature = FIXTURES / f"xmss-{bits}.pem", FIXTURES / f"blob.xmss-{bits}.sig"
    assert cli("getpub", "-k", key) == pem.read_bytes()
    cli("verify", "-k", pem, FIXTURES / "image.bin")
    cli("verify-blob", "-k", pem, FIXTURES / "blob.txt", signature)

    cli("sign-blob", "-k", key, FIXTURES / "blob.txt", "logged.sig")
    assert (workdir / "logged.sig").read_bytes() == signature.read_bytes()
    cli("sign-blob", "-k", key, "app.bin", "new.sig")
    cli("verify-blob", "-k", pem, "app.bin", "new.sig")
    assert (workdir / "new.sig").read_bytes()[:4] == (2).to_bytes(4, "big")
