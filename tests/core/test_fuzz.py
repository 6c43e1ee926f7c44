# SPDX-License-Identifier: Apache-2.0
"""libFuzzer on the image parser and each verifier: no fault, and no forgery.

FUZZ_RUNS in the environment sets the number of inputs for each target.
"""

import os
import subprocess

import pytest

import images
import samples
from lab import ROOT, firmware
from support import SANITIZE

RUNS = int(os.environ.get("FUZZ_RUNS", 1500))
CLANG = ["clang", "-g", "-O2", *firmware.INCLUDES]


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    """SHA-256 has no branch to discover, so it is built to be fast."""
    folder = tmp_path_factory.mktemp("fuzz")
    for is_hash, flags in ((True, []), (False, [*SANITIZE, "-fsanitize=fuzzer-no-link"])):
        sources = [p for p in firmware.VERIFIER_SOURCES if p.match("hash/compress*") == is_hash]
        subprocess.run([*CLANG, *flags, "-c", *sources], cwd=folder, check=True)
    return list(folder.glob("*.o"))


def fuzz(folder, core, target, seeds, *flags):
    """Return the inputs that the target accepted."""
    source = ROOT / f"tests/core/c/fuzz_{target}.c"
    build = [*CLANG, *SANITIZE, "-fsanitize=fuzzer", *flags, source, *core, "-o", "fuzzer"]
    subprocess.run(build, cwd=folder, check=True)
    (folder / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        (folder / f"corpus/{number}").write_bytes(seed)
    result = subprocess.run(
        ["./fuzzer", "-seed=1", f"-runs={RUNS}", "-reload=0", "corpus"],
        cwd=folder,
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert result.returncode == 0, result.stderr[-5000:]
    return set(map(bytes.fromhex, result.stdout.split()))


def valid_signatures(scheme):
    if scheme in samples.SLH_DSA:
        return [samples.slh_dsa(scheme)]
    middling = sorted(
        (signed for signed in samples.every_type().values() if signed.scheme == scheme),
        key=lambda signed: abs(len(signed.signature) - 2500),
    )
    return [samples.quick(scheme), *middling[:3]]


@pytest.mark.slow
@pytest.mark.parametrize("scheme", [*samples.SCHEMES, *samples.SLH_DSA])
def test_verifier(tmp_path, core, scheme):
    seeds = {
        bytes([len(key), len(message)]) + key + message + signature
        for _, key, message, signature in valid_signatures(scheme)
    }
    assert fuzz(tmp_path, core, "signature", sorted(seeds), f"-DSCHEME=mkb_{scheme}") == seeds


def test_image_parser(tmp_path, core):
    genuine = {scheme: samples.image(scheme) for scheme in (*samples.SCHEMES, "slh_dsa_128s")}
    rows = (
        f"{{&mkb_{scheme}, (const uint8_t[]){{{', '.join(map(str, key))}}}, {len(key)}}},"
        for scheme, (key, _) in genuine.items()
    )
    (tmp_path / "keys.h").write_text(f"static const struct mkb_key keys[] = {{{''.join(rows)}}};")
    slots = [slot for _, slot in genuine.values()]
    forged = images.forgeries(genuine["lms"][1], samples.image("lms", seed=3)[1])
    accepted = fuzz(tmp_path, core, "image", [*slots, *forged.values()], "-I.")

    assert accepted >= set(slots)
    hashed = images.split(slots[0])[0]
    signatures = {images.split(slot)[1][-1] for slot in slots}
    for body, tlvs in map(images.split, accepted):
        assert body == hashed
        assert signatures.intersection(tlvs)
