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
            "tests/core/test_zots.py::test_encoder_equals_the_model",
            "tests/core/test_zots.py::test_the_papers_toy_example_with_its_checksum_corrected",
            "tests/core/test_image_bounds.py",
        ],
    ),
    Target(["modules/merkleboot/store/*.[ch]"], ["tests/signer/test_store.py"]),
    Target(
        ["modules/merkleboot/sign/traversal.[ch]"],
        [
            "tests/signer/test_traversal.py",
            "tests/signer/test_gmss.py",
            "-k",
            "not 16 and not call",
        ],
    ),
    Target(
        ["modules/merkleboot/sign/[!t]*.[ch]"],
        [
            *(f"tests/signer/test_{name}.py" for name in ("gmss", "resets", "sealing")),
            "tests/signer/test_device_signer.py",
            *("-k", "not (reboot or 80 or eight_layers or within_a_lap or cut_at or full_ring)"),
        ],
    ),
]
