# SPDX-License-Identifier: Apache-2.0
"""Moving indices from a key file into a new file, so that they are never in both, or in neither.

The new file is first written as a draft that lacks something without which it is of no use. One
commit gives up the indices and stores what is missing. From then on the work can be finished any
number of times, but only with that draft, which its renaming uses up.
"""

import hashlib
import logging
import os
import secrets
import signal
import threading
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..errors import MerklebootError
from ..plumbing import files
from ..schemes.scheme import State
from .keyfile import Handover, KeyFile, Update

INTERRUPTS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]

logger = logging.getLogger(__name__)


def _absolute(target: Path) -> Path:
    return Path(os.path.realpath(target.parent)) / target.name


def _draft_of(handover: Handover) -> Path:
    return handover.target.parent / handover.draft


def _advice(handover: Handover) -> str:
    return (
        f"{handover.target} is unfinished, and nothing is lost: keep {handover.draft} beside it,"
        f" and run '{handover.command}' again, with the same key and target"
    )


def _has_seeds(key: KeyFile) -> bool:
    """Whether what a draft lacks is secret. A GMSS key is provisioned, and any other is split."""
    return key.public.type.state is State.TRAVERSAL


@contextmanager
def _uninterrupted(target: Path) -> Iterator[None]:
    """Put off Ctrl-C and its like. Python lets only the main thread do so."""
    caught: list[int] = []

    def deliver() -> None:
        for number in caught:
            signal.raise_signal(number)

    with ExitStack() as stack:
        stack.callback(deliver)
        for number in INTERRUPTS if threading.current_thread() is threading.main_thread() else []:
            if (handler := signal.getsignal(number)) not in (None, signal.SIG_IGN):
                stack.callback(signal.signal, number, handler)
                signal.signal(number, lambda number, _frame: caught.append(number))
        yield
        if caught:
            logger.warning("%s: finished in spite of the interrupt", target)


def warn_of_unfinished(key: KeyFile) -> None:
    for handover in key.handovers():
        if os.path.lexists(_draft_of(handover)):
            logger.warning("%s", _advice(handover))


def resume(key: KeyFile, target: Path, command: str) -> bool:
    """Finish an earlier run for this target. If there is none, check that a new one may start."""
    files.check_new(target)
    for stored in key.handovers():
        # The folder may have been moved, or mounted elsewhere.
        handover = stored._replace(target=_absolute(target))
        if stored.target.name == target.name and _draft_of(handover).exists():
            if handover.command != command:
                raise MerklebootError(_advice(handover))
            if handover.missing and _has_seeds(key):
                # Asks for the passphrase, and checks it.
                key.vault.unseal(handover.missing, key.public)
            with _uninterrupted(target), _advising(handover):
                # The commit that we see may be one that a killed command's journal could undo.
                with key.locked() as update:
                    update.commit_in_place()
                _finish(key, handover)
            logger.warning("%s: finished what an interrupted command began", target)
            return True
    warn_of_unfinished(key)
    return False


@contextmanager
def _advising(handover: Handover) -> Iterator[None]:
    try:
        yield
    except (MerklebootError, OSError) as error:
        if not _draft_of(handover).exists():
            raise
        cause = MerklebootError.of(error) if isinstance(error, OSError) else error
        raise type(cause)(f"{cause}; {_advice(handover)}") from error


def _finish(key: KeyFile, handover: Handover) -> None:
    draft, target = _draft_of(handover), handover.target
    with key.locked() as update:
        # Another process may be finishing it too, so go by what is stored.
        for stored in update.handovers():
            if stored.draft == handover.draft and stored.missing:
                if key.row.next_index < stored.end:
                    raise key.damaged(f"it still holds the indices that it gave to {target}")
                packed = stored.missing
                if _has_seeds(key):
                    packed = key.vault.unseal(packed, key.public)
                try:
                    files.fill(draft, zlib.decompress(packed), stored.position)
                except zlib.error as error:
                    raise key.damaged(f"what it holds for {target} fails its checksum") from error
                # A device's seeds are gone from the key file before anybody can flash them.
                update.put_handover(handover._replace(missing=b""))
                update.commit_in_place()
    with key.locked():
        if draft.exists():
            files.check_new(target)
            # A link would refuse to replace, but a crash would leave a draft to deliver again.
            draft.rename(target)
            files.sync_folder(target.parent)
        elif not target.exists():
            raise MerklebootError(f"{draft}: deleted, and the indices for {target.name} with it")
    # Without its draft the row means nothing, so a full disk may keep it.
    with suppress(MerklebootError), key.locked() as update:
        update.drop_handover(handover)
        update.commit_in_place()


class Sender:
    def __init__(self, key: KeyFile, target: Path, command: str, stack: ExitStack) -> None:
        self._key = key
        self._name = target
        self._target = _absolute(target)
        self._command = command
        self._stack = stack
        self.handover: Handover | None = None

    @contextmanager
    def drafting(self, update: Update, end: int, position: int, missing: bytes) -> Iterator[Path]:
        """Yield an empty file for the indices below `end`.

        It must get its full size, but not `missing` at `position`.
        """
        key, folder = self._key, self._target.parent
        self._stack.enter_context(_uninterrupted(self._name))
        # Another process may have delivered it while we waited for the lock.
        files.check_new(self._name)
        owner = hashlib.sha256(key.public.raw + str(key.row.end_index).encode()).hexdigest()[:16]
        awaited = {handover.draft: handover for handover in update.handovers()}
        for draft in folder.glob(f".merkleboot-{owner}-*.part"):
            if draft.name not in awaited:
                draft.unlink()
            elif awaited[draft.name].target.name == self._target.name:
                raise MerklebootError(_advice(awaited[draft.name]))

        packed = zlib.compress(missing)
        if _has_seeds(key):
            packed = key.vault.seal(packed, key.public)
        draft = folder / f".merkleboot-{owner}-{secrets.token_hex(8)}.part"
        self.handover = Handover(draft.name, self._target, self._command, end, position, packed)
        try:
            draft.touch(0o600, exist_ok=False)
            yield draft
            files.sync_folder(folder)
        except OSError as error:
            raise MerklebootError(f"{self._name}: cannot be created: {error.strerror}") from error
        update.put_handover(self.handover)


@contextmanager
def sending(key: KeyFile, target: Path, command: str) -> Iterator[Sender]:
    """Surround the transaction that calls Sender.drafting(), and then commits the new index."""
    with ExitStack() as stack:
        sender = Sender(key, target, command, stack)
        try:
            yield sender
        except MerklebootError as error:
            if (handover := sender.handover) is None:
                raise
            if _has_moved(key, handover):
                raise type(error)(f"{error}; {_advice(handover)}") from error
            _draft_of(handover).unlink(missing_ok=True)
            raise type(error)(f"{error}; nothing has left {key.path}") from error
        assert sender.handover
        with _advising(sender.handover):
            _finish(key, sender.handover)


def _has_moved(key: KeyFile, handover: Handover) -> bool:
    """A commit that reports a failure may have happened. In doubt, the draft is needed."""
    try:
        return any(other.draft == handover.draft for other in key.handovers())
    except MerklebootError:
        return _draft_of(handover).exists()
