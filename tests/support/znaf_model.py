# SPDX-License-Identifier: Apache-2.0
"""z-OTS's encoding, step by step as in Zheng and Simplicio's sections III and IV-C.

It goes through the z-NAF itself, where the product reads bits and a carry.
"""

from dataclasses import dataclass


def naf(number, z):
    """Return the signed digits, least significant first."""
    digits = []
    while number:
        digit = 0
        if number % 2:
            # The one odd digit in range that makes the next z - 1 digits zero.
            digit = (number + 2 ** (z - 1)) % 2**z - 2 ** (z - 1)
        digits.append(digit)
        number = (number - digit) // 2
    return digits


def base(number, w, count):
    """Return w-bit digits, most significant first."""
    assert number < 2 ** (w * count)
    return [number // 2 ** (w * place) % 2**w for place in reversed(range(count))]


@dataclass(frozen=True)
class Zots:
    z: int
    l1: int
    tmax: int
    w: int
    n: int = 32

    # Of a chain's and a step's number in a hash's input.
    label_format = ">BH"

    @property
    def type(self):
        return (
            0xE0000000 | self.z << 24 | self.l1 << 16 | self.tmax << 8 | self.w << 4 | self.n // 8
        )

    @property
    def length(self):
        return (1 + self.tmax) * 2 ** (self.z - 1)

    @property
    def l2(self):
        return -(-(self.l1 * (self.length - 1)).bit_length() // self.w)

    @property
    def ends(self):
        """The last position on each chain."""
        return [self.length - 1] * self.l1 + [2**self.w - 1] * self.l2

    def groups(self, number):
        """Steps 2 and 4: each non-zero digit, and the zeros left of it that are not mandatory."""
        digits = naf(number, self.z)
        places = [place for place, digit in enumerate(digits) if digit]
        above = [*places[1:], 8 * self.n + 1]
        return [
            (digits[place], max(0, higher - place - self.z))
            for place, higher in zip(places, above, strict=True)
        ]

    def broken_restriction(self, number):
        """Step 3: the number of the first restriction that fails, or 0."""
        if number % 2 == 0:
            return 1
        groups = self.groups(number)
        if len(groups) > self.l1:
            return 2
        return 3 if any(zeros > self.tmax for _, zeros in groups) else 0

    def digits(self, number):
        """Steps 5 and 6: the message's digits from the least significant, then the checksum's."""
        mapped = [
            zeros * 2 ** (self.z - 1) + ((digit if digit > 0 else 2**self.z + digit) - 1) // 2
            for digit, zeros in self.groups(number)
        ]
        mapped = (mapped + [0] * self.l1)[: self.l1]
        return mapped + base(sum(self.length - 1 - digit for digit in mapped), self.w, self.l2)

    def positions(self, digest):
        """Step 7: what a signature reveals, or None if the digest cannot be signed."""
        number = int.from_bytes(digest, "big")
        if self.broken_restriction(number):
            return None
        return [end - digit for end, digit in zip(self.ends, self.digits(number), strict=True)]
