# SPDX-License-Identifier: Apache-2.0
"""XMSS and XMSS^MT as RFC 8391 and SP 800-208 write them, sharing nothing with the product."""

import hashlib
import struct

PREFIX_SIZES = {32: 32, 24: 4}
_LAYERED = [(10, 2), (5, 4), (20, 2), (10, 4), (5, 8), (20, 3), (10, 6), (5, 12)]
# scheme: type number: (n, height of one tree, layers)
TYPES = {
    "xmss": {
        first + row: (n, height, 1)
        for first, n in ((0x01, 32), (0x0D, 24))
        for row, height in enumerate((10, 16, 20))
    },
    "xmssmt": {
        first + row: (n, *shape)
        for first, n in ((0x01, 32), (0x21, 24))
        for row, shape in enumerate(_LAYERED)
    },
}


class Tree:
    def __init__(self, seed, layer=0, number=0):
        self.n = len(seed)
        self.seed = seed
        self.place = struct.pack(">IQ", layer, number)

    def hash(self, domain, *parts):
        prefix = domain.to_bytes(PREFIX_SIZES[self.n], "big")
        return hashlib.sha256(prefix + b"".join(parts)).digest()[: self.n]

    def masked(self, domain, address, *nodes):
        key, *masks = (
            self.hash(3, self.seed, self.place, struct.pack(">5I", *address, i))
            for i in range(len(nodes) + 1)
        )
        data = int.from_bytes(b"".join(nodes), "big") ^ int.from_bytes(b"".join(masks), "big")
        return self.hash(domain, key, data.to_bytes(self.n * len(nodes), "big"))

    def chain(self, value, leaf, chain, start, end):
        for step in range(start, end):
            value = self.masked(0, (0, leaf, chain, step), value)
        return value

    def digest(self, randomizer, root, index, message):
        return self.hash(2, randomizer, root, index.to_bytes(self.n, "big"), message)

    def root(self, ends, leaf, path):
        row, height = ends, 0
        while len(row) > 1:
            parents = [
                self.masked(1, (1, leaf, height, i), row[2 * i], row[2 * i + 1])
                for i in range(len(row) // 2)
            ]
            row, height = parents + row[2 * len(parents) :], height + 1
        node = row[0]
        for height, sibling in enumerate(path):
            pair = (sibling, node) if leaf >> height & 1 else (node, sibling)
            node = self.masked(1, (2, 0, height, leaf >> height + 1), *pair)
        return node


def digits(digest):
    checksum = sum(15 - int(digit, 16) for digit in digest.hex())
    return [int(digit, 16) for digit in f"{digest.hex()}{checksum:03x}"]


def verify(key, message, signature):
    """For XMSS, of one tree."""
    n, height, _ = TYPES["xmss"][int.from_bytes(key[:4], "big")]
    tree, root, leaf = Tree(key[4 + n :]), key[4 : 4 + n], int.from_bytes(signature[:4], "big")
    randomizer, *nodes = (signature[at : at + n] for at in range(4, len(signature), n))
    starts = digits(tree.digest(randomizer, root, leaf, message))
    ends = [tree.chain(nodes[i], leaf, i, start, 15) for i, start in enumerate(starts)]
    path = nodes[len(ends) :]
    return len(path) == height and tree.root(ends, leaf, path) == root


def steps(key, index, randomizer, message):
    """Count the chain steps that verifying takes in the lowest layer."""
    n = len(randomizer)
    digest = Tree(key[4 + n :]).digest(randomizer, key[4 : 4 + n], index, message)
    return sum(15 - digit for digit in digits(digest))


def invent(random, scheme, code, index, message):
    """Return (key, signature) for any index of any height, by making up the rest of each tree."""
    n, height, layers = TYPES[scheme][code]
    seed, randomizer = random.randbytes(n), random.randbytes(n)
    levels = []
    for layer in range(layers):
        number, leaf = divmod(index >> height * layer, 1 << height)
        tree = Tree(seed, layer, number)
        starts = [random.randbytes(n) for _ in range(2 * n + 3)]
        path = [random.randbytes(n) for _ in range(height)]
        root = tree.root([tree.chain(x, leaf, i, 0, 15) for i, x in enumerate(starts)], leaf, path)
        levels.append((tree, leaf, starts, path, root))

    index_size = 4 if scheme == "xmss" else (height * layers + 7) // 8
    parts = [index.to_bytes(index_size, "big"), randomizer]
    signed = tree.digest(randomizer, root, index, message)
    for tree, leaf, starts, path, root in levels:
        parts += [tree.chain(starts[i], leaf, i, 0, d) for i, d in enumerate(digits(signed))]
        parts += path
        signed = root
    return code.to_bytes(4, "big") + signed + seed, b"".join(parts)
