# SPDX-License-Identifier: Apache-2.0
"""The engine of each type of key."""

from ..schemes.keytypes import KeyType
from .engine import Engine, TreeEngine
from .gmss_engine import GmssEngine
from .slh_dsa_engine import SlhDsaEngine


def engine_class(key_type: KeyType) -> type[Engine]:
    if key_type.scheme.is_stateless:
        return SlhDsaEngine
    return GmssEngine if key_type.gmss else TreeEngine
