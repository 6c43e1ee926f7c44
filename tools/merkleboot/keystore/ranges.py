# SPDX-License-Identifier: Apache-2.0
"""Giving up indices without signing: for good, or to another key file."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from ..errors import MerklebootError, UsageError
from ..image import signatures
from . import handover, keyformat
from .engines import engine_class
from .keyfile import KeyFile, Purpose


def _check_has_indices(key: KeyFile) -> None:
    if key.public.type.scheme.is_stateless:
        raise MerklebootError(
            f"{key.path}: a stateless key has no indices; any copy of it can sign"
        )


def advance(key: KeyFile, to: int, after: Sequence[Path]) -> None:
    """Move past the state record, past every index below `to`, and past the images."""
    _check_has_indices(key)
    end = key.row.end_index
    if not 0 <= to <= end:
        raise MerklebootError(f"{key.path}: index {to} is outside its range, which ends at {end}")
    for path in after:
        for _, signature in signatures.released(path, {key.public: str(key.path)}):
            if signature.index >= end:
                raise MerklebootError(
                    f"{path}: signed from another file of this key than {key.path}"
                )
            to = max(to, signature.index + 1)

    skip = engine_class(key.public.type).skipper(key)
    with key.locked(may_be_stale=True) as update:
        to = max(to, update.floor)
        if to <= key.row.next_index:
            # The index may stem from a killed command, whose journal could still take it back.
            update.commit_in_place()
        else:
            skip(update, Purpose("advance"), to)


def split(key: KeyFile, target: Path, count: int) -> None:
    """Move the next `count` indices, or for XMSS^MT a few more, into a new key file."""
    _check_has_indices(key)
    if count < 1:
        raise UsageError("a split moves at least one signature")
    key_type = key.public.type
    if objection := engine_class(key_type).objection_to_split:
        raise MerklebootError(f"{key.path}: {objection}")
    command = f"split -n {count}"
    if handover.resume(key, target, command):
        return
    # A border between two leaves of the top tree leaves no upper leaf to both files.
    unit = key_type.capacity >> key_type.height

    with handover.sending(key, target, command) as sender, key.locked() as update:
        update.check_can_spend()
        row = key.row
        border = row.next_index + count
        border += -border % unit
        if border >= row.end_index:
            most = max(row.remaining - unit, 0)
            raise MerklebootError(f"{key.path}: can give away {most} signatures, and no more")
        part = dataclasses.replace(row, first_index=row.next_index, end_index=border, moved=0)
        missing = keyformat.APPLICATION_ID_OFFSET, keyformat.APPLICATION_ID
        with (
            sender.drafting(update, border, *missing) as draft,
            keyformat.in_memory(target, row.images_only) as db,
        ):
            update.trees.copy_to(db)
            keyformat.save(db, part, draft, is_usable=False)
        update.commit(Purpose("split", target.name), border)
