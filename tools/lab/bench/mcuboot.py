# SPDX-License-Identifier: Apache-2.0
"""What a boot through real MCUboot costs on a simulated board."""

from ..sim.cycles import Model
from ..sim.renode import Run, simulate
from ..sim.sysbuild import Sysbuild
from .rows import Row, mean_row


def row(build: Sysbuild) -> Row:
    """Measure MCUboot from the start of its image check to the application's first instruction."""
    image = build.signed_image()
    bootloader = build.mcuboot
    slot = build.primary
    flash = {0: bootloader.binary(), slot: image}
    (outcome,) = simulate([Run(flash, 5, trace=True, writes_flash=False, board=build.board)])
    ours = build.has("MERKLEBOOT")
    entry = bootloader.address_of(f"{'__wrap_' if ours else ''}bootutil_img_validate")
    addresses = [address for address, _ in outcome.blocks]
    jump = next((i for i, address in enumerate(addresses) if address >= slot), None)
    if jump is None:
        raise RuntimeError(f"the application did not start:\n{outcome.console}")
    model = Model(bootloader.binary(), build.board)
    cost = model.cost(outcome.blocks[addresses.index(entry) : jump])
    body_size = int.from_bytes(image[12:16], "little")
    by = "merkleboot" if ours else "stock"
    return mean_row(
        f"mcuboot/{body_size // 1024}KiB/{build.key_type}",
        by,
        [cost],
        len(bootloader.binary()),
        None,
        build.board.name,
    )
