# SPDX-License-Identifier: Apache-2.0
"""The table of schemes, and their key types by name.

A new scheme is a module with a subclass of Scheme, and an entry here.
"""

from ..errors import UsageError
from . import gmss, lms, slh_dsa, xmss
from .scheme import KeyType, Scheme

SCHEMES: tuple[Scheme, ...] = (
    xmss.XMSS,
    xmss.XMSSMT,
    lms.LMS,
    lms.ZOTS,
    lms.HSS,
    slh_dsa.SLH_DSA_S,
    slh_dsa.SLH_DSA_F,
)
KEY_TYPES = {each.name: each for scheme in SCHEMES for each in scheme.key_types}


def find(name: str) -> KeyType | None:
    return KEY_TYPES.get(name) or gmss.find_type(name)


def by_name(name: str) -> KeyType:
    """Return a type that can sign."""
    key_type = find(name.lower())
    if key_type is None:
        is_gmss = name.lower().startswith("gmss")
        hint = f"write {gmss.NAME_RULE}" if is_gmss else "'merkleboot types' lists them"
        raise UsageError(f"unknown key type '{name}'; {hint}")
    if not key_type.can_sign:
        raise UsageError(f"{key_type.name} can be verified, but keygen cannot make such a key")
    return key_type


def signing_types() -> list[KeyType]:
    """Return every type that can sign, and of GMSS some examples."""
    return [each for each in KEY_TYPES.values() if each.can_sign] + [*map(by_name, gmss.EXAMPLES)]
