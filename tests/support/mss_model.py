# SPDX-License-Identifier: Apache-2.0
"""The scheme that docs/internals/leakage.md defines, slow and plain, over OpenSSL's AES."""

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

MESSAGE, LEAF, PARENT = range(3)


def aes(key, block):
    """Blocks are integers."""
    encryptor = Cipher(algorithms.AES(key.to_bytes(16, "big")), modes.ECB()).encryptor()
    return int.from_bytes(encryptor.update(block.to_bytes(16, "big")), "big")


def chain(node, steps):
    for _ in range(steps):
        node ^= aes(int.from_bytes(b"merkleboot chain", "big"), node)
    return node.to_bytes(16, "big")


def mjh(size, domain, data):
    data += b"\x80" + bytes(-(len(data) + 5) % 16) + len(data).to_bytes(4, "big")
    left, right = size << 120 | domain << 112, 0
    for start in range(0, len(data), 16):
        block = int.from_bytes(data[start : start + 16], "big")
        doubled = 2 * (aes(right ^ block, left ^ 1) ^ left ^ 1)
        doubled ^= (doubled >> 128) * (1 << 128 | 0x87)
        left, right = aes(right ^ block, left) ^ left ^ block, doubled ^ left
    return (left << 128 | right).to_bytes(32, "big")[:size]


def draw(seed, count):
    for _ in range(count):
        yield aes(seed, 1)
        seed = aes(seed, 0)


class Key:
    def __init__(self, key_type, seed):
        self.size, self.height, _, self.w = key_type
        # Eisenbarth et al., "Faster Hash-Based Signatures with Bounded Leakage", section 2.2.
        self.t1 = -(-8 * self.size // self.w)
        self.t2 = -(-(self.t1.bit_length() + self.w) // self.w)
        seeds = draw(int.from_bytes(seed, "big"), 2**self.height)
        self.secrets = [list(draw(seed, self.t1 + self.t2)) for seed in seeds]
        ends = (b"".join(chain(x, 2**self.w - 1) for x in secrets) for secrets in self.secrets)
        self.rows = [[mjh(self.size, LEAF, each) for each in ends]]
        while len(row := self.rows[-1]) > 1:
            pairs = zip(row[::2], row[1::2], strict=True)
            self.rows.append([mjh(self.size, PARENT, a + b) for a, b in pairs])
        self.public = bytes([0xA1, self.size, self.height, self.w]) + row[0]

    def digits(self, number, count):
        return [(number >> self.w * place) % 2**self.w for place in reversed(range(count))]

    def sign(self, index, message):
        digits = self.digits(int.from_bytes(mjh(self.size, MESSAGE, message), "big"), self.t1)
        digits += self.digits(sum(2**self.w - digit for digit in digits), self.t2)
        nodes = map(chain, self.secrets[index], digits)
        path = (self.rows[h][index >> h ^ 1] for h in range(self.height))
        return b"".join([index.to_bytes(4, "big"), *nodes, *path])
