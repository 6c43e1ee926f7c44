# SPDX-License-Identifier: Apache-2.0
"""GMSS: key types whose signatures are HSS, and the state of the C signer that makes them.

Buchmann, Dahmen, Klintsevich, Okeya and Vuillaume, "Merkle Signatures with Virtually Unlimited
Signature Capacity".
"""

import dataclasses
import re

from .. import _native
from ..plumbing.parallel import progress
from .lms import HSS, LMS, ONE_TIME_TYPES, lms_type, tree_code, winternitz_code
from .publickey import PublicKey
from .scheme import KeyType

MAX_BITS = 80
NAME = re.compile(r"gmss-m(24|32)(?:-h(?:[2-9]|1[0-9]|20)w(?:[1-9]|10)){1,8}")
NAME_RULE = (
    "gmss-m24 or gmss-m32, then -hHwW for each of 1 to 8 layers from the top:"
    f" heights 2 to 20, at most {MAX_BITS} in all, and widths 1 to 10"
)
EXAMPLES = (
    "gmss-m24-h8w4-h4w2",
    "gmss-m32-h10w4-h5w4",
    "gmss-m32-h10w4-h10w4",
    "gmss-m32" + "-h10w4" * 8,
)
SEED_SIZE = 32
INDEX_SIZE = 12
# Between two of these, Python can show progress and see an interrupt.
SLICE_HASHES = 1 << 18


def find_type(name: str) -> KeyType | None:
    if not (match := NAME.fullmatch(name)):
        return None
    n, layers = int(match[1]), [(int(h), int(w)) for h, w in re.findall(r"h(\d+)w(\d+)", name)]
    top = lms_type(len(layers), tree_code(n, layers[0][0]), winternitz_code(n, layers[0][1]))
    if top is None or sum(height for height, _ in layers) > MAX_BITS:
        return None
    # One layer of a standard height and width is LMS, since its PEM is the same.
    size = top.signature_size or _native.gmss_sizes(name)[1]
    return dataclasses.replace(top, name=name, signature_size=size, gmss=tuple(layers))


def may_be_gmss(key: PublicKey) -> bool:
    """A public key does not tell more."""
    return key.type.scheme in (HSS, LMS)


def public_of(key_type: KeyType, state: bytes) -> PublicKey:
    return PublicKey(key_type, _native.gmss_describe(state)[0][-key_type.public_key_size :])


def index_of(state: bytes) -> int:
    return int.from_bytes(_native.gmss_describe(state)[1], "big")


def is_ready(state: bytes) -> bool:
    return _native.gmss_describe(state)[2]


def grow(key_type: KeyType, state: bytes) -> bytes:
    trees = [
        ONE_TIME_TYPES[winternitz_code(key_type.n, width)].chains << width + height
        for height, width in key_type.gmss
    ]
    # About: a new key has two trees on every layer but the top one.
    with progress(2 * sum(trees) - trees[0], "hashes") as count:
        while not is_ready(state):
            state = _native.gmss_grow(state, SLICE_HASHES)
            count(SLICE_HASHES)
    return state
