# SPDX-License-Identifier: Apache-2.0
"""Valid signatures that the product did not make: the public vectors, and the models'."""

import hashlib
import random
from functools import cache
from itertools import cycle, product
from typing import NamedTuple

import images
import lms_model
import xmss_model
from lab import cases
from support import FIXTURES, records

TLV_TYPES = {"xmss": 0x4DA0, "xmssmt": 0x4DA1, "lms": 0x26, "hss": 0x4DA2, "zots": 0x4DA3}
SCHEMES = list(TLV_TYPES)
# A model cannot invent these, because the message's digest depends on the root.
SLH_DSA = {"slh_dsa_128s": "slh-dsa-128s", "slh_dsa_128f": "slh-dsa-128f"}


class Signed(NamedTuple):
    scheme: str
    key: bytes
    message: bytes
    signature: bytes

    def case(self, good_reads=cases.NEVER, **changes):
        scheme, *fields = self._replace(**changes)
        return cases.verify(*fields, good_reads, scheme=scheme)


def _unhex(record, *fields):
    return (bytes.fromhex(record[field].strip('"')) for field in fields)


def public(folder):
    """Return every signature in the folder of vectors, by name."""
    found = {}
    for scheme, name in (("xmss", "xmss_verify"), ("hss", "hss_lms_verify")):
        first = "Params" if scheme == "xmss" else "PublicKey"
        for number, record in enumerate(records(folder / f"botan/{name}.vec", first)):
            fields = _unhex(record, "PublicKey", "Msg", "Signature")
            found[f"{name} {number}"] = Signed(scheme, *fields)
    for path in sorted(folder.glob("liboqs/*.rsp")):
        (record,) = records(path, "msg" if path.name.startswith("LMS") else "pk")
        key, message, signature = _unhex(record, "pk", "msg", "sm")
        scheme = path.name.split("-")[0].lower()
        if path.name.startswith("LMS"):
            scheme = "lms" if len(key) == 56 else "hss"
        found[path.stem] = Signed(scheme, key, message, signature)
    for path in sorted(folder.glob("acvp-lms/*_pk.bin")):
        stem = path.name.removesuffix("_pk.bin")
        parts = (path.with_name(f"{stem}_{part}.bin") for part in ("pk", "msg", "sig"))
        found[stem] = Signed("lms", *(part.read_bytes() for part in parts))
    return found


def invent(rng, scheme, shape, index, message):
    """`shape` is a type number for XMSS and XMSS^MT, a tree for LMS and z-OTS, a list for HSS."""
    if scheme == "hss":
        key, signature = lms_model.invent_hss(rng, shape, index, message)
    elif scheme in ("lms", "zots"):
        key, signature = shape.invent(rng, index, message)
    else:
        key, signature = xmss_model.invent(rng, scheme, shape, index, message)
    return Signed(scheme, key, message, signature)


@cache
def every_type():
    """Return a signature of each type that has no public vector above leaf 0, by name."""
    rng = random.Random(1)
    shapes = [
        (scheme, code, height * layers)
        for scheme, types in xmss_model.TYPES.items()
        for code, (_, height, layers) in types.items()
    ]
    for one_time, height in zip(lms_model.ZOTS_SETS, cycle(lms_model.HEIGHTS)):
        shapes.append(("zots", lms_model.Tree(height, one_time), height))
    for (n, w), height in zip(product((32, 24), range(1, 11)), cycle(range(2, 21))):
        shapes.append(("hss", [lms_model.tree(n, height, w)], height))
    for n, w in product((32, 24), (1, 2, 4, 8)):
        shapes.append(("lms", lms_model.tree(n, 25, w), 25))
    shapes.append(("hss", [lms_model.tree(24, 10, 1 + layer % 3) for layer in range(8)], 80))
    shapes.append(("hss", [lms_model.tree(32, 25, 2), lms_model.tree(32, 2, 3)], 27))
    found = {}
    for number, (scheme, shape, bits) in enumerate(shapes):
        index = (1 << bits) - 1 if number % 2 else rng.randrange(1 << bits)
        message = rng.randbytes(rng.randrange(200))
        found[f"{scheme} {shape} at {index}"] = invent(rng, scheme, shape, index, message)
    return found


QUICK_SHAPES = {
    "xmss": 0x0D,
    "xmssmt": 0x21,
    "lms": lms_model.tree(32, 5, 4),
    "hss": [lms_model.tree(24, 5, 4), lms_model.tree(24, 3, 3), lms_model.tree(24, 5, 2)],
    "zots": lms_model.Tree(5, lms_model.ZOTS_SETS[2]),
}


@cache
def quick(scheme, message=b"a message", seed=2):
    """Return a signature that is cheap to verify."""
    return invent(random.Random(seed), scheme, QUICK_SHAPES[scheme], 21, message)


def slh_dsa(scheme):
    """Return a fixture, which test_slh_dsa.py shows to be the bytes of two outside signers."""
    names = (f"{SLH_DSA[scheme]}.pub", "blob.txt", f"blob.{SLH_DSA[scheme]}.sig")
    return Signed(scheme, *((FIXTURES / name).read_bytes() for name in names))


def image(scheme, seed=2):
    """Return a key, and the fixture image with only that key's signature."""
    if scheme in SLH_DSA:
        return slh_dsa(scheme).key, (FIXTURES / f"image.{SLH_DSA[scheme]}.bin").read_bytes()
    hashed, (digest, *_) = images.split((FIXTURES / "image.bin").read_bytes())
    counter = b"12345678" if scheme in xmss_model.TYPES else b""
    _, key, _, signature = quick(scheme, digest[1] + counter, seed)
    ours = [
        (images.KEYHASH, hashlib.sha256(key).digest()),
        (TLV_TYPES[scheme], signature + counter),
    ]
    return key, images.join(hashed, [digest, *ours])
