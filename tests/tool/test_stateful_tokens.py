# SPDX-License-Identifier: Apache-2.0
"""HSS, XMSS and XMSS^MT in a token, and what any token may do wrong. The token is our own."""

import base64
import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from asn1crypto import pem

import merkleboot
import small_token
from outside_signers import index_of, sign_digest_command, unique
from small_token import PIN, PRIVATE, PUBLIC, SmallToken

NAME = "pkcs11:token=small;object=boot"


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    return small_token.build(tmp_path_factory.mktemp("token"))


@pytest.fixture
def empty(library, tmp_path, monkeypatch):
    monkeypatch.setenv("TEST_TOKEN", str(tmp_path / "token"))
    return SmallToken(tmp_path / "token", library)


@pytest.fixture
def token(empty):
    empty.key = empty.hold_hss(1)
    return empty


def sign(uri, name="out.bin", *options):
    return ("sign", "-k", uri, *unique(name), *options, "app.bin", name)


def check_signs(cli, token):
    """Two images, the first of them twice."""
    cli("getpub", "-k", token.bare_uri, "-o", "public.pem")
    assert token.count("logins") == 0
    for name in "aba":
        cli(*sign(token.uri, name))
        cli("verify", "-k", "public.pem", name)
    assert (index_of("a"), index_of("b"), token.count("calls")) == (0, 1, 2)
    return merkleboot.key_status(token.uri)


@pytest.mark.parametrize(
    ("levels", "name"),
    [
        (1, "lms-sha256_m24_h5_w2"),
        pytest.param(2, "hss-l2-sha256_m24_h5_w2", marks=pytest.mark.slow),
    ],
)
def test_hss(cli, empty, levels, name):
    key = empty.hold_hss(levels)
    status = check_signs(cli, empty)
    assert pem.unarmor(Path("public.pem").read_bytes())[2].endswith(key.publicKey().serialize())
    counts = [status[field] for field in ("capacity", "used", "remaining", "next_index")]
    assert (status["type"], counts) == (name, [32**levels, 2, 32**levels - 2, 2])


@pytest.mark.slow
def test_xmss_over_botan(cli, empty, caplog):
    def botan(*words):
        return subprocess.run(["botan", *words], capture_output=True, check=True).stdout

    empty.folder.mkdir()
    empty.write(private=botan("keygen", "--algo=XMSS", "--params=XMSS-SHA2_10_256"))
    text = botan("pkcs8", "--pub-out", empty.folder / "private").decode().split("-----")[2]
    script = "botan sign private message | base64 -d > signature"
    empty.hold("XMSS", base64.b64decode(text)[-68:], 2500, script)
    status = check_signs(cli, empty)
    assert (status["type"], status["remaining"]) == ("xmss-sha2_10_256", 1022)
    assert "the token does not count" in caplog.text


@pytest.mark.slow
def test_xmssmt_over_a_key_file(cli, empty):
    key = empty.folder / "private"
    empty.folder.mkdir()
    merkleboot.generate_key(key, "xmssmt-sha2_20/4_192")
    script = f"{sign_digest_command(key, '--effort', 0)} < message > signature"
    empty.hold("XMSSMT", merkleboot.public_key(key, "raw"), 5403, script)
    assert check_signs(cli, empty)["type"] == "xmssmt-sha2_20/4_192"


def test_blob_and_digest_and_verify(cli, token):
    cli("sign-blob", "-k", token.uri, "app.bin", "signature")
    assert token.key.publicKey().verify(*(Path(n).read_bytes() for n in ("app.bin", "signature")))
    cli("verify-blob", "-k", token.bare_uri, "app.bin", "signature")
    assert token.key.publicKey().verify(bytes(48), merkleboot.sign_digest(token.uri, bytes(48)))


def test_token_behind_a_command_with_the_same_state_folder(cli, token):
    cli("getpub", "-k", token.bare_uri, "-o", "public.pem")
    signer = ("--signer", "public.pem", sign_digest_command(token.uri))
    cli("sign", *signer, *unique("a"), "app.bin", "a")
    cli("verify", "-k", token.bare_uri, "a")


