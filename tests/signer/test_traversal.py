# SPDX-License-Identifier: Apache-2.0
"""Every path of a tree is right, and costs the leaves that were published.

The paper is Eisenbarth et al., "Faster Hash-Based Signatures with Bounded Leakage".
"""

import subprocess

import pytest

from lab import firmware, programs
from signer_rig import GCC, SOURCES
from support import INSTRUMENT, slow_except

WHOLE, BALANCED, BDS = range(3)
# Table 2 of Eisenbarth, von Maurich and Ye: leaves in all, and the most for one leaf, by H and K.
TABLE = {
    (10, 2): {BDS: (3586, 8), BALANCED: (1921, 4)},
    (10, 4): {BDS: (2946, 6), BALANCED: (1697, 3)},
    (10, 6): {BDS: (2018, 4), BALANCED: (1257, 2)},
    (16, 2): {BDS: (425986, 14), BALANCED: (221185, 7)},
    (16, 4): {BDS: (385026, 12), BALANCED: (206849, 6)},
    (16, 6): {BDS: (325634, 10), BALANCED: (178689, 5)},
}


def traverse(*numbers):
    sources = [SOURCES / "traversal_count.c", firmware.CORE / "sign/traversal.c"]
    program = programs.build([*GCC, *INSTRUMENT], sources)
    return tuple(map(int, subprocess.check_output([program, *map(str, numbers)]).split()))


@pytest.mark.parametrize(("height", "k"), TABLE)
def test_leaf_counts_equal_the_papers_table(height, k):
    assert {kind: traverse(kind, height, k) for kind in (BDS, BALANCED)} == TABLE[height, k]


@pytest.mark.parametrize("height", slow_except(range(17), range(6, 21)))
def test_every_height_that_the_signer_traverses(height):
    k = 4 + height % 2
    assert traverse(BALANCED, height, k)[1] == (height - k) // 2


@pytest.mark.parametrize("kind", [WHOLE, BALANCED])
@pytest.mark.parametrize("height", range(2, 6))
def test_a_whole_tree_computes_no_leaf_again(height, kind):
    assert traverse(kind, height, height) == (0, 0)
