# SPDX-License-Identifier: Apache-2.0
"""`sign --signer`, and `sign-digest` as its other end."""

import copy
import hashlib
import io
import os
import shlex
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyhsslms
import pytest

import images
import merkleboot
from lab import ROOT
from outside_signers import Script, hss_key, index_of, sign_digest_command, unique
from support import RAW_OPTIONS, SMALL_TYPES, slow_except, sql, used

LMS = "lms-sha256_m24_h5_w2"
PIN = "s3cret-pin"


def sign(command, name="out.bin", *options, public="far.pem"):
    return ("sign", "--signer", public, command, *unique(name), *options, "app.bin", name)


def far_key(key_type=LMS, **options):
    merkleboot.generate_key("far", key_type, **options)
    Path("far.pem").write_bytes(merkleboot.public_key("far"))


def digest_of(cli, name, *options):
    cli("sign", *unique(name), *options, "--vector-to-sign", "digest", "app.bin", "digest")
    return Path("digest").read_bytes()


@pytest.fixture
def hss(cli, tmp_path):
    """A script that has no log, and answers with pyhsslms's signature from a given leaf."""
    key, script = hss_key(1, "far.pem"), Script(tmp_path)

    def answering(name, index):
        restored = copy.deepcopy(key)
        restored.prv[0].q = index
        return script.answering(restored.sign(digest_of(cli, name)))

    answering.script = script
    return answering


@pytest.fixture
def stdin(monkeypatch):
    return lambda data: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


@pytest.mark.parametrize("key_type", slow_except([LMS], [*SMALL_TYPES, "slh-dsa-sha2-128f"]))
def test_sign_digest_is_such_a_command(cli, new_machine, key_type):
    far_key(key_type, images_only=True)
    command = sign_digest_command("far", "--effort", 6)
    cli(*sign(command))
    cli("verify", "-k", "far.pem", "out.bin")
    new_machine()
    cli("sign", "--signer", "far.pem", command, *unique("out.bin"), "app.bin", "again.bin")
    # From the key's log, so the search's result is what a local signature would have.
    cli("sign", "-k", "far", "--effort", 6, *unique("out.bin"), "app.bin", "local.bin")
    assert len({Path(name).read_bytes() for name in ("out.bin", "again.bin", "local.bin")}) == 1
    (entry,) = merkleboot.key_log("far")
    searches = not key_type.startswith(("gmss", "slh"))
    assert (entry["kind"], entry["effort"]) == ("image", 6 if searches else 0)
    assert entry["digest"] == merkleboot.image_info("out.bin")["digest"]


@pytest.mark.parametrize("bits", [256, 384, 512])
def test_sign_digest_takes_each_hash_as_an_image(cli, stdin, tmp_path, bits):
    far_key("xmss-sha2_10_192", images_only=True)
    stdin(digest_of(cli, "out.bin", "--sha", bits))
    signature = cli("sign-digest", "-k", "far", "--effort", 4)
    cli(*sign(Script(tmp_path).answering(signature), "out.bin", "--sha", bits))
    cli("verify", "-k", "far.pem", "out.bin")
    assert merkleboot.image_info("out.bin")["signatures"][0]["counter"] == signature[-8:].hex()


def test_sign_digest_writes_the_standards_signature(cli, stdin):
    far_key()
    stdin(bytes(range(32)))
    signature = cli("sign-digest", "-k", "far", "--effort", 0)
    public = pyhsslms.HssPublicKey.deserialize(b"\0\0\0\1" + merkleboot.public_key("far", "raw"))
    assert public.verify(bytes(range(32)), signature)
    assert merkleboot.sign_digest("far", bytes(range(32))) == signature


@pytest.mark.parametrize("size", [0, 31, 33, 40, 65, 1 << 20])
def test_sign_digest_takes_nothing_else(cli, stdin, size):
    stdin(bytes(size))
    cli.refuses("32, 48 or 64 bytes", "sign-digest", "-k", "key")


