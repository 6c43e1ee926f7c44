# SPDX-License-Identifier: Apache-2.0
"""The proofs can fail. `tools/run prove` shows that they hold."""

import shutil

import pytest

from lab.proof.frama_c import prove
from lab.proof.proofs import PROOFS
from lab.sources import CORE

pytestmark = pytest.mark.slow

PLANTED = {
    "an overflow": (
        "policy int32",
        ("image/policy.c", "wanted[MKB_SHA256_SIZE]", "wanted[MKB_SHA256_SIZE - 1]"),
        r"\valid",
    ),
    "a failed read that is used": (
        "policy int32",
        ("image/format.c", "return MKB_ERR_READ;", ""),
        r"\initialized",
    ),
    # For this one Eva counts no alarm.
    "a broken precondition": (
        "xmss_hash int32",
        ("verify/xmss_hash_tuned.c", "pad_96(value);", ""),
        "hash_model.h",
    ),
    "a shift that only 16 bits cannot take": (
        "compress int16",
        ("hash/bytes.h", "(uint32_t)p[0] << 24", "(unsigned int)p[0] << 24"),
        "24 < 16",
    ),
    "no bound on a read's size": (
        "source int32",
        ("verify/verify.c", "size <= source->size - position", "true"),
        r"\valid_read",
    ),
    "a check that nothing passes": (
        "source int32",
        ("verify/verify.c", "source->read == again", "source->read != again"),
        "Dead",
    ),
}


def unproved(folder, name, file, old, new, *options):
    (proof,) = (proof for proof in PROOFS if str(proof) == name)
    core = shutil.copytree(CORE, folder / "a module")
    text = (core / file).read_text()
    assert text.count(old) == 1
    (core / file).write_text(text.replace(old, new))
    return "\n".join(prove(proof, core, options).unproved)


@pytest.mark.parametrize(("name", "fault", "complaint"), PLANTED.values(), ids=PLANTED)
def test_a_planted_fault_fails_its_proof(tmp_path, name, fault, complaint):
    assert complaint in unproved(tmp_path, name, *fault)


def test_a_signature_that_ends_past_the_slot_fails_the_proof_of_bounds(tmp_path):
    fault = "image/policy.c", "signature->size = tlv->size;", "signature->size = tlv->size + 1U;"
    only = "-wp-fct", "take_compressed_signature", "-wp-timeout", "3"
    assert "in_slot(&" in unproved(tmp_path, "bounds int32", *fault, *only)
