# SPDX-License-Identifier: Apache-2.0
"""The commands for a device that signs: choosing its key's type, and asking it to attest."""

import json
import math
from functools import partial
from pathlib import Path
from typing import Any

import click

from .. import api
from .common import NUMBER, PATH, json_flag, one_key, report


def _positive(_context: click.Context, _option: click.Parameter, value: float) -> float:
    if not value > 0:
        raise click.BadParameter("must be more than 0")
    return value


blocks_option = partial(
    click.option, type=float, default=math.inf, callback=_positive, metavar="BLOCKS"
)
bytes_option = partial(
    click.option, type=NUMBER, callback=_positive, metavar="BYTES", show_default=True
)


@click.command()
@click.option(
    "--capacity",
    type=click.IntRange(1, api.MAX_GMSS_BITS),
    required=True,
    metavar="BITS",
    help="At least 2^BITS signatures.",
)
@blocks_option("--max-keygen", help="Bound on key generation.")
@blocks_option("--max-sign", help="Bound on the dearest signature, with its offline step.")
@blocks_option("--max-verify", help="Bound on verifying an average signature.")
@bytes_option(
    "--max-ram", default=str(api.ANY_RAM), show_default=False, help="Bound on the key's state."
)
@click.option("--hash-size", type=click.Choice(["32", "24"]), default="32", show_default=True)
@click.option("--standard", is_flag=True, help="Only types that every HSS verifier knows.")
@bytes_option("--flash-size", default="65536", help="Of the signer's partition.")
@bytes_option("--sector-size", default="4096", help="The flash's erase-block-size.")
@click.option(
    "--write-size",
    type=click.Choice([str(1 << bits) for bits in range(6)]),
    default="4",
    show_default=True,
    help="The flash's write-block-size.",
)
@bytes_option("--endurance", default="10000", metavar="ERASES", help="That a sector is rated for.")
@click.option(
    "--count", type=click.IntRange(1, 100), default=5, show_default=True, help="Types to list."
)
@json_flag
def params(
    capacity: int,
    max_keygen: float,
    max_sign: float,
    max_verify: float,
    max_ram: int,
    hash_size: str,
    standard: bool,
    flash_size: int,
    sector_size: int,
    write_size: str,
    endurance: int,
    count: int,
    as_json: bool,
) -> None:
    """List the GMSS types with the smallest signatures. Work is counted in SHA-256 blocks."""
    rows = api.gmss_types(
        api.Bounds(capacity, max_keygen, max_sign, max_verify, max_ram),
        api.Flash(flash_size, sector_size, int(write_size), endurance),
        hash_size=int(hash_size),
        standard=standard,
        count=count,
    )
    click.echo(json.dumps(rows, indent=2) if as_json else _table(rows))


def _table(rows: list[dict[str, Any]]) -> str:
    table = [["type", "capacity", *api.COST_NAMES, "flash life"]]
    for name, bits, *costs, life in map(dict.values, rows):
        numbers = (f"{cost:,}" for cost in costs)
        table.append([name, f"2^{bits}", *numbers, f"{life:,}" if life else "does not fit"])
    first, *others = (max(map(len, column)) for column in zip(*table, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, others)]) for name, *cells in table
    )


@click.command()
@one_key
@click.option("--port", required=True, metavar="PORT", help="The device's serial port.")
@click.option("--baud", type=click.IntRange(1, 10**8), default=115200, show_default=True)
@click.option("--image", type=PATH, metavar="IMAGE", help="Refuse a device that runs any other.")
@click.option(
    "--history",
    type=PATH,
    metavar="FILE",
    help="Where to remember indices. Default: attest.db in the state folder.",
)
@click.option(
    "--timeout",
    type=click.IntRange(1, 86400),
    default=10,
    show_default=True,
    metavar="SECONDS",
    help="How long the device may stay silent.",
)
@json_flag
def attest(
    key: str,
    port: str,
    baud: int,
    image: Path | None,
    history: Path | None,
    timeout: int,
    as_json: bool,
) -> None:
    """Have a device sign a fresh nonce and its image's digest, and check that the index is new."""
    answer = api.attest(Path(key), port, baud=baud, timeout=timeout, image=image, history=history)
    report({"index": answer.index, "digest": answer.digest.hex()}, as_json)


COMMANDS = (params, attest)
