# SPDX-License-Identifier: Apache-2.0
"""What the commands share: options, the passphrase, and printing."""

import json
import os
import sys
from collections.abc import Mapping
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any

import click

from .. import api
from ..errors import PassphraseError
from . import terminal

PASSPHRASE_VARIABLE = "MERKLEBOOT_PASSPHRASE"

# In any base, as imgtool reads it.
NUMBER = api.IMGTOOL_NUMBER
# Unreadable files are refusals, so click is not to check them as matters of usage.
PATH = click.Path(path_type=Path, readable=False)
# It stays text: a Path would change the slashes of a pkcs11: URI.
KEY = click.Path(readable=False)

key_option = partial(
    click.option,
    "-k",
    "--key",
    type=KEY,
    required=True,
    metavar="KEY",
    multiple=True,
    callback=lambda _context, _option, paths: _only(paths),
)
one_key = key_option(help="Key file, or where a token can serve, its pkcs11: URI.")
several_keys = partial(
    click.option,
    "-k",
    "--key",
    "key_paths",
    type=KEY,
    multiple=True,
    metavar="KEY",
    help="Key file, classical key, or a token's pkcs11: URI. May be repeated.",
)
effort_option = click.option(
    "--effort",
    type=click.IntRange(0, api.MAX_EFFORT),
    default=api.DEFAULT_EFFORT,
    show_default=True,
    metavar="BITS",
    help="Try 2^BITS ways to sign and keep the one that verifies fastest; 0 for a plain signature.",
)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
build_option = partial(click.option, "--build", type=PATH, metavar="RECORD")
after_option = partial(click.option, "--after", type=PATH, multiple=True, metavar="IMAGE")


def _only(paths: tuple[str, ...]) -> str:
    """Left to itself, click would keep the last of several and say nothing."""
    if len(paths) > 1:
        raise click.BadParameter("this command takes one key")
    return paths[0]


def _ask_pin(token: Path) -> str:
    """Never try a key file's passphrase: a token locks after a few wrong PINs."""
    if not (sys.stdin and sys.stdin.isatty()):
        raise PassphraseError(f"{token}: needs a PIN, from a terminal or the URI's pin-source")
    prompt = terminal.printable(f"PIN for {token}", sys.stderr)
    return str(click.prompt(prompt, hide_input=True, err=True))


def ask_passphrase(key: Path, twice: bool = False) -> str:
    if api.is_token(str(key)) and not key.exists():
        return _ask_pin(key)
    if PASSPHRASE_VARIABLE in os.environ:
        return os.environ[PASSPHRASE_VARIABLE]
    if not (sys.stdin and sys.stdin.isatty()):
        raise PassphraseError(
            f"{key}: needs a passphrase, from a terminal or {PASSPHRASE_VARIABLE}"
        )
    prompt = terminal.printable(f"Passphrase for {key}", sys.stderr)
    return str(click.prompt(prompt, hide_input=True, confirmation_prompt=twice, err=True))


def ask_any_passphrase(key: Path) -> str:
    """Also take a classical key's from a pipe, as imgtool does."""
    try:
        return ask_passphrase(key)
    except PassphraseError:
        is_classical = not (api.is_token(str(key)) or api.is_key_file(key))
        if is_classical and sys.stdin and (line := sys.stdin.readline()):
            return str(line).removesuffix("\n")
        raise


def report(fields: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(fields, indent=2))
        return

    def show(name: str, value: Any) -> str:
        is_code = name in ("flags", "load_address", "type") and isinstance(value, int)
        return f"{name}: {hex(value) if is_code else value}"

    for name, value in fields.items():
        if isinstance(value, list):
            click.echo(f"{name}:")
            for row in value:
                cells = starmap(show, row.items()) if isinstance(row, dict) else [row]
                click.echo("  " + ", ".join(cells))
        else:
            click.echo(show(name, value))