def test_sign_digest_keeps_the_guards(cli):
    shutil.copy("key", "old")
    merkleboot.sign_digest("key", bytes(32), effort=0)
    merkleboot.advance_key("other", to=1024)
    with pytest.raises(merkleboot.StaleKeyError):
        merkleboot.sign_digest("old", bytes(48))
    with pytest.raises(merkleboot.ExhaustedKeyError):
        merkleboot.sign_digest("other", bytes(64))
    with pytest.raises(merkleboot.UsageError):
        merkleboot.sign_digest("key", "0" * 32)


def test_the_signers_warning_and_refusal_arrive(cli, caplog):
    far_key()
    merkleboot.advance_key("far", to=31)
    command = sign_digest_command("far", "--effort", 0)
    cli(*sign(command, "last.bin"))
    assert f"({sys.executable}): far: only 0 of its 32 signatures are left" in caplog.text
    cli.refuses("failed with status 1: far: key exhausted", *sign(command))


@pytest.mark.parametrize(
    ("kind", "bits"),
    [("ecdsa-p256", 256), ("ecdsa-p384", 384), ("ed25519", 512), ("rsa-2048", 256)],
)
def test_classical_half_of_a_hybrid(cli, imgtool, stdin, tmp_path, kind, bits):
    imgtool("keygen", "-k", "private", "-t", kind)
    imgtool("getpub", "-k", "private", "-e", "pem", "-o", "far.pem")
    options, script = ("--sha", bits, "-k", "key", "--effort", 0), Script(tmp_path)
    stdin(digest_of(cli, "out.bin", *options))
    signature = cli("sign-digest", "-k", "private")
    for wrong in (images.flip(signature, 20), signature + b"\0"):
        cli.refuses("not that key's raw", *sign(script.answering(wrong), "out.bin", *options))
    for _ in range(2):
        cli(*sign(script.answering(signature), "out.bin", *options))
    cli("verify", "-k", "far.pem", "-k", "key", "out.bin")
    imgtool("verify", "-k", "far.pem", "out.bin")
    assert (script.calls, used("key")) == (3, 1)


def test_classical_key_signs_only_its_own_hash(cli, imgtool, stdin):
    imgtool("keygen", "-k", "private", "-t", "ecdsa-p256")
    stdin(bytes(64))
    cli.refuses("only digests of 32 bytes", "sign-digest", "-k", "private")


def test_compressed_image_asks_twice(cli, imgtool):
    far_key()
    imgtool("keygen", "-k", "classical", "-t", "ed25519")
    options = ("-k", "classical", "--compression", "lzma2", "--overwrite-only")
    cli(*sign(sign_digest_command("far", "--effort", 0), "out.bin", *options))
    cli("verify", "-k", "far.pem", "-k", "classical", "out.bin")
    assert used("far") == 2


def test_each_digest_is_asked_for_once(cli, hss):
    command = hss("out.bin", 0)
    digest = Path("digest").read_bytes()

    def output(name):
        signers, options = [("far.pem", shlex.split(command))], unique("out.bin")
        merkleboot.sign_image([], "app.bin", name, signers=signers, imgtool_options=options)
        return Path(name).read_bytes()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(output, "abcd"))) == 1
    cli(*sign(command, "out.bin", "--confirm"))
    assert (hss.script.calls, hss.script.input) == (1, digest)


def test_export_asks_nobody(cli, hss):
    cli(*sign(hss("out.bin", 0), "out.bin", "--vector-to-sign", "digest"))
    assert (hss.script.calls, Path("out.bin").read_bytes()) == (0, Path("digest").read_bytes())


def test_bad_input_is_found_before_the_signer_is_asked(cli, hss):
    command = hss("out.bin", 0)
    cli.refuses("does not fit", *sign(command, "out.bin", "-S", "0x1600"))
    cli.refuses("given twice", *sign(command, "out.bin", "--signer", "far.pem", command))
    cli.refuses("would overwrite", *sign(command, "far.pem"))
    cli.refuses("cannot revoke", *sign(command, "out.bin", "--revoke", "far.pem"))
    assert hss.script.calls == 0


