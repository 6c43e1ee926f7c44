# SPDX-License-Identifier: Apache-2.0
"""The engine of each type of key."""

from ..schemes.scheme import KeyType, State
from .engine import Engine, TreeEngine
from .gmss_engine import GmssEngine
from .slh_dsa_engine import SlhDsaEngine

ENGINES: dict[State, type[Engine]] = {
    State.NONE: SlhDsaEngine,
    State.INDEX: TreeEngine,
    State.TRAVERSAL: GmssEngine,
}


def engine_class(key_type: KeyType) -> type[Engine]:
    return ENGINES[key_type.state]
