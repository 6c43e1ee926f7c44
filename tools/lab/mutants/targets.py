# SPDX-License-Identifier: Apache-2.0
"""Which files are mutated, and which tests are to notice. Those marked slow are left out."""

from dataclasses import dataclass
from pathlib import Path

from .. import ROOT


@dataclass(frozen=True)
class Target:
    patterns: list[str]
    # pytest's arguments. A test of C must get its program from lab.programs, before each run.
    tests: list[str]

    def paths(self) -> list[Path]:
        return [path for pattern in self.patterns for path in sorted(ROOT.glob(pattern))]


GMSS = ["gmss", "gmss_hash", "gmss_round", "gmss_sign", "gmss_state", "gmss_type"]
AROUND_GMSS = ["gmss_stored", "poly1305", "seal", "signer", "signer_text", "wipe_stack"]
SIGNER = [
    f"tests/signer/test_{name}.py"
    for name in ("gmss", "resets", "sealing", "device_signer", "traversal")
]
LONG_SIGNER_TESTS = [
    *("reboot", "to_the_80", "eight_layers", "within_a_lap", "cut_at", "full_ring", "skip"),
    *("test_traversal", "the_releases", "changes_no_signature", "scrambled", "than_twice"),
]

TARGETS = [
    Target(["modules/merkleboot/image/*.[ch]"], ["tests/core/test_image_bounds.py"]),
    Target(
        ["modules/merkleboot/verify/*.[ch]"],
        [
            *(
                f"tests/core/test_{name}.py"
                for name in ("verify", "verify_faults", "slh_dsa_verify")
            ),
            "tests/core/test_zots.py::test_verifier_refuses_a_signer_that_ignores_a_restriction",
            "tests/core/test_zots.py::test_encoder_equals_the_model[z4_l45]",
            "tests/core/test_zots.py::test_the_papers_toy_example_with_its_checksum_corrected",
            "tests/core/test_image_bounds.py",
        ],
    ),
    Target(
        ["tools/merkleboot/keystore/*.py"],
        [
            "tests/keystore",
            "tests/tool/test_key_names.py::test_file_left_in_wal_mode_returns_to_a_rollback_journal",
            "tests/tool/test_key_names.py::test_key_with_a_hard_link_is_read_but_not_written",
        ],
    ),
    Target(["modules/merkleboot/store/*.[ch]"], ["tests/signer/test_store.py"]),
    Target(
        [f"modules/merkleboot/sign/{name}.[ch]" for name in (*GMSS, "lms_ots", "traversal")],
        [
            *SIGNER,
            "-k",
            "test_gmss or altered_note or taller or disturbed or version_2 or 10-4 or whole_tree",
        ],
    ),
    Target(
        [f"modules/merkleboot/sign/{name}.[ch]" for name in AROUND_GMSS],
        [*SIGNER, "-k", f"not ({' or '.join(LONG_SIGNER_TESTS)})"],
    ),
]