def test_hss_signature_that_does_not_fit_is_kept_for_a_larger_slot(cli, tmp_path):
    script = Script(tmp_path)
    command = script.answering(hss_key(2, "far.pem").sign(digest_of(cli, "out.bin")))
    cli.refuses("does not fit", *sign(command, "out.bin", "-S", "0x2000"))
    cli(*sign(command))
    cli("verify", "-k", "far.pem", "out.bin")
    assert script.calls == 1


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo one >&2; echo two >&2; exit 3", "failed with status 3: one | two"),
        ('cat "$0"; exit 1', "failed with status 1"),
        ("kill -9 $$", "was ended by signal 9"),
        ("true", "answered nothing"),
        ('head -c 99 "$0"', "answered 99 bytes, which is not that key's"),
        ('cat "$0"; echo', "answered 2585 bytes, which"),
        ('base64 "$0"; echo done >&2', "answered 3494 bytes of text"),
        ("yes", "wrote more than any signature holds"),
        ("yes >&2", "gave no answer in 1 s"),
        ("exec >&- 2>&-; sleep 30", "gave no answer in 1 s"),
    ],
)
def test_failure_is_one_line_without_the_arguments(cli, hss, monkeypatch, script, cause):
    if "no answer" in cause:
        monkeypatch.setenv("MERKLEBOOT_SIGNER_TIMEOUT", "1")
    hss("out.bin", 0)
    calls = hss.script.folder / "calls"
    words = ["sh", "-c", f'echo >> "$1"; {script}', str(hss.script.answer), str(calls), PIN]
    result = cli.run(*sign(shlex.join(words)))
    assert (result.status, result.out, result.err.count("\n")) == (1, b"", 1)
    assert f"far.pem's signer (sh): {cause}" in result.err
    assert (PIN in result.err, Path("out.bin").exists(), hss.script.calls) == (False, False, 1)


@pytest.mark.parametrize("secret", [f"--pin {PIN}", f"--so-pin={PIN}", f"HSM_PASSWORD={PIN}"])
def test_pin_that_a_failing_signer_quotes_is_hidden(cli, hss, secret):
    command = f"""sh -c 'echo "bad usage: $@" >&2; exit 2' tool --slot 1 {secret}"""
    cli.refuses(f"bad usage: --slot 1 {secret.replace(PIN, '...')}\n", *sign(command))


def test_hung_signers_children_end_with_it(cli, hss, monkeypatch):
    monkeypatch.setenv("MERKLEBOOT_SIGNER_TIMEOUT", "1")
    monkeypatch.setattr("merkleboot.plumbing.process._has_terminal", lambda: False)
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as pipe:
        cli.refuses("no answer", *sign("sh -c '(echo; exec sleep 30) > pipe; true'"))
        os.set_blocking(pipe.fileno(), True)
        start = time.monotonic()
        # This ends when the last writer is gone.
        assert (pipe.read(), time.monotonic() - start < 20) == (b"\n", True)


def test_daemon_that_keeps_the_pipes_open_is_not_waited_for(cli, hss, monkeypatch):
    monkeypatch.setenv("MERKLEBOOT_SIGNER_TIMEOUT", "5")
    script = f"{hss('out.bin', 0)}; sleep 10 &"
    cli(*sign(shlex.join(["sh", "-c", script])))


@pytest.mark.parametrize(
    ("command", "cause", "status"),
    [
        ("", "is empty", 2),
        (f"tool '{PIN}", "no closing quotation", 2),
        (f"PIN={PIN} tool", "set variables with 'env'", 2),
        (f"./absent {PIN}", "(./absent): cannot be run", 1),
    ],
)
def test_unusable_command_spends_no_other_keys_leaf(cli, hss, command, cause, status):
    cli.refuses(cause, *sign(command, "out.bin", "-k", "key"), status=status)
    assert PIN not in cli.run(*sign(command)).err


