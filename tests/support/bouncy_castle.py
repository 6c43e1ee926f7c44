# SPDX-License-Identifier: Apache-2.0
"""Bouncy Castle as a peer. Schemes are "lms", "hss", "xmss" and "xmssmt"; keys are raw.

Java takes seconds to start, so each call takes a list.
"""

from pathlib import Path

from lab.peers import java

PEER = Path(__file__).with_name("Peer.java")


def _ask(requests):
    with java.running(PEER) as ask:
        return [ask(*request) for request in requests]


def verify(cases):
    """Return True or False for each (scheme, key, message, signature)."""
    return [answer == ["true"] for answer in _ask(("verify", *case) for case in cases)]


def sign(requests):
    """Return (key, signatures) for each (scheme, types, message, ascending indices).

    `types` is the type number of an XMSS key, or both of each LMS level's from the top, as bytes.
    The keys come from a fixed seed.
    """
    answers = _ask(("sign", *request[:3], *request[3]) for request in requests)
    return [(bytes.fromhex(key), list(map(bytes.fromhex, rest))) for key, *rest in answers]
