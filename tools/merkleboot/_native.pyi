# SPDX-License-Identifier: Apache-2.0
"""The C core."""

from typing import TypeAlias

# The type of the scheme's TLV with its variant from bit 16, and a raw public key.
_Key: TypeAlias = tuple[int, bytes]
# A key and its secret.
_Signer: TypeAlias = tuple[_Key, bytes]
# Layer and number.
_Tree: TypeAlias = tuple[int, int]
# Its keys, each with a mask of images; a mask of the revoked ones; whether it decrypts,
# decompresses and is stock; an image's room; and the address and size of its RAM for images.
_Bootloader: TypeAlias = tuple[
    tuple[tuple[_Key, int], ...], int, bool, bool, bool, int, tuple[int, int]
]

OK: int
UNSIGNED: int
INVALID_SIGNATURE: int
DIGEST: int
PLACEMENT: int
REVOCATION: int
RAM_COPY: int

def select_sha256(allow_cpu: bool, /) -> str:
    """Use the CPU's SHA instructions (the default) or portable C; return the choice's name."""

def result_text(result: int, /) -> str: ...
def verify(key: _Key, message: bytes, signature: bytes, /) -> int: ...
def verify_image(key: _Key, image: bytes, /) -> int:
    """Return the verdict of a bootloader that holds this key."""

def authenticate(image: bytes, digest: bytes, key: _Key = ..., /) -> int:
    """As a bootloader with the digest's hash. Without a key, the best verdict is UNSIGNED."""

def boot_verify(
    bootloader: _Bootloader, image_and_slot: tuple[int, int], image: bytes, digest: bytes, /
) -> tuple[int, int, int]:
    """Return the verdict, and masks of the key whose signature counts and of those it revokes."""

def list_tlvs(image: bytes, protected: bool, /) -> list[tuple[int, bytes]]:
    """Return (type, value) for each TLV of one area, or raise ValueError with the cause."""

def xmss_leaves(signer: _Signer, tree: _Tree, first: int, count: int, /) -> bytes: ...
def xmss_parents(
    signer: _Signer, tree: _Tree, height: int, first: int, children: bytes, /
) -> bytes: ...
def xmss_search(
    signer: _Signer, index: int, digest: bytes, first: int, count: int, /
) -> tuple[int, int]:
    """Return (the verifier's chain steps, counter) for the best of `count` counters."""

def xmss_sign(signer: _Signer, index: int, message: bytes, /) -> bytes:
    """Return a signature up to its first authentication path."""

def xmss_sign_root(signer: _Signer, tree: _Tree, leaf: int, root: bytes, /) -> tuple[bytes, bytes]:
    """Return a one-time signature, and the leaf that a verifier computes from it."""

def slh_dsa_choose(signer: _Signer, message: bytes, /) -> tuple[bytes, int, int, list[int]]:
    """Return the randomizer, and the bottom tree, its leaf and the FORS leaves that it chooses."""

def slh_dsa_leaves(signer: _Signer, tree: _Tree, first: int, count: int, /) -> bytes: ...
def slh_dsa_parents(
    signer: _Signer, tree: _Tree, height: int, first: int, children: bytes, /
) -> bytes: ...
def slh_dsa_sign_root(signer: _Signer, tree: _Tree, leaf: int, root: bytes, /) -> bytes: ...
def slh_dsa_fors_tree(signer: _Signer, tree: _Tree, leaf: int, fors_leaf: int, /) -> bytes:
    """Return a FORS leaf's secret, its path and its tree's root."""

def slh_dsa_fors_key(signer: _Signer, tree: _Tree, leaf: int, roots: bytes, /) -> bytes: ...
def lms_leaves(signer: _Signer, first: int, count: int, /) -> bytes: ...
def lms_parents(signer: _Signer, height: int, first: int, children: bytes, /) -> bytes: ...
def lms_search(
    signer: _Signer, leaf: int, randomizer: bytes, message: bytes, count: int, /
) -> tuple[int, bytes] | None:
    """Return (the verifier's chain steps, randomizer) for the best of `count` variants, if any."""

def lms_sign(signer: _Signer, leaf: int, randomizer: bytes, message: bytes, /) -> bytes:
    """Return a signature up to its authentication path."""

def gmss_sizes(type_name: str, /) -> tuple[int, int, int, int]:
    """Return the sizes of the state, a signature, its upper part, and the public key."""

def gmss_seed(type_name: str, seed: bytes, /) -> bytes: ...
def gmss_grow(state: bytes, hashes: int, /) -> bytes: ...
def gmss_describe(state: bytes, /) -> tuple[bytes, bytes, bool]:
    """Return the HSS public key, the next index in 12 bytes, and whether it is fully grown."""

def gmss_sign(state: bytes, message: bytes, /) -> tuple[bytes, bytes]:
    """Return a signature, and the state that must be stored before it is released."""

def gmss_upper_leaf(lms_key: bytes, link: bytes, /) -> bytes:
    """Return the leaf that verifying a link yields: an LMS signature, then the key it signs."""

def gmss_skip(state: bytes, index: bytes, /) -> bytes: ...
def gmss_misfit(
    name: str, sector_size: int, sector_count: int, write_size: int, erased_value: int, /
) -> str | None: ...
def gmss_provision(
    state: bytes, sector_size: int, sectors: int, write_size: int, erased_value: int, /
) -> bytes:
    """Return the contents of a partition that holds this state."""