def test_no_shell_reads_the_command(cli, hss):
    cli(*sign(hss("out.bin", 0) + " ; $(touch a) > b"))
    assert not (Path("a").exists() or Path("b").exists())


@pytest.mark.parametrize("value", ["0", "-1", "1.5", "soon"])
def test_unusable_timeout(cli, hss, monkeypatch, value):
    monkeypatch.setenv("MERKLEBOOT_SIGNER_TIMEOUT", value)
    cli.refuses("whole number of seconds", *sign(hss("out.bin", 0)), status=2)


@pytest.mark.parametrize("index", [2, 4, 5])
def test_record_catches_an_index_that_went_back_or_stood_still(cli, hss, index):
    cli(*sign(hss("a", 2), "a"))
    cli(*sign(hss("b", 5), "b"))
    cli.refuses(f"answered with index {index}, but", *sign(hss("c", index), "c"))
    cli(*sign(hss("c", 6), "c"))


@pytest.mark.parametrize("index", [4, 5])
def test_after_catches_it_on_a_fresh_machine(cli, hss, new_machine, index):
    command = hss("a", 5)
    cli(*sign(command, "a"))
    new_machine()
    cli(*sign(command, "a", "--after", "a"))
    new_machine()
    command = hss("b", index)
    cli.refuses("a has index 5", *sign(command, "b", "--after", "a"))
    # An answer that was kept without --after is no better.
    cli(*sign(command, "b"))
    cli.refuses("a has index 5", *sign(command, "b", "--after", "a"))
    cli(*sign(hss("c", 6), "c", "--after", "a"))


def test_lost_answer_may_come_late_but_not_from_a_used_leaf(cli, hss):
    for name in ("lost", "clash"):
        cli.refuses("status 1", *sign("false", name))
    cli(*sign(hss("b", 1), "b"))
    cli(*sign(hss("lost", 0), "lost"))
    cli.refuses("index 1, which has signed something else", *sign(hss("clash", 1), "clash"))
    assert index_of("lost") == 0


def test_restored_key_file_on_the_signer_is_caught(cli, tmp_path_factory):
    far_key()
    shutil.copy("far", "restored")

    def on_a_fresh_signer(key):
        state = f"XDG_STATE_HOME={tmp_path_factory.mktemp('signer')}"
        return f"env {state} {sign_digest_command(key, '--effort', 0)}"

    cli(*sign(on_a_fresh_signer("far"), "a"))
    with pytest.raises(merkleboot.StaleKeyError, match="answered with index 0"):
        signers = [("far.pem", on_a_fresh_signer("restored"))]
        merkleboot.sign_image([], "app.bin", "b", signers=signers, imgtool_options=RAW_OPTIONS)
    assert not Path("b").exists()


def test_damaged_record_is_refused(cli, hss):
    cli(*sign(hss("a", 0), "a"))
    (record,) = Path(os.environ["XDG_STATE_HOME"]).rglob("*.answers.db")
    sql(record, "UPDATE answer SET signature = 'text'")
    cli.refuses("state record is damaged", *sign("false", "a"))


def test_record_of_format_1_still_answers_and_guards(cli, tmp_path):
    fixtures = ROOT / "tests/fixtures/answers-v1"
    public = fixtures / "public.pem"
    keyhash = hashlib.sha256(merkleboot.public_key(public, "raw")).hexdigest()
    record = Path(os.environ["XDG_STATE_HOME"], "merkleboot", f"{keyhash}.answers.db")
    record.parent.mkdir()
    shutil.copy(fixtures / "record.db", record)
    cli(*sign("false", "a", public=public))
    assert index_of("a") == 3
    command = Script(tmp_path).answering((fixtures / "b.sig").read_bytes())
    cli.refuses("has seen it reach 4", *sign(command, "b", public=public))