def test_restored_token_is_stopped_before_it_signs(cli, token, new_machine):
    cli(*sign(token.uri, "a"))
    token.keep(token.key, 32)
    cli.refuses("its next index is 0, but", *sign(token.uri))
    assert merkleboot.key_status(token.uri)["stale"]
    new_machine()
    cli.refuses("a has index 0", *sign(token.uri, "out.bin", "--after", "a"))
    assert token.count("calls") == 1


def test_restored_token_that_does_not_count_is_caught_by_its_answer(cli, token):
    cli(*sign(token.uri, "a"))
    token.keep(token.key, 32)
    (token.folder / PRIVATE / "61c").unlink()
    cli.refuses("answered with index 0, but", *sign(token.uri))


def test_count_that_has_reached_its_ceiling_is_no_index(cli, token):
    """A key of two trees of height 25 reports 2^32 - 1 for most of its life."""
    token.set(PUBLIC, VALUE=bytes.fromhex("00000002 0000000e 00000006") + bytes(40))
    trees = (14).to_bytes(8, sys.byteorder) * 2
    token.set(PRIVATE, HSS_LMS_TYPES=trees, HSS_KEYS_REMAINING=2**32 - 1)
    status = merkleboot.key_status(token.uri)
    assert (status["capacity"], status["used"], status["remaining"]) == (2**50, 0, 2**32 - 1)


def test_exhausted(cli, token):
    token.set(PRIVATE, HSS_KEYS_REMAINING=0)
    cli.refuses(f"{NAME}: key exhausted", *sign(token.uri, "out.bin", "-k", "key"))
    assert token.count("calls") == 0
    (token.folder / PRIVATE / "61c").unlink()
    token.write(error="CKR_KEY_EXHAUSTED")
    token.sign_with("false")
    with pytest.raises(merkleboot.ExhaustedKeyError):
        merkleboot.sign_digest(token.uri, bytes(32))


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("false", "the token failed: device error"),
        ("head -c 2584 /dev/urandom > signature", "answered 2584 bytes, which is not"),
        ("kill -KILL $PPID", "the token's library was ended by signal 9"),
        pytest.param("sleep 20", "the token's library gave no answer", marks=pytest.mark.slow),
    ],
)
def test_failure_is_one_line_and_is_not_retried(cli, token, monkeypatch, script, cause):
    if "sleep" in script:
        monkeypatch.setenv("MERKLEBOOT_SIGNER_TIMEOUT", "5")
    token.sign_with(script)
    result = cli.run(*sign(token.uri))
    assert (result.status, result.out, result.err.count("\n")) == (1, b"", 1)
    assert result.err.startswith(f"merkleboot: {NAME}: {cause}")
    assert (PIN in result.err, Path("out.bin").exists(), token.count("calls")) == (False, False, 1)


@pytest.mark.parametrize(
    ("handle", "attributes", "cause"),
    [
        (PUBLIC, {"VALUE": b"short"}, "unusable public key"),
        (PUBLIC, {"KEY_TYPE": 0x4A}, "its key type, 0x4a, is not"),
        (PUBLIC, {"KEY_TYPE": "CKK_SLH_DSA", "PARAMETER_SET": 2}, "not of SHA2-128s"),
        (PUBLIC, {"LABEL": b"other", "ID": b"\2"}, "no public key object"),
        (PRIVATE, {"LABEL": b"other"}, "no such private key"),
        (PRIVATE, {"SIGN": False}, "does not allow this key to sign"),
        (PRIVATE, {"KEY_TYPE": "CKK_XMSS"}, "of different types"),
        (PRIVATE, {"HSS_KEYS_REMAINING": 33}, "says that 33 of 32 are left"),
    ],
)
def test_unusable_key_spends_no_other_keys_leaf(cli, token, handle, attributes, cause):
    token.set(handle, **attributes)
    cli.refuses(cause, *sign(token.uri, "out.bin", "-k", "key"))


@pytest.mark.parametrize("attributes", [{"PRIVATE": True}, {"LABEL": b"boot-public"}])
def test_public_key_that_takes_a_login_to_find(cli, token, attributes):
    expected = cli("getpub", "-k", token.bare_uri)
    token.set(PUBLIC, **attributes)
    cli.refuses("needs a PIN", "getpub", "-k", token.bare_uri)
    assert cli("getpub", "-k", token.uri) == expected


