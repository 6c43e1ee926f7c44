# SPDX-License-Identifier: Apache-2.0
"""The last 32 bytes of a slot, in each state that MCUboot's design.md gives it."""

MAGIC = bytes.fromhex("77c295f360d2ef7f3552500f2cb67980")
SET, UNSET = (flag.ljust(8, b"\xff") for flag in (b"\x01", b""))
# copy_done, image_ok, magic.
TRAILERS = {
    "test": UNSET + UNSET + MAGIC,
    "permanent": UNSET + SET + MAGIC,
    "on trial": SET + UNSET + MAGIC,
    "confirmed": SET + SET + MAGIC,
}
