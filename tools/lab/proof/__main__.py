# SPDX-License-Identifier: Apache-2.0
"""Runs the proofs, and fails if any property is left unproved."""

import argparse
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from .frama_c import Proof, prove
from .proofs import PROOFS


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/run prove", description=__doc__)
    parser.add_argument("words", nargs="*", help="only the proofs with all of these in their name")
    parser.add_argument("--verbose", action="store_true", help="print Frama-C's log")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    chosen = [proof for proof in PROOFS if set(options.words) <= set(str(proof).split())]
    if not chosen:
        parser.error(f"the proofs are: {', '.join(map(str, PROOFS))}")

    def holds(proof: Proof) -> bool:
        start = time.monotonic()
        outcome = prove(proof)
        verdict = "NOT PROVED" if outcome.unproved else "proved"
        lines = [outcome.log] * options.verbose + outcome.unproved
        lines.append(f"{proof}: {verdict} in {time.monotonic() - start:.0f} s")
        print("\n".join(lines), flush=True)
        return not outcome.unproved

    with ThreadPoolExecutor(options.jobs) as pool:
        proved = sum(pool.map(holds, chosen))
    print(f"{proved} of {len(chosen)} proofs hold")
    sys.exit(proved != len(chosen))


main()