def test_selectors(cli, token):
    query = token.uri.partition("?")[2]
    cli("getpub", "-k", f"PKCS11:slot-id=07;id=%01%fF;type=private?{query}")
    cli.refuses("pkcs11:token=big: no such token", "getpub", "-k", f"pkcs11:token=big?{query}")
    cli.refuses("absent.so", "getpub", "-k", "pkcs11:?module-path=/absent.so")


def test_wrong_pin_is_tried_once_and_a_passphrase_never(cli, token, monkeypatch):
    monkeypatch.setenv("MERKLEBOOT_PASSPHRASE", PIN)
    cli.refuses(f"{NAME}: needs a PIN", *sign(token.bare_uri))
    cli.refuses("not empty", *sign(f"{token.bare_uri}&pin-value="))
    cli.refuses("cannot read its pin-source", *sign(f"{token.bare_uri}&pin-source=absent"))
    assert token.count("logins") == 0
    cli.refuses(f"{NAME}: wrong PIN\n", *sign(f"{token.uri}x", "out.bin", "-k", "key"))
    assert token.count("logins") == 1


def test_pin_from_a_file_and_uri_from_a_file(cli, token):
    Path("my pin").write_bytes(b"\xef\xbb\xbf" + PIN.encode() + b"\r\n")
    uri = f"{token.bare_uri}&pin-source=file:my%20pin"
    Path("token.uri").write_bytes(b"\xef\xbb\xbf" + uri.encode() + b"\r\n")
    assert cli("status", "-k", uri) == cli("status", "-k", "token.uri")
    cli.refuses("would overwrite", *sign(uri, "my pin"))
    cli.refuses("would overwrite", "sign-blob", "-k", "token.uri", "app.bin", "token.uri")


def test_library_asks_once_for_the_pin(workdir, token):
    asked = []
    merkleboot.sign_digest(token.bare_uri, bytes(32), passphrase=lambda k: asked.append(k) or PIN)
    assert asked == [Path(NAME)]
    with pytest.raises(merkleboot.PassphraseError):
        merkleboot.key_status(token.bare_uri)


def test_terminal_asks_for_the_pin_and_hides_it(workdir, token):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "merkleboot", "status", "-k", token.bare_uri]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(["setsid", "--ctty", "--wait", *command], **streams) as child:
        os.close(theirs)
        shown = b""
        while not shown.endswith(b": "):
            shown += os.read(ours, 1000)
        os.write(ours, f"{PIN}\n".encode())
        while b"stale" not in shown:
            shown += os.read(ours, 1000)
    os.close(ours)
    assert shown.startswith(f"PIN for {NAME}: ".encode())
    assert (child.returncode, PIN.encode() in shown) == (0, False)


def test_pin_pad(cli, token):
    token.write(flags="CKF_PROTECTED_AUTHENTICATION_PATH")
    assert merkleboot.key_status(token.bare_uri)["remaining"] == 32


def test_key_that_wants_the_pin_for_each_signature(cli, token):
    token.set(PRIVATE, ALWAYS_AUTHENTICATE=True)
    cli(*sign(token.uri))
    # To count, to sign, and once more within the signature.
    assert token.count("logins") == 3


def test_pin_is_in_no_file_and_no_process_arguments(cli, token):
    script = (token.folder / "sign").read_text().splitlines()[-1]
    seen = Path("seen").absolute()
    token.sign_with(f"cat /proc/$PPID/cmdline /proc/$PPID/environ > '{seen}'\n{script}")
    assert cli.run(*sign(token.uri)).err == ""
    shutil.copytree(os.environ["XDG_STATE_HOME"], "state")
    assert b"worker.py" in seen.read_bytes()
    assert [path for path, data in cli.snapshot().items() if PIN.encode() in data] == []


def test_missing_extra_is_named(cli, token, monkeypatch):
    monkeypatch.setitem(sys.modules, "pkcs11", None)
    cli.refuses("merkleboot[pkcs11]", "getpub", "-k", token.uri)
