# SPDX-License-Identifier: Apache-2.0
"""SLH-DSA signing on the host: what kept trees save, and our time beside two other signers'.

All signers have the same key, in memory, and take turns at each message, so that a busy machine
slows them alike. The peers use one thread. The ratios are of CPU time, summed over our threads.
"""

import importlib
import os
import time
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

import merkleboot
from merkleboot.keystore.keyfile import KeyFile
from merkleboot.schemes.slh_dsa import SlhDsaSigner
from merkleboot.schemes.trees import Tree

from ..peers import java

# How many signatures are timed. Java first makes as many to compile its hot code.
RUNS = {"slh-dsa-sha2-128s": 9, "slh-dsa-sha2-128f": 45}


class OnceSigner(SlhDsaSigner):
    """Soto Landa et al.'s signer, which keeps nothing, and so builds the top tree too."""

    def build_trees(self, trees: Sequence[Tree]) -> list[list[bytes]]:
        return super().build_trees([*trees, Tree.top(self.public.type)])[:-1]


class TwiceSigner(OnceSigner):
    """Soto Landa et al.'s baseline: each tree is built for its root, and again for its path."""

    def build_trees(self, trees: Sequence[Tree]) -> list[list[bytes]]:
        for_roots, for_paths = super().build_trees(trees), super().build_trees(trees)
        return [[*rows[:-1], last[-1]] for rows, last in zip(for_paths, for_roots, strict=True)]


class Timings:
    """Seconds, for each signer's name."""

    def __init__(self) -> None:
        self.clock: dict[str, list[float]] = defaultdict(list)
        self.cpu: dict[str, list[float]] = defaultdict(list)
        self.restart()

    def restart(self) -> None:
        self._start = time.perf_counter(), time.process_time()

    def lap(self, name: str) -> None:
        self.clock[name].append(time.perf_counter() - self._start[0])
        self.cpu[name].append(time.process_time() - self._start[1])
        self.restart()


def _measure(ask: java.Ask, path: Path, runs: int) -> Timings:
    key = KeyFile(path)
    name, secret = key.public.type.name, key.secret + key.public.raw
    ours = deque(kind(key.public, key.secret) for kind in (SlhDsaSigner, OnceSigner, TwiceSigner))
    top = ours[0].build_rows(Tree.top(key.public.type))
    pqcrypto = importlib.import_module(f"pqcrypto.sign.{name.replace('-', '_')}")
    blob, out = path.with_suffix(".blob"), path.with_suffix(".sig")
    for _ in range(runs):
        ask("sign", name, secret, os.urandom(32))

    timings = Timings()
    for _ in range(runs):
        blob.write_bytes(message := os.urandom(32))
        theirs, nanoseconds = ask("sign", name, secret, message)
        timings.cpu["castle"].append(int(nanoseconds) / 1e9)
        timings.restart()
        hedged = pqcrypto.sign(secret, message)
        timings.lap("pqcrypto")
        made = {bytes.fromhex(theirs)}
        # The first of them finds the caches cold.
        ours.rotate()
        for signer in ours:
            made.add(signer.sign(top, message).to_bytes())
            timings.lap(type(signer).__name__)
        merkleboot.sign_blob(path, blob, out)
        timings.lap("file")
        if made != {out.read_bytes()} or not key.public.verifies(message, hedged):
            raise RuntimeError(f"{name}: the signers disagree")
    return timings


def report(folder: Path) -> Iterator[str]:
    with java.running(java.SLH_DSA_PEER) as ask:
        for name, runs in RUNS.items():
            merkleboot.generate_key(folder / f"{name}.key", name)
            timings = _measure(ask, folder / f"{name}.key", runs)
            cpu = {by: 1e3 * median(times) for by, times in timings.cpu.items()}
            clock = {by: 1e3 * median(times) for by, times in timings.clock.items()}
            ours, once, twice = cpu["SlhDsaSigner"], cpu["OnceSigner"], cpu["TwiceSigner"]
            yield (
                f"sign with {name}, CPU time: {ours:.1f} ms; pqcrypto: {cpu['pqcrypto']:.1f} ms;"
                f" Bouncy Castle {java.VERSION}: {cpu['castle']:.1f} ms;"
                f" ratio to the faster {min(cpu['pqcrypto'], cpu['castle']) / ours:.1f}"
            )
            yield (
                f"  by the clock: {clock['SlhDsaSigner']:.1f} ms, or {clock['file']:.1f} ms with"
                f" key file, verification and log; pqcrypto: {clock['pqcrypto']:.1f} ms"
            )
            yield (
                f"  each tree twice: {twice:.1f} ms; once saves {1 - once / twice:.0%},"
                f" and with the top tree kept {1 - ours / twice:.0%}"
            )
