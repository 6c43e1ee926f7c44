# SPDX-License-Identifier: Apache-2.0
"""Runs slices of the C core's work on every core."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn, TypeVar

from tqdm import tqdm

T = TypeVar("T")

# Bounds the memory for bookkeeping, however large the job.
MAX_SLICES = 1 << 14


if TYPE_CHECKING:
    _Tqdm = tqdm[NoReturn]
else:
    _Tqdm = tqdm


class _Bar(_Tqdm):
    """tqdm's own lock is shared with forks, so one that was killed could stop the others."""

    monitor_interval = 0


def _renew_lock() -> None:
    _Bar.set_lock(threading.RLock())


_renew_lock()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_renew_lock)


@contextmanager
def progress(total: int, unit: str) -> Iterator[Callable[[int], object]]:
    """Yield a function that counts work done. A terminal shows it as a bar."""
    with _Bar(total=total, unit=f" {unit}", unit_scale=True, leave=False, disable=None) as bar:
        yield bar.update


def map_slices(work: Callable[[int, int], T], total: int, least: int, unit: str) -> list[T]:
    """Return work(first, count) for consecutive slices of range(total), of `least` or more.

    `work` must release the interpreter's lock.
    """
    size = max(least, total // MAX_SLICES)
    slices = [(first, min(size, total - first)) for first in range(0, total, size)]
    results = []
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        futures = [pool.submit(work, *piece) for piece in slices]
        with progress(total, unit) as done:
            for future, (_, count) in zip(futures, slices, strict=True):
                results.append(future.result())
                done(count)
    finally:
        pool.shutdown(cancel_futures=True)
    return results
